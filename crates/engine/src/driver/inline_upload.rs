//! Files to upload by their content, for a browser that cannot read our disk.

use std::path::{Path, PathBuf};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Serialize;

use crate::types::{Code, Error, Result};

/// Limits the total size of the files, because they are all sent in one message.
const MAX_INLINE_BYTES: u64 = 32 << 20;

#[derive(Serialize)]
pub(super) struct InlineFile {
    name: String,
    #[serde(rename = "type")]
    mime_type: &'static str,
    base64: String,
}

pub(super) fn gone() -> Error {
    Error::new(Code::ElementNotFound, "the file input went away")
}

fn unreadable(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::new(Code::FileError, format!("{} cannot be read: {error}", path.display()))
}

pub(super) async fn read_all(files: &[PathBuf]) -> Result<Vec<InlineFile>> {
    let (mut carried, mut bytes) = (Vec::new(), 0);
    for path in files {
        let metadata = tokio::fs::metadata(path).await.map_err(unreadable(path))?;
        bytes += metadata.len();
        if metadata.is_dir() {
            return Err(
                Error::new(Code::Unsupported, "a folder cannot be sent to a remote browser").hint("name its files")
            );
        } else if bytes > MAX_INLINE_BYTES {
            return Err(Error::new(
                Code::LimitExceeded,
                "a remote browser takes at most 32 MiB of files in one upload",
            ));
        }
        carried.push(InlineFile {
            name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            mime_type: mime_guess::from_path(path).first_raw().unwrap_or_default(),
            base64: STANDARD.encode(tokio::fs::read(path).await.map_err(unreadable(path))?),
        });
    }
    Ok(carried)
}
