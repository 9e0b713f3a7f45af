//! The driver for browsers that speak the Chrome DevTools Protocol.

mod accessibility;
mod adoption;
mod calls;
mod capture;
mod console;
mod cookies;
mod emulation;
mod evaluate;
mod extensions;
mod failures;
mod fetch;
mod frames;
mod heap;
mod input;
mod link;
mod logins;
mod network;
mod printing;
mod replacement;
mod routes;
pub(crate) mod screencast;
pub(crate) mod screening;
mod screenshot;
pub(crate) mod seat;
mod streams;
mod targets;
pub(crate) mod tracer;
pub(crate) mod traffic;
mod upload;

use std::{path::PathBuf, sync::Arc};

use async_trait::async_trait;
use parking_lot::Mutex;
use tabwire_cdp_wire::{
    Command,
    client::{CallError, Connection, Incoming, SessionId},
    protocol::{Event, browser, page, runtime, target},
};
use tabwire_policy::Fence;
use tabwire_providers::{BrowserProcess, Tenancy};
use tabwire_snapshot::{DocumentId, NodeKey, Rect, capture::Capture};
use url::Url;

use super::{
    Body, Departure, Driver, Extent, Fetched, Input, Shot,
    board::Board,
    logins::Logins,
    script::{Argument, Scripts},
    tab_gone,
};
use crate::{Config, Pdf, Result, TabId, outbound::Login};
use failures::{failure, unless_gone};
pub(crate) use link::Berth;
use routes::Routes;

pub(crate) struct Cdp {
    connection: Connection,
    shared: Arc<Shared>,
    product: String,
    pid: Option<u32>,
    process: Mutex<Option<BrowserProcess>>,
}

/// What the event handler and the commands both use. Lock `routes` before the board.
struct Shared {
    board: Board,
    routes: Mutex<Routes>,
    screen: screening::Screen,
    logins: Logins,
    traffic: traffic::Traffic,
    origins: cookies::Origins,
    emulator: emulation::Emulator,
    tracer: tracer::Tracer,
    heap_sinks: heap::HeapSinks,
    camera: screencast::Camera,
    seat: seat::Seat,
    /// The browser context that our tabs are in, unless that is the default one.
    context: std::sync::OnceLock<String>,
    config: Config,
    scripts: Scripts,
    download_dir: Option<PathBuf>,
}

impl Shared {
    /// Runs on the task that reads the connection, so it never waits.
    fn handle(self: &Arc<Self>, connection: &Connection, incoming: Incoming) {
        match incoming {
            Incoming::Event { session, event } => self.handle_event(connection, session, event),
            Incoming::Closed => self.board.update(|facts| facts.ended = true),
            _ => {}
        }
    }

    fn handle_event(self: &Arc<Self>, connection: &Connection, session: Option<SessionId>, event: Event) {
        if let Event::NetworkWebSocketCreated(socket) = &event {
            let tab = session.as_ref().and_then(|session| self.routes.lock().tab_of(session));
            self.screen_socket(tab, &socket.url);
        }
        if let Some(session) = &session {
            self.observe_traffic(connection, session, &event);
        }
        match event {
            Event::TargetAttachedToTarget(attached) => self.attach(connection, session.as_ref(), attached),
            Event::TargetDetachedFromTarget(detached) => {
                self.detach(&detached.session_id.into());
                self.emulate_after_loss(connection);
            }
            Event::TracingTracingComplete(completed) => self.tracer.complete(completed),
            Event::HeapProfilerAddHeapSnapshotChunk(piece) => {
                if let Some(session) = session {
                    self.heap_sinks.deliver(&session, piece.chunk);
                }
            }
            Event::PageScreencastFrame(picture) => {
                if let Some(session) = session {
                    self.keep_picture(connection, session, picture);
                }
            }
            Event::FetchRequestPaused(paused) => self.screen_request(connection, session.as_ref(), paused),
            Event::FetchAuthRequired(challenged) => self.answer_challenge(connection, session.as_ref(), challenged),
            Event::BrowserDownloadWillBegin(download) => {
                self.begin_download(download.guid, download.suggested_filename, &download.url, &download.frame_id);
            }
            // Unlike the browser's, a page's event comes without a change to the download settings.
            Event::PageDownloadWillBegin(download) if self.download_dir.is_none() => {
                self.begin_download(download.guid, download.suggested_filename, &download.url, &download.frame_id);
            }
            Event::BrowserDownloadProgress(progress) => self.advance_download(connection, &progress),
            event => {
                if let Some(session) = session {
                    self.handle_tab_event(connection, &session, event);
                }
            }
        }
    }
}

impl Cdp {
    pub(crate) fn seat(&self) -> seat::Seat {
        self.shared.seat
    }

    /// A command that opens a tab in our browser context.
    fn create_target(&self, url: &str) -> target::CreateTarget {
        let mut create = target::CreateTarget::new(url);
        create.browser_context_id = self.shared.context.get().cloned();
        // A person's own tab keeps the focus.
        create.background = (self.shared.seat.tenancy == Tenancy::Guest).then_some(true);
        create
    }

    fn session(&self, tab: TabId) -> Result<SessionId> {
        self.shared.routes.lock().tabs.get(&tab).map(|route| route.session.clone()).ok_or_else(|| tab_gone(tab))
    }

    fn target(&self, tab: TabId) -> Result<String> {
        self.board().tab(tab, |tab| tab.main.id.clone()).ok_or_else(|| tab_gone(tab))
    }

    async fn ask_browser<C: Command + Sync>(&self, command: &C) -> Result<C::Reply> {
        self.connection.send(None, command).await.map_err(failure::<C>)
    }

    async fn ask_tab<C: Command + Sync>(&self, tab: TabId, command: &C) -> Result<C::Reply> {
        self.connection.send(Some(&self.session(tab)?), command).await.map_err(failure::<C>)
    }

    /// Sends a command whose answer does not matter.
    fn tell_tab(&self, tab: TabId, command: &impl Command) {
        if let Ok(session) = self.session(tab) {
            drop(self.connection.send(Some(&session), command));
        }
    }
}

impl Drop for Cdp {
    fn drop(&mut self) {
        self.connection.close();
    }
}

/// Of a product such as `Chrome/156.0.1.2`.
fn major_version(product: &str) -> Option<u32> {
    product.rsplit('/').next()?.split('.').next()?.parse().ok()
}

#[async_trait]
impl Driver for Cdp {
    fn board(&self) -> &Board {
        &self.shared.board
    }

    fn product(&self) -> &str {
        &self.product
    }

    fn pid(&self) -> Option<u32> {
        self.pid
    }

    fn devtools(&self) -> Result<&Cdp> {
        Ok(self)
    }

    async fn ping(&self, tab: Option<TabId>) -> Result<()> {
        let Some(tab) = tab else { return self.ask_browser(&browser::GetVersion::new()).await.map(drop) };
        match self.connection.send(Some(&self.session(tab)?), &runtime::Evaluate::new("0")).await {
            // A refusal is an answer too.
            Err(CallError::Remote { .. }) => Ok(()),
            reply => unless_gone::<runtime::Evaluate>(reply).map(drop),
        }
    }

    async fn enforce(&self, fence: Fence) -> Result<()> {
        self.enforce_guards(fence).await
    }

    async fn add_login(&self, url: &Url, login: Login) -> Result<bool> {
        self.shared.logins.add(url, login);
        self.enforce_guards(self.shared.screen.fence()).await.map(|()| true)
    }

    async fn shut_down(&self) {
        self.vacate().await;
        self.disconnect().await;
    }

    async fn new_tab(&self) -> Result<TabId> {
        let tab = self.open_tab().await?;
        self.board().facts().opened.retain(|opened| *opened != tab);
        Ok(tab)
    }

    async fn close_tab(&self, tab: TabId) -> Result<()> {
        self.secure_trace(tab).await;
        self.board().tab(tab, |tab| tab.closing = true);
        let reply = self.connection.send(None, &target::CloseTarget::new(self.target(tab)?)).await;
        unless_gone::<target::CloseTarget>(reply)?;
        self.board().until(|facts| (facts.ended || !facts.tabs.contains_key(&tab)).then_some(())).await;
        Ok(())
    }

    async fn bring_to_front(&self, tab: TabId) -> Result<()> {
        self.ask_browser(&target::ActivateTarget::new(self.target(tab)?)).await.map(drop)
    }

    async fn refresh_titles(&self) -> Result<()> {
        for info in self.ask_browser(&target::GetTargets::new()).await?.target_infos {
            if let Some(tab) = self.board().facts().tabs.values_mut().find(|tab| tab.main.id == info.target_id) {
                tab.title = info.title;
            }
        }
        Ok(())
    }

    async fn navigate(&self, tab: TabId, url: &Url) -> Result<Departure> {
        let reply = self.connection.send(Some(&self.session(tab)?), &page::Navigate::new(url.as_str())).await;
        Ok(match reply {
            Ok(reply) if reply.is_download == Some(true) => Departure::Download,
            Ok(reply) => reply
                .error_text
                .filter(|text| !text.is_empty() && text != network::EMPTY_ERROR_PAGE)
                .map_or(Departure::Left, Departure::Failed),
            Err(CallError::Remote { message, .. }) => Departure::Failed(message),
            Err(error) => return Err(failure::<page::Navigate>(error)),
        })
    }

    async fn traverse(&self, tab: TabId, steps: i64) -> Result<bool> {
        let history = self.ask_tab(tab, &page::GetNavigationHistory::new()).await?;
        let index = usize::try_from(history.current_index + steps).ok();
        let Some(entry) = index.and_then(|index| history.entries.get(index)) else { return Ok(false) };
        // The empty page that a tab starts with is no place to go back to.
        if index == Some(0) && entry.url == "about:blank" {
            return Ok(false);
        }
        self.ask_tab(tab, &page::NavigateToHistoryEntry::new(entry.id)).await.map(|_| true)
    }

    async fn reload(&self, tab: TabId) -> Result<()> {
        self.ask_tab(tab, &page::Reload::new()).await.map(drop)
    }

    fn stop_loading(&self, tab: TabId) {
        self.tell_tab(tab, &page::StopLoading::new());
    }

    fn interrupt(&self, tab: TabId) {
        self.tell_tab(tab, &runtime::TerminateExecution::new());
    }

    async fn answer_dialog(&self, tab: TabId, accept: bool, text: Option<&str>) -> Result<()> {
        let mut answer = page::HandleJavaScriptDialog::new(accept);
        answer.prompt_text = text.map(str::to_owned);
        self.ask_tab(tab, &answer).await.map(drop)
    }

    async fn capture(&self, tab: TabId) -> Result<(Capture, Option<String>)> {
        self.capture_tab(tab).await
    }

    async fn call(
        &self,
        tab: TabId,
        document: DocumentId,
        function: &'static str,
        arguments: Vec<Argument>,
    ) -> Result<Option<serde_json::Value>> {
        self.call_helper(tab, document, function, arguments).await
    }

    async fn hold(&self, tab: TabId, node: NodeKey) {
        self.hold_node(tab, node).await;
    }

    fn release(&self, tab: TabId) {
        let Some(sessions) = self.shared.routes.lock().tabs.get_mut(&tab).map(routes::TabRoute::forget_objects) else {
            return;
        };
        for session in sessions {
            drop(self.connection.send(Some(&session), &runtime::ReleaseObjectGroup::new(calls::OBJECT_GROUP)));
        }
    }

    async fn evaluate(&self, tab: TabId, script: &str, element: Option<NodeKey>) -> Result<serde_json::Value> {
        self.evaluate_script(tab, script, element).await
    }

    async fn input(&self, tab: TabId, events: &[Input]) -> Result<()> {
        self.send_input(tab, events).await
    }

    fn carry_drags(&self, tab: TabId, on: bool) {
        self.intercept_drags(tab, on);
    }

    async fn abandon_drag(&self, tab: TabId) -> Result<()> {
        self.abandon_html_drag(tab).await
    }

    async fn set_files(&self, tab: TabId, input: NodeKey, files: &[PathBuf]) -> Result<()> {
        self.give_files(tab, input, files).await
    }

    async fn extent(&self, tab: TabId) -> Result<Extent> {
        let metrics = self.ask_tab(tab, &page::GetLayoutMetrics::new()).await?;
        let (view, content) = (metrics.css_visual_viewport, metrics.css_content_size);
        Ok(Extent {
            viewport: Rect::new(view.page_x, view.page_y, view.client_width, view.client_height),
            content: Rect::new(0.0, 0.0, content.width, content.height),
        })
    }

    async fn visual_viewport(&self, tab: TabId) -> Result<Option<Rect>> {
        let view = self.device_view(tab).await?;
        Ok(view.map(|view| Rect::new(view.offset_x, view.offset_y, view.client_width, view.client_height)))
    }

    async fn print(&self, tab: TabId, request: &Pdf) -> Result<Box<dyn Body>> {
        self.print_tab(tab, request).await
    }

    async fn screenshot(&self, tab: TabId, shot: &Shot) -> Result<Vec<u8>> {
        self.take_screenshot(tab, shot).await
    }

    async fn fetch(&self, _tab: TabId, url: &Url) -> Result<Fetched> {
        self.fetch_in_own_tab(url).await
    }

    fn cancel_download(&self, id: &str) {
        self.shared.cancel_download(&self.connection, id);
    }
}
