//! Lengths of time in a line of text.

use std::ops::Range;

use super::Locale;
use super::TimeUnit;
use super::numbers::numeral;
use super::tokens::Tokens;

const NAMES: [(TimeUnit, &str); 7] = [
    (TimeUnit::Seconds, "s sec secs second seconds sek sekunde sekunden seconde secondes segundos secondi seconden"),
    (TimeUnit::Minutes, "m min mins minute minutes minuten minuto minutos minuti minuut"),
    (TimeUnit::Hours, "h hr hrs hour hours std stunde stunden heure heures hora horas ora ore uur"),
    (TimeUnit::Days, "d day days tag tage tagen jour jours día días dia dias giorno giorni dag dagen"),
    (TimeUnit::Weeks, "w wk wks week weeks woche wochen semaine semaines semana semanas settimana settimane weken"),
    (TimeUnit::Months, "mo month months monat monate monaten mois mes meses mese mesi maand maanden"),
    (TimeUnit::Years, "y yr yrs year years jahr jahre jahren ans año años anno anni ano anos jaar"),
];

/// Every length of time, in seconds, with its byte range. `3:45` gets no value, because it may be hours or minutes.
pub(crate) fn durations(text: &str, locale: Locale) -> Vec<(Option<f64>, Range<usize>)> {
    let tokens = Tokens::new(text);
    let (mut found, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        let Some((seconds, end)) = stopwatch(&tokens, at).or_else(|| in_units(&tokens, at, locale)) else {
            at = if tokens.is_digits(at) { numeral(&tokens, at, locale).1 } else { at + 1 };
            continue;
        };
        // Neither end of "3-5 days" is its length.
        let ranged = tokens.is(at.wrapping_sub(1), "- – to bis") && tokens.is_digits(at.wrapping_sub(2));
        found.push((seconds.filter(|seconds| seconds.is_finite() && !ranged), tokens.span(at, end)));
        at = end;
    }
    found
}

fn stopwatch(tokens: &Tokens<'_>, at: usize) -> Option<(Option<f64>, usize)> {
    let part = |at: usize| tokens.integer(at + 1, 2..=2).filter(|_| tokens.is(at, ":") && tokens.is_glued(at + 1));
    let (first, second) = (f64::from(tokens.integer(at, 1..=3)?), f64::from(part(at + 1)?));
    let fraction = |at: usize| {
        let is_fraction =
            tokens.is(at, ". ,") && tokens.is_glued(at) && tokens.is_glued(at + 1) && tokens.is_digits(at + 1);
        format!("0.{}", tokens.text(at + 1)).parse::<f64>().ok().filter(|_| is_fraction)
    };
    Some(match (part(at + 3), fraction(at + 3), unit(tokens, at + 3)) {
        (Some(third), ..) => {
            let (whole, fraction) = (first * 3600.0 + second * 60.0 + f64::from(third), fraction(at + 5));
            (Some(whole + fraction.unwrap_or(0.0)), at + if fraction.is_some() { 7 } else { 5 })
        }
        // Only seconds have a fraction, so `3:45.2` is no time in hours.
        (None, Some(fraction), _) => (Some(first * 60.0 + second + fraction), at + 5),
        (None, None, Some(unit)) => (Some((first + second / 60.0) * unit.seconds()), at + 4),
        (None, None, None) => (None, at + 3),
    })
}

fn in_units(tokens: &Tokens<'_>, from: usize, locale: Locale) -> Option<(Option<f64>, usize)> {
    let (mut total, mut end, mut at, mut last) = (0.0, None, from, f64::INFINITY);
    loop {
        let (count, after) = match numeral(tokens, at, locale) {
            (Some(digits), after) if tokens.is_digits(at) => (digits.parse().ok()?, after),
            _ if tokens.is(at, "a an one") && tokens.text(at + 1).len() > 2 => (1.0, at + 1),
            _ => break,
        };
        let unit_at = after + usize::from(tokens.is(after, "-") && tokens.is_glued(after));
        match unit(tokens, unit_at).map(TimeUnit::seconds) {
            Some(seconds) if seconds < last => {
                (total, last, end) = (total + count * seconds, seconds, Some(unit_at + 1))
            }
            // The minutes of "1h30" and "3 h 12".
            None if last == 3600.0 && (tokens.is_glued(at) || is_bare_minutes(tokens, at)) => {
                (total, last, end) = (total + count * 60.0, 0.0, Some(after))
            }
            _ => break,
        }
        at = end.map_or(after, |end| end + usize::from(tokens.is(end, ", . and und et y e t")));
    }
    Some((Some(total), end?))
}

fn is_bare_minutes(tokens: &Tokens<'_>, at: usize) -> bool {
    tokens.is(at.wrapping_sub(1), "h")
        && tokens.integer(at, 2..=2).is_some_and(|it| it < 60)
        && !tokens.is_letters(at + 1)
}

fn unit(tokens: &Tokens<'_>, at: usize) -> Option<TimeUnit> {
    let word = tokens.lower(at);
    NAMES.iter().find(|(_, names)| names.split(' ').any(|name| name == word)).map(|(unit, _)| *unit)
}
