//! The `tabwire` program: an MCP server, a JSON-lines runner and a command line over one set of browser actions.
//!
//! This is the only crate that knows rmcp, clap or standard output.

mod activity;
#[cfg_attr(not(unix), path = "background/unsupported.rs")]
mod background;
mod call;
mod chores;
mod command_line;
mod edit;
#[cfg(unix)]
mod executable;
mod joined_session;
mod json;
mod log;
mod mcp;
mod one_action;
mod output;
mod own_session;
mod process;
mod profiles;
mod progress;
mod random;
mod run;
mod settings;
mod standing;
mod stdio;
mod terminal;

use std::process::ExitCode;

use command_line::{Door, Invocation};
use output::{Format, Printed};
use settings::Settings;
use tabwire_engine::Result;

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let format = command_line::format(&words);
    match command_line::parse(words).and_then(|invocation| enter(invocation, format)) {
        Ok(status) => status,
        Err(error) => Printed::refusal(error, format).print(format),
    }
}

fn enter(Invocation { door, flags }: Invocation, format: Format) -> Result<ExitCode> {
    if let Door::Mcp { workspace: Some(folder), .. } = &door {
        settings::enter_workspace(folder)?;
    }
    log::start()?;
    match door {
        Door::Mcp { structured, http: None, .. } => mcp::serve(&Settings::load(&flags)?, structured),
        Door::Mcp { structured, http: Some(address), .. } => {
            mcp::serve_http(&Settings::load(&flags)?, &address, structured)
        }
        Door::Run { file, bail } => run::play(&Settings::load(&flags)?, file, bail),
        Door::Action(action) => Ok(one_action::perform(action, &flags, format)?.print(format)),
        Door::Chore(chore) => chores::perform(chore, &flags, format),
        Door::Background => background::serve(),
        Door::ProfileHost => profiles::serve(),
    }
}
