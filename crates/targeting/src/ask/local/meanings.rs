//! Which words of a page could stand for a word of a question, by their spelling or their vectors.

use std::cell::RefCell;

use foldhash::HashMap;

use super::{
    entities::Prototypes,
    lexicon,
    words::{Splitter, Stem, Word},
};
use crate::{
    vectors::{Vector, WordVectors},
    words::{self, Vocabulary},
};

/// Words with a smaller cosine share a subject at most, as "order" and "tracking" do.
const RELATED: f32 = 0.68;
/// Any two words have a cosine up to about this.
const UNRELATED: f32 = 0.15;
/// No guess counts as much as a listed synonym, because opposites have close vectors too.
const LIKELIEST: f32 = 0.82;
const MAX_GUESSES: usize = 16;

struct Entry {
    folded: String,
    key: words::Stem,
    vector: Option<Vector>,
}

pub(super) struct Meanings<'a> {
    vectors: &'a WordVectors<'a>,
    vocabulary: RefCell<Vocabulary>,
    entries: HashMap<Stem, Entry>,
    pub prototypes: Prototypes,
}

impl<'a> Meanings<'a> {
    /// The meanings of all the words that the splitter has seen.
    pub(super) fn new(vectors: &'a WordVectors<'a>, splitter: &Splitter) -> Self {
        let mut vocabulary = Vocabulary::new();
        let entry = |(stem, folded): (Stem, String)| {
            let key = vocabulary.stem(&folded);
            let vector = vectors.get(vocabulary.text(key)).filter(|_| !lexicon::is_stop(&folded)).map(Vector::unit);
            (stem, Entry { folded, key, vector })
        };
        let entries = splitter.spellings().into_iter().map(entry).collect();
        let prototypes = Prototypes::new(|words| vectors.text(&mut vocabulary, words, false));
        Self { vectors, vocabulary: RefCell::new(vocabulary), entries, prototypes }
    }

    pub(super) fn of_text(&self, text: &str) -> Vector {
        self.vectors.text(&mut self.vocabulary.borrow_mut(), text, false)
    }

    pub(super) fn of_words(&self, words: &[Word]) -> Vector {
        let keys = words.iter().filter_map(|word| Some((self.entries.get(&word.stem)?.key, 1.0)));
        self.vectors.phrase(&self.vocabulary.borrow(), keys)
    }

    pub(super) fn cosine(&self, word: &Word, meaning: &Vector) -> f32 {
        self.entries.get(&word.stem).and_then(|entry| entry.vector.as_ref()).map_or(0.0, |it| it.dot(meaning))
    }

    /// The page's words that have something to do with a meaning, each with its cosine.
    pub(super) fn related(&self, meaning: &Vector) -> HashMap<Stem, f32> {
        let cosines = self.entries.iter().filter_map(|(stem, entry)| Some((*stem, entry.vector?.dot(meaning))));
        cosines.filter(|(_, cosine)| *cosine > UNRELATED).collect()
    }

    /// How much a word counts in a phrase, or 0 if it has no vector.
    pub(super) fn weight(&self, folded: &str) -> f32 {
        let mut vocabulary = self.vocabulary.borrow_mut();
        let key = vocabulary.stem(folded);
        self.vectors.get(vocabulary.text(key)).map_or(0.0, |vector| vector.length())
    }

    /// Whether it is a word of everyday interfaces, which few names are.
    pub(super) fn is_common(&self, stem: Stem) -> bool {
        self.entries.get(&stem).is_some_and(|entry| entry.vector.is_some())
    }

    /// The page's words that may mean the same, each with how likely that is. A name has only other spellings.
    pub(super) fn guesses(&self, stem: Stem, folded: &str, is_name: bool) -> Vec<(Stem, f32)> {
        let (asked, (_, opposites)) = (self.of_text(folded), lexicon::sides(stem));
        // A page that has the word itself probably means something else by another.
        let trust = if self.entries.contains_key(&stem) { 0.8 } else { 1.0 };
        let guess = |(other, entry): (&Stem, &Entry)| {
            let cosine = entry.vector.filter(|_| !is_name).map_or(0.0, |vector| vector.dot(&asked));
            let meant = if cosine >= RELATED { (0.9 * cosine).min(LIKELIEST) } else { 0.0 };
            let likeness = spelt_alike(folded, &entry.folded).max(meant);
            (likeness > 0.0 && *other != stem && !opposites.contains(other) && !lexicon::is_stop(&entry.folded))
                .then_some((*other, trust * likeness))
        };
        let mut guesses: Vec<_> = self.entries.iter().filter_map(guess).collect();
        guesses.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        guesses.truncate(MAX_GUESSES);
        guesses
    }
}

/// Allows for the endings of any language, for abbreviations, and for the parts of compounds.
fn spelt_alike(asked: &str, found: &str) -> f32 {
    if asked.contains(char::is_numeric) {
        return 0.0;
    }
    if found.starts_with(char::is_numeric) {
        return if found.trim_start_matches(char::is_numeric) == asked { LIKELIEST } else { 0.0 };
    }
    let shared = asked.chars().zip(found.chars()).take_while(|(a, b)| a == b).count();
    let (ours, theirs) = (asked.chars().count(), found.chars().count());
    let ends_in = |long: &str, short: &str| short.len() >= 4 && long.strip_suffix(short).is_some_and(|it| it.len() > 3);
    let is_contraction = || {
        let mut letters = asked.chars();
        found.chars().all(|it| it.is_ascii() && !"aeiou".contains(it) && letters.any(|other| other == it))
    };
    match shared {
        5.. if shared + 3 >= ours.max(theirs) => LIKELIEST,
        4.. if shared + 2 >= ours.max(theirs) || shared == theirs => 0.7,
        6.. => 0.65,
        4.. if shared == ours => 0.6,
        3 if shared == theirs => 0.65,
        1.. if (3..=4).contains(&theirs) && is_contraction() => 0.7,
        _ if ends_in(asked, found) || ends_in(found, asked) => 0.6,
        _ => 0.0,
    }
}
