//! The client's side of a host: finds or starts it, and hangs up in good order.

use std::{
    collections::HashMap,
    io::{self, ErrorKind},
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use parking_lot::Mutex;
use serde::Serialize;
use tabwire_cdp_wire::{client::Transport, codec::Codec};
use tabwire_providers::{Lease, Link, ProviderError, ProviderErrorKind, Tenancy};
use tokio::time::timeout;

use super::handshake::{self, Answer, Hello, VERSION};
use crate::platform::daemon::{self, Daemon, Duplicate, Stream};

/// How often to try the handshake. A host that is shutting down does not answer, and the next attempt starts a new one.
const ATTEMPTS: usize = 20;
/// Longer than it may take for one browser to close and the next to start.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(120);
/// Longer than a host may take to close a client's tabs and the browser.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(40);

/// One process's stays with hosts.
#[derive(Debug, Default)]
pub(super) struct Stays {
    /// A second handle on the socket of each lease.
    sockets: Mutex<HashMap<String, Duplicate>>,
    last_lease: AtomicU64,
}

/// A host, and how to speak to its browser.
pub(super) struct Host {
    pub(super) daemon: Daemon,
    pub(super) subcommand: &'static str,
    pub(super) codec: Codec,
    pub(super) tenancy: Tenancy,
}

impl Stays {
    pub(super) async fn begin(&self, host: &Host, wish: impl Serialize) -> Result<Lease, ProviderError> {
        let (stream, process) = match host.shake_hands(&Hello { version: VERSION, wish }).await? {
            (stream, Answer::Welcome { pid, scratch_dir }) => (stream, Some((pid, scratch_dir.into()))),
            (stream, Answer::Admitted) => (stream, None),
            (_, Answer::Refused(refusal)) => return Err(refusal.into()),
        };
        let id = format!("stay-{}", self.last_lease.fetch_add(1, Ordering::Relaxed) + 1);
        let socket = Duplicate::of(&stream).map_err(|error| host.unusable(&error))?;
        self.sockets.lock().insert(id.clone(), socket);
        // Dropping the write half shuts down writing on the socket, even though a second handle is still open.
        let (reader, writer) = stream.into_split();
        let mut lease = Lease::new(id, Link::Channel(Transport::pipe(reader, writer, host.codec)), host.tenancy);
        (lease.pid, lease.scratch_dir) = process.unzip();
        Ok(lease)
    }

    /// Hangs up, and waits until the host has closed our tabs. It does nothing for a lease of another origin.
    pub(super) async fn end(&self, lease: &str) -> Result<(), ProviderError> {
        let Some(socket) = self.sockets.lock().remove(lease) else { return Ok(()) };
        // An error means that the host has gone, and the browser with it.
        timeout(CLOSING_TIMEOUT, socket.hang_up()).await.map(drop).map_err(|_| {
            ProviderError::new(ProviderErrorKind::LaunchFailed, "the browser's host did not confirm the close")
        })
    }
}

impl Host {
    async fn shake_hands(&self, hello: &impl Serialize) -> Result<(Stream, Answer), ProviderError> {
        let failed = |what: &str| {
            let message = format!("the browser's host {what}; its log is {}", self.daemon.log().display());
            ProviderError::new(ProviderErrorKind::LaunchFailed, message)
        };
        for _ in 0..ATTEMPTS {
            let mut stream = self.connect().await.map_err(|error| self.unusable(&error))?;
            let exchange = async {
                handshake::write(&mut stream, hello).await?;
                handshake::read(&mut stream).await
            };
            match timeout(ANSWER_TIMEOUT, exchange).await {
                Ok(Ok(answer)) => return Ok((stream, answer)),
                Ok(Err(_)) => {}
                Err(_) => {
                    return Err(failed("does not answer").hint("end the process that the log names, then try again"));
                }
            }
        }
        Err(failed("ends as soon as it starts"))
    }

    /// Connects to the host, after starting one if nothing listens.
    async fn connect(&self) -> io::Result<Stream> {
        let (host, subcommand) = (self.daemon.clone(), self.subcommand);
        let connected = tokio::task::spawn_blocking(move || {
            let lock = host.lock()?;
            host.connect()?.map_or_else(|| host.start(&lock, subcommand, &[]), Ok)
        });
        daemon::into_async(connected.await.map_err(|_| ErrorKind::Interrupted)??)
    }

    fn unusable(&self, error: &io::Error) -> ProviderError {
        let message = format!("cannot use {}: {error}", self.daemon.socket().display());
        ProviderError::new(ProviderErrorKind::LaunchFailed, message).hint(daemon::remedy(error))
    }
}
