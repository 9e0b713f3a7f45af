//! The verbs, written once above the driver.
//!
//! Every input verb goes the same way: `locate` names one element, `reach` waits until it would receive the input,
//! `delivery` sends that input once, `settle` waits for what it caused, and `outcome` says what happened.

pub(crate) mod actions;
pub(crate) mod capture;
mod interact;
pub(crate) mod locate;
mod report;
mod run;
mod tab;
pub(crate) mod wait;
mod widgets;

use std::sync::Arc;

use parking_lot::Mutex;
use tabwire_refs::{RefTable, TabKey};
use tabwire_snapshot::{DocumentId, NodeKey};

use crate::{
    driver::{state::Tab, traits::Driver},
    secrets::Masks,
    types::{Call, Config, Result, TabId, tab_gone},
};
use actions::drag;
use capture::{PageCapture, paging};
use run::Trace;

/// One tab, for the length of one call, which must have the tab's turn.
pub(crate) struct Page<'a> {
    driver: &'a dyn Driver,
    config: &'a Config,
    refs: &'a Mutex<RefTable>,
    masks: &'a Mutex<Masks>,
    memory: &'a Mutex<Memory>,
    tab: TabId,
    is_selected: bool,
    call: &'a Call,
    trace: Mutex<Trace>,
}

/// What all the tabs of a session share, whichever browser is running.
pub(crate) struct Common {
    pub config: Config,
    pub refs: Mutex<RefTable>,
    pub masks: Mutex<Masks>,
}

/// What a tab keeps from call to call.
#[derive(Default)]
pub(crate) struct Memory {
    /// The latest capture.
    pub last: Option<Arc<PageCapture>>,
    /// The page as the caller last saw it, which `changes` starts from.
    pub shown: Option<Arc<PageCapture>>,
    /// The elements acted on since the latest capture.
    touched: Vec<NodeKey>,
    drag: Option<drag::Held>,
    /// Counts the inputs that may have changed the page.
    revision: u64,
    /// The top document, if it may be too large to capture.
    huge: Option<DocumentId>,
    pub stored: paging::Stored,
}

impl<'a> Page<'a> {
    pub(crate) fn new(
        driver: &'a dyn Driver,
        common: &'a Common,
        memory: &'a Mutex<Memory>,
        (tab, is_selected): (TabId, bool),
        call: &'a Call,
    ) -> Self {
        let Common { config, refs, masks } = common;
        if !refs.lock().holds(TabKey(tab.0)) {
            // Its refs were evicted, so that capture must not stand in for a new one.
            memory.lock().last = None;
        }
        driver.state().lock().busy.push(tab);
        let trace = driver.state().tab(tab, |tab| {
            tab.folders = Some(call.folders.clone());
            Trace::starting_at(tab)
        });
        let trace = trace.unwrap_or_default();
        Self { driver, config, refs, masks, memory, tab, is_selected, call, trace: Mutex::new(trace) }
    }

    fn tab_key(&self) -> TabKey {
        TabKey(self.tab.0)
    }

    fn with_state<T>(&self, read: impl FnOnce(&mut Tab) -> T) -> Result<T> {
        self.driver.state().tab(self.tab, read).ok_or_else(|| tab_gone(self.tab))
    }

    /// Whether `holds` came true of this tab by `deadline`. It counts as true once the tab has gone.
    async fn holds_by(&self, deadline: tokio::time::Instant, mut holds: impl FnMut(&Tab) -> bool) -> bool {
        self.driver.state().holds_by(deadline, |state| state.tabs.get(&self.tab).is_none_or(&mut holds)).await
    }

    fn note(&self, note: impl Into<String>) {
        self.trace.lock().outcome.notes.push(note.into());
    }
}

impl Drop for Page<'_> {
    fn drop(&mut self) {
        self.driver.release(self.tab);
        self.driver.state().lock().busy.retain(|tab| *tab != self.tab);
    }
}
