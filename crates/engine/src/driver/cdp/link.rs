//! The driver's connection to its browser: connecting, reconnecting after a drop, and disconnecting.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::Duration,
};

use async_trait::async_trait;
use futures::future::{OptionFuture, join_all};
use parking_lot::Mutex;
use tabwire_cdp_wire::{
    client::{CallError, Connection, Transport},
    protocol::{browser, target},
};
use tabwire_providers::{BrowserProcess, Endpoint, ProviderError, Tenancy};

use super::{
    client::{Cdp, Shared},
    state::{Origins, Traffic},
    targets::attach::auto_attach,
};
#[cfg(feature = "attach")]
use crate::driver::{cdp::state::Routes, state::ConsoleLog, traits::RedialError};
use crate::{
    driver::{
        script::Scripts,
        state::{IdSource, SharedState},
        traits::{Capabilities, Driver, Link},
    },
    input::Platform,
    network::{guard::RequestGuard, logins::Logins},
    types::{Code, Config, Error, Result},
};

/// How long we wait for our tabs to close when we leave a shared browser.
const CLOSE_TABS_TIMEOUT: Duration = Duration::from_secs(3);

/// The oldest major version that tabwire has been run against.
const OLDEST_CHROMIUM: u32 = 131;

/// A browser that has been acquired, and the terms of its use.
pub(crate) struct ConnectOptions {
    pub transport: Transport,
    pub process: Option<BrowserProcess>,
    pub tenancy: Tenancy,
    pub pid: Option<u32>,
    pub scratch_dir: Option<PathBuf>,
    pub guard: RequestGuard,
    /// The address at which the same browser can be reached again.
    pub redial: Option<Endpoint>,
}

impl Cdp {
    pub(crate) async fn connect(options: ConnectOptions, config: Config, ids: Arc<IdSource>) -> Result<Self> {
        let ConnectOptions { transport, process, tenancy, pid, scratch_dir, guard, redial } = options;
        let is_local = scratch_dir.is_some();
        let capabilities = Capabilities {
            tenancy,
            is_local,
            reads_our_files: is_local && !config.launch.is_confined(),
            takes_proxy: process.is_some() || (is_local && tenancy == Tenancy::Context),
        };
        let fence = config.fence.clone();
        let shared = Arc::new(Shared {
            state: SharedState::new(ids),
            routes: Mutex::default(),
            guard,
            interception: Default::default(),
            overrides: Default::default(),
            redial,
            logins: Logins::new(config.outbound.logins.clone()),
            traffic: Traffic::default(),
            origins: Origins::default(),
            emulator: Default::default(),
            tracer: Default::default(),
            heap_sinks: Default::default(),
            video: Default::default(),
            capabilities,
            context: OnceLock::new(),
            scripts: Scripts::new(),
            download_dir: scratch_dir,
            config,
        });
        let mut driver = Self::on(transport, shared, pid);
        let refusal = OptionFuture::from(process.as_ref().map(BrowserProcess::refuses_debugging));
        let greeted = tokio::select! {
            greeted = driver.handshake() => greeted,
            Some(()) = refusal => Err(CallError::Closed),
        };
        driver.product = match greeted {
            Ok(product) => product,
            Err(error) => return Err(driver.handshake_error(error, process).await),
        };
        driver.process = Mutex::new(process);
        let prepared = async {
            check_version(&driver.product)?;
            driver.enforce(fence).await
        };
        if let Err(error) = prepared.await {
            driver.shut_down().await;
            return Err(error);
        }
        driver.surveyed().await;
        Ok(driver)
    }

    fn on(transport: Transport, shared: Arc<Shared>, pid: Option<u32>) -> Self {
        let handler = Arc::clone(&shared);
        let connection = Connection::start(transport, move |connection, incoming| handler.handle(connection, incoming));
        Self { connection, shared, product: String::new(), pid, process: Mutex::default() }
    }

    /// Sets up the connection, and returns the browser's product name. The browser announces its existing targets
    /// before it replies to `Target.setAutoAttach`, so they are all known when this returns.
    async fn handshake(&self) -> Result<String, CallError> {
        if self.shared.capabilities.tenancy == Tenancy::Context && self.shared.context.get().is_none() {
            let mut create = target::CreateBrowserContext::new().dispose_on_detach(true);
            (create.proxy_server, create.proxy_bypass_list) = self.shared.guard.context_proxy().unzip();
            let _ = self.shared.context.set(self.connection.send(None, &create).await?.browser_context_id);
        }
        self.prepare_emulation().await?;
        let version = self.connection.send(None, &browser::GetVersion::new()).await?;
        let Capabilities { is_local, tenancy, .. } = self.shared.capabilities;
        let has_window = if is_local { !self.shared.config.launch.headless } else { tenancy == Tenancy::Guest };
        self.state().lock().is_attended = has_window && !version.user_agent.contains("Headless");
        let platform = if version.user_agent.contains("Macintosh") { Platform::Mac } else { Platform::Other };
        self.state().lock().remote_platform = (!is_local).then_some(platform);
        let downloads = self.download_behavior().map(|command| self.connection.send(None, &command));
        let kinds: &[&str] = match self.shared.capabilities.tenancy {
            Tenancy::Whole | Tenancy::Context => &["page", "service_worker", "shared_worker"],
            // In a shared browser, service workers and shared workers also serve other clients' tabs, so we leave them
            // alone.
            _ => &["page"],
        };
        self.connection.send(None, &auto_attach(kinds)).await?;
        if let Some(downloads) = downloads {
            downloads.await?;
        }
        Ok(version.product)
    }

    async fn handshake_error(&self, error: CallError, process: Option<BrowserProcess>) -> Error {
        match process {
            Some(process) if self.is_disconnected() || matches!(error, CallError::Closed) => {
                ProviderError::of_launch(process.failure_report().await).into()
            }
            _ => {
                let code = if self.shared.capabilities.is_local { Code::LaunchFailed } else { Code::AttachFailed };
                Error::new(code, format!("the browser refused its set-up: {error}"))
            }
        }
    }

    fn download_behavior(&self) -> Option<browser::SetDownloadBehavior> {
        let mut command = browser::SetDownloadBehavior::new(browser::SetDownloadBehaviorBehavior::AllowAndName)
            .download_path(self.shared.download_dir.as_ref()?.to_string_lossy())
            .events_enabled(true);
        command.browser_context_id = self.shared.context.get().cloned();
        Some(command)
    }

    #[cfg(feature = "attach")]
    async fn relink(&self, transport: Transport, timeout: Duration) -> Result<Self> {
        self.shared.forget_link();
        let mut driver = Self::on(transport, Arc::clone(&self.shared), self.pid);
        let restored = tokio::time::timeout(timeout, async {
            let product =
                driver.handshake().await.map_err(|error| Error::new(Code::AttachFailed, error.to_string()))?;
            driver.enforce(self.shared.guard.fence()).await?;
            Ok(product)
        });
        let restored = restored.await.unwrap_or_else(|_| Err(Error::new(Code::AttachFailed, "the browser is silent")));
        if restored.is_ok() {
            driver.surveyed().await;
        }
        match restored {
            Ok(product) if !driver.is_disconnected() => driver.product = product,
            failed => {
                driver.cut().await;
                return Err(failed.err().unwrap_or_else(crate::types::session_lost));
            }
        }
        driver.reconcile_tabs();
        Ok(driver)
    }

    /// Closes the tabs or the browser context that we created in a browser that keeps running after we leave.
    pub(crate) async fn close_own_tabs(&self) {
        let leaving = async {
            if let Some(context) = self.shared.context.get() {
                let _ = self.connection.send(None, &target::DisposeBrowserContext::new(context)).await;
            } else if self.shared.capabilities.tenancy != Tenancy::Whole {
                let ours: Vec<_> =
                    self.state().lock().tabs.iter().filter(|(_, tab)| !tab.is_user_tab).map(|(id, _)| *id).collect();
                join_all(ours.into_iter().map(|tab| self.close_tab(tab))).await;
            }
        };
        let _ = tokio::time::timeout(CLOSE_TABS_TIMEOUT, leaving).await;
    }
}

/// Refuses an old browser by its `product`, such as `Chrome/119.0.6045.0`. A program with other numbers passes.
fn check_version(product: &str) -> Result<()> {
    let is_chromium = ["Chrome/", "HeadlessChrome/", "Edg/"].iter().any(|name| product.starts_with(name));
    match super::state::major_version(product).filter(|_| is_chromium) {
        Some(major) if major < OLDEST_CHROMIUM => {
            let message = format!("this browser is Chromium {major}, and tabwire needs {OLDEST_CHROMIUM} or later");
            Err(Error::new(Code::Unsupported, message).hint("update the browser, or run tabwire install"))
        }
        _ => Ok(()),
    }
}

impl Shared {
    /// Clears the state that was valid only for the previous connection, such as session ids and execution contexts.
    #[cfg(feature = "attach")]
    fn forget_link(&self) {
        let old = {
            let mut routes = self.routes.lock();
            let kept = Routes { user_tabs: std::mem::take(&mut routes.user_tabs), ..Routes::default() };
            std::mem::replace(&mut *routes, kept)
        };
        let helper_tabs = old.helper_tabs.values().map(|helper_tab| &helper_tab.session);
        for session in old.sessions.keys().chain(old.workers.keys()).chain(helper_tabs) {
            self.unwatch_traffic(session);
            self.unguard_target(session);
        }
        self.routes.lock().wanted = old.wanted;
        self.state.update(|state| {
            state.ended = false;
            for tab in state.tabs.values_mut() {
                (tab.pending_dialog, tab.dragging, tab.unsurveyed) = (None, false, 0);
                // The page replays its console messages to a new connection, so the log is cleared to avoid duplicates.
                tab.console = ConsoleLog::default();
                tab.forget_what_is_under_way();
            }
        });
    }
}

#[async_trait]
impl Link for Cdp {
    fn is_disconnected(&self) -> bool {
        self.connection.is_closed()
    }

    fn exceeded_message_limit(&self) -> bool {
        self.connection.was_overrun()
    }

    async fn cut(&self) {
        self.connection.close();
        self.state().until(|state| state.ended.then_some(())).await;
    }

    fn can_redial(&self) -> bool {
        self.shared.redial.is_some()
    }

    #[cfg(feature = "attach")]
    async fn redial(&self, timeout: Duration) -> Result<Arc<dyn Driver>, RedialError> {
        let endpoint = self.shared.redial.as_ref().ok_or(RedialError::Gone)?;
        let transport = match tokio::time::timeout(timeout, endpoint.connect()).await {
            Ok(Ok(transport)) => transport,
            Ok(Err(error)) if error.kind == tabwire_providers::ProviderErrorKind::Gone => {
                return Err(RedialError::Gone);
            }
            _ => return Err(RedialError::Unreachable),
        };
        Ok(Arc::new(self.relink(transport, timeout).await.map_err(|_| RedialError::Unreachable)?))
    }

    async fn disconnect(&self) {
        self.state().update(|state| state.ended = true);
        self.connection.close();
        let process = self.process.lock().take();
        if let Some(process) = process {
            process.shutdown().await;
        }
    }
}
