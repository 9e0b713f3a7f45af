//! One browser's pipe, shared by several clients.

mod owners;
mod queue;
mod router;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Notify, oneshot};
use tokio::task::JoinHandle;

use super::transport::FrameStream;
use super::{CallError, Transport};
use crate::Codec;
use owners::TenantId;
use router::Router;

/// How long the tabs of a client that has gone get to close, before its sessions are detached regardless.
const CLOSING_GRACE: Duration = Duration::from_secs(5);
const IN_PROCESS_BUFFER: usize = 256 * 1024;

/// Owns the pipe to a browser, and gives each client what looks like a pipe of its own.
///
/// A client is attached to none of the targets that another client created, nor to their popups or to anything in
/// another's browser context. When it goes, its tabs are closed and its sessions detached. A client that does not read
/// holds up nobody. This keeps clients out of each other's way; it does not protect one from another.
///
/// Dropping the hub closes the pipe.
pub struct Hub {
    shared: Arc<Shared>,
    reader: JoinHandle<()>,
}

struct Shared {
    codec: Codec,
    router: Mutex<Router>,
    changed: Notify,
}

/// The handle of one client of a [`Hub`]. Dropping it disconnects the client.
#[derive(Debug)]
pub struct Tenant {
    stay: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

impl Hub {
    /// Starts the tasks that read and write `browser`.
    ///
    /// # Panics
    /// Outside a tokio runtime.
    pub fn start(browser: Transport) -> Self {
        let Transport { codec, incoming, outgoing } = browser;
        let (queue, drain) = queue::new();
        tokio::spawn(drain.write_to(outgoing));
        let shared = Arc::new(Shared { codec, router: Mutex::new(Router::new(codec, queue)), changed: Notify::new() });
        Self { reader: tokio::spawn(read_browser(incoming, shared.clone())), shared }
    }

    /// Waits for the browser's first answer.
    ///
    /// # Errors
    /// [`CallError::Closed`] if the browser has gone.
    pub async fn ready(&self) -> Result<(), CallError> {
        let outcome = |router: &Router| match router.is_closed() {
            true => Some(Err(CallError::Closed)),
            false => router.has_answered().then_some(Ok(())),
        };
        self.shared.until(outcome).await
    }

    /// Serves a client at the other end of `stream`, who uses it as a [`Transport::pipe`] in the browser's codec.
    ///
    /// # Panics
    /// Outside a tokio runtime.
    pub fn admit(&self, stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Tenant {
        let (reader, writer) = tokio::io::split(stream);
        let client = Transport::pipe(reader, writer, self.shared.codec);
        let (stay, dismissed) = oneshot::channel();
        Tenant { stay, task: tokio::spawn(serve(client, self.shared.clone(), dismissed)) }
    }

    /// Serves a client in this process.
    ///
    /// # Panics
    /// Outside a tokio runtime.
    pub fn connect(&self) -> (Transport, Tenant) {
        let (ours, theirs) = tokio::io::duplex(IN_PROCESS_BUFFER);
        let (reader, writer) = tokio::io::split(theirs);
        (Transport::pipe(reader, writer, self.shared.codec), self.admit(ours))
    }

    /// Whether the browser has gone.
    pub fn is_closed(&self) -> bool {
        self.shared.router.lock().is_closed()
    }

    /// Waits until the browser has gone.
    pub async fn closed(&self) {
        self.shared.until(|router| router.is_closed().then_some(())).await;
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        self.reader.abort();
        self.shared.update(Router::close);
    }
}

impl fmt::Debug for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hub").field("codec", &self.shared.codec).finish_non_exhaustive()
    }
}

impl Tenant {
    /// Waits until the client has hung up and its tabs are closed, or the browser has gone.
    pub async fn gone(&mut self) {
        if !self.task.is_finished() {
            let _ = (&mut self.task).await;
        }
    }

    /// Hangs up on the client, and waits until its tabs are closed.
    pub async fn dismiss(self) {
        drop(self.stay);
        if !self.task.is_finished() {
            let _ = self.task.await;
        }
    }
}

impl Shared {
    fn update<T>(&self, change: impl FnOnce(&mut Router) -> T) -> T {
        let result = change(&mut self.router.lock());
        self.changed.notify_waiters();
        result
    }

    async fn until<T>(&self, look: impl Fn(&Router) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = look(&self.router.lock()) {
                return found;
            }
            changed.await;
        }
    }
}

async fn read_browser(mut frames: FrameStream, shared: Arc<Shared>) {
    while let Some(Ok(frame)) = frames.next().await {
        shared.update(|router| router.hear_browser(&frame));
    }
    shared.update(Router::close);
}

async fn serve(client: Transport, shared: Arc<Shared>, dismissed: oneshot::Receiver<()>) {
    let (queue, drain) = queue::new();
    let Some(tenant) = shared.update(|router| router.admit(queue)) else { return };
    tokio::select! {
        () = read_client(client.incoming, &shared, tenant) => {}
        () = drain.write_to(client.outgoing) => {}
        _ = dismissed => {}
    }
    // Close the tabs before detaching their sessions, or requests that the client had paused would be let through.
    shared.update(|router| router.close_tabs(tenant));
    let cleared = shared.until(|router| router.is_cleared(tenant).then_some(()));
    let _ = tokio::time::timeout(CLOSING_GRACE, cleared).await;
    shared.update(|router| router.detach(tenant));
}

async fn read_client(mut frames: FrameStream, shared: &Shared, tenant: TenantId) {
    shared.until(|router| router.has_root(tenant).then_some(())).await;
    while let Some(Ok(frame)) = frames.next().await {
        shared.router.lock().hear_client(tenant, &frame);
    }
}
