//! The rows that "second", "cheapest" or "most viewed" picks.

use std::{collections::BTreeMap, ops::Range};

use super::{
    labels::inline,
    lexicon,
    question::Question,
    reading::Reading,
    records::{List, Row},
    series::Origin,
    term::Term,
    times::dates_in,
    words::Word,
};
use crate::{
    ask::{answer::Value, field::Kind},
    notation::{Quantity, Unit, durations, quantities},
};

const MAX_COMPARED_LISTS: usize = 60;
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth";

/// Which row of a list is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Selection {
    Nth(usize),
    Last,
    Least(Measure),
    Greatest(Measure),
}

/// What a superlative compares, as far as the word itself tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    Price,
    Date,
    Duration,
    Named,
}

impl Selection {
    pub(super) fn parse(word: &str, next: &str) -> Option<Self> {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)?.parse().ok());
        let place = ORDINALS.split(' ').position(|it| it == word).or(digits.and_then(|it: usize| it.checked_sub(1)));
        Some(match (word, next) {
            ("top", "of") => return None,
            ("top" | "topmost", _) => Self::Nth(0),
            ("last" | "final" | "bottom", _) => Self::Last,
            ("cheapest" | "cheaper", _) | ("least" | "less", "expensive") => Self::Least(Measure::Price),
            ("dearest" | "priciest", _) | ("most" | "more", "expensive") => Self::Greatest(Measure::Price),
            ("earliest" | "oldest" | "soonest" | "older" | "earlier", _) => Self::Least(Measure::Date),
            ("latest" | "newest" | "newer" | "youngest", _) | ("most", "recent" | "recently") => {
                Self::Greatest(Measure::Date)
            }
            ("least", "recent" | "recently") => Self::Least(Measure::Date),
            ("shortest" | "fastest" | "quickest", _) => Self::Least(Measure::Duration),
            ("longest" | "slowest", _) => Self::Greatest(Measure::Duration),
            (
                "lowest" | "smallest" | "least" | "fewest" | "worst" | "lightest" | "smaller" | "coldest" | "weakest",
                _,
            ) => Self::Least(Measure::Named),
            (
                "highest" | "largest" | "biggest" | "most" | "greatest" | "best" | "heaviest" | "larger" | "warmest"
                | "hottest" | "strongest",
                _,
            ) => Self::Greatest(Measure::Named),
            _ => Self::Nth(place?),
        })
    }
}

/// For each line, how surely it is in the row that the question picks, from 0 to 1.
pub(super) fn picked(reading: &Reading<'_>, question: &Question) -> Vec<f32> {
    let mut picked = vec![0.0_f32; reading.lines.len()];
    let Some(selection) = question.selection else { return picked };
    let is_titled = |list: &List| {
        let names = |term: &Term| reading.titles(list.start).any(|(at, _)| term.among(&reading.lines[at].words) > 0.0);
        question.essential().any(|term| !term.measures && names(term))
    };
    let lists = reading.lists().filter(|list| list.rows.len() > 1).map(|list| (list, is_titled(list)));
    let lists = lists.filter(|(list, is_titled)| list.origin == Origin::RowFinder || *is_titled);
    let (titled, others): (Vec<_>, Vec<_>) = lists.partition(|(_, is_titled)| *is_titled);
    let has_titled = !titled.is_empty();
    for (rank, (list, is_titled)) in titled.into_iter().chain(others).enumerate() {
        let weight = match (is_titled, list.origin) {
            (true, Origin::Siblings) => 0.8,
            (true, _) => 1.0,
            (false, _) => (0.45 + 0.55 * list.standing) * if has_titled { 0.8 } else { 1.0 },
        };
        let weighed = |(row, suits): (usize, f32)| (row, suits * if has_titled && !is_titled { 0.8 } else { 1.0 });
        let found = match selection {
            Selection::Nth(index) => Some((index, weight)),
            Selection::Last => Some((list.rows.len() - 1, weight)),
            _ if rank >= MAX_COMPARED_LISTS => None,
            Selection::Least(measure) => extreme(reading, question, list, measure, -1.0).map(weighed),
            Selection::Greatest(measure) => extreme(reading, question, list, measure, 1.0).map(weighed),
        };
        let Some((row, sureness)) = found.and_then(|(row, it)| Some((list.rows.get(row)?, it))) else { continue };
        row.lines().for_each(|at| picked[at] = picked[at].max(sureness));
    }
    picked
}

/// The one row with the greatest value, times `sign`, in the column that suits the question best.
fn extreme(
    reading: &Reading<'_>,
    question: &Question,
    list: &List,
    measure: Measure,
    sign: f64,
) -> Option<(usize, f32)> {
    let mut columns: BTreeMap<usize, Vec<(f32, f64, usize)>> = BTreeMap::new();
    // "Which of these is cheapest?" compares only the rows that are options.
    let has = |row: &Row, word: &Word| {
        row.lines().take(40).any(|at| reading.lines[at].words.iter().any(|it| it.stem == word.stem))
    };
    let is_option =
        |(_, row): &(usize, &Row)| question.options.iter().any(|words| words.iter().all(|word| has(row, word)));
    let mut rows: Vec<_> = list.rows.iter().enumerate().filter(is_option).collect();
    if rows.len() < 2 {
        rows = list.rows.iter().enumerate().collect();
    }
    for (index, row) in rows.iter().copied() {
        let figures = row.lines().take(40).filter(|at| reading.lines[*at].text.contains(char::is_numeric)).count();
        let in_line = |at: usize| {
            let column = reading.places[at].column.start;
            values(reading, question, at, measure, figures == 1)
                .into_iter()
                .map(move |(suits, value)| (column, suits, value))
        };
        let best = row.lines().take(40).flat_map(in_line).reduce(|best, it| if it.1 > best.1 { it } else { best });
        if let Some((column, suits, value)) = best.filter(|(_, suits, _)| *suits > 0.0) {
            columns.entry(column).or_default().push((suits, sign * value, index));
        }
    }
    let mut column = columns.into_values().max_by_key(Vec::len).filter(|it| it.len() * 2 > rows.len())?;
    column.sort_by(|a, b| b.1.total_cmp(&a.1));
    let [(suits, first, row), (_, second, _), ..] = column[..] else { return None };
    (first > second).then_some((row, suits.min(1.0)))
}

/// The comparable values of a line, each with how well it suits the question.
fn values(
    reading: &Reading<'_>,
    question: &Question,
    at: usize,
    measure: Measure,
    is_only_figure: bool,
) -> Vec<(f32, f64)> {
    let line = &reading.lines[at];
    let measures = || question.terms.iter().filter(|term| term.measures);
    let near = |term: &Term, word: &Word| Some(term.affinity(word.stem)).filter(|it| *it >= 0.5);
    let named =
        |words: &[Word]| measures().flat_map(|term| words.iter().filter_map(|it| near(term, it))).fold(0.0, f32::max);
    let headers = reading.places[at].column.clone().map(|header| &reading.lines[header]);
    let headed = headers.map(|it| named(&it.words).max(named(&it.name_words))).fold(0.0, f32::max);
    match measure {
        Measure::Date => {
            let digits =
                |text: &str| format!("{:0<14.14}", text.replace(|it: char| !it.is_ascii_digit(), "")).parse().ok();
            let moment = |(_, value)| match value {
                Some(Value::Date(text) | Value::Datetime(text)) => Some((0.9 + headed, digits(&text)?)),
                _ => None,
            };
            let found = [Kind::Datetime, Kind::Date].into_iter().flat_map(|kind| dates_in(reading, line, kind));
            // An age counts back from now, so it is comparable only with other ages.
            let is_age =
                |span: &Range<usize>| line.text.get(span.end..).is_some_and(|it| it.trim_start().starts_with("ago"));
            let ages = durations(&line.text, reading.locale).into_iter().filter(|(_, span)| is_age(span));
            let dated: Vec<_> = found.filter_map(moment).collect();
            if dated.is_empty() { ages.filter_map(|(seconds, _)| Some((0.85, -seconds?))).collect() } else { dated }
        }
        Measure::Duration => {
            let found = durations(&line.text, reading.locale).into_iter();
            found
                .filter_map(|(seconds, span)| Some((0.9, seconds.or_else(|| reading.running_time(at, &span))?)))
                .collect()
        }
        Measure::Price | Measure::Named => {
            let wants_money = measure == Measure::Price || measures().any(|term| lexicon::MONEY.has(term.stem));
            let suits = |quantity: Quantity| {
                let labels = inline(line, at, &quantity.span, true);
                let labelled = labels.iter().map(|label| label.strength * named(label.words)).fold(headed, f32::max);
                let hints = reading.hints_at(at, quantity.span.start);
                let hinted = measures().map(|term| 0.8 * term.best(hints.iter().copied())).fold(0.0, f32::max);
                let is_price = wants_money && quantity.unit.is_some_and(Unit::is_money);
                let bytes = quantity.unit.and_then(Unit::bytes);
                let is_size = bytes.is_some() && question.says("largest|biggest|smallest|larger|smaller");
                // The largest order is the dearest, unless a column says what else it is.
                let is_sum = quantity.unit.is_some_and(Unit::is_money) && question.says("largest|biggest|smallest");
                (
                    labelled.max(hinted).max(0.7 * f32::from(is_sum)) + 0.9 * f32::from(is_price || is_size),
                    quantity.value * bytes.unwrap_or(1.0),
                )
            };
            let mut found: Vec<(f32, f64)> = quantities(&line.text, reading.locale).into_iter().map(suits).collect();
            // "The most used device" goes by the only figure that each row has.
            if let ([(suits, _)], Measure::Named, true) = (&mut found[..], measure, is_only_figure) {
                *suits = suits.max(0.5);
            }
            found
        }
    }
}
