//! The servers that publish Chrome for Testing, or a mirror with the same layout.

use std::{collections::HashMap, io::Write, time::Duration};

use reqwest::{Client, Response, redirect};
use serde::Deserialize;
use url::Url;

use super::InstallError;
use crate::{
    browser::launch::{installed::Version, options::Channel},
    http::{self, HttpError},
};

const INDEX: &str = "https://googlechromelabs.github.io/chrome-for-testing";
const ARCHIVES: &str = "https://storage.googleapis.com/chrome-for-testing-public";
const VERSIONS_FILE: &str = "last-known-good-versions.json";
const MAX_INDEX_BYTES: usize = 1 << 20;
const MAX_ARCHIVE_BYTES: u64 = 2 << 30;
const STALL_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct Versions {
    channels: HashMap<String, Release>,
}

#[derive(Deserialize)]
struct Release {
    version: String,
}

pub(super) struct Mirror {
    index: Url,
    archives: Url,
    client: Client,
}

impl Mirror {
    pub(super) fn new(mirror: Option<&str>) -> Result<Self, InstallError> {
        // Require a secure connection, because the download will be executed and has no checksum or signature.
        let is_safe = |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && http::is_loopback(url));
        let base = |usual| Url::parse(mirror.unwrap_or(usual)).ok().filter(is_safe).ok_or(InstallError::Mirror);
        let (index, archives) = (base(INDEX)?, base(ARCHIVES)?);
        let is_local = http::is_loopback(&archives);
        let redirects = redirect::Policy::custom(move |hop| {
            let stays_safe = hop.url().scheme() == "https" || (is_local && is_safe(hop.url()));
            if stays_safe && hop.previous().len() <= 5 { hop.follow() } else { hop.stop() }
        });
        let client = http::client_builder(&archives)
            .and_then(|builder| Ok(builder.redirect(redirects).read_timeout(STALL_TIMEOUT).build()?));
        Ok(Self { index, archives, client: client.map_err(|error| InstallError::Download(error.to_string()))? })
    }

    pub(super) async fn newest(&self, channel: Channel) -> Result<Version, InstallError> {
        let response = self.get(&self.index, VERSIONS_FILE).await?;
        let body = http::read_bounded(response, MAX_INDEX_BYTES).await.map_err(|error| failed(VERSIONS_FILE, error))?;
        let channels = serde_json::from_slice::<Versions>(&body).map(|all| all.channels).unwrap_or_default();
        let release = channels.iter().find(|(name, _)| name.parse() == Ok(channel));
        let version = release.and_then(|(_, release)| Version::parse(&release.version));
        version.ok_or_else(|| failed(VERSIONS_FILE, format!("it names no {channel} version")))
    }

    pub(super) async fn download(
        &self,
        version: Version,
        platform: &str,
        file: &mut impl Write,
        mut advance: impl FnMut(u64, Option<u64>),
    ) -> Result<(), InstallError> {
        let path = format!("{version}/{platform}/chrome-{platform}.zip");
        let mut response = self.get(&self.archives, &path).await?;
        let (mut received, total) = (0, response.content_length());
        while let Some(chunk) = response.chunk().await.map_err(|error| failed(&path, HttpError::from(error)))? {
            received += chunk.len() as u64;
            if received > MAX_ARCHIVE_BYTES {
                return Err(failed(&path, "it is larger than 2 GiB"));
            }
            file.write_all(&chunk)?;
            advance(received, total);
        }
        Ok(())
    }

    async fn get(&self, base: &Url, path: &str) -> Result<Response, InstallError> {
        let mut url = base.clone();
        url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
        let response = self.client.get(url).send().await.map_err(|error| failed(path, HttpError::from(error)))?;
        match response.status() {
            status if status.is_success() => Ok(response),
            status => Err(failed(path, format!("the server answered HTTP {}", status.as_u16()))),
        }
    }
}

fn failed(file: &str, problem: impl std::fmt::Display) -> InstallError {
    InstallError::Download(format!("could not get {file}: {problem}"))
}
