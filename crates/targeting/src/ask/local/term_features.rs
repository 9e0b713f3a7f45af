//! The numbers that describe one word of the question, at a candidate's place.

use super::{
    candidate::Candidate,
    features::{Feature, features},
    labels::{Label, clause, covered},
    lexicon,
    lines::Source,
    regions,
    scoring::{Fit, Scorer, Signal, strength_in},
    term::{Part, Term},
    words::{Word, slice},
};
use crate::ask::field::Kind;

features! {
    TermFeature:
    // The word, and how the page uses it.
    Head Name Plain Incidental Noun Narrows Counted Measures NamesRow Numeric Participle Weight Position Absent
    Unguessed Unique Frequent Topic Echoed OfText OfNumber OfBool OfDate OfChoice OfCount OfProse Translated
    // How it bears on the place.
    Closeness Missed Direct InLine Nearby Kin Firm Phrase Qualified SameForm Negated
    // Where it is.
    InColumn InKey InName InHints InValue Implied Before After NextBefore NextAfter InClause Unrivalled InParagraph
    LineAbove LineBelow InSection InOuterSection InOtherSection TitlesOtherSection InOwnPart InNamesakePart InRow InOtherRow Abreast Overhead Precedes
    Governed InOuterHints InRegion OtherRegion InAlike InAlikeLabel Share Condition HeadsOtherCell OfPickedList
    // Words of a like meaning.
    LikeLabel LikeLine LikeValue LikeContext LikeHints
    // How it compares with the other candidates.
    ClosenessLead KinLead PeerLead PeerKinLead LikeLead Decides
}

/// How many lines with the term are looked at on each side of a place.
const HITS: usize = 3;
/// How many headings with the term are looked at.
const MAX_TITLES: usize = 8;
/// How many words on each side of a value are compared with the term.
const REACH: usize = 20;

/// A number for each [`TermFeature`].
#[derive(Clone, Debug)]
pub(super) struct TermRow(pub [f32; TermFeature::NAMES.len()]);

impl TermRow {
    pub(super) fn get(&self, feature: TermFeature) -> f32 {
        self.0[feature as usize]
    }

    /// Keeps the greatest value that it is given.
    pub(super) fn raise(&mut self, feature: TermFeature, value: f32) -> &mut Self {
        self.0[feature as usize] = self.get(feature).max(value);
        self
    }

    fn mark(&mut self, feature: TermFeature, holds: bool) -> &mut Self {
        self.raise(feature, f32::from(holds))
    }
}

/// A row for each term of the question.
pub(super) fn describe(scorer: &Scorer<'_>, candidate: &Candidate, fit: &Fit) -> Vec<TermRow> {
    let (reading, labels) = (scorer.reading, scorer.labels(candidate));
    let regions = regions::of(reading, candidate.line, candidate.span.start);
    let holders = reading.around(reading.lines[candidate.line].node).take(10);
    let hints: Vec<_> =
        holders.filter(|it| reading.lines_in(it.id()).len() <= 60).map(|it| reading.hints(it)).collect();
    let row = |(index, signal): (usize, &Signal)| {
        let mut row = TermRow([0.0; _]);
        word(scorer, index, candidate, &mut row);
        row.raise(TermFeature::Closeness, signal.closeness).raise(TermFeature::Missed, 1.0 - signal.closeness / 0.6);
        row.raise(TermFeature::Direct, signal.direct).raise(TermFeature::InLine, signal.in_line);
        row.raise(TermFeature::Nearby, signal.nearby).raise(TermFeature::Kin, scorer.kin(candidate.line, index));
        wording(scorer, index, signal.line, &mut row);
        row.mark(TermFeature::OfPickedList, scorer.picks[candidate.line].terms >> index & 1 == 1);
        let term = &scorer.question.terms[index];
        let is_here = regions.iter().any(|words| regions::has(words, term));
        row.mark(TermFeature::InRegion, is_here).mark(TermFeature::OtherRegion, !is_here && regions::is_region(term));
        row.raise(TermFeature::InOuterHints, term.best(hints.iter().flat_map(|it| it.iter().copied())));
        in_labels(scorer, term, candidate, &labels, &mut row);
        if !candidate.has(Feature::Counted) {
            in_line(scorer, term, candidate, &mut row);
            elsewhere(scorer, index, candidate.line, &mut row);
        }
        for (_, feature, value) in candidate.term_features.iter().filter(|(term, ..)| *term == index) {
            row.raise(*feature, *value);
        }
        row
    };
    fit.signals.iter().enumerate().map(row).collect()
}

fn word(scorer: &Scorer<'_>, index: usize, candidate: &Candidate, row: &mut TermRow) {
    let (terms, kind, lines) = (&scorer.question.terms, scorer.question.kind, scorer.frequencies[index]);
    let (term, is_count) = (&terms[index], candidate.has(Feature::Counted));
    let marks = [
        (TermFeature::Head, term.part == Part::Head),
        (TermFeature::Name, term.part == Part::Name),
        (TermFeature::Plain, term.part == Part::Plain),
        (TermFeature::Incidental, term.part == Part::Incidental),
        (TermFeature::Noun, terms.iter().rposition(|it| it.part == Part::Head) == Some(index)),
        (TermFeature::Narrows, term.narrows),
        (TermFeature::Counted, term.is_counted),
        (TermFeature::Measures, term.measures),
        (TermFeature::NamesRow, term.names_row),
        (TermFeature::Numeric, term.written.contains(char::is_numeric)),
        (TermFeature::Participle, term.written.ends_with("ed") || term.written.ends_with("ing")),
        (TermFeature::Absent, lines == 0),
        (TermFeature::Unguessed, scorer.hits[index].is_empty()),
        (TermFeature::Unique, lines == 1),
        (TermFeature::Topic, Scorer::is_topic(scorer.reading, term)),
        (TermFeature::OfText, kind == Kind::Text),
        (TermFeature::OfNumber, matches!(kind, Kind::Number | Kind::Duration) && !is_count),
        (TermFeature::OfBool, kind == Kind::Bool),
        (TermFeature::OfDate, matches!(kind, Kind::Date | Kind::Datetime)),
        (TermFeature::OfChoice, kind == Kind::Choice),
        (TermFeature::OfCount, is_count),
        (TermFeature::Translated, scorer.is_translated),
        (TermFeature::OfProse, !is_count && scorer.reading.lines[candidate.line].source == Source::Prose),
    ];
    for (feature, holds) in marks {
        row.mark(feature, holds);
    }
    row.raise(TermFeature::Weight, term.weight.ln_1p()).raise(TermFeature::Frequent, (lines as f32).ln_1p() / 3.0);
    row.raise(TermFeature::Position, (index + 1) as f32 / terms.len() as f32);
    row.raise(TermFeature::Echoed, scorer.echoes[index]);
}

/// How the line that has the term words it: as the question does, or with another word before it.
fn wording(scorer: &Scorer<'_>, index: usize, at: usize, row: &mut TermRow) {
    let (question, line) = (scorer.question, &scorer.reading.lines[at]);
    let term = &question.terms[index];
    row.raise(TermFeature::Firm, term.among(&line.words).max(term.among(&line.name_words)));
    for (index, word) in line.words.iter().enumerate().filter(|(_, word)| term.likeness(word.stem) > 0.0) {
        row.mark(TermFeature::SameForm, slice(&line.text, &word.span).eq_ignore_ascii_case(&term.written));
        let before = &line.words[index.saturating_sub(3)..index];
        row.mark(TermFeature::Negated, before.iter().any(|it| lexicon::NEGATION.has(it.stem)));
    }
    for pair in line.words.windows(2).chain(line.name_words.windows(2)) {
        if pair.iter().any(|word| word.stem == term.stem) && pair.iter().all(|word| !word.stop) {
            let is_asked = |asked: &[Word]| asked[0].stem == pair[0].stem && asked[1].stem == pair[1].stem;
            let is_other = pair[1].stem == term.stem && !pair[0].numeric && !question.has(pair[0].stem);
            row.mark(TermFeature::Phrase, question.words.windows(2).any(is_asked));
            row.mark(TermFeature::Qualified, is_other);
        }
    }
}

fn affinity(term: &Term, words: &[Word]) -> f32 {
    words.iter().take(3 * REACH).map(|word| term.affinity(word.stem)).fold(0.0, f32::max)
}

fn in_line(scorer: &Scorer<'_>, term: &Term, candidate: &Candidate, row: &mut TermRow) {
    let line = &scorer.reading.lines[candidate.line];
    let (words, own) = (&line.words, covered(line, &candidate.span));
    row.raise(TermFeature::InValue, term.like(&words[own.clone()]));
    row.raise(TermFeature::LikeValue, affinity(term, &words[own.clone()]));
    row.raise(TermFeature::InClause, term.like(&words[clause(line, &candidate.span)]));
    let is_name = words[own.clone()].iter().any(|word| word.capital) && scorer.question.kind != Kind::Number;
    // Another value of the same sort that is nearer to the word has the better claim to it.
    let is_rival = |word: &Word| {
        !scorer.question.has(word.stem) && if is_name { word.capital && !word.stop } else { word.numeric }
    };
    let mut walk = |side: &mut dyn Iterator<Item = &Word>, far: TermFeature, next: TermFeature| {
        let (mut reach, mut is_first, mut is_claimed) = (1.0, true, false);
        for word in side.take(2 * REACH) {
            let (likeness, is_asked) = (term.likeness(word.stem), scorer.question.has(word.stem));
            let gap = word.span.end.min(candidate.span.end)..word.span.start.max(candidate.span.start);
            let is_cut = likeness > 0.0 && slice(&line.text, &gap).contains([',', ';', '·', '|', '(', '—']);
            row.raise(far, likeness * reach * if is_cut { 0.7 } else { 1.0 });
            row.raise(next, if is_first { term.affinity(word.stem) } else { 0.0 });
            row.raise(TermFeature::Unrivalled, if is_claimed { 0.0 } else { likeness });
            row.raise(TermFeature::LikeLine, term.affinity(word.stem) * (0.6 + 0.4 * reach));
            reach *= if word.stop || is_asked { 0.95 } else { 0.8 };
            is_first &= word.stop;
            is_claimed |= is_rival(word);
        }
    };
    walk(&mut words[..own.start].iter().rev(), TermFeature::Before, TermFeature::NextBefore);
    walk(&mut words[own.end..].iter(), TermFeature::After, TermFeature::NextAfter);
}

fn in_labels(scorer: &Scorer<'_>, term: &Term, candidate: &Candidate, labels: &[Label<'_>], row: &mut TermRow) {
    let (reading, at) = (scorer.reading, candidate.line);
    let (place, like) = (&reading.places[at], |line: usize| term.like(&reading.lines[line].words));
    row.raise(TermFeature::InColumn, place.column.clone().map(like).fold(0.0, f32::max));
    row.raise(TermFeature::InKey, place.key.clone().map(like).fold(0.0, f32::max));
    row.raise(TermFeature::InName, term.like(&reading.lines[at].name_words));
    row.mark(TermFeature::Implied, candidate.implied.iter().any(|class| class.has(term.stem)));
    for stem in reading.hints_at(at, candidate.span.start) {
        row.raise(TermFeature::InHints, term.strength(stem)).raise(TermFeature::LikeHints, term.affinity(stem));
    }
    for label in labels {
        row.raise(TermFeature::LikeLabel, label.strength * affinity(term, label.words));
    }
    for (step, feature) in [(-1, TermFeature::LineAbove), (1, TermFeature::LineBelow)] {
        row.raise(feature, reading.neighbour(at, step).map_or(0.0, like));
    }
    let mut headings = reading.headings(at);
    row.raise(TermFeature::InSection, headings.next().map_or(0.0, like));
    row.raise(TermFeature::InOuterSection, headings.map(like).fold(0.0, f32::max));
    let record = reading.records.around(at).map(|(_, row)| row).find(|row| (2..16).contains(&row.size()));
    let cells = record.into_iter().flat_map(|it| it.lines()).filter(|it| reading.places[*it].column != place.column);
    row.raise(
        TermFeature::HeadsOtherCell,
        cells.flat_map(|it| reading.places[it].column.clone()).map(like).fold(0.0, f32::max),
    );
    let context =
        (at.saturating_sub(2)..at).chain(reading.sections[at]).chain(record.into_iter().flat_map(|it| it.lines()));
    for other in context.filter(|other| *other != at) {
        row.raise(TermFeature::LikeContext, affinity(term, &reading.lines[other].words));
    }
}

/// What ties the place to the nearest other lines with the term.
fn elsewhere(scorer: &Scorer<'_>, index: usize, at: usize, row: &mut TermRow) {
    let (reading, hits) = (scorer.reading, &scorer.hits[index]);
    let own = strength_in(hits, at);
    row.raise(TermFeature::InOwnPart, own).raise(TermFeature::InNamesakePart, own);
    let next = hits.partition_point(|(line, _)| *line < at);
    let titles = hits.iter().filter(|(other, _)| reading.levels[*other] > 0).take(MAX_TITLES);
    for (_, strength) in titles.filter(|(other, _)| reading.are_in_rival_sections(at, *other)) {
        row.raise(TermFeature::TitlesOtherSection, *strength);
    }
    let near = hits.iter().skip(next.saturating_sub(HITS)).take(2 * HITS).filter(|(other, _)| *other != at);
    for (other, strength) in near.copied() {
        if let Some(shared) = reading.shared_lines(at, other).filter(|lines| lines.len() * 2 < reading.lines.len() + 8)
        {
            // An element with no other line like this one is the line's own part of the page.
            let groups = [
                (&reading.markup.alike, TermFeature::InOwnPart),
                (&reading.markup.namesakes, TermFeature::InNamesakePart),
            ];
            for (groups, feature) in groups {
                let is_repeated = groups.of(at).len() > 1 || shared.len() <= 8;
                row.raise(feature, f32::from(is_repeated) * strength / groups.within(at, &shared).len().max(1) as f32);
            }
        }
        for (list, ours, theirs) in reading.records.shared(at, other).filter(|(_, ours, _)| ours.size() <= 40) {
            let feature = if ours.node == theirs.node { TermFeature::InRow } else { TermFeature::InOtherRow };
            row.raise(feature, strength * (0.6 + 0.4 * list.standing));
        }
        row.raise(TermFeature::InOtherSection, f32::from(reading.are_in_rival_sections(at, other)) * strength);
        let is_over = reading.sections[other] == Some(at) || reading.places[other].column.contains(&at);
        row.raise(TermFeature::Governed, f32::from(is_over || reading.places[other].group.contains(&at)) * strength);
        let is_alike = |line: usize| reading.markup.alike.of(at).binary_search(&line).is_ok();
        row.raise(TermFeature::InAlike, f32::from(is_alike(other)) * strength);
        // The word labels another value of this kind, as "Subtotal" does for a total.
        row.raise(TermFeature::InAlikeLabel, f32::from(other + 1 != at && is_alike(other + 1)) * strength);
        let decay = 0.8_f32.powi(at.abs_diff(other).min(50) as i32 - 1);
        let are_prose = [at, other].iter().all(|line| reading.lines[*line].source == Source::Prose);
        row.raise(
            TermFeature::InParagraph,
            f32::from(are_prose) * strength * decay * if other < at { 1.0 } else { 0.6 },
        );
        let is_interrupted = reading.markup.alike.within(at, &(other..at)).iter().any(|it| *it != other);
        row.raise(TermFeature::Precedes, f32::from(other < at && !is_interrupted) * strength * decay.sqrt());
        if let Some((ours, theirs)) = reading.bounds(at).zip(reading.bounds(other)) {
            let is_abreast = ours.y < theirs.y + theirs.height && theirs.y < ours.y + ours.height;
            let is_overhead = theirs.y < ours.y && ours.x < theirs.right() && theirs.x < ours.right();
            row.raise(TermFeature::Abreast, f32::from(is_abreast && at.abs_diff(other) < 20) * strength);
            row.raise(
                TermFeature::Overhead,
                f32::from(is_overhead) * strength / (1.0 + (ours.y - theirs.y) as f32 / 150.0).max(1.0),
            );
        }
    }
}
