//! The HTTP client that every remote service is reached with.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use reqwest::{Client, ClientBuilder, redirect};
use rustls::{ClientConfig, RootCertStore};
use url::{Host, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The system's roots, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name.
static ROOTS: LazyLock<Arc<RootCertStore>> = LazyLock::new(|| {
    let found = rustls_native_certs::load_native_certs();
    for error in &found.errors {
        tracing::warn!("some root certificates could not be read: {error}");
    }
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(found.certs);
    Arc::new(roots)
});

/// Why an exchange failed. It holds no URL, header or body, since any of them may be secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum HttpError {
    #[error("the HTTP client could not be set up")]
    Setup,
    #[error("no connection could be made")]
    Connect,
    #[error("no reply came in time")]
    Timeout,
    #[error("the connection broke")]
    Broken,
    #[cfg(any(feature = "install", feature = "attach", feature = "service"))]
    #[error("the reply is larger than {0} bytes")]
    TooLarge(usize),
}

impl From<reqwest::Error> for HttpError {
    fn from(error: reqwest::Error) -> Self {
        match error {
            _ if error.is_builder() => Self::Setup,
            _ if error.is_connect() => Self::Connect,
            _ if error.is_timeout() => Self::Timeout,
            _ => Self::Broken,
        }
    }
}

/// The TLS configuration that every connection uses.
pub(crate) fn tls() -> Result<ClientConfig, HttpError> {
    // Passed in rather than installed, so that a host program keeps its own choice of provider.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds without aws-lc's C sources")]
    let provider = rustls::crypto::ring::default_provider();
    let builder = ClientConfig::builder_with_provider(Arc::new(provider)).with_safe_default_protocol_versions();
    Ok(builder.map_err(|_| HttpError::Setup)?.with_root_certificates(ROOTS.clone()).with_no_client_auth())
}

/// Starts a client for the service at `url`. It uses the environment's proxy unless `url` is on this machine.
///
/// It follows no redirect, which could carry a key or a page's text to a host that nobody chose. A download that
/// carries neither can set its own policy.
pub(crate) fn client_builder(url: &Url) -> Result<ClientBuilder, HttpError> {
    let builder = Client::builder()
        .tls_backend_preconfigured(tls()?)
        .user_agent(concat!("tabwire/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirect::Policy::none())
        .referer(false);
    Ok(if is_loopback(url) { builder.no_proxy() } else { builder })
}

/// Reads a whole body, and gives up as soon as it is known to exceed `limit` bytes.
#[cfg(any(feature = "install", feature = "attach", feature = "service"))]
pub(crate) async fn read_bounded(mut response: reqwest::Response, limit: usize) -> Result<Vec<u8>, HttpError> {
    if response.content_length().is_some_and(|length| length > limit as u64) {
        return Err(HttpError::TooLarge(limit));
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(HttpError::TooLarge(limit));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.') == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

#[cfg(test)]
#[cfg(feature = "service")]
mod tests {
    use tabwire_testkit::{Response, Site, refused_url};

    use super::*;

    async fn get(url: &str, limit: usize) -> Result<Vec<u8>, HttpError> {
        let client = client_builder(&url.parse().unwrap())?.build()?;
        read_bounded(client.get(url).send().await?, limit).await
    }

    #[tokio::test]
    async fn a_body_is_bounded_whether_or_not_its_length_is_declared() {
        let site = Site::start();
        let declared = site.file("/declared", "text/plain", "12345");
        let endless = site.route("/endless", |_| {
            Response::new(200).stream(|out| {
                loop {
                    out.write_all(&[0; 512])?
                }
            })
        });
        assert_eq!(get(&declared, 5).await.unwrap(), b"12345");
        assert_eq!(get(&declared, 4).await, Err(HttpError::TooLarge(4)));
        assert_eq!(get(&endless, 4096).await, Err(HttpError::TooLarge(4096)));
    }

    #[tokio::test]
    async fn failures_are_told_apart_and_redirects_are_not_followed() {
        let site = Site::start();
        let cut = site.route("/cut", |_| Response::new(200).cut_short("ab", 8));
        assert_eq!(get(&cut, 64).await, Err(HttpError::Broken));
        assert_eq!(get(&refused_url(), 64).await, Err(HttpError::Connect));

        site.page("/elsewhere", "followed");
        assert_eq!(get(&site.route("/moved", |_| Response::redirect("/elsewhere")), 64).await.unwrap(), b"");
    }

    #[test]
    fn loopback_is_known_in_every_spelling() {
        let is = |url: &str| is_loopback(&url.parse().unwrap());
        assert!(
            ["http://localhost:1", "http://127.0.0.2", "http://[::1]", "http://[::ffff:127.0.0.1]"].map(is)
                == [true; 4]
        );
        assert!(["http://localhost.example", "http://192.0.2.1"].map(is) == [false; 2]);
    }
}
