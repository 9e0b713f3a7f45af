//! Tracks whether a resource is in use, and how long it has been idle.

use std::time::Duration;

use tokio::{sync::watch, time::Instant};

#[derive(Clone)]
pub(crate) struct Activity(watch::Sender<Uses>);

#[derive(Clone, Copy)]
struct Uses {
    running: usize,
    last_ended: Instant,
}

/// A guard that marks an `Activity` as in use until it is dropped.
pub(crate) struct Busy(Activity);

impl Activity {
    pub(crate) fn new() -> Self {
        Self(watch::Sender::new(Uses { running: 0, last_ended: Instant::now() }))
    }

    pub(crate) fn begin(&self) -> Busy {
        self.0.send_modify(|uses| uses.running += 1);
        Busy(self.clone())
    }

    /// The time since the last use ended, or `None` while a use is in progress.
    pub(crate) fn idle_time(&self) -> Option<Duration> {
        let uses = *self.0.borrow();
        (uses.running == 0).then(|| uses.last_ended.elapsed())
    }

    /// Resolves when a use begins or ends after this was called.
    pub(crate) fn change(&self) -> impl Future<Output = ()> + use<> {
        let mut uses = self.0.subscribe();
        async move { _ = uses.changed().await }
    }

    /// Resolves once no use is in progress.
    pub(crate) async fn quiet(&self) {
        let _ = self.0.subscribe().wait_for(|uses| uses.running == 0).await;
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.0.send_modify(|uses| *uses = Uses { running: uses.running - 1, last_ended: Instant::now() });
    }
}
