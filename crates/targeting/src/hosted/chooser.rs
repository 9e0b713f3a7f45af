//! One multiple-choice question to a model.

use async_trait::async_trait;

use crate::target::{ClassifierError, Query};

/// A model that says which of a few labels a description means, or that none does.
#[async_trait]
pub trait Chooser: Send + Sync {
    /// The name under which results report this model.
    fn name(&self) -> &str;

    /// Whether it can look at [`Query::screenshot`].
    fn supports_visual(&self) -> bool {
        false
    }

    /// Weighs the ballot's labels against each other and against "none of these".
    async fn choose(&self, ballot: Ballot<'_>) -> Result<Vote, ClassifierError>;
}

/// Some of a query's candidates, to choose from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Ballot<'a> {
    /// The description and its page.
    pub query: &'a Query,
    /// One to 32 labels in document order. A page wrote them.
    pub labels: &'a [&'a str],
}

/// A model's probabilities for the labels of a [`Ballot`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vote {
    /// The probability of each label, in the ballot's order.
    pub labels: Vec<f32>,
    /// The probability that no label fits.
    pub none: f32,
}

impl Vote {
    /// A vote with these probabilities.
    pub fn new(labels: Vec<f32>, none: f32) -> Self {
        Self { labels, none }
    }
}
