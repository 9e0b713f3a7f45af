//! A provider of paid browsers, which takes care never to leave one running or to create one twice.
//!
//! A record is written before each create request, and removed only once its browser is known to be gone. Each start
//! first cleans up the records that no process owns, and creates nothing while the state of any of them is unknown.

mod acquire;
mod ledger;
mod settle;

use std::{
    collections::HashMap,
    fmt,
    path::Path,
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use tokio::sync::Mutex;
use url::Url;

use super::{
    fault::Fault,
    moment::Moment,
    private,
    service::{Id, Service, Session},
};
use crate::browser::{
    error::{ProviderError, ProviderErrorKind},
    lease::{Lease, LeaseStatus, Order},
    provider::BrowserProvider,
};
use ledger::{Entry, Ledger, LedgerLock};

pub(super) struct Rental {
    service: Box<dyn Service>,
    ledger: Ledger,
    /// By the id of the lease.
    held: Mutex<HashMap<String, Rented>>,
}

struct Rented {
    entry: Entry,
    session: Session,
}

impl Rental {
    /// `account` identifies the user at the service. Each account has its own ledger, because one account's browsers
    /// would look ended when queried with another's key.
    pub(super) fn new(service: impl Service + 'static, state_dir: &Path, account: &[&str]) -> Self {
        let folder = state_dir.join("clouds").join(format!("{}-{}", service.name(), private::fingerprint(account)));
        Self { service: Box::new(service), ledger: Ledger::new(folder), held: Mutex::default() }
    }

    async fn turn(&self) -> Result<LedgerLock<'_>, ProviderError> {
        // The process that holds the lock may be waiting for the service, so allow for two of its requests.
        self.ledger.turn(self.service.api().timeout * 2 + Duration::from_secs(30)).await
    }

    /// Reads a browser's current state, or returns `None` if the service has no request for that.
    async fn read(&self, id: &Id) -> Result<Option<Session>, Fault> {
        match self.service.read(id).await {
            Err(fault) if fault.is_not_found() => Ok(Some(Session { has_ended: true, ..Session::new(id.clone()) })),
            other => other,
        }
    }

    async fn session(&self, lease: &str) -> Result<Session, ProviderError> {
        self.held.lock().await.get(lease).map(|held| held.session.clone()).ok_or_else(|| self.not_held())
    }

    /// Unlocks the records that this process retained under `key`, so that it can resume them as any other process
    /// would.
    async fn let_go_of_retained(&self, key: Option<&str>) {
        self.held.lock().await.retain(|_, held| !held.entry.record.was_retained_under(key));
    }

    fn not_held(&self) -> ProviderError {
        ProviderError::new(ProviderErrorKind::Gone, format!("that {} browser has been released", self.name()))
    }
}

#[async_trait]
impl BrowserProvider for Rental {
    fn name(&self) -> &str {
        self.service.name()
    }

    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError> {
        self.resume_or_create(order).await
    }

    async fn describe(&self, lease: &str) -> Result<LeaseStatus, ProviderError> {
        let Ok(session) = self.session(lease).await else { return Ok(LeaseStatus::Ended) };
        let now =
            self.read(&session.id).await.map_err(|fault| fault.explain(self.name(), "read the browser's state"))?;
        Ok(match now {
            None => LeaseStatus::Unknown,
            Some(now) if now.has_ended => LeaseStatus::Ended,
            Some(now) => LeaseStatus::Running { expires_at: now.expires_at.or(session.expires_at).map(Into::into) },
        })
    }

    async fn retain(&self, lease: &str, until: SystemTime) -> Result<SystemTime, ProviderError> {
        let turn = self.turn().await?;
        let mut all = self.held.lock().await;
        let Rented { entry, session } = all.get_mut(lease).ok_or_else(|| self.not_held())?;
        if let Some(granted) = entry.record.retained_until {
            return Ok(granted.into());
        }
        let invalid = |problem: String| ProviderError::new(ProviderErrorKind::Invalid, problem);
        let key = entry.record.session_key.as_deref();
        let key = key.ok_or_else(|| invalid("without a session key, no later process could find it".to_owned()))?;
        let survey = turn.survey()?;
        let mut others = survey.owned.iter().chain(survey.abandoned.iter().map(|other| &other.record));
        if others.any(|other| other.is_retained_under(Some(key))) {
            return Err(invalid(format!("another browser is retained under the session key {key:?}")));
        }
        let until = Moment::from(until);
        session.expires_at = self.service.keep(session, until).await?;
        let granted = session.expires_at.map_or(until, |end| end.min(until));
        (entry.record.expires_at, entry.record.retained_until) = (session.expires_at, Some(granted));
        entry.save().inspect_err(|_| entry.record.retained_until = None)?;
        Ok(granted.into())
    }

    async fn reclaim(&self, lease: &str) -> Result<(), ProviderError> {
        let mut all = self.held.lock().await;
        let Rented { entry, .. } = all.get_mut(lease).ok_or_else(|| self.not_held())?;
        let granted = entry.record.retained_until.take();
        entry.save().inspect_err(|_| entry.record.retained_until = granted)
    }

    async fn release(&self, lease: &str) -> Result<(), ProviderError> {
        let held = self.held.lock().await.remove(lease);
        let entry = match held {
            Some(held) => Some(held.entry),
            // The lease is not held: either an earlier release failed and left its record, or the lease was never ours.
            None => (self.turn().await?.survey()?.abandoned.into_iter())
                .find(|entry| entry.record.id().is_some_and(|id| id.as_str() == lease)),
        };
        match entry {
            Some(entry) => self.give_back(entry).await,
            None => Ok(()),
        }
    }

    async fn release_retained(&self, order: &Order) -> Result<(), ProviderError> {
        let key = order.session_key.as_deref();
        self.let_go_of_retained(key).await;
        let (_turn, survey) = self.survey_once_free(|record| record.was_retained_under(key)).await?;
        for entry in survey.abandoned.into_iter().filter(|entry| entry.record.was_retained_under(key)) {
            self.give_back(entry).await?;
        }
        Ok(())
    }

    async fn create_context(&self, name: Option<&str>, order: &Order) -> Result<String, ProviderError> {
        self.service.create_context(name, order).await
    }

    async fn live_view(&self, lease: &str) -> Result<String, ProviderError> {
        let address = self.service.live_view(&self.session(lease).await?).await;
        let address = address.map_err(|fault| fault.explain(self.name(), "get a live view"))?;
        // It goes to the desktop's opener, which would run a file or another program's link.
        let url = address.and_then(|address| Url::parse(&address).ok());
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Into::into).ok_or_else(|| ProviderError::unsupported(self.name(), "show a live view of this browser"))
    }
}

impl fmt::Debug for Rental {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Rental").field("name", &self.name()).finish_non_exhaustive()
    }
}
