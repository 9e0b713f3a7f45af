//! A record on disk of each browser that may be costing money.
//!
//! Its owner holds a lock on a file beside it. The system drops that lock however the owner ends, so a record whose
//! lock can be taken is abandoned.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::browser::{
    cloud::{moment::Moment, private, service::Id},
    error::ProviderError,
};

const TURN_POLL: Duration = Duration::from_millis(20);

/// The ledger's record of one browser. It holds no API key and no address.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record {
    /// A UUID that is sent with the create request, so that the browser can be found again. It also names the file.
    pub(super) label: String,
    #[serde(flatten)]
    pub(super) state: State,
    pub(super) created_at: Moment,
    /// When the service ends the browser by itself.
    pub(super) expires_at: Option<Moment>,
    pub(super) retained_until: Option<Moment>,
    pub(super) session_key: Option<String>,
    pub(super) profile: Option<String>,
    pub(super) context_id: Option<Id>,
    pub(super) proxy_country: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "camelCase")]
pub(super) enum State {
    /// The create request may have been sent, and its outcome is not known.
    Creating,
    Running {
        id: Id,
    },
}

impl Record {
    pub(super) fn id(&self) -> Option<&Id> {
        if let State::Running { id } = &self.state { Some(id) } else { None }
    }

    pub(super) fn is_retained(&self) -> bool {
        self.retained_until.is_some_and(|until| !until.has_passed())
    }

    pub(super) fn is_retained_under(&self, key: Option<&str>) -> bool {
        self.is_retained() && self.was_retained_under(key)
    }

    /// Whether the browser was retained under `key`, even if the retention has since expired.
    pub(super) fn was_retained_under(&self, key: Option<&str>) -> bool {
        self.retained_until.is_some() && key.is_some() && self.session_key.as_deref() == key
    }
}

/// The records of one account at one service.
pub(super) struct Ledger {
    folder: PathBuf,
}

/// An exclusive lock on the whole ledger. Without it, a record that another process is cleaning up would look owned.
pub(super) struct LedgerLock<'a> {
    folder: &'a Path,
    _lock: Lock,
}

#[derive(Default)]
pub(super) struct Survey {
    pub(super) abandoned: Vec<Entry>,
    pub(super) owned: Vec<Record>,
}

/// A record that this process owns, by holding its lock, until the entry is dropped.
pub(super) struct Entry {
    pub(super) record: Record,
    pub(super) path: PathBuf,
    _lock: Lock,
}

struct Lock(File);

impl Lock {
    /// Takes the lock without waiting. Returns `None` if it is already held.
    fn take(path: &Path) -> io::Result<Option<Self>> {
        let file = private::open_for_locking(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that was just forked has a copy of the descriptor.
        let _ = self.0.unlock();
    }
}

impl Ledger {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(super) async fn turn(&self, timeout: Duration) -> Result<LedgerLock<'_>, ProviderError> {
        let waiting = async {
            tabwire_private::create_dir_all(&self.folder)?;
            loop {
                match Lock::take(&self.folder.join("turn.lock"))? {
                    Some(lock) => return Ok(LedgerLock { folder: &self.folder, _lock: lock }),
                    None => tokio::time::sleep(TURN_POLL).await,
                }
            }
        };
        let turn = tokio::time::timeout(timeout, waiting).await;
        let turn = turn.unwrap_or_else(|_| Err(io::Error::other("another process keeps it locked")));
        turn.map_err(|error| private::unusable(&self.folder, &error))
    }
}

impl LedgerLock<'_> {
    pub(super) fn survey(&self) -> Result<Survey, ProviderError> {
        let mut survey = Survey::default();
        for path in private::list(self.folder).map_err(|error| private::unusable(self.folder, &error))? {
            let unusable = |error| private::unusable(&path, &error);
            // Read after locking, since the owner may change it or remove it until then.
            match Lock::take(&path.with_extension("lock")).map_err(unusable)? {
                Some(lock) => match private::read(&path).map_err(unusable)? {
                    Some(record) => survey.abandoned.push(Entry { record, path, _lock: lock }),
                    None => drop(fs::remove_file(path.with_extension("lock"))),
                },
                None => survey.owned.extend(private::read::<Record>(&path).ok().flatten()),
            }
        }
        Ok(survey)
    }

    pub(super) fn add(&self, record: Record) -> Result<Entry, ProviderError> {
        let path = self.folder.join(format!("{}.json", record.label));
        let lock = Lock::take(&path.with_extension("lock")).and_then(|lock| Ok(lock.ok_or(io::ErrorKind::WouldBlock)?));
        let entry = Entry { _lock: lock.map_err(|error| private::unusable(&path, &error))?, record, path };
        entry.save()?;
        Ok(entry)
    }
}

impl Entry {
    pub(super) fn save(&self) -> Result<(), ProviderError> {
        private::write(&self.path, &self.record).map_err(|error| private::unusable(&self.path, &error))
    }

    /// Deletes the record. A failure is harmless, because the next start finds that the browser is gone.
    pub(super) fn remove(self) {
        if let Err(error) = fs::remove_file(&self.path).and_then(|()| fs::remove_file(self.path.with_extension("lock")))
        {
            tracing::debug!(%error, file = %self.path.display(), "could not remove a record");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_of_version_1_opens_whole() {
        let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/1/browser.json");
        let record: Record = private::read(&stored).unwrap().unwrap();
        assert_eq!((record.label.as_str(), record.id().map(Id::as_str)), ("label-1", Some("browser-1")));
        assert_eq!(record.expires_at, Moment::parse("2026-12-27T13:00:00Z"));
        assert!(record.was_retained_under(Some("default")));
        assert_eq!(record.context_id.as_ref().map(Id::as_str), Some("context-1"));
        assert_eq!((record.profile.as_deref(), record.proxy_country.as_deref()), (Some("work"), Some("DE")));
    }
}
