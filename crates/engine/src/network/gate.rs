//! Decides whether a request may go out. Request interception and the proxy share these decisions.

use std::{collections::HashMap, net::SocketAddr};

use parking_lot::Mutex;
use tabwire_policy::{Fence, Network};
use tokio::sync::watch;
use url::Url;

use super::{
    resolver::Resolver,
    upstream::{Hop, Upstream, flag},
};
use crate::types::{Config, Error, Guards, Result};

const MAX_REMEMBERED: usize = 200;

/// Why the proxy did not connect a request. The browser sees only that the proxy closed the connection.
#[derive(Clone, Debug)]
pub(crate) enum ConnectionFailure {
    Refused(Error),
    /// What the browser would have called it, such as `net::ERR_CONNECTION_REFUSED`.
    Network(&'static str),
}

pub(crate) struct Gate {
    pub guards: Guards,
    pub fence: watch::Sender<Fence>,
    pub(crate) resolver: Resolver,
    /// The latest connection failure for each host and port, which is used to explain the browser's generic error.
    troubles: Mutex<HashMap<(String, Option<u16>), ConnectionFailure>>,
}

/// A URL's host as results name it.
pub(crate) fn host_of(url: &Url) -> String {
    url.host_str().map_or_else(|| format!("{}:", url.scheme()), |host| host.trim_end_matches('.').to_owned())
}

/// Resolver rules that keep a browser from link-local addresses, followed by the user's own.
///
/// Returns `None` if the user has a proxy, because that proxy then resolves names instead of the browser.
pub(crate) fn link_local_rules(config: &Config, variable: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let upstream = Upstream::of(config, variable)?;
    let is_direct = |url| Url::parse(url).is_ok_and(|url| upstream.hop(&url) == Hop::Direct);
    let ours = Network::link_local_hosts().into_iter().map(|host| format!("MAP {host} ~NOTFOUND"));
    let theirs = flag(&config.launch.args, "host-resolver-rules").filter(|rules| !rules.is_empty()).map(str::to_owned);
    ["http://metadata.goog", "https://metadata.goog"]
        .into_iter()
        .all(is_direct)
        .then(|| ours.chain(theirs).collect::<Vec<_>>().join(", "))
}

impl Gate {
    pub(crate) fn new(config: &Config) -> Self {
        Self {
            guards: config.guards.clone(),
            fence: watch::Sender::new(config.fence.clone()),
            resolver: Resolver::new(flag(&config.launch.args, "host-resolver-rules").unwrap_or_default()),
            troubles: Mutex::default(),
        }
    }

    pub(crate) fn is_guarded(&self) -> bool {
        self.guards.needs_interception(&self.fence.borrow())
    }

    /// Checks a request's URL as it is written, without resolving the host name.
    pub(crate) fn check(&self, url: &Url) -> Result<()> {
        self.guards.check_url(url, &self.fence.borrow())
    }

    /// Like `check`, for a `CONNECT` tunnel. Only the host is known, so the fence's URL patterns cannot apply.
    pub(crate) fn check_tunnel(&self, url: &Url) -> Result<()> {
        self.guards.check_url(url, &Fence::default())?;
        self.fence.borrow().check_host(url).map_err(|blocked| crate::types::domain_blocked(&blocked.host))
    }

    /// The addresses that a request may connect to: none if its name does not resolve, and an error if one is refused.
    pub(crate) async fn addresses(&self, url: &Url) -> Result<Vec<SocketAddr>> {
        let Some((host, port)) = url.host_str().zip(url.port_or_known_default()) else { return Ok(Vec::new()) };
        self.admitted(host, self.resolver.resolve(host, port).await)
    }

    fn admitted(&self, host: &str, mut addresses: Vec<SocketAddr>) -> Result<Vec<SocketAddr>> {
        let check = |address: &SocketAddr| self.guards.check_network(Network::of_ip(address.ip()), host);
        // A machine on the local network often has a link-local address as well as its usual one. The link-local
        // address is dropped instead of refusing the host.
        if !self.guards.deny_private_network && addresses.iter().any(|address| check(address).is_ok()) {
            addresses.retain(|address| check(address).is_ok());
        }
        addresses.iter().try_for_each(check)?;
        Ok(addresses)
    }

    /// Records why the latest connection to this host and port failed. `None` clears the record after a success.
    pub(crate) fn note(&self, url: &Url, trouble: Option<ConnectionFailure>) {
        let mut troubles = self.troubles.lock();
        if troubles.len() >= MAX_REMEMBERED {
            troubles.clear();
        }
        let server = (host_of(url), url.port_or_known_default());
        match trouble {
            Some(trouble) => troubles.insert(server, trouble),
            None => troubles.remove(&server),
        };
    }

    pub(crate) fn trouble(&self, url: &Url) -> Option<ConnectionFailure> {
        self.troubles.lock().get(&(host_of(url), url.port_or_known_default())).cloned()
    }

    /// Why a guard stopped a request to this host, on whichever port.
    pub(crate) fn refusal(&self, host: &str) -> Option<Error> {
        self.troubles.lock().iter().find_map(|((troubled, _), trouble)| match trouble {
            ConnectionFailure::Refused(error) if troubled == host => Some(error.clone()),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Code;

    #[tokio::test]
    async fn the_rules_for_a_launched_browser_resolve_no_link_local_host() {
        let mut config = Config::default();
        config.launch.args.push("--host-resolver-rules=MAP * 127.0.0.1".to_owned());
        let resolver = Resolver::new(&link_local_rules(&config, &|_| None).unwrap());
        let hosts = "0xa9fea9fe [::ffff:169.254.0.1] [2002:a9fe:1::] [fe80::1] [febf::1] [fd00:ec2::254] 168.63.129.16 \
            [::ffff:100.100.100.200] metadata.google.internal. feb.test xa9fe 169.25.4.1 [::1] [2001:db8::1]";
        for url in hosts.split_whitespace().map(|host| Url::parse(&format!("http://{host}")).unwrap()) {
            let addresses = resolver.resolve(url.host_str().unwrap(), 80).await;
            assert_eq!(addresses.is_empty(), Network::of_url(&url) == Network::LinkLocal, "{url}");
        }
        assert_eq!(link_local_rules(&config, &|name| (name == "http_proxy").then(|| "a:1".to_owned())), None);
    }

    #[tokio::test]
    async fn a_name_is_judged_by_what_it_resolves_to() {
        let mut config = Config::default();
        let rules = "MAP meta.test 169.254.169.254, MAP lan.test [::ffff:10.0.0.1], MAP * 203.0.113.7";
        config.launch.args.push(format!("--host-resolver-rules={rules}"));
        let usual = Gate::new(&config);
        config.guards.deny_private_network = true;
        let strict = Gate::new(&config);
        for (host, refusals) in [("meta.test", [true, true]), ("lan.test", [false, true]), ("far.test", [false, false])]
        {
            let url = Url::parse(&format!("https://{host}")).unwrap();
            let found = [usual.addresses(&url).await, strict.addresses(&url).await];
            assert_eq!(found.map(|it| it.is_err_and(|error| error.code == Code::UrlRefused)), refusals, "{host}");
        }
        let mixed: Vec<SocketAddr> = vec!["[fe80::1]:80".parse().unwrap(), "203.0.113.7:80".parse().unwrap()];
        assert_eq!(usual.admitted("a.test", mixed.clone()).unwrap(), mixed[1..]);
        assert!(strict.admitted("a.test", mixed).is_err());
    }
}
