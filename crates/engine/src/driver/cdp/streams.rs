//! Large results that the browser hands over piece by piece.

use async_trait::async_trait;
use base64::{Engine, engine::general_purpose::STANDARD};
use tabwire_cdp_wire::{
    client::{Connection, SessionId},
    protocol::io,
};

use super::failures::failure;
use crate::{
    driver::traits::Body,
    types::{Code, Error, Result},
};

const CHUNK_BYTES: i64 = 1 << 20;

/// Reads a protocol `IO` stream. Dropping it closes the stream, which frees the data in the browser.
pub(crate) struct Stream {
    connection: Connection,
    session: SessionId,
    handle: String,
    has_ended: bool,
}

impl Stream {
    pub(crate) fn new(connection: &Connection, session: SessionId, handle: String) -> Self {
        Self { connection: connection.clone(), session, handle, has_ended: false }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        drop(self.connection.send(Some(&self.session), &io::Close::new(&self.handle)));
    }
}

#[async_trait]
impl Body for Stream {
    async fn chunk(&mut self) -> Result<Option<Vec<u8>>> {
        if self.has_ended {
            return Ok(None);
        }
        let read = self.connection.send(Some(&self.session), &io::Read::new(&self.handle).size(CHUNK_BYTES));
        let read = read.await.map_err(failure::<io::Read>)?;
        self.has_ended = read.eof;
        match read.base64_encoded {
            Some(true) => {
                STANDARD.decode(read.data).map(Some).map_err(|why| Error::new(Code::Internal, why.to_string()))
            }
            _ => Ok(Some(read.data.into_bytes())),
        }
    }
}
