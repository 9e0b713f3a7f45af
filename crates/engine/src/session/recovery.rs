//! Explains a call's failure when the browser or the connection to it is the cause.

use std::sync::Arc;

use super::{
    browser::{BROWSER_TIMEOUT, Browser},
    lifecycle::Session,
};
use crate::types::{Call, Code, Error, Result, TabId};

const MAX_FRESH_STARTS: u8 = 5;

impl Session {
    /// The session's browser. If a reconnect is in progress, this waits until it is over.
    pub(crate) async fn linked(&self) -> Option<Arc<Browser>> {
        loop {
            let browser = self.running()?;
            match &browser.reconnected {
                Some(reconnected) if browser.has_ended() && !reconnected.is_cancelled() => {
                    reconnected.cancelled().await
                }
                _ if self.running().is_some_and(|now| Arc::ptr_eq(&now, &browser)) => return Some(browser),
                _ => {}
            }
        }
    }

    /// Handles an action's failure. Returns `Ok` if the action may be retried, because the connection was restored and
    /// no input had been sent. Otherwise it returns the error to report.
    pub(crate) async fn recover(&self, browser: &Browser, tab: TabId, call: &Call, error: Error) -> Result<()> {
        if matches!(error.code, Code::Timeout | Code::Cancelled) {
            return Err(self.diagnose(browser, tab, error).await);
        }
        let error = self.account_for(browser, call, error).await;
        if error.code == Code::ConnectionRestored && !call.has_sent() && call.start_afresh() <= MAX_FRESH_STARTS {
            return Ok(());
        }
        Err(error)
    }

    /// Runs work that concerns the browser rather than a page, within the call's deadline.
    pub(crate) async fn on_browser<T>(
        &self,
        browser: &Browser,
        call: &Call,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        match call.bound(work).await {
            Ok(value) => Ok(value),
            Err(error) => Err(self.account_for(browser, call, error).await),
        }
    }

    /// If the connection has closed, `error` is only a symptom. This waits for the reconnect, and returns an error that
    /// says whether the browser is back or lost.
    async fn account_for(&self, browser: &Browser, call: &Call, error: Error) -> Error {
        if !browser.has_ended() {
            return error;
        }
        call.waiting_for("the link to the browser to come back");
        let mut told = match call.bound(async { Ok(self.linked().await) }).await {
            Ok(Some(now)) if Arc::ptr_eq(&now.lease_state, &browser.lease_state) && !now.is_lost() => {
                Error::new(Code::ConnectionRestored, "the link to the browser dropped during the action, and is back")
            }
            Ok(_) => browser.lost(),
            Err(error) => error,
        };
        if browser.driver.link().is_some_and(|link| link.exceeded_message_limit()) {
            let message = format!("the browser sent a message over the limit of 1 GiB, so {}", told.message);
            told = Error::new(Code::LimitExceeded, message).hint(format!("ask for less at a time; {}", told.hint));
        }
        told.input_sent = error.input_sent.map(|_| call.has_sent());
        told.outcome = error.outcome.clone();
        told
    }

    /// Finds out what is stuck after a timeout or a cancellation. An unresponsive browser is reconnected or shut down,
    /// and an unresponsive tab is named in the error.
    async fn diagnose(&self, browser: &Browser, tab: TabId, mut error: Error) -> Error {
        if browser.has_ended() {
            return error;
        }
        if !browser.answers(None, BROWSER_TIMEOUT).await {
            return match browser.restorable_link() {
                Some(link) => {
                    if !link.is_disconnected() {
                        link.cut().await;
                    }
                    error.message += "; the browser did not answer either, so its link is being opened again";
                    error
                }
                _ => {
                    browser.driver.shut_down().await;
                    error.message += "; the browser did not answer either, and was closed";
                    error.hint(browser.lost().hint.clone())
                }
            };
        }
        if error.code == Code::Timeout && !browser.is_responsive(tab).await {
            error.message += &format!("; tab {tab} is busy");
            return error.hint("open another page in it, reload it or close it; other tabs still work");
        }
        error
    }
}
