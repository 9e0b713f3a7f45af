//! Which candidates are "the third" or "the last" of something.

use std::collections::HashMap;

use super::{
    description::{Kind, Part, Position, Term},
    evidence::Evidence,
    features::Case,
};
use crate::target::candidate::Candidate;

/// Candidates that fit the rest of a description about as well as each other are counted together.
const TOLERANCE: f32 = 0.13;

/// Equal for the members of one list.
type ListKey = (usize, usize);

/// The lists in which a candidate has the position asked for.
#[derive(Clone, Copy, Default)]
pub(super) struct Rank {
    /// Among the controls with its name.
    pub by_name: bool,
    /// Among the controls from its line of a template.
    pub by_template: bool,
    /// Among those of them that share its nearest list.
    pub in_list: bool,
    /// Among all that fit the description best.
    pub overall: bool,
}

impl Rank {
    fn everywhere(holds: bool) -> Self {
        Self { by_name: holds, by_template: holds, in_list: holds, overall: holds }
    }

    pub(super) fn holds(self) -> bool {
        self.by_name || self.by_template || self.in_list || self.overall
    }
}

/// How well a candidate suits the description, ignoring weak matches, which vary by chance from row to row.
fn fit(case: &Case<'_>, evidence: &Evidence) -> f32 {
    let is_content = |term: &Term| term.part == Part::Content;
    let firmly = |at: usize| Some(evidence.said[at].max(evidence.around(at))).filter(|it| *it > 0.5).unwrap_or(0.0);
    let words = case.mean(is_content, firmly);
    let own = case.mean(|term| is_content(term) && term.in_head, |at| evidence.own(at));
    let list = case.mean(|term| term.part == Part::Plain, |at| evidence.within[at]);
    let region = case.mean(|term| matches!(term.part, Part::Region(_)), |at| evidence.placed(at));
    [(words, 0.6), (own, 0.4), (list, 0.15), (region, 0.4)]
        .iter()
        .map(|(fit, weight)| fit.unwrap_or(0.0) * weight)
        .sum()
}

pub(super) fn ranks(case: &Case<'_>, position: Position) -> Vec<Rank> {
    let candidates = case.candidates;
    let fits: Vec<f32> = case.survey.candidates.iter().map(|evidence| fit(case, evidence)).collect();
    let kinds =
        case.survey.candidates.iter().map(|it| case.mean(|term| matches!(term.part, Part::Kind(_)), |at| it.fits[at]));
    let overall: Vec<f32> = kinds.zip(&fits).map(|(kind, fit)| fit + 0.5 * kind.unwrap_or(0.0)).collect();
    let best = overall.iter().copied().fold(0.0, f32::max);
    let mut ranks = vec![Rank::default(); candidates.len()];
    let mut mark = |list: &dyn Fn(&Candidate, f32) -> Option<ListKey>, set: fn(&mut Rank)| {
        let mut lists: HashMap<_, Vec<(usize, f32)>> = HashMap::new();
        for (index, ((candidate, fit), overall)) in candidates.iter().zip(&fits).zip(&overall).enumerate() {
            if let Some(key) = list(candidate, *overall).filter(|_| !candidate.facts.behind_modal) {
                lists.entry(key).or_default().push((index, *fit));
            }
        }
        for members in lists.values_mut() {
            let best = members.iter().map(|(_, fit)| *fit).fold(0.0, f32::max);
            members.retain(|(_, fit)| *fit >= best - TOLERANCE);
            let found = match position {
                _ if members.len() < 2 => None,
                Position::FromStart(index) => members.get(index),
                Position::FromEnd(index) => members.iter().rev().nth(index),
            };
            found.and_then(|(index, _)| ranks.get_mut(*index)).into_iter().for_each(set);
        }
    };
    mark(&|it, _| Some((it.facts.twins.group, 0)), |it| it.by_name = true);
    mark(&|it, _| Some((it.facts.peers.group, 0)), |it| it.by_template = true);
    mark(&|it, _| Some((it.facts.peers.group, it.facts.peers.list)), |it| it.in_list = true);
    mark(&|_, fit| (fit >= best - TOLERANCE).then_some((0, 0)), |it| it.overall = true);

    // "The first dropdown" is counted over the whole page.
    let has = |test: fn(Part) -> bool| case.target.terms.iter().any(|term| test(term.part));
    if !has(|part| part == Part::Content) && has(|part| matches!(part, Part::Kind(kind) if kind != Kind::Heading)) {
        ranks.iter_mut().for_each(|it| *it = Rank::everywhere(it.overall));
    }

    // Rows are counted whether or not each has the control.
    let counts_rows = case.target.position().is_some_and(|(at, _)| {
        let mut beside = case.target.terms.iter().skip(at.saturating_sub(1)).take(5);
        beside.any(|term| term.text == "row")
    });
    for (position_rank, candidate) in ranks.iter_mut().zip(candidates).filter(|_| counts_rows) {
        let Some((row, rows)) = candidate.facts.row else { continue };
        let holds = position == Position::FromStart(row) || position == Position::FromEnd(rows.saturating_sub(row + 1));
        *position_rank = Rank::everywhere(holds);
    }
    ranks
}
