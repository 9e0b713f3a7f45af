//! What a description reaches by counting from something else, as in "the row after Ada's" or "the link before Help".

use super::{
    description::{Part, Target},
    evidence::Survey,
    matcher::{NOTHING, PerTerm},
};
use crate::target::{
    candidate::Candidate,
    scene::{RowId, Scene},
};

/// If more controls than this fit what the counting starts from, it is not known where it starts.
const MAX_STARTS: usize = 4;

/// The ways of counting that lead to a candidate.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    /// It is in the next row of the chief list that has the start.
    pub by_row: bool,
    /// It is the next control from the start's line of a template.
    pub by_template: bool,
    /// It is the next control of any kind.
    pub by_order: bool,
}

struct Step<'a> {
    target: &'a Target,
    candidates: &'a [Candidate],
    scene: &'a Scene,
    /// The term that says to count.
    at: usize,
    is_onwards: bool,
    /// The terms that name the start.
    terms: Vec<usize>,
}

/// Moves the evidence for the words that name the start to the candidates that are meant.
pub(super) fn follow(survey: &mut Survey, candidates: &[Candidate], scene: &Scene, target: &Target) {
    let Some((at, is_onwards)) = target.step else { return };
    let terms = (at + 1..target.terms.len()).filter(|at| target.terms[*at].part == Part::Content).collect();
    let step = Step { target, candidates, scene, at, is_onwards, terms };
    let starts = step.starts(survey);
    let from = step.follow_rows(survey);
    let is_clear = |start: &&usize| {
        let group = |at: &usize| candidates[*at].facts.peers.group;
        starts.len() <= MAX_STARTS && starts.iter().filter(|other| group(other) == group(start)).count() == 1
    };
    for start in starts.iter().filter(is_clear).map(|at| &candidates[*at].facts) {
        let is_next = |it: &Candidate| it.facts.destination.is_none() || it.facts.destination != start.destination;
        let is_peer = |it: &Candidate| it.facts.peers.group == start.peers.group;
        step.reach(survey, step.next(start.at, is_peer), |it| it.by_template = true);
        let next = step.next(start.at, is_next).filter(|at| step.may_count_controls(survey, *at, from));
        step.reach(survey, next, |it| it.by_order = true);
    }
    let mut texts = scene.passages.iter().zip(&survey.found).filter(|(_, it)| step.strength(&it.literal) > 0.9);
    if let (Some((text, _)), None, true) = (texts.next(), texts.next(), starts.is_empty()) {
        let next = step.next(text.at, |_| true).filter(|at| step.may_count_controls(survey, *at, from));
        step.reach(survey, next, |it| it.by_order = true);
    }
    // Whatever else is meant, it is not what the counting starts from.
    starts.into_iter().for_each(|at| survey.candidates[at].is_in_wrong_row = true);
}

impl Step<'_> {
    fn strength(&self, found: &PerTerm) -> f32 {
        self.terms.iter().map(|at| found[*at]).sum::<f32>() / self.terms.len().max(1) as f32
    }

    /// The controls that the counting may start from.
    fn starts(&self, survey: &Survey) -> Vec<usize> {
        let rank = |at: usize| {
            let evidence = &survey.candidates[at];
            self.strength(&evidence.said) + 0.1 * f32::from(evidence.covered > 0.7)
        };
        let in_rows = survey.rows.rows.values().map(|it| self.strength(it)).fold(0.5, f32::max);
        let best = (0..self.candidates.len()).map(rank).fold(in_rows, f32::max);
        (0..self.candidates.len()).filter(|at| rank(*at) >= best).collect()
    }

    /// The first candidate from a node on that is of a kind.
    fn next(&self, from: usize, is_counted: impl Fn(&Candidate) -> bool) -> Option<usize> {
        let index = |at: usize| self.candidates.partition_point(|it| it.facts.at < at);
        match self.is_onwards {
            true => {
                (index(self.scene.span(from).end)..self.candidates.len()).find(|at| is_counted(&self.candidates[*at]))
            }
            false => (0..index(from)).rfind(|at| is_counted(&self.candidates[*at])),
        }
    }

    /// In "delete the flight after Paris", the Delete that comes after Paris is in the wrong row.
    fn may_count_controls(&self, survey: &Survey, next: usize, from: Option<RowId>) -> bool {
        let facts = &self.candidates[next].facts;
        let is_label =
            |at: usize| self.target.terms[at].part != Part::Content || survey.candidates[next].said[at] > 0.5;
        let is_row_action = facts.twins.size > 1 && self.scene.records_around(facts.at).any(|row| Some(row) == from);
        !self.target.follows_record(self.at) && (!is_row_action || (0..self.at).all(is_label) && facts.twins.size < 3)
    }

    fn reach(&self, survey: &mut Survey, index: Option<usize>, note: fn(&mut Reach)) {
        let Some(evidence) = index.and_then(|at| survey.candidates.get_mut(at)) else { return };
        note(&mut evidence.reach);
        (evidence.fits[self.at], evidence.is_in_wrong_row) = (1.0, false);
        self.terms.iter().for_each(|at| (evidence.near[*at], evidence.anchored[*at]) = (1.0, 1.0));
    }

    /// Counts the rows of the chief list that has the start, and gives the row that it starts from.
    fn follow_rows(&self, survey: &mut Survey) -> Option<RowId> {
        let (scene, rows) = (self.scene, &survey.rows);
        let best = rows.rows.values().map(|it| self.strength(it)).fold(0.5, f32::max);
        let named: Vec<RowId> =
            rows.rows.iter().filter(|(_, it)| self.strength(it) >= best).map(|(row, _)| *row).collect();
        let prominence =
            |row: &RowId| scene.lists.all.get(row.list).filter(|it| it.rows > 1).map_or(0.0, |it| it.prominence);
        let from = *named.iter().max_by(|a, b| prominence(a).total_cmp(&prominence(b)).then(b.cmp(a)))?;
        let is_ambiguous = named.iter().any(|other| other.list == from.list && *other != from);
        let index = if self.is_onwards { from.index.checked_add(1) } else { from.index.checked_sub(1) };
        let meant = index.filter(|_| !is_ambiguous).map(|index| RowId { index, ..from });
        let (naming, own) = (*rows.of(from), meant.map_or(NOTHING, |row| *rows.of(row)));

        for (evidence, candidate) in survey.candidates.iter_mut().zip(self.candidates) {
            let row = scene.records_around(candidate.facts.at).find(|row| row.list == from.list);
            let is_meant = row.is_some() && row == meant;
            evidence.is_in_wrong_row |= row.is_some() && !is_meant;
            (evidence.fits[self.at], evidence.reach.by_row) = (f32::from(is_meant), is_meant);
            for at in self.terms.iter().copied().filter(|at| naming[*at] > own[*at]) {
                let strength = if is_meant { naming[at] } else { 0.0 };
                evidence.forget(at);
                (evidence.near[at], evidence.anchored[at], evidence.in_row[at]) = (strength, strength, strength);
            }
        }
        Some(from)
    }
}
