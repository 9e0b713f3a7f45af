//! Classifies any number of candidates with a model that sees a few at a time.

use std::collections::HashMap;

use async_trait::async_trait;
use futures::future::try_join_all;

use super::chooser::{Ballot, Chooser};
use crate::target::{Candidate, Classifier, ClassifierError, Decision, Query, Ranked, Verdict};

const CHUNK: usize = 32;
const MAX_PARALLEL: usize = 16;
/// Bounds what one page can make a call cost.
const MAX_CANDIDATES: usize = 128 * CHUNK;
const FINALISTS_PER_CHUNK: usize = 4;
const ACT_AT: f32 = 0.5;

/// Asks about chunks of 32 candidates in parallel, then about the best of each, unless one chunk alone had a match.
///
/// It picks a candidate whose probability is 0.5 or more and above every other, "none" included. If any request fails,
/// the whole call does: the element that was meant may have been in that chunk.
#[derive(Clone, Debug)]
pub struct Rounds<C>(C);

/// What a model made of one chunk.
struct Tally {
    /// Indices into the query's candidates with their probabilities, best first.
    ranked: Vec<(usize, f32)>,
    none: f32,
}

impl Tally {
    fn verdict(&self) -> Verdict {
        let probability = |place: usize| self.ranked.get(place).map_or(0.0, |(_, probability)| *probability);
        // Probabilities are rounded, so a tie at 0.5 is common. A tie must not count as a pick.
        if probability(0) >= ACT_AT && probability(0) > probability(1).max(self.none) {
            Verdict::Picked
        } else if self.none >= ACT_AT && self.none > probability(0) {
            Verdict::None
        } else {
            Verdict::Uncertain
        }
    }
}

impl<C: Chooser> Rounds<C> {
    /// A classifier that asks `chooser`.
    pub fn new(chooser: C) -> Self {
        Self(chooser)
    }

    async fn round(&self, query: &Query, labels: &[String], field: &[usize]) -> Result<Vec<Tally>, ClassifierError> {
        let mut tallies = Vec::new();
        for wave in field.chunks(CHUNK * MAX_PARALLEL) {
            tallies.extend(try_join_all(wave.chunks(CHUNK).map(|chunk| self.tally(query, labels, chunk))).await?);
        }
        Ok(tallies)
    }

    async fn tally(&self, query: &Query, labels: &[String], chunk: &[usize]) -> Result<Tally, ClassifierError> {
        let labels: Vec<_> = chunk.iter().map(|index| labels[*index].as_str()).collect();
        let vote = self.0.choose(Ballot { query, labels: &labels }).await?;
        let in_range = vote.labels.iter().chain([&vote.none]).all(|probability| (0.0..=1.0).contains(probability));
        if vote.labels.len() != chunk.len() || !in_range {
            return Err(ClassifierError::Failed("its vote is not one probability for each candidate".to_owned()));
        }
        let mut ranked: Vec<_> = chunk.iter().copied().zip(vote.labels).filter(|(_, share)| *share > 0.0).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(Tally { ranked, none: vote.none })
    }

    fn decision(&self, query: &Query, tally: &Tally) -> Decision {
        let ranked = tally.ranked.iter().map(|(index, share)| Ranked::new(query.candidates[*index].id, *share));
        Decision::new(self.0.name(), tally.verdict(), ranked.collect())
    }
}

#[async_trait]
impl<C: Chooser> Classifier for Rounds<C> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn supports_visual(&self) -> bool {
        self.0.supports_visual()
    }

    async fn classify(&self, query: &Query) -> Result<Decision, ClassifierError> {
        if query.screenshot.is_some() && !self.supports_visual() {
            return Err(ClassifierError::VisualUnsupported);
        }
        if query.candidates.len() > MAX_CANDIDATES {
            return Err(ClassifierError::Failed(format!("the page has more than {MAX_CANDIDATES} candidates")));
        }
        let labels = distinct_labels(&query.candidates);
        let mut field: Vec<_> = (0..labels.len()).collect();
        // Each round keeps an eighth at most, so this ends.
        while !field.is_empty() {
            let tallies = self.round(query, &labels, &field).await?;
            if let Some(tally) = decisive(&tallies) {
                return Ok(self.decision(query, tally));
            }
            let finalists = tallies.iter().flat_map(|tally| tally.ranked.iter().take(FINALISTS_PER_CHUNK));
            field = finalists.map(|(index, _)| *index).collect();
            field.sort_unstable();
        }
        Ok(Decision::new(self.0.name(), Verdict::None, Vec::new()))
    }
}

/// The tally that settles the question: the only chunk, or the only one with a match. A chunk that is uncertain between
/// two candidates also prevents a decision.
fn decisive(tallies: &[Tally]) -> Option<&Tally> {
    let contenders: Vec<_> = tallies.iter().filter(|tally| tally.verdict() != Verdict::None).collect();
    match (tallies, contenders.as_slice()) {
        ([only], _) => Some(only),
        (_, [alone]) if alone.verdict() == Verdict::Picked => Some(alone),
        _ => None,
    }
}

/// Numbers identical labels, so that "the third" can be found, and so that a chunk with just one of them shows that
/// others exist.
fn distinct_labels(candidates: &[Candidate]) -> Vec<String> {
    let mut counts = HashMap::<&str, (usize, usize)>::new();
    for candidate in candidates {
        counts.entry(&candidate.label).or_default().1 += 1;
    }
    let mut labels = Vec::new();
    for Candidate { label, .. } in candidates {
        let (seen, total) = counts.entry(label).or_default();
        *seen += 1;
        labels.push(if *total > 1 { format!("{label} ({seen} of {total} alike)") } else { label.clone() });
    }
    labels
}
