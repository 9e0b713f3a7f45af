//! Classifies failed commands: either the target, frame or node has gone, or there is a real error to report.

use tabwire_cdp_wire::{Command, client::CallError, codec::EncodeError};

use crate::types::{Code, Error, Result, session_lost};

pub(crate) const METHOD_NOT_FOUND: i64 = -32601;

/// Lower-case fragments of the errors which mean that a target, frame, execution context, object or node has gone.
/// Chromium uses one error code for nearly everything, so only the message tells these apart.
const GONE: [&str; 22] = [
    "target navigated or closed",
    "target closed",
    "target crashed",
    "no target with given id",
    "not attached to an active page",
    "no frame for given id",
    "no frame with given id",
    "frame with the given id",
    "frame does not have a document",
    "could not create isolated world",
    "cannot find context",
    "cannot find default execution context",
    "uniquecontextid not found",
    "execution context was destroyed",
    "execution was terminated",
    "promise was collected",
    "could not find object with given id",
    "should belong to the same javascript world",
    "node with given id",
    "no node found",
    "node is detached",
    "document is not available",
];

pub(crate) fn is_gone(error: &CallError) -> bool {
    match error {
        CallError::Remote { message, .. } => {
            let message = message.to_lowercase();
            GONE.iter().any(|words| message.contains(words))
        }
        error => *error == CallError::Detached,
    }
}

pub(crate) fn failure<C: Command>(error: CallError) -> Error {
    tracing::debug!(method = C::METHOD, %error, "a command failed");
    let explained = match &error {
        CallError::Closed | CallError::NotSent => session_lost(),
        error if is_gone(error) => {
            Error::new(Code::FrameUnavailable, format!("the tab or frame went away during the call: {error}"))
        }
        CallError::TimedOut => Error::new(Code::Timeout, format!("the browser did not answer {}", C::METHOD)),
        CallError::Encode(error @ EncodeError::TooLarge) => Error::new(Code::LimitExceeded, error.to_string()),
        CallError::Remote { code: METHOD_NOT_FOUND, message } => {
            Error::new(Code::Unsupported, format!("the browser lacks {}: {message}", C::METHOD))
                .hint("use a current Chrome, Chromium, Edge or Brave")
        }
        error => Error::new(Code::Internal, format!("{}: {error}", C::METHOD)),
    };
    explained.caused_by(error)
}

/// Turns a command's reply into `None` if the target, document or node that the command names has gone.
pub(crate) fn unless_gone<C: Command>(reply: Result<C::Reply, CallError>) -> Result<Option<C::Reply>> {
    match reply {
        Ok(reply) => Ok(Some(reply)),
        Err(error) if is_gone(&error) => {
            tracing::debug!(method = C::METHOD, %error, "the subject of a command has gone");
            Ok(None)
        }
        Err(error) => Err(failure::<C>(error)),
    }
}
