//! The headers and logins that the user adds to the browser's requests, and the proxy that the requests go through.

use std::{collections::BTreeMap, fmt};

use base64::{Engine, engine::general_purpose::STANDARD};
use percent_encoding::percent_decode_str;
use tabwire_policy::{is_secret, is_secret_name};
use url::Url;

use crate::types::error::{Code, Error, Result};

/// Shorter header values, such as `true`, are not masked in results, because they occur in pages by chance. The request
/// log still masks them by the header's name.
const MIN_MASKED_CHARS: usize = 6;
/// SOCKS5 stores the length of a user name and of a password in one byte each.
const MAX_LOGIN_BYTES: usize = 255;

/// Headers that only the browser may set. It fails every request to which one of them is added.
const BROWSERS_OWN: [&str; 9] =
    ["connection", "content-length", "cookie2", "host", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"];

/// Extra headers, HTTP logins, a proxy and the trust in certificates. No error and no `Debug` shows a header's value or a password.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Outbound {
    /// Hosts that are reached without the proxy, each as in Chromium's `--proxy-bypass-list`.
    pub proxy_bypass: Vec<String>,
    /// Load pages whose certificates are not valid.
    pub ignore_certificate_errors: bool,
    pub(crate) proxy: Option<UserProxy>,
    pub(crate) headers: BTreeMap<String, String>,
    /// The HTTP logins, keyed by origin.
    pub(crate) logins: BTreeMap<String, Login>,
}

#[derive(Clone)]
pub(crate) struct UserProxy {
    /// Its scheme, host and port.
    pub server: String,
    pub login: Option<Login>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Login {
    pub name: String,
    pub password: String,
}

impl Login {
    /// The login in the `user:password@` part of a URL, if the URL has one.
    pub(crate) fn of(url: &Url) -> Option<Self> {
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let (name, password) = (decoded(url.username()), decoded(url.password().unwrap_or_default()));
        (!name.is_empty() || !password.is_empty()).then_some(Self { name, password })
    }

    pub(crate) fn in_base64(&self) -> String {
        STANDARD.encode(format!("{}:{}", self.name, self.password))
    }
}

fn bad(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArguments, message)
}

impl Outbound {
    /// Sends every request through `http://host:port` or `socks5://host:port`, perhaps with `user:password@`.
    pub fn set_proxy(&mut self, address: &str) -> Result<()> {
        let malformed = || bad("a proxy is http://host:port or socks5://host:port, perhaps with user:password@");
        let address = if address.contains("://") { address.to_owned() } else { format!("http://{address}") };
        let url = Url::parse(&address).map_err(|_| malformed())?;
        let (scheme, usual_port) = match url.scheme() {
            "http" => ("http", 80),
            "socks5" | "socks5h" => ("socks5", 1080),
            _ => return Err(malformed()),
        };
        let is_bare = matches!(url.path(), "" | "/") && url.query().is_none() && url.fragment().is_none();
        // The URL parser validates the host only for `http`, so a SOCKS host is validated here. If later code could not
        // parse the host, requests would silently go without a proxy.
        let host = url.host_str().filter(|_| is_bare).and_then(|host| url::Host::parse(host).ok());
        let host = host
            .map(|host| host.to_string())
            .filter(|host| host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_[]:".contains(&byte)));
        let decoded = |part: &str| {
            let text = percent_decode_str(part).decode_utf8().ok().filter(|text| text.len() <= MAX_LOGIN_BYTES);
            text.map(String::from).ok_or_else(|| bad("a proxy's user and password are at most 255 bytes of UTF-8 each"))
        };
        let (name, password) = (decoded(url.username())?, decoded(url.password().unwrap_or_default())?);
        self.proxy = Some(UserProxy {
            server: format!("{scheme}://{}:{}", host.ok_or_else(malformed)?, url.port().unwrap_or(usual_port)),
            login: (!name.is_empty() || !password.is_empty()).then_some(Login { name, password }),
        });
        Ok(())
    }

    /// Adds a header to every request, whatever its host.
    pub fn add_header(&mut self, name: &str, value: &str) -> Result<()> {
        let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        // The error does not quote the name, because a malformed name may be a whole header line with a secret value.
        if name.is_empty() || !name.bytes().all(is_token) {
            return Err(bad("a header's name is letters, digits and dashes"));
        }
        let lower = name.to_ascii_lowercase();
        if BROWSERS_OWN.contains(&&*lower) || lower.starts_with("proxy-") {
            return Err(bad(format!("only the browser sets {name}")));
        }
        if !value.bytes().all(|byte| byte == b'\t' || (b' '..=b'~').contains(&byte)) {
            return Err(bad(format!("the value of {name} must be printable ASCII")));
        }
        self.headers.retain(|known, _| !known.eq_ignore_ascii_case(name));
        self.headers.insert(name.to_owned(), value.trim().to_owned());
        Ok(())
    }

    /// Answers the HTTP authentication challenges of one origin, such as `https://staging.example.com`.
    pub fn add_login(&mut self, origin: &str, name: &str, password: &str) -> Result<()> {
        let is_origin = |url: &Url| {
            matches!(url.scheme(), "http" | "https") && *url.as_str() == url.origin().ascii_serialization() + "/"
        };
        let origin = Url::parse(origin).ok().filter(is_origin);
        let origin =
            origin.ok_or_else(|| bad("a login is for an origin, such as https://example.com, with no path"))?;
        let login = Login { name: name.to_owned(), password: password.to_owned() };
        self.logins.insert(origin.origin().ascii_serialization(), login);
        Ok(())
    }

    pub(crate) fn adds_header(&self, name: &str) -> bool {
        self.headers.keys().any(|known| known.eq_ignore_ascii_case(name))
    }

    /// The header values and passwords that must be masked in every result.
    pub(crate) fn secrets(&self) -> Vec<String> {
        // Only credentials are masked. Masking `X-Environment: staging` would remove the word "staging" from pages.
        let credentials = self.headers.iter().filter(|(name, value)| is_secret_name(name) || is_secret("token", value));
        let credentials = credentials.map(|(_, value)| value.as_str());
        // The part after the scheme, such as the token after `Bearer`, can also appear on its own.
        let after_scheme = credentials.clone().filter_map(|value| Some(value.split_once(' ')?.1.trim()));
        let values = credentials.chain(after_scheme);
        let mut secrets: Vec<_> = values.filter(|value| value.len() >= MIN_MASKED_CHARS).map(str::to_owned).collect();
        for login in self.logins.values() {
            secrets.push(login.in_base64());
            // A password such as `admin` is not masked, because it is also an ordinary word on the site's pages.
            secrets.extend(is_secret("password", &login.password).then(|| login.password.clone()));
        }
        if let Some(login) = self.proxy.as_ref().and_then(|proxy| proxy.login.as_ref()) {
            let secret = if login.password.is_empty() { &login.name } else { &login.password };
            secrets.extend([secret.clone(), login.in_base64()]);
        }
        secrets
    }
}

impl fmt::Debug for Outbound {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Outbound")
            .field("proxy", &self.proxy.as_ref().map(|proxy| &proxy.server))
            .field("proxy_bypass", &self.proxy_bypass)
            .field("headers", &self.headers.keys())
            .field("logins", &self.logins.keys())
            .field("ignore_certificate_errors", &self.ignore_certificate_errors)
            .finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_is_read_without_showing_its_password() {
        for (given, server, secrets) in [
            ("a.test:3128", "http://a.test:3128", &[][..]),
            ("http://me:hunter%402@A.test/", "http://a.test:80", &["hunter@2", "bWU6aHVudGVyQDI="]),
            ("socks5h://hunter@[::1]", "socks5://[::1]:1080", &["hunter", "aHVudGVyOg=="]),
        ] {
            let mut outbound = Outbound::default();
            outbound.set_proxy(given).unwrap();
            assert_eq!(outbound.proxy.as_ref().unwrap().server, server);
            assert_eq!(outbound.secrets(), secrets);
            assert!(!format!("{outbound:?}").contains("hunter"));
        }
        for wrong in ["https://me:hunter@a.test", "me:1/hunter@a.test", "socks5://", "socks5://a,b", "a.test/proxy.pac"]
        {
            assert!(!Outbound::default().set_proxy(wrong).unwrap_err().message.contains("hunter"), "{wrong}");
        }
    }

    #[test]
    fn a_header_cannot_hold_another_or_replace_the_browsers() {
        let mut outbound = Outbound::default();
        for (name, value) in [("X-A", "hunter\r\nX-B: 1"), ("X-A: hunter", ""), ("", "a"), ("Host", "hunter")] {
            assert!(!outbound.add_header(name, value).unwrap_err().message.contains("hunter"), "{name}");
        }
        for (name, value) in [("x-a", "replaced"), ("X-A", "Token hunter2"), ("X-Debug", "true")] {
            outbound.add_header(name, value).unwrap();
        }
        assert_eq!(outbound.secrets(), ["Token hunter2", "hunter2"]);
        assert!(!format!("{outbound:?}").contains("hunter"));
    }
}
