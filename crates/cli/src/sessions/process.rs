//! The life of a process that owns a browser: however it is asked to end, the browser is closed first.

use std::{
    io::{self, Write},
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use tabwire_engine::Result;
use tokio_util::sync::CancellationToken;

use super::{call::Dispatch, joined::JoinedSession, own::OwnSession};
use crate::{
    platform::{block_on, end_signal, internal, until_signal},
    settings::Settings,
};

/// How long an exiting process waits for its browser before it tells the user what it is waiting for.
const QUIET_WAIT: Duration = Duration::from_secs(5);

/// Runs a long-lived front end, such as `mcp` or `run`, on the named session if there is one, or else on its own
/// browser.
pub(crate) fn with_session(
    settings: &Settings,
    work: impl AsyncFnOnce(Arc<dyn Dispatch>, CancellationToken) -> Result<()>,
) -> Result<ExitCode> {
    if settings.names_session() {
        let ending = CancellationToken::new();
        let session = Arc::new(JoinedSession::new(settings.clone(), ending.clone()));
        return block_on(until_signal(work(session, ending.clone()), &ending))?;
    }
    let work = async |session: Arc<OwnSession>| {
        let (watched, limits) = (session.clone(), settings.idle_limits());
        tokio::spawn(async move { watched.close_when_idle(limits).await });
        work(session.clone(), session.ending.clone()).await
    };
    with_own_session(settings, work, |notes| print_notes(&notes))
}

/// Prints notes on standard error, for when there is no result left to attach them to.
pub(crate) fn print_notes(notes: &[String]) {
    for note in notes {
        // Unlike `eprintln!`, this does not panic if the reader of standard error has exited.
        let _ = writeln!(io::stderr(), "note: {note}");
    }
}

/// Runs `work` until it ends or a signal arrives, then cancels the session's calls and gives up its browser. `report`
/// receives the notes on what was saved and what was lost.
pub(crate) fn with_own_session(
    settings: &Settings,
    work: impl AsyncFnOnce(Arc<OwnSession>) -> Result<()>,
    report: impl FnOnce(Vec<String>),
) -> Result<ExitCode> {
    block_on(async {
        let session = Arc::new(OwnSession::new(settings.tools()?, settings.folders(), CancellationToken::new()));
        let status = until_signal(work(session.clone()), &session.ending).await;
        let signal = end_signal().map_err(|error| internal("cannot watch for signals", &error))?;
        let second_signal = async {
            tokio::time::sleep(QUIET_WAIT).await;
            let _ =
                writeln!(io::stderr(), "saving recordings and giving the browser back; another signal gives that up");
            signal.await
        };
        tokio::select! {
            notes = session.leave() => {
                report(notes);
                status
            }
            number = second_signal => Ok(ExitCode::from(128 + number)),
        }
    })?
}
