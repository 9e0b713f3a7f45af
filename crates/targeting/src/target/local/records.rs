//! Which rows of the page a description names.

use foldhash::HashMap;

use super::{
    evidence::Evidence,
    matcher::{Match, NOTHING, PerTerm, merge},
};
use crate::target::scene::{Facts, RowId, Scene};

/// How well each term matches each record, and the best record of each list.
#[derive(Default)]
pub(super) struct RowMatches {
    pub rows: HashMap<RowId, PerTerm>,
    /// The highest cosines.
    akin: HashMap<RowId, PerTerm>,
    lists: HashMap<usize, PerTerm>,
}

impl RowMatches {
    /// `found` has a match for each of the scene's texts.
    pub(super) fn new(scene: &Scene, found: &[Match]) -> Self {
        let mut matches = Self::default();
        for (passage, found) in scene.texts().zip(found).filter(|(_, found)| found.covered > 0.0) {
            let strengths = std::array::from_fn(|term| found.literal[term].max(0.6 * found.meant[term]));
            // A name in a long text is only a mention.
            let weight = if found.words > 24 { 0.7 } else { 1.0 };
            for row in scene.records_around(passage.at) {
                merge(matches.rows.entry(row).or_insert(NOTHING), &strengths, weight);
                merge(matches.lists.entry(row.list).or_insert(NOTHING), &strengths, weight);
            }
        }
        for (passage, found) in scene.texts().zip(found).filter(|(_, found)| found.nearly_covered > 0.0) {
            for row in scene.records_around(passage.at) {
                merge(
                    matches.akin.entry(row).or_insert(NOTHING),
                    &found.akin,
                    if found.words > 24 { 0.7 } else { 1.0 },
                );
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
        evidence.row_akin = *self.akin.get(&own).unwrap_or(&NOTHING);
        let best = self.lists.get(&own.list).unwrap_or(&NOTHING);
        evidence.in_other_row = std::array::from_fn(|term| best[term] - evidence.in_row[term]);
    }
}
