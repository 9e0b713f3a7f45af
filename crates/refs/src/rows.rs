//! Follows a tab's rows from capture to capture.

use foldhash::{HashMap, HashSet};
use tabwire_snapshot::{DocumentId, Node, NodeId, NodeKey, Tree};

use crate::likelihood::RowLikelihood;
use crate::list::{self, Member, Touch};
use crate::outline::{Row, outline, place_of};
use crate::removal::is_removal;
use crate::survey::Survey;

/// How each element of a tab last looked.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    known: HashMap<NodeKey, Row>,
    /// Elements that the last capture lacked. They are kept until it is clear whether their frame merely failed to
    /// answer.
    missing: HashMap<NodeKey, Row>,
    /// Rows that were acted on, and whose change may still come.
    touched: HashMap<NodeKey, Touch>,
    captures: u64,
    pub survey: Survey,
    /// The nodes of the tree before that were not carried into the last one, and so may have gone.
    pub uncarried: Vec<NodeKey>,
    /// How many nodes have been redone since all were. A kept row holds on to the texts of its own capture.
    redone: usize,
}

impl Rows {
    /// Processes a capture, and returns for each node index whether the node is in a row that shows another record.
    pub(crate) fn find_recycled(
        &mut self,
        tree: &Tree,
        acted_on: &[NodeKey],
        has_ref: impl Fn(NodeKey) -> bool,
    ) -> Vec<bool> {
        self.captures += 1;
        if self.redone > tree.node_count() || !self.missing.is_empty() {
            self.survey.edition = None;
        }
        self.known.extend(self.missing.drain());
        let touched = acted_on.iter().chain(self.touched.keys()).copied();
        let earlier = |key| self.known.get(&key).map_or(RowLikelihood::Alone, |row| row.likelihood);
        let mut survey = self.survey.next(tree, touched, earlier);
        let rows = outline(tree, &mut survey);
        self.uncarried = self.survey.redone_indexes(&survey.runs).map(|index| self.survey.keys[index]).collect();
        self.redone = if survey.runs.is_empty() { 0 } else { self.redone + survey.redone.len() / 8 };
        self.survey = survey;
        self.note_action(tree, acted_on);

        let mut recycled = vec![false; tree.node_count()];
        let mut judged = self.judge_lists(tree, &rows, has_ref, !acted_on.is_empty());
        judged.sort_unstable();
        for id in judged {
            if !recycled[id.index()] {
                recycled[id.index()..=id.index() + tree.descendants(id).len()].fill(true);
            }
        }
        self.remember(tree, rows, &recycled);
        recycled
    }

    /// The elements that are kept, and whose parents are not.
    fn kept_roots<'a>(&'a self, tree: &'a Tree) -> impl Iterator<Item = Node<'a>> {
        let children = self.survey.redone.iter().flat_map(|id| tree.children(*id));
        children.filter(|id| self.survey.is_kept[id.index()]).map(|id| tree.node(id)).filter(|node| !node.is_text())
    }

    /// Forgets the elements that the last capture lacked, except those in `silent`, the documents that did not answer.
    pub(crate) fn keep_only(&mut self, silent: &HashSet<DocumentId>) {
        let kept = self.missing.iter().filter(|(key, _)| silent.contains(&key.document));
        self.missing = kept.map(|(key, row)| (*key, row.detached())).collect();
    }

    #[cfg(test)]
    pub(crate) fn len(&self) -> usize {
        self.known.len() + self.missing.len()
    }

    /// From now on, a change in a touched row comes later than the first capture after its action.
    pub(crate) fn note_no_action(&mut self) {
        self.touched.values_mut().for_each(|touch| touch.late = true);
    }

    /// Marks every element that contains an acted-on node as touched. An action outside a row's list clears that row's
    /// mark, unless the action is in something that has appeared since, such as the row's menu or dialog.
    fn note_action(&mut self, tree: &Tree, acted_on: &[NodeKey]) {
        self.note_no_action();
        if acted_on.is_empty() {
            return;
        }
        let mut fresh = HashMap::default();
        for &key in acted_on {
            let removes = tree.find(key).is_some_and(|id| is_removal(tree, id));
            let touch = Touch { capture: self.captures, late: false, removes };
            let shown_since = self.known.get(&key).and_then(|row| row.shown_since);
            for (opener, earlier) in &self.touched {
                if shown_since.is_some_and(|since| since >= earlier.capture) {
                    fresh.insert(*opener, Touch { capture: earlier.capture, ..touch });
                }
            }
            // Use the ancestors from the last capture, since the action may have detached its own node.
            let holders = std::iter::successors(Some(key), |key| self.known.get(key)?.list.0);
            for holder in holders.take(self.known.len()) {
                fresh.entry(holder).or_insert(touch).removes |= touch.removes;
            }
        }
        let list_of = |key: &NodeKey| self.known.get(key).map(|row| row.list);
        let lists: HashSet<_> = fresh.keys().filter_map(list_of).collect();
        let is_record = |key: &NodeKey| self.known.get(key).is_some_and(|row| row.likelihood >= RowLikelihood::Record);
        self.touched.retain(|key, _| is_record(key) && list_of(key).is_some_and(|list| lists.contains(&list)));
        self.touched.extend(fresh);
    }

    /// The rows that show another record, in the lists where that would matter to a ref.
    fn judge_lists(
        &self,
        tree: &Tree,
        rows: &[(NodeId, Row)],
        has_ref: impl Fn(NodeKey) -> bool,
        follows_action: bool,
    ) -> Vec<NodeId> {
        let rows = rows.iter().map(|(id, row)| (*id, tree.node(*id).key(), row));
        let rows = rows.filter(|(.., row)| row.likelihood != RowLikelihood::Alone);
        // Rows come in document order, so the search for the next node with a ref never has to go back.
        let mut next_with_ref = None;
        let mut holds_ref = |row: NodeId| {
            let keys = &self.survey.keys;
            let search = || (row.index()..keys.len()).find(|at| has_ref(keys[*at])).unwrap_or(keys.len());
            let next = next_with_ref.filter(|at| *at >= row.index()).unwrap_or_else(search);
            *next_with_ref.insert(next) <= row.index() + tree.descendants(row).len()
        };
        let mut lists: HashMap<_, (Vec<NodeId>, Vec<Member<'_>>)> = HashMap::default();
        for (id, key, row) in rows.clone() {
            let differs = |before: &Row| {
                before.pieces() != row.pieces() || (before.record_id, before.digest) != (row.record_id, row.digest)
            };
            let may_have_gone = self.touched.get(&key).is_some_and(|touch| touch.removes || !touch.late);
            if self.known.get(&key).is_some_and(|before| may_have_gone || differs(before)) && holds_ref(id) {
                lists.entry(row.list).or_default();
            }
        }
        if lists.is_empty() {
            return Vec::new();
        }
        let kept = self.kept_roots(tree).filter_map(|node| {
            let known = self
                .known
                .get(&node.key())
                .filter(|row| row.likelihood != RowLikelihood::Alone && lists.contains_key(&row.list))?;
            // What is known of a blank row is what it last showed.
            let mut row = known.clone();
            (row.place, row.visible) = (place_of(node), node.is_visible() && self.survey.has_text[node.id().index()]);
            Some((node.id(), node.key(), row))
        });
        let kept: Vec<_> = kept.collect();
        let mut rows: Vec<_> = rows.chain(kept.iter().map(|(id, key, row)| (*id, *key, row))).collect();
        rows.sort_by_key(|(id, ..)| *id);
        let mut present = HashSet::default();
        for (id, key, row) in rows {
            if let Some((ids, members)) = lists.get_mut(&row.list) {
                let (before, after) = (self.known.get(&key), Some(row).filter(|row| !row.is_blank()));
                let before = before.filter(|before| !before.is_blank());
                ids.push(id);
                members.push(Member { before, after, touch: self.touched.get(&key).copied() });
                present.insert(key);
            }
        }
        for (key, row) in
            self.may_have_gone().filter(|(_, row)| row.likelihood != RowLikelihood::Alone && !row.is_blank())
        {
            if let Some((_, members)) = lists.get_mut(&row.list).filter(|_| !present.contains(key)) {
                members.push(Member { before: Some(row), after: None, touch: None });
            }
        }
        let verdicts =
            lists.into_values().flat_map(|(ids, members)| ids.into_iter().zip(list::judge(&members, follows_action)));
        verdicts.filter_map(|(id, recycled)| recycled.then_some(id)).collect()
    }

    /// The rows that the last tree need not have.
    fn may_have_gone(&self) -> impl Iterator<Item = (&NodeKey, &Row)> {
        let all = self.survey.runs.is_empty().then(|| self.known.iter());
        let uncarried = self.uncarried.iter().filter(|_| !self.survey.runs.is_empty());
        all.into_iter().flatten().chain(uncarried.filter_map(|key| self.known.get_key_value(key)))
    }

    fn remember(&mut self, tree: &Tree, rows: Vec<(NodeId, Row)>, recycled: &[bool]) {
        self.missing = if self.survey.runs.is_empty() {
            std::mem::replace(&mut self.known, HashMap::with_capacity_and_hasher(rows.len(), Default::default()))
        } else {
            self.uncarried.iter().filter_map(|key| self.known.remove_entry(key)).collect()
        };
        // A blank row is remembered in the place where it last showed.
        let shown = self.kept_roots(tree).filter(|node| node.is_visible() && self.survey.has_text[node.id().index()]);
        for (key, place) in shown.map(|node| (node.key(), place_of(node))).collect::<Vec<_>>() {
            self.known.get_mut(&key).into_iter().for_each(|row| row.place = place);
        }
        for node in
            tree.ids().filter(|id| recycled[id.index()] && self.survey.is_kept[id.index()]).map(|id| tree.node(id))
        {
            let Some(row) = self.known.get_mut(&node.key()) else { continue };
            row.shown_since = node.is_visible().then_some(self.captures);
            row.visible = node.is_visible() && self.survey.has_text[node.id().index()];
        }
        for (id, mut row) in rows {
            let key = tree.node(id).key();
            let before = self
                .missing
                .remove(&key)
                .or_else(|| self.known.remove(&key).filter(|_| !self.survey.runs.is_empty()))
                .filter(|_| !recycled[id.index()]);
            let shown_since =
                row.visible.then(|| before.as_ref().and_then(|it| it.shown_since).unwrap_or(self.captures));
            // While a row is hidden or empty, remember what it last showed, so that it is compared with that when it
            // returns.
            if let Some(before) =
                before.filter(|it| row.is_blank() && !it.is_blank() && it.likelihood != RowLikelihood::Alone)
            {
                let list = row.list;
                row = before.detached();
                row.list = list;
            }
            row.shown_since = shown_since;
            if recycled[id.index()] {
                self.touched.remove(&key);
            }
            self.known.insert(key, row);
        }
        self.touched.retain(|key, _| self.known.contains_key(key));
    }
}
