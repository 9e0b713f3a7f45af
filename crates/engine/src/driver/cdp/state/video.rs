//! The video that is being recorded.

use std::sync::Arc;

use parking_lot::Mutex;
use tabwire_cdp_wire::protocol::page;
use tabwire_policy::Folders;

use crate::{
    artifacts::video::{Ffmpeg, FrameStore},
    types::{SaveAs, TabId},
};

const JPEG_QUALITY: i64 = 85;

#[derive(Default)]
pub(crate) struct VideoSlot(pub(crate) Mutex<Option<Arc<VideoRecording>>>);

pub(crate) struct VideoRecording {
    pub(crate) tab: TabId,
    pub(crate) frames: FrameStore,
    pub(crate) ffmpeg: Ffmpeg,
    pub(crate) save: SaveAs,
    pub(crate) folders: Folders,
}

impl VideoRecording {
    pub(crate) fn start(&self) -> page::StartScreencast {
        let (width, height) = self.frames.size;
        let command = page::StartScreencast::new().format(page::StartScreencastFormat::Jpeg).quality(JPEG_QUALITY);
        command.max_width(width.into()).max_height(height.into())
    }
}
