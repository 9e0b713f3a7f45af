//! Waits for a navigation to reach a stage.

use std::time::Duration;

use tokio::time::Instant;

use super::{
    settle::{SIDE_TIMEOUT, START_TIMEOUT, WORK_TIMEOUT, is_about_to_leave},
    waiter::Waiter,
};
use crate::{
    driver::state::{RequestKind, Tab},
    types::{LoadState, Result},
};

const NETWORK_IDLE: Duration = Duration::from_millis(500);

impl Waiter<'_> {
    pub(crate) async fn await_load_state(&self, state: LoadState) -> Result<()> {
        self.await_commit().await?;
        let (what, reached): (_, fn(&Tab) -> bool) = match state {
            LoadState::Commit | LoadState::Settled => return Ok(()),
            LoadState::DomContentLoaded => ("the document to be parsed", |tab| tab.main.parsed.is_some()),
            LoadState::Load | LoadState::NetworkIdle => ("the load event", |tab| tab.main.loaded),
        };
        self.tab.call.waiting_for(what);
        if !self.tab.holds_by(self.tab.call.last_moment(), reached).await {
            return Err(self.tab.call.timed_out());
        }
        if state == LoadState::NetworkIdle { self.await_network_idle().await } else { Ok(()) }
    }

    async fn await_network_idle(&self) -> Result<()> {
        loop {
            self.tab.call.waiting_for("the network to go idle");
            let is_busy = |tab: &Tab| {
                tab.requests.iter().any(|request| request.ended.is_none() && request.kind != RequestKind::Aside)
            };
            if !self.tab.holds_by(self.tab.call.last_moment(), |tab| !is_busy(tab)).await {
                return Err(self.tab.call.timed_out());
            }
            let last_end = |tab: &Tab| tab.requests.iter().filter_map(|request| request.ended).max();
            let ended = self.tab.state(|tab| last_end(tab))?;
            let idle_at = ended.unwrap_or_else(Instant::now) + NETWORK_IDLE;
            if !self.tab.holds_by(idle_at, |tab| is_busy(tab) || last_end(tab) != ended).await {
                return Ok(());
            }
        }
    }

    /// Waits until the tab is not on its way to another document.
    pub(crate) async fn await_commit(&self) -> Result<()> {
        while let Some((url, is_started, since)) = self.tab.state(|tab| {
            let leaving = tab.main.leaving.as_ref().filter(|_| is_about_to_leave(&tab.main))?;
            Some((leaving.url.clone(), tab.main.is_navigating(), leaving.since))
        })? {
            self.tab.call.waiting_for(format!("an answer from {url}"));
            let deadline = if is_started { self.tab.call.last_moment() } else { since + START_TIMEOUT };
            let moved_on = self
                .tab
                .holds_by(deadline, |tab| tab.main.leaving.as_ref().is_none_or(|leaving| leaving.since != since));
            if !moved_on.await && is_started {
                return Err(self.tab.call.timed_out());
            }
        }
        Ok(())
    }

    /// Gives a page that has only just arrived a moment to be parsed, so that it is not read as empty.
    pub(crate) async fn await_parsing(&self) -> Result<()> {
        if let Some(committed) = self.tab.state(|tab| tab.main.committed)? {
            let limit = (committed + SIDE_TIMEOUT).min(self.tab.call.last_moment());
            self.tab.holds_by(limit, |tab| tab.main.parsed.is_some()).await;
        }
        Ok(())
    }

    /// Waits for a usable document. False if a new one has not finished loading.
    pub(super) async fn await_document(&self, since: Instant) -> Result<bool> {
        self.await_commit().await?;
        let (document, committed) = self.tab.state(|tab| (tab.main.document, tab.main.committed))?;
        let Some(committed) = committed.filter(|at| *at >= since) else { return Ok(true) };
        self.tab.call.waiting_for("the page to load");
        let is_replaced = |tab: &Tab| tab.main.document != document || tab.main.is_navigating();
        let is_loaded = |tab: &Tab| tab.main.loaded && tab.unsurveyed == 0;
        let limit = |at: Instant| at.min(self.tab.call.last_moment());
        self.tab.holds_by(limit(committed + WORK_TIMEOUT), |tab| tab.main.parsed.is_some() || is_replaced(tab)).await;
        let Some(parsed) = self.tab.state(|tab| tab.main.parsed)? else { return Ok(false) };
        Ok(self.tab.holds_by(limit(parsed + SIDE_TIMEOUT), |tab| is_loaded(tab) || is_replaced(tab)).await)
    }
}
