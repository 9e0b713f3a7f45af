//! The host's side: launches the browser for its first client, and closes it after the last.

use std::{process::ExitCode, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use serde_json::Value;
use tabwire_cdp_wire::client::Tenant;
use tabwire_engine::{Code, Error, Result};
use tabwire_providers::{HostedBrowser, NamedProfile, ProviderError, ProviderErrorKind};

use super::{
    daemon_of,
    handshake::{self, Answer, Hello, LaunchRequest, VERSION},
};
use crate::platform::{
    block_on,
    daemon::{self, Duplicate, Listener, Stream},
};
use serde::de::DeserializeOwned;
use tabwire_cdp_wire::client::Hub;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);
/// The pause after a failed `accept`. The likely cause is a lack of file descriptors, which ends when a client leaves.
pub(super) const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub(super) struct Client {
    tenant: Tenant,
    /// A second handle on the client's socket. The client's `release` returns only once this handle is closed.
    _socket: Duplicate,
}

/// Runs the profile host. No signal handler is needed: when this process dies, the DevTools pipe closes and the browser
/// shuts down cleanly.
pub(crate) fn serve() -> Result<ExitCode> {
    run(host)
}

/// Runs a host on the socket that this process was started with.
pub(super) fn run(host: impl AsyncFnOnce(Listener)) -> Result<ExitCode> {
    block_on(async {
        let listener = daemon::inherited_listener().map_err(|_| {
            Error::new(Code::InvalidArguments, "tabwire starts this process itself")
                .hint("use --profile NAME or --auto-connect")
        })?;
        // Standard error is the host's log.
        eprintln!("tabwire {}, process {}", env!("CARGO_PKG_VERSION"), std::process::id());
        host(listener).await;
        Ok(ExitCode::SUCCESS)
    })?
}

/// Serves clients until the last one leaves. Returning without answering a client is safe, because that client retries
/// and starts a new host.
async fn host(listener: Listener) {
    let Ok((first, _)) = listener.accept().await else { return };
    let Some((first, request)) = read_hello(first).await else { return };
    let (profile, browser) = match launch(&request).await {
        Ok(launched) => launched,
        Err(error) => return refuse(first, error).await,
    };

    let answer = Answer::Welcome { pid: browser.process.pid(), scratch_dir: browser.process.scratch_dir().into() };
    let mut arrivals = FuturesUnordered::new();
    let mut clients: FuturesUnordered<_> =
        welcome(first, &browser.hub, &answer).await.map(Client::gone).into_iter().collect();
    let mut last = None;
    while !clients.is_empty() {
        tokio::select! {
            biased;
            () = browser.hub.closed() => break,
            Some(gone) = clients.next() => last = clients.is_empty().then_some(gone),
            Some(arrival) = arrivals.next() => {
                let Some((stream, later)) = arrival else { continue };
                match request.check(&later) {
                    Ok(()) => clients.extend(welcome(stream, &browser.hub, &answer).await.map(Client::gone)),
                    Err(error) => refuse(stream, error).await,
                }
            }
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => arrivals.push(read_hello(stream)),
                Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
            },
        }
    }
    // The socket stays until the profile is free, so that no second host starts too early.
    browser.close().await;
    let _ = std::fs::remove_file(daemon_of(&profile).socket());
    drop((last, clients));
}

async fn launch(request: &LaunchRequest) -> Result<(NamedProfile, HostedBrowser), ProviderError> {
    let options = request.options();
    let profile = match &options.user_data_dir {
        Some(folder) => NamedProfile::in_folder(folder)?,
        None => NamedProfile::open(options.home.as_deref(), &request.profile)?,
    };
    let browser = HostedBrowser::start(profile.launch(&options).await?).await?;
    Ok((profile, browser))
}

pub(super) async fn read_hello<Wish: DeserializeOwned>(mut stream: Stream) -> Option<(Stream, Wish)> {
    let hello: Hello<Value> = tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake::read(&mut stream)).await.ok()?.ok()?;
    match serde_json::from_value(hello.wish) {
        Ok(request) if hello.version == VERSION => Some((stream, request)),
        _ => {
            let message = format!("the browser is held by tabwire {}", env!("CARGO_PKG_VERSION"));
            let error = ProviderError::new(ProviderErrorKind::ProfileInUse, message);
            refuse(stream, error.hint("close the sessions of that version first")).await;
            None
        }
    }
}

pub(super) async fn welcome(mut stream: Stream, hub: &Hub, answer: &Answer) -> Option<Client> {
    let socket = Duplicate::of(&stream).ok()?;
    handshake::write(&mut stream, answer).await.ok()?;
    Some(Client { tenant: hub.admit(stream), _socket: socket })
}

pub(super) async fn refuse(mut stream: Stream, error: ProviderError) {
    eprintln!("refused a client: {error}");
    let _ = handshake::write(&mut stream, &Answer::Refused(error.into())).await;
}

impl Client {
    pub(super) async fn gone(mut self) -> Self {
        self.tenant.gone().await;
        self
    }
}
