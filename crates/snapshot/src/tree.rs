//! The neutral tree: every node of a page, whichever way it was captured.

use std::sync::atomic::{AtomicUsize, Ordering};

use std::sync::OnceLock;

use crate::Rect;
use crate::analysis::Hints;
use crate::arena::Arena;
use crate::capture::{Capture, Numbering};
use crate::layouts::Layouts;
use crate::lineage::Lineage;
use crate::node::{Data, Kind, Node};
use crate::strings::{Str, Strings};
use crate::text::Collapser;
use foldhash::HashMap;

/// One generation of one frame's document. The caller numbers them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DocumentId(pub u64);

/// A DOM node's identity, which lasts from capture to capture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeKey {
    /// The document that the node belongs to.
    pub document: DocumentId,
    /// The browser's id for the node (a backend node id).
    pub node: i64,
}

impl NodeKey {
    /// The key of `node` in `document`.
    pub const fn new(document: DocumentId, node: i64) -> Self {
        Self { document, node }
    }
}

/// A node's place in one [`Tree`]. Ids are in document order and mean nothing in another tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    /// The node's position in document order, below [`Tree::node_count`]: an index for side tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a tree knows about one of its documents.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Document {
    /// Its generation.
    pub id: DocumentId,
    /// Its address.
    pub url: String,
    /// What its relative links start from.
    pub base_url: String,
    /// Its title.
    pub title: String,
    /// How far it is scrolled, as `(x, y)`.
    pub scroll: (f64, f64),
    pub(crate) root: u32,
    /// The size of what can be scrolled to, where known.
    pub(crate) content_size: Option<(f64, f64)>,
    pub(crate) numbering: Numbering,
}

impl Document {
    /// Its node in the tree.
    pub fn node(&self) -> NodeId {
        NodeId(self.root)
    }
}

/// Every element, text and document node of a page's flat tree, hidden ones too.
///
/// A shadow root's content stands under its host, and a frame's document under its `iframe`. The text of `::before`
/// and `::after` is held as text nodes. There is always a root, which is a document node.
#[derive(Clone, Debug)]
pub struct Tree {
    pub(crate) nodes: Arena,
    pub(crate) strings: Strings,
    pub(crate) layouts: Layouts,
    pub(crate) attributes: Vec<(Str, Str)>,
    pub(crate) documents: Vec<Document>,
    pub(crate) viewport: (f64, f64),
    pub(crate) modal: Option<NodeId>,
    pub(crate) unwatchable: bool,
    /// The analysis has written to a frozen node, so a change reached further than was expected.
    pub(crate) is_overrun: bool,
    /// Each labelled control's `label` elements, in document order.
    pub(crate) labels: HashMap<NodeId, Vec<NodeId>>,
    pub(crate) controls: HashMap<NodeId, NodeId>,
    /// Each element with one that its `aria-labelledby` names.
    pub(crate) labelled_by: Vec<(NodeId, NodeId)>,
    /// What was taken out of the password fields.
    pub(crate) passwords: Vec<(NodeId, Str)>,
    pub(crate) by_key: KeyIndex,
    /// What the analysis was given beside the nodes, which an update carries over.
    pub(crate) hints: Hints,
    /// The capture without its parts.
    pub(crate) facts: Capture,
    pub(crate) lineage: Lineage,
}

/// Sorting a tree's keys costs about as much as this many scans.
const MAX_SCANS: usize = 16;

/// Finds nodes by key. It is sorted only once it is needed often, since most trees are only rendered.
#[derive(Debug, Default)]
pub(crate) struct KeyIndex {
    lookups: AtomicUsize,
    /// The index that was found last. An action asks for its element again and again.
    latest: AtomicUsize,
    sorted: OnceLock<Vec<(NodeKey, NodeId)>>,
}

impl Clone for KeyIndex {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Tree {
    /// The top document's node.
    pub fn root(&self) -> NodeId {
        NodeId(0)
    }

    /// How many nodes there are.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every node, in document order.
    #[inline]
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + Clone + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// The node at `id`. An id from a larger tree gives an empty, invisible node.
    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        static MISSING: OnceLock<Data> = OnceLock::new();
        let data = self.nodes.get(id.index()).unwrap_or_else(|| MISSING.get_or_init(Data::default));
        Node { tree: self, id, data }
    }

    /// The node with this identity, if it is still in the page.
    pub fn find(&self, key: NodeKey) -> Option<NodeId> {
        let latest = self.by_key.latest.load(Ordering::Relaxed);
        if self.nodes.get(latest).is_some_and(|data| data.key == key) {
            return Some(NodeId(latest as u32));
        }
        if self.by_key.lookups.fetch_add(1, Ordering::Relaxed) < MAX_SCANS {
            let index = self.nodes.iter().position(|data| data.key == key)?;
            self.by_key.latest.store(index, Ordering::Relaxed);
            return Some(NodeId(index as u32));
        }
        let sorted = self.by_key.sorted.get_or_init(|| {
            let mut pairs: Vec<_> = self.ids().map(|id| (self.node(id).key(), id)).collect();
            pairs.sort_unstable();
            pairs
        });
        let at = sorted.partition_point(|(other, _)| *other < key);
        sorted.get(at).filter(|(other, _)| *other == key).map(|(_, id)| *id)
    }

    /// The node's parent. A frame's document has its `iframe` as parent.
    #[inline]
    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.node(id).data.parent
    }

    /// The node's children, in order.
    #[inline]
    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
        let end = self.node(id).data.end;
        let within = move |at: u32| (at < end).then_some(NodeId(at));
        std::iter::successors(within(id.0.saturating_add(1)), move |child| within(self.node(*child).data.end))
    }

    /// The node's ancestors, nearest first, across frames. The node is not among them.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
        std::iter::successors(self.parent(id), |id| self.parent(*id))
    }

    /// Everything inside the node, in document order, across frames. The node is not among them.
    #[inline]
    pub fn descendants(
        &self,
        id: NodeId,
    ) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + Clone + use<> {
        (id.0.saturating_add(1)..self.node(id).data.end).map(NodeId)
    }

    /// Whether `id` is `ancestor` itself or inside it. Takes constant time.
    #[inline]
    pub fn contains(&self, ancestor: NodeId, id: NodeId) -> bool {
        ancestor <= id && id.0 < self.node(ancestor).data.end
    }

    /// The text that a person sees in the node, on one line, cut to `max_chars`. Fields' values are not part of it.
    pub fn visible_text(&self, id: NodeId, max_chars: usize) -> String {
        let mut text = Collapser::with_limit(max_chars);
        let mut block_ends: Vec<u32> = Vec::new();
        let (mut at, end) = (id.0, self.node(id).data.end);
        while at < end && !text.is_full() {
            while block_ends.pop_if(|end| *end <= at).is_some() {
                text.space();
            }
            let node = self.node(NodeId(at));
            if node.is_text() {
                if node.is_visible() {
                    text.push(node.text());
                } else if node.text().starts_with(char::is_whitespace) {
                    text.space();
                }
            } else if node.separates_words() {
                text.space();
                block_ends.push(node.data.end);
            }
            at = if node.data.shows_content { at + 1 } else { node.data.end };
        }
        text.finish()
    }

    /// The first visible `label` element of a control.
    pub fn label_of(&self, control: NodeId) -> Option<NodeId> {
        self.labels.get(&control)?.iter().copied().find(|label| self.node(*label).is_visible())
    }

    /// The control that a `label` element stands for.
    pub fn control_of(&self, label: NodeId) -> Option<NodeId> {
        self.controls.get(&label).copied()
    }

    /// The topmost open modal: a dialog, or an element with no such role that covers the page.
    pub fn modal(&self) -> Option<NodeId> {
        self.modal
    }

    /// The top document's address.
    pub fn url(&self) -> &str {
        &self.document(self.root()).url
    }

    /// The top document's title.
    pub fn title(&self) -> &str {
        &self.document(self.root()).title
    }

    /// The document that a node belongs to.
    pub fn document(&self, id: NodeId) -> &Document {
        static MISSING: OnceLock<Document> = OnceLock::new();
        let index = self.node(id).data.document as usize;
        self.documents.get(index).unwrap_or_else(|| MISSING.get_or_init(Document::default))
    }

    /// Every document, the top one first.
    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    /// The width and height of the top page's viewport.
    pub fn viewport(&self) -> (f64, f64) {
        self.viewport
    }

    /// The node's box relative to the top page's viewport, which it may lie outside of. Scaled frames are allowed for.
    pub fn viewport_bounds(&self, id: NodeId) -> Option<Rect> {
        let mut bounds = self.node(id).bounds()?;
        let mut inner = id;
        loop {
            let document = self.document(inner);
            bounds.x -= document.scroll.0;
            bounds.y -= document.scroll.1;
            let root = self.node(NodeId(document.root));
            let Some(frame) = root.data.parent else { return Some(bounds) };
            let outer = self.node(frame).bounds()?;
            let window = root.bounds().filter(|window| window.area() > 0.0).unwrap_or(outer);
            // The frame's box is its window plus a border, times a scale. An even border is the usual cause of a
            // difference in size; anything else is taken for a scale.
            let (extra_x, extra_y) = (outer.width - window.width, outer.height - window.height);
            let bordered = (extra_x - extra_y).abs() < 1.5 && (-1.0..=64.0).contains(&extra_x);
            let (scale, border) = if bordered { (1.0, extra_x / 2.0) } else { (outer.width / window.width, 0.0) };
            bounds = Rect::new(
                outer.x + border + bounds.x * scale,
                outer.y + border + bounds.y * scale,
                bounds.width * scale,
                bounds.height * scale,
            );
            inner = frame;
        }
    }

    /// Whether there are shadow roots or custom elements, whose changes a mutation observer may miss.
    pub fn has_unwatchable_content(&self) -> bool {
        self.unwatchable
    }

    /// The nearest ancestor in the same document that `test` accepts, looking at most `reach` levels up.
    pub(crate) fn closest(&self, id: NodeId, reach: usize, test: impl Fn(Node<'_>) -> bool) -> Option<Node<'_>> {
        let ancestors = self.ancestors(id).take(reach).map(|id| self.node(id));
        ancestors.take_while(|node| node.data.kind == Kind::Element).find(|node| test(*node))
    }
}
