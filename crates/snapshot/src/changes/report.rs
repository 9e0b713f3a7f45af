//! Fits lines into a budget, dropping what a next step needs least.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::outline::{Line, indent};
use crate::text::{count, shorten};
use crate::{Outline, Role};

/// How long a line may be once the budget is short.
const SHORT_LINE: usize = 160;
/// How many of a run of links or options keep their rank.
const RUN_HEAD: usize = 8;
/// How many lines at the top of the main content are kept whatever they are.
const LEAD_LINES: usize = 20;
// Ranks, from most to least important. Lines of a higher rank number are dropped first.
const URGENT: u8 = 0;
const SKELETON: u8 = 1;
const FIELDS: u8 = 2;
const CONTENT: u8 = 3;
const RUN_TAIL: u8 = 6;
/// Room for the closing note.
const NOTE_CHARS: usize = 100;

/// Where on the page a line is, in the order in which it is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Region {
    Modal,
    Alert,
    Main,
    Other,
    Furniture,
}

/// Each line's region.
pub(super) fn regions(outline: &Outline, parents: &[Option<usize>]) -> Vec<Region> {
    let has_main = outline.lines.iter().any(|line| line.role == Role::Main);
    let mut regions: Vec<Region> = Vec::with_capacity(parents.len());
    for (line, parent) in outline.lines.iter().zip(parents) {
        let outer = parent.map_or(if has_main { Region::Other } else { Region::Main }, |parent| regions[parent]);
        let in_main = has_main && outer == Region::Main;
        regions.push(match line.role {
            _ if line.modal || outer == Region::Modal => Region::Modal,
            Role::Alert | Role::AlertDialog | Role::Dialog => Region::Alert,
            _ if outer == Region::Alert => Region::Alert,
            Role::Main => Region::Main,
            _ if line.footer && !in_main => Region::Furniture,
            Role::Banner | Role::ContentInfo | Role::Navigation | Role::Complementary if !in_main => Region::Furniture,
            _ => outer,
        });
    }
    regions
}

/// A line that may be reported.
pub(super) struct Entry<'a> {
    /// `+`, `~`, `-` or a space; none in an arrival.
    pub marker: Option<char>,
    pub depth: usize,
    pub text: Cow<'a, str>,
    /// The end of the part that must never be cut: the role, the name and the ref.
    pub head: usize,
    pub role: Role,
    pub operable: bool,
    pub region: Region,
    /// The entry that has to be shown for this one to make sense. It comes earlier.
    pub needs: Option<usize>,
    /// Whether the entry is only context for other entries, and is pointless without them.
    pub is_context: bool,
    /// Whether the entry summarises many lines, and so is already short.
    pub is_summary: bool,
}

impl<'a> Entry<'a> {
    pub(super) fn of(line: &'a Line, region: Region) -> Self {
        Self {
            marker: None,
            depth: line.depth,
            text: line.text().into(),
            head: if line.role == Role::Text { 0 } else { line.details.start },
            role: line.role,
            operable: line.operable,
            region,
            needs: None,
            is_context: false,
            is_summary: false,
        }
    }

    pub(super) fn summary(text: String, depth: usize, region: Region) -> Self {
        let (marker, needs, role) = (None, None, Role::Text);
        let (operable, is_context, is_summary) = (false, false, true);
        Self { marker, depth, text: text.into(), head: 0, role, operable, region, needs, is_context, is_summary }
    }

    fn write(&self, short: bool) -> String {
        let mut line: String =
            self.marker.into_iter().flat_map(|marker| [marker, ' ']).chain(indent(self.depth)).collect();
        match self.text.split_at_checked(self.head).filter(|_| short && !self.is_summary) {
            Some((head, rest)) => line.extend([head, &shorten(rest, SHORT_LINE)]),
            None => line.push_str(&self.text),
        }
        line
    }
}

/// Whether the entry is a short text that is only of use beside the control after it.
fn is_caption(entries: &[Entry<'_>], index: usize) -> bool {
    let is_short_text =
        entries[index].role == Role::Text && !entries[index].is_summary && entries[index].text.len() <= 80;
    is_short_text && entries.get(index + 1).is_some_and(|next| next.operable && next.role != Role::Link)
}

/// Ranks each entry. The higher the rank, the sooner the entry is dropped when space is short.
fn ranks(entries: &[Entry<'_>]) -> Vec<u8> {
    let has_modal = entries.iter().any(|entry| entry.region == Region::Modal);
    let mut buttons: HashMap<&str, usize> = HashMap::new();
    let (mut run, mut seen_in_main) = (0, 0);
    let mut ranks = Vec::with_capacity(entries.len());
    for (index, entry) in entries.iter().enumerate() {
        let previous = index.checked_sub(1).map(|previous| &entries[previous]);
        let is_item =
            matches!(entry.role, Role::Link | Role::Option | Role::MenuItem | Role::TreeItem | Role::Clickable);
        run = if is_item && previous.is_some_and(|previous| previous.role == entry.role) { run + 1 } else { 0 };
        seen_in_main += usize::from(entry.region == Region::Main);
        let rank = match entry.role {
            _ if entry.is_summary => SKELETON,
            _ if run >= RUN_HEAD => RUN_TAIL,
            // The top of the main content is where a page says what has happened.
            _ if entry.region == Region::Main && seen_in_main <= LEAD_LINES => SKELETON,
            Role::Heading | Role::Status | Role::Searchbox | Role::Tab => SKELETON,
            Role::Button => {
                let namesakes = buttons.entry(entry.text.split(" @e").next().unwrap_or_default()).or_default();
                *namesakes += 1;
                if *namesakes <= 2 { SKELETON } else { CONTENT }
            }
            Role::Link => CONTENT,
            _ if entry.operable || is_caption(entries, index) => FIELDS,
            _ => CONTENT,
        };
        ranks.push(match entry.region {
            Region::Modal | Region::Alert if rank == RUN_TAIL => CONTENT,
            Region::Modal | Region::Alert => URGENT,
            _ if entry.is_summary => rank,
            _ if has_modal => rank + RUN_TAIL,
            Region::Main => rank,
            // Keep a site's search box and its first navigation links, because they are often the next thing to use.
            _ if entry.role.is_field() => SKELETON,
            _ if is_item && run < 4 => CONTENT + 1,
            Region::Other => rank + 1,
            Region::Furniture => rank + 3,
        });
    }
    // Without its count and its pager, the start of a list would pass for all of it.
    for index in super::pager::pager_lines(entries).into_iter().filter(|_| !has_modal) {
        if entries[index].region != Region::Furniture {
            ranks[index] = URGENT;
        }
    }
    ranks
}

/// The entries in order, as many as fit, with a mark for each gap and a note on how to get the rest.
pub(super) fn fit(entries: &[Entry<'_>], max_chars: Option<usize>) -> String {
    let max_chars = max_chars.unwrap_or(usize::MAX);
    let size = |lines: &[String]| lines.iter().map(|line| line.chars().count() + 1).sum::<usize>().saturating_sub(1);
    let whole: Vec<String> = entries.iter().map(|entry| entry.write(false)).collect();
    if size(&whole) <= max_chars {
        return whole.join("\n");
    }
    let lines: Vec<String> = entries.iter().map(|entry| entry.write(true)).collect();
    let shown = choose(entries, &lines, max_chars.saturating_sub(NOTE_CHARS));
    let mut text = String::new();
    let (mut left_out, mut controls, mut in_gap) = (0, 0, false);
    for ((entry, line), shown) in entries.iter().zip(&lines).zip(shown) {
        if shown {
            if std::mem::take(&mut in_gap) {
                text.push_str("…\n");
            }
            text.extend([line, "\n"]);
        } else if !entry.is_context {
            (left_out, controls, in_gap) = (left_out + 1, controls + usize::from(entry.operable), true);
        }
    }
    text.push_str(&match left_out {
        0 => "… long lines cut; snapshot has them whole".to_owned(),
        _ => format!(
            "… {} ({}) left out; use find, read or snapshot",
            count(left_out, "line"),
            count(controls, "control")
        ),
    });
    if max_chars == 0 { String::new() } else { shorten(&text, max_chars).into_owned() }
}

fn choose(entries: &[Entry<'_>], lines: &[String], room: usize) -> Vec<bool> {
    let ranks = ranks(entries);
    let mut order: Vec<usize> = (0..entries.len()).filter(|index| !entries[*index].is_context).collect();
    order.sort_by_key(|index| ranks[*index]);
    let mut choice = Choice { entries, lines, shown: vec![false; entries.len()], room };
    // In the first pass, each rank leaves room for the next, so that a page with a thousand buttons still shows the
    // text that explains them. The second pass hands out whatever room is left.
    for (rank, reserved) in [(URGENT, 0), (SKELETON, room / 2), (FIELDS, room / 6), (CONTENT, 0)] {
        choice.take(order.iter().copied().filter(|index| ranks[*index] == rank), reserved);
    }
    for rank in order.chunk_by(|a, b| ranks[*a] == ranks[*b]) {
        choice.take(rank.iter().copied(), 0);
    }
    choice.shown
}

struct Choice<'a> {
    entries: &'a [Entry<'a>],
    lines: &'a [String],
    shown: Vec<bool>,
    room: usize,
}

impl Choice<'_> {
    /// Shows entries in turn, each with those that it needs, until only `reserved` characters are left.
    fn take(&mut self, indexes: impl Iterator<Item = usize>, reserved: usize) {
        for index in indexes {
            let chain = std::iter::successors(Some(index), |index| self.entries[*index].needs);
            let mut missing: Vec<usize> = chain.take_while(|index| !self.shown[*index]).collect();
            if is_caption(self.entries, index)
                && !self.shown[index + 1]
                && self.entries[index + 1].needs == self.entries[index].needs
            {
                missing.push(index + 1);
            }
            // Each line has a line break, and may follow the mark of a gap.
            let opens_gap = |index: usize| index > 0 && !self.shown[index - 1];
            let cost = |&index: &usize| self.lines[index].chars().count() + if opens_gap(index) { 3 } else { 1 };
            let cost: usize = missing.iter().map(cost).sum();
            if cost > self.room.saturating_sub(reserved) {
                return;
            }
            self.room -= cost;
            missing.into_iter().for_each(|index| self.shown[index] = true);
        }
    }
}
