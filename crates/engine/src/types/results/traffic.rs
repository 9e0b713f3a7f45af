//! What the actions on requests and HAR recordings return.

use std::{fmt, path::PathBuf};

use serde::{Serialize, Serializer};
use tabwire_har::Summary;

use crate::types::error::Result;

const MAX_HOSTS: usize = 50;
/// The longest name that DNS can resolve.
const MAX_HOST_CHARS: usize = 253;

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

impl HarSaved {
    pub(crate) fn new(path: PathBuf, bytes: u64, summary: Summary) -> Self {
        let Summary { entries, unfinished, failed, bodies_omitted, hosts: all, .. } = summary;
        let hosts: Vec<_> = all.iter().filter(|host| host.len() <= MAX_HOST_CHARS).take(MAX_HOSTS).cloned().collect();
        Self { path, bytes, entries, unfinished, failed, bodies_omitted, more_hosts: all.len() - hosts.len(), hosts }
    }
}

/// A request's id: `r1`, `r2`, and so on, counted from the browser's start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RequestId(pub(crate) u64);

/// The requests that a filter lets through.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Requests {
    /// Oldest first.
    pub requests: Vec<LoggedRequest>,
    /// How many older requests match the filter but were left out because of the limit.
    pub omitted: usize,
    /// Requests that the log no longer has.
    pub dropped: usize,
}

/// One request, or one hop of a redirected request.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LoggedRequest {
    /// For `Session::request`.
    pub id: RequestId,
    /// Its tab. Shared and service workers have none, nor has a download by address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab_id: Option<String>,
    /// Such as `GET`.
    pub method: String,
    /// The address, masked and cut.
    pub url: String,
    /// The resource type in lower case.
    #[serde(rename = "type")]
    pub kind: String,
    /// `done`, `pending`, or `unfinished` if the page went away before the request ended.
    pub state: &'static str,
    /// The status, if a response came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<i64>,
    /// The network error, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The bytes of the response's body, decompressed.
    pub bytes: i64,
    /// How long it has taken.
    pub duration_ms: u64,
    /// Its bodies, once `Session::add_bodies` has added them.
    #[serde(flatten)]
    pub bodies: RequestBodies,
    /// A cache answered.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
}

/// The bodies of a request, masked and cut.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RequestBodies {
    /// What was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_body: Option<String>,
    /// What came back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_body: Option<String>,
    /// Why a body is missing or cut.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub body_notes: Vec<String>,
}

/// One request with its headers.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RequestDetail {
    /// The request as `requests` lists it, but with a longer limit on the length of the URL.
    #[serde(flatten)]
    pub request: LoggedRequest,
    /// Names and values, masked and cut.
    pub request_headers: Vec<(String, String)>,
    /// The same for the response.
    pub response_headers: Vec<(String, String)>,
    /// The headers beyond 50 of either kind.
    pub omitted_headers: usize,
}

impl fmt::Display for RequestId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "r{}", self.0)
    }
}

impl Serialize for RequestId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
