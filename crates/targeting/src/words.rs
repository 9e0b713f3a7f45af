//! Text as words that can be compared: folded, split and stemmed.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use crate::text::{self, Breaks};

/// Words that neither a wording nor a meaning depends on.
const DETERMINERS: &str = "the an my your our this that these those its their his her me";

const CALENDAR: &str = "january february march april june july august september october november december monday \
    tuesday wednesday thursday friday saturday sunday";

/// One word of a text, in lower case and without accents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub text: String,
    /// Where it is in the text, in bytes.
    pub source: Range<usize>,
}

pub(crate) fn months() -> impl Iterator<Item = &'static str> {
    // The calendar lacks "may", which has no short form.
    let months = || CALENDAR.split(' ').take(11);
    months().take(4).chain(["may"]).chain(months().skip(4))
}

pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Splits at punctuation, between letters and digits, and inside camelCase if `is_code`.
pub(crate) fn tokens(text: &str, is_code: bool) -> Vec<Token> {
    let spans = text::spans(text, Breaks { at_digits: true, in_camel_case: is_code });
    let token = |source: Range<usize>| Token { text: text::fold(text.get(source.clone()).unwrap_or_default()), source };
    let mut tokens: Vec<_> = spans.into_iter().map(token).collect();
    // A sign is a word where it is all the text, or opens it, as in "+ beside Ada".
    let sign = text
        .split_whitespace()
        .next()
        .filter(|it| tokens.is_empty() || it.chars().count() == 1 && "+×✕⋮⋯☰".contains(*it));
    if let Some((word, end)) = sign.and_then(|sign| Some((glyph_word(sign)?, text.find(sign)? + sign.len()))) {
        tokens.insert(0, Token { text: word.into(), source: 0..end });
    }
    join_phrasal_verbs(tokens)
}

fn glyph_word(text: &str) -> Option<&'static str> {
    let first = text.chars().next()?;
    // Mixed marks, such as "?!" and "->", are none of their parts.
    if text.chars().any(|it| it != first && it.is_ascii_punctuation()) {
        return None;
    }
    Some(match first {
        '×' | '✕' | '✖' | '✗' | '❌' => "close",
        '»' | '›' | '>' | '→' | '❯' => "next",
        '«' | '‹' | '<' | '←' | '❮' => "previous",
        '…' | '⋮' | '⋯' | '.' | '•' => "ellipsis",
        '☰' | '≡' => "hamburger",
        '+' | '＋' => "plus",
        '-' | '−' | '–' => "minus",
        '★' | '☆' | '⭐' => "star",
        '♥' | '♡' | '❤' => "heart",
        '✎' | '✏' => "pencil",
        '↻' | '⟳' | '🔄' => "refresh",
        '⚙' => "gear",
        '🔍' | '🔎' => "search",
        '🗑' => "trash",
        '🔔' => "bell",
        '🛒' => "cart",
        '✉' => "envelope",
        '▶' => "play",
        '?' => "help",
        _ => return None,
    })
}

/// Joins phrasal verbs into one word, because "sign in" and "sign out" share a word but not a meaning. Also drops
/// determiners.
fn join_phrasal_verbs(tokens: Vec<Token>) -> Vec<Token> {
    let mut joined: Vec<Token> = Vec::with_capacity(tokens.len());
    let is_alone = tokens.len() == 1;
    for token in tokens {
        let is_particle = |verb: &Token| match verb.text.as_str() {
            "sign" | "log" => is_in("in out up on off", &token.text),
            "opt" | "zoom" => is_in("in out", &token.text),
            "check" => token.text == "out" || token.text == "box",
            "drop" => token.text == "down",
            _ => false,
        };
        match joined.last_mut() {
            Some(verb) if is_particle(verb) => {
                verb.text.push_str(&token.text);
                verb.source.end = token.source.end;
            }
            _ if token.text.is_empty() || token.text.len() <= 5 && !is_alone && is_in(DETERMINERS, &token.text) => {}
            _ => joined.push(token),
        }
    }
    joined
}

/// Whether a word is this name of a day or month, or its usual short form.
fn is_short_for(word: &str, name: &str) -> bool {
    word == name || (word.len() == 3 || matches!(word, "sept" | "tues" | "thur" | "thurs")) && name.starts_with(word)
}

/// A stem's index in a [`Vocabulary`].
pub(crate) type Stem = usize;

/// Numbers the stems of a page, so that each word is stemmed and compared once.
pub(crate) struct Vocabulary {
    by_word: HashMap<String, Stem>,
    by_stem: HashMap<String, Stem>,
    stems: Vec<String>,
}

impl Vocabulary {
    pub(crate) fn new() -> Self {
        Self { by_word: HashMap::new(), by_stem: HashMap::new(), stems: Vec::new() }
    }

    pub(crate) fn stem(&mut self, word: &str) -> Stem {
        if let Some(stem) = self.by_word.get(word) {
            return *stem;
        }
        let text = match word.trim_start_matches('0') {
            digits if word.starts_with('0') && !digits.is_empty() => digits.to_owned(),
            _ if let Some(name) = CALENDAR.split(' ').find(|name| is_short_for(word, name)) => name.to_owned(),
            // The stemmer would make these the same as words that mean something else.
            _ if is_in("settings news us following personal organization busy", word) => word.to_owned(),
            _ => text::stem(word),
        };
        let next = self.stems.len();
        let stem = *self.by_stem.entry(text.clone()).or_insert(next);
        if stem == next {
            self.stems.push(text);
        }
        self.by_word.insert(word.to_owned(), stem);
        stem
    }

    pub(crate) fn read(&mut self, text: &str, is_code: bool) -> Vec<Stem> {
        tokens(text, is_code).iter().map(|token| self.stem(&token.text)).collect()
    }

    pub(crate) fn text(&self, stem: Stem) -> &str {
        self.stems.get(stem).map_or("", String::as_str)
    }

    pub(crate) fn stems(&self) -> &[String] {
        &self.stems
    }
}

/// The likeness of two stems that are one keystroke apart.
pub(crate) const TYPO: f32 = 0.6;

/// How alike two stems are in spelling, from 0 to 1. It allows for typos, abbreviations and parts of compounds.
pub(crate) fn likeness(asked: &str, found: &str) -> f32 {
    if asked == found {
        return 1.0;
    }
    let (short, long) = if asked.len() <= found.len() { (asked, found) } else { (found, asked) };
    let is_negation = ["un", "de", "dis", "non", "in"].iter().any(|prefix| long.strip_prefix(prefix) == Some(short));
    match short.len() {
        _ if is_negation || short.starts_with(|it: char| it.is_numeric()) => 0.0,
        5.. if long.len() - short.len() <= 1
            && asked.as_bytes().first() == found.as_bytes().first()
            && strsim::osa_distance(asked, found) == 1 =>
        {
            TYPO
        }
        4.. if long.starts_with(short) => 0.55,
        4.. if long.ends_with(short) && long.len() >= short.len() + 3 => 0.45,
        6.. if long.contains(short) => 0.45,
        3 if long.starts_with(short) && short == found => 0.3,
        _ => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str, is_code: bool) -> Vec<String> {
        tokens(text, is_code).into_iter().map(|token| token.text).collect()
    }

    #[test]
    fn words_are_folded_and_split() {
        assert_eq!(
            words("Sign me up for the Café, Straße 12b", false),
            ["signup", "for", "cafe", "strasse", "12", "b"]
        );
        assert_eq!(words("cardHolder_name", true), ["card", "holder", "name"]);
        assert_eq!(words(" × ", false), ["close"]);
        assert_eq!([words("...", false), words("?!...", false)], [vec!["ellipsis"], vec![]]);
        assert_eq!(words("保存する", false), ["保", "存", "す", "る"]);
    }

    #[test]
    fn a_negation_or_another_number_is_no_near_spelling() {
        assert_eq!(likeness("subscrib", "unsubscrib"), 0.0);
        assert_eq!(likeness("10423", "10428"), 0.0);
        assert!(likeness("calender", "calendar") > 0.5);
    }
}
