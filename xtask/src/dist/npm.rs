//! Builds two npm packages: the launcher with the TypeScript client, and the program for this platform.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{LICENSE, PLATFORMS, VERSION, copy_licenses, node_platform, program_name};
use crate::shell;

pub(super) fn build(binary: &Path, folder: &Path, server_name: &str) -> Result<[PathBuf; 2]> {
    let (launcher, program) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let source = crate::root().join("clients/typescript");
    let mut compile = Command::new(shell::NPM);
    compile.args(["exec", "--offline", "--", "tsc", "--project"]).arg(&source);
    shell::run(compile.arg("--outDir").arg(launcher.path().join("lib")))?;
    fs::copy(source.join("README.md"), launcher.path().join("README.md"))?;
    let mut manifest: Value = serde_json::from_str(&fs::read_to_string(source.join("package.json"))?)?;
    manifest["version"] = VERSION.into();
    manifest["mcpName"] = server_name.into();
    let optional = PLATFORMS.map(|[.., os, cpu]| (format!("tabwire-{os}-{cpu}"), Value::from(VERSION)));
    manifest["optionalDependencies"] = Map::from_iter(optional).into();

    let [os, cpu] = node_platform()?;
    fs::copy(binary, program.path().join(program_name()))?;
    let mut of_program = json!({
        "name": format!("tabwire-{os}-{cpu}"),
        "version": VERSION,
        "description": "The program that the package tabwire runs on this platform.",
        "license": LICENSE,
        "os": [os],
        "cpu": [cpu],
        "preferUnplugged": true,
    });
    if os == "linux" {
        of_program["libc"] = json!(["glibc"]);
    }
    Ok([pack(launcher.path(), &manifest, folder)?, pack(program.path(), &of_program, folder)?])
}

fn pack(package: &Path, manifest: &Value, folder: &Path) -> Result<PathBuf> {
    copy_licenses(package)?;
    fs::write(package.join("package.json"), format!("{manifest:#}\n"))?;
    let mut npm = Command::new(shell::NPM);
    let name = shell::output(npm.args(["pack", "--silent", "--pack-destination"]).arg(folder).arg(package))?;
    Ok(folder.join(name.trim()))
}
