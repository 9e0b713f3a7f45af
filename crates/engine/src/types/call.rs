//! The deadline, cancellation, tab and folders of one call. A front end sets them once, and every layer gets them.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use futures::FutureExt;
use parking_lot::Mutex;
use tabwire_policy::Folders;
use tabwire_providers::ChatModel;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{
    error::{Code, Error, Result},
    person::{AskConsent, AskUser, Consent, ConsentQuestion, Notify, Patience},
    results::TabId,
    trail::Trail,
};

/// How long a call may take unless it asks otherwise.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a call of many steps, or one that waits for a person, may take unless it asks otherwise.
pub const LONG_TIMEOUT: Duration = Duration::from_secs(120);
/// The longest that a call may ask for.
pub const MAX_TIMEOUT: Duration = Duration::from_secs(300);
/// The size of one page of a long result, unless the call asks otherwise.
pub(crate) const RESULT_BYTES: usize = 20_000;
/// How long an element has to become ready, unless the call sets its own timeout.
const ELEMENT_TIMEOUT: Duration = Duration::from_secs(4);
/// The same for an expectation.
const EXPECTATION_TIMEOUT: Duration = Duration::from_secs(5);
/// Every wait ends this long before the call's deadline, which leaves time to report what the call was waiting for.
const TIME_TO_REPORT: Duration = Duration::from_millis(400);

/// How far a long transfer or collection has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// Bytes so far.
    pub done: u64,
    /// Bytes in all, if the server said.
    pub total: Option<u64>,
    /// The figures count rows, and not bytes.
    pub counts_rows: bool,
}

impl Progress {
    /// Progress of `done` bytes out of `total`.
    pub fn new(done: u64, total: Option<u64>) -> Self {
        Self { done, total, counts_rows: false }
    }

    /// Progress of `done` rows out of `total`.
    pub fn of_rows(done: u64, total: Option<u64>) -> Self {
        Self { done, total, counts_rows: true }
    }
}

type ProgressSink = Arc<dyn Fn(Progress) + Send + Sync>;

/// The warnings of a call and its steps, and the tab that they used. Clones share the same log, so the caller can read
/// it after the call has ended.
#[derive(Clone, Default)]
pub struct CallLog(Arc<Mutex<Logged>>);

#[derive(Default)]
struct Logged {
    notes: Vec<String>,
    tab: Option<TabId>,
}

impl CallLog {
    /// Adds a warning for the caller. It must not quote a page.
    pub fn note(&self, note: String) {
        self.0.lock().notes.push(note);
    }

    /// Removes and returns the warnings that were not included in any result.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().notes)
    }

    /// The tab that the call used last.
    pub fn tab(&self) -> Option<TabId> {
        self.0.lock().tab
    }

    pub(crate) fn set_tab(&self, tab: TabId) {
        self.0.lock().tab = Some(tab);
    }
}

/// One call's deadline, cancellation, tab and folders. Its clock starts when it is made, so make one for each call.
pub struct Call {
    /// Identifies the call. The steps of a batch share the id of their parent call.
    pub(crate) id: u64,
    pub(crate) folders: Folders,
    pub(crate) tab: Option<TabId>,
    pub(crate) wants_changes: bool,
    pub(crate) trail: Option<Trail>,
    started: Instant,
    timeout: Option<Duration>,
    /// The deadline of the batch that this call is a step of.
    outer_deadline: Option<Instant>,
    cancellation: CancellationToken,
    progress: Option<ProgressSink>,
    ask_user: Option<AskConsent>,
    notify: Option<Notify>,
    /// The model of the `ai_*` actions, if the session has none.
    pub(crate) chat: Option<Arc<dyn ChatModel>>,
    usual_timeout: Duration,
    result_bytes: usize,
    patience: Arc<Mutex<Patience>>,
    /// How much of `patience` was spent before this call began.
    earlier_patience: Duration,
    state: Mutex<State>,
    log: CallLog,
}

#[derive(Default)]
struct State {
    waiting_for: Cow<'static, str>,
    input_sent: bool,
    /// Stays true once any input has been sent, even if `input_sent` is reset because the input had no effect.
    has_sent: bool,
    fresh_starts: u8,
}

impl Default for Call {
    /// A call whose files are in the working directory. If that cannot be read, the call may use no file there.
    fn default() -> Self {
        Self::new(Folders::new(std::env::current_dir().unwrap_or_default(), None, Vec::new()))
    }
}

impl Call {
    /// A call on the selected tab, with the default timeout, that reports `changes`.
    pub fn new(folders: Folders) -> Self {
        static CALLS: AtomicU64 = AtomicU64::new(0);
        Self {
            folders: folders.with_fallback(|| tabwire_providers::state_dir().map(|dir| fallback_dir(&dir))),
            id: CALLS.fetch_add(1, Ordering::Relaxed),
            tab: None,
            wants_changes: true,
            trail: None,
            started: Instant::now(),
            timeout: None,
            outer_deadline: None,
            cancellation: CancellationToken::new(),
            progress: None,
            ask_user: None,
            notify: None,
            chat: None,
            usual_timeout: DEFAULT_TIMEOUT,
            result_bytes: RESULT_BYTES,
            patience: Arc::default(),
            earlier_patience: Duration::ZERO,
            state: Mutex::default(),
            log: CallLog::default(),
        }
    }

    /// Says which folder this call's files go to, if the working directory is not allowed.
    #[doc(hidden)]
    pub fn folder_note(&self) -> Option<String> {
        fallback_note(&self.folders)
    }

    /// The log that collects this call's warnings.
    pub fn log(&self) -> &CallLog {
        &self.log
    }

    /// Makes a call for one step of a batch. The step inherits this call's tab, folders, cancellation and log. It
    /// reports no `changes`, and its deadline is never later than this call's.
    #[doc(hidden)]
    pub fn step(&self) -> Self {
        let earlier_patience = self.patience.lock().total();
        Self {
            id: self.id,
            tab: self.tab,
            wants_changes: false,
            outer_deadline: Some(self.deadline()),
            cancellation: self.cancellation.clone(),
            progress: self.progress.clone(),
            ask_user: self.ask_user.clone(),
            notify: self.notify.clone(),
            chat: self.chat.clone(),
            usual_timeout: self.usual_timeout,
            result_bytes: self.result_bytes,
            patience: Arc::clone(&self.patience),
            earlier_patience,
            log: self.log.clone(),
            ..Self::new(self.folders.clone())
        }
    }

    /// Sets the timeout, [`MAX_TIMEOUT`] at most. The wait for an element may then use the whole timeout too.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout.min(MAX_TIMEOUT));
        self
    }

    /// Sets the timeout that applies if the call names none. The wait for an element stays as short as usual.
    #[must_use]
    pub fn usual_timeout(mut self, timeout: Duration) -> Self {
        self.usual_timeout = timeout.min(MAX_TIMEOUT);
        self
    }

    /// The timeout that applies if the call names none.
    #[doc(hidden)]
    pub fn unnamed_timeout(&self) -> Duration {
        self.usual_timeout
    }

    /// Sets the size of one page of a long result, for a request that names none.
    #[must_use]
    pub fn result_bytes(mut self, bytes: usize) -> Self {
        self.result_bytes = bytes;
        self
    }

    /// The size of one page of a long result.
    #[doc(hidden)]
    pub fn page_bytes(&self) -> usize {
        self.result_bytes
    }

    /// Lends the `ai_*` actions a model, which they use if the session has none of its own.
    #[must_use]
    pub fn chat_model(mut self, model: Arc<dyn ChatModel>) -> Self {
        self.chat = Some(model);
        self
    }

    /// Runs in this tab instead of the selected one.
    #[must_use]
    pub fn tab(mut self, tab: TabId) -> Self {
        self.tab = Some(tab);
        self
    }

    /// The tab that was named for this call, or for the batch that it is a step of.
    #[doc(hidden)]
    pub fn named_tab(&self) -> Option<TabId> {
        self.tab
    }

    /// Whether the result includes `changes`.
    #[must_use]
    pub fn changes(mut self, wanted: bool) -> Self {
        self.wants_changes = wanted;
        self
    }

    /// Ends the call when `token` is cancelled.
    #[must_use]
    pub fn cancellation(mut self, token: CancellationToken) -> Self {
        self.cancellation = token;
        self
    }

    /// Receives the progress of downloads and of `collect`.
    #[must_use]
    pub fn on_progress(mut self, sink: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(sink));
        self
    }

    /// How to reach the person when an action needs their consent.
    #[must_use]
    pub fn ask_user(self, ask: AskUser) -> Self {
        let consent = |yes: Option<bool>| yes.map(|yes| if yes { Consent::Yes } else { Consent::No });
        self.ask_consent(Arc::new(move |question| ask(question.text).map(consent).boxed()))
    }

    /// As [`ask_user`](Self::ask_user), for a front end that can also offer to remember the answer.
    #[must_use]
    pub fn ask_consent(mut self, ask: AskConsent) -> Self {
        self.ask_user = Some(ask);
        self
    }

    /// How to tell the person that the call is waiting for them.
    #[must_use]
    pub fn on_notice(mut self, notify: Notify) -> Self {
        self.notify = Some(notify);
        self
    }

    pub(crate) fn notify(&self, notice: &str) {
        self.notify.iter().for_each(|notify| notify(notice.to_owned()));
    }

    pub(crate) fn can_ask_user(&self) -> bool {
        self.ask_user.is_some()
    }

    /// The person's answer, or `None` if nobody could be asked.
    pub(crate) async fn consent(&self, question: String) -> Result<Option<bool>> {
        let Some(ask) = &self.ask_user else { return Ok(None) };
        self.waiting_for("the user's answer");
        let answer = self.bound(async { Ok(ask(ConsentQuestion { text: question, may_remember: false }).await) }).await;
        Ok(answer?.map(|answer| matches!(answer, Consent::Yes | Consent::Always)))
    }

    /// As `consent`, for a question that comes in the middle of a short action. The call's clock stands still while
    /// the person thinks, for [`LONG_TIMEOUT`] at most.
    pub(crate) async fn lasting_consent(&self, question: ConsentQuestion) -> Result<Option<Consent>> {
        struct Waiting<'a>(&'a Mutex<Patience>);
        impl Drop for Waiting<'_> {
            fn drop(&mut self) {
                self.0.lock().set_waiting(false);
            }
        }
        let Some(ask) = &self.ask_user else { return Ok(None) };
        self.waiting_for("the user's answer");
        self.patience.lock().set_waiting(true);
        let _waiting = Waiting(&self.patience);
        self.bound(async { tokio::time::timeout(LONG_TIMEOUT, ask(question)).await.map_err(|_| self.timed_out()) })
            .await
    }

    /// Records in `trail` a lasting selector for each element that this call uses, so that the call can be replayed.
    #[must_use]
    #[doc(hidden)]
    pub fn trail(mut self, trail: Trail) -> Self {
        self.trail = Some(trail);
        self
    }

    pub(crate) fn deadline(&self) -> Instant {
        let own = self.started + self.timeout.unwrap_or(self.usual_timeout);
        let patience = self.patience.lock().total().saturating_sub(self.earlier_patience);
        self.outer_deadline.map_or(own, |outer| outer.min(own)) + patience
    }

    /// The latest time at which a wait may end. It is shortly before the deadline, so that the call can still explain
    /// why it gave up.
    pub(crate) fn last_moment(&self) -> Instant {
        let deadline = self.deadline();
        deadline - TIME_TO_REPORT.min(deadline.saturating_duration_since(self.started) / 4)
    }

    /// The time `wait` from now, or `last_moment` if that is sooner.
    pub(crate) fn within(&self, wait: Duration) -> Instant {
        self.last_moment().min(Instant::now() + wait)
    }

    /// The deadline for a wait for an element that starts at this moment.
    pub(crate) fn element_deadline(&self) -> Instant {
        self.within(self.timeout.unwrap_or(ELEMENT_TIMEOUT))
    }

    /// The deadline for an expectation that is checked from this moment on.
    pub(crate) fn expectation_deadline(&self) -> Instant {
        self.within(self.timeout.unwrap_or(EXPECTATION_TIMEOUT))
    }

    /// Records what the call is waiting for, so that a timeout error can name it.
    #[doc(hidden)]
    pub fn waiting_for(&self, what: impl Into<Cow<'static, str>>) {
        self.state.lock().waiting_for = what.into();
    }

    /// Records whether the page may have received input. If so, a failure warns that the action may have happened.
    pub(crate) fn set_input_sent(&self, sent: bool) {
        let mut state = self.state.lock();
        state.input_sent = sent;
        state.has_sent |= sent;
    }

    pub(crate) fn has_sent(&self) -> bool {
        self.state.lock().has_sent
    }

    /// Counts one more retry of this call after a reconnect, and returns the number of retries so far.
    pub(crate) fn start_afresh(&self) -> u8 {
        let mut state = self.state.lock();
        state.fresh_starts += 1;
        state.fresh_starts
    }

    pub(crate) fn input_sent(&self) -> bool {
        self.state.lock().input_sent
    }

    pub(crate) fn report_progress(&self, progress: Progress) {
        if let Some(sink) = &self.progress {
            sink(progress);
        }
    }

    pub(crate) fn timed_out(&self) -> Error {
        let seconds = self.started.elapsed().as_secs_f64();
        let state = self.state.lock();
        let what = if state.waiting_for.is_empty() { "the page to answer" } else { &state.waiting_for };
        Error::new(Code::Timeout, format!("waited {seconds:.1} s for {what}"))
    }

    /// Runs `work` until it ends, the deadline passes or the caller cancels.
    #[doc(hidden)]
    pub async fn bound<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.cancellation.cancelled() => Err(Error::new(Code::Cancelled, "the call was cancelled")),
            result = work => result,
            () = self.expiry() => Err(self.timed_out()),
        }
    }

    /// Resolves at the deadline, which moves while a person is asked.
    async fn expiry(&self) {
        loop {
            tokio::time::sleep_until(self.deadline()).await;
            if Instant::now() >= self.deadline() {
                return;
            }
        }
    }
}

/// Where files go when the working directory is the home folder or above it, given the folder of stored state.
pub fn fallback_dir(state_dir: &Path) -> PathBuf {
    state_dir.join("files")
}

/// Says which folder is used in place of the working directory, if any is.
pub(crate) fn fallback_note(folders: &Folders) -> Option<String> {
    let used = folders.roots().next().filter(|_| !folders.allows_working_dir())?.display();
    Some(format!("the working directory is the home folder or above it, so files are read and written in {used}"))
}
