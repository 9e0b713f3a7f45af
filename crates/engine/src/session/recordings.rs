//! What becomes of a HAR recording, a trace and a video when their browser ends.

use std::sync::Arc;

use futures::future::join_all;

use super::{
    browser::{BROWSER_TIMEOUT, Browser, RecordingKind, has_any},
    lifecycle::Session,
};
use crate::driver::capabilities::trace_lost;

impl Session {
    /// The running or ended browser that holds a recording of this kind.
    pub(crate) async fn browser_with(&self, kind: RecordingKind) -> Option<Arc<Browser>> {
        let running = self.linked().await;
        running.iter().chain(&self.lifecycle.lock().ended).find(|browser| kind.is_in(browser)).cloned()
    }

    /// Saves every recording, and says what became of each.
    pub(crate) async fn save_recordings(&self) -> Vec<String> {
        let running = self.linked().await.filter(|browser| has_any(browser));
        if let Some(browser) = &running
            && !browser.answers(None, BROWSER_TIMEOUT * 5).await
        {
            // The browser is frozen. Shutting it down lets the data on disk be saved without waiting for replies.
            browser.driver.shut_down().await;
        }
        let mut browsers = std::mem::take(&mut self.lifecycle.lock().ended);
        browsers.extend(running);
        let all: Vec<_> = browsers
            .iter()
            .flat_map(|browser| RecordingKind::ALL.map(|kind| Box::pin(kind.save_unasked(browser))))
            .collect();
        join_all(all).await.into_iter().flatten().collect()
    }

    /// Keeps the recordings of a browser that has ended by itself and is about to be replaced, so that they can still
    /// be saved.
    pub(crate) fn keep_recordings_of(&self, browser: &Arc<Browser>) {
        if let Ok(screencast) = browser.driver.screencast() {
            screencast.end_video();
        }
        let lost_trace = browser.driver.tracer().is_ok_and(|tracer| tracer.forget_lost_trace());
        self.add_notes(lost_trace.then(|| trace_lost().message.clone()));
        self.lifecycle.lock().ended.extend(has_any(browser).then(|| Arc::clone(browser)));
    }

    /// Continues a HAR recording in the new browser, if that browser can record. Other recordings are kept for their
    /// stop actions.
    pub(crate) fn pass_recordings_to(&self, successor: &Browser) {
        let ended = std::mem::take(&mut self.lifecycle.lock().ended);
        for earlier in ended {
            if let (Ok(from), Ok(to)) = (earlier.driver.network(), successor.driver.network()) {
                let note = "the HAR recording goes on in the new browser; har_stop saves all of it";
                self.add_notes(to.continue_har_of(from).then(|| note.to_owned()));
            }
            for (kind, stop) in [
                (RecordingKind::Har, "har_stop"),
                (RecordingKind::Trace, "trace_stop"),
                (RecordingKind::Video, "record_stop"),
            ] {
                let note = || format!("the {} ended with the earlier browser; {stop} saves it", kind.name());
                self.add_notes(kind.is_in(&earlier).then(note));
            }
            self.lifecycle.lock().ended.extend(has_any(&earlier).then_some(earlier));
        }
    }
}
