//! A description with the evidence for each candidate, and the measures of fit that need no training.

use super::{
    description::{Part, Target, Term},
    evidence::{Evidence, Survey},
};
use crate::target::{candidate::Candidate, purpose::Purpose};

/// Everything known about a description and a page.
pub(super) struct Case<'a> {
    pub target: &'a Target,
    pub candidates: &'a [Candidate],
    pub survey: &'a Survey,
    pub purpose: Purpose,
}

impl Case<'_> {
    pub(super) fn terms(&self) -> impl Iterator<Item = (usize, &Term)> + Clone {
        self.target.terms.iter().enumerate()
    }

    /// The weighted mean of a strength over some of the terms; `None` if they amount to nothing.
    pub(super) fn mean(&self, among: impl Fn(&Term) -> bool, strength: impl Fn(usize) -> f32) -> Option<f32> {
        let terms = self.terms().filter(|(_, term)| among(term));
        let (sum, total) =
            terms.fold((0.0, 0.0), |(sum, total), (at, it)| (sum + it.weight() * strength(at), total + it.weight()));
        (total > 0.0).then(|| sum / total)
    }

    pub(super) fn worst(&self, among: impl Fn(&Term) -> bool, gap: impl Fn(usize) -> f32) -> f32 {
        self.terms().filter(|(_, term)| among(term)).map(|(at, _)| gap(at)).fold(0.0, f32::max)
    }

    /// How well a term is accounted for. A word before any preposition is best matched by the control itself, and a
    /// later word by its surroundings.
    pub(super) fn explained(&self, evidence: &Evidence, at: usize) -> f32 {
        let in_head = self.target.terms.get(at).is_some_and(|term| term.in_head && term.part == Part::Content);
        let around = evidence.around(at) * if in_head { 0.85 } else { 1.0 };
        let is_plain = self.target.terms.get(at).is_some_and(|term| term.part == Part::Plain && !term.is_quoted);
        let anyway = (0.75 * self.survey.page[at]).max(if is_plain { 0.6 } else { 0.0 });
        evidence.own(at).max(around).max(evidence.fits[at]).max(anyway)
    }

    /// A region's word may be a part of the label, as in "Toggle sidebar".
    pub(super) fn placed(&self, evidence: &Evidence, at: usize) -> f32 {
        let in_head = self.target.terms.get(at).is_some_and(|term| term.in_head);
        let own =
            if in_head { evidence.own(at) } else { 0.8 * evidence.caption.literal[at] * evidence.caption.pairs.sqrt() };
        evidence.placed(at).max(own)
    }

    /// How well what is around a candidate has a term.
    pub(super) fn context(&self, evidence: &Evidence, at: usize) -> f32 {
        match self.target.terms.get(at).map(|term| term.part) {
            Some(Part::Content) => evidence.around(at).max(evidence.fits[at]),
            _ => evidence.placed(at),
        }
    }

    /// How well a candidate suits the description, its position aside. Needs no weights.
    pub(super) fn fit(&self, evidence: &Evidence) -> f32 {
        let is_word = |term: &Term| matches!(term.part, Part::Content | Part::Plain);
        let has_content = self.target.terms.iter().any(|term| term.part == Part::Content);
        let words = self.mean(is_word, |at| self.explained(evidence, at)).unwrap_or(0.0);
        let own = self.mean(|term| is_word(term) && term.in_head, |at| evidence.own(at)).unwrap_or(0.0);
        let place = self.mean(|term| matches!(term.part, Part::Region(_)), |at| self.placed(evidence, at));
        let kind = self.mean(|term| matches!(term.part, Part::Kind(_)), |at| evidence.own(at).max(evidence.fits[at]));
        let said = self.mean(is_word, |at| evidence.said[at].max(evidence.anchored[at])).unwrap_or(0.0);
        (0.55 * words + 0.2 * own + 0.15 * said + 0.1 * evidence.covered) * if has_content { 1.0 } else { 0.4 }
            + 0.3 * (place.unwrap_or(0.0) + kind.unwrap_or(0.0))
    }
}
