//! What each target has been told to intercept or withhold.

use std::{collections::HashMap, sync::atomic::AtomicBool};

use parking_lot::Mutex;
use tabwire_cdp_wire::{client::SessionId, protocol::fetch};

use super::routes::TargetKind;
use crate::types::Conditions;

#[derive(Default)]
pub(crate) struct Interception {
    /// The browser is too old for network rules to stop its WebSockets.
    pub lacks_socket_rules: AtomicBool,
    /// An extension can choose another proxy, and makes requests that no tab does.
    pub has_extension: AtomicBool,
    pub targets: Mutex<HashMap<SessionId, GuardedTarget>>,
}

pub(crate) struct GuardedTarget {
    pub(crate) kind: TargetKind,
    /// The network that it is meant to have. The same rules make that and stop its WebSockets.
    pub(crate) conditions: Conditions,
    pub(crate) measures: Measures,
}

/// What a target has been told.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Measures {
    pub(crate) intercepted: Vec<fetch::RequestPattern>,
    /// URL patterns, each with whether a WebSocket may pass.
    pub(crate) socket_rules: Vec<(String, bool)>,
    pub(crate) conditions: Conditions,
    pub(crate) withheld: Vec<&'static str>,
    pub(crate) bypasses_service_workers: bool,
}
