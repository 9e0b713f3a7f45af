//! From scored candidates to one answer, or to none.

use std::ops::Range;

use super::{
    lines::{Line, Source},
    question::Selection,
    reading::Reading,
    scoring::{Candidate, Fit, Scorer},
    words::slice,
};
use crate::ask::answer::{Answer, Value};

/// A different value that scores within this of the best leaves the question open.
const MARGIN: f32 = 0.035;
/// Values that score within this of the best are the series that "first" or "cheapest" picks from.
const SERIES: f32 = 0.07;
const EVIDENCE_BYTES: usize = 120;

pub(super) type Scored = (Candidate, Fit);

/// The candidates that have the question's names near them, best first.
pub(super) fn rank(scorer: &Scorer<'_>, candidates: Vec<Candidate>) -> Vec<Scored> {
    let scored = candidates.into_iter().map(|candidate| (scorer.fit(&candidate), candidate));
    let mut ranked: Vec<Scored> = scored.filter(|(fit, _)| fit.names_found).map(|(fit, it)| (it, fit)).collect();
    ranked.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    ranked
}

/// The best value, if it scores `enough` and clearly beats every other value. `None` if nothing scores enough.
pub(super) fn decide(scorer: &Scorer<'_>, ranked: &[Scored], enough: f32) -> Option<Answer> {
    let best = ranked.first().filter(|(_, fit)| fit.score >= enough)?;
    let series = ranked.iter().take_while(|(_, fit)| fit.score >= best.1.score - SERIES);
    let (chosen, lead) = match scorer.question.selection {
        Some(selection) => (select(selection, series.collect()).filter(|(_, fit)| fit.score >= enough), MARGIN),
        None => {
            let rival = ranked.iter().find(|(other, _)| !agree(other, &best.0));
            let lead = best.1.score - rival.map_or(0.0, |(_, fit)| fit.score);
            (Some(best).filter(|_| lead >= MARGIN), lead)
        }
    };
    let Some((candidate, fit)) = chosen else { return Some(Answer::default()) };
    let confidence = 0.3 + 0.5 * fit.coverage + lead.min(0.18);
    Some(answer(candidate.value.clone(), confidence, evidence(scorer.reading, candidate, fit)))
}

pub(super) fn answer(value: Option<Value>, confidence: f32, evidence: String) -> Answer {
    let rounded = |share: f32| (f64::from(share) * 100.0).round() / 100.0;
    let confidence = confidence.clamp(0.5, 0.98);
    let mut answer = Answer { evidence: Some(evidence).filter(|it| !it.is_empty()), ..Answer::default() };
    match value {
        Some(Value::Bool(yes)) => answer.probability = Some(rounded(if yes { confidence } else { 1.0 - confidence })),
        Some(_) => answer.confidence = Some(rounded(confidence)),
        None => {}
    }
    Answer { value, ..answer }
}

/// Whether two candidates give the same answer. A text and an overlapping part of it count as the same.
fn agree(a: &Candidate, b: &Candidate) -> bool {
    match (&a.value, &b.value) {
        (Some(Value::Text(first)), Some(Value::Text(second))) => {
            let overlap = a.line == b.line && a.span.start < b.span.end && b.span.start < a.span.end;
            overlap || first.to_lowercase() == second.to_lowercase()
        }
        (first, second) => first == second,
    }
}

fn select(selection: Selection, mut series: Vec<&Scored>) -> Option<&Scored> {
    let compare = |a: &&Scored, b: &&Scored| match (&a.0.value, &b.0.value) {
        (Some(Value::Number(a) | Value::Duration(a)), Some(Value::Number(b) | Value::Duration(b))) => a.partial_cmp(b),
        (Some(Value::Date(a) | Value::Datetime(a)), Some(Value::Date(b) | Value::Datetime(b))) => Some(a.cmp(b)),
        _ => None,
    };
    // The sort is stable, so each line keeps its best candidate.
    series.sort_by_key(|(candidate, _)| candidate.line);
    series.dedup_by_key(|(candidate, _)| candidate.line);
    let wanted = match selection {
        Selection::Nth(index) => return series.get(index).copied(),
        Selection::Last => return series.last().copied(),
        Selection::Least => std::cmp::Ordering::Less,
        Selection::Greatest => std::cmp::Ordering::Greater,
    };
    let first = *series.first()?;
    series.into_iter().try_fold(first, |best, it| Some(if compare(&it, &best)? == wanted { it } else { best }))
}

/// The lines that the answer rests on, in the page's order.
pub(super) fn evidence(reading: &Reading<'_>, candidate: &Candidate, fit: &Fit) -> String {
    let mut lines: Vec<usize> = fit.support.iter().copied().take(3).chain([candidate.line]).collect();
    lines.sort_unstable();
    let quoted =
        |at: usize| quote(&reading.lines[at], if at == candidate.line { candidate.span.clone() } else { 0..0 });
    lines.into_iter().map(quoted).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" | ")
}

/// The line's words around a span.
pub(super) fn quote(line: &Line, span: Range<usize>) -> String {
    let text = &line.text;
    let start = text.floor_char_boundary(span.start.saturating_sub(EVIDENCE_BYTES));
    let end = text.ceil_char_boundary(span.end.min(span.start + EVIDENCE_BYTES) + EVIDENCE_BYTES);
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    let shown = format!("{}{}{}", mark(start > 0), slice(text, &(start..end)), mark(end < text.len()));
    match line.source {
        Source::Field if !line.name.is_empty() && !shown.is_empty() => format!("{} | {shown}", line.name),
        Source::Field if shown.is_empty() => line.name.clone(),
        _ => shown,
    }
}
