//! Sends probes to background processes. A probe does not reset a session's idle timer.

use std::{
    io::{BufRead, BufReader, ErrorKind, Write},
    time::Duration,
};

use serde_json::json;
use tabwire_engine::Result;

use super::{Probe, Request, Response, VERSION, files::SessionFiles, line, status::ProcessStatus};
use crate::{output::Format, platform::daemon::BlockingStream, settings::Settings};

const TIMEOUT: Duration = Duration::from_secs(10);

/// `None` from a process that does not answer in time, or does not know the question.
pub(super) fn ask(mut stream: &BlockingStream, probe: Probe) -> Option<Response> {
    let (version, action) = (VERSION.to_owned(), json!({"action": "status"}));
    stream.set_read_timeout(Some(TIMEOUT)).ok()?;
    stream.write_all(&line(&Request { version, action, format: Format::Text, caller: (), probe: Some(probe) })).ok()?;
    serde_json::from_str(&BufReader::new(stream).lines().next()?.ok()?).ok()
}

/// Lists the sessions that have a live background process, each with its status if the process reports one.
pub(crate) fn running(settings: &Settings) -> Result<Vec<(String, Option<ProcessStatus>)>> {
    let files = SessionFiles::of(settings)?;
    let all = match files.all() {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        all => all.map_err(|error| files.unusable(&error))?,
    };
    let mut running = Vec::new();
    for session in all {
        let Some(stream) = session.daemon.connect().map_err(|error| session.unusable(&error))? else { continue };
        let status = match ask(&stream, Probe::ProcessStatus) {
            Some(Response::ProcessStatus(status)) => Some(status),
            _ => None,
        };
        running.push((session.name, status));
    }
    Ok(running)
}
