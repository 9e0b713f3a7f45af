//! How a request to a service fails, and whether it may have had its effect all the same.

use std::time::Duration;

use crate::{
    browser::error::{ProviderError, ProviderErrorKind},
    http::HttpError,
};

#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Unanswered(#[from] HttpError),
    #[error("HTTP status {status}{}", message.as_ref().map(|words| format!(", {words:?}")).unwrap_or_default())]
    Refused { status: u16, message: Option<String>, wait: Option<Duration> },
    #[error("the reply is unusable: {0}")]
    Malformed(String),
}

impl Fault {
    pub(super) fn had_no_effect(&self) -> bool {
        match self {
            Self::Unanswered(error) => matches!(error, HttpError::Setup | HttpError::Connect),
            // 302 and 303 may point at a newly created resource, and a gateway may send 408 for a request that it
            // forwarded.
            Self::Refused { status, .. } => matches!(status, 301 | 307 | 308 | 400..=407 | 409..=499),
            Self::Malformed(_) => false,
        }
    }

    pub(super) fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused { status: 404 | 410, .. })
    }

    /// The error of the back end `name`, which could not do `what`.
    pub(super) fn explain(&self, name: &str, what: &str) -> ProviderError {
        let hint = match self {
            Self::Refused { status: 401 | 403, .. } => format!("check the key of the {name} back end, and its rights"),
            Self::Refused { status: 402, .. } => "check the account's plan and balance".to_owned(),
            Self::Refused { status: 429, .. } => "the account is at its limit; close a browser, or wait".to_owned(),
            Self::Refused { status: 300..=399, .. } => "redirects are not followed; set the final address".to_owned(),
            Self::Refused { status: 400..=499, .. } | Self::Malformed(_) => {
                format!("check the settings of the {name} back end")
            }
            _ => "try again later".to_owned(),
        };
        let message = format!("the {name} back end could not {what}: {self}");
        ProviderError::new(ProviderErrorKind::LaunchFailed, message).hint(hint)
    }
}
