//! Captures a tab, and describes the elements of a capture.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use tabwire_refs::{Ref, RefTable};
use tabwire_snapshot::{NodeId, NodeKey, Rect, Role, Tree, capture::Capture, query};

use super::{
    cache::{Basis, CaptureCache, Lookup},
    page_capture::{Element, MAX_NAME_CHARS, PageCapture},
};
use crate::{
    driver::{
        page_size::{MANY_ELEMENTS, admit_nodes},
        script::{Argument, MirrorPlan},
    },
    input::Point,
    page::tab::{TabHandle, vanished},
    text::shortened,
    types::{Code, Error, Match, Result},
};

/// A tree of this many nodes takes some tens of milliseconds to build.
const LARGE_TREE: usize = 40_000;

/// A capture from before the page had settled.
pub(crate) struct EarlyCapture {
    raw: Capture,
    fingerprint: String,
}

/// The step that reads the page.
pub(crate) struct Capturer<'a> {
    pub tab: Arc<TabHandle<'a>>,
    pub refs: &'a Mutex<RefTable>,
    cache: Arc<Mutex<CaptureCache>>,
    /// Two looks at once would each outdate the mirror that the other relies on.
    turn: tokio::sync::Mutex<()>,
}

impl<'a> Capturer<'a> {
    pub(crate) fn new(tab: Arc<TabHandle<'a>>, refs: &'a Mutex<RefTable>, cache: Arc<Mutex<CaptureCache>>) -> Self {
        // If the tab's refs were evicted from the table, the refs in its last capture are invalid, so it cannot be
        // reused.
        if refs.lock().holds(tab.key()) {
            cache.lock().begin_call()
        } else {
            cache.lock().clear()
        }
        Self { tab, refs, cache, turn: tokio::sync::Mutex::default() }
    }

    pub(crate) fn cache(&self) -> MutexGuard<'_, CaptureCache> {
        self.cache.lock()
    }

    /// A capture of the page's current state. The last capture is reused or brought up to date, where that is safe.
    pub(crate) async fn current(&self) -> Result<Arc<PageCapture>> {
        if let Lookup::Current(capture) = self.cache().lookup() {
            return Ok(capture);
        }
        let _turn = self.turn.lock().await;
        let lookup = self.cache().lookup();
        match lookup {
            Lookup::Current(capture) => Ok(capture),
            Lookup::Verify(capture, fingerprint) => {
                if self.tab.call_script(capture.document(), "fingerprint", Vec::new()).await?.flatten()
                    != Some(fingerprint)
                {
                    return self.whole().await;
                }
                self.cache().confirm();
                Ok(capture)
            }
            Lookup::Update(capture, since) => self.updated(capture, since).await,
            Lookup::Capture => self.whole().await,
        }
    }

    /// Like `current`, and it also sees the changes that a fingerprint misses.
    pub(crate) async fn fresh(&self) -> Result<Arc<PageCapture>> {
        self.cache().outdate();
        self.current().await
    }

    /// The page with masks in place of its secrets, without issuing refs. It is for looks of which the caller sees no
    /// element.
    pub(crate) async fn glance(&self) -> Result<Tree> {
        let mut tree = build(self.tab.driver.capture(self.tab.id, None).await?.0).await?;
        self.tab.masks.lock().hide_passwords_in(&mut tree);
        self.cache().outdate();
        let redactor = self.tab.redactor();
        Ok(tree.masked(&|text| redactor.find(text)).unwrap_or(tree))
    }

    /// Takes a whole capture.
    pub(super) async fn whole(&self) -> Result<Arc<PageCapture>> {
        let huge = self.cache().huge;
        if let Some(document) = huge {
            let nodes = self.tab.call_script(document, "countNodes", Vec::new()).await?.unwrap_or(0);
            admit_nodes(nodes)?;
            self.cache().huge = (nodes > MANY_ELEMENTS).then_some(document);
        }
        let mirror = self.mirror_plan();
        self.forget_left_page()?;
        let (raw, fingerprint) = self.tab.driver.capture(self.tab.id, mirror).await?;
        self.keep_whole(raw, mirror, fingerprint).await
    }

    /// Captures a page that has no mirror while it may still be changing. The refs hear nothing of it yet.
    pub(crate) async fn capture_early(&self) -> Option<EarlyCapture> {
        if !self.tab.call.wants_changes || !self.cache().has_fingerprint() {
            return None;
        }
        // The next look meets the same failure, and reports it.
        let (raw, fingerprint) = self.tab.driver.capture_again(self.tab.id).await.ok()?;
        Some(EarlyCapture { raw, fingerprint: fingerprint? })
    }

    /// Makes an early capture the current one, if the page has settled with the fingerprint that it had then.
    pub(crate) async fn keep_if_current(&self, early: EarlyCapture, fingerprint: String) -> Result<()> {
        if early.fingerprint == fingerprint {
            self.keep_whole(early.raw, None, Some(fingerprint)).await?;
        }
        Ok(())
    }

    async fn keep_whole(
        &self,
        raw: Capture,
        mirror: Option<MirrorPlan>,
        fingerprint: Option<String>,
    ) -> Result<Arc<PageCapture>> {
        let focus = raw.focus;
        let tree = build(raw).await?;
        let is_watchable = !tree.has_unwatchable_content() && tree.ids().all(|id| tree.node(id).role() != Role::Iframe);
        let basis = match (mirror.filter(|plan| self.is_mirrored(plan, &tree)), fingerprint) {
            (Some(plan), _) => Basis::Mirror(plan.stamp),
            (None, Some(fingerprint)) if is_watchable => Basis::Fingerprint(fingerprint),
            (None, _) => Basis::None,
        };
        Ok(self.keep(tree, focus, basis))
    }

    /// Frees what is kept of a page that the tab has left, so that it and the next are not in memory together.
    fn forget_left_page(&self) -> Result<()> {
        let top = self.tab.state(|tab| tab.main.document)?;
        let mut cache = self.cache();
        if cache.last().is_some_and(|last| last.document() != top) {
            cache.clear();
            self.refs.lock().leave_page(self.tab.key());
        }
        Ok(())
    }

    /// Gives a new tree its refs, and makes it the last capture.
    pub(super) fn keep(&self, mut tree: Tree, focus: Option<NodeKey>, basis: Basis) -> Arc<PageCapture> {
        self.tab.masks.lock().hide_passwords_in(&mut tree);
        let mut cache = self.cache();
        let refs = self.refs.lock().observe(self.tab.key(), &tree, &std::mem::take(&mut cache.touched));
        let capture = Arc::new(PageCapture::new(tree, refs, focus, self.tab.redactor()));
        cache.store(Arc::clone(&capture), basis);
        capture
    }
}

pub(super) async fn build(raw: Capture) -> Result<Tree> {
    off_thread_if_large(raw.node_count(), || Tree::build(raw)).await
}

/// Work on a large tree would hold up the other tabs and the browser's events.
pub(super) async fn off_thread_if_large<T: Send + 'static>(
    nodes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    if nodes < LARGE_TREE {
        return Ok(work());
    }
    let failed = |_| Error::new(Code::Internal, "the page's tree could not be built");
    tokio::task::spawn_blocking(work).await.map_err(failed)
}

impl Capturer<'_> {
    /// The element's ref, which is issued here if the element has none yet. `capture` must be the latest capture.
    pub(crate) fn ref_for(&self, capture: &PageCapture, id: NodeId) -> Ref {
        capture.ref_of(id).unwrap_or_else(|| self.refs.lock().issue(self.tab.key(), &capture.tree, id))
    }

    /// The element's snapshot line.
    pub(crate) fn line_for(&self, capture: &PageCapture, id: NodeId) -> String {
        tabwire_snapshot::describe(capture.masked(), id, Some(self.ref_for(capture, id).number()))
    }

    pub(crate) fn offer(&self, capture: &PageCapture, ids: impl IntoIterator<Item = NodeId>) -> Vec<Match> {
        let offer = |id| {
            let node = capture.tree.node(id);
            let role = if node.role() == Role::Generic { node.tag() } else { node.role().as_str() };
            let mut context = query::context(capture.masked(), id);
            if !node.is_visible() {
                context.insert_str(0, if context.is_empty() { "hidden" } else { "hidden; " });
            }
            let name = shortened(&capture.masked_words_of(id), MAX_NAME_CHARS);
            Match {
                reference: self.ref_for(capture, id).to_string(),
                role: role.to_owned(),
                name,
                context,
                confidence: None,
            }
        };
        ids.into_iter().map(offer).collect()
    }

    /// Converts points from the viewport of the element's frame to the viewport of the tab.
    pub(crate) async fn on_screen(&self, element: &Element, mut points: Vec<Point>) -> Result<Vec<Point>> {
        for frame in element.capture.frames_around(element.id) {
            points =
                self.tab.call_on(frame, "outOfFrame", vec![Argument::value(points)]).await?.ok_or_else(vanished)?;
        }
        Ok(points)
    }

    /// The part of the layout viewport that a person sees.
    pub(crate) async fn visible_area(&self, capture: &PageCapture) -> Result<Rect> {
        let (width, height) = capture.tree.viewport();
        Ok(self.tab.driver.visual_viewport(self.tab.id).await?.unwrap_or(Rect::new(0.0, 0.0, width, height)))
    }
}
