//! Finds the headers, menus and footers that the previous page had too, and folds each to a line.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::report::Region;
use crate::outline::Line;
use crate::text::count;
use crate::{Outline, Role};

/// A shorter run of repeated lines is not folded, because the summary line would be longer than the run.
const MIN_RUN: usize = 4;
const MAX_NAME_CHARS: usize = 48;
/// How much room the names in a fold get: a footer's are seldom wanted, a menu's often.
const FOOTER_CHARS: usize = 0;
const MENU_CHARS: usize = 360;

/// A range of lines that is replaced by one summary line.
pub(super) struct Fold {
    pub lines: Range<usize>,
    pub text: String,
    /// Whether the first line is the parent of the others, so that the summary takes its place.
    pub is_block: bool,
    /// Those of the lines that are shown all the same, since they are new or cannot be selected by name.
    pub kept: Vec<usize>,
}

struct Repeats<'a> {
    lines: &'a [Line],
    /// Whether the previous page had each line, refs and states aside.
    repeated: Vec<bool>,
    /// Whether it had the line in the same state too.
    unchanged: Vec<bool>,
    namesakes: HashMap<&'a str, usize>,
}

pub(super) fn folds(previous: &Outline, now: &Outline, regions: &[Region]) -> Vec<Fold> {
    let labels: HashSet<&str> = previous.lines.iter().map(Line::label).collect();
    let contents: HashSet<_> = previous.lines.iter().map(Line::content).collect();
    // A link that has only lost a state, such as `current`, counts as unchanged.
    let is_unchanged = |line: &Line| {
        let content = line.content();
        contents.contains(&content) || labels.contains(content.as_ref())
    };
    let mut repeats = Repeats {
        lines: &now.lines,
        repeated: now.lines.iter().map(|line| labels.contains(line.label())).collect(),
        unchanged: now.lines.iter().map(is_unchanged).collect(),
        namesakes: HashMap::new(),
    };
    for line in now.lines.iter().filter(|line| line.operable) {
        *repeats.namesakes.entry(line.label()).or_default() += 1;
    }
    let ends = now.ends();
    let mut repeated_before = vec![0];
    for (index, repeated) in repeats.repeated.iter().enumerate() {
        repeated_before.push(repeated_before[index] + usize::from(*repeated));
    }
    let mut folds = Vec::new();
    let mut at = 0;
    while let Some(line) = now.lines.get(at) {
        let block = at..ends[at];
        let share = if line.footer { 2 } else { 3 };
        let mostly_repeated = (repeated_before[block.end] - repeated_before[at]) * 4 >= block.len() * share;
        let is_furniture = line.footer
            || matches!(
                line.role,
                Role::Banner | Role::Navigation | Role::Complementary | Role::Menubar | Role::Toolbar
            );
        let fold = if regions[at] < Region::Main {
            None
        } else if is_furniture
            && block.len() > 2
            && mostly_repeated
            && regions[block.clone()].iter().all(|region| *region >= Region::Main)
        {
            Some(repeats.fold_block(block, regions[at] == Region::Main))
        } else {
            repeats.fold_run(at, &ends)
        };
        at = fold.as_ref().map_or(at + 1, |fold| fold.lines.end);
        folds.extend(fold);
    }
    folds
}

impl Repeats<'_> {
    /// Whether a role and name select this control and no other.
    fn is_selectable(&self, line: &Line) -> bool {
        line.operable
            && line.named
            && line.label().len() <= MAX_NAME_CHARS
            && self.namesakes.get(line.label()) == Some(&1)
    }

    fn fold_block(&self, block: Range<usize>, in_main: bool) -> Fold {
        let head = &self.lines[block.start];
        let inner = block.start + 1..block.end;
        let is_footer = head.footer;
        let is_news = |index: &usize| !self.unchanged[*index] && !is_footer;
        let needs_ref = |index: &usize| {
            let line = &self.lines[*index];
            !is_footer && line.operable && (in_main || line.role != Role::Link) && !self.is_selectable(line)
        };
        let mut kept: Vec<usize> =
            inner.clone().filter(is_news).chain(inner.clone().filter(needs_ref).take(4)).collect();
        kept.sort_unstable();
        kept.dedup();
        let folded = inner.filter(|index| kept.binary_search(index).is_err()).map(|index| &self.lines[index]);
        let names = self.names(folded, if is_footer { FOOTER_CHARS } else { MENU_CHARS }).0;
        Fold { text: format!("{} (as before){names}", head.label()), lines: block, is_block: true, kept }
    }

    /// Folds repeated links and buttons that no landmark holds, but only if all of them can be named.
    fn fold_run(&self, start: usize, ends: &[usize]) -> Option<Fold> {
        let depth = self.lines[start].depth;
        let is_folded = |index: &usize| self.unchanged[*index] && self.is_selectable(&self.lines[*index]);
        if !is_folded(&start) {
            return None;
        }
        let belongs = |index: &usize| {
            let line = &self.lines[*index];
            let is_item = matches!(line.role, Role::Link | Role::Button | Role::MenuItem | Role::Tab);
            is_item && self.repeated[*index] && line.depth == depth && ends[*index] == index + 1
        };
        let mut room = MENU_CHARS;
        let fits = |index: &usize| {
            room = room.saturating_sub(self.lines[*index].label().len());
            room > 0
        };
        let run = start..start + (start..self.lines.len()).take_while(belongs).take_while(fits).count();
        let (folded, kept): (Vec<usize>, Vec<usize>) = run.clone().partition(is_folded);
        let (names, complete) = self.names(folded.iter().map(|index| &self.lines[*index]), usize::MAX);
        (folded.len() >= MIN_RUN && complete).then(|| Fold {
            text: format!("(as before){names}"),
            lines: run,
            is_block: false,
            kept,
        })
    }

    /// `: link "A" "B", button "C", and 3 more controls`, and whether that names every control.
    fn names<'a>(&self, lines: impl Iterator<Item = &'a Line>, room: usize) -> (String, bool) {
        let (mut text, mut role, mut unnamed) = (String::new(), None, 0);
        for line in lines.filter(|line| line.operable) {
            let name = line.label().split_once(' ').map(|(_, name)| name).filter(|name| name.len() <= MAX_NAME_CHARS);
            let Some(name) = name.filter(|name| text.len() + name.len() <= room) else {
                unnamed += 1;
                continue;
            };
            if role.replace(line.role) != Some(line.role) {
                text.extend([if text.is_empty() { ": " } else { ", " }, line.role.as_str()]);
            }
            text.extend([" ", name]);
        }
        match unnamed {
            0 => {}
            _ if text.is_empty() => text = format!(": {}", count(unnamed, "control")),
            _ => text.push_str(&format!(", and {unnamed} more")),
        }
        (text, unnamed == 0)
    }
}
