//! Why a model gave no answer.

use std::fmt;

use tabwire_targeting::{ClassifierError, ask::AskError};

/// How far a call to a model came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// A key, an address or the account is missing or unusable.
    Setup,
    /// The request did not arrive, or was refused.
    Request,
    /// A reply came, and could not be used.
    Reply,
}

/// A failed call to a model. It holds no key, and no text of a request or a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelError {
    /// How far the call came.
    pub phase: Phase,
    /// The HTTP status, if there was one.
    pub status: Option<u16>,
    /// Which model, and what went wrong.
    pub message: String,
}

impl ModelError {
    /// An error without an HTTP status. The message is shown to callers as it is.
    pub fn new(phase: Phase, message: impl Into<String>) -> Self {
        Self { phase, status: None, message: message.into() }
    }

    /// The error with this HTTP status.
    #[must_use]
    pub fn with_status(self, status: u16) -> Self {
        Self { status: Some(status), ..self }
    }

    /// Whether calls will fail until the user changes a key, an account or a setting.
    pub fn needs_user(&self) -> bool {
        self.phase == Phase::Setup || matches!(self.status, Some(401..=403))
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let phase = match self.phase {
            Phase::Setup => "setup",
            Phase::Request => "request",
            Phase::Reply => "reply",
        };
        let status = self.status.map(|status| format!(", HTTP {status}")).unwrap_or_default();
        write!(formatter, "{} (phase: {phase}{status})", self.message)
    }
}

impl std::error::Error for ModelError {}

impl From<ModelError> for ClassifierError {
    fn from(error: ModelError) -> Self {
        if error.needs_user() { Self::Unavailable(error.to_string()) } else { Self::Failed(error.to_string()) }
    }
}

impl From<ModelError> for AskError {
    fn from(error: ModelError) -> Self {
        if error.needs_user() { Self::NotConfigured(error.to_string()) } else { Self::Failed(error.to_string()) }
    }
}
