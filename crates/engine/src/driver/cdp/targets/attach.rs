//! Sets up new tabs, frames and workers while they are paused, and removes them when they detach.

use std::{sync::Arc, time::Duration};

use tabwire_cdp_wire::{
    client::{Connection, SessionId},
    protocol::{emulation, inspector, log, page, runtime, target},
};
use tokio::time::Instant;

use super::{
    adoption::{Claim, OPENERLESS_WITHIN},
    prompts,
};
use crate::{
    driver::{
        cdp::{
            client::Shared,
            network::fetch::HELPER_TAB_URL,
            page::calls::WORLD,
            state::{HelperTab, SessionRoute, TabRoute, TargetKind},
        },
        script::NAMESPACE,
        state::{BrowserState, Frame, Tab},
    },
    types::TabId,
};
use tabwire_cdp_wire::protocol::web_mcp;

/// How long we wait before repeating a request to close a tab. The browser can lose the request while the tab's first
/// page is committing.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Builds the command that attaches to new targets of these kinds and pauses them until we have set them up.
pub(crate) fn auto_attach(kinds: &[&str]) -> target::SetAutoAttach {
    let filter = kinds.iter().map(|kind| target::FilterEntry::new().kind(*kind)).collect::<Vec<_>>();
    target::SetAutoAttach::new(true, true).flatten(true).filter(filter)
}

impl Shared {
    pub(crate) fn attach(
        self: &Arc<Self>,
        connection: &Connection,
        parent: Option<&SessionId>,
        attached: target::AttachedToTarget,
    ) {
        let claim = if parent.is_some() { Claim::Ours } else { self.claim(&attached) };
        let session = SessionId::from(attached.session_id.as_str());
        if claim != Claim::NotOurs {
            self.set_up(connection, parent, attached, claim);
        }
        // The set-up commands are not awaited, because a paused target answers some of them only after it resumes.
        drop(connection.send(Some(&session), &runtime::RunIfWaitingForDebugger::new()));
        if claim == Claim::NotOurs {
            drop(connection.send(None, &target::DetachFromTarget::new().session_id(session.as_str())));
        }
    }

    fn set_up(
        self: &Arc<Self>,
        connection: &Connection,
        parent: Option<&SessionId>,
        attached: target::AttachedToTarget,
        claim: Claim,
    ) {
        let (session, info) = (SessionId::from(attached.session_id), attached.target_info);
        let mut tab = parent.and_then(|parent| self.routes.lock().tab_of(parent));
        let is_known = matches!(claim, Claim::Known(_))
            || (!attached.waiting_for_debugger
                && tab.and_then(|tab| self.state.tab(tab, |tab| tab.frames.contains_key(&info.target_id)))
                    == Some(true)
                && tab.is_some_and(|tab| self.routes.lock().tabs.get(&tab).is_some_and(|route| route.is_restored)));
        // A tab without an opener is reported as waiting for the debugger, but its first page may have loaded already.
        let is_held = attached.waiting_for_debugger && (info.kind != "page" || info.opener_id.is_some());
        let has_documents = is_known || (!is_held && info.url != "about:blank");
        let kind = match &*info.kind {
            "page" if info.url == *HELPER_TAB_URL => {
                let helper_tab = HelperTab { session: session.clone(), responses: None, blocked_host: None };
                self.routes.lock().helper_tabs.insert(info.target_id, helper_tab);
                TargetKind::HelperTab
            }
            "page" => {
                // The tabs that we create have no opener and start blank, so any other new tab is a pop-up.
                let is_pop_up =
                    attached.waiting_for_debugger && (info.opener_id.is_some() || info.url != "about:blank");

                if is_pop_up {
                    self.restore_front_tab(connection);
                }
                let opener = self.opener_of(info.opener_id.as_deref(), is_pop_up);
                let id = self.add_tab(&session, info.target_id.clone(), opener, claim, is_pop_up);
                match claim {
                    Claim::Ours => self.inherit_emulation(id, info.opener_id.as_deref()),
                    Claim::Known(_) => self.resume_screencast(connection, &session, id),
                    _ => {}
                }
                // This also closes a surplus tab that was left over when an earlier connection dropped.
                if self.state.tab(id, |tab| tab.surplus) == Some(true) {
                    tokio::spawn(Arc::clone(self).close_surplus(connection.clone(), id, info.target_id));
                }
                self.state.tab(id, |tab| tab.expects_page = info.url.is_empty());
                tab = Some(id);
                TargetKind::Page
            }
            "iframe" if parent.is_some_and(|parent| self.add_frame(parent, &session, info.clone())) => {
                TargetKind::Frame
            }
            "worker" | "worklet" | "service_worker" | "shared_worker" => {
                self.routes.lock().workers.insert(session.clone(), tab);
                // A worker can start workers.
                drop(connection.send(Some(&session), &auto_attach(&["worker"])));
                if tab.is_some() { TargetKind::Worker } else { TargetKind::SharedWorker }
            }
            _ => return,
        };
        if let (Some(tab), TargetKind::Page | TargetKind::Frame) = (tab, kind) {
            if self.state.tab(tab, |tab| tab.is_user_tab) == Some(false) {
                self.take_over(connection, &session, kind);
            }
            self.set_up_documents(connection, &session, is_known);
            if has_documents {
                self.survey(connection, &session, tab, is_known);
            }
        }
        self.watch_traffic(connection, &session, kind, tab);
        self.guard_target(connection, &session, kind);
        self.emulate_in_target(connection, &session, kind, tab);
        let is_own_tab = tab.and_then(|tab| self.state.tab(tab, |tab| !tab.is_user_tab)) == Some(true);
        if is_own_tab && matches!(kind, TargetKind::Page | TargetKind::Frame) {
            self.add_init_scripts(connection, &session);
        }
    }

    /// Finds a new tab's opener. A link clicked with a modifier key reports none, so the tab that most recently asked
    /// for a window is assumed.
    fn opener_of(&self, named: Option<&str>, is_pop_up: bool) -> Option<TabId> {
        let state = self.state.lock();
        if let Some(named) = named {
            return state.tab_with_frame(named);
        }
        let asking = state.tabs.iter().filter_map(|(id, tab)| Some((tab.opened_window?, *id)));
        asking.max().filter(|(at, _)| is_pop_up && at.elapsed() < OPENERLESS_WITHIN).map(|(_, id)| id)
    }

    fn add_tab(
        &self,
        session: &SessionId,
        target: String,
        opener: Option<TabId>,
        claim: Claim,
        is_pop_up: bool,
    ) -> TabId {
        let mut routes = self.routes.lock();
        let listed = routes.user_tabs.get(&target).copied();
        let id = match claim {
            Claim::Known(id) => id,
            _ => listed.unwrap_or_else(|| self.state.ids.tab()),
        };
        let mut route = TabRoute::new(session.clone());
        route.route_through(&target, session);
        route.is_restored = claim == Claim::Known(id);
        routes.tabs.insert(id, route);
        routes.sessions.insert(session.clone(), SessionRoute { tab: id, root_frame: target.clone(), stalled: false });
        if claim != Claim::Known(id) {
            let main = Frame::new(target, None, self.state.ids.document());
            self.state.update(|state| {
                if is_pop_up && claim == Claim::Ours && listed.is_none() {
                    state.admit_popup(id, Tab { opener, ..Tab::new(main) }, self.config.max_tabs);
                    return;
                }
                state.tabs.insert(id, Tab { opener, is_user_tab: claim == Claim::UserTab, ..Tab::new(main) });
                state.opened.extend(listed.is_none().then_some(id));
            });
        }
        id
    }

    async fn close_surplus(self: Arc<Self>, connection: Connection, id: TabId, target: String) {
        let is_gone = |state: &BrowserState| !state.tabs.contains_key(&id);
        while !connection.is_closed() {
            drop(connection.send(None, &target::CloseTarget::new(&target)));
            if self.state.holds_by(Instant::now() + CLOSE_TIMEOUT, is_gone).await {
                return;
            }
        }
    }

    fn add_frame(&self, parent: &SessionId, session: &SessionId, info: target::TargetInfo) -> bool {
        let mut routes = self.routes.lock();
        let Some(tab) = routes.sessions.get(parent).map(|route| route.tab) else { return false };
        let Some(route) = routes.tabs.get_mut(&tab) else { return false };
        route.route_through(&info.target_id, session);
        self.state.tab(tab, |tab| {
            let fresh = || Frame::new(info.target_id.clone(), info.parent_frame_id, self.state.ids.document());
            tab.frames.entry(info.target_id.clone()).or_insert_with(fresh);
        });
        routes.sessions.insert(session.clone(), SessionRoute { tab, root_frame: info.target_id, stalled: false });
        true
    }

    /// Applies the overrides that only our own tabs get, because they would disturb a person in a user tab.
    fn take_over(&self, connection: &Connection, session: &SessionId, kind: TargetKind) {
        let session = Some(session);
        if kind == TargetKind::Page {
            let (width, height) = self.config.viewport;
            let metrics = emulation::SetDeviceMetricsOverride::new(width.into(), height.into(), 1.0, false);
            drop(connection.send(session, &metrics));
            // Focus emulation keeps a background tab rendering and focused.
            drop(connection.send(session, &emulation::SetFocusEmulationEnabled::new(true)));
            drop(connection.send(session, &page::SetPrerenderingAllowed::new(false)));
        }
        drop(connection.send(session, &page::SetInterceptFileChooserDialog::new(true)));
        drop(connection.send(session, &page::AddScriptToEvaluateOnNewDocument::new(&self.scripts.pickers)));
    }

    /// Enables the events that we need and registers our scripts. If `is_known`, the current documents got the scripts
    /// before a reconnect, so only future documents run them.
    fn set_up_documents(&self, connection: &Connection, session: &SessionId, is_known: bool) {
        let session = Some(session);
        let on_new_document =
            |source: &str| page::AddScriptToEvaluateOnNewDocument::new(source).run_immediately(!is_known);
        drop(connection.send(session, &page::Enable::new()));
        drop(connection.send(session, &page::SetLifecycleEventsEnabled::new(true)));
        drop(connection.send(session, &runtime::Enable::new()));
        drop(connection.send(session, &on_new_document(&self.scripts.page_world)));
        drop(connection.send(session, &runtime::AddBinding::new(prompts::BINDING).execution_context_name(WORLD)));
        let isolated =
            format!("{}; {NAMESPACE}.guardPrompts({})", self.scripts.isolated, self.state.lock().is_attended);
        drop(connection.send(session, &on_new_document(&isolated).world_name(WORLD)));
        drop(connection.send(session, &log::Enable::new()));
        drop(connection.send(session, &inspector::Enable::new()));
        drop(connection.send(session, &web_mcp::Enable::new()));
        // Chromium pauses workers and worklets regardless of the filter, so we must attach to them to resume them.
        drop(connection.send(session, &auto_attach(&["iframe", "worker", "worklet"])));
    }

    pub(crate) fn detach(&self, session: &SessionId) {
        self.unwatch_traffic(session);
        self.unguard_target(session);
        self.overrides.scripts.lock().copies.remove(session);
        let mut routes = self.routes.lock();
        routes.workers.remove(session);
        routes.helper_tabs.retain(|_, helper_tab| helper_tab.session != *session);
        let Some(SessionRoute { tab, root_frame, .. }) = routes.sessions.remove(session) else { return };
        let Some(route) = routes.tabs.get_mut(&tab) else { return };
        if route.session == *session {
            routes.tabs.remove(&tab);
            routes.sessions.retain(|_, route| route.tab != tab);
            self.state.update(|state| state.remove_tab(tab));
        } else if route.frames.get(&root_frame).is_some_and(|frame| frame.session == *session) {
            // The frame is removed. If it has only moved back into its parent's process, that process announces it
            // again.
            self.state
                .update(|state| state.tabs.get_mut(&tab).map(|tab| super::frames::remove(tab, route, &root_frame)));
        }
    }
}
