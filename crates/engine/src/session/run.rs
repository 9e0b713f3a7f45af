//! Runs an action on a page: finds its tab, waits for its turn, and checks the guards.

use std::sync::Arc;

use super::{
    browser::{Browser, TabSlot},
    lifecycle::Session,
    sequence::Turn,
};
use crate::{
    page::Page,
    types::{Call, Result, TabId},
};

/// One call's hold on a tab.
pub(super) struct Visit<'a> {
    pub(crate) session: &'a Session,
    pub(crate) call: &'a Call,
    pub(crate) browser: Arc<Browser>,
    pub(crate) slot: Arc<TabSlot>,
    pub(crate) tab: TabId,
}

impl Visit<'_> {
    pub(crate) async fn turn(&self) -> Result<Turn> {
        self.call.waiting_for(format!("an earlier call on tab {}", self.tab));
        let turn = self.session.sequences.take_turn(self.call, self.tab, &self.slot);
        let turn = self.call.bound(async { Ok(turn.await) }).await?;
        self.call.waiting_for("");
        Ok(turn)
    }

    pub(crate) fn page(&self) -> Page<'_> {
        let is_selected = self.browser.selected() == Some(self.tab);
        Page::new(&*self.browser.driver, &self.session.common, &self.slot.memory, (self.tab, is_selected), self.call)
    }

    /// A page can move itself, and a fence can be narrowed round it.
    pub(crate) fn check_place(&self) -> Result<()> {
        let Some(url) = self.browser.driver.state().tab(self.tab, |tab| tab.main.url.clone()) else { return Ok(()) };
        self.session.config().guards.check_page(&url, &self.session.lifecycle.lock().fence)
    }

    pub(crate) fn check_guarded(&self) -> Result<()> {
        self.browser.driver.state().tab(self.tab, |tab| tab.unguarded.clone()).flatten().map_or(Ok(()), Err)
    }

    /// Gives nothing of a page that may not be used, neither before `verb` nor after it.
    pub(crate) async fn guarded<T>(&self, verb: impl Future<Output = Result<T>>, is_way_out: bool) -> Result<T> {
        self.check_guarded()?;
        if !is_way_out {
            self.check_place()?;
        }
        let was_open = self.browser.check_open(self.tab).is_ok();
        let result = verb.await;
        // A result without an `Outcome`, such as a snapshot, has not taken these.
        let left_out = self.browser.driver.state().lock().take_left_out(Some(self.tab));
        left_out.into_iter().for_each(|note| self.call.log().note(note));
        if was_open && self.browser.check_open(self.tab).is_err() {
            self.session.sequences.note_closed(self.call, self.tab);
        }
        self.check_guarded()?;
        match self.check_place() {
            Err(mut refusal) if result.is_ok() || !is_way_out => {
                refusal.input_sent = self.call.input_sent().then_some(true);
                Err(refusal)
            }
            _ => result,
        }
    }
}

/// Runs `$verb` on a page once it is this call's turn. A macro, since the future of an async closure cannot be named `Send`.
macro_rules! on_page {
    ($visit:expr, $page:ident => $verb:expr) => {
        on_page!($visit, $page => $verb, is_way_out: false)
    };
    ($visit:expr, $page:ident => $verb:expr, is_way_out: $is_way_out:literal) => {{
        loop {
            let visit = $visit.await?;
            let result = {
                // The page is dropped first, so that it frees its objects before the next call makes any.
                let _turn = visit.turn().await?;
                let $page = visit.page();
                visit.guarded(Box::pin($verb), $is_way_out).await
            };
            match result {
                Ok(result) => break Ok(result),
                // Only a verb that a dropped link kept from sending anything comes round again.
                Err(error) => visit.session.recover(&visit.browser, visit.tab, visit.call, error).await?,
            }
        }
    }};
}
pub(super) use on_page;
