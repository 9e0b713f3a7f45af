//! An open WebDriver session, as a lease hands it over.

use std::{fmt, path::PathBuf};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

/// An open WebDriver session. It never waits for a page to load, and it leaves dialogs open.
#[non_exhaustive]
pub struct WebDriverSession {
    /// The session's client.
    pub client: fantoccini::Client,
    /// The session's WebDriver BiDi socket, if the server offers one.
    pub bidi: Option<BidiLink>,
    /// The browser's name and version.
    pub product: String,
    /// The system that the browser runs on, as the server names it, such as `linux` or `mac`.
    pub platform: Option<String>,
    /// The id of the browser's main process, if we started it.
    pub pid: Option<u32>,
    /// The folder that downloads go to, if we started the browser. It can then read this machine's files.
    pub download_dir: Option<PathBuf>,
    /// Whether all of its traffic goes through the proxy that the order named.
    pub is_proxied: bool,
}

/// Omits the client, because its capabilities may hold addresses with credentials.
impl fmt::Debug for WebDriverSession {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("WebDriverSession").field("product", &self.product).finish_non_exhaustive()
    }
}

/// The JSON messages of a WebDriver BiDi socket. Dropping `outgoing` closes it.
#[derive(Debug)]
#[non_exhaustive]
pub struct BidiLink {
    /// Commands.
    pub outgoing: UnboundedSender<String>,
    /// Replies and events. It ends when the socket does.
    pub incoming: UnboundedReceiver<String>,
}
