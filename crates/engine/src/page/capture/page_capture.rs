//! One capture of a tab, with its refs.

use std::sync::{Arc, OnceLock};

use tabwire_policy::Redactor;
use tabwire_refs::{Assigned, Ref};
use tabwire_snapshot::{DocumentId, NodeId, NodeKey, Outline, RenderOptions, Tree};

use crate::types::Locator;
use tabwire_snapshot::query::{self, BusySign};

pub(crate) struct PageCapture {
    /// The page as it is, for finding and judging elements. Text for a result comes from [`PageCapture::masked`].
    pub tree: Tree,
    pub(crate) redactor: Arc<Redactor>,
    /// The masked tree, built on first use. The inner value is `None` if the page shows no secret.
    pub(crate) masked: OnceLock<Option<Tree>>,
    pub(crate) refs: Assigned,

    pub focus: Option<NodeKey>,
    pub(crate) outline: OnceLock<Arc<Outline>>,
    busy_signs: OnceLock<Vec<BusySign>>,
}

pub(super) const MAX_NAME_CHARS: usize = 100;

impl PageCapture {
    pub(super) fn new(tree: Tree, refs: Assigned, focus: Option<NodeKey>, redactor: Arc<Redactor>) -> Self {
        Self {
            tree,
            redactor,
            masked: OnceLock::new(),
            refs,
            focus,
            outline: OnceLock::new(),
            busy_signs: OnceLock::new(),
        }
    }

    /// Takes over what `last` has worked out about the nodes that an update has left as they were.
    pub(super) fn inherit(&self, last: &Self) {
        let runs = self.tree.carried_from(last.tree.edition());
        if runs.is_empty() {
            return;
        }
        if let Some(signs) = last.busy_signs.get() {
            self.busy_signs.get_or_init(|| query::busy_signs_after(&self.tree, runs, signs));
        }
        let had_no_secret =
            Arc::ptr_eq(&self.redactor, &last.redactor) && last.masked.get().is_some_and(Option::is_none);
        if had_no_secret && !self.tree.has_secret_outside(runs, &|text| self.redactor.find(text)) {
            self.masked.get_or_init(|| None);
            if let Some(outline) = last.outline.get().filter(|_| self.refs.keeps_carried_refs()) {
                let refs = |id| self.refs.get(id).map(Ref::number);
                self.outline.get_or_init(|| Arc::new(tabwire_snapshot::render_again(&self.tree, outline, &refs)));
            }
        }
    }

    pub(crate) fn busy_signs(&self) -> &[BusySign] {
        self.busy_signs.get_or_init(|| query::busy_signs(&self.tree))
    }

    pub(crate) fn document(&self) -> DocumentId {
        self.key(self.tree.root()).document
    }

    /// The tree with masks in place of its secrets. Any text that is truncated or formatted must come from this tree,
    /// because a secret cannot be recognised afterwards.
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

    /// The snapshot of the whole page with default options, rendered on first use.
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

    /// Like `words_of`, with secrets masked so that the text can go into a result.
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
    pub capture: Arc<PageCapture>,
    pub id: NodeId,
}

impl Element {
    pub(crate) fn key(&self) -> NodeKey {
        self.capture.key(self.id)
    }

    pub(crate) fn node(&self) -> tabwire_snapshot::Node<'_> {
        self.capture.tree.node(self.id)
    }

    pub(crate) fn other(&self, id: NodeId) -> Self {
        Self { capture: Arc::clone(&self.capture), id }
    }
}

impl Element {
    /// The address of the link that this element is, or is inside.
    pub(crate) fn link(&self) -> Option<String> {
        let tree = &self.capture.tree;
        let href = std::iter::once(self.id).chain(tree.ancestors(self.id)).find_map(|id| tree.node(id).href())?;
        let url = url::Url::parse(&tree.document(self.id).base_url).ok()?.join(href).ok()?;
        matches!(url.scheme(), "http" | "https").then(|| url.into())
    }
}

/// A page as a typed tree, with masks in place of its secrets. It dereferences to the [`Tree`].
#[derive(Clone)]
pub struct PageTree(pub(crate) Arc<PageCapture>);

impl PageTree {
    /// The ref of a node, such as `@e4`, if a snapshot would give it one.
    pub fn locator(&self, id: NodeId) -> Option<Locator> {
        self.0.ref_of(id).map(|reference| reference.to_string().into())
    }
}

impl std::ops::Deref for PageTree {
    type Target = Tree;

    fn deref(&self) -> &Tree {
        self.0.masked()
    }
}
