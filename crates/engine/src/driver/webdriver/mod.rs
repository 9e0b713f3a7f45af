//! The driver for browsers behind a WebDriver server.
//!
//! Classic WebDriver has commands but no events. Each reply of the page-side script therefore carries the status of its
//! document, and a watcher task polls between calls. A BiDi socket, if the session has one, adds the events that a
//! script cannot observe.

mod bidi;
mod calls;
mod capture;
mod dialogs;
mod document_status;
mod evaluate;
mod events;
mod files;
mod input;
mod keys;
mod navigation;
mod network;
mod printing;
mod queue;
mod routes;
mod screenshot;
mod scripts;
mod setup;
mod watcher;

use std::{
    path::PathBuf,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, AtomicU64},
    },
};

use async_trait::async_trait;
use parking_lot::Mutex;
use tabwire_policy::Fence;
use tabwire_providers::Tenancy;
use tabwire_snapshot::{DocumentId, NodeKey, capture::Capture};
use tokio::{
    sync::{Notify, OnceCell},
    task::JoinHandle,
};
use url::Url;

use super::{
    script::{Argument, MirrorPlan},
    state::SharedState,
    traits::{Body, Capabilities, Driver, Extent, Fetched, NavigationStart, Shot},
};
use crate::{
    input::Input,
    network::{gate::Gate, logins::Logins, proxy::Proxy},
    types::{Code, Config, Error, Login, Pdf, Result, TabId, session_lost},
};
use queue::Fault;
use scripts::BridgeScripts;

pub(crate) use setup::connect;

struct WebDriver {
    shared: Arc<Shared>,
    product: String,
    pid: Option<u32>,
    /// Our proxy. It is set only if every request is both intercepted over BiDi and routed through the proxy.
    proxy: Option<Proxy>,
    tasks: Vec<JoinHandle<()>>,
}

/// The state that the commands and the background tasks share. To avoid a deadlock, lock `routes` before `state`.
struct Shared {
    this: Weak<Self>,
    state: SharedState,
    queue: queue::CommandQueue,
    bidi: bidi::Bidi,
    routes: Mutex<routes::Routes>,
    /// Wakes the watcher task, so that it polls at once.
    wake: Notify,
    /// Held from discovering a dialog until answering it, so that concurrent tasks record the dialog only once.
    meeting_dialog: tokio::sync::Mutex<()>,
    last_serial: AtomicU64,
    has_unsent_input: AtomicBool,
    is_firefox: bool,
    scripts: BridgeScripts,
    download_dir: Option<PathBuf>,
    gate: Arc<Gate>,
    logins: Logins,
    /// Whether the browser has agreed to let us intercept HTTP authentication challenges.
    holds_challenges: OnceCell<bool>,
    config: Config,
}

impl Shared {
    /// Whether the BiDi socket is open, and so whether events arrive.
    fn has_bidi(&self) -> bool {
        self.bidi.is_open()
    }

    fn end(&self) {
        self.state.update(|state| state.ended = true);
        self.bidi.close();
    }

    async fn close_tab(&self, tab: TabId) -> Result<()> {
        let site = self.top(tab)?;
        if self.state.tab(tab, |tab| tab.pending_dialog.take()).flatten().is_some() {
            self.answer_dialog(tab, false, None).await?;
        }
        self.state.tab(tab, |tab| tab.closing = true);
        // BiDi is tried first, because it closes the tab without waiting for a script that may never yield.
        let closed = match self.bidi.send(bidi::Command::Close { context: &site.place.window }).await {
            Ok(_) => Ok(()),
            Err(_) => self.queue.at(&site.place, |client| async move { client.close_window().await }).await,
        };
        match closed {
            Ok(()) | Err(Fault::Gone) => self.remove_tab(tab),
            Err(fault) => {
                self.state.tab(tab, |tab| tab.closing = tab.surplus);
                return Err(self.failure(fault));
            }
        }
        Ok(())
    }

    fn failure(&self, fault: Fault) -> Error {
        match fault {
            Fault::Ended => {
                self.end();
                session_lost()
            }
            Fault::Dialog => Error::new(Code::DialogPending, "a dialog opened just then"),
            Fault::Gone => Error::new(Code::FrameUnavailable, "the tab or frame went away during the call"),
            Fault::Unsupported(why) => {
                Error::new(Code::Unsupported, format!("the WebDriver server cannot do this: {why}"))
            }
            Fault::Other(why) => Error::new(Code::Internal, format!("the WebDriver server said: {why}")),
        }
    }
}

impl Drop for WebDriver {
    fn drop(&mut self) {
        self.shared.end();
        self.tasks.iter().for_each(JoinHandle::abort);
    }
}

#[async_trait]
impl Driver for WebDriver {
    fn state(&self) -> &SharedState {
        &self.shared.state
    }

    fn product(&self) -> &str {
        &self.product
    }

    fn pid(&self) -> Option<u32> {
        self.pid
    }

    fn capabilities(&self) -> Capabilities {
        let is_local = self.shared.download_dir.is_some();
        Capabilities { tenancy: Tenancy::Whole, is_local, reads_our_files: is_local, takes_proxy: self.proxy.is_some() }
    }

    async fn ping(&self, tab: Option<TabId>) -> Result<()> {
        let Some(tab) = tab else { return self.shared.list_windows().await };
        self.shared.read_status(&self.shared.top(tab)?).await.map(drop)
    }

    async fn enforce(&self, fence: Fence) -> Result<()> {
        if self.proxy.is_none() {
            let hint = "only a Firefox that is started with the guard enforces it; or use a Chromium back end";
            return self
                .shared
                .config
                .guards
                .enforceable_without_interception(&fence)
                .map_err(|error| error.hint(hint));
        }
        self.shared.gate.fence.send_replace(fence);
        Ok(())
    }

    async fn add_login(&self, url: &Url, login: Login) -> Result<bool> {
        self.shared.logins.add(url, login);
        Ok(self.shared.hold_challenges().await)
    }

    async fn shut_down(&self) {
        self.shared.end();
        self.tasks.iter().for_each(JoinHandle::abort);
    }

    async fn new_tab(&self) -> Result<TabId> {
        let shared = &self.shared;
        // WebDriver opens a window from an existing one, so pick the tab without a dialog that answered most recently.
        let free = {
            let (routes, state) = (shared.routes.lock(), shared.state.lock());
            let is_free = |id| state.tabs.get(id).is_some_and(|tab| tab.pending_dialog.is_none());
            routes.tabs.iter().filter(|(id, _)| is_free(id)).max_by_key(|(_, route)| route.heard).map(|(id, _)| *id)
        };
        let site = shared.top(free.ok_or_else(|| shared.failure(Fault::Dialog))?)?;
        let opened = shared.queue.at(&site.place, |client| async move { client.new_window(true).await }).await;
        let tab = shared.add_tab(&String::from(opened.map_err(|fault| shared.failure(fault))?.handle), None);
        shared.state.lock().opened.retain(|opened| *opened != tab);
        Ok(tab)
    }

    async fn close_tab(&self, tab: TabId) -> Result<()> {
        self.shared.close_tab(tab).await
    }

    async fn bring_to_front(&self, tab: TabId) -> Result<()> {
        self.shared.routes.lock().front = Some(tab);
        self.ping(Some(tab)).await
    }

    async fn refresh_titles(&self) -> Result<()> {
        // There is nothing to do: only the page knows its title, and every reply from the page includes it.
        Ok(())
    }

    async fn navigate(&self, tab: TabId, url: &Url) -> Result<NavigationStart> {
        self.shared.navigate(tab, url).await
    }

    async fn traverse(&self, tab: TabId, steps: i64) -> Result<bool> {
        self.shared.traverse(tab, steps).await
    }

    async fn reload(&self, tab: TabId) -> Result<()> {
        self.shared.reload(tab).await
    }

    fn stop_loading(&self, tab: TabId) {
        let shared = Arc::clone(&self.shared);
        tokio::spawn(async move { shared.stop_loading(tab).await });
    }

    /// WebDriver cannot end a script. The call that waits for it times out, and says that the tab is busy.
    fn interrupt(&self, _tab: TabId) {}

    async fn answer_dialog(&self, tab: TabId, accept: bool, text: Option<&str>) -> Result<()> {
        self.shared.top_for_action(tab)?;
        self.shared.answer_dialog(tab, accept, text).await
    }

    async fn capture(&self, tab: TabId, _: Option<MirrorPlan>) -> Result<(Capture, Option<String>)> {
        self.shared.capture(tab).await
    }

    async fn call(
        &self,
        tab: TabId,
        document: DocumentId,
        function: &'static str,
        arguments: Vec<Argument>,
    ) -> Result<Option<serde_json::Value>> {
        let Some(site) = self.shared.site(tab, document) else { return Ok(None) };
        self.shared.call(&site, function, arguments).await
    }

    fn release(&self, tab: TabId) {
        self.shared.route(tab, |route| route.is_busy = false);
    }

    async fn evaluate(&self, tab: TabId, script: &str, element: Option<NodeKey>) -> Result<serde_json::Value> {
        self.shared.evaluate(tab, script, element).await
    }

    async fn input(&self, tab: TabId, events: &[Input]) -> Result<()> {
        self.shared.input(tab, events).await
    }

    fn carry_drags(&self, tab: TabId, on: bool) {
        // The flag reaches the page with the next call to the page-side script.
        self.shared.route(tab, |route| (route.carries_drags, route.drag, route.is_drag_outside) = (on, None, false));
        self.shared.state.tab(tab, |tab| tab.dragging = false);
    }

    async fn abandon_drag(&self, tab: TabId) -> Result<()> {
        self.carry_drags(tab, false);
        Ok(())
    }

    async fn set_files(&self, tab: TabId, input: NodeKey, files: &[PathBuf]) -> Result<()> {
        self.shared.set_files(tab, input, files).await
    }

    async fn extent(&self, tab: TabId) -> Result<Extent> {
        self.shared.extent(tab).await
    }

    async fn print(&self, tab: TabId, request: &Pdf) -> Result<Box<dyn Body>> {
        self.shared.print(tab, request).await
    }

    async fn screenshot(&self, tab: TabId, shot: &Shot) -> Result<Vec<u8>> {
        self.shared.screenshot(tab, shot).await
    }

    async fn fetch(&self, tab: TabId, url: &Url) -> Result<Fetched> {
        self.shared.fetch(tab, url).await
    }

    /// WebDriver cannot cancel a download. When a download ends that is not in the browser state, its file is deleted.
    fn cancel_download(&self, _id: &str) {}

    fn sees_downloads(&self) -> bool {
        self.shared.has_bidi()
    }
}
