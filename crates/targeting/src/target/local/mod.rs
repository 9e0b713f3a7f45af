//! The classifier that runs on this machine: a linear ranker over words, structure and, if there is a model, meaning.

mod description;
mod evidence;
mod features;
mod lexicon;
mod matcher;
mod partial;
mod position;
mod semantic;
mod sheet;
#[cfg(test)]
mod tests;
mod weights;
mod words;

use std::sync::Arc;

use async_trait::async_trait;
use futures::channel::oneshot;

use super::classifier::{Classifier, ClassifierError, Decision, Query};
use crate::embedding::{CachedEmbedder, Embedder};
use sheet::{PICK_AT, Sheet};
use weights::WEIGHTS;

pub(crate) use partial::is_partly_named;

/// The size of the embedding cache. At 384 floats per text, this is about 12 MB.
const CACHED_TEXTS: usize = 8192;
const LEXICAL: &str = "lexical";
const SEMANTIC: &str = "local";

/// What the script that fits the weights needs. It is no part of the stable interface.
#[doc(hidden)]
pub mod fitting {
    pub use super::features::NAMES;
    pub use super::sheet::{PICK_AT, Row, Sheet};
    pub use super::weights::{WEIGHTS, Weights};
}

/// The default classifier. It needs no key, and nothing leaves the machine.
///
/// Its decisions are signed `local` when an embedding model took part, and `lexical` otherwise.
#[derive(Clone, Default)]
pub struct Local {
    embedder: Option<Arc<dyn Embedder>>,
}

impl Local {
    /// The ranker without a model: spelling, a lexicon of interface words, and the page's structure.
    pub fn lexical() -> Self {
        Self::default()
    }

    /// The ranker with a model, whose vectors it caches. Its confidence is calibrated for all-MiniLM-L6-v2.
    ///
    /// Whenever the model fails, the lexical ranker serves and [`Decision::notice`] says why.
    pub fn with_embedder(embedder: impl Embedder + 'static) -> Self {
        Self { embedder: Some(Arc::new(CachedEmbedder::new(embedder, CACHED_TEXTS))) }
    }

    /// Decides on this thread, which it may block for as long as the model takes to load. It ignores any screenshot.
    pub fn decide(&self, query: &Query) -> Decision {
        let conclude = |name: &str, sheet: Sheet, weights: &[f32]| {
            let (verdict, ranked) = sheet.decide(weights, PICK_AT);
            query.vet(Decision::new(name, verdict, ranked))
        };
        let notice = match self.embedder.as_deref().map(|embedder| Sheet::new(query, Some(embedder))) {
            Some(Ok(sheet)) => return conclude(SEMANTIC, sheet, &WEIGHTS.semantic),
            Some(Err(error)) => Some(format!("the lexical ranker served, which knows fewer paraphrases: {error}")),
            None => None,
        };
        Decision { notice, ..conclude(LEXICAL, Sheet::new(query, None).unwrap_or_default(), &WEIGHTS.lexical) }
    }
}

impl std::fmt::Debug for Local {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Local").field(&self.embedder.as_ref().map(|it| it.name())).finish()
    }
}

#[async_trait]
impl Classifier for Local {
    fn name(&self) -> &str {
        if self.embedder.is_some() { SEMANTIC } else { LEXICAL }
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
