//! What the lines with the same markup as a candidate's say about it: labels and actions repeat, and values differ.

use super::{
    candidate::Candidate,
    entities::Entities,
    features::Feature,
    lines::{Line, Source},
    scoring::Scorer,
    selection::Selection,
    term::Part,
};

/// How many of the lines on each side are looked at.
const REACH: usize = 6;

pub(super) fn describe(scorer: &Scorer<'_>, candidate: &mut Candidate) {
    let (reading, question, at) = (scorer.reading, scorer.question, candidate.line);
    let (line, alike) = (&reading.lines[at], reading.markup.alike.of(at));
    let index = alike.partition_point(|other| *other < at);
    let near = alike.iter().skip(index.saturating_sub(REACH)).take(2 * REACH).filter(|other| **other != at);
    let others: Vec<&Line> = near.map(|other| &reading.lines[*other]).collect();
    let mean =
        |value: &dyn Fn(&Line) -> f32| others.iter().map(|it| value(it)).sum::<f32>() / others.len().max(1) as f32;
    candidate.mark(Feature::Unrepeated, alike.len() == 1);
    candidate.mark(Feature::FirstAlike, alike.len() > 1 && index == 0);
    candidate.mark(Feature::LastAlike, alike.len() > 1 && index + 1 == alike.len());
    if line.source == Source::Prose {
        candidate.mark(Feature::InBody, reading.body.is_some_and(|first| alike.binary_search(&first).is_ok()));
        candidate.set(Feature::EarlyInBody, 1.0 / (1.0 + index as f32 / 3.0));
    } else {
        candidate.set(Feature::Constant, mean(&|other| f32::from(other.text == line.text)).sqrt());
        let agreement = |other: &Line| question.entities.agreement(Entities::named(&other.words, &reading.meanings));
        candidate.set(Feature::FellowsAgree, 3.0 * mean(&agreement));
        let heads = || question.terms.iter().filter(|term| term.part == Part::Head);
        let kind = |other: &Line| {
            let words = || other.words.iter().take(8);
            heads().flat_map(|term| words().map(|word| term.affinity(word.stem))).fold(0.0, f32::max)
        };
        candidate.set(Feature::FellowsOfKind, 2.0 * mean(&kind));
    }
    let next = reading.neighbour(at, 1).filter(|next| reading.kinship(at, *next).lines <= 3);
    let is_control = |next: usize| matches!(reading.lines[next].source, Source::Field | Source::Toggle);
    candidate.mark(Feature::LabelsControl, line.source == Source::Text && next.is_some_and(is_control));
    position(scorer, candidate);
}

/// Whether the line is the second of its kind, say, if the question asks for the second.
fn position(scorer: &Scorer<'_>, candidate: &mut Candidate) {
    let (reading, at) = (scorer.reading, candidate.line);
    let wanted = match scorer.question.selection {
        Some(Selection::Nth(index)) => Some(index),
        Some(Selection::Last) => None,
        _ => return,
    };
    let is_it = |lines: &[usize]| lines.len() > 1 && wanted.map_or(lines.last(), |index| lines.get(index)) == Some(&at);
    let alike = reading.markup.alike.of(at);
    let section: Vec<usize> =
        alike.iter().copied().filter(|it| reading.sections[*it] == reading.sections[at]).collect();
    let ranks = [alike, reading.markup.namesakes.of(at), &section].map(is_it);
    candidate.mark(Feature::RankAlike, ranks[0]).mark(Feature::RankNamesake, ranks[1]);
    candidate.mark(Feature::RankInSection, ranks[2]).mark(Feature::RankDiffers, ranks == [false; 3]);
}
