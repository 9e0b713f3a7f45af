//! One launched browser for several callers.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
};

use async_trait::async_trait;
use tabwire_cdp_wire::client::Tenant;
use tokio::sync::Mutex;

use super::hosted_browser::HostedBrowser;
use crate::browser::{
    error::ProviderError,
    launch::LaunchOptions,
    lease::{Lease, LeaseStatus, Link, Order, Tenancy},
    provider::BrowserProvider,
};

/// Launches one temporary browser for all of its leases, each of which works in a browser context of its own.
///
/// The first order's launch options hold until the last lease is released, which closes the browser. A browser that
/// has died is replaced at the next order.
#[derive(Debug, Default)]
pub struct SharedBrowser {
    running: Mutex<Option<Running>>,
    last_lease: AtomicU64,
}

#[derive(Debug)]
struct Running {
    browser: HostedBrowser,
    tenants: HashMap<String, Tenant>,
    headless: bool,
}

impl Running {
    async fn launch(options: &LaunchOptions) -> Result<Self, ProviderError> {
        Ok(Self {
            browser: HostedBrowser::start(crate::browser::launch::launch(options).await?).await?,
            tenants: HashMap::new(),
            headless: options.headless,
        })
    }
}

#[async_trait]
impl BrowserProvider for SharedBrowser {
    fn name(&self) -> &str {
        "local"
    }

    fn is_free(&self) -> bool {
        true
    }

    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError> {
        order.check_fields("shared local", &[])?;
        let mut slot = self.running.lock().await;
        if let Some(dead) = slot.take_if(|running| running.browser.hub.is_closed()) {
            dead.browser.close().await;
        }
        let running = match &mut *slot {
            Some(running) => running,
            empty => empty.insert(Running::launch(&order.launch).await?),
        };
        if running.headless != order.launch.headless {
            return Err(ProviderError::unsupported("shared local", "change headless while it serves others"));
        }
        let HostedBrowser { hub, process } = &running.browser;
        let id = format!("{}-{}", process.pid(), self.last_lease.fetch_add(1, Ordering::Relaxed) + 1);
        let (transport, tenant) = hub.connect();
        running.tenants.insert(id.clone(), tenant);
        let lease = Lease::new(id, Link::Channel(transport), Tenancy::Context);
        Ok(Lease { pid: Some(process.pid()), scratch_dir: Some(process.scratch_dir().to_owned()), ..lease })
    }

    async fn describe(&self, lease: &str) -> Result<LeaseStatus, ProviderError> {
        let serves = |running: &Running| running.tenants.contains_key(lease) && !running.browser.hub.is_closed();
        let is_running = self.running.lock().await.as_ref().is_some_and(serves);
        Ok(if is_running { LeaseStatus::Running { expires_at: None } } else { LeaseStatus::Ended })
    }

    async fn release(&self, lease: &str) -> Result<(), ProviderError> {
        let mut slot = self.running.lock().await;
        let Some(tenant) = slot.as_mut().and_then(|running| running.tenants.remove(lease)) else { return Ok(()) };
        let unused = slot.take_if(|running| running.tenants.is_empty());
        drop(slot);
        match unused {
            Some(running) => running.browser.close().await,
            None => tenant.dismiss().await,
        }
        Ok(())
    }
}
