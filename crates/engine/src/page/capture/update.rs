//! Brings the last capture up to date with what has changed in the page.

use std::sync::Arc;

use tabwire_snapshot::{
    RenderOptions, Tree,
    capture::{Doubt, Update},
};

use super::{
    cache::{Ahead, Basis},
    capturer::{Capturer, build, off_thread_if_large},
    page_capture::PageCapture,
};
use crate::{
    driver::{
        page_size::admit_nodes,
        script::{MirrorPlan, Stamp, UpdatePlan},
    },
    types::{CaptureMode, Code, Error, Result},
};

/// A whole capture of fewer elements takes about as long as an update.
const MIN_MIRRORED_ELEMENTS: usize = 300;

fn elements_in(tree: &Tree) -> impl Iterator<Item = tabwire_snapshot::Node<'_>> {
    tree.ids().map(|id| tree.node(id)).filter(|node| node.is_element())
}

async fn apply(update: Update, last: &Arc<PageCapture>, between: Option<Tree>) -> Result<Result<Tree, Doubt>> {
    let last = Arc::clone(last);
    off_thread_if_large(last.tree.node_count(), move || between.as_ref().unwrap_or(&last.tree).updated(update)).await
}

impl Capturer<'_> {
    /// What the next whole capture asks of the page, if updates may follow it.
    pub(super) fn mirror_plan(&self) -> Option<MirrorPlan> {
        // A small page may hold a large frame.
        let has_large_frames = |last: Arc<PageCapture>| {
            last.tree.documents().len() > 1 && elements_in(&last.tree).nth(MIN_MIRRORED_ELEMENTS).is_some()
        };
        let min_elements = match self.tab.config.capture {
            _ if !self.tab.driver.keeps_mirrors() => return None,
            CaptureMode::Ax => return None,
            // An update can be asked for along with an input, and a whole capture cannot.
            CaptureMode::Dom if self.tab.driver.pipelines() => 0,
            CaptureMode::Dom if self.is_still_small() => return None,
            CaptureMode::Dom if !self.cache().last().is_some_and(has_large_frames) => MIN_MIRRORED_ELEMENTS,
            CaptureMode::Dom | CaptureMode::Check => 0,
        };
        Some(MirrorPlan { stamp: Stamp::next_whole(), min_elements })
    }

    /// Whether the page was too small for a mirror at its last capture, and has just said that it has few elements.
    fn is_still_small(&self) -> bool {
        let mut cache = self.cache();
        let Some(((document, elements), last)) = cache.counted.take().zip(cache.last()) else { return false };
        last.document() == document
            && elements < MIN_MIRRORED_ELEMENTS
            && elements_in(&last.tree).nth(MIN_MIRRORED_ELEMENTS).is_none()
    }

    /// Whether the page will have followed the plan.
    pub(super) fn is_mirrored(&self, plan: &MirrorPlan, tree: &Tree) -> bool {
        let top = tree.node(tree.root()).key().document;
        elements_in(tree).filter(|node| node.key().document == top).nth(plan.min_elements).is_some()
    }

    /// The page now, from `last` and the changes since, or from a whole capture if those are in doubt.
    pub(super) async fn updated(&self, last: Arc<PageCapture>, since: Stamp) -> Result<Arc<PageCapture>> {
        match self.update(last, since).await? {
            Ok((capture, stamp)) if self.tab.config.capture == CaptureMode::Check => self.checked(capture, stamp).await,
            Ok((capture, _)) => Ok(capture),
            Err(doubt) => {
                tracing::debug!(%doubt, "capturing the whole page");
                self.whole().await
            }
        }
    }

    /// Asks now for the update that will follow the input which is about to be sent. Returns whether one has come.
    pub(crate) async fn update_ahead(&self) -> bool {
        let Some((last, since)) = self.cache().awaits_ahead() else { return false };
        let plan = UpdatePlan { follows_input: true, ..UpdatePlan::since(since) };
        // The next look meets the same failure, and reports it.
        let Ok(answer) = self.tab.driver.update(self.tab.id, &last.tree, plan).await else { return false };
        self.cache().store_ahead(answer, plan.next);
        true
    }

    /// The latest changes and their stamp. If they do not start from `last`, also the tree that they start from.
    async fn changes(
        &self,
        last: &Arc<PageCapture>,
        since: Stamp,
    ) -> Result<Result<(Update, Stamp, Option<Tree>), Doubt>> {
        let ahead = self.cache().take_ahead();
        let (plan, between) = match ahead {
            None => (UpdatePlan::since(since), None),
            Some(Ahead { update, stamp, is_final: true }) => return Ok(Ok((update, stamp, None))),
            Some(Ahead { update, stamp, .. }) if update.leaves_unchanged(&last.tree) => {
                (UpdatePlan::since(stamp), None)
            }
            Some(Ahead { update, stamp, .. }) => match apply(update, last, None).await? {
                Ok(tree) => (UpdatePlan::since(stamp), Some(tree)),
                Err(doubt) => return Ok(Err(doubt)),
            },
        };
        let update = self.tab.driver.update(self.tab.id, between.as_ref().unwrap_or(&last.tree), plan).await?;
        Ok(update.map(|update| (update, plan.next, between)))
    }

    async fn update(&self, last: Arc<PageCapture>, since: Stamp) -> Result<Result<(Arc<PageCapture>, Stamp), Doubt>> {
        let (update, stamp, between) = match self.changes(&last, since).await? {
            Ok(changes) => changes,
            Err(doubt) => return Ok(Err(doubt)),
        };
        tracing::debug!(changes = ?update.documents.values(), "the page has said what changed");
        // The table of refs has to hear of an action even if it changed nothing, and a new secret needs new masks.
        let is_settled = self.cache().touched.is_empty() && Arc::ptr_eq(&last.redactor, &self.tab.redactor());
        if is_settled && between.is_none() && update.leaves_unchanged(&last.tree) {
            self.refs.lock().observe_unchanged(self.tab.key());
            self.cache().store(Arc::clone(&last), Basis::Mirror(stamp));
            return Ok(Ok((last, stamp)));
        }
        let focus = update.facts.focus;
        let tree = match apply(update, &last, between).await? {
            Ok(tree) => tree,
            Err(doubt) => return Ok(Err(doubt)),
        };
        admit_nodes(tree.node_count())?;
        let capture = self.keep(tree, focus, Basis::Mirror(stamp));
        capture.inherit(&last);
        let carried: usize = capture.tree.carried_from(last.tree.edition()).iter().map(|run| run.now.len()).sum();
        tracing::debug!(carried, nodes = capture.tree.node_count(), "updated the tree");
        Ok(Ok((capture, stamp)))
    }

    /// Makes the call fail if an updated capture differs from a whole one, unless the page has changed between the two.
    async fn checked(&self, capture: Arc<PageCapture>, stamp: Stamp) -> Result<Arc<PageCapture>> {
        let whole = build(self.tab.driver.capture(self.tab.id, None).await?.0).await?;
        let has_same_lines = || **capture.outline() == capture.render(&RenderOptions::default());
        let copied_lines = || (!has_same_lines()).then(|| "lines that were copied differ from their nodes".to_owned());
        let Some(difference) = capture.tree.difference(&whole).or_else(copied_lines) else {
            tracing::debug!("the updated tree equals a whole capture");
            return Ok(capture);
        };
        let later = self.tab.driver.update(self.tab.id, &capture.tree, UpdatePlan::since(stamp)).await?;
        // An update may read nodes that turn out to be as they were.
        let later = later.and_then(|later| capture.tree.updated(later));
        let has_held_still = later.is_ok_and(|later| later.difference(&capture.tree).is_none());
        let capture = self.whole().await?;
        // A quick animation that repeats can look the same in both updates.
        let has_held_still = has_held_still && capture.tree.difference(&whole).is_none();
        let difference = self.tab.redactor().redact(&difference).into_owned();
        if !has_held_still {
            tracing::debug!(%difference, "the page changed while its tree was checked");
            return Ok(capture);
        }
        tracing::error!(%difference, "the updated tree differs from a whole capture");
        let message = format!("the updated tree differs from a whole capture: {difference}");
        self.cache().failed_check = Some(Error::new(Code::Internal, message));
        Ok(capture)
    }
}
