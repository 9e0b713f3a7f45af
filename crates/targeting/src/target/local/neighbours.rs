//! Which words of a description stand in the text around each candidate.

use super::{
    description::{Part, Target},
    evidence::Evidence,
    matcher::{Match, merge},
};
use crate::target::{
    candidate::Candidate,
    scene::{Facts, Scene, Tie},
};

pub(super) fn add_passages(
    all: &mut [Evidence],
    candidates: &[Candidate],
    scene: &Scene,
    target: &Target,
    found: &[Match],
) {
    let mut mentions: Vec<Vec<(usize, f32, f32)>> = vec![Vec::new(); target.terms.len()];
    for (passage, found) in scene.passages.iter().zip(found) {
        for (term, list) in mentions.iter_mut().enumerate() {
            let strength = found.literal[term].max(0.6 * found.meant[term]) * (0.9 + 0.1 * found.covered);
            if strength >= 0.4 {
                list.push((passage.at, strength, found.covered.sqrt()));
            }
        }
    }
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
            let before = list.iter().take(list.partition_point(|(at, ..)| *at < span.start)).rev().take(3);
            let after = list.iter().skip(list.partition_point(|(at, ..)| *at < span.end)).take(2);
            for (at, strength, covered) in before.chain(after) {
                let strength = strength * closeness(scene, &candidate.facts, *at, is_before);
                evidence.near[term] = evidence.near[term].max(strength);
                evidence.anchored[term] = evidence.anchored[term].max(strength * covered);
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
