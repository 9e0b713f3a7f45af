//! A connection over a named pipe that, like a socket, can be closed for writing alone.
//!
//! A pipe closes only as a whole. So bytes travel in frames, each after its length, and one length marks the end.

use std::{
    io::{self, ErrorKind},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::windows::named_pipe::NamedPipeServer,
};

/// The length that says that nothing more will be written.
const END: u32 = u32::MAX;
const MAX_FRAME_BYTES: usize = 1 << 20;

pub(crate) struct Stream {
    reader: ReadHalf,
    writer: WriteHalf,
}

pub(crate) struct ReadHalf {
    pipe: Arc<NamedPipeServer>,
    /// What has arrived of the next frame's length.
    header: Vec<u8>,
    /// How many bytes of the current frame are unread, or [`END`].
    left: u32,
}

pub(crate) struct WriteHalf {
    pipe: Arc<NamedPipeServer>,
    /// Whether dropping it tells the other side that nothing more will come.
    ends_on_drop: bool,
}

impl Stream {
    pub(super) fn new(pipe: NamedPipeServer) -> Self {
        let pipe = Arc::new(pipe);
        let writer = WriteHalf { pipe: Arc::clone(&pipe), ends_on_drop: false };
        Self { reader: ReadHalf { pipe, header: Vec::new(), left: 0 }, writer }
    }

    pub(crate) fn into_split(mut self) -> (ReadHalf, WriteHalf) {
        self.writer.ends_on_drop = true;
        (self.reader, self.writer)
    }
}

/// A second handle on a connection, which keeps it open. When a daemon drops it, the client is cut off.
#[derive(Debug)]
pub(crate) struct Duplicate(Arc<NamedPipeServer>);

impl Duplicate {
    pub(crate) fn of(stream: &Stream) -> io::Result<Self> {
        Ok(Self(Arc::clone(&stream.reader.pipe)))
    }

    /// Tells the other side that nothing more will come, and waits until it has closed the connection.
    pub(crate) async fn hang_up(self) -> io::Result<()> {
        // Unlike polling, these waits leave the wakers of the stream's own reader and writer in place.
        loop {
            self.0.writable().await?;
            match self.0.try_write(&END.to_le_bytes()) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                written => break written.map(drop)?,
            }
        }
        loop {
            self.0.readable().await?;
            match self.0.try_read(&mut [0; 4096]) {
                Ok(0) => return Ok(()),
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                _ => {}
            }
        }
    }
}

impl Drop for Duplicate {
    fn drop(&mut self) {
        // Closing is not enough on the daemon's side, since another process may have inherited the first instance.
        let _ = self.0.disconnect();
    }
}

fn poll_bytes(pipe: &NamedPipeServer, context: &mut Context<'_>, into: &mut [u8]) -> Poll<io::Result<usize>> {
    loop {
        ready!(pipe.poll_read_ready(context))?;
        match pipe.try_read(into) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            read => return Poll::Ready(read),
        }
    }
}

impl AsyncRead for ReadHalf {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, out: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        while self.left == 0 {
            let mut bytes = [0; 4];
            let count = ready!(poll_bytes(&self.pipe, context, &mut bytes[self.header.len()..]))?;
            let arrived = &bytes[self.header.len()..][..count];
            self.header.extend(arrived);
            if count == 0 {
                self.left = END;
            } else if let Ok(header) = <[u8; 4]>::try_from(self.header.as_slice()) {
                self.left = u32::from_le_bytes(header);
                self.header.clear();
            }
        }
        if self.left != END && out.remaining() > 0 {
            let room = out.initialize_unfilled_to(out.remaining().min(self.left as usize));
            let count = ready!(poll_bytes(&self.pipe, context, room))?;
            out.advance(count);
            self.left -= count as u32;
        }
        Poll::Ready(Ok(()))
    }
}

impl WriteHalf {
    /// The runtime takes all of a write or none of it, and takes it only once the one before is in the pipe.
    fn poll_frame(&self, context: &mut Context<'_>, length: u32, bytes: &[u8]) -> Poll<io::Result<()>> {
        loop {
            ready!(self.pipe.poll_write_ready(context))?;
            match self.pipe.try_write(&[&length.to_le_bytes(), bytes].concat()) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                written => return Poll::Ready(written.map(drop)),
            }
        }
    }
}

impl AsyncWrite for WriteHalf {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let frame = &bytes[..bytes.len().min(MAX_FRAME_BYTES)];
        self.poll_frame(context, frame.len() as u32, frame).map_ok(|()| frame.len())
    }

    /// Once an empty frame is taken, all before it is in the pipe, and outlasts this process.
    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_frame(context, 0, &[])
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_frame(context, END, &[])
    }
}

impl Drop for WriteHalf {
    fn drop(&mut self) {
        if self.ends_on_drop {
            // If the pipe is full, the other side learns of the end when the last handle closes.
            let _ = self.pipe.try_write(&END.to_le_bytes());
        }
    }
}

impl AsyncRead for Stream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, out: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.reader).poll_read(context, out)
    }
}

impl AsyncWrite for Stream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.writer).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.writer).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.writer).poll_shutdown(context)
    }
}
