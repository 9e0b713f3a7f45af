//! Builds this machine's packages, in `target/dist`.

mod archive;
mod npm;
mod trial;
mod wheel;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use crate::{demo, setup};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LICENSE: &str = env!("CARGO_PKG_LICENSE");
const LICENSE_FILES: [&str; 2] = ["LICENSE-MIT", "LICENSE-APACHE"];

#[derive(clap::Args)]
pub(crate) struct Dist {
    /// Pack this program instead of building one.
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Install the wheel and the npm packages in new folders, and run their READMEs' examples.
    #[arg(long)]
    trial: bool,
}

impl Dist {
    pub(crate) fn run(self) -> Result<()> {
        setup::node_packages()?;
        let binary = self.binary.map_or_else(|| demo::build("dist"), Ok)?;
        let folder = crate::root().join("target/dist");
        fs::create_dir_all(&folder)?;
        let (archive, wheel) = (archive::build(&binary, &folder)?, wheel::build(&binary, &folder)?);
        let npm = npm::build(&binary, &folder)?;
        for file in [&archive, &wheel].into_iter().chain(&npm) {
            println!("{}", file.display());
        }
        if self.trial { trial::run(&wheel, &npm) } else { Ok(()) }
    }
}

fn program_name() -> String {
    format!("tabwire{}", std::env::consts::EXE_SUFFIX)
}

fn copy_licenses(folder: &Path) -> Result<()> {
    LICENSE_FILES.into_iter().try_for_each(|name| Ok(fs::copy(crate::root().join(name), folder.join(name)).map(drop)?))
}
