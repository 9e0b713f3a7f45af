//! Tells later commands that a session ended without `close`, so that none runs on a new blank browser unawares.
//!
//! A process writes the record when it starts, since a killed one cannot, and again when it knows how it ends.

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
