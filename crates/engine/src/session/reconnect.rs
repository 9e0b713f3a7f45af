//! Restoring a link that dropped, and telling a call truly what became of it.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use parking_lot::Mutex;
use tabwire_providers::{Endpoint, ProviderErrorKind, Standing};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{BROWSER_PATIENCE, Browser, Life, Session};
use crate::{Call, Code, Error, Result, TabId, driver::cdp::Cdp};

/// Services close links that are idle, and a link that died silently shows only when it is used.
const HEARTBEAT: Duration = Duration::from_secs(20);
/// How long a remote browser may take over one answer before its link counts as dead.
const LINK_PATIENCE: Duration = Duration::from_secs(10);
/// How long a browser that cannot be reached is tried.
const REDIAL_FOR: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const MOST_FRESH_STARTS: u8 = 5;

/// Watches a browser that is not launched here until it has ended or been let go, and then gives back one that ended.
pub(super) async fn keep(life: Arc<Mutex<Life>>, mut browser: Arc<Browser>, abandoned: CancellationToken) {
    let is_current =
        |life: &Life, browser: &Arc<Browser>| life.browser.as_ref().is_some_and(|it| Arc::ptr_eq(it, browser));
    loop {
        // However this round ends, the calls that wait for it go on.
        let mended = browser.mended.clone().map(CancellationToken::drop_guard);
        tokio::select! {
            () = until_dropped(&browser) => {}
            () = abandoned.cancelled() => browser.driver.shut_down().await,
        }
        if !is_current(&life.lock(), &browser) {
            return;
        }
        let restored = match (&browser.stay.redial, browser.driver.devtools()) {
            (Some(endpoint), Ok(cdp)) if !abandoned.is_cancelled() => redial(&browser, cdp, endpoint).await,
            _ => None,
        };
        let Some(driver) = restored else {
            browser.stay.is_given_up.store(true, Ordering::Release);
            drop(mended);
            browser.stay.release().await;
            return;
        };
        let next = Arc::new(browser.with_driver(Box::new(driver)));
        let mut life = life.lock();
        if !is_current(&life, &browser) {
            return;
        }
        next.stay.was_restored.store(true, Ordering::Relaxed);
        if next.driver.devtools().is_ok_and(Cdp::has_har) {
            life.notes
                .push("the link to the browser dropped, so the HAR recording lacks the requests of that time".into());
        }
        life.browser = Some(Arc::clone(&next));
        browser = next;
    }
}

async fn until_dropped(browser: &Browser) {
    let heartbeat = async {
        loop {
            sleep(HEARTBEAT).await;
            if let Ok(cdp) = browser.driver.devtools()
                && !browser.answers(None, LINK_PATIENCE).await
                && browser.stay.redial.is_some()
            {
                cdp.cut().await;
            }
        }
    };
    tokio::select! {
        () = browser.driver.board().until(|facts| facts.ended.then_some(())) => {}
        () = heartbeat => {}
    }
}

async fn redial(browser: &Browser, cdp: &Cdp, endpoint: &Endpoint) -> Option<Cdp> {
    let give_up = Instant::now() + REDIAL_FOR;
    // The calls that were running must see the board as ended before it follows a new link.
    let slots: Vec<_> = browser.slots.lock().values().cloned().collect();
    for slot in slots {
        drop(timeout(BROWSER_PATIENCE, slot.turn.lock()).await);
    }
    let mut pause = Duration::from_millis(25);
    while Instant::now() < give_up {
        match timeout(LINK_PATIENCE, endpoint.connect()).await {
            Ok(Ok(transport)) => {
                if let Ok(driver) = cdp.relink(transport, LINK_PATIENCE).await {
                    return Some(driver);
                }
            }
            Ok(Err(error)) if error.kind == ProviderErrorKind::Gone => return None,
            _ => {}
        }
        let standing = timeout(BROWSER_PATIENCE, browser.held.provider.describe(&browser.held.id)).await;
        if matches!(standing, Ok(Ok(Standing::Ended))) {
            return None;
        }
        sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
    None
}

impl Session {
    /// The browser, once any attempt to restore its link is over.
    pub(super) async fn linked(&self) -> Option<Arc<Browser>> {
        loop {
            let browser = self.running()?;
            match &browser.mended {
                Some(mended) if browser.has_ended() && !mended.is_cancelled() => mended.cancelled().await,
                _ if self.running().is_some_and(|now| Arc::ptr_eq(&now, &browser)) => return Some(browser),
                _ => {}
            }
        }
    }

    /// What a verb's failure means. `Ok` if the link is back and the verb, having sent nothing, may begin again.
    pub(super) async fn recover(&self, browser: &Browser, tab: TabId, call: &Call, error: Error) -> Result<()> {
        if matches!(error.code, Code::Timeout | Code::Cancelled) {
            return Err(self.diagnose(browser, tab, error).await);
        }
        let error = self.account_for(browser, call, error).await;
        if error.code == Code::ConnectionRestored && !call.has_sent() && call.start_afresh() <= MOST_FRESH_STARTS {
            return Ok(());
        }
        Err(error)
    }

    /// Runs work that is not a page's, within the call's time.
    pub(super) async fn on_browser<T>(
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

    /// If the browser's link has closed, whatever a call failed with is only a symptom of that.
    async fn account_for(&self, browser: &Browser, call: &Call, error: Error) -> Error {
        if !browser.has_ended() {
            return error;
        }
        call.waiting_for("the link to the browser to come back");
        let mut told = match call.bound(async { Ok(self.linked().await) }).await {
            Ok(Some(now)) if Arc::ptr_eq(&now.stay, &browser.stay) && !now.is_lost() => {
                Error::new(Code::ConnectionRestored, "the link to the browser dropped during the action, and is back")
            }
            Ok(_) => browser.lost(),
            Err(error) => error,
        };
        if browser.driver.devtools().is_ok_and(Cdp::was_overrun) {
            let message = format!("the browser sent a message over the limit of 1 GiB, so {}", told.message);
            told = Error::new(Code::LimitExceeded, message).hint(format!("ask for less at a time; {}", told.hint));
        }
        told.input_sent = error.input_sent.map(|_| call.has_sent());
        told.outcome = error.outcome.clone();
        told
    }

    /// After a timeout or a cancel: keeps the browser if it answers, and says so if the tab is what does not.
    async fn diagnose(&self, browser: &Browser, tab: TabId, mut error: Error) -> Error {
        if browser.has_ended() {
            return error;
        }
        if !browser.answers(None, BROWSER_PATIENCE).await {
            return match browser.driver.devtools() {
                Ok(cdp) if browser.stay.redial.is_some() => {
                    if !cdp.is_cut() {
                        cdp.cut().await;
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
