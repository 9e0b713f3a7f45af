//! A WebDriver server: making a session there, and deleting it.

use std::{fmt, time::Duration};

use fantoccini::{
    Client, ClientBuilder,
    error::{CmdError, NewSessionError},
    wd::Capabilities,
};
use futures::FutureExt;
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::connect::HttpConnector;
use url::{Host, Url};

use super::capabilities::Granted;
use crate::{
    browser::{
        endpoint::Endpoint,
        error::{ProviderError, ProviderErrorKind},
        webdriver_session::{BidiLink, WebDriverSession},
    },
    http,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const DELETE_TIMEOUT: Duration = Duration::from_secs(10);
const DELETE_ATTEMPTS: u32 = 3;
const DELETE_PAUSE: Duration = Duration::from_millis(250);
const MAX_REASON_CHARS: usize = 600;

/// A WebDriver server. Neither `Debug` nor an error shows more of its address than the host and port.
#[derive(Clone)]
pub(super) struct Server {
    /// Ends in a slash, so that a path such as `/wd/hub` is kept.
    url: Url,
    pub secrets: Vec<String>,
}

impl Server {
    pub(super) fn new(address: &str) -> Result<Self, ProviderError> {
        let invalid = |problem| ProviderError::new(ProviderErrorKind::Invalid, problem);
        let url = Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or_else(|| invalid("a WebDriver address must start with http:// or https://"))?;
        if url.query().is_some() {
            return Err(invalid("a WebDriver address cannot have a query; a login goes before the host"));
        }
        // fantoccini would send the percent escapes without decoding them.
        if url.username().contains('%') || url.password().is_some_and(|password| password.contains('%')) {
            return Err(invalid("the login in a WebDriver address cannot hold characters that need escaping"));
        }
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        Ok(Self { secrets: Endpoint::new(url.as_str(), Vec::new())?.secrets(), url })
    }

    pub(super) fn is_loopback(&self) -> bool {
        http::is_loopback(&self.url)
    }

    /// Creates a session. The session is deleted if it arrives after `timeout`, or when its last client is dropped.
    pub(super) async fn create(&self, asked: Capabilities, timeout: Duration) -> Result<Client, ProviderError> {
        let tls = http::tls().map_err(|error| self.failed(ProviderErrorKind::AttachFailed, &error.to_string()))?;
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http1();
        let mut builder = ClientBuilder::new(connector.wrap_connector(tcp));
        match tokio::time::timeout(timeout, builder.capabilities(asked).connect(self.url.as_str())).await {
            Ok(created) => created.map_err(|error| self.not_created(error)),
            Err(_) => {
                let late = format!("gave no browser in {} seconds", timeout.as_secs());
                Err(self.failed(ProviderErrorKind::LaunchFailed, &late))
            }
        }
    }

    fn not_created(&self, error: NewSessionError) -> ProviderError {
        let refused = |why: &str| self.failed(ProviderErrorKind::LaunchFailed, &format!("gave no browser: {why}"));
        match error {
            NewSessionError::SessionNotCreated(error) | NewSessionError::UnexpectedError(CmdError::Standard(error)) => {
                refused(&error.message)
            }
            NewSessionError::NotW3C(reply) if reply["message"].is_string() => {
                refused(reply["message"].as_str().unwrap_or_default())
            }
            NewSessionError::Failed(_) | NewSessionError::FailedC(_) | NewSessionError::Lost(_) => self
                .failed(ProviderErrorKind::AttachFailed, "could not be reached, or hung up")
                .hint("check that it is running, and its address"),
            _ => self
                .failed(ProviderErrorKind::AttachFailed, "did not answer as one")
                .hint("check the address's path and login"),
        }
    }

    fn failed(&self, kind: ProviderErrorKind, what: &str) -> ProviderError {
        let masked = self.secrets.iter().fold(what.to_owned(), |text, secret| text.replace(secret, "***"));
        let what: String = masked.chars().take(MAX_REASON_CHARS).collect();
        ProviderError::new(kind, format!("the WebDriver server at {self:?} {what}"))
    }

    /// Deletes a session on a connection of its own, since its client's queue may be stuck behind a command.
    pub(super) async fn delete(&self, client: &Client) -> Result<(), ProviderError> {
        let failed = |what: &str| self.failed(ProviderErrorKind::AttachFailed, what);
        let mut url = self.url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(["session", &session_id(client)]);
        }
        let http = http::client_builder(&url).and_then(|builder| Ok(builder.no_proxy().build()?));
        let http = http.map_err(|error| failed(&error.to_string()))?;
        let mut attempt = 1;
        loop {
            let trouble = match http.delete(url.clone()).timeout(DELETE_TIMEOUT).send().await {
                Ok(reply) if reply.status().is_success() || reply.status() == 404 => break,
                Ok(reply) => format!("answered the deletion with HTTP status {}", reply.status().as_u16()),
                Err(error) if error.is_timeout() => return Err(failed("did not answer the deletion in time")),
                Err(error) => format!("did not get the deletion: {}", http::HttpError::from(error)),
            };
            if attempt == DELETE_ATTEMPTS {
                return Err(failed(&trouble));
            }
            tokio::time::sleep(DELETE_PAUSE * attempt).await;
            attempt += 1;
        }
        forget(client);
        Ok(())
    }

    /// The address at which we can reach a socket that the server advertised, with the login if it is the same server.
    ///
    /// A Grid names itself as its nodes know it, which may mean nothing outside their network.
    pub(super) fn socket(&self, advertised: &str) -> Option<Url> {
        let advertised = Url::parse(advertised).ok().filter(|url| matches!(url.scheme(), "ws" | "wss"))?;
        let is_same_server = advertised.host() == self.url.host()
            && advertised.port_or_known_default() == self.url.port_or_known_default();
        let is_public_name = matches!(advertised.host(), Some(Host::Domain(name)) if name.contains('.'));
        // geckodriver relays nothing, and names the browser's own port.
        let is_relayed = advertised.path().contains("/se/");
        let is_beside = self.is_loopback() && http::is_loopback(&advertised);
        if !is_same_server && (is_public_name || (!is_relayed && (is_beside || !http::is_loopback(&advertised)))) {
            return Some(advertised);
        }
        let mut url = self.url.clone();
        url.set_scheme(if self.url.scheme() == "https" { "wss" } else { "ws" }).ok()?;
        url.set_path(advertised.path());
        url.set_query(advertised.query());
        Some(url)
    }

    /// The session as the engine takes it, with its BiDi socket if that opens.
    pub(super) async fn session(&self, client: Client, granted: &Granted) -> WebDriverSession {
        let bidi = match granted.bidi_url().and_then(|advertised| self.socket(advertised)) {
            Some(url) => BidiLink::open(url).await,
            None => None,
        };
        WebDriverSession {
            client,
            bidi,
            product: granted.product(),
            platform: granted.platform_name.clone(),
            pid: None,
            download_dir: None,
            is_proxied: false,
        }
    }
}

pub(super) fn session_id(client: &Client) -> String {
    client.session_creation_response().map(|created| created.session_id().to_owned()).unwrap_or_default()
}

/// Tells a client that it need not delete its session when it is dropped.
pub(super) fn forget(client: &Client) {
    let _ = client.persist().now_or_never();
}

impl fmt::Debug for Server {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.url.host_str().unwrap_or_default(), self.url.port_or_known_default().unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_socket_is_dialled_where_it_can_be_reached_and_only_the_server_gets_the_login() {
        let socket = |server: &str, advertised| Server::new(server).unwrap().socket(advertised).map(String::from);
        let grid = "https://ann:opensesame@grid.example/wd/hub";
        for inner in ["ws://172.18.0.2:4444", "ws://localhost:4444", "ws://hub:4444", "wss://grid.example"] {
            assert_eq!(
                socket(grid, format!("{inner}/session/1/se/cdp").leak()).unwrap(),
                "wss://ann:opensesame@grid.example/session/1/se/cdp"
            );
        }
        assert_eq!(socket(grid, "wss://cdp.example/session/1/se/cdp").unwrap(), "wss://cdp.example/session/1/se/cdp");
        assert_eq!(
            socket("http://localhost:4444", "ws://127.0.0.1:9/session/1").unwrap(),
            "ws://127.0.0.1:9/session/1"
        );
        // Another machine's loopback is not ours.
        assert_eq!(socket("http://far.example", "ws://127.0.0.1:9/session/1").unwrap(), "ws://far.example/session/1");
        assert_eq!(socket(grid, "file:///x"), None);
    }

    #[test]
    fn an_address_is_checked_and_never_shown() {
        for address in ["grid:4444", "ws://grid", "http://grid/?key=opensesame", "http://ann:open%40sesame@grid"] {
            assert!(!Server::new(address).unwrap_err().message.contains("sesame"), "{address}");
        }
        let server = Server::new("http://ann:opensesame@grid:4444/wd/hub").unwrap();
        assert_eq!(server.url.path(), "/wd/hub/");
        assert_eq!(
            server.failed(ProviderErrorKind::LaunchFailed, "said opensesame").message,
            "the WebDriver server at grid:4444 said ***"
        );
    }
}
