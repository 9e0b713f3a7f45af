//! Updates the browser state from BiDi events: windows, navigations, dialogs, the console and downloads.

use std::{path::PathBuf, sync::Arc};

use serde::Deserialize;
use serde_json::{Value, from_value};
use tokio::{sync::mpsc::UnboundedReceiver, time::Instant};

use super::{Shared, bidi::Command, document_status::level_named, navigation::TRAVERSAL, routes::TabRoute};
use crate::{
    driver::state::{PendingNavigation, Request, RequestKind, Tab, Transfer, TransferState},
    types::TabId,
};

pub(super) const MODULES: [&str; 3] = ["browsingContext", "log", "network"];

/// The union of the fields of all `browsingContext` events. Each event sets only a few of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContextEvent {
    context: String,
    parent: Option<String>,
    original_opener: Option<String>,
    navigation: Option<String>,
    url: String,
    #[serde(rename = "type")]
    kind: String,
    handler: String,
    message: String,
    default_value: Option<String>,
    suggested_filename: String,
    status: String,
    filepath: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LogEntry {
    level: String,
    text: Option<String>,
    source: LogSource,
    stack_trace: Option<Stack>,
}

#[derive(Default, Deserialize)]
struct LogSource {
    context: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stack {
    call_frames: Vec<Caller>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Caller {
    url: String,
    line_number: i64,
}

impl ContextEvent {
    /// A download that a link's `download` attribute starts has no navigation.
    fn download_id(&self) -> String {
        self.navigation.clone().unwrap_or_else(|| self.url.clone())
    }
}

impl Shared {
    pub(super) async fn listen(self: Arc<Self>, mut incoming: UnboundedReceiver<String>) {
        while let Some(text) = incoming.recv().await {
            if let Some((method, params)) = self.bidi.receive(&text) {
                self.fold_event(&method, params);
            }
        }
        // The socket has closed, so the session must end. Its documents rely on BiDi to report their events, and the
        // fence could not be enforced without it.
        if self.bidi.is_open() {
            self.end();
        }
    }

    fn fold_event(&self, method: &str, params: Value) -> Option<()> {
        match method.split_once('.')? {
            ("browsingContext", name) => self.fold_context(name, from_value(params).ok()?),
            ("network", name) => self.fold_network(name, from_value(params).ok()?),
            ("log", _) => self.fold_log(from_value(params).ok()?),
            _ => None,
        }
    }

    pub(super) fn tab_of(&self, context: &str) -> Option<TabId> {
        self.routes.lock().contexts.get(context).copied()
    }

    fn fold_context(&self, name: &str, event: ContextEvent) -> Option<()> {
        if name == "contextCreated" {
            let tab = match &event.parent {
                Some(parent) => self.tab_of(parent)?,
                None => self.add_tab(&event.context, event.original_opener.and_then(|opener| self.tab_of(&opener))),
            };
            self.routes.lock().contexts.insert(event.context, tab);
            return None;
        }
        // Downloads are handled before the tab is looked up, because a window opened for a download may have closed
        // already.
        if name == "downloadEnd" {
            return self.end_download(&event);
        }
        if name == "downloadWillBegin" {
            self.begin_download(self.tab_of(&event.context), event);
            return None;
        }
        let id = self.tab_of(&event.context)?;
        let is_top = self.route(id, |route| route.window == event.context)?;
        match name {
            "contextDestroyed" if is_top => self.remove_tab(id),
            "contextDestroyed" => {
                self.routes.lock().contexts.remove(&event.context);
                self.state.update(|state| state.tabs.get_mut(&id).map(|tab| tab.empty_frame(&event.context, "")));
            }
            "userPromptOpened" => self.open_dialog(id, event),
            "userPromptClosed" => {
                self.state.update(|state| state.tabs.get_mut(&id).map(|tab| tab.pending_dialog = None))?
            }
            _ if is_top => {
                let mut routes = self.routes.lock();
                let is_front = routes.front == Some(id);
                let route = routes.tabs.get_mut(&id)?;
                self.state
                    .update(|state| state.tabs.get_mut(&id).map(|tab| navigated(tab, route, is_front, name, event)));
                self.wake.notify_one();
            }
            _ => {}
        }
        Some(())
    }

    fn open_dialog(&self, tab: TabId, event: ContextEvent) {
        let kind =
            ["confirm", "prompt", "beforeunload"].into_iter().find(|kind| *kind == event.kind).unwrap_or("alert");
        let answer = self.note_dialog(tab, kind, &event.message, event.default_value.unwrap_or_default());
        if let Some(accept) = answer.filter(|_| event.handler != "accept") {
            drop(self.bidi.send(Command::AnswerPrompt { context: &event.context, accept }));
        }
    }

    fn fold_log(&self, entry: LogEntry) -> Option<()> {
        // The browser requests the favicon by itself, so a failure to load it is not an error of the page.
        let text = entry.text.filter(|text| !text.contains("/favicon.ico"))?;
        let callers = entry.stack_trace.map(|stack| stack.call_frames).unwrap_or_default();
        let source = callers.first().map(|caller| format!("{}:{}", caller.url, caller.line_number.saturating_add(1)));
        let id = self.tab_of(&entry.source.context?)?;
        // A CSP violation caused by our own attempt to `eval` a caller's script is not an error of the page either.
        if text.contains("blocked a JavaScript eval")
            && self.route(id, |route| std::mem::take(&mut route.has_evaluated))?
        {
            return None;
        }
        self.state.tab(id, |tab| tab.console.add(level_named(&entry.level), &text, &source.unwrap_or_default()))
    }

    fn begin_download(&self, tab: Option<TabId>, event: ContextEvent) {
        let stage = if self.download_dir.is_some() { TransferState::Arriving } else { TransferState::Elsewhere };
        self.state.update(|state| {
            let source = state.tab_with_frame(&event.context).or(tab);
            state.add_transfer(source, Transfer::new(event.download_id(), event.suggested_filename, event.url, stage));
            if let Some(main) = tab.and_then(|tab| state.tabs.get_mut(&tab)).map(|tab| &mut tab.main) {
                main.leaving.take_if(|leaving| leaving.loader.is_none() || leaving.loader == event.navigation);
            }
        });
    }

    fn end_download(&self, event: &ContextEvent) -> Option<()> {
        let ours = self.download_dir.as_ref()?.canonicalize().ok()?;
        let file = event.filepath.as_ref().and_then(|file| file.canonicalize().ok()).filter(|it| it.starts_with(&ours));
        let size = file.as_ref().and_then(|file| file.metadata().ok()).map(|metadata| metadata.len());
        let is_wanted = self.state.update(|state| {
            let is_it = |it: &&mut Transfer| it.id == event.download_id() && it.state == TransferState::Arriving;
            let Some(transfer) = state.transfers.iter_mut().find(is_it) else { return false };
            transfer.state = match size.filter(|_| event.status == "complete") {
                Some(size) if size > self.config.max_download_bytes => TransferState::TooLarge,
                Some(_) => TransferState::Complete,
                None => TransferState::Failed,
            };
            (transfer.file, transfer.received) = (file.clone().unwrap_or_default(), size.unwrap_or_default());
            true
        });
        std::fs::remove_file(file.filter(|_| !is_wanted)?).ok()
    }
}

/// An event about the navigation of a tab's top document.
fn navigated(tab: &mut Tab, route: &mut TabRoute, is_front: bool, name: &str, event: ContextEvent) {
    let now = Instant::now();
    let is_unwatched = !is_front && !route.is_busy && tab.main.committed.is_some();
    let is_this_one = |leaving: &mut PendingNavigation| leaving.loader == event.navigation;
    let is_open_page = |request: &Request| {
        request.ended.is_none() && request.response.is_none() && request.kind == RequestKind::Document
    };
    match name {
        // A new window's empty document is no page to wait for.
        _ if event.url == "about:blank" && tab.main.committed.is_none() && tab.main.leaving.is_none() => {}
        "navigationStarted" => {
            tab.main.leaving =
                Some(PendingNavigation { url: event.url, since: now, loader: event.navigation, same_document: false });
        }
        "navigationCommitted" => {
            let own = tab.requests.iter().rfind(|request| request.frame == event.context && request.url == event.url);
            let own = own.map(|request| request.id.clone()).unwrap_or_default();
            tab.empty_frame(&event.context, &own);
            if is_unwatched {
                tab.main.leaving.take_if(is_this_one);
                tab.main.url = event.url;
            }
            route.landed = Some((event.navigation.unwrap_or_default(), now));
        }
        // The navigation's request is still open. Its end will tell whether an error page follows, so nothing changes
        // yet.
        "navigationFailed" if tab.requests.iter().any(|it| is_open_page(it) && it.frame == event.context) => {}
        "navigationFailed" | "navigationAborted" => drop(tab.main.leaving.take_if(is_this_one)),
        "fragmentNavigated" | "historyUpdated" => {
            tab.main.leaving.take_if(|leaving| {
                leaving.loader.is_some()
                    && (leaving.loader == event.navigation || leaving.loader.as_deref() == Some(TRAVERSAL))
            });
            if tab.main.url != event.url && route.landed.is_none() {
                (tab.main.url, tab.main.moved) = (event.url, Some(now));
            }
        }
        _ => {}
    }
}
