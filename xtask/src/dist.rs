//! Builds the release archive for this machine.

use std::{fs, process::Command};

use anyhow::{Context, Result};
use ring::digest::{SHA256, digest};

use crate::{demo, shell};

const TEXTS: [&str; 3] = ["README.md", "LICENSE-MIT", "LICENSE-APACHE"];

pub(crate) fn run() -> Result<()> {
    let binary = demo::build("dist")?;
    let host = shell::output(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let name = format!("tabwire-{}-{}", env!("CARGO_PKG_VERSION"), host.trim());

    let stage = tempfile::tempdir()?;
    let content = stage.path().join(&name);
    fs::create_dir_all(content.join("docs"))?;
    fs::copy(&binary, content.join(binary.file_name().context("the program has no name")?))?;
    for text in TEXTS {
        fs::copy(crate::root().join(text), content.join(text))?;
    }
    for page in fs::read_dir(crate::root().join("docs"))? {
        let page = page?;
        fs::copy(page.path(), content.join("docs").join(page.file_name()))?;
    }

    let (folder, file) = (crate::root().join("target/dist"), format!("{name}.tar.gz"));
    fs::create_dir_all(&folder)?;
    // Relative, since GNU tar reads the colon of a Windows drive as a host.
    shell::run(Command::new("tar").args(["-czf", &format!("target/dist/{file}"), "-C"]).arg(stage.path()).arg(&name))?;
    let sum = digest(&SHA256, &fs::read(folder.join(&file))?);
    let sum: String = sum.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    fs::write(folder.join(format!("{file}.sha256")), format!("{sum}  {file}\n"))?;
    println!("{}", folder.join(file).display());
    Ok(())
}
