//! Says what a call did, so that the next step rarely needs a snapshot.

use std::sync::Arc;

use tabwire_snapshot::query;

use super::{Page, capture::PageCapture, run::Trace};
use crate::{
    driver::state::{NavigationFailure, RequestKind},
    types::{InvalidField, Outcome, Result},
};

const CHANGES_CHARS: usize = 4000;
const MAX_SHOWN_BRIEFLY: usize = 3;

impl Page<'_> {
    /// Fills in the address, the title and `changes`.
    pub(crate) async fn describe_changes(&self) -> Result<()> {
        let since = self.trace.lock().since;
        if let Some(failed_navigation @ NavigationFailure::Failed { .. }) =
            self.with_state(|tab| tab.main.failure_since(since?))?
        {
            self.memory.lock().shown = None;
            return Err(self.navigation_error(&failed_navigation));
        }
        let has_moved = self.describe_address()?;
        let needs_look = {
            let trace = self.trace.lock();
            let has_reacted = has_moved || trace.quiet.iter().any(|(_, quiet)| quiet.mutated || quiet.edited);
            let is_blocked = trace.may_submit && trace.quiet.iter().any(|(_, quiet)| !quiet.invalid.is_empty());
            self.call.wants_changes || is_blocked || (trace.needs_reaction && !has_reacted)
        };
        if !needs_look {
            self.memory.lock().shown = None;
            return self.describe_title(None).await;
        }
        self.call.waiting_for("a capture of the page");
        let look = self.look().await?;
        self.describe_address()?;
        self.describe_title(Some(&look)).await?;
        self.describe_invalid(&look);
        self.describe_lines(&look, has_moved);
        Ok(())
    }

    /// True if the tab has a new document or address.
    fn describe_address(&self) -> Result<bool> {
        let (document, url, status) = self.with_state(|tab| {
            let status = tab.document_request().and_then(|request| Some(request.response.as_ref()?.status));
            (tab.main.document, tab.main.url.clone(), status)
        })?;
        let mut trace = self.trace.lock();
        let Some((old_document, old_url)) = trace.start.clone() else { return Ok(false) };
        let has_moved = document != old_document || url != old_url;
        trace.outcome.status = status.filter(|_| document != old_document);
        trace.outcome.url = (has_moved || trace.is_navigation).then_some(url);
        Ok(has_moved)
    }

    async fn describe_title(&self, look: Option<&PageCapture>) -> Result<()> {
        let document = self.with_state(|tab| tab.main.document)?;
        let (reported, old, is_wanted) = {
            let trace = self.trace.lock();
            let reported = trace.quiet.iter().find(|(of, _)| *of == document).map(|(_, quiet)| quiet.title.clone());
            let is_new = trace.is_navigation || trace.start.as_ref().is_some_and(|(old, _)| *old != document);
            (reported, trace.before.as_ref().map(|before| before.tree.title().to_owned()), is_new)
        };
        let title = match look.map(|look| look.tree.title().to_owned()).or(reported) {
            None if is_wanted => self.ask(document, "pageTitle", Vec::new()).await?,
            title => title.filter(|title| is_wanted || old.is_some_and(|old| old != *title)),
        };
        self.trace.lock().outcome.title = title;
        Ok(())
    }

    fn describe_invalid(&self, look: &PageCapture) {
        let mut trace = self.trace.lock();
        let Trace { quiet, outcome, may_submit: true, .. } = &mut *trace else { return };
        for (document, quiet) in quiet {
            outcome.invalid.extend(quiet.invalid.iter().filter_map(|invalid| {
                let id = look.tree.find(invalid.field.key(*document))?;
                // The browser's message may quote what was typed.
                let is_secret =
                    look.tree.node(id).is_password() && look.tree.node(id).attribute("type") != Some("password");
                let message = if is_secret { "The value is not valid.".to_owned() } else { invalid.message.clone() };
                Some(InvalidField {
                    reference: self.ref_for(look, id).to_string(),
                    name: look.masked_words_of(id),
                    message,
                })
            }));
        }
    }

    fn describe_lines(&self, look: &Arc<PageCapture>, has_moved: bool) {
        let mut memory = self.memory.lock();
        let mut trace = self.trace.lock();
        let shown = std::mem::replace(&mut memory.shown, self.call.wants_changes.then(|| Arc::clone(look)));
        let is_same_document = |other: &&Arc<PageCapture>| other.document() == look.document();
        let baseline = shown.as_ref().filter(is_same_document).or(trace.before.as_ref().filter(is_same_document));
        let diff = |old: &PageCapture| tabwire_snapshot::diff(old.outline(), look.outline(), Some(CHANGES_CHARS));
        let changes = match baseline {
            Some(baseline) => diff(baseline),
            None => tabwire_snapshot::arrival(
                shown.as_ref().map(|shown| &**shown.outline()),
                look.outline(),
                Some(CHANGES_CHARS),
            ),
        };
        let is_unchanged = trace.before.as_ref().filter(is_same_document).is_some_and(|before| match baseline {
            Some(baseline) if Arc::ptr_eq(baseline, before) => changes.is_empty(),
            _ => diff(before).is_empty(),
        });
        trace.outcome.changes = Some(changes).filter(|changes| self.call.wants_changes && !changes.is_empty());
        trace.outcome.shown_briefly = shown_briefly(&trace, look, is_unchanged);
        if is_unchanged && !has_moved {
            memory.revision = trace.revision_before;
            let refocused = trace.before.as_ref().is_some_and(|before| before.focus != look.focus);
            let is_silent = trace.outcome.shown_briefly.is_empty()
                && trace.outcome.invalid.is_empty()
                && trace.outcome.title.is_none();
            let displacement = displacement(&trace, look);
            let has_other_effect = displacement.is_some()
                || trace.quiet.iter().any(|(_, quiet)| quiet.scrolled || (quiet.edited && refocused));
            trace.outcome.notes.extend(displacement);
            trace.outcome.no_effect =
                trace.needs_reaction && is_silent && !has_other_effect && trace.outcome.focused.is_none();
        }
    }

    /// Adds what the browser did beside the page, and hands the outcome over.
    pub(crate) async fn take_outcome(&self) -> Outcome {
        let downloads = super::wait::save_finished_for(Some(self.tab), self.driver, &self.call.folders).await;
        let masks = self.redactor();
        let mut trace = self.trace.lock();
        let mut outcome = std::mem::take(&mut trace.outcome);
        let is_recent = |at| trace.since.is_some_and(|since| at >= since);
        outcome.downloads = downloads;
        let state = &mut *self.driver.state().lock();
        outcome.new_tabs = state.take_opened(self.tab);
        outcome.closed_tabs = state.take_closed(Some(self.tab));
        let blocked = state.take_blocked(self.tab);
        outcome.blocked = blocked.hosts;
        if blocked.unlisted > 0 {
            outcome
                .notes
                .push(format!("{} more requests were blocked, to hosts that are not listed", blocked.unlisted));
        }
        let left_out = state.take_left_out(Some(self.tab));
        outcome.no_effect &= left_out.is_empty();
        outcome.notes.extend(left_out);
        let Some(tab) = state.tabs.get_mut(&self.tab) else { return outcome };
        outcome.dialogs = std::mem::take(&mut tab.answered);
        outcome.pending_dialog = tab.pending_dialog.clone();
        outcome.console_errors = tab.console.take_news(&masks);

        let wants_files = tab.chooser.take().is_some_and(|chooser| is_recent(chooser.opened));
        if wants_files {
            outcome.notes.push("this opens a file chooser: use upload on it".to_owned());
        }
        let tabs_changed = !outcome.new_tabs.is_empty() || !outcome.closed_tabs.is_empty();
        let has_downloads = outcome.downloads.iter().any(|download| download.tab_id.is_none());
        let has_news = has_downloads || !outcome.dialogs.is_empty() || !outcome.blocked.is_empty();
        outcome.no_effect &=
            !(wants_files || tabs_changed || has_news || outcome.path.is_some() || outcome.still_loading);
        if outcome.no_effect {
            let is_data = |kind| matches!(kind, RequestKind::Fetch | RequestKind::Needed | RequestKind::Document);
            let requests =
                tab.requests.iter().filter(|request| is_recent(request.began) && is_data(request.kind)).count();
            outcome.notes.extend(unseen_effects(&trace, requests));
        }
        outcome
    }
}

/// How far a dragged element has come, which no line shows.
fn displacement(trace: &Trace, look: &PageCapture) -> Option<String> {
    let bounds = |look: &PageCapture| look.tree.node(look.tree.find(trace.dragged?)?).bounds();
    let (from, to) = (bounds(trace.before.as_ref()?)?, bounds(look)?);
    let (x, y) = ((to.x - from.x).round() as i64, (to.y - from.y).round() as i64);
    ((x, y) != (0, 0)).then(|| format!("the element moved by x={x}, y={y}"))
}

/// What an input did although no line changed, so that the caller does not repeat it blindly.
fn unseen_effects(trace: &Trace, requests: usize) -> Option<String> {
    if requests > 0 {
        Some(format!("the page made {requests} request{}", if requests == 1 { "" } else { "s" }))
    } else if trace.quiet.iter().any(|(_, quiet)| quiet.long_timer) {
        Some("the page set a timer of more than a second: wait may show more".to_owned())
    } else if trace.quiet.iter().any(|(_, quiet)| quiet.mutated) {
        Some("the page's markup changed, but no text or control did: a screenshot may show it".to_owned())
    } else {
        None
    }
}

/// Passing text matters if it was announced, or if it is all that happened. Otherwise it was a "Loading…".
fn shown_briefly(trace: &Trace, look: &PageCapture, is_unchanged: bool) -> Vec<String> {
    let is_passing = |text: &str| {
        !query::has_text(&look.tree, text)
            && trace.before.as_ref().is_some_and(|before| !query::has_text(&before.tree, text))
    };
    let shown = trace.quiet.iter().flat_map(|(_, quiet)| &quiet.shown);
    let passing = shown.filter(|shown| (shown.announced || is_unchanged) && is_passing(&shown.text));
    passing.map(|shown| shown.text.clone()).take(MAX_SHOWN_BRIEFLY).collect()
}

impl Page<'_> {
    /// The page's changes since `baseline`, for the end of a batch and for a tab that comes into view.
    pub(crate) async fn catch_up(&self, baseline: Option<Arc<PageCapture>>) -> Result<Outcome> {
        if self.with_state(|tab| tab.pending_dialog.is_some())? {
            return Ok(Outcome::default());
        }
        self.observe(async {
            self.await_commit().await?;
            let look = self.look().await?;
            let mut memory = self.memory.lock();
            memory.shown = memory.shown.take().or(baseline);
            drop(memory);
            self.describe_lines(&look, false);
            Ok(std::mem::take(&mut self.trace.lock().outcome))
        })
        .await
    }
}
