//! The performance trace that is being recorded.

use std::sync::Arc;

use parking_lot::Mutex;
use tabwire_cdp_wire::{client::SessionId, protocol::tracing::TracingComplete};
use tabwire_policy::Folders;
use tempfile::NamedTempFile;
use tokio::{sync::oneshot, task::JoinHandle};

use crate::types::{Error, Result, SaveAs, TabId, TraceSummary};

#[derive(Default)]
pub(crate) struct TraceSlot {
    pub(crate) trace: tokio::sync::Mutex<Option<Trace>>,
    pub(crate) on_complete: Mutex<Option<oneshot::Sender<TracingComplete>>>,
}

pub(crate) struct Trace {
    pub(crate) tab: TabId,
    pub(crate) session: SessionId,
    pub(crate) save: SaveAs,
    pub(crate) folders: Folders,
    pub(crate) stage: Stage,
}

pub(crate) enum Stage {
    Running,
    Arriving(JoinHandle<Result<Arc<Arrived>>>),
    Arrived(Arc<Arrived>),
    Failed(Error),
}

pub(crate) struct Arrived {
    pub(crate) file: NamedTempFile,
    pub(crate) summary: Option<TraceSummary>,
    pub(crate) is_truncated: bool,
}

impl TraceSlot {
    pub(crate) fn complete(&self, event: TracingComplete) {
        if let Some(waiting) = self.on_complete.lock().take() {
            let _ = waiting.send(event);
        }
    }
}
