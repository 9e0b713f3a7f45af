//! The driver for one browser, and the ways in which it sends commands.

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use tabwire_cdp_wire::{
    Command,
    client::{Connection, SessionId},
    protocol::target,
};
use tabwire_providers::{BrowserProcess, Endpoint, Tenancy};

use super::{
    failures::failure,
    state::{EmulationState, HeapSinks, Interception, Origins, Routes, TraceSlot, Traffic, VideoSlot},
};
use crate::{
    driver::{
        cdp::state::OverrideState,
        script::Scripts,
        state::SharedState,
        traits::{Capabilities, Driver},
    },
    network::{guard::RequestGuard, logins::Logins},
    types::{Config, Result, TabId, tab_gone},
};

pub(crate) struct Cdp {
    pub(crate) connection: Connection,
    pub(crate) shared: Arc<Shared>,
    pub(crate) product: String,
    pub(crate) pid: Option<u32>,
    pub(crate) process: Mutex<Option<BrowserProcess>>,
}

/// The state that the event handler and the commands share. To avoid a deadlock, lock `routes` before `state`.
pub(crate) struct Shared {
    pub(crate) state: SharedState,
    pub(crate) routes: Mutex<Routes>,
    pub(crate) guard: RequestGuard,
    pub(crate) interception: Interception,
    /// The address at which the same browser can be reached again.
    pub(crate) redial: Option<Endpoint>,
    pub(crate) logins: Logins,
    pub(crate) overrides: OverrideState,
    pub(crate) traffic: Traffic,
    pub(crate) origins: Origins,
    pub(crate) emulator: EmulationState,
    pub(crate) tracer: TraceSlot,
    pub(crate) heap_sinks: HeapSinks,
    pub(crate) video: VideoSlot,
    pub(crate) capabilities: Capabilities,
    /// The browser context that our tabs are in, unless that is the default one.
    pub(crate) context: std::sync::OnceLock<String>,
    pub(crate) config: Config,
    pub(crate) scripts: Scripts,
    pub(crate) download_dir: Option<PathBuf>,
}

impl Cdp {
    /// A command that opens a tab in our browser context.
    pub(crate) fn create_target(&self, url: &str) -> target::CreateTarget {
        let mut create = target::CreateTarget::new(url);
        create.browser_context_id = self.shared.context.get().cloned();
        // In the user's own browser, new tabs open in the background so that the user's tab keeps the focus.
        create.background = (self.shared.capabilities.tenancy == Tenancy::Guest).then_some(true);
        create
    }

    pub(crate) fn session(&self, tab: TabId) -> Result<SessionId> {
        self.shared.routes.lock().tabs.get(&tab).map(|route| route.session.clone()).ok_or_else(|| tab_gone(tab))
    }

    pub(crate) fn target(&self, tab: TabId) -> Result<String> {
        self.state().tab(tab, |tab| tab.main.id.clone()).ok_or_else(|| tab_gone(tab))
    }

    pub(crate) async fn ask_browser<C: Command + Sync>(&self, command: &C) -> Result<C::Reply> {
        self.connection.send(None, command).await.map_err(failure::<C>)
    }

    pub(crate) async fn ask_tab<C: Command + Sync>(&self, tab: TabId, command: &C) -> Result<C::Reply> {
        self.connection.send(Some(&self.session(tab)?), command).await.map_err(failure::<C>)
    }

    /// Sends a command whose answer does not matter.
    pub(crate) fn tell_tab(&self, tab: TabId, command: &impl Command) {
        if let Ok(session) = self.session(tab) {
            drop(self.connection.send(Some(&session), command));
        }
    }
}

impl Drop for Cdp {
    fn drop(&mut self) {
        self.connection.close();
    }
}
