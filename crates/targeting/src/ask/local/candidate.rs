//! A place that may hold the answer.

use std::ops::Range;

use super::{features::Feature, lexicon::Class, term_features::TermFeature};
use crate::ask::answer::Value;

#[derive(Clone)]
pub(super) struct Candidate {
    pub line: usize,
    pub span: Range<usize>,
    /// A longer stretch whose labels are its own too, as those of "12 of 25" are the 12's.
    pub phrase: Option<Range<usize>>,
    /// `None` for an empty field or an unreadable value: if that fits best, the page does not say.
    pub value: Option<Value>,
    /// The word classes that the value's form implies, such as `MONEY` for "$5".
    pub implied: Vec<&'static Class>,
    /// Whether the words after the value can label it, as in "43 comments".
    pub reads_on: bool,
    /// Its own words can match the question, as a statement's or a title's do.
    pub describes_itself: bool,
    /// How likely such a value is meant, whatever stands around it.
    pub prior: f32,
    /// What only the code that found it knows.
    pub features: Vec<(Feature, f32)>,
    /// The same for single terms of the question, each with the term's index.
    pub term_features: Vec<(usize, TermFeature, f32)>,
}

impl Candidate {
    pub(super) fn new(line: usize, span: Range<usize>, value: Option<Value>) -> Self {
        let (implied, features, term_features) = Default::default();
        Self {
            line,
            span,
            phrase: None,
            value,
            implied,
            reads_on: false,
            describes_itself: false,
            prior: 0.0,
            features,
            term_features,
        }
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.features.iter().any(|(other, _)| *other == feature)
    }

    pub(super) fn set(&mut self, feature: Feature, value: f32) -> &mut Self {
        self.features.extend((value != 0.0 && value.is_finite()).then_some((feature, value)));
        self
    }

    pub(super) fn mark(&mut self, feature: Feature, holds: bool) -> &mut Self {
        self.set(feature, f32::from(holds))
    }

    /// Marks it, and changes its prior, if the condition holds.
    pub(super) fn weigh(&mut self, feature: Feature, holds: bool, prior: f32) -> &mut Self {
        self.prior += if holds { prior } else { 0.0 };
        self.mark(feature, holds)
    }
}
