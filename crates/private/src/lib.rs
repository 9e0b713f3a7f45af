//! Files and folders that only their owner can open, on Unix and on Windows.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::{
    fs::{File, OpenOptions},
    io,
    path::{Path, PathBuf},
};

#[cfg(windows)]
pub use system::{Descriptor, is_ours};

/// Opens a file as `options` say, after creating it privately if it is missing. One that exists keeps its rights.
///
/// # Errors
/// If it cannot be created or opened.
pub fn open(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    system::open(options, path)
}

/// Creates a private file, open for reading and writing.
///
/// # Errors
/// If it exists, or cannot be created.
pub fn create_new(path: &Path) -> io::Result<File> {
    system::create_new(path)
}

/// Creates a folder and those above it that are missing, each of them private. One that exists keeps its rights.
///
/// # Errors
/// If one cannot be created.
pub fn create_dir_all(path: &Path) -> io::Result<()> {
    let missing: Vec<_> = path.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.is_dir()).collect();
    // Another process may be creating the same folders.
    let create = |folder: &Path| system::create_dir(folder).or_else(|error| folder.is_dir().then_some(()).ok_or(error));
    missing.into_iter().rev().try_for_each(create)
}

/// Makes an existing file or folder private.
///
/// # Errors
/// If others can open it and it is not ours to change.
pub fn restrict(path: &Path) -> io::Result<()> {
    if is_private(path)? { Ok(()) } else { system::restrict(path) }
}

/// Whether nobody but its owner and the system can open a file or folder.
///
/// # Errors
/// If its rights cannot be read.
pub fn is_private(path: &Path) -> io::Result<bool> {
    system::is_private(path)
}

/// A private folder that is removed, with all that it holds, when this is dropped.
#[derive(Debug)]
pub struct TempDir(PathBuf);

/// Creates a private folder in `parent`, with a name that starts with `prefix`.
///
/// # Errors
/// If it cannot be created.
pub fn temp_dir(prefix: &str, parent: &Path) -> io::Result<TempDir> {
    // tempfile only finds a free name here, because its own folders cannot be given rights on Windows.
    let named = tempfile::Builder::new().prefix(prefix).disable_cleanup(true).make_in(parent, system::create_dir)?;
    Ok(TempDir(named.path().to_owned()))
}

impl TempDir {
    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Leaves the folder for the caller to remove.
    pub fn keep(self) -> PathBuf {
        std::mem::take(&mut std::mem::ManuallyDrop::new(self).0)
    }
}

impl Drop for TempDir {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(test)]
mod tests {
    use std::{fs, io::Write};

    use super::*;

    #[test]
    fn what_is_created_is_private() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |name: &str| scratch.path().join(name);
        create_dir_all(&at("a/b")).unwrap();
        create_dir_all(&at("a/b")).unwrap();
        create_new(&at("new")).unwrap().write_all(b"1").unwrap();
        assert_eq!(create_new(&at("new")).unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        for _ in 0..2 {
            open(File::options().append(true), &at("log")).unwrap().write_all(b"1").unwrap();
        }
        assert_eq!(fs::read(at("log")).unwrap(), b"11");
        assert!(create_dir_all(&at("log")).is_err());

        let temporary = temp_dir("t-", scratch.path()).unwrap();
        for path in [at("a"), at("a/b"), at("new"), at("log"), temporary.path().to_owned()] {
            assert!(is_private(&path).unwrap(), "{path:?}");
        }
        let (dropped, kept) = (temporary.path().to_owned(), temp_dir("t-", scratch.path()).unwrap().keep());
        drop(temporary);
        assert_eq!((dropped.exists(), kept.exists()), (false, true));
    }

    #[test]
    fn a_file_that_others_can_read_is_restricted() {
        let scratch = tempfile::tempdir().unwrap();
        let file = scratch.path().join("shared");
        // On Windows it inherits the rights of the temporary folder, which administrators can read.
        fs::write(&file, "text").unwrap();
        #[cfg(unix)]
        fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
        assert!(!is_private(&file).unwrap());
        restrict(&file).unwrap();
        assert!(is_private(&file).unwrap());
        assert_eq!(fs::read(&file).unwrap(), b"text");
    }
}
