//! Commands on the session's WebDriver BiDi socket. BiDi supplies the events that classic WebDriver lacks, while
//! navigation, scripts and input still use classic WebDriver.

use std::collections::HashMap;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{mpsc::UnboundedSender, oneshot};

use crate::types::Result;

type Reply = Result<Value, String>;

#[derive(Serialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub(super) enum Command<'a> {
    #[serde(rename = "session.subscribe")]
    Subscribe { events: &'a [&'a str] },
    #[serde(rename = "script.addPreloadScript")]
    Preload { function_declaration: &'a str },
    #[serde(rename = "browsingContext.setViewport")]
    SetViewport { user_contexts: [&'a str; 1], viewport: Size, device_pixel_ratio: u8 },
    #[serde(rename = "browsingContext.captureScreenshot")]
    Screenshot {
        context: &'a str,
        origin: &'a str,
        format: Encoding,
        #[serde(skip_serializing_if = "Option::is_none")]
        clip: Option<Clip>,
    },
    #[serde(rename = "browsingContext.print")]
    Print { context: &'a str, background: bool, orientation: &'a str, page: Sheet, page_ranges: Vec<&'a str> },
    #[serde(rename = "browsingContext.handleUserPrompt")]
    AnswerPrompt { context: &'a str, accept: bool },
    #[serde(rename = "browsingContext.close")]
    Close { context: &'a str },
    #[serde(rename = "script.evaluate")]
    Evaluate { expression: &'a str, target: Target<'a>, await_promise: bool },
    #[serde(rename = "network.addIntercept")]
    Intercept { phases: [&'a str; 1] },
    #[serde(rename = "network.continueRequest")]
    Pass { request: &'a str },
    #[serde(rename = "network.failRequest")]
    Refuse { request: &'a str },
    #[serde(rename = "network.continueWithAuth")]
    AnswerChallenge {
        request: &'a str,
        action: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        credentials: Option<Credentials>,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "password")]
pub(super) struct Credentials {
    pub username: String,
    pub password: String,
}

#[derive(Serialize)]
pub(super) struct Target<'a> {
    pub context: &'a str,
}

#[derive(Serialize)]
pub(super) struct Size {
    pub width: u32,
    pub height: u32,
}

/// A paper size in centimetres.
#[derive(Serialize)]
pub(super) struct Sheet {
    pub width: f64,
    pub height: f64,
}

#[derive(Serialize)]
pub(super) struct Encoding {
    #[serde(rename = "type")]
    pub mime_type: &'static str,
    pub quality: f64,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "box")]
pub(super) struct Clip {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Serialize)]
struct Numbered<'a> {
    id: u64,
    #[serde(flatten)]
    command: Command<'a>,
}

#[derive(Deserialize)]
struct Message {
    id: Option<u64>,
    result: Option<Value>,
    message: Option<String>,
    method: Option<String>,
    #[serde(default)]
    params: Value,
}

#[derive(Default)]
pub(super) struct Bidi(Mutex<State>);

#[derive(Default)]
struct State {
    /// The sender of outgoing messages. It is `None` if the session has no socket or the socket has closed.
    outgoing: Option<UnboundedSender<String>>,
    last_id: u64,
    waiting: HashMap<u64, oneshot::Sender<Reply>>,
}

/// Replaces escaped surrogates with U+FFFD. A page's text may contain an unpaired surrogate, which is valid in JSON but
/// not in a Rust string.
fn without_surrogates(text: &str) -> String {
    let mut pieces = text.split("\\ud");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |repaired, piece| match piece.split_at_checked(3) {
        Some((digits, rest)) if u16::from_str_radix(digits, 16).is_ok_and(|low| low >= 0x800) => {
            repaired + "\\ufffd" + rest
        }
        _ => repaired + "\\ud" + piece,
    })
}

impl Bidi {
    pub(super) fn new(outgoing: Option<UnboundedSender<String>>) -> Self {
        Self(Mutex::new(State { outgoing, ..State::default() }))
    }

    pub(super) fn is_open(&self) -> bool {
        self.0.lock().outgoing.is_some()
    }

    pub(super) fn close(&self) {
        *self.0.lock() = State::default();
    }

    /// The command goes out at once, whether or not its reply is awaited.
    pub(super) fn send(&self, command: Command<'_>) -> impl Future<Output = Reply> + use<> {
        let (sender, reply) = oneshot::channel();
        let state = &mut *self.0.lock();
        state.last_id += 1;
        state.waiting.retain(|_, caller| !caller.is_closed());
        if let (Some(outgoing), Ok(text)) =
            (&state.outgoing, serde_json::to_string(&Numbered { id: state.last_id, command }))
            && outgoing.send(text).is_ok()
        {
            state.waiting.insert(state.last_id, sender);
        }
        async { reply.await.unwrap_or_else(|_| Err("the BiDi socket is closed".to_owned())) }
    }

    /// Hands a reply to its caller. An event is returned, as its name and parameters.
    pub(super) fn receive(&self, text: &str) -> Option<(String, Value)> {
        let message: Message =
            serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_surrogates(text))).ok()?;
        let Some(id) = message.id else { return Some((message.method?, message.params)) };
        let caller = self.0.lock().waiting.remove(&id)?;
        let _ = caller.send(message.result.ok_or_else(|| message.message.unwrap_or_default()));
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_with_half_a_surrogate_pair_is_not_lost() {
        let (method, params) =
            Bidi::default().receive(r#"{"method":"log.entryAdded","params":"a\ud83db\ud55c"}"#).unwrap();
        assert_eq!((&*method, params), ("log.entryAdded", "a\u{fffd}b한".into()));
    }
}
