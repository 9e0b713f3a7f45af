//! Which option the page gives.

use std::ops::Range;

use super::{
    candidate::Candidate,
    evidence::{answer, quote},
    features::Feature,
    lexicon,
    lines::{Line, Source},
    question::Question,
    reading::Reading,
    scoring::Scorer,
    states::is_chosen,
    texts,
    words::{Word, slice},
};
use crate::ask::answer::{Answer, Value};
use crate::notation::{Unit, quantities};
use crate::vectors::Vector;

/// A line with a smaller cosine does not stand for an option.
const MEANT: f32 = 0.5;

/// Each mention of an option, and each empty field.
pub(super) fn mentions(scorer: &Scorer<'_>, options: &[String]) -> Vec<Candidate> {
    let reading = scorer.reading;
    let spelt = &scorer.question.options;
    let is_unwritten =
        |index: &usize| reading.lines.iter().all(|it| mention(it, &options[*index], &spelt[*index]).is_none());
    let meaning = |index: usize| (index, reading.meanings.of_text(&options[index]));
    let unwritten: Vec<_> = (0..options.len()).filter(is_unwritten).map(meaning).collect();
    let mut candidates = Vec::new();
    let mut weights = vec![0.0; options.len()];
    for (at, line) in reading.lines.iter().enumerate() {
        let mut found: Vec<_> = options.iter().zip(spelt).map(|(option, words)| mention(line, option, words)).collect();
        let meant = nearest(reading, line, &unwritten).filter(|_| found.iter().all(Option::is_none));
        meant.into_iter().for_each(|(index, _)| found[index] = Some((0..line.text.len(), 0.85)));
        for (index, (span, exactness)) in found.iter().enumerate().filter_map(|(index, it)| Some((index, it.clone()?)))
        {
            // "Shipped" is not mentioned by "Not shipped", if that is an option too.
            let holds =
                |other: &Range<usize>| other.len() > span.len() && other.start <= span.start && span.end <= other.end;
            if found.iter().flatten().any(|(other, sureness)| holds(other) && *sureness >= exactness) {
                continue;
            }
            let mut candidate = candidate(scorer, at, span, &options[index]);
            candidate.set(Feature::OptionInexact, 4.0 * (1.0 - exactness)).prior += exactness - 1.0;
            candidate.set(Feature::OptionMeant, meant.map_or(0.0, |(_, cosine)| 2.0 * cosine));
            weights[index] += match () {
                () if candidate.value.is_none() => 0.0,
                () if reading.headline == Some(at) => 5.0,
                () if line.control().is_some() => 0.2,
                () => 1.0,
            };
            candidates.push((Some(index), candidate));
        }
        if line.source == Source::Field && texts::field_value(reading, line).is_none() {
            candidates.push((None, Candidate { prior: -0.1, ..Candidate::new(at, 0..0, None) }));
        }
    }
    let total: f32 = weights.iter().sum();
    let with_share = |(index, mut candidate): (Option<usize>, Candidate)| {
        let share = index.map_or(0.0, |index| weights[index] / total.max(0.1));
        candidate.set(Feature::OptionShare, share).mark(Feature::OnlyOption, share > 0.99);
        candidate
    };
    candidates.into_iter().map(with_share).collect()
}

/// The option that a short line says in other words or in another language, with their cosine.
fn nearest(reading: &Reading<'_>, line: &Line, options: &[(usize, Vector)]) -> Option<(usize, f32)> {
    let is_short = !options.is_empty() && line.source != Source::Prose && (1..=5).contains(&line.words.len());
    let meaning = is_short.then(|| reading.meanings.of_words(&line.words))?;
    let cosines = options.iter().map(|(index, option)| (*index, option.dot(&meaning)));
    cosines.filter(|(_, cosine)| *cosine >= MEANT).max_by(|a, b| a.1.total_cmp(&b.1))
}

fn candidate(scorer: &Scorer<'_>, at: usize, span: Range<usize>, option: &str) -> Candidate {
    let (reading, line) = (scorer.reading, &scorer.reading.lines[at]);
    let is_alone = line.content().filter(|word| !span.contains(&word.span.start)).count() <= 1;
    let is_offer =
        line.run_at(span.start).is_some_and(|run| run.control.is_some()) && reading.places[at].rank.is_none();
    let mut before = line.words.iter().rev().filter(|word| word.span.end <= span.start).take(2);
    let is_denied = before.any(|word| lexicon::NEGATION.has(word.stem));
    // "Which delivery costs $9?" describes an option, whichever is chosen.
    let is_described = scorer.question.starts_with("which") && scorer.question.words.iter().any(|word| word.numeric);
    let chosen = is_chosen(reading, at, span.start).filter(|_| !is_described || line.source != Source::Toggle);
    let prior = match (line.source, chosen) {
        (Source::Field, _) => 0.15,
        (Source::Toggle, Some(true)) => 0.25,
        (_, Some(true)) => 0.15,
        (_, Some(false)) => 0.0,
        (Source::Text, _) if is_alone && is_offer => -0.05,
        (Source::Text, _) if is_alone => 0.08,
        (Source::Prose | Source::Unwritten, _) => -0.08,
        _ => 0.0,
    };
    let value = (chosen != Some(false) && !is_denied).then(|| Value::Choice(option.to_owned()));
    let mut candidate = Candidate { prior, reads_on: true, ..Candidate::new(at, span, value) };
    candidate.mark(Feature::OptionOn, chosen == Some(true) || line.source == Source::Field);
    candidate.mark(Feature::OptionOff, chosen == Some(false)).mark(Feature::OptionAlone, is_alone);
    candidate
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
    // A table shortens "Saturday" to "Sat".
    if let ([_], Some(first), ..=3) = (words, line.words.first(), line.words.len())
        && first.span.len() == 3
        && first.capital
        && option.starts_with(slice(&line.text, &first.span))
    {
        return Some((first.span.clone(), 0.9));
    }
    let content = || words.iter().filter(|word| !word.stop);
    let found: Vec<Word> = line.content().filter(|word| content().any(|it| it.stem == word.stem)).cloned().collect();
    let present = content().filter(|word| found.iter().any(|it| it.stem == word.stem)).count();
    let is_most = present >= 2 && present * 3 >= content().count() * 2;
    span_of(&found).filter(|_| is_most).map(|span| (span, 0.85))
}

/// The option that every sum of money on the page is in, whether as a sign or a code.
pub(super) fn currency(reading: &Reading<'_>, question: &Question, options: &[String]) -> Option<Answer> {
    let sums = |line: &Line| {
        quantities(&line.text, reading.locale).into_iter().filter_map(|it| it.unit.filter(|unit| unit.is_money()))
    };
    let first = reading
        .lines
        .iter()
        .filter(|_| {
            question.mentions(&lexicon::CURRENCY) && question.is_only_about(&[&lexicon::CURRENCY, &lexicon::MONEY])
        })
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
