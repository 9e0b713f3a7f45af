//! The commands that set tabwire up and look after it. None is an action, and none starts a background process.

pub(crate) mod action;
mod config;
mod doctor;
mod hosts;
mod install;
mod report;
pub(crate) mod run;
mod sessions;
mod setup;
mod skill;
mod terminal;

use std::{path::PathBuf, process::ExitCode};

use tabwire_engine::Result;

use crate::{output::Format, settings::Flags};
use hosts::Host;
use report::Report;

pub(crate) use config::ConfigOp;
pub(crate) use hosts::{HOSTS, Scope};

pub(crate) enum Chore {
    Setup { host: &'static Host, scope: Scope, file: Option<PathBuf>, write: bool },
    Skill { host: Option<&'static Host>, scope: Scope, write: bool, overwrite: bool },
    Doctor,
    Install { mirror: Option<String> },
    Config(ConfigOp),
    Sessions,
    Completions(clap_complete::Shell),
}

pub(crate) fn perform(chore: Chore, flags: &Flags, format: Format) -> Result<ExitCode> {
    let report = match chore {
        Chore::Setup { host, scope, file, write } => {
            setup::run(host, &file.map_or_else(|| host.mcp_file(scope), Ok)?, scope, write, flags)?
        }
        Chore::Skill { write: false, .. } => Report::of_text(skill::TEXT),
        Chore::Skill { host, scope, overwrite, .. } => skill::install(host, scope, overwrite)?,
        Chore::Doctor => doctor::run(flags)?,
        Chore::Install { mirror } => return install::run(mirror.as_deref(), flags, format),
        Chore::Config(op) => config::run(op, flags)?,
        Chore::Sessions => sessions::list(flags)?,
        Chore::Completions(shell) => Report::of_text(&crate::args::completions(shell)),
    };
    Ok(report.print(format))
}
