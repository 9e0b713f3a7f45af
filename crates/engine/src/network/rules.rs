//! Checks addresses and scripts against the fence and the other guards.

use tabwire_policy::{Fence, Network, address, script};
use url::Url;

use crate::types::{Code, Config, Error, Guards, Result, domain_blocked};

impl Guards {
    /// Treats `value` like a key from the environment: results show `[name]` in its place, and it is never typed.
    pub fn add_key(&mut self, name: &str, value: &str) {
        self.keys.0.push((name.to_owned(), value.to_owned()));
    }

    /// Whether every request has to be judged.
    pub(crate) fn needs_interception(&self, fence: &Fence) -> bool {
        !fence.is_open() || self.deny_private_network
    }

    /// Fails if the guards need interception. It is for a back end that cannot see its browser's requests.
    #[cfg(feature = "webdriver")]
    pub(crate) fn enforceable_without_interception(&self, fence: &Fence) -> Result<()> {
        if !self.needs_interception(fence) {
            return Ok(());
        }
        let guard = if fence.is_open() { "privateNetwork = deny" } else { "a fence" };
        Err(Error::new(Code::Unsupported, format!("this back end sees no requests, so it cannot enforce {guard}"))
            .hint("use a Chromium back end"))
    }

    pub(crate) fn check_network(&self, network: Network, host: &str) -> Result<()> {
        let (place, setting) = match network {
            Network::Public => return Ok(()),
            _ if self.deny_private_network => ("this machine or on a private network", "--private-network allow"),
            Network::LinkLocal if !self.allow_link_local => {
                ("a link-local or cloud-metadata address", "--allow-link-local")
            }
            _ => return Ok(()),
        };
        Err(Error::new(Code::UrlRefused, format!("{host} is {place}"))
            .hint(format!("use another address; only the user can permit this one, with {setting}")))
    }

    /// Checks a URL against the address rules and the fence, without resolving the host name.
    pub(crate) fn check_url(&self, url: &Url, fence: &Fence) -> Result<()> {
        self.check_network(Network::of_url(url), url.host_str().unwrap_or_default())?;
        fence.check(url).map_err(|blocked| outside(fence, url, &blocked.host))
    }

    /// Fails if a tab is at a URL that no call would be allowed to open, so that the page is neither read nor operated.
    pub(crate) fn check_page(&self, url: &str, fence: &Fence) -> Result<()> {
        let Ok(url) = Url::parse(url) else { return Ok(()) };
        let checked = match (url.scheme(), url.path()) {
            ("chrome-error", _) | ("about", "blank" | "srcdoc" | "neterror" | "certerror") => Ok(()),
            ("http" | "https" | "data" | "blob", _) => self.check_url(&url, fence),
            (scheme, _) => Err(Error::new(Code::UrlRefused, format!("{scheme}: pages are refused"))),
        };
        checked.map_err(|mut error| {
            error.message = format!("the tab is on a page that may not be used: {}", error.message);
            error.hint("open another page in it, go back, or close it")
        })
    }

    pub(crate) fn check_script(&self, script: &str) -> Result<()> {
        if let Some(name) = self.restrict_evaluate.then(|| script::restricted_name(script)).flatten() {
            return Err(Error::new(
                Code::EvaluateRefused,
                format!("restrictEvaluate refuses a script that names {name}"),
            ));
        }
        let addresses = self.deny_private_network.then(|| script::addresses(script));
        addresses.iter().flatten().try_for_each(|url| self.check_url(url, &Fence::default()))
    }
}

fn outside(fence: &Fence, url: &Url, host: &str) -> Error {
    if fence.check_host(url).is_err() {
        return domain_blocked(host);
    }
    Error::new(Code::DomainBlocked, format!("the fence's URL patterns do not let this address on {host} pass"))
}

/// An address that a caller gave, if the browser may go there.
pub(crate) fn checked_address(url: &str, fence: &Fence, config: &Config) -> Result<Url> {
    let url = address::parse(url).map_err(|error| match error {
        address::AddressError::Refused { .. } => Error::new(Code::UrlRefused, error.to_string()),
        _ => Error::new(Code::InvalidArguments, error.to_string())
            .hint("give an address such as https://example.com/page"),
    })?;
    config.guards.check_url(&url, fence)?;
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_local_is_refused_by_default_and_private_on_request() {
        let is_refused = |guards: &Guards, url: &str| {
            let config = Config { guards: guards.clone(), ..Config::default() };
            let code = checked_address(url, &Fence::default(), &config).err().map(|error| error.code);
            assert_eq!(code, guards.check_page(url, &Fence::default()).err().map(|error| error.code), "{url}");
            code == Some(Code::UrlRefused)
        };
        let usual = Guards::default();
        let lenient = Guards { allow_link_local: true, ..Guards::default() };
        let strict = Guards { deny_private_network: true, ..lenient.clone() };
        for (url, refusals) in [
            ("http://0xa9fea9fe/latest", [true, false, true]),
            ("http://10.0.0.1/", [false, false, true]),
            ("http://app.localhost/", [false, false, true]),
            ("https://example.com/", [false; 3]),
            ("data:,a", [false; 3]),
            ("about:blank", [false; 3]),
            ("file:///etc/hosts", [true; 3]),
            ("chrome://settings", [true; 3]),
        ] {
            assert_eq!([&usual, &lenient, &strict].map(|guards| is_refused(guards, url)), refusals, "{url}");
        }
    }
}
