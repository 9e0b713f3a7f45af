//! The actions that profile a tab or record a video of it.

use std::io::Seek;

use crate::{
    artifacts::{heap, video::Ffmpeg},
    files::Destination,
    page::run::Page,
    types::{Code, Error, HeapSaved, Result, SaveAs},
};

pub(crate) async fn trace_start(page: Page<'_>, save: SaveAs) -> Result<()> {
    let page = &page;
    page.observe(page.tab.driver.tracer()?.start_trace(page.tab.id, save, page.tab.call.folders.clone())).await
}

pub(crate) async fn record_start(page: Page<'_>, ffmpeg: Ffmpeg, save: SaveAs) -> Result<()> {
    let page = &page;
    page.observe(page.tab.driver.screencast()?.start_video(page.tab.id, ffmpeg, save, page.tab.call.folders.clone()))
        .await
}

pub(crate) async fn heap_snapshot(page: Page<'_>, destination: Destination) -> Result<HeapSaved> {
    let page = &page;
    let (profiler, masks) = (page.tab.driver.heap_profiler()?, page.tab.redactor());
    page.observe(async {
        page.waiter.await_commit().await?;
        page.tab.call.waiting_for("the heap snapshot");
        let mut part = profiler.write_heap(page.tab.id, destination.begin_private()?).await?;
        let read = tokio::task::spawn_blocking(move || {
            let summary = part.file().rewind().ok().and_then(|()| heap::summarise(part.file(), &masks));
            (part, summary)
        });
        let (part, summary) = read.await.map_err(|error| Error::new(Code::Internal, error.to_string()))?;
        Ok(HeapSaved { file: part.save("page.heapsnapshot")?, summary })
    })
    .await
}
