//! "Is the total over $50?": a number question, and a comparison with its answer.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::{evidence::answer, reading::Reading, words::slice};
use crate::ask::{
    answer::{Answer, Value},
    field::{Field, Kind},
};
use crate::notation::{Locale, quantities};

const COMPARISONS: [(&str, &[Ordering]); 4] = [
    ("at least|no less than|no fewer than", &[Greater, Equal]),
    ("at most|no more than", &[Less, Equal]),
    ("more than|greater than|higher than|larger than|over|above|exceed", &[Greater]),
    ("less than|fewer than|lower than|smaller than|under|below", &[Less]),
];

pub(super) struct Threshold {
    limit: f64,
    holds: &'static [Ordering],
}

impl Threshold {
    /// The number question inside a yes-or-no one, if it compares with a number in words that the page lacks.
    pub(super) fn take(field: &Field, reading: &Reading<'_>) -> Option<(Field, Self)> {
        let text = Some(field.question()).filter(|_| field.kind == Kind::Bool)?;
        quantities(text, Locale::default()).into_iter().find_map(|quantity| {
            let (before, after) =
                (slice(text, &(0..quantity.span.start)), slice(text, &(quantity.span.end..text.len())));
            let (subject, holds) = COMPARISONS.iter().find_map(|(phrases, holds)| {
                let ends_in = |phrase| before.trim_end().strip_suffix(phrase)?.strip_suffix(' ');
                Some((phrases.split('|').find_map(ends_in)?, *holds))
            })?;
            // "Are orders over $50 shipped free?" quotes the page, and asks about something else.
            let quoted = slice(text, &(subject.len() + 1..quantity.span.end));
            if reading.lines.iter().any(|line| line.text.contains(quoted)) {
                return None;
            }
            let sign: String = slice(text, &quantity.span).chars().filter(|it| "$€£¥".contains(*it)).collect();
            // Some row is over a limit if the highest is.
            let extreme = if holds.contains(&Greater) { "highest" } else { "lowest" };
            let asked = match subject.split_once(" any ") {
                Some((_, rows)) => format!("{extreme} {sign}{} {rows}", after.trim_end_matches('?')),
                None => format!("{subject} {sign}{after}"),
            };
            let number = Field::new("", Kind::Number, asked);
            Some((number, Self { limit: quantity.value, holds }))
        })
    }

    pub(super) fn apply(&self, number: Answer) -> Option<Answer> {
        let Value::Number(value) = number.value? else { return None };
        let holds = self.holds.contains(&value.partial_cmp(&self.limit)?);
        Some(answer(Some(Value::Bool(holds)), number.confidence? as f32, number.evidence?))
    }
}
