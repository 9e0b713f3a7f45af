//! Counts the candidates inside each place that a description names, as in "the second link under Sport".

use std::collections::BTreeMap;

use tabwire_snapshot::Role;

use super::{case::Case, counting::Position, description::Part, places::NamedPlace, position::Rank};
use crate::target::{candidate::Candidate, scene::PlaceKind};

/// The ways of counting in one place by which a candidate has the position.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct InPlace {
    pub naming: f32,
    pub kind: PlaceKind,
    /// Among the controls from its line of a template.
    pub by_template: bool,
    /// Among all that fit the rest of the description best.
    pub overall: bool,
    pub by_headline: bool,
    /// Its row has the position in the place's outermost list.
    pub by_row: bool,
    /// The share of the place's text that its line of a template has.
    pub share: f32,
    /// How many controls that line has there.
    pub size: usize,
    /// How many candidates of the place come before the first of them.
    pub skipped: usize,
    /// How many other lines of a template have several controls there that are nested less deeply.
    pub shallower: usize,
    /// The share of the description's words that name the place.
    pub explained: f32,
}

pub(super) fn is_headline(candidate: &Candidate) -> bool {
    let facts = &candidate.facts;
    candidate.role == Role::Link && !facts.in_prose && (facts.in_heading || facts.shown.split(' ').nth(3).is_some())
}

pub(super) fn count_in_places(case: &Case<'_>, position: Position, ranks: &mut [Rank]) {
    for place in &case.survey.places {
        for (index, found) in count(case, position, place) {
            let Some(rank) = ranks.get_mut(index) else { continue };
            match found.by_template || found.overall || found.by_headline || found.by_row {
                true => rank.in_place = rank.in_place.or(Some(found)),
                false => rank.missed_place = rank.missed_place.max(place.naming),
            }
        }
    }
}

fn count(case: &Case<'_>, position: Position, place: &NamedPlace) -> Vec<(usize, InPlace)> {
    let candidates = case.candidates;
    // The words that name the place do not choose among its members.
    let fit = |index: usize| {
        let evidence = &case.survey.candidates[index];
        let fits = case.terms().filter(|(at, _)| place.terms[*at] < 0.6).map(|(at, term)| match term.part {
            Part::Content => u32::from(evidence.said[at].max(evidence.in_row[at]) > 0.75),
            Part::Kind(_) => u32::from(evidence.fits[at] > 0.65),
            _ => 0,
        });
        fits.sum::<u32>()
    };
    let chosen = |members: &[usize]| {
        let best = members.iter().map(|at| fit(*at)).max();
        let members: Vec<usize> = members.iter().copied().filter(|at| Some(fit(*at)) == best).collect();
        // A picture and the title beside it are one member, which either of them may stand for.
        let destination = |at: &usize| candidates[*at].facts.destination.as_ref();
        let is_same = |a: &usize, b: &usize| {
            destination(a).is_some()
                && destination(a) == destination(b)
                && candidates[*a].facts.peers.group != candidates[*b].facts.peers.group
        };
        let runs: Vec<&[usize]> = members.chunk_by(is_same).collect();
        position.among(&runs).filter(|_| runs.len() > 1).map(|run| run.to_vec()).unwrap_or_default()
    };
    let all: Vec<usize> = place.members.clone().collect();
    let headlines: Vec<usize> = all.iter().copied().filter(|at| is_headline(&candidates[*at])).collect();
    let (overall, by_headline) = (chosen(&all), chosen(&headlines));
    let mut templates: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    all.iter().for_each(|at| templates.entry(candidates[*at].facts.peers.group).or_default().push(*at));
    let text = |members: &[usize]| {
        members.iter().map(|at| candidates[*at].facts.shown.len().min(60) + 4).sum::<usize>() as f32
    };
    let is_word = |part: Part| matches!(part, Part::Content | Part::Plain | Part::Region(_));
    let (total, explained) = (text(&all), case.mean(|it| is_word(it.part), |at| place.terms[at]).unwrap_or(0.0));

    let depth = |members: &[usize]| {
        let Candidate { facts, scene, .. } = &candidates[members[0]];
        scene.lineage(facts.at).take_while(|outer| *outer >= place.range.start).count()
    };
    let depths: Vec<usize> = templates.values().filter(|it| it.len() > 1).map(|it| depth(it)).collect();

    let mut found = Vec::new();
    for members in templates.values() {
        let own_depth = depth(members);
        let shallower = depths.iter().filter(|other| **other < own_depth).count();
        let (by_template, share) = (chosen(members), text(members) / total);
        for index in members {
            let Candidate { facts, scene, .. } = &candidates[*index];
            let lists = scene.lists.around(facts.at).filter(|(part, list)| {
                let is_inside = place.range.start <= list.range.start + 1 && list.range.end <= place.range.end;
                list.rows > 1 && is_inside && !part.range.contains(&place.range.start)
            });
            let outermost = lists.max_by_key(|(_, list)| list.rows.min(3));
            let counted = InPlace {
                naming: place.naming,
                kind: place.kind,
                by_template: by_template.contains(index),
                overall: overall.contains(index),
                by_headline: by_headline.contains(index),
                by_row: outermost.is_some_and(|(part, list)| position.is_at(part.row.index, list.rows)),
                share,
                size: members.len(),
                skipped: members[0] - place.members.start,
                shallower,
                explained,
            };
            found.push((*index, counted));
        }
    }
    found
}
