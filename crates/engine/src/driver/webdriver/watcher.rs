//! Polls for what classic WebDriver does not announce: windows that opened or closed, and the status of the front tab.

use std::{sync::Arc, time::Duration};

use super::{Shared, queue::Fault};
use crate::types::{Result, TabId};

const WHILE_BUSY: Duration = Duration::from_millis(40);
/// The polling interval when no action is running. The polling also keeps Selenium Grid from closing the session as
/// idle.
const WHILE_IDLE: Duration = Duration::from_secs(1);
const TAB_TIMEOUT: Duration = Duration::from_secs(2);
/// Without BiDi, a new window is polled until it has a page, but at most for this long.
const FIRST_PAGE: Duration = Duration::from_secs(2);

impl Shared {
    pub(super) async fn watch(self: Arc<Self>) {
        while !self.state.lock().ended {
            let is_busy = self.routes.lock().tabs.values().any(|route| route.is_busy);
            let _ = tokio::time::timeout(if is_busy { WHILE_BUSY } else { WHILE_IDLE }, self.wake.notified()).await;
            if !self.has_bidi() {
                let _ = self.list_windows().await;
            }
            let surplus: Vec<_> =
                self.state.lock().tabs.iter().filter(|(_, tab)| tab.surplus).map(|(id, _)| *id).collect();
            for tab in surplus {
                let _ = tokio::time::timeout(TAB_TIMEOUT, self.close_tab(tab)).await;
            }
            for tab in self.tabs_to_ask() {
                if let Ok(site) = self.top(tab) {
                    // A tab that does not answer must not keep the others from being asked.
                    let _ = tokio::time::timeout(TAB_TIMEOUT, self.read_status(&site)).await;
                }
            }
        }
    }

    /// The tabs to poll. Polling a tab takes the focus from the others, so a background tab is polled only until it has
    /// its first page.
    fn tabs_to_ask(&self) -> Vec<TabId> {
        let routes = self.routes.lock();
        let state = self.state.lock();
        let due = state.tabs.iter().filter(|(id, tab)| {
            let Some(route) = routes.tabs.get(id).filter(|_| !tab.closing) else { return false };
            let is_in_use = route.is_busy || routes.front == Some(**id);
            let is_arriving = tab.main.committed.is_none() && !self.has_bidi() && tab.created.elapsed() < FIRST_PAGE;
            let is_fresh = route.heard.is_some_and(|at| at.elapsed() < WHILE_BUSY / 2);
            let has_landed = route.landed.is_some() && (is_in_use || tab.main.committed.is_none());
            has_landed || ((is_in_use || is_arriving) && !is_fresh)
        });
        due.map(|(id, _)| *id).collect()
    }

    /// Updates the tabs in the browser state from the list of windows. If the windows cannot be listed, the session has
    /// ended.
    pub(super) async fn list_windows(&self) -> Result<()> {
        let known: Vec<_> = self.routes.lock().tabs.iter().map(|(tab, route)| (*tab, route.window.clone())).collect();
        let windows: Vec<String> = match self.queue.client.windows().await.map_err(Fault::from) {
            Ok(windows) => windows.into_iter().map(String::from).collect(),
            Err(Fault::Dialog | Fault::Gone) => return Ok(()),
            Err(_) => return Err(self.failure(Fault::Ended)),
        };
        for (tab, _) in known.iter().filter(|(_, window)| !windows.contains(window)) {
            self.remove_tab(*tab);
        }
        // Without BiDi no opener is reported. The front tab is assumed to be the opener, because only that tab gets
        // input.
        let opener = self.routes.lock().front.filter(|_| !self.has_bidi());
        for window in windows.iter().filter(|window| known.iter().all(|(_, known)| known != *window)) {
            self.add_tab(window, opener.filter(|_| self.tab_of(window).is_none()));
        }
        Ok(())
    }
}
