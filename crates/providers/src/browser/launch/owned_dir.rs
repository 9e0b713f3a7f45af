//! A private folder that does not outlive its owner for long.
//!
//! The owner holds a lock on a file inside. The system releases the lock however the owner ends, so a folder whose
//! lock can be taken is abandoned.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use super::system;

const PREFIX: &str = "tabwire-tmp-";
const LOCK: &str = "owner.lock";
/// A folder has no lock file while it is being created, so a folder without one is left alone for this long.
const UNLOCKED_GRACE: Duration = Duration::from_secs(60 * 60);

#[derive(Debug)]
pub(super) struct OwnedDir {
    path: PathBuf,
    lock: Option<File>,
}

impl OwnedDir {
    pub(super) fn create(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        // The browser wants absolute paths, for downloads among other things.
        let dir = tabwire_private::temp_dir(PREFIX, &std::path::absolute(parent)?)?;
        // Lock the file before giving it its final name, or a sweep could take the lock first and delete the folder.
        let unnamed = dir.path().join("owner.new");
        let lock = File::create(&unnamed)?;
        lock.lock()?;
        fs::rename(unnamed, dir.path().join(LOCK))?;
        Ok(Self { path: dir.keep(), lock: Some(lock) })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for OwnedDir {
    fn drop(&mut self) {
        remove(&self.path, self.lock.take());
    }
}

/// Removes this user's abandoned folders from `parent`.
pub(super) fn sweep(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if !entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
            continue;
        }
        // An entry's metadata does not follow links.
        let Some(metadata) = entry.metadata().ok().filter(|it| it.is_dir() && system::is_ours(it)) else { continue };
        let is_old = || metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > UNLOCKED_GRACE));
        match File::options().write(true).open(entry.path().join(LOCK)) {
            Ok(lock) if lock.try_lock().is_ok() => remove(&entry.path(), Some(lock)),
            Err(error) if error.kind() == io::ErrorKind::NotFound && is_old() => remove(&entry.path(), None),
            _ => {}
        }
    }
}

/// The lock file goes last, so that the next sweep finishes a removal that failed or was cut short.
fn remove(dir: &Path, mut lock: Option<File>) {
    let mut attempt = || -> io::Result<()> {
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())?;
            } else if entry.file_name() != LOCK {
                fs::remove_file(entry.path())?;
            }
        }
        // Windows may keep an open file, and with it the folder.
        drop(lock.take());
        fs::remove_dir_all(dir)
    };
    // A process that is just dying may add one last file.
    if let Err(error) = attempt().or_else(|_| attempt()) {
        tracing::debug!(%error, dir = %dir.display(), "could not remove a temporary folder");
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_sweep_takes_only_abandoned_folders() {
        let parent = tempfile::tempdir().unwrap();
        let folder = |name: &str, file: &str| {
            let path = parent.path().join(name);
            fs::create_dir(&path).unwrap();
            fs::write(path.join(file), "").unwrap();
            path
        };
        let live = OwnedDir::create(parent.path()).unwrap();
        let abandoned = folder(&format!("{PREFIX}dead"), LOCK);
        let being_made = folder(&format!("{PREFIX}new"), "owner.new");
        let unrelated = folder("other", LOCK);

        sweep(parent.path());
        assert_eq!([live.path(), &abandoned, &being_made, &unrelated].map(Path::exists), [true, false, true, true]);

        if cfg!(unix) {
            File::open(&being_made).unwrap().set_modified(SystemTime::now() - 2 * UNLOCKED_GRACE).unwrap();
            sweep(parent.path());
            assert!(!being_made.exists());
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_sweep_follows_no_links() {
        let (parent, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        fs::write(elsewhere.path().join(LOCK), "").unwrap();
        fs::write(elsewhere.path().join("keep"), "").unwrap();
        std::os::unix::fs::symlink(elsewhere.path(), parent.path().join(format!("{PREFIX}link"))).unwrap();
        sweep(parent.path());
        assert!(elsewhere.path().join("keep").exists());
    }
}
