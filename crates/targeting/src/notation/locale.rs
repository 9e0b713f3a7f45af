//! The conventions that decide what `1.234` and `03/04/2020` mean.

use super::tokens::Tokens;

const DECIMAL_COMMA: &str = "bg ca cs da de el es et fi fr hr hu id it lt lv nb nl no pl pt ro ru sk sl sr sv tr uk vi";

/// How a page writes numbers and dates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Locale {
    pub decimal_comma: bool,
    /// Whether the day comes before the month, where anything tells.
    pub day_first: Option<bool>,
}

impl Locale {
    /// The conventions of a language tag. English without a region leaves the order of day and month unknown.
    pub(crate) fn of(tag: &str) -> Self {
        let tag = tag.trim().to_ascii_lowercase();
        let (language, region) = tag.split_once(['-', '_']).unwrap_or((&tag, ""));
        let continental = DECIMAL_COMMA.split(' ').any(|known| known == language);
        let day_first = match (language, region) {
            ("en", "us") => Some(false),
            ("en", "gb" | "au" | "nz" | "ie" | "in") => Some(true),
            _ => continental.then_some(true),
        };
        Self { decimal_comma: continental && !matches!(region, "ch" | "mx" | "us"), day_first }
    }

    /// Lets the page's own dates and format hints overrule its language. If they disagree, the order is unknown.
    pub(crate) fn learn_order<'a>(mut self, texts: impl Iterator<Item = &'a str>) -> Self {
        let (mut day_first, mut month_first) = (false, false);
        for tokens in texts.filter(|text| text.contains(['/', '-'])).map(Tokens::new) {
            for at in (0..tokens.len()).filter(|at| tokens.is(at + 1, "/ -") && tokens.is(at + 3, "/ -")) {
                if tokens.is_glued(at) && tokens.is(at.wrapping_sub(1), "/ -") {
                    continue;
                }
                day_first |= tokens.is(at, "dd") && tokens.is(at + 2, "mm");
                month_first |= tokens.is(at, "mm") && tokens.is(at + 2, "dd");
                let has_year = tokens.integer(at + 4, 4..=4).is_some_and(|year| (1900..2100).contains(&year))
                    || (tokens.is(at + 1, "/") && tokens.integer(at + 4, 2..=2).is_some());
                match (tokens.integer(at, 1..=2), tokens.integer(at + 2, 1..=2)) {
                    (Some(13..=31), Some(1..=12)) if has_year => day_first = true,
                    (Some(1..=12), Some(13..=31)) if has_year => month_first = true,
                    _ => {}
                }
            }
        }
        if day_first || month_first {
            self.day_first = (day_first != month_first).then_some(day_first);
        }
        self
    }
}
