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
    /// An extension is loaded. It could bypass the guards by choosing another proxy or by making requests of its own.
    pub has_extension: AtomicBool,
    pub targets: Mutex<HashMap<SessionId, GuardedTarget>>,
}

pub(crate) struct GuardedTarget {
    pub(crate) kind: TargetKind,
    /// The network conditions that the target should have. One command sets both these and the WebSocket rules, so they
    /// are kept together.
    pub(crate) conditions: Conditions,
    pub(crate) measures: FilterSettings,
}

/// The interception patterns, network rules and API removals that have been applied to a target.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct FilterSettings {
    pub(crate) intercepted: Vec<fetch::RequestPattern>,
    /// URL patterns, each with whether a WebSocket may pass.
    pub(crate) socket_rules: Vec<(String, bool)>,
    pub(crate) conditions: Conditions,
    pub(crate) withheld: Vec<&'static str>,
    pub(crate) bypasses_service_workers: bool,
    pub(crate) skips_cache: bool,
}
