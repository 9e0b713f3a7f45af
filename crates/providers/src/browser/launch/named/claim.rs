//! An exclusive lock that allows one browser at a time to run on a named profile.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use super::{NamedProfile, singleton};
use crate::browser::launch::{error::LaunchError, profile::write_preferences};

/// Locked while we run a browser here. It holds that browser's process id until the browser has ended.
const LOCK: &str = "owner.lock";

#[derive(Debug)]
pub(crate) struct Claim {
    lock: File,
    user_data_dir: PathBuf,
}

impl Claim {
    /// Locks the profile. If the previous owner was killed, this blocks until its browser has finished closing.
    pub(crate) fn take(profile: &NamedProfile) -> Result<Self, LaunchError> {
        let failed = |source| LaunchError::Profile { parent: profile.dir().to_owned(), source };
        let in_use = |holder| LaunchError::ProfileInUse { name: profile.name().to_owned(), holder };
        let mut options = File::options();
        let mut lock = options.read(true).write(true).create(true).open(profile.dir().join(LOCK)).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(in_use("the browser of another session".into())),
            Err(TryLockError::Error(error)) => return Err(failed(error)),
        }
        let mut last_pid = String::new();
        let _ = lock.read_to_string(&mut last_pid);
        let claim = Self { lock, user_data_dir: profile.user_data_dir() };
        if let Some(holder) = singleton::holder(&claim.user_data_dir, last_pid.parse().ok()) {
            return Err(in_use(holder));
        }
        // The settings and the open tabs in a folder of the user's own are theirs.
        if !profile.is_users_own() {
            prepare(&claim.user_data_dir).map_err(failed)?;
        }
        Ok(claim)
    }

    pub(crate) fn user_data_dir(&self) -> &Path {
        &self.user_data_dir
    }

    /// Writes the browser's process id to the lock file, so that a launch after a crash can wait for that browser. If
    /// the write fails, such a launch is merely refused until the browser has exited.
    pub(crate) fn note_browser(&self, pid: Option<u32>) {
        let mut lock = &self.lock;
        let pid = pid.map(|pid| pid.to_string()).unwrap_or_default();
        let _ = lock.set_len(0).and_then(|()| lock.rewind()).and_then(|()| lock.write_all(pid.as_bytes()));
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // Unlock explicitly, because a child that another thread is spawning briefly holds a copy of the descriptor.
        let _ = self.lock.unlock();
    }
}

fn prepare(user_data_dir: &Path) -> io::Result<()> {
    super::make_private(user_data_dir)?;
    write_preferences(user_data_dir)?;
    // The flag that keeps session cookies also reopens the last tabs, which would load before any guard is set.
    for entry in fs::read_dir(user_data_dir.join("Default"))? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(b"Sessions") && entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}
