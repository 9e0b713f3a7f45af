//! Plain data: settings, arguments, results and errors. Nothing here touches a browser.

mod call;
mod collect;
mod config;
mod emulation;
mod error;
mod expect;
mod locator;
mod mock;
mod options;
mod page_tool;
mod person;
mod request_filter;
mod results;
mod site_data;
mod trail;

pub(crate) use call::RESULT_BYTES;
pub use call::{Call, CallLog, DEFAULT_TIMEOUT, LONG_TIMEOUT, MAX_TIMEOUT, Progress, fallback_dir};
pub(crate) use collect::Record;
pub use collect::{Collect, Collected, More, Stop, Table};
pub(crate) use config::Login;
pub use config::{
    Backends, CaptureMode, Config, CookieConfig, DialogPolicy, Guards, HandOffConfig, Outbound, SiteConsent,
};
pub use emulation::{Aspect, Emulated, Emulation};
pub(crate) use emulation::{Conditions, Device, unknown_timezone};
pub use error::{Code, Error, Failure, Result};
pub(crate) use error::{domain_blocked, session_lost, tab_gone};
pub use expect::{Expect, ExpectedState};
pub use locator::{Locator, Spot};
pub use mock::Mock;
pub use options::{
    Ask, Audit, Button, Click, CookieSource, DragTo, ElementState, FieldValue, Find, ImageFormat, LoadState, Paper,
    Pdf, Place, Read, SaveAs, Screenshot, Scroll, Snapshot, Source, Start, Wait,
};
pub use page_tool::PageTool;
pub(crate) use person::LIVE_VIEW_PATH;
pub use person::{AskConsent, AskUser, Consent, ConsentQuestion, Notify};
pub(crate) use request_filter::Wanted;
pub use request_filter::{RequestFilter, StatusFilter};
pub use results::{
    AdjustedField, Asked, Audited, Console, ConsoleMessage, CookieProfile, CookiesImported, Dialog, Download,
    Evaluated, Extension, Found, HandOffState, HandOffStatus, HarSaved, HarStatus, HeapClass, HeapSaved, HeapSummary,
    Image, InvalidField, Issue, Level, LoggedRequest, Match, NewTab, Offset, Outcome, PdfSaved, Pick, RequestBodies,
    RequestDetail, RequestId, Requests, SavedFile, Scrolled, State, StateSaved, Status, StorageImported, StoredContext,
    TabId, TabInfo, Tabs, TextPage, TraceSaved, TraceSummary, VideoSaved,
};
pub use site_data::{SiteItem, StorageArea};
pub use trail::{Named, Trail};
