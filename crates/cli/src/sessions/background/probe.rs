//! Sends probes to background processes. A probe does not reset a session's idle timer.

use std::{io::ErrorKind, thread, time::Duration};

use serde_json::json;
use tabwire_engine::Result;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::{Probe, Request, Response, VERSION, files::SessionFiles, line, status::ProcessStatus};
use crate::{
    output::Format,
    platform::{
        block_on,
        daemon::{self, Dialed},
    },
    settings::Settings,
};

const TIMEOUT: Duration = Duration::from_secs(10);

/// `None` from a process that does not answer in time, or does not know the question.
pub(super) fn ask(stream: Dialed, probe: Probe) -> Option<Response> {
    let (version, action) = (VERSION.to_owned(), json!({"action": "status"}));
    let request = line(&Request { version, action, format: Format::Text, caller: (), probe: Some(probe) });
    let exchange = async {
        let mut stream = daemon::into_async(stream).ok()?;
        stream.write_all(&request).await.ok()?;
        serde_json::from_str(&BufReader::new(stream).lines().next_line().await.ok()??).ok()
    };
    // A pipe has a time limit only on a runtime, and the caller may be blocking the thread of another.
    let timed = || block_on(async { tokio::time::timeout(TIMEOUT, exchange).await.ok()? }).ok()?;
    thread::scope(|scope| thread::Builder::new().spawn_scoped(scope, timed).ok()?.join().ok()?)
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
        let status = match ask(stream, Probe::ProcessStatus) {
            Some(Response::ProcessStatus(status)) => Some(status),
            _ => None,
        };
        running.push((session.name, status));
    }
    Ok(running)
}
