//! The primitives of [`Driver`], as DevTools commands.

use std::path::PathBuf;

use async_trait::async_trait;
use tabwire_cdp_wire::{
    client::CallError,
    protocol::{browser, page, runtime, target},
};
use tabwire_policy::Fence;
use tabwire_snapshot::{
    DocumentId, NodeKey, Rect, Tree,
    capture::{Capture, Doubt, Update},
};
use url::Url;

use super::{
    client::Cdp,
    failures::{failure, unless_gone},
    network::requests,
    page::calls,
    state::routes,
};
use crate::{
    driver::{
        capabilities::{
            CookieJar, Emulator, Extensions, HeapProfiler, Network, Overrides, Screencast, TabReplacer, ToolCaller,
            Tracer, UserTabs, WebStorage,
        },
        script::{Argument, MirrorPlan, UpdatePlan},
        state::{NavigationFailure, SharedState},
        traits::{Body, Capabilities, Driver, Extent, Fetched, FileDrag, Link, NavigationStart, Shot},
    },
    input::{Input, Point},
    network::gate::ConnectionFailure,
    types::{Login, Pdf, Result, TabId},
};

#[async_trait]
impl Driver for Cdp {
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
        self.shared.capabilities
    }

    fn explain_failure(&self, failure: &NavigationFailure) -> Option<ConnectionFailure> {
        match failure {
            NavigationFailure::Blocked { host } => Some(ConnectionFailure::Refused(self.refusal(host))),
            NavigationFailure::Failed { url, reason } => self.failure_behind(url, reason),
        }
    }

    fn network(&self) -> Result<&dyn Network> {
        Ok(self)
    }

    fn overrides(&self) -> Result<&dyn Overrides> {
        Ok(self)
    }

    fn tool_caller(&self) -> Result<&dyn ToolCaller> {
        Ok(self)
    }

    fn cookie_jar(&self) -> Result<&dyn CookieJar> {
        Ok(self)
    }

    fn web_storage(&self) -> Result<&dyn WebStorage> {
        Ok(self)
    }

    fn emulator(&self) -> Result<&dyn Emulator> {
        Ok(self)
    }

    fn tracer(&self) -> Result<&dyn Tracer> {
        Ok(self)
    }

    fn screencast(&self) -> Result<&dyn Screencast> {
        Ok(self)
    }

    fn heap_profiler(&self) -> Result<&dyn HeapProfiler> {
        Ok(self)
    }

    fn extensions(&self) -> Result<&dyn Extensions> {
        Ok(self)
    }

    fn user_tabs(&self) -> Option<&dyn UserTabs> {
        Some(self)
    }

    fn tab_replacer(&self) -> Option<&dyn TabReplacer> {
        Some(self)
    }

    fn link(&self) -> Option<&dyn Link> {
        Some(self)
    }

    async fn ping(&self, tab: Option<TabId>) -> Result<()> {
        let Some(tab) = tab else { return self.ask_browser(&browser::GetVersion::new()).await.map(drop) };
        match self.connection.send(Some(&self.session(tab)?), &runtime::Evaluate::new("0")).await {
            // An error reply also proves that the renderer is responsive.
            Err(CallError::Remote { .. }) => Ok(()),
            reply => unless_gone::<runtime::Evaluate>(reply).map(drop),
        }
    }

    async fn enforce(&self, fence: Fence) -> Result<()> {
        self.enforce_guards(fence).await
    }

    async fn add_login(&self, url: &Url, login: Login) -> Result<bool> {
        self.shared.logins.add(url, login);
        self.enforce_guards(self.shared.guard.fence()).await.map(|()| true)
    }

    async fn shut_down(&self) {
        self.close_own_tabs().await;
        self.disconnect().await;
    }

    async fn new_tab(&self) -> Result<TabId> {
        let tab = self.open_tab().await?;
        self.state().lock().opened.retain(|opened| *opened != tab);
        Ok(tab)
    }

    async fn close_tab(&self, tab: TabId) -> Result<()> {
        self.secure_trace(tab).await;
        self.state().tab(tab, |tab| tab.closing = true);
        let reply = self.connection.send(None, &target::CloseTarget::new(self.target(tab)?)).await;
        unless_gone::<target::CloseTarget>(reply)?;
        self.state().until(|state| (state.ended || !state.tabs.contains_key(&tab)).then_some(())).await;
        Ok(())
    }

    async fn bring_to_front(&self, tab: TabId) -> Result<()> {
        self.ask_browser(&target::ActivateTarget::new(self.target(tab)?)).await.map(drop)
    }

    async fn refresh_titles(&self) -> Result<()> {
        for info in self.ask_browser(&target::GetTargets::new()).await?.target_infos {
            if let Some(tab) = self.state().lock().tabs.values_mut().find(|tab| tab.main.id == info.target_id) {
                tab.title = info.title;
            }
        }
        Ok(())
    }

    async fn navigate(&self, tab: TabId, url: &Url) -> Result<NavigationStart> {
        let reply = self.connection.send(Some(&self.session(tab)?), &page::Navigate::new(url.as_str())).await;
        Ok(match reply {
            Ok(reply) if reply.is_download.unwrap_or_else(|| self.was_downloaded(tab, &reply)) => {
                NavigationStart::Download
            }
            Ok(reply) => reply
                .error_text
                .filter(|text| !text.is_empty() && text != requests::EMPTY_ERROR_PAGE)
                .map_or(NavigationStart::Left, NavigationStart::Failed),
            Err(CallError::Remote { message, .. }) => NavigationStart::Failed(message),
            Err(error) => return Err(failure::<page::Navigate>(error)),
        })
    }

    async fn traverse(&self, tab: TabId, steps: i64) -> Result<bool> {
        let history = self.ask_tab(tab, &page::GetNavigationHistory::new()).await?;
        let index = usize::try_from(history.current_index + steps).ok();
        let Some(entry) = index.and_then(|index| history.entries.get(index)) else { return Ok(false) };
        // The blank page that a tab starts with does not count as a history entry.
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

    async fn capture(&self, tab: TabId, mirror: Option<MirrorPlan>) -> Result<(Capture, Option<String>)> {
        self.capture_tab(tab, mirror, None).await
    }

    async fn capture_again(&self, tab: TabId) -> Result<(Capture, Option<String>)> {
        let window = self.shared.routes.lock().tabs.get(&tab).and_then(|route| route.window);
        self.capture_tab(tab, None, window).await
    }

    fn keeps_mirrors(&self) -> bool {
        true
    }

    async fn update(&self, tab: TabId, tree: &Tree, plan: UpdatePlan) -> Result<Result<Update, Doubt>> {
        self.update_tab(tab, tree, plan).await
    }

    fn pipelines(&self) -> bool {
        !self.shared.capabilities.is_local
    }

    fn confirm_input(&self, tab: TabId, document: DocumentId) {
        self.tell(tab, document, "inputConfirmed", []);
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
        self.note_front_tabs();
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

    async fn drag_files(&self, tab: TabId, step: FileDrag, at: Point, files: &[PathBuf]) -> Result<bool> {
        self.drag_local_files(tab, step, at, files).await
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
