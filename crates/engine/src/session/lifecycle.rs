//! One browser's life: starting it on first use, watching its health, and closing it.

use std::sync::Arc;

use parking_lot::Mutex;
use tabwire_policy::{Fence, FenceError, Redactor};
use tabwire_providers::Endpoint;
use tabwire_refs::TabKey;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{
    browser::{Acquired, BROWSER_TIMEOUT, Browser, BrowserChoice, BrowserSlot, HandOff, Lifecycle, acquire, keep},
    live_view::LiveView,
    sequence,
};
use crate::{
    driver::state::IdSource,
    network::rules::checked_address,
    page::{consent::Consents, run::Common, wait::save_finished},
    secrets::Masks,
    types::{Call, Code, Config, Error, LoadState, Outcome, Result, Start, State, Status, session_lost},
};

const CREDENTIAL: &str = "[credential]";

/// The task that is acquiring a browser, if any. It keeps running even if the call that started it is cancelled.
type Arriving = Option<JoinHandle<Result<Acquired>>>;

/// One browser, its tabs and its refs. Calls may run concurrently, but those on the same tab run one at a time.
pub struct Session {
    pub(crate) common: Common,
    ids: Arc<IdSource>,
    pub(crate) sequences: sequence::Sequences,
    pub(crate) hand_off: HandOff,
    pub(crate) live_view: LiveView,
    pub(crate) collections: super::collections::Collections,
    pub(crate) lifecycle: Arc<Mutex<Lifecycle>>,
    /// Held while a browser is started or closed.
    pub(crate) changing: tokio::sync::Mutex<Arriving>,
    /// Cancelled when the session is dropped.
    abandoned: CancellationToken,
}

/// Whether a browser that has ended by itself may be replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Replace {
    Never,
    IfFree,
    Always,
}

fn fence_error(error: FenceError) -> Error {
    let is_widened = matches!(error, FenceError::Widened { .. });
    Error::new(if is_widened { Code::DomainPolicyWidened } else { Code::InvalidArguments }, error.to_string())
        .caused_by(error)
}

impl Drop for Session {
    fn drop(&mut self) {
        self.abandoned.cancel();
    }
}

impl Session {
    /// A session that has not started a browser yet.
    pub fn new(config: Config) -> Self {
        let choice = BrowserChoice::usual(&config.backends, config.launch.headless);
        let lifecycle = Lifecycle {
            browser: BrowserSlot::NotStarted,
            fence: config.fence.clone(),
            choice,
            ended: Vec::new(),
            has_lost_browser: false,
            notes: config.backends.notes.clone(),
        };
        let consents = Consents::new(config.guards.site_consent.clone());
        let mut masks = Masks::new(&config);
        let endpoints = config.backends.endpoints.values().chain(&config.backends.attach);
        masks.hide(endpoints.flat_map(Endpoint::secrets).collect::<Vec<_>>().iter().map(String::as_str), CREDENTIAL);
        masks.hide(config.outbound.secrets().iter().map(String::as_str), CREDENTIAL);
        Self {
            hand_off: HandOff::new(&config.hand_off),
            common: Common { masks: Mutex::new(masks), refs: Mutex::default(), consents, config },
            live_view: LiveView::default(),
            ids: Arc::default(),
            collections: Default::default(),
            sequences: sequence::Sequences::default(),
            lifecycle: Arc::new(Mutex::new(lifecycle)),
            changing: tokio::sync::Mutex::default(),
            abandoned: CancellationToken::new(),
        }
    }

    /// Starts the browser if none is running, narrows the fence, and opens a page.
    pub async fn start(&self, start: &Start, call: &Call) -> Result<Status> {
        self.hide(&start.attach.as_ref().map(Endpoint::secrets).unwrap_or_default());
        let asked = Fence::new(start.allowed_domains.as_deref(), &start.blocked_domains).map_err(fence_error)?;
        call.bound(async {
            let mut arriving = self.changing.lock().await;
            // Finish any pending launch. Its error is ignored, because it belongs to an earlier call.
            let _ = self.receive(&mut arriving).await;
            let running = self.linked().await.filter(|browser| !browser.is_lost());
            let (fence, choice) = {
                let lifecycle = self.lifecycle.lock();
                let choice = lifecycle.choice.amended(start, &self.config().backends, running.is_some())?;
                running.as_ref().map(|_| lifecycle.choice.check_serves(&choice)).transpose()?;
                (lifecycle.fence.narrow(&asked).map_err(fence_error)?, choice)
            };
            start.url.as_deref().map(|url| checked_address(url, &fence, self.config())).transpose()?;
            // The fence is stored only after the running browser has accepted it, so that one which cannot be enforced
            // is never reported as in force.
            if let Some(browser) = running {
                self.on_browser(&browser, call, browser.driver.enforce(fence.clone())).await?;
            }
            {
                let mut lifecycle = self.lifecycle.lock();
                (lifecycle.fence, lifecycle.choice) = (fence, choice);
            }
            self.ensure_browser(&mut arriving, call, Replace::Always).await
        })
        .await?;
        let mut outcome = match &start.url {
            Some(url) => self.open(url, LoadState::Settled, call).await?,
            None => Outcome::default(),
        };
        let mut status = self.status().await;
        if self.running().is_none() {
            self.add_notes(status.outcome.notes);
            return Err(Error::new(Code::SessionLost, "the browser was closed while it started"));
        }
        outcome.notes.append(&mut status.outcome.notes);
        Ok(Status { outcome, ..status })
    }

    /// The session's health and its tabs. It answers whatever the tabs are doing, and starts nothing.
    pub async fn status(&self) -> Status {
        if let Ok(mut arriving) = self.changing.try_lock()
            && arriving.as_ref().is_some_and(JoinHandle::is_finished)
        {
            // The call that began this launch has given up. An error is ignored, because the next call tries again and
            // gets its own.
            let _ = self.receive(&mut arriving).await;
        }
        let mut status = self.bare_status();
        status.outcome.notes = self.take_notes();
        let Ok(browser) = tokio::time::timeout(BROWSER_TIMEOUT, self.linked()).await else {
            return Status { state: State::Unresponsive, ..status };
        };
        let Some(browser) = browser.filter(|browser| !browser.is_lost()) else { return status };
        status.browser = Some(browser.driver.product().to_owned());
        status.browser_pid = browser.driver.pid();
        status.backend = Some(browser.lease.provider.name()).filter(|name| *name != "local").map(str::to_owned);
        status.resumed = browser.lease.resumed;
        let expires_at = browser.lease.expires_at.and_then(|at| jiff::Timestamp::try_from(at).ok());
        status.expires_at = expires_at.map(|at| format!("{at:.0}"));
        self.hand_off.describe(&mut status);
        if !browser.answers(None, BROWSER_TIMEOUT).await {
            status.state = if browser.is_lost() { State::Ended } else { State::Unresponsive };
            return status;
        }
        status.har = browser.driver.network().ok().and_then(|network| network.har_status());
        status.tabs = browser.list_tabs().await;
        status.state = if status.tabs.iter().any(|tab| tab.selected && !tab.responsive) {
            State::TabUnresponsive
        } else if browser.take_restored() {
            State::Reconnected
        } else {
            State::Active
        };
        status
    }

    pub(crate) fn bare_status(&self) -> Status {
        let lifecycle = self.lifecycle.lock();
        Status {
            state: if matches!(lifecycle.browser, BrowserSlot::NotStarted) { State::NotStarted } else { State::Ended },
            browser: None,
            browser_pid: None,
            backend: None,
            resumed: false,
            expires_at: None,
            har: None,
            tabs: Vec::new(),
            allowed_domains: lifecycle.fence.allowed().map(<[String]>::to_vec),
            blocked_domains: lifecycle.fence.blocked().to_vec(),
            outcome: Outcome::default(),
        }
    }

    /// Gives the browser back: one that was launched here ends, and in an attached one only our tabs close.
    /// Recordings, and downloads that have finished, are saved first.
    pub async fn close(&self) -> Status {
        self.live_view.close();
        let mut status = self.give_back().await;
        self.common.consents.forget_answers().await;
        status.outcome.notes.splice(..0, self.take_notes());
        let mut lifecycle = self.lifecycle.lock();
        lifecycle.has_lost_browser = false;
        lifecycle.choice = BrowserChoice::usual(&self.config().backends, lifecycle.choice.headless);
        status
    }

    /// Does the work of `close`, but keeps the choice of back end. It is also used when no caller has asked to close.
    pub(crate) async fn give_back(&self) -> Status {
        let mut arriving = self.changing.lock().await;
        let _ = self.receive(&mut arriving).await;
        let mut outcome = Outcome { notes: self.save_recordings().await, ..Outcome::default() };
        if let Some(browser) = self.linked().await {
            let latest = browser.latest.lock().clone();
            if let Some((_, folders)) = latest {
                outcome.downloads = save_finished(&*browser.driver, &folders).await;
                for unfinished in outcome.downloads.iter_mut().filter(|download| download.path.is_none()) {
                    unfinished.error.get_or_insert_with(|| "the browser was closed first".to_owned());
                }
            }
            outcome.notes.extend(self.discard(&browser).await);
        }
        Status { outcome, ..self.bare_status() }
    }

    /// Ends this client's use of the browser. It is the same as [`close`](Self::close), unless a back end has
    /// retained the browser: then its pages stay as they are. The notes say what was saved, and what was lost.
    pub async fn leave(&self) -> Vec<String> {
        let is_retained = self.hand_off.retained_until().is_some_and(|until| until > std::time::SystemTime::now());
        if is_retained {
            self.add_notes(self.save_recordings().await);
        }
        let kept = self.running().filter(|browser| is_retained && !browser.driver.capabilities().is_local);
        match kept.as_ref().and_then(|browser| browser.driver.link()) {
            Some(link) => {
                self.lifecycle.lock().browser = BrowserSlot::Closed;
                link.disconnect().await;
            }
            _ => self.add_notes(into_notes(self.close().await.outcome)),
        }
        self.take_notes()
    }

    /// What has happened outside any call since this was last asked, such as where a recording went when its browser
    /// ended. [`status`](Self::status) and [`close`](Self::close) take these notes too.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.lifecycle.lock().notes)
    }

    pub(crate) fn add_notes(&self, notes: impl IntoIterator<Item = String>) {
        self.lifecycle.lock().notes.extend(notes);
    }

    /// What to mask in results before a model sees them: the named secrets, and the passwords that have been typed.
    pub fn redactor(&self) -> Arc<Redactor> {
        Arc::clone(&self.common.masks.lock().all)
    }

    /// Like `redactor`, for the result of `evaluate`. It leaves passwords unmasked, since a script may read one on
    /// purpose.
    #[doc(hidden)]
    pub fn script_redactor(&self) -> Arc<Redactor> {
        Arc::clone(&self.common.masks.lock().named)
    }

    /// Like `redactor`, for a saved report. It also masks the passwords that are too short or too common to mask in
    /// results.
    #[doc(hidden)]
    pub fn report_redactor(&self) -> Arc<Redactor> {
        self.common.masks.lock().for_report()
    }

    /// Whether exactly this text has been typed into a password field.
    #[doc(hidden)]
    pub fn has_typed_password(&self, text: &str) -> bool {
        self.common.masks.lock().passwords.contains(text)
    }

    /// The settings that the session was made with.
    pub fn config(&self) -> &Config {
        &self.common.config
    }

    pub(crate) fn running(&self) -> Option<Arc<Browser>> {
        self.lifecycle.lock().browser.running().cloned()
    }

    pub(crate) fn hide(&self, credentials: &[String]) {
        self.common.masks.lock().hide(credentials.iter().map(String::as_str), CREDENTIAL);
    }

    /// Shuts the browser down and releases its lease. Returns a note for the caller if the release failed.
    async fn discard(&self, browser: &Arc<Browser>) -> Option<String> {
        self.lifecycle.lock().browser = BrowserSlot::Closed;
        self.hand_off.browser_changed(None);
        for (tab, _) in browser.slots.lock().drain() {
            self.common.refs.lock().close_tab(TabKey(tab.0));
        }
        let browser = Arc::clone(browser);
        // This runs in a separate task, so that a call that times out cannot leave a paid browser running.
        let given_back = tokio::spawn(async move {
            browser.driver.shut_down().await;
            browser.lease_state.release().await
        });
        given_back.await.ok().flatten()
    }

    /// Returns the running browser, or acquires one if there is none. A browser that has ended by itself is replaced
    /// only if `may_replace` and a new one is free of charge. Most actions pass false, because they were meant for the
    /// old pages.
    pub(crate) async fn browser(&self, call: &Call, may_replace: bool) -> Result<Arc<Browser>> {
        let mut arriving = self.changing.lock().await;
        self.ensure_browser(&mut arriving, call, if may_replace { Replace::IfFree } else { Replace::Never }).await
    }

    async fn ensure_browser(&self, arriving: &mut Arriving, call: &Call, replace: Replace) -> Result<Arc<Browser>> {
        match self.linked().await {
            Some(browser) if !browser.is_lost() => return Ok(browser),
            Some(browser)
                if replace == Replace::Always || (replace == Replace::IfFree && browser.lease.provider.is_free()) =>
            {
                self.keep_recordings_of(&browser);
                self.note_lost_browser();
                self.discard(&browser).await;
            }
            Some(browser) => return Err(browser.lost()),
            None if replace == Replace::Never && arriving.is_none() => self.hand_off.check_not_lapsed()?,
            None => {}
        }
        call.waiting_for("the browser to start");
        let is_start = replace == Replace::Always;
        if arriving.is_none() {
            let provider = self.lifecycle.lock().choice.provider(&self.config().backends)?;
            self.hand_off.check_may_acquire(&*provider, is_start)?;
            *arriving = Some(self.begin_acquiring(is_start));
        }
        match self.receive(arriving).await {
            Err(pending) if acquire::awaits_approval(&pending) => self.await_approval(arriving, call, pending).await?,
            received => received?,
        }
        self.running().ok_or_else(session_lost)
    }

    fn begin_acquiring(&self, is_explicit: bool) -> JoinHandle<Result<Acquired>> {
        let (mut config, lifecycle) = (self.config().clone(), self.lifecycle.lock());
        config.fence = lifecycle.fence.clone();
        tokio::spawn(acquire::acquire(lifecycle.choice.clone(), config, Arc::clone(&self.ids), is_explicit))
    }

    /// Waits while the browser asks its user about us. It gives up just before the call does, and fails with `pending`.
    async fn await_approval(&self, arriving: &mut Arriving, call: &Call, pending: Error) -> Result<()> {
        call.notify(&pending.message);
        let answered = async {
            loop {
                *arriving = Some(self.begin_acquiring(false));
                match self.receive(arriving).await {
                    Err(error) if acquire::awaits_approval(&error) => {}
                    received => return received,
                }
            }
        };
        tokio::time::timeout_at(call.last_moment(), answered).await.unwrap_or(Err(pending))
    }

    /// Waits for the browser that is being acquired, if any, and installs it as the session's browser.
    pub(crate) async fn receive(&self, arriving: &mut Arriving) -> Result<()> {
        let Some(task) = arriving else { return Ok(()) };
        let acquired = task.await;
        *arriving = None;
        let Acquired { browser, secrets, notes } =
            acquired.map_err(|_| Error::new(Code::Internal, "the start of the browser was cut short"))??;
        self.hide(&secrets);
        self.add_notes(notes);
        self.pass_recordings_to(&browser);
        self.install(browser);
        Ok(())
    }

    /// Makes a browser the session's, and watches it if its link can drop.
    pub(super) fn install(&self, browser: Browser) {
        let browser = Arc::new(browser);
        self.lifecycle.lock().browser = BrowserSlot::Running(Arc::clone(&browser));
        self.hand_off.browser_changed(Some(&browser.lease));
        if !browser.lease.provider.is_free() || browser.reconnected.is_some() {
            tokio::spawn(keep(Arc::clone(&self.lifecycle), browser, self.abandoned.clone()));
        }
    }

    fn note_lost_browser(&self) {
        let mut lifecycle = self.lifecycle.lock();
        lifecycle.has_lost_browser = true;
        if lifecycle.choice.keeps_logins() {
            lifecycle.notes.push(
                "the earlier browser did not close in order, so a login that it had just got may be missing".into(),
            );
        }
    }

    pub(crate) fn address(&self, url: &str) -> Result<Url> {
        crate::secrets::check_unmasked(&self.redactor(), url)?;
        checked_address(url, &self.lifecycle.lock().fence, self.config())
    }
}

/// Turns the outcome of a close into notes for a later result. File names are left out, because sites choose them and
/// notes must not quote a page.
pub(super) fn into_notes(closed: crate::types::Outcome) -> Vec<String> {
    let downloads =
        closed.downloads.iter().map(|download| match download.path.as_ref().and_then(|path| path.parent()) {
            Some(folder) => format!("a download was saved in {}", folder.display()),
            None => "a download was lost with the browser".to_owned(),
        });
    closed.notes.into_iter().chain(downloads).collect()
}
