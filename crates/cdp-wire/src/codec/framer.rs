//! Cuts a byte stream into frames.

use bytes::{Buf, Bytes, BytesMut};

use super::{Codec, DecodeError, MAX_INCOMING, cbor};

const MIN_READ: usize = 16 * 1024;
const READ_AHEAD: usize = 64 * 1024;
/// The room that a larger frame took is given back.
const KEPT_ROOM: usize = 1024 * 1024;

/// Collects what is read from a pipe, split anywhere, and gives back whole frames without copying them.
#[derive(Debug)]
pub struct Framer {
    codec: Codec,
    buffer: BytesMut,
    /// JSON: how much of the buffer is known to hold no NUL.
    scanned: usize,
    /// CBOR: how many bytes the frame in progress still lacks.
    missing: usize,
}

impl Framer {
    /// An empty framer.
    pub fn new(codec: Codec) -> Self {
        Self { codec, buffer: BytesMut::new(), scanned: 0, missing: 0 }
    }

    /// The buffer to append to, with room for the next read.
    pub fn buffer(&mut self) -> &mut BytesMut {
        let room = self.buffer.capacity() - self.buffer.len();
        if room < self.missing.max(MIN_READ) {
            self.buffer.reserve(self.missing + READ_AHEAD);
        }
        &mut self.buffer
    }

    /// The next whole frame without its terminator, or `None` if more bytes are needed.
    ///
    /// # Errors
    /// If the stream is not in this codec or a frame is too large. The stream cannot be read any further.
    pub fn next_frame(&mut self) -> Result<Option<Bytes>, DecodeError> {
        let frame = match self.codec {
            Codec::Cbor => self.next_envelope(),
            Codec::Json => self.next_terminated(),
        }?;
        // What follows a frame shares its allocation. Copying a longer rest again for each frame would be quadratic.
        if frame.as_ref().is_some_and(|frame| frame.len() > KEPT_ROOM.max(self.buffer.len())) {
            self.buffer = BytesMut::from(&self.buffer[..]);
        }
        Ok(frame)
    }

    fn next_envelope(&mut self) -> Result<Option<Bytes>, DecodeError> {
        let length = match cbor::frame_length(&self.buffer) {
            Err(DecodeError::Truncated) => return Ok(None),
            other => other?,
        };
        if length > MAX_INCOMING {
            return Err(DecodeError::TooLarge);
        }
        self.missing = length.saturating_sub(self.buffer.len());
        Ok((self.missing == 0).then(|| self.buffer.split_to(length).freeze()))
    }

    fn next_terminated(&mut self) -> Result<Option<Bytes>, DecodeError> {
        let Some(offset) = memchr::memchr(0, self.buffer.get(self.scanned..).unwrap_or_default()) else {
            self.scanned = self.buffer.len();
            return if self.scanned > MAX_INCOMING { Err(DecodeError::TooLarge) } else { Ok(None) };
        };
        let frame = self.buffer.split_to(self.scanned + offset).freeze();
        self.buffer.advance(1);
        self.scanned = 0;
        Ok(Some(frame))
    }
}
