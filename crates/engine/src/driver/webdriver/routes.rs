//! Which window and frame serves each tab and document.

use std::collections::HashMap;

use fantoccini::elements::ElementRef;
use tabwire_snapshot::{DocumentId, NodeKey};
use tokio::time::Instant;

use super::{Shared, queue::Place};
use crate::{
    driver::state::{Frame, Tab},
    input::Point,
    types::{Result, TabId, tab_gone},
};

#[derive(Default)]
pub(super) struct Routes {
    pub tabs: HashMap<TabId, TabRoute>,
    /// The tab of each BiDi context: a window's own, and those of its frames.
    pub contexts: HashMap<String, TabId>,
    /// The tab that an action used last. Sending a command to any other tab would bring that tab to the front.
    pub front: Option<TabId>,
}

#[derive(Default)]
pub(super) struct TabRoute {
    pub window: String,
    /// The token that identifies the top document. It is `None` until our script has first answered there.
    pub token: Option<String>,
    /// The tab's frames, keyed by their `iframe` elements.
    pub frames: HashMap<NodeKey, FrameRoute>,
    /// An action is running on the tab and may be waiting for a state change, so the watcher polls more often.
    pub is_busy: bool,
    pub heard: Option<Instant>,
    /// The id and time of a navigation that BiDi has reported as committed. It is cleared once the new document
    /// answers.
    pub landed: Option<(String, Instant)>,
    /// A caller's script has been sent to this document.
    pub has_evaluated: bool,
    /// Without BiDi, this records that the open dialog has been noted. `pending_dialog` cannot tell, because an action
    /// clears it before answering the dialog.
    pub has_met_dialog: bool,
    pub carries_drags: bool,
    /// The document of an HTML5 drag, and where the pointer was when it began.
    pub drag: Option<(DocumentId, Point)>,
    /// That drag is over another document, which its events cannot reach.
    pub is_drag_outside: bool,
    pub pointer: Point,
}

pub(super) struct FrameRoute {
    pub path: Vec<ElementRef>,
    pub token: String,
    pub document: DocumentId,
}

/// A document, with the window and frame path by which WebDriver reaches it.
#[derive(Clone)]
pub(super) struct Site {
    pub tab: TabId,
    pub place: Place,
    pub document: DocumentId,
    pub token: String,
}

impl Shared {
    /// A tab's top document, as it was last seen.
    pub(super) fn top(&self, tab: TabId) -> Result<Site> {
        let routes = self.routes.lock();
        let document = self.state.tab(tab, |tab| tab.main.document);
        let (route, document) = routes.tabs.get(&tab).zip(document).ok_or_else(|| tab_gone(tab))?;
        let place = Place { window: route.window.clone(), frames: Vec::new() };
        Ok(Site { tab, place, document, token: route.token.clone().unwrap_or_default() })
    }

    /// Like `top`, for use by an action. It also marks the tab as busy, so that the watcher polls it often until the
    /// action ends.
    pub(super) fn top_for_action(&self, tab: TabId) -> Result<Site> {
        self.routes.lock().front = Some(tab);
        if self.route(tab, |route| std::mem::replace(&mut route.is_busy, true)) == Some(false) {
            self.wake.notify_one();
        }
        self.top(tab)
    }

    /// Finds a document of the tab, and marks the tab as busy. Returns `None` if the document has gone.
    pub(super) fn site(&self, tab: TabId, document: DocumentId) -> Option<Site> {
        let top = self.top_for_action(tab).ok()?;
        if top.document == document {
            return Some(top);
        }
        self.route(tab, |route| Some(route.frames.values().find(|frame| frame.document == document)?.site(&top)))?
    }

    pub(super) fn route<T>(&self, tab: TabId, read: impl FnOnce(&mut TabRoute) -> T) -> Option<T> {
        self.routes.lock().tabs.get_mut(&tab).map(read)
    }

    /// Returns the window's tab, and adds the tab to the browser state if it is new.
    pub(super) fn add_tab(&self, window: &str, opener: Option<TabId>) -> TabId {
        let mut routes = self.routes.lock();
        if let Some(known) = routes.contexts.get(window) {
            // Polling may have added the window before the event that names its opener arrived.
            self.state.tab(*known, |tab| tab.opener = tab.opener.or(opener));
            return *known;
        }
        let tab = self.state.ids.tab();
        routes.contexts.insert(window.to_owned(), tab);
        routes.tabs.insert(tab, TabRoute { window: window.to_owned(), ..TabRoute::default() });
        self.state.update(|state| {
            if let Some(opener) = opener.or(routes.front).and_then(|id| state.tabs.get_mut(&id)) {
                opener.opened_window = Some(Instant::now());
            }
            let fresh = Tab { opener, ..Tab::new(Frame::new(window.to_owned(), None, self.state.ids.document())) };
            if !state.admit_popup(tab, fresh, self.config.max_tabs) {
                self.wake.notify_one();
            }
        });
        tab
    }

    pub(super) fn remove_tab(&self, tab: TabId) {
        let mut routes = self.routes.lock();
        // The window stays in `contexts`, so that an outdated list of windows cannot add it again as a new tab.
        let window = routes.tabs.remove(&tab).map(|route| route.window);
        routes.contexts.retain(|context, of| *of != tab || window.as_ref() == Some(context));
        self.state.update(|state| state.remove_tab(tab));
    }
}

impl FrameRoute {
    pub(super) fn site(&self, outer: &Site) -> Site {
        let place = Place { window: outer.place.window.clone(), frames: self.path.clone() };
        Site { tab: outer.tab, place, document: self.document, token: self.token.clone() }
    }
}
