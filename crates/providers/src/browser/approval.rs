//! Connects to a browser that asks its user about every connection, as Chrome does after the opt-in at
//! `chrome://inspect/#remote-debugging`. It holds the handshake until the user answers.

use std::{collections::HashMap, sync::Arc, time::Duration};

use tabwire_cdp_wire::client::{ConnectError, Transport};
use tokio::{sync::Mutex, task::JoinHandle};
use url::Url;

use super::{
    endpoint::Endpoint,
    error::{ProviderError, ProviderErrorKind},
};

/// How long one attempt waits for the user. It is short, so that the caller can say what it waits for, or give up.
const ATTEMPT: Duration = Duration::from_secs(2);

/// The requests to connect that users have not yet allowed. Clones share them.
///
/// A browser has at most one, since each would put up a dialog of its own.
#[derive(Clone, Debug, Default)]
pub struct Approvals(Arc<Mutex<HashMap<Url, Request>>>);

#[derive(Debug)]
enum Request {
    Pending(JoinHandle<Result<Transport, ConnectError>>),
    Declined,
}

impl Approvals {
    /// Opens a connection to the WebSocket at `endpoint`, or goes on waiting for the one that is pending.
    ///
    /// # Errors
    /// `AwaitsApproval` while the user has not answered. `Declined` from their refusal until a call `asks_again`.
    pub async fn connect(&self, endpoint: &Endpoint, asks_again: bool) -> Result<Transport, ProviderError> {
        let mut requests = self.0.lock().await;
        if asks_again && matches!(requests.get(&endpoint.url), Some(Request::Declined)) {
            requests.remove(&endpoint.url);
        }
        let request = requests.entry(endpoint.url.clone()).or_insert_with(|| {
            let url = endpoint.url.clone();
            Request::Pending(tokio::spawn(async move { Transport::websocket(url.as_str(), &[]).await }))
        });
        let Request::Pending(handshake) = request else { return Err(declined()) };
        let Ok(answer) = tokio::time::timeout(ATTEMPT, handshake).await else { return Err(pending()) };
        requests.remove(&endpoint.url);
        match answer {
            Ok(Ok(transport)) => Ok(transport),
            Ok(Err(ConnectError::Refused(403))) => {
                requests.insert(endpoint.url.clone(), Request::Declined);
                Err(declined())
            }
            Ok(Err(error)) => Err(endpoint.failed(&error.to_string())),
            Err(_) => Err(endpoint.failed("the attempt was cut short")),
        }
    }
}

fn pending() -> ProviderError {
    let message = "the browser is asking its user \"Allow remote debugging?\", and waits for a click on Allow";
    ProviderError::new(ProviderErrorKind::AwaitsApproval, message)
        .hint("tell the user to answer in the browser's window, then repeat the call; the question stays open")
}

fn declined() -> ProviderError {
    ProviderError::new(ProviderErrorKind::Declined, "the user declined the browser's question about remote debugging")
        .hint("tabwire does not ask again by itself; if the user wants it to, call start")
}
