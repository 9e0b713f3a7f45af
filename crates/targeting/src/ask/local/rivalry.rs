//! The features that compare a candidate with the others of its question.

use std::ops::Range;

use super::{features::Feature, sheet::Row};

/// Scores within this of each other are a tie.
const TIE: f32 = 0.03;
/// A candidate that scores within this of the best is a contender.
const CONTENDS: f32 = 0.15;

/// Where a candidate is, and how well it fits before any learning.
#[derive(Clone, Debug)]
pub(super) struct Standing {
    pub line: usize,
    pub span: Range<usize>,
    pub score: f32,
    /// For each essential term, and for the row that the question picks.
    pub closeness: Vec<f32>,
    /// How many lines it is from the headline.
    pub distance: usize,
}

impl Standing {
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.line == other.line && self.span.start < other.span.end && other.span.start < self.span.end
    }
}

pub(super) fn compare(row: &Row, rows: &[Row]) -> [(Feature, f32); 10] {
    let own = &row.standing;
    let others: Vec<&Row> = rows.iter().filter(|it| !it.agrees(row) && !own.overlaps(&it.standing)).collect();
    let rivals = || others.iter().map(|it| &it.standing);
    let best = rivals().map(|it| it.score).fold(0.0, f32::max);
    let lead = own.score - best;
    let excess = |it: &Standing| it.closeness.iter().zip(&own.closeness).map(|(a, b)| a - b).fold(0.0, f32::max);
    let deficit = |it: &Standing| it.closeness.iter().zip(&own.closeness).map(|(a, b)| b - a).fold(0.0, f32::max);
    let outdone = rivals().filter(|it| it.score >= best.max(own.score) - CONTENDS).map(excess).fold(0.0, f32::max);
    let ties = || rivals().filter(|it| it.score >= own.score - TIE);
    let is_foremost = lead.abs() < TIE && ties().all(|it| it.distance > own.distance);
    let contenders = others.iter().filter(|it| it.standing.score >= own.score - CONTENDS);
    let nearer = row.get(Feature::RestMeaning) - contenders.map(|it| it.get(Feature::RestMeaning)).fold(0.3, f32::max);
    [
        (Feature::Clear, f32::from(row.has(Feature::Complete) && own.score >= 0.75 && lead > TIE)),
        (Feature::Nearest, (3.0 * nearer).clamp(0.0, 1.5)),
        (Feature::NearerRival, (-2.0 * nearer).clamp(0.0, 1.5)),
        (Feature::Ahead, (lead / 0.1).clamp(0.0, 1.5)),
        (Feature::Behind, (-lead / 0.1).clamp(0.0, 2.0)),
        (Feature::Best, f32::from(lead > 0.01)),
        (Feature::Outdone, 2.0 * outdone),
        (Feature::Dominated, f32::from(rivals().any(|it| excess(it) > 0.05 && deficit(it) < 0.02))),
        (Feature::Ties, (ties().count() as f32).ln_1p() / 2.0),
        (Feature::Foremost, f32::from(is_foremost)),
    ]
}

/// Whether the question's words label the value, in a way that needs no judgement, and fit no other value as well.
pub(super) fn is_plain(row: &Row, rows: &[Row]) -> bool {
    let loose = [Feature::InProse, Feature::Counted, Feature::ByStatement, Feature::ByPresence];
    let is_clear = compare(row, rows).contains(&(Feature::Clear, 1.0));
    is_clear && row.get(Feature::Direct) > 0.7 && !loose.into_iter().any(|feature| row.has(feature))
}

/// Whether another record has another value that the question fits in just the same way.
pub(super) fn has_twin(row: &Row, rows: &[Row]) -> bool {
    let is_twin = |other: &Row| {
        let (ours, theirs) = (&row.standing, &other.standing);
        let is_alike = theirs.closeness == ours.closeness && (theirs.score - ours.score).abs() < 0.001;
        is_alike && theirs.line != ours.line && other.has(Feature::InRecord) && !other.agrees(row)
    };
    row.has(Feature::InRecord) && !row.has(Feature::ChosenAsAsked) && rows.iter().any(is_twin)
}
