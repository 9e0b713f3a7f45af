//! From a DevTools server's HTTP address to its WebSocket.

use std::{error::Error, io, iter, time::Duration};

use serde::Deserialize;
use url::{Host, Url};

use super::Endpoint;
use crate::{
    browser::error::ProviderError,
    http::{self, HttpError},
};

const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_REPLY: usize = 64 << 10;
const PATH: &str = "/json/version";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    web_socket_debugger_url: String,
}

async fn ask_version(endpoint: &Endpoint) -> Result<reqwest::Response, ProviderError> {
    let mut url = endpoint.url.clone();
    let prefix = endpoint.url.path().trim_end_matches('/');
    url.set_path(&format!("{}{PATH}", prefix.strip_suffix(PATH).unwrap_or(prefix)));
    // Bypass any proxy, as the WebSocket does. Otherwise discovery could succeed for a host that cannot be dialled.
    let client = http::client_builder(&url).and_then(|builder| Ok(builder.no_proxy().build()?));
    let request = client.map_err(|error| endpoint.failed(&error.to_string()))?.get(url);
    let request = endpoint.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
    request.timeout(TIMEOUT).send().await.map_err(|error| unreached(endpoint, error))
}

/// Whether the server answers with an empty 404. A web server that is no browser sends a page with it.
pub(super) async fn is_absent(endpoint: &Endpoint) -> bool {
    ask_version(endpoint).await.is_ok_and(|reply| reply.status() == 404 && reply.content_length() == Some(0))
}

/// The WebSocket address as the server sees it.
pub(crate) async fn advertised(endpoint: &Endpoint) -> Result<Url, ProviderError> {
    let response = ask_version(endpoint).await?;
    if !response.status().is_success() {
        return Err(endpoint.refused(response.status().as_u16()));
    }
    let body = http::read_bounded(response, MAX_REPLY).await.map_err(|error| endpoint.failed(&error.to_string()))?;
    let url = serde_json::from_slice(&body).ok().and_then(|it: Version| Url::parse(&it.web_socket_debugger_url).ok());
    url.filter(|url| matches!(url.scheme(), "ws" | "wss"))
        .ok_or_else(|| endpoint.failed("its /json/version names no WebSocket, so it is not a DevTools server"))
}

/// Only the causes of `error` are quoted, such as an untrusted certificate. Its own text holds the URL.
fn unreached(endpoint: &Endpoint, error: reqwest::Error) -> ProviderError {
    let cause = iter::successors(error.source(), |&cause| cause.source()).find_map(|it| it.downcast_ref::<io::Error>());
    match cause.filter(|_| error.is_connect()) {
        Some(cause) if cause.kind() == io::ErrorKind::ConnectionRefused => endpoint.not_listening(),
        Some(cause) => endpoint.failed(&format!("could not connect: {cause}")),
        None => endpoint.failed(&HttpError::from(error).to_string()),
    }
}

/// The address to dial, and whether it is on the server that was `named`, which alone may get its credentials.
///
/// A server behind a tunnel or a gateway advertises an address that is good only on its own machine.
pub(crate) fn reachable(named: &Url, advertised: Url) -> (Url, bool) {
    let has_same_port =
        advertised.port() == named.port() || advertised.port_or_known_default() == named.port_or_known_default();
    let is_same_server = advertised.host() == named.host() && has_same_port;
    if !is_same_server && !is_only_local(&advertised) {
        return (advertised, false);
    }
    let mut url = named.clone();
    // It cannot fail between these schemes.
    let _ = url.set_scheme(if named.scheme() == "https" || (is_same_server && advertised.scheme() == "wss") {
        "wss"
    } else {
        "ws"
    });
    // Keep a gateway's path prefix, which the browser behind it does not know about and so does not advertise.
    let prefix = named.path().trim_end_matches('/');
    let prefix = prefix.strip_suffix(PATH).unwrap_or(prefix);
    let prefix = if advertised.path().starts_with("/devtools/") { prefix } else { "" };
    url.set_path(&format!("{prefix}{}", advertised.path()));

    let name = |pair: &str| pair.split('=').next().unwrap_or_default().to_owned();
    let own: Vec<&str> = advertised.query().into_iter().flat_map(|query| query.split('&')).collect();
    let kept = named.query().into_iter().flat_map(|query| query.split('&'));
    let kept = kept.filter(|pair| !own.iter().any(|other| name(other) == name(pair)));
    let query = own.iter().copied().chain(kept).collect::<Vec<_>>().join("&");
    url.set_query((!query.is_empty()).then_some(&query));
    (url, true)
}

pub(crate) fn is_only_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) if address.is_unspecified() => true,
        Some(Host::Ipv6(address)) if address.is_unspecified() => true,
        _ => http::is_loopback(url),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_address_is_repaired_and_another_server_gets_no_credentials() {
        for (named, advertised, dialled, is_trusted) in [
            ("http://a.test:1", "ws://a.test:1/devtools/browser/x", "ws://a.test:1/devtools/browser/x", true),
            ("https://a.test?t=1", "ws://127.0.0.1:9/devtools/browser/x", "wss://a.test/devtools/browser/x?t=1", true),
            ("http://localhost:2", "ws://0.0.0.0:3000/", "ws://localhost:2/", true),
            ("http://localhost:2", "ws://[::1]:9/b", "ws://localhost:2/b", true),
            ("https://a.test", "ws://a.test/b", "wss://a.test/b", true),
            ("http://a.test", "wss://a.test/b", "wss://a.test/b", true),
            ("https://a.test/p/", "ws://localhost/devtools/browser/x", "wss://a.test/p/devtools/browser/x", true),
            ("https://a.test/p", "wss://a.test/p/devtools/browser/x", "wss://a.test/p/devtools/browser/x", true),
            ("https://a.test?t=1&u=2", "wss://a.test:443/b?t=3", "wss://a.test/b?t=3&u=2", true),
            ("https://a.test?t=1", "wss://b.test/b", "wss://b.test/b", false),
            ("https://a.test?t=1", "ws://a.test:81/b", "ws://a.test:81/b", false),
        ] {
            let (url, is_same_server) = reachable(&named.parse().unwrap(), advertised.parse().unwrap());
            assert_eq!((url.as_str(), is_same_server), (dialled, is_trusted), "{named} {advertised}");
        }
    }
}
