//! The user's own proxy. Our proxy replaces it in the browser's settings, and so has to forward requests to it.

use std::net::IpAddr;

use ipnet::IpNet;
use tabwire_providers::LaunchOptions;
use url::{Host, Url};

use crate::types::{Config, Login};

/// The next stop of a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Hop {
    Direct,
    Http(String, u16),
    Socks5(String, u16),
}

impl Hop {
    /// `None` for a kind of proxy that ours cannot speak to.
    fn through(server: &str) -> Option<Self> {
        let (scheme, place) = server.split_once("://").unwrap_or(("http", server));
        let (hop, default_port): (fn(String, u16) -> Self, u16) = match scheme {
            "direct" => return Some(Self::Direct),
            "http" => (Self::Http, 80),
            "socks" | "socks5" | "socks5h" => (Self::Socks5, 1080),
            _ => return None,
        };
        // A made-up scheme is used, because the parser would drop an explicit port 80 from an `http` URL.
        let url = Url::parse(&format!("proxy://{place}")).ok()?;
        Some(hop(url.host_str()?.to_owned(), url.port().unwrap_or(default_port)))
    }
}

/// Whether one entry of a bypass list covers the URL's host: `*`, an address, a range, or a name with its subdomains.
fn covers(entry: &str, url: &Url) -> bool {
    let has_address =
        |ip: IpAddr| entry.parse() == Ok(ip) || entry.parse().is_ok_and(|range: IpNet| range.contains(&ip));
    entry == "*"
        || match url.host() {
            Some(Host::Domain(name)) => {
                let parent = entry.trim_start_matches('.');
                !parent.is_empty()
                    && name.strip_suffix(parent).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            }
            Some(Host::Ipv4(ip)) => has_address(ip.into()),
            Some(Host::Ipv6(ip)) => has_address(ip.into()),
            None => false,
        }
}

pub(crate) struct Upstream {
    http: Hop,
    https: Hop,
    /// Names, addresses and ranges that are reached without the proxy.
    bypass: Vec<String>,
    /// Whether loopback requests go through the proxy too. Browsers bypass it for them unless the list has
    /// `<-loopback>`.
    takes_loopback: bool,
    /// `<local>`: names without a dot go direct.
    spares_plain_names: bool,
    pub login: Option<Login>,
}

/// The value of the last such flag, which is the one that counts. Chromium takes one dash or two.
pub(crate) fn flag<'a>(args: &'a [String], name: &str) -> Option<&'a str> {
    args.iter().rev().find_map(|arg| {
        let rest = arg.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('=') }
    })
}

impl Upstream {
    /// Finds the user's proxy. The one in the settings takes precedence over the browser's flags and the environment.
    pub(crate) fn of(config: &Config, variable: &dyn Fn(&str) -> Option<String>) -> Option<Self> {
        let Some(proxy) = &config.outbound.proxy else { return Self::new(&config.launch, variable) };
        let mut launch = config.launch.clone();
        launch.args.push(format!("--proxy-server={}", proxy.server));
        launch.args.push(format!("--proxy-bypass-list={}", config.outbound.proxy_bypass.join(",")));
        Some(Self { login: proxy.login.clone(), ..Self::new(&launch, variable)? })
    }

    /// `None` if the browser would ignore our proxy, or the user's is of a kind that ours cannot speak to.
    fn new(launch: &LaunchOptions, variable: &dyn Fn(&str) -> Option<String>) -> Option<Self> {
        if ["no-proxy-server", "proxy-pac-url", "proxy-auto-detect"].iter().any(|it| flag(&launch.args, it).is_some()) {
            return None;
        }
        let inherited = |name: &str| {
            let is_withheld = |name: &String| {
                let covers = |it: &String| it.strip_suffix('*').map_or(it == name, |start| name.starts_with(start));
                launch.env_remove.iter().any(covers)
            };
            let names = [name.to_owned(), name.to_uppercase()].into_iter().filter(|name| !is_withheld(name));
            names.filter_map(|name| variable(&name)).find(|value| !value.is_empty())
        };
        let (servers, bypass) = match flag(&launch.args, "proxy-server") {
            Some(rules) => (
                ["http", "https"].map(|scheme| server_for(scheme, rules)),
                flag(&launch.args, "proxy-bypass-list").map(str::to_owned),
            ),
            None => (
                ["http_proxy", "https_proxy"].map(|name| inherited("all_proxy").or_else(|| inherited(name))),
                inherited("no_proxy"),
            ),
        };
        let [http, https] = servers.map(|server| server.as_deref().map_or(Some(Hop::Direct), Hop::through));
        let bypass = bypass.unwrap_or_default().replace(';', ",").replace("*.", ".");
        Some(Self {
            takes_loopback: bypass.contains("<-loopback>"),
            spares_plain_names: bypass.contains("<local>"),
            login: None,
            http: http?,
            https: https?,
            bypass: bypass.split(',').map(|entry| entry.trim().to_lowercase()).collect(),
        })
    }

    /// Where a request for `url` goes next. For a `CONNECT` tunnel, `url` has the scheme `https`.
    pub(crate) fn hop(&self, url: &Url) -> Hop {
        let is_spared = match url.host() {
            Some(Host::Domain(name)) if name == "localhost" || name.ends_with(".localhost") => !self.takes_loopback,
            Some(Host::Domain(name)) => self.spares_plain_names && !name.contains('.'),
            Some(Host::Ipv4(ip)) => ip.is_loopback() && !self.takes_loopback,
            Some(Host::Ipv6(ip)) => ip.is_loopback() && !self.takes_loopback,
            None => true,
        };
        match url.scheme() {
            _ if is_spared || self.bypass.iter().any(|entry| covers(entry, url)) => Hop::Direct,
            "https" => self.https.clone(),
            _ => self.http.clone(),
        }
    }
}

/// Reads `host:port`, or rules such as `http=a:1;https=b:2;socks=c:3`. Of a list of fallbacks it takes the first.
fn server_for(scheme: &str, rules: &str) -> Option<String> {
    let rule = |key: &str| rules.split(';').find_map(|rule| rule.trim().strip_prefix(key)?.strip_prefix('='));
    let socks = || rule("socks").map(|it| if it.contains("://") { it.to_owned() } else { format!("socks4://{it}") });
    let list = if rules.contains('=') { rule(scheme).map(str::to_owned).or_else(socks)? } else { rules.to_owned() };
    list.split(',').next().map(|server| server.trim().to_owned()).filter(|server| !server.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn upstream(args: &[&str], variables: &[(&str, &str)]) -> Option<Upstream> {
        let mut launch = LaunchOptions::default();
        launch.args = args.iter().map(ToString::to_string).collect();
        launch.env_remove = vec!["ALL_*".to_owned()];
        Upstream::new(&launch, &|name| variables.iter().find(|(it, _)| *it == name).map(|(_, it)| it.to_string()))
    }

    #[test]
    fn flags_come_before_variables_and_loopback_goes_direct() {
        let variables =
            [("HTTPS_PROXY", "http://env:1"), ("no_proxy", "B.test, 10.0.0.0/8,fd00::1"), ("ALL_PROXY", "withheld:1")];
        let rules =
            ["--proxy-server=http=web:2;socks=socks5://all", "--proxy-bypass-list=*.b.test;<-loopback>;<local>"];
        for (args, url, hop) in [
            (&[][..], "https://a.test", Hop::Http("env".into(), 1)),
            (&[], "http://a.test", Hop::Direct),
            (&[], "https://x.b.test", Hop::Direct),
            (&[], "https://notb.test", Hop::Http("env".into(), 1)),
            (&[], "https://10.1.2.3", Hop::Direct),
            (&[], "https://11.1.2.3", Hop::Http("env".into(), 1)),
            (&[], "https://[fd00::1]", Hop::Direct),
            (&["--proxy-server=socks5://u:p@[fd00::2]:80"], "http://a.test", Hop::Socks5("[fd00::2]".into(), 80)),
            (&["--proxy-server=a:1", "--proxy-bypass-list=*"], "http://a.test", Hop::Direct),
            (&[], "https://localhost", Hop::Direct),
            (&["--proxy-server=direct://"], "https://a.test", Hop::Direct),
            (&rules, "http://127.0.0.1", Hop::Http("web".into(), 2)),
            (&rules, "https://a.test", Hop::Socks5("all".into(), 1080)),
            (&rules, "https://x.b.test", Hop::Direct),
            (&rules, "https://wiki", Hop::Direct),
        ] {
            assert_eq!(upstream(args, &variables).unwrap().hop(&Url::parse(url).unwrap()), hop, "{args:?} {url}");
        }
        for arg in ["--proxy-server=https://a:1", "--proxy-server=socks=a:1", "--proxy-pac-url=a", "-no-proxy-server"] {
            assert!(upstream(&[arg], &[]).is_none(), "{arg}");
        }
    }
}
