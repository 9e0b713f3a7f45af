//! Opens a private copy of a database, so that a running browser is neither locked out nor written to.

use std::{
    fs, io,
    path::{Path, PathBuf},
    thread,
    time::{Duration, SystemTime},
};

use rusqlite::Connection;

/// The database, and the files that hold its latest changes or undo its unfinished ones.
const SUFFIXES: [&str; 3] = ["", "-wal", "-journal"];
const ATTEMPTS: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const WINDOWS_SHARING_VIOLATION: i32 = 32;

#[derive(Debug, thiserror::Error)]
pub(super) enum CopyError {
    #[error("the browser holds its store locked; close the browser first")]
    Locked,
    #[error("the browser kept writing to its store; try again")]
    Changing,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn stamps(database: &Path) -> [Option<(u64, Option<SystemTime>)>; 3] {
    SUFFIXES.map(|suffix| fs::metadata(with_suffix(database, suffix)).ok().map(|it| (it.len(), it.modified().ok())))
}

/// Calls `read` on a temporary copy of the database. If a concurrent write corrupts the copy, it is made again.
pub(super) fn read_copy<T>(database: &Path, read: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T, CopyError> {
    let mut attempt = 1;
    loop {
        match read_once(database, &read) {
            Err(CopyError::Changing | CopyError::Database(_)) if attempt < ATTEMPTS => {
                thread::sleep(FIRST_PAUSE * attempt)
            }
            result => return result,
        }
        attempt += 1;
    }
}

fn read_once<T>(database: &Path, read: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T, CopyError> {
    let folder = tabwire_private::temp_dir("tabwire-cookies-", &std::env::temp_dir())?;
    let copy = folder.path().join("store");
    let before = stamps(database);
    for suffix in SUFFIXES {
        // `fs::copy` would keep read-only permissions, and SQLite must write to the copy to replay its journal.
        match fs::File::open(with_suffix(database, suffix)) {
            Ok(mut source) => _ = io::copy(&mut source, &mut fs::File::create(with_suffix(&copy, suffix))?)?,
            Err(error) if error.kind() == io::ErrorKind::NotFound && !suffix.is_empty() => {}
            Err(error) if cfg!(windows) && error.raw_os_error() == Some(WINDOWS_SHARING_VIOLATION) => {
                return Err(CopyError::Locked);
            }
            Err(error) => return Err(error.into()),
        }
    }
    if stamps(database) != before {
        return Err(CopyError::Changing);
    }
    let connection = Connection::open(&copy)?;
    connection.pragma_update(None, "synchronous", "OFF")?;
    Ok(read(&connection)?)
}

/// Whether the database has no tables yet. A browser creates the file first, and its tables a little later.
pub(super) fn is_blank(database: &Connection) -> rusqlite::Result<bool> {
    database.query_row("SELECT count(*) = 0 FROM sqlite_master", [], |row| row.get(0))
}
