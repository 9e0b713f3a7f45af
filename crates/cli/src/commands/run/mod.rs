//! `tabwire run`: reads actions as JSON, and writes one line of JSON for each result.

mod lines;
mod script;

use std::{
    io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use tabwire_engine::{Code, Error, Result};
use tokio::io::AsyncWriteExt;

use super::terminal;
use crate::platform::block_on;
use crate::{
    output::{Format, Printed},
    platform::stdio,
    sessions::{call::ActionRequest, process},
    settings::Settings,
};
use script::Script;

/// All the actions of a script file.
pub(super) fn read_whole(file: &Path) -> Result<Vec<serde_json::Value>> {
    let unreadable = |error| {
        Error::new(Code::FileError, format!("cannot read {}: {error}", file.display()))
            .hint("give a file with one action a line")
    };
    block_on(async {
        let mut script = Script::new(Box::new(tokio::fs::File::open(file).await.map_err(unreadable)?), false);
        let mut actions = Vec::new();
        while let Some(action) = script.next().await.map_err(unreadable)? {
            actions.push(action?);
        }
        Ok(actions)
    })?
}

pub(crate) fn play(settings: &Settings, file: Option<PathBuf>, bail: bool) -> Result<ExitCode> {
    settings.check_enabled()?;
    let file = file.filter(|file| file != Path::new("-"));
    let unreadable = |error: io::Error| {
        let name = file.as_deref().unwrap_or(Path::new("standard input")).display();
        Error::new(Code::FileError, format!("cannot read {name}: {error}")).hint("give a file with one action a line")
    };
    let mut failure = None;
    let status = process::with_session(settings, async |session, _| {
        let (mut input, mut output) = stdio::open();
        if let Some(file) = &file {
            input = Box::new(tokio::fs::File::open(file).await.map_err(unreadable)?);
        }
        let mut script = Script::new(input, !file.as_deref().is_some_and(Path::is_file));
        while let Some(action) = script.next().await.map_err(unreadable)? {
            let number = script.line_number;
            let mut printed = match action {
                Ok(action) => terminal::attend(session.clone().start(ActionRequest::new(action, Format::Line))).await,
                Err(error) => Printed::refusal(error, Format::Line),
            };
            printed.output.push('\n');
            let written = async { output.write_all(printed.output.as_bytes()).await.and(output.flush().await) };
            written.await.map_err(|error| {
                Error::new(Code::FileError, format!("cannot write the result of line {number}: {error}"))
                    .hint("keep reading standard output; the later lines did not run")
            })?;
            failure = (bail && !printed.is_ok()).then_some(printed.status);
            if failure.is_some() {
                break;
            }
        }
        // A single parse error can cover many actions that never ran, so it must show in the exit status.
        failure = failure.or(script.is_broken.then(|| Code::InvalidArguments.exit_status()));
        Ok(())
    })?;
    Ok(failure.map_or(status, ExitCode::from))
}
