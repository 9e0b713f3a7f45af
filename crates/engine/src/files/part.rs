//! A file has no name while it is written, so a process that is killed leaves nothing behind.

use std::{
    fs::{self, File},
    io::{self, Seek},
    path::Path,
    time::Duration,
};

use tempfile::NamedTempFile;

const PREFIX: &str = ".tabwire-";
const SUFFIX: &str = ".part";
/// An empty part file younger than this is not removed, because its writer may not have locked it yet.
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);

/// A file without a name, on the file system of `folder`, which need not exist yet.
pub(super) fn create(folder: &Path, is_private: bool) -> io::Result<File> {
    let file = tempfile::tempfile_in(folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder))?;
    // Linux gives this very file its name later. Elsewhere it is copied.
    #[cfg(target_os = "linux")]
    if is_private {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    #[cfg(not(target_os = "linux"))]
    let _ = is_private;
    Ok(file)
}

/// Gives the finished `file` a hidden name in `folder`, from which a rename puts it in place.
///
/// The file is locked while it has the hidden name. That distinguishes it from one left behind by a killed process.
pub(super) fn stage(file: &mut File, folder: &Path, is_private: bool) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    remove_abandoned(folder);
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).suffix(SUFFIX);
    #[cfg(target_os = "linux")]
    if let Ok(linked) = builder.make_in(folder, |path| link(file, path)) {
        return Ok(linked);
    }
    let create = |path: &Path| if is_private { tabwire_private::create_new(path) } else { File::create_new(path) };
    let mut copy = builder.make_in(folder, create)?;
    // A failure is harmless: without file locks, `remove_abandoned` cannot lock this file either, and so leaves it
    // alone.
    let _ = copy.as_file().try_lock();
    file.rewind()?;
    io::copy(file, copy.as_file_mut())?;
    Ok(copy)
}

/// Gives the unnamed file a name with `linkat`, which Linux allows and which avoids copying the content.
#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> io::Result<File> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, linkat};

    let _ = file.try_lock();
    linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, path, AtFlags::SYMLINK_FOLLOW)?;
    file.try_clone()
}

fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_part = entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
        let Some(found) = is_part.then(|| entry.metadata().ok()).flatten().filter(fs::Metadata::is_file) else {
            continue;
        };
        let is_old = found.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LOCK_TIMEOUT));
        if (found.len() > 0 || is_old)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
            && let Err(error) = fs::remove_file(entry.path())
        {
            tracing::debug!(%error, file = %entry.path().display(), "could not remove an abandoned part file");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn an_unfinished_file_has_no_name_and_only_abandoned_parts_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let count = || fs::read_dir(folder.path()).unwrap().count();
        let mut files = [(); 2].map(|()| create(folder.path(), false).unwrap());
        files.iter_mut().for_each(|file| file.write_all(b"whole").unwrap());
        assert_eq!(count(), 0);

        let abandoned = folder.path().join(".tabwire-abc123.part");
        fs::write(&abandoned, "half").unwrap();
        let staged = files.each_mut().map(|file| stage(file, folder.path(), false).unwrap());
        assert!(!abandoned.exists());
        assert_eq!(staged.each_ref().map(|file| fs::read_to_string(file).unwrap()), ["whole", "whole"]);
        drop(staged);
        assert_eq!(count(), 0);
    }
}
