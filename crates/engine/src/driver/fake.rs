//! A driver without a browser. A test plays the browser by changing the state, so it can run on a paused clock.

use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tabwire_policy::Fence;
use tabwire_providers::Tenancy;
use tabwire_snapshot::{DocumentId, NodeKey, capture::Capture};
use url::Url;

use super::{
    script::{Argument, MirrorPlan},
    state::{Frame, SharedState, Tab},
    traits::{Body, Capabilities, Driver, Extent, Fetched, Link, NavigationStart, RedialError, Shot},
};
use crate::{
    input::Input,
    types::{Code, Error, Login, Pdf, Result, TabId},
};

/// The one tab that it has.
pub(crate) const TAB: TabId = TabId(1);

/// The state of the fake browser, which survives a reconnect.
pub(crate) struct FakeBrowser {
    pub state: SharedState,
    /// The link is open, but nothing answers on it.
    pub is_silent: AtomicBool,
    /// How the next attempts to redial end. Once these are used up, an attempt succeeds.
    pub redial_failures: Mutex<VecDeque<RedialError>>,
}

pub(crate) struct FakeDriver {
    pub browser: Arc<FakeBrowser>,
    is_disconnected: AtomicBool,
}

impl FakeDriver {
    pub(crate) fn new() -> Arc<Self> {
        let state = SharedState::new(Arc::default());
        let main = Frame::new("main".to_owned(), None, state.ids.document());
        state.lock().tabs.insert(TAB, Tab::new(main));
        Self::on(Arc::new(FakeBrowser { state, is_silent: false.into(), redial_failures: Mutex::default() }))
    }

    fn on(browser: Arc<FakeBrowser>) -> Arc<Self> {
        Arc::new(Self { browser, is_disconnected: false.into() })
    }

    /// Changes the tab as an event of the browser would.
    pub(crate) fn event(&self, change: impl FnOnce(&mut Tab)) {
        self.browser.state.update(|state| state.tabs.get_mut(&TAB).map(change));
    }
}

fn not_faked() -> Error {
    Error::new(Code::Unsupported, "the fake driver has no page")
}

#[async_trait]
impl Link for FakeDriver {
    fn is_disconnected(&self) -> bool {
        self.is_disconnected.load(Ordering::SeqCst)
    }

    fn exceeded_message_limit(&self) -> bool {
        false
    }

    async fn cut(&self) {
        self.is_disconnected.store(true, Ordering::SeqCst);
        self.browser.state.update(|state| state.ended = true);
    }

    fn can_redial(&self) -> bool {
        true
    }

    async fn redial(&self, _timeout: Duration) -> Result<Arc<dyn Driver>, RedialError> {
        if let Some(failure) = self.browser.redial_failures.lock().pop_front() {
            return Err(failure);
        }
        self.browser.is_silent.store(false, Ordering::SeqCst);
        self.browser.state.update(|state| state.ended = false);
        Ok(Self::on(Arc::clone(&self.browser)))
    }

    async fn disconnect(&self) {
        self.cut().await;
    }
}

#[async_trait]
impl Driver for FakeDriver {
    fn state(&self) -> &SharedState {
        &self.browser.state
    }

    fn product(&self) -> &str {
        "Fake/1"
    }

    fn pid(&self) -> Option<u32> {
        None
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { tenancy: Tenancy::Whole, is_local: false, reads_our_files: false, takes_proxy: false }
    }

    async fn ping(&self, _: Option<TabId>) -> Result<()> {
        if self.browser.is_silent.load(Ordering::SeqCst) {
            std::future::pending::<()>().await;
        }
        Ok(())
    }

    async fn enforce(&self, _: Fence) -> Result<()> {
        Err(not_faked())
    }

    async fn add_login(&self, _: &Url, _: Login) -> Result<bool> {
        Err(not_faked())
    }

    async fn shut_down(&self) {
        self.cut().await;
    }

    async fn new_tab(&self) -> Result<TabId> {
        Err(not_faked())
    }

    async fn close_tab(&self, _: TabId) -> Result<()> {
        Err(not_faked())
    }

    async fn bring_to_front(&self, _: TabId) -> Result<()> {
        Err(not_faked())
    }

    async fn refresh_titles(&self) -> Result<()> {
        Ok(())
    }

    async fn navigate(&self, _: TabId, _: &Url) -> Result<NavigationStart> {
        Err(not_faked())
    }

    async fn traverse(&self, _: TabId, _: i64) -> Result<bool> {
        Err(not_faked())
    }

    async fn reload(&self, _: TabId) -> Result<()> {
        Err(not_faked())
    }

    fn stop_loading(&self, _: TabId) {}

    fn interrupt(&self, _: TabId) {}

    async fn answer_dialog(&self, _: TabId, _: bool, _: Option<&str>) -> Result<()> {
        Err(not_faked())
    }

    async fn capture(&self, _: TabId, _: Option<MirrorPlan>) -> Result<(Capture, Option<String>)> {
        Err(not_faked())
    }

    async fn call(&self, _: TabId, _: DocumentId, function: &'static str, _: Vec<Argument>) -> Result<Option<Value>> {
        Ok(Some(match function {
            "settle" => json!({
                "unfinished": false, "elements": 1, "title": "", "mutated": false, "edited": false, "scrolled": false,
                "longTimer": false, "heard": true, "repainted": false, "background": [], "invalid": [], "shown": [],
            }),
            _ => Value::Null,
        }))
    }

    fn release(&self, _: TabId) {}

    async fn evaluate(&self, _: TabId, _: &str, _: Option<NodeKey>) -> Result<Value> {
        Err(not_faked())
    }

    async fn input(&self, _: TabId, _: &[Input]) -> Result<()> {
        Err(not_faked())
    }

    fn carry_drags(&self, _: TabId, _: bool) {}

    async fn abandon_drag(&self, _: TabId) -> Result<()> {
        Err(not_faked())
    }

    async fn set_files(&self, _: TabId, _: NodeKey, _: &[PathBuf]) -> Result<()> {
        Err(not_faked())
    }

    async fn extent(&self, _: TabId) -> Result<Extent> {
        Err(not_faked())
    }

    async fn screenshot(&self, _: TabId, _: &Shot) -> Result<Vec<u8>> {
        Err(not_faked())
    }

    async fn print(&self, _: TabId, _: &Pdf) -> Result<Box<dyn Body>> {
        Err(not_faked())
    }

    async fn fetch(&self, _: TabId, _: &Url) -> Result<Fetched> {
        Err(not_faked())
    }

    fn cancel_download(&self, _: &str) {}

    fn link(&self) -> Option<&dyn Link> {
        Some(self)
    }
}
