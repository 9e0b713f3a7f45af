//! Finds the times in a text that move on by themselves: ages such as "3 min ago", and clocks.

use std::sync::LazyLock;

use foldhash::HashMap;

/// An age may move this far between two captures and still count as ticking.
const MAX_AGE_STEP: u64 = 15 * 60;
/// The same limit for a clock, counted in the clock's smallest unit.
const MAX_CLOCK_STEP: u64 = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Time {
    /// A length of time. It is `relative` if it is counted from now, unlike the "30 min" of an appointment.
    Span { seconds: u64, unit: u64, relative: bool },
    /// `12:03` or `12:03:45`, in its smallest unit.
    Clock { value: u64, has_seconds: bool },
}

impl Time {
    /// Whether the mere passing of time explains the step to `next`.
    pub(crate) fn ticks_to(self, next: Time) -> bool {
        match (self, next) {
            _ if self == next => true,
            (Time::Span { seconds: a, unit: unit_a, relative }, Time::Span { seconds: b, unit: unit_b, .. }) => {
                (relative || unit_a == 1) && a.abs_diff(b) <= MAX_AGE_STEP.max(unit_a.min(unit_b))
            }
            (Time::Clock { value: a, has_seconds }, Time::Clock { value: b, .. }) => {
                // From 09:00 to 09:30 is another appointment.
                let are_slots = !has_seconds && a % 5 == 0 && b % 5 == 0;
                a.abs_diff(b) <= MAX_CLOCK_STEP && !are_slots
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    Unit(u64),
    Now,
    Relative,
    Filler,
    Number(u64),
}

#[derive(Default)]
struct Vocabulary {
    whole: HashMap<&'static str, Word>,
    starts: HashMap<&'static str, Word>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut vocabulary = Vocabulary::default();
    let lines = include_str!("times.txt").lines().filter(|line| !line.starts_with('#'));
    for (head, spellings) in lines.filter_map(|line| line.split_once(": ")) {
        let word = match head {
            "now" => Word::Now,
            "relative" => Word::Relative,
            _ => head.parse().map_or(Word::Filler, Word::Unit),
        };
        for spelling in spellings.split(' ') {
            match spelling.strip_suffix('*') {
                Some(start) => vocabulary.starts.insert(start, word),
                None => vocabulary.whole.insert(spelling, word),
            };
        }
    }
    vocabulary
});

fn look_up(token: &str) -> Option<Word> {
    const MAX_START_CHARS: usize = 8;
    let ends = token.char_indices().take(MAX_START_CHARS).map(|(at, letter)| at + letter.len_utf8());
    let by_start = || ends.filter_map(|end| VOCABULARY.starts.get(&token[..end])).last();
    let number = token.parse::<u16>().ok().filter(|number| *number < 1000);
    number.map(|number| Word::Number(number.into())).or_else(|| VOCABULARY.whole.get(token).or_else(by_start).copied())
}

fn clock(token: &str) -> Option<Time> {
    let parts = token.split('.').next()?.split(':');
    let count = parts.clone().count();
    let add = |sum: u64, part: &str| Some(sum * 60 + u64::from(part.parse::<u8>().ok()?));
    let value = Some(parts).filter(|_| matches!(count, 2 | 3))?.try_fold(0, add)?;
    Some(Time::Clock { value, has_seconds: count == 3 })
}

/// The times among the tokens of a text, and the other tokens.
pub(crate) fn split_off<'a>(tokens: &[&'a str]) -> (Vec<Time>, Vec<&'a str>) {
    let words: Vec<_> = tokens.iter().map(|token| (*token, look_up(token))).collect();
    // A number belongs to an age only if a unit follows it: not in "Invoice 12 just now".
    let joins = |a: &(&str, Option<Word>), b: &(&str, Option<Word>)| match (a.1, b.1) {
        (Some(Word::Number(_)), next) => matches!(next, Some(Word::Unit(_))),
        (first, next) => first.is_some() && next.is_some(),
    };
    let (mut times, mut rest) = (Vec::new(), Vec::new());
    for run in words.chunk_by(joins) {
        let (run, trailing) = match run.split_last() {
            Some((last @ (_, None | Some(Word::Number(_))), start)) => (start, Some(last.0)),
            _ => (run, None),
        };
        match span(run) {
            Some(span) => times.push(span),
            None => rest.extend(run.iter().map(|(token, _)| *token)),
        }
        match trailing.and_then(clock) {
            Some(clock) => times.push(clock),
            None => rest.extend(trailing),
        }
    }
    (times, rest)
}

fn span(run: &[(&str, Option<Word>)]) -> Option<Time> {
    let has = |wanted| run.iter().any(|(_, word)| *word == Some(wanted));
    // Chinese and Japanese join the unit and the "ago" into one word.
    let relative = has(Word::Now) || has(Word::Relative) || run.iter().any(|(token, _)| token.ends_with('前'));
    let (mut seconds, mut smallest, mut count) = (0, None, None);
    for (_, word) in run {
        match *word {
            Some(Word::Number(number)) => count = Some(number),
            Some(Word::Unit(unit)) if count.is_some() || relative => {
                seconds += unit * count.take().unwrap_or(1);
                smallest = Some(unit);
            }
            _ => {}
        }
    }
    Some(Time::Span { seconds, unit: smallest.or(has(Word::Now).then_some(1))?, relative })
}
