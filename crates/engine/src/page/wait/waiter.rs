//! Keeps track of the input that a call has sent, so that only its effects are awaited.

use std::{ops::Deref, pin::pin, sync::Arc};

use futures::future::{Either, select, try_join_all};
use parking_lot::Mutex;
use tabwire_snapshot::{DocumentId, NodeKey};
use tokio::time::Instant;

use super::settle::SettleReport;
use crate::{
    driver::{script::Argument, state::Tab},
    page::{
        capture::{Capturer, Element, PageCapture, Shown},
        tab::TabHandle,
    },
    types::Result,
};

/// Timers up to this long are assumed to be a debounce of the input, and are awaited.
pub(crate) const MAX_TIMER_MS: u64 = 1000;

/// The step that waits for the page to react.
pub(crate) struct Waiter<'a> {
    pub(super) tab: Arc<TabHandle<'a>>,
    pub(super) captures: Arc<Capturer<'a>>,
    pub(super) shown: Arc<Mutex<Shown>>,
    pub(super) effects: Mutex<Effects>,
}

/// What a call's input has caused so far.
#[derive(Default)]
pub(crate) struct Effects {
    /// When the first input, or the navigation, began.
    pub since: Option<Instant>,
    /// The last capture before the first input.
    pub before: Option<Arc<PageCapture>>,
    pub revision_before: u64,
    /// What each watched document said once it had settled.
    pub reports: Vec<(DocumentId, SettleReport)>,
    /// Nothing but the page's reaction shows whether the input worked.
    pub needs_reaction: bool,
    /// The input may have tried to submit a form.
    pub may_submit: bool,
    /// When the latest input was sent, if `settle` has not yet waited for its effects.
    pub(super) unsettled: Option<Instant>,
    /// When the latest input was sent.
    pub(super) last_input: Option<Instant>,
    /// The documents that have been armed, which means that they are recording the effects of the input.
    pub(super) armed: Vec<DocumentId>,
    /// The next `settle` starts while its input is still on its way.
    pub(super) is_pipelined: bool,
    /// At the last `settle`, nothing was left to wait for once the page had first answered.
    pub settled_at_once: bool,
}

impl<'a> Waiter<'a> {
    pub(crate) fn new(captures: Arc<Capturer<'a>>, shown: Arc<Mutex<Shown>>) -> Self {
        Self { tab: Arc::clone(&captures.tab), captures, shown, effects: Mutex::default() }
    }

    pub(crate) fn effects(&self) -> impl Deref<Target = Effects> + '_ {
        self.effects.lock()
    }

    /// Says whether only the page's reaction shows that the input worked. If there is none, the result is `noEffect`.
    pub(crate) fn expect_reaction(&self, is_needed: bool) {
        self.effects.lock().needs_reaction = is_needed;
    }

    /// Says that the input may submit a form, so that the result lists the fields that kept it from being sent.
    pub(crate) fn expect_submit(&self) {
        self.effects.lock().may_submit = true;
    }

    /// Marks the start of an input, so that later events in the tab count as its effects. Returns the time of the
    /// call's first input.
    pub(crate) fn begin(&self) -> Instant {
        let (mut effects, mut shown) = (self.effects.lock(), self.shown.lock());
        if effects.since.is_none() {
            (effects.before, effects.revision_before) = (self.captures.cache().last(), shown.revision);
        }
        shown.revision += 1;
        self.captures.cache().mark_unverified();
        let now = Instant::now();
        (effects.unsettled, effects.last_input) = (Some(now), Some(now));
        (effects.is_pipelined, effects.settled_at_once) = (false, false);
        *effects.since.get_or_insert(now)
    }

    /// Sets the capture that the outcome is compared with, in place of the last one before the input.
    pub(crate) fn compare_with(&self, before: Option<Arc<PageCapture>>) {
        self.effects.lock().before = before;
    }

    /// Has the next `settle` wait for what has happened since `since`, although this call sent no input.
    pub(crate) fn adopt_since(&self, since: Instant) {
        let mut effects = self.effects.lock();
        (effects.since, effects.unsettled) = (Some(since), Some(Instant::now()));
    }

    /// Forgets the inputs so far, in a call whose next input has nothing to do with them.
    pub(crate) fn start_afresh(&self) {
        *self.effects.lock() = Effects::default();
    }

    /// Has the next `settle` return at once.
    pub(crate) fn skip_settling(&self) {
        self.effects.lock().unsettled = None;
    }

    /// Has the next `settle` wait in the page for the input that has just been sent.
    pub(crate) fn follow_input(&self) {
        self.effects.lock().is_pipelined = true;
    }

    /// What the field held once the page had settled, if the page said so then and nothing has happened since.
    pub(crate) fn take_read_ahead(&self, field: NodeKey) -> Option<String> {
        let effects = &mut *self.effects.lock();
        let (_, report) = effects.reports.iter_mut().find(|(of, _)| *of == field.document)?;
        report.typed.take().filter(|typed| effects.settled_at_once && typed.field.key(field.document) == field)?.held
    }

    /// Whether the page said, as it settled, that a text had got past the hit-target check for this field.
    pub(crate) fn has_typed_into(&self, field: NodeKey) -> bool {
        let is_of_field = |(document, report): &(DocumentId, SettleReport)| {
            report.typed.as_ref().is_some_and(|typed| typed.field.key(*document) == field)
        };
        self.effects.lock().reports.iter().any(is_of_field)
    }

    /// The fingerprint with which a document settled after a text, if nothing else was left to wait for then.
    pub(crate) fn final_fingerprint(&self, document: DocumentId) -> Option<String> {
        let effects = self.effects.lock();
        let (_, report) = effects.reports.iter().find(|(of, _)| *of == document && effects.settled_at_once)?;
        report.typed.as_ref()?.fingerprint.clone()
    }

    /// Runs `settle` concurrently with `check`, which saves a round trip. If `is_good` rejects the result of `check`,
    /// the wait is abandoned and the input counts as unsettled again.
    pub(crate) async fn settle_beside<T>(
        &self,
        check: impl Future<Output = Result<T>>,
        is_good: fn(&T) -> bool,
    ) -> Result<T> {
        let sent = self.effects.lock().unsettled;
        match select(pin!(check), pin!(self.settle())).await {
            Either::Left((Ok(found), settled)) if is_good(&found) => settled.await.map(|()| found),
            Either::Left((found, _)) => {
                self.effects.lock().unsettled = sent;
                found
            }
            Either::Right((settled, check)) => {
                let found = check.await?;
                settled.map(|()| found)
            }
        }
    }

    /// Whether the page changed, sent a request or moved on since the call's input, as of the last `settle`.
    pub(crate) fn has_reacted(&self) -> bool {
        let effects = self.effects.lock();
        let is_recent = |at: Instant| effects.since.is_some_and(|since| at >= since);
        let has_moved =
            |tab: &mut Tab| tab.requests.iter().any(|it| is_recent(it.began)) || tab.main.moved.is_some_and(is_recent);
        effects.reports.iter().any(|(_, report)| report.mutated) || self.tab.state(has_moved).unwrap_or(true)
    }

    pub(crate) fn is_armed(&self, document: DocumentId) -> bool {
        self.effects.lock().armed.contains(&document)
    }

    /// Counts every document as armed without contacting it. A page that is blocked by a dialog cannot be armed, but it
    /// is still recording from the input that opened the dialog.
    pub(crate) fn count_all_as_armed(&self) -> Result<()> {
        self.effects.lock().armed = self.tab.state(|tab| tab.all_frames().map(|frame| frame.document).collect())?;
        Ok(())
    }
}

impl Waiter<'_> {
    /// Arms the element's document and its ancestors: they start to record the mutations and timers that the next input
    /// causes.
    pub(crate) async fn arm(&self, element: Option<&Element>) -> Result<()> {
        // The focus or a point may be in a frame of another site, although the call names no element there.
        if let Some(element) = element {
            self.tab.obtain_consent(element.key().document).await?;
        }
        let arm = |(document, near)| {
            self.tab.call_script::<()>(
                document,
                "arm",
                vec![Argument::value(MAX_TIMER_MS), Argument::node_or_null(near)],
            )
        };
        try_join_all(self.count_as_armed(element)?.into_iter().map(arm)).await.map(drop)
    }

    /// Arms the top document and one more, for a scroll by script. No element counts as touched.
    pub(crate) async fn arm_documents(&self, other: Option<DocumentId>) -> Result<()> {
        self.arm(None).await?;
        let Some(other) = other.filter(|other| !self.is_armed(*other)) else { return Ok(()) };
        self.effects.lock().armed.push(other);
        let arguments = vec![Argument::value(MAX_TIMER_MS), Argument::node_or_null(None)];
        self.tab.call_script::<()>(other, "arm", arguments).await.map(drop)
    }

    /// Does the bookkeeping of `arm` without contacting the page, for a caller that arms the page itself. Returns the
    /// newly armed documents, each with the element or `iframe` that it contains.
    pub(crate) fn count_as_armed(&self, element: Option<&Element>) -> Result<Vec<(DocumentId, Option<NodeKey>)>> {
        let mut watchers = vec![(self.tab.state(|tab| tab.main.document)?, None)];
        if let Some(element) = element {
            let nodes = std::iter::once(element.key()).chain(element.capture.frames_around(element.id));
            watchers = nodes.map(|node| (node.document, Some(node))).collect();
            self.captures.cache().touched.push(element.key());
        }
        self.begin();
        let mut effects = self.effects.lock();
        watchers.retain(|(document, _)| !effects.armed.contains(document));
        effects.armed.extend(watchers.iter().map(|(document, _)| *document));
        Ok(watchers)
    }

    /// Records that input is about to be sent, so that a later failure warns that the action may have happened. Call it
    /// directly for input that does not go through `send`.
    pub(crate) fn commit_to_input(&self) {
        self.begin();
        self.tab.call.set_input_sent(true);
        self.tab.call.waiting_for("the page to handle the input");
    }
}
