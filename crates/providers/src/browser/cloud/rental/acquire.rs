//! Acquires a browser by resuming a retained one, adopting the host's, or creating a new one.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::{
    Rental, Rented,
    ledger::{Entry, LedgerLock, Record, State, Survey},
};
use crate::browser::{
    cloud::{
        moment::Moment,
        private,
        service::{self, Found, Plan, Session},
    },
    endpoint::{Endpoint, credentials},
    error::{ProviderError, ProviderErrorKind},
    lease::{Lease, Link, Order, Tenancy},
    provider::BrowserProvider,
};

const POLL: Duration = Duration::from_millis(250);
/// How long the process that retained a browser may take to exit.
const HAND_OVER: Duration = Duration::from_secs(3);

impl Rental {
    pub(super) async fn resume_or_create(&self, order: &Order) -> Result<Lease, ProviderError> {
        let (label, key) = (private::random_uuid()?, order.session_key.as_deref());
        let mut plan = self.service.plan(order, &label)?;
        let wanted = Record {
            label,
            state: State::Creating,
            created_at: Moment::now(),
            expires_at: None,
            retained_until: None,
            session_key: order.session_key.clone(),
            profile: order.profile.clone(),
            context_id: plan.context.clone(),
            proxy_country: service::country(order)?,
        };
        let adopted = self.service.adopted();
        let is_adopted = |record: &Record| adopted.as_ref().is_some_and(|session| record.id() == Some(&session.id));

        self.let_go_of_retained(key).await;
        let (turn, Survey { mut abandoned, .. }) =
            self.survey_once_free(|record| record.was_retained_under(key) || is_adopted(record)).await?;
        let retained = abandoned.extract_if(.., |entry| entry.record.is_retained_under(key)).next();
        let adopted_before = abandoned.extract_if(.., |entry| is_adopted(&entry.record)).next();

        let mut doubt = None;
        for entry in abandoned {
            let note = match entry.record.retained_until.filter(|_| entry.record.was_retained_under(key)) {
                Some(until) => format!("The retained browser expired at {until}; this is a new one."),
                None => "A browser that an earlier run left was released.".to_owned(),
            };
            match self.settle(entry).await {
                Ok(true) => plan.notes.push(note),
                Ok(false) => {}
                Err(error) => doubt = Some(error),
            }
        }
        match (retained, adopted, doubt) {
            (Some(entry), ..) => self.resume(entry, &wanted).await,
            (None, Some(session), _) => self.adopt(session, &turn, wanted, adopted_before).await,
            (None, None, Some(error)) => Err(error),
            (None, None, None) => {
                self.service.check_room().await?;
                let entry = turn.add(Record { created_at: Moment::now(), ..wanted })?;
                drop(turn);
                self.create(entry, plan).await
            }
        }
    }

    /// Locks the ledger and surveys it, after waiting until no live process owns a record that `is_needed` accepts.
    pub(super) async fn survey_once_free(
        &self,
        is_needed: impl Fn(&Record) -> bool,
    ) -> Result<(LedgerLock<'_>, Survey), ProviderError> {
        let deadline = Instant::now() + HAND_OVER;
        loop {
            let turn = self.turn().await?;
            let survey = turn.survey()?;
            if !survey.owned.iter().any(&is_needed) {
                return Ok((turn, survey));
            }
            drop((survey, turn));
            if Instant::now() >= deadline {
                let message = format!("another tabwire process is still using this session's {} browser", self.name());
                return Err(ProviderError::new(ProviderErrorKind::LaunchFailed, message).hint("end that one first"));
            }
            sleep(POLL).await;
        }
    }

    async fn create(&self, mut entry: Entry, plan: Plan) -> Result<Lease, ProviderError> {
        let label = entry.record.label.clone();
        let mut session = match self.service.create(&plan, &label).await {
            Ok(session) => session,
            Err(fault) if fault.had_no_effect() => {
                entry.remove();
                return Err(fault.explain(self.name(), "create a browser"));
            }
            Err(fault) => match self.service.find(&label).await {
                Ok(Found::Session(session)) => session,
                _ => {
                    let hint = format!(
                        "it may have been created all the same; the next start checks first, as {} records it",
                        entry.path.display()
                    );
                    return Err(fault.explain(self.name(), "create a browser").hint(hint));
                }
            },
        };
        (entry.record.state, entry.record.expires_at) = (State::Running { id: session.id.clone() }, session.expires_at);
        let reached = async {
            entry.save()?;
            self.reach(&mut session).await
        };
        match reached.await {
            Ok(endpoint) => Ok(self.lease(entry, session, endpoint, plan.notes).await),
            Err(error) => {
                // If the release fails, the record stays, and the next start cleans it up.
                let _ = self.give_back(entry).await;
                Err(ProviderError { kind: ProviderErrorKind::LaunchFailed, ..error })
            }
        }
    }

    async fn resume(&self, entry: Entry, wanted: &Record) -> Result<Lease, ProviderError> {
        let id = entry.record.id().cloned().ok_or_else(|| self.not_held())?;
        check_same_kind(&entry.record, wanted)?;
        let known = self.service.adopted().filter(|adopted| adopted.id == id).unwrap_or_else(|| Session::new(id));
        let mut session = self.refreshed(Session { expires_at: entry.record.expires_at, ..known }).await?;
        if session.has_ended {
            entry.remove();
            let message = format!("the {} back end has ended the browser that was retained", self.name());
            return Err(ProviderError::new(ProviderErrorKind::Gone, message).hint("call start for a new browser"));
        }
        let endpoint = self.reach(&mut session).await?;
        let expires_at = entry.record.retained_until.map(Into::into);
        Ok(Lease { resumed: true, expires_at, ..self.lease(entry, session, endpoint, Vec::new()).await })
    }

    /// Takes over an existing browser. It is recorded only after it has been reached, so a failure never releases it.
    async fn adopt(
        &self,
        session: Session,
        turn: &LedgerLock<'_>,
        wanted: Record,
        earlier: Option<Entry>,
    ) -> Result<Lease, ProviderError> {
        let mut session = self.refreshed(session).await?;
        let endpoint = self.reach(&mut session).await?;
        let state = State::Running { id: session.id.clone() };
        let entry = turn.add(Record { state, expires_at: session.expires_at, ..wanted })?;
        if let Some(earlier) = earlier {
            earlier.remove();
        }
        Ok(self.lease(entry, session, endpoint, Vec::new()).await)
    }

    async fn refreshed(&self, known: Session) -> Result<Session, ProviderError> {
        let now = self.read(&known.id).await.map_err(|fault| fault.explain(self.name(), "read the browser's state"))?;
        let Some(now) = now else { return Ok(known) };
        Ok(Session {
            address: now.address.or(known.address),
            live_url: now.live_url.or(known.live_url),
            expires_at: now.expires_at.or(known.expires_at),
            ..now
        })
    }

    /// Waits for the address of a browser that is still starting.
    async fn reach(&self, session: &mut Session) -> Result<Endpoint, ProviderError> {
        let deadline = Instant::now() + self.service.api().timeout;
        let failed = |kind, what| ProviderError::new(kind, format!("the {} back end {what}", self.name()));
        loop {
            if session.has_ended {
                return Err(failed(ProviderErrorKind::Gone, "says that the browser has ended"));
            }
            if let Some(address) = &session.address {
                return self.service.endpoint(&session.id, address)?.resolve().await;
            }
            if Instant::now() >= deadline {
                return Err(failed(ProviderErrorKind::LaunchFailed, "gave no address for the browser"));
            }
            sleep(POLL).await;
            *session = self.refreshed(session.clone()).await?;
        }
    }

    async fn lease(&self, entry: Entry, session: Session, endpoint: Endpoint, mut notes: Vec<String>) -> Lease {
        if session.ends_with_link {
            notes.push("Without keepAlive, this browser ends if the link drops, and cannot be retained.".to_owned());
        }
        notes.dedup();
        // Mask the whole addresses too, because some have no separate token and are themselves the credential.
        let addresses = [session.address.clone(), session.live_url.clone(), Some(endpoint.url.to_string())];
        let secrets = endpoint.secrets().into_iter().chain(self.service.api().secrets.iter().cloned());
        let lease = Lease {
            expires_at: session.expires_at.map(Into::into),
            secrets: credentials::worth_masking(secrets.chain(addresses.into_iter().flatten())),
            notes,
            ..Lease::new(session.id.as_str(), Link::Cdp(endpoint), Tenancy::Whole)
        };
        self.held.lock().await.insert(lease.id.clone(), Rented { entry, session });
        lease
    }
}

/// Refuses an order that conflicts with the retained browser. A field that the order leaves unset matches anything.
fn check_same_kind(retained: &Record, wanted: &Record) -> Result<(), ProviderError> {
    let (kind, what) = if wanted.proxy_country.is_some() && wanted.proxy_country != retained.proxy_country {
        (ProviderErrorKind::ProxyChange, "proxyCountry")
    } else if wanted.profile.is_some() && wanted.profile != retained.profile {
        (ProviderErrorKind::ContextProfile, "profile")
    } else if wanted.context_id.is_some() && wanted.context_id != retained.context_id {
        (ProviderErrorKind::Invalid, "contextId")
    } else {
        return Ok(());
    };
    Err(ProviderError::new(kind, format!("the retained browser was not started with that {what}"))
        .hint(format!("start without {what} to resume it; release it to get another")))
}
