//! What a session does when the link to its browser drops. The clock is paused, so no test waits.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use tabwire_providers::{BrowserProvider, Lease, Order, ProviderError, ProviderErrorKind};

use super::{
    browser::{Browser, LeaseInfo},
    lifecycle::Session,
};
use crate::{
    driver::{
        fake::FakeDriver,
        traits::{Link, RedialError},
    },
    types::{Call, Code, Config, Result, State},
};

/// Counts the leases that are given back.
#[derive(Debug, Default)]
struct Paid(AtomicUsize);

#[async_trait]
impl BrowserProvider for Paid {
    fn name(&self) -> &str {
        "paid"
    }

    async fn acquire(&self, _order: &Order) -> Result<Lease, ProviderError> {
        Err(ProviderError::new(ProviderErrorKind::LaunchFailed, "the test rents no second browser"))
    }

    async fn release(&self, _lease: &str) -> Result<(), ProviderError> {
        self.0.fetch_add(1, Ordering::SeqCst);
        Ok(())
    }
}

fn session(redial_failures: impl IntoIterator<Item = RedialError>) -> (Session, Arc<FakeDriver>, Arc<Paid>) {
    let (session, driver, provider) = (Session::new(Config::default()), FakeDriver::new(), Arc::new(Paid::default()));
    driver.browser.redial_failures.lock().extend(redial_failures);
    let lease = LeaseInfo {
        provider: provider.clone(),
        id: "1".to_owned(),
        resumed: false,
        is_everyday: false,
        expires_at: None,
    };
    session.install(Browser::new(driver.clone(), lease));
    (session, driver, provider)
}

fn unreachable(times: usize) -> impl Iterator<Item = RedialError> {
    std::iter::repeat_with(|| RedialError::Unreachable).take(times)
}

#[tokio::test(start_paused = true)]
async fn a_call_waits_for_the_link_and_status_says_once_that_it_dropped() {
    let (session, driver, provider) = session(unreachable(8));
    driver.cut().await;
    assert_eq!(session.tabs(&Call::default()).await.unwrap().tabs.len(), 1);
    assert_eq!(session.status().await.state, State::Reconnected);
    assert_eq!(session.status().await.state, State::Active);
    assert_eq!(provider.0.load(Ordering::SeqCst), 0);
}

#[tokio::test(start_paused = true)]
async fn a_browser_that_has_gone_or_stays_unreachable_is_lost_and_released_once() {
    for failures in [vec![RedialError::Gone], unreachable(1000).collect()] {
        let (session, driver, provider) = session(failures);
        driver.cut().await;
        assert_eq!(session.tabs(&Call::default()).await.unwrap_err().code, Code::SessionLost);
        session.close().await;
        assert_eq!(provider.0.load(Ordering::SeqCst), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_link_that_goes_silent_is_replaced_without_any_call() {
    let (session, driver, _) = session([]);
    driver.browser.is_silent.store(true, Ordering::SeqCst);
    tokio::time::sleep(Duration::from_secs(60)).await;
    assert!(driver.is_disconnected());
    assert_eq!(session.status().await.state, State::Reconnected);
}
