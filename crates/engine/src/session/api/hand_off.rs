//! Keeping a live page for a later process, and saying what became of it.

use std::time::{Duration, SystemTime};

use tabwire_providers::ProviderErrorKind;

use crate::{
    session::{
        browser::{BrowserChoice, BrowserSlot, LeaseInfo, Phase, Retention},
        lifecycle::Session,
    },
    types::{Call, Code, Error, HandOffState, HandOffStatus, Result, Start, State},
};

impl Session {
    /// Keeps the running browser for a later client, for [`retain_for`](crate::HandOffConfig::retain_for).
    /// Repeating it changes nothing.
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
        let Some(lease) = self.lease() else {
            self.hand_off.check_not_lapsed()?;
            return Err(Error::new(Code::SessionLost, "no browser is running, so there is nothing to retain"));
        };
        let until = SystemTime::now().checked_add(config.retain_for);
        let until = until.ok_or_else(|| Error::new(Code::InvalidArguments, "the time to retain for is too long"))?;
        call.waiting_for("the back end to retain the browser");
        let retention = match call.bound(async { Ok(lease.provider.retain(&lease.id, until).await) }).await? {
            Ok(until) => Retention { until, backend: Some(lease.provider.name().into()) },
            Err(error) if error.kind == ProviderErrorKind::Unsupported && config.outlasts_clients => {
                Retention { until: lease.expires_at.map_or(until, |end| end.min(until)), backend: None }
            }
            Err(error) => return Err(error.into()),
        };
        // If two calls retain the browser concurrently, the first one's retention stands.
        if self.hand_off.retention().is_none() {
            config.record.as_deref().map(|record| retention.write(record)).transpose()?;
            self.hand_off.enter(Phase::Retained { retention, resumed: lease.resumed });
        }
        Ok(self.hand_off_status().await)
    }

    /// Ends a retention and keeps the browser, which is then an ordinary one again: it ends with its idle time.
    pub async fn reclaim(&self, call: &Call) -> Result<HandOffStatus> {
        if self.hand_off_status().await.state == HandOffState::Retained {
            let browser = call.bound(self.browser(call, false)).await?;
            call.bound(async { Ok(browser.lease.provider.reclaim(&browser.lease.id).await?) }).await?;
            self.hand_off.enter(Phase::Plain);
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
        let (lease, phase) = (self.lease(), self.hand_off.phase.lock().clone());
        // A retained browser is waiting at the back end only if this process has not taken it up and then lost it.
        let is_waiting = self.running().is_none() && retention.as_ref().is_some_and(Retention::is_with_backend);
        let state = match phase {
            Phase::Retained { .. } if has_expired => HandOffState::Expired,
            Phase::Retained { .. } if lease.is_some() || is_waiting => HandOffState::Retained,
            _ if lease.is_some() => HandOffState::Active,
            Phase::Released => HandOffState::Released,
            Phase::Plain if self.bare_status().state == State::NotStarted => HandOffState::NotStarted,
            _ => HandOffState::Ended,
        };
        let has_deadline = matches!(state, HandOffState::Retained | HandOffState::Expired);
        HandOffStatus {
            state,
            expires_at: retention.filter(|_| has_deadline).map(|retention| retention.expires_at()),
            resumed: lease.is_some_and(|lease| lease.resumed || matches!(phase, Phase::Retained { resumed: true, .. })),
            notes,
        }
    }

    /// Closes the browser, also one that an earlier process left with a back end.
    pub async fn release(&self, call: &Call) -> Result<HandOffStatus> {
        call.waiting_for("the back end to release the browser");
        call.bound(self.release_left_behind()).await?;
        let notes = crate::session::lifecycle::into_notes(self.close().await.outcome);
        self.hand_off.enter(Phase::Released);
        Ok(HandOffStatus { notes, ..self.hand_off_status().await })
    }

    /// When the running browser's retention ends. Call [`hand_off_status`](Self::hand_off_status) then, to close it.
    pub fn retained_until(&self) -> Option<SystemTime> {
        self.lease().and(self.hand_off.retention()).map(|retention| retention.until)
    }

    /// Tells the session that a different client is calling. A retained browser then counts as resumed.
    pub fn client_changed(&self) {
        if let Phase::Retained { resumed, .. } = &mut *self.hand_off.phase.lock() {
            *resumed = true;
        }
    }

    /// Closes a browser that has had no call for `idle`. Actions on its pages then say so.
    pub async fn close_idle(&self, idle: Duration) {
        // A launch may have finished after its call timed out. That browser is taken over first, so that it is closed
        // too.
        let _ = self.receive(&mut *self.changing.lock().await).await;
        if self.lease().is_some() {
            self.hand_off.enter(Phase::ClosedIdle(idle));
            self.close_unasked().await;
        }
    }

    /// Tells a new session that its predecessor in another process lost its browser without `close`. Until a call
    /// starts a browser, page actions fail with `session_lost` and `message`. The next result includes the `notes`.
    pub fn follow_lost_session(&self, message: String, notes: Vec<String>) {
        if self.hand_off.retention().is_none() {
            self.hand_off.enter(Phase::EndedEarlier(message));
        }
        let mut lifecycle = self.lifecycle.lock();
        if matches!(lifecycle.browser, BrowserSlot::NotStarted) {
            lifecycle.browser = BrowserSlot::Closed;
        }
        lifecycle.has_lost_browser = true;
        lifecycle.notes.extend(notes);
    }

    /// Has a back end give back the browser that an earlier process left with it.
    async fn release_left_behind(&self) -> Result<()> {
        let backend = self.hand_off.retention().and_then(|retention| retention.backend);
        if backend.is_none() || self.running().is_some() {
            return Ok(());
        }
        let backends = &self.config().backends;
        let choice =
            BrowserChoice::usual(backends, true).amended(&Start { backend, ..Start::default() }, backends, false)?;
        Ok(choice.provider(backends)?.release_retained(&choice.order(self.config())).await?)
    }

    fn lease(&self) -> Option<LeaseInfo> {
        self.running().filter(|browser| !browser.is_lost()).map(|browser| browser.lease.clone())
    }
}
