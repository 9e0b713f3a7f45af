//! The numbers that a candidate as a whole is scored on.

use tabwire_snapshot::{Role, query::bare_name};

use super::{
    case::Case,
    description::{Kind, Part, Term},
    evidence::Evidence,
    numbers::{flag, numbers},
    rivals::Rivals,
    semantic::Closeness,
};
use crate::target::{candidate::Candidate, purpose::Purpose};

numbers!(Features {
    // The same for every candidate, so they set how likely "none of them" is.
    short_target,
    literal_target,
    crowd,
    is_click,
    best_fit,
    best_sense,
    // How much of the description the candidate accounts for, and how much of its caption the description has.
    explained,
    head_own,
    own_all,
    own_synonym,
    own_hint,
    tail_around,
    anchor,
    fit,
    covered,
    covered_head,
    nearly_covered,
    complete,
    exact,
    quoted_whole,
    pairs,
    verbatim,
    same_case,
    named_place,
    named_place_behind,
    ends_form,
    // What is left over or contradicted.
    nothing_own,
    worst_gap,
    literal_gap,
    head_gap,
    tail_gap,
    known_gap,
    other_meaning,
    page_gap,
    verb_miss,
    opposed,
    unasked,
    kind_miss,
    region_miss,
    direction_unsure,
    wrong_row,
    right_row,
    verb_elsewhere,
    row_explained,
    has_extreme,
    asks_to_open,
    asks_to_tick,
    asks_for_person,
    asks_for_page,
    asks_to_undo,
    asks_to_send,
    asks_to_fold,
    asks_for_column,
    is_name,
    is_command,
    // How it stands against other candidates.
    lead,
    not_best,
    behind_best,
    exact_rival,
    head_rival,
    twin_better,
    peer_better,
    anchor_behind,
    region_behind,
    titles_place,
    is_plain,
    alone_quoted,
    strangest,
    swaps_word,
    wordiness,
    opens_capital,
    tail_only,
    clicks_field,
    contradicted,
    near_miss,
    not_counted,
    partly_named,
    backing_lead,
    backing_twin_lead,
    unopposed,
    unopposed_in_place,
    // What it is to the record that the description names.
    asks_mate,
    record_named,
    opens_named,
    opens_counted,
    opens_box,
    ticks_box,
    person_asked,
    person_missed,
    // Where the description counts from something else, or compares.
    step_by_row,
    step_by_template,
    step_by_order,
    is_beaten,

    // From the word vectors.
    sense_whole,
    sense_head,
    sense_rest,
    sense_markup,
    sense_placed,
    sense_tail,
    sense_all,
    sense_joint,
    sense_context,
    sense_all_lead,
    sense_joint_lead,
    sense_context_lead,
    sense_high,
    sense_lead,
    sense_behind,
    sense_rank,
});

impl Case<'_> {
    /// The features of the candidate at an index.
    pub(super) fn features(&self, index: usize, rivals: &Rivals<'_>, sense: &Closeness) -> Features {
        let (candidate, evidence) = (&self.candidates[index], &self.survey.candidates[index]);
        let facts = &candidate.facts;
        let mut features = Features {
            is_click: flag(self.purpose == Purpose::Click),
            nearly_covered: evidence.caption.nearly_covered,
            wrong_row: flag(evidence.is_in_wrong_row),
            right_row: self
                .worst(|it| it.part == Part::Content || it.is_direction, |at| flag(evidence.fits[at] == 1.0)),
            strangest: evidence.caption.strangest,
            swaps_word: self.swapped_word(evidence),
            wordiness: (self.target.terms.len() as f32).ln() / 2.0,
            opens_capital: flag(self.target.text.starts_with(char::is_uppercase)),
            titles_place: evidence.titles_place.min(2.0),
            tail_only: self.worst(|it| !it.in_head && it.part == Part::Content, |at| evidence.said[at])
                * (1.0 - self.worst(|it| it.in_head && it.part != Part::Function, |at| evidence.said[at])),
            step_by_row: flag(evidence.reach.by_row),
            step_by_template: flag(evidence.reach.by_template),
            step_by_order: flag(evidence.reach.by_order),
            is_beaten: flag(evidence.is_beaten),
            row_explained: self
                .mean(|it| it.part == Part::Content, |at| evidence.in_row[at].max(evidence.said[at]))
                .unwrap_or(0.0),
            verbatim: flag(
                [&facts.caption, &bare_name(&facts.caption)]
                    .iter()
                    .any(|it| has_words(&self.target.text.to_lowercase(), &it.to_lowercase())),
            ),
            same_case: flag(has_words(&self.target.text, &facts.caption)),
            named_place: evidence.named_place.min(2.0),
            ends_form: flag(facts.ends_form),
            asks_to_open: flag(self.target.says("open view read see show go visit watch")),
            asks_to_tick: flag(
                self.target.says("select tick check untick uncheck mark choose pick enable disable turn"),
            ),
            asks_for_person: flag(self.target.says("who author poster writer user profile submitter commenter")),
            is_name: flag(facts.markup.ends_with("| name") || facts.markup.ends_with("user profile")),
            is_command: flag(evidence.caption.is_command),
            has_extreme: flag(self.target.extreme().is_some()),
            sense_whole: sense.whole,
            sense_head: sense.head,
            sense_rest: sense.rest,
            sense_markup: sense.markup,
            sense_placed: sense.placed,
            sense_tail: sense.tail,
            sense_all: sense.all,
            sense_joint: sense.joint,
            sense_context: sense.context,
            asks_for_page: flag(self.target.says("page")),
            asks_to_undo: flag(self.target.says("untick uncheck disable off stop no deselect")),
            asks_to_fold: flag(self.target.says("expand collapse unfold fold")),
            asks_for_column: flag(self.target.says("sort column header")),
            asks_to_send: flag(self.target.says("submit send finish complete confirm")),
            sense_high: (sense.best() - 0.5).max(0.0) * 2.0,
            ..self.word_features(candidate, evidence)
        };
        let is_box = flag(candidate.role.is_checkable());
        (features.opens_box, features.ticks_box) = (features.asks_to_open * is_box, features.asks_to_tick * is_box);
        features.person_asked = features.asks_for_person * features.is_name;
        features.person_missed = features.asks_for_person * (1.0 - features.is_name);
        rivals.add_to(&mut features, index, sense);
        features
    }

    /// Whether the description has the candidate's whole caption, and each of its other words is true of the candidate.
    pub(super) fn is_plain(&self, index: usize, features: &Features) -> bool {
        let evidence = &self.survey.candidates[index];
        let is_true = |(at, term): (usize, &Term)| match term.part {
            _ if evidence.caption.literal[at] == 1.0 => true,
            Part::Content => {
                !term.in_head && evidence.in_row[at].max(evidence.near[at]).max(evidence.spelt_around[at]) > 0.75
            }
            Part::Kind(_) => evidence.fits[at] > 0.9,
            Part::Region(_) => evidence.within[at] > 0.9,
            Part::Position(_) => false,
            Part::Plain => !term.in_head || at == 0,
            Part::Function => true,
        };
        let is_label = |(at, term): (usize, &Term)| term.in_head && evidence.caption.literal[at] == 1.0;
        features.verbatim > 0.0
            && !self.candidates[index].facts.behind_modal
            && self.terms().any(is_label)
            && self.terms().all(is_true)
    }

    /// How far apart the two words are, if the description is the caption with one word changed, as "add another car"
    /// is "Add another driver".
    fn swapped_word(&self, evidence: &Evidence) -> f32 {
        let caption = &evidence.caption;
        let words = || self.terms().filter(|(_, it)| it.in_head && !matches!(it.part, Part::Kind(_)));
        // A count, as in "4 passed", is not the word that was changed.
        let lacks_word = caption.covered < 1.0 - 0.8 / caption.words.max(1) as f32;
        let mut changed = words().filter(|(at, _)| caption.literal[*at] < 0.9);
        match (changed.next(), changed.next()) {
            (Some((at, _)), None) if words().count() == caption.words && caption.words > 1 && lacks_word => {
                1.0 - 0.7 * caption.meant[at].max(caption.akin[at])
            }
            _ => 0.0,
        }
    }

    /// The description is the caption, but for words such as "the" and "button".
    pub(super) fn is_exact(&self, evidence: &Evidence) -> bool {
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
                self.purpose == Purpose::Click
                    && is_typed_in
                    && !self.terms().any(|(_, it)| it.part == Part::Kind(Kind::Field)),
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
            ..Features::default()
        }
    }
}

/// Whether the text has these words as they are, and not as a part of longer ones.
fn has_words(text: &str, words: &str) -> bool {
    let words = words.trim_matches(|it: char| !it.is_alphanumeric());
    let is_whole = |(at, _): (usize, &str)| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + words.len()..].starts_with(char::is_alphanumeric)
    };
    !words.is_empty() && text.match_indices(words).any(is_whole)
}
