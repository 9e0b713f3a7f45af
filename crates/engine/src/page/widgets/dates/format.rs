//! How a field writes its dates: learnt from a pattern that the page states, or from a value that it shows.

use jiff::civil::Time;

use super::value::{Moment, Months, Order, Token, date_of, date_parts, half_of_day, is_clock, tokens};

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Literal(String),
    Year {
        is_short: bool,
    },
    Month {
        is_padded: bool,
    },
    /// A name from this list of `Months`.
    MonthName(usize),
    Day {
        is_padded: bool,
    },
    Hour {
        is_padded: bool,
    },
    Minute,
    Second,
    HalfOfDay {
        is_upper: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Format(Vec<Piece>);

impl Format {
    /// The format in a placeholder or label such as `Due (dd/mm/yyyy)`, `TT.MM.JJJJ` or `day/month/year`.
    pub(super) fn from_pattern(text: &str) -> Option<Self> {
        let (tokens, mut pieces) = (tokens(text), Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            let after_colon = at.checked_sub(1).and_then(|before| tokens.get(before)) == Some(&Token::Mark(":"));
            let has_hour = pieces.iter().any(|piece| matches!(piece, Piece::Hour { .. }));
            match token {
                Token::Word(word) => match pattern_piece(word, after_colon && has_hour, has_hour) {
                    Some(piece) => pieces.push(piece),
                    None if Self::trimmed(&pieces).is_whole() => break,
                    None => pieces.clear(),
                },
                Token::Mark(mark) | Token::Number(mark) if !pieces.is_empty() => {
                    pieces.push(Piece::Literal((*mark).into()))
                }
                _ => {}
            }
        }
        Some(Self::trimmed(&pieces)).filter(Self::is_whole)
    }

    fn trimmed(pieces: &[Piece]) -> Self {
        let end = pieces.iter().rposition(|piece| !matches!(piece, Piece::Literal(_))).map_or(0, |last| last + 1);
        Self(pieces.iter().take(end).cloned().collect())
    }

    /// It has a whole date, a time, or both, and no part twice.
    fn is_whole(&self) -> bool {
        let is_date = |piece: &&Piece| rank(piece).is_some();
        let has_time =
            self.0.iter().any(|piece| matches!(piece, Piece::Hour { .. })) && self.0.contains(&Piece::Minute);
        match self.0.iter().filter(is_date).count() {
            0 => has_time,
            _ => self.order().is_some(),
        }
    }

    /// Every format in which a field could have written this value. `03/04/2025` gives two.
    pub(super) fn from_example(text: &str, months: &Months) -> Vec<Self> {
        let tokens = tokens(text.trim());
        let parts = date_parts(&tokens, months);
        let token = |at: usize| parts.get(at).and_then(|at| tokens.get(*at)).copied();
        let format = |order: Option<Order>| {
            let (mut pieces, mut clock) = (Vec::new(), 0);
            let has_name = parts.iter().any(|at| matches!(tokens.get(*at), Some(Token::Word(_))));
            let is_unpadded =
                has_name || parts.iter().any(|at| matches!(tokens.get(*at), Some(Token::Number(it)) if it.len() == 1));
            for (at, token) in tokens.iter().enumerate() {
                let role =
                    order.and_then(|order| order.places().iter().position(|place| parts.get(*place) == Some(&at)));
                let pads = |digits: &str| digits.starts_with('0') || digits.len() == 2 && !is_unpadded;
                pieces.push(match (*token, role) {
                    (Token::Number(digits), Some(0)) => Piece::Year { is_short: digits.len() == 2 },
                    (Token::Number(digits), Some(1)) => Piece::Month { is_padded: pads(digits) },
                    (Token::Word(word), Some(1)) => Piece::MonthName(months.find(word)?.1),
                    (Token::Number(digits), Some(2)) => Piece::Day { is_padded: pads(digits) },
                    (Token::Number(digits), None) if is_clock(&tokens, at) => {
                        clock += 1;
                        [Piece::Hour { is_padded: digits.len() == 2 }, Piece::Minute, Piece::Second]
                            .into_iter()
                            .nth(clock - 1)?
                    }
                    (Token::Word(word), None) if half_of_day(word).is_some() => {
                        Piece::HalfOfDay { is_upper: word.ends_with('M') }
                    }
                    // A weekday or an ordinal would have to change with the date.
                    (Token::Word(word), None) if word.chars().count() == 1 || matches!(word, "at" | "de") => {
                        Piece::Literal(word.into())
                    }
                    (Token::Mark(mark), None) => Piece::Literal(mark.into()),
                    _ => return None,
                });
            }
            Some(Self(pieces)).filter(Self::is_whole)
        };
        let is_date = |order: &Order| {
            let triple = token(0).zip(token(1)).zip(token(2)).filter(|_| parts.len() == 3);
            triple.is_some_and(|((a, b), c)| date_of([a, b, c], *order, months).is_some())
        };
        match parts.is_empty() {
            true => format(None).into_iter().collect(),
            false => Order::ALL.into_iter().filter(is_date).filter_map(|order| format(Some(order))).collect(),
        }
    }

    pub(super) fn order(&self) -> Option<Order> {
        let ranks: Vec<_> = self.0.iter().filter_map(rank).collect();
        let fits = |order: &Order| {
            ranks.len() == 3 && (0..3).eq(order.places().into_iter().filter_map(|at| ranks.get(at).copied()))
        };
        Order::ALL.into_iter().find(fits)
    }

    pub(super) fn has_time(&self) -> bool {
        self.0.contains(&Piece::Minute)
    }

    /// `None` if the format cannot say all of the moment. `usual_time` stands in for a time that was not given.
    pub(super) fn write(&self, moment: Moment, usual_time: Time, months: &Months) -> Option<String> {
        if moment.date.is_some() != self.order().is_some() || moment.time.is_some() && !self.has_time() {
            return None;
        }
        let time = moment.time.unwrap_or(usual_time);
        let counts_to_twelve = self.0.iter().any(|piece| matches!(piece, Piece::HalfOfDay { .. }));
        let number = |value: i8, is_padded: bool| if is_padded { format!("{value:02}") } else { value.to_string() };
        let spell = |piece: &Piece| {
            Some(match piece {
                Piece::Literal(text) => text.clone(),
                Piece::Year { is_short: true } => format!("{:02}", moment.date?.year() % 100),
                Piece::Year { is_short: false } => format!("{:04}", moment.date?.year()),
                Piece::Month { is_padded } => number(moment.date?.month(), *is_padded),
                Piece::MonthName(list) => {
                    months.0.get(*list)?.get(usize::try_from(moment.date?.month() - 1).ok()?)?.clone()
                }
                Piece::Day { is_padded } => number(moment.date?.day(), *is_padded),
                Piece::Hour { is_padded } if counts_to_twelve => number((time.hour() + 11) % 12 + 1, *is_padded),
                Piece::Hour { is_padded } => number(time.hour(), *is_padded),
                Piece::Minute => number(time.minute(), true),
                Piece::Second => number(time.second(), true),
                Piece::HalfOfDay { is_upper } => {
                    let half = if time.hour() < 12 { "am" } else { "pm" };
                    if *is_upper { half.to_uppercase() } else { half.into() }
                }
            })
        };
        self.0.iter().map(spell).collect()
    }
}

/// 0 for the year, 1 for the month and 2 for the day.
fn rank(piece: &Piece) -> Option<usize> {
    match piece {
        Piece::Year { .. } => Some(0),
        Piece::Month { .. } | Piece::MonthName(_) => Some(1),
        Piece::Day { .. } => Some(2),
        _ => None,
    }
}

/// The letters are those of English, German and the Romance languages.
fn pattern_piece(word: &str, is_in_clock: bool, has_hour: bool) -> Option<Piece> {
    Some(match word.to_lowercase().as_str() {
        "mm" if is_in_clock => Piece::Minute,
        "ss" if is_in_clock => Piece::Second,
        "a" | "aa" | "am" if has_hour => Piece::HalfOfDay { is_upper: true },
        "yyyy" | "jjjj" | "aaaa" | "year" => Piece::Year { is_short: false },
        "yy" | "aa" => Piece::Year { is_short: true },
        "mm" | "month" => Piece::Month { is_padded: true },
        "m" => Piece::Month { is_padded: false },
        "mmm" => Piece::MonthName(1),
        "mmmm" => Piece::MonthName(0),
        "dd" | "tt" | "jj" | "gg" | "day" => Piece::Day { is_padded: true },
        "d" => Piece::Day { is_padded: false },
        "hh" => Piece::Hour { is_padded: true },
        "h" => Piece::Hour { is_padded: false },
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::{
        super::value::{parse_iso, shows},
        *,
    };

    fn months() -> Months {
        let long = "January February March April May June July August September October November December";
        let long: Vec<_> = long.split(' ').map(str::to_owned).collect();
        Months(vec![long.clone(), long.iter().map(|name| name[..3].to_owned()).collect()])
    }

    fn written(format: &Format, iso: &str) -> Option<String> {
        format.write(parse_iso(iso).unwrap()[0], Time::MIN, &months())
    }

    #[test]
    fn a_stated_pattern_gives_the_format() {
        for (pattern, iso, text) in [
            ("Due (dd/mm/yyyy)", "2025-03-04", Some("04/03/2025")),
            ("First day of term, as month/day/year please", "2025-03-04", Some("03/04/2025")),
            ("TT.MM.JJJJ", "2025-03-04", Some("04.03.2025")),
            ("MMM D, YYYY", "2025-03-04", Some("Mar 4, 2025")),
            ("MM/DD/YYYY hh:mm aa", "2025-03-04T00:05", Some("03/04/2025 12:05 AM")),
            ("hh:mm", "17:30", Some("17:30")),
            ("dd/mm/yyyy", "2025-03-04T10:00", None),
            ("MM/YY", "2025-03-04", None),
            ("Pick a day", "2025-03-04", None),
        ] {
            assert_eq!(Format::from_pattern(pattern).and_then(|it| written(&it, iso)).as_deref(), text, "{pattern}");
        }
    }

    #[test]
    fn a_shown_value_gives_every_format_that_it_could_have() {
        for (example, texts) in [
            ("10/01/2024", &["04/03/2025", "03/04/2025"][..]),
            ("25.01.2024", &["04.03.2025"]),
            ("1/25/24", &["3/4/25"]),
            ("January 10, 2024", &["March 4, 2025"]),
            ("2024年1月10日", &["2025年3月4日"]),
            ("2024-01-10 17:30:00", &["2025-03-04 00:00:00"]),
            ("Wed Jan 10 2024", &[]),
            ("Order 12", &[]),
        ] {
            let formats = Format::from_example(example, &months());
            let found: Vec<_> = formats.iter().filter_map(|format| written(format, "2025-03-04")).collect();
            assert_eq!(found, texts, "{example}");
        }
    }

    #[test]
    fn a_text_shows_a_date_only_in_the_known_order() {
        let shown = |text, iso, order| shows(text, &parse_iso(iso).unwrap(), order, &months());
        assert!(shown("04/03/2025", "2025-03-04", Some(Order::DayMonthYear)));
        assert!(!shown("03/04/2025", "2025-03-04", Some(Order::DayMonthYear)));
        assert!(shown("Tue, March 4th, 2025 5:30 PM", "2025-03-04T17:30", None));
        assert!(!shown("March 4, 2025 5:30 AM", "2025-03-04T17:30", None));
        assert!(shown("Mar 4, 2025 – Apr 1, 2025", "2025-03-04/2025-04-01", None));
        assert!(!shown("March 4, 1925", "2025-03-04", None));
        assert_eq!(parse_iso("2025-02-30"), None);
    }
}
