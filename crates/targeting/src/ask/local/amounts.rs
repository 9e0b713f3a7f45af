//! The numbers, dates and durations of a page, as candidates.

use std::ops::Range;

use tabwire_snapshot::{Node, Role};

use super::{
    labels::{covered, inline},
    lexicon::{self, Class},
    lines::{Line, Source},
    question::Part,
    reading::Reading,
    scoring::{Candidate, Scorer},
    words::slice,
};
use crate::ask::{answer::Value, field::Kind};
use crate::notation::{Moment, Quantity, TimeUnit, Unit, durations, moments, quantities};

/// Maps units to the quantity that they measure, such as `kg` to weight.
static DIMENSIONS: [(&[&str], &Class); 3] = [
    (&["kb", "mb", "gb", "tb", "px", "pt"], &lexicon::SIZE),
    (&["km", "mi", "m", "cm", "mm", "ft", "inch"], &lexicon::DISTANCE),
    (&["kg", "g", "mg", "lb", "oz"], &lexicon::WEIGHT),
];

/// The candidates that `read` finds in each line. An empty field is one too, with no value.
fn gather(scorer: &Scorer<'_>, read: impl Fn(usize, &Line) -> Vec<Candidate>) -> Vec<Candidate> {
    let lines = scorer.reading.lines.iter().enumerate().filter(|(at, _)| scorer.considers(*at));
    let in_line = |(at, line): (usize, &Line)| match line.source {
        Source::Field if line.text.is_empty() => vec![Candidate { prior: -0.1, ..Candidate::new(at, 0..0, None) }],
        Source::Unwritten => read(at, line).into_iter().map(|it| Candidate { prior: it.prior - 0.08, ..it }).collect(),
        _ => read(at, line),
    };
    let is_new = |candidate: &Candidate| {
        let line = &scorer.reading.lines[candidate.line];
        let own = &line.words[covered(line, &candidate.span)];
        own.is_empty() || !own.iter().all(|word| scorer.question.terms.iter().any(|term| term.stem == word.stem))
    };
    lines.flat_map(in_line).filter(is_new).collect()
}

pub(super) fn numbers(scorer: &Scorer<'_>) -> Vec<Candidate> {
    let (reading, question) = (scorer.reading, scorer.question);
    let wants_money = question.unit.is_some_and(Unit::is_money) || question.asks_for(&lexicon::MONEY);
    gather(scorer, |at, line| {
        let found = quantities(&line.text, reading.locale);
        let mut candidates: Vec<_> = (0..found.len()).filter_map(|index| number(scorer, at, &found, index)).collect();
        for (index, word) in line.words.iter().enumerate().filter(|_| line.source == Source::Text) {
            let counts_next = line.words.get(index + 1).is_some_and(|next| question.has(next.stem));
            let is_none = index == 0 && slice(&line.text, &word.span).eq_ignore_ascii_case("no") && counts_next;
            // "Free shipping" is the price of shipping, and of nothing else.
            let is_free =
                lexicon::FREE.has(word.stem) && line.content().all(|it| it.stem == word.stem || question.has(it.stem));
            if is_none || (wants_money && is_free) {
                let zero = Candidate::new(at, word.span.clone(), Some(Value::Number(0.0)));
                let implied = if is_none { Vec::new() } else { vec![&lexicon::MONEY] };
                candidates.push(Candidate { implied, reads_on: true, prior: -0.06, ..zero });
            }
        }
        candidates
    })
}

fn number(scorer: &Scorer<'_>, at: usize, all: &[Quantity], index: usize) -> Option<Candidate> {
    let (reading, question, quantity) = (scorer.reading, scorer.question, &all[index]);
    let line = &reading.lines[at];
    let value = quantity.value / 10_f64.powi(question.power);
    let mut candidate = Candidate::new(at, quantity.span.clone(), Some(Value::Number(value)));
    candidate.reads_on = true;
    let (is_money, is_share) = (quantity.unit.is_some_and(Unit::is_money), quantity.unit.is_some_and(Unit::is_percent));
    let counts = question.counts();
    candidate.prior += match (question.unit, quantity.unit) {
        (Some(wanted), Some(given)) if wanted.agrees_with(given) => 0.06,
        (Some(_), Some(_)) => return None,
        (Some(_), None) => -0.12,
        (None, _) if counts && (is_money || is_share || quantity.value.fract() != 0.0) => return None,
        (None, Some(_)) if counts => -0.15,
        (None, _) if question.asks_for(&lexicon::MONEY) && !is_money => -0.12,
        (None, _) => 0.0,
    };
    let written = slice(&line.text, &quantity.span);
    let is_year = written.len() == 4 && (1500.0..2100.0).contains(&quantity.value) && quantity.unit.is_none();
    candidate.prior += match (is_year, question.says("year")) {
        (true, true) => 0.15,
        (true, false) if line.words.len() > 1 => -0.2,
        (false, true) if question.starts_with("year|what year|in what year|in which year|which year") => return None,
        _ => 0.0,
    };
    if quantity.spelt {
        candidate.prior -= if quantity.value == 1.0 { 0.25 } else { 0.05 };
    }
    // Prefer short lines: a label with its value is better evidence than a passing mention in a sentence.
    candidate.prior -= 0.01 * line.words.len().saturating_sub(6).min(10) as f32;
    if reading.places[at].is_header {
        candidate.prior -= 0.2;
    }
    let (ahead, behind) =
        (slice(&line.text, &(0..quantity.span.start)), slice(&line.text, &(quantity.span.end..line.text.len())));
    if ahead.ends_with('#') {
        candidate.prior += if question.says("number|id|rank") && !counts { 0.12 } else { -0.15 };
    }
    // In "Spam (4)" the label names the subject of the count, but not the things that are counted.
    let is_subject =
        |line: &Line| question.essential().any(|it| !lexicon::COUNTED.has(it.stem) && it.among(&line.words) > 0.0);
    let above = reading.neighbour(at, -1).map(|above| &reading.lines[above]);
    let is_badge =
        above.is_some_and(|above| is_subject(above) && line.control().is_some() && above.control() == line.control());
    if (is_badge || is_subject(line))
        && all.len() == 1
        && line.words.len() <= 5
        && matches!(behind, "" | ")")
        && quantity.unit.is_none()
    {
        candidate.implied.push(&lexicon::COUNTED);
    }
    for (symbols, class) in DIMENSIONS {
        candidate.implied.extend(quantity.unit.filter(|unit| unit.is_among(symbols)).map(|_| class));
    }
    candidate.implied.extend(is_money.then_some(&lexicon::MONEY));
    candidate.implied.extend(is_share.then_some(&lexicon::SHARE));
    candidate.implied.extend(is_year.then_some(&lexicon::YEAR));
    let is_part = |first: usize| matches!(all.get(first..first + 2), Some([part, whole]) if is_out_of(slice(&line.text, &(part.span.end..whole.span.start))));
    if index > 0 && is_part(index - 1) {
        candidate.implied.push(&lexicon::WHOLE);
        let is_wanted = question.mentions(&lexicon::WHOLE) || (counts && !question.mentions(&lexicon::PART));
        candidate.prior += if is_wanted { 0.0 } else { -0.25 };
    } else if is_part(index) {
        candidate.implied.push(&lexicon::PART);
        let is_scale = quantity.unit.is_none() && all.get(index + 1).is_some_and(|it| [5.0, 10.0].contains(&it.value));
        candidate.implied.extend(is_scale.then_some(&lexicon::RATING));
        candidate.prior +=
            if question.mentions(&lexicon::PART) && !question.mentions(&lexicon::WHOLE) { 0.2 } else { 0.0 };
    }
    if reading.around(line.node_at(quantity.span.start)).take(4).any(|node| node.role() == Role::Deletion) {
        candidate.implied.push(&lexicon::FORMER);
        candidate.prior -= if question.mentions(&lexicon::FORMER) { 0.0 } else { 0.2 };
    }
    // A link or button that is only a number is probably pagination.
    if line.control().is_some() && line.words.len() == 1 && reading.places[at].column.is_empty() {
        candidate.prior -= 0.04;
    }
    Some(candidate)
}

/// Whether this joins a part to its whole, as in "12 of 25".
fn is_out_of(gap: &str) -> bool {
    gap.split_whitespace().count() <= 3
        && gap
            .split_whitespace()
            .any(|word| matches!(word.to_lowercase().as_str(), "of" | "/" | "von" | "sur" | "de" | "di"))
}

pub(super) fn dates(scorer: &Scorer<'_>, kind: Kind) -> Vec<Candidate> {
    let has_subject =
        scorer.question.terms.iter().any(|it| it.part == Part::Name && !Scorer::is_topic(scorer.reading, it));
    gather(scorer, |at, line| {
        let prior = if line.source == Source::Prose { -0.04 } else { 0.0 };
        let candidate = |(span, value): (Range<usize>, _)| {
            let is_bare = inline(line, at, &span, false).iter().flat_map(|label| label.words).all(|word| word.stop);
            let implied = has_subject && is_bare && line.source == Source::Text;
            Candidate {
                prior,
                implied: Vec::from_iter(implied.then_some(&lexicon::DATED)),
                ..Candidate::new(at, span, value)
            }
        };
        dates_in(scorer.reading, line, kind).into_iter().map(candidate).collect()
    })
}

/// The dates that a line shows. Markup fills in what "3 days ago" or "May 4" leaves out.
pub(super) fn dates_in(reading: &Reading<'_>, line: &Line, kind: Kind) -> Vec<(Range<usize>, Option<Value>)> {
    let written = moments(&line.text, reading.locale);
    let mut found: Vec<_> = written.iter().map(|moment| (moment.span.clone(), date_value(moment, kind))).collect();
    for run in &line.runs {
        let is_relative = || slice(&line.text, &run.span).ends_with(" ago");
        let stamp = |node: Node<'_>| {
            let stamp = node.attribute("datetime").or_else(|| node.attribute("title").filter(|_| is_relative()))?;
            date_value(moments(stamp, reading.locale).first()?, kind)
        };
        let Some(marked) = reading.around(run.node).take(3).find_map(stamp) else { continue };
        match found.iter_mut().find(|(span, _)| span.start < run.span.end && run.span.start < span.end) {
            // Keep the date as displayed, which is in the reader's time zone. A UTC timestamp may fall on another day.
            Some((_, Some(_))) if kind == Kind::Date => {}
            Some((_, value)) => *value = Some(marked),
            None => found.push((run.span.clone(), Some(marked))),
        }
    }
    found
}

pub(super) fn date_value(moment: &Moment, kind: Kind) -> Option<Value> {
    if kind == Kind::Date { moment.day.clone().map(Value::Date) } else { moment.datetime().map(Value::Datetime) }
}

pub(super) fn lengths_of_time(scorer: &Scorer<'_>, unit: TimeUnit) -> Vec<Candidate> {
    let wants_age = scorer.question.mentions(&lexicon::AGE);
    gather(scorer, |at, line| {
        let candidate = |(seconds, span): (Option<f64>, Range<usize>)| {
            let is_age = slice(&line.text, &(span.end..line.text.len())).trim_start().starts_with("ago");
            let value = seconds.map(|seconds| Value::Duration((seconds / unit.seconds() * 1e6).round() / 1e6));
            let implied = if is_age { vec![&lexicon::AGE] } else { Vec::new() };
            (wants_age || !is_age).then(|| Candidate { reads_on: true, implied, ..Candidate::new(at, span, value) })
        };
        durations(&line.text, scorer.reading.locale).into_iter().filter_map(candidate).collect()
    })
}
