//! Which sections, columns and landmarks a description names, and what that says about the candidates in them.

use std::ops::Range;

use super::{
    description::{Part, Target},
    evidence::Evidence,
    matcher::{Match, Matcher, PerTerm, merge},
};
use crate::target::{
    candidate::Candidate,
    scene::{PlaceKind, Scene, Tie},
};

/// How many of the best matching texts are tried as titles.
const MAX_LEADS: usize = 48;
const MAX_NAMED_PLACES: usize = 16;
/// A longer text heads a record at most, and is not the name of a list.
const MAX_TITLE_WORDS: usize = 8;

/// A place that the description names.
pub(super) struct NamedPlace {
    pub range: Range<usize>,
    /// The indexes of the candidates in it, without its title.
    pub members: Range<usize>,
    pub kind: PlaceKind,
    /// How well its name has each term.
    pub terms: PerTerm,
    /// How well it is named in all. A small place with a name that is given in full scores most.
    pub naming: f32,
}

/// Gives the places that are named best.
pub(super) fn add_places(
    all: &mut [Evidence],
    candidates: &[Candidate],
    scene: &Scene,
    target: &Target,
    passages: &[Match],
    matcher: &mut Matcher<'_>,
) -> Vec<NamedPlace> {
    let mut places = Places { all, candidates, scene, target, named: Vec::new() };
    for place in &scene.places {
        if !places.members(&place.range).is_empty() {
            places.add(&place.range, place.kind, &matcher.read(&place.text, place.kind == PlaceKind::Markup));
        }
    }
    places.add_leads(passages);
    let mut named = places.named;
    named.sort_by(|a, b| b.naming.total_cmp(&a.naming));
    named.dedup_by(|a, b| a.members == b.members);
    named.truncate(MAX_NAMED_PLACES);
    named
}

struct Places<'a> {
    all: &'a mut [Evidence],
    candidates: &'a [Candidate],
    scene: &'a Scene,
    target: &'a Target,
    named: Vec<NamedPlace>,
}

impl Places<'_> {
    fn members(&self, range: &Range<usize>) -> Range<usize> {
        let index = |at: usize| self.candidates.partition_point(|it| it.facts.at < at);
        index(range.start)..index(range.end.max(range.start))
    }

    /// Many pages mark no titles, so any text that the description matches is tried as one.
    fn add_leads(&mut self, passages: &[Match]) {
        let scene = self.scene;
        let is_word = |at: &usize| matches!(self.target.terms[*at].part, Part::Content | Part::Plain);
        let words: Vec<usize> = (0..self.target.terms.len()).filter(is_word).collect();
        let strength = |found: &Match| {
            let sum: f32 = words
                .iter()
                .map(|at| found.literal[*at].max(0.7 * found.akin[*at]) * self.target.terms[*at].weight())
                .sum();
            sum * found.nearly_covered.sqrt()
        };
        let mut leads: Vec<_> =
            scene.passages.iter().zip(passages).map(|(it, found)| (strength(found), it, found)).collect();
        leads.retain(|(strength, ..)| *strength > 0.15);
        leads.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, passage, found) in leads.into_iter().take(MAX_LEADS) {
            let Some(lead) = scene.led_by(passage) else { continue };
            // A byline under one title does not head the next.
            if self
                .candidates
                .get(self.members(&lead.near).start)
                .is_some_and(|it| it.facts.peers.tie(passage.at) == Tie::Trailing)
            {
                continue;
            }
            let terms: PerTerm = std::array::from_fn(|at| found.best()[at].max(0.7 * found.akin[at]));
            for (range, scale) in [(&lead.near, 1.0), (&lead.far, 0.75)] {
                let members = self.members(range);
                for evidence in self.all.get_mut(members).unwrap_or_default() {
                    merge(&mut evidence.led, &terms, scale * (0.7 + 0.3 * found.covered));
                }
            }
            if found.words <= MAX_TITLE_WORDS && found.nearly_covered > 0.45 && scene.is_title_of(passage, &lead.near) {
                let naming = self.add(&lead.near, PlaceKind::Caption, found);
                if lead.far != lead.near {
                    self.name(&lead.far, PlaceKind::Caption, found, 0.8 * naming);
                }
                let title = passage.control.map(|at| self.members(&(at..at + 1))).unwrap_or_default();
                for evidence in self.all.get_mut(title).unwrap_or_default() {
                    evidence.titles_place = evidence.titles_place.max(naming);
                }
            }
        }
    }

    /// Credits a place's name to the candidates in it, and gives how well the description names it.
    fn add(&mut self, range: &Range<usize>, kind: PlaceKind, found: &Match) -> f32 {
        let members = self.members(range);
        if found.nearly_covered == 0.0 && kind != PlaceKind::Titled {
            return 0.0;
        }
        // A place that contains most of the page's candidates does little to tell them apart.
        let share = members.len() as f32 / self.candidates.len() as f32;
        let breadth = if members.len() > 12 && share > 0.6 { 0.55 } else { 1.0 };
        let strength = match kind {
            PlaceKind::Titled => 0.8 + 0.2 * found.covered,
            PlaceKind::Caption | PlaceKind::Markup | PlaceKind::Form => 0.65 + 0.25 * found.covered,
            PlaceKind::Column | PlaceKind::Landmark => 1.0,
            PlaceKind::Table => 0.85,
        };
        let (best, tightness) = (found.best(), strength * (2.0 / (1.0 + members.len() as f32).ln()).min(1.0));
        for (evidence, candidate) in self.all[members.clone()].iter_mut().zip(&self.candidates[members.clone()]) {
            if kind == PlaceKind::Form && !candidate.role.is_field() && !candidate.role.is_checkable() {
                continue;
            }
            match kind {
                PlaceKind::Column => merge(&mut evidence.in_column, &best, 1.0),
                PlaceKind::Markup => merge(&mut evidence.marked, &found.literal, breadth),
                PlaceKind::Caption => merge(&mut evidence.titled, &best, 0.55 + 0.35 * found.covered),
                PlaceKind::Titled => {
                    // Places come from the outside in.
                    evidence.titled = evidence.titled.map(|outer| 0.75 * outer);
                    merge(&mut evidence.titled, &best, 0.7 + 0.3 * found.covered);
                }
                _ => {}
            }
            let akin = if kind == PlaceKind::Markup { &mut evidence.markup_akin } else { &mut evidence.around_akin };
            merge(akin, &found.akin, breadth);
            // The fewer candidates a place has, the more it says about each.
            merge(&mut evidence.tightly, &best, tightness);
            merge(&mut evidence.spelt_around, &found.literal, strength * found.covered.sqrt());
            // A bare checkbox in a grid goes by its column's name.
            if kind == PlaceKind::Column && evidence.is_blank {
                merge(&mut evidence.said, &best, 0.9);
                evidence.covered = evidence.covered.max(0.9 * found.covered);
            }
            merge(&mut evidence.within, &best, strength * breadth);
            merge(&mut evidence.anchored, &best, strength * breadth * found.covered.sqrt());
        }
        let named = self.target.terms.iter().enumerate().map(|(at, term)| {
            let weight = match term.part {
                Part::Position(_) | Part::Function => 0.0,
                Part::Region(_) => 0.8,
                _ => term.weight().sqrt(),
            };
            best[at].max(0.7 * found.akin[at]) * weight
        });
        let naming = named.sum::<f32>() * tightness.sqrt() * found.nearly_covered.sqrt();
        self.name(range, kind, found, naming);
        naming
    }

    fn name(&mut self, range: &Range<usize>, kind: PlaceKind, found: &Match, naming: f32) {
        let mut members = self.members(range);
        if members.len() < 2 || naming < 0.1 {
            return;
        }
        let title = self.scene.passages_in(range.clone()).first().and_then(|it| it.control);
        let is_title = |it: &Candidate| kind == PlaceKind::Titled && Some(it.facts.at) == title;
        if let Some(evidence) = self.all.get_mut(members.start).filter(|it| it.caption.covered > 0.5)
            && self.candidates.get(members.start).is_some_and(is_title)
        {
            evidence.titles_place = evidence.titles_place.max(naming);
            members.start += 1;
        }
        for evidence in self.all.get_mut(members.clone()).unwrap_or_default() {
            evidence.named_place = evidence.named_place.max(naming);
        }
        let terms = std::array::from_fn(|at| found.literal[at].max(found.meant[at]).max(found.akin[at]));
        self.named.push(NamedPlace { range: range.clone(), members, kind, terms, naming });
    }
}
