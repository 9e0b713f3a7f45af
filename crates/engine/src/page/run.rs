//! The frame around every verb: its deadline, what may interrupt it, and the one place where input goes out.

use std::sync::Arc;

use futures::future::try_join_all;
use tabwire_snapshot::{DocumentId, NodeKey};
use tokio::time::Instant;

use super::{
    Page,
    capture::{Element, PageCapture},
    wait::SettleReport,
};
use crate::{
    driver::{
        script::Argument,
        state::{BrowserState, Tab},
    },
    input::Input,
    types::{Code, Error, Locator, Outcome, Result, session_lost, tab_gone},
};

/// Timers up to this long are taken for a debounce, and awaited.
pub(crate) const MAX_TIMER_MS: u64 = 1000;

/// What one call has done so far.
#[derive(Default)]
pub(crate) struct Trace {
    pub outcome: Outcome,
    /// The tab's document and address when the call began.
    pub start: Option<(DocumentId, String)>,
    /// When the first input, or the navigation, began.
    pub since: Option<Instant>,
    /// The page just before that.
    pub before: Option<Arc<PageCapture>>,
    pub revision_before: u64,
    /// When the input went out whose effects have not been awaited.
    pub unsettled: Option<Instant>,
    /// The documents that are watching for those effects.
    pub armed: Vec<DocumentId>,
    pub quiet: Vec<(DocumentId, SettleReport)>,
    pub look_is_current: bool,
    /// The next look has to be a capture, whatever the page says of the last one.
    pub look_is_outdated: bool,
    /// The verb ends with its next guarded input, so the wait for its effects need not wait for the guard's verdict.
    pub ends_with_input: bool,
    /// Nothing but the page's reaction shows whether the input worked.
    pub needs_reaction: bool,
    /// The input may have tried to submit a form.
    pub may_submit: bool,
    /// The verb has more input to send.
    pub has_more_input: bool,
    pub is_navigation: bool,
    pub answers_dialog: bool,
    /// The page did not answer before a navigation, so its script was stopped.
    pub was_interrupted: bool,
    /// What kind of element this call's targets are.
    pub purpose: Option<tabwire_targeting::Purpose>,
    /// Each target that has been classified, and the ref that it means.
    pub targets: Vec<(Locator, Locator)>,
    /// The element that a drag took hold of.
    pub dragged: Option<NodeKey>,
}

impl Trace {
    /// Whether the call is for a page that cannot answer, and so must not wait for it.
    fn is_way_out(&self) -> bool {
        self.is_navigation || self.answers_dialog
    }

    pub(crate) fn starting_at(tab: &Tab) -> Self {
        Self { start: Some((tab.main.document, tab.main.url.clone())), ..Self::default() }
    }
}

/// What ends a verb from outside.
enum Interruption {
    Dialog(Error),
    TabClosed,
    Fault(Error),
}

impl Page<'_> {
    fn interruption(&self, state: &BrowserState) -> Option<Interruption> {
        if state.ended {
            return Some(Interruption::Fault(session_lost()));
        }
        let Some(tab) = state.tabs.get(&self.tab) else { return Some(Interruption::TabClosed) };
        if tab.crashed {
            return Some(Interruption::Fault(Error::new(Code::TabCrashed, format!("tab {} has crashed", self.tab))));
        }
        let dialog = tab.pending_dialog.as_ref()?;
        let message = format!("a {} dialog is open: {:?}", dialog.kind, dialog.message);
        Some(Interruption::Dialog(Error::new(Code::DialogPending, message)))
    }

    async fn watched<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T, Interruption> {
        if let Ok(cdp) = self.driver.devtools() {
            cdp.keep_drawing(self.tab);
        }
        let state = self.driver.state();
        let work = async {
            if !self.trace.lock().is_way_out() {
                self.let_go().await?;
            }
            work.await
        };
        let work = async {
            tokio::select! {
                biased;
                interruption = state.until(|state| self.interruption(state)) => Ok(Err(interruption)),
                result = work => result.map(Ok),
            }
        };
        match self.call.bound(work).await {
            Ok(result) => result,
            // A command fails in many ways when its tab goes; the cause is on the board.
            Err(error) => Err(self.interruption(&state.lock()).unwrap_or(Interruption::Fault(error))),
        }
    }

    /// Runs a verb that only looks.
    pub(crate) async fn observe<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.watched(work).await.map_err(|interruption| match interruption {
            Interruption::Dialog(error) | Interruption::Fault(error) => error,
            Interruption::TabClosed => tab_gone(self.tab),
        })
    }

    /// Runs a verb that sends input or navigates, waits for what it caused, and says what happened.
    pub(crate) async fn act(&self, verb: impl Future<Output = Result<()>>) -> Result<Outcome> {
        let work = async {
            let result = verb.await;
            if result.is_ok() || self.call.input_sent() {
                let aftermath = async { self.settle().await.and(self.describe_changes().await) }.await;
                return result.and(aftermath);
            }
            result
        };
        let result = self.unless_done_for_now(work).await;
        self.finish(result.map(drop)).await
    }

    /// `None` if, after the input, a dialog opened or the tab closed: both are outcomes, not failures.
    pub(crate) async fn unless_done_for_now<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        match self.watched(work).await {
            Ok(value) => Ok(Some(value)),
            Err(Interruption::Dialog(_) | Interruption::TabClosed) if self.call.input_sent() => {
                if self.trace.lock().has_more_input {
                    self.note("the action stopped there, and the rest of its input was not sent");
                }
                Ok(None)
            }
            Err(Interruption::TabClosed) => Err(tab_gone(self.tab)),
            Err(Interruption::Dialog(error) | Interruption::Fault(error)) => Err(error),
        }
    }

    pub(crate) async fn finish(&self, result: Result<()>) -> Result<Outcome> {
        let sent = self.call.input_sent();
        match result {
            Ok(()) => Ok(self.take_outcome().await),
            Err(mut error) => {
                if sent {
                    error.outcome = Some(self.take_outcome().await);
                }
                error.input_sent = (!self.trace.lock().is_navigation).then_some(sent);
                Err(error)
            }
        }
    }

    /// From now on, what happens in the tab counts as this call's doing.
    pub(crate) fn begin(&self) {
        let mut memory = self.memory.lock();
        let mut trace = self.trace.lock();
        if trace.since.is_none() {
            trace.since = Some(Instant::now());
            trace.before = memory.last.clone();
            trace.revision_before = memory.revision;
        }
        memory.revision += 1;
        trace.unsettled = Some(Instant::now());
        trace.look_is_current = false;
    }

    /// Has the element's document, and those around it, watch for what the coming input causes.
    pub(crate) async fn arm(&self, element: Option<&Element>) -> Result<()> {
        let arm = |(document, near)| {
            self.ask::<()>(document, "arm", vec![Argument::value(MAX_TIMER_MS), Argument::node_or_null(near)])
        };
        try_join_all(self.count_as_armed(element)?.into_iter().map(arm)).await.map(drop)
    }

    /// Our own part of `arm`. Gives the documents that did not count as armed before, each with its node.
    pub(crate) fn count_as_armed(&self, element: Option<&Element>) -> Result<Vec<(DocumentId, Option<NodeKey>)>> {
        let mut watchers = vec![(self.with_state(|tab| tab.main.document)?, None)];
        if let Some(element) = element {
            let nodes = std::iter::once(element.key()).chain(element.look.frames_around(element.id));
            watchers = nodes.map(|node| (node.document, Some(node))).collect();
            self.memory.lock().touched.push(element.key());
        }
        self.begin();
        let mut trace = self.trace.lock();
        watchers.retain(|(document, _)| !trace.armed.contains(document));
        trace.armed.extend(watchers.iter().map(|(document, _)| *document));
        Ok(watchers)
    }

    /// Sends input, once. From here on a failure says that the page may have got it.
    pub(crate) async fn send(&self, events: &[Input]) -> Result<()> {
        self.commit_to_input();
        self.driver.input(self.tab, events).await
    }

    /// For input that does not go through `send`.
    pub(crate) fn commit_to_input(&self) {
        self.begin();
        self.call.set_input_sent(true);
        self.call.waiting_for("the page to handle the input");
    }
}
