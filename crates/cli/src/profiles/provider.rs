//! The client's side: the `local` back end, with profiles that several processes can use at once.

use std::{
    collections::HashMap,
    io::{self, ErrorKind},
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use async_trait::async_trait;
use parking_lot::Mutex;
use tabwire_cdp_wire::client::Transport;
use tabwire_engine::Result;
use tabwire_providers::{
    BrowserProvider, Lease, Link, Local, NamedProfile, Order, ProviderError, ProviderErrorKind, Tenancy,
};
use tokio::{io::AsyncWriteExt, time::timeout};

use super::{
    PROFILE_HOST, daemon_of,
    handshake::{self, Answer, CODEC, Hello, LaunchRequest, VERSION},
};
use crate::platform::daemon::{self, BlockingStream, Stream};

/// How often to try the handshake. A host that is shutting down does not answer, and the next attempt starts a new one.
const ATTEMPTS: usize = 20;
/// Longer than it may take for one browser to close and the next to start.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(120);
/// Longer than a host may take to close a client's tabs and the browser.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(40);

#[derive(Debug, Default)]
pub(crate) struct SharedProfiles {
    temporary: Local,
    /// A second handle on the socket of each lease.
    sockets: Mutex<HashMap<String, BlockingStream>>,
    last_lease: AtomicU64,
}

#[async_trait]
impl BrowserProvider for SharedProfiles {
    fn name(&self) -> &str {
        self.temporary.name()
    }

    fn is_free(&self) -> bool {
        true
    }

    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError> {
        let Some(name) = &order.profile else { return self.temporary.acquire(order).await };
        order.check_fields(self.name(), &["profile"])?;
        let profile = NamedProfile::open(order.launch.home.as_deref(), name)?;
        let hello = Hello { version: VERSION, launch: LaunchRequest::new(name, &order.launch)? };
        let (stream, pid, scratch_dir) = match shake_hands(&profile, &hello).await? {
            (stream, Answer::Welcome { pid, scratch_dir }) => (stream, pid, scratch_dir),
            (_, Answer::Refused(refusal)) => return Err(refusal.into()),
        };
        let id = format!("{name}-{}", self.last_lease.fetch_add(1, Ordering::Relaxed) + 1);
        let socket = daemon::duplicate(&stream).map_err(|error| unusable(&profile, &error))?;
        self.sockets.lock().insert(id.clone(), socket);
        // Dropping the write half shuts down writing on the socket, even though a second handle is still open.
        let (reader, writer) = stream.into_split();
        let mut lease = Lease::new(id, Link::Channel(Transport::pipe(reader, writer, CODEC)), Tenancy::Tabs);
        lease.pid = Some(pid);
        lease.scratch_dir = Some(scratch_dir.into());
        Ok(lease)
    }

    async fn release(&self, lease: &str) -> Result<(), ProviderError> {
        let Some(socket) = self.sockets.lock().remove(lease) else { return self.temporary.release(lease).await };
        // An error means that the host has gone, and the browser with it.
        let hung_up = async {
            let mut socket = daemon::into_async(socket)?;
            socket.shutdown().await?;
            tokio::io::copy(&mut socket, &mut tokio::io::sink()).await
        };
        timeout(CLOSING_TIMEOUT, hung_up).await.map(drop).map_err(|_| {
            ProviderError::new(ProviderErrorKind::LaunchFailed, "the profile's host did not confirm the close")
        })
    }
}

async fn shake_hands(profile: &NamedProfile, hello: &Hello<LaunchRequest>) -> Result<(Stream, Answer), ProviderError> {
    let failed = |what: &str| {
        let message = format!("the profile's host {what}; its log is {}", daemon_of(profile).log().display());
        ProviderError::new(ProviderErrorKind::LaunchFailed, message)
    };
    for _ in 0..ATTEMPTS {
        let mut stream = connect(profile).await.map_err(|error| unusable(profile, &error))?;
        let exchange = async {
            handshake::write(&mut stream, hello).await?;
            handshake::read(&mut stream).await
        };
        match timeout(ANSWER_TIMEOUT, exchange).await {
            Ok(Ok(answer)) => return Ok((stream, answer)),
            Ok(Err(_)) => {}
            Err(_) => return Err(failed("does not answer").hint("end the process that the log names, then try again")),
        }
    }
    Err(failed("ends as soon as it starts"))
}

/// Connects to the profile's host, after starting one if nothing listens.
async fn connect(profile: &NamedProfile) -> io::Result<Stream> {
    let host = daemon_of(profile);
    let connected = tokio::task::spawn_blocking(move || {
        let lock = host.lock()?;
        host.connect()?.map_or_else(|| host.start(&lock, PROFILE_HOST, &[]), Ok)
    });
    daemon::into_async(connected.await.map_err(|_| ErrorKind::Interrupted)??)
}

fn unusable(profile: &NamedProfile, error: &io::Error) -> ProviderError {
    let message = format!("cannot use {}: {error}", daemon_of(profile).socket().display());
    ProviderError::new(ProviderErrorKind::LaunchFailed, message).hint("set TABWIRE_HOME to a folder of your own")
}
