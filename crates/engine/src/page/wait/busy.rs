//! Waits while the page shows a busy sign that the input put up. The answer may come by a way that cannot be followed,
//! such as a socket.

use std::time::Duration;

use tabwire_snapshot::{Rect, query::BusySign};
use tokio::time::Instant;

use super::{Waiter, settle::WORK_TIMEOUT};
use crate::{driver::script::Argument, page::capture::PageCapture, types::Result};

/// A progress bar whose value has not moved for this long is a gauge.
const STANDSTILL: Duration = Duration::from_millis(400);
/// The longest pause between two checks of the page. Changes in frames and shadow roots do not wake a wait.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A sign further down often waits to be scrolled to, and says nothing about the rest.
fn signs_in_view(capture: &PageCapture) -> Vec<BusySign> {
    let tree = &capture.tree;
    let view = Rect::new(0.0, 0.0, tree.viewport().0, tree.viewport().1);
    let mut signs = capture.busy_signs().to_vec();
    signs.retain(|sign| tree.viewport_bounds(sign.id).is_none_or(|own| own.intersection(view).area() > 0.0));
    signs
}

pub(crate) fn is_busy(capture: &PageCapture) -> bool {
    signs_in_view(capture).iter().any(|sign| !sign.is_measured)
}

/// The labels of the signs, less one for each of `known`: of the progress bars with a value, and of the others.
fn new_signs(capture: &PageCapture, known: &[BusySign]) -> (Vec<String>, Vec<String>) {
    let mut known: Vec<_> = known.iter().map(|sign| &sign.label).collect();
    let mut signs = signs_in_view(capture);
    signs.retain(|sign| known.iter().position(|old| **old == sign.label).map(|at| known.swap_remove(at)).is_none());
    let (measured, firm): (Vec<_>, Vec<_>) = signs.into_iter().partition(|sign| sign.is_measured);
    [measured, firm].map(|signs| signs.into_iter().map(|sign| sign.label).collect()).into()
}

impl Waiter<'_> {
    /// Call it after `settle`. If a sign outlasts the wait, the outcome is `stillLoading`.
    pub(crate) async fn await_busy_signs(&self) -> Result<()> {
        let (since, before, has_mutated) = {
            let effects = self.effects.lock();
            (effects.since, effects.before.clone(), effects.reports.iter().any(|(_, report)| report.mutated))
        };
        let Some(since) = since.filter(|_| !self.effects.lock().reports.is_empty()) else { return Ok(()) };
        let (document, committed) = self.tab.state(|tab| (tab.main.document, tab.main.committed))?;
        let committed = committed.filter(|at| *at >= since);
        if !has_mutated && committed.is_none() || self.captures.cache().huge.is_some() {
            return Ok(());
        }
        let before = before.filter(|before| before.document() == document);
        let known = before.as_ref().map(|before| before.busy_signs().to_vec()).unwrap_or_default();
        let last_input = self.effects.lock().last_input.unwrap_or(since);
        let cap = self.tab.call.last_moment().min(committed.map_or(last_input, |at| at.max(last_input)) + WORK_TIMEOUT);
        let (mut bars, mut moved, mut has_waited) = (Vec::new(), None, false);
        loop {
            let began = Instant::now();
            let capture = self.captures.current().await?;
            let (measured, firm) = new_signs(&capture, &known);
            // Every bar of a new page is new, and most are gauges.
            if before.is_some() && measured != std::mem::replace(&mut bars, measured.clone()) {
                moved = Some(Instant::now()).filter(|_| !measured.is_empty());
            }
            let is_moving = moved.is_some_and(|at| at.elapsed() < STANDSTILL);
            if firm.is_empty() && !is_moving {
                if !std::mem::take(&mut has_waited) {
                    self.note_earlier_signs(&capture);
                    return Ok(());
                }
                // What the page put in the sign's place may start work of its own.
                self.effects.lock().unsettled = Some(began);
                self.settle().await?;
            } else if Instant::now() >= cap {
                self.shown.lock().unfinished = if committed.is_none() { firm } else { Vec::new() };
                self.report_busy();
                return Ok(());
            } else {
                has_waited = true;
                self.tab.call.waiting_for("the page's busy sign to go");
                self.await_change(&capture, began).await?;
            }
        }
    }

    fn note_earlier_signs(&self, capture: &PageCapture) {
        let mut shown = self.shown.lock();
        if !shown.unfinished.is_empty() {
            let now = signs_in_view(capture);
            shown.unfinished.retain(|label| now.iter().any(|sign| sign.label == *label));
        }
        if !shown.unfinished.is_empty() {
            self.report_busy();
        }
    }

    fn report_busy(&self) {
        self.tab.outcome().still_loading = true;
        self.tab.note("the page shows a busy sign: wait with idle");
    }

    /// Pauses between two checks of the page, of which the last began at `began`.
    pub(crate) async fn await_change(&self, capture: &PageCapture, began: Instant) -> Result<()> {
        // Pause for as long as the check took, so that captures use at most half the time of a page that keeps
        // changing.
        tokio::time::sleep_until(self.tab.call.within(began.elapsed())).await;
        let interval = POLL_INTERVAL.min(self.tab.call.last_moment().saturating_duration_since(Instant::now()));
        let arguments = vec![Argument::value(interval.as_millis() as u64)];
        self.tab.call_script::<bool>(capture.document(), "nextChange", arguments).await?;
        self.captures.cache().doubt_after_wait();
        Ok(())
    }
}
