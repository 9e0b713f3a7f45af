//! Lays out the corpus for a server: its own pages, and the npm packages that they load or that hold pages.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{setup, shell};

#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// What is fitted and tuned on.
    Studied,
    /// What is only ever scored as a whole.
    Unstudied,
}

#[derive(Deserialize)]
struct Packed {
    id: String,
    integrity: String,
    filename: String,
}

pub(crate) fn folder() -> PathBuf {
    crate::root().join("corpus")
}

pub(super) fn built() -> PathBuf {
    crate::root().join("target/corpus")
}

fn entries(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    entries.map(|entry| Ok(entry?.path())).collect()
}

/// Gives the folder to serve, and each site's file of this name.
pub(super) fn lay_out(part: Part, labels: &str) -> Result<(PathBuf, Vec<PathBuf>)> {
    let (served, mut texts) = (built().join("pages"), String::new());
    let sites = entries(&folder().join(if matches!(part, Part::Studied) { "studied" } else { "unstudied" }))?;
    for site in &sites {
        let copy = served.join("sites").join(site.file_name().unwrap_or_default());
        fs::create_dir_all(&copy)?;
        for file in entries(site)? {
            texts += &String::from_utf8_lossy(&fs::read(&file)?);
            fs::copy(&file, copy.join(file.file_name().unwrap_or_default()))?;
        }
    }
    let pinned = fs::read_to_string(folder().join("packages.txt"))?;
    let is_missing =
        |(id, _): &(&str, &str)| texts.contains(&format!("npm/{id}/")) && !served.join("npm").join(id).exists();
    fetch(
        &pinned.lines().filter_map(|line| line.split_once(' ')).filter(is_missing).collect::<Vec<_>>(),
        &served.join("npm"),
    )?;
    Ok((served, sites.iter().map(|site| site.join(labels)).filter(|file| file.exists()).collect()))
}

/// Unpacks each package without its dependencies, and runs nothing of it.
fn fetch(packages: &[(&str, &str)], into: &Path) -> Result<()> {
    if packages.is_empty() {
        return Ok(());
    }
    setup::node()?;
    let scratch = tempfile::tempdir_in(built())?;
    let mut pack = Command::new(shell::NPM);
    pack.args(["pack", "--json", "--ignore-scripts", "--pack-destination"]).arg(scratch.path());
    let packed: Vec<Packed> = serde_json::from_str(&shell::output(pack.args(packages.iter().map(|(id, _)| id)))?)?;
    for Packed { id, integrity, filename } in packed {
        ensure!(packages.contains(&(&id, &integrity)), "{id} is not what corpus/packages.txt pins");
        let (unpacked, place) = (scratch.path().join("unpacked"), into.join(&id));
        fs::create_dir(&unpacked)?;
        let archive = scratch.path().join(filename);
        shell::output(
            Command::new("tar").arg("-xzf").arg(archive).args(["--strip-components=1", "-C"]).arg(&unpacked),
        )?;
        fs::create_dir_all(place.parent().unwrap_or(into))?;
        fs::rename(unpacked, place)?;
    }
    Ok(())
}
