//! Builds this machine's packages, in `target/dist`.

mod archive;
mod bundle;
mod image;
mod npm;
mod portable;
mod registry;
mod trial;
mod wheel;

use std::{
    env::consts::{ARCH, OS},
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::setup;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const DESCRIPTION: &str = "A browser for AI agents: MCP server, command line and client.";
const LICENSE: &str = env!("CARGO_PKG_LICENSE");
const LICENSE_FILES: [&str; 2] = ["LICENSE-MIT", "LICENSE-APACHE"];

/// The systems that a release is built on: Rust's names, then those of Node.js.
const PLATFORMS: [[&str; 4]; 5] = [
    ["linux", "x86_64", "linux", "x64"],
    ["linux", "aarch64", "linux", "arm64"],
    ["macos", "x86_64", "darwin", "x64"],
    ["macos", "aarch64", "darwin", "arm64"],
    ["windows", "x86_64", "win32", "x64"],
];

#[derive(clap::Args)]
pub(crate) struct Dist {
    /// Pack this program instead of building one.
    #[arg(long)]
    binary: Option<PathBuf>,
    /// The GitHub repository that the release is made from. It gives the server its name in the MCP registry.
    #[arg(long, value_name = "OWNER/NAME")]
    repository: Option<String>,
    /// Install the wheel and the npm packages in new folders and run their READMEs' examples, and validate the bundle.
    #[arg(long)]
    trial: bool,
}

impl Dist {
    pub(crate) fn run(self) -> Result<()> {
        setup::node_packages()?;
        let name = registry::name(self.repository.as_deref())?;
        let binary = self.binary.map_or_else(portable::build, Ok)?;
        let folder = crate::root().join("target/dist");
        fs::create_dir_all(&folder)?;
        let (wheel, npm) = (wheel::build(&binary, &folder, &name)?, npm::build(&binary, &folder, &name)?);
        let (archive, bundle) = (archive::build(&binary, &folder)?, bundle::build(&binary, &folder)?);
        let listing = registry::build(&folder, &name, self.repository.as_deref())?;
        let image = cfg!(target_os = "linux").then(|| image::build(&folder, &name)).transpose()?;
        for file in [&archive, &wheel, &bundle, &listing].into_iter().chain(&npm).chain(&image) {
            println!("{}", file.display());
        }
        if self.trial { trial::run(&wheel, &npm, &bundle) } else { Ok(()) }
    }
}

/// Writes a ZIP archive in which only `program` is executable.
fn write_zip(path: &Path, files: Vec<(String, Vec<u8>)>, program: &str) -> Result<()> {
    let mut archive = ZipWriter::new(fs::File::create(path)?);
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    for (name, bytes) in files {
        archive.start_file(&name, options.unix_permissions(if name == program { 0o755 } else { 0o644 }))?;
        archive.write_all(&bytes)?;
    }
    Ok(archive.finish().map(drop)?)
}

/// What Node.js calls this system and processor.
fn node_platform() -> Result<[&'static str; 2]> {
    let own = PLATFORMS.into_iter().find(|names| names[..2] == [OS, ARCH]);
    own.map(|[.., os, cpu]| [os, cpu]).with_context(|| format!("there are no packages for {OS} on {ARCH}"))
}

fn program_name() -> String {
    format!("tabwire{}", std::env::consts::EXE_SUFFIX)
}

fn copy_licenses(folder: &Path) -> Result<()> {
    LICENSE_FILES.into_iter().try_for_each(|name| Ok(fs::copy(crate::root().join(name), folder.join(name)).map(drop)?))
}
