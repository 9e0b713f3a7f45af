//! Live browser sessions, and the verbs that act on pages.
//!
//! A [`Session`] owns one browser. Each verb takes a [`Call`], which carries its deadline, and returns what happened.
//! The engine never replays input, never reports a success that it did not see, and enforces the session's fence and
//! the call's folders itself.
//!
//! There are three layers: `driver` has the primitives of a back end, `page` has the verbs, written once, and
//! `session` has the browser's life and its tabs.

mod artifacts;
mod driver;
mod files;
mod input;
mod network;
mod page;
mod secrets;
mod session;
mod text;
mod types;

pub use session::{
    ai::{Acting, AiAnswer, Consulted, Finding, ReplySchema, Step},
    lifecycle::Session,
    sequence::Mark,
};
pub use tabwire_cookies as logins;
#[doc(no_inline)]
pub use tabwire_providers::{BrowserProvider, Endpoint};
#[doc(no_inline)]
pub use tabwire_targeting::{Classifier, Purpose, ask};
pub use types::{
    AdjustedField, Ask, AskUser, Asked, Aspect, Audit, Audited, Backends, Button, Call, CallLog, CaptureMode, Click,
    Code, Config, Console, ConsoleMessage, CookieConfig, CookieProfile, CookieSource, CookiesImported, DEFAULT_TIMEOUT,
    Dialog, DialogPolicy, Download, DragTo, ElementState, Emulated, Emulation, Error, Evaluated, Extension, Failure,
    FieldValue, Find, Found, Guards, HandOffConfig, HandOffState, HandOffStatus, HarSaved, HarStatus, HeapClass,
    HeapSaved, HeapSummary, Image, ImageFormat, InvalidField, Issue, Level, LoadState, Locator, LoggedRequest,
    MAX_TIMEOUT, Match, Named, NewTab, Offset, Outbound, Outcome, Paper, Pdf, PdfSaved, Pick, Place, Progress, Read,
    RequestDetail, RequestFilter, RequestId, Requests, Result, SaveAs, SavedFile, Screenshot, Scroll, Scrolled,
    Snapshot, Source, Spot, Start, State, StateSaved, Status, StatusFilter, StorageImported, StoredContext, TabId,
    TabInfo, Tabs, TextPage, TraceSaved, TraceSummary, Trail, VideoSaved, Wait, fallback_dir,
};
