//! Navigates a tab. The WebDriver session does not wait for page loads, so the result is read from the browser state.

use std::time::Duration;

use tokio::time::Instant;
use url::{Position, Url};

use super::{Shared, queue::Fault, routes::Site};
use crate::{
    driver::{
        state::{BrowserState, NavigationFailure, PendingNavigation},
        traits::NavigationStart,
    },
    types::{Result, TabId},
};

/// Placeholder loader ids for navigations to which BiDi has not given an id.
const ASKED_BY_US: &str = "ours";
pub(super) const UNANNOUNCED: &str = "unannounced";
pub(super) const TRAVERSAL: &str = "through the history";
/// WebDriver does not say whether a history entry exists. If no navigation starts within this time, there is none.
const TRAVERSAL_TIMEOUT: Duration = Duration::from_secs(2);

/// Translates Firefox's names for network errors to Chromium's, by which the error hints are chosen.
pub(super) fn reason_for(name: &str) -> String {
    match name {
        "dnsNotFound" => "NAME_NOT_RESOLVED",
        "connectionFailure" => "CONNECTION_REFUSED",
        "nssFailure2" => "SSL_PROTOCOL_ERROR",
        "nssBadCert" => "CERT_INVALID",
        "deniedPortAccess" => "UNSAFE_PORT",
        other if other.starts_with("ERR_") => return format!("net::{other}"),
        other => other,
    }
    .to_owned()
}

impl Shared {
    /// Refreshes the status of the tab's top document and marks it as navigating. Returns the document and the start
    /// time.
    async fn begin_navigation(&self, tab: TabId, url: Option<&Url>, loader: &str) -> Result<(Site, Instant)> {
        self.read_status(&self.top_for_action(tab)?).await?;
        let since = Instant::now();
        self.state.tab(tab, |tab| {
            let here = Url::parse(&tab.main.url).ok();
            let same_document = url.zip(here).is_some_and(|(url, here)| {
                url.fragment().is_some() && url[..Position::AfterQuery] == here[..Position::AfterQuery]
            });
            let url = url.map_or_else(|| tab.main.url.clone(), Url::to_string);
            tab.main.leaving = Some(PendingNavigation { url, since, loader: Some(loader.to_owned()), same_document });
        });
        Ok((self.top(tab)?, since))
    }

    pub(super) fn stay(&self, tab: TabId) {
        self.state.update(|state| state.tabs.get_mut(&tab).map(|tab| tab.main.leaving = None));
    }

    pub(super) async fn navigate(&self, tab: TabId, url: &Url) -> Result<NavigationStart> {
        let (site, began) = self.begin_navigation(tab, Some(url), ASKED_BY_US).await?;
        let is_within = self.state.tab(tab, |tab| !tab.main.is_navigating()).unwrap_or_default();
        match self.queue.at(&site.place, |client| async move { client.goto(url.as_str()).await }).await {
            Ok(()) => {}
            Err(fault) => {
                self.stay(tab);
                return if let Fault::Other(why) = fault {
                    Ok(NavigationStart::Failed(why))
                } else {
                    Err(self.failure(fault))
                };
            }
        }
        if is_within {
            self.read_status(&site).await?;
            self.state.tab(tab, |tab| (tab.main.leaving, tab.main.moved) = (None, Some(Instant::now())));
        }
        let departure = |state: &BrowserState| {
            let Some(main) = state.tabs.get(&tab).map(|tab| &tab.main) else { return Some(NavigationStart::Left) };
            match main.failure_since(began) {
                Some(NavigationFailure::Failed { reason, .. }) => Some(NavigationStart::Failed(reason)),
                Some(NavigationFailure::Blocked { host }) => Some(NavigationStart::Failed(host)),
                None if main.moved.is_some_and(|at| at >= began) => Some(NavigationStart::Left),
                None if state.transfers.iter().any(|file| file.is_of(tab, began)) => Some(NavigationStart::Download),
                None => (!main.is_navigating()).then_some(NavigationStart::Left),
            }
        };
        Ok(self.state.until(departure).await)
    }

    pub(super) async fn traverse(&self, tab: TabId, steps: i64) -> Result<bool> {
        let (site, began) = self.begin_navigation(tab, None, TRAVERSAL).await?;
        let stepped = self.queue.at(&site.place, |client| async move {
            for _ in 0..steps.unsigned_abs() {
                if steps < 0 { client.back().await? } else { client.forward().await? }
            }
            Ok(())
        });
        stepped.await.inspect_err(|_| self.stay(tab)).map_err(|fault| self.failure(fault))?;
        let has_begun = |state: &BrowserState| {
            state.tabs.get(&tab).is_none_or(|tab| {
                let leaving = tab.main.leaving.as_ref();
                leaving.is_none_or(|leaving| leaving.loader.as_deref() != Some(TRAVERSAL))
                    || tab.main.moved.is_some_and(|at| at >= began)
            })
        };
        if !self.state.holds_by(Instant::now() + TRAVERSAL_TIMEOUT, has_begun).await {
            self.read_status(&site).await?;
        }
        let has_entry = has_begun(&self.state.lock());
        if !has_entry {
            self.stay(tab);
        }
        Ok(has_entry)
    }

    pub(super) async fn reload(&self, tab: TabId) -> Result<()> {
        let (site, _) = self.begin_navigation(tab, None, ASKED_BY_US).await?;
        let reloaded = self.queue.at(&site.place, |client| async move { client.refresh().await }).await;
        reloaded.inspect_err(|_| self.stay(tab)).map_err(|fault| self.failure(fault))
    }

    pub(super) async fn stop_loading(&self, tab: TabId) {
        if let Ok(site) = self.top(tab) {
            let _ = self.call(&site, "halt", Vec::new()).await;
            self.stay(tab);
        }
    }
}
