//! Opens a field's calendar, turns it to a month, and clicks a day.

use std::collections::HashSet;

use jiff::civil::Date;
use tabwire_snapshot::{Node, NodeId, NodeKey, Role, Toggle, control};

use super::{
    calendar::{Calendar, month_index},
    value::Months,
};
use crate::{
    page::{
        capture::{Element, PageCapture},
        run::Page,
        widgets::{
            choose::Control,
            field::locate_field,
            moves::{self, Capture, element, element_of, subtree},
            widget::Wanted,
        },
    },
    types::{Code, Error, Result},
};

const MAX_TURNS: usize = 150;
/// Further than this many months, the list of years is quicker than turning pages.
pub(super) const FAR: i32 = 18;
pub(super) const OPENER_WORDS: [&str; 5] = ["calendar", "date", "picker", "datepicker", "event"];
const CONFIRM_WORDS: [&str; 7] = ["ok", "apply", "done", "confirm", "set", "select", "确定"];

/// The calendar of one control, followed from capture to capture.
pub(super) struct Picker<'p, 'a> {
    pub page: &'p Page<'a>,
    pub field: NodeKey,
    pub face: NodeKey,
    pub line: String,
    pub months: Months,
    /// What was visible before. The calendar is what has appeared since, or else what the control holds.
    pub seen: HashSet<NodeKey>,
}

impl Picker<'_, '_> {
    pub(super) fn calendar<'c>(&'c self, capture: &'c PageCapture) -> Calendar<'c> {
        let (tree, face) = (&capture.tree, capture.tree.find(self.face));
        let belongs = |id: &NodeId| {
            let is_own = face.is_some_and(|face| tree.contains(face, *id)) && capture.key(*id) != self.field;
            // A list of years may lie transparent over its own caption.
            let node = tree.node(*id);
            (node.is_visible() || node.tag() == "select" && node.is_operable())
                && (is_own || !self.seen.contains(&capture.key(*id)))
        };
        Calendar { tree, nodes: tree.ids().filter(belongs).collect(), months: &self.months }
    }

    pub(super) fn has_calendar(&self, capture: &PageCapture) -> bool {
        !self.calendar(capture).panels().is_empty()
    }

    /// Whether something has popped up that is more than a message.
    pub(super) fn has_popup(&self, capture: &PageCapture) -> bool {
        let nodes = self.calendar(capture).nodes.into_iter().map(|id| capture.tree.node(id));
        let new: Vec<_> = nodes.filter(|node| !self.seen.contains(&node.key())).collect();
        // A picker of times shows few texts, but it may hold the value back until its OK is pressed.
        let awaits_answer = !self.seen.is_empty() && new.iter().any(|node| is_confirming(*node));
        awaits_answer || new.iter().filter(|node| node.is_text()).count() >= 12
    }

    /// Whether the calendar shows this day as the chosen one.
    pub(super) fn marks(&self, capture: &PageCapture, date: Date) -> bool {
        let (tree, panels) = (&capture.tree, self.calendar(capture).panels());
        let panel = panels.iter().find(|it| (it.year, it.month) == (date.year(), date.month()));
        let Some(&day) = panel.and_then(|it| it.days.get(usize::try_from(date.day() - 1).ok()?)) else { return false };
        std::iter::once(day).chain(tree.ancestors(day).take(2)).map(|id| tree.node(id)).any(|cell| {
            cell.states().selected
                || cell.states().pressed == Some(Toggle::On)
                || cell.attribute("data-selected").is_some()
                || control::is_described_as(cell, &["selected", "active", "current"])
        })
    }

    /// `None` if the control shows no calendar, when it is clicked or, with `by_button`, when its button is.
    pub(super) async fn open(&mut self, by_button: bool) -> Result<Option<Capture>> {
        let (page, mut capture) = (self.page, self.page.captures.current().await?);
        for is_by_button in [false, true] {
            let Some(field) =
                element_of(&capture, self.field).filter(|_| !self.has_popup(&capture) && !self.has_calendar(&capture))
            else {
                break;
            };
            let (tree, face) = (&capture.tree, capture.tree.find(self.face).unwrap_or(field.id));
            let opens = |id: &NodeId| {
                let mut parts = subtree(tree, *id).take(4).map(|id| tree.node(id));
                let is_described = parts.any(|part| {
                    control::is_described_as(part, &OPENER_WORDS) || part.attribute("aria-haspopup").is_some()
                });
                let is_button =
                    matches!(tree.node(*id).role(), Role::Button | Role::Clickable) && tree.node(*id).is_operable();
                is_button
                    && is_described
                    && !tree.contains(*id, field.id)
                    && !control::is_described_as(tree.node(*id), &["clear", "close"])
            };
            capture = match tree.descendants(face).find(opens) {
                _ if !is_by_button => moves::click_control(page, &field, face).await?,
                Some(button) if by_button => moves::click(page, &field.other(button)).await?,
                _ => break,
            };
        }
        if !self.has_calendar(&capture) && capture.focus == Some(self.field) {
            // It may have been open before this call, and then none of it is new.
            let seen = std::mem::take(&mut self.seen);
            let near =
                self.calendar(&capture).panels().first().and_then(|it| capture.tree.viewport_bounds(*it.days.first()?));
            let own = capture.tree.find(self.field).and_then(|id| capture.tree.viewport_bounds(id));
            let is_floating =
                |days: NodeId| capture.tree.ancestors(days).any(|id| capture.tree.node(id).is_out_of_flow());
            let floats = self
                .calendar(&capture)
                .panels()
                .first()
                .and_then(|it| it.days.first().copied())
                .is_some_and(is_floating);
            if !(floats && near.zip(own).is_some_and(|(near, own)| (near.y - own.y).abs() < 400.0)) {
                self.seen = seen;
            }
        }
        Ok(Some(capture).filter(|capture| self.has_calendar(capture)))
    }

    /// How many months lie between the calendar's first month and a date.
    pub(super) fn distance(&self, capture: &PageCapture, date: Date) -> Option<i32> {
        let panels = self.calendar(capture).panels();
        Some(month_index(date.year(), date.month()) - panels.first().map(|it| month_index(it.year, it.month))?)
    }

    pub(super) async fn pick(&self, date: Date) -> Result<Capture> {
        let day = self.turn_to(date).await?;
        let tree = &day.capture.tree;
        let is_off = |id: NodeId| {
            let classes = tree.node(id).attribute("class").unwrap_or_default().split_whitespace();
            tree.node(id).states().disabled
                || classes.filter(|it| !it.contains([':', '['])).any(|it| it.ends_with("disabled"))
        };
        if std::iter::once(day.id).chain(tree.ancestors(day.id).take(2)).any(is_off) {
            let message = format!("the calendar of {} does not offer {date}", self.line);
            return Err(Error::new(Code::ElementDisabled, message).hint("choose another day"));
        }
        moves::click(self.page, &day).await
    }

    /// Presses the pop-up's OK, if it has one.
    pub(super) async fn confirm(&self) -> Result<()> {
        let capture = self.page.captures.current().await?;
        let confirms = |id: &NodeId| {
            let node = capture.tree.node(*id);
            let is_new = !self.seen.contains(&node.key()) && !self.seen.is_empty();
            is_new && is_confirming(node) && !node.states().disabled
        };
        match self.calendar(&capture).nodes.into_iter().rev().find(confirms).filter(|_| self.has_popup(&capture)) {
            Some(button) => moves::click(self.page, &element(&capture, button)).await.map(drop),
            None => Ok(()),
        }
    }

    /// Brings a day into view.
    async fn turn_to(&self, date: Date) -> Result<Element> {
        let (page, mut capture) = (self.page, self.page.captures.current().await?);
        // What each button was seen to do, by what it was expected to do.
        let mut observed: Vec<(i32, i32)> = Vec::new();
        let (mut has_jumped, mut title) = (false, None);
        for _ in 0..MAX_TURNS {
            let calendar = self.calendar(&capture);
            let panel = calendar.panels().into_iter().find(|it| (it.year, it.month) == (date.year(), date.month()));
            if let Some(day) = panel.and_then(|it| it.days.get(usize::try_from(date.day() - 1).ok()?).copied()) {
                return Ok(element(&capture, day));
            }
            let (pagers, Some(distance)) = (calendar.pagers(), self.distance(&capture, date)) else {
                // An overview that cannot be read is closed again by its title, and the pages are turned one by one.
                let back = title.take().and_then(|key| capture.tree.find(key));
                let Some(next) = step_from_overview(&calendar, date).or(back) else { break };
                capture = moves::click(page, &element(&capture, next)).await?;
                continue;
            };
            let moves_by =
                |expected: i32| observed.iter().find(|(it, _)| *it == expected).map_or(expected, |(_, seen)| *seen);
            let remaining = |months: i32| (distance - moves_by(months)).abs();
            let best =
                pagers.iter().filter(|it| remaining(it.months) < distance.abs()).min_by_key(|it| remaining(it.months));
            let is_slow = best.is_none_or(|best| distance.abs() > FAR * moves_by(best.months).abs());
            if is_slow && !std::mem::replace(&mut has_jumped, true) {
                title = calendar.title().map(|(id, _)| capture.key(id));
                capture = self.jump(&capture, date).await?;
                continue;
            }
            let Some(best) = best else {
                let Some(back) = title.take().and_then(|key| element_of(&capture, key)) else { break };
                capture = moves::click(page, &back).await?;
                continue;
            };
            capture = moves::click(page, &element(&capture, best.id)).await?;
            observed.retain(|(expected, _)| *expected != best.months);
            observed.extend(self.distance(&capture, date).map(|now| (best.months, distance - now)));
        }
        let message = format!("the calendar of {} could not be turned to {date}", self.line);
        Err(Error::new(Code::ChangeRefused, message).hint("it may not offer that day; click the field to see"))
    }

    /// Sets the year and the month where the calendar has fields for them, and else opens its overview.
    async fn jump(&self, capture: &Capture, date: Date) -> Result<Capture> {
        let page = self.page;
        let Some((title, _)) = self.calendar(capture).title() else { return Ok(capture.clone()) };
        let title = element(capture, title);
        if title.node().states().editable {
            moves::retype(page, &title, &date.year().to_string()).await?;
            return moves::enter(page, &title).await;
        }
        if title.node().tag() != "select" {
            let mut around = std::iter::once(title.id).chain(capture.tree.ancestors(title.id).take(2));
            let opens = around.any(|id| capture.tree.node(id).is_operable());
            return if opens { moves::click(page, &title).await } else { Ok(capture.clone()) };
        }
        self.select(&title, date.year().to_string()).await?;
        let now = moves::settled(page).await?;
        let list_of =
            |id: NodeId| self.months.find(now.tree.node(id).value().filter(|_| now.tree.node(id).tag() == "select")?);
        if let Some((id, (_, list))) = self.calendar(&now).nodes.into_iter().find_map(|id| Some((id, list_of(id)?)))
            && let Some(name) = self.months.0.get(list).and_then(|it| it.get(usize::try_from(date.month() - 1).ok()?))
        {
            self.select(&element(&now, id), name.clone()).await?;
        }
        moves::settled(page).await
    }

    /// A list that lacks the option is no failure, since the pages can still be turned.
    async fn select(&self, select: &Element, label: String) -> Result<()> {
        let field = locate_field(self.page, &self.page.finder.locator_for(select)).await?;
        match Control::of(self.page, &field, Wanted::Options(&[label]))?.set(self.page).await {
            Err(error) if error.code != Code::OptionNotFound => Err(error),
            _ => Ok(()),
        }
    }
}

fn is_confirming(node: Node<'_>) -> bool {
    node.is_operable() && CONFIRM_WORDS.contains(&node.name().to_lowercase().as_str())
}

/// What to click on a page that lists years or months, to come nearer to a date.
fn step_from_overview(calendar: &Calendar<'_>, date: Date) -> Option<NodeId> {
    let towards = |year: i16| {
        let pagers = calendar.pagers().into_iter().filter(|it| (it.months > 0) == (date.year() > year));
        pagers.min_by_key(|it| it.months.abs()).map(|it| it.id)
    };
    let years = calendar.years();
    if years.len() >= 8 {
        let wanted = years.iter().rev().find(|(_, year)| *year == date.year());
        return wanted.map(|(id, _)| *id).or_else(|| towards(years.last()?.1));
    }
    let (cells, (title, year)) = (calendar.month_cells()?, calendar.title()?);
    match (year - date.year()).abs() {
        0 => cells.get(usize::try_from(date.month() - 1).ok()?).copied(),
        1..=6 => towards(year).or(Some(title)),
        _ => Some(title),
    }
}
