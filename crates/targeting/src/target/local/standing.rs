//! The numbers that say whether a candidate has the position that a description names.

use super::{
    case::Case,
    description::Part,
    features::Features,
    numbers::{flag, numbers},
    position::Rank,
    rivals::Rivals,
};
use crate::target::scene::PlaceKind;

numbers!(Standing {
    has_position,
    has_two_positions,
    // Counted over the whole page.
    by_name,
    by_template,
    in_list,
    overall,
    by_headline,
    agreed,
    only,
    long,
    record,
    miss,
    name_miss,
    by_number,
    by_prose,
    filtered_row,
    filtered_peer,
    lone_label,
    leads_on,
    titles_counted,
    other_position,
    // Counted in rows.
    labelled_twin,
    labelled_row,
    by_row,
    prominent,
    own_row,
    other_row,
    row_title,
    row_first,
    row_size,
    // Counted in a place that the description names.
    place_naming,
    place_behind,
    place_missed,
    place_explained,
    place_titled,
    place_markup,
    place_by_template,
    place_overall,
    place_by_headline,
    place_by_row,
    place_share,
    place_size,
    place_skipped,
    place_nested,
    place_agreed,
});

impl Case<'_> {
    pub(super) fn standing(
        &self,
        index: usize,
        rank: Option<&Rank>,
        features: &Features,
        rivals: &Rivals<'_>,
    ) -> Standing {
        let Some((rank, (at, _))) = rank.zip(self.target.position()) else { return Standing::default() };
        let (facts, evidence) = (&self.candidates[index].facts, &self.survey.candidates[index]);
        // The "first" of "First name" is a part of the label.
        let is_repeated = self.terms().any(|(other, term)| other != at && term.stem == self.target.terms[at].stem);
        if !is_repeated && evidence.caption.best()[at] > 0.8 && (evidence.caption.pairs > 0.0 || evidence.covered > 0.5)
        {
            return Standing { has_position: 1.0, ..Standing::default() };
        }
        let has_label = self.terms().any(|(_, term)| term.in_head && term.part == Part::Content);
        let gap = features.worst_gap.max(features.region_miss).max(features.kind_miss);
        let only = flag(rank.holds() && !has_label) * (1.0 - gap);
        // "The third story" means the title of a record in a long list.
        let is_title = facts.in_heading || facts.caption.len() > 20 && !facts.in_prose;
        let roles = rivals.record_roles(index);
        let is_another = |other: usize| flag(other != at && evidence.said[other].max(evidence.around(other)) < 0.5);
        // In "the top link of the third group", a row around the link has the other position.
        let has_other = |other: usize| {
            let Part::Position(position) = self.target.terms[other].part else { return 0.0 };
            let mut rows = self.candidates[index].scene.lists.around(facts.at).skip(1);
            flag(other != at && rows.any(|(part, list)| list.rows > 1 && position.is_at(part.row.index, list.rows)))
        };
        // In "sign out the third device", the words before the position are the label.
        let before = self.terms().take(at).filter(|(_, it)| it.part == Part::Content);
        let label = before.map(|(at, _)| evidence.own(at).max(evidence.said_akin[at])).fold(0.0, f32::max);
        let standing = Standing {
            has_position: 1.0,
            has_two_positions: self.worst(|it| matches!(it.part, Part::Position(_)), is_another),
            labelled_twin: label * flag(rank.by_name || rank.in_list && facts.twins.size > 1),
            labelled_row: label * flag(rank.by_own_row) * rank.by_row.unwrap_or(0.0),
            by_name: flag(rank.by_name),
            by_template: flag(rank.by_template),
            in_list: flag(rank.in_list),
            overall: flag(rank.overall),
            by_headline: flag(rank.by_headline),
            agreed: flag(rank.by_template && rank.overall),
            only,
            long: only * flag(rank.by_template) * ((facts.peers.size as f32).ln() / 3.0).min(1.0),
            record: flag(rank.holds() && is_title && facts.peers.size > 2),
            miss: flag(!rank.holds() || label > 0.8 && facts.twins.size > 1 && !rank.holds_among_its_like()),
            name_miss: flag(facts.twins.size > 1 && !rank.by_name) * evidence.covered,
            by_number: flag(rank.by_number),
            by_prose: flag(rank.in_prose),
            filtered_row: flag(rank.is_filtered && rank.by_row.is_some() && !rank.by_template),
            filtered_peer: flag(rank.is_filtered && rank.by_template),
            leads_on: flag(evidence.caption.leads_on && facts.twins.size == 1),
            titles_counted: evidence.titles_place.min(1.0),
            lone_label: flag(facts.twins.size == 1) * evidence.caption.covered,
            other_position: self.worst(|it| matches!(it.part, Part::Position(_)), has_other),
            by_row: flag(rank.by_row.is_some()),
            prominent: rank.by_row.unwrap_or(0.0),
            own_row: flag(rank.by_own_row),
            other_row: rank.other_row,
            row_title: flag(rank.by_own_row && roles.is_title),
            row_first: flag(rank.by_own_row && roles.is_first),
            row_size: flag(rank.by_own_row) * (roles.rows.clamp(1, 20) as f32).ln() / 3.0,
            place_missed: (rank.missed_place - rank.in_place.map_or(0.0, |it| it.naming)).clamp(0.0, 1.0),
            ..Standing::default()
        };
        let best = self.survey.places.first().map_or(0.0, |it| it.naming);
        let Some(place) = rank.in_place else { return Standing { place_behind: best.min(1.5), ..standing } };
        let weight = place.naming.min(1.0) * place.naming / best.max(place.naming);
        Standing {
            place_naming: place.naming.min(2.0),
            place_behind: (best - place.naming).min(1.5),
            place_explained: place.explained,
            place_titled: flag(matches!(place.kind, PlaceKind::Titled | PlaceKind::Caption)) * weight,
            place_markup: flag(place.kind == PlaceKind::Markup) * weight,
            place_by_template: flag(place.by_template) * weight,
            place_overall: flag(place.overall) * weight,
            place_by_headline: flag(place.by_headline) * weight,
            place_by_row: flag(place.by_row) * weight,
            place_share: flag(place.by_template) * place.share * weight,
            place_size: (place.size.min(20) as f32).ln() / 3.0 * weight,
            place_nested: flag(place.shallower > 0) * weight,
            place_agreed: flag(place.by_template && (place.by_row || place.overall)) * weight,
            place_skipped: (1.0 + place.skipped.min(20) as f32).ln() / 3.0,
            ..standing
        }
    }
}
