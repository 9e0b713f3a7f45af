//! Whether a name is that of a person, a place or an organisation, and which of those a question wants.

use super::{lexicon, meanings::Meanings, question::Question, term::Part, words::Word};
use crate::vectors::Vector;

/// For each sort, some words that ask for it, and some that its names have. The word vectors supply the others.
const SEEDS: [(&str, &str); 3] = [
    (
        "person author manager leader scientist president student doctor player owner spokesman judge customer",
        "john david michael sarah anna peter maria robert susan smith jones wilson carlos james laura",
    ),
    (
        "city town country state province region destination location",
        "london chicago berlin tokyo texas france canada india sydney boston spain brazil",
    ),
    (
        "company organisation employer university institution agency publisher journal newspaper team",
        "university institute company corporation foundation association agency council inc group center committee",
    ),
];

/// The directions of the seeds.
pub(super) struct Prototypes {
    asking: [Vector; 3],
    naming: [Vector; 3],
}

impl Prototypes {
    pub(super) fn new(mut meaning: impl FnMut(&str) -> Vector) -> Self {
        Self { asking: SEEDS.map(|(words, _)| meaning(words)), naming: SEEDS.map(|(_, words)| meaning(words)) }
    }
}

/// A number from 0 to 1 each for a person, a place and an organisation.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entities(pub [f32; 3]);

impl Entities {
    pub(super) fn wanted(question: &Question, meanings: &Meanings<'_>) -> Self {
        let noun = question.terms.iter().rfind(|term| term.part == Part::Head);
        let written = noun.map_or("", |term| &term.written);
        let noun = meanings.of_text(written);
        let is_occupation = ["ist", "ian", "eer", "man", "cher", "pher", "ter"].iter().any(|it| written.ends_with(it));
        match () {
            () if question.starts_with(lexicon::WHO) => Self([1.0, 0.0, 0.2]),
            () if question.starts_with("where") => Self([0.0, 0.8, 0.5]),
            () => {
                let [person, place, body] = meanings.prototypes.asking.map(|it| sureness(it.dot(&noun)));
                Self([person.max(if is_occupation { 0.6 } else { 0.0 }), place, body])
            }
        }
    }

    pub(super) fn named(words: &[Word], meanings: &Meanings<'_>) -> Self {
        let names = || words.iter().take(6).filter(|word| word.capital);
        let nearest = |prototype: Vector| names().map(|word| meanings.cosine(word, &prototype)).fold(0.0, f32::max);
        Self(meanings.prototypes.naming.map(|it| sureness(nearest(it))))
    }

    pub(super) fn agreement(self, other: Self) -> f32 {
        self.0.iter().zip(other.0).map(|(a, b)| a * b).sum()
    }
}

/// Whether the word is near to given names, or is no word of everyday language.
pub(super) fn is_given_name(word: &Word, meanings: &Meanings<'_>) -> bool {
    let is_unknown = !meanings.is_common(word.stem);
    !lexicon::PERSON.has(word.stem) && (is_unknown || Entities::named(std::slice::from_ref(word), meanings).0[0] > 0.1)
}

fn sureness(cosine: f32) -> f32 {
    ((cosine - 0.12) / 0.35).clamp(0.0, 1.0)
}
