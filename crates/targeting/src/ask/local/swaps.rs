//! Labels that are the question with one word changed, as "Stall length" is for "stall width".

use super::{
    candidate::Candidate,
    features::Feature,
    labels::Label,
    lexicon,
    lines::Source,
    scoring::{Fit, Scorer},
    term::{Part, Term},
    words::{Word, slice},
};
use crate::ask::field::Kind;

pub(super) fn describe(scorer: &Scorer<'_>, candidate: &mut Candidate, fit: &Fit) {
    let (reading, question) = (scorer.reading, scorer.question);
    let withholds = if question.kind == Kind::Bool { Feature::Unproven } else { Feature::OtherKind };
    candidate.mark(withholds, !candidate.has(withholds) && has_another_number(scorer, candidate, fit));
    if reading.lines[candidate.line].source == Source::Prose {
        return;
    }
    let labels: Vec<Label<'_>> = scorer.labels(candidate).into_iter().filter(|it| it.strength >= 0.9).collect();
    let is_another = labels.iter().any(|it| is_a_rate(scorer, it)) || dates_another_event(scorer, &labels);
    candidate.mark(withholds, !candidate.has(withholds) && is_another);
    let is_lacking = |(index, term): &(usize, &Term)| {
        let (signal, line) = (fit.signals[*index], &reading.lines[fit.signals[*index].line]);
        let is_near = signal.nearby.max(signal.in_line) >= 0.6 && term.among(&line.words) > 0.0;
        let is_implied = candidate.implied.iter().any(|class| class.has(term.stem));
        term.part != Part::Incidental
            && !(is_near || is_implied || Scorer::is_topic(reading, term))
            && labels.iter().all(|label| term.among(label.words) == 0.0)
    };
    let lacking: Vec<&Term> = question.terms.iter().enumerate().filter(is_lacking).map(|(_, term)| term).collect();
    let shares =
        |label: &&Label<'_>| question.essential().any(|it| it.part != Part::Name && it.among(label.words) > 0.0);
    let Some(label) = labels.iter().find(shares) else { return };
    let unasked: Vec<_> = label.words.iter().filter(|it| !it.stop && !it.numeric && !question.has(it.stem)).collect();
    let likeness = lacking.iter().flat_map(|term| unasked.iter().map(|word| term.affinity(word.stem)));
    candidate.set(Feature::LabelLeftOver, unasked.len().min(3) as f32 / 2.0);
    candidate.set(Feature::AskedLeftOver, lacking.len().min(3) as f32 / 2.0);
    candidate.mark(Feature::Swapped, !lacking.is_empty() && !unasked.is_empty());
    candidate.set(Feature::SwapLikeness, likeness.fold(0.0, f32::max));
}

/// What stands under "Shipment 1 of 2" is not about "shipment 2".
fn has_another_number(scorer: &Scorer<'_>, candidate: &Candidate, fit: &Fit) -> bool {
    let (reading, at) = (scorer.reading, candidate.line);
    let around = || fit.support.iter().copied().chain(reading.headings(at)).chain([at]);
    let numbers_another = |asked: &[Word]| {
        let is_numbered = |pair: &&[Word]| pair[0].stem == asked[0].stem && pair[1].numeric;
        let has_it = |line: usize| {
            reading.lines[line].words.windows(2).filter(is_numbered).any(|it| it[1].stem == asked[1].stem)
        };
        let is_titled =
            reading.headings(at).any(|line| reading.lines[line].words.windows(2).any(|it| is_numbered(&it)));
        is_titled && !around().any(has_it)
    };
    scorer.question.words.windows(2).filter(|it| !it[0].stop && !it[0].numeric && it[1].numeric).any(numbers_another)
}

/// "Rows per page" does not count pages.
fn is_a_rate(scorer: &Scorer<'_>, label: &Label<'_>) -> bool {
    let (question, line) = (scorer.question, &scorer.reading.lines[label.line]);
    let is_per =
        |word: &Word| [&line.text, &line.name].iter().any(|text| slice(text, &word.span).eq_ignore_ascii_case("per"));
    let is_counted = |word: &Word| question.terms.iter().any(|it| it.is_counted && it.stem == word.stem);
    !question.says("per|each") && label.words.windows(2).any(|it| is_per(&it[0]) && is_counted(&it[1]))
}

/// The date under "Created" is not the one on which a ticket was closed, although its row says "Closed".
fn dates_another_event(scorer: &Scorer<'_>, labels: &[Label<'_>]) -> bool {
    let question = scorer.question;
    let asked = question.terms.iter().filter(|it| it.part == Part::Head && lexicon::EVENT.has(it.stem));
    // A row's header says whose date it is, and not of what.
    let words = || labels.iter().filter(|it| it.strength > 0.95).flat_map(|it| it.words);
    matches!(question.kind, Kind::Date | Kind::Datetime)
        && words().any(|word| lexicon::EVENT.has(word.stem))
        && asked.map(|term| words().all(|word| term.likeness(word.stem) == 0.0)).reduce(|a, b| a && b) == Some(true)
}
