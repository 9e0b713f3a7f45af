//! The tools that a page offers through WebMCP.

use serde::Serialize;
use serde_json::Value;

/// One tool. Everything in it is the page's own claim.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PageTool {
    /// Its name, which is unique in its frame.
    pub name: String,
    /// What the page says that it does.
    pub description: String,
    /// The JSON Schema of its input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_schema: Option<Value>,
    /// The address of the frame that offers it, unless that is the top one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    /// It fills in a form, and leaves it to the caller to send that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_submit: bool,
}
