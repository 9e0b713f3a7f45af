//! The promise to keep a browser, and the file that carries it to a later process.

use std::{fs, io::Write, path::Path, time::SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::types::{Code, Error, Result};

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Retention {
    pub until: SystemTime,
    /// The back end that keeps the browser. `None` if only the retaining process does.
    pub backend: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u32,
    expires_at: String,
    backend: Option<String>,
}

impl Retention {
    pub(crate) fn has_expired(&self) -> bool {
        self.until <= SystemTime::now()
    }

    /// Whether the back end is keeping the browser, so that it would survive the end of this process.
    pub(crate) fn is_with_backend(&self) -> bool {
        self.backend.is_some() && !self.has_expired()
    }

    pub(crate) fn expires_at(&self) -> String {
        format!("{:.3}", Timestamp::try_from(self.until).unwrap_or(Timestamp::MAX))
    }

    /// Reads the record. An unreadable file is treated as missing, since the back end keeps its own record of the
    /// browser.
    pub(crate) fn read(file: &Path) -> Option<Self> {
        let stored: Stored = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let until = stored.expires_at.parse::<Timestamp>().ok()?.try_into().ok()?;
        (stored.version == FORMAT_VERSION).then_some(Self { until, backend: stored.backend })
    }

    pub(crate) fn write(&self, file: &Path) -> Result<()> {
        let stored = Stored { version: FORMAT_VERSION, expires_at: self.expires_at(), backend: self.backend.clone() };
        let replace = || -> std::io::Result<()> {
            let mut draft =
                tempfile::Builder::new().make_in(file.parent().unwrap_or(file), tabwire_private::create_new)?;
            draft.write_all(&serde_json::to_vec(&stored)?)?;
            draft.persist(file).map(drop).map_err(|failure| failure.error)
        };
        replace().map_err(|error| {
            Error::new(Code::FileError, format!("cannot write {}: {error}", file.display()))
                .hint("make that folder writable, then retain again")
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_record_is_read_back_unless_it_is_of_another_version() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("key.retained");
        let until = SystemTime::UNIX_EPOCH + Duration::from_millis(1_500);
        let retention = Retention { until, backend: Some("steel".into()) };
        retention.write(&file).unwrap();
        let stored = fs::read_to_string(&file).unwrap();
        assert_eq!(stored, r#"{"version":1,"expiresAt":"1970-01-01T00:00:01.500Z","backend":"steel"}"#);
        assert_eq!(Retention::read(&file), Some(retention));
        fs::write(&file, stored.replace(":1,", ":2,")).unwrap();
        assert_eq!(Retention::read(&file), None);
    }
}
