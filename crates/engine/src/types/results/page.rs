//! What the actions on a page return.

use std::path::PathBuf;

use serde::{Serialize, Serializer};
use tabwire_snapshot::markdown::Coverage;
use tabwire_targeting::ask::Answer;

use super::status::TabId;
use crate::types::error::Result;

pub(super) fn is_false(flag: &bool) -> bool {
    !flag
}

pub(super) fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// Serializes a path that may not be UTF-8.
fn lossy<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.to_string_lossy()).serialize(serializer)
}

/// What a navigation or an input action caused. Whatever did not happen is left out.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Outcome {
    /// The tab, when the action opened it or did not run in the selected one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab_id: Option<TabId>,
    /// The address, after a navigation or when it changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The title, after a navigation or when it changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The HTTP status of a new document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// The snapshot lines that appeared, changed or went; after a navigation, the new page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<String>,
    /// The line of the element acted on, unless the caller named it by ref or by that very role and name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    /// How sure the classifier was of a target, from 0 to 1; of several, the lowest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// The classifier that picked it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classifier: Option<String>,
    /// The element that each target of `fill_form` was taken to mean.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub picks: Vec<Pick>,
    /// The line of the element that a key moved the focus to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focused: Option<String>,
    /// The action was delivered and nothing visible came of it.
    #[serde(skip_serializing_if = "is_false")]
    pub no_effect: bool,
    /// What the field holds, when that is not what was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The fields of `fill_form` that hold something other than what was given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub adjusted: Vec<AdjustedField>,
    /// The fields that kept a form from being submitted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub invalid: Vec<InvalidField>,
    /// Text that came and went while the action settled, such as a toast.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shown_briefly: Vec<String>,
    /// What the page put on its clipboard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copied: Option<String>,
    /// The names of the WebMCP tools that the page has begun to offer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub page_tools: Vec<String>,
    /// The tab that opened the action's own tab, if that has closed.
    #[serde(skip)]
    pub(crate) opener: Option<TabId>,
    /// Where a scroll began and ended.
    #[serde(flatten)]
    pub scroll: Option<Scrolled>,
    /// Where `download` saved its file.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub path: Option<PathBuf>,
    /// The size of that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// Tabs that the page opened. They are not selected.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_tabs: Vec<NewTab>,
    /// Tabs that closed themselves.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub closed_tabs: Vec<TabId>,
    /// Files that the page sent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<Download>,
    /// Dialogs that were answered without asking.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dialogs: Vec<Dialog>,
    /// A dialog that waits for the `dialog` action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending_dialog: Option<Dialog>,
    /// Hosts that the domain fence kept the browser from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocked: Vec<String>,
    /// Errors that the page logged or threw since the last result.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub console_errors: Vec<String>,
    /// Something that the action started had not ended when the wait for it did.
    #[serde(skip_serializing_if = "is_false")]
    pub still_loading: bool,
    /// tabwire's own remarks, which never quote the page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Outcome {
    /// Adds what another step did beside the page: its tabs, downloads, dialogs and blocked hosts.
    #[doc(hidden)]
    pub fn add_side_effects(&mut self, other: &Self) {
        self.new_tabs.extend_from_slice(&other.new_tabs);
        self.closed_tabs.extend_from_slice(&other.closed_tabs);
        self.downloads.extend_from_slice(&other.downloads);
        self.dialogs.extend_from_slice(&other.dialogs);
        let new_hosts: Vec<_> = other.blocked.iter().filter(|host| !self.blocked.contains(host)).cloned().collect();
        self.blocked.extend(new_hosts);
    }

    /// Adds what the same call caused earlier, in another tab.
    pub(crate) fn add_earlier(&mut self, earlier: Self) {
        (self.element, self.confidence, self.classifier) = (earlier.element, earlier.confidence, earlier.classifier);
        (self.picks, self.value, self.adjusted) = (earlier.picks, earlier.value, earlier.adjusted);
        self.closed_tabs.splice(..0, earlier.closed_tabs);
        self.new_tabs.splice(..0, earlier.new_tabs);
        self.downloads.splice(..0, earlier.downloads);
        self.dialogs.splice(..0, earlier.dialogs);
        self.blocked.splice(..0, earlier.blocked);
        self.notes.splice(..0, earlier.notes);
    }
}

/// A field that holds something other than what was given.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AdjustedField {
    /// The selector that the caller gave.
    pub selector: String,
    /// What the field holds.
    pub value: String,
}

/// A field that failed the browser's form validation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InvalidField {
    /// The field's ref.
    #[serde(rename = "ref")]
    pub reference: String,
    /// Its accessible name.
    pub name: String,
    /// The browser's validation message.
    pub message: String,
}

/// A scroll offset in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Offset {
    /// From the left.
    pub x: i64,
    /// From the top.
    pub y: i64,
}

/// Where a scroll began and ended.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Scrolled {
    /// The pane's offset before.
    pub before: Offset,
    /// The pane's offset after.
    pub after: Offset,
    /// Whether the pane is at its end, counting what the scroll made it load.
    pub at_bottom: bool,
}

/// A tab that a page opened.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NewTab {
    /// Its id.
    pub id: TabId,
    /// Its address.
    pub url: String,
}

/// A file that a page sent.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Download {
    /// The name that the site suggested.
    pub name: String,
    /// Where it was saved. Absent while it is arriving, and when it failed.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub path: Option<PathBuf>,
    /// The tab that began it, if that is not the tab of this result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab_id: Option<TabId>,
    /// Why it was not saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// A JavaScript dialog.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Dialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    /// Its words.
    pub message: String,
    /// The text that a prompt starts with.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub default_value: String,
    /// How a `confirm` or `prompt` was answered without asking.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<bool>,
}

/// An element offered to the caller.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Match {
    /// Its ref, usable at once.
    #[serde(rename = "ref")]
    pub reference: String,
    /// Its role, or its tag when it has none.
    pub role: String,
    /// Its accessible name, or else its text.
    pub name: String,
    /// What distinguishes the element from similar ones: its row, section or region.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub context: String,
    /// For a target, how likely it is the one meant, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
}

/// The element that a target was taken to mean.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pick {
    /// The description.
    pub target: String,
    /// The element's snapshot line.
    pub element: String,
    /// How sure the classifier was, from 0 to 1.
    pub confidence: f64,
}

/// The result of `find`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Found {
    /// The matches, best first.
    pub matches: Vec<Match>,
    /// How many more there are than the limit allowed.
    #[serde(skip_serializing_if = "is_zero")]
    pub more: usize,
    /// For a target, what an action would do: `picked`, `uncertain` or `none`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<&'static str>,
    /// The classifier that decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classifier: Option<String>,
    /// tabwire's own remarks, which never quote the page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// One page of a `snapshot` or a `read`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TextPage {
    /// The tab's address.
    pub url: String,
    /// The tab's title.
    pub title: String,
    /// The snapshot lines, or the Markdown.
    pub text: String,
    /// Whether more follows.
    pub truncated: bool,
    /// The cursor that yields the next page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// For `read`: what was left out, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    /// The line of the element that a target was taken to mean.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    /// The page shows a busy sign, so its content may be about to change.
    #[serde(skip_serializing_if = "is_false")]
    pub still_loading: bool,
}

/// An encoded image.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Image {
    /// The bytes of the PNG or JPEG file. They are not serialized, because each front end encodes them in its own way.
    #[serde(skip)]
    pub data: Vec<u8>,
    /// `image/png` or `image/jpeg`.
    pub mime_type: &'static str,
    /// Its width in CSS pixels.
    pub width: u32,
    /// Its height in CSS pixels.
    pub height: u32,
    /// Where it was saved, if the caller asked for that.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub path: Option<PathBuf>,
}

/// The result of `evaluate`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluated {
    /// The script's value. Values that JSON cannot represent become strings, and `undefined` becomes null.
    pub value: serde_json::Value,
    /// Dialogs, tabs and downloads that the script caused.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// How serious a console message is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// `console.debug`.
    #[default]
    Debug,
    /// `console.log` and `console.info`.
    Info,
    /// `console.warn`.
    Warning,
    /// `console.error`, uncaught errors and failed requests.
    Error,
}

/// One console message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ConsoleMessage {
    /// How serious it is.
    pub level: Level,
    /// Its words.
    pub text: String,
    /// The script or resource that it came from.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source: String,
}

/// The result of `console`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Console {
    /// The messages, oldest first.
    pub messages: Vec<ConsoleMessage>,
    /// How many older messages no longer fitted the log.
    #[serde(skip_serializing_if = "is_zero")]
    pub dropped: usize,
}

/// What a page says to some questions.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Asked {
    /// Each field's name and answer, in the order asked.
    #[serde(serialize_with = "as_object")]
    pub answers: Vec<(String, Answer)>,
    /// The answerer saw only a part of the page.
    pub truncated: bool,
    /// Who answered.
    pub answerer: String,
    /// The page shows a busy sign, so the answers may be about to change.
    #[serde(skip_serializing_if = "is_false")]
    pub still_loading: bool,
}

fn as_object<S: Serializer>(answers: &[(String, Answer)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(answers.iter().map(|(name, answer)| (name, answer)))
}
