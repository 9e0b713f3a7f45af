//! The status that the page-side script sends with each reply, and how it updates the browser state.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;
use url::Url;

use super::{
    Shared,
    navigation::{TRAVERSAL, UNANNOUNCED, reason_for},
    routes::{Site, TabRoute},
};
use crate::{
    driver::{
        script::Handle,
        state::{Chooser, Frame, NavigationFailure, PendingNavigation, Request, RequestKind, Response, Tab},
    },
    network::gate::{ConnectionFailure, host_of},
    types::Level,
};

/// After this long, a navigation that has not committed is assumed to be over. Without BiDi, a slow server cannot be
/// told from a response that leaves the page in place, such as a 204.
const SILENT_NAVIGATION: Duration = Duration::from_secs(10);
/// How long after a commit the new document may take to start answering for its tab.
const LANDING: Duration = Duration::from_secs(1);
/// The URLs of a blank window. The first window of chromedriver has `data:,`.
const EMPTY_PAGES: [&str; 2] = ["about:blank", "data:,"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DocumentStatus {
    pub token: String,
    pub is_top: bool,
    pub url: String,
    title: String,
    is_parsed: bool,
    is_loaded: bool,
    status: Option<u16>,
    mime_type: String,
    /// The browser's name for why this is an error page.
    failure: Option<String>,
    asks_to_leave: bool,
    opens_window: bool,
    chooser: Option<HeldChooser>,
    is_dragging: bool,
    messages: Vec<Message>,
    dropped_messages: usize,
}

#[derive(Deserialize)]
struct HeldChooser {
    input: Handle,
    multiple: bool,
}

#[derive(Deserialize)]
struct Message {
    level: String,
    text: String,
}

pub(super) fn level_named(name: &str) -> Level {
    match name {
        "error" => Level::Error,
        "warn" => Level::Warning,
        "debug" => Level::Debug,
        _ => Level::Info,
    }
}

impl Shared {
    /// Applies a document's status to the browser state. `asked` is when the command that fetched it was sent.
    pub(super) fn fold_status(&self, site: &Site, status: &DocumentStatus, asked: Instant) {
        let mut routes = self.routes.lock();
        let Some(route) = routes.tabs.get_mut(&site.tab) else { return };
        self.state.update(|state| {
            let Some(tab) = state.tabs.get_mut(&site.tab) else { return };
            if !self.has_bidi() {
                // Scripts cannot run while a dialog is open, so this reply means that someone has closed the dialog.
                (tab.pending_dialog, route.has_met_dialog) = (None, false);
            }
            if status.is_top {
                self.fold_top(tab, route, status, asked);
            }
            let (document, now) = (if status.is_top { tab.main.document } else { site.document }, Instant::now());
            tab.console.note_dropped(status.dropped_messages);
            for message in &status.messages {
                tab.console.add(level_named(&message.level), &message.text, "");
            }
            if let Some(HeldChooser { input, multiple }) = status.chooser {
                tab.chooser = Some(Chooser { opened: now, input: Some(input.key(document)), multiple });
            }
            if status.opens_window {
                tab.opened_window = Some(now);
            }
            if status.is_dragging && route.carries_drags {
                route.drag.get_or_insert((document, route.pointer));
                tab.dragging = true;
            }
        });
    }

    fn fold_top(&self, tab: &mut Tab, route: &mut TabRoute, status: &DocumentStatus, asked: Instant) {
        let now = Instant::now();
        route.heard = Some(now);
        match route.token.replace(status.token.clone()) {
            Some(token) if token == status.token => {}
            None if EMPTY_PAGES.contains(&&*status.url) => {}
            _ => self.commit(tab, route, status),
        }
        tab.title.clone_from(&status.title);
        let main = &mut tab.main;
        let url = if status.url == EMPTY_PAGES[1] { EMPTY_PAGES[0] } else { &status.url };
        if main.url != url {
            (main.url, main.moved) = (url.to_owned(), Some(now));
            main.leaving.take_if(|leaving| leaving.loader.as_deref() == Some(TRAVERSAL));
        }
        if status.is_parsed {
            main.parsed.get_or_insert(now);
        }
        main.loaded |= status.is_loaded;

        // The new document may have answered us before the BiDi events of its navigation arrived.
        let was_met = |leaving: &PendingNavigation| main.committed.is_some_and(|at| at >= leaving.since);
        let is_over = |(_, at): &mut (String, Instant)| {
            *at < asked && (main.leaving.as_ref().is_none_or(was_met) || at.elapsed() > LANDING)
        };
        if let Some((navigation, _)) = route.landed.take_if(is_over) {
            main.leaving.take_if(|leaving| leaving.loader.as_ref() == Some(&navigation));
        }
        main.leaving.take_if(|leaving| {
            leaving.loader.as_deref() == Some(UNANNOUNCED) && leaving.since.elapsed() > SILENT_NAVIGATION
        });
        if status.asks_to_leave && !main.is_navigating() {
            // With BiDi the loader stays unset, because an event will say whether the navigation really starts.
            let loader = (!self.has_bidi()).then(|| UNANNOUNCED.to_owned());
            main.leaving =
                Some(PendingNavigation { url: "the next page".to_owned(), since: now, loader, same_document: false });
        }
    }

    fn commit(&self, tab: &mut Tab, route: &mut TabRoute, status: &DocumentStatus) {
        let landed = route.landed.take();
        // The commit is dated to BiDi's event, so that the requests which the new document has already made count as
        // later.
        let at = landed.as_ref().map_or_else(Instant::now, |(_, at)| *at);
        let is_later =
            |next: &PendingNavigation| next.loader.is_some() && landed.as_ref().is_some_and(|(_, at)| next.since > *at);
        let failure =
            status.failure.as_ref().map(|reason| (Instant::now(), self.failed_navigation(&status.url, reason)));
        let (id, loader) = (route.window.clone(), format!("document {}", status.token));
        route.frames.clear();
        (route.drag, route.has_evaluated) = (None, false);
        tab.frames.clear();
        tab.main = Frame {
            committed: Some(at),
            moved: Some(Instant::now()),
            parsed: None,
            loaded: false,
            leaving: tab.main.leaving.take().filter(is_later),
            failed_navigation: failure.or(tab.main.failed_navigation.take()),
            loader: loader.clone(),
            ..Frame::new(id.clone(), None, self.state.ids.document())
        };
        tab.expects_page = false;
        let http_status = status.status.filter(|_| status.failure.is_none());
        tab.add_request(Request {
            id: loader,
            frame: id,
            url: status.url.clone(),
            is_get: tab.requests.iter().rfind(|last| last.url == status.url).is_none_or(|last| last.is_get),
            kind: RequestKind::Document,
            began: at,
            response: http_status.map(|code| Response {
                status: code,
                mime_type: status.mime_type.clone(),
                has_length: false,
            }),
            heard: at,
            ended: Some(at),
        });
    }

    /// Explains a failed navigation. The browser sees a refusal by our proxy only as a closed connection, so the gate
    /// is asked for the real cause.
    fn failed_navigation(&self, url: &str, reason: &str) -> NavigationFailure {
        let host = Url::parse(url).map(|url| host_of(&url)).unwrap_or_default();
        match Url::parse(url).ok().and_then(|url| self.gate.trouble(&url)) {
            Some(ConnectionFailure::Refused(_)) => NavigationFailure::Blocked { host },
            Some(ConnectionFailure::Network(reason)) => {
                NavigationFailure::Failed { url: url.to_owned(), reason: reason.to_owned() }
            }
            None => NavigationFailure::Failed { url: url.to_owned(), reason: reason_for(reason) },
        }
    }
}
