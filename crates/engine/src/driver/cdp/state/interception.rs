//! What each target has been told to intercept or withhold.

use tabwire_cdp_wire::protocol::fetch;

use super::routes::TargetKind;
use crate::types::Conditions;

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
