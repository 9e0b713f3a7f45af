//! What only some drivers can do. A driver offers each trait through an accessor of `Driver`.

use std::{any::Any, path::Path, sync::Arc};

use async_trait::async_trait;
use tabwire_cookies::{Cookie, LocalStorage};
use tabwire_har::Exchange;
use tabwire_policy::Folders;

use crate::{
    artifacts::video::Ffmpeg,
    files::{Destination, Part},
    types::{
        Call, Code, Emulation, Error, Extension, HarSaved, HarStatus, Mock, Result, SaveAs, TabId, TabInfo, TraceSaved,
        VideoSaved,
    },
};
use tabwire_cookies::Secret;

/// The request log and the HAR recording.
#[async_trait]
pub(crate) trait Network: Any + Send + Sync {
    /// The requests that the log still has, oldest first, and how many older ones it has dropped.
    fn logged_requests(&self) -> (Vec<Arc<Exchange>>, usize);
    /// The body of an exchange's response, if the browser still has it. `false` goes with one that is not text.
    async fn response_body(&self, exchange: &Exchange) -> Option<(String, bool)>;

    async fn start_har(&self, call: &Call) -> Result<HarStatus>;
    /// Writes the HAR file. The recording ends only when the file is in place, so it continues after any failure.
    async fn save_har(&self, destination: Destination, call: &Call) -> Result<HarSaved>;
    fn har_status(&self) -> Option<HarStatus>;
    fn has_har(&self) -> bool;
    fn har_folders(&self) -> Option<Folders>;
    /// Takes over the recording of a browser that has ended. False if there is none, or this browser cannot record it.
    fn continue_har_of(&self, ended: &dyn Network) -> bool;
}

/// Changes what pages get: answers in place of servers, and scripts before their own.
#[async_trait]
pub(crate) trait Overrides: Send + Sync {
    fn mocks(&self) -> Vec<Mock>;

    /// Changes the list of mocks, and has them take effect.
    async fn change_mocks(&self, change: &(dyn for<'m> Fn(&'m mut Vec<Mock>) + Sync)) -> Result<()>;

    /// Adds a script for every later document. Returns how many there are.
    async fn add_init_script(&self, source: &str) -> Result<usize>;

    async fn clear_init_scripts(&self);
}

/// Calls the tools that pages offer through WebMCP.
#[async_trait]
pub(crate) trait ToolCaller: Send + Sync {
    /// Starts a call, and returns its id. The answer arrives in the tab's state.
    async fn invoke_tool(&self, tab: TabId, frame: &str, name: &str, input: &serde_json::Value) -> Result<String>;

    fn cancel_tool(&self, tab: TabId, frame: &str, invocation: &str);
}

/// Reads and writes the browser's cookies.
#[async_trait]
pub(crate) trait CookieJar: Send + Sync {
    async fn cookies(&self) -> Result<Vec<Cookie>>;
    /// Sets the cookies, and returns those that the browser really has afterwards. The browser silently drops some
    /// cookies and evicts others to make room.
    async fn set_cookies<'c>(&self, cookies: &'c [Cookie]) -> Result<Vec<&'c Cookie>>;
    fn may_have_signed_in(&self) -> bool;
}

/// Reaches the local storage of any origin.
#[async_trait]
pub(crate) trait WebStorage: Send + Sync {
    /// The origins that our tabs have visited, and those for which storage was imported.
    fn storage_origins(&self) -> Vec<String>;
    /// Whether our tabs have shown more origins than are remembered.
    fn has_more_storage_origins(&self) -> bool;
    async fn open_storage_tab(&self) -> Result<Box<dyn StorageTab + '_>>;
}

/// A hidden tab that visits origins for their local storage. It closes when it is dropped.
#[async_trait]
pub(crate) trait StorageTab: Send {
    /// `None` if the browser does not show this origin, or keeps no storage for it.
    async fn read(&mut self, origin: &str) -> Result<Option<LocalStorage>>;
    /// Stores the items, and returns how many of them the browser has afterwards. The origin's other items are kept.
    async fn write(&mut self, storage: &LocalStorage) -> Result<usize>;
    /// The IndexedDB of the origin that was last read. Databases that do not fit in `max_chars` are left out.
    async fn read_databases(&mut self, max_chars: usize) -> Result<Databases>;
    /// Adds records to an origin's IndexedDB, and removes none.
    async fn write_databases(&mut self, origin: &str, json: &Secret) -> Result<Databases>;
}

/// What was read from an origin's IndexedDB, or written to it.
#[derive(serde::Deserialize)]
pub(crate) struct Databases {
    /// The list `indexedDB` of a `storageState`, if any database was read.
    pub json: Option<String>,
    pub records: usize,
    pub skipped: usize,
}

/// Makes a tab pretend to be another device, place or network.
#[async_trait]
pub(crate) trait Emulator: Send + Sync {
    /// Applies `wanted` to the tab. If the browser refuses any part, the tab's earlier emulation is restored.
    async fn emulate(&self, tab: TabId, wanted: &Emulation) -> Result<()>;
    /// Checks that the browser accepts the emulation from the settings. It is called once, with the browser's first
    /// tab.
    async fn confirm_emulation(&self, tab: TabId) -> Result<()>;
}

/// Records a performance trace.
#[async_trait]
pub(crate) trait Tracer: Send + Sync {
    async fn start_trace(&self, tab: TabId, save: SaveAs, folders: Folders) -> Result<()>;
    /// Stops the trace and writes it. If only the writing fails, the trace is kept so that the call can be repeated.
    async fn save_trace(&self, save: &SaveAs, call: &Call) -> Result<TraceSaved>;
    fn has_trace(&self) -> bool;
    async fn trace_folders(&self) -> Option<Folders>;
    /// Discards a trace whose tab or connection has ended. Returns true if there was such a trace.
    fn forget_lost_trace(&self) -> bool;
}

/// Records a video of a tab.
#[async_trait]
pub(crate) trait Screencast: Send + Sync {
    async fn start_video(&self, tab: TabId, ffmpeg: Ffmpeg, save: SaveAs, folders: Folders) -> Result<()>;
    /// Encodes and writes the video. The frames are kept until the file is in place, even if their tab or browser has
    /// ended.
    async fn save_video(&self, save: &SaveAs, call: &Call) -> Result<VideoSaved>;
    /// Ends the video at this moment. It is called when the browser has ended, so that the time until `record_stop` is
    /// not part of the video.
    fn end_video(&self);
    fn has_video(&self) -> bool;
    fn video_folders(&self) -> Option<Folders>;
    /// Keeps a background tab rendering at full speed. Chromium draws a covered tab only once a second unless it is
    /// being captured, so this starts a one-pixel screencast that skips its frames.
    fn keep_drawing(&self, tab: TabId);
}

/// Takes heap snapshots.
#[async_trait]
pub(crate) trait HeapProfiler: Send + Sync {
    async fn write_heap(&self, tab: TabId, part: Part) -> Result<Part>;
}

/// Loads unpacked extensions.
#[async_trait]
pub(crate) trait Extensions: Send + Sync {
    async fn list_extensions(&self) -> Result<Vec<Extension>>;
    /// Loads the extension in `folder`, and returns its id.
    async fn load_extension(&self, folder: &Path) -> Result<String>;
    async fn remove_extension(&self, id: &str) -> Result<()>;
}

/// The tabs that a person has open in an attached browser.
#[async_trait]
pub(crate) trait UserTabs: Send + Sync {
    /// The user tabs that no call has used yet. Listing them does not attach to them.
    async fn list_user_tabs(&self) -> Result<Vec<TabInfo>>;
    /// The target id and URL of a user tab that `list_user_tabs` has returned.
    async fn find_user_tab(&self, tab: TabId) -> Result<(String, String)>;
    /// Attaches to a user tab and adds it to the browser state.
    async fn adopt_user_tab(&self, target: &str) -> Result<()>;
}

/// Replaces the frozen renderer process of a tab with a new one.
#[async_trait]
pub(crate) trait TabReplacer: Send + Sync {
    /// The tab keeps its id, its emulation and its video. Its history and session storage go with the old target.
    async fn replace_target(&self, tab: TabId) -> Result<()>;
}

pub(crate) fn no_har() -> Error {
    Error::new(Code::InvalidArguments, "no recording is running").hint("har_start begins one")
}

pub(crate) fn no_trace() -> Error {
    Error::new(Code::InvalidArguments, "no trace is running").hint("trace_start begins one")
}

pub(crate) fn trace_lost() -> Error {
    let why = "the browser holds a trace until it is stopped, and the tab, the browser or the link to it ended first";
    Error::new(Code::TabNotFound, format!("the trace was lost: {why}")).hint("trace_start begins another")
}

pub(crate) fn no_video() -> Error {
    Error::new(Code::InvalidArguments, "no video is being recorded").hint("record_start begins one")
}
