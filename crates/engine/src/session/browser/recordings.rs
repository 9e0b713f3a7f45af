//! The three kinds of recording, and how each is saved when the browser closes before its stop action.

use std::path::PathBuf;

use tabwire_policy::Folders;

use super::handle::Browser;
use crate::{
    driver::traits::Driver,
    files::Destination,
    types::{Call, Code, LONG_TIMEOUT, Result, SaveAs},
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
        let driver = &*browser.driver;
        match self {
            Self::Har => driver.network().is_ok_and(|network| network.has_har()),
            Self::Trace => driver.tracer().is_ok_and(|tracer| tracer.has_trace()),
            Self::Video => driver.screencast().is_ok_and(|screencast| screencast.has_video()),
        }
    }

    /// The folders of the call that started it.
    async fn folders(self, driver: &dyn Driver) -> Option<Folders> {
        match self {
            Self::Har => driver.network().ok()?.har_folders(),
            Self::Trace => driver.tracer().ok()?.trace_folders().await,
            Self::Video => driver.screencast().ok()?.video_folders(),
        }
    }

    async fn save(self, driver: &dyn Driver, save: &SaveAs, call: &Call) -> Result<PathBuf> {
        Ok(match self {
            Self::Har => driver.network()?.save_har(Destination::check(&call.folders, save)?, call).await?.path,
            Self::Trace => driver.tracer()?.save_trace(save, call).await?.file.path,
            Self::Video => driver.screencast()?.save_video(save, call).await?.file.path,
        })
    }

    /// Saves the recording as its stop action would without arguments. Returns a note on where it went or why it was
    /// lost.
    pub(crate) async fn save_unasked(self, browser: &Browser) -> Option<String> {
        let driver = &*browser.driver;
        let call = Call::new(self.folders(driver).await?).timeout(LONG_TIMEOUT);
        let mut saved = call.bound(self.save(driver, &SaveAs::default(), &call)).await;
        if saved.as_ref().is_err_and(|error| error.code != Code::Timeout) && self.is_in(browser) {
            // The path given at the start may have been taken or removed since, so try a free name in the output
            // folder.
            let free_name = SaveAs { path: Some(call.folders.output_dir().join("")), mkdir: true, overwrite: false };
            saved = call.bound(self.save(driver, &free_name, &call)).await;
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
