//! all-MiniLM-L6-v2, run in this process.

mod encoder;
mod hub;
#[cfg(test)]
mod tests;

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock, mpsc},
    time::{Duration, Instant},
};

use tabwire_targeting::{EmbedError, Embedder, Embedding};

use encoder::Encoder;
use hub::{Hub, HubFile};

pub use hub::DownloadProgress;

const NAME: &str = "all-MiniLM-L6-v2";
/// How long a failure to load is remembered, so that an offline machine does not try again on every call.
const RETRY_AFTER: Duration = Duration::from_secs(600);
// Pinned, since the ranker's weights were fitted to these vectors.
const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
const COMMIT: &str = "751bff37182d3f1213fa05d7196b954e230abad9";

const TOKENIZER: HubFile<'static> = HubFile {
    repository: REPOSITORY,
    commit: COMMIT,
    path: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};

const WEIGHTS: HubFile<'static> = HubFile {
    repository: REPOSITORY,
    commit: COMMIT,
    path: "onnx/model.onnx",
    bytes: 90_387_606,
    sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
};

type OnProgress = Arc<dyn Fn(DownloadProgress<'_>) + Send + Sync>;

type Job = (Vec<String>, mpsc::Sender<Result<Vec<Embedding>, EmbedError>>);

#[derive(Clone)]
enum ModelSource {
    Hub(Hub),
    Folder(PathBuf),
}

/// The sentence model all-MiniLM-L6-v2 as an [`Embedder`]. Nothing is fetched or loaded before its first use.
///
/// It has no cache of its own: see [`CachedEmbedder`](tabwire_targeting::CachedEmbedder).
pub struct MiniLm {
    source: ModelSource,
    on_progress: OnProgress,
    /// One thread owns the model, since the tokenizer cannot be shared. It ends when this sender is dropped.
    worker: OnceLock<mpsc::Sender<Job>>,
}

impl MiniLm {
    /// The model from the Hugging Face hub's cache, downloaded (91 MB) if it is not there.
    ///
    /// `HF_HUB_CACHE`, `HF_HOME`, `XDG_CACHE_HOME`, `HF_ENDPOINT` and `HF_HUB_OFFLINE` are honoured.
    pub fn from_hub() -> Self {
        Self::new(ModelSource::Hub(Hub::from_variables(|name| std::env::var_os(name))))
    }

    /// The model from a folder that holds `tokenizer.json`, and `model.onnx` or `onnx/model.onnx`.
    pub fn from_folder(folder: impl Into<PathBuf>) -> Self {
        Self::new(ModelSource::Folder(folder.into()))
    }

    /// Calls `report` as a download advances, on another thread.
    pub fn on_progress(self, report: impl Fn(DownloadProgress<'_>) + Send + Sync + 'static) -> Self {
        Self { on_progress: Arc::new(report), ..self }
    }

    /// Whether its first use would have to fetch a file.
    pub fn needs_download(&self) -> bool {
        matches!(&self.source, ModelSource::Hub(hub) if !(hub.has(&TOKENIZER) && hub.has(&WEIGHTS)))
    }

    fn new(source: ModelSource) -> Self {
        Self { source, on_progress: Arc::new(|_| ()), worker: OnceLock::new() }
    }

    fn start(&self) -> mpsc::Sender<Job> {
        let (sender, jobs) = mpsc::channel();
        let (source, on_progress) = (self.source.clone(), self.on_progress.clone());
        // If the thread cannot be spawned, the receiver is dropped, and `embed` reports the error.
        let _ = std::thread::Builder::new().name("embedder".into()).spawn(move || serve(&source, &on_progress, jobs));
        sender
    }
}

impl std::fmt::Debug for MiniLm {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("MiniLm").finish_non_exhaustive()
    }
}

impl Embedder for MiniLm {
    fn name(&self) -> &str {
        NAME
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>, EmbedError> {
        let (reply, answer) = mpsc::channel();
        let texts = texts.iter().map(|text| text.to_string()).collect();
        let _ = self.worker.get_or_init(|| self.start()).send((texts, reply));
        answer.recv().unwrap_or_else(|_| Err(EmbedError::Failed("its thread has ended".into())))
    }
}

fn serve(source: &ModelSource, on_progress: &OnProgress, jobs: mpsc::Receiver<Job>) {
    let mut encoder = load(source, on_progress);
    let mut tried = Instant::now();
    for (texts, reply) in jobs {
        if encoder.is_err() && tried.elapsed() > RETRY_AFTER {
            encoder = load(source, on_progress);
            tried = Instant::now();
        }
        let _ = reply.send(encoder.as_ref().map_err(Clone::clone).and_then(|encoder| encoder.encode(&texts)));
    }
}

fn load(source: &ModelSource, on_progress: &OnProgress) -> Result<Encoder, EmbedError> {
    match source {
        ModelSource::Hub(hub) => {
            let fetch = |file| {
                let fetched = hub.fetch(file, &**on_progress);
                fetched.map_err(|error| EmbedError::Unavailable(format!("{NAME} could not be fetched: {error}")))
            };
            Encoder::load(&fetch(&TOKENIZER)?, &fetch(&WEIGHTS)?)
        }
        ModelSource::Folder(folder) => {
            let weights = Some(folder.join(WEIGHTS.path)).filter(|path| path.is_file());
            Encoder::load(&folder.join(TOKENIZER.path), &weights.unwrap_or_else(|| folder.join("model.onnx")))
        }
    }
}
