//! Which option the page gives.

use std::ops::Range;

use super::{
    decision::{self, Scored, answer, quote},
    lexicon,
    lines::{Line, Source},
    question::{Part, Term},
    reading::Reading,
    scoring::{Candidate, Scorer},
    states::is_chosen,
    texts,
    words::{Word, slice},
};
use crate::ask::answer::{Answer, Value};
use crate::notation::{Unit, quantities};

/// The score that a choice needs. It is low, because the options already narrow the answer a great deal.
const ENOUGH: f32 = 0.5;

/// Picks the option that the page gives. Returns `None` if the page neither singles out an option nor contradicts one.
pub(super) fn choose(scorer: &Scorer<'_>, options: &[String]) -> Option<Answer> {
    let reading = scorer.reading;
    let spelt: Vec<Vec<Word>> = options.iter().map(|option| reading.splitter.words(option)).collect();
    let mut candidates = Vec::new();
    let mut mentions = vec![Vec::new(); options.len()];
    for (at, line) in reading.lines.iter().enumerate() {
        let found: Vec<_> = options.iter().zip(&spelt).map(|(option, words)| mention(line, option, words)).collect();
        for (index, (span, exactness)) in found.iter().enumerate().filter_map(|(index, it)| Some((index, it.clone()?)))
        {
            // "Shipped" is not mentioned by "Not shipped", if that is an option too.
            let holds =
                |other: &Range<usize>| other.len() > span.len() && other.start <= span.start && span.end <= other.end;
            if found.iter().flatten().any(|(other, sureness)| holds(other) && *sureness >= exactness) {
                continue;
            }
            let candidate = candidate(reading, at, span, &options[index]);
            mentions[index].extend(candidate.value.is_some().then_some(at));
            candidates.push(Candidate { prior: candidate.prior + exactness - 1.0, ..candidate });
        }
        if line.source == Source::Field && texts::field_value(reading, line).is_none() {
            candidates.push(Candidate { prior: -0.1, ..Candidate::new(at, 0..0, None) });
        }
    }
    candidates.retain(|candidate| scorer.considers(candidate.line));
    let ranked: Vec<Scored> = decision::rank(scorer, candidates);
    decision::decide(scorer, &ranked, ENOUGH)
        .or_else(|| currency(scorer, options))
        .or_else(|| prevailing(scorer, options, &mentions))
}

fn candidate(reading: &Reading<'_>, at: usize, span: Range<usize>, option: &str) -> Candidate {
    let line = &reading.lines[at];
    let is_alone = line.content().filter(|word| !span.contains(&word.span.start)).count() <= 1;
    let is_offer =
        line.run_at(span.start).is_some_and(|run| run.control.is_some()) && reading.places[at].rank.is_none();
    let mut before = line.words.iter().rev().filter(|word| word.span.end <= span.start).take(2);
    let is_denied = before.any(|word| lexicon::NEGATION.has(word.stem));
    let chosen = is_chosen(reading, at, span.start);
    let prior = match (line.source, chosen) {
        (Source::Field, _) => 0.4,
        (Source::Toggle, Some(true)) => 0.55,
        (_, Some(true)) => 0.4,
        (_, Some(false)) => 0.0,
        (Source::Text, _) if is_alone && is_offer => -0.05,
        (Source::Text, _) if is_alone => 0.15,
        (Source::Prose | Source::Unwritten, _) => -0.08,
        _ => 0.0,
    };
    let value = (chosen != Some(false) && !is_denied).then(|| Value::Choice(option.to_owned()));
    Candidate { prior, reads_on: true, ..Candidate::new(at, span, value) }
}

/// Where a line has the option, and how exactly, up to 1.
fn mention(line: &Line, option: &str, words: &[Word]) -> Option<(Range<usize>, f32)> {
    if words.is_empty() {
        return line.text.find(option).map(|start| (start..start + option.len(), 1.0));
    }
    let span_of = |found: &[Word]| Some(found.first()?.span.start..found.last()?.span.end);
    let in_order = |found: &&[Word]| found.iter().zip(words).all(|(a, b)| a.stem == b.stem);
    if let Some(span) = line.words.windows(words.len()).find(in_order).and_then(span_of) {
        // "Close" is a button, and "closed" a state.
        let plain = |text: &str| text.to_lowercase().trim_end_matches('s').to_owned();
        let is_inflected = words.len() == 1 && plain(slice(&line.text, &span)) != plain(slice(option, &words[0].span));
        return Some((span, if is_inflected { 0.75 } else { 1.0 }));
    }
    let content = || words.iter().filter(|word| !word.stop);
    let found: Vec<Word> = line.content().filter(|word| content().any(|it| it.stem == word.stem)).cloned().collect();
    let present = content().filter(|word| found.iter().any(|it| it.stem == word.stem)).count();
    let is_most = present >= 2 && present * 3 >= content().count() * 2;
    span_of(&found).filter(|_| is_most).map(|span| (span, 0.85))
}

/// The option that every sum of money on the page is in, whether as a sign or a code.
fn currency(scorer: &Scorer<'_>, options: &[String]) -> Option<Answer> {
    let reading = scorer.reading;
    let sums = |line: &Line| {
        quantities(&line.text, reading.locale).into_iter().filter_map(|it| it.unit.filter(|unit| unit.is_money()))
    };
    let first = reading
        .lines
        .iter()
        .filter(|_| scorer.question.mentions(&lexicon::CURRENCY))
        .find(|line| sums(line).next().is_some())?;
    let used: Vec<Unit> = reading.lines.iter().flat_map(sums).collect();
    let fits = |option: &&String| {
        let named = option.to_lowercase().split(' ').find_map(Unit::parse);
        named.is_some_and(|named| used.iter().all(|unit| unit.agrees_with(named)))
    };
    match options.iter().filter(fits).collect::<Vec<_>>()[..] {
        [only] => Some(answer(Some(Value::Choice(only.clone())), 0.8, quote(first, 0..0))),
        _ => None,
    }
}

/// The option that the page is about: the only one in its headline, or one that it names far more than the others.
fn prevailing(scorer: &Scorer<'_>, options: &[String], mentions: &[Vec<usize>]) -> Option<Answer> {
    let reading = scorer.reading;
    let is_absent =
        |(index, term): (usize, &Term)| term.part == Part::Name && scorer.lines_with(index).next().is_none();
    if scorer.question.terms.iter().enumerate().any(is_absent) || scorer.question.selection.is_some() {
        return None;
    }
    let weight = |at: &usize| match &reading.lines[*at] {
        _ if reading.headline == Some(*at) => 5.0,
        line if line.control().is_some() => 0.2,
        _ => 1.0,
    };
    let mut weights: Vec<(f32, usize)> = mentions.iter().map(|lines| lines.iter().map(weight).sum()).zip(0..).collect();
    weights.sort_by(|a, b| b.0.total_cmp(&a.0));
    let [(first, index), (second, _), ..] = weights[..] else { return None };
    let at = mentions[index].iter().rev().max_by(|a, b| weight(a).total_cmp(&weight(b)))?;
    (first >= 1.0 && first >= 3.0 * second)
        .then(|| answer(Some(Value::Choice(options[index].clone())), 0.6, quote(&reading.lines[*at], 0..0)))
}
