//! Paths and text files as people give them.

use std::{
    env,
    path::{Path, PathBuf},
};

use tabwire_engine::{Code, Error, Result};

pub(crate) fn working_dir() -> Result<PathBuf> {
    env::current_dir().map_err(|error| {
        Error::new(Code::FileError, format!("the working directory is unusable: {error}")).hint("change to another")
    })
}

/// Makes an editor's workspace the working directory. An editor with no folder open passes an empty string or the
/// unexpanded variable, and both are ignored.
pub(crate) fn enter_workspace(folder: &std::ffi::OsStr) -> Result<()> {
    if folder.is_empty() || folder.as_encoded_bytes().starts_with(b"${") {
        return Ok(());
    }
    env::set_current_dir(expand_home(Path::new(folder))).map_err(|error| {
        Error::new(Code::FileError, format!("cannot use the workspace {}: {error}", folder.display()))
            .hint("give --workspace a folder that exists")
    })
}

/// Replaces a leading `~`, since no shell has seen a path from a file or from an MCP host.
pub(crate) fn expand_home(path: &Path) -> PathBuf {
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| path.to_owned())
}

/// The text of a file that a person saved: UTF-8, or UTF-16 with a byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> std::io::Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(std::io::Error::other("it is not UTF-8")),
    }
}
