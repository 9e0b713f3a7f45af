//! Whether a browser is retained for a later process, or how it ended.

use std::{
    path::PathBuf,
    time::{Duration, SystemTime},
};

use parking_lot::Mutex;
use tabwire_providers::BrowserProvider;

use super::{handle::LeaseInfo, retention::Retention};
use crate::types::{Code, Error, HandOffConfig, Result, Status};

#[derive(Default)]
pub(crate) struct HandOff {
    record: Option<PathBuf>,
    pub(crate) phase: Mutex<Phase>,
}

#[derive(Clone, Default)]
pub(crate) enum Phase {
    #[default]
    Plain,
    /// The browser is retained. The phase stays after the retention has expired, until another browser starts.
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
    pub(crate) fn new(config: &HandOffConfig) -> Self {
        let earlier = config.record.as_deref().and_then(Retention::read);
        let phase = earlier.map_or(Phase::Plain, |retention| Phase::Retained { retention, resumed: false });
        Self { record: config.record.clone(), phase: Mutex::new(phase) }
    }

    /// The time until which the back end keeps the browser. Until then, a client that leaves does not release it.
    pub(crate) fn retained_until(&self) -> Option<SystemTime> {
        self.retention().filter(Retention::is_with_backend).map(|retention| retention.until)
    }

    /// Updates the phase after the session has got a new browser, or with `None` has released its browser.
    pub(crate) fn browser_changed(&self, lease: Option<&LeaseInfo>) {
        let phase = self.phase.lock().clone();
        match (lease, phase) {
            (Some(lease), _) if lease.resumed => {
                let told =
                    lease.expires_at.map(|until| Retention { until, backend: Some(lease.provider.name().into()) });
                let retention = self.retention().filter(Retention::is_with_backend).or(told);
                self.enter(retention.map_or(Phase::Plain, |retention| Phase::Retained { retention, resumed: true }));
            }
            (None, Phase::Retained { retention, .. }) if retention.has_expired() => {}
            (None, Phase::ClosedIdle(_)) => {}
            _ => self.enter(Phase::Plain),
        }
    }

    /// Fails with the reason if an earlier browser expired, was closed or is waiting at a back end. It is called when
    /// no browser is running, so that an action meant for the old pages does not start a blank one.
    pub(crate) fn check_not_lapsed(&self) -> Result<()> {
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

    /// Checks whether a new browser may be acquired from `provider`. That is refused while another back end retains
    /// one, which would be forgotten. If the earlier browser has lapsed and a new one is not free, only `start` may
    /// replace it.
    pub(crate) fn check_may_acquire(&self, provider: &dyn BrowserProvider, is_start: bool) -> Result<()> {
        let waits_with = self.retention().filter(|retention| !retention.has_expired()).and_then(|it| it.backend);
        // A new process may acquire without `start`, because the command that launched it chose the back end
        // explicitly.
        let is_new_process = matches!(*self.phase.lock(), Phase::EndedEarlier(_));
        match waits_with {
            Some(backend) if backend == provider.name() => Ok(()),
            None if is_start || is_new_process || provider.is_free() => Ok(()),
            Some(_) => self.check_not_lapsed(),
            None => self.check_not_lapsed().map_err(|error| error.hint("start gets a new browser")),
        }
    }

    /// Adds the hand-off to the status of a running browser.
    pub(crate) fn describe(&self, status: &mut Status) {
        if let Phase::Retained { retention, resumed } = &*self.phase.lock() {
            status.resumed |= resumed;
            status.expires_at = Some(retention.expires_at());
        }
    }

    pub(crate) fn retention(&self) -> Option<Retention> {
        match &*self.phase.lock() {
            Phase::Retained { retention, .. } => Some(retention.clone()),
            _ => None,
        }
    }

    pub(crate) fn enter(&self, next: Phase) {
        let is_retained = |phase: &Phase| matches!(phase, Phase::Retained { .. });
        let mut phase = self.phase.lock();
        if let Some(record) = self.record.as_ref().filter(|_| is_retained(&phase) && !is_retained(&next)) {
            // A failure is ignored, because a record that is left behind is eventually reported as expired.
            let _ = std::fs::remove_file(record);
        }
        *phase = next;
    }
}
