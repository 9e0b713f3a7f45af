//! The mocks and the scripts that callers have put in force.

use std::collections::HashMap;

use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tabwire_cdp_wire::client::SessionId;

use crate::types::Mock;

#[derive(Default)]
pub(crate) struct OverrideState {
    /// `None` until there has been a mock. Interception stays on after that, since it cannot be given no pattern.
    pub mocks: Mutex<Option<Vec<Mock>>>,
    pub scripts: Mutex<InitScripts>,
}

#[derive(Default)]
pub(crate) struct InitScripts {
    pub sources: Vec<String>,
    /// For each page and frame of ours, the ids that the browser gave its copies of the scripts.
    pub copies: HashMap<SessionId, Vec<Shared<BoxFuture<'static, Option<String>>>>>,
}
