//! The user's everyday browser. It asks them about each connection, so one host holds one for all agents.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream::FuturesUnordered};
use serde::{Deserialize, Serialize};
use tabwire_cdp_wire::{client::Hub, codec::Codec};
use tabwire_engine::Result;
use tabwire_providers::{Approvals, BrowserProvider, EverydayBrowser, Lease, Order, ProviderError, Tenancy};
use tokio::time::{Instant, sleep, timeout};

use super::{
    guest::{Host, Stays},
    handshake::Answer,
    host::{self, ACCEPT_PAUSE, Client},
};
use crate::platform::daemon::{Daemon, Listener, Stream};

/// The hidden subcommand that holds the connection.
pub(crate) const EVERYDAY_HOST: &str = "everyday-host";
/// How long an approval or a refusal is kept after the last client, so that the next agent does not ask again.
const KEPT_FOR: Duration = Duration::from_secs(60 * 60);
/// How often a host without a connection checks that the browser still runs.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// The back end of `autoConnect`.
#[derive(Debug)]
pub(crate) struct Everyday {
    /// Where the hosts listen, one for each port.
    folder: PathBuf,
    stays: Stays,
}

#[derive(Serialize, Deserialize)]
struct Wish {
    browser: EverydayBrowser,
    asks_again: bool,
}

impl Everyday {
    pub(crate) const NAME: &str = "everyday";

    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder, stays: Stays::default() }
    }
}

#[async_trait]
impl BrowserProvider for Everyday {
    fn name(&self) -> &str {
        Self::NAME
    }

    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError> {
        order.check_fields(self.name(), &[])?;
        let browser = EverydayBrowser::find(order.launch.channel, order.launch.user_data_dir.as_deref()).await?;
        let daemon = Daemon::new(self.folder.clone(), &browser.port().to_string(), "host.lock");
        let host = Host { daemon, subcommand: EVERYDAY_HOST, codec: Codec::Json, tenancy: Tenancy::Guest };
        let mut lease = self.stays.begin(&host, Wish { browser, asks_again: order.is_explicit }).await?;
        lease.is_everyday = true;
        Ok(lease)
    }

    async fn release(&self, lease: &str) -> Result<(), ProviderError> {
        self.stays.end(lease).await
    }
}

pub(crate) fn serve() -> Result<ExitCode> {
    host::run(async |listener| {
        if let Some((hub, first)) = await_approval(&listener).await {
            share(&listener, &hub, first).await;
        }
    })
}

/// Tells each client how the request stands until the user allows it. Returns the client that came then, or `None` if
/// the browser has quit or no client has come for a long time.
async fn await_approval(listener: &Listener) -> Option<(Hub, Stream)> {
    let (approvals, mut latest) = (Approvals::default(), None::<(Instant, EverydayBrowser)>);
    loop {
        match timeout(CHECK_INTERVAL, listener.accept()).await {
            Ok(Ok((stream, _))) => {
                let Some((stream, Wish { browser, asks_again })) = host::read_hello(stream).await else { continue };
                match async { approvals.connect(&browser.endpoint()?, asks_again).await }.await {
                    Ok(transport) => return Some((Hub::start(transport), stream)),
                    Err(error) => host::refuse(stream, error).await,
                }
                latest = Some((Instant::now(), browser));
            }
            Ok(Err(_)) => sleep(ACCEPT_PAUSE).await,
            Err(_) => {
                let (_, browser) = latest.as_ref().filter(|(at, _)| at.elapsed() < KEPT_FOR)?;
                browser.is_running().await.then_some(())?;
            }
        }
    }
}

async fn share(listener: &Listener, hub: &Hub, first: Stream) {
    let admit = async |stream| host::welcome(stream, hub, &Answer::Admitted).await.map(Client::gone);
    let mut arrivals = FuturesUnordered::new();
    let mut clients: FuturesUnordered<_> = admit(first).await.into_iter().collect();
    loop {
        tokio::select! {
            biased;
            () = hub.closed() => return,
            Some(_) = clients.next() => {}
            Some(arrival) = arrivals.next() => {
                if let Some((stream, Wish { .. })) = arrival {
                    clients.extend(admit(stream).await);
                }
            }
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => arrivals.push(host::read_hello(stream)),
                Err(_) => sleep(ACCEPT_PAUSE).await,
            },
            () = sleep(KEPT_FOR), if clients.is_empty() => return,
        }
    }
}
