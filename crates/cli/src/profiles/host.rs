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
    daemon::{self, BlockingStream, Listener, Stream},
};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);
/// The pause after a failed `accept`. The likely cause is a lack of file descriptors, which ends when a client leaves.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

struct Client {
    tenant: Tenant,
    /// A second handle on the client's socket. The client's `release` returns only once this handle is closed.
    _socket: BlockingStream,
}

/// Runs the profile host. No signal handler is needed: when this process dies, the DevTools pipe closes and the browser
/// shuts down cleanly.
pub(crate) fn serve() -> Result<ExitCode> {
    block_on(async {
        let listener = daemon::inherited_listener().map_err(|_| {
            Error::new(Code::InvalidArguments, "tabwire starts this process itself").hint("use --profile NAME")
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

    let mut arrivals = FuturesUnordered::new();
    let mut clients: FuturesUnordered<_> = welcome(first, &browser).await.map(Client::gone).into_iter().collect();
    let mut last = None;
    while !clients.is_empty() {
        tokio::select! {
            biased;
            () = browser.hub.closed() => break,
            Some(gone) = clients.next() => last = clients.is_empty().then_some(gone),
            Some(arrival) = arrivals.next() => {
                let Some((stream, later)) = arrival else { continue };
                match request.check(&later) {
                    Ok(()) => clients.extend(welcome(stream, &browser).await.map(Client::gone)),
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
    let profile = NamedProfile::open(options.home.as_deref(), &request.profile)?;
    let browser = HostedBrowser::start(profile.launch(&options).await?).await?;
    Ok((profile, browser))
}

async fn read_hello(mut stream: Stream) -> Option<(Stream, LaunchRequest)> {
    let hello: Hello<Value> = tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake::read(&mut stream)).await.ok()?.ok()?;
    match serde_json::from_value(hello.launch) {
        Ok(request) if hello.version == VERSION => Some((stream, request)),
        _ => {
            let message = format!("the profile is open in tabwire {}", env!("CARGO_PKG_VERSION"));
            let error = ProviderError::new(ProviderErrorKind::ProfileInUse, message);
            refuse(stream, error.hint("close the sessions of that version first")).await;
            None
        }
    }
}

async fn welcome(mut stream: Stream, browser: &HostedBrowser) -> Option<Client> {
    let socket = daemon::duplicate(&stream).ok()?;
    let answer = Answer::Welcome { pid: browser.process.pid(), scratch_dir: browser.process.scratch_dir().into() };
    handshake::write(&mut stream, &answer).await.ok()?;
    Some(Client { tenant: browser.hub.admit(stream), _socket: socket })
}

async fn refuse(mut stream: Stream, error: ProviderError) {
    eprintln!("refused a client: {error}");
    let _ = handshake::write(&mut stream, &Answer::Refused(error.into())).await;
}

impl Client {
    async fn gone(mut self) -> Self {
        self.tenant.gone().await;
        self
    }
}
