//! Browsers from a WebDriver server or a Selenium Grid that is already running.

use std::{collections::HashMap, fmt, time::Duration};

use async_trait::async_trait;
use fantoccini::{Client, wd::Capabilities};
use parking_lot::Mutex;

use super::{
    capabilities::{self, Granted},
    server::{Server, session_id},
};
use crate::browser::{
    endpoint::Endpoint,
    error::ProviderError,
    lease::{Lease, Link, Order, Tenancy},
    provider::BrowserProvider,
};

/// A Grid keeps a request in its queue for 300 seconds.
const CREATE_TIMEOUT: Duration = Duration::from_secs(310);

/// What [`RemoteWebDriver`] asks its server for. Start from `default()` and set fields.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct WebDriverOptions {
    /// The capabilities to match, such as `browserName`.
    pub capabilities: Capabilities,
    /// Drive the browser over WebDriver even if it offers the DevTools protocol.
    pub stay_on_webdriver: bool,
}

/// Omits the capabilities, because vendors take their API keys there.
impl fmt::Debug for WebDriverOptions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("WebDriverOptions").field("stay_on_webdriver", &self.stay_on_webdriver).finish_non_exhaustive()
    }
}

/// The `webdriver` back end: a session for each lease, driven over the DevTools protocol if it offers that.
pub struct RemoteWebDriver {
    server: Server,
    options: WebDriverOptions,
    sessions: Mutex<HashMap<String, Client>>,
}

impl RemoteWebDriver {
    /// For the server at an `http` or `https` address. A user and password in it are sent as basic authentication.
    ///
    /// # Errors
    /// If the address or the capabilities are malformed.
    pub fn new(url: &str, options: WebDriverOptions) -> Result<Self, ProviderError> {
        capabilities::completed(options.capabilities.clone(), true, true)?;
        let mut server = Server::new(url)?;
        server.secrets.extend(capabilities::secrets(&options.capabilities));
        Ok(Self { server, options, sessions: Mutex::default() })
    }

    async fn devtools(&self, granted: &Granted) -> Option<Endpoint> {
        if let Some(relay) = granted.relayed_cdp.as_deref().and_then(|advertised| self.server.socket(advertised)) {
            return Endpoint::new(relay.as_str(), Vec::new()).ok();
        }
        // The browser listens on the loopback of the server's machine.
        let address = granted.chromium.debugger_address.as_ref().filter(|_| self.server.is_loopback())?;
        let endpoint = Endpoint::new(&format!("http://{address}"), Vec::new()).ok().filter(Endpoint::is_loopback)?;
        endpoint.resolve().await.ok()
    }
}

#[async_trait]
impl BrowserProvider for RemoteWebDriver {
    fn name(&self) -> &str {
        "webdriver"
    }

    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError> {
        order.check_fields(self.name(), &[])?;
        let prefers_cdp = !self.options.stay_on_webdriver;
        let asked = capabilities::completed(self.options.capabilities.clone(), order.launch.headless, prefers_cdp)?;
        let client = self.server.create(asked, CREATE_TIMEOUT).await?;
        let (id, granted) = (session_id(&client), Granted::of(&client));
        self.sessions.lock().insert(id.clone(), client.clone());

        let (mut secrets, mut notes) = (self.server.secrets.clone(), Vec::new());
        let devtools = if prefers_cdp && !granted.is_firefox() { self.devtools(&granted).await } else { None };
        let link = if let Some(endpoint) = devtools {
            secrets.extend(endpoint.secrets());
            Link::Cdp(endpoint)
        } else {
            if prefers_cdp && granted.chromium.debugger_address.is_some() {
                notes.push("the browser's DevTools port is out of reach, so WebDriver drives it".to_owned());
            }
            let session = self.server.session(client, &granted).await;
            if session.bidi.is_none() {
                notes.push("the session has no BiDi socket, so downloads and early console lines go unseen".to_owned());
            }
            Link::WebDriver(session)
        };
        Ok(Lease { secrets, notes, ..Lease::new(id, link, Tenancy::Whole) })
    }

    async fn release(&self, lease: &str) -> Result<(), ProviderError> {
        let Some(client) = self.sessions.lock().remove(lease) else { return Ok(()) };
        self.server.delete(&client).await
    }
}

impl fmt::Debug for RemoteWebDriver {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("RemoteWebDriver").field("server", &self.server).finish_non_exhaustive()
    }
}
