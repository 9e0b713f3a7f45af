//! Recording the browser's traffic.

mod masks;
mod requests;

use std::path::PathBuf;

use serde::Serialize;
use tabwire_har::Summary;
use tabwire_providers::Tenancy;

use super::{Session, recordings::Kind};
use crate::{Call, Code, Error, Result, SaveAs, files::Destination};
pub(crate) use requests::failed_requests;
pub use requests::{LoggedRequest, RequestDetail, RequestFilter, RequestId, Requests, StatusFilter};

const MOST_HOSTS: usize = 50;
/// No longer name resolves.
const LONGEST_HOST: usize = 253;

/// A recording that is under way.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HarStatus {
    /// The requests recorded so far.
    pub entries: usize,
}

/// A recording that was written. It holds no header, cookie or body.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HarSaved {
    /// The file.
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
    /// Its entries: one for each request and redirect hop.
    pub entries: usize,
    /// Entries whose request had not ended.
    pub unfinished: usize,
    /// Entries whose request ended with a network error.
    pub failed: usize,
    /// Bodies that are missing or not whole.
    pub bodies_omitted: usize,
    /// The first 50 hosts, in alphabetical order.
    pub hosts: Vec<String>,
    /// The hosts that are not listed.
    pub more_hosts: usize,
}

impl HarStatus {
    pub(crate) fn missing() -> Error {
        Error::new(Code::InvalidArguments, "no recording is running").hint("har_start begins one")
    }
}

impl HarSaved {
    pub(crate) fn new(path: PathBuf, bytes: u64, summary: Summary) -> Self {
        let Summary { entries, unfinished, failed, bodies_omitted, hosts: all, .. } = summary;
        let hosts: Vec<_> = all.iter().filter(|host| host.len() <= LONGEST_HOST).take(MOST_HOSTS).cloned().collect();
        Self { path, bytes, entries, unfinished, failed, bodies_omitted, more_hosts: all.len() - hosts.len(), hosts }
    }
}

impl Session {
    /// Starts to record the requests of every tab, frame and worker, later ones too. It starts the browser if need be.
    pub async fn har_start(&self, call: &Call) -> Result<HarStatus> {
        let browser = call.bound(self.browser(call, false)).await?;
        let cdp = browser.driver.devtools()?;
        if cdp.seat().tenancy == Tenancy::Guest {
            return Err(Error::new(Code::Unsupported, "the traffic of an attached browser is not recorded")
                .hint("use requests, or a browser that tabwire starts"));
        }
        cdp.start_recording(call).await
    }

    /// Writes the recording as HAR 1.2, for the owner alone, and ends it. After a failure it goes on.
    ///
    /// It also saves the recording of a browser that has ended.
    pub async fn har_stop(&self, save: &SaveAs, call: &Call) -> Result<HarSaved> {
        let browser = call.bound(async { self.browser_with(Kind::Har).await.ok_or_else(HarStatus::missing) }).await?;
        let cdp = browser.driver.devtools()?;
        let saved = call.bound(async { cdp.save_recording(Destination::check(&call.folders, save)?, call).await });
        saved.await.map_err(|mut error| {
            if cdp.har_status().is_some() {
                error.message += "; the recording goes on";
            }
            if matches!(error.code, Code::Timeout | Code::Cancelled) {
                error.hint("stop it again, with a longer timeoutMs")
            } else {
                error
            }
        })
    }
}
