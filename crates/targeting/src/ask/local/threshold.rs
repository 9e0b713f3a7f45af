//! "Is the total over $50?" and "Is A cheaper than B?": questions for numbers, and a comparison of their answers.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::{evidence::answer, reading::Reading, words::slice};
use crate::ask::{
    answer::{Answer, Value},
    field::{Field, Kind},
};
use crate::notation::{Locale, durations, quantities};

const COMPARISONS: [(&str, &[Ordering]); 4] = [
    ("at least|no less than|no fewer than", &[Greater, Equal]),
    ("at most|no more than", &[Less, Equal]),
    ("more than|greater than|higher than|larger than|longer than|over|above|exceed", &[Greater]),
    ("less than|fewer than|lower than|smaller than|shorter than|under|below", &[Less]),
];
/// The words that compare two things, each with what it measures if it tells.
const COMPARATIVES: [(&str, &str, &[Ordering]); 7] = [
    ("more expensive", "price", &[Greater]),
    ("less expensive", "price", &[Less]),
    ("cheaper", "price", &[Less]),
    ("more", "", &[Greater]),
    ("a higher", "", &[Greater]),
    ("fewer", "", &[Less]),
    ("a lower", "", &[Less]),
];

pub(super) struct Threshold {
    /// The question for the number that is compared.
    pub measured: Field,
    pub limit: Limit,
    pub holds: &'static [Ordering],
}

pub(super) enum Limit {
    Given(f64),
    /// The question for the other thing's number.
    Measured(Field),
}

impl Threshold {
    /// The comparison in a yes-or-no question, unless it only quotes the page.
    pub(super) fn take(field: &Field, reading: &Reading<'_>) -> Option<Self> {
        let text = Some(field.question()).filter(|_| field.kind == Kind::Bool)?.trim_end_matches(['?', ' ']);
        Self::with_number(text, reading).or_else(|| Self::of_two(text))
    }

    fn with_number(text: &str, reading: &Reading<'_>) -> Option<Self> {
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
            let seconds =
                durations(&format!("{}{after}", quantity.value), Locale::default()).first().and_then(|it| it.0);
            if let Some(seconds) = seconds.filter(|_| quoted.starts_with("longer") || quoted.starts_with("shorter")) {
                let measured = Field::new("", Kind::Duration, format!("Duration of {}", bare(subject)));
                return Some(Self { measured, limit: Limit::Given(seconds), holds });
            }
            let sign: String = slice(text, &quantity.span).chars().filter(|it| "$€£¥".contains(*it)).collect();
            // Some row is over a limit if the highest is.
            let extreme = if holds.contains(&Greater) { "highest" } else { "lowest" };
            let owner = subject
                .strip_suffix(" have")
                .map(|it| (it, after))
                .or(subject.strip_suffix(" cost").map(|it| (it, "price")));
            let asked = match (subject.split_once(" any "), owner) {
                (Some((_, rows)), _) => format!("{extreme} {sign}{after} {rows}"),
                (None, Some((owner, measure))) => format!("{} {sign} of {}", measure.trim(), bare(owner)),
                (None, None) => format!("{subject} {sign}{after}"),
            };
            Some(Self { measured: Field::new("", Kind::Number, asked), limit: Limit::Given(quantity.value), holds })
        })
    }

    fn of_two(text: &str) -> Option<Self> {
        let (ours, theirs) = text.split_once(" than ")?;
        COMPARATIVES.iter().find_map(|(words, implied, holds)| {
            let (subject, measure) = ours.split_once(&format!(" {words}"))?;
            // "More viscous" names no number.
            let measure = Some(measure).filter(|_| !implied.is_empty() || subject.ends_with(" have"))?;
            let measure = Some(format!("{implied}{measure}").trim().to_owned()).filter(|it| !it.is_empty())?;
            let of = |thing: &str| Field::new("", Kind::Number, format!("{measure} of {thing}"));
            let subject = bare(subject.strip_suffix(" have").unwrap_or(subject));
            Some(Self { measured: of(subject), limit: Limit::Measured(of(theirs)), holds })
        })
    }
}

/// The subject without the verb that opens its question.
fn bare(subject: &str) -> &str {
    subject.split_once(' ').map_or(subject, |(_, rest)| rest)
}

/// Whether the order of the two numbers is one of those that hold. The limit has no evidence if the question gives it.
pub(super) fn compare(measured: Answer, limit: Answer, holds: &[Ordering]) -> Option<Answer> {
    let number = |it: &Answer| match it.value {
        Some(Value::Number(number) | Value::Duration(number)) => Some(number),
        _ => None,
    };
    let order = number(&measured)?.partial_cmp(&number(&limit)?)?;
    let confidence = measured.confidence?.min(limit.confidence.unwrap_or(1.0));
    // Both questions may have found the same place, which compares nothing.
    let evidence = [measured.evidence, limit.evidence];
    let evidence =
        (evidence[0] != evidence[1]).then(|| evidence.into_iter().flatten().collect::<Vec<_>>().join(" | "))?;
    Some(answer(Some(Value::Bool(holds.contains(&order))), confidence as f32, evidence))
}
