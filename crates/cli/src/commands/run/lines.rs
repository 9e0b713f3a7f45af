//! A script's bytes as lines of UTF-8, each given out as soon as it has ended.

use std::io;

use encoding_rs::{Decoder, DecoderResult, UTF_8};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{json::MAX_MESSAGE_BYTES, platform::Input};

/// Stands for bytes that could not be decoded. It is never part of UTF-8, so the line is refused later.
const MALFORMED: u8 = 0xff;

pub(super) struct Line {
    /// The line number, counted from 1.
    pub(super) number: u64,
    /// A line over the size limit is truncated just past the limit, so that the caller can tell that it was too long.
    pub(super) text: Vec<u8>,
}

pub(super) struct Lines {
    input: BufReader<Input>,
    /// `None` once the input has ended.
    decoder: Option<Decoder>,
    decoded: std::vec::IntoIter<u8>,
    arriving: Vec<u8>,
    previous_byte: u8,
    count: u64,
}

impl Lines {
    pub(super) fn new(input: Input) -> Self {
        Self {
            input: BufReader::with_capacity(1 << 16, input),
            // The decoder switches to UTF-16 if the input starts with a UTF-16 byte-order mark.
            decoder: Some(UTF_8.new_decoder()),
            decoded: Vec::new().into_iter(),
            arriving: Vec::new(),
            previous_byte: 0,
            count: 0,
        }
    }

    pub(super) fn is_within_line(&self) -> bool {
        !self.arriving.is_empty()
    }

    /// Returns the next line, or `None` at the end of the input. This method is cancel safe.
    pub(super) async fn next(&mut self) -> io::Result<Option<Line>> {
        loop {
            while let Some(byte) = self.decoded.next() {
                match (std::mem::replace(&mut self.previous_byte, byte), byte) {
                    (b'\r', b'\n') => {}
                    (_, b'\r' | b'\n') => return Ok(Some(self.take_line())),
                    _ if self.arriving.len() > MAX_MESSAGE_BYTES => {}
                    _ => self.arriving.push(byte),
                }
            }
            let Some(decoder) = &mut self.decoder else { return Ok(self.is_within_line().then(|| self.take_line())) };
            let bytes = self.input.fill_buf().await?;
            let length = bytes.len();
            self.decoded = decode(decoder, bytes).into_iter();
            self.input.consume(length);
            self.decoder.take_if(|_| length == 0);
        }
    }

    fn take_line(&mut self) -> Line {
        self.count += 1;
        Line { number: self.count, text: std::mem::take(&mut self.arriving) }
    }
}

/// Decodes a chunk of input to UTF-8. An empty chunk marks the end of the input.
fn decode(decoder: &mut Decoder, mut bytes: &[u8]) -> Vec<u8> {
    let (mut decoded, mut buffer, is_last) = (Vec::new(), [0; 4096], bytes.is_empty());
    loop {
        let (result, read, written) = decoder.decode_to_utf8_without_replacement(bytes, &mut buffer, is_last);
        decoded.extend_from_slice(&buffer[..written]);
        bytes = &bytes[read..];
        match result {
            DecoderResult::InputEmpty => return decoded,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => decoded.push(MALFORMED),
        }
    }
}
