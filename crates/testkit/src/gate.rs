//! Holds answers back, so that a test decides when a load ends.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use crate::TIMEOUT;

/// Holds the answers to one path until it is opened or dropped.
#[must_use = "a gate opens when it is dropped"]
pub struct Gate(pub(crate) Arc<Latch>);

#[derive(Default)]
pub(crate) struct Latch {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    requested: bool,
    open: bool,
}

impl Gate {
    /// Lets the held answers and all later ones through.
    pub fn open(&self) {
        self.0.state.lock().open = true;
        self.0.changed.notify_all();
    }

    /// Blocks the thread until a request has reached the gate. In an async test use [`requested`](Self::requested).
    ///
    /// # Panics
    /// If none comes within a minute.
    pub fn wait_for_request(&self) {
        assert!(self.0.wait_for_request(), "no request reached the gate");
    }

    /// Waits until a request has reached the gate, while the runtime's other tasks go on.
    ///
    /// # Panics
    /// If none comes within a minute.
    pub async fn requested(&self) {
        let latch = self.0.clone();
        let requested = tokio::task::spawn_blocking(move || latch.wait_for_request()).await;
        assert!(requested.unwrap_or(false), "no request reached the gate");
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.open();
        // Releases the thread of a `requested` that was given up, which would hold up the runtime's shutdown.
        self.0.pass();
    }
}

impl Latch {
    pub(crate) fn pass(&self) {
        let mut state = self.state.lock();
        state.requested = true;
        self.changed.notify_all();
        self.changed.wait_while(&mut state, |state| !state.open);
    }

    fn wait_for_request(&self) -> bool {
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, |state| !state.requested, TIMEOUT);
        state.requested
    }
}
