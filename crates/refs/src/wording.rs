//! Compares two texts, ignoring the parts that can change within one record: times, counts and states.
//!
//! Any other difference means another record, so a word that is missing from these lists errs towards a stale ref.

use crate::time::{self, Time};

/// What a status cell, or a button that toggles, says.
const STATES: &str = "active add added approved archived available away blocked building busy cancel canceled \
    cancelled close closed collapse complete completed connect connected copied copy delivered deployed disable \
    disabled disconnect disconnected done down draft edit enable enabled error expand expired fail failed failing \
    failure finished follow followed following healthy hide idle inactive less like liked loading lock locked merged \
    more mute muted new no off offline ok on online open overdue paid pass passed passing pause paused pending pin \
    pinned play playing processing progress published queued read ready rejected remove required resolved resume retry \
    running save saved saving scheduled select selected sending sent shipped show star starred start started starting \
    stop stopped stopping subscribe subscribed succeeded success synced syncing todo undo unfollow unhealthy unlike \
    unlock unmute unpaid unpin unread unstar unsubscribe unwatch up uploaded uploading waiting watch watching yes";

/// How a text, or a whole row, has changed. Each variant is stronger evidence of another record than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    None,
    /// A label was updated, or a form gave feedback.
    Cosmetic,
    /// Time has passed.
    Tick,
    /// A state or a count changed, or a text appeared or vanished. This may be the same record, or another with the
    /// same name.
    Detail,
    /// It would be another record in a list, but a new label in a toolbar. The other rows decide.
    Doubtful,
    Replaced,
}

/// A text in lower case, in three forms that leave out successively more of what can change.
///
/// No form has white space, so it does not matter how markup splits the text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wording {
    pub exact: String,
    timeless: String,
    /// Without times, counts and states.
    pub gist: String,
    times: Vec<Time>,
    counts: Vec<u32>,
}

impl Wording {
    pub(crate) fn of(text: &str) -> Wording {
        let lower = text.to_lowercase();
        let tokens = tokens(&lower);
        let (times, rest) = time::split_off(&tokens);
        let (mut gist, mut counts, mut after_count) = (String::new(), Vec::new(), false);
        for (at, token) in rest.iter().enumerate() {
            let count = count_at(&rest, at);
            let is_progress = rest.get(at + 1) == Some(&"%");
            counts.extend(count.filter(|_| !is_progress));
            let is_state = STATES.split(' ').any(|state| state == *token);
            if count.is_none() && !is_state && !matches!(*token, "(" | ")" | "." | "…") {
                gist.push_str(if after_count { token.trim_end_matches('s') } else { token });
            }
            after_count = count.is_some();
        }
        Wording { exact: tokens.concat(), timeless: rest.concat(), gist, times, counts }
    }

    pub(crate) fn change_to(&self, next: &Wording) -> Change {
        let times = || self.times.iter().zip(&next.times);
        let ticks = self.times.len() == next.times.len() && times().all(|(old, new)| old.ticks_to(*new));
        let is_age = |time: &Time| matches!(time, Time::Span { relative: true, .. });
        let spans_move = || {
            times().all(|(old, new)| match (*old, *new) {
                (Time::Span { seconds: a, unit, .. }, Time::Span { seconds: b, .. }) => {
                    is_age(old) || a.abs_diff(b) <= 4 * unit
                }
                _ => old.ticks_to(*new),
            })
        };
        let counts_step = self.counts.iter().zip(&next.counts).all(|(old, new)| old.abs_diff(*new) <= 1);
        if self.exact == next.exact {
            Change::None
        } else if self.timeless == next.timeless && ticks {
            Change::Tick
        } else if self.gist == next.gist && counts_step && spans_move() {
            Change::Detail
        } else {
            Change::Replaced
        }
    }

    /// The letters of the text alone, which is what "Invoice 1002" and "Invoice 1102" have in common.
    pub(crate) fn stem(&self) -> String {
        self.exact.replace(|letter: char| !letter.is_alphabetic(), "")
    }

    /// Whether it holds a number that is more likely an id or an amount than a count or a position.
    pub(crate) fn has_long_number(&self) -> bool {
        self.gist.split(|letter: char| !letter.is_numeric()).any(|digits| digits.chars().count() >= 3)
    }

    /// Whether it could name a record, unlike "42", "Running" or "3 min ago".
    pub(crate) fn is_name(&self) -> bool {
        self.gist.contains(char::is_alphabetic) || self.has_long_number()
    }
}

/// Words, numbers with their separators, and single signs.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let end = |inside: fn(char) -> bool| rest.find(|letter| !inside(letter)).unwrap_or(rest.len());
        let token = if first.is_ascii_digit() {
            rest[..end(|it| it.is_ascii_digit() || ".,:".contains(it))].trim_end_matches(['.', ',', ':'])
        } else if first.is_alphabetic() {
            &rest[..end(char::is_alphabetic)]
        } else {
            &rest[..first.len_utf8()]
        };
        tokens.push(token);
        rest = rest[token.len()..].trim_start();
    }
    tokens
}

/// The number at a token if it counts something, as in "(3)", "45%" and "12 votes", and unlike in "Order 7" and "$12".
fn count_at(tokens: &[&str], at: usize) -> Option<u32> {
    // The minimum length of a counted noun. Shorter words are usually currency codes or units of measure.
    const MIN_NOUN_CHARS: usize = 4;
    let number = tokens[at].parse().ok().filter(|number| *number < 1000)?;
    let (before, after) = (at.checked_sub(1).map(|before| tokens[before]), tokens.get(at + 1).copied().unwrap_or(""));
    let leads = before.is_none() && after.chars().filter(|it| it.is_alphabetic()).count() >= MIN_NOUN_CHARS;
    (leads || after == "%" || (before, after) == (Some("("), ")")).then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_times_counts_and_states_may_differ() {
        for (old, new, change) in [
            ("Ada Byron", "A da  byron", Change::None),
            ("Ada wrote 59 seconds ago", "Ada wrote a minute ago", Change::Tick),
            ("gerade eben", "vor 2 Minuten", Change::Tick),
            ("à l'instant", "il y a 1 minute", Change::Tick),
            ("3分前", "5分前", Change::Tick),
            ("4 минуты назад", "5 минут назад", Change::Tick),
            ("Invoice 12 12:03:59", "Invoice 12 12:04:20", Change::Tick),
            ("3 min ago", "2 days ago", Change::Detail),
            ("1 vote", "2 votes", Change::Detail),
            ("Backup – running", "Backup – done", Change::Detail),
            ("12%", "80%", Change::Detail),
            ("Invoice 12 just now", "Invoice 13 just now", Change::Replaced),
            ("09:00", "09:30", Change::Replaced),
            ("30 min", "45 min", Change::Replaced),
            ("12 EUR", "13 EUR", Change::Replaced),
            ("$1.50", "$15.0", Change::Replaced),
            ("3 items", "7 items", Change::Replaced),
        ] {
            assert_eq!(Wording::of(old).change_to(&Wording::of(new)), change, "{old} → {new}");
        }
    }
}
