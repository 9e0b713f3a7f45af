//! The numbers that a candidate is scored on.

use std::collections::HashMap;

use tabwire_snapshot::Role;

use super::{
    description::{Kind, Part, Target, Term},
    evidence::{Evidence, Survey},
    matcher::{NOTHING, PerTerm, merge},
    position::Rank,
    semantic::Closeness,
};
use crate::target::candidate::Candidate;

macro_rules! features {
    ($($name:ident),* $(,)?) => {
        #[derive(Clone, Copy, Debug, Default)]
        pub(super) struct Features { $(pub $name: f32,)* }

        /// The features' names, in the order of their values and weights.
        pub const NAMES: &[&str] = &[$(stringify!($name)),*];

        impl Features {
            pub(super) fn values(&self) -> Vec<f32> {
                vec![$(self.$name),*]
            }
        }
    };
}

features! {
    // The same for every candidate, so they set how likely "none of them" is.
    bias, short_target, literal_target, crowd,
    // How much of the description the candidate accounts for, and how much of its caption the description has.
    explained, head_own, own_all, own_synonym, own_hint, tail_around, anchor,
    covered, covered_head, complete, exact, quoted_whole, pairs,
    // What is left over or contradicted.
    nothing_own, worst_gap, literal_gap, head_gap, tail_gap, known_gap, other_meaning, page_gap, verb_miss,
    opposed, unasked, kind_miss, region_miss, direction_unsure,
    // How it stands against other candidates.
    lead, not_best, behind_best, exact_rival, head_rival, twin_better, peer_better, anchor_behind, region_behind,
    // Where the description names a position.
    position_by_name, position_by_template, position_in_list, position_overall, position_agreed,
    position_only, position_long, position_record, position_miss,
    // What kind of control it is.
    in_prose, disabled, behind_modal, wraps, submits, clicks_field,
    // From the embedding model.
    sense_whole, sense_head, sense_high, sense_lead, sense_gap, sense_unread,
}

/// Everything known about a description and a page.
pub(super) struct Case<'a> {
    pub target: &'a Target,
    pub candidates: &'a [Candidate],
    pub survey: &'a Survey,
    pub is_click: bool,
}

impl Case<'_> {
    fn terms(&self) -> impl Iterator<Item = (usize, &Term)> + Clone {
        self.target.terms.iter().enumerate()
    }

    /// The weighted mean of a strength over some of the terms; `None` if they amount to nothing.
    pub(super) fn mean(&self, among: impl Fn(&Term) -> bool, strength: impl Fn(usize) -> f32) -> Option<f32> {
        let terms = self.terms().filter(|(_, term)| among(term));
        let (sum, total) =
            terms.fold((0.0, 0.0), |(sum, total), (at, it)| (sum + it.weight() * strength(at), total + it.weight()));
        (total > 0.0).then(|| sum / total)
    }

    fn worst(&self, among: impl Fn(&Term) -> bool, gap: impl Fn(usize) -> f32) -> f32 {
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
    fn placed(&self, evidence: &Evidence, at: usize) -> f32 {
        let in_head = self.target.terms.get(at).is_some_and(|term| term.in_head);
        let own =
            if in_head { evidence.own(at) } else { 0.8 * evidence.caption.literal[at] * evidence.caption.pairs.sqrt() };
        evidence.placed(at).max(own)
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

    pub(super) fn features(&self, fits: &[f32], ranks: &[Rank], senses: &[Option<Closeness>]) -> Vec<Features> {
        let all = || self.candidates.iter().zip(&self.survey.candidates);
        let context = |evidence: &Evidence, at: usize| match self.target.terms.get(at).map(|term| term.part) {
            Some(Part::Content) => evidence.around(at),
            _ => evidence.placed(at),
        };
        let mut best_of_twins: HashMap<usize, (PerTerm, PerTerm)> = HashMap::new();
        for (candidate, evidence) in all().filter(|(it, _)| it.facts.twins.size > 1) {
            let (best, anchored) = best_of_twins.entry(candidate.facts.twins.group).or_insert((NOTHING, NOTHING));
            self.terms().for_each(|(at, _)| best[at] = best[at].max(context(evidence, at)));
            merge(anchored, &evidence.anchored, 1.0);
        }
        let best_fit = fits.iter().copied().fold(0.0, f32::max);
        let best_name = all().zip(fits).find(|(_, fit)| **fit == best_fit).map(|((it, _), _)| it.facts.twins.group);
        let others = all().zip(fits).filter(|((it, _), _)| Some(it.facts.twins.group) != best_name);
        let runner_up = others.map(|(_, fit)| *fit).fold(0.0, f32::max);
        let mut best_of_peers: HashMap<usize, (f32, &Evidence)> = HashMap::new();
        for ((candidate, evidence), fit) in all().zip(fits) {
            let best = best_of_peers.entry(candidate.facts.peers.group).or_insert((*fit, evidence));
            *best = if *fit > best.0 { (*fit, evidence) } else { *best };
        }
        // If some control is labelled with the first word and has the other words around it, those words name its
        // record.
        let first = self.terms().find(|(_, term)| term.part == Part::Content).map_or(0, |(at, _)| at);
        let as_head = |it: &Evidence| {
            let rest = self.worst(|term| term.part == Part::Content, |at| 1.0 - self.explained(it, at));
            it.said[first] * it.covered.sqrt() * (1.0 - rest)
        };
        let best_head = self.survey.candidates.iter().map(as_head).fold(0.0, f32::max);
        let mut on_page = NOTHING;
        for evidence in &self.survey.candidates {
            self.terms().for_each(|(at, _)| {
                on_page[at] = on_page[at].max(evidence.caption.literal[at].max(evidence.anchored[at]))
            });
        }
        let has_exact = self.survey.candidates.iter().any(|it| self.is_exact(it));
        let mut wholes: Vec<f32> = senses.iter().flatten().map(|it| it.whole.max(it.head)).collect();
        wholes.sort_by(|a, b| b.total_cmp(a));
        wholes.dedup();

        let describe = |(index, (candidate, evidence)): (usize, (&Candidate, &Evidence))| {
            let mut features = self.word_features(candidate, evidence);
            features.behind_best = (best_fit - fits.get(index).copied().unwrap_or(0.0)).min(0.5);
            features.not_best = (features.behind_best * 12.0).min(1.0);
            features.lead = ((best_fit - features.behind_best - runner_up) * 3.0).clamp(0.0, 1.0)
                * flag(features.behind_best < 0.5);
            features.exact_rival = flag(has_exact) * (1.0 - features.exact);
            // Penalise a missing word that appears elsewhere on the page, because such a word cannot be mere filler.
            let elsewhere = |at: usize| (on_page[at] - self.explained(evidence, at)).max(0.0);
            features.page_gap = self.mean(|it| it.part == Part::Content, elsewhere).unwrap_or(0.0);
            features.head_rival = (best_head - evidence.said[first].max(evidence.fits[first])).max(0.0);
            if let Some((_, best)) = best_of_peers.get(&candidate.facts.peers.group) {
                let firm = |it: &Evidence, at: usize| it.said[at].max(0.8 * it.anchored[at]);
                features.peer_better =
                    self.worst(|it| it.part == Part::Content, |at| firm(best, at) - firm(evidence, at));
            }
            if let Some((best, anchored)) = best_of_twins.get(&candidate.facts.twins.group) {
                let lag = |at: usize| best[at] - context(evidence, at);
                let unsaid =
                    |at: usize| lag(at) * (1.0 - if self.target.terms[at].in_head { evidence.own(at) } else { 0.0 });
                let weighed = |at: usize| unsaid(at) * self.target.terms[at].weight().sqrt();
                features.twin_better = self.worst(|it| matches!(it.part, Part::Content | Part::Plain), weighed);
                let anchor_lag = |at: usize| (anchored[at] - evidence.anchored[at]) * (1.0 - evidence.said[at]);
                features.anchor_behind = self.worst(|it| it.part == Part::Content, anchor_lag);
                features.region_behind = self.worst(|it| matches!(it.part, Part::Region(_)), lag);
            }
            if let Some(position_rank) = ranks.get(index) {
                self.add_position(&mut features, candidate, evidence, *position_rank);
            }
            match senses.get(index) {
                Some(Some(sense)) => self.add_sense(&mut features, evidence, sense, &wholes),
                Some(None) => features.sense_unread = 1.0,
                None => {}
            }
            features
        };
        all().enumerate().map(describe).collect()
    }

    /// The description is the caption, but for words such as "the" and "button".
    fn is_exact(&self, evidence: &Evidence) -> bool {
        let is_spare = |term: &Term| matches!(term.part, Part::Kind(_) | Part::Function | Part::Plain);
        evidence.caption.is_quoted_whole
            && self.terms().all(|(at, term)| is_spare(term) || evidence.caption.literal[at] == 1.0)
    }

    fn word_features(&self, candidate: &Candidate, evidence: &Evidence) -> Features {
        let (facts, caption) = (&candidate.facts, &evidence.caption);
        let is_content = |term: &Term| term.part == Part::Content;
        let gap = |at: usize| 1.0 - self.explained(evidence, at);
        let all = |strength: &dyn Fn(usize) -> f32| self.mean(|_| true, strength).unwrap_or(0.0);
        let head_own = self.mean(|term| term.in_head, |at| evidence.own(at).max(evidence.fits[at])).unwrap_or(0.0);
        let contents = self.terms().filter(|(_, term)| is_content(term)).count();
        let most_own = self.worst(
            |term| term.part != Part::Function && term.in_head,
            |at| evidence.own(at) * self.target.terms[at].weight().sqrt(),
        );
        let is_typed_in = matches!(candidate.role, Role::Textbox | Role::Searchbox);
        let has_head = self.terms().any(|(_, term)| term.in_head && is_content(term));
        // If the lexicon knows a word's synonyms, failing to match it is stronger evidence, since a paraphrase is
        // unlikely.
        let is_known = |at: usize| self.target.senses.iter().any(|sense| sense.words.contains(&at));
        let known_gap = self.worst(
            |term| term.in_head && is_content(term),
            |at| flag(is_known(at)) * (1.0 - evidence.own(at).max(evidence.fits[at])),
        );
        Features {
            known_gap,
            other_meaning: known_gap * flag(caption.means_more),
            bias: 1.0,
            short_target: flag(contents <= 2),
            literal_target: flag(self.terms().any(|(_, term)| term.is_literal && term.in_head)),
            crowd: (self.candidates.len() as f32).ln() / 5.0,
            explained: all(&|at| self.explained(evidence, at)),
            head_own,
            own_all: all(&|at| evidence.said[at]),
            anchor: self.mean(is_content, |at| evidence.anchored[at] * (1.0 - caption.best()[at])).unwrap_or(0.0),
            complete: evidence.covered * (1.0 - self.worst(is_content, gap)) * head_own.sqrt(),
            verb_miss: flag(self.target.leads_with_verb) * (1.0 - evidence.own(0).max(evidence.fits[0])),
            unasked: flag(caption.is_unasked),
            clicks_field: flag(
                self.is_click && is_typed_in && !self.terms().any(|(_, it)| it.part == Part::Kind(Kind::Field)),
            ),
            direction_unsure: flag(facts.twins.size > 1)
                * self.worst(|it| it.is_direction, |at| 1.0 - evidence.said[at]),
            own_synonym: all(&|at| (evidence.said[at] - caption.literal[at]).max(0.0)),
            own_hint: all(&|at| evidence.hinted[at]),
            tail_around: self
                .mean(|term| !term.in_head, |at| evidence.around(at) * (1.0 - caption.best()[at]))
                .unwrap_or(0.0),
            covered: evidence.covered,
            covered_head: evidence.covered * head_own,
            exact: flag(self.is_exact(evidence)),
            quoted_whole: flag(caption.is_quoted_whole),
            pairs: caption.pairs,
            nothing_own: (1.0 - 2.0 * most_own).max(0.0) * if has_head { 1.0 } else { 0.3 },
            worst_gap: self.worst(is_content, gap),
            literal_gap: self.worst(|term| term.is_literal, gap),
            head_gap: self.mean(|term| term.in_head && is_content(term), gap).unwrap_or(0.0),
            tail_gap: self.mean(|term| !term.in_head && is_content(term), gap).unwrap_or(0.0),
            opposed: flag(caption.is_opposed),
            kind_miss: self.worst(
                |it| it.in_head && matches!(it.part, Part::Kind(_)),
                |at| {
                    1.0 - evidence.said[at].max(evidence.fits[at]).max(
                        if self.target.terms[at].part == Part::Kind(Kind::Tab) { evidence.within[at] } else { 0.0 },
                    )
                },
            ),
            region_miss: self.worst(|it| matches!(it.part, Part::Region(_)), |at| 1.0 - self.placed(evidence, at)),
            in_prose: flag(facts.in_prose),
            disabled: flag(facts.disabled),
            behind_modal: flag(facts.behind_modal),
            wraps: flag(facts.holds_controls),
            submits: flag(facts.submits),
            ..Features::default()
        }
    }

    fn add_position(&self, features: &mut Features, candidate: &Candidate, evidence: &Evidence, position_rank: Rank) {
        // The "first" of "First name" is a part of the label.
        if self.target.position().is_none_or(|(at, _)| {
            evidence.caption.best()[at] > 0.8 && (evidence.caption.pairs > 0.0 || evidence.covered > 0.5)
        }) {
            return;
        }
        let facts = &candidate.facts;
        features.position_by_name = flag(position_rank.by_name);
        features.position_by_template = flag(position_rank.by_template);
        features.position_in_list = flag(position_rank.in_list);
        features.position_overall = flag(position_rank.overall);
        features.position_miss = flag(!position_rank.holds());
        features.position_agreed = flag(position_rank.by_template && position_rank.overall);
        let has_label = self.terms().any(|(_, term)| term.in_head && term.part == Part::Content);
        features.position_only = flag(position_rank.holds() && !has_label)
            * (1.0 - features.worst_gap.max(features.region_miss).max(features.kind_miss));
        features.position_long =
            features.position_only * flag(position_rank.by_template) * ((facts.peers.size as f32).ln() / 3.0).min(1.0);
        // "The third story" means the title of a record in a long list.
        let is_title = facts.in_heading || facts.caption.len() > 20 && !facts.in_prose;
        features.position_record = flag(position_rank.holds() && is_title && facts.peers.size > 2);
    }

    /// `best` holds the page's cosines, highest first.
    fn add_sense(&self, features: &mut Features, evidence: &Evidence, sense: &Closeness, best: &[f32]) {
        let own = sense.whole.max(sense.head);
        let rival = best.iter().copied().find(|other| *other != own).unwrap_or(0.0);
        features.sense_whole = sense.whole;
        features.sense_head = sense.head;
        // These features apply only to the words that spelling and the lexicon left unexplained.
        features.sense_high = (own - 0.4).max(0.0) * 2.0 * features.worst_gap;
        features.sense_lead = (own - rival).clamp(-0.2, 0.2) * 5.0 * (1.0 - features.explained);
        let guessed = |at: usize| {
            let cosine = sense.terms.get(at).copied().unwrap_or(0.0);
            ((cosine - 0.25) * 2.5).clamp(0.0, 1.0) * (1.0 - self.explained(evidence, at))
        };
        features.sense_gap = self.mean(|term| term.part == Part::Content, guessed).unwrap_or(0.0);
    }
}

fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}
