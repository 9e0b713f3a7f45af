//! Follows a tab's rows from capture to capture.

use foldhash::{HashMap, HashSet};
use tabwire_snapshot::{DocumentId, NodeId, NodeKey, Tree};

use crate::likelihood::RowLikelihood;
use crate::list::{self, Member, Touch};
use crate::outline::{Row, outline};
use crate::removal::is_removal;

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
        self.known.extend(self.missing.drain());
        let rows = outline(tree, |key| self.known.get(&key).map_or(RowLikelihood::Alone, |row| row.likelihood));
        self.note_action(tree, acted_on);

        let mut holds_ref = vec![false; tree.node_count()];
        for id in tree.ids().rev() {
            holds_ref[id.index()] |= has_ref(tree.node(id).key());
            if let Some(parent) = tree.parent(id) {
                holds_ref[parent.index()] |= holds_ref[id.index()];
            }
        }
        let mut recycled = vec![false; tree.node_count()];
        for id in self.judge_lists(tree, &rows, &holds_ref, !acted_on.is_empty()) {
            recycled[id.index()] = true;
        }
        for id in tree.ids() {
            recycled[id.index()] |= tree.parent(id).is_some_and(|parent| recycled[parent.index()]);
        }
        self.remember(tree, rows, &recycled);
        recycled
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
    fn judge_lists(&self, tree: &Tree, rows: &[Option<Row>], holds_ref: &[bool], follows_action: bool) -> Vec<NodeId> {
        let rows = tree.ids().zip(rows).filter_map(|(id, row)| Some((id, tree.node(id).key(), row.as_ref()?)));
        let rows = rows.filter(|(.., row)| row.likelihood != RowLikelihood::Alone);

        let mut lists: HashMap<_, (Vec<NodeId>, Vec<Member<'_>>)> = HashMap::default();
        for (_, key, row) in rows.clone().filter(|(id, ..)| holds_ref[id.index()]) {
            let differs = |before: &Row| {
                before.pieces() != row.pieces() || (before.record_id, before.digest) != (row.record_id, row.digest)
            };
            let may_have_gone = self.touched.get(&key).is_some_and(|touch| touch.removes || !touch.late);
            if self.known.get(&key).is_some_and(|before| may_have_gone || differs(before)) {
                lists.entry(row.list).or_default();
            }
        }
        if lists.is_empty() {
            return Vec::new();
        }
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
        for (key, row) in self.known.iter().filter(|(_, row)| row.likelihood != RowLikelihood::Alone && !row.is_blank())
        {
            if let Some((_, members)) = lists.get_mut(&row.list).filter(|_| !present.contains(key)) {
                members.push(Member { before: Some(row), after: None, touch: None });
            }
        }
        let verdicts =
            lists.into_values().flat_map(|(ids, members)| ids.into_iter().zip(list::judge(&members, follows_action)));
        verdicts.filter_map(|(id, recycled)| recycled.then_some(id)).collect()
    }

    fn remember(&mut self, tree: &Tree, rows: Vec<Option<Row>>, recycled: &[bool]) {
        self.missing =
            std::mem::replace(&mut self.known, HashMap::with_capacity_and_hasher(rows.len() / 2, Default::default()));
        for (id, row) in tree.ids().zip(rows) {
            let Some(mut row) = row else { continue };
            let key = tree.node(id).key();
            let before = self.missing.remove(&key).filter(|_| !recycled[id.index()]);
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
