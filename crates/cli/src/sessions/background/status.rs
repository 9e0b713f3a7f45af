//! What a background process says of itself.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct ProcessStatus {
    pub(crate) process: u32,
    /// How long the session has been idle. It is `None` while a call runs, and while the browser is retained.
    pub(crate) idle: Option<Duration>,
    pub(crate) retained_until: Option<SystemTime>,
}
