//! Listing, opening, selecting and closing tabs. None of it waits on a page's script for long.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use tabwire_providers::Tenancy;
use tabwire_refs::TabKey;
use tokio::time::Instant;

use super::{Browser, Session, Slot};
use crate::{
    Call, Code, Error, LoadState, Outcome, Result, TabId, TabInfo, Tabs,
    driver::{cdp::seat::Seat, console::shortened, tab_gone},
};

/// A tab that does not answer in this time is listed as not responsive.
const TAB_PATIENCE: Duration = Duration::from_secs(1);
/// A browser that was launched with a tab announces it this soon.
const FIRST_TAB_PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_TITLE: usize = 200;

impl Browser {
    pub(super) async fn adopt_first_tab(&self) -> Result<()> {
        let board = self.driver.board();
        let is_launching = |seat: Seat| seat.is_local && seat.tenancy == Tenancy::Whole;
        if self.driver.devtools().is_ok_and(|cdp| is_launching(cdp.seat())) {
            board.holds_by(Instant::now() + FIRST_TAB_PATIENCE, |facts| facts.ended || !facts.tabs.is_empty()).await;
        }
        let with_page = {
            let mut facts = board.facts();
            facts.opened.clear();
            facts.tabs.iter().find(|(_, tab)| tab.url().starts_with("http")).map(|(id, _)| *id)
        };
        with_page.into_iter().for_each(|tab| self.select(tab));
        let Some(tab) = self.selected() else { return self.selected_or_new().await.map(drop) };
        if with_page.is_none() {
            self.driver.ping(Some(tab)).await?;
        }
        Ok(())
    }

    /// An empty tab that has taken its set-up. On a busy machine, a navigation could overtake that and go unheard.
    async fn new_tab(&self) -> Result<TabId> {
        let tab = self.driver.new_tab().await?;
        self.driver.ping(Some(tab)).await.map(|()| tab)
    }

    /// The tab that was selected last of those still open, or else any of ours.
    pub(super) fn selected(&self) -> Option<TabId> {
        let mut selection = self.selection.lock();
        let facts = self.driver.board().facts();
        selection.retain(|tab| facts.tabs.contains_key(tab));
        if selection.is_empty() {
            selection.extend(facts.tabs.iter().find(|(_, tab)| !tab.foreign && !tab.surplus).map(|(id, _)| id));
        }
        selection.last().copied()
    }

    fn select(&self, tab: TabId) {
        let mut selection = self.selection.lock();
        selection.retain(|other| *other != tab);
        selection.push(tab);
    }

    /// The selected tab. If it has closed itself and no result has said so, only `is_fresh_start` may go on in another.
    pub(super) async fn tab_for(&self, is_fresh_start: bool) -> Result<TabId> {
        let wanted = self.selection.lock().last().copied();
        let is_unannounced =
            |tab: &TabId| self.driver.board().facts().closed.extract_if(.., |closed| closed.id == *tab).count() > 0;
        let Some(closed) = wanted.filter(|tab| !is_fresh_start && is_unannounced(tab)) else {
            return self.selected_or_new().await;
        };
        let now = self.selected().map_or("no tab is left".to_owned(), |tab| format!("{tab} is selected now"));
        Err(Error::new(Code::TabNotFound, format!("tab {closed} has closed itself; {now}")))
    }

    async fn selected_or_new(&self) -> Result<TabId> {
        if let Some(tab) = self.selected() {
            return Ok(tab);
        }
        let tab = self.new_tab().await?;
        self.select(tab);
        Ok(tab)
    }

    pub(super) fn check_open(&self, tab: TabId) -> Result<TabId> {
        self.driver.board().tab(tab, |_| tab).ok_or_else(|| tab_gone(tab))
    }

    /// The same for a tab that a call names, which may be one of a person's own.
    pub(super) async fn reach(&self, tab: TabId, session: &Session) -> Result<TabId> {
        if let (Err(_), Ok(cdp)) = (self.check_open(tab), self.driver.devtools()) {
            let (target, url) = cdp.stranger(tab).await?;
            // Its page was opened without the guards, so it has to pass them now.
            session.address(&url)?;
            cdp.borrow_tab(&target).await?;
        }
        self.check_open(tab)
    }

    pub(super) async fn is_responsive(&self, tab: TabId) -> bool {
        // A dialog or a slow server holds the answer back, but the page is not to blame.
        match self
            .driver
            .board()
            .tab(tab, |tab| (tab.crashed, tab.pending_dialog.is_some() || tab.main.is_navigating()))
        {
            None | Some((true, _)) => false,
            Some((_, is_held)) => is_held || self.answers(Some(tab), TAB_PATIENCE).await,
        }
    }

    pub(super) async fn list_tabs(&self) -> Vec<TabInfo> {
        let selected = self.selected();
        let ids: Vec<_> =
            self.driver.board().facts().tabs.iter().filter(|(_, tab)| !tab.surplus).map(|(id, _)| *id).collect();
        let responsive = join_all(ids.iter().map(|tab| self.is_responsive(*tab))).await;
        let _ = tokio::time::timeout(TAB_PATIENCE, self.driver.refresh_titles()).await;
        let mut strangers = Vec::new();
        if let Ok(cdp) = self.driver.devtools()
            && let Ok(Ok(listed)) = tokio::time::timeout(TAB_PATIENCE, cdp.strangers()).await
        {
            strangers = listed;
        }
        let mut facts = self.driver.board().facts();
        facts.note_listed(&ids);
        let describe = |(id, responsive)| {
            let tab = facts.tabs.get(&id)?;
            Some(TabInfo {
                id,
                url: tab.url().to_owned(),
                title: shortened(&tab.title, LONGEST_TITLE),
                selected: selected == Some(id),
                responsive,
                crashed: tab.crashed,
                foreign: tab.foreign,
                pending_dialog: tab.pending_dialog.clone(),
            })
        };
        let mut tabs: Vec<_> = ids.into_iter().zip(responsive).filter_map(describe).chain(strangers).collect();
        tabs.sort_by_key(|tab| tab.id);
        tabs
    }
}

impl Session {
    /// What the tab keeps from call to call. Tabs that have closed lose theirs, and their refs.
    pub(super) fn slot(&self, browser: &Browser, tab: TabId) -> Arc<Slot> {
        self.forget_closed_tabs(browser);
        Arc::clone(browser.slots.lock().entry(tab).or_default())
    }

    /// The tab for a call that names none. The steps of a batch keep theirs when another call selects another.
    pub(super) async fn selected_for(&self, browser: &Browser, call: &Call, is_fresh_start: bool) -> Result<TabId> {
        match self.sequences.selected(call).map(|tab| browser.check_open(tab)) {
            Some(Ok(tab)) => return Ok(tab),
            Some(Err(gone)) if !is_fresh_start => return Err(gone),
            _ => {}
        }
        let tab = browser.tab_for(is_fresh_start).await?;
        self.sequences.select(call, tab);
        Ok(tab)
    }

    pub(super) fn forget_closed_tabs(&self, browser: &Browser) {
        for (closed, _) in browser.slots.lock().extract_if(|tab, _| browser.check_open(*tab).is_err()) {
            self.common.refs.lock().close_tab(TabKey(closed.0));
        }
    }

    /// The open tabs.
    pub async fn tabs(&self, call: &Call) -> Result<Tabs> {
        let browser = call.bound(self.browser(call, false)).await?;
        let tabs = browser.list_tabs().await;
        let notes = browser.driver.board().facts().take_left_out(None);
        Ok(Tabs { tabs, outcome: Outcome { notes, ..Outcome::default() } })
    }

    /// Opens a tab and selects it.
    pub async fn tab_new(&self, url: Option<&str>, call: &Call) -> Result<Tabs> {
        url.map(|url| self.address(url)).transpose()?;
        let was_running = self.running().is_some_and(|browser| !browser.is_lost());
        let browser = call.bound(self.browser(call, true)).await?;
        let limit = self.config().max_tabs;
        if !browser.driver.board().facts().has_room_for_tab(limit) {
            return Err(Error::new(Code::LimitExceeded, format!("the limit of {limit} open tabs is reached"))
                .hint("close one with tab_close, or use open in a tab that is there"));
        }
        // A browser that was started for this has an empty tab already.
        let tab = if was_running {
            self.on_browser(&browser, call, browser.new_tab()).await?
        } else {
            browser.tab_for(true).await?
        };
        browser.select(tab);
        self.sequences.select(call, tab);
        let outcome = match url {
            Some(url) => self.open_in(Some(tab), url, LoadState::Settled, call).await.map_err(|mut error| {
                error.message += &format!("; the new tab {tab} is open and selected");
                error
            })?,
            None => Outcome::default(),
        };
        Ok(Tabs { tabs: browser.list_tabs().await, outcome: Outcome { tab_id: Some(tab), ..outcome } })
    }

    /// Selects a tab, and shows what has changed in it since the caller last saw it.
    pub async fn tab_select(&self, tab: TabId, call: &Call) -> Result<Tabs> {
        let browser = call.bound(self.browser(call, false)).await?;
        browser.select(self.on_browser(&browser, call, browser.reach(tab, self)).await?);
        self.sequences.select(call, tab);
        self.on_browser(&browser, call, browser.driver.bring_to_front(tab)).await?;
        *browser.latest.lock() = Some((tab, call.folders.clone()));
        let tabs = browser.list_tabs().await;
        let is_free = tabs.iter().any(|info| info.id == tab && info.responsive)
            && self.slot(&browser, tab).turn.try_lock().is_ok();
        let outcome = if is_free && call.wants_changes {
            self.catch_up(tab, None, call).await.unwrap_or_default()
        } else {
            Outcome::default()
        };
        Ok(Tabs { tabs, outcome })
    }

    /// Closes a tab, by default the selected one, whatever its page is doing.
    pub async fn tab_close(&self, tab: Option<TabId>, call: &Call) -> Result<Tabs> {
        let browser = call.bound(self.browser(call, false)).await?;
        self.on_browser(&browser, call, async {
            let tab = match tab.or(call.tab) {
                Some(tab) => browser.reach(tab, self).await?,
                None => self.selected_for(&browser, call, false).await?,
            };
            // A browser ends with its last tab.
            if browser.driver.board().facts().tabs.values().filter(|tab| !tab.surplus).count() == 1 {
                browser.new_tab().await?;
            }
            call.waiting_for(format!("tab {tab} to close"));
            browser.driver.close_tab(tab).await?;
            self.sequences.note_closed(call, tab);
            if browser.has_ended() { Err(browser.lost()) } else { Ok(()) }
        })
        .await?;
        self.forget_closed_tabs(&browser);
        self.tabs(call).await
    }
}
