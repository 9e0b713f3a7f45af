//! Which words of a description one text of the page accounts for.

use super::{
    codes::{Code, codes},
    description::{MAX_TERMS, Part, Target, Term},
    lexicon::{self, Sense},
};
use crate::notation::{Locale, moments};
use crate::order::number_of;
use crate::target::scene::Scene;
use crate::text::is_identifier;
use crate::vectors::{Vector, WordVectors};
use crate::words::{Stem, TYPO, Vocabulary, is_in, likeness, months};

/// A strength from 0 to 1 for each term of a description.
pub(super) type PerTerm = [f32; MAX_TERMS];

pub(super) const NOTHING: PerTerm = [0.0; MAX_TERMS];
/// Below this cosine, two words have nothing to do with each other.
const UNRELATED: f32 = 0.25;
/// Words of a label that a description need not repeat.
const SLIGHT_WORDS: &str = "a to of on in for and or with by at us is click here";
/// The meanings of the controls that end a list without being its members.
pub(super) const ONWARDS: &str = "next previous more readmore loadmore all";

#[derive(Clone, Copy)]
pub(super) struct Match {
    /// How well each term matches by spelling.
    pub literal: PerTerm,
    /// How well each term matches by a shared meaning in the lexicon.
    pub meant: PerTerm,
    /// Each term's highest cosine with another word of the text.
    pub akin: PerTerm,
    /// The share of the text that the description has, or has words close to.
    pub nearly_covered: f32,
    /// How far the text's least related word is from every term.
    pub strangest: f32,
    /// How many words the text has.
    pub words: usize,
    /// The share of the text that the description has.
    pub covered: f32,
    /// The description has the whole text, in order.
    pub is_quoted_whole: bool,
    /// The share of the description's adjacent word pairs that the text also has.
    pub pairs: f32,
    /// The terms that stand next to another term in the text, one bit for each.
    pub paired: u32,
    /// The numbers in whose place the text has another, as "Passenger 2" has for "passenger 4". One bit for each.
    pub renumbered: u32,
    /// It has another number before a noun, as "3 people" has for "6 people".
    pub counts_others: bool,
    pub is_opposed: bool,
    /// It has a meaning of the lexicon that the description lacks.
    pub means_more: bool,
    /// Whether the text opens with a command that the description lacks, as "Add to cart" does for "my cart".
    pub is_unasked: bool,
    /// The text opens with a command.
    pub is_command: bool,
    /// It is short and leads to more of a list, as "Next" and "See more posts" do.
    pub leads_on: bool,
    /// It opens by saying to delete something.
    pub deletes: bool,
}

impl Match {
    /// Either way of matching, a synonym counting for a little less.
    pub(super) fn best(&self) -> PerTerm {
        std::array::from_fn(|term| self.literal[term].max(0.9 * self.meant[term]))
    }
}

pub(super) struct Matcher<'a> {
    target: &'a Target,
    pub vocabulary: Vocabulary,
    pub vectors: &'a WordVectors<'a>,
    /// Each term's vector, or zeros.
    pub term_vectors: Vec<Vector>,
    /// For each stem of the vocabulary so far, the terms that it is close to in meaning.
    akin: Vec<Vec<(usize, f32)>>,
    /// For each stem of the vocabulary so far, the terms that it is like.
    alike: Vec<Vec<(usize, f32)>>,
    /// Each two terms as one word: "time zone" as "timezone", and "stop watching" as "unwatch".
    compounds: Vec<Option<Stem>>,
    codes: Vec<Code>,
    head_senses: Vec<Sense>,
    names_month: bool,
    /// The number that each term names, in digits or in words.
    numbers: Vec<Option<usize>>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(
        target: &'a Target,
        scene: &Scene,
        mut vocabulary: Vocabulary,
        vectors: &'a WordVectors<'a>,
    ) -> Self {
        let pairs = target.terms.iter().zip(target.terms.iter().skip(1));
        let compound = |(a, b): (&Term, &Term)| {
            let start = if is_undoing(a, b) { "un" } else { &a.text };
            (!a.is_number() || !b.is_number()).then(|| vocabulary.stem(&format!("{start}{}", b.text)))
        };
        let compounds = pairs.map(compound).collect();
        // "Close without saving" does not ask to save.
        let head = target.terms.iter().take_while(|term| term.in_head && !term.is_negation).count();
        // What is counted, as in "the first attachment", is no command.
        let head = head.min(target.position().map_or(head, |(at, _)| at));
        let in_head = |sense: &&Sense| sense.words.start < head;
        let head_senses = target.senses.iter().filter(in_head).cloned().collect();
        let vector = |term: &Term| vectors.word(vocabulary.text(term.stem)).unwrap_or(Vector::ZERO);
        let term_vectors = target.terms.iter().map(vector).collect();
        let names_month = target.terms.iter().any(|term| months().any(|it| it == vocabulary.text(term.stem)));
        // The "first" of "added first" is a superlative, and not the 1 of a price.
        let superlative = target.extreme().map_or(0..0, |(words, _)| words);
        let number = |(at, term): (usize, &Term)| {
            number_of(&term.text).filter(|_| term.part == Part::Content && !superlative.contains(&at))
        };
        Self {
            target,
            names_month,
            numbers: target.terms.iter().enumerate().map(number).collect(),
            vocabulary,
            vectors,
            term_vectors,
            akin: Vec::new(),
            alike: Vec::new(),
            compounds,
            codes: codes(target, scene),
            head_senses,
        }
    }

    /// Like `read`, and a date in digits also has the name of its month if the description names one.
    pub(super) fn read_dated(&mut self, text: &str, locale: Locale) -> Match {
        let month = |day: String| months().nth(day.get(5..7)?.parse::<usize>().ok()?.checked_sub(1)?);
        let dates = if self.names_month && text.len() < 60 { moments(text, locale) } else { Vec::new() };
        match dates.into_iter().find_map(|date| month(date.day?)) {
            Some(month) => self.read(&format!("{text} {month}"), false),
            None => self.read(text, false),
        }
    }

    pub(super) fn read(&mut self, text: &str, is_code: bool) -> Match {
        let is_split = !is_code && self.has_other_identifier(text);
        let words = self.vocabulary.read(text, is_code || is_split);
        self.learn_new_stems();
        let (mut literal, mut meant) = (NOTHING, NOTHING);
        let mut used = vec![0.0_f32; words.len()];
        let mut note = |found: &mut PerTerm, terms, at: std::ops::Range<usize>, strength: f32| {
            raise(found.get_mut(terms), strength);
            raise(used.get_mut(at), strength);
        };
        for (at, word) in words.iter().enumerate() {
            for &(term, strength) in self.alike.get(*word).into_iter().flatten() {
                note(&mut literal, term..term + 1, at..at + 1, strength);
            }
            if let Some(term) = self.compounds.iter().position(|compound| *compound == Some(*word)) {
                note(&mut literal, term..term + 2, at..at + 1, 1.0);
            }
            if let Some(term) = words.get(at + 1).filter(|_| !is_split).and_then(|next| self.term_made_of(*word, *next))
            {
                note(&mut literal, term..term + 1, at..at + 2, 1.0);
            }
        }
        let senses = lexicon::senses(&self.vocabulary, &words);
        for asked in &self.target.senses {
            for found in senses.iter().filter(|found| found.meaning == asked.meaning) {
                let strength = prominence(asked, &self.target.senses) * prominence(found, &senses);
                note(&mut meant, asked.words.clone(), found.words.clone(), strength);
            }
        }

        // The 4 of "4P" is not that of "4 stars".
        for code in self.codes.iter().filter(|code| !code.is_in(self.target, text, &words)) {
            code.terms
                .clone()
                .filter(|at| self.target.terms[*at].is_number() || code.terms.len() == 1)
                .for_each(|at| literal[at] = literal[at].min(0.3));
        }

        // A phrase must match as a whole: "Address" alone is only a weak match for "email address".
        for asked in self.target.senses.iter().filter(|it| it.words.len() > 1) {
            let is_region = asked.meaning.starts_with('@');
            let is_needed = |part: Part| part == Part::Content || is_region && part != Part::Function;
            let is_met = |at: usize| literal[at].max(meant[at]) > 0.9 || !is_needed(self.target.terms[at].part);
            if !asked.words.clone().all(is_met) {
                asked.words.clone().for_each(|at| literal[at] = literal[at].min(if is_region { 0.3 } else { 0.7 }));
            }
        }

        let weight = |word: &Stem| match self.vocabulary.text(*word) {
            text if text.len() <= 5 && is_in(SLIGHT_WORDS, text) => 0.1,
            text if text.starts_with(|it: char| it.is_numeric()) => 0.3,
            _ => 1.0,
        };
        let is_used = used.iter().any(|it| *it > 0.0);
        let share = || {
            let total: f32 = words.iter().map(weight).sum();
            words.iter().zip(&used).map(|(word, used)| weight(word) * used).sum::<f32>() / total
        };
        let (mut akin, mut nearly, mut total) = (NOTHING, 0.0, f32::MIN_POSITIVE);
        let mut strangest = 0.0_f32;
        for (word, used) in words.iter().zip(&used) {
            let close = self.akin.get(*word).map(Vec::as_slice).unwrap_or_default();
            close.iter().for_each(|&(term, cosine)| akin[term] = akin[term].max(cosine));
            let closest = close.iter().map(|(_, cosine)| *cosine).fold(*used, f32::max);
            nearly += weight(word) * closest;
            strangest = strangest.max(weight(word) * (1.0 - closest));
            total += weight(word);
        }
        let is_command = senses.iter().any(|it| it.words.start == 0 && lexicon::is_command(it.meaning));
        let terms = &self.target.terms;
        let undoes = |a: Stem, b: Stem| {
            self.vocabulary.text(a).strip_prefix("un").is_some_and(|it| it.len() > 2 && it == self.vocabulary.text(b))
        };
        let is_undone = |(term, met): (&Term, &f32)| {
            term.in_head && *met == 0.0 && words.iter().any(|word| undoes(term.stem, *word) || undoes(*word, term.stem))
        };
        // "Stop watching" is not the button "Watch".
        let is_redone =
            matches!(&terms[..], [a, b, ..] if is_undoing(a, b) && literal[0] == 0.0 && words[..] == [b.stem]);
        let is_run = |run: &[Term]| run.iter().map(|term| &term.stem).eq(&words);
        let is_pair = |pair: &&[Term]| words.windows(2).any(|it| pair.iter().map(|term| &term.stem).eq(it));
        let pairs = if is_used { terms.windows(2).filter(is_pair).count() } else { 0 };
        let mut paired = 0;
        let words_of = |pair: &[Term]| [pair[0].stem, pair[1].stem];
        for (at, pair) in terms.windows(2).enumerate().filter(|(at, _)| literal[*at].min(literal[at + 1]) > 0.0) {
            let [a, b] = words_of(pair);
            paired |= u32::from(words.windows(2).any(|it| it == [a, b] || it == [b, a])) * (0b11 << at);
        }
        let mut renumbered = 0;
        for at in (1..terms.len())
            .filter(|at| self.numbers[*at].is_some() && literal[at - 1] == 1.0 && terms[at - 1].part != Part::Function)
        {
            let is_other = |word: Stem| self.vocabulary.text(word).parse().is_ok_and(|it| Some(it) != self.numbers[at]);
            let numbers = || words.windows(2).filter(|it| it[0] == terms[at - 1].stem).map(|it| it[1]);
            renumbered |= u32::from(numbers().any(is_other)) << at;
        }
        // The 2 of "Shipment 1 of 2" is not that of "shipment 2".
        for at in (1..terms.len()).filter(|at| renumbered >> at & 1 == 1 && paired >> at & 1 == 0) {
            literal[at] = 0.0;
        }
        let counts_others = terms.windows(2).zip(&self.numbers).any(|(pair, number)| {
            let mut counts = words
                .windows(2)
                .filter(|it| it[1] == pair[1].stem)
                .filter_map(|it| self.vocabulary.text(it[0]).parse().ok())
                .peekable();
            pair[0].is_number()
                && number.is_some()
                && pair[1].part == Part::Content
                && counts.peek().is_some()
                && counts.all(|it| Some(it) != *number)
        });
        Match {
            renumbered,
            counts_others,
            paired,
            strangest,
            literal,
            meant,
            akin,
            nearly_covered: nearly / total,
            words: words.len(),
            covered: if is_used { share() } else { 0.0 },
            is_quoted_whole: is_used && terms.windows(words.len()).any(is_run),
            pairs: pairs as f32 / (terms.len().max(2) - 1) as f32,
            is_unasked: used.first() == Some(&0.0) && is_command,
            is_command,
            leads_on: words.len() <= 6 && senses.iter().any(|it| it.words.start < 2 && is_in(ONWARDS, it.meaning)),
            deletes: senses.iter().any(|it| it.words.start == 0 && it.meaning == "delete"),
            means_more: senses.iter().any(|it| used.get(it.words.clone()).is_some_and(|used| used.contains(&0.0))),
            is_opposed: lexicon::are_opposed(&self.head_senses, &senses)
                || terms.iter().zip(&literal).any(is_undone)
                || is_redone,
        }
    }

    /// Whether the text has a name such as `getPage` that the description does not give, but may put in words.
    pub(super) fn has_other_identifier(&self, text: &str) -> bool {
        let is_given = |word: &str| self.target.terms.iter().any(|term| term.text.eq_ignore_ascii_case(word));
        let mut identifiers = text.split(|it: char| !it.is_alphabetic()).filter(|word| is_identifier(word)).peekable();
        identifiers.peek().is_some() && !identifiers.any(is_given)
    }

    fn learn_new_stems(&mut self) {
        for found in self.vocabulary.stems().iter().skip(self.alike.len()) {
            let terms = self.target.terms.iter().enumerate();
            let strengths = terms.map(|(at, term)| match likeness(self.vocabulary.text(term.stem), found) {
                _ if self.numbers[at].is_some() && self.numbers[at] == number_of(found) => (at, 1.0),
                strength @ (0.0 | 1.0) => (at, strength),
                _ if term.part != Part::Content => (at, 0.0),
                _ if lexicon::knows(found) && lexicon::knows(self.vocabulary.text(term.stem)) => (at, 0.0),
                // A word that has a vector of its own is no slip of the keys: "Maria" is not "Marta".
                TYPO if [found, self.vocabulary.text(term.stem)].iter().all(|it| self.vectors.get(it).is_some()) => {
                    (at, 0.0)
                }
                strength => (at, strength),
            });
            self.alike.push(strengths.filter(|(_, strength)| *strength > 0.0).collect());
            let vector = self.vectors.word(found).map(Vector::unit);
            let words = self.target.terms.iter().zip(&self.term_vectors).enumerate();
            let words = words.filter(|(_, (term, _))| term.part != Part::Function);
            let cosines =
                words.filter_map(|(at, (_, asked))| Some((at, vector?.dot(asked) / asked.length().max(1e-6))));
            self.akin.push(cosines.filter(|(_, cosine)| *cosine > UNRELATED).collect());
        }
    }

    /// The term that is these two words written as one.
    fn term_made_of(&self, first: Stem, second: Stem) -> Option<usize> {
        let (first, second) = (self.vocabulary.text(first), self.vocabulary.text(second));
        let is_word = first.starts_with(char::is_alphabetic);
        self.target
            .terms
            .iter()
            .position(|term| is_word && self.vocabulary.text(term.stem).strip_prefix(first) == Some(second))
    }
}

fn is_undoing(first: &Term, second: &Term) -> bool {
    is_in("stop quit", &first.text) && second.text.ends_with("ing")
}

/// A word's own meaning counts for less where it is part of a longer wording: the "account" of "close account".
fn prominence(sense: &Sense, all: &[Sense]) -> f32 {
    let holds = |other: &Sense| other.words.start <= sense.words.start && sense.words.end <= other.words.end;
    if all.iter().any(|other| holds(other) && other.words.len() > sense.words.len()) { 0.6 } else { 1.0 }
}

fn raise(values: Option<&mut [f32]>, strength: f32) {
    values.into_iter().flatten().for_each(|value| *value = value.max(strength));
}

/// Raises each strength to `scale` times the other's.
pub(super) fn merge(into: &mut PerTerm, other: &PerTerm, scale: f32) {
    into.iter_mut().zip(other).for_each(|(value, other)| *value = value.max(other * scale));
}
