//! One word of a question, and the words of a page that stand for it.

use foldhash::HashMap;

use super::words::{Stem, Word};

pub(super) const SYNONYM: f32 = 0.88;

/// What a word does in its question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    /// It says which property is wanted, so it should be in the value's label.
    Head,
    /// It is a name, a number or in quotes, so it must be near the value.
    Name,
    Plain,
    /// The word adds to the score if the page has it, but its absence costs nothing.
    Incidental,
}

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub stem: Stem,
    pub written: String,
    pub part: Part,
    /// Its cosine with each related word of the page. A name has none, because a like name is another thing.
    pub cosines: HashMap<Stem, f32>,
    /// How much it counts in a phrase, by the word vectors.
    pub weight: f32,
    /// Other words for it.
    pub forms: Vec<Stem>,
    /// Words of the page that may mean the same, with how likely that is.
    pub guesses: HashMap<Stem, f32>,
    /// It says what a superlative compares, as in "most views".
    pub measures: bool,
    /// It says what a position counts, as in "second story".
    pub names_row: bool,
    /// It is the noun of "how many".
    pub is_counted: bool,
    /// It picks out one case of several, as in "price for students".
    pub narrows: bool,
}

impl Term {
    /// How well a word of the page stands for the term, from 0 to 1.
    pub(super) fn strength(&self, stem: Stem) -> f32 {
        match stem == self.stem {
            true => 1.0,
            false if self.forms.contains(&stem) => SYNONYM,
            false => 0.0,
        }
    }

    /// The same, with guesses.
    pub(super) fn likeness(&self, stem: Stem) -> f32 {
        self.strength(stem).max(self.guesses.get(&stem).copied().unwrap_or(0.0))
    }

    /// The same, or else how close the word's meaning is.
    pub(super) fn affinity(&self, stem: Stem) -> f32 {
        self.likeness(stem).max(self.cosines.get(&stem).copied().unwrap_or(0.0))
    }

    pub(super) fn like(&self, words: &[Word]) -> f32 {
        words.iter().map(|word| self.likeness(word.stem)).fold(0.0, f32::max)
    }

    pub(super) fn best(&self, stems: impl IntoIterator<Item = Stem>) -> f32 {
        stems.into_iter().map(|stem| self.strength(stem)).fold(0.0, f32::max)
    }

    pub(super) fn among(&self, words: &[Word]) -> f32 {
        self.best(words.iter().map(|word| word.stem))
    }
}
