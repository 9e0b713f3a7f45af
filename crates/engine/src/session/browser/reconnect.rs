//! Reconnects to a remote browser after the connection has dropped.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tabwire_providers::LeaseStatus;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::handle::{BROWSER_TIMEOUT, Browser, BrowserSlot, Lifecycle, LinkStatus};
use crate::driver::traits::{Driver, Link, RedialError};

/// How often the browser is pinged. Services close idle connections, and a dead connection is noticed only when it is
/// used.
const HEARTBEAT: Duration = Duration::from_secs(20);
/// How long a remote browser may take to answer before its connection counts as dead.
const LINK_TIMEOUT: Duration = Duration::from_secs(10);
/// How long we keep trying to reconnect to an unreachable browser.
const REDIAL_FOR: Duration = Duration::from_secs(15);
const MAX_PAUSE: Duration = Duration::from_secs(2);

/// The background task for a remote browser. It reconnects whenever the connection drops, and releases the lease if the
/// browser is lost. It returns once the session has stopped using the browser.
pub(crate) async fn keep(lifecycle: Arc<Mutex<Lifecycle>>, mut browser: Arc<Browser>, abandoned: CancellationToken) {
    let is_current = |lifecycle: &Lifecycle, browser: &Arc<Browser>| {
        lifecycle.browser.running().is_some_and(|it| Arc::ptr_eq(it, browser))
    };
    loop {
        // The drop guard wakes the calls that are waiting for the reconnect, however this iteration ends.
        let reconnected = browser.reconnected.clone().map(CancellationToken::drop_guard);
        tokio::select! {
            () = until_dropped(&browser) => {}
            () = abandoned.cancelled() => browser.driver.shut_down().await,
        }
        if !is_current(&lifecycle.lock(), &browser) {
            return;
        }
        let restored = match browser.restorable_link() {
            Some(link) if !abandoned.is_cancelled() => redial(&browser, link).await,
            _ => None,
        };
        let Some(driver) = restored else {
            *browser.lease_state.link.lock() = LinkStatus::Lost;
            drop(reconnected);
            browser.lease_state.release().await;
            return;
        };
        let next = Arc::new(browser.with_driver(driver));
        let mut lifecycle = lifecycle.lock();
        if !is_current(&lifecycle, &browser) {
            return;
        }
        *next.lease_state.link.lock() = LinkStatus::Restored;
        if next.driver.network().is_ok_and(|network| network.has_har()) {
            lifecycle
                .notes
                .push("the link to the browser dropped, so the HAR recording lacks the requests of that time".into());
        }
        lifecycle.browser = BrowserSlot::Running(Arc::clone(&next));
        browser = next;
    }
}

async fn until_dropped(browser: &Browser) {
    let heartbeat = async {
        loop {
            sleep(HEARTBEAT).await;
            if let Some(link) = browser.restorable_link()
                && !browser.answers(None, LINK_TIMEOUT).await
            {
                link.cut().await;
            }
        }
    };
    tokio::select! {
        () = browser.driver.state().until(|state| state.ended.then_some(())) => {}
        () = heartbeat => {}
    }
}

async fn redial(browser: &Browser, link: &dyn Link) -> Option<Arc<dyn Driver>> {
    let give_up = Instant::now() + REDIAL_FOR;
    // Wait for the running calls by taking each tab's mutex. They must see the browser state as ended before the new
    // connection resets that flag.
    let slots: Vec<_> = browser.slots.lock().values().cloned().collect();
    for slot in slots {
        drop(timeout(BROWSER_TIMEOUT, slot.turn.lock()).await);
    }
    let mut pause = Duration::from_millis(25);
    while Instant::now() < give_up {
        match link.redial(LINK_TIMEOUT).await {
            Ok(driver) => return Some(driver),
            Err(RedialError::Gone) => return None,
            Err(RedialError::Unreachable) => {}
        }
        let status = timeout(BROWSER_TIMEOUT, browser.lease.provider.describe(&browser.lease.id)).await;
        if matches!(status, Ok(Ok(LeaseStatus::Ended))) {
            return None;
        }
        sleep(pause).await;
        pause = MAX_PAUSE.min(pause * 2);
    }
    None
}
