//! The page-side script, and the values that cross to it and back.

use std::{
    hash::{BuildHasher, RandomState},
    sync::atomic::{AtomicU64, Ordering},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabwire_snapshot::{
    DocumentId, NodeKey,
    capture::{Capture, DrawnText},
};

pub(super) const HELPERS: &str = concat!(
    include_str!("../../js/isolated/dom.js"),
    include_str!("../../js/isolated/watch.js"),
    include_str!("../../js/isolated/frame_wait.js"),
    include_str!("../../js/isolated/aim.js"),
    include_str!("../../js/isolated/hit_target.js"),
    include_str!("../../js/isolated/pipeline.js"),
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
    include_str!("../../js/isolated/collect.js"),
    include_str!("../../js/isolated/storage.js"),
    include_str!("../../js/isolated/arrival.js"),
    include_str!("../../js/isolated/spinners.js"),
    include_str!("../../js/isolated/canvas.js"),
    include_str!("../../js/isolated/canvas_grid.js"),
    include_str!("../../js/isolated/files.js"),
    include_str!("../../js/isolated/prompts.js"),
    include_str!("../../js/isolated/reveal.js"),
    include_str!("../../js/isolated/drawn.js"),
    include_str!("../../js/isolated/boxes.js"),
    include_str!("../../js/isolated/install.js"),
);

/// What brings a capture up to date. It needs an isolated world, and ids for nodes, so WebDriver goes without.
pub(super) const MIRROR: &str = concat!(
    include_str!("../../js/mirror/selectors.js"),
    include_str!("../../js/mirror/sheets.js"),
    include_str!("../../js/mirror/restyling.js"),
    include_str!("../../js/mirror/geometry.js"),
    include_str!("../../js/mirror/reading.js"),
    include_str!("../../js/mirror/mirror.js"),
);

const UNSEEN: &str = include_str!("../../js/page/unseen.js");

pub(super) const TRACKER: &str = concat!(
    include_str!("../../js/page/wrap.js"),
    include_str!("../../js/page/activity.js"),
    include_str!("../../js/page/canvas.js"),
    include_str!("../../js/page/scrolls.js"),
);
const PROMPTS: &str = include_str!("../../js/page/prompts.js");
const PICKERS: &str = concat!(include_str!("../../js/page/wrap.js"), include_str!("../../js/page/pickers.js"));
/// A function declaration that turns a caller's result into JSON.
pub(crate) const PLAIN_RESULT: &str = include_str!("../../js/page/plain.js");
/// The expression for the object in the isolated world that holds the helpers. Its key is a symbol, so an element's
/// `id` cannot shadow it.
pub(crate) const NAMESPACE: &str = "globalThis[Symbol.for('tabwire')]";

/// The scripts that documents get.
pub(crate) struct Scripts {
    pub isolated: String,
    pub page_world: String,
    /// Only for our own tabs, whose file choosers we answer.
    pub pickers: String,
}

impl Scripts {
    pub(crate) fn new() -> Self {
        let channel = RandomState::new().hash_one(0);
        Self {
            isolated: format!(
                "{NAMESPACE} ??= (() => {{'use strict';\n{HELPERS}{MIRROR}\n\
                 return {{...install('{channel:x}'), ...installMirror('{channel:x}')}}}})(); 0"
            ),
            page_world: format!(
                "(() => {{'use strict';\n{TRACKER}{PROMPTS}{UNSEEN}\n\
                 trackActivity('{channel:x}'); watchPrompts('{channel:x}'); reportUnseenChanges('{channel:x}')}})()"
            ),
            pickers: format!("(() => {{'use strict';\n{PICKERS}\nreplacePickers()}})()"),
        }
    }
}

/// Names one state of a page's tree, so that the page and the engine can tell that they mean the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub(crate) struct Stamp {
    number: u64,
    /// It is that of a whole capture.
    #[serde(skip)]
    pub is_whole: bool,
}

impl Stamp {
    pub(crate) fn next() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self { number: LAST.fetch_add(1, Ordering::Relaxed) + 1, is_whole: false }
    }

    pub(crate) fn next_whole() -> Self {
        Self { is_whole: true, ..Self::next() }
    }
}

/// Asks the documents to keep a mirror of a capture.
#[derive(Clone, Copy)]
pub(crate) struct MirrorPlan {
    pub stamp: Stamp,
    /// A top document with fewer elements keeps none.
    pub min_elements: usize,
}

/// Asks the documents what has changed.
#[derive(Clone, Copy)]
pub(crate) struct UpdatePlan {
    /// The stamp of the capture or the update that made the tree.
    pub since: Stamp,
    pub next: Stamp,
    /// It is sent along with an input, and the page answers once it has settled.
    pub follows_input: bool,
}

impl UpdatePlan {
    pub(crate) fn since(since: Stamp) -> Self {
        Self { since, next: Stamp::next(), follows_input: false }
    }
}

/// The facts about a document that a DOM snapshot lacks. The page-side function `documentInfo` supplies them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DocumentInfo {
    pub fingerprint: Option<String>,
    pub focus: Option<Handle>,
    secrets: Vec<Handle>,
    mixed: Vec<Handle>,
    /// The tags of the custom elements that have `ElementInternals`. `None` if our script came after the page's.
    pub internals: Option<Vec<String>>,
    spinners: Vec<Handle>,
    shown_on_scroll: Vec<Handle>,
    drawings: Vec<Drawing>,
}

#[derive(Deserialize)]
struct Drawing {
    canvas: Handle,
    lines: Vec<Vec<DrawnText>>,
}

impl DocumentInfo {
    /// The info for a document that did not answer. Any of its fields may have been a password field, so all are
    /// treated as secret.
    pub(crate) fn unknown(fields: impl Iterator<Item = i64>) -> Self {
        let secrets = fields.map(|node| Handle { node }).collect();
        Self { secrets, ..Self::default() }
    }

    /// Moves the facts about single elements into a capture.
    pub(crate) fn add_to(&mut self, capture: &mut Capture, document: DocumentId) {
        let key = |handle: Handle| handle.key(document);
        capture.secret_fields.extend(self.secrets.drain(..).map(key));
        capture.mixed_checkboxes.extend(self.mixed.drain(..).map(key));
        capture.spinners.extend(self.spinners.drain(..).map(key));
        capture.shown_on_scroll.extend(self.shown_on_scroll.drain(..).map(key));
        capture.drawn_text.extend(self.drawings.drain(..).map(|drawing| (key(drawing.canvas), drawing.lines)));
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
