//! Getting a browser from a provider and putting a driver on it, and giving it back.

use std::{sync::Arc, time::Duration};

use tabwire_providers::{Launched, Lease, Link};

use super::{
    choice::BrowserChoice,
    handle::{Browser, LeaseInfo, release},
};
use crate::{
    driver::{
        cdp::{Cdp, ConnectOptions},
        state::IdSource,
        traits::Driver,
    },
    network::guard::RequestGuard,
    types::{Code, Config, Error, Result},
};
use tabwire_providers::{ProviderError, ProviderErrorKind};

/// How long an acquired browser has to accept our connection and provide its first tab.
const SET_UP_TIMEOUT: Duration = Duration::from_secs(60);

/// A browser, and what the caller has to know of its lease.
pub(crate) struct Acquired {
    pub browser: Browser,
    pub secrets: Vec<String>,
    pub notes: Vec<String>,
}

/// Gets a browser from its provider and connects to it. On failure a new lease is released again. The future must run
/// to completion, because dropping it could leak the lease.
pub(crate) async fn acquire(
    choice: BrowserChoice,
    mut config: Config,
    ids: Arc<IdSource>,
    is_explicit: bool,
) -> Result<Acquired> {
    let provider = choice.provider(&config.backends)?;
    config.launch.headless = choice.headless;
    let guard = RequestGuard::new(&config).await?;
    let mut order = choice.order(&config);
    (order.args_if_alone, order.is_explicit) = (guard.launch_args(), is_explicit);

    let mut leased = provider.acquire(&order).await?;
    let lease = LeaseInfo {
        provider,
        id: leased.id.clone(),
        resumed: leased.resumed,
        is_everyday: leased.is_everyday,
        expires_at: leased.expires_at,
    };
    let (secrets, notes) = (std::mem::take(&mut leased.secrets), std::mem::take(&mut leased.notes));
    config.guards.site_consent.is_required.get_or_insert(leased.is_everyday);
    let set_up = async {
        let browser = Browser::new(drive(leased, guard, config, ids).await?, lease.clone());
        let prepared = async {
            browser.adopt_first_tab().await?;
            match browser.driver.emulator().ok().zip(browser.selected()) {
                Some((emulator, tab)) => emulator.confirm_emulation(tab).await,
                None => Ok(()),
            }
        };
        if let Err(error) = prepared.await {
            browser.driver.shut_down().await;
            return Err(error);
        }
        Ok(browser)
    };
    let silent = |_| Error::new(Code::LaunchFailed, "the browser did not answer within a minute");
    match tokio::time::timeout(SET_UP_TIMEOUT, set_up).await.map_err(silent).flatten() {
        Ok(browser) => Ok(Acquired { browser, secrets, notes }),
        // A resumed browser is not released, so that its pages survive a failed attempt to connect. It ends when its
        // retention expires.
        Err(error) if lease.resumed => Err(error),
        Err(mut error) => {
            if let Some(trouble) = release(&*lease.provider, &lease.id).await {
                error.message += &format!("; {trouble}");
            }
            Err(error)
        }
    }
}

/// Connects the driver that suits the lease's kind of connection: CDP or WebDriver.
async fn drive(lease: Lease, guard: RequestGuard, config: Config, ids: Arc<IdSource>) -> Result<Arc<dyn Driver>> {
    let Lease { link, tenancy, pid, scratch_dir, .. } = lease;
    let (transport, process, redial) = match link {
        Link::Launched(Launched { transport, process, .. }) => (transport, Some(process), None),
        Link::Channel(transport) => (transport, None, None),
        #[cfg(feature = "attach")]
        Link::Cdp(endpoint) => {
            (endpoint.connect().await?, None, Some(endpoint).filter(tabwire_providers::Endpoint::can_redial))
        }
        #[cfg(feature = "webdriver")]
        Link::WebDriver(session) => return crate::driver::webdriver::connect(session, guard, config, ids).await,
        _ => return Err(Error::new(Code::Unsupported, "the back end offers a link that this engine cannot use")),
    };
    let options = ConnectOptions { transport, process, tenancy, pid, scratch_dir, guard, redial };
    Ok(Arc::new(Cdp::connect(options, config, ids).await?))
}

/// Whether `acquire` failed only because the browser's user has yet to let us in.
pub(crate) fn awaits_approval(error: &Error) -> bool {
    let cause = std::error::Error::source(error).and_then(|cause| cause.downcast_ref::<ProviderError>());
    cause.is_some_and(|cause| cause.kind == ProviderErrorKind::AwaitsApproval)
}
