//! The rights and locks of files.

use std::{
    env,
    fs::{self, File, Metadata},
    io::{self, ErrorKind},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use tempfile::TempPath;

/// Opens a private file to which several processes may append.
pub(crate) fn append_private(path: &Path) -> io::Result<File> {
    let file = tabwire_private::open(File::options().append(true), path)?;
    if file.metadata().is_ok_and(|opened| opened.is_file()) {
        tabwire_private::restrict(path)?;
    }
    Ok(file)
}

/// Waits until no other command edits a file in `folder`, and keeps them out while the result lives.
pub(crate) fn take_turn(folder: &Path) -> io::Result<File> {
    // Windows cannot lock a folder, so there all of a user's commands share one file.
    let lock = match cfg!(windows) {
        true => tabwire_private::open(File::options().write(true), &env::temp_dir().join("tabwire-edit.lock"))?,
        false => File::open(folder)?,
    };
    lock.lock().map(|()| lock)
}

/// Renames a draft over `file`. Windows refuses that while any program has the file open, if only to read it.
pub(crate) fn put_in_place(mut draft: TempPath, file: &Path) -> io::Result<()> {
    const PATIENCE: Duration = Duration::from_secs(5);
    const PAUSE: Duration = Duration::from_millis(10);
    let deadline = Instant::now() + PATIENCE;
    loop {
        let Err(refusal) = draft.persist(file) else { return Ok(()) };
        if !cfg!(windows) || refusal.error.kind() == ErrorKind::NotFound || Instant::now() > deadline {
            return Err(refusal.error);
        }
        draft = refusal.path;
        thread::sleep(PAUSE);
    }
}

pub(crate) fn remove_if_present(file: &Path) -> io::Result<()> {
    fs::remove_file(file).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Gives a file the owner of the one that it replaces. Under `sudo` it would otherwise become root's.
#[cfg(unix)]
pub(crate) fn copy_owner(old: &Metadata, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    match fchown(new, Some(old.uid()), Some(old.gid())) {
        // The owner may not belong to the old file's group. Keeping the owner is enough.
        Err(_) if new.metadata()?.uid() == old.uid() => Ok(()),
        result => result,
    }
}

#[cfg(not(unix))]
pub(crate) fn copy_owner(_old: &Metadata, _new: &File) -> io::Result<()> {
    Ok(())
}
