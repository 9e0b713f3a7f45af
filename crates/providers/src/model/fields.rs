//! What every hosted answerer does with a page question: fit the page in, and check the values that come back.

use serde_json::Value as Json;
use tabwire_targeting::{
    ask::{AskError, Field, Kind, Page, Value},
    hosted::fit_tokens,
};

/// Kept free for the service's own framing of a request.
const MARGIN_TOKENS: usize = 256;
const MIN_PAGE_TOKENS: usize = 200;
/// Longer than any label with its value, or any sentence.
pub(crate) const MAX_EVIDENCE_CHARS: usize = 500;

/// As much of the page as fits in `limit` tokens beside the `taken` ones, and whether that is less than all of it.
pub(crate) fn page_within(page: &Page, limit: usize, taken: usize) -> Result<(&str, bool), AskError> {
    let room = limit.saturating_sub(taken + MARGIN_TOKENS);
    if room < MIN_PAGE_TOKENS {
        return Err(AskError::Failed("the fields leave no room for the page in the model's input limit".to_owned()));
    }
    let text = fit_tokens(page.text(), room);
    Ok((text, text.len() < page.text().len()))
}

/// The field's question, with the unit that its answer is to be counted in.
pub(crate) fn question(field: &Field) -> String {
    match (field.kind, &field.unit) {
        (Kind::Duration, _) => format!("{} (in {})", field.question(), field.time_unit().as_str()),
        (_, Some(unit)) => format!("{} (in {unit})", field.question()),
        _ => field.question().to_owned(),
    }
}

/// A model's value, if it is one of the field's type.
pub(crate) fn typed(field: &Field, value: &Json) -> Option<Value> {
    match field.kind {
        Kind::Bool => value.as_bool().map(Value::Bool),
        Kind::Choice => field.options.iter().find(|option| value == option.as_str()).cloned().map(Value::Choice),
        Kind::Text => value.as_str().filter(|text| !text.trim().is_empty()).map(|text| Value::Text(text.to_owned())),
        Kind::Number => value.as_f64().map(Value::Number),
        Kind::Duration => value.as_f64().map(Value::Duration),
        Kind::Date => value.as_str().filter(|text| is_date(text)).map(|text| Value::Date(text.to_owned())),
        Kind::Datetime => datetime(value.as_str()?).map(Value::Datetime),
        _ => None,
    }
}

/// The numbers of `text`, if it is groups of so many digits with `separator` between them.
fn numbers<const N: usize>(text: &str, separator: char, digits: [usize; N]) -> Option<[u32; N]> {
    let groups: [&str; N] = text.split(separator).collect::<Vec<_>>().try_into().ok()?;
    let fits = |(group, count): (&&str, usize)| group.len() == count && group.bytes().all(|it| it.is_ascii_digit());
    groups.iter().zip(digits).all(fits).then(|| groups.map(|group| group.parse().unwrap_or_default()))
}

fn is_date(text: &str) -> bool {
    let Some([year, month, day]) = numbers(text, '-', [4, 2, 2]) else { return false };
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}

/// An ISO 8601 date and time in the one spelling that results have.
fn datetime(text: &str) -> Option<String> {
    let (date, rest) = text.split_once(['T', ' '])?;
    let (time, zone) = rest.split_at(rest.find(['Z', '+', '-']).unwrap_or(rest.len()));
    let time = time.split_once('.').map_or(time, |(whole, _)| whole);
    let without_seconds = || numbers(time, ':', [2, 2]).map(|[hour, minute]| [hour, minute, 0]);
    let [hour, minute, second] = numbers(time, ':', [2, 2, 2]).or_else(without_seconds)?;
    let is_offset = zone.strip_prefix(['+', '-']).and_then(|offset| numbers(offset, ':', [2, 2])).is_some();
    let is_valid = is_date(date) && hour < 24 && minute < 60 && second < 60 && (is_offset || matches!(zone, "" | "Z"));
    is_valid.then(|| format!("{date}T{hour:02}:{minute:02}:{second:02}{zone}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_days_and_times_pass() {
        assert_eq!(["2024-02-29", "2000-02-29", "2026-12-31"].map(is_date), [true; 3]);
        assert_eq!(["2026-02-29", "1900-02-29", "2026-13-01", "2026-1-01", "+026-01-01", "é"].map(is_date), [false; 6]);
        assert_eq!(datetime("2026-03-01 09:30").unwrap(), "2026-03-01T09:30:00");
        assert_eq!(datetime("2026-03-01T09:30:05.250-05:00").unwrap(), "2026-03-01T09:30:05-05:00");
        for text in ["2026-03-01", "2026-03-01T24:00", "2026-03-01T09:30 pm", "2026-03-01T09:30Zé"] {
            assert_eq!(datetime(text), None, "{text}");
        }
    }
}
