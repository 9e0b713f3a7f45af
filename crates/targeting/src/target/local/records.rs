//! Which rows of the page a description names, and the row that it reaches by counting from one of them.

use foldhash::HashMap;

use super::{
    description::{Part, Target},
    evidence::{Evidence, Survey},
    matcher::{Match, NOTHING, PerTerm, merge},
};
use crate::target::{
    candidate::Candidate,
    scene::{Facts, RowId, Scene},
};

/// How well each term matches each record, and the best record of each list.
#[derive(Default)]
pub(super) struct RowMatches {
    rows: HashMap<RowId, PerTerm>,
    lists: HashMap<usize, PerTerm>,
}

impl RowMatches {
    /// `found` has a match for each of the scene's passages.
    pub(super) fn new(scene: &Scene, found: &[Match]) -> Self {
        let mut matches = Self::default();
        for (passage, found) in scene.passages.iter().zip(found).filter(|(_, found)| found.covered > 0.0) {
            let strengths = std::array::from_fn(|term| found.literal[term].max(0.6 * found.meant[term]));
            // A name in a long text is only a mention.
            let weight = if found.words > 24 { 0.7 } else { 1.0 };
            for row in scene.records_around(passage.at) {
                merge(matches.rows.entry(row).or_insert(NOTHING), &strengths, weight);
                merge(matches.lists.entry(row.list).or_insert(NOTHING), &strengths, weight);
            }
        }
        matches
    }

    pub(super) fn of(&self, row: RowId) -> &PerTerm {
        self.rows.get(&row).unwrap_or(&NOTHING)
    }

    pub(super) fn add_to(&self, evidence: &mut Evidence, facts: &Facts) {
        let Some(own) = facts.record else { return };
        evidence.in_row = *self.of(own);
        let best = self.lists.get(&own.list).unwrap_or(&NOTHING);
        evidence.in_other_row = std::array::from_fn(|term| best[term] - evidence.in_row[term]);
    }
}

/// For "the row after Ada's", moves the evidence for the words that name Ada's row to the row that is meant.
pub(super) fn follow_step(survey: &mut Survey, candidates: &[Candidate], scene: &Scene, target: &Target) {
    let Some((step, is_onwards)) = target.step() else { return };
    let terms = || target.terms.iter().enumerate().skip(step + 1).filter(|(_, it)| it.part == Part::Content);
    let strength = |row: &PerTerm| terms().map(|(at, _)| row[at]).sum::<f32>() / terms().count().max(1) as f32;
    // Whatever else is meant, it is not what the counting starts from.
    let mut starts = Vec::new();
    for (at, evidence) in survey.candidates.iter_mut().enumerate() {
        let is_start = strength(&evidence.caption.literal) > 0.7 && evidence.covered > 0.7;
        starts.extend(is_start.then_some(at));
        evidence.is_in_wrong_row |= is_start;
    }
    let best = survey.rows.rows.values().map(strength).fold(0.5, f32::max);
    let named: Vec<RowId> =
        survey.rows.rows.iter().filter(|(_, it)| strength(it) >= best).map(|(row, _)| *row).collect();
    let prominence =
        |row: &RowId| scene.lists.all.get(row.list).filter(|it| it.rows > 1).map_or(0.0, |it| it.prominence);
    let Some(from) = named.iter().max_by(|a, b| prominence(a).total_cmp(&prominence(b)).then(b.cmp(a))) else {
        // Controls that are in no list are counted as they come.
        let neighbour = |start: usize| if is_onwards { start.checked_add(1) } else { start.checked_sub(1) };
        if let Some(evidence) = (starts.len() == 1).then(|| survey.candidates.get_mut(neighbour(starts[0])?)).flatten()
        {
            evidence.fits[step] = 1.0;
            terms().for_each(|(at, _)| (evidence.near[at], evidence.anchored[at]) = (1.0, 1.0));
        }
        return;
    };
    let is_ambiguous = named.iter().any(|other| other.list == from.list && other != from);
    let index = if is_onwards { from.index.checked_add(1) } else { from.index.checked_sub(1) };
    let meant = index.filter(|_| !is_ambiguous).map(|index| RowId { index, ..*from });
    let (naming, own) = (*survey.rows.of(*from), meant.map_or(NOTHING, |row| *survey.rows.of(row)));

    for (evidence, candidate) in survey.candidates.iter_mut().zip(candidates) {
        let row = scene.records_around(candidate.facts.at).find(|row| row.list == from.list);
        let is_meant = row.is_some() && row == meant;
        evidence.is_in_wrong_row |= row.is_some() && !is_meant;
        evidence.fits[step] = if is_meant { 1.0 } else { 0.0 };
        for (at, _) in terms().filter(|(at, _)| naming[*at] > own[*at]) {
            let strength = if is_meant { naming[at] } else { 0.0 };
            evidence.forget(at);
            (evidence.near[at], evidence.anchored[at], evidence.in_row[at]) = (strength, strength, strength);
        }
    }
}
