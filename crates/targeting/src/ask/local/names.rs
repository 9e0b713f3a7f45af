//! The proper names of a page's running text, which gives a person's full name once and then only the surname.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::{
    lines::{Line, Source},
    words::{Stem, Word, slice},
};

#[derive(Default)]
pub(super) struct Names {
    /// The words that have a capital in the middle of a sentence.
    capitalised: HashSet<Stem>,
    /// The line and the bytes of the first two-word name that ends in each word. `None` if two such names differ.
    full: HashMap<Stem, Option<(usize, Range<usize>)>>,
}

impl Names {
    /// `is_given` tells whether a word may be a given name, as a title such as "Senator" may not.
    pub(super) fn new(lines: &[Line], is_given: impl Fn(&Word) -> bool) -> Self {
        let mut names = Self::default();
        for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.source == Source::Prose) {
            names.capitalised.extend(line.words.iter().skip(1).filter(|word| word.capital).map(|word| word.stem));
            let is_name = |word: &Word| word.capital && !word.stop;
            let are_joined =
                |a: &Word, b: &Word| is_name(a) && is_name(b) && slice(&line.text, &(a.span.end..b.span.start)) == " ";
            for run in line.words.chunk_by(are_joined) {
                let [.., given, surname] = run else { continue };
                if is_given(given) {
                    let span = given.span.start..surname.span.end;
                    let known = names.full.entry(surname.stem).or_insert_with(|| Some((at, span.clone())));
                    known.take_if(|(other, theirs)| slice(&lines[*other].text, theirs) != slice(&line.text, &span));
                }
            }
        }
        names
    }

    pub(super) fn is_proper(&self, word: &Word) -> bool {
        self.capitalised.contains(&word.stem)
    }

    pub(super) fn in_full<'a>(&self, lines: &'a [Line], surname: &Word) -> Option<&'a str> {
        let (at, span) = self.full.get(&surname.stem)?.as_ref()?;
        Some(slice(&lines[*at].text, span))
    }
}
