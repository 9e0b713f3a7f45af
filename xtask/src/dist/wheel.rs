//! Builds the wheel, which holds the program and the Python client.

use std::{
    env::consts::{ARCH, OS},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use ring::digest::{SHA256, digest};

use super::{DESCRIPTION, LICENSE, LICENSE_FILES, VERSION, program_name, write_zip};

pub(super) fn build(binary: &Path, folder: &Path, server_name: &str) -> Result<PathBuf> {
    let (program, source) = (fs::read(binary)?, crate::root().join("clients/python"));
    let tag = format!("py3-none-{}", platform(&program)?);
    let (info, script) =
        (format!("tabwire-{VERSION}.dist-info"), format!("tabwire-{VERSION}.data/scripts/{}", program_name()));

    let mut files = vec![(script.clone(), program)];
    for entry in fs::read_dir(source.join("tabwire"))? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            files.push((format!("tabwire/{}", entry.file_name().display()), fs::read(entry.path())?));
        }
    }
    files.sort_by(|(one, _), (other, _)| one.cmp(other));
    for name in LICENSE_FILES {
        files.push((format!("{info}/licenses/{name}"), fs::read(crate::root().join(name))?));
    }
    let metadata = format!(
        "Metadata-Version: 2.4\nName: tabwire\nVersion: {VERSION}\n\
         Summary: {DESCRIPTION}\nLicense-Expression: {LICENSE}\n{}\
         Requires-Python: >=3.11\nDescription-Content-Type: text/markdown\n\n{}\n<!-- mcp-name: {server_name} -->\n",
        LICENSE_FILES.map(|name| format!("License-File: {name}\n")).concat(),
        fs::read_to_string(source.join("README.md"))?,
    );
    files.push((format!("{info}/METADATA"), metadata.into()));
    let about = format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n");
    files.push((format!("{info}/WHEEL"), about.into()));
    let listed = |(name, bytes): &(String, Vec<u8>)| {
        format!("{name},sha256={},{}\n", BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, bytes)), bytes.len())
    };
    let record = format!("{}{info}/RECORD,,\n", files.iter().map(listed).collect::<String>());
    files.push((format!("{info}/RECORD"), record.into()));

    let path = folder.join(format!("tabwire-{VERSION}-{tag}.whl"));
    write_zip(&path, files, &script)?;
    Ok(path)
}

/// The systems that pip may install the wheel on.
fn platform(program: &[u8]) -> Result<String> {
    Ok(match (OS, ARCH) {
        ("linux", _) => {
            format!("manylinux_2_{}_{ARCH}", glibc_needed(program).context("the program does not use glibc")?)
        }
        ("macos", "aarch64") => "macosx_11_0_arm64".to_owned(),
        ("macos", "x86_64") => "macosx_10_12_x86_64".to_owned(),
        ("windows", "x86_64") => "win_amd64".to_owned(),
        ("windows", "aarch64") => "win_arm64".to_owned(),
        _ => bail!("no wheel tag is known for {OS} on {ARCH}"),
    })
}

/// The highest minor version among the names, such as `GLIBC_2.34`, that the program asks the loader for.
pub(super) fn glibc_needed(program: &[u8]) -> Option<u32> {
    let minor = |name: &[u8]| str::from_utf8(name.strip_prefix(b"GLIBC_2.")?).ok()?.split('.').next()?.parse().ok();
    program.split(|byte| *byte == 0).filter_map(minor).max()
}

#[test]
fn the_newest_glibc_that_is_named_counts() {
    assert_eq!(glibc_needed(b"\0GLIBC_2.2.5\0GLIBC_2.28\0GLIBC_2.9\0see GLIBC_2.99\0"), Some(28));
    assert_eq!(glibc_needed(b"\0musl\0"), None);
}
