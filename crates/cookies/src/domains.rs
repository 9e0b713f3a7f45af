//! The domains whose cookies are wanted.

use std::fmt;

use url::{Host, Url};

use crate::{
    Cookie, Error,
    cookie::{is_address, registrable_domain},
};

/// One or more bare domains, each with its subdomains. `localhost` and IP addresses count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Domains(Vec<String>);

fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn normalised(name: &str) -> Result<String, &'static str> {
    const NO_DOMAIN: &str = "is not a bare domain such as example.com";
    let name = name.trim();
    if name.contains('*') || name.starts_with('.') {
        return Err("is a wildcard; a bare domain includes its subdomains");
    }
    if name.contains('/') {
        return Err("is a URL; give its domain alone");
    }
    let host = Host::parse(name.strip_suffix('.').unwrap_or(name)).map_err(|_| NO_DOMAIN)?.to_string();
    let is_label =
        |label: &str| !label.is_empty() && label.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
    match host {
        _ if is_address(&host) || host == "localhost" => Ok(host),
        _ if host.len() > 253 || !host.split('.').all(is_label) => Err(NO_DOMAIN),
        _ if registrable_domain(&host).is_none() => Err("is a public suffix, which many owners share; name one site"),
        _ => Ok(host),
    }
}

impl Domains {
    /// Normalises case, trailing dots and international names.
    ///
    /// # Errors
    /// If there is no name, or one is a wildcard, a URL or a public suffix.
    pub fn new(names: &[impl AsRef<str>]) -> Result<Self, Error> {
        let mut domains = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            let domain = normalised(name).map_err(|problem| Error::BadDomain { name: name.to_owned(), problem })?;
            if !domains.contains(&domain) {
                domains.push(domain);
            }
        }
        if domains.is_empty() { Err(Error::NoDomains) } else { Ok(Self(domains)) }
    }

    /// Whether the cookie belongs to these domains. A parent domain's cookie counts if it would be sent to one of them,
    /// because most sites keep the login there.
    pub(crate) fn cover(&self, cookie: &Cookie) -> bool {
        let host = &cookie.host;
        self.0.iter().any(|domain| is_within(host, domain) || (cookie.subdomains && is_within(domain, host)))
    }

    pub(crate) fn cover_origin(&self, origin: &str) -> bool {
        let url = Url::parse(origin).ok();
        url.as_ref().and_then(Url::host_str).is_some_and(|host| self.0.iter().any(|domain| is_within(host, domain)))
    }
}

impl fmt::Display for Domains {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.join(", "))
    }
}
