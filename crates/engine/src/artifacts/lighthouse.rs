//! Has Lighthouse score an address. It needs a debugging port, so it gets a browser of its own, under the same guards.

use std::{collections::BTreeMap, path::Path, time::Duration};

use serde::Deserialize;
use tabwire_providers::{Launched, ProviderError};
use url::Url;

use super::programs;
use crate::{
    network::guard::RequestGuard,
    types::{Code, Config, Error, Result},
};

const PORT_TIMEOUT: Duration = Duration::from_secs(30);
const PORT_POLL: Duration = Duration::from_millis(20);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    categories: BTreeMap<String, Category>,
    runtime_error: Option<RuntimeError>,
}

#[derive(Deserialize)]
struct Category {
    score: Option<f64>,
}

#[derive(Deserialize)]
struct RuntimeError {
    code: String,
}

/// A Lighthouse that is installed.
pub(crate) struct Lighthouse(std::path::PathBuf);

fn cannot(why: impl std::fmt::Display) -> Error {
    Error::new(Code::Unsupported, format!("Lighthouse gave no scores: {why}")).hint("audit with lighthouse false")
}

impl Lighthouse {
    pub(crate) fn find(config: &Config) -> Result<Self> {
        programs::find("lighthouse", config.lighthouse_path.as_deref()).map(Self).ok_or_else(|| {
            cannot("it is not installed")
                .hint("ask the user to run npm install -g lighthouse, or to set --lighthouse-path")
        })
    }

    /// Returns the score of each Lighthouse category. `config` must contain the current fence. No error quotes the
    /// page.
    pub(crate) async fn score(&self, url: &str, mut config: Config) -> Result<BTreeMap<String, u8>> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| cannot("it takes only http and https pages"))?;
        config.launch.headless = true;
        let guard = RequestGuard::without_interception(&config).await?;
        let guard = guard.ok_or_else(|| cannot("the guards cannot be enforced in its browser"))?;
        let mut options = config.launch;
        options.args.extend(guard.launch_args());
        options.args.push("--remote-debugging-port=0".to_owned());
        options.args.extend(config.outbound.ignore_certificate_errors.then(|| "--ignore-certificate-errors".into()));
        let Launched { transport, process, .. } =
            tabwire_providers::launch(&options).await.map_err(ProviderError::from)?;
        let scores = self.run(&url, process.profile_dir()).await;
        drop(transport);
        process.shutdown().await;
        scores
    }

    async fn run(&self, url: &Url, profile: &Path) -> Result<BTreeMap<String, u8>> {
        let port = tokio::time::timeout(PORT_TIMEOUT, debugging_port(profile)).await;
        let port = port.map_err(|_| cannot("its browser did not start"))?;
        let mut command = programs::command(&self.0);
        command.args([url.as_str(), "--hostname=127.0.0.1", &format!("--port={port}")]);
        command.args(["--output=json", "--quiet", "--no-enable-error-reporting", "--disable-full-page-screenshot"]);
        let output = command.output().await.map_err(|error| cannot(format_args!("it does not run: {error}")))?;
        let report: Report = serde_json::from_slice(&output.stdout).map_err(|_| {
            tracing::warn!(complaint = programs::complaint(&output), "Lighthouse failed");
            cannot(format_args!("it wrote no report ({})", output.status))
        })?;
        if let Some(RuntimeError { code }) = report.runtime_error {
            return Err(cannot(format_args!("it reports {code}")));
        }
        let percent = |(name, category): (String, Category)| Some((name, (category.score? * 100.0).round() as u8));
        Ok(report.categories.into_iter().filter_map(percent).collect())
    }
}

/// Waits for the browser's debugging port, which it writes as the first line of `DevToolsActivePort` once it listens.
async fn debugging_port(profile: &Path) -> u16 {
    loop {
        let text = tokio::fs::read_to_string(profile.join("DevToolsActivePort")).await.unwrap_or_default();
        if let Some(port) = text.split_once('\n').and_then(|(port, _)| port.trim().parse().ok()) {
            return port;
        }
        tokio::time::sleep(PORT_POLL).await;
    }
}
