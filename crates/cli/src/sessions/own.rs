//! A session whose browser this process holds, and the times at which it ends by itself.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use tabwire_engine::{Code, Error};
use tabwire_tools::{Folders, Tools};
use tokio_util::sync::CancellationToken;

use super::{
    activity::Activity,
    call::{ActionRequest, Dispatch, Running},
};
use crate::{log::Masking, settings::IdleLimits};

/// How often to check the wall clock. Timers pause while the machine sleeps, but expiry times do not.
const CLOCK_CHECK: Duration = Duration::from_secs(30);
/// The shortest interval between checks of the pages for unsaved input.
const MIN_RECHECK: Duration = Duration::from_secs(1);

pub(crate) struct OwnSession {
    pub(crate) tools: Tools,
    pub(crate) folders: Folders,
    pub(crate) activity: Activity,
    /// Cancels every call.
    pub(crate) ending: CancellationToken,
    _masking: Masking,
}

impl OwnSession {
    pub(crate) fn new(tools: Tools, folders: Folders, ending: CancellationToken) -> Self {
        Self { _masking: crate::log::mask_secrets_of(&tools), tools, folders, activity: Activity::new(), ending }
    }

    /// Starts a call with the given folders. The session counts as busy as soon as this returns.
    pub(crate) fn start_in(&self, folders: Folders, request: ActionRequest) -> Running {
        let (tools, busy) = (self.tools.clone(), self.activity.begin());
        Running::spawn(request.format, &self.ending, |handle| async move {
            let _busy = busy;
            request.run(&tools, folders, &handle).await
        })
    }

    /// How long the session has been idle. It is `None` while a call runs, and while the browser is retained.
    pub(crate) fn idle_time(&self) -> Option<Duration> {
        self.activity.idle_time().filter(|_| self.tools.session().retained_until().is_none())
    }

    /// Like `idle_time`, but also `None` while closing the browser would lose unsaved work.
    pub(crate) async fn evictable_time(&self) -> Option<Duration> {
        let before = self.idle_time()?;
        let has_unsaved_work = self.tools.session().has_unsaved_work().await;
        // A call may have arrived while the pages were being checked.
        self.idle_time().filter(|idle| !has_unsaved_work && *idle >= before)
    }

    /// Resolves once the session has been idle for too long, and returns the limit that was exceeded.
    pub(crate) async fn idle_for(&self, limits: IdleLimits) -> Duration {
        let (usual, mut passed) = (limits.usual, limits.usual);
        let longest = limits.with_unsaved_work.max(usual);
        loop {
            let change = self.activity.change();
            let wait = match self.idle_time() {
                Some(idle) if idle < usual => {
                    passed = usual;
                    usual - idle
                }
                Some(idle) if idle >= longest => return passed,
                Some(_) if self.evictable_time().await.is_some_and(|idle| idle >= usual) => return usual,
                Some(idle) => {
                    passed = longest;
                    usual.max(MIN_RECHECK).min(longest - idle)
                }
                // A retained browser can also end without a call.
                None => CLOCK_CHECK,
            };
            let _ = tokio::time::timeout(wait, change).await;
        }
    }

    /// Gives the browser up, and returns masked notes on what was saved and what was lost.
    pub(crate) async fn leave(&self) -> Vec<String> {
        let notes = self.tools.session().leave().await;
        let redactor = self.tools.session().redactor();
        notes.iter().map(|note| redactor.redact(note).into_owned()).collect()
    }

    /// Resolves when the retention period of a retained browser is over.
    pub(crate) async fn expiry(&self) {
        loop {
            let change = self.activity.change();
            match self.tools.session().retained_until().map(|until| until.duration_since(SystemTime::now())) {
                None => change.await,
                Some(Ok(left)) => _ = tokio::time::timeout(left.min(CLOCK_CHECK), change).await,
                Some(Err(_)) => return,
            }
        }
    }

    /// Closes the browser each time that it has been idle for long enough.
    pub(crate) async fn close_when_idle(&self, limits: IdleLimits) {
        loop {
            let limit = self.idle_for(limits).await;
            let next_call = self.activity.change();
            self.tools.session().close_idle(limit).await;
            next_call.await;
        }
    }
}

impl Dispatch for OwnSession {
    fn start(self: Arc<Self>, request: ActionRequest) -> Running {
        self.start_in(self.folders.clone(), request)
    }
}

pub(crate) fn all_sessions_busy(max_sessions: usize) -> Error {
    Error::new(
        Code::LimitExceeded,
        format!("maxSessions is {max_sessions}, and every session is busy, retained or has unsaved work"),
    )
    .hint("try again later, close a session, or ask the user to raise --max-sessions")
}
