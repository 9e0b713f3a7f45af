//! The life of a process that owns a browser: however it is asked to end, the browser is closed first.

use std::{
    io::{self, Write},
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use tabwire_engine::{Code, Error, Result};
use tokio::runtime::Builder;
use tokio_util::sync::CancellationToken;

use crate::{call::Dispatch, joined_session::JoinedSession, own_session::OwnSession, settings::Settings};

/// How long a process that is ending waits for its browser without a word.
const QUIET_WAIT: Duration = Duration::from_secs(5);

/// Runs a door that stays open: on the session that the settings name, or else on a browser of its own.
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

/// For notes that no result can carry any more.
pub(crate) fn print_notes(notes: &[String]) {
    for note in notes {
        // Whoever read standard error may have gone first.
        let _ = writeln!(io::stderr(), "note: {note}");
    }
}

/// Runs `work` until it ends or a signal arrives. The session's calls are then cancelled, and its browser left.
/// `report` gets the notes on that.
pub(crate) fn with_own_session(
    settings: &Settings,
    work: impl AsyncFnOnce(Arc<OwnSession>) -> Result<()>,
    report: impl FnOnce(Vec<String>),
) -> Result<ExitCode> {
    block_on(async {
        let session = Arc::new(OwnSession::new(settings.tools()?, settings.folders(), CancellationToken::new()));
        let status = until_signal(work(session.clone()), &session.ending).await;
        let signal = end_signal().map_err(|error| internal("cannot watch for signals", &error))?;
        let impatience = async {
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
            number = impatience => Ok(ExitCode::from(128 + number)),
        }
    })?
}

/// Runs `work` until it ends or a signal arrives, and then cancels `ending`.
pub(crate) async fn until_signal(
    work: impl Future<Output = Result<()>>,
    ending: &CancellationToken,
) -> Result<ExitCode> {
    let signal = end_signal().map_err(|error| internal("cannot watch for signals", &error))?;
    let _then = ending.drop_guard_ref();
    tokio::select! {
        result = work => result.map(|()| ExitCode::SUCCESS),
        number = signal => Ok(ExitCode::from(128 + number)),
    }
}

/// One thread does it all: a call mostly waits for the browser, and every hand-over between threads adds to its time.
pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    run(Builder::new_current_thread(), work)
}

/// For many clients at once, so that one's large page does not hold up the others.
pub(crate) fn block_on_all_cores<T>(work: impl Future<Output = T>) -> Result<T> {
    run(Builder::new_multi_thread(), work)
}

fn run<T>(mut runtime: Builder, work: impl Future<Output = T>) -> Result<T> {
    let runtime = runtime.enable_all().build().map_err(|error| internal("cannot start the runtime", &error))?;
    let result = runtime.block_on(work);
    // A read of standard input cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    Ok(result)
}

pub(crate) fn internal(what: &str, error: &dyn std::fmt::Display) -> Error {
    Error::new(Code::Internal, format!("{what}: {error}"))
}

/// Resolves to the number of the first signal that asks us to end.
#[cfg(unix)]
fn end_signal() -> io::Result<impl Future<Output = u8>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut hangup = signal(SignalKind::hangup())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = hangup.recv() => 1,
            _ = interrupt.recv() => 2,
            _ = terminate.recv() => 15,
        }
    })
}

#[cfg(not(unix))]
fn end_signal() -> io::Result<impl Future<Output = u8>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        2
    })
}
