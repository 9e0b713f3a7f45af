//! The two numbers of "12 of 25", and which of them a question asks for.

use super::{
    candidate::Candidate,
    features::Feature,
    labels::{clause, covered},
    lexicon,
    scoring::Scorer,
    term::{Part, Term},
    words::{Word, slice},
};
use crate::notation::Quantity;

/// Notes what the number at an index is, if it is a part or a whole. False if it cannot be the answer.
pub(super) fn describe(scorer: &Scorer<'_>, candidate: &mut Candidate, all: &[Quantity], index: usize) -> bool {
    let (question, line, quantity) = (scorer.question, &scorer.reading.lines[candidate.line], &all[index]);
    let (counts, wants_whole) = (question.counts(), question.mentions(&lexicon::WHOLE));
    let pair = |first: usize| match all.get(first..first + 2)? {
        [part, whole] if is_out_of(slice(&line.text, &(part.span.end..whole.span.start))) => {
            Some(part.span.start..whole.span.end)
        }
        _ => None,
    };
    // The "declared" of "112 of 150 seats declared" is true only of the part.
    let is_condition = |term: &Term| term.part != Part::Name && term.part != Part::Head && !term.is_counted;
    let asks_condition = |phrase| {
        let words = &line.words[clause(line, phrase)];
        counts && !wants_whole && question.essential().any(|it| is_condition(it) && it.among(words) > 0.0)
    };
    let ended = index.checked_sub(1).and_then(pair);
    if ended.is_some() || slice(&line.text, &(0..quantity.span.start)).trim().eq_ignore_ascii_case("of") {
        // "1–20 of 140" counts whatever the page lists.
        candidate.weigh(Feature::ListTotal, index > 1 && counts && wants_whole, 0.25);
        let is_scale = index > 0 && all[index - 1].value.fract() != 0.0 && quantity.unit.is_none();
        candidate.implied.extend((!is_scale).then_some(&lexicon::WHOLE));
        candidate.weigh(Feature::WholeUnasked, !wants_whole && (!counts || question.mentions(&lexicon::PART)), -0.25);
        let is_pager = line.words.iter().any(|it| lexicon::PART.has(it.stem))
            || index > 1 && all[index - 2].span.end + 4 >= all[index - 1].span.start;
        candidate.mark(Feature::IsWhole, true);
        candidate.weigh(Feature::WholeForPart, !is_pager && ended.as_ref().is_some_and(asks_condition), -0.2);
    } else if let Some(phrase) = &pair(index) {
        // "Photo 1 of 7" says which one is shown.
        let before = covered(line, &quantity.span).start.checked_sub(1).map(|before| &line.words[before]);
        let is_numbered = |word: &Word| !["s", "ed"].iter().any(|it| slice(&line.text, &word.span).ends_with(it));
        if counts && before.is_some_and(|word| question.has(word.stem) && is_numbered(word)) {
            return false;
        }
        let wants_part = question.mentions(&lexicon::PART) || asks_condition(phrase);
        let is_scale = quantity.unit.is_none() && all.get(index + 1).is_some_and(|it| [5.0, 10.0].contains(&it.value));
        candidate.mark(Feature::PartOfWhole, !is_scale && !wants_part).weigh(
            Feature::PartAsked,
            wants_part && !wants_whole,
            0.2,
        );
        candidate.implied.extend([&lexicon::PART].into_iter().chain(is_scale.then_some(&lexicon::RATING)));
        candidate.phrase = Some(phrase.clone());
    }
    true
}

/// Whether this joins a part to its whole, as in "12 of 25".
fn is_out_of(gap: &str) -> bool {
    gap.split_whitespace().count() <= 3
        && gap
            .split_whitespace()
            .any(|word| matches!(word.to_lowercase().as_str(), "of" | "/" | "von" | "sur" | "de" | "di"))
}
