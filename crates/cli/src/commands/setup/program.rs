//! Finds a path to this program that outlasts an upgrade and a cleared cache.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use tabwire_engine::{Code, Error, Result};

use super::NAME;
use crate::{platform::internal, settings::PROGRAM_FOLDER};

pub(super) struct Program {
    pub(super) path: PathBuf,
    /// Where this program runs from, if `path` is for a copy of it.
    original: Option<PathBuf>,
}

impl Program {
    /// `state_dir` is asked for only if the program has to be copied.
    pub(super) fn locate(state_dir: impl FnOnce() -> Result<PathBuf>) -> Result<Self> {
        let running = env::current_exe().map_err(|error| internal("cannot tell where this program is", &error))?;
        let (name, real) = (format!("{NAME}{}", env::consts::EXE_SUFFIX), fs::canonicalize(&running).ok());
        // Prefer a link on `PATH`: a package manager keeps its link across upgrades, but removes the versioned folder.
        let search_path = env::var_os("PATH").unwrap_or_default();
        let links = env::split_paths(&search_path).filter(|dir| dir.is_absolute()).map(|dir| dir.join(&name));
        let links = links.filter(|link| real.is_some() && fs::canonicalize(link).ok() == real);
        Ok(match links.chain([running.clone()]).find(|path| !path.ancestors().skip(1).any(is_transient)) {
            Some(path) => Self { path, original: None },
            None => Self { path: state_dir()?.join(PROGRAM_FOLDER).join(name), original: Some(running) },
        })
    }

    /// Makes the copy, if one is needed, and says so.
    pub(super) fn put_in_place(&self) -> Result<Option<String>> {
        let Some(original) = self.original.as_ref().filter(|original| **original != self.path) else { return Ok(None) };
        let path = self.path.display();
        copy(original, &self.path).map_err(|error| {
            Error::new(Code::FileError, format!("cannot copy this program to {path}: {error}"))
                .hint("set TABWIRE_HOME to a folder of your own")
        })?;
        Ok(Some(format!(
            "the entry runs a copy, {path}, as this program's folder may go; after an upgrade, run setup again"
        )))
    }
}

/// Whether a later shell will find a `tabwire`. Under `npx` or `uvx`, one is on `PATH` for this command alone.
pub(crate) fn is_on_path() -> bool {
    let has_it =
        |dir: &PathBuf| ["", env::consts::EXE_SUFFIX].iter().any(|end| dir.join(format!("{NAME}{end}")).is_file());
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter(has_it)
        .any(|dir| !dir.ancestors().any(is_transient))
}

/// Whether a package manager may remove this folder, because it is a cache or is named for one version.
fn is_transient(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    // Virtual environments and Cargo's build folders carry the tag too, but only to be left out of backups.
    let is_tagged = fs::read_to_string(folder.join("CACHEDIR.TAG")).is_ok_and(|tag| !tag.contains("cargo"))
        && !folder.join("pyvenv.cfg").exists();
    is_tagged
        || ["_npx", "dlx", ".cache", "Caches"].contains(&&*name)
        || name.starts_with("bunx-")
        || name.contains(env!("CARGO_PKG_VERSION"))
}

fn copy(original: &Path, to: &Path) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    tabwire_private::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(original, &draft)?;
    // Windows lets a running program be renamed, but neither replaced nor removed.
    if cfg!(windows) && to.exists() {
        let leftovers = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
        leftovers.filter(|file| file.extension() == Some("old".as_ref())).for_each(|file| _ = fs::remove_file(file));
        fs::rename(to, draft.with_extension("old"))?;
    }
    Ok(draft.persist(to)?)
}
