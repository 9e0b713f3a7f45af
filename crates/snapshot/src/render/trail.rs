//! Lets the walk over an updated tree skip the nodes that were carried over, and copy their lines.

use super::run::Run;
use super::walk::Context;
use crate::outline::Line;
use crate::{Carried, Edition, NodeId, Outline, Tree};

/// The state of a walk just before a node.
#[derive(Clone, Debug)]
pub(super) struct Waypoint {
    pub at: NodeId,
    pub parent: NodeId,
    /// How many lines had been written.
    pub lines: usize,
    pub context: Context,
    pub run: Run,
}

/// The waypoints of one walk, in the order in which it passed them.
#[derive(Clone, Debug)]
pub(crate) struct Trail {
    pub(super) edition: Edition,
    pub(super) waypoints: Vec<Waypoint>,
}

/// What an earlier walk offers to the present one.
pub(super) struct Shortcuts<'a> {
    lines: &'a [Line],
    waypoints: &'a [Waypoint],
    /// The waypoints in carried nodes, by the present id of their node, each with its run.
    usable: foldhash::HashMap<NodeId, (usize, &'a Carried)>,
}

impl<'a> Shortcuts<'a> {
    pub(super) fn new(tree: &'a Tree, earlier: &'a Outline) -> Option<Self> {
        let trail = earlier.trail.as_ref()?;
        let mut runs: Vec<_> = tree.carried_from(trail.edition).iter().collect();
        runs.sort_unstable_by_key(|run| run.before);
        let usable = trail.waypoints.iter().enumerate().filter_map(|(index, waypoint)| {
            let run = *runs.get(runs.partition_point(|run| run.earlier().end <= waypoint.at.index()))?;
            run.earlier().contains(&waypoint.at.index()).then(|| (run.follow(waypoint.at), (index, run)))
        });
        Some(Self { lines: &earlier.lines, waypoints: &trail.waypoints, usable: usable.collect() })
    }

    pub(super) fn starts_at(&self, id: NodeId) -> bool {
        self.usable.contains_key(&id)
    }

    /// If the earlier walk was here in the same state, adds the lines and the waypoints up to the last sibling that it
    /// can vouch for, and returns the state before that sibling.
    pub(super) fn take(&self, here: &Waypoint, lines: &mut Vec<Line>, passed: &mut Vec<Waypoint>) -> Option<Waypoint> {
        let (index, run) = *self.usable.get(&here.at)?;
        let ahead = self.waypoints.get(index..)?;
        let start =
            ahead.first().filter(|it| it.context == here.context && it.run.shifted(run.shift).is_like(&here.run))?;
        let in_run = ahead.iter().take_while(|it| (start.at.index()..run.earlier().end).contains(&it.at.index()));
        let (count, end) =
            in_run.enumerate().filter(|(_, it)| it.parent == start.parent).last().filter(|(at, _)| *at > 0)?;
        lines.extend_from_slice(self.lines.get(start.lines..end.lines)?);
        let follow = |it: &Waypoint| Waypoint {
            at: run.follow(it.at),
            parent: if it.parent == start.parent { here.parent } else { run.follow(it.parent) },
            lines: it.lines - start.lines + here.lines,
            context: it.context,
            run: it.run.shifted(run.shift),
        };
        passed.extend(ahead.iter().take(count).map(follow));
        Some(follow(end))
    }
}
