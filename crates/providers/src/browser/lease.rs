//! What is asked of a provider, and what it hands out.

use std::{path::PathBuf, time::SystemTime};

use tabwire_cdp_wire::client::Transport;

#[cfg(feature = "attach")]
use super::endpoint::Endpoint;
#[cfg(feature = "webdriver")]
use super::webdriver_session::WebDriverSession;
use super::{
    error::ProviderError,
    launch::{LaunchOptions, Launched},
};

/// A request for a browser, passed to a provider's `acquire`. A provider refuses a set field that it cannot honour.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Order {
    /// The launch options. A provider of remote browsers reads only `window`, `headless` and `home`.
    pub launch: LaunchOptions,
    /// Extra flags that route the browser through the caller's filtering proxy. They apply only to a browser that is
    /// launched for this caller alone.
    pub args_if_alone: Vec<String>,
    /// The guards hold only with `args_if_alone`, so a persistent profile must not be shared meanwhile.
    pub must_be_alone: bool,
    /// The caller asked for a browser in so many words, so a user who has declined may be asked again.
    pub is_explicit: bool,
    /// The name of a persistent profile.
    pub profile: Option<String>,
    /// The id or name of a context that the service stores.
    pub context_id: Option<String>,
    /// The country that the browser's traffic should come from, as two letters.
    pub proxy_country: Option<String>,
    /// The key that a retained browser is found under.
    pub session_key: Option<String>,
    /// The fence's allowed domains, for a service that has a navigation policy. The caller enforces them as well.
    pub allowed_domains: Option<Vec<String>>,
}

impl Order {
    /// Refuses `profile`, `contextId` and `proxyCountry` if they are set and not among `honoured`.
    ///
    /// # Errors
    /// With the first such field.
    pub fn check_fields(&self, provider: &str, honoured: &[&str]) -> Result<(), ProviderError> {
        let fields =
            [("profile", &self.profile), ("contextId", &self.context_id), ("proxyCountry", &self.proxy_country)];
        match fields.iter().find(|(name, value)| value.is_some() && !honoured.contains(name)) {
            Some((name, _)) => Err(ProviderError::unsupported(provider, &format!("take {name}"))),
            None => Ok(()),
        }
    }
}

/// A browser that a provider has handed out.
#[derive(Debug)]
#[non_exhaustive]
pub struct Lease {
    /// The provider's name for it. It is not a credential.
    pub id: String,
    /// The connection to the browser, or the means to open one.
    pub link: Link,
    /// How much of the browser belongs to the caller.
    pub tenancy: Tenancy,
    /// Whether an earlier process retained it, so that its pages must be left as they are.
    pub resumed: bool,
    /// Whether it is the browser that a person uses every day, with all their logins.
    pub is_everyday: bool,
    /// When the provider ends it by itself.
    pub expires_at: Option<SystemTime>,
    /// The id of its main process, if that runs on this machine.
    pub pid: Option<u32>,
    /// A folder that the browser and the caller can both reach, for downloads. It lasts as long as the browser.
    pub scratch_dir: Option<PathBuf>,
    /// Texts that no result may show, such as the token in its address.
    pub secrets: Vec<String>,
    /// What the caller should be told, such as an option that the service did not grant.
    pub notes: Vec<String>,
}

impl Lease {
    /// Creates a lease for a new remote browser with no expiry. Set the other fields afterwards if they apply.
    pub fn new(id: impl Into<String>, link: Link, tenancy: Tenancy) -> Self {
        Self {
            id: id.into(),
            link,
            tenancy,
            resumed: false,
            is_everyday: false,
            expires_at: None,
            pid: None,
            scratch_dir: None,
            secrets: Vec::new(),
            notes: Vec::new(),
        }
    }
}

/// How the holder of a lease connects to its browser.
#[derive(Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "there is one for each browser")]
pub enum Link {
    /// A browser process that was launched on this machine. Dropping this value ends the process.
    Launched(Launched),
    /// An open DevTools channel that cannot be opened again.
    Channel(Transport),
    /// A DevTools endpoint.
    #[cfg(feature = "attach")]
    Cdp(Endpoint),
    /// A WebDriver session.
    #[cfg(feature = "webdriver")]
    WebDriver(WebDriverSession),
}

/// How much of a browser a lease covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tenancy {
    /// The whole browser.
    Whole,
    /// A browser context that the caller makes. Other callers have theirs.
    Context,
    /// The tabs that the caller opens. Other callers share the cookies.
    Tabs,
    /// The tabs that the caller opens in a person's browser, whose settings stay as they are.
    Guest,
}

/// What a provider knows of a lease.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeaseStatus {
    /// The browser runs.
    Running {
        /// When the provider ends it by itself.
        expires_at: Option<SystemTime>,
    },
    /// The browser has ended.
    Ended,
    /// The provider has no way to tell.
    Unknown,
}
