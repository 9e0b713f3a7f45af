//! A Firefox on this machine, started through geckodriver for each lease.

use std::{
    collections::HashMap,
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

use async_trait::async_trait;
use fantoccini::wd::Capabilities;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use url::Url;

use super::{
    capabilities::{self, FIREFOX_OPTIONS, Granted},
    geckodriver,
    server::{forget, session_id},
};
use crate::browser::launch::Snap;
use crate::browser::{
    error::{ProviderError, ProviderErrorKind},
    launch::HelperProcess,
    lease::{Lease, Link, Order, Tenancy},
    provider::BrowserProvider,
    webdriver_session::WebDriverSession,
};

/// No background networking, and downloads without a question.
const PREFERENCES: &str = include_str!("preferences.json");
const START_TIMEOUT: Duration = Duration::from_secs(90);

/// How [`Firefox`] starts its browsers. Start from `default()` and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FirefoxOptions {
    /// The geckodriver to run, instead of looking for one. A bare name is looked up on `PATH`.
    pub geckodriver: Option<PathBuf>,
    /// The Firefox to run, in the same form.
    pub binary: Option<PathBuf>,
    /// More preferences, by their names in `about:config`: texts, whole numbers and booleans.
    pub preferences: Map<String, Value>,
}

/// The `firefox` back end. Each browser has a temporary profile, and ends with its lease or with this process.
pub struct Firefox {
    options: FirefoxOptions,
    running: Mutex<HashMap<String, HelperProcess>>,
}

/// The host and port of the filtering proxy, which an order gives in the form of a Chromium flag.
fn proxy_of(order: &Order) -> Option<(String, u16)> {
    let url = Url::parse(order.args_if_alone.iter().find_map(|arg| arg.strip_prefix("--proxy-server="))?).ok()?;
    Some((url.host_str()?.to_owned(), url.port()?))
}

/// Preferences that force all traffic through the proxy: no exception for loopback, no direct fallback, and no UDP.
fn through_proxy(host: &str, port: u16) -> [(&'static str, Value); 12] {
    [
        ("network.proxy.type", 1.into()),
        ("network.proxy.http", host.into()),
        ("network.proxy.http_port", port.into()),
        ("network.proxy.ssl", host.into()),
        ("network.proxy.ssl_port", port.into()),
        ("network.proxy.socks", "".into()),
        ("network.proxy.no_proxies_on", "".into()),
        ("network.proxy.allow_hijacking_localhost", true.into()),
        ("network.proxy.failover_direct", false.into()),
        ("network.proxy.allow_bypass", false.into()),
        ("network.webtransport.enabled", false.into()),
        ("media.peerconnection.enabled", false.into()),
    ]
}

/// The command of a snap is a wrapper, which geckodriver refuses.
fn unwrapped(firefox: PathBuf) -> PathBuf {
    Snap::behind(&firefox).map_or(firefox, |snap| format!("/snap/{}/current/usr/lib/firefox/firefox", snap.name).into())
}

impl Firefox {
    /// Starts nothing yet.
    pub fn new(options: FirefoxOptions) -> Self {
        Self { options, running: Mutex::default() }
    }

    /// The Firefox to run. `None` leaves the search to geckodriver, which knows the usual folders on macOS and Windows.
    fn binary(&self) -> Result<Option<PathBuf>, ProviderError> {
        let Some(chosen) = &self.options.binary else {
            // Beside Debian's firefox-esr, `firefox` is a script, which geckodriver refuses.
            let found = ["firefox-esr", "firefox"].into_iter().find_map(|name| geckodriver::locate(Path::new(name)));
            return Ok(found.map(unwrapped));
        };
        let missing = format!("there is no Firefox at {}", chosen.display());
        let missing = ProviderError::new(ProviderErrorKind::NotFound, missing).hint("check firefoxPath");
        geckodriver::locate(chosen).map(unwrapped).map(Some).ok_or(missing)
    }

    fn capabilities(&self, order: &Order, downloads: &Path) -> Result<Capabilities, ProviderError> {
        let mut preferences: Map<String, Value> = serde_json::from_str(PREFERENCES).unwrap_or_default();
        preferences.extend(self.options.preferences.clone());
        preferences.insert("browser.download.dir".to_owned(), downloads.to_string_lossy().into());
        if let Some((host, port)) = proxy_of(order) {
            preferences.extend(through_proxy(&host, port).map(|(name, value)| (name.to_owned(), value)));
        }
        let mut options = Map::from_iter([("prefs".to_owned(), preferences.into())]);
        options.extend(self.binary()?.map(|binary| ("binary".to_owned(), binary.to_string_lossy().into())));
        let asked = [("browserName", json!("firefox")), (FIREFOX_OPTIONS, options.into())];
        let asked = asked.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        capabilities::completed(asked, order.launch.headless, false)
    }
}

#[async_trait]
impl BrowserProvider for Firefox {
    fn name(&self) -> &str {
        "firefox"
    }

    fn is_free(&self) -> bool {
        true
    }

    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError> {
        order.check_fields(self.name(), &[])?;
        let program = geckodriver::find(self.options.geckodriver.as_deref())?;
        let (process, server) = geckodriver::start(program, order.launch.clone()).await?;
        let downloads = process.scratch_dir();
        let client = server.create(self.capabilities(order, &downloads)?, START_TIMEOUT).await.map_err(|error| {
            let message = [vec![error.message], process.output()].concat().join("\n");
            ProviderError::new(ProviderErrorKind::LaunchFailed, message)
                .hint("check that Firefox is installed, or set firefoxPath")
        })?;
        let (id, granted) = (session_id(&client), Granted::of(&client));
        let session = WebDriverSession {
            pid: granted.firefox_pid,
            download_dir: Some(downloads.clone()),
            is_proxied: proxy_of(order).is_some(),
            ..server.session(client.clone(), &granted).await
        };
        // The client need not delete this session, because `release` ends it by killing the processes.
        forget(&client);
        self.running.lock().insert(id.clone(), process);
        let lease = Lease::new(id, Link::WebDriver(session), Tenancy::Whole);
        Ok(Lease { pid: granted.firefox_pid, scratch_dir: Some(downloads), ..lease })
    }

    async fn release(&self, lease: &str) -> Result<(), ProviderError> {
        // The profile is about to go, so there is nothing for a graceful exit to save.
        let running = self.running.lock().remove(lease);
        let _ = tokio::task::spawn_blocking(move || drop(running)).await;
        Ok(())
    }
}

impl fmt::Debug for Firefox {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Firefox").field("options", &self.options).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_preferences_win_over_ours_but_not_over_the_proxy() {
        let preferences = json!({"general.smoothScroll": true, "network.proxy.type": 0});
        let options =
            FirefoxOptions { preferences: serde_json::from_value(preferences).unwrap(), ..Default::default() };
        let mut order = Order { args_if_alone: vec!["--proxy-server=http://127.0.0.1:81".into()], ..Order::default() };
        order.launch.args.push("--lang=de".into());
        let asked = Firefox::new(options).capabilities(&order, Path::new("/downloads")).unwrap();
        let (preferences, args) = (&asked[FIREFOX_OPTIONS]["prefs"], &asked[FIREFOX_OPTIONS]["args"]);
        assert_eq!(preferences["general.smoothScroll"], true);
        assert_eq!(preferences["network.captive-portal-service.enabled"], false);
        assert_eq!(
            (&preferences["network.proxy.type"], &preferences["network.proxy.ssl_port"]),
            (&json!(1), &json!(81))
        );
        assert_eq!(args, &json!(["-headless"]));
    }
}
