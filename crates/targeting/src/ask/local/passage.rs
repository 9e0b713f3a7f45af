//! The lines around the likeliest candidates, as one short text for the language model to read.
//!
//! The model's adapter has learnt this layout, so a change to it needs `cargo fit --reader`.

use std::collections::BTreeMap;

use tabwire_snapshot::Role;

use super::{
    features::Feature,
    lines::Source,
    reading::Reading,
    sheet::Row,
    states::{is_chosen, is_on},
    verdict::{CROSSES, TICKS},
    words::slice,
};
use crate::ask::answer::Value;

/// Once the text is this long, nothing is added around the candidates' own lines.
const MAX_BYTES: usize = 560;
const OWN_LINE_BYTES: usize = 320;
const OTHER_LINE_BYTES: usize = 90;
const MAX_RECORD_LINES: usize = 14;
/// So many of the likeliest candidates come with more of their line, and with their row or card.
const WITH_RECORD: usize = 2;
/// The model's tokenizer knows none of these signs.
const SIGNS: [(&[char], &str); 3] = [(TICKS, "yes "), (CROSSES, "no "), (&['★', '⭐'], " star ")];

struct Passage<'a> {
    reading: &'a Reading<'a>,
    lines: BTreeMap<usize, String>,
}

/// `leads` are other lines with the question's words, which may show that it is about something else.
pub(super) fn passage(reading: &Reading<'_>, rows: &[&Row], leads: &[usize]) -> String {
    let mut passage = Passage { reading, lines: BTreeMap::new() };
    for (rank, row) in rows.iter().enumerate() {
        let (at, start) = (row.standing.line, row.standing.span.start);
        let bytes = if rank < WITH_RECORD { OWN_LINE_BYTES } else { OWN_LINE_BYTES / 2 };
        let own = passage.lines.entry(at).or_insert_with(|| written(reading, at, start, bytes));
        own.extend(remark(row).filter(|it| !own.contains(it.as_str())));
    }
    if let Some(at) = leads.first().copied() {
        passage.lines.entry(at).or_insert_with(|| written(reading, at, 0, OWN_LINE_BYTES));
    }
    for row in rows {
        let at = row.standing.line;
        // A cell is written with its header.
        passage.add(row.support.iter().copied().filter(|it| !reading.places[at].column.contains(it)));
        passage.add_labels(at);
    }
    passage.add(reading.headline);
    for at in leads.iter().copied() {
        // A short line is often a label, and its value comes next.
        passage.add([at].into_iter().chain(reading.neighbour(at, 1).filter(|_| reading.lines[at].words.len() < 6)));
        passage.add(reading.sections[at]);
    }
    let places = rows.iter().map(|it| it.standing.line).chain(leads.iter().copied());
    for at in places.take(WITH_RECORD).filter(|at| reading.lines[*at].source != Source::Prose) {
        let record = reading.record(at).into_iter().flat_map(|it| it.lines()).take(MAX_RECORD_LINES);
        passage.add(record.filter(|it| reading.lines[*it].source != Source::Unwritten));
    }
    passage.join()
}

impl Passage<'_> {
    fn add(&mut self, lines: impl IntoIterator<Item = usize>) {
        for at in lines {
            if self.lines.values().map(String::len).sum::<usize>() < MAX_BYTES {
                self.lines.entry(at).or_insert_with(|| written(self.reading, at, 0, OTHER_LINE_BYTES));
            }
        }
    }

    /// Adds what says whose value a line is: its headings, its term, the line before it and its record's name.
    fn add_labels(&mut self, at: usize) {
        let reading = self.reading;
        self.add(reading.headings(at).take(2));
        self.add(reading.places[at].key.clone());
        self.add(reading.neighbour(at, -1).filter(|_| reading.places[at].column.is_empty()));
        self.add(reading.record(at).and_then(|row| row.lines().find(|it| reading.names_record(*it))));
    }

    fn join(self) -> String {
        let record = |at: usize| self.reading.record(at).map(|it| it.node);
        let (mut text, mut last) = (String::new(), None);
        for (at, line) in &self.lines {
            let goes_on = |last: usize| record(last) == record(*at) && (record(*at).is_some() || last + 1 == *at);
            let joint = |last: usize| match () {
                () if self.reading.levels[*at] > 0 => " # ",
                () if goes_on(last) => " | ",
                () => ". ",
            };
            text.extend(last.replace(*at).map(joint));
            text.push_str(line);
        }
        SIGNS.iter().fold(text, |text, (signs, word)| text.replace(*signs, word))
    }
}

/// What was counted or compared to find a candidate, since the passage has too few rows for the model to do that.
fn remark(row: &Row) -> Option<String> {
    match row.value {
        Some(Value::Number(count)) if row.has(Feature::CountedMatches) || row.has(Feature::CountedAlike) => {
            Some(format!(" ({count} match)"))
        }
        Some(Value::Number(count)) if row.has(Feature::Counted) => Some(format!(" (list of {count})")),
        _ => (row.get(Feature::Picked) > 0.5).then(|| " (ranked)".to_owned()),
    }
}

/// A line with its header or name and its state. A long one is cut so that it keeps the byte at `around`.
fn written(reading: &Reading<'_>, at: usize, around: usize, bytes: usize) -> String {
    let line = &reading.lines[at];
    let start = line.text.floor_char_boundary((around + bytes / 4).saturating_sub(bytes));
    let text = slice(&line.text, &(start..line.text.floor_char_boundary(start + bytes)));
    let header = reading.places[at].column.clone().next().map_or("", |header| &reading.lines[header].text);
    let header = if header.len() < 40 { header } else { "" };
    let or_header = |name: &'_ str| if name.is_empty() { header.to_owned() } else { name.to_owned() };
    let control = reading.tree.node(line.control().unwrap_or(line.node));
    // A button that shows only a count says in its name what it counts.
    let text = if line.words.len() == 1 && line.control().is_some() && (text.len()..40).contains(&control.name().len())
    {
        control.name()
    } else {
        text
    };
    let text = match (line.source, is_on(control)) {
        (Source::Toggle, Some(true)) => format!("{}: checked", or_header(text)),
        (Source::Toggle, _) => format!("{}: not checked", or_header(text)),
        (Source::Field, _) => format!("{}: {}", or_header(&line.name), if text.is_empty() { "(empty)" } else { text }),
        _ if header.is_empty() => text.to_owned(),
        _ => format!("{header}: {text}"),
    };
    let is_struck = reading.around(line.node).take(4).any(|it| it.role() == Role::Deletion || it.tag() == "s");
    let states = [
        (" (button)", control.role() == Role::Button),
        (" (selected)", line.source == Source::Text && is_chosen(reading, at, around) == Some(true)),
        (" (disabled)", control.states().disabled),
        (" (required)", control.states().required),
        (" (struck out)", is_struck && line.runs.len() == 1),
    ];
    states.iter().filter(|(_, holds)| *holds).fold(text, |text, (state, _)| text + state)
}
