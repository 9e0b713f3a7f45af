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
}

impl<'a> Notices<'a> {
    pub(super) fn new(request: &'a RequestContext<RoleServer>) -> Self {
        Self { request, began: Instant::now(), done: 0.0, total: None }
    }

    /// Awaits `work`, and sends a progress notification every `KEEP_ALIVE_INTERVAL` until it finishes.
    pub(super) async fn beat_during<T>(&mut self, work: impl Future<Output = T>) -> T {
        tokio::pin!(work);
        loop {
            match tokio::time::timeout(KEEP_ALIVE_INTERVAL, &mut work).await {
                Ok(result) => return result,
                Err(_) => {
                    self.send(0.0, Some(format!("still working after {} s", self.began.elapsed().as_secs()))).await
                }
            }
        }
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
