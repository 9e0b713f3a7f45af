//! The `tabwire` program: an MCP server, a JSON-lines runner and a command line over one set of browser actions.
//!
//! This is the only crate that knows rmcp, clap or standard output.

mod args;
mod commands;
mod edit;
mod json;
mod log;
mod mcp;
mod output;
mod platform;
mod profiles;
mod sessions;
mod settings;

use std::process::ExitCode;

use tabwire_engine::{Code, Error, Result};

use args::{FrontEnd, Invocation};
use commands::{action, run};
use output::{Format, Printed};
use sessions::background;
use settings::Settings;

fn main() -> ExitCode {
    platform::start(program)
}

fn program() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let format = args::format(&words);
    match args::parse(words).and_then(|invocation| enter(invocation, format)) {
        Ok(status) => status,
        Err(error) => Printed::refusal(error, format).print(format),
    }
}

fn enter(Invocation { front_end, flags }: Invocation, format: Format) -> Result<ExitCode> {
    if let FrontEnd::Mcp { workspace: Some(folder), .. } = &front_end {
        platform::enter_workspace(folder)?;
    }
    log::start()?;
    match front_end {
        FrontEnd::Mcp { structured, http: None, .. } => mcp::serve(&Settings::load(&flags)?, structured),
        FrontEnd::Mcp { structured, http: Some(address), .. } => {
            mcp::serve_http(&Settings::load(&flags)?, &address, structured)
        }
        FrontEnd::Run { .. } if format == Format::Pretty => {
            Err(Error::new(Code::InvalidArguments, "run prints each result on one line, so it takes no --pretty")
                .hint("leave the flag out, and indent the lines with a program such as jq"))
        }
        FrontEnd::Run { file, bail } => run::play(&Settings::load(&flags)?, file, bail),
        FrontEnd::Action(action) => Ok(action::perform(action, &flags, format)?.print(format)),
        FrontEnd::Utility(utility) => commands::perform(utility, &flags, format),
        FrontEnd::Background => background::serve(),
        FrontEnd::ProfileHost => profiles::serve(),
        FrontEnd::EverydayHost => profiles::serve_everyday(),
    }
}
