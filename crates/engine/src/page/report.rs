//! Says what a call did, so that the next step rarely needs a snapshot.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tabwire_snapshot::{DocumentId, NodeId, NodeKey, query};

use super::{
    capture::{Capturer, PageCapture, Shown},
    navigation_error::navigation_error,
    tab::TabHandle,
    wait::{Effects, Waiter, save_finished_for},
};
use crate::{
    driver::state::{NavigationFailure, RequestKind},
    text::shortened,
    types::{InvalidField, Outcome, Result},
};

const CHANGES_CHARS: usize = 4000;
const MAX_SHOWN_BRIEFLY: usize = 3;
const MAX_COPIED_CHARS: usize = 2000;

/// The step that says what a call did.
pub(crate) struct Reporter<'a> {
    tab: Arc<TabHandle<'a>>,
    captures: Arc<Capturer<'a>>,
    waiter: Arc<Waiter<'a>>,
    shown: Arc<Mutex<Shown>>,
    /// The tab's document and address when the call began.
    start: Option<(DocumentId, String)>,
    followed: OnceLock<NodeKey>,
}

impl<'a> Reporter<'a> {
    pub(crate) fn new(captures: Arc<Capturer<'a>>, waiter: Arc<Waiter<'a>>, shown: Arc<Mutex<Shown>>) -> Self {
        let start = captures.tab.state(|tab| (tab.main.document, tab.main.url.clone())).ok();
        Self { tab: Arc::clone(&captures.tab), captures, waiter, shown, start, followed: OnceLock::new() }
    }

    /// Makes the outcome report how far this element has moved, which a snapshot does not show.
    pub(crate) fn follow(&self, element: NodeKey) {
        self.followed.get_or_init(|| element);
    }
}

impl Reporter<'_> {
    /// Fills in the address, the title and `changes`.
    pub(crate) async fn describe_changes(&self, is_navigation: bool) -> Result<()> {
        self.check_navigation()?;
        let has_moved = self.describe_address(is_navigation)?;
        let needs_capture = {
            let effects = self.waiter.effects();
            let has_reacted = has_moved || effects.reports.iter().any(|(_, report)| report.mutated || report.edited);
            let is_blocked = effects.may_submit && effects.reports.iter().any(|(_, report)| !report.invalid.is_empty());
            self.tab.call.wants_changes || is_blocked || (effects.needs_reaction && !has_reacted)
        };
        if !needs_capture {
            self.shown.lock().capture = None;
            return self.describe_title(None, is_navigation).await;
        }
        self.tab.call.waiting_for("a capture of the page");
        let capture = self.captures.current().await?;
        self.describe_address(is_navigation)?;
        self.describe_title(Some(&capture), is_navigation).await?;
        self.describe_invalid(&capture);
        self.describe_lines(&capture, has_moved);
        if has_moved && self.tab.call.wants_changes && !query::may_fade_in(&capture.tree).is_empty() {
            self.tab.note("more may appear on scrolling: read and snapshot include it");
        }
        Ok(())
    }

    /// Fails if the input started a navigation that failed.
    pub(crate) fn check_navigation(&self) -> Result<()> {
        let since = self.waiter.effects().since;
        let Some(failure @ NavigationFailure::Failed { .. }) = self.tab.state(|tab| tab.main.failure_since(since?))?
        else {
            return Ok(());
        };
        self.shown.lock().capture = None;
        Err(navigation_error(&*self.tab.driver, &failure))
    }

    pub(crate) fn has_left_first_document(&self) -> bool {
        self.start.as_ref().map(|(document, _)| *document) != self.tab.state(|tab| tab.main.document).ok()
    }

    /// Fills in the URL and the HTTP status. Returns true if the tab has a new document or URL.
    pub(crate) fn describe_address(&self, is_navigation: bool) -> Result<bool> {
        let (document, url, status) = self.tab.state(|tab| {
            let status = tab.document_request().and_then(|request| Some(request.response.as_ref()?.status));
            (tab.main.document, tab.main.url.clone(), status)
        })?;
        let mut outcome = self.tab.outcome();
        let Some((old_document, old_url)) = self.start.clone() else { return Ok(false) };
        let has_moved = document != old_document || url != old_url;
        outcome.status = status.filter(|_| document != old_document);
        outcome.url = (has_moved || is_navigation).then_some(url);
        Ok(has_moved)
    }

    async fn describe_title(&self, capture: Option<&PageCapture>, is_navigation: bool) -> Result<()> {
        let document = self.tab.state(|tab| tab.main.document)?;
        let (reported, old, is_wanted) = {
            let effects = self.waiter.effects();
            let reported =
                effects.reports.iter().find(|(of, _)| *of == document).map(|(_, report)| report.title.clone());
            let is_new = is_navigation || self.start.as_ref().is_some_and(|(old, _)| *old != document);
            (reported, effects.before.as_ref().map(|before| before.tree.title().to_owned()), is_new)
        };
        let title = match capture.map(|capture| capture.tree.title().to_owned()).or(reported) {
            None if is_wanted => self.tab.call_script(document, "pageTitle", Vec::new()).await?,
            title => title.filter(|title| is_wanted || old.is_some_and(|old| old != *title)),
        };
        self.tab.outcome().title = title;
        Ok(())
    }

    fn describe_invalid(&self, capture: &PageCapture) {
        let effects = self.waiter.effects();
        for (document, report) in effects.reports.iter().filter(|_| effects.may_submit) {
            self.tab.outcome().invalid.extend(report.invalid.iter().filter_map(|invalid| {
                let id = capture.tree.find(invalid.field.key(*document))?;
                // The browser's validation message may quote what was typed, so it is replaced for a secret field.
                let is_secret =
                    capture.tree.node(id).is_password() && capture.tree.node(id).attribute("type") != Some("password");
                let message = if is_secret { "The value is not valid.".to_owned() } else { invalid.message.clone() };
                Some(InvalidField {
                    reference: self.captures.ref_for(capture, id).to_string(),
                    name: capture.masked_words_of(id),
                    message,
                })
            }));
        }
    }

    fn describe_lines(&self, capture: &Arc<PageCapture>, has_moved: bool) {
        let (mut seen, effects, mut outcome) = (self.shown.lock(), self.waiter.effects(), self.tab.outcome());
        let shown = std::mem::replace(&mut seen.capture, self.tab.call.wants_changes.then(|| Arc::clone(capture)));
        let is_same_document = |other: &&Arc<PageCapture>| other.document() == capture.document();
        // A page that came between two calls, by itself or by a person's hand, is as new to the caller as any other.
        let baseline = shown.as_ref().or(effects.before.as_ref()).filter(is_same_document);
        if shown.as_ref().is_some_and(|shown| !is_same_document(&shown)) && outcome.url.is_none() {
            outcome.url = self.tab.state(|tab| tab.main.url.clone()).ok();
            outcome.title = Some(capture.tree.title().to_owned());
        }
        let describe = |baseline: Option<&Arc<PageCapture>>, chars| match baseline {
            Some(old) => tabwire_snapshot::diff(old.outline(), capture.outline(), Some(chars)),
            None => tabwire_snapshot::arrival(shown.as_ref().map(|it| &**it.outline()), capture.outline(), Some(chars)),
        };
        let mut changes = describe(baseline, CHANGES_CHARS);
        // Hosts measure a result in bytes, of which a character of most scripts has two or three.
        if changes.len() > self.tab.call.page_bytes() {
            changes = describe(baseline, self.tab.call.page_bytes() / 3);
        }
        let is_unchanged = effects.before.as_ref().filter(is_same_document).is_some_and(|before| match baseline {
            Some(baseline) if Arc::ptr_eq(baseline, before) => changes.is_empty(),
            _ => describe(Some(before), CHANGES_CHARS).is_empty(),
        });
        outcome.changes = Some(changes).filter(|changes| self.tab.call.wants_changes && !changes.is_empty());
        outcome.shown_briefly = shown_briefly(&effects, capture, is_unchanged);
        let is_repainted = effects.reports.iter().any(|(_, report)| report.repainted);
        let is_wordless =
            |id: NodeId| capture.tree.node(id).tag() != "canvas" || capture.tree.visible_text(id, 1).is_empty();
        if is_repainted && (is_unchanged || capture.tree.ids().all(is_wordless)) {
            outcome.notes.push("a canvas was redrawn in a way that only a screenshot shows".to_owned());
        }
        if is_unchanged && !has_moved {
            seen.revision = effects.revision_before;
            let refocused = effects.before.as_ref().is_some_and(|before| before.focus != capture.focus);
            let is_silent = outcome.shown_briefly.is_empty() && outcome.invalid.is_empty() && outcome.title.is_none();
            let displacement = displacement(&effects, self.followed.get().copied(), capture);
            let is_restyled =
                effects.needs_reaction && !is_repainted && displacement.is_none() && is_restyled(&effects, capture);
            let redrawn =
                is_restyled.then(|| "the page looks different in a way that only a screenshot shows".to_owned());
            let has_other_effect = displacement.is_some()
                || is_restyled
                || is_repainted
                || effects.reports.iter().any(|(_, report)| report.scrolled || (report.edited && refocused));
            outcome.notes.extend(displacement.or(redrawn));
            outcome.no_effect = effects.needs_reaction && is_silent && !has_other_effect && outcome.focused.is_none();
        }
    }

    /// The outcome of a call that sent nothing: the page's changes since the caller last saw it, or else since `baseline`.
    pub(crate) async fn changes_since(&self, baseline: Option<Arc<PageCapture>>) -> Result<Outcome> {
        let capture = self.captures.current().await?;
        {
            let mut shown = self.shown.lock();
            shown.capture = shown.capture.take().or(baseline);
        }
        self.describe_lines(&capture, false);
        Ok(std::mem::take(&mut *self.tab.outcome()))
    }

    /// Adds what the browser did beside the page, and hands the outcome over.
    pub(crate) async fn take_outcome(&self) -> Outcome {
        let downloads = save_finished_for(Some(self.tab.id), &*self.tab.driver, &self.tab.call.folders).await;
        let masks = self.tab.redactor();
        let (effects, mut outcome) = (self.waiter.effects(), std::mem::take(&mut *self.tab.outcome()));
        let is_recent = |at| effects.since.is_some_and(|since| at >= since);
        outcome.downloads = downloads;
        let state = &mut *self.tab.driver.state().lock();
        outcome.new_tabs = state.take_opened(self.tab.id);
        outcome.opener = state.opener_of_closed(self.tab.id);
        outcome.closed_tabs = state.take_closed(Some(self.tab.id));
        let blocked = state.take_blocked(self.tab.id);
        outcome.blocked = blocked.hosts;
        if blocked.unlisted > 0 {
            outcome
                .notes
                .push(format!("{} more requests were blocked, to hosts that are not listed", blocked.unlisted));
        }
        let left_out = state.take_left_out(Some(self.tab.id));
        outcome.no_effect &= left_out.is_empty();
        outcome.notes.extend(left_out);
        let Some(tab) = state.tabs.get_mut(&self.tab.id) else { return outcome };
        outcome.dialogs = std::mem::take(&mut tab.answered);
        outcome.pending_dialog = tab.pending_dialog.clone();
        outcome.page_tools = tab.page_tools.take_new();
        outcome.copied = tab.copied.take().map(|text| shortened(&masks.redact(&text), MAX_COPIED_CHARS));
        outcome.console_errors = tab.console.take_new_errors(&masks);

        let wants_files = tab.chooser.take().is_some_and(|chooser| is_recent(chooser.opened));
        if wants_files {
            outcome.notes.push("this opens a file chooser: use upload on it".to_owned());
        }
        let tabs_changed =
            tab.opened_window.is_some_and(is_recent) || !outcome.new_tabs.is_empty() || !outcome.closed_tabs.is_empty();
        let has_downloads = outcome.downloads.iter().any(|download| download.tab_id.is_none());
        let has_news = has_downloads
            || outcome.copied.is_some()
            || !outcome.dialogs.is_empty()
            || !outcome.blocked.is_empty()
            || !outcome.page_tools.is_empty();
        outcome.no_effect &=
            !(wants_files || tabs_changed || has_news || outcome.path.is_some() || outcome.still_loading);
        if outcome.no_effect {
            let is_data = |kind| matches!(kind, RequestKind::Fetch | RequestKind::Needed | RequestKind::Document);
            let requests =
                tab.requests.iter().filter(|request| is_recent(request.began) && is_data(request.kind)).count();
            outcome.notes.extend(unseen_effects(&effects, requests));
        }
        outcome
    }
}

/// A note on how far a dragged element has moved, which a snapshot does not show.
fn displacement(effects: &Effects, followed: Option<NodeKey>, capture: &PageCapture) -> Option<String> {
    let bounds = |capture: &PageCapture| capture.tree.node(capture.tree.find(followed?)?).bounds();
    let (from, to) = (bounds(effects.before.as_ref()?)?, bounds(capture)?);
    let (x, y) = ((to.x - from.x).round() as i64, (to.y - from.y).round() as i64);
    ((x, y) != (0, 0)).then(|| format!("the element moved by x={x}, y={y}"))
}

fn is_restyled(effects: &Effects, capture: &PageCapture) -> bool {
    let has_mutated = effects.reports.iter().any(|(_, report)| report.mutated && !report.scrolled);
    let before = effects.before.as_ref().filter(|_| has_mutated);
    before.is_some_and(|before| tabwire_snapshot::looks_different(&before.tree, &capture.tree))
}

/// A note on what an input did although the snapshot did not change, so that the caller does not repeat it blindly.
fn unseen_effects(effects: &Effects, requests: usize) -> Option<String> {
    if requests > 0 {
        Some(format!("the page made {requests} request{}", if requests == 1 { "" } else { "s" }))
    } else if effects.reports.iter().any(|(_, report)| report.long_timer) {
        Some("the page set a timer of more than a second: wait may show more".to_owned())
    } else if effects.reports.iter().any(|(_, report)| report.mutated) {
        Some("the page's markup changed, but no text or control did: a screenshot may show it".to_owned())
    } else {
        None
    }
}

/// The text that appeared and disappeared while the page settled. It is reported only if it was in a live region or
/// nothing else changed. Otherwise it was probably a loading indicator.
fn shown_briefly(effects: &Effects, capture: &PageCapture, is_unchanged: bool) -> Vec<String> {
    let is_passing = |text: &str| {
        !query::has_text(&capture.tree, text)
            && effects.before.as_ref().is_some_and(|before| !query::has_text(&before.tree, text))
    };
    let shown = effects.reports.iter().flat_map(|(_, report)| &report.shown);
    let passing = shown.filter(|shown| (shown.announced || is_unchanged) && is_passing(&shown.text));
    passing.map(|shown| shown.text.clone()).take(MAX_SHOWN_BRIEFLY).collect()
}
