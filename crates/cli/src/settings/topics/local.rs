//! The settings of the local classifier and answerer, whose one model is fetched and loaded on first use.

use std::{
    io::{self, Write},
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use indicatif::{ProgressBar, ProgressStyle};
use tabwire_providers::{DownloadProgress, MiniLm};
use tabwire_targeting::{Local, ask::LocalAnswerer};
use tabwire_tools::{Config, Progress};

use crate::output::MODEL;

#[derive(Clone, Debug, Default)]
pub(crate) struct LocalModel {
    pub(crate) folder: Option<PathBuf>,
    pub(crate) lexical_only: bool,
}

impl LocalModel {
    pub(crate) fn model(&self) -> Option<MiniLm> {
        (!self.lexical_only).then(|| self.folder.as_ref().map_or_else(MiniLm::from_hub, MiniLm::from_folder))
    }

    pub(crate) fn install(&self, config: &mut Config) {
        let bar = Mutex::new(None);
        let show = move |progress: DownloadProgress<'_>| {
            MODEL.send_replace(Some(Progress::new(progress.received, Some(progress.total))));
            draw(&mut bar.lock().unwrap_or_else(PoisonError::into_inner), progress);
        };
        // Without an embedding model, keep the default classifier and answerer, which match by words alone.
        let Some(model) = self.model().map(|model| Arc::new(model.on_progress(show))) else { return };
        config.classifier = Arc::new(Local::with_embedder(Arc::clone(&model)));
        config.answerer = Arc::new(LocalAnswerer::with_embedder(model));
    }
}

/// Announces each file's download on standard error, and shows a progress bar if that is a terminal.
fn draw(bar: &mut Option<ProgressBar>, progress: DownloadProgress<'_>) {
    let shown = bar.get_or_insert_with(|| {
        let _ = writeln!(io::stderr(), "tabwire: downloading {} of the embedding model", progress.file);
        let style = ProgressStyle::with_template("{bar:40} {bytes} of {total_bytes}, {eta} left");
        ProgressBar::new(progress.total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
    });
    shown.set_position(progress.received);
    if let Some(bar) = bar.take_if(|_| progress.ended) {
        bar.finish_and_clear();
    }
}
