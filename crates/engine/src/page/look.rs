//! One capture of a tab with its refs, taken anew only when the page may have changed.

use std::{
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use tabwire_policy::Redactor;
use tabwire_refs::{Assigned, Ref};
use tabwire_snapshot::{DocumentId, NodeId, NodeKey, Outline, RenderOptions, Role, Tree, query};

use super::Page;
use crate::{
    Match, Result,
    driver::{
        console::shortened,
        page_size::{MANY_ELEMENTS, admit_nodes},
    },
};

const LONGEST_NAME: usize = 100;
/// A stamp misses an edit of a style rule, so a call that is waiting takes a new capture at least this often.
const MAX_AGE_WHILE_WAITING: Duration = Duration::from_millis(500);

pub(crate) struct Look {
    /// The page as it is, for finding and judging elements. Text for a result comes from [`Look::masked`].
    pub tree: Tree,
    redactor: Arc<Redactor>,
    /// Holds `None` if the page has no secret.
    masked: OnceLock<Option<Tree>>,
    refs: Assigned,
    /// Stays the same while the page looks the same. `None` if that cannot be told without a capture.
    stamp: Option<String>,
    taken: Instant,
    pub focus: Option<NodeKey>,
    outline: OnceLock<Arc<Outline>>,
}

impl Look {
    pub(super) fn document(&self) -> DocumentId {
        self.key(self.tree.root()).document
    }

    /// The tree with masks in place of its secrets. Whatever is cut or marked up has to be made from this one.
    pub(super) fn masked(&self) -> &Tree {
        self.masked.get_or_init(|| self.tree.masked(&|text| self.redactor.find(text))).as_ref().unwrap_or(&self.tree)
    }

    pub(super) fn key(&self, id: NodeId) -> NodeKey {
        self.tree.node(id).key()
    }

    pub(super) fn ref_of(&self, id: NodeId) -> Option<Ref> {
        self.refs.get(id)
    }

    pub(super) fn render(&self, options: &RenderOptions) -> Outline {
        tabwire_snapshot::render(self.masked(), options, &|id| self.refs.get(id).map(Ref::number))
    }

    /// The whole page.
    pub(super) fn outline(&self) -> &Arc<Outline> {
        self.outline.get_or_init(|| Arc::new(self.render(&RenderOptions::default())))
    }

    /// The `iframe` elements around a node, innermost first.
    pub(super) fn frames_around(&self, id: NodeId) -> Vec<NodeKey> {
        let documents = self.tree.ancestors(id).filter(|at| self.tree.node(*at).is_document());
        documents.filter_map(|document| self.tree.parent(document)).map(|frame| self.key(frame)).collect()
    }

    /// The document that an `iframe` element shows.
    pub(super) fn content_of(&self, frame: NodeId) -> Option<NodeId> {
        self.tree.children(frame).find(|child| self.tree.node(*child).is_document())
    }

    pub(super) fn controls_in(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.tree
            .descendants(id)
            .filter(|inner| self.tree.node(*inner).is_operable() && self.tree.node(*inner).is_visible())
    }

    /// An element's accessible name, or else its text.
    pub(super) fn words_of(&self, id: NodeId) -> String {
        words_of(&self.tree, id)
    }

    /// The same for a result.
    pub(super) fn masked_words_of(&self, id: NodeId) -> String {
        words_of(self.masked(), id)
    }
}

fn words_of(tree: &Tree, id: NodeId) -> String {
    match tree.node(id).name() {
        "" => tree.visible_text(id, LONGEST_NAME),
        name => name.to_owned(),
    }
}

impl Page<'_> {
    /// Captures the page.
    pub(super) async fn fresh_look(&self) -> Result<Arc<Look>> {
        let huge = self.memory.lock().huge;
        if let Some(document) = huge {
            let nodes = self.ask(document, "countNodes", Vec::new()).await?.unwrap_or(0);
            admit_nodes(nodes)?;
            self.memory.lock().huge = (nodes > MANY_ELEMENTS).then_some(document);
        }
        let (capture, stamp) = self.driver.capture(self.tab).await?;
        let focus = capture.focus;
        let mut tree = Tree::build(capture);
        self.masks.lock().hide_passwords_in(&mut tree);
        let redactor = self.redactor();
        let has_frames = || tree.ids().any(|id| tree.node(id).role() == Role::Iframe);
        let stamp = stamp.filter(|_| !tree.has_unwatchable_content() && !has_frames());
        let mut memory = self.memory.lock();
        let refs = self.refs.lock().observe(self.tab_key(), &tree, &std::mem::take(&mut memory.touched));
        let (taken, masked, outline) = (Instant::now(), OnceLock::new(), OnceLock::new());
        let look = Arc::new(Look { tree, redactor, masked, refs, stamp, taken, focus, outline });
        memory.last = Some(Arc::clone(&look));
        let mut trace = self.trace.lock();
        (trace.look_is_current, trace.look_is_outdated) = (true, false);
        Ok(look)
    }

    /// The page as it is now: the last capture if the page vouches that nothing has changed since.
    pub(super) async fn look(&self) -> Result<Arc<Look>> {
        let last = self.memory.lock().last.clone();
        let Some(last) = last else { return self.fresh_look().await };
        if self.trace.lock().look_is_current {
            return Ok(last);
        }
        let needs_capture = last.stamp.is_none() || self.trace.lock().look_is_outdated;
        if needs_capture || self.ask(last.document(), "stamp", Vec::new()).await?.flatten() != last.stamp {
            return self.fresh_look().await;
        }
        self.trace.lock().look_is_current = true;
        Ok(last)
    }

    /// Time has passed, or input has gone out: the next look has to check.
    pub(super) fn doubt_look(&self) {
        let is_old = self.memory.lock().last.as_ref().is_some_and(|last| last.taken.elapsed() > MAX_AGE_WHILE_WAITING);
        let mut trace = self.trace.lock();
        trace.look_is_current = false;
        trace.look_is_outdated |= is_old;
    }

    /// The element's ref, given now if it has none. `look` must be the latest.
    pub(super) fn ref_for(&self, look: &Look, id: NodeId) -> Ref {
        look.ref_of(id).unwrap_or_else(|| self.refs.lock().issue(self.tab_key(), &look.tree, id))
    }

    /// The element's snapshot line.
    pub(super) fn line_for(&self, look: &Look, id: NodeId) -> String {
        tabwire_snapshot::describe(look.masked(), id, Some(self.ref_for(look, id).number()))
    }

    pub(super) fn offer(&self, look: &Look, ids: impl IntoIterator<Item = NodeId>) -> Vec<Match> {
        let offer = |id| {
            let node = look.tree.node(id);
            let role = if node.role() == Role::Generic { node.tag() } else { node.role().as_str() };
            let mut context = query::context(look.masked(), id);
            if !node.is_visible() {
                context.insert_str(0, if context.is_empty() { "hidden" } else { "hidden; " });
            }
            let name = shortened(&look.masked_words_of(id), LONGEST_NAME);
            Match {
                reference: self.ref_for(look, id).to_string(),
                role: role.to_owned(),
                name,
                context,
                confidence: None,
            }
        };
        ids.into_iter().map(offer).collect()
    }
}
