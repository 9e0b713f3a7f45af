//! Picks the element that a description means.

mod candidate;
mod classifier;
mod local;
mod purpose;
mod scene;

pub use candidate::{Candidate, candidates};
pub use classifier::{Classifier, ClassifierError, Decision, Query, Ranked, Verdict};
pub use local::{Local, fitting};
pub use purpose::Purpose;
