//! Finds the row that a superlative means, as in "the cheapest" or "the post with the most comments".

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{
    counting::{Extreme, Measure},
    description::{Part, Target},
    evidence::Survey,
    matcher::Matcher,
};
use crate::{
    notation::{Locale, durations, moments, quantities, times_of_day},
    target::{
        candidate::Candidate,
        scene::{PlaceKind, RowId, Scene},
    },
    words::{is_in, tokens},
};

/// A longer text is prose, whose numbers are no values of a record.
const MAX_VALUE_CHARS: usize = 90;
/// How many values of one text are told apart.
const MAX_VALUES: usize = 4;
const MAX_LISTS: usize = 12;
const SECONDS_A_DAY: f64 = 86_400.0;

/// The values of one kind that a line of a template has put into the rows of a list.
#[derive(Default)]
struct Column {
    /// By the row's place.
    values: BTreeMap<usize, f64>,
    /// The line of the template.
    slot: u64,
    /// How well its header or its own words match the words beside the superlative.
    named: f32,
}

/// Credits the superlative to the candidates in the row that wins, and marks those in the other rows. Returns whether
/// any list had values to compare.
pub(super) fn compare(
    survey: &mut Survey,
    candidates: &[Candidate],
    scene: &Scene,
    target: &Target,
    matcher: &mut Matcher<'_>,
) -> bool {
    let Some((words, extreme)) = target.extreme() else { return false };
    let beside = |at: &usize| (words.start.saturating_sub(1)..words.end + 3).contains(at) && *at != words.start;
    let is_word = |at: &usize| target.terms.get(*at).is_some_and(|term| term.part == Part::Content);
    let attribute: Vec<usize> = (0..target.terms.len()).filter(beside).filter(is_word).collect();
    let others: Vec<usize> = (0..target.terms.len()).filter(is_word).filter(|at| !words.contains(at)).collect();

    let (mut winners_of_any, mut has_compared) = (Vec::new(), false);
    // The lists come best first.
    for list in (0..scene.lists.all.len()).filter(|at| scene.lists.all[*at].rows > 1).take(MAX_LISTS) {
        let row_of = |it: &Candidate| scene.records_around(it.facts.at).find(|row| row.list == list);
        let members: Vec<(usize, RowId)> =
            candidates.iter().enumerate().filter_map(|(at, it)| Some((at, row_of(it)?))).collect();
        if members.is_empty() {
            continue;
        }
        let Some(columns) = columns_asked(scene, list, extreme, &attribute, matcher) else { continue };
        has_compared = true;
        // "The cheapest direct flight" compares only the rows that say "direct".
        let mut fits: HashMap<usize, f32> = HashMap::default();
        for (_, row) in &members {
            fits.insert(row.index, others.iter().filter(|term| survey.rows.of(*row)[**term] > 0.9).count() as f32);
        }
        let best_fit = fits.values().copied().fold(0.0, f32::max);
        let is_narrowed = fits.values().filter(|fit| **fit == best_fit).count() > 1;
        let takes_part = |row: usize| !is_narrowed || fits.get(&row).is_none_or(|fit| *fit == best_fit);
        let mut winners = columns.iter().map(|column| winner(column, extreme, takes_part));
        let first = winners.next().flatten();
        let won = first.filter(|_| winners.all(|other| other == first));
        let named = columns.first().map_or(0.0, |column| column.named);
        for (at, row) in members {
            let Some(evidence) = survey.candidates.get_mut(at) else { continue };
            if won == Some(row.index) {
                winners_of_any.push((at, columns.first().and_then(|it| Some((it.slot, *it.values.get(&row.index)?)))));
                words.clone().chain(target.position().map(|(at, _)| at)).for_each(|term| evidence.fits[term] = 1.0);
                attribute.iter().for_each(|term| evidence.near[*term] = evidence.near[*term].max(0.6 * named));
            } else {
                evidence.is_in_wrong_row |= evidence.said[words.start] < 0.8;
            }
        }
    }
    // "The third most read" is a place in a list that the page has ordered, and "the latest news" may be a label. Other
    // superlatives mean a row that wins, or else a way of sorting.
    let may_be_label =
        is_in("most best top latest newest", &target.terms[words.start].text) && extreme.measures != [Measure::Money];
    if !may_be_label && !target.says("sort order filter show first") {
        survey.candidates.iter_mut().for_each(|it| it.is_in_wrong_row |= it.said[words.start] < 0.8);
    }
    // A row may win in its own list and lose in one of the layout around it.
    let sign = if extreme.is_greatest { 1.0 } else { -1.0 };
    let mut best: HashMap<u64, f64> = HashMap::default();
    for (slot, value) in winners_of_any.iter().filter_map(|(_, won)| *won) {
        best.entry(slot).and_modify(|it| *it = it.max(sign * value)).or_insert(sign * value);
    }
    for (at, won) in winners_of_any {
        let evidence = &mut survey.candidates[at];
        evidence.is_in_wrong_row = false;
        evidence.is_beaten |= won.is_some_and(|(slot, value)| best.get(&slot).is_some_and(|best| *best > sign * value));
    }
    has_compared
}

/// The one row with the greatest or least value, once those that are to be passed over are.
fn winner(column: &Column, extreme: Extreme, takes_part: impl Fn(usize) -> bool) -> Option<usize> {
    let sign = if extreme.is_greatest { -1.0 } else { 1.0 };
    let mut values: Vec<_> =
        column.values.iter().filter(|(row, _)| takes_part(**row)).map(|(row, value)| (*row, sign * value)).collect();
    values.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (row, value) = *values.get(extreme.passed)?;
    (values.iter().filter(|(_, other)| *other == value).count() == 1).then_some(row)
}

/// The columns that the superlative may be about: those that the description names, else those of its usual measure.
fn columns_asked(
    scene: &Scene,
    list: usize,
    extreme: Extreme,
    attribute: &[usize],
    matcher: &mut Matcher<'_>,
) -> Option<Vec<Column>> {
    let (range, rows) = scene.lists.all.get(list).map(|it| (it.range.clone(), it.rows))?;
    // "Highest" and "most" leave it to another word to say what is compared.
    let is_degree = extreme.measures == [Measure::Number];
    let mut naming = |text: &str, is_code: bool| {
        let found = matcher.read(text, is_code);
        let strength = |term: &usize| match is_degree {
            true => {
                found.literal[*term].max(0.7 * found.meant[*term]).max(if found.akin[*term] > 0.55 { 0.6 } else { 0.0 })
            }
            // The word after "largest" is more often the record than what is compared.
            false => found.literal[*term].floor(),
        };
        // "Posts" is the better header for "most posts" than "Last post" is.
        attribute.iter().map(strength).sum::<f32>() * (0.9 + 0.1 * found.covered)
    };
    let (start, passages) = (range.start, scene.passages_in(range));
    let locale = scene.locale.learn_order(passages.iter().map(|it| it.text.as_str()));
    let mut columns: BTreeMap<(Measure, u64, usize), Column> = BTreeMap::new();
    for (at, passage) in passages.iter().enumerate().filter(|(_, it)| it.text.len() <= MAX_VALUE_CHARS) {
        let row = scene.records_around(passage.at).find(|row| row.list == list);
        let Some((row, slot)) = row.zip(scene.slot_of(passage.at)) else { continue };
        let mut seen: HashMap<Measure, usize> = HashMap::default();
        let header = scene.places_around(passage.at).find(|place| place.kind == PlaceKind::Column);
        for (measure, value, words) in values(&passage.text, locale) {
            let measure =
                header.filter(|_| measure == Measure::Number).and_then(|it| measure_of(&it.text)).unwrap_or(measure);
            let nth = *seen.entry(measure).and_modify(|count| *count += 1).or_default();
            // A template may write several values with one line, as it does the items of a list.
            let free =
                |nth: &usize| columns.get(&(measure, slot, *nth)).is_none_or(|it| !it.values.contains_key(&row.index));
            let Some(nth) = (nth..MAX_VALUES).find(free) else { continue };
            let column = columns.entry((measure, slot, nth)).or_insert_with(|| Column { slot, ..Column::default() });
            if column.values.len() < 2 {
                let after = passages.get(at + 1).filter(|it| it.text.len() < 16 && header.is_none());
                let before = passages.get(at.wrapping_sub(1)).filter(|it| it.text.len() < 16 && header.is_none());
                let named = [
                    header.map_or(0.0, |place| naming(&place.text, false)),
                    naming(words, false),
                    after.map_or(0.0, |it| 0.8 * naming(&it.text, false)),
                    before.map_or(0.0, |it| 0.6 * naming(&it.text, false)),
                ];
                column.named = named.into_iter().fold(column.named, f32::max);
            }
            column.values.insert(row.index, value);
        }
    }
    let is_general = extreme.measures.contains(&Measure::Number);
    let suits = |measure: &Measure| extreme.measures.contains(measure) || is_general && *measure != Measure::Time;
    columns.retain(|(measure, ..), column| {
        suits(measure) && column.values.len() > 1 && column.values.len() * 3 >= rows * 2
    });
    // Many words are close to "price", such as "rating".
    columns
        .iter_mut()
        .filter(|((measure, ..), it)| *measure == Measure::Money && it.named < 0.7)
        .for_each(|(_, it)| it.named = 0.0);
    let best_named = columns.values().map(|column| column.named).fold(0.0, f32::max);
    // If the words name a column that shows no values, as one of fields does, no other column stands in for it.
    let mut headers = scene.places.iter().filter(|it| it.kind == PlaceKind::Table && it.range.start == start);
    if best_named < 0.45 && is_general && headers.any(|it| naming(&it.text, false) > 0.8) {
        return None;
    }
    let usual = extreme.measures.iter().find(|measure| columns.keys().any(|(its, ..)| its == *measure));
    let is_asked = |measure: Measure, column: &Column| match best_named >= 0.45 {
        true => column.named == best_named,
        // A bare number is seldom what is meant if nothing says so: it may be the row's rank.
        false => Some(&measure) == usual && measure != Measure::Number,
    };
    let asked: Vec<_> =
        columns.into_iter().filter(|((measure, ..), it)| is_asked(*measure, it)).map(|(_, it)| it).collect();
    (!asked.is_empty()).then_some(asked)
}

/// What the bare numbers under a header are, if it says so.
fn measure_of(header: &str) -> Option<Measure> {
    let says = |words: &str| tokens(header, false).iter().any(|it| is_in(words, &it.text));
    let is_money = header.contains(['$', '€', '£', '¥']) || says("price cost fare fee usd eur gbp preis prix precio");
    is_money.then_some(Measure::Money).or(says("duration days hours minutes nights").then_some(Measure::Duration))
}

/// Each value in a text, with the words that follow it.
fn values(text: &str, locale: Locale) -> Vec<(Measure, f64, &str)> {
    let mut found = Vec::new();
    let dates = moments(text, locale);
    for moment in &dates {
        let day = moment.day.as_deref().map(|day| in_base(day, '-', 32.0) * SECONDS_A_DAY);
        let time = moment.time.as_deref().and_then(|time| time.get(..8)).map_or(0.0, |time| in_base(time, ':', 60.0));
        found.extend(day.map(|day| (Measure::Time, day + time, text)));
    }
    let is_past = text.split(|it: char| !it.is_alphabetic()).any(|word| is_in("ago vor hace fa geleden", word));
    for (seconds, _) in durations(text, locale) {
        found
            .extend(seconds.map(|it| if is_past { (Measure::Time, -it, text) } else { (Measure::Duration, it, text) }));
    }
    for clock in times_of_day(text).into_iter().filter_map(|span| text.get(span)).filter(|_| dates.is_empty()) {
        let digits = clock.trim_end_matches(|it: char| !it.is_ascii_digit());
        let minutes = in_base(digits, ':', 60.0) * if digits.contains(':') { 1.0 } else { 60.0 };
        let minutes = match clock.to_ascii_lowercase() {
            it if it.contains('p') => minutes % 720.0 + 720.0,
            it if it.contains('a') => minutes % 720.0,
            _ => minutes,
        };
        // `3:45` is a time of day or the length of a song, and the superlative says which.
        found.extend([(Measure::Time, minutes, text), (Measure::Duration, minutes, text)]);
    }
    let is_date = |at: usize| dates.iter().any(|it| it.span.contains(&at));
    for quantity in quantities(text, locale).into_iter().filter(|it| !it.spelt && !is_past && !is_date(it.span.start)) {
        let rest = text.get(quantity.span.end..).unwrap_or_default();
        let rest = rest.split(|it: char| it.is_ascii_digit()).next().filter(|it| it.contains(char::is_alphabetic));
        let words = rest.unwrap_or_else(|| text.get(..quantity.span.start).unwrap_or_default());
        let power = ["kb", "mb", "gb", "tb"]
            .iter()
            .zip(1..)
            .find(|(it, _)| quantity.unit.is_some_and(|unit| unit.is_among(&[it])));
        found.push(match (power, quantity.unit) {
            (Some((_, power)), _) => (Measure::Size, quantity.value * 1024_f64.powi(power), words),
            (_, Some(unit)) if unit.is_money() => (Measure::Money, quantity.value, words),
            _ if let Some(power) = ["ko", "mo", "go"].iter().position(|it| words.trim().eq_ignore_ascii_case(it)) => {
                (Measure::Size, quantity.value * 1024_f64.powi(power as i32 + 1), words)
            }
            _ if is_in("b bytes", &words.trim().to_lowercase()) => (Measure::Size, quantity.value, words),
            _ => (Measure::Number, quantity.value, words),
        });
    }
    if is_in("free gratis kostenlos gratuit", &text.to_lowercase()) {
        found.push((Measure::Money, 0.0, text));
    }
    found
}

/// Reads `1:30` or `2024-03-01` as one number that sorts as they do.
fn in_base(text: &str, separator: char, base: f64) -> f64 {
    text.split(separator).fold(0.0, |sum, part| sum * base + part.trim().parse().unwrap_or(0.0))
}
