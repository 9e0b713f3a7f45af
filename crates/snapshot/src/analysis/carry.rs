//! Decides which nodes of an updated tree keep the meaning that they had.
//!
//! A node's meaning hangs on its ancestors, its descendants, the nodes shortly before and after it, and the nodes that
//! it is tied to, as a control is to its label. It is frozen if none of those has changed.

use std::ops::Range;

use super::{Copies, Hints};
use crate::node::Data;
use crate::{Carried, Node, NodeId, Toggle, Tree};

/// No rule looks further in document order than this, except up and down the tree.
const REACH: usize = 420;
/// The same for rules that look at where boxes are.
const GEOMETRIC_REACH: usize = 32;

/// The tree before an update, and how its nodes correspond to the new ones.
pub(crate) struct Earlier<'a> {
    tree: &'a Tree,
    /// The new id of each old node.
    went: Vec<Option<NodeId>>,
    /// The old id of each new node.
    came: Vec<Option<NodeId>>,
    /// The new nodes that were copied with all their descendants, and can only have moved.
    is_copy: Vec<bool>,
    copies: Copies,
    /// The new nodes in an unmoved copy that have an exception in or below them.
    holds_exception: Vec<bool>,
    /// The nodes that are not left exactly as they were copied, and the roots of those that are.
    unkept: Vec<NodeId>,
    /// The new nodes that are near a change.
    near: Spans,
}

/// A union of ranges of nodes.
#[derive(Default)]
struct Spans(Vec<Range<usize>>);

impl Spans {
    fn add(&mut self, range: Range<usize>, reach: usize) {
        let range = range.start.saturating_sub(reach)..range.end + reach;
        match self.0.last_mut().filter(|last| (last.start..=last.end).contains(&range.start)) {
            Some(last) => last.end = last.end.max(range.end),
            None => self.0.push(range),
        }
    }

    /// Marks its nodes, and their ancestors.
    fn marks(&mut self, tree: &Tree) -> Vec<bool> {
        let (mut marks, mut done) = (vec![false; tree.node_count()], 0);
        self.0.sort_unstable_by_key(|range| range.start);
        for range in &self.0 {
            (range.start.max(done)..range.end.min(marks.len()))
                .for_each(|at| mark(&mut marks, tree, NodeId(at as u32)));
            done = done.max(range.end);
        }
        marks
    }
}

fn mark(marks: &mut [bool], tree: &Tree, id: NodeId) {
    let mut at = Some(id);
    while let Some(id) = at.filter(|id| marks.get_mut(id.index()).is_some_and(|it| !std::mem::replace(it, true))) {
        at = tree.parent(id);
    }
}

fn whole(node: Node<'_>) -> Range<usize> {
    node.id.index()..node.data.end as usize
}

fn alone(id: NodeId) -> Range<usize> {
    id.index()..id.index() + 1
}

/// How far a node has moved, and whether it has the same size.
fn motion(old: &Data, new: &Data) -> Option<((f64, f64), bool)> {
    let (old, new) = (old.layout?.bounds(), new.layout?.bounds());
    Some(((new.x - old.x, new.y - old.y), (new.width - old.width).abs() + (new.height - old.height).abs() < 0.01))
}

fn is_same_shift(one: (f64, f64), other: (f64, f64)) -> bool {
    (one.0 - other.0).abs() + (one.1 - other.1).abs() < 0.01
}

/// Whether all that its descendants can see of a node was captured alike.
fn has_same_markup(old: Node<'_>, new: Node<'_>) -> bool {
    let style = |node: Node<'_>| node.layout().map(|layout| layout.style);
    old.attributes().eq(new.attributes()) && style(old) == style(new) && old.listens() == new.listens()
}

fn has_same_content(old: Node<'_>, new: Node<'_>) -> bool {
    let text = |node: Node<'_>| {
        let texts = [Some(node.data.text), node.data.captured_value, node.data.alternative];
        (texts.map(|text| text.map(|text| node.tree.strings.get(text).to_owned())), node.data.chosen)
    };
    text(old) == text(new)
}

fn is_seen_alike(old: &Data, new: &Data) -> bool {
    let seen = |it: &Data| (it.visible, it.rendered, it.exposure, it.overflows, it.states.focused);
    // The rules for a control's trimmings may have hidden what the old node showed.
    seen(old) == seen(new)
        && (old.is_entangled || old.shows_content == new.shows_content)
        && (old.password || !new.password)
}

impl<'a> Earlier<'a> {
    pub(crate) fn new(tree: &'a Tree, went: Vec<Option<NodeId>>, copies: Copies, new: &Tree) -> Self {
        let count = new.node_count();
        let (mut came, mut is_copy, mut holds_exception) = (vec![None; count], vec![false; count], vec![false; count]);
        for (old, new) in tree.ids().zip(&went) {
            new.and_then(|new| came.get_mut(new.index())).into_iter().for_each(|slot| *slot = Some(old));
        }
        copies.all.iter().for_each(|range| is_copy.get_mut(range.clone()).unwrap_or_default().fill(true));
        copies.exceptions.iter().for_each(|id| mark(&mut holds_exception, new, *id));
        Self { tree, went, came, is_copy, copies, holds_exception, unkept: Vec::new(), near: Spans::default() }
    }

    /// What a node was, if it has the same parent and markup as then.
    pub(super) fn unchanged(&self, node: Node<'_>) -> Option<Node<'a>> {
        let old = self.old(node.id)?;
        let has_same_parent = old.data.parent.map(|parent| self.went(parent)) == node.data.parent.map(Some);
        (has_same_parent && (self.is_copy(node.id) || has_same_markup(old, node))).then_some(old)
    }

    /// Whether the node and all inside it were copied with their analysis.
    pub(super) fn is_intact(&self, node: Node<'_>) -> bool {
        node.data.is_frozen && self.holds_exception.get(node.id.index()) == Some(&false)
    }

    pub(super) fn may_hold_intact(&self, node: Node<'_>) -> bool {
        let unmoved = &self.copies.unmoved;
        let next = unmoved.get(unmoved.partition_point(|copy| copy.end <= node.id.index()));
        next.is_some_and(|copy| copy.start < node.data.end as usize)
    }

    pub(super) fn unkept(&self) -> &[NodeId] {
        &self.unkept
    }

    /// Counts an element as changed if the browser says something else about it than before.
    pub(crate) fn compare_reports(&mut self, tree: &Tree, hints: &Hints) {
        let before = &self.tree.hints.reported;
        let reported = before.keys().filter_map(|id| self.went(*id)).chain(hints.reported.keys().copied());
        let differs = |id: &NodeId| self.old(*id).and_then(|old| before.get(&old.id)) != hints.reported.get(id);
        for id in reported.filter(differs).collect::<Vec<_>>() {
            self.near.add(whole(tree.node(id)), REACH);
        }
    }

    pub(super) fn is_copy(&self, id: NodeId) -> bool {
        self.is_copy.get(id.index()) == Some(&true)
    }

    fn old(&self, id: NodeId) -> Option<Node<'a>> {
        Some(self.tree.node((*self.came.get(id.index())?)?))
    }

    fn went(&self, id: NodeId) -> Option<NodeId> {
        *self.went.get(id.index())?
    }

    /// Gives the nodes that are far from any change their old meaning, and returns the others. `visited` has every node
    /// but those inside the subtrees that are frozen already.
    pub(super) fn freeze(&mut self, tree: &mut Tree, visited: &[NodeId]) -> Vec<NodeId> {
        let (mut next, mut shift) = (0, (0.0, 0.0));
        let (mut entangled, mut referring, mut has_new_id) = (Vec::new(), Vec::new(), false);
        let mut lent: Vec<_> = self.copies.lent.drain(..).map(|(node, owner)| (Some(node), Some(owner))).collect();
        for node in visited.iter().map(|id| tree.node(*id)) {
            let old = self.old(node.id);
            has_new_id |= !self.is_copy(node.id)
                && node.attribute("id").is_some_and(|id| old.is_none_or(|old| old.attribute("id") != Some(id)));
            let Some(old) = old else {
                self.near.add(alone(node.id), REACH);
                continue;
            };
            let after = if node.data.is_frozen { old.data.end } else { old.id.0 + 1 };
            let (is_copy, is_in_order) = (self.is_copy(node.id), std::mem::replace(&mut next, after) == old.id.0);
            // A frozen subtree has not moved, so only its first box can differ in that from the box before.
            if node.data.is_frozen && node.data.rendered && !is_same_shift(std::mem::take(&mut shift), (0.0, 0.0)) {
                let first = std::iter::once(node).chain(node.descendants()).find(|it| it.data.layout.is_some());
                self.near.add(alone(first.unwrap_or(node).id), GEOMETRIC_REACH);
            }
            let has_same_parent = || old.data.parent.and_then(|parent| self.went(parent)) == node.data.parent;
            if !is_copy && !has_same_markup(old, node) || !has_same_parent() {
                self.near.add(whole(node), REACH);
            } else if !is_in_order || !is_seen_alike(old.data, node.data) || !is_copy && !has_same_content(old, node) {
                self.near.add(alone(node.id), REACH);
            }
            if let Some((own, has_same_size)) = motion(old.data, node.data)
                && !(is_same_shift(std::mem::replace(&mut shift, own), own) && has_same_size)
            {
                self.near.add(alone(node.id), GEOMETRIC_REACH);
            }
            if old.data.is_entangled || old.data.states.checked == Some(Toggle::Mixed) || node.is_document() {
                entangled.push(node.id);
            }
            referring.extend(old.data.refers.then_some(node.id));
            // Where two elements have one id, the first counts.
            has_new_id |= !is_in_order && !is_copy;
            lent.extend(old.data.lent_to.map(|owner| (Some(node.id), self.went(owner))));
        }
        if next as usize != self.tree.node_count() {
            self.near.add(alone(NodeId(tree.node_count() as u32)), REACH);
        }

        let mut thawed = self.near.marks(tree);
        entangled
            .into_iter()
            .chain(referring.into_iter().filter(|_| has_new_id))
            .for_each(|id| mark(&mut thawed, tree, id));
        let pairs = self
            .tree
            .controls
            .iter()
            .map(|(label, control)| (*label, *control))
            .chain(self.tree.labelled_by.iter().copied());
        let pairs = pairs.map(|(one, other)| (self.went(one), self.went(other)));
        // The first of a tie thaws once the second has thawed or gone, which may thaw the second of another.
        let mut ties: Vec<_> = pairs.flat_map(|(one, other)| [(one, other), (other, one)]).chain(lent).collect();
        let mut looked_at = vec![false; tree.node_count()];
        loop {
            for id in tree.ids() {
                if !thawed[id.index()] || std::mem::replace(&mut looked_at[id.index()], true) {
                    continue;
                }
                // A label names the first control inside it, and a header cell's role hangs on the cells beside it.
                match tree.node(id).tag() {
                    "label" if tree.parent(id).is_none_or(|outer| tree.node(outer).tag() != "label") => {
                        thawed[whole(tree.node(id))].fill(true)
                    }
                    "tr" => tree.children(id).for_each(|cell| thawed[cell.index()] = true),
                    _ => {}
                }
            }
            let due: Vec<_> =
                ties.extract_if(.., |(_, second)| second.is_none_or(|second| thawed[second.index()])).collect();
            if due.is_empty() {
                break;
            }
            due.into_iter().filter_map(|(first, _)| first).for_each(|first| mark(&mut thawed, tree, first));
        }
        let frozen = |id: &NodeId| self.went(*id).filter(|id| !thawed[id.index()]);
        tree.controls =
            self.tree.controls.iter().filter_map(|(label, control)| frozen(label).zip(frozen(control))).collect();
        let labels = self
            .tree
            .labels
            .iter()
            .filter_map(|(control, labels)| Some((frozen(control)?, labels.iter().filter_map(frozen).collect())));
        tree.labels = labels.collect();
        tree.labelled_by =
            self.tree.labelled_by.iter().filter_map(|(named, source)| frozen(named).zip(frozen(source))).collect();

        for id in visited.iter().filter(|id| !thawed[id.index()]) {
            let data = tree.nodes.get_mut(id.index()).filter(|data| !data.is_frozen);
            let Some((data, old)) = data.zip(self.old(*id).map(|old| old.data)) else { continue };
            let lent_to = old.lent_to.and_then(|owner| self.went(owner));
            (data.role, data.states, data.lent_to, data.is_frozen) = (old.role, old.states, lent_to, true);
            (data.operable, data.holds_controls, data.undrawn) = (old.operable, old.holds_controls, old.undrawn);
            (data.content, data.delegates, data.has_id) = (old.content, old.delegates, old.has_id);
            (data.means_its_label, data.refers) = (old.means_its_label, old.refers);
            data.name = tree.strings.carry(&self.tree.strings, old.name);
            data.value = old.value.map(|value| tree.strings.carry(&self.tree.strings, value));
        }

        let scope: Vec<_> = tree.ids().filter(|id| thawed[id.index()]).collect();
        for id in &scope {
            tree.nodes
                .get_mut(id.index())
                .filter(|data| data.is_frozen)
                .into_iter()
                .for_each(|data| *data = data.as_seen());
        }
        visited.iter().for_each(|id| thawed[id.index()] = true);
        self.unkept = tree.ids().filter(|id| thawed[id.index()]).collect();
        scope
    }

    /// Whether the frozen nodes were right to keep their meaning, now that the others have theirs.
    pub(super) fn holds_for(&self, tree: &Tree, scope: &[NodeId]) -> bool {
        let handed_down = |it: &Data| (it.role, it.states.editable, it.states.disabled, it.operable, it.delegates);
        let has_frozen_inside = |(at, id): &(usize, &NodeId)| {
            let inside = whole(tree.node(**id));
            scope.get(at + inside.len().max(1) - 1).is_none_or(|last| last.index() >= inside.end)
        };
        let is_alike =
            |id: NodeId| self.old(id).is_some_and(|old| handed_down(old.data) == handed_down(tree.node(id).data));
        !tree.is_overrun && scope.iter().enumerate().filter(has_frozen_inside).all(|(_, id)| is_alike(*id))
    }

    /// The runs of nodes that are as they were, with all that is near them.
    pub(crate) fn carried(mut self, tree: &Tree) -> Vec<Carried> {
        for node in
            std::mem::take(&mut self.unkept).into_iter().map(|id| tree.node(id)).filter(|node| !node.data.is_frozen)
        {
            let Some(old) = self.old(node.id) else { continue };
            let said = |it: Node<'_>| {
                (it.role(), it.states(), it.is_operable(), it.is_visible(), it.data.holds_controls, it.data.spins)
            };
            let marks = |it: &Data| (it.undrawn, it.means_its_label, it.password);
            let ties = [old.data.lent_to, old.data.placeholder].map(|id| id.map(|id| self.went(id)));
            let is_same = (said(old), marks(old.data), old.name(), old.value())
                == (said(node), marks(node.data), node.name(), node.value())
                && ties == [node.data.lent_to, node.data.placeholder].map(|id| id.map(Some));
            if !is_same {
                self.near.add(if old.role() == node.role() { alone(node.id) } else { whole(node) }, REACH);
            }
        }
        for old in self.tree.facts.spinners.iter().filter_map(|key| self.tree.find(*key)).chain(self.tree.modal) {
            self.went(old).into_iter().for_each(|id| self.near.add(alone(id), 0));
        }
        tree.modal.into_iter().for_each(|id| self.near.add(alone(id), 0));
        let changed = self.near.marks(tree);
        // The first rows of a table go into the lines of all the others.
        for table in tree.ids().filter(|id| changed[id.index()]).map(|id| tree.node(id)) {
            let is_table = matches!(table.role(), crate::Role::Table | crate::Role::Grid | crate::Role::TreeGrid);
            if is_table && changed.get(whole(table)).is_some_and(|inside| inside.iter().take(REACH / 2).all(|it| *it)) {
                self.near.add(whole(table), 0);
            }
        }

        let changed = self.near.marks(tree);
        let mut runs: Vec<Carried> = Vec::new();
        let mut is_placed = false;
        for (id, data) in tree.ids().zip(tree.nodes.iter()).filter(|(id, _)| !changed[id.index()]) {
            let Some(old) = self.old(id) else { continue };
            if runs.last().is_none_or(|run| run.now.end != id.index()) {
                runs.push(Carried { now: id.index()..id.index(), before: old.id.index(), shift: (0.0, 0.0) });
                is_placed = false;
            }
            let Some(run) = runs.last_mut() else { continue };
            run.now.end += 1;
            if let Some((shift, _)) = (!is_placed).then(|| motion(old.data, data)).flatten() {
                (run.shift, is_placed) = (shift, true);
            }
        }
        runs
    }
}
