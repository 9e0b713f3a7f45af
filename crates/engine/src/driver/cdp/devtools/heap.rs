//! A heap snapshot, written as its pieces arrive.

use async_trait::async_trait;
use tabwire_cdp_wire::{client::SessionId, protocol::heap_profiler};
use tokio::sync::mpsc;

use crate::{
    driver::{capabilities::HeapProfiler, cdp::client::Cdp},
    files::Part,
    types::{Code, Error, Result, TabId},
};

/// A drop guard for a snapshot in progress. However the call ends, it removes the chunk sink and makes the page free
/// what it kept for the snapshot.
struct Taking<'a>(&'a Cdp, SessionId);

impl Drop for Taking<'_> {
    fn drop(&mut self) {
        self.0.shared.heap_sinks.0.lock().remove(&self.1);
        drop(self.0.connection.send(Some(&self.1), &heap_profiler::Disable::new()));
    }
}

#[async_trait]
impl HeapProfiler for Cdp {
    async fn write_heap(&self, tab: TabId, mut part: Part) -> Result<Part> {
        // If an earlier call timed out during a snapshot, its remaining chunks arrive before this reply. They therefore
        // cannot end up in our file.
        self.ask_tab(tab, &heap_profiler::Disable::new()).await?;
        let (taking, (sink, mut pieces)) = (Taking(self, self.session(tab)?), mpsc::unbounded_channel::<String>());
        self.shared.heap_sinks.0.lock().insert(taking.1.clone(), sink);
        let written = tokio::task::spawn_blocking(move || {
            while let Some(piece) = pieces.blocking_recv() {
                part.write(piece.as_bytes())?;
            }
            Ok(part)
        });
        self.ask_tab(tab, &heap_profiler::TakeHeapSnapshot::new()).await?;
        drop(taking);
        written.await.map_err(|error| Error::new(Code::Internal, error.to_string()))?
    }
}
