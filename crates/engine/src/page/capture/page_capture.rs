//! One capture of a tab, with its refs.

use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

use tabwire_policy::Redactor;
use tabwire_refs::{Assigned, Ref};
use tabwire_snapshot::{DocumentId, NodeId, NodeKey, Outline, RenderOptions, Tree};

use super::capturer::MAX_NAME_CHARS;

pub(crate) struct PageCapture {
    /// The page as it is, for finding and judging elements. Text for a result comes from [`PageCapture::masked`].
    pub tree: Tree,
    pub(crate) redactor: Arc<Redactor>,
    /// Holds `None` if the page has no secret.
    pub(crate) masked: OnceLock<Option<Tree>>,
    pub(crate) refs: Assigned,
    /// Stays the same while the page looks the same. `None` if that cannot be told without a capture.
    pub(crate) fingerprint: Option<String>,
    pub(crate) taken: Instant,
    pub focus: Option<NodeKey>,
    pub(crate) outline: OnceLock<Arc<Outline>>,
}

impl PageCapture {
    pub(crate) fn document(&self) -> DocumentId {
        self.key(self.tree.root()).document
    }

    /// The tree with masks in place of its secrets. Whatever is cut or marked up has to be made from this one.
    pub(crate) fn masked(&self) -> &Tree {
        self.masked.get_or_init(|| self.tree.masked(&|text| self.redactor.find(text))).as_ref().unwrap_or(&self.tree)
    }

    pub(crate) fn key(&self, id: NodeId) -> NodeKey {
        self.tree.node(id).key()
    }

    pub(crate) fn ref_of(&self, id: NodeId) -> Option<Ref> {
        self.refs.get(id)
    }

    pub(crate) fn render(&self, options: &RenderOptions) -> Outline {
        tabwire_snapshot::render(self.masked(), options, &|id| self.refs.get(id).map(Ref::number))
    }

    /// The whole page.
    pub(crate) fn outline(&self) -> &Arc<Outline> {
        self.outline.get_or_init(|| Arc::new(self.render(&RenderOptions::default())))
    }

    /// The `iframe` elements around a node, innermost first.
    pub(crate) fn frames_around(&self, id: NodeId) -> Vec<NodeKey> {
        let documents = self.tree.ancestors(id).filter(|at| self.tree.node(*at).is_document());
        documents.filter_map(|document| self.tree.parent(document)).map(|frame| self.key(frame)).collect()
    }

    /// The document that an `iframe` element shows.
    pub(crate) fn content_of(&self, frame: NodeId) -> Option<NodeId> {
        self.tree.children(frame).find(|child| self.tree.node(*child).is_document())
    }

    pub(crate) fn controls_in(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.tree
            .descendants(id)
            .filter(|inner| self.tree.node(*inner).is_operable() && self.tree.node(*inner).is_visible())
    }

    /// An element's accessible name, or else its text.
    pub(crate) fn words_of(&self, id: NodeId) -> String {
        words_of(&self.tree, id)
    }

    /// The same for a result.
    pub(crate) fn masked_words_of(&self, id: NodeId) -> String {
        words_of(self.masked(), id)
    }
}

fn words_of(tree: &Tree, id: NodeId) -> String {
    match tree.node(id).name() {
        "" => tree.visible_text(id, MAX_NAME_CHARS),
        name => name.to_owned(),
    }
}

/// One element of the latest capture.
#[derive(Clone)]
pub(crate) struct Element {
    pub look: Arc<PageCapture>,
    pub id: NodeId,
}

impl Element {
    pub(crate) fn key(&self) -> NodeKey {
        self.look.key(self.id)
    }

    pub(crate) fn node(&self) -> tabwire_snapshot::Node<'_> {
        self.look.tree.node(self.id)
    }

    pub(crate) fn other(&self, id: NodeId) -> Self {
        Self { look: Arc::clone(&self.look), id }
    }
}

impl Element {
    /// The address of the link that this element is, or is inside.
    pub(crate) fn link(&self) -> Option<String> {
        let tree = &self.look.tree;
        let href = std::iter::once(self.id).chain(tree.ancestors(self.id)).find_map(|id| tree.node(id).href())?;
        let url = url::Url::parse(&tree.document(self.id).base_url).ok()?.join(href).ok()?;
        matches!(url.scheme(), "http" | "https").then(|| url.into())
    }
}
