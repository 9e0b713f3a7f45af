//! The screencast: it films one tab, and keeps covered tabs drawing.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use tabwire_cdp_wire::{
    client::{Connection, SessionId},
    protocol::page,
};
use tabwire_policy::Folders;
use tabwire_providers::Tenancy;

use crate::{
    artifacts::video::{Container, Ffmpeg, FrameStore},
    driver::{
        capabilities::{Screencast, no_video},
        cdp::{
            client::{Cdp, Shared},
            state::VideoRecording,
        },
        traits::{Driver, Shot},
    },
    files::Destination,
    types::{Call, Code, Error, ImageFormat, Result, SaveAs, SavedFile, TabId, VideoSaved},
};

const LAST_PICTURE_TIMEOUT: Duration = Duration::from_secs(2);

impl Shared {
    fn recording(&self) -> Option<Arc<VideoRecording>> {
        self.video.0.lock().clone()
    }

    /// Stores a screencast frame and then acknowledges it. The browser waits for the acknowledgement before it sends
    /// more, so a slow disk cannot make frames pile up in memory.
    pub(crate) fn keep_picture(&self, connection: &Connection, session: SessionId, picture: page::ScreencastFrame) {
        let tab = self.routes.lock().tab_of(&session);
        let Some(recording) = self.recording().filter(|recording| Some(recording.tab) == tab) else { return };
        let (connection, at) = (connection.clone(), Instant::now());
        tokio::task::spawn_blocking(move || match recording.frames.add(&picture.data, at) {
            true => drop(connection.send(Some(&session), &page::ScreencastFrameAck::new(picture.session_id))),
            false => drop(connection.send(Some(&session), &page::StopScreencast::new())),
        });
    }

    /// Restarts the screencast after a reconnect, if `tab` is the tab being recorded.
    pub(crate) fn resume_screencast(&self, connection: &Connection, session: &SessionId, tab: TabId) {
        if let Some(recording) = self.recording().filter(|recording| recording.tab == tab) {
            drop(connection.send(Some(session), &recording.start()));
        }
    }
}

impl Cdp {
    /// Sets whether the tab has the one-pixel screencast of `keep_drawing`, and returns the previous value.
    fn set_kept_drawing(&self, tab: TabId, is_kept: bool) -> bool {
        let mut routes = self.shared.routes.lock();
        routes.tabs.get_mut(&tab).is_some_and(|route| std::mem::replace(&mut route.is_kept_drawing, is_kept))
    }

    /// Takes a screenshot for the first or last frame of a video. The screencast sends nothing for a static page, and
    /// may lag behind a page that has just changed.
    async fn picture(&self, tab: TabId) -> Result<Vec<u8>> {
        self.take_screenshot(tab, &Shot { area: None, beyond_viewport: false, format: ImageFormat::Jpeg }).await
    }
}

#[async_trait]
impl Screencast for Cdp {
    async fn start_video(&self, tab: TabId, ffmpeg: Ffmpeg, save: SaveAs, folders: Folders) -> Result<()> {
        let (window, first) = futures::try_join!(self.window(tab), self.picture(tab))?;
        let frames = FrameStore::new((window.size.0 as u32, window.size.1 as u32))?;
        if !frames.add(&first, Instant::now()) {
            return Err(Error::new(Code::FileError, "cannot write in the temporary folder")
                .hint("ask the user to check the disk"));
        }
        let recording = Arc::new(VideoRecording { tab, frames, ffmpeg, save, folders });
        if !Arc::ptr_eq(self.shared.video.0.lock().get_or_insert_with(|| Arc::clone(&recording)), &recording) {
            return Err(Error::new(Code::InvalidArguments, "a video has been started and not saved")
                .hint("record_stop saves it"));
        }
        if self.set_kept_drawing(tab, false) {
            self.tell_tab(tab, &page::StopScreencast::new());
        }
        self.ask_tab(tab, &recording.start()).await.map(drop).inspect_err(|_| *self.shared.video.0.lock() = None)
    }

    async fn save_video(&self, save: &SaveAs, call: &Call) -> Result<VideoSaved> {
        let recording = self.shared.recording().ok_or_else(no_video)?;
        let destination = Destination::check(&call.folders, &save.or(&recording.save))?;
        let container = Container::of(&destination)?;
        if let Ok(Ok(last)) = tokio::time::timeout(LAST_PICTURE_TIMEOUT, self.picture(recording.tab)).await {
            recording.frames.add(&last, Instant::now());
        }
        recording.frames.end(Instant::now());
        self.tell_tab(recording.tab, &page::StopScreencast::new());

        call.waiting_for("ffmpeg to make the video");
        let video = recording.frames.encode(&recording.ffmpeg, container).await?;
        let bytes = video.file.metadata().map_or(0, |file| file.len());
        let path = destination.adopt(video.file.to_path_buf(), container.usual_name().to_owned()).await?;
        self.shared.video.0.lock().take_if(|current| Arc::ptr_eq(current, &recording));
        Ok(VideoSaved {
            file: SavedFile { path, bytes },
            duration_ms: video.duration.as_millis() as u64,
            frames: video.frames,
            truncated: video.is_truncated,
        })
    }

    fn end_video(&self) {
        self.shared.recording().inspect(|recording| recording.frames.end(Instant::now()));
    }

    fn has_video(&self) -> bool {
        self.shared.recording().is_some()
    }

    fn video_folders(&self) -> Option<Folders> {
        self.shared.recording().map(|recording| recording.folders.clone())
    }

    fn keep_drawing(&self, tab: TabId) {
        let is_shared = matches!(self.capabilities().tenancy, Tenancy::Tabs | Tenancy::Guest);
        let may_be_covered = {
            let state = self.shared.state.lock();
            state.tabs.get(&tab).is_some_and(|tab| !tab.is_user_tab) && (is_shared || state.tabs.len() > 1)
        };
        let is_filmed = || self.shared.recording().is_some_and(|recording| recording.tab == tab);
        if may_be_covered && !is_filmed() && !self.set_kept_drawing(tab, true) {
            let unseen = page::StartScreencast::new().max_width(1).max_height(1).every_nth_frame(i32::MAX.into());
            self.tell_tab(tab, &unseen);
        }
    }
}
