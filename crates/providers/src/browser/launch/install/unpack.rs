//! Unpacks an archive that may be damaged or hostile.

#[cfg(unix)]
use std::os::unix::fs::symlink;
use std::{
    fs::{self, File},
    io::{self, BufReader, Read, Write},
    path::{Component, Path, PathBuf},
};

use zip::ZipArchive;

use super::InstallError;

const MAX_UNPACKED_BYTES: u64 = 4 << 30;
const MAX_LINK_BYTES: u64 = 4096;

/// Unpacks into the new folder `root`, and writes nowhere else. It yields between chunks, so that it can be cancelled.
pub(super) async fn unpack(archive: File, root: &Path) -> Result<(), InstallError> {
    let mut archive = ZipArchive::new(BufReader::new(archive)).map_err(damaged)?;
    fs::create_dir(root)?;
    let (mut links, mut unpacked, mut chunk) = (Vec::new(), 0, vec![0; 1 << 18]);
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(damaged)?;
        let name = entry.enclosed_name().filter(|name| !name.components().any(|part| part == Component::ParentDir));
        let path = root.join(name.ok_or_else(|| damaged("a path in it leads out of its folder"))?);
        let mode = entry.unix_mode().unwrap_or(0o755) & 0o777;
        if entry.is_dir() {
            fs::create_dir_all(&path)?;
            // Its owner must be able to fill it and to remove it.
            set_mode(&path, mode | 0o700)?;
            continue;
        }
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        if entry.is_symlink() {
            links.push((path, io::read_to_string(entry.take(MAX_LINK_BYTES)).map_err(damaged)?));
            continue;
        }
        let mut file = File::create_new(&path)?;
        // The last read checks the entry's CRC.
        while let length @ 1.. = entry.read(&mut chunk).map_err(damaged)? {
            unpacked += length as u64;
            if unpacked > MAX_UNPACKED_BYTES {
                return Err(damaged("it unpacks to more than 4 GiB"));
            }
            file.write_all(&chunk[..length])?;
            tokio::task::yield_now().await;
        }
        set_mode(&path, mode)?;
        file.sync_all()?;
    }
    add_links(&links, root)
}

/// Creates the symbolic links. They come after all files and folders, so that nothing is ever written through a link.
fn add_links(links: &[(PathBuf, String)], root: &Path) -> Result<(), InstallError> {
    let astray = || damaged("a link in it leads out of its folder, or nowhere");
    for (path, target) in links {
        if Path::new(target).has_root() || path.symlink_metadata().is_ok() {
            return Err(astray());
        }
        symlink(target, path)?;
    }
    // Only the file system can tell where a chain of links ends.
    let root = root.canonicalize()?;
    let stay_inside = links.iter().all(|(path, _)| path.canonicalize().is_ok_and(|end| end.starts_with(&root)));
    if stay_inside { Ok(()) } else { Err(astray()) }
}

fn damaged(problem: impl std::fmt::Display) -> InstallError {
    InstallError::Download(format!("the archive cannot be used: {problem}"))
}

#[cfg(not(unix))]
fn symlink(_target: &str, _path: &Path) -> io::Result<()> {
    Err(io::Error::other("the archive has a link, which this system's builds never do"))
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn set_mode(_path: &Path, _mode: u32) -> io::Result<()> {
    Ok(())
}
