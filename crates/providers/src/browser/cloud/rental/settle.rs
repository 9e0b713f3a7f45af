//! Ends browsers, and clears the records that a crash or a lost reply left.

use std::time::Duration;

use super::{
    Rental,
    ledger::{Entry, State},
};
use crate::browser::{
    cloud::{
        fault::Fault,
        moment::Moment,
        service::{Found, Id},
    },
    error::{ProviderError, ProviderErrorKind},
    provider::BrowserProvider,
};

/// How long after a create request has timed out the service may still act on it.
const LATE_CREATE: Duration = Duration::from_secs(60);

impl Rental {
    async fn end(&self, id: &Id) -> Result<(), Fault> {
        match self.service.release(id).await {
            // A mistyped release URL also gives a 404, so check that the browser has really ended.
            Err(fault) if fault.is_not_found() => match self.read(id).await {
                Ok(Some(session)) if !session.has_ended => Err(fault),
                _ => Ok(()),
            },
            // Services refuse in various ways to release a browser that has ended.
            Err(fault @ Fault::Refused { .. }) => match self.read(id).await {
                Ok(Some(session)) if session.has_ended => Ok(()),
                _ => Err(fault),
            },
            other => other,
        }
    }

    /// Releases a browser and removes its record. If the release fails, the record stays for the next start.
    pub(super) async fn give_back(&self, mut entry: Entry) -> Result<(), ProviderError> {
        if entry.record.retained_until.take().is_some() {
            // Go on with the release even if the record cannot be saved, because the browser costs money.
            let _ = entry.save();
        }
        if let Some(id) = entry.record.id() {
            self.end(id).await.map_err(|fault| {
                fault.explain(self.name(), &format!("release the browser {id}")).hint("the next start tries again")
            })?;
        }
        entry.remove();
        Ok(())
    }

    /// Releases an abandoned record's browser unless it is retained, and says whether there was one to release.
    ///
    /// # Errors
    /// If the browser may still be running, so that no other must be created.
    pub(super) async fn settle(&self, entry: Entry) -> Result<bool, ProviderError> {
        let id = match entry.record.state.clone() {
            State::Running { .. } if entry.record.is_retained() => return Ok(false),
            State::Running { id } => Some(id),
            State::Creating => self.created_by(&entry).await?,
        };
        if let Some(id) = &id
            && let Err(fault) = self.end(id).await
            && !entry.record.expires_at.is_some_and(Moment::has_passed)
        {
            let error = fault.explain(self.name(), &format!("release the browser {id}, which an earlier run left"));
            return Err(error.hint(format!("try again, or end it at the service and delete {}", entry.path.display())));
        }
        entry.remove();
        Ok(id.is_some())
    }

    /// Finds the running browser of a create request whose reply was lost. `None` means that there certainly is none.
    async fn created_by(&self, entry: &Entry) -> Result<Option<Id>, ProviderError> {
        let certain_at = entry.record.created_at.after(self.service.api().timeout + LATE_CREATE);
        let wait = match self.service.find(&entry.record.label).await {
            Ok(Found::Session(session)) => return Ok((!session.has_ended).then_some(session.id)),
            Ok(Found::Nothing) if certain_at.has_passed() => return Ok(None),
            Ok(Found::Nothing) => format!("start again after {certain_at}, or "),
            Ok(Found::CannotLook) => String::new(),
            Err(fault) => format!("looking for it failed ({fault}); try again, or "),
        };
        let (name, asked_at) = (self.name(), entry.record.created_at);
        let message = format!(
            "it is not known whether the {name} back end created the browser that was asked for at {asked_at}, so no \
             second one is created"
        );
        let hint = format!("{wait}make sure at the service that none is running, and delete {}", entry.path.display());
        Err(ProviderError::new(ProviderErrorKind::LaunchFailed, message).hint(hint))
    }
}
