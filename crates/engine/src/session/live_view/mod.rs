//! A page on loopback where a person watches a browser, and takes it over.

#[cfg(feature = "live-view")]
mod gesture;
#[cfg(feature = "live-view")]
mod server;
#[cfg(feature = "live-view")]
mod stage;

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::DropGuard;

use crate::types::{Call, Result, TabId};

#[cfg(feature = "live-view")]
const MAX_ACTIONS: usize = 30;

/// What a session and its live view share.
#[derive(Default)]
pub(crate) struct LiveView {
    control: Arc<watch::Sender<Control>>,
    /// The view's address, and what ends its server.
    served: Mutex<Option<(String, DropGuard)>>,
}

#[derive(Default)]
#[cfg_attr(not(feature = "live-view"), allow(dead_code))]
struct Control {
    /// The person has taken over.
    is_taken: bool,
    /// The tab in which they last handed back, until the agent has gone on.
    handed_back: Option<TabId>,
    /// When the view last asked for a picture.
    last_look: Option<tokio::time::Instant>,
    /// The tab that is shown. Without one, the view follows the agent.
    pinned: Option<TabId>,
    /// The agent's latest actions, oldest first.
    actions: VecDeque<String>,
}

impl LiveView {
    pub(crate) fn is_taken(&self) -> bool {
        self.control.borrow().is_taken
    }

    /// Waits for as long as the person has taken over. Returns whether they had.
    pub(crate) async fn await_hand_back(&self, call: &Call) -> Result<bool> {
        let is_taken = self.is_taken();
        if is_taken {
            call.notify("the agent waits for you to hand the browser back, in the live view");
            self.until(call, |control| !control.is_taken).await?;
        }
        // The agent goes on, so a later wait for the person is for their next visit.
        self.control.send_if_modified(|control| control.handed_back.take().is_some());
        Ok(is_taken)
    }

    async fn until(&self, call: &Call, holds: impl FnMut(&Control) -> bool) -> Result<()> {
        call.waiting_for("the user to hand the browser back in the live view");
        let mut changes = self.control.subscribe();
        let held = call.bound(async { Ok(changes.wait_for(holds).await.is_ok()) }).await;
        held.map(drop).map_err(|error| error.hint("nothing was sent; live_view with wait goes on waiting"))
    }

    #[cfg(feature = "live-view")]
    pub(crate) fn note_action(&self, line: String) {
        self.control.send_modify(|control| {
            control.actions.push_back(line);
            if control.actions.len() > MAX_ACTIONS {
                control.actions.pop_front();
            }
        });
    }

    /// Ends the view. Its address is never good again.
    pub(crate) fn close(&self) {
        *self.served.lock() = None;
        self.control.send_replace(Control::default());
    }
}

#[cfg(feature = "live-view")]
impl LiveView {
    /// Shows `tab`, or else the agent's. Returns the view's address, unless a person is looking at it already.
    pub(crate) fn serve(
        &self,
        lifecycle: &Arc<Mutex<super::browser::Lifecycle>>,
        tab: Option<TabId>,
    ) -> Result<Option<String>> {
        if !self.is_taken() {
            self.control.send_modify(|control| (control.pinned, control.handed_back) = (tab, None));
        }
        let mut served = self.served.lock();
        let (address, _) = match &mut *served {
            Some(served) => served,
            none => none.insert(server::start(stage::Stage::new(Arc::clone(lifecycle), Arc::clone(&self.control)))?),
        };
        Ok((!self.control.borrow().is_watched()).then(|| address.clone()))
    }

    /// Waits until the person has taken over and handed back, unless they have and the agent has not gone on since. Returns the tab
    /// that they ended in.
    pub(crate) async fn await_visit(&self, call: &Call) -> Result<Option<TabId>> {
        self.until(call, |control| !control.is_taken && control.handed_back.is_some()).await?;
        let mut tab = None;
        self.control.send_modify(|control| tab = control.handed_back.take());
        Ok(tab)
    }

    pub(crate) fn has_visit(&self) -> bool {
        self.control.borrow().handed_back.is_some()
    }

    pub(crate) fn is_served(&self) -> bool {
        self.served.lock().is_some()
    }
}

#[cfg(feature = "live-view")]
impl Control {
    /// A view that has not asked for a picture for this long has been closed.
    const MAX_SILENCE: std::time::Duration = std::time::Duration::from_secs(10);

    fn is_watched(&self) -> bool {
        self.last_look.is_some_and(|at| at.elapsed() < Self::MAX_SILENCE)
    }
}
