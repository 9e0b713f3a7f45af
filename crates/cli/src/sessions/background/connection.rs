//! The background process's end of one client's connection.

use std::time::Duration;

use serde_json::Value;
use tabwire_engine::Progress;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines, Take};

use super::{HEARTBEAT, Request, Response, line};
use crate::{
    json::MAX_VALUES,
    output::Printed,
    platform::daemon::{ReadHalf, Stream, WriteHalf},
    sessions::call::{Event, Running},
};

const MAX_REQUEST_BYTES: u64 = 32 << 20;
/// How long a client may take to send its request, or to take its answer.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Connection {
    lines: Lines<BufReader<Take<ReadHalf>>>,
    writer: WriteHalf,
}

impl Connection {
    pub(super) fn new(stream: Stream) -> Self {
        let (reader, writer) = stream.into_split();
        Self { lines: BufReader::new(reader.take(MAX_REQUEST_BYTES)).lines(), writer }
    }

    pub(super) async fn request(&mut self) -> Option<Request<Value>> {
        let line = tokio::time::timeout(TRANSFER_TIMEOUT, self.receive()).await.ok()??;
        // Clients already keep the action within `MAX_VALUES`. The margin is for the settings that are sent with it.
        let is_bounded = crate::json::count_values(line.as_bytes()) <= 3 * MAX_VALUES;
        is_bounded.then(|| serde_json::from_str(&line).ok()).flatten()
    }

    pub(super) async fn send(&mut self, response: Response) {
        self.try_send(response).await;
    }

    /// Tells the client that the action is about to run. Returns false if the client has disconnected, as it does when
    /// this process seems frozen.
    pub(super) async fn accept(&mut self) -> bool {
        self.try_send(Response::Accepted { process: std::process::id() }).await
    }

    async fn try_send(&mut self, response: Response) -> bool {
        let sent = async {
            self.writer.write_all(&line(&response)).await?;
            self.writer.flush().await
        };
        matches!(tokio::time::timeout(TRANSFER_TIMEOUT, sent).await, Ok(Ok(())))
    }

    /// Sends heartbeats until `work` is done.
    pub(super) async fn keep_alive<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            match tokio::time::timeout(HEARTBEAT, &mut work).await {
                Ok(done) => return done,
                Err(_) => self.send(Response::Alive).await,
            }
        }
    }

    /// Passes on a call's progress and questions, and cancels it if the client hangs up.
    pub(super) async fn attend(&mut self, mut call: Running) -> Printed {
        let cancel = call.cancel.clone();
        loop {
            let event = tokio::select! {
                biased;
                event = call.next() => event,
                None = self.receive(), if !cancel.is_cancelled() => {
                    cancel.cancel();
                    continue;
                }
                () = tokio::time::sleep(HEARTBEAT) => {
                    self.send(Response::Alive).await;
                    continue;
                }
            };
            match event {
                Event::Done(printed) => return printed,
                Event::Progress(Progress { done, total, counts_rows, .. }) => {
                    self.send(Response::Progress { done, total, counts_rows }).await
                }
                Event::Notice(notice) => self.send(Response::Notice(notice)).await,
                Event::Question(question) => {
                    self.send(Response::Question(question.query.clone())).await;
                    question.settle(async { serde_json::from_str(&self.receive().await?).ok().flatten() }).await;
                }
            }
        }
    }

    async fn receive(&mut self) -> Option<String> {
        self.lines.next_line().await.ok().flatten()
    }
}
