//! Which words of a description stand in the text around each candidate.

use tabwire_snapshot::Rect;

use super::{
    description::{MAX_TERMS, Part, Target},
    evidence::Evidence,
    matcher::{Match, Matcher, merge},
};
use crate::target::{
    candidate::Candidate,
    scene::{Facts, PlaceKind, Scene, Tie},
};

/// A passage that has a term.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub at: usize,
    pub bounds: Option<Rect>,
    pub is_prose: bool,
    pub is_in_control: bool,
    pub strength: f32,
    /// How much of the passage the description has.
    covered: f32,
    /// The term's neighbour in the description is beside it there, or heads its column, as in "25 points".
    is_paired: bool,
}

/// For each term, the passages that have it, in document order.
pub(super) fn mentions(
    scene: &Scene,
    target: &Target,
    found: &[Match],
    matcher: &mut Matcher<'_>,
) -> Vec<Vec<Mention>> {
    let mut mentions = vec![Vec::new(); target.terms.len()];
    for (passage, found) in scene.texts().zip(found) {
        for (term, list) in mentions.iter_mut().enumerate() {
            let strength = found.literal[term].max(0.6 * found.meant[term]) * (0.9 + 0.1 * found.covered);
            if strength < 0.4 {
                continue;
            }
            let is_number = target.terms[term].text.starts_with(char::is_numeric);
            let column = is_number.then(|| scene.places_around(passage.at).find(|it| it.kind == PlaceKind::Column));
            let is_headed = column.flatten().is_some_and(|column| {
                let header = matcher.read(&column.text, false);
                (term.saturating_sub(2)..(term + 3).min(MAX_TERMS))
                    .any(|at| header.best()[at].max(header.akin[at]) > 0.5)
            });
            let is_paired = is_headed || found.paired >> term & 1 == 1;
            list.push(Mention {
                at: passage.at,
                bounds: passage.bounds,
                is_prose: passage.is_prose,
                is_in_control: passage.control.is_some(),
                strength,
                covered: found.covered.sqrt(),
                is_paired,
            });
        }
    }
    mentions.iter_mut().for_each(|list| list.sort_by_key(|it| it.at));
    mentions
}

/// Credits each candidate with the words of the controls on either side of it.
pub(super) fn add_adjacent(all: &mut [Evidence], candidates: &[Candidate], scene: &Scene, target: &Target) {
    for (index, pair) in candidates.windows(2).enumerate() {
        let scale = if scene.controls_around(pair[0].facts.at, pair[1].facts.at) <= 12 { 1.0 } else { 0.5 };
        if let Some([before, after]) = all.get_mut(index..index + 2) {
            merge(&mut before.adjacent, &after.said, scale * after.covered.sqrt());
            merge(&mut after.adjacent, &before.said, scale * before.covered.sqrt());
        }
    }
    // "Next to Save" is true only of the controls that Save has on either side.
    for term in (0..target.terms.len()).filter(|at| target.is_beside(*at)) {
        if all.iter().any(|it| it.adjacent[term] > 0.8) {
            for it in all.iter_mut() {
                it.near[term] = it.adjacent[term].max(0.7 * it.near[term]);
                it.anchored[term] = it.adjacent[term].max(0.7 * it.anchored[term]);
            }
        }
    }
}

pub(super) fn add_passages(
    all: &mut [Evidence],
    candidates: &[Candidate],
    scene: &Scene,
    target: &Target,
    found: &[Match],
    mentions: &[Vec<Mention>],
) {
    for (evidence, candidate) in all.iter_mut().zip(candidates) {
        let span = scene.span(candidate.facts.at);
        let [before, after] = [span.start, span.end].map(|at| scene.passages.partition_point(|it| it.at < at));
        for at in (before.saturating_sub(4)..before).chain(after..after + 2) {
            if let Some((passage, found)) = scene.passages.get(at).zip(found.get(at)).filter(|(_, it)| it.words < 16) {
                merge(&mut evidence.around_akin, &found.akin, closeness(scene, &candidate.facts, passage.at, false));
            }
        }
    }
    let is_before = target.terms.iter().any(|it| it.is_direction && matches!(it.text.as_str(), "above" | "before"));
    for (term, list) in mentions.iter().enumerate().filter(|(at, _)| target.terms[*at].part != Part::Function) {
        for (evidence, candidate) in all.iter_mut().zip(candidates) {
            let span = scene.span(candidate.facts.at);
            let before = list.iter().take(list.partition_point(|it| it.at < span.start)).rev().take(3);
            let after = list.iter().skip(list.partition_point(|it| it.at < span.end)).take(2);
            for Mention { at, strength, covered, is_paired, .. } in before.chain(after) {
                let strength = strength * closeness(scene, &candidate.facts, *at, is_before);
                evidence.near[term] = evidence.near[term].max(strength);
                evidence.anchored[term] = evidence.anchored[term].max(strength * covered);
                evidence.paired[term] = evidence.paired[term].max(strength * f32::from(*is_paired));
            }
        }
    }
}

/// How surely the text at a node is about this control rather than another.
fn closeness(scene: &Scene, facts: &Facts, at: usize, comes_first: bool) -> f32 {
    let between = scene.controls_in(at.min(facts.at)..at.max(facts.at));
    let has_twins = facts.twins.size > 1;
    if between > if has_twins { 200 } else { 30 } {
        return 0.0;
    }
    let other = facts.record.and_then(|own| Some((own, scene.records_around(at).find(|row| row.list == own.list)?)));
    match other {
        Some((own, other)) if own != other => return 0.0,
        Some(_) if has_twins => return 1.0,
        _ => {}
    }
    let kin = if has_twins { &facts.twins } else { &facts.peers };
    let tie = match kin.tie(at) {
        Tie::Leading if comes_first => Tie::Trailing,
        Tie::Trailing if comes_first => Tie::Leading,
        tie => tie,
    };
    match (tie, has_twins) {
        (Tie::Foreign, _) => 0.0,
        _ if between <= 30 && scene.is_in_parallel_record(facts.at, at) => 0.0,
        (Tie::Own, true) => match scene.controls_around(facts.at, at) {
            ..=12 => 1.0,
            13..=40 => 0.75,
            _ if between <= 6 => 0.6,
            _ => 0.3,
        },
        (Tie::Own, false) => match scene.controls_around(facts.at, at) {
            ..=2 => 1.0,
            3..=6 => 0.85,
            7..=15 => 0.6,
            _ if between <= 3 => 0.4,
            _ => 0.15,
        },
        (Tie::Leading, _) if between <= 6 => {
            if has_twins {
                0.85
            } else {
                0.7
            }
        }
        (Tie::Leading, _) if between <= 20 => 0.35,
        (Tie::Trailing, _) if between <= 6 => 0.35,
        _ => 0.1,
    }
}
