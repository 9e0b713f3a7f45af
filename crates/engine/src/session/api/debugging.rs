//! The actions for people who debug their own app.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use crate::{
    artifacts::{
        lighthouse::Lighthouse,
        video::{Container, Ffmpeg},
    },
    driver::capabilities::{no_trace, no_video},
    files::{self, Destination},
    page::actions::{audit, emulate, pdf, profiling},
    secrets::keys,
    session::{browser::RecordingKind, lifecycle::Session, run::Route},
    types::{
        Aspect, Audit, Audited, Call, Code, Emulated, Emulation, Error, Extension, HeapSaved, Pdf, PdfSaved, Result,
        SaveAs, TraceSaved, VideoSaved,
    },
};

/// The most issues of one kind that a result lists. A saved file may list more.
const MAX_LISTED: usize = 20;

/// Amends the error of a failed `trace_stop` or `record_stop` to say that the recording is kept, if `is_kept`.
fn kept(mut error: Error, is_kept: bool, what: &str) -> Error {
    if is_kept {
        error.message += &format!("; the {what} is kept");
    }
    if matches!(error.code, Code::Timeout | Code::Cancelled) { error.hint("stop it again") } else { error }
}

impl Session {
    /// Changes what a tab pretends to be, in the order given. `reset` first goes back to [`Config::emulation`].
    ///
    /// [`Config::emulation`]: crate::Config::emulation
    pub async fn emulate(&self, reset: bool, changes: &[(Aspect, String)], call: &Call) -> Result<Emulated> {
        for (aspect, value) in changes {
            Emulation::default().set(*aspect, value)?;
            // The value must not contain an API key, because a user agent is sent to every site.
            keys::check_text(&self.common.masks.lock().keys, value)?;
        }
        self.on_page(Route::disturbing(), call, |page| emulate::emulate(page, reset, changes)).await
    }

    /// Prints the page.
    pub async fn pdf(&self, request: &Pdf, call: &Call) -> Result<PdfSaved> {
        let destination = Destination::check(&call.folders, &request.save)?.fitting("page.pdf")?;
        self.on_page(Route::default(), call, |page| pdf::pdf(page, request, destination.clone())).await
    }

    /// Starts a performance trace of a tab. `save` applies unless [`trace_stop`](Self::trace_stop) names a path.
    pub async fn trace_start(&self, save: &SaveAs, call: &Call) -> Result<()> {
        let save = Destination::check(&call.folders, save)?.fitting("trace.json")?.for_later(save);
        self.on_page(Route::default(), call, |page| profiling::trace_start(page, save.clone())).await
    }

    /// Ends the trace and writes it to a file that only its owner can read. If writing fails, it can be called again.
    pub async fn trace_stop(&self, save: &SaveAs, call: &Call) -> Result<TraceSaved> {
        let browser = call.bound(async { self.browser_with(RecordingKind::Trace).await.ok_or_else(no_trace) }).await?;
        let tracer = browser.driver.tracer()?;
        call.bound(tracer.save_trace(save, call)).await.map_err(|error| kept(error, tracer.has_trace(), "trace"))
    }

    /// Writes the JavaScript heap of the tab's process to a file that only its owner can read.
    pub async fn heap_snapshot(&self, save: &SaveAs, call: &Call) -> Result<HeapSaved> {
        let destination = Destination::check(&call.folders, save)?.fitting("page.heapsnapshot")?;
        self.on_page(Route::default().acting(), call, |page| profiling::heap_snapshot(page, destination.clone())).await
    }

    /// Starts a video of a tab. `save` applies unless [`record_stop`](Self::record_stop) names a path.
    pub async fn record_start(&self, save: &SaveAs, call: &Call) -> Result<()> {
        let destination = Destination::check(&call.folders, save)?;
        Container::of(&destination)?;
        call.waiting_for("ffmpeg to answer");
        let (ffmpeg, save) = (call.bound(Ffmpeg::find(self.config())).await?, destination.for_later(save));
        self.on_page(Route::default(), call, |page| profiling::record_start(page, ffmpeg.clone(), save.clone())).await
    }

    /// Ends the video and writes it, even if its tab or browser has ended. After a failure, it can be called again.
    pub async fn record_stop(&self, save: &SaveAs, call: &Call) -> Result<VideoSaved> {
        let browser = call.bound(async { self.browser_with(RecordingKind::Video).await.ok_or_else(no_video) }).await?;
        let screencast = browser.driver.screencast()?;
        call.bound(screencast.save_video(save, call))
            .await
            .map_err(|error| kept(error, screencast.has_video(), "recording"))
    }

    /// What is wrong with the page: its accessibility, its requests and its console.
    pub async fn audit(&self, request: &Audit, call: &Call) -> Result<Audited> {
        let destination = request.save.as_ref().map(|save| Destination::check(&call.folders, save)).transpose()?;
        let destination = destination.map(|it| it.fitting("audit.json")).transpose()?;
        let lighthouse = match request.lighthouse {
            Some(true) => Some(Lighthouse::find(self.config())?),
            Some(false) => None,
            None => Lighthouse::find(self.config()).ok(),
        };
        let found: Result<_> = self.on_page(Route::default(), call, |page| audit::audit(page)).await;
        let (mut audited, url) = found?;
        if let Some(lighthouse) = lighthouse {
            match self.score(&lighthouse, &url, call).await {
                Ok(scores) => audited.lighthouse = scores,
                Err(error) if request.lighthouse.is_some() || error.code == Code::Cancelled => return Err(error),
                Err(error) => audited.notes.push(error.message.clone()),
            }
        }
        if let Some(destination) = destination {
            let json =
                serde_json::to_vec_pretty(&audited).map_err(|why| Error::new(Code::Internal, why.to_string()))?;
            let mut part = destination.begin()?;
            part.write(&json)?;
            audited.file = Some(part.save("audit.json")?);
        }
        let mut listed = HashMap::new();
        audited
            .issues
            .retain(|issue| *listed.entry(issue.kind).and_modify(|count| *count += 1).or_insert(1) <= MAX_LISTED);
        Ok(audited)
    }

    async fn score(&self, lighthouse: &Lighthouse, url: &str, call: &Call) -> Result<BTreeMap<String, u8>> {
        // Lighthouse launches a local browser, which would defeat the user's choice of where requests come from.
        if self.running().is_some_and(|browser| !browser.lease.provider.is_free()) {
            return Err(Error::new(
                Code::Unsupported,
                "Lighthouse gave no scores: it runs only beside a local browser",
            )
            .hint("audit with lighthouse false"));
        }
        let mut config = self.config().clone();
        config.fence = self.lifecycle.lock().fence.clone();
        call.waiting_for("Lighthouse");
        let scored = tokio::time::timeout_at(call.last_moment(), Box::pin(lighthouse.score(url, config)));
        call.bound(async { scored.await.map_err(|_| call.timed_out())? }).await
    }

    /// The unpacked extensions. It starts the browser if need be.
    pub async fn extensions(&self, call: &Call) -> Result<Vec<Extension>> {
        let browser = call.bound(self.browser(call, false)).await?;
        self.on_browser(&browser, call, browser.driver.extensions()?.list_extensions()).await
    }

    /// Loads the unpacked extension in `folder`, or loads it anew, and gives its id. It lasts as long as the browser.
    pub async fn extension_load(&self, folder: &Path, call: &Call) -> Result<String> {
        let (folders, folder) = (call.folders.clone(), folder.to_owned());
        let checked = tokio::task::spawn_blocking(move || files::readable_folder(&folders, &folder, "manifest.json"));
        let folder =
            call.bound(async { checked.await.map_err(|why| Error::new(Code::Internal, why.to_string()))? }).await?;
        let browser = call.bound(self.browser(call, false)).await?;
        self.on_browser(&browser, call, browser.driver.extensions()?.load_extension(&folder)).await
    }

    /// Removes an unpacked extension from the browser. Its folder stays.
    pub async fn extension_remove(&self, id: &str, call: &Call) -> Result<()> {
        let browser = call.bound(self.browser(call, false)).await?;
        self.on_browser(&browser, call, browser.driver.extensions()?.remove_extension(id)).await
    }
}
