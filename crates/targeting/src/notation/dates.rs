//! Dates and times of day in a line of text.

use std::ops::Range;

use super::Locale;
use super::tokens::Tokens;

/// In English, German, French, Spanish, Italian, Portuguese, Dutch, Swedish, Polish and Russian.
const MONTHS: [&str; 12] = [
    "january jan januar jänner janvier janv enero ene gennaio gen janeiro januari stycznia января",
    "february feb februar février fevrier févr fév febrero febbraio fevereiro fev februari lutego февраля",
    "march mar märz mär mrz mars marzo março maart mrt marca марта",
    "april apr avril avr abril abr aprile kwietnia апреля",
    "may mai mayo maggio mag maio mei maj maja мая",
    "june jun juni juin junio giugno giu junho czerwca июня",
    "july jul juli juillet juil julio luglio lug julho lipca июля",
    "august aug août aout agosto augustus augusti sierpnia августа",
    "september sep sept septembre septiembre settembre setembro września сентября",
    "october oct oktober okt octobre octubre ottobre ott outubro października октября",
    "november nov novembre noviembre novembro listopada ноября",
    "december dec dezember dez décembre déc diciembre dic dicembre dezembro grudnia декабря",
];

/// A date as a page writes it, perhaps with a time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Moment {
    /// `YYYY-MM-DD`, unless the year is missing or the order of day and month is unknown.
    pub day: Option<String>,
    /// `HH:MM:SS`, and the zone if one is given.
    pub time: Option<String>,
    pub span: Range<usize>,
}

impl Moment {
    pub(crate) fn datetime(&self) -> Option<String> {
        Some(format!("{}T{}", self.day.as_ref()?, self.time.as_ref()?))
    }
}

/// Every date, with the time that stands beside it.
pub(crate) fn moments(text: &str, locale: Locale) -> Vec<Moment> {
    if !text.contains(|it: char| it.is_ascii_digit()) {
        return Vec::new();
    }
    let tokens = Tokens::new(text);
    let past_joiners = |from: usize| {
        let joins = |at: &usize| tokens.is(*at, ", - – · | @ t at on à um a las alle às om kl time :");
        from + (from..from + 3).take_while(joins).count()
    };
    let (mut found, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        let leading = clock(&tokens, at);
        let Some((day, end)) = date(&tokens, leading.as_ref().map_or(at, |(_, end)| past_joiners(*end)), locale) else {
            at = leading.map_or(at + 1, |(_, end)| end);
            continue;
        };
        let (time, end) = match (leading, clock(&tokens, past_joiners(end))) {
            (Some((time, _)), _) => (Some(time), end),
            (None, Some((time, end))) => (Some(time), end),
            (None, None) => (None, end),
        };
        found.push(Moment { day, time, span: tokens.span(at, end) });
        at = end;
    }
    found
}

/// The bytes of every time of day.
pub(crate) fn times_of_day(text: &str) -> Vec<Range<usize>> {
    let tokens = Tokens::new(text);
    let starts = (0..tokens.len()).filter(|at| !tokens.is(at.wrapping_sub(1), ":") || !tokens.is_glued(*at));
    starts.filter_map(|at| Some(tokens.span(at, clock(&tokens, at)?.1))).collect()
}

/// The token after the date or the time of day that starts at `at`.
pub(super) fn calendar_end(tokens: &Tokens<'_>, at: usize, locale: Locale) -> Option<usize> {
    date(tokens, at, locale).map(|(_, end)| end).or_else(|| clock(tokens, at).map(|(_, end)| end))
}

type Found = Option<(Option<String>, usize)>;

fn date(tokens: &Tokens<'_>, at: usize, locale: Locale) -> Found {
    if tokens.is_digits(at) {
        in_digits(tokens, at, locale).or_else(|| day_then_month(tokens, at))
    } else {
        month_then_day(tokens, at)
    }
}

fn in_digits(tokens: &Tokens<'_>, at: usize, locale: Locale) -> Found {
    let (mark, end) = (tokens.text(at + 1), at + 5);
    let middle = tokens.integer(at + 2, 1..=2)?;
    if tokens.is(at + 1, "年 년") && tokens.is(at + 3, "月 월") {
        let day = format_day(tokens.integer(at, 4..=4)?, middle, tokens.integer(at + 4, 1..=2)?)?;
        return Some((Some(day), end + usize::from(tokens.is(end, "日 일"))));
    }
    // A longer chain is an address or a version.
    let continues = |mark_at: usize, digits_at: usize| {
        tokens.text(mark_at) == mark && tokens.is_digits(digits_at) && tokens.is_glued(mark_at.max(digits_at))
    };
    let chained = mark == "." && (continues(end, end + 1) || continues(at.wrapping_sub(1), at.wrapping_sub(2)));
    if !tokens.is(at + 1, "- / .") || tokens.text(at + 3) != mark || !tokens.is_glued(at + 1) || chained {
        return None;
    }
    if let Some(year) = tokens.integer(at, 4..=4) {
        return Some((Some(format_day(year, middle, tokens.integer(at + 4, 1..=2)?)?), end));
    }
    let first = tokens.integer(at, 1..=2)?;
    let padded = tokens.text(at).len() == 2 && tokens.text(at + 2).len() == 2;
    let year =
        tokens.integer(at + 4, 4..=4).or_else(|| short_year(tokens, at + 4).filter(|_| mark == "/" || padded))?;
    let day = match (format_day(year, middle, first), format_day(year, first, middle)) {
        (None, None) => return None,
        (Some(day_first), Some(month_first)) if day_first != month_first => {
            let order = if mark == "." { Some(true) } else { locale.day_first };
            order.map(|first| if first { day_first } else { month_first })
        }
        (day_first, month_first) => day_first.or(month_first),
    };
    Some((day, end))
}

fn day_then_month(tokens: &Tokens<'_>, at: usize) -> Found {
    let day = tokens.integer(at, 1..=2)?;
    let month_at = skip(tokens, skip(tokens, at + 1, "st nd rd th er . º"), "of de - /");
    let month = month(tokens, month_at)?;
    if tokens.is(month_at + 1, "- /")
        && tokens.is_glued(month_at + 1)
        && let Some(year) = short_year(tokens, month_at + 2)
    {
        return Some((Some(format_day(year, month, day)?), month_at + 3));
    }
    with_year(tokens, month_at + 1, month, day)
}

fn month_then_day(tokens: &Tokens<'_>, at: usize) -> Found {
    let day_at = skip(tokens, at + 1, ". , -");
    let day = tokens.integer(day_at, 1..=2)?;
    with_year(tokens, skip(tokens, day_at + 1, "st nd rd th"), month(tokens, at)?, day)
}

fn with_year(tokens: &Tokens<'_>, end: usize, month: u32, day: u32) -> Found {
    let year_at = skip(tokens, skip(tokens, end, "."), ", de del - /");
    match tokens.integer(year_at, 4..=4) {
        Some(year) => Some((Some(format_day(year, month, day)?), year_at + 1)),
        None => (1..=31).contains(&day).then_some((None, end)),
    }
}

fn skip(tokens: &Tokens<'_>, at: usize, any_of: &str) -> usize {
    at + usize::from(tokens.is(at, any_of))
}

fn month(tokens: &Tokens<'_>, at: usize) -> Option<u32> {
    let word = Some(tokens.lower(at)).filter(|word| word.len() >= 3 && tokens.text(at) != "may")?;
    (1..).zip(MONTHS).find(|(_, names)| names.split(' ').any(|name| name == word)).map(|(month, _)| month)
}

/// Two digits are read as POSIX reads them: 1969 to 2068.
fn short_year(tokens: &Tokens<'_>, at: usize) -> Option<u32> {
    tokens.integer(at, 2..=2).map(|year| year + if year < 69 { 2000 } else { 1900 })
}

fn format_day(year: u32, month: u32, day: u32) -> Option<String> {
    let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    let length = match month {
        2 => 28 + u32::from(leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => return None,
    };
    ((1000..3000).contains(&year) && (1..=length).contains(&day)).then(|| format!("{year}-{month:02}-{day:02}"))
}

fn clock(tokens: &Tokens<'_>, at: usize) -> Option<(String, usize)> {
    let mut hour = tokens.integer(at, 1..=2)?;
    let part = |at: usize, marks: &str| {
        tokens.integer(at + 1, 2..=2).filter(|_| tokens.is(at, marks) && tokens.is_glued(at) && tokens.is_glued(at + 1))
    };
    let minute = part(at + 1, ": h");
    let second = minute.and(part(at + 3, ":"));
    let mut end = at + 1 + 2 * (usize::from(minute.is_some()) + usize::from(second.is_some()));
    if second.is_some() && tokens.is(end, ".") && tokens.is_digits(end + 1) && tokens.is_glued(end + 1) {
        end += 2;
    }
    let dotted = tokens.is(end, "a p") && tokens.is(end + 1, ".") && tokens.is(end + 2, "m");
    if dotted || tokens.is(end, "am pm") {
        if hour <= 12 {
            hour = hour % 12 + if tokens.is(end, "p pm") { 12 } else { 0 };
        }
        end = if dotted { skip(tokens, end + 3, ".") } else { end + 1 };
    } else {
        minute?;
    }
    let (minute, second) = (minute.unwrap_or(0), second.unwrap_or(0));
    let (zone, end) = zone(tokens, skip(tokens, end, "uhr"), second != 0 || tokens.is(at + 3, ":"));
    (hour < 24 && minute < 60 && second < 60).then(|| (format!("{hour:02}:{minute:02}:{second:02}{zone}"), end))
}

/// Parses a time zone. A bare `-17:00` after a time without seconds is the end of a range of hours, not an offset.
fn zone(tokens: &Tokens<'_>, at: usize, has_seconds: bool) -> (String, usize) {
    let named = tokens.is(at, "z utc gmt");
    let sign = at + usize::from(named);
    if tokens.is(sign, "+ -") && tokens.is_glued(sign + 1) && (named || has_seconds || tokens.is(sign, "+")) {
        let minutes = tokens.integer(sign + 3, 2..=2).filter(|_| tokens.is(sign + 2, ":"));
        let packed = tokens.integer(sign + 1, 4..=4).map(|packed| (packed / 100, packed % 100, sign + 2));
        let apart = tokens.integer(sign + 1, 1..=2).map(|hours| match minutes {
            Some(minutes) => (hours, minutes, sign + 4),
            None => (hours, 0, sign + 2),
        });
        if let Some((hours @ ..=14, minutes @ ..60, end)) = packed.or(apart) {
            return (format!("{}{hours:02}:{minutes:02}", tokens.text(sign)), end);
        }
    }
    (if named { "Z".into() } else { String::new() }, sign)
}
