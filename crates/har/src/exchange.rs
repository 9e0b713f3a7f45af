//! The exchanges that a `Fold` produces, and how bodies are added to them.

use base64::{Engine, engine::general_purpose::STANDARD};
use tabwire_cdp_wire::{
    SessionId,
    protocol::network::{GetRequestPostData, GetRequestPostDataReply, GetResponseBody, GetResponseBodyReply},
};

use crate::{Entry, Request};

/// The longest body that an entry holds. A binary body counts as its base64.
pub const MAX_BODY_CHARS: usize = 5_000_000;
/// No body of more bytes can fit in [`MAX_BODY_CHARS`], so the browser need not keep one.
pub const MAX_BODY_BYTES: i64 = 4 * MAX_BODY_CHARS as i64;

pub(crate) const TOO_LONG: &str = "the body is longer than 5,000,000 characters";
pub(crate) const NOT_GIVEN: &str = "the browser did not give the body";
const FILES_LEFT_OUT: &str = "the browser left out the uploaded files";
/// What an empty body takes in chunked encoding.
const LAST_CHUNK_BYTES: i64 = 5;
const BASE64: Option<&str> = Some("base64");

/// What an event brought about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Step {
    /// A request has a body that its event left out. Send `command` at once: a redirect discards the body.
    AskForPostData {
        /// The [`Exchange::number`] that the reply is for.
        number: u64,
        /// Where to send the command.
        session: SessionId,
        /// The command.
        command: GetRequestPostData,
    },
    /// The fold will learn no more about this exchange.
    Ended(Box<Exchange>),
}

/// How far an exchange has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// It is still under way.
    Open,
    /// Its document or its session went away before the request ended.
    Abandoned,
    /// It finished, failed or was redirected.
    Ended,
}

/// One request, or one hop of a request that was redirected.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exchange {
    /// Counts from 1, in the order in which the exchanges began.
    pub number: u64,
    /// How far it has come.
    pub progress: Progress,
    /// Its entry. Bodies that have not been added are marked as omitted.
    pub entry: Entry,
    /// If the response has a body worth asking for: where to send which command.
    pub ask_for_body: Option<(SessionId, GetResponseBody)>,
}

impl Exchange {
    /// Adds the reply to [`ask_for_body`](Self::ask_for_body), unless it is too long.
    pub fn add_body(&mut self, reply: GetResponseBodyReply) {
        let (transferred, content) = (self.entry.response.body_size, &mut self.entry.response.content);
        // For a body that went into a blob or straight through a service worker, Chromium can answer with an empty one.
        if reply.body.is_empty() && (content.size > 0 || transferred > LAST_CHUNK_BYTES) {
            return;
        }
        if content.size == 0 {
            let digits = reply.body.trim_end_matches('=').len();
            content.size = if reply.base64_encoded { digits * 3 / 4 } else { reply.body.len() } as i64;
        }
        content.omission = is_too_long(&reply.body).then_some(TOO_LONG);
        if content.omission.is_none() {
            content.encoding = BASE64.filter(|_| reply.base64_encoded);
            content.text = Some(reply.body);
        }
    }

    /// Adds the reply to [`Step::AskForPostData`], unless it is too long.
    pub fn add_post_data(&mut self, reply: GetRequestPostDataReply) {
        let text = reply.post_data;
        let bytes = if reply.base64_encoded { STANDARD.decode(text).ok() } else { Some(text.into_bytes()) };
        if let Some(bytes) = bytes {
            fill_post_data(&mut self.entry.request, bytes);
        }
    }
}

pub(crate) fn fill_post_data(request: &mut Request, bytes: Vec<u8>) {
    let Some(post) = &mut request.post_data else { return };
    let length = bytes.len() as i64;
    request.body_size = request.body_size.max(length);
    let (text, encoding) = match String::from_utf8(bytes) {
        Ok(text) => (text, None),
        Err(binary) => (STANDARD.encode(binary.as_bytes()), BASE64),
    };
    if is_too_long(&text) {
        post.omission = Some(TOO_LONG);
    } else {
        (post.text, post.encoding) = (text, encoding);
        post.omission = (length < request.body_size).then_some(FILES_LEFT_OUT);
    }
}

fn is_too_long(text: &str) -> bool {
    text.len() > MAX_BODY_CHARS && text.chars().count() > MAX_BODY_CHARS
}
