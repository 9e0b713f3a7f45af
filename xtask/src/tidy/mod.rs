//! Checks the rules of the workspace that no compiler does: what may import what, and where packages come from.

mod folders;
mod imports;

use std::fs;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::shell;

/// Each crate, and those directly below it. A crate may use whatever is anywhere below it.
const LAYERS: &[(&str, &[&str])] = &[
    ("xtask", &["cli"]),
    ("benches", &["targeting", "refs", "har", "policy"]),
    ("fuzz", &["refs", "rows", "har", "cookies"]),
    ("cli", &["tools"]),
    ("tools", &["engine"]),
    ("engine", &["providers", "refs", "rows", "har", "cookies", "policy"]),
    ("providers", &["targeting", "policy", "private"]),
    ("targeting", &["rows"]),
    ("refs", &["snapshot"]),
    ("rows", &["snapshot"]),
    ("snapshot", &["cdp-wire"]),
    ("har", &["cdp-wire"]),
    ("cookies", &["cdp-wire", "policy", "private"]),
    ("cdp-wire", &[]),
    ("policy", &[]),
    ("private", &[]),
    ("testkit", &[]),
];

/// Outside crates that only some of ours may know.
const CONFINED: &[(&str, &[&str])] = &[("rmcp", &["cli"]), ("clap", &["cli", "xtask"])];

/// Each lockfile, what starts a line that names a source, and how the public source is spelt.
const LOCKFILES: [(&str, &str, &str); 2] = [
    ("Cargo.lock", "source = ", "\"registry+https://github.com/rust-lang/crates.io-index\""),
    // npm is set to record no addresses at all.
    ("package-lock.json", "\"resolved\": ", "\"\""),
];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    kind: Option<String>,
    path: Option<String>,
}

pub(crate) fn run() -> Result<()> {
    let metadata = shell::output(shell::cargo().args(["metadata", "--no-deps", "--format-version=1"]))?;
    let Metadata { packages } = serde_json::from_str(&metadata)?;
    let mut faults: Vec<_> = packages.iter().flat_map(edge_faults).collect();
    faults.extend(folders::faults()?);
    for (file, marker, public) in LOCKFILES {
        let text = fs::read_to_string(crate::root().join(file))?;
        faults.extend(foreign_source(&text, marker, public).map(|line| format!("{file}:{line} names its own source")));
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    println!("tidy: {} crates keep to their layers, and their folders to their order", packages.len());
    Ok(())
}

fn edge_faults(package: &Package) -> Vec<String> {
    let user = folder(&package.name);
    if LAYERS.iter().all(|(name, _)| *name != user) {
        return vec![format!("{user} has no place among the layers in xtask/src/tidy/mod.rs")];
    }
    let is_allowed = |dependency: &Dependency| {
        let for_tests = dependency.kind.as_deref() == Some("dev");
        match (folder(&dependency.name), &dependency.path) {
            // xtask never ships, and its evaluations serve pages.
            ("testkit", Some(_)) => for_tests || user == "xtask",
            // A test may launch a browser, and may use any layer that is not above its own.
            (used, Some(_)) if for_tests => used == "providers" || !is_above(used, user),
            (used, Some(_)) => is_above(user, used),
            (used, None) => CONFINED.iter().all(|(name, users)| *name != used || users.contains(&user)),
        }
    };
    let refused = package.dependencies.iter().filter(|dependency| !is_allowed(dependency));
    refused.map(|dependency| format!("{user} may not depend on {}", dependency.name)).collect()
}

fn folder(package: &str) -> &str {
    if package == "tabwire" { "cli" } else { package.strip_prefix("tabwire-").unwrap_or(package) }
}

fn is_above(upper: &str, lower: &str) -> bool {
    let mut below = LAYERS.iter().filter(|(name, _)| *name == upper).flat_map(|(_, below)| *below);
    below.any(|next| *next == lower || is_above(next, lower))
}

/// The number of the first line that names a source other than the public one.
fn foreign_source(lockfile: &str, marker: &str, public: &str) -> Option<usize> {
    let is_foreign = |line: &str| line.trim().strip_prefix(marker).is_some_and(|source| !source.starts_with(public));
    lockfile.lines().position(is_foreign).map(|index| index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(user: &str, used: &str, kind: Option<&str>) -> bool {
        let path = used.starts_with("tabwire").then(String::new);
        let dependency = Dependency { name: used.to_owned(), kind: kind.map(str::to_owned), path };
        edge_faults(&Package { name: user.to_owned(), dependencies: vec![dependency] }).is_empty()
    }

    #[test]
    fn a_crate_uses_only_what_is_below_it() {
        assert!(allowed("tabwire", "tabwire-cdp-wire", None));
        assert!(!allowed("tabwire-snapshot", "tabwire-refs", None));
        assert!(!allowed("tabwire-refs", "tabwire-policy", None));
        assert!(!allowed("tabwire-engine", "tabwire-tools", Some("dev")));
        assert!(allowed("tabwire-snapshot", "tabwire-providers", Some("dev")));
        assert!(!allowed("tabwire-snapshot", "tabwire-providers", None));
        assert!(!allowed("tabwire-tools", "rmcp", None));
        assert!(!allowed("tabwire-unheard-of", "serde", None));
    }

    #[test]
    fn testkit_is_for_tests_only() {
        assert!(allowed("tabwire-engine", "tabwire-testkit", Some("dev")));
        assert!(!allowed("tabwire-engine", "tabwire-testkit", None));
    }

    #[test]
    fn a_mirror_in_a_lockfile_is_found() {
        for (_, marker, public) in LOCKFILES {
            let lockfile = format!("{marker}{public}\n  {marker}\"https://mirror.test/a\"\n");
            assert_eq!(foreign_source(&lockfile, marker, public), Some(2));
        }
    }
}
