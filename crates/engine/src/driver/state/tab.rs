//! What is known of one tab: its frames, requests and dialogs.

use std::collections::{HashMap, VecDeque};

use tabwire_policy::Folders;
use tabwire_snapshot::{DocumentId, NodeKey};
use tokio::time::Instant;

use super::{
    console::ConsoleLog,
    news::{Blocked, PressedLinks},
};
use crate::types::{Dialog, Emulation, Error, TabId};

const MAX_REQUESTS: usize = 1000;
const MAX_DIALOGS: usize = 20;

pub(crate) struct Tab {
    pub main: Frame,
    /// Every frame but the main one, by the browser's id.
    pub frames: HashMap<String, Frame>,
    pub title: String,
    pub created: Instant,
    pub opener: Option<TabId>,
    /// The folders of the latest call on this tab. `None` until there has been one.
    pub folders: Option<Folders>,
    pub blocked: Blocked,
    pub pressed_links: PressedLinks,
    pub crashed: bool,
    /// We have asked the browser to close this tab.
    pub closing: bool,
    /// The tab was opened over the tab limit, and is being closed.
    pub surplus: bool,
    pub requests: VecDeque<Request>,
    pub pending_dialog: Option<Dialog>,
    /// Numbers the dialogs, so that the timeout of an earlier dialog cannot dismiss a later one.
    pub dialog_serial: u64,
    /// Dialogs that were answered without asking, which no result has mentioned yet.
    pub answered: Vec<Dialog>,
    /// How many more dialogs were answered than fit in `answered`.
    pub unlisted_dialogs: usize,
    pub console: ConsoleLog,
    /// When the page last asked for a new window.
    pub opened_window: Option<Instant>,
    /// When the page last asked for a window that will not report an opener, as a click with a modifier key does.
    pub awaits_openerless: Option<Instant>,
    /// The tab was opened with a URL. Its first navigation may have begun before we subscribed to its events.
    pub expects_page: bool,
    /// The browser announces that a navigation has started. Before Chromium 134, only its request shows that.
    pub hears_navigation_starts: bool,
    /// The latest navigation of the top frame goes through the history.
    pub is_traversing: bool,
    pub chooser: Option<Chooser>,
    pub page_tools: super::page_tools::PageTools,
    /// Prompts of the browser's own that no result has mentioned yet.
    pub prompts: Vec<super::Prompt>,
    /// What an input made the page copy, until a result has said it.
    pub copied: Option<String>,
    /// The browser failed to return accessibility nodes for a capture, and no result has reported that yet.
    pub lacks_accessibility: bool,
    /// An HTML5 drag has begun and follows our pointer.
    pub dragging: bool,
    /// The tab is one of the user's own in an attached browser. It is never selected or closed unless a call names it.
    pub is_user_tab: bool,
    /// The error that every call on this tab gets, if the browser refused to apply the security guards to the tab.
    pub unguarded: Option<Error>,
    /// How many of the tab's renderer processes have yet to report the documents that they had before we attached.
    pub unsurveyed: usize,
    pub emulation: Emulation,
}

pub(crate) struct Frame {
    pub id: String,
    pub parent: Option<String>,
    pub document: DocumentId,
    pub url: String,
    /// When the document replaced the last one; `None` for the empty one that a frame starts with.
    pub committed: Option<Instant>,
    /// When the address last changed, with or without a new document.
    pub moved: Option<Instant>,
    pub parsed: Option<Instant>,
    pub loaded: bool,
    /// The browser's id of the navigation that brought the document.
    pub loader: String,
    pub leaving: Option<PendingNavigation>,
    /// The time and cause of the last navigation that failed or was blocked.
    pub failed_navigation: Option<(Instant, NavigationFailure)>,
}

/// A navigation that has not committed.
pub(crate) struct PendingNavigation {
    pub url: String,
    pub since: Instant,
    /// The navigation's loader id. It is `None` while the page has only requested the navigation, which may never
    /// start.
    pub loader: Option<String>,
    pub same_document: bool,
}

#[derive(Clone)]
pub(crate) enum NavigationFailure {
    Blocked { host: String },
    Failed { url: String, reason: String },
}

pub(crate) struct Request {
    pub id: String,
    pub frame: String,
    pub url: String,
    pub is_get: bool,
    pub kind: RequestKind,
    pub began: Instant,
    pub response: Option<Response>,
    /// When the headers or the latest bytes arrived.
    pub heard: Instant,
    pub ended: Option<Instant>,
}

pub(crate) struct Response {
    pub status: u16,
    pub mime_type: String,
    pub has_length: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RequestKind {
    Document,
    /// A `fetch` request, which may never end because the page need not read its body.
    Fetch,
    /// Scripts, style sheets and `XMLHttpRequest`.
    Needed,
    /// Images and fonts.
    Decoration,
    Stream,
    /// Beacons, media and the like, which no render waits for.
    Aside,
}

/// A file chooser that the page opened and that we intercepted, so that no system dialog appeared.
#[derive(Clone, Copy)]
pub(crate) struct Chooser {
    pub opened: Instant,
    pub input: Option<NodeKey>,
    pub multiple: bool,
}

impl Frame {
    pub(crate) fn new(id: String, parent: Option<String>, document: DocumentId) -> Self {
        Self {
            id,
            parent,
            document,
            url: "about:blank".to_owned(),
            committed: None,
            moved: None,
            parsed: Some(Instant::now()),
            loaded: true,
            loader: String::new(),
            leaving: None,
            failed_navigation: None,
        }
    }

    /// Whether a cross-document navigation has started and not committed. The browser queues commands to the frame
    /// during that time.
    pub(crate) fn is_navigating(&self) -> bool {
        self.leaving.as_ref().is_some_and(|leaving| leaving.loader.is_some() && !leaving.same_document)
    }

    pub(crate) fn failure_since(&self, since: Instant) -> Option<NavigationFailure> {
        self.failed_navigation
            .as_ref()
            .filter(|(at, _)| *at >= since)
            .map(|(_, failed_navigation)| failed_navigation.clone())
    }
}

impl Tab {
    pub(crate) fn new(main: Frame) -> Self {
        Self {
            main,
            frames: HashMap::new(),
            title: String::new(),
            created: Instant::now(),
            opener: None,
            folders: None,
            blocked: Blocked::default(),
            pressed_links: PressedLinks::default(),
            crashed: false,
            closing: false,
            surplus: false,
            requests: VecDeque::new(),
            pending_dialog: None,
            dialog_serial: 0,
            answered: Vec::new(),
            unlisted_dialogs: 0,
            console: ConsoleLog::default(),
            opened_window: None,
            awaits_openerless: None,
            expects_page: false,
            hears_navigation_starts: false,
            is_traversing: false,
            chooser: None,
            page_tools: Default::default(),
            prompts: Vec::new(),
            copied: None,
            lacks_accessibility: false,
            dragging: false,
            is_user_tab: false,
            unguarded: None,
            unsurveyed: 0,
            emulation: Emulation::default(),
        }
    }

    /// The tab's URL. For a new tab that has not committed a page yet, this is the URL that it is loading.
    pub(crate) fn url(&self) -> &str {
        match &self.main.leaving {
            Some(leaving) if self.main.committed.is_none() => &leaving.url,
            _ => &self.main.url,
        }
    }

    pub(crate) fn all_frames(&self) -> impl Iterator<Item = &Frame> {
        std::iter::once(&self.main).chain(self.frames.values())
    }

    pub(crate) fn frame_mut(&mut self, id: &str) -> Option<&mut Frame> {
        if self.main.id == id { Some(&mut self.main) } else { self.frames.get_mut(id) }
    }

    pub(crate) fn frame_of(&self, document: DocumentId) -> Option<&Frame> {
        self.all_frames().find(|frame| frame.document == document)
    }

    /// Removes a frame's descendant frames and ends its open requests, except `keep_request`. Returns the ids of the
    /// removed frames.
    pub(crate) fn empty_frame(&mut self, id: &str, keep_request: &str) -> Vec<String> {
        let mut emptied = vec![id.to_owned()];
        let mut next = 0;
        while let Some(parent) = emptied.get(next).cloned() {
            emptied.extend(self.frames.extract_if(|_, frame| frame.parent.as_ref() == Some(&parent)).map(|(id, _)| id));
            next += 1;
        }
        let now = Instant::now();
        for request in self.requests.iter_mut().filter(|request| request.ended.is_none()) {
            if request.id != keep_request && emptied.contains(&request.frame) {
                request.ended = Some(now);
            }
        }
        self.page_tools.forget_frames(&emptied);
        emptied.split_off(1)
    }

    /// Marks every request and navigation as ended. After a reconnect, the events that end them may have been missed.
    #[cfg(feature = "attach")]
    pub(crate) fn forget_what_is_under_way(&mut self) {
        let now = Instant::now();
        for request in &mut self.requests {
            request.ended.get_or_insert(now);
        }
        for frame in std::iter::once(&mut self.main).chain(self.frames.values_mut()) {
            (frame.leaving, frame.loaded) = (None, true);
            frame.parsed.get_or_insert(now);
        }
    }

    pub(crate) fn request_mut(&mut self, id: &str) -> Option<&mut Request> {
        self.requests.iter_mut().rev().find(|request| request.id == id)
    }

    /// The request that brought the top document.
    pub(crate) fn document_request(&self) -> Option<&Request> {
        self.requests.iter().rev().find(|request| request.id == self.main.loader)
    }

    pub(crate) fn add_request(&mut self, request: Request) {
        if self.requests.len() >= MAX_REQUESTS {
            let is_spent = |old: &Request| old.ended.is_some() && old.id != self.main.loader;
            let oldest = self.requests.iter().position(is_spent).unwrap_or(0);
            self.requests.remove(oldest);
        }
        self.requests.push_back(request);
    }

    pub(crate) fn note_answered(&mut self, dialog: Dialog) {
        if self.answered.len() < MAX_DIALOGS {
            self.answered.push(dialog);
        } else {
            self.unlisted_dialogs += 1;
        }
    }
}
