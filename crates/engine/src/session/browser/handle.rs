//! A running browser, as a session holds it.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, SystemTime},
};

use parking_lot::Mutex;
use tabwire_policy::{Fence, Folders};
use tabwire_providers::BrowserProvider;
use tokio_util::sync::CancellationToken;

use super::choice::BrowserChoice;
use crate::{
    driver::traits::{Driver, Link},
    page::run::TabMemory,
    types::{Code, Error, TabId, session_lost},
};

/// After a timeout or a cancel, a browser that does not answer in this time is given up.
pub(crate) const BROWSER_TIMEOUT: Duration = Duration::from_secs(2);

/// Whether a session has a browser.
pub(crate) enum BrowserSlot {
    NotStarted,
    /// It may have ended by itself since. The next call finds that out.
    Running(Arc<Browser>),
    Closed,
}

impl BrowserSlot {
    pub(crate) fn running(&self) -> Option<&Arc<Browser>> {
        if let Self::Running(browser) = self { Some(browser) } else { None }
    }
}

/// What a session knows that outlasts any one browser.
pub(crate) struct Lifecycle {
    pub(crate) browser: BrowserSlot,
    /// The current fence. It can only be narrowed, and it carries over to later browsers.
    pub(crate) fence: Fence,
    /// The chosen back end. It stays until `close`, so that a failing back end is never silently replaced by another.
    pub(crate) choice: BrowserChoice,
    /// Browsers that ended by themselves, and whose recordings are neither saved nor passed on.
    pub(crate) ended: Vec<Arc<Browser>>,
    /// An earlier browser ended without `close`, so the caller may believe that its logins are still there.
    pub(crate) has_lost_browser: bool,
    /// Notes on events that happened outside any call. They are kept until a result reports them.
    pub(crate) notes: Vec<String>,
}

/// A browser as seen through one connection. A reconnect creates a new value that shares everything except the driver.
pub(crate) struct Browser {
    pub(crate) driver: Arc<dyn Driver>,
    pub(crate) lease: LeaseInfo,
    pub(crate) lease_state: Arc<LeaseState>,
    /// Set if the connection can be restored. Calls wait on this token after a drop, and it is cancelled when the
    /// attempt to reconnect is over.
    pub(crate) reconnected: Option<CancellationToken>,
    /// The tabs in the order of their selection, the selected one last.
    pub(crate) selection: Arc<Mutex<Vec<TabId>>>,
    pub(crate) slots: Arc<Mutex<HashMap<TabId, Arc<TabSlot>>>>,
    /// The tab and folders of the latest call.
    pub(crate) latest: Arc<Mutex<Option<(TabId, Folders)>>>,
}

/// The state of a lease and its connection. The `Browser` values from before and after a reconnect share it.
pub(crate) struct LeaseState {
    lease: LeaseInfo,
    pub(crate) link: Mutex<LinkStatus>,
    released: tokio::sync::OnceCell<Option<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LinkStatus {
    Up,
    /// The connection dropped and was restored, and `status` has not reported that yet.
    Restored,
    /// The connection dropped and could not be restored.
    Lost,
}

/// What a session keeps for one tab: the mutex that serialises its calls, and the data kept between them.
#[derive(Default)]
pub(crate) struct TabSlot {
    pub(crate) turn: Arc<tokio::sync::Mutex<()>>,
    pub(crate) memory: TabMemory,
}

impl Browser {
    pub(crate) fn new(driver: Arc<dyn Driver>, lease: LeaseInfo) -> Self {
        let lease_state =
            LeaseState { lease: lease.clone(), link: Mutex::new(LinkStatus::Up), released: Default::default() };
        Self {
            reconnected: driver.link().is_some_and(|link| link.can_redial()).then(CancellationToken::new),
            driver,
            lease,
            lease_state: Arc::new(lease_state),
            selection: Arc::default(),
            slots: Arc::default(),
            latest: Arc::default(),
        }
    }

    /// The link, if it can be opened again after a drop.
    pub(crate) fn restorable_link(&self) -> Option<&dyn Link> {
        self.driver.link().filter(|link| link.can_redial())
    }

    /// True once after each time that the link was restored.
    pub(crate) fn take_restored(&self) -> bool {
        let mut link = self.lease_state.link.lock();
        let was_restored = *link == LinkStatus::Restored;
        if was_restored {
            *link = LinkStatus::Up;
        }
        was_restored
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.driver.link().is_some_and(|link| link.is_disconnected()) || self.driver.state().lock().ended
    }

    /// Whether the browser has ended for good. A dropped connection does not count while a reconnect is still possible.
    pub(crate) fn is_lost(&self) -> bool {
        if self.reconnected.is_some() { *self.lease_state.link.lock() == LinkStatus::Lost } else { self.has_ended() }
    }

    pub(crate) fn lost(&self) -> Error {
        if self.lease.provider.is_free() {
            return session_lost();
        }
        let has_expired = self.lease.expires_at.is_some_and(|at| at <= std::time::SystemTime::now());
        let why = if has_expired { "has reached the end of its time" } else { "has ended, or cannot be reached" };
        Error::new(Code::SessionLost, format!("the browser {why}"))
            .hint("start gets a new one; its tabs and refs are new")
    }

    pub(crate) fn with_driver(&self, driver: Arc<dyn Driver>) -> Self {
        Self {
            driver,
            lease: self.lease.clone(),
            lease_state: Arc::clone(&self.lease_state),
            reconnected: Some(CancellationToken::new()),
            selection: Arc::clone(&self.selection),
            slots: Arc::clone(&self.slots),
            latest: Arc::clone(&self.latest),
        }
    }

    pub(crate) async fn answers(&self, tab: Option<TabId>, timeout: Duration) -> bool {
        tokio::time::timeout(timeout, self.driver.ping(tab)).await.is_ok_and(|answer| answer.is_ok())
    }
}

/// Releases a lease. Returns a note for the caller if the provider reports a failure.
pub(super) async fn release(provider: &dyn BrowserProvider, lease: &str) -> Option<String> {
    let error = provider.release(lease).await.err()?;
    Some(format!("the {} back end did not confirm the release: {error}", provider.name()))
}

impl LeaseState {
    /// Releases the lease once, however many ask.
    pub(crate) async fn release(&self) -> Option<String> {
        self.released.get_or_init(|| release(&*self.lease.provider, &self.lease.id)).await.clone()
    }
}

/// What a session remembers of its lease.
#[derive(Clone)]
pub(crate) struct LeaseInfo {
    pub provider: Arc<dyn BrowserProvider>,
    pub id: String,
    pub resumed: bool,
    pub is_everyday: bool,
    pub expires_at: Option<SystemTime>,
}
