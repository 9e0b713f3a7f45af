//! Which hosts a browser may talk to.

use std::net::Ipv6Addr;

use url::{Host, Url};

use crate::url_rule::{UrlRule, readings};

/// Lists of allowed and blocked domains. The default is open: it lets everything pass.
///
/// An entry is a bare domain, which covers its subdomains, or an IP literal. Beside those it can have lists of URL
/// patterns. A URL has to pass every list that is set, so blocking wins over allowing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Fence {
    allowed: Option<Vec<String>>,
    blocked: Vec<String>,
    allowed_urls: Option<Vec<UrlRule>>,
    blocked_urls: Vec<UrlRule>,
}

/// Why a fence cannot be built.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FenceError {
    /// An entry is not a bare domain or an IP literal.
    #[error("{entry:?} is not a bare domain such as example.com: {reason}")]
    #[non_exhaustive]
    Invalid {
        /// The entry as it was given.
        entry: String,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// An entry is not a URL pattern.
    #[error("{entry:?} is not a URL pattern such as https://example.com/docs/*: {reason}")]
    #[non_exhaustive]
    InvalidPattern {
        /// The entry as it was given.
        entry: String,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// The narrower fence allows a domain that the wider one does not.
    #[error("{domain} is outside the configured domains, which can only be narrowed")]
    Widened {
        /// The domain, normalised.
        domain: String,
    },
}

/// A URL is outside the fence.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{host} is blocked by the domain policy")]
#[non_exhaustive]
pub struct Blocked {
    /// The normalised host, or the scheme and its colon for a URL without a host.
    pub host: String,
}

impl Fence {
    /// Builds a fence. `allowed: None` allows every host that is not blocked; an empty list allows none.
    pub fn new(allowed: Option<&[String]>, blocked: &[String]) -> Result<Fence, FenceError> {
        let (allowed, blocked) = (allowed.map(parse_entries).transpose()?, parse_entries(blocked)?);
        Ok(Fence { allowed, blocked, ..Fence::default() })
    }

    /// Passes only URLs that match one of these patterns, which have the syntax of the web's `URLPattern`.
    pub fn allowing_urls(self, patterns: &[String]) -> Result<Fence, FenceError> {
        Ok(Fence { allowed_urls: Some(parse_patterns(patterns)?), ..self })
    }

    /// Stops the URLs that match one of these patterns.
    pub fn blocking_urls(self, patterns: &[String]) -> Result<Fence, FenceError> {
        Ok(Fence { blocked_urls: parse_patterns(patterns)?, ..self })
    }

    /// Whether it judges more of a URL than its host.
    pub fn has_url_patterns(&self) -> bool {
        self.allowed_urls.is_some() || !self.blocked_urls.is_empty()
    }

    /// Whether every URL passes, so that nothing needs enforcing.
    pub fn is_open(&self) -> bool {
        self.allowed.is_none() && self.blocked.is_empty() && !self.has_url_patterns()
    }

    /// The allowed domains, normalised and sorted, or `None` when there is no allow list.
    pub fn allowed(&self) -> Option<&[String]> {
        self.allowed.as_deref()
    }

    /// The blocked domains, normalised and sorted.
    pub fn blocked(&self) -> &[String] {
        &self.blocked
    }

    /// Judges a URL, and a `blob:` URL by the host that made it.
    ///
    /// `data:`, `about:` and `javascript:` reach no host, and pass. Any other URL without a host fails an allow list.
    pub fn check(&self, url: &Url) -> Result<(), Blocked> {
        let host = self.judge_host(url)?;
        let is_request = matches!(url.scheme(), "http" | "https" | "ws" | "wss");
        let Some(host) = host.filter(|_| is_request && self.has_url_patterns()) else { return Ok(()) };
        let passes = |url: &Url| {
            !self.blocked_urls.iter().any(|rule| rule.matches(url))
                && self.allowed_urls.as_ref().is_none_or(|rules| rules.iter().any(|rule| rule.matches(url)))
        };
        if readings(url, &host).iter().all(passes) { Ok(()) } else { Err(Blocked { host }) }
    }

    /// Checks only the host, for a connection whose requests cannot be seen. It passes if any URL on that host could.
    pub fn check_host(&self, url: &Url) -> Result<(), Blocked> {
        self.judge_host(url).map(drop)
    }

    /// The fence as a list of `URLPattern`s for a browser, each with whether it allows the URL. The first match
    /// decides, and a URL that matches nothing is allowed. Where two allow lists partly overlap, the patterns err on
    /// the strict side.
    pub fn as_patterns(&self) -> Vec<(String, bool)> {
        let of_domain = |domain: &String| match domain.starts_with('[') {
            true => format!("*://{}:*", domain.replace(':', "\\:")),
            false => format!("*://{{*.}}?{domain}{{.}}?:*"),
        };
        let blocked = self.blocked.iter().map(of_domain).chain(self.blocked_urls.iter().map(|it| it.source.clone()));
        let allowed: Option<Vec<_>> = match (&self.allowed, &self.allowed_urls) {
            (domains, Some(rules)) => {
                let is_inside = |rule: &&UrlRule| domains.as_ref().is_none_or(|it| covers(it, rule.hostname()));
                Some(rules.iter().filter(is_inside).map(|rule| rule.source.clone()).collect())
            }
            (domains, None) => domains.as_ref().map(|domains| domains.iter().map(of_domain).collect()),
        };
        let the_rest = allowed.is_some().then(|| ("*://*:*".to_owned(), false));
        let allowed = allowed.into_iter().flatten().map(|pattern| (pattern, true));
        blocked.map(|pattern| (pattern, false)).chain(allowed).chain(the_rest).collect()
    }

    /// The normalised host, if the URL reaches one.
    fn judge_host(&self, url: &Url) -> Result<Option<String>, Blocked> {
        let wrapped = match url.scheme() {
            "data" | "about" | "javascript" => return Ok(None),
            // A sandboxed document makes "blob:null/…", which is as local as `data:`.
            "blob" if url.path().starts_with("null/") => return Ok(None),
            "blob" | "filesystem" | "view-source" => Url::parse(url.path()).ok(),
            _ => None,
        };
        let url = wrapped.as_ref().unwrap_or(url);
        // Parsed again because `Url` leaves the host of an unknown scheme as it was written.
        let host = url.host_str().and_then(|host| Host::parse(host).ok());
        let host = host.map_or_else(|| format!("{}:", url.scheme()), normalise);
        let has_pattern = self.allowed_urls.as_ref().is_none_or(|rules| {
            let [url, _] = readings(url, &host);
            rules.iter().any(|rule| rule.matches_host(&url))
        });
        if self.admits(&host) && has_pattern { Ok(Some(host)) } else { Err(Blocked { host }) }
    }

    /// The fence that passes only what both `self` and `requested` pass.
    ///
    /// Requesting a domain that `self` excludes is an error, so that the caller does not wrongly believe that it was
    /// granted.
    pub fn narrow(&self, requested: &Fence) -> Result<Fence, FenceError> {
        let mut wanted = requested.allowed.iter().flatten().filter(|domain| requested.admits(domain));
        if let Some(domain) = wanted.find(|domain| !self.admits(domain)) {
            return Err(FenceError::Widened { domain: domain.clone() });
        }
        let is_new = |rule: &&UrlRule| self.allowed_urls.as_ref().is_some_and(|rules| !rules.contains(rule));
        if let Some(rule) = requested.allowed_urls.iter().flatten().find(is_new) {
            return Err(FenceError::Widened { domain: rule.source.clone() });
        }
        let more_blocked = requested.blocked_urls.iter().filter(|rule| !self.blocked_urls.contains(rule));
        Ok(Fence {
            allowed_urls: requested.allowed_urls.clone().or_else(|| self.allowed_urls.clone()),
            blocked_urls: self.blocked_urls.iter().chain(more_blocked).cloned().collect(),
            allowed: requested.allowed.clone().or_else(|| self.allowed.clone()),
            blocked: sorted([self.blocked.as_slice(), &requested.blocked].concat()),
        })
    }

    fn admits(&self, host: &str) -> bool {
        !covers(&self.blocked, host) && self.allowed.as_ref().is_none_or(|allowed| covers(allowed, host))
    }
}

fn covers(domains: &[String], host: &str) -> bool {
    let parents = host.match_indices('.').map(|(dot, _)| &host[dot + 1..]);
    std::iter::once(host)
        .chain(parents)
        .any(|name| domains.binary_search_by(|domain| domain.as_str().cmp(name)).is_ok())
}

fn normalise(host: Host) -> String {
    match host {
        Host::Domain(name) => name.trim_end_matches('.').to_owned(),
        Host::Ipv6(ip) => ip.to_ipv4_mapped().map_or_else(|| format!("[{ip}]"), |ip| ip.to_string()),
        Host::Ipv4(ip) => ip.to_string(),
    }
}

fn sorted(mut domains: Vec<String>) -> Vec<String> {
    domains.sort();
    domains.dedup();
    domains
}

fn parse_entries(entries: &[String]) -> Result<Vec<String>, FenceError> {
    let parse = |entry: &String| {
        parse_entry(entry.trim()).map_err(|reason| FenceError::Invalid { entry: entry.clone(), reason })
    };
    entries.iter().map(parse).collect::<Result<_, _>>().map(sorted)
}

fn parse_patterns(entries: &[String]) -> Result<Vec<UrlRule>, FenceError> {
    let parse = |entry: &String| {
        UrlRule::parse(entry.trim()).map_err(|reason| FenceError::InvalidPattern { entry: entry.clone(), reason })
    };
    entries.iter().map(parse).collect()
}

fn parse_entry(entry: &str) -> Result<String, &'static str> {
    let unbracketed = entry.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(entry);
    if let Ok(ip) = unbracketed.parse::<Ipv6Addr>() {
        return Ok(normalise(Host::Ipv6(ip)));
    }
    if entry.is_empty() {
        return Err("it is empty");
    }
    if entry.contains('*') || entry.starts_with('.') {
        return Err("a domain already covers its subdomains, so leave out the wildcard or leading dot");
    }
    if entry.contains(['/', '?', '#', '@', ':']) {
        return Err("leave out the scheme, port and path");
    }
    if entry.contains([',', ';', ' ']) {
        return Err("give each domain as an entry of its own");
    }
    let host = Host::parse(entry).map_err(|_| "it is no valid host name")?;
    let is_ip = matches!(host, Host::Ipv4(_));
    let name = normalise(host);
    if is_ip && name != entry.trim_end_matches('.') {
        return Err("an IP address needs four decimal numbers");
    }
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
    };
    if name.split('.').all(is_label) { Ok(name) } else { Err("it is no valid host name") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fence(allowed: Option<&[&str]>, blocked: &[&str]) -> Result<Fence, FenceError> {
        let own = |list: &[&str]| list.iter().map(|entry| entry.to_string()).collect::<Vec<_>>();
        Fence::new(allowed.map(own).as_deref(), &own(blocked))
    }

    fn stopped(fence: &Fence, url: &str) -> Option<String> {
        fence.check(&Url::parse(url).unwrap()).err().map(|blocked| blocked.host)
    }

    #[test]
    fn allows_domains_with_their_subdomains_only() {
        let fence = fence(Some(&["Example.COM.", "bücher.example", "127.0.0.1", "::1"]), &["ads.example.com"]).unwrap();
        for url in [
            "https://example.com",
            "http://a.b.EXAMPLE.com.:8080/x",
            "wss://example.com",
            "blob:https://example.com/1",
            "blob:null/1",
            "https://xn--bcher-kva.example",
            "http://2130706433",
            "http://[0::1]",
            "data:,x",
            "about:srcdoc",
        ] {
            assert_eq!(stopped(&fence, url), None, "{url}");
        }
        for (url, host) in [
            ("https://notexample.com", "notexample.com"),
            ("https://example.com.other.test", "example.com.other.test"),
            ("https://example.com@other.test", "other.test"),
            ("ws://x.ads.example.com.", "x.ads.example.com"),
            ("blob:https://other.test/1", "other.test"),
            ("http://localhost", "localhost"),
            ("file:///etc/hosts", "file:"),
        ] {
            assert_eq!(stopped(&fence, url).as_deref(), Some(host), "{url}");
        }
    }

    #[test]
    fn blocks_every_spelling_of_a_host() {
        let fence = fence(None, &["127.0.0.1", "other.test"]).unwrap();
        for url in ["http://0x7f.1", "http://[::ffff:127.0.0.1]", "http://ＯＴＨＥＲ。test", "app://OTHER.test"] {
            assert!(stopped(&fence, url).is_some(), "{url}");
        }
        assert_eq!(stopped(&fence, "https://example.com"), None);
    }

    #[test]
    fn an_empty_allow_list_is_closed() {
        assert!(Fence::default().is_open());
        let closed = fence(Some(&[]), &[]).unwrap();
        assert!(!closed.is_open());
        assert_eq!(stopped(&closed, "https://example.com").as_deref(), Some("example.com"));
    }

    #[test]
    fn rejects_entries_that_would_never_match() {
        for entry in
            ["", " ", "https://a.test", "a.test/x", "a.test:80", "*.a.test", ".a.test", "a,b", "a..b", "10.1", "'a'"]
        {
            assert!(matches!(fence(None, &[entry]), Err(FenceError::Invalid { .. })), "{entry}");
        }
    }

    #[test]
    fn url_patterns_judge_each_part_and_each_reading_of_a_path() {
        let allowed = ["https://*.A.test/docs/*".to_owned(), "*://bücher.example:*".to_owned()];
        let fence = Fence::default().allowing_urls(&allowed).unwrap();
        let fence = fence.blocking_urls(&["*://*/docs/admin*".to_owned()]).unwrap();
        for url in ["https://x.a.test./docs/a%20b?q#f", "ws://xn--bcher-kva.example:81/x", "blob:https://x.a.test/1"] {
            assert_eq!(stopped(&fence, url), None, "{url}");
        }
        for url in [
            "http://x.a.test/docs/",
            "https://x.a.test:444/docs/",
            "https://x.a.test/other",
            "https://b.test/x.a.test/docs/",
            "https://x.a.test/docs/..%2fother",
            "https://x.a.test/docs/admin?a",
            "https://x.a.test/docs/%61dmin",
            "https://x.a.test/docs//admin",
        ] {
            assert!(stopped(&fence, url).is_some(), "{url}");
        }
        let tunnel = |url| fence.check_host(&Url::parse(url).unwrap()).is_ok();
        assert!(tunnel("https://x.a.test") && !tunnel("https://b.test"));
        let wider = Fence::default().allowing_urls(&["https://*".to_owned()]).unwrap();
        assert!(matches!(fence.narrow(&wider), Err(FenceError::Widened { .. })));
        assert_eq!(fence.narrow(&fence).as_ref(), Ok(&fence));
        for entry in ["a.test/x", "/admin/*", "https://a.test/(\\d+)", "https://a.test/{", "https://a.test./"] {
            assert!(Fence::default().blocking_urls(&[entry.to_owned()]).is_err(), "{entry}");
        }
    }

    #[test]
    fn the_patterns_for_a_browser_decide_as_the_fence_does() {
        let domains = fence(Some(&["a.test", "::1"]), &["x.a.test"]).unwrap();
        let urls = ["ws://a.test/in/*".to_owned(), "ws://b.test/*".to_owned()];
        for fence in [domains.clone().allowing_urls(&urls).unwrap(), domains] {
            let rules = fence.as_patterns();
            for url in "a.test a.test/in/1 y.a.test:81 y.x.a.test. nota.test b.test [::1]:81 [::2]".split(' ') {
                let url = Url::parse(&format!("ws://{url}")).unwrap();
                let first = rules.iter().find(|(pattern, _)| UrlRule::parse(pattern).unwrap().matches(&url));
                assert_eq!(first.is_none_or(|(_, passes)| *passes), fence.check(&url).is_ok(), "{url}");
            }
        }
    }

    #[test]
    fn narrows_and_never_widens() {
        let outer = fence(Some(&["a.test", "b.test"]), &["x.a.test"]).unwrap();
        assert_eq!(outer.narrow(&Fence::default()).as_ref(), Ok(&outer));
        assert_eq!(Fence::default().narrow(&outer).as_ref(), Ok(&outer));
        let inner = fence(Some(&["a.test"]), &["y.a.test"]).unwrap();
        assert_eq!(outer.narrow(&inner), fence(Some(&["a.test"]), &["x.a.test", "y.a.test"]));
        for domain in ["c.test", "test", "deep.x.a.test"] {
            let wider = fence(Some(&[domain]), &[]).unwrap();
            assert_eq!(outer.narrow(&wider), Err(FenceError::Widened { domain: domain.into() }));
        }
    }
}
