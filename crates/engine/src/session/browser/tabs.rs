//! A browser's tabs and their selection. Nothing here waits long for a page's script.

use std::time::Duration;

use futures::future::join_all;
use tabwire_providers::Tenancy;
use tokio::time::Instant;

use super::handle::Browser;
use crate::{
    driver::traits::Capabilities,
    text::shortened,
    types::{Code, Error, Result, TabId, TabInfo, tab_gone},
};

/// A tab that does not answer in this time is listed as not responsive.
const TAB_TIMEOUT: Duration = Duration::from_secs(1);
/// A browser that was launched with a tab announces it this soon.
const FIRST_TAB_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_TITLE_CHARS: usize = 200;

impl Browser {
    pub(crate) async fn adopt_first_tab(&self) -> Result<()> {
        let state = self.driver.state();
        let Capabilities { is_local, tenancy, .. } = self.driver.capabilities();
        if is_local && tenancy == Tenancy::Whole {
            state.holds_by(Instant::now() + FIRST_TAB_TIMEOUT, |state| state.ended || !state.tabs.is_empty()).await;
        }
        let with_page = {
            let mut state = state.lock();
            state.opened.clear();
            state.tabs.iter().find(|(_, tab)| tab.url().starts_with("http")).map(|(id, _)| *id)
        };
        with_page.into_iter().for_each(|tab| self.select(tab));
        let Some(tab) = self.selected() else { return self.selected_or_new().await.map(drop) };
        if with_page.is_none() {
            self.driver.ping(Some(tab)).await?;
        }
        Ok(())
    }

    /// Opens an empty tab and waits until it has processed its set-up commands. On a busy machine, a navigation could
    /// otherwise overtake them, and we would miss its events.
    pub(crate) async fn new_tab(&self) -> Result<TabId> {
        let tab = self.driver.new_tab().await?;
        self.driver.ping(Some(tab)).await.map(|()| tab)
    }

    /// The tab that was selected last of those still open, or else any of ours.
    pub(crate) fn selected(&self) -> Option<TabId> {
        let mut selection = self.selection.lock();
        let state = self.driver.state().lock();
        selection.retain(|tab| state.tabs.contains_key(tab));
        if selection.is_empty() {
            selection.extend(state.tabs.iter().find(|(_, tab)| !tab.is_user_tab && !tab.surplus).map(|(id, _)| id));
        }
        selection.last().copied()
    }

    pub(crate) fn select(&self, tab: TabId) {
        let mut selection = self.selection.lock();
        selection.retain(|other| *other != tab);
        selection.push(tab);
    }

    /// The selected tab. If that tab has closed itself and no result has reported it, this fails rather than act in
    /// another tab, unless `is_fresh_start`.
    pub(crate) async fn tab_for(&self, is_fresh_start: bool) -> Result<TabId> {
        let wanted = self.selection.lock().last().copied();
        let is_unannounced =
            |tab: &TabId| self.driver.state().lock().closed.extract_if(.., |closed| closed.id == *tab).count() > 0;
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

    pub(crate) fn check_open(&self, tab: TabId) -> Result<TabId> {
        self.driver.state().tab(tab, |_| tab).ok_or_else(|| tab_gone(tab))
    }

    pub(crate) async fn is_responsive(&self, tab: TabId) -> bool {
        // A dialog or a pending navigation delays the ping, but does not mean that the page is stuck.
        match self
            .driver
            .state()
            .tab(tab, |tab| (tab.crashed, tab.pending_dialog.is_some() || tab.main.is_navigating()))
        {
            None | Some((true, _)) => false,
            Some((_, is_held)) => is_held || self.answers(Some(tab), TAB_TIMEOUT).await,
        }
    }

    pub(crate) async fn list_tabs(&self) -> Vec<TabInfo> {
        let selected = self.selected();
        let ids: Vec<_> =
            self.driver.state().lock().tabs.iter().filter(|(_, tab)| !tab.surplus).map(|(id, _)| *id).collect();
        let responsive = join_all(ids.iter().map(|tab| self.is_responsive(*tab))).await;
        let _ = tokio::time::timeout(TAB_TIMEOUT, self.driver.refresh_titles()).await;
        let mut user_tabs = Vec::new();
        if let Some(source) = self.driver.user_tabs()
            && let Ok(Ok(listed)) = tokio::time::timeout(TAB_TIMEOUT, source.list_user_tabs()).await
        {
            user_tabs = listed;
        }
        let mut state = self.driver.state().lock();
        state.note_listed(&ids);
        let describe = |(id, responsive)| {
            let tab = state.tabs.get(&id)?;
            Some(TabInfo {
                id,
                url: tab.url().to_owned(),
                title: shortened(&tab.title, MAX_TITLE_CHARS),
                selected: selected == Some(id),
                responsive,
                crashed: tab.crashed,
                foreign: tab.is_user_tab,
                pending_dialog: tab.pending_dialog.clone(),
            })
        };
        let mut tabs: Vec<_> = ids.into_iter().zip(responsive).filter_map(describe).chain(user_tabs).collect();
        tabs.sort_by_key(|tab| tab.id);
        tabs
    }
}
