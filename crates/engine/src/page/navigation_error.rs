//! Why a navigation brought no page.

use crate::{
    driver::{state::NavigationFailure, traits::Driver},
    network::gate::ConnectionFailure,
    types::{Code, Error, domain_blocked},
};

/// The error for a failed navigation. If a guard or our proxy ended it, the error gives that cause rather than the
/// browser's.
pub(crate) fn navigation_error(driver: &dyn Driver, failure: &NavigationFailure) -> Error {
    match (driver.explain_failure(failure), failure) {
        (Some(ConnectionFailure::Refused(error)), _) => error,
        (Some(ConnectionFailure::Network(reason)), NavigationFailure::Failed { url, .. }) => {
            plain_error(&NavigationFailure::Failed { url: url.clone(), reason: reason.into() })
        }
        _ => plain_error(failure),
    }
}

fn plain_error(failure: &NavigationFailure) -> Error {
    let (url, reason) = match failure {
        NavigationFailure::Blocked { host } => return domain_blocked(host),
        NavigationFailure::Failed { url, reason } => (url, reason),
    };
    let error = Error::new(Code::NavigationFailed, format!("{url} did not load: {reason}"));
    match reason.trim_start_matches("net::ERR_") {
        "NAME_NOT_RESOLVED" => error.hint("check the spelling of the host name"),
        "CONNECTION_REFUSED" => error.hint("check that the server is running, and its port"),
        "SSL_PROTOCOL_ERROR" => error.hint("the server may not speak TLS: try http://"),
        "INVALID_AUTH_CREDENTIALS" => {
            error.hint("the site asks for HTTP authentication: put user:password@ before the host, or ask the user to set httpLogins")
        }
        "UNSAFE_PORT" => error.hint("browsers refuse this port: serve the page on another"),
        "INTERNET_DISCONNECTED" => error.hint("the machine is offline, or the tab is: emulate with offline false"),
        "PROXY_CONNECTION_FAILED" | "SOCKS_CONNECTION_FAILED" | "TUNNEL_CONNECTION_FAILED" => {
            error.hint("ask the user to check the proxy's address and login")
        }
        other if other.starts_with("CERT_") => error.hint("the browser does not trust the site's certificate"),
        _ => error,
    }
}
