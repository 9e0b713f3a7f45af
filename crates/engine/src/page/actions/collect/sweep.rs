//! Scrolls through one page of a list, and takes each of its rows once.

use std::time::Duration;

use parking_lot::Mutex;
use tabwire_rows::{Row, Seam, Stitcher};
use tokio::time::Instant;

use super::{
    harvest::Harvest,
    view::{FAR, View, Viewer},
};
use crate::types::{Progress, Result, Stop};

/// How long a list that is at its end may go on showing a busy sign.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
const BUSY_PAUSE: Duration = Duration::from_millis(100);
/// The share of its width by which a list is scrolled sideways. Pinned columns take some of the rest.
const SIDE_STEP: f64 = 0.6;
/// The share of its height by which a list is scrolled at the slowest pace.
const STEP: f64 = 0.8;
const MAX_STEPS_BACK: usize = 12;

pub(super) struct Sweeper<'p, 'a> {
    pub viewer: Viewer<'p, 'a>,
    pub harvest: &'p Mutex<Harvest>,
    pub stitcher: Stitcher,
    /// Scrolling sideways has shown, or may yet show, more columns.
    pub hides_columns: bool,
    pub pace: Pace,
}

/// How far one scroll goes. It gets shorter each time that a list loses the last row that was taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pace {
    /// Past that row, as far as the list keeps rows drawn above its window.
    Leaps,
    /// To that row.
    Strides,
    /// By less than a window, since some lists only guess where a longer jump lands.
    Steps,
}

impl Sweeper<'_, '_> {
    /// Scrolls to the first row, loading earlier ones on the way. `None` if that was not reached.
    pub(super) async fn rewind(&mut self, mut view: View) -> Result<(View, Option<Stop>)> {
        let mut gained = 0;
        while self.viewer.scroll_to(Some(-FAR), None).await? {
            self.viewer.settle().await?;
            let Some(earlier) = self.viewer.look().await? else { return Ok((view, Some(Stop::RowsMissed))) };
            let is_new = |row: &&Row| view.list.rows.first().is_some_and(|first| !row.shows_same(first));
            let new = earlier.list.rows.iter().take_while(is_new).count();
            (view, gained) = (earlier, gained + new);
            if new == 0 {
                break;
            } else if gained > self.harvest.lock().room() && self.viewer.position.top != 0.0 {
                return Ok((view, Some(Stop::RowsMissed)));
            }
        }
        Ok((view, None))
    }

    /// Takes the view's rows from `first` on, with the columns that only scrolling sideways shows.
    pub(super) async fn take(&mut self, view: &mut View, first: usize) -> Result<Option<Stop>> {
        let origin = self.viewer.position.origin;
        self.stitcher.remember(&view.list.rows, origin);
        let mut rows = view.list.rows.get(first..).unwrap_or_default().to_vec();
        if self.hides_columns && !rows.is_empty() && self.viewer.position.width > 0.0 {
            self.hides_columns = self.widen(&mut rows).await?;
        }
        let mut harvest = self.harvest.lock();
        let has_all = harvest.add(&rows, &view.base_url)?;
        let total = harvest.total.or(view.list.stated_rows).map(|total| total as u64);
        self.viewer.page.tab.call.report_progress(Progress::of_rows(harvest.count as u64, total));
        Ok((!has_all).then_some(Stop::MaxRows))
    }

    /// Scrolls from one side to the other, and adds the cells that appear. Returns whether there were any.
    async fn widen(&mut self, rows: &mut [Row]) -> Result<bool> {
        let is_at_start = self.viewer.position.left.abs() < 1.0;
        // In a right-to-left list the offsets are negative.
        let mut directions = if is_at_start { vec![-1.0, 1.0] } else { vec![-self.viewer.position.left.signum()] };
        let mut has_widened = false;
        while let Some(direction) = directions.pop() {
            let step = direction * self.viewer.position.width * SIDE_STEP;
            while self.viewer.scroll_to(None, Some(self.viewer.position.left + step)).await? {
                directions.clear();
                let mut view = self.viewer.look().await?;
                if view.as_ref().is_none_or(|view| view.is_busy) || self.viewer.has_requested()? {
                    self.viewer.settle().await?;
                    view = self.viewer.look().await?;
                }
                for other in view.into_iter().flat_map(|view| view.list.rows) {
                    has_widened |=
                        rows.iter_mut().find(|row| row.is_in_place_of(&other)).is_some_and(|row| row.widen(other));
                }
            }
        }
        Ok(has_widened)
    }

    /// Scrolls on from a view whose rows have been taken, until no more come.
    pub(super) async fn run(&mut self, view: &mut View) -> Result<Option<Stop>> {
        let (mut is_at_last_row, mut busy_since, mut has_failed) = (false, None, false);
        let mut origin = self.viewer.position.origin;
        loop {
            let (Some(first), Some(last)) = (view.list.rows.first(), view.list.rows.last()) else { return Ok(None) };
            let position = self.viewer.position;
            // The last row stays drawn, so that the next view can be joined to it.
            let careful = last.bounds.y - origin;
            let drawn_above = position.top - (first.bounds.y - origin) - 2.0 * first.bounds.height;
            let target = match self.pace {
                _ if is_at_last_row => FAR,
                Pace::Leaps if view.list.is_partial => careful + drawn_above.clamp(0.0, position.height),
                Pace::Leaps | Pace::Strides => careful,
                Pace::Steps => careful.min(position.top + position.height * STEP),
            };
            let target = target.max(position.top);
            let has_moved = self.viewer.scroll_to(Some(target), None).await?;
            let (mut next, mut seam) = self.look_for_new_rows().await?;
            has_failed |= self.viewer.has_failed_request()?;
            let is_lost = seam == Seam::Lost && !is_at_last_row;
            if is_lost {
                (next, seam) = self.turn_back(careful, target).await?;
            }
            match (next, seam) {
                (Some(mut next), Seam::At(first) | Seam::Changed(first)) if first < next.list.rows.len() => {
                    if next.list.has_blank_rows && has_hole(&next.list.rows[first.saturating_sub(1)..]) {
                        return Ok(Some(Stop::RowsMissed));
                    }
                    origin = self.viewer.position.origin;
                    let stop = self.take(&mut next, first).await?;
                    (*view, is_at_last_row, busy_since, has_failed) = (next, false, None, false);
                    if stop.is_some() {
                        return Ok(stop);
                    }
                }
                // Far below the list, none of its rows may be drawn.
                (Some(next), Seam::Lost) if !next.list.rows.is_empty() || !is_at_last_row => {
                    return Ok(Some(Stop::RowsMissed));
                }
                (Some(next), _) if next.is_busy => {
                    if busy_since.get_or_insert_with(Instant::now).elapsed() > BUSY_TIMEOUT {
                        return Ok(Some(Stop::Busy));
                    }
                    tokio::time::sleep(BUSY_PAUSE).await;
                }
                (None, _) => return Ok(Some(Stop::RowsMissed)),
                // The last row that was taken is still below the window.
                (Some(next), _)
                    if !is_at_last_row && self.pace == Pace::Steps && has_moved && (is_lost || target < careful) =>
                {
                    (*view, origin) = (next, self.viewer.position.origin);
                }
                _ if is_at_last_row || (!has_moved && target > position.top + 1.0) => {
                    return Ok(has_failed.then_some(Stop::NoProgress));
                }
                _ => is_at_last_row = true,
            }
        }
    }

    /// Slows down, and scrolls back until the last row that was taken is drawn again.
    async fn turn_back(&mut self, careful: f64, tried: f64) -> Result<(Option<View>, Seam)> {
        let mut found = (None, Seam::Lost);
        if tried > careful && self.pace == Pace::Leaps {
            self.pace = Pace::Strides;
            self.viewer.scroll_to(Some(careful), None).await?;
            found = self.look_for_new_rows().await?;
        }
        for _ in 0..MAX_STEPS_BACK {
            let position = self.viewer.position;
            if found.1 != Seam::Lost
                || !self.viewer.scroll_to(Some(position.top - position.height * STEP), None).await?
            {
                break;
            }
            self.pace = Pace::Steps;
            found = self.look_for_new_rows().await?;
        }
        Ok(found)
    }

    /// Looks at once, and only if that shows no new rows for certain, waits for the page and looks again.
    async fn look_for_new_rows(&mut self) -> Result<(Option<View>, Seam)> {
        let (view, seam) = self.look_for_seam().await?;
        let has_new_rows =
            |view: &View| !view.is_busy && matches!(seam, Seam::At(first) if first < view.list.rows.len());
        if view.as_ref().is_some_and(has_new_rows) && !self.viewer.has_requested()? {
            return Ok((view, seam));
        }
        self.viewer.settle().await?;
        self.look_for_seam().await
    }

    async fn look_for_seam(&mut self) -> Result<(Option<View>, Seam)> {
        let view = self.viewer.look().await?;
        let seam =
            view.as_ref().map_or(Seam::Lost, |view| self.stitcher.seam(&view.list.rows, self.viewer.position.origin));
        Ok((view, seam))
    }
}

/// Whether the rows' stated places leave some out.
fn has_hole(rows: &[Row]) -> bool {
    rows.windows(2).any(|pair| pair[0].index.zip(pair[1].index).is_some_and(|(own, next)| next - own > 1))
}
