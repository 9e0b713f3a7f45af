//! Waits for what an input or a navigation started, and for nothing else.

use std::time::Duration;

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use tabwire_snapshot::DocumentId;
use tokio::time::Instant;

use super::waiter::Waiter;
use crate::{
    driver::{
        page_size::MANY_ELEMENTS,
        script::{Argument, Handle},
        state::{BrowserState, Frame, Request, RequestKind, Tab},
    },
    types::{Error, Result},
};

/// The longest wait for requests and timers, from the input or from a new document.
pub(super) const WORK_TIMEOUT: Duration = Duration::from_secs(5);
/// The longest wait for things that a page is usable without: images, streams, its initial frames and its `load` event.
pub(super) const SIDE_TIMEOUT: Duration = Duration::from_millis(1500);
/// The longest wait for animations and timer loops: the first value after an input, the second after a page load.
const MOTION_TIMEOUT: (Duration, Duration) = (Duration::from_millis(1500), Duration::from_millis(400));
/// How long we wait for a requested navigation to start. It may never start, because the page can cancel it.
pub(super) const START_TIMEOUT: Duration = Duration::from_millis(500);
/// How long a `fetch` is awaited after its last data. If the page never reads the body, the request never ends.
const UNREAD_BODY: Duration = Duration::from_millis(100);
/// How long another frame or process has to react before an input is reported as having no effect.
const REACTION_TIMEOUT: Duration = Duration::from_millis(80);
/// A page that keeps replacing itself is reported as it is after this many documents.
const MAX_DOCUMENTS: usize = 8;

/// What a document reports once its timers, renders and animations have finished.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SettleReport {
    unfinished: bool,
    elements: usize,
    pub title: String,
    pub mutated: bool,
    pub edited: bool,
    pub scrolled: bool,
    pub long_timer: bool,
    /// Real input has arrived since the document was armed.
    pub heard: bool,
    pub repainted: bool,
    background: Vec<String>,
    pub invalid: Vec<Invalid>,
    pub shown: Vec<ShownText>,
    pub(super) typed: Option<Typed>,
}

/// The field that was given a text in one piece, and what it holds.
#[derive(Deserialize)]
pub(super) struct Typed {
    pub field: Handle,
    pub held: Option<String>,
    /// That of the settled page, if it was asked for and nothing that it cannot see has changed during the wait.
    pub fingerprint: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Invalid {
    pub field: Handle,
    pub message: String,
}

#[derive(Deserialize)]
pub(crate) struct ShownText {
    pub text: String,
    pub announced: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Limits {
    work_ms: u128,
    motion_ms: u128,
    frame: bool,
    wants_fingerprint: bool,
}

/// Selects the requests and frame loads that count as caused by the input or the navigation.
struct Caused<'a> {
    since: Instant,
    is_load: bool,
    background: &'a [String],
}

impl Caused<'_> {
    fn requests<'t>(&self, tab: &'t Tab) -> impl Iterator<Item = &'t Request> {
        let recent = tab.requests.iter().rev().take_while(|request| request.began >= self.since);
        let mut background: Vec<_> = self.background.iter().collect();
        recent.filter(move |request| {
            // A background poll and the action may use the same URL, so each poll excludes only one request, the
            // latest.
            let poll = background.iter().position(|url| **url == request.url).map(|at| background.swap_remove(at));
            request.kind != RequestKind::Aside && poll.is_none()
        })
    }

    fn frames<'t>(&self, tab: &'t Tab) -> impl Iterator<Item = &'t Frame> {
        let since = self.since;
        tab.frames.values().filter(move |frame| frame.committed.is_some_and(|at| at >= since))
    }

    /// Lists the unfinished requests and frame loads. Each has its deadline, and whether giving up on it should be
    /// reported as `stillLoading`.
    fn open(&self, tab: &Tab) -> Vec<(Instant, bool)> {
        let frame_timeout = if self.is_load { SIDE_TIMEOUT } else { WORK_TIMEOUT };
        let requests = self.requests(tab).filter(|request| request.ended.is_none()).map(|request| match request.kind {
            _ if is_unread(request) => (request.heard + UNREAD_BODY, false),
            RequestKind::Decoration | RequestKind::Stream => (request.began + SIDE_TIMEOUT, true),
            RequestKind::Document => (request.began + frame_timeout, true),
            _ => (request.began + WORK_TIMEOUT, true),
        });
        let parsing = self.frames(tab).filter(|frame| frame.parsed.is_none()).filter_map(|frame| frame.committed);
        let leaving = tab
            .frames
            .values()
            .filter_map(|frame| frame.leaving.as_ref())
            .filter(|leaving| leaving.since >= self.since);
        let leaving = leaving.map(|leaving| match leaving.loader {
            Some(_) if !leaving.same_document => (leaving.since + frame_timeout, true),
            _ => (leaving.since + START_TIMEOUT, false),
        });
        requests.chain(parsing.map(|committed| (committed + frame_timeout, true))).chain(leaving).collect()
    }

    /// Whether the wait for an unread body ran out after `moment`. The page may only have been too busy to read it.
    fn left_unread_after(&self, tab: &Tab, moment: Instant) -> bool {
        self.requests(tab).any(|request| is_unread(request) && request.heard + UNREAD_BODY > moment)
    }

    /// Whether a response or a frame arrived after `moment`, so that the page may still have to react to it.
    fn arrived_after(&self, tab: &Tab, moment: Instant) -> bool {
        let is_awaited_work = |request: &&Request| request.kind != RequestKind::Decoration;
        self.requests(tab).filter(is_awaited_work).any(|request| request.ended.is_some_and(|at| at > moment))
            || self.frames(tab).any(|frame| frame.parsed.is_some_and(|at| at > moment))
    }
}

fn is_unread(request: &Request) -> bool {
    request.kind == RequestKind::Fetch
        && request.ended.is_none()
        && request.response.as_ref().is_some_and(|response| response.has_length)
}

impl Waiter<'_> {
    /// Waits until the page has finished reacting to the input. It returns at once if no input was sent since the last
    /// call.
    pub(crate) async fn settle(&self) -> Result<()> {
        let (since, sent) = {
            let mut effects = self.effects.lock();
            let Some(moments) = effects.since.zip(effects.unsettled.take()) else { return Ok(()) };
            moments
        };
        let mut documents = Vec::new();
        let mut awaits_reaction = self.effects.lock().needs_reaction;
        let (mut rounds, mut had_requests) = (0, false);
        let is_unfinished = loop {
            rounds += 1;
            let is_loaded = self.await_document(since).await?;
            let (document, committed) =
                self.tab.state(|tab| (tab.main.document, tab.main.committed.filter(|at| *at >= since)))?;
            if !documents.contains(&document) {
                documents.push(document);
            }
            let cap = self.tab.call.last_moment().min(committed.map_or(sent, |at| at.max(sent)) + WORK_TIMEOUT);
            let round = Instant::now();
            let report = self.await_documents_work(since, committed.is_some(), cap).await?;
            if self.tab.state(|tab| tab.main.document != document || is_about_to_leave(&tab.main))? {
                if documents.len() >= MAX_DOCUMENTS || Instant::now() >= self.tab.call.last_moment() {
                    break true;
                }
                continue;
            }
            // A new page often gets its content from the first round of a poll, so none of its requests is background.
            let polls = report.iter().filter(|_| committed.is_none()).flat_map(|(_, report)| &report.background);
            let background: Vec<_> = polls.cloned().collect();
            let caused =
                Caused { since: committed.unwrap_or(since), is_load: committed.is_some(), background: &background };
            had_requests |= !self.tab.state(|tab| caused.open(tab).is_empty())?;
            let gave_up = self.await_network(&caused, cap).await?;
            let is_busy = report.iter().any(|(_, report)| report.unfinished);
            let has_reacted = report.iter().any(|(_, report)| {
                report.mutated || report.edited || report.scrolled || report.repainted || !report.invalid.is_empty()
            });
            if let Some((_, SettleReport { elements, .. })) = report.iter().find(|(of, _)| *of == document) {
                let mut cache = self.captures.cache();
                cache.counted = Some((document, *elements));
                cache.huge = (*elements > MANY_ELEMENTS).then_some(document).or(cache.huge);
            }
            self.keep_reports(report);

            let has_news = self.tab.state(|tab| {
                caused.arrived_after(tab, round) || is_about_to_leave(&tab.main) || tab.main.document != document
            })?;
            if (has_news || self.tab.state(|tab| caused.left_unread_after(tab, round))?) && Instant::now() < cap {
                continue;
            }
            if std::mem::take(&mut awaits_reaction) && !has_reacted && committed.is_none() {
                rounds += 1;
                if self.reacts_late(document, since).await? {
                    continue;
                }
            }
            break !is_loaded || is_busy || gave_up || has_news;
        };
        self.await_new_tabs(since).await;
        self.await_transfers(|transfer| transfer.is_of(self.tab.id, since), self.tab.call.within(WORK_TIMEOUT)).await;
        self.effects.lock().armed.clear();
        self.effects.lock().settled_at_once = rounds == 1 && !had_requests;
        self.tab.outcome().still_loading = is_unfinished;
        // A fingerprint will not do even if the page saw no change, because editing a style rule fires no event.
        self.captures.cache().outdate();
        Ok(())
    }

    fn keep_reports(&self, reports: Vec<(DocumentId, SettleReport)>) {
        let mut effects = self.effects.lock();
        effects.reports.retain(|(old, _)| reports.iter().all(|(new, _)| new != old));
        effects.reports.extend(reports);
    }

    /// Waits for the timers, renders and animations of the documents that the call has touched or loaded.
    async fn await_documents_work(
        &self,
        since: Instant,
        is_load: bool,
        cap: Instant,
    ) -> Result<Vec<(DocumentId, SettleReport)>> {
        let armed = self.effects.lock().armed.clone();
        let is_pipelined = std::mem::take(&mut self.effects.lock().is_pipelined);
        let documents: Vec<_> = self.tab.state(|tab| {
            let is_involved = |frame: &&Frame| {
                frame.parent.is_none()
                    || armed.contains(&frame.document)
                    || frame.committed.is_some_and(|at| at >= since)
            };
            tab.all_frames().filter(is_involved).map(|frame| (frame.document, frame.parent.is_none())).collect()
        })?;
        self.tab.call.waiting_for("the page's script to yield");
        let (armed, wants_fingerprint) = (&armed, self.captures.cache().has_fingerprint());
        let waits = documents.into_iter().map(|(document, is_top)| async move {
            let is_central = is_top || armed.contains(&document);
            let left = cap.saturating_duration_since(Instant::now());
            let work = if is_central { left } else { left.min(SIDE_TIMEOUT) };
            let motion = if is_load || !is_central { MOTION_TIMEOUT.1 } else { MOTION_TIMEOUT.0 };
            let limits = Limits {
                work_ms: work.as_millis(),
                motion_ms: motion.as_millis(),
                frame: is_central,
                wants_fingerprint,
            };
            let is_input_awaited = is_pipelined && armed.contains(&document);
            let function = if is_input_awaited { "settleOnceHandled" } else { "settle" };
            let report =
                self.tab.call_unless_leaving::<SettleReport>(document, function, vec![Argument::value(limits)]);
            // Only the top document is awaited without a timeout, since there is no result without it. A stuck frame is
            // skipped.
            let report = if is_top {
                report.await
            } else {
                tokio::time::timeout(work + START_TIMEOUT, report).await.unwrap_or(Ok(None))
            };
            Ok::<_, Error>(report?.map(|report| (document, report)))
        });
        Ok(try_join_all(waits).await?.into_iter().flatten().collect())
    }

    /// Waits for the caused requests and frame loads, or until one arrives. Returns true if any that is worth reporting
    /// is still unfinished.
    async fn await_network(&self, caused: &Caused<'_>, cap: Instant) -> Result<bool> {
        let mut wait_began = None;
        loop {
            let now = Instant::now();
            let open = self.tab.state(|tab| caused.open(tab))?;
            let awaited = open.iter().map(|(until, _)| cap.min(*until)).filter(|until| *until > now).min();
            let began = *wait_began.get_or_insert(now);
            let has_news = |tab: &Tab| tab.main.is_navigating() || caused.arrived_after(tab, began);
            let Some(until) = awaited.filter(|_| !self.tab.state(|tab| has_news(tab)).unwrap_or(true)) else {
                return Ok(open.iter().any(|(_, is_worth_saying)| *is_worth_saying));
            };
            self.tab.holds_by(until, |tab| has_news(tab) || caused.open(tab) != open).await;
        }
    }

    /// Waits briefly for a delayed reaction, such as one to a message from a frame or a history traversal. Returns true
    /// if there is one.
    async fn reacts_late(&self, document: DocumentId, since: Instant) -> Result<bool> {
        let has_effect = |tab: &Tab| {
            tab.opened_window.is_some_and(|at| at >= since)
                || tab.all_frames().any(|frame| frame.moved.is_some_and(|at| at >= since))
        };
        if self.tab.state(|tab| has_effect(tab))? {
            return Ok(false);
        }
        let retry = Argument::value(REACTION_TIMEOUT.as_millis() as u64);
        let changed = self.tab.call_unless_leaving::<bool>(document, "nextChange", vec![retry]).await?;
        Ok(changed.unwrap_or(true) || self.tab.state(|tab| has_effect(tab) || is_about_to_leave(&tab.main))?)
    }

    /// Waits until the windows that the page asked for exist and have an address.
    async fn await_new_tabs(&self, since: Instant) {
        let Some(asked) = self.tab.state(|tab| tab.opened_window).ok().flatten().filter(|at| *at >= since) else {
            return;
        };
        let state = self.tab.driver.state();
        let went_elsewhere = |state: &BrowserState| {
            state.has_blocked(self.tab.id) || state.transfers.iter().any(|it| it.is_of(self.tab.id, since))
        };
        let appeared = state.holds_by(self.tab.call.last_moment().min(asked + START_TIMEOUT * 2), |state| {
            state.windows_of(self.tab.id, since).any(|tab| tab.url() != "about:blank") || went_elsewhere(state)
        });
        appeared.await;
        // A window's first navigation may have started before we subscribed to its events, which `expects_page` covers.
        let is_arriving = |tab: &Tab| tab.main.committed.is_none() && (tab.main.is_navigating() || tab.expects_page);
        let arrived = state.holds_by(self.tab.call.within(SIDE_TIMEOUT), |state| {
            !state.windows_of(self.tab.id, since).any(is_arriving) || went_elsewhere(state)
        });
        arrived.await;
    }
}

pub(super) fn is_about_to_leave(frame: &Frame) -> bool {
    frame.is_navigating() || frame.leaving.as_ref().is_some_and(|leaving| leaving.since.elapsed() < START_TIMEOUT)
}
