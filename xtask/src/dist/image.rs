//! Writes the Dockerfile, which puts the release archive beside Debian's Chromium.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::VERSION;

pub(super) fn build(folder: &Path, server_name: &str) -> Result<PathBuf> {
    let path = folder.join("Dockerfile");
    fs::write(&path, include_str!("Dockerfile").replace("@VERSION@", VERSION).replace("@SERVER_NAME@", server_name))?;
    Ok(path)
}
