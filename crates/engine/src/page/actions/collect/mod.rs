//! `collect`: reads a list over all its pages.

mod harvest;
mod sweep;
mod view;

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use parking_lot::Mutex;
use tabwire_rows::{Finder, List, Pager, Row, Seam, Stitcher, Turn};
use tabwire_snapshot::NodeId;
use tokio::time::Instant;

pub(crate) use self::harvest::Harvest;
use self::{
    sweep::{Pace, Sweeper},
    view::{View, Viewer},
};
use super::read::scoped_capture;
use crate::{
    page::{
        capture::Element,
        interact::{Gesture, Then},
        run::Page,
    },
    types::{Code, Collect, Error, Locator, More, Outcome, Result, Stop},
};

/// How long a settled page may take to show the rows that its pager was pressed for.
const TURN_TIMEOUT: Duration = Duration::from_secs(3);
const TURN_PAUSE: Duration = Duration::from_millis(50);
const MAX_OFFERED: usize = 3;

pub(crate) async fn collect(page: Page<'_>, request: &Collect, harvest: &Mutex<Harvest>) -> Result<(Stop, Outcome)> {
    let page = &page;
    *harvest.lock() = Harvest::new(request)?;
    let stop = page.observe(async {
        let (element, list) = choose_list(page, request, harvest).await?;
        let sweeper = Sweeper {
            viewer: Viewer::new(page, &list),
            harvest,
            stitcher: Stitcher::default(),
            hides_columns: true,
            pace: Pace::Leaps,
        };
        let mut collector = Collector { sweeper, request, flaw: None };
        page.tab.call.waiting_for("the rest of the rows");
        let stop = collector.run(element, list).await?;
        collector.sweeper.viewer.release().await?;
        page.report.describe_address(false)?;
        Ok(collector.flaw.filter(|_| stop == Stop::End).unwrap_or(stop))
    });
    let stop = stop.await?;
    Ok((stop, Outcome { still_loading: false, ..page.report.take_outcome().await }))
}

async fn choose_list(page: &Page<'_>, request: &Collect, harvest: &Mutex<Harvest>) -> Result<(Element, List)> {
    let (capture, scope) = scoped_capture(page, request.list.as_ref()).await?;
    let finder = Finder::new(capture.masked());
    let Some(list) = scope.map_or_else(|| finder.main(), |id| finder.at(id)) else {
        let message = if scope.is_some() {
            "the element is no list, and is in none"
        } else {
            "the page has no list besides its menus"
        };
        return Err(Error::new(Code::ElementNotFound, message)
            .hint("name the list or one of its rows with selector, or use read"));
    };
    for (id, rows) in finder.rivals(&list).take(if scope.is_none() { MAX_OFFERED } else { 0 }) {
        let offered = page.captures.offer(&capture, [id]).into_iter();
        harvest.lock().other_lists.extend(offered.map(|mut other| {
            other.context = format!("{rows} rows");
            other
        }));
    }
    Ok((Element { capture: capture.clone(), id: list.id }, list))
}

struct Collector<'p, 'a> {
    sweeper: Sweeper<'p, 'a>,
    request: &'p Collect,
    /// Why the rows are not all, even if the list's end is reached.
    flaw: Option<Stop>,
}

/// The list in a capture that has refs, with its pager.
struct Sheet {
    element: Element,
    list: List,
    pager: Pager,
}

impl Sheet {
    fn new(element: Element, list: List) -> Self {
        let pager = Finder::new(element.capture.masked()).pager(&list);
        Self { element, list, pager }
    }

    fn view(&self) -> View {
        View::of(self.element.capture.masked(), self.list.clone())
    }

    fn rows_digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.list.rows.iter().for_each(|row| {
            (row.index, row.cells.iter().map(|cell| (&cell.text, &cell.link)).collect::<Vec<_>>()).hash(&mut hasher)
        });
        hasher.finish()
    }
}

impl<'p, 'a> Collector<'p, 'a> {
    fn page(&self) -> &'p Page<'a> {
        self.sweeper.viewer.page
    }

    fn harvest(&self) -> parking_lot::MutexGuard<'p, Harvest> {
        self.sweeper.harvest.lock()
    }

    async fn run(&mut self, element: Element, list: List) -> Result<Stop> {
        let mut sheet = Sheet::new(element, list);
        if matches!(self.request.more, More::None) {
            return self.take_what_is_there(&sheet).await;
        }
        sheet = self.go_to_first_page(sheet).await?;
        let (mut seen, mut is_new_page, mut before_page) = (HashSet::new(), true, 0);
        loop {
            if is_new_page {
                if !seen.insert((sheet.pager.page, sheet.rows_digest())) {
                    return Ok(self.unless_all_are_in(Stop::NoProgress));
                }
                self.harvest().pages += 1;
                before_page = self.harvest().count;
            }
            if let Some(stop) = self.read_page(&mut sheet, is_new_page).await? {
                return Ok(stop);
            }
            let Some(turn) = self.next_turn(&sheet).await? else { return Ok(self.conclude(&sheet, before_page)) };
            if self.harvest().room() == 0 {
                return Ok(self.unless_all_are_in(Stop::MaxRows));
            } else if matches!(self.request.more, More::Scroll) {
                self.offer(&sheet, [turn.id()]);
                return Ok(Stop::NotPermitted);
            }
            let Some(next) = self.press(&sheet, turn.id()).await? else {
                return Ok(self.unless_all_are_in(Stop::NoProgress));
            };
            is_new_page = !has_grown(&sheet.list.rows, &next.list.rows, turn);
            sheet = next;
        }
    }

    async fn take_what_is_there(&mut self, sheet: &Sheet) -> Result<Stop> {
        let (mut view, pager) = (sheet.view(), &sheet.pager);
        self.sweeper.hides_columns = false;
        (self.harvest().pages, self.harvest().total) = (1, pager.total.or(sheet.list.stated_rows));
        self.sweeper.viewer.hold(&view.list.rows).await?;
        if let Some(stop) = self.sweeper.take(&mut view, 0).await? {
            return Ok(stop);
        }
        // A feed loads more only once its end is in view.
        let position = self.sweeper.viewer.position;
        let is_end_in_view = view
            .list
            .rows
            .last()
            .is_none_or(|last| last.bounds.bottom() - position.origin <= position.top + position.height);
        let has_pages = pager.next.is_some() || pager.back.is_some() || !pager.unsure.is_empty();
        let is_whole =
            is_end_in_view && !has_pages && !view.list.is_partial && !view.is_busy && self.harvest().total.is_none();
        Ok(if is_whole { Stop::End } else { self.unless_all_are_in(Stop::MoreNone) })
    }

    async fn go_to_first_page(&mut self, mut sheet: Sheet) -> Result<Sheet> {
        let mut seen = HashSet::new();
        while let Some(back) = sheet.pager.back.filter(|_| !matches!(self.request.more, More::Control(_))) {
            if matches!(self.request.more, More::Scroll) {
                self.flaw = Some(Stop::NotPermitted);
                break;
            } else if !seen.insert(sheet.rows_digest()) {
                break;
            }
            // Some pagers leave "Previous" enabled on the first page, where it changes nothing.
            let Some(earlier) = self.press(&sheet, back).await? else { break };
            sheet = earlier;
        }
        if sheet.pager.page.is_some_and(|page| page > 1) {
            self.flaw.get_or_insert(Stop::RowsMissed);
        }
        Ok(sheet)
    }

    /// Takes the rows that the page has, or has gained, and leaves `sheet` at its end.
    async fn read_page(&mut self, sheet: &mut Sheet, is_new_page: bool) -> Result<Option<Stop>> {
        let mut view = sheet.view();
        if let Some(total) = sheet.pager.total {
            self.harvest().total = Some(total);
        }
        self.sweeper.viewer.hold(&view.list.rows).await?;
        if is_new_page {
            self.sweeper.stitcher = Stitcher::default();
            if view.list.is_partial || self.harvest().pages == 1 {
                let (top, flaw) = self.sweeper.rewind(view).await?;
                (view, self.flaw) = (top, self.flaw.or(flaw));
            }
        }
        let (Seam::At(first) | Seam::Changed(first)) =
            self.sweeper.stitcher.seam(&view.list.rows, self.sweeper.viewer.position.origin)
        else {
            return Ok(Some(Stop::RowsMissed));
        };
        let mut stop = self.sweeper.take(&mut view, first).await?;
        self.harvest().columns(self.request)?;
        // A list that has pages and draws all its rows gains none by scrolling.
        let is_paged = sheet.pager.next.is_some() || self.harvest().pages > 1;
        if stop.is_none() && (view.list.is_partial || view.list.stated_rows.is_some() || !is_paged) {
            stop = self.sweeper.run(&mut view).await?;
            if let Some((element, list)) =
                self.sweeper.viewer.look_closely().await?.filter(|(_, list)| !list.rows.is_empty())
            {
                *sheet = Sheet::new(element, list);
            }
        }
        Ok(stop)
    }

    async fn next_turn(&self, sheet: &Sheet) -> Result<Option<Turn>> {
        let More::Control(control) = &self.request.more else { return Ok(sheet.pager.next) };
        let (page, capture) = (self.page(), &sheet.element.capture);
        let is_first = !page.tab.call.has_sent();
        let id = if is_first || matches!(control, Locator::Target { .. }) {
            let found = page.finder.locate(control, &mut page.finder.retry()).await?;
            capture.tree.find(found.key())
        } else {
            match page.finder.matches(capture, control).await {
                // A ref ends with its document, and the next page has a control of its own.
                Err(error) if error.code == Code::StaleRef => {
                    sheet.pager.next.map(Turn::id).or_else(|| self.namesake(sheet))
                }
                ids => ids?.into_iter().next_back(),
            }
        };
        let is_usable =
            |id: &NodeId| capture.tree.node(*id).is_visible() && !tabwire_rows::is_disabled(capture.tree.node(*id));
        Ok(id.filter(is_usable).map(|id| sheet.pager.next.filter(|turn| turn.id() == id).unwrap_or(Turn::Page(id))))
    }

    /// The one control that may lead on and is named like the one that was last pressed.
    fn namesake(&self, sheet: &Sheet) -> Option<NodeId> {
        let mut alike =
            sheet.pager.unsure.iter().filter(|id| sheet.element.capture.words_of(**id) == self.sweeper.viewer.pressed);
        alike.next().copied().filter(|_| alike.next().is_none())
    }

    /// Presses a control of the pager, and returns the list once that has changed.
    async fn press(&mut self, sheet: &Sheet, control: NodeId) -> Result<Option<Sheet>> {
        let page = self.page();
        self.sweeper.viewer.pressed = sheet.element.capture.words_of(control);
        let locator = page.finder.locator_for(&sheet.element.other(control));
        page.waiter.start_afresh();
        page.input.click(&locator, &Gesture::plain(), Then::Settle).await?;
        page.waiter.settle().await?;
        page.waiter.await_busy_signs().await?;
        page.report.check_navigation()?;
        let until = page.tab.call.within(TURN_TIMEOUT);
        loop {
            let next = self.sweeper.viewer.look_closely().await?.map(|(element, list)| Sheet::new(element, list));
            let is_late = Instant::now() >= until;
            match next {
                Some(next)
                    if next.rows_digest() != sheet.rows_digest()
                        && !next.list.rows.is_empty()
                        && (is_late || !next.view().is_busy) =>
                {
                    return Ok(Some(next));
                }
                _ if is_late && self.sweeper.viewer.has_failed_request()? => return Ok(None),
                // The last press of "Show more" may bring nothing but the end.
                Some(next)
                    if is_late && next.pager.next.is_none() && matches!(sheet.pager.next, Some(Turn::More(_))) =>
                {
                    return Ok(Some(next));
                }
                // Two pages can really have the same rows.
                Some(next) if is_late && next.pager.page != sheet.pager.page && !next.view().is_busy => {
                    return Ok(Some(next));
                }
                _ if is_late => return Ok(None),
                _ => tokio::time::sleep(TURN_PAUSE).await,
            }
        }
    }

    /// Judges a list that has no next page. `before_page` rows came from earlier pages.
    fn conclude(&self, sheet: &Sheet, before_page: usize) -> Stop {
        let Harvest { count, total, .. } = *self.harvest();
        // Grids differ in whether they count all their rows or those of one page, and in whether they count a header.
        let is_own = |stated: &usize| {
            [count, count - before_page].iter().any(|own| own.abs_diff(*stated) <= 1 && own + 1 >= *stated)
        };
        let differing = total
            .filter(|total| *total != count)
            .or(sheet.list.stated_rows.filter(|stated| total.is_none() && !is_own(stated)));
        if !sheet.pager.unsure.is_empty() && total != Some(count) && !matches!(self.request.more, More::Control(_)) {
            self.offer(sheet, sheet.pager.unsure.iter().copied());
            Stop::UnsurePager
        } else if differing.is_some() {
            self.harvest().total = differing;
            Stop::TotalDiffers
        } else if sheet.pager.next.is_some() || (total.is_none() && self.has_lost_control(sheet)) {
            self.offer(sheet, sheet.pager.next.map(Turn::id));
            Stop::UnsurePager
        } else {
            Stop::End
        }
    }

    /// Whether the control that the caller named by a ref went with its document, and nothing took its place.
    fn has_lost_control(&self, sheet: &Sheet) -> bool {
        let More::Control(control) = &self.request.more else { return false };
        control.has_ref() && self.page().report.has_left_first_document() && sheet.pager.page.is_none()
    }

    /// A total that the page states can show that a list is whole although its end was not reached.
    fn unless_all_are_in(&self, stop: Stop) -> Stop {
        let harvest = self.harvest();
        if harvest.total == Some(harvest.count) { Stop::End } else { stop }
    }

    fn offer(&self, sheet: &Sheet, controls: impl IntoIterator<Item = NodeId>) {
        self.harvest().candidates =
            self.page().captures.offer(&sheet.element.capture, controls.into_iter().take(MAX_OFFERED));
    }
}

/// Whether a press added rows to those that were there, and did not show another page.
fn has_grown(before: &[Row], after: &[Row], turn: Turn) -> bool {
    let keeps_all = after.len() > before.len() && before.iter().zip(after).all(|(old, new)| old.shows_same(new));
    let keeps_last =
        || before.last().is_some_and(|last| after.iter().any(|row| row.key == last.key && row.shows_same(last)));
    keeps_all || (matches!(turn, Turn::More(_)) && keeps_last())
}
