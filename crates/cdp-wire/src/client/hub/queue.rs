//! Frames on their way to a peer. Adding one never waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::SinkExt;
use tokio::sync::{mpsc, oneshot};

use crate::client::transport::FrameSink;

const BATCH: usize = 256;
/// How long a peer that has stopped reading can delay the close.
const FLUSH_GRACE: Duration = Duration::from_secs(2);

/// The sending end of a peer's queue. Dropping it closes the connection, once the queued frames have been written.
pub(super) struct Queue {
    frames: mpsc::UnboundedSender<Vec<u8>>,
    backlog: Arc<AtomicUsize>,
    _open: oneshot::Sender<()>,
}

pub(super) struct Drain {
    frames: mpsc::UnboundedReceiver<Vec<u8>>,
    backlog: Arc<AtomicUsize>,
    dropped: oneshot::Receiver<()>,
}

pub(super) fn new() -> (Queue, Drain) {
    let (sender, receiver) = mpsc::unbounded_channel();
    let (open, dropped) = oneshot::channel();
    let backlog = Arc::<AtomicUsize>::default();
    (Queue { frames: sender, backlog: backlog.clone(), _open: open }, Drain { frames: receiver, backlog, dropped })
}

impl Queue {
    pub(super) fn push(&self, frame: Vec<u8>) {
        self.backlog.fetch_add(frame.len(), Ordering::Relaxed);
        let _ = self.frames.send(frame);
    }

    /// The bytes that wait behind the write in progress.
    pub(super) fn backlog(&self) -> usize {
        self.backlog.load(Ordering::Relaxed)
    }
}

impl Drain {
    /// Ends when the queue has been dropped or the peer has hung up.
    pub(super) async fn write_to(self, mut sink: FrameSink) {
        let Self { mut frames, backlog, dropped } = self;
        let write = async {
            let mut batch = Vec::new();
            while frames.recv_many(&mut batch, BATCH).await > 0 {
                backlog.fetch_sub(batch.iter().map(Vec::len).sum(), Ordering::Relaxed);
                sink.send(std::mem::take(&mut batch)).await?;
            }
            sink.close().await
        };
        let give_up = async {
            let _ = dropped.await;
            tokio::time::sleep(FLUSH_GRACE).await;
        };
        tokio::select! {
            _ = write => {}
            () = give_up => {}
        }
    }
}
