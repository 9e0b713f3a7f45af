//! Writes `server.json`, which lists the packages in the MCP registry.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::json;

use super::{DESCRIPTION, VERSION};

/// The server's name. The registry accepts one only from its owner, so without a repository it is one that nobody owns.
pub(super) fn name(repository: Option<&str>) -> Result<String> {
    let Some(repository) = repository else { return Ok("invalid.unpublished/tabwire".to_owned()) };
    let is_word =
        |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it));
    let parts = repository.split_once('/').filter(|(owner, name)| is_word(owner) && is_word(name));
    Ok(format!("io.github.{}/tabwire", parts.context("give the repository as OWNER/NAME")?.0))
}

pub(super) fn build(folder: &Path, name: &str, repository: Option<&str>) -> Result<PathBuf> {
    let package = |registry, runner| {
        json!({
            "registryType": registry,
            "identifier": "tabwire",
            "version": VERSION,
            "runtimeHint": runner,
            "transport": {"type": "stdio"},
            "packageArguments": [{"type": "positional", "value": "mcp"}],
        })
    };
    let mut server = json!({
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
        "name": name,
        "title": "tabwire",
        "description": DESCRIPTION,
        "version": VERSION,
        "packages": [package("npm", "npx"), package("pypi", "uvx")],
    });
    if let Some(repository) = repository {
        server["repository"] = json!({"url": format!("https://github.com/{repository}"), "source": "github"});
    }
    let path = folder.join("server.json");
    fs::write(&path, format!("{server:#}\n"))?;
    Ok(path)
}

#[test]
fn the_name_is_in_the_namespace_of_the_repositorys_owner() {
    assert_eq!(name(Some("some-team/browser")).unwrap(), "io.github.some-team/tabwire");
    assert!(["team", "/x", "a/b/c", "a\"/b"].into_iter().all(|odd| name(Some(odd)).is_err()));
}
