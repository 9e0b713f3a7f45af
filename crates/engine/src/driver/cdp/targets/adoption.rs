//! Decides which tabs of a shared browser are ours, and adopts the pages that existed before we connected.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use tabwire_cdp_wire::{
    client::{Connection, SessionId},
    protocol::{page, runtime, target},
};
use tabwire_providers::Tenancy;
use tokio::time::Instant;

use crate::{
    driver::{
        capabilities::UserTabs,
        cdp::{
            client::{Cdp, Shared},
            failures::{failure, unless_gone},
            network::fetch::HELPER_TAB_URL,
        },
        script::NAMESPACE,
        state::BrowserState,
        traits::Driver,
    },
    types::{Code, Error, LIVE_VIEW_PATH, Result, TabId, TabInfo, session_lost, tab_gone},
};

/// Limits the wait for frame trees, because a page that is busy or shows a dialog does not reply.
const SURVEY_TIMEOUT: Duration = Duration::from_secs(5);
/// A link that is clicked with a modifier key opens a tab that reports no opener. Such a tab is attributed to a page
/// that asked for a window at most this long before.
pub(crate) const OPENERLESS_WITHIN: Duration = Duration::from_millis(500);

/// Who owns a target that the browser has announced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Claim {
    Ours,
    /// A tab that is already in the browser state from before a reconnect.
    Known(TabId),
    /// A user tab that a call has named, or a tab that such a tab opened.
    UserTab,
    NotOurs,
}

fn is_tab(info: &target::TargetInfo) -> bool {
    info.kind == "page" && info.subtype.is_none() && !info.url.starts_with("devtools:")
}

fn tab_of(state: &BrowserState, target: &str) -> Option<TabId> {
    state.tabs.iter().find(|(_, tab)| tab.main.id == target).map(|(id, _)| *id)
}

impl Shared {
    /// Decides who owns a target that was announced on the browser session.
    pub(crate) fn claim(&self, attached: &target::AttachedToTarget) -> Claim {
        let info = &attached.target_info;
        let mut routes = self.routes.lock();
        let mut state = self.state.lock();
        if info.kind == "page" && !is_tab(info) {
            return Claim::NotOurs;
        }
        let is_wanted = routes.wanted.remove(&info.target_id);
        if let Some(tab) = tab_of(&state, &info.target_id) {
            return if routes.tabs.contains_key(&tab) { Claim::NotOurs } else { Claim::Known(tab) };
        }
        let opener = info.opener_id.as_ref().and_then(|opener| state.tabs.get(&tab_of(&state, opener)?));
        match self.capabilities.tenancy {
            Tenancy::Whole => Claim::Ours,
            Tenancy::Context if info.browser_context_id.as_ref() == self.context.get() => Claim::Ours,
            Tenancy::Context => Claim::NotOurs,
            _ if is_wanted && routes.user_tabs.contains_key(&info.target_id) => Claim::UserTab,
            _ if is_wanted || info.url == *HELPER_TAB_URL => Claim::Ours,
            _ if opener.is_some_and(|opener| !opener.is_user_tab) => Claim::Ours,
            _ if opener.is_some() && attached.waiting_for_debugger => Claim::UserTab,
            _ if info.opener_id.is_none() && attached.waiting_for_debugger => {
                let is_expected = |asked: &mut Instant| asked.elapsed() < OPENERLESS_WITHIN;
                let mut tabs = state.tabs.values_mut();
                match tabs.find_map(|tab| tab.awaits_openerless.take_if(is_expected).map(|_| tab.is_user_tab)) {
                    Some(true) => Claim::UserTab,
                    Some(false) => Claim::Ours,
                    None => Claim::NotOurs,
                }
            }
            _ => Claim::NotOurs,
        }
    }

    /// Fetches a session's frame tree and adds its documents to the state. No event announces the documents that
    /// existed before we attached.
    pub(crate) fn survey(self: &Arc<Self>, connection: &Connection, session: &SessionId, id: TabId, is_known: bool) {
        let (asked, tree) = (Instant::now(), connection.send(Some(session), &page::GetFrameTree::new()));
        self.state.tab(id, |tab| tab.unsurveyed += 1);
        let (shared, connection, session) = (Arc::clone(self), connection.clone(), session.clone());
        tokio::spawn(async move {
            let tree = tree.await;
            if connection.is_closed() {
                return;
            }
            let routes = &mut *shared.routes.lock();
            shared.state.update(|state| {
                let (tab, route) = state.tabs.get_mut(&id).zip(routes.tabs.get_mut(&id))?;
                tab.unsurveyed = tab.unsurveyed.saturating_sub(1);
                let mut open = vec![tree.ok()?.frame_tree];
                while let Some(page::FrameTree { frame: found, child_frames, .. }) = open.pop() {
                    open.extend(child_frames.into_iter().flatten());
                    let frame_id = found.id.clone();
                    let contexts = route.route_through(&frame_id, &session).clone();
                    let script = match tab.frame_mut(&frame_id) {
                        Some(frame) if frame.moved.is_some_and(|moved| moved >= asked) => None,
                        Some(frame) if frame.committed.is_none() && matches!(&*found.url, "" | ":" | "about:blank") => {
                            None
                        }
                        Some(frame) if frame.loader == found.loader_id => {
                            frame.url = found.url + found.url_fragment.as_deref().unwrap_or_default();
                            // A call that was cut off by the disconnect may have left its hit-target check active, so
                            // this clears it.
                            contexts.isolated.map(|world| (format!("{NAMESPACE}.checkHit(); 0"), world))
                        }
                        _ => {
                            // `commit` drops the routes of child frames. Their execution contexts have already been
                            // announced and will not be again, so the routes are restored.
                            let announced = route.frames.clone();
                            shared.commit(tab, route, &session, found);
                            route.frames = announced;
                            let frame = tab.frame_mut(&frame_id)?;
                            (frame.parsed, frame.loaded) = (Some(asked), true);
                            contexts
                                .page_world
                                .filter(|_| is_known)
                                .map(|world| (shared.scripts.page_world.clone(), world))
                        }
                    };
                    if let Some((script, world)) = script {
                        drop(
                            connection
                                .send(Some(&session), &runtime::Evaluate::new(script).unique_context_id(world.unique)),
                        );
                    }
                }
                Some(())
            });
        });
    }
}

impl Cdp {
    pub(crate) async fn surveyed(&self) {
        let is_done = |state: &BrowserState| state.ended || state.tabs.values().all(|tab| tab.unsurveyed == 0);
        self.state().holds_by(Instant::now() + SURVEY_TIMEOUT, is_done).await;
    }

    /// After a reconnect, removes the tabs and frames that the browser has not announced again.
    #[cfg(feature = "attach")]
    pub(crate) fn reconcile_tabs(&self) {
        let routes = &mut *self.shared.routes.lock();
        self.state().update(|state| {
            for id in state.tabs.keys().copied().collect::<Vec<_>>() {
                match state.tabs.get_mut(&id).zip(routes.tabs.get_mut(&id)) {
                    Some((tab, route)) if tab.unsurveyed == 0 => {
                        let gone: Vec<_> =
                            tab.frames.keys().filter(|it| !route.frames.contains_key(*it)).cloned().collect();
                        gone.iter().for_each(|frame| super::frames::remove(tab, route, frame));
                    }
                    Some(_) => {}
                    None => state.remove_tab(id),
                }
            }
        });
    }

    pub(crate) async fn open_tab(&self) -> Result<TabId> {
        let created = self.connection.send(None, &self.create_target("about:blank"));
        let (shared, connection) = (Arc::clone(&self.shared), self.connection.clone());
        // A separate task awaits the reply, so that the tab is claimed as ours even if the caller has been cancelled.
        let claimed = tokio::spawn(async move {
            let target = created.await.map_err(failure::<target::CreateTarget>)?.target_id;
            let is_claimed = tab_of(&shared.state.lock(), &target).is_some();
            // In a shared browser the tab was announced before we knew its id, so we detached from it and must attach
            // again. Under a policy it was not announced at all.
            if !is_claimed && attach(&shared, &connection, &target).await.is_err() && !connection.is_closed() {
                drop(connection.send(None, &target::CloseTarget::new(&target)));
                return Err(Error::new(Code::LaunchFailed, "the browser lets no program drive its tabs").hint(
                    "a policy such as DeveloperToolsAvailability forbids it: ask the administrator, or use another browser",
                ));
            }
            Ok::<_, Error>(target)
        });
        let target = claimed.await.map_err(|_| session_lost())??;
        self.state()
            .until(|state| tab_of(state, &target).map(Ok).or_else(|| state.ended.then(|| Err(session_lost()))))
            .await
    }
}

async fn attach(shared: &Shared, connection: &Connection, target: &str) -> Result<()> {
    shared.routes.lock().wanted.insert(target.to_owned());
    let reply = connection.send(None, &target::AttachToTarget::new(target).flatten(true)).await;
    unless_gone::<target::AttachToTarget>(reply).map(drop)
}

#[async_trait]
impl UserTabs for Cdp {
    async fn list_user_tabs(&self) -> Result<Vec<TabInfo>> {
        if self.shared.capabilities.tenancy != Tenancy::Guest {
            return Ok(Vec::new());
        }
        let mut targets = self.ask_browser(&target::GetTargets::new()).await?.target_infos;
        let mut routes = self.shared.routes.lock();
        routes.user_tabs.retain(|known, _| targets.iter().any(|info| info.target_id == *known));
        let state = self.state().lock();
        targets.retain(|info| is_tab(info) && info.url != *HELPER_TAB_URL && tab_of(&state, &info.target_id).is_none());
        // The address of a live view is the person's key to it, whichever session it shows.
        targets.retain(|info| !routes.wanted.contains(&info.target_id) && !info.url.contains(LIVE_VIEW_PATH));
        let describe = |info: target::TargetInfo| TabInfo {
            id: *routes.user_tabs.entry(info.target_id).or_insert_with(|| self.state().ids.tab()),
            url: info.url,
            title: info.title,
            selected: false,
            responsive: true,
            crashed: false,
            pending_dialog: None,
            foreign: true,
        };
        Ok(targets.into_iter().map(describe).collect())
    }

    async fn find_user_tab(&self, tab: TabId) -> Result<(String, String)> {
        let url = self.list_user_tabs().await?.into_iter().find(|info| info.id == tab).map(|info| info.url);
        let target = self.shared.routes.lock().user_tabs.iter().find(|(_, id)| **id == tab).map(|(id, _)| id.clone());
        target.zip(url).ok_or_else(|| tab_gone(tab))
    }

    async fn adopt_user_tab(&self, target: &str) -> Result<()> {
        attach(&self.shared, &self.connection, target).await?;
        self.surveyed().await;
        Ok(())
    }
}
