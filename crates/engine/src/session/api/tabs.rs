//! Listing, opening, selecting and closing tabs. None of it waits on a page's script for long.

use std::sync::Arc;

use tabwire_refs::TabKey;

use crate::{
    session::{
        browser::{Browser, TabSlot},
        lifecycle::Session,
    },
    types::{Call, Code, Error, LoadState, Outcome, Result, TabId, Tabs},
};

impl Session {
    /// The tab's mutex and the data that it keeps between calls. This also drops the slots and refs of closed tabs.
    pub(crate) fn slot(&self, browser: &Browser, tab: TabId) -> Arc<TabSlot> {
        self.forget_closed_tabs(browser);
        Arc::clone(browser.slots.lock().entry(tab).or_default())
    }

    /// The tab for a call that names none. A batch stays in its tab even if another call selects a different one.
    pub(crate) async fn selected_for(&self, browser: &Browser, call: &Call, is_fresh_start: bool) -> Result<TabId> {
        match self.sequences.selected(call).map(|tab| browser.check_open(tab)) {
            Some(Ok(tab)) => return Ok(tab),
            Some(Err(gone)) if !is_fresh_start => return Err(gone),
            _ => {}
        }
        let tab = browser.tab_for(is_fresh_start).await?;
        self.sequences.select(call, tab);
        Ok(tab)
    }

    pub(crate) fn forget_closed_tabs(&self, browser: &Browser) {
        for (closed, _) in browser.slots.lock().extract_if(|tab, _| browser.check_open(*tab).is_err()) {
            self.common.refs.lock().close_tab(TabKey(closed.0));
        }
    }

    /// The open tabs.
    pub async fn tabs(&self, call: &Call) -> Result<Tabs> {
        let browser = call.bound(self.browser(call, false)).await?;
        let tabs = browser.list_tabs().await;
        let notes = browser.driver.state().lock().take_left_out(None);
        Ok(Tabs { tabs, outcome: Outcome { notes, ..Outcome::default() } })
    }

    /// Opens a tab and selects it.
    pub async fn tab_new(&self, url: Option<&str>, call: &Call) -> Result<Tabs> {
        url.map(|url| self.address(url)).transpose()?;
        let was_running = self.running().is_some_and(|browser| !browser.is_lost());
        let browser = call.bound(self.browser(call, true)).await?;
        let limit = self.config().max_tabs;
        if !browser.driver.state().lock().has_room_for_tab(limit) {
            return Err(Error::new(Code::LimitExceeded, format!("the limit of {limit} open tabs is reached"))
                .hint("close one with tab_close, or use open in a tab that is there"));
        }
        // A browser that was launched for this call already has an empty tab, which is used instead of a second one.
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
        browser.select(self.on_browser(&browser, call, self.reach(&browser, tab, call)).await?);
        self.sequences.select(call, tab);
        // Which tab is in front of their everyday browser is the user's choice alone.
        if !browser.lease.is_everyday {
            self.on_browser(&browser, call, browser.driver.bring_to_front(tab)).await?;
        }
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
        self.live_view.await_hand_back(call).await?;
        let browser = call.bound(self.browser(call, false)).await?;
        self.on_browser(&browser, call, async {
            let tab = match tab.or(call.tab) {
                Some(tab) => tab,
                None => self.selected_for(&browser, call, false).await?,
            };
            if browser.lease.is_everyday && browser.list_tabs().await.iter().any(|it| it.id == tab && it.foreign) {
                return Err(Error::new(Code::NotPermitted, format!("tab {tab} is the user's own"))
                    .hint("leave it open, or ask the user to close it"));
            }
            self.reach(&browser, tab, call).await?;
            // A browser exits when its last tab closes, so an empty tab is opened first.
            if browser.driver.state().lock().tabs.values().filter(|tab| !tab.surplus).count() == 1 {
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
