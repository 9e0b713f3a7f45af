//! One cookie, whatever it was read from.

use std::{
    fmt,
    net::IpAddr,
    time::{SystemTime, UNIX_EPOCH},
};

use url::{Host, Url};
use zeroize::Zeroizing;

/// Text that `Debug` does not show, and that is zeroed when it is dropped.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Secret(Zeroizing<String>);

impl Secret {
    /// The text itself.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(Zeroizing::new(text))
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Secret(..)")
    }
}

/// The `SameSite` attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SameSite {
    /// The site did not say.
    #[default]
    Unspecified,
    /// Sent with every request.
    None,
    /// Sent from other sites only when they navigate here.
    Lax,
    /// Never sent from other sites.
    Strict,
}

/// Which cookies Chromium evicts last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Priority {
    /// Evicted first.
    Low,
    /// The usual one.
    #[default]
    Medium,
    /// Evicted last.
    High,
}

/// The embedding that a partitioned cookie belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Partition {
    /// The scheme and registrable domain of the top-level page, such as `https://example.com`.
    pub top_level_site: String,
    /// Whether the frame, or one above it, is of another site than the top-level page.
    pub has_cross_site_ancestor: bool,
}

impl Partition {
    /// The partition under the site of this URL. `None` if it is no URL with a host.
    pub fn new(top_level_url: &str, has_cross_site_ancestor: bool) -> Option<Self> {
        let url = Url::parse(top_level_url).ok()?;
        let top_level_site = format!("{}://{}", url.scheme(), site_of(url.host_str()?));
        Some(Self { top_level_site, has_cross_site_ancestor })
    }
}

/// A cookie with its attributes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cookie {
    /// The host, in lower-case ASCII and without a leading dot.
    pub host: String,
    /// Whether subdomains of `host` get it too.
    pub subdomains: bool,
    /// The cookie's name, which may be empty.
    pub name: String,
    /// The cookie's value, which may be empty.
    pub value: Secret,
    /// The cookie's path, which starts with a slash.
    pub path: String,
    /// Unix seconds. A session cookie has none.
    pub expires: Option<f64>,
    /// Sent only over secure connections.
    pub secure: bool,
    /// Hidden from scripts.
    pub http_only: bool,
    /// When other sites may send it.
    pub same_site: SameSite,
    /// How long it is kept when there are too many.
    pub priority: Priority,
    /// Set if it is sent under one top-level site only.
    pub partition: Option<Partition>,
}

impl Cookie {
    /// A session cookie for all paths. A leading dot in `domain` includes subdomains. `None` if that is no host.
    pub fn new(domain: &str, name: impl Into<String>, value: impl Into<Secret>) -> Option<Self> {
        let bare = domain.strip_prefix('.').unwrap_or(domain);
        let host = Host::parse(bare).ok()?.to_string();
        let is_name = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.[]:".contains(&byte);
        if host.starts_with('.') || !host.bytes().all(is_name) {
            return None;
        }
        let mut cookie = Self {
            host,
            subdomains: false,
            name: name.into(),
            value: value.into(),
            path: "/".to_owned(),
            expires: None,
            secure: false,
            http_only: false,
            same_site: SameSite::default(),
            priority: Priority::default(),
            partition: None,
        };
        cookie.set_subdomains(domain.starts_with('.'));
        Some(cookie)
    }

    /// The host, after a dot if subdomains are included.
    pub fn domain(&self) -> String {
        format!("{}{}", if self.subdomains { "." } else { "" }, self.host)
    }

    /// As in a browser, an address, a lone label or a public suffix shares its cookies with no other host.
    pub(crate) fn set_subdomains(&mut self, wanted: bool) {
        self.subdomains = wanted && registrable_domain(&self.host).is_some();
    }

    pub(crate) fn is_live(&self) -> bool {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        self.expires.is_none_or(|expires| expires > now.as_secs_f64())
    }
}

pub(crate) fn is_address(host: &str) -> bool {
    host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

pub(crate) fn registrable_domain(host: &str) -> Option<&str> {
    psl::domain_str(host).filter(|_| !is_address(host))
}

pub(crate) fn site_of(host: &str) -> &str {
    registrable_domain(host).unwrap_or(host)
}

const SECONDS_FROM_1601_TO_1970: f64 = 11_644_473_600.0;

/// Converts a time as Chromium stores it.
pub(crate) fn unix_seconds(microseconds_since_1601: f64) -> f64 {
    microseconds_since_1601 / 1e6 - SECONDS_FROM_1601_TO_1970
}
