//! The two tasks behind a connection. Neither waits for the other, nor for a caller.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{SinkExt, StreamExt};

use super::connection::Shared;
use super::transport::{FrameSink, FrameStream};
use super::{CallError, Connection, Incoming};
use crate::SessionId;
use crate::codec::{DecodeError, Message};
use crate::protocol::Event;

/// How long a peer that has stopped reading can delay the close.
const FLUSH_GRACE: Duration = Duration::from_secs(2);

type Handler = Box<dyn FnMut(&Connection, Incoming) + Send>;

pub(super) async fn write(mut sink: FrameSink, shared: Arc<Shared>) {
    let give_up = async {
        shared.closed().await;
        tokio::time::sleep(FLUSH_GRACE).await;
    };
    tokio::select! {
        written = write_until_closed(&mut sink, &shared) => {
            if let Err(error) = written {
                tracing::debug!(%error, "could not write to the browser");
            }
        }
        () = give_up => {}
    }
    shared.close();
}

async fn write_until_closed(sink: &mut FrameSink, shared: &Shared) -> io::Result<()> {
    loop {
        let closed = tokio::select! {
            () = shared.queued.notified() => false,
            () = shared.closed() => true,
        };
        let batch = std::mem::take(&mut shared.state.lock().outbox);
        if !batch.is_empty() {
            sink.send(batch).await?;
        }
        if closed {
            return sink.close().await;
        }
    }
}

pub(super) async fn read(frames: FrameStream, connection: Connection, mut handler: Handler) {
    let _even_if_the_handler_panics = CloseOnDrop(&connection.shared);
    let mut frames = pin!(frames.take_until(connection.shared.closed()));
    while let Some(frame) = frames.next().await {
        match frame.map(|frame| dispatch(&frame, &connection, &mut handler)) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => tracing::warn!(%error, "skipped a message that no call waits for"),
            Err(error) => {
                tracing::debug!(%error, "could not read from the browser");
                let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
                connection.shared.state.lock().overrun = cause == Some(&DecodeError::TooLarge);
                break;
            }
        }
    }
    // Tell the handler before failing the calls, so that their callers see the state that it has updated.
    let waiting = connection.shared.close();
    handler(&connection, Incoming::Closed);
    drop(waiting);
}

fn dispatch(frame: &Bytes, connection: &Connection, handler: &mut Handler) -> Result<(), DecodeError> {
    let Shared { codec, state, .. } = &*connection.shared;
    match codec.parse(frame)? {
        Message::Reply { id, outcome } => {
            tracing::trace!(
                id,
                bytes = frame.len(),
                error = outcome.as_ref().err().map(tracing::field::display),
                "reply"
            );
            state.lock().calls.resolve(id, outcome.map_err(CallError::from));
        }
        Message::Event { session, method, params } => {
            tracing::trace!(method, session = session.as_ref().map(SessionId::as_str), "event");
            let event = Event::decode(&method, &params)
                .inspect_err(|error| tracing::warn!(method, %error, "dropped an event that cannot be decoded"));
            let Ok(Some(event)) = event else { return Ok(()) };
            let mut detached = None;
            match (&event, &session) {
                (Event::TargetAttachedToTarget(child), Some(parent)) => {
                    state.lock().calls.attached(child.session_id.as_str().into(), parent.clone());
                }
                (Event::TargetDetachedFromTarget(gone), _) => detached = Some(gone.session_id.as_str().into()),
                _ => {}
            }
            handler(connection, Incoming::Event { session, event });
            if let Some(session) = detached {
                state.lock().calls.detached(session);
            }
        }
    }
    Ok(())
}

struct CloseOnDrop<'a>(&'a Shared);

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        self.0.close();
    }
}
