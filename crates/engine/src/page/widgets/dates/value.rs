//! Dates and times as a caller writes them, and as they can be read out of a page's text.

use jiff::civil::{Date, Time};

/// A day, a time of day, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moment {
    pub date: Option<Date>,
    pub time: Option<Time>,
}

/// The moment that an ISO 8601 value names, or the two ends of a range such as `2025-03-01/2025-03-07`.
pub(crate) fn parse_iso(text: &str) -> Option<Vec<Moment>> {
    let text = text.trim();
    let ends = ["/", " to ", " - ", " – ", ".."].into_iter().find_map(|mark| text.split_once(mark));
    ends.map_or(vec![text], |(start, end)| vec![start, end]).into_iter().map(|end| moment(end.trim())).collect()
}

fn moment(text: &str) -> Option<Moment> {
    let date = |text: &str| match numbers(text, '-', &[4, 2, 2])?[..] {
        [year, month, day] => Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok(),
        _ => None,
    };
    let time = |text: &str| {
        let parts = numbers(text, ':', &[2, 2]).or_else(|| numbers(text, ':', &[2, 2, 2]))?;
        let part = |at| i8::try_from(parts.get(at).copied().unwrap_or(0)).ok();
        Time::new(part(0)?, part(1)?, part(2)?, 0).ok()
    };
    match text.split_once(['T', ' ']) {
        Some((day, clock)) => Some(Moment { date: Some(date(day)?), time: Some(time(clock)?) }),
        None => Some(Moment { date: date(text), time: time(text) }).filter(|it| it.date.is_some() || it.time.is_some()),
    }
}

fn numbers(text: &str, mark: char, widths: &[usize]) -> Option<Vec<i16>> {
    let parts: Vec<_> = text.split(mark).collect();
    let fits = |(part, width): (&&str, &usize)| part.len() == *width && part.bytes().all(|it| it.is_ascii_digit());
    let is_shaped = parts.len() == widths.len() && parts.iter().zip(widths).all(fits);
    is_shaped.then(|| parts.iter().map(|part| part.parse().ok()).collect())?
}

/// Lists of the twelve months' names, in several languages, long and short.
#[derive(Default, serde::Deserialize)]
pub(super) struct Months(pub Vec<Vec<String>>);

impl Months {
    /// The month that a word names, from 1, and the list that it is in.
    pub(super) fn find(&self, word: &str) -> Option<(i8, usize)> {
        let word = word.to_lowercase();
        let place = |names: &Vec<String>| names.iter().position(|name| name.to_lowercase() == word);
        let abbreviated = |names: &Vec<String>| {
            let mut starting = (0..).zip(names).filter(|(_, name)| name.to_lowercase().starts_with(&word));
            starting.next().filter(|_| word.chars().count() == 4 && starting.next().is_none()).map(|(at, _)| at)
        };
        let search = |test: &dyn Fn(&Vec<String>) -> Option<usize>| {
            self.0.iter().enumerate().find_map(|(list, names)| Some((i8::try_from(test(names)? + 1).ok()?, list)))
        };
        search(&place).or_else(|| search(&abbreviated))
    }
}

/// A run of digits, a run of letters, or one other character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'t> {
    Number(&'t str),
    Word(&'t str),
    Mark(&'t str),
}

pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let run = |test: fn(char) -> bool| rest.find(|it| !test(it)).unwrap_or(rest.len());
        let (length, token): (_, fn(_) -> _) = match first {
            _ if first.is_ascii_digit() => (run(|it| it.is_ascii_digit()), Token::Number),
            _ if first.is_alphabetic() => (run(char::is_alphabetic), Token::Word),
            _ => (first.len_utf8(), Token::Mark),
        };
        let (own, after) = rest.split_at(length);
        tokens.push(token(own));
        rest = after;
    }
    tokens
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    YearMonthDay,
    DayMonthYear,
    MonthDayYear,
}

impl Order {
    pub(super) const ALL: [Self; 3] = [Self::YearMonthDay, Self::DayMonthYear, Self::MonthDayYear];

    /// Where the year, the month and the day stand.
    pub(super) fn places(self) -> [usize; 3] {
        match self {
            Self::YearMonthDay => [0, 1, 2],
            Self::DayMonthYear => [2, 1, 0],
            Self::MonthDayYear => [2, 0, 1],
        }
    }
}

/// Whether the token at `at` is a number of a clock time.
pub(super) fn is_clock(tokens: &[Token<'_>], at: usize) -> bool {
    let joined = |mark: Option<usize>, other: Option<usize>| {
        let token = |at: Option<usize>| tokens.get(at?);
        token(mark) == Some(&Token::Mark(":")) && matches!(token(other), Some(Token::Number(_)))
    };
    matches!(tokens.get(at), Some(Token::Number(_)))
        && (joined(Some(at + 1), Some(at + 2)) || joined(at.checked_sub(1), at.checked_sub(2)))
}

/// The places of the numbers and month names that may make up dates.
pub(super) fn date_parts(tokens: &[Token<'_>], months: &Months) -> Vec<usize> {
    let is_part = |at: &usize| match tokens.get(*at) {
        Some(Token::Number(_)) => !is_clock(tokens, *at),
        Some(Token::Word(word)) => months.find(word).is_some(),
        _ => false,
    };
    (0..tokens.len()).filter(is_part).collect()
}

/// The date that three tokens spell in this order.
pub(super) fn date_of(parts: [Token<'_>; 3], order: Order, months: &Months) -> Option<Date> {
    let [year, month, day] = order.places().map(|at| parts.get(at).copied());
    let small = |token| {
        if let Token::Number(digits) = token { digits.parse().ok().filter(|_| digits.len() <= 2) } else { None }
    };
    let year = match year? {
        Token::Number(digits) if digits.len() == 4 => digits.parse().ok()?,
        // A year of two digits never comes first.
        Token::Number(digits) if digits.len() == 2 && order != Order::YearMonthDay => {
            2000 + digits.parse::<i16>().ok()?
        }
        _ => return None,
    };
    let month = if let Token::Word(word) = month? { months.find(word)?.0 } else { small(month?)? };
    Date::new(year, month, small(day?)?).ok()
}

/// The dates in a text, read in this order.
pub(super) fn dates_in(text: &str, order: Order, months: &Months) -> Vec<Date> {
    let tokens = tokens(text);
    let parts: Vec<_> = date_parts(&tokens, months).into_iter().filter_map(|at| tokens.get(at).copied()).collect();
    let (mut dates, mut rest) = (Vec::new(), parts.as_slice());
    while let Some(triple) = rest.first_chunk::<3>() {
        let date = date_of(*triple, order, months);
        rest = rest.get(if date.is_some() { 3 } else { 1 }..).unwrap_or_default();
        dates.extend(date);
    }
    dates
}

/// The clock times in a text, to the minute.
pub(super) fn times_in(text: &str) -> Vec<Time> {
    let tokens = tokens(text);
    let time = |at: usize| {
        let [Token::Number(hour), Token::Mark(":"), Token::Number(minute), after @ ..] = tokens.get(at..)? else {
            return None;
        };
        let is_inside = at.checked_sub(1).is_some_and(|before| tokens.get(before) == Some(&Token::Mark(":")));
        let half =
            after.iter().take(4).find_map(|token| if let Token::Word(word) = token { half_of_day(word) } else { None });
        let hour: i8 = hour.parse().ok().filter(|_| !is_inside)?;
        Time::new(half.map_or(hour, |start| hour % 12 + start), minute.parse().ok()?, 0, 0).ok()
    };
    (0..tokens.len()).filter_map(time).collect()
}

/// The hour at which "AM" or "PM" begins.
pub(super) fn half_of_day(word: &str) -> Option<i8> {
    [("am", 0), ("pm", 12)].into_iter().find_map(|(name, start)| word.eq_ignore_ascii_case(name).then_some(start))
}

/// Whether a text shows these moments. Without a known order any will do, so that is only for a day that was clicked.
pub(super) fn shows(text: &str, wanted: &[Moment], order: Option<Order>, months: &Months) -> bool {
    let (dates, times) = (wanted.iter().filter_map(|it| it.date), wanted.iter().filter_map(|it| it.time));
    let is_same_day = |one: &Date, other: Date| {
        (one.year() % 100, one.month(), one.day()) == (other.year() % 100, other.month(), other.day())
    };
    let has_dates = |order: Order| {
        let mut shown = dates_in(text, order, months).into_iter();
        dates
            .clone()
            .all(|date| shown.any(|it| it == date || is_same_day(&it, date) && !text.contains(&it.year().to_string())))
    };
    let mut shown = times_in(text).into_iter();
    times.clone().all(|time| shown.any(|it| (it.hour(), it.minute()) == (time.hour(), time.minute())))
        && order.map_or_else(|| Order::ALL.into_iter().any(has_dates), has_dates)
}
