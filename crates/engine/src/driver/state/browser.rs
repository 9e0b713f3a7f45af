//! The state of the whole browser, and waiting for it to change.

use std::{
    collections::{BTreeMap, VecDeque},
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use parking_lot::{Mutex, MutexGuard};
use tabwire_snapshot::DocumentId;
use tokio::{sync::Notify, time::Instant};

use super::{
    news::{Blocked, ClosedTab, Transfer},
    tab::Tab,
};
use crate::{input::Platform, types::TabId};

/// The last tab is replaced before it is closed, so there must be room for two tabs.
const MIN_TAB_LIMIT: usize = 2;

/// Hands out ids that are never reused, though a session may outlive several browsers.
#[derive(Default)]
pub(crate) struct IdSource {
    tabs: AtomicU64,
    documents: AtomicU64,
    cursors: AtomicU64,
}

impl IdSource {
    pub(crate) fn tab(&self) -> TabId {
        TabId(self.tabs.fetch_add(1, Ordering::Relaxed) + 1)
    }

    pub(crate) fn document(&self) -> DocumentId {
        DocumentId(self.documents.fetch_add(1, Ordering::Relaxed) + 1)
    }

    pub(crate) fn cursor(&self) -> u64 {
        self.cursors.fetch_add(1, Ordering::Relaxed) + 1
    }
}

pub(crate) struct SharedState {
    pub ids: Arc<IdSource>,
    inner: Mutex<BrowserState>,
    changed: Notify,
}

#[derive(Default)]
pub(crate) struct BrowserState {
    pub ended: bool,
    /// A person can see the browser's window, and its clipboard is theirs.
    pub is_attended: bool,
    /// The system that the browser runs on, if it may be another than ours.
    pub remote_platform: Option<Platform>,
    /// What a page last copied because of an input.
    pub clipboard: String,
    pub tabs: BTreeMap<TabId, Tab>,
    /// Downloads that have not been handed to the caller.
    pub transfers: Vec<Transfer>,
    /// Tabs that no result has mentioned yet.
    pub opened: Vec<TabId>,
    pub closed: Vec<ClosedTab>,
    /// The main frame ids of recently closed tabs, each with the tab that owned its events (see `owner_of`).
    pub departed: VecDeque<(String, TabId)>,
    /// Blocked requests that belong to no tab, such as those of a service worker.
    pub blocked_elsewhere: Blocked,
    /// The tabs on which a call is running.
    pub busy: Vec<TabId>,
    pub(super) left_out: LeftOut,
}

/// Counts the pop-ups and downloads that were dropped at a limit and that no result has reported yet.
#[derive(Default)]
pub(super) struct LeftOut {
    tabs: usize,
    pub transfers: usize,
}

impl BrowserState {
    pub(crate) fn platform(&self) -> Platform {
        self.remote_platform.unwrap_or(Platform::LOCAL)
    }

    /// Whether another tab may open. User tabs and tabs that are being closed as surplus do not count.
    pub(crate) fn has_room_for_tab(&self, limit: usize) -> bool {
        self.tabs.values().filter(|tab| !tab.is_user_tab && !tab.surplus).count() < limit.max(MIN_TAB_LIMIT)
    }

    /// Adds a window that a page has opened. Returns false if the window is over the tab limit. The driver must then
    /// close it, and the security guards apply to it until it has closed.
    pub(crate) fn admit_popup(&mut self, id: TabId, tab: Tab, limit: usize) -> bool {
        let has_room = self.has_room_for_tab(limit);
        self.tabs.insert(id, Tab { surplus: !has_room, closing: !has_room, ..tab });
        if has_room {
            self.opened.push(id);
        } else {
            self.left_out.tabs += 1;
        }
        has_room
    }

    /// Returns warnings about what was dropped since the last call of this method, in the browser and in `tab`.
    pub(crate) fn take_left_out(&mut self, tab: Option<TabId>) -> Vec<String> {
        let LeftOut { tabs, transfers } = std::mem::take(&mut self.left_out);
        let dialogs =
            tab.and_then(|tab| self.tabs.get_mut(&tab)).map_or(0, |tab| std::mem::take(&mut tab.unlisted_dialogs));
        let lacks_roles =
            tab.and_then(|tab| self.tabs.get_mut(&tab)).is_some_and(|tab| std::mem::take(&mut tab.lacks_accessibility));
        let lacks_roles = lacks_roles
            .then(|| "the browser gave no accessibility data, so custom elements may lack roles and states".to_owned());
        let counts = [
            (tabs, "new tabs were closed at the limit on open tabs; tab_close makes room"),
            (transfers, "downloads were not kept, since too many were waiting for a result"),
            (dialogs, "more dialogs are not listed"),
        ];
        let counted = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
        let prompts = tab.and_then(|tab| self.tabs.get_mut(&tab)).map(|tab| std::mem::take(&mut tab.prompts));
        let prompts = prompts.into_iter().flatten().map(|prompt| prompt.note(self.is_attended));
        counted.chain(lacks_roles).chain(prompts).collect()
    }
}

impl SharedState {
    pub(crate) fn new(ids: Arc<IdSource>) -> Self {
        Self { ids, inner: Mutex::default(), changed: Notify::new() }
    }

    /// Locks the state without waking any waiter. Use `update` for a change that a call may be waiting for.
    pub(crate) fn lock(&self) -> MutexGuard<'_, BrowserState> {
        self.inner.lock()
    }

    /// Changes the state and wakes every task that is waiting in `until`.
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut BrowserState) -> T) -> T {
        let result = change(&mut self.inner.lock());
        self.changed.notify_waiters();
        result
    }

    pub(crate) fn tab<T>(&self, id: TabId, read: impl FnOnce(&mut Tab) -> T) -> Option<T> {
        self.inner.lock().tabs.get_mut(&id).map(read)
    }

    /// Runs `check` at once and after each `update`, and resolves when it returns `Some`.
    pub(crate) async fn until<T>(&self, mut check: impl FnMut(&BrowserState) -> Option<T>) -> T {
        loop {
            let mut changed = pin!(self.changed.notified());
            changed.as_mut().enable();
            if let Some(found) = check(&self.inner.lock()) {
                return found;
            }
            changed.await;
        }
    }

    /// Whether `holds` came true by `deadline`.
    pub(crate) async fn holds_by(&self, deadline: Instant, mut holds: impl FnMut(&BrowserState) -> bool) -> bool {
        tokio::time::timeout_at(deadline, self.until(|state| holds(state).then_some(()))).await.is_ok()
    }
}
