//! Live browser sessions, and the verbs that act on pages.
//!
//! A [`Session`] owns one browser. Each verb takes a [`Call`], which carries its deadline, and returns what happened.
//! The engine never replays input, never reports a success that it did not see, and enforces the session's fence and
//! the call's folders itself.
//!
//! There are three layers: `driver` has the primitives of a back end, `page` has the verbs, written once, and
//! `session` has the browser's life and its tabs.

mod call;
mod config;
mod debugging;
mod driver;
mod emulation;
mod error;
mod files;
mod guard;
mod keys;
mod outbound;
mod page;
mod report;
mod request;
mod session;
mod trail;

pub use call::{AskUser, Call, CallLog, DEFAULT_TIMEOUT, MAX_TIMEOUT, Progress};
pub use config::{CaptureMode, Config, DialogPolicy};
pub use debugging::*;
pub use emulation::{Aspect, Emulated, Emulation};
pub use error::{Code, Error, Failure, Result};
pub use files::fallback_dir;
pub use guard::*;
pub use outbound::Outbound;
pub use page::{Ask, Asked};
pub use report::*;
pub use request::*;
pub use session::ai::{Acting, AiAnswer, Consulted, Finding, ReplySchema, Step};
pub use session::{Mark, Session};
pub use session::{backends::*, cookies::*, handoff::*, service::*, traffic::*};
#[doc(no_inline)]
pub use tabwire_providers::{BrowserProvider, Endpoint};
#[doc(no_inline)]
pub use tabwire_targeting::{Classifier, Purpose, ask};
pub use trail::{Named, Trail};
