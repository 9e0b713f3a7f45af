//! The verbs that measure or film a tab.

use std::io::Seek;

use crate::{
    artifacts::{heap, video::Ffmpeg},
    files::Destination,
    page::Page,
    types::{Code, Error, HeapSaved, Result, SaveAs},
};

impl Page<'_> {
    pub(crate) async fn trace_start(&self, save: SaveAs) -> Result<()> {
        self.observe(self.driver.devtools()?.start_trace(self.tab, save, self.call.folders.clone())).await
    }

    pub(crate) async fn record_start(&self, ffmpeg: Ffmpeg, save: SaveAs) -> Result<()> {
        self.observe(self.driver.devtools()?.start_video(self.tab, ffmpeg, save, self.call.folders.clone())).await
    }

    pub(crate) async fn heap_snapshot(&self, destination: Destination) -> Result<HeapSaved> {
        let (cdp, masks) = (self.driver.devtools()?, self.redactor());
        self.observe(async {
            self.await_commit().await?;
            self.call.waiting_for("the heap snapshot");
            let mut part = cdp.write_heap(self.tab, destination.begin_private()?).await?;
            let read = tokio::task::spawn_blocking(move || {
                let summary = part.file().rewind().ok().and_then(|()| heap::summarise(part.file(), &masks));
                (part, summary)
            });
            let (part, summary) = read.await.map_err(|error| Error::new(Code::Internal, error.to_string()))?;
            Ok(HeapSaved { file: part.save("page.heapsnapshot")?, summary })
        })
        .await
    }
}
