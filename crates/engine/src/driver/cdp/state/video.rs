//! The video that is being recorded.

use std::sync::Arc;

use parking_lot::Mutex;
use tabwire_cdp_wire::protocol::page;
use tabwire_policy::Folders;

use crate::{
    artifacts::video::{Ffmpeg, Reel},
    types::{SaveAs, TabId},
};

const JPEG_QUALITY: i64 = 85;

#[derive(Default)]
pub(crate) struct Camera(pub(crate) Mutex<Option<Arc<Film>>>);

pub(crate) struct Film {
    pub(crate) tab: TabId,
    pub(crate) reel: Reel,
    pub(crate) ffmpeg: Ffmpeg,
    pub(crate) save: SaveAs,
    pub(crate) folders: Folders,
}

impl Film {
    pub(crate) fn start(&self) -> page::StartScreencast {
        let (width, height) = self.reel.size;
        let command = page::StartScreencast::new().format(page::StartScreencastFormat::Jpeg).quality(JPEG_QUALITY);
        command.max_width(width.into()).max_height(height.into())
    }
}
