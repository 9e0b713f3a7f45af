//! What the actions for debugging an app return.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Serialize, Serializer};

use crate::types::error::Result;

/// A file that was written.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SavedFile {
    /// Where it is.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// The result of `pdf`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PdfSaved {
    /// The file.
    #[serde(flatten)]
    pub file: SavedFile,
    /// Its pages, unless the file hides their number in a compressed part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<usize>,
}

/// The result of `trace_stop`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TraceSaved {
    /// The file.
    #[serde(flatten)]
    pub file: SavedFile,
    /// `None` if the trace could not be read back.
    #[serde(flatten)]
    pub summary: Option<TraceSummary>,
    /// The browser's buffer filled up, so the end is missing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

/// How a tab performed during a trace.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TraceSummary {
    /// Largest Contentful Paint of the last page that was loaded, if one was.
    pub lcp_ms: Option<u64>,
    /// Cumulative Layout Shift: the worst burst of shifts that no input explains.
    pub cls: f64,
    /// Interaction to Next Paint, if there was a click or a key.
    pub inp_ms: Option<u64>,
    /// Tasks of more than 50 ms on the main thread of the page or of a frame.
    pub long_tasks: usize,
    /// The longest of those, or 0.
    pub longest_task_ms: u64,
}

/// The result of `heap_snapshot`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HeapSaved {
    /// The file.
    #[serde(flatten)]
    pub file: SavedFile,
    /// `None` if the snapshot could not be read back.
    #[serde(flatten)]
    pub summary: Option<HeapSummary>,
}

/// What fills a heap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HeapSummary {
    /// The objects, strings and all else that is alive.
    pub nodes: u64,
    /// The bytes that they take.
    pub heap_bytes: u64,
    /// DOM nodes that are in no document, and that a script keeps alive.
    pub detached_nodes: u64,
    /// The ten classes that take most, largest first.
    pub largest: Vec<HeapClass>,
}

/// The objects of one constructor, or the values of one kind, such as `(string)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HeapClass {
    /// Its name.
    pub name: String,
    /// How many there are.
    pub count: u64,
    /// The bytes that they take themselves, without what they refer to.
    pub bytes: u64,
}

/// The result of `record_stop`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct VideoSaved {
    /// The file.
    #[serde(flatten)]
    pub file: SavedFile,
    /// How long it plays.
    pub duration_ms: u64,
    /// The number of frames. A page that does not change produces none.
    pub frames: usize,
    /// It ended early, at the limit on frames or on a full disk.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

/// The result of `audit`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Audited {
    /// How many issues there are of each kind that was looked for.
    pub counts: BTreeMap<&'static str, usize>,
    /// The first of each kind.
    pub issues: Vec<Issue>,
    /// Lighthouse's score of each category, from 0 to 100.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub lighthouse: BTreeMap<String, u8>,
    /// The file, if one was asked for.
    #[serde(flatten)]
    pub file: Option<SavedFile>,
    /// tabwire's own remarks, which never quote the page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// One thing that is wrong with a page.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Issue {
    /// `unnamed_control`, `missing_alt`, `heading_order`, `failed_request` or `console_error`.
    pub kind: &'static str,
    /// The element's ref, if it is about one.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// What and where it is.
    pub message: String,
}

/// An unpacked extension.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Extension {
    /// The browser's id for it.
    pub id: String,
    /// The name in its manifest.
    pub name: String,
    /// The version in its manifest.
    pub version: String,
    /// Its folder.
    pub path: String,
    /// Whether it runs.
    pub enabled: bool,
}
