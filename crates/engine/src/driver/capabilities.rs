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
        Call, Code, Emulation, Error, Extension, HarSaved, HarStatus, Result, SaveAs, TabId, TabInfo, TraceSaved,
        VideoSaved,
    },
};

/// The request log and the HAR recording.
#[async_trait]
pub(crate) trait Network: Any + Send + Sync {
    /// The requests that the log still has, oldest first, and how many older ones it has dropped.
    fn logged_requests(&self) -> (Vec<Arc<Exchange>>, usize);
    async fn start_har(&self, call: &Call) -> Result<HarStatus>;
    /// Ends the recording only once its file is in place, so that after any failure it goes on.
    async fn save_har(&self, destination: Destination, call: &Call) -> Result<HarSaved>;
    fn har_status(&self) -> Option<HarStatus>;
    fn has_har(&self) -> bool;
    fn har_folders(&self) -> Option<Folders>;
    /// Takes over the recording of a browser that has ended. False if there is none, or this browser cannot record it.
    fn continue_har_of(&self, ended: &dyn Network) -> bool;
}

/// Reads and writes the browser's cookies.
#[async_trait]
pub(crate) trait CookieJar: Send + Sync {
    async fn cookies(&self) -> Result<Vec<Cookie>>;
    /// Gives those that the browser has afterwards. It drops some without a word, and evicts others to make room.
    async fn set_cookies<'c>(&self, cookies: &'c [Cookie]) -> Result<Vec<&'c Cookie>>;
    fn may_have_signed_in(&self) -> bool;
}

/// Reaches the local storage of any origin.
#[async_trait]
pub(crate) trait WebStorage: Send + Sync {
    /// Those that our tabs have shown, and those that storage was imported for.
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
    /// Gives the number of these items that the browser has afterwards. Other items stay.
    async fn write(&mut self, storage: &LocalStorage) -> Result<usize>;
}

/// Makes a tab pretend to be another device, place or network.
#[async_trait]
pub(crate) trait Emulator: Send + Sync {
    /// If the browser refuses a part, the tab stays as it was.
    async fn emulate(&self, tab: TabId, wanted: &Emulation) -> Result<()>;
    /// Fails if the first tab of a browser could not be given what the settings say.
    async fn confirm_emulation(&self, tab: TabId) -> Result<()>;
}

/// Records a performance trace.
#[async_trait]
pub(crate) trait Tracer: Send + Sync {
    async fn start_trace(&self, tab: TabId, save: SaveAs, folders: Folders) -> Result<()>;
    /// Forgets the trace only once its file is in place, or once it is lost.
    async fn save_trace(&self, save: &SaveAs, call: &Call) -> Result<TraceSaved>;
    fn has_trace(&self) -> bool;
    async fn trace_folders(&self) -> Option<Folders>;
    /// True if there was a trace that can no longer be fetched.
    fn forget_lost_trace(&self) -> bool;
}

/// Records a video of a tab.
#[async_trait]
pub(crate) trait Screencast: Send + Sync {
    async fn start_video(&self, tab: TabId, ffmpeg: Ffmpeg, save: SaveAs, folders: Folders) -> Result<()>;
    /// Forgets the pictures only once the file is in place. They outlast their tab and their browser.
    async fn save_video(&self, save: &SaveAs, call: &Call) -> Result<VideoSaved>;
    /// Keeps the time between the end of the browser and the stop out of the video.
    fn end_video(&self);
    fn has_video(&self) -> bool;
    fn video_folders(&self) -> Option<Folders>;
    /// Behind another tab, a page that changes gets one frame a second, unless it is being captured. So one of our
    /// tabs that may be covered is captured, at one pixel and with no picture ever sent.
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
    /// Gives its id.
    async fn load_extension(&self, folder: &Path) -> Result<String>;
    async fn remove_extension(&self, id: &str) -> Result<()>;
}

/// The tabs that a person has open in an attached browser.
#[async_trait]
pub(crate) trait UserTabs: Send + Sync {
    /// A person's own tabs that no call has used. Listing them does not touch them.
    async fn list_user_tabs(&self) -> Result<Vec<TabInfo>>;
    /// The target id and address of a person's tab that has been listed.
    async fn find_user_tab(&self, tab: TabId) -> Result<(String, String)>;
    /// Puts a person's tab on the board.
    async fn adopt_user_tab(&self, target: &str) -> Result<()>;
}

/// Gives a tab whose process is frozen a new one.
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
