//! One capture of a tab with its refs, taken anew only when the page may have changed.

use std::{
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use tabwire_refs::Ref;
use tabwire_snapshot::{NodeId, Role, Tree, query};

use super::page_capture::PageCapture;
use crate::{
    driver::page_size::{MANY_ELEMENTS, admit_nodes},
    page::Page,
    text::shortened,
    types::{Match, Result},
};

pub(super) const MAX_NAME_CHARS: usize = 100;
/// A stamp misses an edit of a style rule, so a call that is waiting takes a new capture at least this often.
const MAX_AGE_WHILE_WAITING: Duration = Duration::from_millis(500);

impl Page<'_> {
    /// Captures the page.
    pub(crate) async fn fresh_look(&self) -> Result<Arc<PageCapture>> {
        let huge = self.memory.lock().huge;
        if let Some(document) = huge {
            let nodes = self.ask(document, "countNodes", Vec::new()).await?.unwrap_or(0);
            admit_nodes(nodes)?;
            self.memory.lock().huge = (nodes > MANY_ELEMENTS).then_some(document);
        }
        let (capture, fingerprint) = self.driver.capture(self.tab).await?;
        let focus = capture.focus;
        let mut tree = Tree::build(capture);
        self.masks.lock().hide_passwords_in(&mut tree);
        let redactor = self.redactor();
        let has_frames = || tree.ids().any(|id| tree.node(id).role() == Role::Iframe);
        let fingerprint = fingerprint.filter(|_| !tree.has_unwatchable_content() && !has_frames());
        let mut memory = self.memory.lock();
        let refs = self.refs.lock().observe(self.tab_key(), &tree, &std::mem::take(&mut memory.touched));
        let (taken, masked, outline) = (Instant::now(), OnceLock::new(), OnceLock::new());
        let look = Arc::new(PageCapture { tree, redactor, masked, refs, fingerprint, taken, focus, outline });
        memory.last = Some(Arc::clone(&look));
        let mut trace = self.trace.lock();
        (trace.look_is_current, trace.look_is_outdated) = (true, false);
        Ok(look)
    }

    /// The page as it is now: the last capture if the page vouches that nothing has changed since.
    pub(crate) async fn look(&self) -> Result<Arc<PageCapture>> {
        let last = self.memory.lock().last.clone();
        let Some(last) = last else { return self.fresh_look().await };
        if self.trace.lock().look_is_current {
            return Ok(last);
        }
        let needs_capture = last.fingerprint.is_none() || self.trace.lock().look_is_outdated;
        if needs_capture || self.ask(last.document(), "stamp", Vec::new()).await?.flatten() != last.fingerprint {
            return self.fresh_look().await;
        }
        self.trace.lock().look_is_current = true;
        Ok(last)
    }

    /// Time has passed, or input has gone out: the next look has to check.
    pub(crate) fn doubt_look(&self) {
        let is_old = self.memory.lock().last.as_ref().is_some_and(|last| last.taken.elapsed() > MAX_AGE_WHILE_WAITING);
        let mut trace = self.trace.lock();
        trace.look_is_current = false;
        trace.look_is_outdated |= is_old;
    }

    /// The element's ref, given now if it has none. `look` must be the latest.
    pub(crate) fn ref_for(&self, look: &PageCapture, id: NodeId) -> Ref {
        look.ref_of(id).unwrap_or_else(|| self.refs.lock().issue(self.tab_key(), &look.tree, id))
    }

    /// The element's snapshot line.
    pub(crate) fn line_for(&self, look: &PageCapture, id: NodeId) -> String {
        tabwire_snapshot::describe(look.masked(), id, Some(self.ref_for(look, id).number()))
    }

    pub(crate) fn offer(&self, look: &PageCapture, ids: impl IntoIterator<Item = NodeId>) -> Vec<Match> {
        let offer = |id| {
            let node = look.tree.node(id);
            let role = if node.role() == Role::Generic { node.tag() } else { node.role().as_str() };
            let mut context = query::context(look.masked(), id);
            if !node.is_visible() {
                context.insert_str(0, if context.is_empty() { "hidden" } else { "hidden; " });
            }
            let name = shortened(&look.masked_words_of(id), MAX_NAME_CHARS);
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
