//! An answer, with the page's words that it rests on.

use std::ops::Range;

use super::{
    candidate::Candidate,
    lines::{Line, Source},
    reading::Reading,
    scoring::Fit,
    words::slice,
};
use crate::ask::answer::{Answer, Value};

const EVIDENCE_BYTES: usize = 120;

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
