//! Tells when a description gives only a part of a control's name, as "Delete button" does of "Delete account".

use tabwire_snapshot::{
    Role,
    query::{bare_name, extends_a_word},
};

use super::{
    description::{Kind, Part, Target, Term},
    lexicon,
    words::{Stem, Vocabulary, is_in, likeness},
};
use crate::target::{candidate::Candidate, classifier::Query, purpose::Purpose};

/// Words of a name that do not change what the control does.
const SLIGHT_WORDS: &str = "a s to of for in with at by and or us here click";
/// How a recorded description ends its label.
const ROLE_WORDS: &str = "menuitem menuitemcheckbox menuitemradio treeitem switch option";
/// The likeness at which two words count as the same, allowing for a typo. Below it, one is only a part of the other.
const SAME_WORD: f32 = 0.6;

/// Whether the candidate is a control that is pressed, and its name has words that the description lacks.
pub(crate) fn is_partly_named(query: &Query, candidate: &Candidate) -> bool {
    let role = candidate.role;
    if !role.is_control() || role.is_field() || matches!(query.purpose, Purpose::Fill | Purpose::Select) {
        return false;
    }
    let facts = &candidate.facts;
    // Digits at the end of a name may be a count.
    if extends_a_word(facts.caption.trim_end_matches(char::is_numeric), &query.target) {
        return true;
    }
    let mut vocabulary = Vocabulary::new();
    let target = Target::parse(&query.target, &mut vocabulary);
    let mut compare = |name: &str| Comparison::of(&target, &bare_name(name), &mut vocabulary);
    // Matching the control's visible text in full is enough, even if its accessible name also names its record.
    if !facts.shown.is_empty() && facts.shown != facts.caption && compare(&facts.shown).is_whole() {
        return false;
    }
    let name = compare(&facts.caption);
    if name.lacking == 0 {
        return false;
    }
    let has = |test: fn(Part) -> bool| target.terms.iter().any(|term| test(term.part));
    let is_by_look = !facts.shows_words && has(|part| matches!(part, Part::Kind(Kind::Icon | Kind::Picture)));
    let is_exact_label = name.shared.iter().any(|term| term.is_literal || !term.text.is_ascii()) || name.shares_command;
    if is_by_look || role.is_checkable() || role == Role::Option {
        // A picture is described by what it shows, and a choice by its topic, unless the words are meant as its label.
        return is_exact_label && name.shares_spelling;
    }
    if name.shared.is_empty() {
        let given = target.terms.iter().filter(|term| matches!(term.part, Part::Content | Part::Plain)).count();
        return name.lacking > given && !has(|part| matches!(part, Part::Position(_)));
    }
    // "Privacy statement" may be other words for "Privacy policy".
    is_exact_label || name.unmatched < name.lacking
}

/// The result of comparing a control's name with a description.
struct Comparison<'a> {
    /// How many words of the name the description lacks.
    lacking: usize,
    /// The words of the description's label that the name has, by spelling or meaning.
    shared: Vec<&'a Term>,
    /// How many words of the description's label the name lacks.
    unmatched: usize,
    shares_spelling: bool,
    /// Both say to change something, such as to delete it.
    shares_command: bool,
}

impl<'a> Comparison<'a> {
    fn of(target: &'a Target, name: &str, vocabulary: &mut Vocabulary) -> Self {
        let words = vocabulary.read(name, false);
        let senses = lexicon::senses(vocabulary, &words);
        let alike = |term: &Term, word: &Stem| likeness(vocabulary.text(term.stem), vocabulary.text(*word));
        let is_meant = |meaning| target.senses.iter().any(|asked| asked.meaning == meaning);
        let is_given = |(at, word): &(usize, &Stem)| {
            let text = vocabulary.text(**word);
            let is_compound =
                |pair: &[Term]| pair.iter().map(|term| vocabulary.text(term.stem)).collect::<String>() == text;
            is_in(SLIGHT_WORDS, text)
                || target.terms.iter().any(|term| alike(term, word) >= SAME_WORD)
                || target.terms.windows(2).any(is_compound)
                || senses.iter().any(|sense| sense.words.contains(at) && is_meant(sense.meaning))
        };
        let lacking = words.iter().enumerate().filter(|word| !is_given(word)).count();

        let is_spelt = |term: &Term| words.iter().any(|word| alike(term, word) > 0.0);
        let meanings = |at: usize| {
            let asked = target.senses.iter().filter(move |asked| asked.words.contains(&at)).map(|asked| asked.meaning);
            asked.filter(|meaning| senses.iter().any(|sense| sense.meaning == *meaning))
        };
        let mut comparison =
            Self { lacking, shared: Vec::new(), unmatched: 0, shares_spelling: false, shares_command: false };
        for (at, term) in target.terms.iter().enumerate().filter(|(_, term)| term.in_head) {
            let is_content = term.part == Part::Content && !is_in(ROLE_WORDS, &term.text);
            // In "the first story", the noun says what is counted.
            let is_plain_label = term.part == Part::Plain && target.position().is_none();
            if (is_content || is_plain_label) && (is_spelt(term) || (is_content && meanings(at).next().is_some())) {
                comparison.shared.push(term);
                comparison.shares_spelling |= is_spelt(term);
                comparison.shares_command |= meanings(at).any(lexicon::is_command);
            } else {
                comparison.unmatched += usize::from(is_content);
            }
        }
        comparison
    }

    fn is_whole(&self) -> bool {
        self.lacking == 0 && !self.shared.is_empty()
    }
}
