//! Tells a line that says yes to a question from one that merely has its words.

use super::{
    candidate::Candidate,
    labels::clause,
    lexicon,
    lines::{Line, Source},
    records::{List, Row},
    scoring::{Fit, Scorer},
    term::{Part, Term},
    words::{Word, slice},
};
use crate::words::is_in;

/// With one of these before it in its clause, a word says what might be or was not.
const UNREAL: &str = "if whether unless would could might before until expected expects planned plans hopes needs \
    waiting missed failed denied almost nearly formerly once";
/// These say what has to be, which is no fact unless the question asks for a duty too.
const DUTY: &str = "must should";

/// With one of these, a sentence that has all of a question's words may still not say yes.
const RESERVATIONS: &str = "but except only unless once until when if can may instead partially partly";

/// Whether the line leaves open that the question holds.
pub(super) fn is_unproven(scorer: &Scorer<'_>, candidate: &Candidate, fit: &Fit) -> bool {
    let line = &scorer.reading.lines[candidate.line];
    lacks_predicate(scorer, candidate, fit) || is_qualified(scorer, line) || is_of_another(scorer, candidate.line)
}

/// Whether the line says what the question does: in its order, in one clause, with little between and no exception.
pub(super) fn restates(scorer: &Scorer<'_>, line: &Line) -> bool {
    let question = scorer.question;
    let find = |term: &Term| line.words.iter().position(|word| term.strength(word.stem) > 0.0);
    // That a name is listed is all that "Is there a job in Leeds?" asks.
    let mut names = question.essential().filter(|it| it.part == Part::Name).peekable();
    if question.starts_with("is there|are there") && line.source == Source::Text && names.peek().is_some() {
        return names.all(|it| find(it).is_some());
    }
    let needed = question.terms.iter().enumerate();
    let needed = needed.filter(|(index, it)| it.part != Part::Incidental || index + 1 == question.terms.len());
    let places: Option<Vec<usize>> = needed.map(|(_, term)| find(term)).collect();
    let Some((places, (first, last))) = places.as_ref().and_then(|it| Some((it, (*it.first()?, *it.last()?)))) else {
        return false;
    };
    let between = || line.words[first..=last].iter().filter(|it| !it.stop && !question.has(it.stem)).count();
    places.is_sorted()
        && line.words.len() > 1
        && clause(line, &line.words[first].span).contains(&last)
        && between() <= 2
        && !line.words.iter().any(|it| is_in(RESERVATIONS, &slice(&line.text, &it.span).to_lowercase()))
}

/// "Reminders will be enabled" does not say that they are.
pub(super) fn is_only_promised(scorer: &Scorer<'_>, line: &Line) -> bool {
    let promises = |pair: &[Word]| pair.iter().map(|it| slice(&line.text, &it.span)).eq(["will", "be"]);
    matches!(line.source, Source::Text | Source::Prose)
        && scorer.question.starts_with("is|are|was|were|has|have|did")
        && !scorer.question.says("going to|planned|scheduled|expected|due")
        && line.words.windows(2).any(promises)
}

/// Whether a sentence denies something else than what the question claims, which comes last in it.
pub(super) fn denies_another_thing(scorer: &Scorer<'_>, line: &Line) -> bool {
    let Some(claimed) = scorer.question.essential().filter(|it| it.part != Part::Name).last() else { return false };
    let denies_it = |(index, word): (usize, &Word)| {
        let is_prefix = slice(&line.text, &(word.span.end..line.text.len())).starts_with('-');
        let reach = if is_prefix { index..line.words.len().min(index + 2) } else { clause(line, &word.span) };
        lexicon::NEGATION.has(word.stem) && claimed.like(&line.words[reach]) > 0.0
    };
    let is_negated = line.words.iter().any(|it| lexicon::NEGATION.has(it.stem));
    is_negated && claimed.among(&line.words) > 0.0 && !line.words.iter().enumerate().any(denies_it)
}

/// In a short line, what is claimed comes last in the question, and no word of a like meaning stands in for it:
/// "staging" is close to "production". A sentence must also have every name.
fn lacks_predicate(scorer: &Scorer<'_>, candidate: &Candidate, fit: &Fit) -> bool {
    let (reading, at) = (scorer.reading, candidate.line);
    let is_there = |index: usize, term: &Term| {
        let (signal, has) = (fit.signals[index], |line: &Line| term.among(&line.words) + term.among(&line.name_words));
        has(&reading.lines[at]) > 0.0 || signal.closeness >= 0.6 && has(&reading.lines[signal.line]) > 0.0
    };
    let terms = || scorer.question.terms.iter().enumerate();
    let lacking = |(index, term): &(usize, &Term)| !is_there(*index, term) && !Scorer::is_topic(reading, term);
    let is_swapped = |(_, term): (usize, &Term)| term.part == Part::Name || scorer.frequencies.contains(&0);
    terms().rfind(|(_, term)| term.part != Part::Incidental).is_some_and(|it| lacking(&it))
        || terms().filter(|(_, term)| term.part != Part::Incidental).filter(lacking).any(is_swapped)
}

/// "The third-longest" is not the longest, and what "was expected to peak" has not peaked.
fn is_qualified(scorer: &Scorer<'_>, line: &Line) -> bool {
    let question = scorer.question;
    let written = |word: &Word| slice(&line.text, &word.span).to_lowercase();
    let is_asked = |word: &Word| question.terms.iter().any(|it| it.part != Part::Name && it.strength(word.stem) > 0.0);
    let asks_for_fact = question.starts_with("did|has|have|had|was|were") || question.says("already|ever");
    let asks_for_duty =
        question.says("must|should|need|needs|needed|required|require|requires|have to|has to|mandatory");
    let qualifies = |(index, word): (usize, &Word)| {
        let before = &line.words[clause(line, &word.span).start.min(index)..index];
        let is_unasked = |other: &&Word| !question.words.iter().any(|it| it.stem == other.stem);
        let is_compound = before
            .last()
            .filter(is_unasked)
            .is_some_and(|last| slice(&line.text, &(last.span.end..word.span.start)) == "-" && !last.capital);
        let is_infinitive = asks_for_fact && before.last().filter(is_unasked).is_some_and(|last| written(last) == "to");
        let is_unreal = |other: &Word| {
            is_in(UNREAL, &written(other))
                || !asks_for_duty && is_in(DUTY, &written(other))
                || lexicon::REFUSAL.has(other.stem)
        };
        is_compound || is_infinitive || before.iter().rev().take(5).filter(is_unasked).any(is_unreal)
    };
    line.words.iter().enumerate().filter(|(_, word)| is_asked(word)).any(qualifies)
}

/// "Is the ticket solved?" is not about a row of the list of other tickets.
fn is_of_another(scorer: &Scorer<'_>, at: usize) -> bool {
    let (reading, question) = (scorer.reading, scorer.question);
    let is_definite = question.written.get(1).is_some_and(|it| is_in("the this", it));
    let mut subject: Vec<&Term> = question.essential().collect();
    subject.pop();
    let is_listed = |(list, row): (&List, &Row)| {
        let names_row = |term: &&Term| row.lines().any(|other| term.like(&reading.lines[other].words) > 0.0);
        let heads_list = |term: &&Term| {
            let is_plural = |word: &Word, line: &Line| slice(&line.text, &word.span).ends_with('s');
            let mut titles = reading.titles(list.start).map(|(title, _)| &reading.lines[title]);
            titles.any(|line| line.words.iter().any(|it| it.stem == term.stem && is_plural(it, line)))
        };
        list.rows.len() > 1 && !subject.iter().any(names_row) && subject.iter().any(heads_list)
    };
    is_definite
        && question.selection.is_none()
        && reading.lines[at].source == Source::Text
        && reading.records.around(at).any(is_listed)
}
