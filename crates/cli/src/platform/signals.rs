//! The signals that ask this process to end.

use std::io::{self};

/// Resolves to the number of the first signal that asks us to end.
#[cfg(unix)]
pub(crate) fn end_signal() -> io::Result<impl Future<Output = u8>> {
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

/// Windows has no signals, so each of its events gets the number of the signal that means the same.
#[cfg(windows)]
pub(crate) fn end_signal() -> io::Result<impl Future<Output = u8>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};

    let (mut close, mut interrupt, mut stop, mut shutdown) =
        (ctrl_close()?, ctrl_c()?, ctrl_break()?, ctrl_shutdown()?);
    Ok(async move {
        tokio::select! {
            _ = close.recv() => 1,
            _ = interrupt.recv() => 2,
            _ = stop.recv() => 15,
            _ = shutdown.recv() => 15,
        }
    })
}
