//! The address of a browser's DevTools server, with the headers that it needs.

pub(crate) mod credentials;
pub(crate) mod discovery;

use std::{fmt, io, time::Duration};

use reqwest::header::{HeaderName, HeaderValue};
use tabwire_cdp_wire::client::{ConnectError, Connector, Transport};
use url::Url;

use super::error::{ProviderError, ProviderErrorKind};
use crate::http;

/// Long, because a service may start the browser before it answers.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(60);

/// A DevTools endpoint. Neither `Debug` nor an error shows more of it than its host.
#[derive(Clone, PartialEq, Eq)]
pub struct Endpoint {
    /// Without a user or password, which are among the headers.
    pub(crate) url: Url,
    pub(crate) headers: Vec<(String, String)>,
    secrets: Vec<String>,
    names_a_session: bool,
}

impl Endpoint {
    /// An `http`, `https`, `ws` or `wss` address. A user and password in it are sent as basic authentication.
    ///
    /// # Errors
    /// If it is none of those, or a header cannot be sent.
    pub fn new(url: &str, mut headers: Vec<(String, String)>) -> Result<Self, ProviderError> {
        let invalid = |problem: &str| ProviderError::new(ProviderErrorKind::Invalid, problem);
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"));
        let mut url = url.ok_or_else(|| invalid("the address must start with http://, https://, ws:// or wss://"))?;
        for (name, value) in &headers {
            // A malformed name may be a whole header line, so it is not quoted.
            HeaderName::try_from(name).map_err(|_| invalid("a header's name has a character that is not allowed"))?;
            HeaderValue::try_from(value).map_err(|_| invalid(&format!("the value of the header {name} is invalid")))?;
        }
        let mut secrets = credentials::in_url(&url);
        if let Some(basic) = credentials::take_basic(&mut url)
            && !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization"))
        {
            headers.push(("Authorization".to_owned(), basic));
        }
        secrets.extend(headers.iter().flat_map(|(_, value)| credentials::in_header(value)));
        url.set_fragment(None);
        Ok(Self { url, headers, secrets, names_a_session: false })
    }

    /// For an address that a service gave for one of its sessions.
    pub(crate) fn of_one_session(self) -> Self {
        Self { names_a_session: true, ..self }
    }

    /// The WebSocket endpoint: itself, or what an `http` or `https` one names at `/json/version`.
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

    /// Whether a second connection reaches the same browser. If not, it might launch a new one.
    pub fn can_redial(&self) -> bool {
        let path: Vec<&str> = self.url.path().split('/').collect();
        let is_in = |domain| self.url.domain().is_some_and(|host| host.ends_with(domain));
        let has = |wanted| self.url.query_pairs().any(|(name, value)| name == wanted && !value.is_empty());
        self.names_a_session
            || matches!(path[..], [.., "devtools", "browser", id] | [.., "session", id, "se", "cdp"] if !id.is_empty())
            || (is_in(".browserbase.com") && (has("sessionId") || has("signingKey")))
            || (is_in(".steel.dev") && has("sessionId"))
    }

    /// Whether the address names this machine.
    pub fn is_loopback(&self) -> bool {
        http::is_loopback(&self.url)
    }

    /// The parts of it that no result may show.
    pub fn secrets(&self) -> Vec<String> {
        credentials::worth_masking(self.secrets.iter().cloned())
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

    /// Elsewhere a refusal may be a gateway's restart, with the browser still behind it.
    pub(crate) fn not_listening(&self) -> ProviderError {
        let error = self.failed("nothing listens there");
        if self.is_loopback() { ProviderError { kind: ProviderErrorKind::Gone, ..error } } else { error }
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Endpoint").field("host", &self.url.host_str()).finish_non_exhaustive()
    }
}
