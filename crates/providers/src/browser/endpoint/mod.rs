//! The address of a browser's DevTools server, with the headers that it needs.

#[cfg(feature = "attach")]
mod connect;
pub(crate) mod credentials;
#[cfg(feature = "attach")]
pub(crate) mod discovery;

use std::fmt;

use http::header::{HeaderName, HeaderValue};
use url::Url;

use super::error::{ProviderError, ProviderErrorKind};

/// A DevTools endpoint. Neither `Debug` nor an error shows more of it than its host.
#[derive(Clone, PartialEq, Eq)]
pub struct Endpoint {
    /// Without a user or password, which are among the headers.
    pub(crate) url: Url,
    pub(crate) headers: Vec<(String, String)>,
    secrets: Vec<String>,
    names_a_session: bool,
}

impl Endpoint {
    /// An `http`, `https`, `ws` or `wss` address. A user and password in it are sent as basic authentication.
    ///
    /// # Errors
    /// If it is none of those, or a header cannot be sent.
    pub fn new(url: &str, mut headers: Vec<(String, String)>) -> Result<Self, ProviderError> {
        let invalid = |problem: &str| ProviderError::new(ProviderErrorKind::Invalid, problem);
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"));
        let mut url = url.ok_or_else(|| invalid("the address must start with http://, https://, ws:// or wss://"))?;
        for (name, value) in &headers {
            // A malformed name may be a whole header line, so it is not quoted.
            HeaderName::try_from(name).map_err(|_| invalid("a header's name has a character that is not allowed"))?;
            HeaderValue::try_from(value).map_err(|_| invalid(&format!("the value of the header {name} is invalid")))?;
        }
        let mut secrets = credentials::in_url(&url);
        if let Some(basic) = credentials::take_basic(&mut url)
            && !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization"))
        {
            headers.push(("Authorization".to_owned(), basic));
        }
        secrets.extend(headers.iter().flat_map(|(_, value)| credentials::in_header(value)));
        url.set_fragment(None);
        Ok(Self { url, headers, secrets, names_a_session: false })
    }

    /// Marks an address that a service issued for one session, so that reconnecting is known to reach the same browser.
    #[cfg(feature = "clouds")]
    pub(crate) fn of_one_session(self) -> Self {
        Self { names_a_session: true, ..self }
    }

    /// Whether a second connection reaches the same browser. If not, it might launch a new one.
    pub fn can_redial(&self) -> bool {
        let path: Vec<&str> = self.url.path().split('/').collect();
        let is_in = |domain| self.url.domain().is_some_and(|host| host.ends_with(domain));
        let has = |wanted| self.url.query_pairs().any(|(name, value)| name == wanted && !value.is_empty());
        self.names_a_session
            || matches!(path[..], [.., "devtools", "browser", id] | [.., "session", id, "se", "cdp"] if !id.is_empty())
            || (is_in(".browserbase.com") && (has("sessionId") || has("signingKey")))
            || (is_in(".steel.dev") && has("sessionId"))
    }

    /// The parts of it that no result may show.
    pub fn secrets(&self) -> Vec<String> {
        credentials::worth_masking(self.secrets.iter().cloned())
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Endpoint").field("host", &self.url.host_str()).finish_non_exhaustive()
    }
}
