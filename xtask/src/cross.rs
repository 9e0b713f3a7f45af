//! Runs clippy for macOS and Windows, tests included, from Linux.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};

use crate::{setup, shell};

const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];
/// The oldest release, from the workspace's own on, for which conda-forge has the libraries of both targets.
const RUST: &str = "1.96.0";
/// Stands in for the C compiler and the archiver. A check links nothing, so empty output files are enough.
const NO_COMPILER: &str = r#"#!/bin/sh
for word; do
  case "$last $word" in
    *" -Fo"*) : >>"${word#-Fo}" ;;
    *" -out:"*) : >>"${word#-out:}" ;;
    "-o "* | *.a) : >>"$word" ;;
  esac
  last=$word
done
"#;

pub(crate) fn run() -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "this check runs on Linux; elsewhere, run cargo clippy");
    let folder = crate::root().join("target/cross");
    let (toolchain, compiler) = (folder.join(format!("rust-{RUST}")), folder.join("no-compiler"));
    let mut cargo = if setup::on_path("micromamba").is_some() {
        from_conda_forge(&toolchain)?
    } else {
        shell::run(Command::new("rustup").args(["target", "add"]).args(TARGETS))?;
        shell::cargo()
    };
    // Build scripts would run again if the file were newer.
    if fs::read_to_string(&compiler).ok().as_deref() != Some(NO_COMPILER) {
        fs::create_dir_all(&folder)?;
        fs::write(&compiler, NO_COMPILER)?;
        shell::run(Command::new("chmod").arg("+x").arg(&compiler))?;
    }
    cargo.args(["clippy", "--locked", "--workspace", "--all-targets", "--all-features"]);
    // These two have no code for a particular system, and heavy dependencies.
    cargo.args(["--exclude", "tabwire-benches", "--exclude", "tabwire-fuzz", "--target-dir"]).arg(folder.join("build"));
    for target in TARGETS {
        let name = target.replace('-', "_");
        cargo.args(["--target", target]).env(format!("CC_{name}"), &compiler).env(format!("AR_{name}"), &compiler);
    }
    shell::run(cargo.args(["--keep-going", "--", "-D", "warnings"]))
}

/// The Cargo of a toolchain that has both targets, for machines where rustup cannot add them.
fn from_conda_forge(toolchain: &Path) -> Result<Command> {
    let (programs, installed) = (toolchain.join("bin"), toolchain.join("installed.txt"));
    if !installed.exists() {
        let host = shell::host_tuple()?;
        let libraries = TARGETS.into_iter().chain([&*host]).map(|target| format!("rust-std-{target}={RUST}"));
        let mut create = Command::new("micromamba");
        create.args(["create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge", "--prefix"]).arg(toolchain);
        shell::run(create.arg(format!("rust={RUST}")).args(libraries))?;
        fs::write(installed, RUST)?;
    }
    let mut cargo = shell::from_folder(&programs, "cargo")?;
    cargo.env_remove("CARGO").env_remove("RUSTC").env_remove("LD_LIBRARY_PATH");
    Ok(cargo)
}
