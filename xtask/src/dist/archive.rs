//! Builds the release archive for this machine.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use ring::digest::{SHA256, digest};

use super::{VERSION, copy_licenses, program_name};
use crate::shell;

pub(super) fn build(binary: &Path, folder: &Path) -> Result<PathBuf> {
    let name = format!("tabwire-{VERSION}-{}", shell::host_tuple()?);

    let stage = tempfile::tempdir()?;
    let content = stage.path().join(&name);
    fs::create_dir_all(content.join("docs"))?;
    fs::copy(binary, content.join(program_name()))?;
    fs::copy(crate::root().join("README.md"), content.join("README.md"))?;
    copy_licenses(&content)?;
    for page in fs::read_dir(crate::root().join("docs"))? {
        let page = page?;
        fs::copy(page.path(), content.join("docs").join(page.file_name()))?;
    }

    let file = format!("{name}.tar.gz");
    // Relative, since GNU tar reads the colon of a Windows drive as a host.
    let relative = folder.strip_prefix(crate::root())?.join(&file);
    shell::run(Command::new("tar").arg("-czf").arg(relative).arg("-C").arg(stage.path()).arg(&name))?;
    let sum = digest(&SHA256, &fs::read(folder.join(&file))?);
    let sum: String = sum.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    fs::write(folder.join(format!("{file}.sha256")), format!("{sum}  {file}\n"))?;
    Ok(folder.join(file))
}
