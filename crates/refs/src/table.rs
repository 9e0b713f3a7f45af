//! Gives refs out and retires them.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use foldhash::{HashMap, HashSet};
use tabwire_snapshot::{DocumentId, Node, NodeId, NodeKey, Tree};

use crate::outline::hash_of;
use crate::rows::Rows;
use crate::survey::carry;
use crate::{Binding, Ref, RefError, StaleReason, TabKey};

/// How many stale refs keep their reason. Older ones are still stale.
const REASONS_KEPT: usize = 50_000;
/// How many refs all tabs may have together.
const MAX_LIVE: usize = 1_000_000;

/// All the refs of one session. Its memory use depends on the open pages, not on the length of the session.
#[derive(Debug)]
pub struct RefTable {
    tabs: HashMap<TabKey, Tab>,
    ledger: Ledger,
    captures: u64,
    max_live: usize,
}

impl Default for RefTable {
    fn default() -> Self {
        Self { tabs: HashMap::default(), ledger: Ledger::default(), captures: 0, max_live: MAX_LIVE }
    }
}

/// The refs of one tree's nodes.
#[derive(Clone, Debug, Default)]
pub struct Assigned {
    /// The number of each node's ref, by node index.
    refs: Vec<Option<NonZeroU64>>,
    has_recycled: bool,
}

impl Assigned {
    /// The ref of an operable node, or of any other node that already had one.
    pub fn get(&self, id: NodeId) -> Option<Ref> {
        self.refs.get(id.index())?.map(|number| number.get().into())
    }

    /// Whether every node that the tree has [carried](Tree::carried_from) from the last one has kept its ref.
    pub fn keeps_carried_refs(&self) -> bool {
        !self.has_recycled
    }

    fn set(&mut self, id: NodeId, reference: Option<Ref>) {
        self.refs
            .get_mut(id.index())
            .into_iter()
            .for_each(|slot| *slot = reference.and_then(|it| NonZeroU64::new(it.number())));
    }
}

#[derive(Debug, Default)]
struct Tab {
    entries: HashMap<NodeKey, Entry>,
    /// Each known document, with the frame element that holds it.
    documents: HashMap<DocumentId, Option<NodeKey>>,
    rows: Rows,
    /// The refs of the last tree, with those that were issued since.
    assigned: Assigned,
    /// The number of its latest capture, among those of all tabs.
    captured: u64,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    reference: Ref,
    href: Option<u64>,
}

#[derive(Debug, Default)]
struct Ledger {
    issued: u64,
    live: HashMap<Ref, Binding>,
    reasons: BTreeMap<Ref, StaleReason>,
}

impl RefTable {
    /// Takes in a full capture of a tab: retires the refs that no longer mean what they meant, and gives one to every
    /// operable node without.
    ///
    /// `acted_on` are the nodes that actions have touched since the last capture. Their rows may change, now or in a
    /// later capture, without going stale, unless the change shows that the list itself has moved.
    ///
    /// Past a million refs in all, the other tabs lose theirs, the one captured longest ago first.
    pub fn observe(&mut self, tab: TabKey, tree: &Tree, acted_on: &[NodeKey]) -> Assigned {
        let (state, ledger) = (self.tabs.entry(tab).or_default(), &mut self.ledger);
        self.captures += 1;
        state.captured = self.captures;
        let recycled = state.rows.find_recycled(tree, acted_on, |key| state.entries.contains_key(&key));
        let silent = state.track_documents(tree, &recycled);
        state.rows.keep_only(&silent);

        let survey = &state.rows.survey;
        let refs = carry(&state.assigned.refs, &survey.runs, tree.node_count(), |number, _| number);
        let mut assigned = Assigned { refs, has_recycled: recycled.contains(&true) };
        let is_redone = |id: &NodeId| recycled[id.index()] || !survey.is_kept[id.index()];
        let redone: Vec<_> =
            tree.ids().filter(is_redone).map(|id| tree.node(id)).filter(|node| node.is_element()).collect();
        let mut old = if survey.runs.is_empty() {
            std::mem::take(&mut state.entries)
        } else {
            let keys = state.rows.uncarried.iter().copied().chain(redone.iter().map(|node| node.key()));
            keys.filter_map(|key| state.entries.remove_entry(&key)).collect()
        };
        // If a malformed capture repeats a key, a ref shown on a later element would act on the first.
        let mut seen = HashSet::with_capacity_and_hasher(redone.len(), Default::default());
        for node in redone.into_iter().filter(|node| seen.insert(node.key())) {
            assigned.set(node.id(), None);
            if let Some(entry) = old.remove(&node.key()) {
                if entry.href != href_of(node) {
                    ledger.retire(entry.reference, StaleReason::HrefChanged);
                } else if recycled[node.id().index()] {
                    ledger.retire(entry.reference, StaleReason::AnotherRecord);
                } else {
                    state.entries.insert(node.key(), entry);
                    assigned.set(node.id(), Some(entry.reference));
                    continue;
                }
            }
            if node.is_operable() {
                assigned.set(node.id(), Some(state.reference(tab, node, ledger)));
            }
        }
        for (key, entry) in old {
            if !state.documents.contains_key(&key.document) {
                ledger.retire(entry.reference, StaleReason::DocumentGone);
            } else if silent.contains(&key.document) || tree.find(key).is_some() {
                state.entries.insert(key, entry);
            } else {
                ledger.retire(entry.reference, StaleReason::Detached);
            }
        }
        state.assigned = assigned.clone();
        self.make_room_for(tab);
        assigned
    }

    /// Like [`observe`](Self::observe), for a tab whose tree is the one last observed and has not been acted on.
    pub fn observe_unchanged(&mut self, tab: TabKey) {
        self.captures += 1;
        if let Some(state) = self.tabs.get_mut(&tab) {
            state.captured = self.captures;
            state.rows.note_no_action();
        }
    }

    fn make_room_for(&mut self, tab: TabKey) {
        while self.ledger.live.len() > self.max_live {
            let others = self.tabs.iter().filter(|(other, _)| **other != tab);
            let Some((&oldest, _)) = others.min_by_key(|(_, state)| state.captured) else { return };
            self.forget(oldest, StaleReason::Evicted);
        }
    }

    /// Whether the table still has a tab's page. If not, the refs of its last capture are stale.
    pub fn holds(&self, tab: TabKey) -> bool {
        self.tabs.contains_key(&tab)
    }

    /// The ref of any element of the tree last observed for `tab`, operable or not. The same rules hold for it.
    pub fn issue(&mut self, tab: TabKey, tree: &Tree, id: NodeId) -> Ref {
        let state = self.tabs.entry(tab).or_default();
        let reference = state.reference(tab, tree.node(id), &mut self.ledger);
        if state.rows.survey.edition == Some(tree.edition()) {
            state.assigned.set(id, Some(reference));
        }
        reference
    }

    /// What a ref named at the last capture of its tab.
    pub fn lookup(&self, reference: Ref) -> Result<Binding, RefError> {
        if let Some(binding) = self.ledger.live.get(&reference) {
            return Ok(*binding);
        }
        if !(1..=self.ledger.issued).contains(&reference.number()) {
            return Err(RefError::Unknown);
        }
        Err(RefError::Stale { reason: self.ledger.reasons.get(&reference).copied().unwrap_or(StaleReason::Forgotten) })
    }

    /// Says that a tab has another top document. The next capture would show that too, but this frees the old page first.
    pub fn leave_page(&mut self, tab: TabKey) {
        self.forget(tab, StaleReason::DocumentGone);
    }

    /// Retires every ref of a tab and forgets its page.
    pub fn close_tab(&mut self, tab: TabKey) {
        self.forget(tab, StaleReason::TabClosed);
    }

    fn forget(&mut self, tab: TabKey, reason: StaleReason) {
        for entry in self.tabs.remove(&tab).into_iter().flat_map(|state| state.entries.into_values()) {
            self.ledger.retire(entry.reference, reason);
        }
    }
}

impl Tab {
    fn reference(&mut self, tab: TabKey, node: Node<'_>, ledger: &mut Ledger) -> Ref {
        let key = node.key();
        let entry = || Entry { reference: ledger.issue(Binding { tab, key }), href: href_of(node) };
        self.entries.entry(key).or_insert_with(entry).reference
    }

    /// Notes the tree's documents, and returns those that it lacks only because their frame did not answer.
    fn track_documents(&mut self, tree: &Tree, recycled: &[bool]) -> HashSet<DocumentId> {
        let documents = tree.documents().iter().map(|document| tree.node(document.node()));
        let host = |node: Node<'_>| tree.parent(node.id()).map(|frame| tree.node(frame).key());
        let mut known: HashMap<_, _> = documents.map(|node| (node.key().document, host(node))).collect();
        let is_empty_frame =
            |id: NodeId| !recycled[id.index()] && !tree.children(id).any(|child| tree.node(child).is_document());

        let mut silent = HashSet::default();
        // Repeat until nothing is added, once for each level of frames nested in a frame that did not answer.
        loop {
            let found = silent.len();
            for (&document, &frame) in &self.documents {
                let waits =
                    |frame: NodeKey| silent.contains(&frame.document) || tree.find(frame).is_some_and(is_empty_frame);
                if !known.contains_key(&document) && frame.is_some_and(waits) {
                    known.insert(document, frame);
                    silent.insert(document);
                }
            }
            if silent.len() == found {
                self.documents = known;
                return silent;
            }
        }
    }
}

impl Ledger {
    fn issue(&mut self, binding: Binding) -> Ref {
        self.issued += 1;
        self.live.insert(self.issued.into(), binding);
        self.issued.into()
    }

    fn retire(&mut self, reference: Ref, reason: StaleReason) {
        self.live.remove(&reference);
        self.reasons.insert(reference, reason);
        if self.reasons.len() > REASONS_KEPT {
            self.reasons.pop_first();
        }
    }
}

fn href_of(node: Node<'_>) -> Option<u64> {
    node.href().map(hash_of)
}

#[cfg(test)]
mod tests {
    use tabwire_snapshot::TreeBuilder;

    use super::*;

    #[test]
    fn elements_with_one_key_do_not_share_a_ref() {
        let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/");
        page.open(1, "button", &[]).close().open(1, "a", &[("href", "/other")]).close();
        let (tree, mut table) = (page.finish(), RefTable::default());
        for _ in 0..2 {
            let assigned = table.observe(TabKey(1), &tree, &[]);
            let refs: Vec<_> = tree.children(tree.root()).map(|id| assigned.get(id)).collect();
            assert_eq!(refs, [Some(1.into()), None]);
        }
    }

    #[test]
    fn a_full_table_evicts_the_tab_captured_longest_ago_and_reuses_no_ref() {
        let mut table = RefTable { max_live: 4, ..RefTable::default() };
        let capture = |table: &mut RefTable, tab: u64, buttons: i64| {
            let mut page = TreeBuilder::new(DocumentId(tab), "https://example.test/");
            (1..=buttons).for_each(|node| _ = page.open(node, "button", &[]).close());
            table.observe(TabKey(tab), &page.finish(), &[]);
            (1..=table.ledger.issued).filter(|number| table.lookup((*number).into()).is_ok()).collect::<Vec<_>>()
        };
        capture(&mut table, 1, 2);
        capture(&mut table, 2, 2);
        assert_eq!(capture(&mut table, 1, 2), [1, 2, 3, 4]);
        assert_eq!(capture(&mut table, 3, 1), [1, 2, 5]);
        assert!(table.holds(TabKey(1)) && !table.holds(TabKey(2)));
        assert_eq!(capture(&mut table, 2, 2), [5, 6, 7]);
        assert_eq!(table.lookup(3.into()), Err(RefError::Stale { reason: StaleReason::Evicted }));
        // A page never loses the refs that it has just been given.
        assert_eq!(capture(&mut table, 2, 5), [6, 7, 8, 9, 10]);
    }

    #[test]
    fn a_long_session_keeps_only_the_open_page() {
        let mut table = RefTable::default();
        for document in 0..60 {
            let mut page = TreeBuilder::new(DocumentId(document), "https://example.test/");
            (1..=1000).for_each(|node| _ = page.open(node, "button", &[]).close());
            table.observe(TabKey(1), &page.finish(), &[]);
        }
        let tab = &table.tabs[&TabKey(1)];
        assert_eq!((tab.entries.len(), tab.documents.len(), tab.rows.len()), (1000, 1, 1001));
        assert_eq!((table.ledger.live.len(), table.ledger.reasons.len()), (1000, REASONS_KEPT));
        assert_eq!(table.lookup(1.into()), Err(RefError::Stale { reason: StaleReason::Forgotten }));
        assert_eq!(table.lookup(59_000.into()), Err(RefError::Stale { reason: StaleReason::DocumentGone }));
    }
}
