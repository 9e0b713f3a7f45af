#![doc = include_str!("../README.md")]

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

pub use files::TextFile;
pub use page::capture::PageTree;
#[cfg(feature = "ai")]
#[doc(hidden)]
pub use session::ai::{Acting, ReplySchema};
#[cfg(feature = "ai")]
pub use session::ai::{AiAnswer, Consulted, Finding, Step};
pub use session::lifecycle::Session;
#[doc(hidden)]
pub use session::sequence::Mark;
#[doc(no_inline)]
pub use tabwire_cookies as logins;
#[doc(no_inline)]
pub use tabwire_policy::{Fence, Folders, Redactor, Secrets, Tier};
#[doc(no_inline)]
pub use tabwire_providers::{BrowserProvider, ChatModel, Endpoint, LaunchOptions};
#[doc(no_inline)]
pub use tabwire_snapshot::{NodeId, Role, Tree};
#[doc(no_inline)]
pub use tabwire_targeting::{Classifier, Purpose, ask};
pub use types::{
    AdjustedField, Ask, AskConsent, AskUser, Asked, Aspect, Audit, Audited, Backends, Button, Call, CaptureMode, Click,
    Code, Collect, Collected, Config, Consent, ConsentQuestion, Console, ConsoleMessage, CookieConfig, CookieProfile,
    CookieSource, CookiesImported, DEFAULT_TIMEOUT, Dialog, DialogPolicy, Download, DragTo, ElementState, Emulated,
    Emulation, Error, Evaluated, Expect, ExpectedState, Extension, Failure, FieldValue, Find, Found, Guards,
    HandOffConfig, HandOffState, HandOffStatus, HarSaved, HarStatus, HeapClass, HeapSaved, HeapSummary, Image,
    ImageFormat, InvalidField, Issue, LONG_TIMEOUT, Level, LoadState, Locator, LoggedRequest, MAX_TIMEOUT, Match, Mock,
    More, NewTab, Notify, Offset, Outbound, Outcome, PageTool, Paper, Pdf, PdfSaved, Pick, Place, Progress, Read,
    RequestBodies, RequestDetail, RequestFilter, RequestId, Requests, Result, SaveAs, SavedFile, Screenshot, Scroll,
    Scrolled, SiteConsent, SiteItem, Snapshot, Source, Spot, Start, State, StateSaved, Status, StatusFilter, Stop,
    StorageArea, StorageImported, StoredContext, TabId, TabInfo, Table, Tabs, TextPage, TraceSaved, TraceSummary,
    VideoSaved, Wait,
};
#[doc(hidden)]
pub use types::{CallLog, Named, Trail, fallback_dir};
