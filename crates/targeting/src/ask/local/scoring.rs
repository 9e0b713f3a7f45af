//! How well a place on the page fits a question.

use std::cell::RefCell;

use super::{
    candidate::Candidate,
    labels::{self, Joint, Label, covered, joint},
    lexicon,
    lines::{Line, Source},
    question::Question,
    reading::Reading,
    selection::{Pick, picks},
    term::{Part, SYNONYM, Term},
    wholes,
    words::{Stem, Word, slice},
};

/// The weight of a match with what the value's form implies, such as money, relative to a matching label.
const IMPLIED: f32 = 0.85;
const HINTED: f32 = 0.78;
/// So many lines after a heading are read for the sake of its words.
const OPENING_LINES: usize = 6;
/// A word for the wanted property counts this much when it is near the value without labelling it.
const HEAD_NEARBY: f32 = 0.62;
/// From this cosine on, a word of a sentence may stand for one of the question.
const AKIN: f32 = 0.42;

/// How one term of the question bears on a place. Each number is from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Signal {
    /// How well it labels the value.
    pub direct: f32,
    /// How surely it is about the value from elsewhere in its line, and from another line.
    pub in_line: f32,
    pub nearby: f32,
    /// All of those in one.
    pub closeness: f32,
    /// The line that has it.
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Fit {
    /// The weighted share of the question that is found at the place, from 0 to 1.
    pub coverage: f32,
    /// The coverage, with the tie-breakers.
    pub score: f32,
    pub exactness: f32,
    /// One for each term.
    pub signals: Vec<Signal>,
    /// The other lines that it rests on.
    pub support: Vec<usize>,
}

pub(super) struct Scorer<'a> {
    pub reading: &'a Reading<'a>,
    pub question: &'a Question,
    /// For each term, the lines that have it or a guess at it, and how well.
    pub hits: Vec<Vec<(usize, f32)>>,
    /// For each term, how many lines have it or a listed synonym.
    pub frequencies: Vec<usize>,
    pub weights: Vec<f32>,
    /// For each term, how close the nearest other word of the page is in meaning.
    pub echoes: Vec<f32>,
    /// One for each line.
    pub picks: Vec<Pick>,
    /// For each short line and each field, how close its words or its name are in meaning to the question.
    meant: Vec<f32>,
    /// For each line, the weighted share of the question that it has, in any words.
    akin: Vec<f32>,
    pub asks_for_field: bool,
    /// The page is not in English, and lacks most of the question's plain words.
    pub is_translated: bool,
    /// The line that was last scored, and what is near it for each term. A line's candidates come one after another.
    last: RefCell<(usize, Vec<(f32, usize)>)>,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(reading: &'a Reading<'a>, question: &'a Question) -> Self {
        let hits_of = |term: &Term| {
            let strengths = reading.lines.iter().map(|line| term.like(&line.words).max(term.like(&line.name_words)));
            strengths.enumerate().filter(|(_, strength)| *strength > 0.0).collect::<Vec<_>>()
        };
        let mut hits: Vec<_> = question.terms.iter().map(hits_of).collect();
        wholes::keep_together(reading, question, &mut hits);
        let frequencies: Vec<_> = hits.iter().map(|hits| hits.iter().filter(|it| it.1 >= SYNONYM).count()).collect();
        for (term, hits) in question.terms.iter().zip(&mut hits) {
            wholes::discount_longer_names(reading, question, term, hits);
            prefer_phrases(reading, question, term, hits);
        }
        let count = |part| question.terms.iter().filter(|term| term.part == part).count().max(1) as f32;
        let weight = |(term, lines): (&Term, &usize)| match term.part {
            Part::Head => 1.0 / count(Part::Head).sqrt(),
            Part::Name if Self::is_topic(reading, term) => 0.25 / count(Part::Name).sqrt(),
            Part::Name => 1.0 / count(Part::Name).sqrt(),
            Part::Plain if term.narrows && *lines == 0 => 0.7,
            // A word that the page never uses weighs less, because it may just be the asker's paraphrase.
            Part::Plain if *lines == 0 => 0.35,
            Part::Plain => 0.7 / count(Part::Plain).sqrt().sqrt(),
            Part::Incidental => 0.0,
        };
        let weights: Vec<f32> = question.terms.iter().zip(&frequencies).map(weight).collect();
        let asks_for_field = question.says("entered|typed|field|input|filled|prefilled|checkbox");
        let (picks, last) = (picks(reading, question), RefCell::new((usize::MAX, Vec::new())));
        let echo =
            |term: &Term| term.cosines.iter().filter(|it| *it.0 != term.stem).map(|it| *it.1).fold(0.0, f32::max);
        let echoes = question.terms.iter().map(echo).collect();
        let plain = || question.terms.iter().zip(&frequencies).filter(|(term, _)| term.part != Part::Name);
        let is_english = reading.language.is_empty() || reading.language.starts_with("en");
        let is_translated = !is_english && plain().filter(|(_, lines)| **lines == 0).count() * 2 >= plain().count();
        let meant = |line: &Line| {
            let words = if line.name_words.is_empty() { &line.words } else { &line.name_words };
            if words.len() <= 5 { reading.meanings.of_words(words).dot(&question.meaning) } else { 0.0 }
        };
        let meant = reading.lines.iter().map(meant).collect();
        let akin = |line: &Line| {
            let nearest = |term: &Term| {
                line.content().map(|it| term.affinity(it.stem)).filter(|it| *it >= AKIN).fold(0.0, f32::max)
            };
            let found: f32 = question.terms.iter().zip(&weights).map(|(term, weight)| weight * nearest(term)).sum();
            found / weights.iter().sum::<f32>().max(f32::MIN_POSITIVE)
        };
        let akin = reading.lines.iter().map(akin).collect();
        Self {
            reading,
            question,
            hits,
            meant,
            akin,
            frequencies,
            weights,
            echoes,
            is_translated,
            picks,
            asks_for_field,
            last,
        }
    }

    /// Whether the whole page is about the term.
    pub(super) fn is_topic(reading: &Reading<'_>, term: &Term) -> bool {
        reading.is_about(|stem| term.strength(stem) > 0.0)
    }

    pub(super) fn lines_with(&self, term: usize) -> impl Iterator<Item = usize> + '_ {
        let has_it = move |line: &usize| self.question.terms[term].among(&self.reading.lines[*line].words) > 0.0;
        self.hits[term].iter().map(|(line, _)| *line).filter(has_it)
    }

    /// Whether a line is worth scoring. A sentence must have a word like one of the question, or come after a line that has one. A
    /// search box is skipped, because its name describes what it searches for, not the value that it holds.
    pub(super) fn considers(&self, line: usize) -> bool {
        let has_word = |at: usize| {
            self.hits.iter().zip(&self.weights).any(|(hits, weight)| *weight > 0.0 && strength_in(hits, at) > 0.0)
        };
        let is_search = |word: &Word| lexicon::SEARCH.has(word.stem);
        if self.reading.lines[line].name_words.first().is_some_and(is_search)
            && !self.question.mentions(&lexicon::SEARCH)
        {
            return false;
        }
        let is_placed = self.reading.places[line].rank.is_some()
            || self.picks[line].sureness > 0.0
            || (self.question.mentions(&lexicon::ALERT) && self.reading.looks_like_alert(line));
        let heading = self.reading.sections[line].filter(|heading| line - heading <= OPENING_LINES);
        self.reading.lines[line].source != Source::Prose
            || is_placed
            || self.akin[line] > 0.0
            || [line, line.saturating_sub(1)].into_iter().chain(heading).any(has_word)
    }

    pub(super) fn fit(&self, candidate: &Candidate) -> Fit {
        let (reading, at) = (self.reading, candidate.line);
        let line = &reading.lines[at];
        let labels = self.labels(candidate);
        let hints = if line.source == Source::Prose { Vec::new() } else { reading.hints_at(at, candidate.span.start) };
        // Trust hints more on form controls: a `name` or a legend describes the control, while a class may say
        // anything.
        let hinted = if matches!(line.source, Source::Field | Source::Toggle) { 0.88 } else { HINTED };
        let is_alert = reading.looks_like_alert(at) && line.source != Source::Field;
        let mut last = self.last.borrow_mut();
        if last.0 != at {
            *last = (at, (0..self.hits.len()).map(|index| self.nearby(at, index)).collect());
        }
        let signal = |(index, term): (usize, &Term)| {
            let (hits, (nearby, near_line)) = (&self.hits[index], &last.1[index]);
            let labelled =
                labels.iter().map(|it| (it.strength * term.like(it.words).min(strength_in(hits, it.line)), it.line));
            let (labelled, label_line) = labelled.fold((0.0, at), |best, it| if it.0 > best.0 { it } else { best });
            let implied = candidate.implied.iter().any(|class| class.has(term.stem));
            let (beside, in_line) = self.in_own_line(candidate, term, strength_in(hits, at));
            let implied = implied || (is_alert && lexicon::ALERT.has(term.stem));
            let direct = [labelled, beside, hinted * term.best(hints.iter().copied()), IMPLIED * f32::from(implied)];
            let direct = direct.into_iter().fold(0.0, f32::max);
            let elsewhere = if term.part == Part::Head { HEAD_NEARBY * nearby } else { *nearby };
            let line = match () {
                () if labelled >= direct.max(elsewhere) => label_line,
                () if elsewhere > direct && *nearby > in_line => *near_line,
                () => at,
            };
            Signal { direct, in_line, nearby: *nearby, closeness: 0.0, line }
        };
        let mut fit = self.combine(at, self.question.terms.iter().enumerate().map(signal).collect());
        fit.exactness = self.exactness(&labels);
        fit.score += 0.12 * fit.exactness + candidate.prior;
        // A label in other words must still get before the networks.
        let meant = labels.iter().map(|label| label.strength * self.meant[label.line]).fold(0.0, f32::max);
        fit.score += 0.6 * (meant - 0.25).max(0.0) * (1.0 - fit.coverage);
        fit.score += 0.5 * (self.akin[at] - fit.coverage).max(0.0);
        if self.asks_for_field && !matches!(line.source, Source::Field | Source::Toggle) {
            fit.score -= 0.15;
        }
        fit
    }

    /// The fit of a place with these signals, one for each term.
    pub(super) fn combine(&self, at: usize, mut signals: Vec<Signal>) -> Fit {
        let mut fit = Fit::default();
        let position = if self.question.selection.is_some() { 0.8 } else { 0.0 };
        let pick = self.picks[at];
        let (mut found, mut bonus) = (position * pick.sureness, 0.0);
        let terms = self.question.terms.iter().zip(&self.weights).zip(&mut signals);
        for (index, ((term, weight), signal)) in terms.enumerate() {
            let is_of_pick = term.measures || term.names_row || pick.terms >> index & 1 == 1;
            let nearby = signal.nearby.max(signal.in_line).max(0.9 * pick.sureness * f32::from(is_of_pick));
            signal.closeness = signal.direct.max(if term.part == Part::Head { HEAD_NEARBY * nearby } else { nearby });
            found += weight * signal.closeness;
            if term.part == Part::Incidental {
                bonus += 0.05 * signal.direct;
            } else if signal.line != at && signal.closeness > 0.3 {
                fit.support.push(signal.line);
            }
        }
        fit.coverage = found / (position + self.weights.iter().sum::<f32>()).max(f32::MIN_POSITIVE);
        fit.score = fit.coverage + f32::min(bonus, 0.1);
        fit.support.sort_unstable();
        fit.support.dedup();
        Fit { signals, ..fit }
    }

    /// How small the nearest element is that holds both the line and the term, from 0 to 1.
    pub(super) fn kin(&self, at: usize, term: usize) -> f32 {
        let hits = &self.hits[term];
        let next = hits.partition_point(|(line, _)| *line < at);
        let closeness = |(other, strength): &(usize, f32)| {
            let lines = if *other == at { 1 } else { self.reading.kinship(at, *other).lines };
            strength / (1.0 + 0.4 * (lines as f32).ln())
        };
        hits.iter().skip(next.saturating_sub(3)).take(6).map(closeness).fold(0.0, f32::max)
    }

    pub(super) fn labels(&self, candidate: &Candidate) -> Vec<Label<'a>> {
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
        labels.extend(candidate.phrase.iter().flat_map(|it| labels::inline(line, at, it, candidate.reads_on)));
        if candidate.describes_itself {
            labels.push(Label { words: &line.words[own], strength: 1.0, line: at });
        }
        labels
    }

    /// How much of the best label the question accounts for: "Total" suits "total" better than "Total savings" does.
    fn exactness(&self, labels: &[Label<'_>]) -> f32 {
        let has_head = self.question.terms.iter().any(|term| term.part == Part::Head);
        let leads = |stem: Stem| {
            self.question.essential().any(|term| (term.part == Part::Head || !has_head) && term.likeness(stem) > 0.0)
        };
        let exactness = |label: &Label<'_>| {
            let content = || label.words.iter().filter(|word| !word.stop);
            let likeness =
                |word: &Word| self.question.terms.iter().map(|it| it.likeness(word.stem)).fold(0.0, f32::max);
            let asked: f32 = content().map(likeness).sum();
            label.strength * asked / content().count().max(1) as f32
        };
        labels.iter().filter(|label| label.words.iter().any(|word| leads(word.stem))).map(exactness).fold(0.0, f32::max)
    }

    /// How well the term labels the candidate from elsewhere in its line, and how surely it is about it.
    fn in_own_line(&self, candidate: &Candidate, term: &Term, at_most: f32) -> (f32, f32) {
        let line = &self.reading.lines[candidate.line];
        let own = covered(line, &candidate.span);
        let (mut labels, mut concerns) = (0.0_f32, 0.0_f32);
        for (index, word) in line.words.iter().enumerate().filter(|(index, _)| !own.contains(index)) {
            let strength = term.likeness(word.stem).min(at_most);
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
}

pub(super) fn strength_in(hits: &[(usize, f32)], line: usize) -> f32 {
    hits.binary_search_by_key(&line, |(line, _)| *line).map_or(0.0, |hit| hits[hit].1)
}

/// Where the page has "Truck 8" as the question does, "Truck" and "8" count less in the lines that have them apart.
/// A term also counts less where the words around it give it another sense.
fn prefer_phrases(reading: &Reading<'_>, question: &Question, term: &Term, hits: &mut [(usize, f32)]) {
    let is_ours = |pair: &&[Word]| pair.iter().all(|it| !it.stop) && pair.iter().any(|it| it.stem == term.stem);
    let pairs: Vec<&[Word]> = question.words.windows(2).filter(is_ours).collect();
    let has_phrase = |at: usize| {
        let mut written = reading.lines[at].words.windows(2).chain(reading.lines[at].name_words.windows(2));
        written.any(|it| pairs.iter().any(|pair| pair[0].stem == it[0].stem && pair[1].stem == it[1].stem))
    };
    // "Ship to" is not "Ship from".
    let particle = question.words.windows(2).find(|it| it[0].stem == term.stem && it[1].stop).map(|it| it[1].stem);
    let ending = |at: usize| match &reading.lines[at].words[..] {
        [word, last] if word.stem == term.stem && last.stop => Some(last.stem),
        _ => None,
    };
    let has_particle = particle.is_some() && hits.iter().any(|(at, _)| ending(*at) == particle);
    for (at, strength) in hits.iter_mut() {
        let line = &reading.lines[*at];
        // A button that says "Stop" does not say that anything has stopped.
        let is_verb =
            |word: &Word| word.stem == term.stem && !slice(&line.text, &word.span).to_lowercase().ends_with("ed");
        let is_action =
            term.written.ends_with("ed") && line.control().is_some() && line.words.first().is_some_and(is_verb);
        *strength *=
            if is_action || (has_particle && ending(*at).is_some_and(|it| Some(it) != particle)) { 0.4 } else { 1.0 };
    }
    if hits.iter().any(|(at, _)| has_phrase(*at)) {
        for (at, strength) in hits.iter_mut().filter(|(at, _)| !has_phrase(*at)) {
            let is_name = term.part == Part::Name && reading.lines[*at].source != Source::Prose;
            *strength *= if is_name { 0.6 } else { 0.88 };
        }
    }
}
