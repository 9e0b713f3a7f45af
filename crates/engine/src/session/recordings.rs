//! What becomes of a HAR recording, a trace and a video when their browser ends.

use std::{path::PathBuf, sync::Arc};

use futures::future::join_all;
use tabwire_policy::Folders;

use super::{BROWSER_PATIENCE, Browser, Session};
use crate::{
    Call, Code, MAX_TIMEOUT, Result, SaveAs,
    driver::cdp::{Cdp, tracer},
    files::Destination,
};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Har,
    Trace,
    Video,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Har, Self::Trace, Self::Video];

    fn name(self) -> &'static str {
        match self {
            Self::Har => "HAR recording",
            Self::Trace => "trace",
            Self::Video => "video",
        }
    }

    fn is_in(self, browser: &Browser) -> bool {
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
    async fn save_unasked(self, browser: &Browser) -> Option<String> {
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

pub(super) fn has_any(browser: &Browser) -> bool {
    Kind::ALL.iter().any(|kind| kind.is_in(browser))
}

impl Session {
    /// The browser, running or ended, that a stop finds this kind of recording in.
    pub(super) async fn browser_with(&self, kind: Kind) -> Option<Arc<Browser>> {
        let running = self.linked().await;
        running.iter().chain(&self.life.lock().ended).find(|browser| kind.is_in(browser)).cloned()
    }

    /// Saves every recording, and says what became of each.
    pub(super) async fn save_recordings(&self) -> Vec<String> {
        let running = self.linked().await.filter(|browser| has_any(browser));
        if let Some(browser) = &running
            && !browser.answers(None, BROWSER_PATIENCE * 5).await
        {
            // What is on disk can then be saved without waiting for a frozen browser.
            browser.driver.shut_down().await;
        }
        let mut browsers = std::mem::take(&mut self.life.lock().ended);
        browsers.extend(running);
        let all: Vec<_> =
            browsers.iter().flat_map(|browser| Kind::ALL.map(|kind| Box::pin(kind.save_unasked(browser)))).collect();
        join_all(all).await.into_iter().flatten().collect()
    }

    /// For a browser that has ended by itself, and is about to be replaced.
    pub(super) fn keep_recordings_of(&self, browser: &Arc<Browser>) {
        let Ok(cdp) = browser.driver.devtools() else { return };
        cdp.end_video();
        self.add_notes(cdp.forget_lost_trace().then(|| tracer::lost().message.clone()));
        self.life.lock().ended.extend(has_any(browser).then(|| Arc::clone(browser)));
    }

    /// A HAR recording goes on in the new browser, if that can record. All else stays ready for its stop.
    pub(super) fn pass_recordings_to(&self, successor: &Browser) {
        let ended = std::mem::take(&mut self.life.lock().ended);
        for earlier in ended {
            if let (Ok(from), Ok(to)) = (earlier.driver.devtools(), successor.driver.devtools()) {
                let note = "the HAR recording goes on in the new browser; har_stop saves all of it";
                self.add_notes(to.continue_recording_of(from).then(|| note.to_owned()));
            }
            for (kind, stop) in [(Kind::Har, "har_stop"), (Kind::Trace, "trace_stop"), (Kind::Video, "record_stop")] {
                let note = || format!("the {} ended with the earlier browser; {stop} saves it", kind.name());
                self.add_notes(kind.is_in(&earlier).then(note));
            }
            self.life.lock().ended.extend(has_any(&earlier).then_some(earlier));
        }
    }
}
