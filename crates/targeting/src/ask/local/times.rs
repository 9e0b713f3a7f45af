//! The dates and durations of a page, as candidates.

use std::{collections::BTreeSet, ops::Range};

use tabwire_snapshot::Node;

use super::{
    amounts::gather,
    candidate::Candidate,
    facts,
    features::Feature,
    labels::inline,
    lexicon,
    lines::{Line, Source},
    reading::Reading,
    scoring::Scorer,
    term::Part,
    words::slice,
};
use crate::ask::{answer::Value, field::Kind};
use crate::notation::{Moment, TimeUnit, durations, moments};

pub(super) fn dates(scorer: &Scorer<'_>, kind: Kind) -> Vec<Candidate> {
    let has_subject =
        scorer.question.terms.iter().any(|it| it.part == Part::Name && !Scorer::is_topic(scorer.reading, it));
    let (question, published) = (scorer.question, facts::date(scorer.reading, kind, false).and_then(|it| it.value));
    let is_of_page = question.mentions(&lexicon::DATED) || question.mentions(&lexicon::WORK);
    let written = scorer.reading.lines.iter().flat_map(|line| moments(&line.text, scorer.reading.locale));
    let days: BTreeSet<String> = written.filter_map(|moment| moment.day).collect();
    let mut found = gather(scorer, |at, line| {
        let prior = if line.source == Source::Prose { -0.04 } else { 0.0 };
        let candidate = |(span, value): (Range<usize>, Option<Value>)| {
            let is_bare = inline(line, at, &span, false).iter().flat_map(|label| label.words).all(|word| word.stop);
            let implied = has_subject && is_bare && line.source == Source::Text;
            let inferred =
                value.is_none().then(|| with_year(scorer.reading, slice(&line.text, &span), &days)).flatten();
            let is_inferred = kind == Kind::Date && inferred.is_some();
            let mut candidate =
                Candidate { prior, ..Candidate::new(at, span, if is_inferred { inferred } else { value }) };
            candidate.mark(Feature::YearInferred, is_inferred);
            candidate.mark(Feature::BareDate, is_bare).implied.extend(implied.then_some(&lexicon::DATED));
            candidate
        };
        dates_in(scorer.reading, line, kind).into_iter().map(candidate).collect()
    });
    for candidate in found.iter_mut().filter(|it| published.is_some() && it.value == published && !is_of_page) {
        candidate.weigh(Feature::Dateline, true, if question.says("will|next") { -0.3 } else { -0.05 });
    }
    found
}

/// "May 4" in the year of the page's whole dates, if they are all within two months of it.
fn with_year(reading: &Reading<'_>, text: &str, days: &BTreeSet<String>) -> Option<Value> {
    let (first, last) = days.first().zip(days.last())?;
    let year = first.get(..4).filter(|year| last.starts_with(year))?;
    let day = moments(&format!("{text} {year}"), reading.locale).into_iter().next()?.day?;
    let month = |day: &str| day.get(5..7).and_then(|it| it.parse::<u8>().ok());
    let is_near = |other: &str| month(other).zip(month(&day)).is_some_and(|(a, b)| a.abs_diff(b) <= 2);
    (is_near(first) && is_near(last)).then(|| Value::Date(day.clone()))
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
    let (reading, wants_age) = (scorer.reading, scorer.question.mentions(&lexicon::AGE));
    gather(scorer, |at, line| {
        let dates = moments(&line.text, reading.locale);
        let candidate = |(seconds, span): (Option<f64>, Range<usize>)| {
            let is_age = slice(&line.text, &(span.end..line.text.len())).trim_start().starts_with("ago");
            let played = reading.running_time(at, &span).filter(|_| seconds.is_none() && line.source == Source::Text);
            let value = seconds.or(played).map(|it| Value::Duration((it / unit.seconds() * 1e6).round() / 1e6));
            let mut candidate = Candidate { reads_on: true, ..Candidate::new(at, span.clone(), value) };
            // In "3:10 / 18:45", the second is the length.
            let is_position = slice(&line.text, &(span.end..line.text.len())).trim_start().starts_with('/');
            candidate.mark(Feature::RunningTime, played.is_some()).weigh(Feature::PartOfWhole, is_position, -0.2);
            candidate.implied.extend(is_age.then_some(&lexicon::AGE));
            candidate.implied.extend(played.map(|_| &lexicon::MEDIA));
            let is_clock = dates.iter().any(|it| it.span.contains(&span.start));
            (!is_clock && (wants_age || !is_age)).then_some(candidate)
        };
        durations(&line.text, scorer.reading.locale).into_iter().filter_map(candidate).collect()
    })
}
