//! Look-alikes that a description does not tell apart.

use super::{case::Case, description::Part, position::Rank};

/// Two controls of one name differ by less than this in every word if the description does not tell them apart.
const TELLING: f32 = 0.08;

/// Whether a control of the same name does something else, and fits every word of the description as well.
pub(super) fn has_double(case: &Case<'_>, index: usize, effects: &[usize], ranks: &[Rank]) -> bool {
    let (facts, evidence) = (&case.candidates[index].facts, &case.survey.candidates[index]);
    let is_double = |other: usize| {
        let (its, theirs) = (&case.candidates[other].facts, &case.survey.candidates[other]);
        let tells = |at: usize| {
            let pairs = [
                (evidence.own(at), theirs.own(at)),
                (evidence.near[at].max(evidence.entered[at]), theirs.near[at].max(theirs.entered[at])),
                (evidence.within[at], theirs.within[at]),
                (evidence.anchored[at], theirs.anchored[at]),
                (evidence.in_row[at], theirs.in_row[at]),
                (evidence.titled[at], theirs.titled[at]),
                (evidence.tightly[at], theirs.tightly[at]),
                (evidence.fits[at], theirs.fits[at]),
                (evidence.paired[at], theirs.paired[at]),
                (0.5 * evidence.led[at], 0.5 * theirs.led[at]),
                (0.5 * evidence.row_akin[at], 0.5 * theirs.row_akin[at]),
                (0.5 * evidence.around_akin[at], 0.5 * theirs.around_akin[at]),
            ];
            // The word that both are called by says nothing about which is meant, wherever else it stands.
            let is_shared = evidence.said[at].min(theirs.said[at]) > 0.8 && case.target.terms[at].in_head;
            !is_shared && pairs.iter().any(|(own, other)| own - other > TELLING)
        };
        its.twins.group == facts.twins.group
            && effects[other] != effects[index]
            && its.behind_modal <= facts.behind_modal
            && its.disabled <= facts.disabled
            && ranks.get(index).zip(ranks.get(other)).is_none_or(|(own, other)| own == other)
            && !case.terms().any(|(at, term)| term.part != Part::Function && tells(at))
    };
    facts.twins.size > 1 && (0..effects.len()).any(is_double)
}
