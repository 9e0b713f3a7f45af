//! The async runtime, and work that a signal may end.

use std::process::ExitCode;

use tabwire_engine::{Code, Error, Result};
use tokio::runtime::Builder;
use tokio_util::sync::CancellationToken;

use super::signals::end_signal;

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

/// Runs `work` on a single-threaded runtime. A call mostly waits for the browser, so more threads would only add the
/// latency of switching between them.
pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    run(Builder::new_current_thread(), work)
}

/// Runs `work` on a multi-threaded runtime, so that one client's large page does not delay the other clients.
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
