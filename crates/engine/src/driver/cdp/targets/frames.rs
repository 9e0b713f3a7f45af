//! Updates the browser state from a tab's events: frames, documents, navigations and dialogs.

use std::sync::Arc;

use tabwire_cdp_wire::{
    client::{Connection, SessionId},
    protocol::{Event, page, runtime},
};
use tabwire_snapshot::NodeKey;
use tokio::time::Instant;

use super::prompts;
use crate::{
    driver::{
        cdp::{
            client::Shared,
            network::requests,
            page::{calls::WORLD, console, web_mcp},
            state::{Context, Drag, SessionRoute, TabRoute},
        },
        state::{Chooser, Frame, PendingNavigation, Prompt, Tab, opens_app},
    },
    types::TabId,
};

/// The connection, session and tab that an event came from.
struct Origin<'a> {
    connection: &'a Connection,
    session: &'a SessionId,
    id: TabId,
    tab: &'a mut Tab,
    route: &'a mut TabRoute,
}

impl Shared {
    pub(crate) fn handle_tab_event(self: &Arc<Self>, connection: &Connection, session: &SessionId, event: Event) {
        if matches!(&event, Event::PageFrameNavigated(navigated) if is_restored(navigated)) {
            self.survey_tab_of(connection, session);
        }
        let routes = &mut *self.routes.lock();
        let Some(session_route) = routes.sessions.get_mut(session) else { return };
        match &event {
            Event::InspectorTargetCrashed(_) => session_route.stalled = true,
            Event::PageFrameNavigated(_) => session_route.stalled = false,
            _ => {}
        }
        let id = session_route.tab;
        let Some(route) = routes.tabs.get_mut(&id) else { return };
        self.state.update(|state| {
            if let Event::RuntimeBindingCalled(called) = &event {
                return prompts::note_message(state, id, &called.payload);
            }
            if let Some(tab) = state.tabs.get_mut(&id) {
                self.fold(Origin { connection, session, id, tab, route }, event);
            }
        });
    }

    /// Asks each process of the session's tab for its frames. A page from the back-forward cache announces none.
    fn survey_tab_of(self: &Arc<Self>, connection: &Connection, top: &SessionId) {
        let Some(tab) = self.routes.lock().tab_of(top) else { return };
        let is_inner = |(session, route): (&SessionId, &SessionRoute)| {
            (route.tab == tab && session != top).then(|| session.clone())
        };
        let inner: Vec<_> = self.routes.lock().sessions.iter().filter_map(is_inner).collect();
        std::iter::once(top).chain(&inner).for_each(|session| self.survey(connection, session, tab, false));
    }

    fn fold(self: &Arc<Self>, origin: Origin<'_>, event: Event) {
        let Origin { connection, session, tab, route, .. } = origin;
        match event {
            Event::PageFrameAttached(attached) => {
                let fresh =
                    || Frame::new(attached.frame_id.clone(), Some(attached.parent_frame_id), self.state.ids.document());
                tab.frames.entry(attached.frame_id.clone()).or_insert_with(fresh);
                route.route_through(&attached.frame_id, session);
            }
            Event::PageFrameDetached(detached) if detached.reason != page::FrameDetachedReason::Swap => {
                remove(tab, route, &detached.frame_id);
            }
            Event::PageFrameNavigated(navigated) if is_restored(&navigated) => {
                // The script contexts of its frames were announced before this event, and it does not load again.
                let mut announced = route.frames.clone();
                announced.retain(|_, frame| frame.page_world.is_some() || frame.session != *session);
                self.commit(tab, route, session, navigated.frame);
                route.frames.extend(announced);
                (tab.main.parsed, tab.main.loaded) = (tab.main.committed, true);
            }
            Event::PageFrameNavigated(navigated) => self.commit(tab, route, session, navigated.frame),
            Event::PageFrameRequestedNavigation(asked) => note_asked(tab, asked),
            Event::PageFrameStartedNavigating(started) => note_started(tab, started),
            Event::PageNavigatedWithinDocument(moved) => {
                if let Some(frame) = tab.frame_mut(&moved.frame_id) {
                    frame.leaving.take_if(|leaving| {
                        leaving.same_document || (leaving.loader.is_none() && leaving.url == moved.url)
                    });
                    (frame.url, frame.moved) = (moved.url, Some(Instant::now()));
                }
            }
            Event::PageFrameStoppedLoading(stopped) => note_stopped(tab, &stopped.frame_id),
            Event::PageLifecycleEvent(step) => match tab.frame_mut(&step.frame_id) {
                Some(frame) if frame.loader != step.loader_id => {}
                Some(frame) if step.name == "DOMContentLoaded" => frame.parsed = Some(Instant::now()),
                Some(frame) if step.name == "load" => frame.loaded = true,
                _ => {}
            },
            Event::PageWindowOpen(_) => tab.opened_window = Some(Instant::now()),
            Event::PageFileChooserOpened(opened) => {
                let document = tab.frame_mut(&opened.frame_id).map(|frame| frame.document);
                tab.chooser = Some(Chooser {
                    opened: Instant::now(),
                    input: document.zip(opened.backend_node_id).map(|(document, node)| NodeKey::new(document, node)),
                    multiple: opened.mode == page::FileChooserOpenedMode::SelectMultiple,
                });
            }
            Event::PageJavascriptDialogOpening(opening) => self.open_dialog(Origin { tab, route, ..origin }, opening),
            Event::PageJavascriptDialogClosed(_) => tab.pending_dialog = None,
            Event::RuntimeExecutionContextCreated(created) => note_context(route, session, created.context),
            Event::RuntimeExecutionContextDestroyed(destroyed) => {
                route.forget_contexts(session, Some(&destroyed.execution_context_unique_id));
            }
            Event::RuntimeExecutionContextsCleared(_) => route.forget_contexts(session, None),
            Event::InputDragIntercepted(drag) => {
                route.drag = Some(Drag { data: drag.data, entered: false });
                tab.dragging = true;
            }
            Event::InspectorTargetCrashed(_) => {
                tab.crashed |= route.session == *session;
                route.forget_contexts(session, None);
                connection.fail_session(session);
            }
            Event::RuntimeConsoleApiCalled(called) => console::note_call(&mut tab.console, &called),
            Event::RuntimeExceptionThrown(thrown) => {
                console::note_exception(&mut tab.console, &thrown.exception_details)
            }
            Event::LogEntryAdded(added) => console::note_entry(&mut tab.console, &added.entry),
            Event::WebMcpToolsAdded(added) => web_mcp::note_added(tab, added),
            Event::WebMcpToolsRemoved(removed) => {
                removed.tools.iter().for_each(|tool| tab.page_tools.remove(&tool.frame_id, &tool.name))
            }
            Event::WebMcpToolResponded(answered) => web_mcp::note_answer(tab, answered),
            event => requests::fold(tab, event),
        }
    }

    pub(crate) fn commit(&self, tab: &mut Tab, route: &mut TabRoute, session: &SessionId, committed: page::Frame) {
        self.origins.note(&committed);
        for gone in tab.empty_frame(&committed.id, &committed.loader_id) {
            route.frames.remove(&gone);
        }
        route.route_through(&committed.id, session);
        let now = Some(Instant::now());
        let last = tab.frame_mut(&committed.id);
        let (parent, failed_navigation, leaving) = last
            .map(|last| (last.parent.take(), last.failed_navigation.take(), last.leaving.take()))
            .unwrap_or_default();
        let frame = Frame {
            url: committed
                .unreachable_url
                .unwrap_or(committed.url + committed.url_fragment.as_deref().unwrap_or_default()),
            committed: now,
            moved: now,
            parsed: None,
            loaded: false,
            // A pending navigation is kept if it is a newer one that started before this one committed.
            leaving: leaving.filter(|next| {
                !next.same_document && next.loader.as_ref().is_some_and(|next| *next != committed.loader_id)
            }),
            loader: committed.loader_id,
            failed_navigation,
            ..Frame::new(committed.id, committed.parent_id.or(parent), self.state.ids.document())
        };
        if frame.id == tab.main.id {
            (tab.main, tab.crashed) = (frame, false);
        } else {
            tab.frames.insert(frame.id.clone(), frame);
        }
    }

    fn open_dialog(self: &Arc<Self>, origin: Origin<'_>, opening: page::JavascriptDialogOpening) {
        let Origin { connection, session, id, tab, .. } = origin;
        let kind = match opening.kind {
            page::DialogType::Confirm => "confirm",
            page::DialogType::Prompt => "prompt",
            page::DialogType::Beforeunload => "beforeunload",
            _ => "alert",
        };
        let default_value = opening.default_prompt.unwrap_or_default();
        if let Some(accept) = tab.open_dialog(kind, &opening.message, default_value.clone(), self.config.dialog_policy)
        {
            return drop(
                connection.send(Some(session), &page::HandleJavaScriptDialog::new(accept).prompt_text(default_value)),
            );
        }
        let (shared, connection, session, serial) =
            (Arc::clone(self), connection.clone(), session.clone(), tab.dialog_serial);
        tokio::spawn(async move {
            if shared.state.dialog_expires(id, serial, shared.config.dialog_timeout).await {
                drop(connection.send(Some(&session), &page::HandleJavaScriptDialog::new(false)));
            }
        });
    }
}

pub(crate) fn remove(tab: &mut Tab, route: &mut TabRoute, frame: &str) {
    for gone in tab.empty_frame(frame, "") {
        route.frames.remove(&gone);
    }
    if tab.frames.remove(frame).is_some() {
        route.frames.remove(frame);
    }
}

fn is_restored(navigated: &page::FrameNavigated) -> bool {
    navigated.kind == page::NavigationType::BackForwardCacheRestore
}

fn note_stopped(tab: &mut Tab, frame: &str) {
    let is_top = tab.main.id == frame;
    let may_be_restored = is_top && std::mem::take(&mut tab.is_traversing);
    let Some(frame) = tab.frame_mut(frame) else { return };
    let ended = frame.leaving.take_if(|leaving| leaving.loader.is_some());
    // The loading of a page from the back-forward cache stops before that page is announced.
    if let Some(ended) = ended.filter(|_| may_be_restored) {
        frame.leaving = Some(PendingNavigation { since: Instant::now(), loader: None, ..ended });
    }
    frame.parsed.get_or_insert_with(Instant::now);
    frame.loaded = true;
}

fn note_asked(tab: &mut Tab, asked: page::FrameRequestedNavigation) {
    if asked.disposition != page::ClientNavigationDisposition::CurrentTab {
        tab.opened_window = Some(Instant::now());
        tab.awaits_openerless = tab.opened_window;
    } else if let Some(frame) = tab.frame_mut(&asked.frame_id).filter(|frame| !frame.is_navigating()) {
        frame.leaving =
            Some(PendingNavigation { url: asked.url, since: Instant::now(), loader: None, same_document: false });
    }
}

fn note_started(tab: &mut Tab, started: page::FrameStartedNavigating) {
    use page::FrameStartedNavigatingNavigationType::{HistoryDifferentDocument, HistorySameDocument, SameDocument};
    let same_document = matches!(started.navigation_type, SameDocument | HistorySameDocument);
    tab.hears_navigation_starts = true;
    if tab.main.id == started.frame_id {
        tab.is_traversing = started.navigation_type == HistoryDifferentDocument;
    }
    if opens_app(&started.url) {
        tab.note_prompt(Prompt::AppUnstopped);
    }
    if let Some(frame) =
        tab.frame_mut(&started.frame_id).filter(|frame| same_document || frame.loader != started.loader_id)
    {
        frame.leaving = Some(PendingNavigation {
            url: started.url,
            since: Instant::now(),
            loader: Some(started.loader_id),
            same_document,
        });
    }
}

fn note_context(route: &mut TabRoute, session: &SessionId, created: runtime::ExecutionContextDescription) {
    let Some((frame, is_default)) = created.aux_data.and_then(|aux| Some((aux.frame_id?, aux.is_default))) else {
        return;
    };
    let context = Some(Context { id: created.id, unique: created.unique_id });
    if is_default {
        route.route_through(&frame, session).page_world = context;
    } else if created.name == WORLD {
        route.route_through(&frame, session).isolated = context;
    } else if created.origin.starts_with("chrome-extension:") {
        route.route_through(&frame, session).extension_world = context;
    }
}
