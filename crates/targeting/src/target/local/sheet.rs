//! A page's candidates as rows of features, and the verdict that a set of weights gives on them.

use std::collections::HashMap;

use tabwire_snapshot::NodeId;

use super::{
    description::{Part, Target, Term},
    evidence::{self, Evidence},
    features::{Case, Features},
    matcher::Matcher,
    position, semantic,
    words::Vocabulary,
};
use crate::{
    embedding::{EmbedError, Embedder},
    target::{
        candidate::Candidate,
        classifier::{Query, Ranked, Verdict},
        purpose::Purpose,
        scene::Facts,
    },
};

/// How likely the best candidate must be for an action to run.
pub const PICK_AT: f32 = 0.8;
/// Below this for every candidate, nothing is said to match.
const OFFER_AT: f32 = 0.08;
const MAX_RANKED: usize = 50;

/// One candidate.
#[derive(Clone, Debug)]
pub struct Row {
    /// The element.
    pub id: NodeId,
    /// Its features, in the order of their names.
    pub values: Vec<f32>,
    /// Equal for candidates that do the same thing, such as links to one place.
    effect: usize,
    /// Equal for candidates with one name.
    twins: usize,
    /// It contradicts the description, so it is never picked however it scores.
    is_barred: bool,
}

/// Every candidate for one description.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// In document order.
    pub rows: Vec<Row>,
}

impl Sheet {
    /// Works out the features. Those of meaning are 0 without an embedder.
    pub fn new(query: &Query, embedder: Option<&dyn Embedder>) -> Result<Self, EmbedError> {
        let mut vocabulary = Vocabulary::new();
        let mut target = Target::parse(&query.target, &mut vocabulary);
        target.discount_site(&query.title, &query.url);
        let candidates = &*query.candidates;
        let Some(first) = candidates.first().filter(|_| !target.terms.is_empty()) else { return Ok(Self::default()) };
        let survey = evidence::survey(query, &first.scene, &target, &mut Matcher::new(&target, vocabulary));
        let case = Case { target: &target, candidates, survey: &survey, is_click: query.purpose == Purpose::Click };
        let fits: Vec<f32> = survey.candidates.iter().map(|evidence| case.fit(evidence)).collect();
        let ranks = target.position().map(|(_, position)| position::ranks(&case, position));
        let senses = embedder.map(|embedder| semantic::closeness(embedder, &target, candidates, &fits)).transpose()?;
        let features = case.features(&fits, &ranks.unwrap_or_default(), &senses.unwrap_or_default());

        let all = candidates.iter().zip(&survey.candidates).zip(features).zip(effects(candidates));
        let rows = all.map(|(((candidate, evidence), features), effect)| Row {
            id: candidate.id,
            values: features.values(),
            effect,
            twins: candidate.facts.twins.group,
            is_barred: is_barred(&case, &candidate.facts, evidence, &features),
        });
        Ok(Self { rows: rows.collect() })
    }

    /// The verdict, and the likeliest candidates. "None of them" takes part with a score of 0.
    pub fn decide(&self, weights: &[f32], pick_at: f32) -> (Verdict, Vec<Ranked>) {
        let score = |row: &Row| row.values.iter().zip(weights).map(|(value, weight)| value * weight).sum::<f32>();
        let mut scored: Vec<(&Row, f32)> = self.rows.iter().map(|row| (row, score(row))).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        let highest = scored.first().map_or(0.0, |(_, score)| score.max(0.0));
        let total = (-highest).exp() + scored.iter().map(|(_, score)| (score - highest).exp()).sum::<f32>();

        // Of candidates that do the same thing, the best stands for all.
        let mut chances: Vec<(&Row, f32, f32)> = Vec::new();
        let mut places = HashMap::new();
        for (row, score) in scored {
            let place = *places.entry(row.effect).or_insert(chances.len());
            match chances.get_mut(place) {
                Some((.., chance)) => *chance += (score - highest).exp() / total,
                None => chances.push((row, score, (score - highest).exp() / total)),
            }
        }
        chances.sort_by(|a, b| b.2.total_cmp(&a.2));
        chances.truncate(MAX_RANKED);
        let is_anything_likely = chances.iter().map(|(.., chance)| chance).sum::<f32>() > 0.5;
        let verdict = match chances.split_first() {
            Some((&(best, score, chance), rest)) if chance >= OFFER_AT || is_anything_likely => {
                let has_double = rest.iter().any(|(other, its, _)| other.twins == best.twins && score - its < 1.0);
                if chance >= pick_at && !best.is_barred && !has_double { Verdict::Picked } else { Verdict::Uncertain }
            }
            _ => Verdict::None,
        };
        (verdict, chances.into_iter().map(|(row, _, chance)| Ranked::new(row.id, chance)).collect())
    }
}

/// A number for each candidate, equal for those that do the same thing.
fn effects(candidates: &[Candidate]) -> Vec<usize> {
    let mut destinations = HashMap::new();
    let mut effects = Vec::with_capacity(candidates.len());
    for (index, Candidate { facts, scene, .. }) in candidates.iter().enumerate() {
        // A wrapper with the name of its only control does what that control does.
        let span = scene.span(facts.at);
        let is_wrapped = |inner: &&Facts| span.contains(&inner.at) && inner.caption == facts.caption;
        let inner = candidates.get(index + 1).map(|it| &it.facts).filter(is_wrapped);
        let inner = inner.filter(|_| scene.controls_in(span.clone()) == 2);
        let (index, facts) = inner.map_or((index, facts), |inner| (index + 1, inner));
        let destination = facts.destination.as_deref().filter(|_| !is_row_action(facts));
        effects.push(destination.map_or(index, |it| *destinations.entry(it).or_insert(index)));
    }
    effects
}

/// Whether a link repeats on every row of a list. Its address is then only a placeholder for a script's action on the
/// row.
fn is_row_action(facts: &Facts) -> bool {
    let (twins, peers) = (&facts.twins, &facts.peers);
    let is_in_each = twins.size > 2 || facts.row.is_some() || (twins.list, twins.size) == (peers.list, peers.size);
    twins.size > 1 && twins.scope == peers.scope && !facts.in_prose && is_in_each
}

/// Whether a candidate contradicts the description in a way that no score may outweigh.
fn is_barred(case: &Case<'_>, facts: &Facts, evidence: &Evidence, features: &Features) -> bool {
    // "Not Ada's row" and "the row after Ada's" name a record in order to mean another.
    let points_away = |term: &Term| term.is_negation || term.is_direction && facts.twins.size > 2;
    let is_required = |at: usize, term: &Term| {
        let is_number = term.text.starts_with(char::is_numeric);
        let names_record = !term.in_head || at > 0 && facts.is_in_item;
        let names_only_row = !term.in_head && facts.twins.size == 1 && facts.row.is_some() && features.tail_gap > 0.9;
        term.is_literal && (term.is_quoted || is_number || names_record) || term.part == Part::Content && names_only_row
    };
    let contradicts = |(at, term): (usize, &Term)| {
        // Any page's address or title may hold a number by chance, so a number counts only on or around the control.
        let support = match term.text.starts_with(char::is_numeric) {
            true => evidence.own(at).max(evidence.around(at)).max(evidence.fits[at]),
            false => case.explained(evidence, at),
        };
        points_away(term) && evidence.said[at] < 0.5 || is_required(at, term) && support < 0.4
    };
    // Bar a label that covers only part of the request, as "Delete" does for "delete account".
    let is_left_out = |(at, term): (usize, &Term)| {
        let is_action = at == 0 && case.target.opens_with_action;
        term.in_head
            && (term.part == Part::Content && case.explained(evidence, at) < 0.4 || is_action && evidence.own(at) < 0.4)
    };
    let says_less =
        case.is_click && evidence.caption.is_quoted_whole && case.target.terms.iter().enumerate().any(is_left_out);
    says_less
        || features.opposed > 0.0
        || features.position_miss > 0.0
        || case.target.terms.iter().enumerate().any(contradicts)
}
