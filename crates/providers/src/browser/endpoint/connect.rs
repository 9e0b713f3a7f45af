//! Opens a connection to an endpoint.

use std::{io, time::Duration};

use tabwire_cdp_wire::client::{ConnectError, Connector, Transport};

use super::{Endpoint, discovery};
use crate::browser::{everyday::EverydayBrowser, launch::LaunchOptions};
use crate::{
    browser::error::{ProviderError, ProviderErrorKind},
    http,
};

/// Long, because a service may start the browser before it answers.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(60);

impl Endpoint {
    /// Returns the WebSocket endpoint. An `http` or `https` endpoint is asked for it at `/json/version`.
    ///
    /// # Errors
    /// As for [`connect`](Self::connect).
    pub async fn resolve(&self) -> Result<Self, ProviderError> {
        if matches!(self.url.scheme(), "ws" | "wss") {
            return Ok(self.clone());
        }
        let (url, is_same_server) = discovery::reachable(&self.url, discovery::advertised(self).await?);
        let mut found = Self::new(url.as_str(), if is_same_server { self.headers.clone() } else { Vec::new() })?;
        found.secrets.extend_from_slice(&self.secrets);
        Ok(Self { names_a_session: self.names_a_session, ..found })
    }

    /// The WebSocket of a browser on this machine that asks its user about each connection, if this is one. Such a
    /// browser is known by having no `/json/version`.
    pub(crate) async fn opted_in(&self, launch: &LaunchOptions) -> Option<Self> {
        const SOCKET: &str = "/devtools/browser";
        let path = self.url.path();
        let is_plain = self.is_loopback() && self.headers.is_empty() && self.url.query().is_none();
        // A gateway may take nothing but WebSockets, so a `ws` address is not asked without a reason.
        let is_users = async || {
            let found = EverydayBrowser::find(launch.channel, launch.user_data_dir.as_deref()).await;
            found.is_ok_and(|browser| Some(browser.port()) == self.url.port())
        };
        let socket = match self.url.scheme() {
            "http" if is_plain && path == "/" => SOCKET,
            "ws" if is_plain && (path == SOCKET || is_users().await) => {
                if path == "/" {
                    SOCKET
                } else {
                    path
                }
            }
            _ => return None,
        };
        let at = |scheme, path| Self::new(&format!("{scheme}://{}{path}", self.url.authority()), Vec::new()).ok();
        discovery::is_absent(&at("http", "/")?).await.then(|| at("ws", socket))?
    }

    /// Opens a connection.
    ///
    /// # Errors
    /// `Gone` if the server says that there is no such browser, or nothing listens at a port of this machine.
    /// `AttachFailed` otherwise.
    pub async fn connect(&self) -> Result<Transport, ProviderError> {
        let resolved = self.resolve().await?;
        resolved.handshake(HANDSHAKE_TIMEOUT).await.map_err(|error| match error {
            ConnectError::Refused(status) => resolved.refused(status),
            ConnectError::Io(error) if error.kind() == io::ErrorKind::ConnectionRefused => resolved.not_listening(),
            other => resolved.failed(&other.to_string()),
        })
    }

    pub(crate) async fn handshake(&self, timeout: Duration) -> Result<Transport, ConnectError> {
        let tls = (self.url.scheme() == "wss").then(http::tls).transpose();
        let connector = tls.map_err(|error| ConnectError::Io(io::Error::other(error)))?;
        let connector = connector.map(|tls| Connector::Rustls(tls.into()));
        let opening = Transport::websocket_with(self.url.as_str(), &self.headers, connector);
        tokio::time::timeout(timeout, opening)
            .await
            .unwrap_or_else(|_| Err(ConnectError::Io(io::ErrorKind::TimedOut.into())))
    }

    /// Whether the address names this machine.
    pub fn is_loopback(&self) -> bool {
        http::is_loopback(&self.url)
    }

    pub(crate) fn failed(&self, why: &str) -> ProviderError {
        let (host, port) = (self.url.host_str().unwrap_or_default(), self.url.port_or_known_default().unwrap_or(0));
        ProviderError::new(ProviderErrorKind::AttachFailed, format!("cannot attach to {host}:{port}: {why}"))
    }

    pub(crate) fn refused(&self, status: u16) -> ProviderError {
        let error = self.failed(&format!("it answered with HTTP status {status}"));
        match status {
            404 | 410 => ProviderError { kind: ProviderErrorKind::Gone, ..error },
            401 | 403 => error.hint("check the endpoint's token and headers"),
            300..=399 => error.hint("redirects are not followed; give the final address"),
            _ => error,
        }
    }

    /// The error for a refused connection. It is `Gone` only on loopback: a remote gateway may just be restarting, with
    /// the browser still running behind it.
    pub(crate) fn not_listening(&self) -> ProviderError {
        let error = self.failed("nothing listens there");
        if self.is_loopback() { ProviderError { kind: ProviderErrorKind::Gone, ..error } } else { error }
    }
}
