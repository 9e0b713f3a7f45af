//! Runs an action on a page: builds its steps, enforces its deadline, and handles what may interrupt it.

use std::sync::Arc;

use futures::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard};
use tabwire_refs::RefTable;
use tabwire_targeting::Purpose;

use super::{
    capture::{CaptureCache, Capturer, PageCapture, Shown},
    consent::Consents,
    interact::{HeldDrag, Interactor},
    locate::Finder,
    report::Reporter,
    tab::TabHandle,
    wait::Waiter,
};
use crate::{
    driver::{state::BrowserState, traits::Driver},
    secrets::Masks,
    types::{Call, Code, Config, Error, Outcome, Result, TabId, session_lost, tab_gone},
};

/// What all the tabs of a session share, whichever browser is running.
pub(crate) struct Common {
    pub config: Config,
    pub refs: Mutex<RefTable>,
    pub masks: Mutex<Masks>,
    pub consents: Consents,
}

/// What the steps keep for a tab from one call to the next.
#[derive(Default)]
pub(crate) struct TabMemory {
    captures: Arc<Mutex<CaptureCache>>,
    shown: Arc<Mutex<Shown>>,
    drag: Arc<Mutex<Option<HeldDrag>>>,
}

impl TabMemory {
    /// The page as the caller last saw it, or else as it was last captured.
    pub(crate) fn last_seen(&self) -> Option<Arc<PageCapture>> {
        let shown = self.shown.lock().capture.clone();
        shown.or_else(|| self.captures.lock().last())
    }
}

/// The steps that an action is built from, for one call on one tab.
pub(crate) struct Page<'a> {
    pub(super) tab: Arc<TabHandle<'a>>,
    pub(super) captures: Arc<Capturer<'a>>,
    pub(super) finder: Arc<Finder<'a>>,
    pub(super) waiter: Arc<Waiter<'a>>,
    pub(super) input: Interactor<'a>,
    pub(super) report: Reporter<'a>,
    shown: Arc<Mutex<Shown>>,
}

/// What an action does to its page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ActionKind {
    /// Any action that needs a responsive page, including one that only reads.
    Input,
    Navigation,
    DialogAnswer,
}

/// What ends an action from outside.
enum Interruption {
    Dialog(Error),
    TabClosed,
    Fault(Error),
}

impl<'a> Page<'a> {
    /// The caller must hold the tab's mutex. `purpose` is the kind of element that the action's locators should resolve
    /// to.
    pub(crate) fn new(
        driver: Arc<dyn Driver>,
        tab: (TabId, bool),
        common: &'a Common,
        memory: &TabMemory,
        purpose: Option<Purpose>,
        consents: Option<&'a Consents>,
        call: &'a Call,
    ) -> Self {
        let mut tab = TabHandle::new(driver, tab, &common.config, &common.masks, call);
        tab.consents = consents;
        let tab = Arc::new(tab);
        let captures = Arc::new(Capturer::new(Arc::clone(&tab), &common.refs, Arc::clone(&memory.captures)));
        let finder = Arc::new(Finder::new(Arc::clone(&captures), purpose));
        let waiter = Arc::new(Waiter::new(Arc::clone(&captures), Arc::clone(&memory.shown)));
        let input =
            Interactor::new(Arc::clone(&captures), Arc::clone(&finder), Arc::clone(&waiter), Arc::clone(&memory.drag));
        let report = Reporter::new(Arc::clone(&captures), Arc::clone(&waiter), Arc::clone(&memory.shown));
        Self { tab, captures, finder, waiter, input, report, shown: Arc::clone(&memory.shown) }
    }

    pub(super) fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock()
    }

    /// Runs an action that only reads the page.
    pub(super) async fn observe<T>(&self, work: impl Future<Output = Result<T>> + Send) -> Result<T> {
        self.watched(ActionKind::Input, Box::pin(work)).await.map_err(|interruption| match interruption {
            Interruption::Dialog(error) | Interruption::Fault(error) => error,
            Interruption::TabClosed => tab_gone(self.tab.id),
        })
    }

    /// Runs an action that sends input, waits for what it caused, and says what happened.
    pub(super) async fn act(&self, action: impl Future<Output = Result<()>> + Send) -> Result<Outcome> {
        self.act_as(ActionKind::Input, Box::pin(action)).await
    }

    /// Like `act`, for any kind of action. The action is boxed so that this function is compiled once, and not once for
    /// each action.
    pub(super) async fn act_as(&self, kind: ActionKind, action: BoxFuture<'_, Result<()>>) -> Result<Outcome> {
        let (call, is_navigation) = (self.tab.call, kind == ActionKind::Navigation);
        let work = async {
            let result = action.await;
            if result.is_err() && !call.input_sent() {
                return result;
            }
            let settled = async {
                self.waiter.settle().await?;
                self.input.check_arrival().await?;
                // Nothing is compared with the page that was left, and it may be large.
                if is_navigation && self.report.has_left_first_document() {
                    self.waiter.compare_with(None);
                    self.shown().capture.take_if(|_| !call.wants_changes);
                }
                if result.is_ok() { self.waiter.await_busy_signs().await } else { Ok(()) }
            };
            let settled = settled.await;
            result.and(settled.and(self.report.describe_changes(is_navigation).await))
        };
        match self.unless_interrupted(kind, Box::pin(work)).await {
            Ok(_) => Ok(self.report.take_outcome().await),
            Err(mut error) => {
                let sent = call.input_sent();
                if sent {
                    error.outcome = Some(self.report.take_outcome().await);
                }
                error.input_sent = (!is_navigation).then_some(sent);
                Err(error)
            }
        }
    }

    /// Runs `work`. Returns `None` if a dialog opened or the tab closed after input was sent, since both are outcomes
    /// of the action and not failures.
    pub(super) async fn unless_interrupted<T>(
        &self,
        kind: ActionKind,
        work: BoxFuture<'_, Result<T>>,
    ) -> Result<Option<T>> {
        match self.watched(kind, work).await {
            Ok(value) => Ok(Some(value)),
            Err(Interruption::Dialog(_) | Interruption::TabClosed) if self.tab.call.input_sent() => {
                if self.input.more_follows() {
                    self.tab.note("the action stopped there, and the rest of its input was not sent");
                }
                Ok(None)
            }
            Err(Interruption::TabClosed) => Err(tab_gone(self.tab.id)),
            Err(Interruption::Dialog(error) | Interruption::Fault(error)) => Err(error),
        }
    }

    async fn watched<T>(&self, kind: ActionKind, work: BoxFuture<'_, Result<T>>) -> Result<T, Interruption> {
        if let Ok(screencast) = self.tab.driver.screencast() {
            screencast.keep_drawing(self.tab.id);
        }
        let state = self.tab.driver.state();
        let work = async {
            // Release the mouse button if an earlier drag left it down. Navigations and dialog answers skip this,
            // because they must work on a page that does not respond.
            if kind == ActionKind::Input {
                self.input.let_go().await?;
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
        let result = self.tab.call.bound(work).await;
        if let Some(error) = self.captures.cache().failed_check.take() {
            return Err(Interruption::Fault(error));
        }
        match result {
            Ok(result) => result,
            // A command can fail in many ways when its tab closes or crashes, so the browser state is asked for the
            // real cause.
            Err(error) => Err(self.interruption(&state.lock()).unwrap_or(Interruption::Fault(error))),
        }
    }

    fn interruption(&self, state: &BrowserState) -> Option<Interruption> {
        if state.ended {
            return Some(Interruption::Fault(session_lost()));
        }
        let Some(tab) = state.tabs.get(&self.tab.id) else { return Some(Interruption::TabClosed) };
        if tab.crashed {
            return Some(Interruption::Fault(Error::new(Code::TabCrashed, format!("tab {} has crashed", self.tab.id))));
        }
        let dialog = tab.pending_dialog.as_ref()?;
        let message = format!("a {} dialog is open: {:?}", dialog.kind, dialog.message);
        Some(Interruption::Dialog(Error::new(Code::DialogPending, message)))
    }
}
