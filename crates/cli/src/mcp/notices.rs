//! Progress notifications, which also keep a client from giving up on a long call.

use std::time::{Duration, Instant};

use rmcp::{RoleServer, model::ProgressNotificationParam, service::RequestContext};
use tabwire_tools::Progress;

const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(2);
/// MCP requires the progress value to increase with every notification.
const MIN_STEP: f64 = 0.001;

pub(super) struct Notices<'a> {
    request: &'a RequestContext<RoleServer>,
    began: Instant,
    done: f64,
    total: Option<f64>,
    /// What the call is waiting for the user to do.
    awaited: Option<String>,
}

impl<'a> Notices<'a> {
    pub(super) fn new(request: &'a RequestContext<RoleServer>) -> Self {
        Self { request, began: Instant::now(), done: 0.0, total: None, awaited: None }
    }

    /// Awaits `work`, and sends a progress notification every `KEEP_ALIVE_INTERVAL` until it finishes.
    pub(super) async fn beat_during<T>(&mut self, work: impl Future<Output = T>) -> T {
        tokio::pin!(work);
        loop {
            match tokio::time::timeout(KEEP_ALIVE_INTERVAL, &mut work).await {
                Ok(result) => return result,
                Err(_) => {
                    let working = || format!("still working after {} s", self.began.elapsed().as_secs());
                    self.send(0.0, Some(self.awaited.clone().unwrap_or_else(working))).await
                }
            }
        }
    }

    pub(super) async fn announce(&mut self, notice: String) {
        self.awaited = Some(notice);
        self.send(0.0, self.awaited.clone()).await;
    }

    pub(super) async fn transferred(&mut self, progress: Progress) {
        self.total = progress.total.map(|total| total as f64);
        self.send(progress.done as f64, None).await;
    }

    async fn send(&mut self, done: f64, message: Option<String>) {
        let Some(token) = self.request.meta.get_progress_token() else { return };
        self.done = done.max(self.done + MIN_STEP);
        let mut notice = ProgressNotificationParam::new(token, self.done);
        (notice.total, notice.message) = (self.total.filter(|total| *total >= self.done), message);
        let _ = self.request.peer.notify_progress(notice).await;
    }
}
