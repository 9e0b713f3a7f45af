//! A URL pattern of a fence.

use std::{fmt, sync::Arc};

use url::Url;
use urlpattern::{UrlPattern, UrlPatternInit, UrlPatternMatchInput, UrlPatternOptions};

/// A pattern in the syntax of the web's `URLPattern`, such as `https://*.example.com/docs/*`.
#[derive(Clone)]
pub(crate) struct UrlRule {
    pub(crate) source: String,
    whole: Arc<UrlPattern>,
    host: Arc<UrlPattern>,
}

impl UrlRule {
    pub(crate) fn parse(source: &str) -> Result<Self, &'static str> {
        const MALFORMED: &str = "it does not parse";
        if !source.contains("://") || source.contains(char::is_whitespace) {
            return Err("it needs a scheme or *://, and no spaces");
        }
        let init = UrlPatternInit::parse_constructor_string::<regex::Regex>(source, None).map_err(|_| MALFORMED)?;
        let init = UrlPatternInit { hostname: init.hostname.map(|name| name.to_lowercase()), ..init };
        let host = UrlPatternInit { hostname: init.hostname.clone(), ..UrlPatternInit::default() };
        let compile = |init| UrlPattern::parse(init, UrlPatternOptions::default()).map_err(|_| MALFORMED);
        let (whole, host): (UrlPattern, _) = (compile(init)?, compile(host)?);
        // Browsers reject regular expressions in the rules that block WebSockets.
        if whole.has_regexp_groups() {
            return Err("leave out the regular expression, and use * in its place");
        }
        if whole.hostname().is_empty() || whole.hostname().ends_with('.') {
            return Err("it needs a host, without a dot at the end");
        }
        Ok(Self { source: source.to_owned(), whole: whole.into(), host: host.into() })
    }

    pub(crate) fn matches(&self, url: &Url) -> bool {
        test(&self.whole, url)
    }

    pub(crate) fn matches_host(&self, url: &Url) -> bool {
        test(&self.host, url)
    }

    /// The part that names hosts, which may hold wildcards.
    pub(crate) fn hostname(&self) -> &str {
        self.whole.hostname()
    }
}

fn test(pattern: &UrlPattern, url: &Url) -> bool {
    pattern.test(UrlPatternMatchInput::Url(url.clone())).unwrap_or_default()
}

/// The URL as it was written, and as a server may read it: with its path decoded and its slashes merged.
pub(crate) fn readings(url: &Url, host: &str) -> [Url; 2] {
    let mut written = url.clone();
    let _ = written.set_host(Some(host));
    let mut path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy().replace('\\', "/");
    let mut last = None;
    path.retain(|letter| last.replace(letter) != Some('/') || letter != '/');
    let mut decoded = written.clone();
    decoded.set_path(&path);
    [written, decoded]
}

impl PartialEq for UrlRule {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Eq for UrlRule {}

impl fmt::Debug for UrlRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(out)
    }
}
