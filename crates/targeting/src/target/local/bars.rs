//! The contradictions between a candidate and a description that no score may outweigh.

use tabwire_snapshot::Role;

use super::{
    case::Case,
    description::{Part, Term},
    evidence::Evidence,
    features::Features,
    lexicon,
    position::Rank,
};
use crate::{
    target::{candidate::Candidate, purpose::Purpose},
    words::is_in,
};

/// Two controls of one name differ by less than this in every word if the description does not tell them apart.
const TELLING: f32 = 0.08;

pub(super) fn is_barred(case: &Case<'_>, candidate: &Candidate, evidence: &Evidence, features: &Features) -> bool {
    let facts = &candidate.facts;
    let is_in_table = candidate.scene.lists.table_row(facts.at).is_some();
    // "Not Ada's row" names a record in order to mean another.
    let points_away = |at: usize, term: &Term| {
        let is_step = case.target.step().is_some_and(|(step, _)| step == at) && evidence.fits[at] == 0.0;
        facts.twins.size > 1 && (term.is_negation && evidence.in_row[at] < 0.5 || is_step) && evidence.said[at] < 0.5
    };
    let is_required = |at: usize, term: &Term| {
        let is_number = term.text.starts_with(char::is_numeric);
        let names_record = (!term.in_head || at > 0) && facts.is_in_item || !term.in_head && facts.twins.size > 1;
        let names_only_row = !term.in_head && facts.twins.size == 1 && is_in_table && features.tail_gap > 0.9;
        term.is_in_address
            || term.is_literal && (term.is_quoted || is_number || names_record)
            || term.part == Part::Content && names_only_row
    };
    let contradicts = |(at, term): (usize, &Term)| {
        // Any page's address or title may hold a number by chance, so a number counts only on or around the control.
        let support = match term.text.starts_with(char::is_numeric) {
            true => evidence.own(at).max(evidence.around(at)).max(evidence.fits[at]),
            false => case.explained(evidence, at),
        };
        points_away(at, term) || is_required(at, term) && support < 0.4
    };
    // A command that covers only a part of the request is another command, as "Delete" is for "delete account".
    let rest =
        || case.terms().filter(|(at, term)| term.in_head && term.part == Part::Content && evidence.said[*at] < 0.5);
    let is_left_out = |(at, _): (usize, &Term)| case.explained(evidence, at).max(evidence.around_akin[at]) < 0.4;
    let is_command = case.target.senses.iter().any(|sense| {
        lexicon::is_command(sense.meaning) && sense.words.clone().all(|at| evidence.caption.literal[at] > 0.0)
    });
    let says_less = case.purpose == Purpose::Click
        && is_command
        && evidence.caption.is_quoted_whole
        && rest().next().is_some()
        && rest().all(is_left_out);
    // "Suspend Ada" does not mean the link to Ada, if other rows have a Suspend button.
    let is_only_the_object = features.verb_elsewhere > 0.8 && evidence.covered > 0.8 && facts.is_in_item;
    // What cannot be undone is not pressed for a word that is only close in meaning, such as "deactivate".
    let is_asked_to_delete =
        case.target.senses.iter().any(|it| it.meaning == "delete") || evidence.caption.covered > 0.9;
    let is_pressed = !candidate.role.is_field() && !candidate.role.is_checkable();
    let deletes_unasked = is_pressed && evidence.caption.deletes && evidence.caption.words <= 4 && !is_asked_to_delete;
    // In "Delete for invoice.pdf", the words after "for" name the record, with or without a capital.
    let record = case.terms().skip_while(|(_, term)| term.in_head || term.text != "for").skip(1);
    let mut record =
        record.take_while(|(_, term)| term.part != Part::Function).filter(|(_, it)| it.part == Part::Content);
    let is_unknown = |(at, _): (usize, &Term)| {
        case.explained(evidence, at).max(evidence.around_akin[at]).max(evidence.said_akin[at]) < 0.5
    };
    // In "Apply for the colour filter", the title "Colours" is given in full, and "filter" only says what it heads.
    let is_whole_title = |at: usize| evidence.titled[at] > 0.85 && evidence.spelt_around[at] > 0.85;
    let names_title =
        record.clone().next().is_some_and(|(at, _)| is_whole_title(at)) && record.clone().all(|(_, it)| !it.is_literal);
    // In "Tickets for the 19:45 kick-off", the name or number settles which record it is.
    let is_named = |(at, _): (usize, &Term)| evidence.in_row[at].max(evidence.near[at]) > 0.85;
    let names = || record.clone().filter(|(_, it)| it.is_literal);
    let names_record = facts.twins.size > 1 && names().next().is_some() && names().all(is_named);
    let is_for_another = is_pressed
        && !names_title
        && !names_record
        && evidence.caption.is_quoted_whole
        && (facts.twins.size > 1 || evidence.caption.is_command)
        && record.any(is_unknown);
    // "Who wrote Emma" and "the author of Emma" do not mean the link to Emma.
    let word = |at: usize| case.target.terms.get(at).map_or("", |it| it.text.as_str());
    let asks_who = word(0) == "who" || is_in("author writer poster submitter", word(0)) && word(1) == "of";
    let is_the_work = asks_who
        && candidate.role == Role::Link
        && evidence.said[0] < 0.5
        && features.is_name == 0.0
        && case.terms().skip(2).any(|(at, it)| it.is_literal && evidence.caption.literal[at] > 0.9);
    says_less
        || is_the_work
        || deletes_unasked
        || is_for_another
        || is_only_the_object
        || facts.is_pane && evidence.covered == 0.0 && features.head_own < 0.5
        || evidence.is_in_wrong_row
        // A checkbox called "Enable" also disables.
        || features.opposed > 0.0 && !matches!(candidate.role, Role::Checkbox | Role::Switch)
        || case.terms().any(contradicts)
}

/// Whether a control of the same name does something else, and fits every word of the description as well.
pub(super) fn has_double(case: &Case<'_>, index: usize, effects: &[usize], ranks: &[Rank]) -> bool {
    let (facts, evidence) = (&case.candidates[index].facts, &case.survey.candidates[index]);
    let is_double = |other: usize| {
        let (its, theirs) = (&case.candidates[other].facts, &case.survey.candidates[other]);
        let tells = |at: usize| {
            let pairs = [
                (evidence.own(at), theirs.own(at)),
                (evidence.near[at].max(evidence.entered[at]), theirs.near[at].max(theirs.entered[at])),
                (evidence.within[at], theirs.within[at]),
                (evidence.anchored[at], theirs.anchored[at]),
                (evidence.in_row[at], theirs.in_row[at]),
                (evidence.titled[at], theirs.titled[at]),
                (evidence.tightly[at], theirs.tightly[at]),
                (evidence.fits[at], theirs.fits[at]),
                (evidence.paired[at], theirs.paired[at]),
                (0.5 * evidence.led[at], 0.5 * theirs.led[at]),
                (0.5 * evidence.row_akin[at], 0.5 * theirs.row_akin[at]),
                (0.5 * evidence.around_akin[at], 0.5 * theirs.around_akin[at]),
            ];
            // The word that both are called by says nothing about which is meant, wherever else it stands.
            let is_shared = evidence.said[at].min(theirs.said[at]) > 0.8 && case.target.terms[at].in_head;
            !is_shared && pairs.iter().any(|(own, other)| own - other > TELLING)
        };
        its.twins.group == facts.twins.group
            && effects[other] != effects[index]
            && its.behind_modal <= facts.behind_modal
            && its.disabled <= facts.disabled
            && ranks.get(index).zip(ranks.get(other)).is_none_or(|(own, other)| own == other)
            && !case.terms().any(|(at, term)| term.part != Part::Function && tells(at))
    };
    facts.twins.size > 1 && (0..effects.len()).any(is_double)
}
