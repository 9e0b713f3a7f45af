//! Replaces a text file's content in one step.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use tabwire_engine::{Code, Error, Result};

const MAX_LINKS: usize = 40;

/// Who may read a newly created file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Readers {
    /// Only the owner, because API keys may be added to the file later.
    Owner,
    Usual,
}

/// Writes what `change` makes of the file's text, and says whether that differs. A missing file counts as empty.
///
/// The file keeps its byte-order mark, mode and owner, and a link to it stays a link. UTF-16 becomes plain UTF-8.
pub(crate) fn update(path: &Path, readers: Readers, mut change: impl FnMut(&str) -> Result<String>) -> Result<bool> {
    let failed = |error: io::Error| left_alone(path, &error.to_string());
    let file = behind_links(path).map_err(failed)?;
    let mut changed = || -> Result<Option<String>> {
        let bytes = read(&file).map_err(failed)?;
        let old = crate::platform::decode(&bytes).map_err(failed)?;
        // In UTF-8, whatever comes before the text is the byte-order mark.
        let mark = str::from_utf8(&bytes).ok().and_then(|whole| whole.strip_suffix(&old)).unwrap_or_default();
        Ok(Some(change(&old)?).filter(|new| *new != old).map(|new| format!("{mark}{new}")))
    };
    // Try the change first, so that no folder is created for a change that fails or has no effect.
    if changed()?.is_none() {
        return Ok(false);
    }
    let folder = file.parent().unwrap_or(&file);
    fs::create_dir_all(folder).map_err(failed)?;
    // Lock the folder, where the system allows it, so that concurrent commands do not overwrite each other's change.
    let _turn = crate::platform::files::take_turn(folder);
    let Some(text) = changed()? else { return Ok(false) };
    replace(&file, folder, &text, readers).map(|()| true).map_err(failed)
}

pub(crate) fn left_alone(path: &Path, problem: &str) -> Error {
    Error::new(Code::FileError, format!("{} was left as it is: {problem}", path.display()))
        .hint("correct that, then run this again")
}

/// Resolves symbolic links. Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links go round in a circle"))
}

fn read(file: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Ok(found) if !found.is_file() => Err(io::Error::other("it is not a regular file")),
        _ => fs::read(file),
    }
}

fn replace(file: &Path, folder: &Path, text: &str, readers: Readers) -> io::Result<()> {
    let old = fs::metadata(file).ok();
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    // A draft gets the mode of the file that it replaces only later. Windows has no mode, so there it follows that file.
    let is_private = match old {
        Some(_) => cfg!(unix) || tabwire_private::is_private(file)?,
        None => readers == Readers::Owner,
    };
    let create = |path: &Path| if is_private { tabwire_private::create_new(path) } else { File::create_new(path) };
    let mut draft = tempfile::Builder::new().make_in(folder, create)?;
    draft.write_all(text.as_bytes())?;
    if let Some(old) = old {
        crate::platform::files::copy_owner(&old, draft.as_file())?;
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    crate::platform::files::put_in_place(draft.into_temp_path(), file)
}
