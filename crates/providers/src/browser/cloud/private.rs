//! Versioned JSON files that only their owner can read.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use ring::{
    digest::{SHA256, digest},
    rand::{SecureRandom, SystemRandom},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::browser::error::{ProviderError, ProviderErrorKind};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub(super) fn open_for_locking(path: &Path) -> io::Result<File> {
    tabwire_private::open(File::options().write(true), path)
}

/// Replaces the file whole, and returns once it is on the disk.
pub(super) fn write(path: &Path, content: &impl Serialize) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new().make_in(folder, tabwire_private::create_new)?;
    file.write_all(&serde_json::to_vec_pretty(&Versioned { version: VERSION, content })?)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    // Not every system can open or sync a folder.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// `None` if there is no such file.
pub(super) fn read<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    match serde_json::from_slice(&bytes) {
        Ok(Versioned { version: VERSION, content }) => Ok(Some(content)),
        _ => Err(io::Error::other("it is damaged, or from a newer tabwire")),
    }
}

/// The JSON files in a folder, which need not exist.
pub(super) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        other => other?,
    };
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    Ok(paths)
}

pub(super) fn unusable(path: &Path, error: &io::Error) -> ProviderError {
    ProviderError::new(ProviderErrorKind::LaunchFailed, format!("cannot use {}: {error}", path.display()))
        .hint("check the rights to it; delete a damaged record once you have ended its browser at the service")
}

/// A short hash of `parts`, for use in a file name that must not reveal them.
pub(super) fn fingerprint(parts: &[&str]) -> String {
    digest(&SHA256, parts.join("\n").as_bytes()).as_ref().iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

pub(super) fn random_uuid() -> Result<String, ProviderError> {
    let mut bytes = [0; 16];
    let no_randomness = |_| ProviderError::new(ProviderErrorKind::LaunchFailed, "the system gives no random numbers");
    SystemRandom::new().fill(&mut bytes).map_err(no_randomness)?;
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
    let hex = format!("{:032x}", u128::from_be_bytes(bytes));
    Ok([&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
}
