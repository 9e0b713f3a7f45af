//! What has changed in a page since its tree was made, as a script in the page reports it.

use std::collections::HashMap;
use std::fmt;

use serde::Deserialize;
use tabwire_cdp_wire::protocol::accessibility::AxNode;

use super::{Capture, accessibility, styles};
use crate::analysis::Reported;
use crate::node::Data;

use crate::{DocumentId, NodeId, NodeKey, Rect, Tree};

/// A smaller difference is rounding.
const SAME_WITHIN_PX: f64 = 0.13;

/// The computed styles that a capture has of each box, in order.
pub fn style_names() -> &'static [&'static str] {
    &styles::NAMES
}

/// Why a tree cannot be brought up to date. Take a whole capture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Doubt(pub String);

impl From<&str> for Doubt {
    fn from(reason: &str) -> Self {
        Self(reason.to_owned())
    }
}

/// The changes to every document of a page.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Update {
    /// What a capture would say beside its parts, such as the focus. Its parts are not read.
    pub facts: Capture,
    /// The changes to each document.
    pub documents: HashMap<DocumentId, Changes>,
}

impl Update {
    /// What the browser says of the custom elements that have a box in `tree`.
    pub(super) fn reports(&self, tree: &Tree) -> HashMap<NodeId, Reported> {
        let in_documents = self.documents.iter().flat_map(|(document, changes)| {
            let reports = accessibility::read(&changes.accessibility).into_iter();
            reports.map(|(node, reported)| (NodeKey::new(*document, node), reported))
        });
        let mut by_key: foldhash::HashMap<_, _> = in_documents.collect();
        if by_key.is_empty() {
            return HashMap::new();
        }
        let boxes = tree.ids().map(|id| tree.node(id)).filter(|node| node.is_element() && node.data.layout.is_some());
        boxes.filter_map(|node| Some((node.id, by_key.remove(&node.key())?))).collect()
    }

    /// Whether `tree` is up to date as it is.
    pub fn leaves_unchanged(&self, tree: &Tree) -> bool {
        let (old, new) = (&tree.facts, &self.facts);
        let has_same_facts = (old.focus, &old.secret_fields, &old.mixed_checkboxes, &old.spinners)
            == (new.focus, &new.secret_fields, &new.mixed_checkboxes, &new.spinners)
            && (&old.shown_on_scroll, &old.drawn_text) == (&new.shown_on_scroll, &new.drawn_text);
        let old_reports = tree.hints.reported.iter().filter(|(id, _)| tree.node(**id).tag().contains('-'));
        has_same_facts
            && self.reports(tree) == old_reports.map(|(id, reported)| (*id, reported.clone())).collect()
            && tree.documents.iter().all(|document| {
                self.documents.get(&document.id).is_some_and(|changes| {
                    changes.elements.len() + changes.texts.len() == 0
                        && changes.moves_nothing(tree, document.id)
                        && (&changes.url, &changes.base_url) == (&document.url, &document.base_url)
                        && changes.title == document.title
                        && (changes.scroll.0 - document.scroll.0).hypot(changes.scroll.1 - document.scroll.1) < 0.1
                })
            })
    }
}

/// The changes to one document. Nodes are named by their [serials](super::Numbering).
///
/// A node that is not named keeps what it has, and moves with its parent.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    pub(super) url: String,
    pub(super) base_url: String,
    pub(super) title: String,
    pub(super) scroll: (f64, f64),
    pub(super) content_size: (f64, f64),
    /// Each has the values of [`style_names`].
    pub(super) styles: Vec<Vec<String>>,
    pub(super) elements: Vec<Element>,
    pub(super) texts: Vec<Text>,
    /// The nodes of which only the box has changed.
    pub(super) places: Vec<(u32, Option<Bounds>)>,
    /// The modal dialogs and open popovers.
    pub(super) top_layer: Vec<u32>,
    pub(super) first_fresh: u32,
    /// The browser's ids of the nodes that are new, in the order of their serials.
    #[serde(skip)]
    pub fresh: Vec<i64>,
    /// The browser's accessibility nodes for all the custom elements that have `ElementInternals`.
    #[serde(skip)]
    pub accessibility: Vec<AxNode>,
}

impl Changes {
    /// The page reports the place of a text when it first measures it, although the text may not have moved.
    fn moves_nothing(&self, tree: &Tree, document: DocumentId) -> bool {
        let places: foldhash::HashMap<_, _> = self.places.iter().copied().collect();
        let is_in_place = |data: &Data| match (places.get(&data.serial), data.layout.map(|layout| layout.bounds())) {
            (Some(Some(Bounds(x, y, width, height))), Some(old)) => {
                [x - old.x, y - old.y, width - old.width, height - old.height]
                    .iter()
                    .all(|off| off.abs() < SAME_WITHIN_PX)
            }
            (Some(None), Some(old)) => old.area() == 0.0,
            _ => true,
        };
        places.is_empty() || tree.nodes.iter().filter(|data| data.key.document == document).all(is_in_place)
    }
}

/// Omits the page's content, because it has the values of password fields.
impl fmt::Debug for Changes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Changes");
        fields.field("read", &(self.elements.len() + self.texts.len())).field("moved", &self.places.len()).finish()
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Bounds(f64, f64, f64, f64);

impl From<Bounds> for Rect {
    fn from(Bounds(x, y, width, height): Bounds) -> Self {
        Self::new(x, y, width, height)
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Look {
    pub bounds: Bounds,
    /// An index into [`Changes::styles`].
    pub styles: usize,
    pub stacks: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Element {
    pub serial: u32,
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub value: Option<String>,
    pub chosen: bool,
    pub listens: bool,
    pub in_shadow: bool,
    pub look: Option<Look>,
    /// It is a list item with a plain number. A script cannot read the number itself.
    #[serde(default)]
    pub is_numbered: bool,
    pub before: Option<Generated>,
    pub after: Option<Generated>,
    pub children: Vec<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Text {
    pub serial: u32,
    pub text: String,
    pub in_shadow: bool,
    pub look: Option<Look>,
}

/// A `::before` or `::after`. A script cannot measure one, so its box is the area in which it may lie.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Generated {
    /// `None` if it has a counter or a quotation mark, which a script cannot read.
    pub text: Option<String>,
    pub look: Look,
    pub is_legible: bool,
    /// Nothing overflows its element, so it lies within that unless it is out of the flow.
    pub is_within_element: bool,
}
