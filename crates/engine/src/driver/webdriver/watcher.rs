//! Asks for what WebDriver does not announce: windows that came and went, and how the front tab is.

use std::{sync::Arc, time::Duration};

use super::{Shared, queue::Fault};
use crate::types::{Result, TabId};

const WHILE_BUSY: Duration = Duration::from_millis(40);
/// This also keeps a Grid from taking the session for idle.
const WHILE_IDLE: Duration = Duration::from_secs(1);
const TAB_TIMEOUT: Duration = Duration::from_secs(2);
/// A new window is followed until it has a page, or for this long.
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

    /// Asking a tab takes the focus from the others, so one in the background is asked only for its first page.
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

    /// Brings the tabs on the board up to date. A session that cannot list its windows is over.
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
        // Without BiDi nothing names an opener, and only the tab in front gets input.
        let opener = self.routes.lock().front.filter(|_| !self.has_bidi());
        for window in windows.iter().filter(|window| known.iter().all(|(_, known)| known != *window)) {
            self.add_tab(window, opener.filter(|_| self.tab_of(window).is_none()));
        }
        Ok(())
    }
}
