//! Which candidates the networks get to score.

use foldhash::{HashMap, HashSet};

use super::{
    case::Case,
    description::{Part, Term},
    position::Rank,
    semantic::Closeness,
};

/// How many candidates are scored for being best by their words, by their meaning, and by their position.
const SHORTLISTS: [usize; 3] = [20, 14, 20];

/// The indexes of the candidates that are worth scoring, in order.
pub(super) fn shortlist(case: &Case<'_>, fits: &[f32], senses: &[Closeness], ranks: &[Rank]) -> Vec<usize> {
    let both = |at: usize| {
        let it = &case.survey.candidates[at];
        let is_word = |term: &Term| term.part == Part::Content;
        let nearly = |term: usize| {
            it.own(term).max(it.said_akin[term]).max(it.row_akin[term]).max(it.led[term]) + it.paired[term]
        };
        fits[at] + 0.3 * senses[at].best() + 0.15 * case.mean(is_word, nearly).unwrap_or(0.0)
            - if case.candidates[at].facts.behind_modal { 0.3 } else { 0.0 }
    };
    let placed = |at: usize| {
        ranks.get(at).filter(|it| it.holds()).map(|it| {
            both(at)
                + 0.3 * it.in_place.map_or(0.0, |place| place.naming * (1.0 + place.share))
                + 0.2 * it.by_row.unwrap_or(0.0)
                + if it.by_own_row { 0.15 } else { 0.0 }
        })
    };
    let is_reached = |at: usize| {
        case.terms().any(|(term, it)| {
            (it.part == Part::Content || it.is_direction) && case.survey.candidates[at].fits[term] == 1.0
        })
    };
    let placed = |at: usize| placed(at).or_else(|| is_reached(at).then(|| both(at)));
    let orders: [&dyn Fn(usize) -> Option<f32>; 3] =
        [&|at| Some(both(at)), &|at| Some(senses[at].best() + 0.2 * fits[at]), &placed];
    let mut chosen: Vec<usize> = Vec::new();
    // What a dialog covers is not meant if the dialog has a control of that name.
    let uncovered: HashSet<usize> =
        case.candidates.iter().filter(|it| !it.facts.behind_modal).map(|it| it.facts.twins.group).collect();
    let is_in_reach = |at: &usize| {
        !(case.candidates[*at].facts.behind_modal && uncovered.contains(&case.candidates[*at].facts.twins.group))
    };
    for (order, length) in orders.into_iter().zip(SHORTLISTS) {
        let mut scored: Vec<(usize, f32)> =
            (0..fits.len()).filter(is_in_reach).filter_map(|at| Some((at, order(at)?))).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        // A long list of look-alikes would crowd out everything else.
        let mut taken: HashMap<usize, usize> = HashMap::default();
        let is_among_first = |at: &usize| {
            *taken.entry(case.candidates[*at].facts.twins.group).and_modify(|it| *it += 1).or_insert(1) <= 6
        };
        chosen.extend(scored.into_iter().map(|(at, _)| at).filter(is_among_first).take(length));
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}
