//! The primitives that every driver has.

use std::{path::PathBuf, sync::Arc, time::Duration};

use async_trait::async_trait;
use tabwire_policy::Fence;
use tabwire_providers::Tenancy;
use tabwire_snapshot::{
    DocumentId, NodeKey, Rect, Tree,
    capture::{Capture, Doubt, Update},
};
use url::Url;

use super::{
    capabilities::{
        CookieJar, Emulator, Extensions, HeapProfiler, Network, Screencast, TabReplacer, Tracer, UserTabs, WebStorage,
    },
    script::{Argument, MirrorPlan, UpdatePlan},
    state::{NavigationFailure, SharedState},
};
use crate::{
    driver::capabilities::{Overrides, ToolCaller},
    input::{Input, Point},
    network::gate::ConnectionFailure,
    types::{Code, Error, ImageFormat, Login, Pdf, Result, TabId},
};

/// How the browser answered a request to navigate.
pub(crate) enum NavigationStart {
    Left,
    Download,
    /// The browser's name for the failure, such as `net::ERR_CONNECTION_REFUSED`.
    Failed(String),
}

#[derive(Clone, Copy)]
pub(crate) enum FileDrag {
    Enter,
    Over,
    Drop,
    Cancel,
}

/// Which pixels a screenshot takes, in the coordinates of the top document.
pub(crate) struct Shot {
    pub area: Option<Rect>,
    pub beyond_viewport: bool,
    pub format: ImageFormat,
}

/// The visible part and the whole of a tab's top document.
pub(crate) struct Extent {
    pub viewport: Rect,
    pub content: Rect,
}

/// A response whose body has not been read.
pub(crate) struct Fetched {
    pub url: String,
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Box<dyn Body>,
}

#[async_trait]
pub(crate) trait Body: Send {
    /// The next bytes, or `None` at the end.
    async fn chunk(&mut self) -> Result<Option<Vec<u8>>>;
}

/// The operations that each protocol has to implement. No method has a timeout of its own: the caller cancels one by
/// dropping its future.
#[async_trait]
pub(crate) trait Driver: Send + Sync {
    fn state(&self) -> &SharedState;
    fn product(&self) -> &str;
    fn pid(&self) -> Option<u32>;
    fn capabilities(&self) -> Capabilities;
    /// Resolves when the browser, or with `tab` that tab's script thread, has answered.
    async fn ping(&self, tab: Option<TabId>) -> Result<()>;
    async fn enforce(&self, fence: Fence) -> Result<()>;
    /// From now on, answers the HTTP authentication challenges of the address's origin. False if it cannot.
    async fn add_login(&self, url: &Url, login: Login) -> Result<bool>;
    async fn shut_down(&self);

    async fn new_tab(&self) -> Result<TabId>;
    async fn close_tab(&self, tab: TabId) -> Result<()>;
    async fn bring_to_front(&self, tab: TabId) -> Result<()>;
    /// Updates the tab titles in the browser state, without running script in the pages.
    async fn refresh_titles(&self) -> Result<()>;

    async fn navigate(&self, tab: TabId, url: &Url) -> Result<NavigationStart>;
    /// Moves through the history. False if there is no such entry.
    async fn traverse(&self, tab: TabId, steps: i64) -> Result<bool>;
    async fn reload(&self, tab: TabId) -> Result<()>;
    fn stop_loading(&self, tab: TabId);
    /// Ends the script that the tab is running.
    fn interrupt(&self, tab: TabId);
    async fn answer_dialog(&self, tab: TabId, accept: bool, text: Option<&str>) -> Result<()>;

    /// Captures the tab's documents. Also returns a fingerprint that stays the same while the top document is
    /// unchanged.
    /// With a `mirror`, the documents start to follow their changes from this capture on.
    async fn capture(&self, tab: TabId, mirror: Option<MirrorPlan>) -> Result<(Capture, Option<String>)>;
    /// Like `capture` without a mirror, for a tab whose window has kept its size and zoom since its last capture.
    async fn capture_again(&self, tab: TabId) -> Result<(Capture, Option<String>)> {
        self.capture(tab, None).await
    }
    /// Whether `update` can ever succeed.
    fn keeps_mirrors(&self) -> bool {
        false
    }
    /// What has changed since `tree` was made.
    async fn update(&self, _: TabId, _tree: &Tree, _: UpdatePlan) -> Result<Result<Update, Doubt>> {
        Ok(Err("this kind of browser is always captured whole".into()))
    }
    /// Calls a function of the page-side script. `None` if the document or a node among the arguments has gone.
    async fn call(
        &self,
        tab: TabId,
        document: DocumentId,
        function: &'static str,
        arguments: Vec<Argument>,
    ) -> Result<Option<serde_json::Value>>;
    /// Whether the link may be slow, so that it pays to send calls along with the input that they follow.
    fn pipelines(&self) -> bool {
        false
    }
    /// Tells a document that the browser has confirmed its input, without waiting for an answer.
    fn confirm_input(&self, _: TabId, _: DocumentId) {}
    /// Resolves a node in advance, so that a later `call` with it saves a round trip. Any failure is left for that call
    /// to report.
    async fn hold(&self, _tab: TabId, _node: NodeKey) {}
    /// Frees the remote objects that calls have kept alive in the page.
    fn release(&self, tab: TabId);
    /// Runs a caller's script in the page's own world.
    async fn evaluate(&self, tab: TabId, script: &str, element: Option<NodeKey>) -> Result<serde_json::Value>;

    /// Sends events in order, and resolves when the page has handled the last.
    async fn input(&self, tab: TabId, events: &[Input]) -> Result<()>;
    /// Turns drag interception on or off. While it is on, an HTML5 drag follows our pointer instead of the system's.
    fn carry_drags(&self, tab: TabId, on: bool);
    /// Ends the HTML5 drag that follows our pointer, if there is one, without a drop.
    async fn abandon_drag(&self, tab: TabId) -> Result<()>;
    async fn set_files(&self, tab: TabId, input: NodeKey, files: &[PathBuf]) -> Result<()>;

    /// One step of dragging files from outside the browser onto a point. False if the driver cannot do that.
    async fn drag_files(&self, _tab: TabId, _step: FileDrag, _at: Point, _files: &[PathBuf]) -> Result<bool> {
        Ok(false)
    }

    async fn extent(&self, tab: TabId) -> Result<Extent>;
    /// The part of the layout viewport that an emulated device's screen shows. It is `None` if the tab emulates no
    /// device.
    async fn visual_viewport(&self, _tab: TabId) -> Result<Option<Rect>> {
        Ok(None)
    }
    async fn screenshot(&self, tab: TabId, shot: &Shot) -> Result<Vec<u8>>;
    async fn print(&self, tab: TabId, request: &Pdf) -> Result<Box<dyn Body>>;
    /// Requests an address as the tab would, with the browser's cookies, and follows redirects.
    async fn fetch(&self, tab: TabId, url: &Url) -> Result<Fetched>;
    fn cancel_download(&self, id: &str);
    /// Whether the driver learns of the downloads that a page starts, and records them in the browser state.
    fn sees_downloads(&self) -> bool {
        true
    }
    /// The real cause of a failed navigation, if a guard or our proxy ended it.
    fn explain_failure(&self, _failure: &NavigationFailure) -> Option<ConnectionFailure> {
        None
    }

    fn network(&self) -> Result<&dyn Network> {
        Err(unsupported())
    }
    fn overrides(&self) -> Result<&dyn Overrides> {
        Err(unsupported())
    }

    fn tool_caller(&self) -> Result<&dyn ToolCaller> {
        Err(unsupported())
    }

    fn cookie_jar(&self) -> Result<&dyn CookieJar> {
        Err(unsupported())
    }
    fn web_storage(&self) -> Result<&dyn WebStorage> {
        Err(unsupported())
    }
    fn emulator(&self) -> Result<&dyn Emulator> {
        Err(unsupported())
    }
    fn tracer(&self) -> Result<&dyn Tracer> {
        Err(unsupported())
    }
    fn screencast(&self) -> Result<&dyn Screencast> {
        Err(unsupported())
    }
    fn heap_profiler(&self) -> Result<&dyn HeapProfiler> {
        Err(unsupported())
    }
    fn extensions(&self) -> Result<&dyn Extensions> {
        Err(unsupported())
    }
    fn user_tabs(&self) -> Option<&dyn UserTabs> {
        None
    }
    fn tab_replacer(&self) -> Option<&dyn TabReplacer> {
        None
    }
    fn link(&self) -> Option<&dyn Link> {
        None
    }
}

/// Turns the browser's reason for refusing to print into an error.
pub(super) fn print_refused(why: &str) -> Error {
    if why.to_lowercase().contains("range") {
        return Error::new(Code::InvalidArguments, format!("pages names no page: {why}"))
            .hint("give pages that the document has, such as 1-3,5");
    }
    Error::new(Code::Unsupported, format!("the browser did not print the page: {why}")).hint("use screenshot")
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Capabilities {
    pub tenancy: Tenancy,
    /// The browser runs on this machine, so it can reach our loopback.
    pub is_local: bool,
    /// A file can be given to the browser by its path.
    pub reads_our_files: bool,
    /// The browser's traffic can be routed through our proxy, because we launched the browser or create its context.
    pub takes_proxy: bool,
}

fn unsupported() -> Error {
    Error::new(Code::Unsupported, "WebDriver cannot do this").hint("use a Chromium back end")
}

/// A connection that can drop while the browser lives on.
#[async_trait]
pub(crate) trait Link: Send + Sync {
    /// Whether this driver's connection has closed. The shared state may already belong to a newer connection.
    fn is_disconnected(&self) -> bool;
    /// Whether the connection was closed because the browser sent a message over the size limit.
    fn exceeded_message_limit(&self) -> bool;
    /// Closes the connection, and waits until the browser state is marked as ended.
    async fn cut(&self);
    /// Whether a second connection would reach the same browser.
    fn can_redial(&self) -> bool;
    /// Connects again, and returns a new driver for the same browser with the same tabs, documents and guards.
    ///
    /// This driver stays disconnected, so no call that began on it can send anything more.
    async fn redial(&self, _timeout: Duration) -> Result<Arc<dyn Driver>, RedialError> {
        Err(RedialError::Gone)
    }
    /// Closes the link and leaves the pages as they are. A browser that we launched ends with it.
    async fn disconnect(&self);
}

/// Why a dropped connection could not be restored.
pub(crate) enum RedialError {
    /// The browser has ended, so there is no use in trying again.
    Gone,
    #[cfg_attr(not(feature = "attach"), allow(dead_code))]
    Unreachable,
}
