//! Picks requests from the request log.

use std::{ops::RangeInclusive, str::FromStr};

use tabwire_har::{Exchange, Progress};

use super::{
    error::{Code, Error, Result},
    results::RequestId,
};

/// Which outcomes to list: a status such as `404`, a class such as `4xx`, `failed` or `pending`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatusFilter(pub(crate) Wanted);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Within(RangeInclusive<i64>),
    /// A network error, or a status of 400 or more.
    Failed,
    Pending,
}

/// Which requests to list.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RequestFilter {
    /// Text that the masked address must hold, in any case.
    pub url: Option<String>,
    /// Resource types in lower case, such as `fetch`. Empty for all.
    pub types: Vec<String>,
    /// The outcome.
    pub status: Option<StatusFilter>,
    /// Every tab's requests, and not only the call's tab's.
    pub all_tabs: bool,
    /// Lists only this many of the newest requests; 50 by default.
    pub limit: Option<usize>,
}

impl FromStr for RequestId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.trim().strip_prefix('r').unwrap_or(text.trim()).parse().map(Self).map_err(|_| {
            Error::new(Code::InvalidArguments, "id is not a request id").hint("request ids look like r1; see requests")
        })
    }
}

impl FromStr for StatusFilter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |digits: &[u8]| digits.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0'));
        Ok(Self(match *text.trim().to_ascii_lowercase().as_bytes() {
            [class @ b'1'..=b'9', b'x', b'x'] => Wanted::Within(number(&[class]) * 100..=number(&[class]) * 100 + 99),
            ref digits @ [b'1'..=b'9', b'0'..=b'9', b'0'..=b'9'] => Wanted::Within(number(digits)..=number(digits)),
            ref word if word == b"failed" => Wanted::Failed,
            ref word if word == b"pending" => Wanted::Pending,
            _ => {
                return Err(Error::new(Code::InvalidArguments, "status must be a code, a class, failed or pending")
                    .hint("such as 404 or 4xx"));
            }
        }))
    }
}

impl StatusFilter {
    pub(crate) fn admits(&self, exchange: &Exchange) -> bool {
        let response = &exchange.entry.response;
        match &self.0 {
            Wanted::Within(range) => range.contains(&response.status),
            Wanted::Failed => response.error.is_some() || response.status >= 400,
            Wanted::Pending => exchange.progress == Progress::Open,
        }
    }
}
