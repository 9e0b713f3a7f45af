//! The three kinds of recording, and how each is saved without a stop.

use std::path::PathBuf;

use tabwire_policy::Folders;

use super::handle::Browser;
use crate::{
    driver::cdp::Cdp,
    files::Destination,
    types::{Call, Code, MAX_TIMEOUT, Result, SaveAs},
};

#[derive(Clone, Copy)]
pub(crate) enum RecordingKind {
    Har,
    Trace,
    Video,
}

impl RecordingKind {
    pub(crate) const ALL: [Self; 3] = [Self::Har, Self::Trace, Self::Video];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Har => "HAR recording",
            Self::Trace => "trace",
            Self::Video => "video",
        }
    }

    pub(crate) fn is_in(self, browser: &Browser) -> bool {
        browser.driver.devtools().is_ok_and(match self {
            Self::Har => Cdp::has_har,
            Self::Trace => Cdp::has_trace,
            Self::Video => Cdp::has_video,
        })
    }

    /// The folders of the call that started it.
    async fn folders(self, cdp: &Cdp) -> Option<Folders> {
        match self {
            Self::Har => cdp.har_folders(),
            Self::Trace => cdp.trace_folders().await,
            Self::Video => cdp.video_folders(),
        }
    }

    async fn save(self, cdp: &Cdp, save: &SaveAs, call: &Call) -> Result<PathBuf> {
        Ok(match self {
            Self::Har => cdp.save_recording(Destination::check(&call.folders, save)?, call).await?.path,
            Self::Trace => cdp.save_trace(save, call).await?.file.path,
            Self::Video => cdp.save_video(save, call).await?.file.path,
        })
    }

    /// Saves it as a stop without arguments would, and says where it went or why it is lost.
    pub(crate) async fn save_unasked(self, browser: &Browser) -> Option<String> {
        let cdp = browser.driver.devtools().ok()?;
        let call = Call::new(self.folders(cdp).await?).timeout(MAX_TIMEOUT);
        let mut saved = call.bound(self.save(cdp, &SaveAs::default(), &call)).await;
        if saved.as_ref().is_err_and(|error| error.code != Code::Timeout) && self.is_in(browser) {
            // The path that its start named may have been taken or removed since.
            let free_name = SaveAs { path: Some(call.folders.output_dir().join("")), mkdir: true, overwrite: false };
            saved = call.bound(self.save(cdp, &free_name, &call)).await;
        }
        Some(match (saved, self) {
            (Ok(path), Self::Video) => format!("the video was saved to {}", path.display()),
            (Ok(path), _) => format!("the {} was saved to {}, with any credentials in it", self.name(), path.display()),
            (Err(error), _) => format!("the {} could not be saved: {}", self.name(), error.message),
        })
    }
}

pub(crate) fn has_any(browser: &Browser) -> bool {
    RecordingKind::ALL.iter().any(|kind| kind.is_in(browser))
}
