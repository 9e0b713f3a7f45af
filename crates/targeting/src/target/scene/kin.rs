//! Look-alikes: controls with one name, or from one line of a template, and the part of the page that each owns.

use std::{collections::HashMap, hash::Hash, ops::Range};

use super::{Passage, Scene, facts::Facts};

/// A control's place among its look-alikes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kin {
    /// Equal for look-alikes.
    pub group: usize,
    /// How many there are, this one included.
    pub size: usize,
    /// How many of them come before it.
    pub rank: usize,
    /// The largest element around the control that holds no look-alike, such as its row, card or region.
    pub scope: Range<usize>,
    /// From the end of the previous one's scope to the start of the next one's.
    gap: Range<usize>,
    /// The smallest element around the control that also holds a look-alike.
    pub list: usize,
    /// The text after it is its own, and that before it the previous one's, as in a list of titles with bylines.
    trails: bool,
}

/// Whom a piece of text belongs to, as seen from one control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tie {
    Own,
    /// The text belongs to no look-alike's scope, and is on the side where a control has its own, as a title row is.
    Leading,
    Trailing,
    /// The text belongs to another look-alike.
    Foreign,
}

impl Kin {
    pub(crate) fn tie(&self, at: usize) -> Tie {
        match at {
            _ if self.scope.contains(&at) => Tie::Own,
            _ if !self.gap.contains(&at) => Tie::Foreign,
            _ if self.trails && at < self.scope.start && self.rank > 0 => Tie::Trailing,
            _ if at < self.scope.start || self.trails => Tie::Leading,
            _ => Tie::Trailing,
        }
    }

    /// Its scope, with the text after that if it is its own.
    pub(crate) fn record(&self, scene: &Scene) -> Range<usize> {
        let end = if self.trails { self.gap.end.min(scene.span(self.list).end) } else { self.scope.end };
        self.scope.start..end
    }
}

pub(crate) fn assign_kin(scene: &Scene, facts: &mut [Facts]) {
    let by_name = group(scene, facts, |it| {
        // Ignore digits if there are letters: "3 comments" is a look-alike of "12 comments", but page 3 is not one of
        // page 12.
        let name = it.caption.to_lowercase();
        let letters: String = name.chars().filter(|it| it.is_alphabetic()).collect();
        match letters.is_empty() {
            false => (letters, 0),
            true if !it.icon.is_empty() => (it.icon.clone(), 0),
            true => (name, scene.shape(it.at).slot),
        }
    });
    let by_slot = group(scene, facts, |it| scene.shape(it.at).slot);
    for ((facts, twins), peers) in facts.iter_mut().zip(by_name).zip(by_slot) {
        facts.record = scene.record_within(facts.at, if twins.size > 1 { &twins.scope } else { &peers.scope });
        (facts.twins, facts.peers) = (twins, peers);
    }
}

fn group<K: Hash + Eq>(scene: &Scene, facts: &[Facts], key: impl Fn(&Facts) -> K) -> Vec<Kin> {
    let mut groups: HashMap<K, Vec<usize>> = HashMap::new();
    for (index, it) in facts.iter().enumerate() {
        groups.entry(key(it)).or_default().push(index);
    }
    let mut kin = vec![Kin::default(); facts.len()];
    for members in groups.values() {
        let at = |rank: Option<usize>| Some(facts.get(*members.get(rank?)?)?.at);
        let scope = |rank: usize| {
            let own = at(Some(rank))?;
            let others = [at(rank.checked_sub(1)), at(Some(rank + 1))];
            let is_alone = |span: &Range<usize>| others.iter().flatten().all(|other| !span.contains(other));
            let widest = scene.lineage(own).map(|at| scene.span(at)).take_while(is_alone).last();
            Some(widest.unwrap_or_else(|| scene.span(own)))
        };
        let scopes: Vec<_> = (0..members.len()).filter_map(scope).collect();
        let parent = |scope: &Range<usize>| scene.shape(scope.start).parent;
        let runs = scopes.chunk_by(|a, b| parent(a) == parent(b));
        let trailing: Vec<bool> =
            runs.flat_map(|run| std::iter::repeat_n(has_text_after(scene, run), run.len())).collect();
        for (rank, (index, scope)) in members.iter().zip(&scopes).enumerate() {
            let start = rank.checked_sub(1).and_then(|before| scopes.get(before)).map_or(0, |it| it.end);
            let end = scopes.get(rank + 1).map_or(usize::MAX, |it| it.start);
            let (group, size) = (members.first().copied().unwrap_or_default(), members.len());
            let list = scene.shape(scope.start).parent.unwrap_or_default();
            if let Some(slot) = kin.get_mut(*index) {
                *slot = Kin {
                    group,
                    size,
                    rank,
                    scope: scope.clone(),
                    gap: start..end,
                    list,
                    trails: trailing.get(rank) == Some(&true),
                };
            }
        }
    }
    kin
}

/// Whether the loose texts between look-alikes that have one parent each belong to the one before.
fn has_text_after(scene: &Scene, run: &[Range<usize>]) -> bool {
    let [first, second, .., last] = run else { return false };
    let Some(parent) = scene.shape(first.start).parent.map(|at| scene.span(at)) else { return false };
    let between = scene.passages_in(first.end..second.start);
    let (Some(opening), Some(closing)) = (between.first(), between.last()) else { return false };
    let is_like = |a: &Passage, b: &Passage| scene.shape(a.at).slot == scene.shape(b.at).slot;
    let ends_with_text = scene.passages_in(last.end..parent.end).first().is_some_and(|it| is_like(it, opening));
    let starts_with_text = scene.passages_in(parent.start..first.start).last().is_some_and(|it| is_like(it, closing));
    let on_one_line = |a: Option<&Passage>, b: Option<&Passage>| {
        a.zip(b).and_then(|(a, b)| a.bounds.zip(b.bounds)).is_some_and(|(a, b)| b.y < a.bottom() - 4.0)
    };
    let own = |scope: &Range<usize>| scene.passages_in(scope.clone());
    let opens_line =
        |scope: &Range<usize>| !on_one_line(scene.passages_in(parent.start..scope.start).last(), own(scope).first());
    let shares_line =
        |scope: &Range<usize>| on_one_line(own(scope).last(), scene.passages_in(scope.end..parent.end).first());
    let mostly = |holds: &dyn Fn(&Range<usize>) -> bool| run.iter().filter(|it| holds(it)).count() * 4 >= run.len() * 3;
    // The links of a paragraph open no lines. A text on a control's own line is its own, whatever came before the first.
    ends_with_text && mostly(&opens_line) && (!starts_with_text || mostly(&shares_line))
}
