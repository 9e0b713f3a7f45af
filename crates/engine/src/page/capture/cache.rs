//! Decides whether a tab's last capture still shows the page.

use std::{collections::HashSet, sync::Arc, time::Duration};

use tabwire_snapshot::{
    DocumentId, NodeKey,
    capture::{Doubt, Update},
};
use tokio::time::Instant;

use super::page_capture::PageCapture;
use crate::{driver::script::Stamp, types::Error};

/// A fingerprint misses an edit of a style rule, so a call that is waiting takes a new capture at least this often.
const MAX_AGE_WHILE_WAITING: Duration = Duration::from_millis(500);

/// A tab's last capture, and how far it can be trusted.
#[derive(Default)]
pub(crate) struct CaptureCache {
    last: Option<Entry>,
    /// The elements that were acted on since the last capture. Their rows are expected to change, so such a change does
    /// not make their refs stale.
    pub touched: Vec<NodeKey>,
    /// The top document, if it had so many elements that its nodes must be counted before the next capture.
    pub huge: Option<DocumentId>,
    /// The top document, and how many elements it had when it last settled. The next whole capture takes it.
    pub counted: Option<(DocumentId, usize)>,
    /// The transparent sections that have been scrolled to, to see whether they fade in.
    pub scrolled_to: HashSet<NodeKey>,
    /// What the checking mode has found. It fails the call even if the step that looked can do without a capture.
    pub failed_check: Option<Error>,
}

struct Entry {
    capture: Arc<PageCapture>,
    basis: Basis,
    taken: Instant,
    trust: Trust,
    ahead: Option<Ahead>,
}

/// An update that was asked for along with an input, and is not yet in the tree.
pub(super) struct Ahead {
    pub update: Update,
    pub stamp: Stamp,
    /// Nothing was left to wait for when the page made it. Otherwise the refs must not see the state that it shows.
    pub is_final: bool,
}

/// How a capture can be compared with its page later.
#[derive(Clone)]
pub(super) enum Basis {
    /// It cannot.
    None,
    /// This text stays the same while the page looks the same.
    Fingerprint(String),
    /// The page keeps a mirror of it, and can say what has changed.
    Mirror(Stamp),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trust {
    Outdated,
    Unverified,
    Current,
}

/// What must be done to get a capture that shows the page's current state.
pub(super) enum Lookup {
    Current(Arc<PageCapture>),
    /// This capture can be reused if the page still has this fingerprint.
    Verify(Arc<PageCapture>, String),
    /// This capture can be brought up to date.
    Update(Arc<PageCapture>, Stamp),
    Capture,
}

impl CaptureCache {
    pub(super) fn lookup(&self) -> Lookup {
        match &self.last {
            Some(Entry { capture, trust: Trust::Current, .. }) => Lookup::Current(Arc::clone(capture)),
            Some(Entry { capture, trust: Trust::Unverified, basis: Basis::Fingerprint(fingerprint), .. }) => {
                Lookup::Verify(Arc::clone(capture), fingerprint.clone())
            }
            Some(Entry { capture, basis: Basis::Mirror(stamp), .. }) => Lookup::Update(Arc::clone(capture), *stamp),
            _ => Lookup::Capture,
        }
    }

    pub(crate) fn is_current(&self) -> bool {
        matches!(self.lookup(), Lookup::Current(_))
    }

    /// Whether the last capture is of a page that has no mirror, and whose fingerprint sees all its parts.
    pub(crate) fn has_fingerprint(&self) -> bool {
        matches!(self.last, Some(Entry { basis: Basis::Fingerprint(_), .. }))
    }

    /// The last capture, however old it is.
    pub(crate) fn last(&self) -> Option<Arc<PageCapture>> {
        self.last.as_ref().map(|entry| Arc::clone(&entry.capture))
    }

    pub(super) fn store(&mut self, capture: Arc<PageCapture>, basis: Basis) {
        self.last = Some(Entry { capture, basis, taken: Instant::now(), trust: Trust::Current, ahead: None });
    }

    /// Marks the last capture as unverified, because the page may have changed since the previous call.
    pub(super) fn begin_call(&mut self) {
        self.last.iter_mut().for_each(|entry| entry.trust = Trust::Unverified);
        self.set_ahead_final(false);
    }

    /// The capture that an update can be asked for ahead, and its stamp.
    pub(super) fn awaits_ahead(&self) -> Option<(Arc<PageCapture>, Stamp)> {
        match &self.last {
            Some(Entry { capture, basis: Basis::Mirror(stamp), ahead: None, .. }) => {
                Some((Arc::clone(capture), *stamp))
            }
            _ => None,
        }
    }

    pub(super) fn store_ahead(&mut self, answer: Result<Update, Doubt>, stamp: Stamp) {
        let Some(entry) = &mut self.last else { return };
        match answer {
            Ok(update) => entry.ahead = Some(Ahead { update, stamp, is_final: false }),
            Err(doubt) => {
                tracing::debug!(%doubt, "capturing the whole page next");
                entry.basis = Basis::None;
            }
        }
    }

    pub(crate) fn set_ahead_final(&mut self, is_final: bool) {
        self.last.iter_mut().flat_map(|entry| &mut entry.ahead).for_each(|ahead| ahead.is_final = is_final);
    }

    pub(super) fn take_ahead(&mut self) -> Option<Ahead> {
        self.last.as_mut()?.ahead.take()
    }

    /// The page has given the fingerprint that [`Lookup::Verify`] asked for.
    pub(super) fn confirm(&mut self) {
        self.last.iter_mut().for_each(|entry| entry.trust = Trust::Current);
    }

    /// Makes the next lookup verify the fingerprint. Use it when the page may have changed.
    pub(crate) fn mark_unverified(&mut self) {
        self.lower_to(Trust::Unverified);
    }

    /// Like `doubt`, for a call that has been waiting. A capture older than `MAX_AGE_WHILE_WAITING` is not reused at
    /// all.
    pub(crate) fn doubt_after_wait(&mut self) {
        let is_old = self.last.as_ref().is_some_and(|entry| entry.taken.elapsed() > MAX_AGE_WHILE_WAITING);
        self.lower_to(if is_old { Trust::Outdated } else { Trust::Unverified });
    }

    /// Makes this call's next lookup take a new capture, or an update. Use it for a change that the fingerprint might miss.
    pub(crate) fn outdate(&mut self) {
        self.lower_to(Trust::Outdated);
    }

    /// Discards the last capture, so that later calls cannot reuse it either.
    pub(crate) fn clear(&mut self) {
        self.last = None;
    }

    fn lower_to(&mut self, trust: Trust) {
        self.last.iter_mut().for_each(|entry| entry.trust = entry.trust.min(trust));
        self.set_ahead_final(false);
    }
}
