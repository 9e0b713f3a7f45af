//! What a classifier is asked, and what it answers.

use std::sync::Arc;

use async_trait::async_trait;
use tabwire_snapshot::{NodeId, Tree};

use super::{
    candidate::{Candidate, candidates},
    purpose::Purpose,
};

/// Picks the candidate that a description means. A host implements it to bring its own model.
#[async_trait]
pub trait Classifier: Send + Sync {
    /// The name under which results report this classifier.
    fn name(&self) -> &str;

    /// Whether it can look at [`Query::screenshot`]. If not, callers refuse a visual target before capturing anything.
    fn supports_visual(&self) -> bool {
        false
    }

    /// Ranks the candidates and says whether to act on the first. It must not block its thread.
    async fn classify(&self, query: &Query) -> Result<Decision, ClassifierError>;
}

impl std::fmt::Debug for dyn Classifier {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Classifier").field(&self.name()).finish()
    }
}

/// A description, and the page to find it in. Cheap to clone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query {
    /// The element in plain words.
    pub target: String,
    /// What is to be done with it.
    pub purpose: Purpose,
    /// The page's title.
    pub title: String,
    /// The page's address.
    pub url: String,
    /// The elements that suit the purpose, in document order.
    pub candidates: Arc<[Candidate]>,
    /// The viewport as a JPEG, if the caller asked for a visual decision.
    pub screenshot: Option<Arc<[u8]>>,
}

impl Query {
    /// A query about the [`candidates`] of a tree, without a screenshot.
    pub fn new(tree: &Tree, target: &str, purpose: Purpose) -> Self {
        Self {
            target: target.to_owned(),
            purpose,
            title: tree.title().to_owned(),
            url: tree.url().to_owned(),
            candidates: candidates(tree, purpose).into(),
            screenshot: None,
        }
    }

    /// Makes a pick [`Verdict::Uncertain`] if the control's name has more words than the description gave, as
    /// "Delete account" has for "Delete button". Pass any classifier's decision through it before acting.
    pub fn vet(&self, mut decision: Decision) -> Decision {
        let picked = decision.pick().and_then(|pick| self.candidates.iter().find(|it| it.id == pick.id));
        if picked.is_some_and(|candidate| super::local::is_partly_named(self, candidate)) {
            decision.verdict = Verdict::Uncertain;
            decision.ranked.iter_mut().for_each(|it| it.confidence = it.confidence.min(BARRED_CONFIDENCE));
        }
        decision
    }
}

/// The highest confidence of a candidate that a rule keeps from being picked, so that no caller takes it for a pick.
pub(crate) const BARRED_CONFIDENCE: f32 = 0.5;

/// What an action should do with a ranking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// Act on the first candidate.
    Picked,
    /// Touch nothing: one of the first candidates may be meant.
    Uncertain,
    /// Touch nothing: no candidate fits.
    None,
}

impl Verdict {
    /// The verdict as results spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Verdict::Picked => "picked",
            Verdict::Uncertain => "uncertain",
            Verdict::None => "none",
        }
    }
}

/// One candidate's place in a [`Decision`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranked {
    /// The [`Candidate::id`].
    pub id: NodeId,
    /// How likely it is the one meant, from 0 to 1.
    pub confidence: f32,
}

impl Ranked {
    /// A candidate with its confidence, which is brought within 0 to 1.
    pub fn new(id: NodeId, confidence: f32) -> Self {
        Self { id, confidence: if confidence.is_nan() { 0.0 } else { confidence.clamp(0.0, 1.0) } }
    }
}

/// A classifier's answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// Whether to act.
    pub verdict: Verdict,
    /// The likeliest candidates, best first. It need not hold them all.
    pub ranked: Vec<Ranked>,
    /// The classifier that decided.
    pub classifier: String,
    /// Something that the user should know, such as that a model was missing and a simpler one served.
    pub notice: Option<String>,
}

impl Decision {
    /// A decision with its candidates sorted by confidence. With no candidate the verdict is [`Verdict::None`].
    pub fn new(classifier: impl Into<String>, verdict: Verdict, mut ranked: Vec<Ranked>) -> Self {
        ranked.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        let verdict = if ranked.is_empty() { Verdict::None } else { verdict };
        Self { verdict, ranked, classifier: classifier.into(), notice: None }
    }

    /// The candidate to act on, if the verdict is [`Verdict::Picked`].
    pub fn pick(&self) -> Option<Ranked> {
        self.ranked.first().copied().filter(|_| self.verdict == Verdict::Picked)
    }
}

/// Why a classifier gave no decision. Messages hold neither keys nor page text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClassifierError {
    /// It cannot serve until the user changes something, such as a key.
    #[error("the classifier is unavailable: {0}")]
    Unavailable(String),
    /// It was given a screenshot and cannot look at one.
    #[error("the classifier cannot look at a screenshot")]
    VisualUnsupported,
    /// This call failed, and another may work.
    #[error("the classifier failed: {0}")]
    Failed(String),
}
