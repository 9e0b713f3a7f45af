//! Fetches files from the Hugging Face hub into the cache that its other clients use.

use std::{
    ffi::OsString,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use ring::digest;
use url::Url;

use crate::http::{self, HttpError};

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
/// The timeout is short, so that a machine whose firewall drops packets soon falls back to matching by words.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
const STALL_TIMEOUT: Duration = Duration::from_secs(20);

/// How far a model's download has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DownloadProgress<'a> {
    /// The file's path within the model.
    pub file: &'a str,
    /// The bytes that have arrived.
    pub received: u64,
    /// The file's size.
    pub total: u64,
    /// This is the last report on the file, whether or not all of it came.
    pub ended: bool,
}

/// One version of one file.
pub(super) struct HubFile<'a> {
    pub repository: &'a str,
    pub commit: &'a str,
    pub path: &'a str,
    pub bytes: u64,
    pub sha256: &'a str,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum HubError {
    #[error("it is not in the cache, and HF_HUB_OFFLINE is set")]
    Offline,
    #[error("there is no home folder for the cache; set HF_HOME")]
    NoCache,
    #[error("HF_ENDPOINT is not a URL")]
    Endpoint,
    #[error("the hub answered HTTP {0}")]
    Status(u16),
    #[error("what came is not the expected file")]
    Mismatch,
    #[error(transparent)]
    Http(#[from] HttpError),
    #[error("the cache could not be written: {0}")]
    Cache(#[from] std::io::Error),
}

#[derive(Clone, Debug)]
pub(super) struct Hub {
    pub cache: Option<PathBuf>,
    pub endpoint: String,
    pub offline: bool,
}

impl Hub {
    pub(super) fn from_variables(variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let path = |name: &str| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let text = |name: &str| variable(name)?.into_string().ok().filter(|value| !value.is_empty());
        let caches = || path("XDG_CACHE_HOME").or_else(|| Some(path("HOME").or(path("USERPROFILE"))?.join(".cache")));
        let home = || path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
        let is_true = |value: String| matches!(value.to_lowercase().as_str(), "1" | "true" | "yes" | "on");
        Self {
            cache: path("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub"))),
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_ENDPOINT.into()),
            offline: text("HF_HUB_OFFLINE").is_some_and(is_true),
        }
    }

    /// The model's folder in the cache, and the file's place in it.
    fn places(&self, file: &HubFile<'_>) -> Option<(PathBuf, PathBuf)> {
        let model = self.cache.as_ref()?.join(format!("models--{}", file.repository.replace('/', "--")));
        let place = model.join("snapshots").join(file.commit).join(file.path);
        Some((model, place))
    }

    pub(super) fn has(&self, file: &HubFile<'_>) -> bool {
        self.places(file).is_some_and(|(_, place)| place.metadata().is_ok_and(|found| found.len() == file.bytes))
    }

    /// The file's place in the cache, after downloading it if need be. Blocks, and must not run inside a runtime.
    pub(super) fn fetch(&self, file: &HubFile<'_>, report: &dyn Fn(DownloadProgress<'_>)) -> Result<PathBuf, HubError> {
        let (model, place) = self.places(file).ok_or(HubError::NoCache)?;
        if self.has(file) {
            return Ok(place);
        }
        if self.offline {
            return Err(HubError::Offline);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let mut progress = DownloadProgress { file: file.path, received: 0, total: file.bytes, ended: false };
        let outcome = runtime.block_on(self.download(file, &model, &place, |received| {
            progress.received = received;
            report(progress);
        }));
        // Dropping the runtime would wait for a name lookup that hangs.
        runtime.shutdown_background();
        if progress.received > 0 {
            report(DownloadProgress { ended: true, ..progress });
        }
        outcome.map(|()| place)
    }

    async fn download(
        &self,
        file: &HubFile<'_>,
        model: &Path,
        place: &Path,
        mut advance: impl FnMut(u64),
    ) -> Result<(), HubError> {
        let HubFile { repository, commit, path, .. } = file;
        let url = format!("{}/{repository}/resolve/{commit}/{path}", self.endpoint.trim_end_matches('/'));
        let url = Url::parse(&url).map_err(|_| HubError::Endpoint)?;
        let client = http::client_builder(&url)?.redirect(reqwest::redirect::Policy::limited(5));
        let client = client.connect_timeout(CONNECT_TIMEOUT).read_timeout(STALL_TIMEOUT).build();
        let mut response = client.map_err(HttpError::from)?.get(url).send().await.map_err(HttpError::from)?;
        if !response.status().is_success() {
            return Err(HubError::Status(response.status().as_u16()));
        }

        // Written aside and renamed, so that no reader and no later run ever sees a part of the file.
        let blobs = model.join("blobs");
        std::fs::create_dir_all(&blobs)?;
        let mut partial = tempfile::Builder::new().suffix(".incomplete").make_in(&blobs, |path| {
            // Unlike a temporary file's, these permissions let others who share the cache read it.
            std::fs::File::create_new(path)
        })?;
        let (mut hash, mut received) = (digest::Context::new(&digest::SHA256), 0);
        while let Some(chunk) = response.chunk().await.map_err(HttpError::from)? {
            received += chunk.len() as u64;
            if received > file.bytes {
                return Err(HubError::Mismatch);
            }
            hash.update(&chunk);
            partial.write_all(&chunk)?;
            advance(received);
        }
        if hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>() != file.sha256 {
            return Err(HubError::Mismatch);
        }
        partial.as_file().sync_all()?;
        std::fs::create_dir_all(place.parent().unwrap_or(model))?;
        partial.persist(place).map_err(|failure| failure.error)?;
        Ok(())
    }
}
