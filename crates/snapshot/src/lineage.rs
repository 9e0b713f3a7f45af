//! What an updated tree has in common with the one that it was made from, so that later steps need not redo it.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{NodeId, Tree};

/// Tells a tree from every other in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edition(u64);

impl Edition {
    pub(crate) fn next() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed))
    }
}

/// A run of whole subtrees that an update has left as they were, with all that is near them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Carried {
    /// The [indexes](NodeId::index) of its nodes.
    pub now: Range<usize>,
    /// The index that its first node had.
    pub before: usize,
    /// How far its boxes have moved.
    pub(crate) shift: (f64, f64),
}

impl Carried {
    /// The indexes that its nodes had.
    pub fn earlier(&self) -> Range<usize> {
        self.before..self.before + self.now.len()
    }

    /// The id that one of its nodes has now, from the id that it had.
    pub fn follow(&self, earlier: NodeId) -> NodeId {
        NodeId((earlier.index() + self.now.start).saturating_sub(self.before) as u32)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Lineage {
    pub edition: Edition,
    pub earlier: Option<Edition>,
    pub carried: Vec<Carried>,
}

impl Default for Lineage {
    fn default() -> Self {
        Self { edition: Edition::next(), earlier: None, carried: Vec::new() }
    }
}

impl Tree {
    /// Its identity.
    pub fn edition(&self) -> Edition {
        self.lineage.edition
    }

    /// What it has kept of that tree, in document order. Nothing, unless it was [updated](Tree::updated) from it.
    pub fn carried_from(&self, earlier: Edition) -> &[Carried] {
        if self.lineage.earlier == Some(earlier) { &self.lineage.carried } else { &[] }
    }

    /// The nodes outside these runs, in document order.
    pub fn ids_outside<'a>(&self, runs: &'a [Carried]) -> impl Iterator<Item = NodeId> + use<'a> {
        let starts = std::iter::once(0).chain(runs.iter().map(|run| run.now.end));
        let ends = runs.iter().map(|run| run.now.start).chain([self.node_count()]);
        starts.zip(ends).flat_map(|(start, end)| start..end).map(|index| NodeId(index as u32))
    }
}
