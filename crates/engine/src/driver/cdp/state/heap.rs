//! Where the pieces of heap snapshots go as they arrive.

use std::collections::HashMap;

use parking_lot::Mutex;
use tabwire_cdp_wire::client::SessionId;
use tokio::sync::mpsc;

/// Maps each session that is taking a heap snapshot to the channel that receives its chunks.
#[derive(Default)]
pub(crate) struct HeapSinks(pub(crate) Mutex<HashMap<SessionId, mpsc::UnboundedSender<String>>>);

impl HeapSinks {
    pub(crate) fn deliver(&self, session: &SessionId, piece: String) {
        if let Some(sink) = self.0.lock().get(session) {
            let _ = sink.send(piece);
        }
    }
}
