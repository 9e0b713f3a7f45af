//! Look-alikes: controls with one name, or from one line of a template, and the part of the page that each owns.

use std::{collections::HashMap, hash::Hash, ops::Range};

use super::{Scene, facts::Facts};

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
}

/// Whom a piece of text belongs to, as seen from one control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tie {
    Own,
    /// The text comes before the control and belongs to no look-alike's scope, as a title row does.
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
            _ if at < self.scope.start => Tie::Leading,
            _ => Tie::Trailing,
        }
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
        for (rank, (index, scope)) in members.iter().zip(&scopes).enumerate() {
            let start = rank.checked_sub(1).and_then(|before| scopes.get(before)).map_or(0, |it| it.end);
            let end = scopes.get(rank + 1).map_or(usize::MAX, |it| it.start);
            let (group, size) = (members.first().copied().unwrap_or_default(), members.len());
            let list = scene.shape(scope.start).parent.unwrap_or_default();
            if let Some(slot) = kin.get_mut(*index) {
                *slot = Kin { group, size, rank, scope: scope.clone(), gap: start..end, list };
            }
        }
    }
    kin
}
