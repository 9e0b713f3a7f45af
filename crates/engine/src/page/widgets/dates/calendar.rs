//! Reads a calendar from the tree: its months, their days, and the buttons that turn its pages.
//!
//! Calendars share almost no markup, but each shows the numbers from 1 to the month's last day in order.

use std::ops::RangeInclusive;

use tabwire_snapshot::{Node, NodeId, Role, Tree, control};

use super::value::{Months, Order, Token, dates_in, tokens};

const MIN_DAYS: usize = 28;
const BACK_WORDS: [&str; 6] = ["prev", "previous", "back", "last", "left", "backward"];
const FORWARD_WORDS: [&str; 3] = ["next", "forward", "right"];
const YEAR_WORDS: [&str; 4] = ["year", "super", "fast", "double"];
const YEARS: RangeInclusive<i16> = 1000..=2999;

/// One month of a calendar.
pub(super) struct Panel {
    pub year: i16,
    pub month: i8,
    /// The element that holds each day's number.
    pub days: Vec<NodeId>,
}

/// A button that turns the pages of a calendar.
pub(super) struct Pager {
    pub id: NodeId,
    /// By how many months it is expected to move.
    pub months: i32,
}

/// The visible nodes that may belong to a calendar, in document order.
pub(super) struct Calendar<'t> {
    pub tree: &'t Tree,
    pub nodes: Vec<NodeId>,
    pub months: &'t Months,
}

pub(super) fn month_index(year: i16, month: i8) -> i32 {
    i32::from(year) * 12 + i32::from(month)
}

impl Calendar<'_> {
    /// Each text and field value, with the element that holds it.
    fn texts(&self) -> impl DoubleEndedIterator<Item = (NodeId, &str)> + Clone {
        self.nodes.iter().map(|id| self.tree.node(*id)).filter_map(|node| match node.value() {
            Some(value) => Some((node.id(), value.trim())),
            None => {
                let parent = self.tree.parent(node.id()).filter(|id| self.tree.node(*id).tag() != "option")?;
                Some((parent, node.text().trim())).filter(|(_, text)| !text.is_empty())
            }
        })
    }

    pub(super) fn panels(&self) -> Vec<Panel> {
        let (mut runs, mut run): (Vec<Vec<NodeId>>, Vec<NodeId>) = Default::default();
        let is_day = |(id, text): &(NodeId, &str)| text.len() <= 2 && self.tree.node(*id).value().is_none();
        let numbers: Vec<_> =
            self.texts().filter(is_day).filter_map(|(id, text)| Some((id, text.parse::<usize>().ok()?))).collect();
        let mut strays = 0;
        for (at, &(id, number)) in numbers.iter().enumerate() {
            // The number of a week stands alone between two rows, and may equal the day after it.
            let is_repeated = numbers.get(at + 1).is_some_and(|(_, next)| *next == number);
            let is_week = numbers.get(at + 1).is_some_and(|(_, next)| *next == run.len() + 1) && strays == 0;
            if number == run.len() + 1 && number <= 31 && !is_repeated {
                run.push(id);
                strays = 0;
            } else if is_week && !run.is_empty() {
                strays += 1;
            } else {
                runs.push(std::mem::replace(&mut run, if number == 1 { vec![id] } else { Vec::new() }));
                strays = 0;
            }
        }
        let (mut panels, mut start) = (Vec::new(), None);
        for days in runs.into_iter().chain([run]).filter(|days| days.len() >= MIN_DAYS) {
            let month = self.month_by_cells(&days).or_else(|| self.month_by_title(start, *days.first()?));
            start = days.last().copied();
            let is_whole = |(year, month): &(i16, i8)| {
                jiff::civil::Date::new(*year, *month, 1)
                    .is_ok_and(|it| usize::try_from(it.days_in_month()) == Ok(days.len()))
            };
            panels.extend(month.filter(is_whole).map(|(year, month)| Panel { year, month, days }));
        }
        panels
    }

    /// Many cells state their date. That of the 20th cannot be misread, whatever its order.
    fn month_by_cells(&self, days: &[NodeId]) -> Option<(i16, i8)> {
        let own = *days.get(19)?;
        let cell = std::iter::once(own).chain(self.tree.ancestors(own).take(2)).map(|id| self.tree.node(id));
        let stated = cell
            .flat_map(Node::attributes)
            .filter(|(name, _)| matches!(*name, "aria-label" | "title") || name.starts_with("data-"));
        let has_long_year =
            |text: &str| tokens(text).iter().any(|token| matches!(token, Token::Number(it) if it.len() == 4));
        let texts = stated.map(|(_, text)| text).filter(|text| has_long_year(text));
        let mut dates =
            texts.flat_map(|text| Order::ALL.into_iter().flat_map(|order| dates_in(text, order, self.months)));
        // A cell in a range may name the range's ends as well, so the month has to fit the length of the run too.
        dates
            .find(|date| date.day() == 20 && usize::try_from(date.days_in_month()) == Ok(days.len()))
            .map(|it| (it.year(), it.month()))
    }

    /// The last year before the days, with the month that stands nearest to it.
    fn month_by_title(&self, after: Option<NodeId>, before: NodeId) -> Option<(i16, i8)> {
        let texts = self.texts().filter(|(id, _)| Some(*id) > after && *id < before);
        let words: Vec<_> =
            texts.flat_map(|(_, text)| tokens(text)).filter(|it| !matches!(it, Token::Mark(_))).collect();
        let (at, year) = words.iter().enumerate().rev().find_map(|(at, token)| Some((at, year_of(*token)?)))?;
        let near = |distance: isize| words.get(at.checked_add_signed(distance)?).copied();
        let by_name = [-1, 1, -2, 2].into_iter().find_map(|distance| match near(distance)? {
            Token::Word(word) => self.months.find(word).map(|(month, _)| month),
            _ => None,
        });
        let by_number = || {
            [2, -1, 1].into_iter().find_map(|distance| match near(distance)? {
                Token::Number(digits) if distance != 2 || near(3) == Some(Token::Word("月")) => digits.parse().ok(),
                _ => None,
            })
        };
        Some((year, by_name.or_else(by_number).filter(|month| (1..=12).contains(month))?))
    }

    /// The buttons that turn pages, from left to right.
    pub(super) fn pagers(&self) -> Vec<Pager> {
        let tree = self.tree;
        let first_day = self.panels().first().and_then(|panel| tree.node(*panel.days.first()?).bounds());
        let is_pager = |node: &Node<'_>| {
            let text = tree.visible_text(node.id(), 40);
            let names_a_time = |token: &Token<'_>| match token {
                Token::Word(word) => self.months.find(word).is_some(),
                token => matches!(token, Token::Number(_)),
            };
            let is_above_days = node.bounds().zip(first_day).is_none_or(|(own, day)| own.y < day.y);
            node.is_operable()
                && !node.role().is_field()
                && !node.states().disabled
                && is_above_days
                && !tokens(&text).iter().any(names_a_time)
        };
        let mut buttons: Vec<_> = self.nodes.iter().map(|id| tree.node(*id)).filter(is_pager).collect();
        // Beside real buttons, a clickable icon is the arrow of a list of months or years.
        if buttons.iter().filter(|it| it.role() == Role::Button && described_move(**it).is_some()).count() >= 2 {
            buttons.retain(|it| it.role() == Role::Button);
        }
        buttons.dedup_by(|inner, outer| tree.contains(outer.id(), inner.id()));
        buttons.sort_by(|a, b| a.bounds().unwrap_or_default().x.total_cmp(&b.bounds().unwrap_or_default().x));
        let mut pagers: Vec<_> =
            buttons.iter().filter_map(|it| Some(Pager { id: it.id(), months: described_move(*it)? })).collect();
        if pagers.is_empty() {
            buttons.retain(|button| !tree.visible_text(button.id(), 40).contains(char::is_alphanumeric));
            let half = buttons.len() / 2;
            pagers = buttons
                .iter()
                .enumerate()
                .map(|(at, it)| Pager { id: it.id(), months: if at < half { -1 } else { 1 } })
                .collect();
        }
        // Of two buttons on one side that say no more, the outer one moves by a year.
        if let [outer, inner, ..] = &mut pagers[..]
            && (outer.months, inner.months) == (-1, -1)
        {
            outer.months = -12;
        }
        if let [.., inner, outer] = &mut pagers[..]
            && (outer.months, inner.months) == (1, 1)
        {
            outer.months = 12;
        }
        pagers
    }

    /// The elements that show nothing but a year, as those of a list of years do.
    pub(super) fn years(&self) -> Vec<(NodeId, i16)> {
        let year = |(id, text): (NodeId, &str)| match tokens(text)[..] {
            [token] | [token, Token::Word("年")] => Some((id, year_of(token)?)),
            _ => None,
        };
        self.texts().filter_map(year).collect()
    }

    /// The element of the title that shows a year.
    pub(super) fn title(&self) -> Option<(NodeId, i16)> {
        self.texts().find_map(|(id, text)| Some((id, tokens(text).into_iter().find_map(year_of)?)))
    }

    /// The twelve elements of a page that lists the months.
    pub(super) fn month_cells(&self) -> Option<Vec<NodeId>> {
        let named: Vec<_> =
            self.texts().filter_map(|(id, text)| Some((id, self.months.find(text.trim_end_matches('.'))?.0))).collect();
        // A scrolling list of several years has no title to go by.
        if named.len() >= 24 {
            return None;
        }
        let year = named.windows(12).find(|run| run.iter().map(|(_, month)| *month).eq(1..=12))?;
        Some(year.iter().map(|(id, _)| *id).collect())
    }
}

fn year_of(token: Token<'_>) -> Option<i16> {
    let Token::Number(digits) = token else { return None };
    digits.parse().ok().filter(|year| YEARS.contains(year))
}

/// How far a button says that it moves, by its name, its class or its glyph.
fn described_move(button: Node<'_>) -> Option<i32> {
    let tree = button.tree();
    let text = format!("{} {}", button.name(), tree.visible_text(button.id(), 40));
    let says = |words: &[&str], glyphs: &[char], looks_inside: bool| {
        let mut parts =
            std::iter::once(button.id()).chain(tree.descendants(button.id()).take(if looks_inside { 4 } else { 0 }));
        control::words(&text).iter().any(|word| words.contains(&word.as_str()))
            || text.contains(glyphs)
            || parts.any(|id| control::is_described_as(tree.node(id), words))
    };
    let direction = |looks_inside| match (
        says(&BACK_WORDS, &['‹', '«', '<', '←'], looks_inside),
        says(&FORWARD_WORDS, &['›', '»', '>', '→'], looks_inside),
    ) {
        (true, false) => Some(-1),
        (false, true) => Some(1),
        _ => None,
    };
    Some(direction(false).or_else(|| direction(true))? * if says(&YEAR_WORDS, &['«', '»'], false) { 12 } else { 1 })
}

#[cfg(test)]
mod tests {
    use tabwire_snapshot::{DocumentId, TreeBuilder};

    use super::*;

    #[test]
    fn the_days_of_the_titled_month_are_told_from_week_numbers_and_those_of_its_neighbours() {
        let mut page = TreeBuilder::new(DocumentId(1), "https://a.test/");
        page.open(1, "p", &[]).text(2, "March 2025").close();
        let days = (24..=28).chain(1..=31).chain(1..=6);
        let cells = days.enumerate().flat_map(|(at, day)| (at % 7 == 0).then_some(8 + at / 7).into_iter().chain([day]));
        let cells: Vec<_> = cells.collect();
        for (key, number) in (10..).step_by(2).zip(&cells) {
            page.open(key, "p", &[]).text(key + 1, &number.to_string()).close();
        }
        let tree = page.finish();
        let months = Months(vec![["January", "February", "March"].map(str::to_owned).into()]);
        let panels = Calendar { tree: &tree, nodes: tree.ids().collect(), months: &months }.panels();
        let [Panel { year: 2025, month: 3, days }] = &panels[..] else { panic!("{} panels", panels.len()) };
        // The week that begins on the 10th has the number 10, so the day is the second of the two.
        let tenth = cells.windows(2).position(|pair| pair == [10, 10]).unwrap() + 1;
        assert_eq!(tree.node(days[9]).key().node, 10 + 2 * i64::try_from(tenth).unwrap());
    }
}
