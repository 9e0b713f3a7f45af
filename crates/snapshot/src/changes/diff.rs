//! The lines that appeared, changed and went.

use std::cell::{Cell, OnceCell};
use std::collections::{HashMap, HashSet};

use super::arrival::arrival;
use super::matching::{Fate, Matching, pair};
use super::report::{Entry, Region, fit, regions};
use crate::outline::Line;
use crate::text::{count, shorten};
use crate::{Outline, Role};

/// If fewer lines than this disappear, the content does not count as replaced, however small the page is.
const MIN_REPLACED_LINES: usize = 8;
/// How many removed lines are named before the rest are only counted.
const MAX_REMOVALS: usize = 4;
const MAX_REMOVAL_CHARS: usize = 70;
const MAX_CONTEXT_CHARS: usize = 70;
const MAX_SEARCHES: usize = 8;
/// A number with no more letters than a unit has does not say what it counts.
const MAX_UNIT_LETTERS: usize = 3;
const STATES: [&str; 14] = [
    "class=active",
    "class=checked",
    "class=disabled",
    "class=selected",
    "checked",
    "current",
    "disabled",
    "filled",
    "invalid",
    "pressed",
    "readonly",
    "selected",
    "required",
    "transparent",
];

/// What changed from `before` to `after`, or `""` if nothing but the focus did.
///
/// Lines that appeared start with `+`, and those that changed or moved with `~`; unmarked lines say where they are.
/// What went is summed up after `-`, without refs. A modal and alerts come first. When most of the content was
/// replaced, the result is that of [`arrival`].
pub fn diff(before: &Outline, after: &Outline, max_chars: Option<usize>) -> String {
    let matching = pair(before, after);
    if matching.removed.is_empty() && matching.fates.iter().all(|fate| *fate == Fate::Same) {
        return String::new();
    }
    let parents = after.parents();
    let regions = regions(after, &parents);
    let renewed = renewed_lines(before, after, &matching);
    if is_new_view(before, &matching, &regions, &renewed) {
        return arrival(Some(before), after, max_chars);
    }
    let mut entries = Changes::new(before, after, &parents, &regions).list(&matching.fates);
    entries.extend(removals(before, &matching.removed, &renewed));
    fit(&entries, max_chars)
}

/// The removed lines that reappeared with the same label and another ref.
fn renewed_lines(before: &Outline, after: &Outline, matching: &Matching) -> HashSet<usize> {
    let mut added: HashMap<&str, usize> = HashMap::new();
    for (line, _) in after.lines.iter().zip(&matching.fates).filter(|(_, fate)| **fate == Fate::Added) {
        *added.entry(line.label()).or_default() += 1;
    }
    let mut claim = |index: &usize| {
        let line = &before.lines[*index];
        let left = added.get_mut(line.label()).filter(|left| **left > 0 && line.operable);
        left.map(|left| *left -= 1).is_some()
    };
    matching.removed.iter().copied().filter(|index| claim(index)).collect()
}

fn is_new_view(before: &Outline, matching: &Matching, regions_after: &[Region], renewed: &HashSet<usize>) -> bool {
    if matching.removed.len() < MIN_REPLACED_LINES {
        return false;
    }
    let regions_before = regions(before, &before.parents());
    let is_content = |region: &Region| matches!(region, Region::Main | Region::Other);
    let went = matching
        .removed
        .iter()
        .filter(|index| is_content(&regions_before[**index]) && !renewed.contains(index))
        .count();
    let came = matching
        .fates
        .iter()
        .zip(regions_after)
        .filter(|(fate, region)| **fate == Fate::Added && is_content(region))
        .count();
    let total = |regions: &[Region]| regions.iter().filter(|region| is_content(region)).count();
    went >= MIN_REPLACED_LINES && went * 3 >= total(&regions_before) * 2 && came * 2 >= total(regions_after) && came > 0
}

struct Changes<'a> {
    before: &'a Outline,
    after: &'a Outline,
    parents: &'a [Option<usize>],
    regions: &'a [Region],
    entries: Vec<Entry<'a>>,
    /// The entry of each line that has one.
    entry_of: HashMap<usize, usize>,
    /// How many controls have each role and name.
    namesakes: OnceCell<foldhash::HashMap<&'a str, usize>>,
    /// How often the lines have been searched for a namesake. Counting them all pays only after a few searches.
    searches: Cell<usize>,
}

impl<'a> Changes<'a> {
    fn new(before: &'a Outline, after: &'a Outline, parents: &'a [Option<usize>], regions: &'a [Region]) -> Self {
        Self {
            before,
            after,
            parents,
            regions,
            entries: Vec::new(),
            entry_of: HashMap::new(),
            namesakes: OnceCell::new(),
            searches: Cell::new(0),
        }
    }

    fn has_namesake(&self, control: &Line) -> bool {
        if self.searches.replace(self.searches.get() + 1) < MAX_SEARCHES {
            let is_alike =
                |line: &&Line| line.operable && line.label_end == control.label_end && line.label() == control.label();
            return self.after.lines.iter().filter(is_alike).nth(1).is_some();
        }
        let namesakes = self.namesakes.get_or_init(|| {
            let mut namesakes = foldhash::HashMap::<&str, usize>::default();
            for line in self.after.lines.iter().filter(|line| line.operable) {
                *namesakes.entry(line.label()).or_default() += 1;
            }
            namesakes
        });
        namesakes.get(control.label()).is_some_and(|count| *count > 1)
    }

    fn list(mut self, fates: &[Fate]) -> Vec<Entry<'a>> {
        let mut changed: Vec<usize> = (0..fates.len()).filter(|index| fates[*index] != Fate::Same).collect();
        changed.sort_by_key(|index| self.regions[*index].min(Region::Main));
        for index in changed {
            let line = &self.after.lines[index];
            let parent = self.parent_entry(index);
            let depth = parent.map_or(0, |parent| self.entries[parent].depth + 1);
            let needs = self.neighbour_entry(index, parent, depth).or(parent);
            let mut entry = Entry { depth, needs, marker: Some('~'), ..Entry::of(line, self.regions[index]) };
            match fates[index] {
                Fate::Added | Fate::Same => entry.marker = Some('+'),
                Fate::Moved => entry.text = format!("{}{}", line.text, self.new_place(index, fates)).into(),
                Fate::Changed(old) => {
                    entry.text = format!("{}{}", line.text, lost(&self.before.lines[old], line)).into()
                }
            }
            self.add(index, entry);
        }
        self.entries
    }

    fn add(&mut self, index: usize, entry: Entry<'a>) -> usize {
        self.entry_of.insert(index, self.entries.len());
        self.entries.push(entry);
        self.entries.len() - 1
    }

    fn add_context(&mut self, index: usize, needs: Option<usize>, depth: usize) -> usize {
        let line = &self.after.lines[index];
        let mut entry =
            Entry { marker: Some(' '), depth, needs, is_context: true, ..Entry::of(line, self.regions[index]) };
        let text = line.without_focus();
        if let Some((head, rest)) = text.split_at_checked(entry.head) {
            entry.text = format!("{head}{}", shorten(rest, MAX_CONTEXT_CHARS)).into();
        }
        self.add(index, entry)
    }

    /// The entry of the line's parent, which is added as context if it says where the line is.
    fn parent_entry(&mut self, index: usize) -> Option<usize> {
        let parent = self.parents[index]?;
        if let Some(entry) = self.entry_of.get(&parent).copied().filter(|entry| self.is_open(*entry)) {
            return Some(entry);
        }
        let is_alert = self.regions[index] == Region::Alert && self.regions[parent] != Region::Alert;
        let line = &self.after.lines[parent];
        let says_little = line.role == Role::Main || matches!(line.text(), "scrollable" | "article");
        if is_alert || says_little {
            return None;
        }
        let outer = self.parents[parent]
            .and_then(|outer| self.entry_of.get(&outer).copied())
            .filter(|outer| self.is_open(*outer));
        Some(self.add_context(parent, outer, outer.map_or(0, |outer| self.entries[outer].depth + 1)))
    }

    /// Whether a line added now would stand under this entry.
    fn is_open(&self, entry: usize) -> bool {
        let last = self.entries.len().checked_sub(1);
        std::iter::successors(last, |entry| self.entries[*entry].needs).take(64).any(|open| open == entry)
    }

    /// Adds the preceding text as context for a bare figure, or for an ambiguous control such as one "Delete" among many.
    fn neighbour_entry(&mut self, index: usize, parent: Option<usize>, depth: usize) -> Option<usize> {
        let lines = &self.after.lines;
        let is_ambiguous = |line: &Line| line.operable && line.named && self.has_namesake(line);
        let is_figure = |line: &Line| {
            let letters = line.text.chars().filter(|letter| letter.is_alphabetic()).count();
            line.role == Role::Text && letters <= MAX_UNIT_LETTERS && line.text.contains(char::is_numeric)
        };
        if is_figure(&lines[index]) {
            let label = index.checked_sub(1).filter(|label| {
                let is_words = matches!(lines[*label].role, Role::Text | Role::Heading) && !is_figure(&lines[*label]);
                is_words && lines[*label].depth == lines[index].depth && !self.entry_of.contains_key(label)
            });
            return label.map(|label| self.add_context(label, parent, depth));
        }
        if !is_ambiguous(&lines[index]) {
            return None;
        }
        let siblings = (0..index).rev().take(6).take_while(|earlier| lines[*earlier].depth == lines[index].depth);
        let neighbour = siblings.into_iter().find(|earlier| !is_ambiguous(&lines[*earlier]))?;
        if self.entry_of.contains_key(&neighbour) { None } else { Some(self.add_context(neighbour, parent, depth)) }
    }

    /// Says where a run of moved lines now starts.
    fn new_place(&self, index: usize, fates: &[Fate]) -> String {
        match index.checked_sub(1) {
            Some(previous) if fates[previous] == Fate::Moved => String::new(),
            Some(previous) if self.parents[index] != Some(previous) => {
                format!(" (moved, now after {})", shorten(&self.after.lines[previous].content(), MAX_CONTEXT_CHARS / 2))
            }
            _ => " (moved, now first)".to_owned(),
        }
    }
}

/// What the old line said and the new one does not, which would be easy to miss.
fn lost(old: &Line, new: &Line) -> String {
    let has = |line: &Line, state: &str| {
        let details = line.text.get(line.details.clone()).unwrap_or_default();
        let flags = details.split(" value=").next().and_then(|flags| flags.split(" placeholder=").next());
        flags.and_then(|flags| flags.rsplit('"').next()).is_some_and(|flags| flags.split(' ').any(|word| word == state))
    };
    let has_value =
        |line: &Line| line.text.get(line.details.clone()).is_some_and(|details| details.contains(" value=\""));
    let states: Vec<&str> = STATES.into_iter().filter(|state| has(old, state) && !has(new, state)).collect();
    match (states.is_empty(), has_value(old) && !has_value(new) && !has(new, "filled")) {
        (true, false) => String::new(),
        (true, true) => " (now empty)".to_owned(),
        (false, emptied) => format!(" ({}no longer {})", if emptied { "now empty, " } else { "" }, states.join(", ")),
    }
}

fn removals(before: &Outline, removed: &[usize], renewed: &HashSet<usize>) -> Vec<Entry<'static>> {
    let ends = before.ends();
    let gone: Vec<usize> = removed.iter().copied().filter(|index| !renewed.contains(index)).collect();
    // Each line that went, with how many lines went inside it.
    let mut tops: Vec<(usize, usize)> = Vec::new();
    for index in gone {
        match tops.last_mut() {
            Some((top, inside)) if index < ends[*top] => *inside += 1,
            _ => tops.push((index, 0)),
        }
    }
    let named = if tops.len() > MAX_REMOVALS { MAX_REMOVALS - 1 } else { tops.len() };
    let mut texts: Vec<String> = Vec::new();
    for &(index, inside) in tops.iter().take(named) {
        let line = &before.lines[index];
        let content = if line.named && line.operable { line.label().into() } else { line.content() };
        let mut text = shorten(&content, MAX_REMOVAL_CHARS).into_owned();
        if inside > 0 {
            text.push_str(&format!(" (and {} in it)", count(inside, "line")));
        }
        texts.push(text);
    }
    let rest: usize = tops.iter().skip(named).map(|(_, inside)| inside + 1).sum();
    if rest > 0 {
        texts.push(format!("… and {rest} more lines"));
    }
    texts.into_iter().map(|text| Entry { marker: Some('-'), ..Entry::summary(text, 0, Region::Other) }).collect()
}
