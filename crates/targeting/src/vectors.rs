//! Word vectors for the language of interfaces, which say how close two wordings are in meaning.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::{
    text,
    words::{Stem, Vocabulary},
};

/// How many numbers a vector has.
pub const DIMENSIONS: usize = 128;
/// A scale as `f32`, then four bits for each dimension.
const ENTRY_BYTES: usize = 4 + DIMENSIONS / 2;
/// The sixteen values of four bits lie evenly on both sides of this.
const MIDDLE: f32 = 7.5;

/// The table that ships. `cargo fit` writes it.
pub static VECTORS: LazyLock<WordVectors<'static>> =
    LazyLock::new(|| WordVectors::read(include_bytes!("vectors.bin")).unwrap_or_default());

/// The meaning of a word or a phrase. The longer a word's vector is, the more it counts in a phrase.
#[derive(Clone, Copy, Debug)]
pub struct Vector(pub [f32; DIMENSIONS]);

impl Vector {
    pub(crate) const ZERO: Self = Self([0.0; DIMENSIONS]);

    pub(crate) fn add(&mut self, other: &Self, weight: f32) {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, part)| *sum += weight * part);
    }

    /// The cosine, if both have the length 1.
    pub(crate) fn dot(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0)
    }

    pub(crate) fn length(&self) -> f32 {
        self.dot(self).sqrt()
    }

    /// The same direction with the length 1. A zero vector stays as it is.
    pub(crate) fn unit(self) -> Self {
        let length = self.length().max(1e-6);
        Self(self.0.map(|part| part / length))
    }
}

/// The sum of the products. It keeps eight sums apart, so that the compiler can work them out at once.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// A vector for each stem that it knows, and for some pairs of stems that mean more than their parts.
#[derive(Debug, Default)]
pub struct WordVectors<'a> {
    entries: HashMap<&'a str, &'a [u8; ENTRY_BYTES]>,
}

impl<'a> WordVectors<'a> {
    /// The bytes are the keys, one a line, then a NUL, then an entry for each key.
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let (keys, entries) = bytes.split_at(bytes.iter().position(|byte| *byte == 0)?);
        let (entries, _) = entries.get(1..)?.as_chunks();
        Some(Self { entries: std::str::from_utf8(keys).ok()?.lines().zip(entries).collect() })
    }

    /// The bytes that [`Self::read`] takes.
    pub fn write(entries: &[(&str, Vector)]) -> Vec<u8> {
        let mut bytes: Vec<u8> = entries.iter().flat_map(|(key, _)| key.bytes().chain([b'\n'])).chain([0]).collect();
        for (_, Vector(parts)) in entries {
            let scale = parts.iter().fold(f32::MIN_POSITIVE, |most, part| most.max(part.abs())) / MIDDLE;
            let levels = parts.map(|part| (part / scale + MIDDLE).round() as u8);
            let (low, high) = levels.split_at(DIMENSIONS / 2);
            bytes
                .extend(scale.to_le_bytes().into_iter().chain(low.iter().zip(high).map(|(low, high)| high << 4 | low)));
        }
        bytes
    }

    /// The keys under which the words of a text would be looked up: its stems, then each two in a row.
    pub fn keys_of(text: &str) -> (Vec<String>, Vec<String>) {
        let mut vocabulary = Vocabulary::new();
        let stems: Vec<String> =
            vocabulary.read(text, false).iter().map(|it| vocabulary.text(*it).to_owned()).collect();
        let pairs = stems.windows(2).map(|pair| pair.join(" ")).collect();
        (stems, pairs)
    }

    pub(crate) fn get(&self, key: &str) -> Option<Vector> {
        let (scale, parts) = self.entries.get(key)?.split_first_chunk()?;
        let scale = f32::from_le_bytes(*scale);
        let mut vector = Vector::ZERO;
        let (low, high) = vector.0.split_at_mut(DIMENSIONS / 2);
        for ((low, high), byte) in low.iter_mut().zip(high).zip(parts) {
            (*low, *high) = (scale * (f32::from(byte & 0xf) - MIDDLE), scale * (f32::from(byte >> 4) - MIDDLE));
        }
        Some(vector)
    }

    /// A stem's vector. A long one that is not known may be made of two that are, as German words often are.
    pub(crate) fn word(&self, stem: &str) -> Option<Vector> {
        let compound = || {
            let (first, mut second) = (3..stem.len().saturating_sub(3)).rev().find_map(|at| {
                let (first, second) = stem.split_at_checked(at)?;
                let first = self.get(first).or_else(|| self.get(&text::stem(first)))?;
                Some((first, self.get(second)?))
            })?;
            second.add(&first, 1.0);
            Some(Vector(second.0.map(|part| 0.6 * part)))
        };
        self.get(stem).or_else(|| (9..32).contains(&stem.len()).then(compound).flatten())
    }

    /// The direction of a run of words, each of which counts with a weight.
    pub(crate) fn phrase(&self, vocabulary: &Vocabulary, words: impl IntoIterator<Item = (Stem, f32)>) -> Vector {
        let (mut sum, mut key, mut last) = (Vector::ZERO, String::new(), None);
        for (word, weight) in words {
            let word = vocabulary.text(word);
            self.word(word).iter().for_each(|vector| sum.add(vector, weight));
            if let Some((before, its_weight)) = last.replace((word, weight)) {
                key.clear();
                key.extend([before, " ", word]);
                self.get(&key).iter().for_each(|vector| sum.add(vector, weight.min(its_weight)));
            }
        }
        sum.unit()
    }

    /// The direction of a text.
    pub(crate) fn text(&self, vocabulary: &mut Vocabulary, text: &str, is_code: bool) -> Vector {
        let words = vocabulary.read(text, is_code);
        self.phrase(vocabulary, words.into_iter().map(|word| (word, 1.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_that_ships_knows_other_words_for_a_label() {
        let mut vocabulary = Vocabulary::new();
        let [asked, near, far] =
            ["get my money back", "Refunds", "Careers"].map(|it| VECTORS.text(&mut vocabulary, it, false));
        assert!(asked.dot(&near) > asked.dot(&far) + 0.3);
    }

    #[test]
    fn a_table_is_read_as_it_was_written() {
        let vector = Vector(std::array::from_fn(|at| at as f32 - 40.0));
        let bytes = WordVectors::write(&[("sign up", vector), ("null", Vector::ZERO)]);
        let table = WordVectors::read(&bytes).unwrap();
        assert!(
            table.get("sign up").unwrap().0.iter().zip(vector.0).all(|(read, written)| (read - written).abs() < 5.9)
        );
        assert_eq!((table.get("null").unwrap().length(), table.get("sign").is_none()), (0.0, true));
    }
}
