//! Which candidates are "the third" or "the last" of something.

use std::collections::HashMap;

use super::{
    case::Case,
    counting::Position,
    description::{Kind, Part, Term},
    evidence::Evidence,
    series::{InPlace, count_in_places, is_headline},
};
use crate::target::{
    candidate::Candidate,
    scene::{List, PlaceKind, RowId},
};
use crate::words::is_in;

/// Candidates that fit the rest of a description about as well as each other are counted together.
const TOLERANCE: f32 = 0.13;

/// What is counted by these nouns is no row of a table.
const WHOLES: &str = "table column page section panel form list group widget block card area one option side";

/// Equal for the members of one list.
type ListKey = (usize, usize);

/// The lists in which a candidate has the position asked for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Rank {
    /// Among the controls with its name.
    pub by_name: bool,
    /// Among the controls from its line of a template.
    pub by_template: bool,
    /// Among those of them that share its nearest list.
    pub in_list: bool,
    /// Among all that fit the description best.
    pub overall: bool,
    /// The prominence of the best list in which the candidate's row has the position.
    pub by_row: Option<f32>,
    /// The row that tells it from its look-alikes has the position.
    pub by_own_row: bool,
    /// Among the links that read as headlines.
    pub by_headline: bool,
    /// How it is counted in the best named place where it has the position.
    pub in_place: Option<InPlace>,
    /// How well the description names a place around it in which it has another position.
    pub missed_place: f32,
    /// The title over it has the number, as "Chapter 2" has for "the second chapter".
    pub by_number: bool,
    /// The prominence of the best list in which its row has another position.
    pub other_row: f32,
    /// Among the links in running text.
    pub in_prose: bool,
    /// Words after the position choose among the rows of its list, as "pending" does in "the second pending user".
    pub is_filtered: bool,
}

impl Rank {
    fn everywhere(self, holds: bool) -> Self {
        let (by_row, in_place) = (self.by_row.filter(|_| holds), self.in_place.filter(|_| holds));
        Self {
            by_name: holds,
            by_template: holds,
            in_list: holds,
            overall: holds,
            by_headline: holds && self.by_headline,
            in_prose: holds && self.in_prose,
            by_row,
            in_place,
            ..self
        }
    }

    /// Whether it has the position among rows or controls like it, and not only in a mixture of controls.
    pub(super) fn holds_among_its_like(self) -> bool {
        let in_place = self.in_place.is_some_and(|it| it.by_template || it.by_row);
        self.by_name || self.by_template || self.in_list || self.by_row.is_some() || self.by_number || in_place
    }

    pub(super) fn holds(self) -> bool {
        self.by_name
            || self.by_template
            || self.in_list
            || self.overall
            || self.by_row.is_some()
            || self.by_number
            || self.by_headline
            || self.in_prose
            || self.in_place.is_some()
    }
}

/// How well a candidate suits the description, ignoring weak matches, which vary by chance from row to row.
fn fit(case: &Case<'_>, evidence: &Evidence) -> f32 {
    let is_content = |term: &Term| term.part == Part::Content;
    let firmly = |at: usize| {
        Some(
            evidence.said[at].max(evidence.around(at))
                * f32::from(evidence.in_other_row[at] < 0.5 || evidence.said[at] > 0.5),
        )
        .filter(|it| *it > 0.5)
        .unwrap_or(0.0)
    };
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
    let is_all_covered = candidates.iter().all(|it| it.facts.behind_modal);
    let mut ranks = vec![Rank::default(); candidates.len()];
    let mut mark = |list: &dyn Fn(&Candidate, f32) -> Option<ListKey>, set: fn(&mut Rank)| {
        let mut lists: HashMap<_, Vec<(usize, f32)>> = HashMap::new();
        for (index, ((candidate, fit), overall)) in candidates.iter().zip(&fits).zip(&overall).enumerate() {
            if let Some(key) = list(candidate, *overall).filter(|_| candidate.facts.behind_modal == is_all_covered) {
                lists.entry(key).or_default().push((index, *fit));
            }
        }
        for members in lists.values_mut() {
            let best = members.iter().map(|(_, fit)| *fit).fold(0.0, f32::max);
            members.retain(|(_, fit)| *fit >= best - TOLERANCE);
            let found = position.among(members).filter(|_| members.len() > 1);
            found.and_then(|(index, _)| ranks.get_mut(*index)).into_iter().for_each(set);
        }
    };
    mark(&|it, _| Some((it.facts.twins.group, 0)), |it| it.by_name = true);
    mark(&|it, _| Some((it.facts.peers.group, 0)), |it| it.by_template = true);
    mark(&|it, _| Some((it.facts.peers.group, it.facts.peers.list)), |it| it.in_list = true);
    mark(&|_, fit| (fit >= best - TOLERANCE).then_some((0, 0)), |it| it.overall = true);
    mark(&|it, _| is_headline(it).then_some((0, 0)), |it| it.by_headline = true);
    if case.target.says("text body paragraph article intro") && case.target.says("link") {
        mark(&|it, _| it.facts.in_prose.then_some((0, 0)), |it| it.in_prose = true);
    }

    count_in_places(case, position, &mut ranks);

    let is_at = |row: RowId, list: &List| position.is_at(row.index, list.rows);
    for (rank, Candidate { facts, scene, .. }) in ranks.iter_mut().zip(candidates) {
        let own = facts.record;
        for (part, list) in scene.lists.around(facts.at).filter(|(_, list)| list.rows > 1) {
            if is_at(part.row, list) {
                rank.by_row = Some(list.prominence.max(rank.by_row.unwrap_or(0.0)));
                rank.by_own_row |= own == Some(part.row);
            } else {
                rank.other_row = rank.other_row.max(list.prominence);
            }
        }
    }

    let terms = &case.target.terms;
    let at = case.target.position().map_or(0, |(at, _)| at);
    let counted = terms.iter().skip(at + 1).find(|term| term.part != Part::Function);
    if let Some((Position::FromStart(index), noun)) = Some(position).zip(counted) {
        let title = format!("{} {}", noun.text, index + 1);
        let has_it = |text: &str| {
            text.to_lowercase().strip_prefix(&title).is_some_and(|rest| !rest.starts_with(char::is_numeric))
        };
        for (rank, Candidate { facts, scene, .. }) in ranks.iter_mut().zip(candidates) {
            rank.by_number = scene.places_around(facts.at).any(|it| it.kind == PlaceKind::Titled && has_it(&it.text));
        }
    }

    // "The first dropdown" is counted over the whole page.
    let counts_kind = counted.is_some_and(|term| matches!(term.part, Part::Kind(kind) if kind != Kind::Heading));
    if counts_kind && terms.iter().all(|term| term.part != Part::Content) {
        ranks.iter_mut().for_each(|it| *it = it.everywhere(it.overall));
    }

    // If the label and the position are all that is said, the controls with that label are counted, and nothing else.
    let is_word = |term: &&Term| matches!(term.part, Part::Content | Part::Plain | Part::Region(_));
    for ((rank, Candidate { facts, .. }), evidence) in ranks.iter_mut().zip(candidates).zip(&case.survey.candidates) {
        if !terms[at].in_head
            || !evidence.caption.is_quoted_whole
            || evidence.caption.literal[at] > 0.0 && facts.twins.size == 1
        {
            continue;
        }
        let says_more = terms.iter().zip(evidence.said).skip(at + 1).any(|(term, said)| is_word(&term) && said < 0.5);
        let twins = &facts.twins;
        if !says_more && counted.is_some_and(|term| is_word(&term)) {
            let holds = position.is_at(twins.rank, twins.size);
            *rank = rank.everywhere(holds);
        } else if twins.size == 1 && evidence.caption.literal.get(at + 1) > Some(&0.0) && facts.in_heading {
            // "The first Sport story" is under that heading.
            *rank = rank.everywhere(false);
        }
    }

    // Rows are counted whether or not each has the control, unless other words choose among them first.
    let says_row = terms.iter().skip(at.saturating_sub(1)).take(3).any(|term| term.text == "row");
    let counts_rows = says_row || counted.is_some_and(|term| term.part == Part::Plain && !is_in(WHOLES, &term.text));
    let is_filter = |term: usize| {
        let splits = |it: &Evidence| it.in_other_row[term] > 0.8;
        term > at && terms[term].part == Part::Content && case.survey.candidates.iter().any(splits)
    };
    let filters: Vec<usize> = (0..terms.len()).filter(|term| is_filter(*term)).collect();
    for (rank, evidence) in ranks.iter_mut().zip(&case.survey.candidates) {
        rank.is_filtered = filters.iter().any(|term| evidence.in_row[*term] > 0.8);
    }
    if counts_rows && filters.is_empty() {
        for (rank, candidate) in ranks.iter_mut().zip(candidates) {
            let Some((part, list)) = candidate.scene.lists.table_row(candidate.facts.at) else { continue };
            *rank = rank.everywhere(is_at(part.row, list));
        }
    }
    ranks
}
