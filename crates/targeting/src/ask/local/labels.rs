//! The words that label a place on the page: beside it, above it, or at the head of its row and column.

use std::ops::Range;

use tabwire_snapshot::Role;

use super::{
    lines::{Line, Source},
    reading::Reading,
    words::{Word, slice},
};

const MAX_LABEL_WORDS: usize = 12;

#[derive(Clone)]
pub(super) struct Label<'a> {
    pub words: &'a [Word],
    /// How surely they label the place, from 0 to 1.
    pub strength: f32,
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Joint {
    Open,
    Colon,
    /// A comma, a bracket or the edge of a link.
    Soft,
    /// A bar or a bullet.
    Hard,
}

/// What separates two places in a line.
pub(super) fn joint(line: &Line, gap: Range<usize>) -> Joint {
    let text = slice(&line.text, &gap);
    let control = |byte: usize| line.run_at(byte).and_then(|run| run.control);
    if text.contains(['|', '•', '·', ';']) {
        Joint::Hard
    } else if text.contains([':', '：', '=']) {
        Joint::Colon
    } else if text.contains([',', '(', ')', '—', '–', '/'])
        || text.contains(". ")
        || (line.source != Source::Prose && control(gap.start.saturating_sub(1)) != control(gap.end))
    {
        Joint::Soft
    } else {
        Joint::Open
    }
}

/// The words of the line that a span covers, as indices.
pub(super) fn covered(line: &Line, span: &Range<usize>) -> Range<usize> {
    let start = line.words.partition_point(|word| word.span.end <= span.start);
    start..line.words.partition_point(|word| word.span.start < span.end).max(start)
}

/// The words around a span, up to the nearest punctuation or conjunction, as indices.
pub(super) fn clause(line: &Line, span: &Range<usize>) -> Range<usize> {
    let (words, own) = (&line.words, covered(line, span));
    let is_cut = |after: usize| {
        let gap = after.checked_sub(1).and_then(|it| Some(words.get(it)?.span.end..words.get(after)?.span.start));
        gap.is_some_and(|gap| slice(&line.text, &gap).contains([',', ';', '|', '•', '·', '—']))
    };
    let ends = |index: usize| matches!(slice(&line.text, &words[index].span), "and" | "but" | "while" | "or");
    let start = (0..own.start).rfind(|index| is_cut(index + 1) || ends(*index)).map_or(0, |index| index + 1);
    start..(own.end..words.len()).find(|index| is_cut(*index) || ends(*index)).unwrap_or(words.len())
}

/// The labels within the line. What follows a value labels it only if `reads_on`, as in "43 comments".
pub(super) fn inline<'a>(line: &'a Line, at: usize, span: &Range<usize>, reads_on: bool) -> Vec<Label<'a>> {
    let (words, own) = (&line.words, covered(line, span));
    let joint_before = |index: usize| {
        let from = if index == own.end { span.end } else { words[index - 1].span.end };
        joint(line, from..if index == own.start { span.start } else { words[index].span.start })
    };
    let mut end = own.end;
    while reads_on && end < words.len().min(own.end + 4) && !words[end].numeric && joint_before(end) == Joint::Open {
        end += 1;
    }
    let prompts = |last: &Word| slice(&line.text, &(last.span.end..line.text.len())).trim_start().starts_with(':');
    let after = if end > own.end && prompts(&words[end - 1]) { &[] } else { &words[own.end..end] };
    let has_content = |words: &[Word]| words.iter().any(|word| !word.stop);
    let nearest = if own.start > 0 { joint_before(own.start) } else { Joint::Hard };
    let mut start = own.start;
    while start > own.start.saturating_sub(6) && nearest < Joint::Hard {
        let is_cut = start < own.start && joint_before(start) > Joint::Open && has_content(&words[start..own.start]);
        if is_cut || joint_before(start) == Joint::Hard || (words[start - 1].numeric && nearest != Joint::Colon) {
            break;
        }
        start -= 1;
    }
    let before = &words[start..own.start];
    // In "$20 List price $25", the words belong to the number after them, which has no others.
    let is_last = |at: usize| {
        let next = (at..words.len()).find(|it| !words[*it].numeric);
        next.is_none_or(|next| joint_before(next) == Joint::Hard)
    };
    let is_taken = words.get(end).is_some_and(|it| it.numeric)
        && after.first().is_some_and(|it| it.capital)
        && joint_before(end) == Joint::Open
        && is_last(end);
    let (before_strength, after_strength) = match nearest {
        _ if is_taken => (0.97, 0.55),
        Joint::Colon => (1.0, 0.85),
        Joint::Soft if has_content(after) => (0.7, 1.0),
        // In "5 posts 9 topics", "posts" belongs to the 5, so it is only a weak label for the 9.
        _ if has_content(after) && start > 0 && words[start - 1].numeric => (0.7, 1.0),
        _ => (0.97, 1.0),
    };
    let mut labels = vec![Label { words: before, strength: before_strength, line: at }];
    // Only the counted noun is a sure label: "customers" in "9 customers rated this".
    let noun = after.iter().position(|word| word.stop).filter(|stop| *stop > 0).unwrap_or(after.len());
    labels.push(Label { words: &after[..noun], strength: after_strength, line: at });
    labels.push(Label { words: after, strength: after_strength - 0.1, line: at });
    labels
}

/// The labels in other lines. Neighbouring lines count only if the value `stands_alone`, with no label in its own line.
/// Headers count less for a value that neither stands alone nor `leads` its line.
pub(super) fn outer<'a>(
    reading: &'a Reading<'_>,
    at: usize,
    stands_alone: bool,
    leads: bool,
    reads_on: bool,
) -> Vec<Label<'a>> {
    let (line, place) = (&reading.lines[at], &reading.places[at]);
    let label = |line: usize, strength| Label { words: &reading.lines[line].words, strength, line };
    let mut labels = vec![Label { words: &line.name_words, strength: 1.0, line: at }];
    let share = if stands_alone || leads { 1.0 } else { 0.88 };
    let key = if place.column.is_empty() { 1.0 } else { 0.92 };
    for (lines, strength) in [(&place.column, 1.0), (&place.key, key), (&place.group, 0.9)] {
        labels.extend(lines.clone().map(|line| label(line, strength * share)));
    }
    let spelt_out = |line: usize| Label { words: &reading.lines[line].name_words, strength: share, line };
    labels.extend(place.column.clone().map(spelt_out));
    if line.source == Source::Toggle && line.text.is_empty() && place.column.is_empty() {
        // A switch without a name often follows a title and a line of explanation.
        let title = at.checked_sub(2).filter(|title| reading.shared_lines(at, *title).is_some_and(|it| it.len() == 3));
        labels.extend(title.map(|title| label(title, 0.95)));
    }
    if line.source == Source::Toggle {
        let group = reading.around(line.node).take(6).find(|it| matches!(it.role(), Role::Group | Role::RadioGroup));
        let legend = group.filter(|it| !it.name().is_empty()).map(|it| (reading.lines_in(it.id()).start, it.name()));
        let legend = legend.filter(|(first, name)| reading.lines.get(*first).is_some_and(|it| it.text == *name));
        labels.extend(legend.filter(|(first, _)| *first < at).map(|(first, _)| label(first, 0.95)));
    }
    if !stands_alone {
        return labels;
    }
    let side = |step: isize| {
        let other = reading.neighbour(at, step)?;
        let kinship = reading.kinship(at, other);
        let in_other_cell = !place.column.is_empty() && reading.places[other].column != place.column;
        (!kinship.rivals && !in_other_cell).then_some((other, kinship.lines))
    };
    let can_label = |other: usize| {
        let line = &reading.lines[other];
        let has_own_value = line.text.contains(": ") && !line.ends_in_colon();
        line.source == Source::Text
            && !has_own_value
            && line.words.len() <= MAX_LABEL_WORDS
            && !reading.places[other].is_header
    };
    let (before, after) = (side(-1), side(1));
    // A caption below belongs to the value only if the markup binds them more closely than what is above.
    let binds_below = after.filter(|(other, shared)| {
        let is_closer = before.is_none_or(|(_, above)| *shared < above) && *shared <= 4;
        // Figures have captions below them; plain words are rarely labelled that way.
        let is_figure =
            reads_on || reading.levels[at] > 0 || line.text.contains(char::is_numeric) || line.source == Source::Field;
        let in_next_cell = reading.places[*other].rank == Some(0);
        // The next link of a menu is no caption.
        let is_apart =
            line.control().is_some() && reading.lines[*other].control().is_some_and(|it| Some(it) != line.control());
        ((is_closer && is_figure && !in_next_cell && !is_apart) || line.source == Source::Toggle)
            && can_label(*other)
            && !reading.lines[*other].ends_in_colon()
    });
    labels.extend(binds_below.map(|(other, _)| label(other, 0.92)));
    if let Some((other, shared)) = before.filter(|(other, _)| can_label(*other) && !ends_row_above(reading, *other, at))
    {
        let above = &reading.lines[other];
        let is_action =
            above.control().is_some_and(|it| reading.tree.node(it).role() != Role::Link || line.control() != Some(it));
        let strength = match () {
            () if above.ends_in_colon() => 1.0,
            () if is_action && above.control() != line.control() && reading.levels[other] == 0 => 0.55,
            () if is_in_menu(reading, at) => 0.65,
            () if shared <= 3 => 0.96,
            () if binds_below.is_some() => 0.6,
            () if reading.levels[other] > 0 => 0.88,
            () => 0.82,
        };
        labels.push(label(other, strength));
    }
    labels
}

/// Whether a line comes just before this one only because it ends the row above, far to the right.
fn ends_row_above(reading: &Reading<'_>, other: usize, at: usize) -> bool {
    let bounds = |line: usize| reading.tree.node(reading.lines[line].node).bounds();
    let in_cells = reading.places[other].rank.is_some() && reading.places[at].rank == Some(0);
    in_cells && bounds(other).zip(bounds(at)).is_some_and(|(other, own)| other.x > own.right() && other.y < own.y)
}

/// Whether the line is in a list of links. The heading of such a list introduces a menu, and does not label a value.
fn is_in_menu(reading: &Reading<'_>, at: usize) -> bool {
    let line = &reading.lines[at];
    let list = reading.around(line.node).take(5).find(|node| node.role() == Role::List);
    line.control().is_some() && list.is_some_and(|list| reading.lines_in(list.id()).len() > 2)
}
