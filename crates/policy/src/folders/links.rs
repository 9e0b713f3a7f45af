//! Follows the symbolic links in a path.

use std::io;
use std::path::{Component, Path, PathBuf};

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
pub(super) fn resolve(path: &Path) -> io::Result<Resolved> {
    let (mut resolved, mut links) = (PathBuf::new(), Vec::new());
    let mut rest = std::path::absolute(path)?;
    loop {
        let mut components = rest.components();
        let Some(component) = components.next() else { return Ok(Resolved { path: resolved, links }) };
        let mut after = components.as_path().to_owned();
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            Component::Prefix(_) | Component::RootDir => resolved.push(component),
            Component::Normal(name) => {
                resolved.push(name);
                if resolved.is_symlink() {
                    if links.len() == MAX_LINKS {
                        return Err(io::Error::other("too many levels of symbolic links"));
                    }
                    links.push(resolved.clone());
                    after = resolved.read_link()?.join(after);
                    resolved.pop();
                }
            }
        }
        rest = after;
    }
}
