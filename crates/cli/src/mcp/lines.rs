//! MCP as lines on standard input and output.
//!
//! rmcp's own transport drops a line that it cannot parse, which leaves the client waiting for ever.

use std::io;

use rmcp::{
    RoleServer,
    model::{ClientJsonRpcMessage, ServerJsonRpcMessage},
    transport::Transport,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    sync::{mpsc, oneshot},
};

use super::{message, skim::Skim};
use crate::{
    json::{self, MAX_MESSAGE_BYTES, too_long},
    platform::{Input, Output},
};

/// How long the last answers may take to be written, since the client may have stopped reading.
const FLUSH_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(5);

/// Text to write, and the channel that reports when it has been written.
type Outgoing = (String, oneshot::Sender<io::Result<()>>);

pub(super) struct Lines {
    input: BufReader<Input>,
    /// The partly read line. It is a field because the future of `receive` may be dropped at any await point.
    arriving: Vec<u8>,
    /// Replaces `arriving` once the line is too long to keep, and retains just enough to find the request's id.
    skim: Option<Skim>,
    /// One task writes, so that a cancelled request cannot leave half a line.
    outgoing: mpsc::UnboundedSender<Outgoing>,
}

impl Lines {
    pub(super) fn new((input, mut output): (Input, Output)) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Outgoing>();
        tokio::spawn(async move {
            while let Some((text, written)) = queue.recv().await {
                let _ = written.send(output.write_all(text.as_bytes()).await.and(output.flush().await));
            }
        });
        Self { input: BufReader::with_capacity(1 << 16, input), arriving: Vec::new(), skim: None, outgoing }
    }

    /// The text is queued at once, whether or not the result is awaited.
    fn write(&self, text: String) -> oneshot::Receiver<io::Result<()>> {
        let (sender, written) = oneshot::channel();
        let _ = self.outgoing.send((text, sender));
        written
    }

    fn write_message(&self, message: &ServerJsonRpcMessage) -> io::Result<oneshot::Receiver<io::Result<()>>> {
        Ok(self.write(json::printable(serde_json::to_string(message)?) + "\n"))
    }

    /// Reads up to the end of a line. False at the end of the input, if no line had begun.
    async fn read_line(&mut self) -> io::Result<bool> {
        loop {
            let bytes = self.input.fill_buf().await?;
            let Some(piece) = bytes.split_inclusive(|byte| *byte == b'\n').next() else {
                return Ok(self.skim.is_some() || !self.arriving.is_empty());
            };
            self.arriving.extend_from_slice(piece);
            let (length, is_whole) = (piece.len(), piece.ends_with(b"\n"));
            self.input.consume(length);
            if self.skim.is_some() || self.arriving.len() > MAX_MESSAGE_BYTES {
                self.skim.get_or_insert_default().feed(&std::mem::take(&mut self.arriving));
            }
            if is_whole {
                return Ok(true);
            }
        }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let written = self.write_message(&message);
        async { written?.await.map_err(io::Error::other)? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.read_line().await.inspect_err(|error| tracing::warn!(%error, "cannot read MCP")).unwrap_or(false) {
            let line = std::mem::take(&mut self.arriving);
            let refusal = match self.skim.take() {
                Some(skim) => message::Refusal::over_limit(&too_long("the message"), &skim),
                None if line.trim_ascii().is_empty() => continue,
                None => match message::parse(&line) {
                    Ok(message) => return Some(message),
                    Err(refusal) => refusal,
                },
            };
            refusal.answers().for_each(|answer| drop(self.write_message(&answer)));
        }
        // Flush here, because rmcp does not call `close` if the input ends before the handshake.
        let _ = self.close().await;
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        tokio::time::timeout(FLUSH_TIMEOUT, self.write(String::new())).await?.map_err(io::Error::other)?
    }
}
