//! The lines that have most of a question, whether or not a value was found in them.

use std::collections::BTreeSet;

use super::scoring::{Scorer, strength_in};

/// How many lines with each word are tried.
const MAX_HITS: usize = 100;
/// What a word still counts for once a line with it is chosen, so that the next line adds other words.
const REPEATED: f32 = 0.35;
/// A line that adds less than this share of the first one's words is left out.
const LEAST: f32 = 0.3;

/// At most `count` lines, the best first.
pub(super) fn leads(scorer: &Scorer<'_>, count: usize) -> Vec<usize> {
    let rarity = |lines: usize| 1.0 / (1.0 + 0.5 * (lines.max(1) as f32).ln());
    let terms = scorer.weights.iter().zip(&scorer.frequencies);
    let mut weights: Vec<f32> = terms.map(|(weight, lines)| weight.max(0.1) * rarity(*lines)).collect();
    let lines: BTreeSet<usize> = scorer.hits.iter().flat_map(|it| it.iter().take(MAX_HITS)).map(|it| it.0).collect();
    let strengths = |at: usize| {
        let strength = |term: usize| strength_in(&scorer.hits[term], at).max(0.7 * scorer.nearby(at, term).0);
        (at, (0..scorer.hits.len()).map(strength).collect::<Vec<f32>>())
    };
    let mut lines: Vec<(usize, Vec<f32>)> = lines.into_iter().rev().map(strengths).collect();
    let (mut chosen, mut first) = (Vec::new(), None);
    while chosen.len() < count {
        let merits = lines.iter().map(|(_, strengths)| crate::vectors::dot(strengths, &weights)).enumerate();
        let best = merits.max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, _)) = best.filter(|(_, merit)| *merit >= LEAST * *first.get_or_insert(*merit)) else { break };
        let (at, _) = lines.remove(index);
        for (weight, hits) in weights.iter_mut().zip(&scorer.hits) {
            *weight *= 1.0 - (1.0 - REPEATED) * strength_in(hits, at);
        }
        chosen.push(at);
    }
    chosen
}
