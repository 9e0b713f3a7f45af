//! Plain data: settings, arguments, results and errors. Nothing here touches a browser.

mod call;
mod config;
mod emulation;
mod error;
mod locator;
mod options;
mod request_filter;
mod results;
mod trail;

pub use call::{AskUser, Call, CallLog, DEFAULT_TIMEOUT, MAX_TIMEOUT, Progress, fallback_dir};
pub(crate) use config::Login;
pub use config::{Backends, CaptureMode, Config, CookieConfig, DialogPolicy, Guards, HandOffConfig, Outbound};
pub use emulation::{Aspect, Emulated, Emulation};
pub(crate) use emulation::{Conditions, Device, unknown_timezone};
pub use error::{Code, Error, Failure, Result};
pub(crate) use error::{domain_blocked, session_lost, tab_gone};
pub use locator::{Locator, Spot};
pub use options::{
    Ask, Audit, Button, Click, CookieSource, DragTo, ElementState, FieldValue, Find, ImageFormat, LoadState, Paper,
    Pdf, Place, Read, SaveAs, Screenshot, Scroll, Snapshot, Source, Start, Wait,
};
pub(crate) use request_filter::Wanted;
pub use request_filter::{RequestFilter, StatusFilter};
pub use results::{
    AdjustedField, Asked, Audited, Console, ConsoleMessage, CookieProfile, CookiesImported, Dialog, Download,
    Evaluated, Extension, Found, HandOffState, HandOffStatus, HarSaved, HarStatus, HeapClass, HeapSaved, HeapSummary,
    Image, InvalidField, Issue, Level, LoggedRequest, Match, NewTab, Offset, Outcome, PdfSaved, Pick, RequestDetail,
    RequestId, Requests, SavedFile, Scrolled, State, StateSaved, Status, StorageImported, StoredContext, TabId,
    TabInfo, Tabs, TextPage, TraceSaved, TraceSummary, VideoSaved,
};
pub use trail::{Named, Trail};
