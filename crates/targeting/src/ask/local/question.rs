//! A question taken apart: what it asks for, what it asks it of, and in which unit.

use std::ops::Range;

use super::{
    lexicon::{self, Class},
    lines::Source,
    reading::Reading,
    words::{Stem, Word, slice, spaced},
};
use crate::ask::field::{Field, Kind};
use crate::notation::{Unit, scale};

const SYNONYM: f32 = 0.88;
const MAX_WORDS: usize = 48;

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
    /// Other words for it.
    pub forms: Vec<Stem>,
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

    pub(super) fn best(&self, stems: impl IntoIterator<Item = Stem>) -> f32 {
        stems.into_iter().map(|stem| self.strength(stem)).fold(0.0, f32::max)
    }

    pub(super) fn among(&self, words: &[Word]) -> f32 {
        self.best(words.iter().map(|word| word.stem))
    }
}

/// Which of several equally good values is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Selection {
    Nth(usize),
    Last,
    Least,
    Greatest,
}

#[derive(Clone, Debug)]
pub(super) struct Question {
    /// Every word of the question in lower case, stop words included, with a space before and after each.
    phrase: String,
    pub terms: Vec<Term>,
    pub unit: Option<Unit>,
    /// The answer is wanted in this power of ten.
    pub power: i32,
    pub selection: Option<Selection>,
}

impl Question {
    pub(super) fn new(field: &Field, reading: &Reading<'_>) -> Self {
        let text = if field.instructions.trim().is_empty() { spaced(&field.name) } else { field.instructions.clone() };
        let mut words = reading.splitter.words(&text);
        words.truncate(MAX_WORDS);
        let lower: Vec<String> = words.iter().map(|word| slice(&text, &word.span).to_lowercase()).collect();
        let phrase = format!(" {} ", lower.join(" "));
        let mut question = Self { phrase, terms: Vec::new(), unit: None, power: 0, selection: None };
        let mut parts = parts(&text, &words);
        if matches!(field.kind, Kind::Number | Kind::Duration) {
            question.take_unit(field, &text, &lower, &mut parts);
        }
        question.take_selection(reading, &words, &lower, &mut parts);
        let implied: &[&Class] = match field.kind {
            Kind::Date | Kind::Datetime => &[&lexicon::DAY],
            Kind::Duration => &[&lexicon::LENGTH_OF_TIME],
            Kind::Choice => &[&lexicon::TOPIC],
            _ => &[],
        };
        for (at, part) in parts.iter_mut().enumerate().filter(|(_, part)| **part == Some(Part::Plain)) {
            let introduces = lexicon::NAME.has(words[at].stem) && lower.get(at + 1).is_some_and(|next| next == "of");
            if introduces || implied.iter().any(|class| class.has(words[at].stem)) {
                *part = Some(Part::Incidental);
            }
        }
        // A page about one product or one job need not use that word.
        for (word, part) in words.iter().zip(&mut parts).filter(|(_, part)| **part == Some(Part::Plain)) {
            let is_subject = lexicon::SUBJECT.has(word.stem) && !question.counts();
            if is_subject && !reading.lines.iter().any(|line| line.words.iter().any(|it| it.stem == word.stem)) {
                *part = Some(Part::Incidental);
            }
        }
        // What is left out of a sum, as in "before tax", is not in its label.
        if let Some(at) =
            lower.iter().position(|word| matches!(word.as_str(), "before" | "excluding" | "without" | "including"))
            && field.kind == Kind::Number
        {
            parts[at + 1..].iter_mut().filter(|part| **part == Some(Part::Plain)).take(2).for_each(|part| *part = None);
            parts[at] = Some(Part::Incidental);
        }
        let mut head = head(&question, field.kind, &text, &words, &parts);
        // In "What does the kettle cost?", the kettle is what the page is about, not a label.
        let is_topic = |at: &usize| reading.is_about(|stem| stem == words[*at].stem);
        if !head.iter().all(is_topic) {
            head.retain(|at| !is_topic(at));
        }
        for at in head {
            // In "Which airport", the options are the airports.
            let is_category = field.kind == Kind::Choice && question.starts_with("which") && at == 1;
            parts[at] = Some(if is_category { Part::Incidental } else { Part::Head });
        }
        for (at, part) in parts.iter().enumerate().filter_map(|(at, part)| Some((at, (*part)?))) {
            let stem = words[at].stem;
            let mut forms: Vec<Stem> = lexicon::synonyms(stem).filter(|_| part != Part::Name).collect();
            // The page may write two words as one, or three as their initials.
            for (first, opening) in words.iter().enumerate().take(at + 1).skip(at.saturating_sub(2)) {
                let pair = lower.get(first..first + 2).filter(|_| first + 1 >= at).map(<[String]>::concat);
                let initials =
                    lower.get(first..first + 3).map(|it| it.iter().flat_map(|it| it.chars().next()).collect());
                let initials = initials.filter(|it: &String| !lexicon::is_stop(it) && opening.capital);
                forms.extend(pair.iter().chain(&initials).map(|word| reading.splitter.stem(word)));
            }
            if question.terms.iter().all(|term| term.stem != stem) {
                let narrows = at > 0 && matches!(lower[at - 1].as_str(), "for" | "in" | "from" | "with" | "at" | "per");
                question.terms.push(Term { stem, written: lower[at].clone(), part, forms, narrows });
            }
        }
        question
    }

    /// Whether it has one of these phrases, which are separated by `|`.
    pub(super) fn says(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.phrase.contains(&format!(" {phrase} ")))
    }

    pub(super) fn starts_with(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.phrase.starts_with(&format!(" {phrase} ")))
    }

    pub(super) fn ends_with(&self, word: &str) -> bool {
        self.phrase.ends_with(&format!(" {word} "))
    }

    /// Whether it asks how many there are of something.
    pub(super) fn counts(&self) -> bool {
        self.unit.is_none() && self.says("how many|number of|count")
    }

    pub(super) fn mentions(&self, class: &Class) -> bool {
        self.terms.iter().any(|term| class.has(term.stem))
    }

    pub(super) fn asks_for(&self, class: &Class) -> bool {
        self.terms.iter().any(|term| term.part == Part::Head && class.has(term.stem))
    }

    /// The terms that the page must have.
    pub(super) fn essential(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| term.part != Part::Incidental)
    }

    /// Whether nothing essential lies outside these classes.
    pub(super) fn is_only_about(&self, classes: &[&Class]) -> bool {
        self.essential().all(|term| lexicon::is_incidental(&term.written) || classes.iter().any(|it| it.has(term.stem)))
    }

    pub(super) fn has(&self, stem: Stem) -> bool {
        self.terms.iter().any(|term| term.strength(stem) > 0.0)
    }

    fn take_unit(&mut self, field: &Field, text: &str, lower: &[String], parts: &mut [Option<Part>]) {
        for at in 0..lower.len() {
            let qualifiers = ["us", "square", "sq", "of", "millions", "billions", "thousands"];
            let lead = lower[..at].iter().rposition(|word| !qualifiers.contains(&word.as_str()));
            let introduced = lead.is_some_and(|lead| matches!(lower[lead].as_str(), "in" | "as"));
            let counted = lead.is_none_or(|lead| matches!(lower[lead].as_str(), "many" | "number" | "what"));
            let unit = Unit::parse(&lower[at]);
            if unit.is_some() && lead.is_some_and(|lead| lower[lead] == "per") && at >= 2 && lower[at - 1] != "per" {
                parts[at - 1..=at].fill(Some(Part::Incidental));
            } else if let Some(power) = scale(&lower[at]).filter(|_| introduced) {
                (self.power, parts[at]) = (power, None);
            } else if unit.is_some_and(|unit| introduced || counted || unit.is_money() || unit.is_percent()) {
                self.unit = unit;
                let from = lead.filter(|_| introduced).map_or(at, |lead| lead + 1);
                parts[from..=at].iter_mut().flatten().for_each(|part| *part = Part::Incidental);
            }
        }
        let given = field.unit.as_deref().unwrap_or_default().to_lowercase();
        let sign = text.chars().filter(|it| "$€£¥%".contains(*it)).find_map(|it| Unit::parse(&it.to_string()));
        self.unit = given.split_whitespace().find_map(Unit::parse).or(self.unit).or(sign);
        self.power = given.split_whitespace().find_map(scale).unwrap_or(self.power);
    }

    /// "Last" names a position, unless the page itself says "last post".
    fn take_selection(&mut self, reading: &Reading<'_>, words: &[Word], lower: &[String], parts: &mut [Option<Part>]) {
        for (at, word) in lower.iter().enumerate() {
            let selection = match word.as_str() {
                "first" | "top" | "1st" | "topmost" => Selection::Nth(0),
                "second" | "2nd" => Selection::Nth(1),
                "third" | "3rd" => Selection::Nth(2),
                "fourth" | "4th" => Selection::Nth(3),
                "fifth" | "5th" => Selection::Nth(4),
                "last" | "final" => Selection::Last,
                "cheapest" | "lowest" | "smallest" | "earliest" | "oldest" | "shortest" => Selection::Least,
                "highest" | "largest" | "biggest" | "latest" | "newest" | "longest" | "dearest" => Selection::Greatest,
                _ => continue,
            };
            let Some(next) = words.get(at + 1).filter(|_| parts[at] == Some(Part::Plain)) else { continue };
            let has_pair =
                |line: &[Word]| line.windows(2).any(|it| it[0].stem == words[at].stem && it[1].stem == next.stem);
            let mut labels = reading.lines.iter().filter(|line| line.source != Source::Prose);
            let is_label = labels.any(|line| has_pair(&line.words) || has_pair(&line.name_words));
            if is_label {
                continue;
            }
            parts[at] = Some(Part::Incidental);
            self.selection = self.selection.or((!lexicon::NOT_COUNTED.has(next.stem)).then_some(selection));
        }
    }
}

/// Each word's `Part`, as far as its spelling shows. Stop words get `None`.
fn parts(text: &str, words: &[Word]) -> Vec<Option<Part>> {
    // In title case, a capital letter does not indicate a name.
    let title_case = words.len() <= 4 && text.split(' ').all(|word| !word.starts_with(char::is_lowercase));
    let part = |(at, word): (usize, &Word)| {
        let (before, after) = (slice(text, &(0..word.span.start)), slice(text, &(word.span.end..text.len())));
        let quoted = before.matches(['"', '“', '”']).count() % 2 == 1;
        let aside = before.matches('(').count() > before.matches(')').count();
        // The first word has a capital anyway, so it is a name only in "Ada Lovelace's".
        let opens_name =
            after.split(' ').nth(1).is_some_and(|it| it.starts_with(char::is_uppercase) && it.contains(['\'', '’']));
        let capital = word.capital && !title_case && (at > 0 || opens_name);
        let written = slice(text, &word.span);
        let in_code = joins(after.chars()) || joins(before.chars().rev());
        match () {
            () if word.stop && !quoted => None,
            () if aside && !quoted => Some(Part::Incidental),
            () if matches!(written, "1st" | "2nd" | "3rd" | "4th" | "5th") => Some(Part::Plain),
            () if quoted || capital || in_code || written.contains(|it: char| it.is_ascii_digit()) => Some(Part::Name),
            () if lexicon::is_incidental(&written.to_lowercase()) => Some(Part::Incidental),
            () => Some(Part::Plain),
        }
    };
    words.iter().enumerate().map(part).collect()
}

/// Whether the characters next to a word tie it to another, as in `notes.txt`.
fn joins(mut beside: impl Iterator<Item = char>) -> bool {
    matches!(beside.next(), Some('.' | '_' | '@')) && beside.next().is_some_and(char::is_alphanumeric)
}

/// The words for what is wanted: the first phrase with a plain word, less any owner ("the customer's email").
fn head(question: &Question, kind: Kind, text: &str, words: &[Word], parts: &[Option<Part>]) -> Vec<usize> {
    let owns = |word: &Word| slice(text, &(word.span.end..text.len())).starts_with(['\'', '’']);
    let (mut start, mut phrases) = (0, Vec::new());
    for at in 0..=words.len() {
        match words.get(at) {
            Some(word) if owns(word) => start = at + 1,
            Some(word) if !word.stop => {}
            _ => phrases.push(std::mem::replace(&mut start, at + 1)..at),
        }
    }
    let with_part =
        |phrase: &Range<usize>, part| phrase.clone().filter(|at| parts[*at] == Some(part)).collect::<Vec<_>>();
    let mut plain = phrases.iter().map(|phrase| with_part(phrase, Part::Plain)).filter(|words| !words.is_empty());
    let counts = |at: &usize| ["number", "count"].contains(&slice(text, &words[*at].span).to_lowercase().as_str());
    let incidental = || phrases.iter().flat_map(|phrase| with_part(phrase, Part::Incidental));
    match kind {
        Kind::Bool => Vec::new(),
        Kind::Text if question.starts_with("which") && parts.get(1) == Some(&Some(Part::Incidental)) => vec![1],
        // An event is named by its verb, which comes last.
        Kind::Date | Kind::Datetime
            if question.starts_with("when|date the|date on|date when|on what|on which|what date|what day") =>
        {
            plain.next_back().and_then(|words| words.last().copied()).into_iter().collect()
        }
        Kind::Date | Kind::Datetime | Kind::Duration | Kind::Choice => plain.next().unwrap_or_default(),
        // "Number of items" has nothing but incidental words.
        _ => plain.next().unwrap_or_else(|| {
            let names_thing = kind == Kind::Text && !question.says("name of|value of|who");
            let is_bare = names_thing || !parts.contains(&Some(Part::Name));
            let counted = incidental().find(|at| !counts(at)).filter(|_| is_bare || question.counts());
            counted
                .filter(|_| question.unit.is_none())
                .or(incidental().next().filter(|_| is_bare))
                .into_iter()
                .collect()
        }),
    }
}
