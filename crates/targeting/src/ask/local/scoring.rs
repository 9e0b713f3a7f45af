//! How well a place on the page fits a question.

use std::ops::Range;

use super::{
    labels::{self, Joint, Label, covered, joint},
    lexicon::{self, Class},
    lines::Source,
    question::{Part, Question, Term},
    reading::Reading,
    words::{Stem, Word, slice},
};
use crate::ask::answer::Value;

/// How many lines away a word can still be about a value.
const WINDOW: usize = 24;
/// The weight of a match with what the value's form implies, such as money, relative to a matching label.
const IMPLIED: f32 = 0.85;
const HINTED: f32 = 0.78;
/// A word for the wanted property counts this much when it is near the value without labelling it.
const HEAD_NEARBY: f32 = 0.62;

/// A place that may hold the answer.
#[derive(Clone)]
pub(super) struct Candidate {
    pub line: usize,
    pub span: Range<usize>,
    /// `None` for an empty field or an unreadable value: if that fits best, the page does not say.
    pub value: Option<Value>,
    /// The word classes that the value's form implies, such as `MONEY` for "$5".
    pub implied: Vec<&'static Class>,
    /// Whether the words after the value can label it, as in "43 comments".
    pub reads_on: bool,
    /// Its own words can match the question, as a statement's or a title's do.
    pub describes_itself: bool,
    pub prior: f32,
}

impl Candidate {
    pub(super) fn new(line: usize, span: Range<usize>, value: Option<Value>) -> Self {
        Self { line, span, value, implied: Vec::new(), reads_on: false, describes_itself: false, prior: 0.0 }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Fit {
    /// The weighted share of the question that is found at the place, from 0 to 1.
    pub coverage: f32,
    /// The coverage, with the tie-breakers.
    pub score: f32,
    /// The match strength of the essential term that is matched worst.
    pub weakest: f32,
    /// Every name in the question is near.
    pub names_found: bool,
    /// The other lines that it rests on.
    pub support: Vec<usize>,
}

pub(super) struct Scorer<'a> {
    pub reading: &'a Reading<'a>,
    pub question: &'a Question,
    /// For each term, the lines that have it, and how well.
    hits: Vec<Vec<(usize, f32)>>,
    weights: Vec<f32>,
    asks_for_field: bool,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(reading: &'a Reading<'a>, question: &'a Question) -> Self {
        let hits_of = |term: &Term| {
            let strengths = reading.lines.iter().map(|line| term.among(&line.words).max(term.among(&line.name_words)));
            strengths.enumerate().filter(|(_, strength)| *strength > 0.0).collect::<Vec<_>>()
        };
        let hits: Vec<_> = question.terms.iter().map(hits_of).collect();
        let count = |part| question.terms.iter().filter(|term| term.part == part).count().max(1) as f32;
        let weight = |(term, hits): (&Term, &Vec<_>)| match term.part {
            Part::Head => 1.0 / count(Part::Head).sqrt(),
            Part::Name if Self::is_topic(reading, term) => 0.25 / count(Part::Name).sqrt(),
            Part::Name => 1.0 / count(Part::Name).sqrt(),
            Part::Plain if term.narrows && hits.is_empty() => 1.0,
            // A word that the page never uses weighs less, because it may just be the asker's paraphrase.
            Part::Plain if hits.is_empty() => 0.35,
            Part::Plain => 0.7 / count(Part::Plain).sqrt().sqrt(),
            Part::Incidental => 0.0,
        };
        let weights = question.terms.iter().zip(&hits).map(weight).collect();
        let asks_for_field = question.says("entered|typed|field|input|filled|prefilled|checkbox");
        Self { reading, question, hits, weights, asks_for_field }
    }

    /// Whether the whole page is about the term.
    pub(super) fn is_topic(reading: &Reading<'_>, term: &Term) -> bool {
        reading.is_about(|stem| term.strength(stem) > 0.0)
    }

    pub(super) fn lines_with(&self, term: usize) -> impl Iterator<Item = usize> + '_ {
        self.hits[term].iter().map(|(line, _)| *line)
    }

    /// Whether a line is worth scoring. A sentence must contain a word of the question. A search box is skipped,
    /// because its name describes what it searches for, not the value that it holds.
    pub(super) fn considers(&self, line: usize) -> bool {
        let has = |(hits, weight): (&Vec<(usize, f32)>, &f32)| {
            *weight > 0.0 && hits.binary_search_by_key(&line, |(line, _)| *line).is_ok()
        };
        let is_search = |word: &Word| lexicon::SEARCH.has(word.stem);
        if self.reading.lines[line].name_words.first().is_some_and(is_search)
            && !self.question.mentions(&lexicon::SEARCH)
        {
            return false;
        }
        let in_cell = self.reading.places[line].rank.is_some();
        self.reading.lines[line].source != Source::Prose || in_cell || self.hits.iter().zip(&self.weights).any(has)
    }

    pub(super) fn fit(&self, candidate: &Candidate) -> Fit {
        let (reading, at) = (self.reading, candidate.line);
        let line = &reading.lines[at];
        let labels = self.labels(candidate);
        let hints = if line.source == Source::Prose { Vec::new() } else { reading.hints_at(at, candidate.span.start) };
        // Trust hints more on form controls: a `name` or a legend describes the control, while a class may say
        // anything.
        let hinted = if matches!(line.source, Source::Field | Source::Toggle) { 0.88 } else { HINTED };
        let is_alert = reading.is_alert(at);
        let mut fit = Fit { names_found: true, weakest: 1.0, ..Fit::default() };
        let (mut found, mut bonus, mut names, mut missing_names) = (0.0, 0.0, 0, 0);
        for (index, (term, weight)) in self.question.terms.iter().zip(&self.weights).enumerate() {
            let labelled = labels.iter().map(|label| (label.strength * term.among(label.words), label.line));
            let (labelled, label_line) = labelled.fold((0.0, at), |best, it| if it.0 > best.0 { it } else { best });
            let implied = candidate.implied.iter().any(|class| class.has(term.stem));
            let (beside, in_line) = self.in_own_line(candidate, term);
            let implied = implied || (is_alert && lexicon::ALERT.has(term.stem));
            let direct = [labelled, beside, hinted * term.best(hints.iter().copied()), IMPLIED * f32::from(implied)];
            let direct = direct.into_iter().fold(0.0, f32::max);
            if term.part == Part::Incidental {
                bonus += 0.05 * direct;
                continue;
            }
            let (nearby, near_line) = if direct < 0.95 { self.nearby(at, index) } else { (0.0, at) };
            let nearby = nearby.max(in_line);
            let closeness = direct.max(if term.part == Part::Head { HEAD_NEARBY * nearby } else { nearby });
            fit.support.push(if labelled >= closeness {
                label_line
            } else if closeness > direct && nearby > in_line {
                near_line
            } else {
                at
            });
            found += weight * closeness;
            fit.weakest = fit.weakest.min(closeness);
            names += usize::from(term.part == Part::Name);
            missing_names += usize::from(term.part == Part::Name && closeness < 0.45);
        }
        let total: f32 = self.weights.iter().sum();
        fit.coverage = if total > 0.0 { found / total } else { 0.0 };
        fit.names_found = missing_names * 5 <= names;
        fit.score = fit.coverage + bonus.min(0.1) + 0.12 * self.exactness(&labels) + candidate.prior;
        if self.asks_for_field && !matches!(line.source, Source::Field | Source::Toggle) {
            fit.score -= 0.25;
        }
        fit.support.retain(|line| *line != at);
        fit.support.sort_unstable();
        fit.support.dedup();
        fit
    }

    fn labels(&self, candidate: &Candidate) -> Vec<Label<'a>> {
        let (at, line) = (candidate.line, &self.reading.lines[candidate.line]);
        let own = covered(line, &candidate.span);
        let others = line.words.iter().enumerate().filter(|(index, word)| !own.contains(index) && !word.stop).count();
        let stands_alone = match line.source {
            Source::Field => line.name.is_empty() || self.reading.tree.label_of(line.node).is_none(),
            Source::Toggle => line.text.is_empty(),
            _ => others <= 2 && !slice(&line.text, &(0..candidate.span.start)).contains(':'),
        };
        let mut labels = labels::outer(self.reading, at, stands_alone, own.start == 0, candidate.reads_on);
        labels.extend(labels::inline(line, at, &candidate.span, candidate.reads_on));
        if candidate.describes_itself {
            labels.push(Label { words: &line.words[own], strength: 1.0, line: at });
        }
        labels
    }

    /// How much of the best label the question accounts for: "Total" suits "total" better than "Total savings" does.
    fn exactness(&self, labels: &[Label<'_>]) -> f32 {
        let has_head = self.question.terms.iter().any(|term| term.part == Part::Head);
        let leads = |stem: Stem| {
            self.question.essential().any(|term| (term.part == Part::Head || !has_head) && term.strength(stem) > 0.0)
        };
        let exactness = |label: &Label<'_>| {
            let content = || label.words.iter().filter(|word| !word.stop);
            let asked = content().filter(|word| self.question.has(word.stem)).count();
            label.strength * asked as f32 / content().count().max(1) as f32
        };
        labels.iter().filter(|label| label.words.iter().any(|word| leads(word.stem))).map(exactness).fold(0.0, f32::max)
    }

    /// How well the term labels the candidate from elsewhere in its line, and how surely it is about it.
    fn in_own_line(&self, candidate: &Candidate, term: &Term) -> (f32, f32) {
        let line = &self.reading.lines[candidate.line];
        let own = covered(line, &candidate.span);
        let (mut labels, mut concerns) = (0.0_f32, 0.0_f32);
        for (index, word) in line.words.iter().enumerate().filter(|(index, _)| !own.contains(index)) {
            let strength = term.strength(word.stem);
            if strength == 0.0 {
                continue;
            }
            let (distance, gap) = match index < own.start {
                true => (own.start - index, word.span.end..candidate.span.start),
                false => (index + 1 - own.end, candidate.span.end..word.span.start),
            };
            let reach = if joint(line, gap) == Joint::Hard { 0.55 } else { 0.8 };
            labels = labels.max(strength * (reach - 0.015 * distance as f32).max(0.45));
            concerns = concerns.max(strength * (0.95 - 0.008 * distance as f32).max(0.7));
        }
        (labels, concerns)
    }

    /// How surely some other line with the term is about this one, and which line that is.
    fn nearby(&self, at: usize, index: usize) -> (f32, usize) {
        let (reading, term, hits) = (self.reading, &self.question.terms[index], &self.hits[index]);
        // "The product" or "the flight" is what a page that keeps saying so is about.
        let recurs = term.part == Part::Plain && hits.len() >= 5;
        let mut best = (if Self::is_topic(reading, term) { 0.6 } else { 0.4 * f32::from(recurs) }, at);
        let mut offer = |closeness: f32, line: usize| {
            if closeness > best.0 {
                best = (closeness, line);
            }
        };
        let from = hits.partition_point(|(line, _)| line + WINDOW < at);
        for (other, strength) in hits[from..].iter().take_while(|(line, _)| *line <= at + WINDOW) {
            if *other != at {
                offer(strength * self.relation(at, *other), *other);
            }
        }
        let headings = std::iter::successors(reading.sections[at], |heading| reading.sections[*heading]);
        for (heading, reach) in headings.zip([0.8, 0.6, 0.5]) {
            let strength = term.among(&reading.lines[heading].words);
            if strength > 0.0 && !reading.kinship(at, heading).rivals {
                offer(strength * if at - heading > WINDOW { reach - 0.15 } else { reach }, heading);
            }
        }
        if term.part != Part::Name || !hits.is_empty() {
            for holder in reading.around(reading.lines[at].node).take(12).filter(|node| node.is_element()) {
                let named = term.best(reading.splitter.identifier(holder.name()));
                offer((0.75 * named).max(0.6 * term.best(reading.hints(holder).iter().copied())), at);
            }
        }
        best
    }

    /// How surely the words of `other` are about the line `at`.
    fn relation(&self, at: usize, other: usize) -> f32 {
        let reading = self.reading;
        let kinship = reading.kinship(at, other);
        if kinship.rivals {
            return 0.1;
        }
        let grouped: f32 = match kinship.lines {
            0..=4 => 0.92,
            5..=9 => 0.86,
            10..=16 => 0.7,
            17..=40 => 0.45,
            _ => 0.0,
        };
        // Without a shared container, a title comes before its details, and a heading starts something new.
        let is_cut = (at.min(other) + 1..=at.max(other)).any(|between| reading.levels[between] > 0);
        let step = if other < at { 0.9 - 0.07 * (at - other) as f32 } else { 0.55 - 0.1 * (other - at) as f32 };
        let closeness = grouped.max(if is_cut { step - 0.25 } else { step }) - 0.002 * at.abs_diff(other) as f32;
        if reading.lines[other].source == Source::Prose { closeness.min(0.55) } else { closeness }
    }
}
