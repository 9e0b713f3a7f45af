//! What calls return. Each type serializes to the fields of its action's result.

mod artifacts;
mod cookies;
mod page;
mod status;
mod traffic;

pub use artifacts::{
    Audited, Extension, HeapClass, HeapSaved, HeapSummary, Issue, PdfSaved, SavedFile, TraceSaved, TraceSummary,
    VideoSaved,
};
pub use cookies::{CookieProfile, CookiesImported, StateSaved, StorageImported};
pub use page::{
    AdjustedField, Asked, Console, ConsoleMessage, Dialog, Download, Evaluated, Found, Image, InvalidField, Level,
    Match, NewTab, Offset, Outcome, Pick, Scrolled, TextPage,
};
pub use status::{HandOffState, HandOffStatus, State, Status, StoredContext, TabId, TabInfo, Tabs};
pub use traffic::{HarSaved, HarStatus, LoggedRequest, RequestBodies, RequestDetail, RequestId, Requests};
