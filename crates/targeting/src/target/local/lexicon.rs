//! The meanings that interface words and icons share, read from `lexicon.txt`.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use crate::words::{Stem, Vocabulary};

/// A line of the lexicon, by name.
pub(super) type Meaning = &'static str;

/// A meaning, and the words of a text that have it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Sense {
    pub meaning: Meaning,
    pub words: Range<usize>,
}

struct Wording {
    stems: Vec<String>,
    meaning: Meaning,
}

struct Lexicon {
    by_first_stem: HashMap<String, Vec<Wording>>,
    opposites: Vec<(Meaning, Meaning)>,
    commands: Vec<Meaning>,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lexicon = Lexicon { by_first_stem: HashMap::new(), opposites: Vec::new(), commands: Vec::new() };
    let mut vocabulary = Vocabulary::new();
    for line in include_str!("lexicon.txt").lines().filter(|line| !line.starts_with('#')) {
        lexicon.opposites.extend(line.split_once(" <> "));
        lexicon.commands.extend(line.strip_prefix("commands = ").into_iter().flat_map(|list| list.split(' ')));
        let Some((meaning, wordings)) = line.split_once(": ") else { continue };
        for wording in wordings.split(", ") {
            let stems = vocabulary.read(wording, false);
            let stems: Vec<String> = stems.into_iter().map(|stem| vocabulary.text(stem).to_owned()).collect();
            if let Some(first) = stems.first() {
                lexicon.by_first_stem.entry(first.clone()).or_default().push(Wording { stems, meaning });
            }
        }
    }
    lexicon
});

/// Every meaning that a run of the words has. An "a" between them is passed over.
pub(super) fn senses(vocabulary: &Vocabulary, words: &[Stem]) -> Vec<Sense> {
    let mut found = Vec::new();
    for (start, first) in words.iter().enumerate() {
        for wording in LEXICON.by_first_stem.get(vocabulary.text(*first)).into_iter().flatten() {
            let mut rest = words.iter().map(|stem| vocabulary.text(*stem)).enumerate().skip(start);
            let end = wording.stems.iter().try_fold(start, |_, wanted| {
                let (at, word) = rest.find(|(_, word)| *word != "a" || wanted == "a")?;
                (word == wanted).then_some(at + 1)
            });
            found.extend(end.map(|end| Sense { meaning: wording.meaning, words: start..end }));
        }
    }
    found
}

/// Whether one text has a meaning whose opposite the other has, and they do not share either.
pub(super) fn are_opposed(asked: &[Sense], found: &[Sense]) -> bool {
    let has = |senses: &[Sense], meaning: Meaning| senses.iter().any(|sense| sense.meaning == meaning);
    let only = |a: Meaning, b: Meaning| has(asked, a) && has(found, b) && !has(asked, b) && !has(found, a);
    !found.is_empty() && LEXICON.opposites.iter().any(|&(a, b)| only(a, b) || only(b, a))
}

/// Whether the lexicon lists this stem on its own, so that it is not a typo of another word.
pub(super) fn knows(stem: &str) -> bool {
    LEXICON.by_first_stem.get(stem).is_some_and(|wordings| wordings.iter().any(|it| it.stems.len() == 1))
}

/// Whether a meaning is one of changing something.
pub(super) fn is_command(meaning: Meaning) -> bool {
    LEXICON.commands.contains(&meaning)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<Sense> {
        let mut vocabulary = Vocabulary::new();
        let words = vocabulary.read(text, false);
        senses(&vocabulary, &words)
    }

    #[test]
    fn wordings_are_found_across_articles_and_opposites_are_told() {
        assert!(read("now create a account").contains(&Sense { meaning: "register", words: 1..4 }));
        assert!(are_opposed(&read("Sign out"), &read("Log in")));
        assert!(!are_opposed(&read("Sign out"), &read("Log in or log out")));
    }

    #[test]
    fn every_opposite_is_a_meaning() {
        let meanings: Vec<_> = LEXICON.by_first_stem.values().flatten().map(|wording| wording.meaning).collect();
        assert!(LEXICON.opposites.len() > 10);
        for (a, b) in &LEXICON.opposites {
            assert!(meanings.contains(a) && meanings.contains(b), "{a} <> {b}");
        }
    }
}
