//! The numbers that say how one word of a description fares with one candidate.

use super::{
    case::Case,
    description::Part,
    numbers::{flag, numbers},
    rivals::Rivals,
    semantic::Closeness,
};
use crate::{vectors::Vector, words::is_in};

numbers!(Signals {
    // What kind of word it is.
    content,
    plain,
    kind,
    region,
    position,
    in_head,
    literal,
    quoted,
    number,
    opens,
    ends_head,
    is_action,
    known,
    weight,
    unknown,
    rarity,
    nowhere,
    in_title,
    on_page,
    said_on_page,
    title_akin,
    page_akin,
    like_record,
    like_opening,
    like_person,
    // Where the candidate has it.
    spelt,
    meant,
    said,
    hinted,
    entered,
    said_akin,
    hinted_akin,
    sense,
    near,
    within,
    anchored,
    in_row,
    in_column,
    titled,
    around_akin,
    markup_akin,
    marked,
    marked_lag,
    tightly,
    spelt_around,
    led,
    paired,
    row_akin,
    adjacent,
    siblings_akin,
    on_line,
    overhead,
    underfoot,
    enclosed,
    enclosed_name,
    enclosed_control,
    fits,
    explained,
    // What comes before it.
    after_position,
    after_kind,
    after_for,
    after_in,
    after_beside,
    after_under,
    after_above,
    after_about,
    before_kind,
    owns,
    negated,
    // How the words that it stands between fare.
    last_said,
    last_around,
    next_said,
    next_around,
    modifies,
    // Where others have it instead.
    in_other_row,
    twin_lag,
    peer_lag,
    twin_lead,
    said_lead,
    mate_lag,
    backing_lead,
    gap,
    weighty_gap,
});

impl Case<'_> {
    /// The signals of each word that carries meaning, one after another.
    pub(super) fn signals(
        &self,
        index: usize,
        rivals: &Rivals<'_>,
        sense: &Closeness,
        vectors: &[Vector],
    ) -> Vec<Signals> {
        let (target, evidence) = (self.target, &self.survey.candidates[index]);
        let last_of_head = target.terms.iter().rposition(|term| term.in_head && term.part == Part::Content);
        let words =
            self.terms().zip(vectors).filter(|((_, term), _)| term.part != Part::Function || target.terms.len() == 1);
        let signals = words.map(|((at, term), vector)| {
            let explained = self.explained(evidence, at);
            let gap = 1.0 - explained.max(evidence.said_akin[at]);
            let weight = vector.length().min(2.0);
            let preposition = target.terms[..at].iter().rfind(|it| it.part == Part::Function).map_or("", |it| &it.text);
            let layout = self.layout(index, at);
            let word =
                |at: Option<usize>| at.filter(|at| target.terms.get(*at).is_some_and(|it| it.part != Part::Function));
            let (last, next) = (word(at.checked_sub(1)), word(Some(at + 1)));
            let [like_record, like_opening, like_person] = self.survey.classes.each_ref().map(|it| it[at]);
            Signals {
                like_record,
                like_opening,
                like_person,
                title_akin: self.survey.title_akin[at],
                page_akin: self.survey.page_akin[at],
                entered: evidence.entered[at],
                negated: flag(target.terms[..at].iter().any(|it| it.is_negation)),
                last_said: last.map_or(0.0, |at| evidence.said[at]),
                last_around: last.map_or(0.0, |at| evidence.around(at)),
                next_said: next.map_or(0.0, |at| evidence.said[at]),
                next_around: next.map_or(0.0, |at| evidence.around(at)),
                modifies: flag(next.is_some()),
                mate_lag: rivals.mate_lag(index, at),
                led: evidence.led[at],
                paired: evidence.paired[at],
                row_akin: evidence.row_akin[at],
                adjacent: evidence.adjacent[at],
                siblings_akin: self.siblings_akin(index, at),
                on_line: layout.on_line,
                overhead: layout.overhead,
                underfoot: layout.underfoot,
                enclosed: layout.enclosed,
                enclosed_name: layout.enclosed_name,
                enclosed_control: layout.enclosed_control,
                after_beside: flag(target.is_beside(at)),
                after_under: flag(is_in("under underneath beneath below after unter sous", target.preposition(at))),
                after_above: flag(is_in("above before", target.preposition(at))),
                after_about: flag(is_in("about on with by from", target.preposition(at))),
                content: flag(term.part == Part::Content),
                plain: flag(term.part == Part::Plain),
                kind: flag(matches!(term.part, Part::Kind(_))),
                region: flag(matches!(term.part, Part::Region(_))),
                position: flag(matches!(term.part, Part::Position(_))),
                in_head: flag(term.in_head),
                literal: flag(term.is_literal),
                quoted: flag(term.is_quoted),
                number: flag(term.text.starts_with(char::is_numeric)),
                opens: flag(at == 0),
                ends_head: flag(last_of_head == Some(at)),
                is_action: flag(at == 0 && (target.leads_with_verb || target.opens_with_action)),
                known: flag(target.senses.iter().any(|sense| sense.words.contains(&at))),
                weight,
                unknown: flag(weight == 0.0),
                rarity: 1.0 / (1.0 + self.survey.spellings[at]).sqrt(),
                nowhere: flag(self.survey.spellings[at] == 0.0),
                in_title: self.survey.page[at],
                on_page: rivals.on_page[at],
                said_on_page: rivals.said[at],
                spelt: evidence.caption.literal[at],
                meant: evidence.caption.meant[at],
                said: evidence.said[at],
                hinted: evidence.hinted[at],
                said_akin: evidence.said_akin[at],
                hinted_akin: evidence.hinted_akin[at],
                sense: sense.wording.dot(&vector.unit()),
                near: evidence.near[at],
                within: evidence.within[at],
                anchored: evidence.anchored[at],
                in_row: evidence.in_row[at],
                in_column: evidence.in_column[at],
                titled: evidence.titled[at],
                around_akin: evidence.around_akin[at],
                markup_akin: evidence.markup_akin[at],
                marked: evidence.marked[at],
                marked_lag: rivals.marked[at] - evidence.marked[at],
                tightly: evidence.tightly[at],
                spelt_around: evidence.spelt_around[at],
                after_position: flag(
                    at.checked_sub(1).is_some_and(|at| matches!(target.terms[at].part, Part::Position(_))),
                ),
                after_kind: flag(target.terms[..at].iter().any(|it| matches!(it.part, Part::Kind(_)))),
                after_for: flag(is_in("for of on about by from with", preposition)),
                after_in: flag(is_in("in under inside within at below", preposition)),
                before_kind: flag(target.terms.get(at + 1).is_some_and(|it| matches!(it.part, Part::Kind(_)))),
                owns: flag(target.terms.iter().skip(at + 1).take(2).any(|it| it.text == "s")),
                fits: evidence.fits[at],
                explained,
                in_other_row: evidence.in_other_row[at],
                twin_lag: rivals.twin_lag(index, at),
                peer_lag: rivals.peer_lag(index, at),
                gap: gap * term.weight(),
                weighty_gap: gap * weight,
                ..Signals::default()
            }
        });
        signals.collect()
    }
}

impl Signals {
    /// How well anything around the candidate has the word.
    pub(super) fn support(&self) -> f32 {
        let akin = self.around_akin.max(self.row_akin);
        (self.near.max(self.within) + self.led + self.paired + self.enclosed + self.tightly + 2.0 * akin) / 3.0
    }

    /// How well anything speaks for the word, by how much the word matters.
    pub(super) fn backing(&self) -> f32 {
        let akin = self.said_akin.max(0.7 * self.around_akin.max(self.row_akin).max(self.hinted_akin));
        self.explained.max(akin) * (0.3 + 0.7 * self.content)
    }

    /// How well the candidate itself has it.
    pub(super) fn own(&self) -> f32 {
        self.said.max(self.said_akin).max(0.7 * self.hinted_akin)
    }
}
