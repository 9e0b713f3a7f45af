//! How close in meaning a description and the likeliest candidates are, by an embedding model.

use std::collections::HashMap;

use super::description::{Part, Target};
use crate::{
    embedding::{EmbedError, Embedder, similarity},
    target::candidate::Candidate,
};

/// The candidates that fit best by their words are always embedded.
const BEST_BY_WORDS: usize = 24;
/// Roughly how many tokens of the other candidates are embedded. It bounds the time of the first query on a large page.
const TOKEN_BUDGET: usize = 1500;
const MAX_READING_CHARS: usize = 90;

/// Cosines with a candidate's wording.
#[derive(Clone, Debug, Default)]
pub(super) struct Closeness {
    pub whole: f32,
    pub head: f32,
    /// With each content word alone; 0 for other terms.
    pub terms: Vec<f32>,
}

/// `None` for the candidates that were not embedded.
pub(super) fn closeness(
    embedder: &dyn Embedder,
    target: &Target,
    candidates: &[Candidate],
    fits: &[f32],
) -> Result<Vec<Option<Closeness>>, EmbedError> {
    let readings: Vec<String> = candidates.iter().map(reading).collect();
    let shortlist = shortlist(candidates, &readings, fits);
    let (whole, head) = (target.text.to_lowercase(), target.head.to_lowercase());
    let words = target.terms.iter().map(|term| if term.part == Part::Content { &term.text } else { &head });
    let asked: Vec<&str> = [&whole, &head].into_iter().chain(words).map(String::as_str).collect();
    let vectors = embedder.embed(&[asked.as_slice(), &shortlist].concat())?;
    let Some(([whole, head, words @ ..], found)) = vectors.split_at_checked(asked.len()) else {
        return Err(EmbedError::Failed("it returned too few vectors".into()));
    };
    let compare = |vector: &[f32]| {
        let cosine = |other: &[f32]| Some(similarity(vector, other)).filter(|it| it.is_finite()).unwrap_or(0.0);
        let terms = target.terms.iter().zip(words);
        let terms = terms.map(|(term, word)| if term.part == Part::Content { cosine(word) } else { 0.0 });
        Closeness { whole: cosine(whole), head: cosine(head), terms: terms.collect() }
    };
    let known: HashMap<&str, Closeness> = shortlist.iter().copied().zip(found.iter().map(|it| compare(it))).collect();
    Ok(readings.iter().map(|reading| known.get(reading.as_str()).cloned()).collect())
}

/// What a person would call the candidate.
fn reading(candidate: &Candidate) -> String {
    let facts = &candidate.facts;
    let wordings = std::iter::once(&facts.caption).chain(&facts.aliases).chain([&facts.icon]);
    let mut worded = wordings.filter(|text| text.chars().filter(|it| it.is_alphabetic()).count() > 1);
    let text = worded.next().unwrap_or(&facts.caption).trim_matches(|it: char| !it.is_alphanumeric());
    text.chars().take(MAX_READING_CHARS).collect::<String>().to_lowercase()
}

/// Chooses the texts to embed: the best by words, then a set that is the same for every query, so that it stays cached.
fn shortlist<'a>(candidates: &[Candidate], readings: &'a [String], fits: &[f32]) -> Vec<&'a str> {
    let entries = || candidates.iter().zip(readings).zip(fits).filter(|((_, reading), _)| !reading.is_empty());
    let mut by_words: Vec<_> = entries().filter(|(_, fit)| **fit > 0.2).collect();
    by_words.sort_by(|a, b| b.1.total_cmp(a.1));
    // Prefer rare controls: a page's own controls are few of a kind, while its content comes in long lists and
    // sentences.
    let mut by_rarity: Vec<_> = entries().collect();
    by_rarity.sort_by_key(|((it, _), _)| (it.facts.behind_modal, it.facts.in_prose, it.facts.peers.size.max(16)));

    let mut seen = std::collections::HashSet::new();
    let mut spent = 0;
    let standing = by_rarity.into_iter().map(|((_, it), _)| it.as_str()).filter(|it| seen.insert(*it));
    let mut chosen: Vec<&str> = standing
        .take_while(|reading| {
            spent += 3 + reading.len() / 5;
            spent <= TOKEN_BUDGET
        })
        .collect();
    for ((_, reading), _) in by_words.into_iter().take(BEST_BY_WORDS) {
        if !chosen.contains(&reading.as_str()) {
            chosen.push(reading);
        }
    }
    chosen
}
