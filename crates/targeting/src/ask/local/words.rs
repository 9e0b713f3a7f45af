//! Text as the words that questions and pages are matched by.

use std::{
    cell::RefCell,
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use super::{inflections, lexicon};
use crate::text::{self, Breaks};

/// A word without its case, accents and English ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Stem(u64);

#[derive(Clone, Debug)]
pub(super) struct Word {
    pub stem: Stem,
    pub span: Range<usize>,
    /// Whether this is a stop word, which carries grammar rather than meaning.
    pub stop: bool,
    pub capital: bool,
    pub numeric: bool,
}

/// Cuts texts into words, and remembers the stems that it has worked out.
#[derive(Default)]
pub(super) struct Splitter {
    known: RefCell<HashMap<String, (Stem, bool)>>,
}

impl Splitter {
    pub(super) fn stem(&self, word: &str) -> Stem {
        self.look_up(word).0
    }

    pub(super) fn words(&self, text: &str) -> Vec<Word> {
        let mut words: Vec<Word> = Vec::new();
        for span in text::spans(text, Breaks::default()) {
            let written = slice(text, &span);
            if let Some(last) = words.last_mut() {
                let (first, gap) = (slice(text, &last.span), slice(text, &(last.span.end..span.start)));
                let whole = match (gap, written) {
                    ("'" | "’", "s" | "S" | "re" | "ve" | "ll" | "m" | "d") | ("(", "s") => continue,
                    ("'" | "’", "t") => Some("not"),
                    (".", _) if is_initial(written) && first.len() < 8 && first.split('.').all(is_initial) => {
                        (last.stem, last.stop) = (self.stem(&format!("{}{written}", first.replace('.', ""))), false);
                        last.span.end = span.end;
                        continue;
                    }
                    // A decimal, a version and a time of day are one word each.
                    ("." | "," | ":", _)
                        if last.numeric && first.len() < 24 && written.chars().all(char::is_numeric) =>
                    {
                        last.span.end = span.end;
                        last.stem = self.stem(&slice(text, &last.span).replace(',', ""));
                        continue;
                    }
                    (" " | "-", _) => lexicon::compound(first, written),
                    _ => None,
                };
                if let Some(whole) = whole {
                    (last.stem, last.stop) = self.look_up(whole);
                    last.span.end = span.end;
                    continue;
                }
            }
            let (stem, stop) = self.look_up(written);
            // The "D" of "vitamin D" and the "L" of "Ada L. King" are no French articles.
            let after = slice(text, &(span.end..text.len()));
            let is_letter = is_initial(written) && (after.starts_with('.') || !matches!(written, "A" | "I"));
            let stop = stop && (!is_letter || after.starts_with(['\'', '’']));
            let (capital, numeric) = (written.starts_with(char::is_uppercase), written.chars().all(char::is_numeric));
            words.push(Word { stem, span, stop, capital, numeric });
        }
        // The last full stop of "U.S." ends no sentence.
        for word in words.iter_mut().filter(|word| slice(text, &word.span).contains('.')) {
            word.span.end += usize::from(slice(text, &(word.span.end..text.len())).starts_with('.'));
        }
        words
    }

    /// The words of a class or an id, such as `post-authorName`.
    pub(super) fn identifier(&self, text: &str) -> Vec<Stem> {
        self.words(&spaced(text)).iter().filter(|word| !word.stop && !word.numeric).map(|word| word.stem).collect()
    }

    /// One folded spelling of each stem that it has seen.
    pub(super) fn spellings(&self) -> Vec<(Stem, String)> {
        let mut all: Vec<_> = self.known.borrow().iter().map(|(word, (stem, _))| (*stem, text::fold(word))).collect();
        all.sort_unstable();
        all.dedup_by_key(|(stem, _)| *stem);
        all
    }

    fn look_up(&self, word: &str) -> (Stem, bool) {
        if let Some(known) = self.known.borrow().get(word) {
            return *known;
        }
        let plain = text::fold(word);
        let mut hasher = DefaultHasher::new();
        text::stem(inflections::base(&plain)).hash(&mut hasher);
        let found = (Stem(hasher.finish()), lexicon::is_stop(&plain));
        self.known.borrow_mut().insert(word.to_owned(), found);
        found
    }
}

/// Whether it is one capital, as each part of "U.S." is.
fn is_initial(word: &str) -> bool {
    word.len() == 1 && word.starts_with(char::is_uppercase)
}

/// `order_total` and `orderTotal` as "order total".
pub(super) fn spaced(identifier: &str) -> String {
    let mut text = String::new();
    for character in identifier.chars() {
        if character.is_uppercase() && text.ends_with(char::is_lowercase) {
            text.push(' ');
        }
        text.push(if character == '_' { ' ' } else { character });
    }
    text.to_lowercase()
}

/// Those bytes of the text, or nothing if they are not there.
pub(super) fn slice<'a>(text: &'a str, span: &Range<usize>) -> &'a str {
    text.get(span.clone()).unwrap_or_default()
}
