//! The numbers that a candidate as a whole is scored on.

use tabwire_snapshot::Role;

use super::{
    case::Case,
    description::{Kind, Part, Term},
    evidence::Evidence,
    position::Rank,
    rivals::Rivals,
    semantic::Closeness,
};
use crate::target::{candidate::Candidate, purpose::Purpose};

/// Declares a struct of numbers, with their names and values in one order.
macro_rules! numbers {
    ($(#[$doc:meta])* $type:ident { $($name:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub(super) struct $type { $(pub $name: f32,)* }

        impl $type {
            pub(super) const NAMES: &[&str] = &[$(stringify!($name)),*];

            pub(super) fn values(&self) -> Vec<f32> {
                vec![$(self.$name),*]
            }
        }
    };
}
pub(super) use numbers;

numbers!(Features {
    // The same for every candidate, so they set how likely "none of them" is.
    short_target,
    literal_target,
    crowd,
    is_click,
    has_position,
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
    // Where the description names a position.
    position_by_name,
    position_by_template,
    position_in_list,
    position_overall,
    position_agreed,
    position_only,
    position_long,
    position_record,
    position_miss,
    position_by_row,
    position_prominent,
    position_own_row,
    position_other_row,
    position_row_title,
    position_row_first,
    position_name_miss,
    position_row_size,
    position_by_number,
    position_in_place,
    position_by_row_in_place,
    position_other_row_in_place,

    // What kind of control it is.
    in_prose,
    disabled,
    behind_modal,
    wraps,
    submits,
    clicks_field,
    is_link,
    is_button,
    is_checkable,
    is_wordless,
    caption_words,
    has_twins,
    peers,
    in_frame_of_page,
    in_heading,
    in_item,
    has_destination,
    opens_menu,
    is_chosen,
    leads_record,
    opens_record,
    record_controls,
    is_cell,
    is_field,
    is_select,
    has_icon,
    top,
    left,
    area,

    // From the word vectors.
    sense_whole,
    sense_head,
    sense_rest,
    sense_markup,
    sense_placed,
    sense_high,
    sense_lead,
    sense_behind,
    sense_rank,
});

impl Case<'_> {
    /// The features of the candidate at an index.
    pub(super) fn features(
        &self,
        index: usize,
        rivals: &Rivals<'_>,
        rank: Option<Rank>,
        sense: &Closeness,
    ) -> Features {
        let (candidate, evidence) = (&self.candidates[index], &self.survey.candidates[index]);
        let (facts, role) = (&candidate.facts, candidate.role);
        let mut features = Features {
            is_click: flag(self.purpose == Purpose::Click),
            has_position: flag(rank.is_some()),
            nearly_covered: evidence.caption.nearly_covered,
            wrong_row: flag(evidence.is_in_wrong_row),
            right_row: self
                .worst(|it| it.part == Part::Content || it.is_direction, |at| flag(evidence.fits[at] == 1.0)),
            in_prose: flag(facts.in_prose),
            disabled: flag(facts.disabled),
            behind_modal: flag(facts.behind_modal),
            wraps: flag(facts.holds_controls),
            submits: flag(facts.submits),
            is_link: flag(role == Role::Link),
            is_button: flag(facts.looks_like_button),
            is_checkable: flag(role.is_checkable()),
            is_wordless: flag(evidence.is_wordless),
            caption_words: (1.0 + evidence.caption.words as f32).ln() / 3.0,
            has_twins: flag(facts.twins.size > 1),
            peers: (facts.peers.size.clamp(1, 50) as f32).ln() / 4.0,
            in_frame_of_page: flag(facts.in_frame_of_page),
            in_heading: flag(facts.in_heading),
            in_item: flag(facts.is_in_item),
            has_destination: flag(facts.destination.is_some()),
            opens_menu: flag(facts.opens_menu),
            is_chosen: flag(facts.is_chosen),
            leads_record: flag(rivals.record_roles(index).is_title),
            opens_record: flag(rivals.record_roles(index).is_first),
            record_controls: (1.0 + rivals.record_roles(index).controls.min(20) as f32).ln() / 3.0,
            is_cell: flag(role.is_cell()),
            is_field: flag(role.is_field()),
            is_select: flag(matches!(role, Role::Combobox | Role::Listbox)),
            has_icon: flag(!facts.icon.is_empty()),
            top: facts.bounds.map_or(0.0, |it| (1.0 - it.y / 300.0).clamp(0.0, 1.0) as f32),
            left: facts.bounds.map_or(0.0, |it| (1.0 - it.x / 300.0).clamp(0.0, 1.0) as f32),
            area: facts
                .bounds
                .map_or(0.0, |it| ((1.0 + it.width * it.height).ln() / 6.0 - 1.0).clamp(-1.0, 1.0) as f32),
            row_explained: self
                .mean(|it| it.part == Part::Content, |at| evidence.in_row[at].max(evidence.said[at]))
                .unwrap_or(0.0),
            verbatim: flag(has_words(&self.target.text.to_lowercase(), &facts.caption.to_lowercase())),
            same_case: flag(has_words(&self.target.text, &facts.caption)),
            named_place: evidence.named_place.1.min(2.0),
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
            sense_high: (sense.best() - 0.5).max(0.0) * 2.0,
            ..self.word_features(candidate, evidence)
        };
        rivals.add_to(&mut features, index, sense);
        if let Some(rank) = rank {
            self.add_position(&mut features, index, rank, rivals);
        }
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
            && features.behind_modal == 0.0
            && self.terms().any(is_label)
            && self.terms().all(is_true)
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

    fn add_position(&self, features: &mut Features, index: usize, position_rank: Rank, rivals: &Rivals<'_>) {
        let (candidate, evidence) = (&self.candidates[index], &self.survey.candidates[index]);
        // The "first" of "First name" is a part of the label.
        if self.target.position().is_none_or(|(at, _)| {
            let is_repeated = self.terms().any(|(other, term)| other != at && term.stem == self.target.terms[at].stem);
            !is_repeated
                && evidence.caption.best()[at] > 0.8
                && (evidence.caption.pairs > 0.0 || evidence.covered > 0.5)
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
        features.position_by_number = flag(position_rank.by_number);
        features.position_in_place = flag(position_rank.in_place) * evidence.named_place.1.min(1.0);
        features.position_by_row_in_place = flag(position_rank.by_row_in_place) * evidence.named_place.1.min(1.0);
        features.position_other_row_in_place = flag(position_rank.other_row_in_place) * evidence.named_place.1.min(1.0);
        features.position_by_row = flag(position_rank.by_row.is_some());
        features.position_prominent = position_rank.by_row.unwrap_or(0.0);
        features.position_own_row = flag(position_rank.by_own_row);
        features.position_other_row = position_rank.other_row;
        features.position_name_miss = flag(facts.twins.size > 1 && !position_rank.by_name) * evidence.covered;
        let roles = rivals.record_roles(index);
        features.position_row_size = flag(position_rank.by_own_row) * (roles.rows.clamp(1, 20) as f32).ln() / 3.0;
        features.position_row_title = flag(position_rank.by_own_row && roles.is_title);
        features.position_row_first = flag(position_rank.by_own_row && roles.is_first);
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

pub(super) fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}
