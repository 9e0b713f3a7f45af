//! The classifier that runs on this machine: small networks over words, their meanings and the page's structure.

mod bars;
mod case;
mod codes;
mod comparison;
mod counting;
mod description;
mod doubles;
mod effects;
mod evidence;
mod features;
mod layout;
mod lexicon;
mod looks;
mod matcher;
mod naming;
mod near_misses;
mod neighbours;

mod numbers;
mod pages;
mod partial;
mod places;
mod position;
mod records;
mod rivals;
mod semantic;
mod series;
mod sheet;
mod shortlist;
mod signals;
mod standing;
mod steps;
#[cfg(test)]
mod tests;
mod traits;

use async_trait::async_trait;
use futures::channel::oneshot;

use super::classifier::{Classifier, ClassifierError, Decision, Query};
use crate::vectors::{VECTORS, WordVectors};
use sheet::{LEXICAL_NETWORKS, NETWORKS, PICK_AT, Sheet};

pub(crate) use partial::is_partly_named;

/// What `cargo fit` needs. It is no part of the stable interface.
#[doc(hidden)]
pub mod fitting {
    /// What a person would call a candidate.
    pub fn wording(candidate: &crate::target::candidate::Candidate) -> &str {
        let facts = &candidate.facts;
        let mut wordings = [&facts.caption, &facts.icon].into_iter().chain(&facts.aliases);
        wordings.find(|it| it.chars().filter(|it| it.is_alphabetic()).count() > 1).unwrap_or(&facts.caption)
    }

    pub use super::bars::Bar;
    pub use super::sheet::{LAYOUT, LEXICAL_NETWORKS, NETWORKS, PICK_AT, Row, Sheet};
    pub use crate::network::{BIAS_ROWS, Inputs, Layout, Network, OUTPUT_ROW, Pass, Sparse, UNITS, softmax};
    pub use crate::vectors::{DIMENSIONS, VECTORS, Vector, WordVectors, dot};
}

/// The default classifier. It needs no key and no download, and nothing leaves the machine.
///
/// Its decisions are signed `local`, or `lexical` if it does without the word vectors.
#[derive(Clone, Debug, Default)]
pub struct Local {
    is_lexical: bool,
}

impl Local {
    /// The classifier with its word vectors, which know other words for a label.
    pub fn new() -> Self {
        Self::default()
    }

    /// The classifier that goes by spelling, a list of synonyms and the page's structure alone.
    pub fn lexical() -> Self {
        Self { is_lexical: true }
    }

    /// Decides on this thread. It ignores any screenshot.
    pub fn decide(&self, query: &Query) -> Decision {
        let none = WordVectors::default();
        let (vectors, networks) = if self.is_lexical { (&none, &*LEXICAL_NETWORKS) } else { (&*VECTORS, &*NETWORKS) };
        let sheet = Sheet::new(query, vectors);
        let (verdict, ranked) = sheet.decide(&sheet.chances(networks), PICK_AT);
        Decision::new(self.name(), verdict, ranked)
    }
}

#[async_trait]
impl Classifier for Local {
    fn name(&self) -> &str {
        if self.is_lexical { "lexical" } else { "local" }
    }

    async fn classify(&self, query: &Query) -> Result<Decision, ClassifierError> {
        if query.screenshot.is_some() {
            return Err(ClassifierError::VisualUnsupported);
        }
        // A thread of its own keeps the ranker off the threads of whichever runtime calls it.
        let (sender, decision) = oneshot::channel();
        let (local, query) = (self.clone(), query.clone());
        let thread = std::thread::Builder::new().name("ranker".into()).spawn(move || sender.send(local.decide(&query)));
        thread.map_err(|error| ClassifierError::Failed(error.to_string()))?;
        decision.await.map_err(|_| ClassifierError::Failed("the ranker stopped".into()))
    }
}
