//! Keeping a live page for a later process, and saying what became of it.

mod retention;

use std::{
    path::PathBuf,
    time::{Duration, SystemTime},
};

use parking_lot::Mutex;
use serde::Serialize;
use tabwire_providers::{BrowserProvider, ProviderErrorKind};

use super::{
    Session,
    backends::{Choice, Held},
};
use crate::{Call, Code, Error, Result, Start, Status};
use retention::Retention;

/// How a browser is handed to a later process. Start from `Default`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HandOffConfig {
    /// The key that a later process finds the browser under.
    pub session_key: Option<String>,
    /// How long a retained browser lasts.
    pub retain_for: Duration,
    /// Whether this process outlasts its clients, and so can itself keep a browser that its back end cannot.
    pub outlasts_clients: bool,
    /// The file that tells a later process what was retained under the key, and until when.
    pub record: Option<PathBuf>,
}

impl Default for HandOffConfig {
    fn default() -> Self {
        Self { session_key: None, retain_for: Duration::from_secs(1800), outlasts_clients: false, record: None }
    }
}

/// Where a session stands in a hand-off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HandOffState {
    /// No browser has been started.
    NotStarted,
    /// A browser runs, and is not retained.
    Active,
    /// The browser is kept until `expires_at`.
    Retained,
    /// The retained browser's time ran out.
    Expired,
    /// The browser was given up on request.
    Released,
    /// The browser was closed, or has gone.
    Ended,
}

/// The result of the `session` action.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HandOffStatus {
    /// Where the session stands.
    pub state: HandOffState,
    /// When the retained browser ends, or ended, as RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<String>,
    /// Whether a later client has taken up the retained browser.
    pub resumed: bool,
    /// What went wrong with a release.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(super) struct HandOff {
    record: Option<PathBuf>,
    phase: Mutex<Phase>,
}

#[derive(Clone, Default)]
enum Phase {
    #[default]
    Plain,
    /// It stays so after its time, until another browser starts.
    Retained {
        retention: Retention,
        resumed: bool,
    },
    Released,
    ClosedIdle(Duration),
    /// The browser of an earlier process ended, in the way that the message says.
    EndedEarlier(String),
}

impl HandOff {
    pub(super) fn new(config: &HandOffConfig) -> Self {
        let earlier = config.record.as_deref().and_then(Retention::read);
        let phase = earlier.map_or(Phase::Plain, |retention| Phase::Retained { retention, resumed: false });
        Self { record: config.record.clone(), phase: Mutex::new(phase) }
    }

    /// Until when the back end keeps the browser. While it does, a client that leaves does not release it.
    pub(super) fn retained_until(&self) -> Option<SystemTime> {
        self.retention().filter(Retention::is_with_backend).map(|retention| retention.until)
    }

    /// The session has a new browser, or with `None` has given its browser back.
    pub(super) fn browser_changed(&self, held: Option<&Held>) {
        let phase = self.phase.lock().clone();
        match (held, phase) {
            (Some(held), _) if held.resumed => {
                let told = held.expires_at.map(|until| Retention { until, backend: Some(held.provider.name().into()) });
                let retention = self.retention().filter(Retention::is_with_backend).or(told);
                self.enter(retention.map_or(Phase::Plain, |retention| Phase::Retained { retention, resumed: true }));
            }
            (None, Phase::Retained { retention, .. }) if retention.has_expired() => {}
            (None, Phase::ClosedIdle(_)) => {}
            _ => self.enter(Phase::Plain),
        }
    }

    /// For a session without a browser: refuses an action that was meant for the pages of an earlier one.
    pub(super) fn check_not_lapsed(&self) -> Result<()> {
        let message = match &*self.phase.lock() {
            Phase::Retained { retention, .. } if retention.has_expired() => {
                format!("the retained browser expired at {}", retention.expires_at())
            }
            Phase::Retained { retention: Retention { backend: Some(backend), .. }, .. } => {
                return Err(Error::new(Code::SessionLost, format!("the retained browser waits with {backend}"))
                    .hint("start with that back end resumes it, with new refs; close gives it back"));
            }
            Phase::Retained { .. } => "the retained browser ended with the process that kept it".to_owned(),
            Phase::ClosedIdle(idle) => format!("the browser was closed after {} s without a call", idle.as_secs_f64()),
            Phase::EndedEarlier(message) => message.clone(),
            _ => return Ok(()),
        };
        Err(Error::new(Code::SessionLost, message))
    }

    /// A browser that waits with a back end must not be forgotten for another, and only `start` replaces a lapsed
    /// one that costs money or is somebody's.
    pub(super) fn check_may_acquire(&self, provider: &dyn BrowserProvider, is_start: bool) -> Result<()> {
        let waits_with = self.retention().filter(|retention| !retention.has_expired()).and_then(|it| it.backend);
        // The command that started this process named the back end itself.
        let is_new_process = matches!(*self.phase.lock(), Phase::EndedEarlier(_));
        match waits_with {
            Some(backend) if backend == provider.name() => Ok(()),
            None if is_start || is_new_process || provider.is_free() => Ok(()),
            Some(_) => self.check_not_lapsed(),
            None => self.check_not_lapsed().map_err(|error| error.hint("start gets a new browser")),
        }
    }

    /// Adds the hand-off to the status of a running browser.
    pub(super) fn describe(&self, status: &mut Status) {
        if let Phase::Retained { retention, resumed } = &*self.phase.lock() {
            status.resumed |= resumed;
            status.expires_at = Some(retention.expires_at());
        }
    }

    fn retention(&self) -> Option<Retention> {
        match &*self.phase.lock() {
            Phase::Retained { retention, .. } => Some(retention.clone()),
            _ => None,
        }
    }

    fn enter(&self, next: Phase) {
        let is_retained = |phase: &Phase| matches!(phase, Phase::Retained { .. });
        let mut phase = self.phase.lock();
        if let Some(record) = self.record.as_ref().filter(|_| is_retained(&phase) && !is_retained(&next)) {
            // One that stays comes to be reported as expired.
            let _ = std::fs::remove_file(record);
        }
        *phase = next;
    }
}

impl Session {
    /// Keeps the running browser for a later client, for [`HandOffConfig::retain_for`]. Repeating it changes nothing.
    pub async fn retain(&self, call: &Call) -> Result<HandOffStatus> {
        let config = &self.config().hand_off;
        if config.session_key.is_none() {
            return Err(Error::new(
                Code::Unsupported,
                "without a session key, no later process could find the browser",
            )
            .hint("ask the user to start tabwire with --session NAME"));
        }
        let status = self.hand_off_status().await;
        if status.state == HandOffState::Retained {
            return Ok(status);
        }
        let Some(held) = self.held() else {
            self.hand_off.check_not_lapsed()?;
            return Err(Error::new(Code::SessionLost, "no browser is running, so there is nothing to retain"));
        };
        let until = SystemTime::now().checked_add(config.retain_for);
        let until = until.ok_or_else(|| Error::new(Code::InvalidArguments, "the time to retain for is too long"))?;
        call.waiting_for("the back end to retain the browser");
        let retention = match call.bound(async { Ok(held.provider.retain(&held.id, until).await) }).await? {
            Ok(until) => Retention { until, backend: Some(held.provider.name().into()) },
            Err(error) if error.kind == ProviderErrorKind::Unsupported && config.outlasts_clients => {
                Retention { until: held.expires_at.map_or(until, |end| end.min(until)), backend: None }
            }
            Err(error) => return Err(error.into()),
        };
        // Of two calls at once, the first counts.
        if self.hand_off.retention().is_none() {
            config.record.as_deref().map(|record| retention.write(record)).transpose()?;
            self.hand_off.enter(Phase::Retained { retention, resumed: held.resumed });
        }
        Ok(self.hand_off_status().await)
    }

    /// Where the session stands. It starts nothing, and gives back a retained browser whose time is up.
    pub async fn hand_off_status(&self) -> HandOffStatus {
        let retention = self.hand_off.retention();
        let has_expired = retention.as_ref().is_some_and(Retention::has_expired);
        let mut notes = Vec::new();
        if has_expired && self.running().is_some() {
            self.close_unasked().await;
        } else if has_expired {
            notes.extend(self.release_left_behind().await.err().map(|error| error.message.clone()));
        }
        let (held, phase) = (self.held(), self.hand_off.phase.lock().clone());
        // A browser that has ended under this process is not waiting anywhere.
        let is_waiting = self.running().is_none() && retention.as_ref().is_some_and(Retention::is_with_backend);
        let state = match phase {
            Phase::Retained { .. } if has_expired => HandOffState::Expired,
            Phase::Retained { .. } if held.is_some() || is_waiting => HandOffState::Retained,
            _ if held.is_some() => HandOffState::Active,
            Phase::Released => HandOffState::Released,
            Phase::Plain if self.bare_status().state == crate::State::NotStarted => HandOffState::NotStarted,
            _ => HandOffState::Ended,
        };
        let has_deadline = matches!(state, HandOffState::Retained | HandOffState::Expired);
        HandOffStatus {
            state,
            expires_at: retention.filter(|_| has_deadline).map(|retention| retention.expires_at()),
            resumed: held.is_some_and(|held| held.resumed || matches!(phase, Phase::Retained { resumed: true, .. })),
            notes,
        }
    }

    /// Closes the browser, also one that an earlier process left with a back end.
    pub async fn release(&self, call: &Call) -> Result<HandOffStatus> {
        call.waiting_for("the back end to release the browser");
        call.bound(self.release_left_behind()).await?;
        let notes = super::unsaved::into_notes(self.close().await.outcome);
        self.hand_off.enter(Phase::Released);
        Ok(HandOffStatus { notes, ..self.hand_off_status().await })
    }

    /// When the running browser's retention ends. Call [`hand_off_status`](Self::hand_off_status) then, to close it.
    pub fn retained_until(&self) -> Option<SystemTime> {
        self.held().and(self.hand_off.retention()).map(|retention| retention.until)
    }

    /// Tells the session that another client is calling than before, which resumes a retained browser.
    pub fn client_changed(&self) {
        if let Phase::Retained { resumed, .. } = &mut *self.hand_off.phase.lock() {
            *resumed = true;
        }
    }

    /// Closes a browser that has had no call for `idle`. Actions on its pages then say so.
    pub async fn close_idle(&self, idle: Duration) {
        // A browser may have arrived after its call gave up.
        let _ = self.receive(&mut *self.changing.lock().await).await;
        if self.held().is_some() {
            self.hand_off.enter(Phase::ClosedIdle(idle));
            self.close_unasked().await;
        }
    }

    /// Tells a new session that it follows one, in another process, whose browser ended without `close`. Until a call
    /// starts a browser, actions on pages are `session_lost` with `message`. The next result has the `notes`.
    pub fn follow_lost_session(&self, message: String, notes: Vec<String>) {
        if self.hand_off.retention().is_none() {
            self.hand_off.enter(Phase::EndedEarlier(message));
        }
        let mut life = self.life.lock();
        (life.was_closed, life.has_lost_browser) = (true, true);
        life.notes.extend(notes);
    }

    /// Has a back end give back the browser that an earlier process left with it.
    async fn release_left_behind(&self) -> Result<()> {
        let backend = self.hand_off.retention().and_then(|retention| retention.backend);
        if backend.is_none() || self.running().is_some() {
            return Ok(());
        }
        let backends = &self.config().backends;
        let choice = Choice::usual(backends, true).amended(&Start { backend, ..Start::default() }, backends, false)?;
        Ok(choice.provider(backends)?.release_retained(&choice.order(self.config())).await?)
    }

    fn held(&self) -> Option<Held> {
        self.running().filter(|browser| !browser.is_lost()).map(|browser| browser.held.clone())
    }
}
