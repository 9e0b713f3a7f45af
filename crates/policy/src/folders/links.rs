//! Follows the symbolic links in a path.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use super::windows;

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Where a path leads.
pub(super) struct Resolved {
    /// Absolute, with no link and no `..`.
    pub(super) path: PathBuf,
    /// The links on the way, each under its resolved folder.
    pub(super) links: Vec<PathBuf>,
}

/// Like `canonicalize`, but missing parts and dangling links are resolved too, since writing would create them.
///
/// It is for paths that the user chose. See [`resolve_near`] for any other.
pub(super) fn resolve(path: &Path) -> io::Result<Resolved> {
    follow(path, &|_| true)
}

/// As [`resolve`], but fails with [`io::ErrorKind::HostUnreachable`] before it touches a Windows device, or a network
/// share that none of `folders` is on. Merely looking at a share sends its host a hash of the user's password.
pub(super) fn resolve_near<'a>(path: &Path, folders: impl Iterator<Item = &'a Path> + Clone) -> io::Result<Resolved> {
    follow(path, &|volume| folders.clone().any(|folder| folder.starts_with(volume)))
}

fn follow(path: &Path, is_known: &dyn Fn(&Path) -> bool) -> io::Result<Resolved> {
    let (mut resolved, mut links) = (PathBuf::new(), Vec::new());
    let mut rest = std::path::absolute(path)?;
    loop {
        let mut components = rest.components();
        let Some(component) = components.next() else { return Ok(Resolved { path: resolved, links }) };
        let mut after = components.as_path().to_owned();
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            Component::Prefix(prefix) => {
                resolved = windows::volume(prefix);
                if !windows::is_drive(prefix) && !is_known(&resolved) {
                    return Err(io::ErrorKind::HostUnreachable.into());
                }
                // A share has a root even if no separator follows it.
                resolved.push(Component::RootDir);
            }
            Component::RootDir => resolved.push(component),
            Component::Normal(name) => {
                if cfg!(windows) && !windows::is_plain(name) {
                    return Err(io::Error::new(io::ErrorKind::InvalidFilename, "Windows has no file of such a name"));
                }
                resolved.push(name);
                if resolved.is_symlink() {
                    if links.len() == MAX_LINKS {
                        return Err(io::Error::other("too many levels of symbolic links"));
                    }
                    links.push(resolved.clone());
                    after = resolved.read_link()?.join(after);
                    resolved.pop();
                } else if cfg!(windows)
                    && let Ok(real) = resolved.canonicalize()
                    && let Some(name) = real.file_name()
                {
                    // A file also answers to another case and to a short name, such as `ENV~1` for `.env`.
                    resolved.set_file_name(name);
                }
            }
        }
        rest = after;
    }
}
