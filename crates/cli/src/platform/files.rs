//! Files and folders that only their owner may read.

use std::{
    fs::{self, DirBuilder, File, Metadata, OpenOptions},
    io::{self, ErrorKind},
    path::Path,
};

pub(crate) fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Makes a folder inaccessible to other users. This fails for an accessible folder that another user owns, which is
/// intended: that user could be listening on a socket in it.
#[cfg(unix)]
pub(super) fn keep_private(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    if fs::metadata(folder)?.permissions().mode() & 0o077 == 0 {
        return Ok(());
    }
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))
}

#[cfg(not(unix))]
pub(super) fn keep_private(_folder: &Path) -> io::Result<()> {
    Ok(())
}

/// Opens a file to which several processes may append.
pub(crate) fn append_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.create(true).append(true).open(path)?;
    #[cfg(unix)]
    if file.metadata()?.is_file() {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    Ok(file)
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
