//! `open`, `back`, `forward`, `reload` and `dialog`.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use crate::{
    driver::{
        state::{NavigationFailure, RequestKind, Tab},
        traits::NavigationStart,
    },
    network::gate::ConnectionFailure,
    page::Page,
    types::{Code, Error, LoadState, Outcome, Result, domain_blocked},
};

/// A script that has not yielded for this long would keep its tab from ever leaving.
const SPIN_TIMEOUT: Duration = Duration::from_secs(2);
/// The browser announces a navigation, a download or an error page this soon after agreeing to it.
const NOTICE_TIMEOUT: Duration = Duration::from_secs(2);
/// A process that stays silent for this long after its script was stopped is frozen.
const FROZEN_TIMEOUT: Duration = Duration::from_secs(5);
const NETWORK_IDLE: Duration = Duration::from_millis(500);

fn plain_error(failed_navigation: &NavigationFailure) -> Error {
    let (url, reason) = match failed_navigation {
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

impl Page<'_> {
    /// The error for a navigation that brought no page, with what only the guards know of it.
    pub(crate) fn navigation_error(&self, failed_navigation: &NavigationFailure) -> Error {
        match (self.driver.devtools(), failed_navigation) {
            (Ok(driver), NavigationFailure::Blocked { host }) => driver.refusal(host),
            (Ok(driver), NavigationFailure::Failed { url, reason }) => match driver.failure_behind(url, reason) {
                Some(ConnectionFailure::Refused(error)) => error,
                Some(ConnectionFailure::Network(reason)) => {
                    plain_error(&NavigationFailure::Failed { url: url.clone(), reason: reason.into() })
                }
                None => plain_error(failed_navigation),
            },
            _ => plain_error(failed_navigation),
        }
    }

    pub(crate) async fn open(&self, url: &Url, until: LoadState) -> Result<Outcome> {
        self.navigate(async |began| {
            self.replace_if_frozen().await?;
            let url = &self.without_login(url).await?;
            self.call.waiting_for(format!("an answer from {url}"));
            self.with_state(|tab| tab.pressed_links.add(url.to_string()))?;
            let departure = self.driver.navigate(self.tab, url).await?;
            let notice = self.call.within(NOTICE_TIMEOUT);
            match departure {
                NavigationStart::Left => self.arrive(self.shed_login(url, began).await?, until).await,
                NavigationStart::Download => {
                    self.driver
                        .state()
                        .holds_by(notice, |state| state.transfers.iter().any(|file| file.is_of(self.tab, began)))
                        .await;
                    self.trace.lock().before = self.memory.lock().last.clone();
                    Ok(())
                }
                NavigationStart::Failed(reason) if reason == "net::ERR_ABORTED" => Err(self.stayed(began)),
                NavigationStart::Failed(reason) => {
                    // The next call should find the error page, not the navigation to it.
                    self.holds_by(notice, |tab| !tab.main.is_navigating()).await;
                    let failed_navigation = self.with_state(|tab| tab.main.failure_since(began))?;
                    Err(self.navigation_error(
                        &failed_navigation.unwrap_or(NavigationFailure::Failed { url: url.to_string(), reason }),
                    ))
                }
            }
        })
        .await
    }

    pub(crate) async fn traverse(&self, steps: i64) -> Result<Outcome> {
        self.navigate(async |began| {
            if !self.driver.traverse(self.tab, steps).await? {
                let direction = if steps < 0 { "back" } else { "forward" };
                return Err(Error::new(Code::NoHistory, format!("there is no page to go {direction} to")));
            }
            self.arrive(began, LoadState::Settled).await
        })
        .await
    }

    pub(crate) async fn reload(&self) -> Result<Outcome> {
        self.navigate(async |began| {
            let address = self.with_state(|tab| Url::parse(&tab.main.url))?;
            match address {
                Ok(url) if self.replace_if_frozen().await? => drop(self.driver.navigate(self.tab, &url).await?),
                _ => self.driver.reload(self.tab).await?,
            }
            self.arrive(began, LoadState::Settled).await
        })
        .await
    }

    async fn navigate(&self, go: impl AsyncFnOnce(Instant) -> Result<()>) -> Result<Outcome> {
        self.trace.lock().is_navigation = true;
        // Navigating is how a crashed tab comes back.
        let was_crashed = self.with_state(|tab| std::mem::take(&mut tab.crashed))?;
        let outcome = self
            .act(async {
                if !was_crashed {
                    self.free_tab().await?;
                }
                self.begin();
                self.trace.lock().before = None;
                self.call.set_input_sent(true);
                let began = self.trace.lock().since.unwrap_or_else(Instant::now);
                let result = go(began).await;
                self.call.set_input_sent(result.is_ok());
                result
            })
            .await;
        if outcome.as_ref().is_err_and(|error| matches!(error.code, Code::Timeout | Code::Cancelled)) {
            // A navigation that is left pending would hold up every later command to the tab.
            if self.with_state(|tab| tab.main.is_navigating())? {
                self.driver.stop_loading(self.tab);
            }
        } else if outcome.is_err() {
            self.driver.state().lock().take_blocked(self.tab);
        }
        let start = self.trace.lock().start.as_ref().map(|(document, _)| *document);
        self.driver.state().tab(self.tab, |tab| tab.crashed |= was_crashed && Some(tab.main.document) == start);
        outcome
    }

    /// Makes sure that the present page can let go, and has it watch for a change of route.
    async fn free_tab(&self) -> Result<()> {
        if self.with_state(|tab| tab.main.is_navigating())? {
            self.driver.stop_loading(self.tab);
            self.holds_by(self.call.within(NOTICE_TIMEOUT), |tab| !tab.main.is_navigating()).await;
        }
        if tokio::time::timeout(SPIN_TIMEOUT, self.arm(None)).await.is_err() {
            self.driver.interrupt(self.tab);
            self.trace.lock().was_interrupted = true;
        }
        Ok(())
    }

    /// True if the tab's process did not answer even with its script stopped, and the tab got a new one.
    async fn replace_if_frozen(&self) -> Result<bool> {
        let is_suspect = self.trace.lock().was_interrupted && !self.with_state(|tab| tab.is_user_tab)?;
        let Some(cdp) = self.driver.devtools().ok().filter(|_| is_suspect) else { return Ok(false) };
        self.call.waiting_for("the tab's process to answer");
        if tokio::time::timeout(FROZEN_TIMEOUT, self.driver.ping(Some(self.tab))).await.is_ok() {
            return Ok(false);
        }
        cdp.replace_target(self.tab).await?;
        self.note("the tab's process was frozen and was replaced; the tab's history and session storage are gone");
        Ok(true)
    }

    /// Waits for a navigation that the browser has agreed to.
    pub(crate) async fn arrive(&self, began: Instant, until: LoadState) -> Result<()> {
        let has_moved = |tab: &Tab| tab.main.moved.is_some_and(|at| at >= began);
        let was_tried = |tab: &Tab| {
            tab.requests.back().is_some_and(|last| last.began >= began && last.kind == RequestKind::Document)
        };
        let has_started = |tab: &Tab| has_moved(tab) || tab.main.is_navigating() || was_tried(tab);
        self.holds_by(self.call.within(NOTICE_TIMEOUT), has_started).await;
        self.await_commit().await?;
        if !self.with_state(|tab| has_moved(tab))? {
            return Err(self.stayed(began));
        }
        if until != LoadState::Settled {
            self.await_load_state(until).await?;
            self.trace.lock().unsettled = None;
        }
        Ok(())
    }

    /// Why a navigation left the tab where it was.
    fn stayed(&self, began: Instant) -> Error {
        match self.with_state(|tab| tab.main.failure_since(began)) {
            Ok(Some(failed_navigation)) => self.navigation_error(&failed_navigation),
            Ok(None) => Error::new(
                Code::NavigationCancelled,
                "no page came: the server sent no content, or the page stopped the navigation",
            ),
            Err(error) => error,
        }
    }

    pub(crate) async fn await_load_state(&self, state: LoadState) -> Result<()> {
        self.await_commit().await?;
        let (what, reached): (_, fn(&Tab) -> bool) = match state {
            LoadState::Commit | LoadState::Settled => return Ok(()),
            LoadState::DomContentLoaded => ("the document to be parsed", |tab| tab.main.parsed.is_some()),
            LoadState::Load | LoadState::NetworkIdle => ("the load event", |tab| tab.main.loaded),
        };
        self.call.waiting_for(what);
        if !self.holds_by(self.call.last_moment(), reached).await {
            return Err(self.call.timed_out());
        }
        if state == LoadState::NetworkIdle { self.await_network_idle().await } else { Ok(()) }
    }

    async fn await_network_idle(&self) -> Result<()> {
        loop {
            self.call.waiting_for("the network to go idle");
            let is_busy = |tab: &Tab| {
                tab.requests.iter().any(|request| request.ended.is_none() && request.kind != RequestKind::Aside)
            };
            if !self.holds_by(self.call.last_moment(), |tab| !is_busy(tab)).await {
                return Err(self.call.timed_out());
            }
            let last_end = |tab: &Tab| tab.requests.iter().filter_map(|request| request.ended).max();
            let ended = self.with_state(|tab| last_end(tab))?;
            let idle_at = ended.unwrap_or_else(Instant::now) + NETWORK_IDLE;
            if !self.holds_by(idle_at, |tab| is_busy(tab) || last_end(tab) != ended).await {
                return Ok(());
            }
        }
    }

    pub(crate) async fn dialog(&self, accept: bool, text: Option<&str>) -> Result<Outcome> {
        crate::secrets::check_unmasked(&self.redactor(), text.unwrap_or_default())?;
        let Some(dialog) = self.with_state(|tab| tab.pending_dialog.take())? else {
            return Err(Error::new(Code::NoDialog, format!("no dialog is open in tab {}", self.tab)));
        };
        self.trace.lock().answers_dialog = true;
        self.act(async {
            // The page is still watching from the input that opened the dialog, and cannot be asked anything yet.
            self.commit_to_input();
            self.trace.lock().armed = self.with_state(|tab| tab.all_frames().map(|frame| frame.document).collect())?;
            self.driver.answer_dialog(self.tab, accept, Some(text.unwrap_or(&dialog.default_value))).await
        })
        .await
    }
}
