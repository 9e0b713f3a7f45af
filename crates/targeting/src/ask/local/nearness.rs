//! How surely a word in one line is about a value in another.

use super::{
    lines::Source,
    regions,
    scoring::{Scorer, strength_in},
    term::Part,
};

/// How many lines away a word can still be about a value.
const WINDOW: usize = 24;

impl Scorer<'_> {
    /// How surely some other line with the term is about this one, and which line that is.
    pub(super) fn nearby(&self, at: usize, index: usize) -> (f32, usize) {
        let (reading, term, hits) = (self.reading, &self.question.terms[index], &self.hits[index]);
        // "The product" or "the flight" is what a page that keeps saying so is about.
        let recurs = term.part == Part::Plain && self.frequencies[index] >= 5;
        let mut best = (if Self::is_topic(reading, term) { 0.6 } else { 0.4 * f32::from(recurs) }, at);
        let mut offer = |closeness: f32, line: usize| {
            if closeness > best.0 {
                best = (closeness, line);
            }
        };
        if term.part != Part::Name && regions::is_region(term) {
            offer(0.7 * f32::from(regions::of(reading, at, 0).iter().any(|words| regions::has(words, term))), at);
        }
        let from = hits.partition_point(|(line, _)| line + WINDOW < at);
        for (other, strength) in hits[from..].iter().take_while(|(line, _)| *line <= at + WINDOW) {
            if *other != at {
                offer(strength * self.relation(at, *other), *other);
            }
        }
        // In "the plant with SKU 12", a header only says which cell of the row has the name.
        for cell in reading.record(at).into_iter().flat_map(|row| row.lines()).filter(|cell| *cell != at) {
            let Some(header) = reading.places[cell].column.clone().find(|it| strength_in(hits, *it) > 0.0) else {
                continue;
            };
            let has_other =
                |(other, hits): (usize, &Vec<(usize, f32)>)| other != index && strength_in(hits, cell) >= 0.8;
            if self.picks[cell].is_compared || self.hits.iter().enumerate().any(has_other) {
                offer(0.88 * strength_in(hits, header), header);
            }
        }
        let headings = reading.headings(at);
        for (heading, reach) in headings.zip([0.8, 0.6, 0.5]) {
            let strength = strength_in(hits, heading);
            if strength > 0.0 && !reading.kinship(at, heading).rivals {
                offer(strength * if at - heading > WINDOW { reach - 0.15 } else { reach }, heading);
            }
        }
        for holder in reading.around(reading.lines[at].node).take(12).filter(|node| node.is_element()) {
            if term.part != Part::Name || !hits.is_empty() {
                let named = term.best(reading.name_of(holder).iter().copied());
                offer((0.75 * named).max(0.6 * term.best(reading.hints(holder).iter().copied())), at);
            }
            // The first line of a box is its title, whatever its tag.
            let lines = reading.lines_in(holder.id());
            if let Ok(hit) = hits.binary_search_by_key(&lines.start, |(line, _)| *line)
                && lines.start < at
                && lines.len() <= 2 * WINDOW
                && reading.lines[lines.start].source == Source::Text
                && !reading.kinship(at, lines.start).rivals
            {
                offer(hits[hit].1 * (0.92 - 0.005 * lines.len() as f32), lines.start);
            }
        }
        best
    }

    /// How surely the words of `other` are about the line `at`.
    fn relation(&self, at: usize, other: usize) -> f32 {
        let reading = self.reading;
        let kinship = reading.kinship(at, other);
        if kinship.rivals {
            return if kinship.is_slight && kinship.lines <= 16 { 0.45 } else { 0.1 };
        }
        if reading.are_in_rival_sections(at, other) {
            return 0.25;
        }
        let grouped: f32 = match kinship.lines {
            0..=4 => 0.92,
            5..=9 => 0.86,
            10..=16 => 0.7,
            17..=40 => 0.45,
            _ => 0.0,
        };
        // Without a shared container, a title comes before its details, and a heading starts something new.
        let is_cut = (at.min(other) + 1..=at.max(other)).any(|between| reading.levels[between] > 0);
        let step = if other < at { 0.9 - 0.07 * (at - other) as f32 } else { 0.55 - 0.1 * (other - at) as f32 };
        let grouped = if is_cut && kinship.lines > 6 { 0.6 * grouped } else { grouped };
        let grouped = if other > at && kinship.lines > 9 { 0.75 * grouped } else { grouped };
        let closeness = grouped.max(if is_cut { step - 0.25 } else { step }) - 0.002 * at.abs_diff(other) as f32;
        if reading.lines[other].source == Source::Prose { closeness.min(0.6) } else { closeness }
    }
}
