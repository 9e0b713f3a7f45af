//! The page-side script, and the values that cross to it and back.

use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabwire_snapshot::{DocumentId, NodeKey};

pub(super) const HELPERS: &str = concat!(
    include_str!("../../js/isolated/dom.js"),
    include_str!("../../js/isolated/watch.js"),
    include_str!("../../js/isolated/aim.js"),
    include_str!("../../js/isolated/hit_target.js"),
    include_str!("../../js/isolated/fields.js"),
    include_str!("../../js/isolated/lines.js"),
    include_str!("../../js/isolated/panes.js"),
    include_str!("../../js/isolated/query.js"),
    include_str!("../../js/isolated/annotate.js"),
    include_str!("../../js/isolated/unsent.js"),
    include_str!("../../js/isolated/secrets.js"),
    include_str!("../../js/isolated/widgets.js"),
    include_str!("../../js/isolated/windowed.js"),
    include_str!("../../js/isolated/words.js"),
    include_str!("../../js/isolated/install.js"),
);

pub(super) const TRACKER: &str = include_str!("../../js/page/activity.js");
/// A function declaration that turns a caller's result into JSON.
pub(crate) const PLAIN_RESULT: &str = include_str!("../../js/page/plain.js");
/// The expression for the object in the isolated world that holds the helpers. Its key is a symbol, so an element's
/// `id` cannot shadow it.
pub(crate) const NAMESPACE: &str = "globalThis[Symbol.for('tabwire')]";

/// The two scripts that every document gets.
pub(crate) struct Scripts {
    pub isolated: String,
    pub page_world: String,
}

impl Scripts {
    pub(crate) fn new() -> Self {
        let channel = RandomState::new().hash_one(0);
        Self {
            isolated: format!(
                "{NAMESPACE} ??= (() => {{'use strict';\n{HELPERS}\nreturn install('{channel:x}')}})(); 0"
            ),
            page_world: format!("(() => {{'use strict';\n{TRACKER}\ntrackActivity('{channel:x}')}})()"),
        }
    }
}

/// The facts about a document that a DOM snapshot lacks. The page-side function `documentInfo` supplies them.
#[derive(Deserialize)]
pub(crate) struct DocumentInfo {
    pub fingerprint: Option<String>,
    pub focus: Option<Handle>,
    pub secrets: Vec<Handle>,
    pub mixed: Vec<Handle>,
    /// The tags of the custom elements that have `ElementInternals`. `None` if our script came after the page's.
    pub internals: Option<Vec<String>>,
}

impl DocumentInfo {
    /// The info for a document that did not answer. Any of its fields may have been a password field, so all are
    /// treated as secret.
    pub(crate) fn unknown(fields: impl Iterator<Item = i64>) -> Self {
        let secrets = fields.map(|node| Handle { node }).collect();
        Self { fingerprint: None, focus: None, secrets, mixed: Vec::new(), internals: None }
    }
}

/// An argument of a page-side function. Text crosses as a value, never as source.
pub(crate) enum Argument {
    Value(Value),
    Node(NodeKey),
}

impl Argument {
    pub(crate) fn value(value: impl Serialize) -> Self {
        Self::Value(serde_json::to_value(value).unwrap_or_default())
    }

    pub(crate) fn node_or_null(node: Option<NodeKey>) -> Self {
        node.map_or(Self::Value(Value::Null), Self::Node)
    }
}

/// An element in a function's result.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Handle {
    #[serde(rename = "$node")]
    node: i64,
}

impl Handle {
    pub(crate) fn to_json(node: i64) -> Value {
        serde_json::json!({ "$node": node })
    }

    pub(crate) fn key(self, document: DocumentId) -> NodeKey {
        NodeKey::new(document, self.node)
    }
}
