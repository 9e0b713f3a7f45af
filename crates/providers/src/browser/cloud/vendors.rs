//! The clouds by name, and what each needs to be set up.

use std::{fmt, path::PathBuf, sync::Arc, time::Duration};

use serde_json::{Map, Value};
use url::Url;

use super::{
    api::Api, browser_use::BrowserUse, browserbase::Browserbase, browserless::Browserless, rental::Rental, steel::Steel,
};
use crate::{
    browser::{
        error::{ProviderError, ProviderErrorKind},
        provider::BrowserProvider,
    },
    http,
};

const MAX_REPLY: usize = 1 << 20;
pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_TIMEOUT: Duration = Duration::from_secs(120);

/// A service that rents browsers out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cloud {
    /// Browserbase.
    Browserbase,
    /// Steel, hosted or your own.
    Steel,
    /// Browser Use Cloud.
    BrowserUse,
    /// Browserless, hosted or your own.
    Browserless,
}

/// How a [`Cloud`] is reached, and what is asked of it. Nothing is read from the environment.
#[derive(Clone)]
#[non_exhaustive]
pub struct CloudOptions {
    /// The folder under which the records of browsers and contexts are kept.
    pub state_dir: PathBuf,
    /// The API key. Steel and Browserless need none at a URL of your own.
    pub key: Option<String>,
    /// The base URL, in place of the vendor's.
    pub url: Option<String>,
    /// The vendor's own create parameters, which are passed on.
    pub create: Map<String, Value>,
    /// The limit of one request: 60 seconds by default, and 120 at most.
    pub timeout: Duration,
    /// A context that orders may name although it was made elsewhere.
    pub known_context: Option<String>,
}

impl CloudOptions {
    /// Creates options with no API key and the vendor's default URL.
    pub fn new(state_dir: impl Into<PathBuf>) -> Self {
        let state_dir = state_dir.into();
        Self { state_dir, key: None, url: None, create: Map::new(), timeout: DEFAULT_TIMEOUT, known_context: None }
    }

    fn api(&self, key_header: &str) -> Result<Api, ProviderError> {
        let mut api = Api::new(self.key.as_deref().map(|key| (key_header, key)), self.timeout, MAX_REPLY)?;
        self.create.values().for_each(|value| api.never_quote(value));
        Ok(api)
    }
}

impl fmt::Debug for CloudOptions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("CloudOptions").field("state_dir", &self.state_dir).finish_non_exhaustive()
    }
}

impl Cloud {
    /// The name of its provider.
    pub fn name(self) -> &'static str {
        match self {
            Self::Browserbase => "browserbase",
            Self::Steel => "steel",
            Self::BrowserUse => "browser-use",
            Self::Browserless => "browserless",
        }
    }

    /// The environment variable that conventionally holds this cloud's API key.
    pub fn key_variable(self) -> &'static str {
        match self {
            Self::Browserbase => "BROWSERBASE_API_KEY",
            Self::Steel => "STEEL_API_KEY",
            Self::BrowserUse => "BROWSER_USE_API_KEY",
            Self::Browserless => "BROWSERLESS_TOKEN",
        }
    }

    /// Creates this cloud's provider. Nothing is sent or written until the provider is used.
    ///
    /// # Errors
    /// If the key is missing, or an option is malformed.
    pub fn provider(self, options: CloudOptions) -> Result<Arc<dyn BrowserProvider>, ProviderError> {
        check_timeout(options.timeout)?;
        let base = self.base(&options)?;
        let (url, key) = (base.to_string(), options.key.clone().unwrap_or_default());
        let (state_dir, account) = (options.state_dir.clone(), [url.trim_end_matches('/'), &key]);
        Ok(Arc::new(match self {
            Self::Browserbase => {
                Rental::new(Browserbase::new(options.api("x-bb-api-key")?, base, options), &state_dir, &account)
            }
            Self::Steel => Rental::new(Steel::new(options.api("steel-api-key")?, base, options), &state_dir, &account),
            Self::BrowserUse => {
                Rental::new(BrowserUse::new(options.api("x-browser-use-api-key")?, base, options), &state_dir, &account)
            }
            Self::Browserless => return Ok(Arc::new(Browserless::new(base, options))),
        }))
    }

    fn base(self, options: &CloudOptions) -> Result<Url, ProviderError> {
        let invalid = |problem: &str| {
            ProviderError::new(ProviderErrorKind::Invalid, format!("the {} back end {problem}", self.name()))
        };
        let (usual, can_be_your_own) = match self {
            Self::Browserbase => ("https://api.browserbase.com", false),
            Self::Steel => ("https://api.steel.dev", true),
            Self::BrowserUse => ("https://api.browser-use.com/api/v4", false),
            Self::Browserless => ("wss://production-sfo.browserless.io/chromium", true),
        };
        if options.key.is_none() && !(can_be_your_own && options.url.is_some()) {
            return Err(invalid("has no key").hint(format!("set {}", self.key_variable())));
        }
        let url = Url::parse(options.url.as_deref().unwrap_or(usual)).ok();
        let url = url.filter(|url| match url.scheme() {
            "ws" | "wss" => self == Self::Browserless,
            scheme => matches!(scheme, "http" | "https"),
        });
        match url.ok_or_else(|| invalid("needs a url that starts with http:// or https://"))? {
            url if url.scheme() == "http" && !can_be_your_own && !http::is_loopback(&url) => {
                Err(invalid("sends its key only over https, or to this machine"))
            }
            url => Ok(url),
        }
    }
}

pub(super) fn check_timeout(timeout: Duration) -> Result<(), ProviderError> {
    if timeout.is_zero() || timeout > MAX_TIMEOUT {
        return Err(ProviderError::new(ProviderErrorKind::Invalid, "requestTimeout must be above 0 and at most 120"));
    }
    Ok(())
}
