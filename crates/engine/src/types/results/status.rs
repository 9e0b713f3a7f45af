//! What calls say about the browser and its tabs.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{
    page::{Dialog, Outcome, is_false},
    traffic::HarStatus,
};
use crate::types::error::Result;

/// A tab's id: `t1`, `t2`, and so on, never reused in a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TabId(pub(crate) u64);

impl fmt::Display for TabId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "t{}", self.0)
    }
}

impl Serialize for TabId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One open tab.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TabInfo {
    /// Its id.
    pub id: TabId,
    /// Its address.
    pub url: String,
    /// Its title.
    pub title: String,
    /// Whether actions without a `tabId` go to it.
    pub selected: bool,
    /// False when its script does not yield, or it has crashed.
    pub responsive: bool,
    /// Whether its process has crashed.
    #[serde(skip_serializing_if = "is_false")]
    pub crashed: bool,
    /// The dialog that blocks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending_dialog: Option<Dialog>,
    /// Whether this is one of the user's own tabs in an attached browser. Such a tab is used only when a call names its
    /// id.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub foreign: bool,
}

/// The open tabs, and for `tab_new` and `tab_select` what the selected one shows.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Tabs {
    /// The tabs, oldest first.
    pub tabs: Vec<TabInfo>,
    /// The page of a tab that was just opened, or is selected for the first time.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// The health of a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// No browser has been started.
    NotStarted,
    /// The browser and the selected tab answer.
    Active,
    /// The browser answers and the selected tab does not.
    TabUnresponsive,
    /// The same as `Active`, after the connection to the browser dropped and was restored. It is reported once.
    Reconnected,
    /// The browser does not answer.
    Unresponsive,
    /// The browser was closed, or has gone.
    Ended,
}

/// The result of `start`, `status` and `close`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Status {
    /// The session's health.
    pub state: State,
    /// The browser's name and version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser: Option<String>,
    /// The process id of a browser that tabwire launched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser_pid: Option<u32>,
    /// The back end that the browser came from, unless that is `local`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
    /// Whether an earlier process retained this browser.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resumed: bool,
    /// When the browser ends by itself, as RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<String>,
    /// The recording that is under way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub har: Option<HarStatus>,
    /// The open tabs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tabs: Vec<TabInfo>,
    /// The only domains that the browser may reach, if the fence names any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed_domains: Option<Vec<String>>,
    /// The domains that the browser may not reach.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocked_domains: Vec<String>,
    /// The page that `start` opened.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// Where a session stands in a hand-off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HandOffState {
    /// No browser has been started.
    NotStarted,
    /// A browser runs, and is not retained.
    Active,
    /// The browser is kept until `expires_at`.
    Retained,
    /// The retained browser's time ran out.
    Expired,
    /// The browser was given up on request.
    Released,
    /// The browser was closed, or has gone.
    Ended,
}

/// The result of the `session` action.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HandOffStatus {
    /// Where the session stands.
    pub state: HandOffState,
    /// When the retained browser ends, or ended, as RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<String>,
    /// Whether a later client has taken up the retained browser.
    pub resumed: bool,
    /// What went wrong with a release.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A browser state that a service stores.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StoredContext {
    /// What `start` takes as `contextId`.
    pub context_id: String,
}
