//! Resolves host names on the browser's behalf, and so honours its `--host-resolver-rules` flag.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::Instant;

const REMEMBERED_FOR: Duration = Duration::from_secs(30);
const MAX_REMEMBERED: usize = 1000;

#[derive(Default)]
pub(crate) struct Resolver {
    excluded: Vec<String>,
    /// Each pattern, with the host and perhaps the port that stand in for it.
    mapped: Vec<(String, String)>,
    answers: Mutex<HashMap<String, (Instant, Vec<IpAddr>)>>,
}

impl Resolver {
    pub(crate) fn new(rules: &str) -> Self {
        let mut resolver = Self::default();
        for rule in rules.to_lowercase().split(',') {
            match rule.split_whitespace().collect::<Vec<_>>()[..] {
                ["exclude", pattern] => resolver.excluded.push(pattern.to_owned()),
                ["map", pattern, replacement] => resolver.mapped.push((pattern.to_owned(), replacement.to_owned())),
                _ => {}
            }
        }
        resolver
    }

    /// The addresses of a host, or none if it does not resolve.
    pub(crate) async fn resolve(&self, host: &str, port: u16) -> Vec<SocketAddr> {
        let (host, port) = self.map(unbracketed(host), port);
        self.look_up(host).await.into_iter().map(|ip| SocketAddr::new(ip, port)).collect()
    }

    fn map<'h>(&'h self, host: &'h str, port: u16) -> (&'h str, u16) {
        let applies = |pattern: &str| matches(pattern, host) || matches(pattern, &format!("{host}:{port}"));
        let rule = self.mapped.iter().find(|(pattern, _)| applies(pattern));
        let Some((_, replacement)) = rule.filter(|_| !self.excluded.iter().any(|pattern| matches(pattern, host)))
        else {
            return (host, port);
        };
        let with_port = replacement.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse().ok()?)));
        let (host, port) = with_port.unwrap_or((replacement, port));
        (unbracketed(host), port)
    }

    async fn look_up(&self, host: &str) -> Vec<IpAddr> {
        let name = host.trim_end_matches('.');
        if let Ok(ip) = name.parse() {
            return vec![ip];
        }
        if name == "localhost" || name.ends_with(".localhost") {
            return vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
        }
        if matches!(name, "~notfound" | "^notfound") {
            return Vec::new();
        }
        if let Some((_, ips)) = self.answers.lock().get(host).filter(|(at, _)| at.elapsed() < REMEMBERED_FOR) {
            return ips.clone();
        }
        let Ok(found) = tokio::net::lookup_host((host, 0)).await else { return Vec::new() };
        let ips: Vec<_> = found.map(|address| address.ip()).collect();
        let mut answers = self.answers.lock();
        if answers.len() >= MAX_REMEMBERED {
            answers.clear();
        }
        answers.insert(host.to_owned(), (Instant::now(), ips.clone()));
        ips
    }
}

pub(crate) fn unbracketed(host: &str) -> &str {
    host.trim_start_matches('[').trim_end_matches(']')
}

/// Whether `text` fits a pattern in which `*` stands for anything.
fn matches(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = parts.next().and_then(|first| text.strip_prefix(first)) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)).is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_browsers_rules_hold() {
        let rules = "MAP *.a.test 127.0.0.2:81, map b*.test:443 [::1], MAP * ~NOTFOUND, EXCLUDE localhost";
        let resolver = Resolver::new(rules);
        for (host, port, expected) in [
            ("x.a.test", 80, "[127.0.0.2:81]"),
            ("bb.test", 443, "[[::1]:443]"),
            ("bb.test", 80, "[]"),
            ("127.0.0.1", 80, "[]"),
            ("localhost", 8, "[127.0.0.1:8, [::1]:8]"),
        ] {
            assert_eq!(format!("{:?}", resolver.resolve(host, port).await), expected, "{host}");
        }
    }
}
