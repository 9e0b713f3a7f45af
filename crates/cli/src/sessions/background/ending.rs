//! Records that a session ended without `close`, so that later commands do not silently run in a new, blank browser.
//!
//! A killed process cannot write anything, so the record is written at startup and rewritten once the reason is known.

use std::{fs, io, path::Path};

use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const UNEXPECTED: &str = "its background process died, with any recording or unsent input";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Ending {
    version: u32,
    reason: String,
    /// What was saved and what was lost.
    pub(super) notes: Vec<String>,
}

impl Ending {
    pub(super) fn new(reason: impl Into<String>) -> Self {
        Self { version: VERSION, reason: reason.into(), notes: Vec::new() }
    }

    pub(super) fn unexpected() -> Self {
        Self::new(UNEXPECTED)
    }

    /// A record that cannot be understood still says that there was a session.
    pub(super) fn read(record: &Path) -> Option<Self> {
        let read = serde_json::from_slice::<Self>(&fs::read(record).ok()?).ok();
        Some(read.filter(|read| read.version == VERSION).unwrap_or_else(|| Self::new("its record cannot be read")))
    }

    pub(super) fn write(&self, record: &Path) -> io::Result<()> {
        fs::write(record, serde_json::to_vec(self)?)
    }

    pub(super) fn message(&self, session: &str) -> String {
        format!("the browser of session {session:?} has ended: {}", self.reason)
    }
}
