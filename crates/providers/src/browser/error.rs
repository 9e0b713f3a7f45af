//! Why a provider could not do what was asked.

use super::launch::LaunchError;

/// A provider's failure. Its text holds no key, header value or address with credentials.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ProviderError {
    /// What kind of failure it is.
    pub kind: ProviderErrorKind,
    /// What went wrong.
    pub message: String,
    /// What to do next, if the kind does not say.
    pub hint: Option<String>,
}

/// The kinds of [`ProviderError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProviderErrorKind {
    /// A setting or a part of the order is missing or malformed.
    Invalid,
    /// This provider cannot do it.
    Unsupported,
    /// No browser or driver is installed.
    NotFound,
    /// The browser did not start, or the service did not hand one out.
    LaunchFailed,
    /// The endpoint could not be reached, or refused us.
    AttachFailed,
    /// The browser is asking its user whether to let us in. The request stays pending, so the caller may try again.
    AwaitsApproval,
    /// The browser's user did not let us in.
    Declined,
    /// The endpoint answered that the browser is no longer there.
    Gone,
    /// Another browser has the profile open.
    ProfileInUse,
    /// No context has that id or name.
    ContextNotFound,
    /// The context belongs to another profile name.
    ContextProfile,
    /// The order asks for another proxy country than the running browser has.
    ProxyChange,
}

impl ProviderError {
    /// An error without a hint of its own.
    pub fn new(kind: ProviderErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None }
    }

    /// The back end `name` cannot do `what`.
    pub fn unsupported(name: &str, what: &str) -> Self {
        Self::new(ProviderErrorKind::Unsupported, format!("the {name} back end cannot {what}"))
    }

    /// A browser did not start. `report` is its [`failure_report`](crate::BrowserProcess::failure_report).
    pub fn of_launch(report: String) -> Self {
        let hint = super::launch::remedy_for(&report).map(str::to_owned);
        Self { hint, ..Self::new(ProviderErrorKind::LaunchFailed, report) }
    }

    /// Adds the next step.
    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl From<LaunchError> for ProviderError {
    fn from(error: LaunchError) -> Self {
        let kind = match error {
            LaunchError::NotFound { .. } => ProviderErrorKind::NotFound,
            LaunchError::ProfileName { .. } | LaunchError::TwoProfiles => ProviderErrorKind::Invalid,
            LaunchError::ProfileInUse { .. } => ProviderErrorKind::ProfileInUse,
            _ => ProviderErrorKind::LaunchFailed,
        };
        Self { hint: error.remedy(), ..Self::new(kind, error.to_string()) }
    }
}
