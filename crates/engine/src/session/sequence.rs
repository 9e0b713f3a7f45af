//! Keeps the steps of a batch together while other calls run: in their tab, and with no other call between them.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use super::browser::TabSlot;
use crate::{
    page::capture::PageCapture,
    types::{Call, TabId},
};

/// A shared guard of a tab's mutex. Other calls on that tab wait until every clone is dropped.
pub(crate) type TabLock = Arc<OwnedMutexGuard<()>>;

/// The batches that are running, by the id that a call shares with its steps.
#[derive(Clone, Default)]
pub(crate) struct Sequences(Arc<Mutex<HashMap<u64, Sequence>>>);

#[derive(Default)]
struct Sequence {
    /// The tab of the steps that name none.
    selected: Option<TabId>,
    /// The tab of the latest step.
    latest: Option<TabId>,
    /// The tab's mutex, which stays locked between steps. A batch holds only one at a time, so two batches cannot
    /// deadlock.
    held: Option<(Arc<TabSlot>, TabLock)>,
    /// What the caller had seen of each tab before the first step there.
    seen: HashMap<TabId, Option<Arc<PageCapture>>>,
}

/// The start of a batch. Until it is dropped, the call's steps are kept together.
pub struct Mark {
    sequences: Sequences,
    call: u64,
}

impl Drop for Mark {
    fn drop(&mut self) {
        self.sequences.0.lock().remove(&self.call);
    }
}

impl Sequences {
    pub(crate) fn begin(&self, call: &Call) -> Mark {
        self.0.lock().insert(call.id, Sequence::default());
        Mark { sequences: self.clone(), call: call.id }
    }

    /// Runs `read` on the call's batch. Returns `None` if the call is not part of a batch.
    fn of<T>(&self, call: &Call, read: impl FnOnce(&mut Sequence) -> T) -> Option<T> {
        self.0.lock().get_mut(&call.id).map(read)
    }

    pub(crate) fn selected(&self, call: &Call) -> Option<TabId> {
        self.of(call, |sequence| sequence.selected)?
    }

    pub(crate) fn select(&self, call: &Call, tab: TabId) {
        self.of(call, |sequence| (sequence.selected, sequence.latest) = (Some(tab), Some(tab)));
    }

    /// A step has closed this tab, so later steps go on in the one that is selected then.
    pub(crate) fn note_closed(&self, call: &Call, tab: TabId) {
        self.of(call, |sequence| sequence.selected.take_if(|selected| *selected == tab));
    }

    /// Lets other calls use the tab until the next step.
    #[cfg(feature = "ai")]
    pub(crate) fn unlock_tab(&self, call: &Call) {
        self.of(call, |sequence| sequence.held = None);
    }

    pub(crate) fn latest(&self, call: &Call) -> Option<TabId> {
        self.of(call, |sequence| sequence.latest)?
    }

    pub(crate) fn seen(&self, call: &Call, tab: TabId) -> Option<Arc<PageCapture>> {
        self.of(call, |sequence| sequence.seen.remove(&tab).flatten())?
    }

    /// Locks the tab's mutex, or reuses the lock that the call's batch already holds.
    pub(crate) async fn lock_tab(&self, call: &Call, tab: TabId, slot: &Arc<TabSlot>) -> TabLock {
        let held = self.of(call, |sequence| sequence.held.take()).flatten();
        let turn = match held.filter(|(held, _)| Arc::ptr_eq(held, slot)) {
            Some((_, turn)) => turn,
            None => Arc::new(Arc::clone(&slot.turn).lock_owned().await),
        };
        self.of(call, |sequence| {
            sequence.seen.entry(tab).or_insert_with(|| slot.memory.last_seen());
            (sequence.latest, sequence.held) = (Some(tab), Some((Arc::clone(slot), Arc::clone(&turn))));
        });
        turn
    }
}
