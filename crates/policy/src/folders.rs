//! Which files may be read and written.

mod downloads;
mod links;
mod windows;

use std::{
    ffi::OsStr,
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf, is_separator},
};

use crate::private_key::is_private_key;
use links::{Resolved, resolve, resolve_near};

/// The folders under which files may be read and written.
///
/// Hidden files below them and private keys are refused. Use the path that a check returns, not the one passed in: it
/// holds no link and no `..`.
#[derive(Debug, Clone)]
pub struct Folders {
    working_dir: PathBuf,
    allows_working_dir: bool,
    output_dir: PathBuf,
    /// False if the working directory is not allowed, and no output folder has been set to replace it.
    allows_output_dir: bool,
    allowed: Vec<PathBuf>,
    allowed_names: Vec<String>,
    is_read_only: bool,
    reserved: Vec<PathBuf>,
    reserved_names: Vec<String>,
}

/// Why a path cannot be used. Each variant holds the path as the caller gave it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PathError {
    /// The path leads out of the allowed folders.
    #[error("{} is outside the allowed folders", path.display())]
    Outside {
        /// The path.
        path: PathBuf,
    },
    /// The path is inside the folders, and has been kept out of reach.
    #[error("{} is one of tabwire's own settings or state files", path.display())]
    Reserved {
        /// The path.
        path: PathBuf,
    },
    /// The path leads to a hidden file, or through a hidden folder.
    #[error("{} is refused, since {name} is hidden", path.display())]
    Hidden {
        /// The path.
        path: PathBuf,
        /// The hidden name.
        name: String,
    },
    /// The file has the name of a private key, or holds one.
    #[error("{} is refused, since {name} is a private key", path.display())]
    PrivateKey {
        /// The path.
        path: PathBuf,
        /// The key's file name.
        name: String,
    },
    /// There is no such file.
    #[error("{} does not exist", path.display())]
    NotFound {
        /// The path.
        path: PathBuf,
    },
    /// The path names a folder, a device or the like.
    #[error("{} is not a regular file", path.display())]
    NotAFile {
        /// The path.
        path: PathBuf,
    },
    /// The file system would not say where the path leads.
    #[error("cannot resolve {}: {source}", path.display())]
    Io {
        /// The path.
        path: PathBuf,
        /// The system's error.
        source: io::Error,
    },
}

impl Folders {
    /// Allows the working directory, the output folder and `allowed`. Relative folders start at `working_dir`.
    ///
    /// The home folder, or one above it, is not allowed just by being the working directory, since hosts start servers
    /// there for want of a better place. The output folder then stands in for it.
    pub fn new(working_dir: PathBuf, output_dir: Option<PathBuf>, allowed: Vec<PathBuf>) -> Folders {
        Folders::with_home(working_dir, output_dir, allowed, std::env::home_dir().as_deref())
    }

    fn with_home(
        working_dir: PathBuf,
        output_dir: Option<PathBuf>,
        allowed: Vec<PathBuf>,
        home: Option<&Path>,
    ) -> Folders {
        let output_dir = output_dir.map(|dir| working_dir.join(dir));
        let allowed: Vec<_> = allowed.iter().map(|dir| working_dir.join(dir)).collect();
        let is_root = resolve(&working_dir).is_ok_and(|dir| dir.path.parent().is_none());
        let holds_home = is_root || home.is_some_and(|home| holds(&working_dir, home));
        let allows_working_dir = !holds_home || output_dir.iter().chain(&allowed).any(|dir| holds(dir, &working_dir));
        Folders {
            allows_output_dir: allows_working_dir || output_dir.is_some(),
            output_dir: output_dir.unwrap_or_else(|| working_dir.clone()),
            working_dir,
            allows_working_dir,
            allowed,
            allowed_names: Vec::new(),
            is_read_only: false,
            reserved: Vec::new(),
            reserved_names: Vec::new(),
        }
    }

    /// The same folders, with `folder` as the output folder if there is none and the working directory is not allowed.
    #[must_use]
    pub fn with_fallback(self, folder: impl FnOnce() -> Option<PathBuf>) -> Folders {
        match (!self.allows_output_dir).then(folder).flatten() {
            Some(output_dir) => Folders { output_dir, allows_output_dir: true, ..self },
            None => self,
        }
    }

    /// The same folders, in which hidden files and folders and private keys may be used if they have one of `names`.
    #[must_use]
    pub fn allowing_names(mut self, names: &[String]) -> Folders {
        self.allowed_names.extend_from_slice(names);
        self
    }

    /// The same folders, with nothing to be written in them.
    #[must_use]
    pub fn read_only(self) -> Folders {
        Folders { is_read_only: true, ..self }
    }

    /// The same folders without `paths`, which are files or folders, and without any file that has one of `names`.
    #[must_use]
    pub fn reserving(mut self, paths: &[PathBuf], names: &[&str]) -> Folders {
        self.reserved.extend(paths.iter().map(|path| self.working_dir.join(path)));
        self.reserved_names.extend(names.iter().map(|name| (*name).to_owned()));
        self
    }

    /// False if the working directory is the home folder or above it, and nothing else allows it.
    pub fn allows_working_dir(&self) -> bool {
        self.allows_working_dir
    }

    /// Each folder under which files may be used.
    pub fn roots(&self) -> impl Iterator<Item = &Path> {
        let working_dir = Some(&self.working_dir).filter(|_| self.allows_working_dir);
        let output_dir = Some(&self.output_dir).filter(|dir| self.allows_output_dir && working_dir != Some(dir));
        working_dir.into_iter().chain(output_dir).chain(&self.allowed).map(PathBuf::as_path)
    }

    /// Whether files may be written at all.
    pub fn takes_writes(&self) -> bool {
        !self.is_read_only
    }

    /// Where files go that the caller did not name: the output folder if one is set, else the working directory.
    pub fn output_dir(&self) -> &Path {
        &self.output_dir
    }

    /// Resolves the path of an existing regular file inside the folders.
    pub fn readable(&self, path: &Path) -> Result<PathBuf, PathError> {
        self.reader()(path)
    }

    /// [`readable`](Self::readable) for many paths, with the folders themselves resolved once.
    pub fn reader(&self) -> impl Fn(&Path) -> Result<PathBuf, PathError> {
        let roots = self.resolved_roots();
        move |path| match self.locate(path, &roots)? {
            (resolved, true) => Ok(resolved),
            // The caller meant a file under the working directory, so report that this folder is not allowed.
            _ if !is_inside(&self.working_dir.join(path), &roots) => Err(PathError::Outside { path: path.into() }),
            (_, false) => Err(PathError::NotFound { path: path.into() }),
        }
    }

    /// Resolves the path of a file to write inside the folders. Neither it nor its parents need exist.
    pub fn writable(&self, path: &Path) -> Result<PathBuf, PathError> {
        if self.is_read_only {
            return Err(PathError::Outside { path: path.into() });
        }
        self.locate(path, &self.resolved_roots()).map(|(resolved, _)| resolved)
    }

    fn resolved_roots(&self) -> Vec<Root> {
        let root = |dir: Resolved| {
            let entries = fs::read_dir(&dir.path).into_iter().flatten().flatten();
            let hidden = entries.filter(|entry| self.hides(&entry.file_name()) && entry.path().is_symlink());
            let targets = hidden.filter_map(|link| {
                Some((link.path(), resolve_near(&link.path(), [dir.path.as_path()].into_iter()).ok()?.path))
            });
            let hidden_links =
                targets.filter(|(_, target)| target.starts_with(&dir.path) && *target != dir.path).collect();
            Root { dir, hidden_links }
        };
        self.roots().filter_map(|dir| resolve(dir).ok()).map(root).collect()
    }

    /// The resolved path, and whether a file is there.
    fn locate(&self, path: &Path, roots: &[Root]) -> Result<(PathBuf, bool), PathError> {
        let io_error = |source| PathError::Io { path: path.into(), source };
        let is_redirected = !self.allows_working_dir && !is_inside(&self.working_dir.join(path), roots);
        let start = if is_redirected { &self.output_dir } else { &self.working_dir };
        let Resolved { path: resolved, mut links } = match resolve_among(&start.join(path), roots) {
            Err(error) if error.kind() == ErrorKind::HostUnreachable => {
                return Err(PathError::Outside { path: path.into() });
            }
            found => found.map_err(io_error)?,
        };
        // Checked first, so that an error does not tell what exists elsewhere.
        if !roots.iter().any(|root| resolved.starts_with(&root.dir.path)) {
            return Err(PathError::Outside { path: path.into() });
        }
        // Many file systems ignore case, and a reserved name may be a link to a file of another name.
        let has_reserved_name = |path: &Path| {
            path.file_name().is_some_and(|own| self.reserved_names.iter().any(|name| own.eq_ignore_ascii_case(name)))
        };
        let folded = |path: &Path| PathBuf::from(path.as_os_str().to_ascii_lowercase());
        let holds_it =
            |reserved: &PathBuf| resolve(reserved).is_ok_and(|it| folded(&resolved).starts_with(folded(&it.path)));
        if has_reserved_name(path) || has_reserved_name(&resolved) || self.reserved.iter().any(holds_it) {
            return Err(PathError::Reserved { path: path.into() });
        }
        // Links on the way to an allowed folder are exempt from the check for hidden names, because the user chose
        // them.
        links.retain(|link| roots.iter().all(|root| !root.dir.links.contains(link)));
        let spelt = |name: &OsStr| name.to_string_lossy().into_owned();
        if let Some(name) = links.iter().chain([&resolved]).find_map(|place| self.hidden_name(place, roots)) {
            return Err(PathError::Hidden { path: path.into(), name: spelt(name) });
        }
        let is_file = match resolved.symlink_metadata() {
            _ if path.to_string_lossy().ends_with(is_separator) => {
                return Err(PathError::NotAFile { path: path.into() });
            }
            Ok(metadata) if metadata.is_file() => true,
            Ok(_) => return Err(PathError::NotAFile { path: path.into() }),
            Err(error) if error.kind() == ErrorKind::NotFound => false,
            Err(error) => return Err(io_error(error)),
        };
        let names = || [&resolved].into_iter().chain(&links).filter_map(|place| Some((place, place.file_name()?)));
        if !resolved.file_name().is_some_and(|name| self.allows_name(name))
            && let Some((_, name)) = names().find(|(place, name)| !self.allows_name(name) && is_private_key(place))
        {
            return Err(PathError::PrivateKey { path: path.into(), name: spelt(name) });
        }
        Ok((resolved, is_file))
    }

    /// The hidden name that makes `place` hidden: a component below the nearest allowed folder, or a hidden link in
    /// that folder that leads to it.
    fn hidden_name<'a>(&self, place: &'a Path, roots: &'a [Root]) -> Option<&'a OsStr> {
        let around = roots.iter().filter_map(|root| Some((root, place.strip_prefix(&root.dir.path).ok()?)));
        let (root, below) = around.min_by_key(|(_, below)| below.as_os_str().len())?;
        let by_link = || root.hidden_links.iter().find(|(_, target)| place.starts_with(target))?.0.file_name();
        below.iter().find(|name| self.hides(name)).or_else(by_link)
    }

    fn hides(&self, name: &OsStr) -> bool {
        name.as_encoded_bytes().starts_with(b".") && !self.allows_name(name)
    }

    fn allows_name(&self, name: &OsStr) -> bool {
        self.allowed_names.iter().any(|allowed| name == allowed.as_str())
    }
}

/// An allowed folder.
struct Root {
    dir: Resolved,
    /// Each hidden link directly in it, such as `.env`, with the file or folder in it that the link stands for.
    hidden_links: Vec<(PathBuf, PathBuf)>,
}

fn resolve_among(path: &Path, roots: &[Root]) -> io::Result<Resolved> {
    resolve_near(path, roots.iter().map(|root| root.dir.path.as_path()))
}

fn is_inside(path: &Path, roots: &[Root]) -> bool {
    resolve_among(path, roots).is_ok_and(|resolved| roots.iter().any(|root| resolved.path.starts_with(&root.dir.path)))
}

/// Whether `inner` is `outer` or is below it, once links are resolved.
fn holds(outer: &Path, inner: &Path) -> bool {
    resolve(outer).is_ok_and(|outer| resolve(inner).is_ok_and(|inner| inner.path.starts_with(outer.path)))
}

#[cfg(test)]
mod tests;
