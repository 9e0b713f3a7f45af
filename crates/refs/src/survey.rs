//! What is known of each node of a tab's last tree. For an updated tree, only what has changed is worked out again.

use tabwire_snapshot::{Carried, Edition, NodeId, NodeKey, Role, Tree};

use crate::likelihood::{RowLikelihood, Shape, rate_children, shape_of};

/// Each vector is by node index.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub edition: Option<Edition>,
    pub keys: Vec<NodeKey>,
    pub shapes: Vec<Shape>,
    pub likelihoods: Vec<RowLikelihood>,
    /// Whether there is a piece of text in the node. It is filled in as the texts are read.
    pub has_text: Vec<bool>,
    /// The nodes whose rows are as they were, and are not read again.
    pub is_kept: Vec<bool>,
    /// The other nodes, in document order.
    pub redone: Vec<NodeId>,
    /// The runs that the kept nodes are in.
    pub runs: Vec<Carried>,
    /// The elements with the role `main`.
    mains: Vec<NodeId>,
}

impl Survey {
    /// Surveys the next tree. The nodes in `touched` are redone even if they have not changed.
    pub(crate) fn next(
        &self,
        tree: &Tree,
        touched: impl Iterator<Item = NodeKey>,
        earlier: impl Fn(NodeKey) -> RowLikelihood,
    ) -> Self {
        let runs = self.edition.map_or(&[][..], |edition| tree.carried_from(edition));
        let mains = self.mains_in(tree, runs);
        let main = only(&mains);
        let has_same_main = main.map(|id| tree.node(id).key()) == only(&self.mains).map(|id| self.keys[id.index()]);
        let touched = Touched::new(touched);
        let partly = self.with_runs(tree, if has_same_main { runs } else { &[] }, main, &touched, &earlier);
        let survey = if partly.fits(tree, self) { partly } else { self.with_runs(tree, &[], main, &touched, &earlier) };
        Self { mains, ..survey }
    }

    fn mains_in(&self, tree: &Tree, runs: &[Carried]) -> Vec<NodeId> {
        let carried = runs.iter().flat_map(|run| {
            let from = self.mains.partition_point(|id| id.index() < run.before);
            self.mains[from..].iter().take_while(|id| id.index() < run.earlier().end).map(|id| run.follow(*id))
        });
        let others = tree.ids_outside(runs).filter(|id| tree.node(*id).role() == Role::Main);
        let mut mains: Vec<_> = carried.chain(others).collect();
        mains.sort_unstable();
        mains
    }

    fn with_runs(
        &self,
        tree: &Tree,
        runs: &[Carried],
        main: Option<NodeId>,
        touched: &Touched,
        earlier: impl Fn(NodeKey) -> RowLikelihood,
    ) -> Self {
        let count = tree.node_count();
        let mut next = Self {
            edition: Some(tree.edition()),
            keys: carry(&self.keys, runs, count, |key, _| key),
            shapes: carry(&self.shapes, runs, count, Shape::carried),
            likelihoods: carry(&self.likelihoods, runs, count, |likelihood, _| likelihood),
            has_text: carry(&self.has_text, runs, count, |has_text, _| has_text),
            is_kept: vec![false; count],
            runs: runs.to_vec(),
            ..Self::default()
        };
        runs.iter().for_each(|run| next.is_kept[run.now.clone()].fill(true));
        for id in tree.ids().filter(|id| !runs.is_empty() && touched.contains(next.keys[id.index()])) {
            for id in std::iter::once(id).chain(tree.ancestors(id)) {
                if !std::mem::take(&mut next.is_kept[id.index()]) {
                    break;
                }
            }
        }
        next.redone = tree.ids().filter(|id| !next.is_kept[id.index()]).collect();
        for node in next.redone.iter().rev().map(|id| tree.node(*id)) {
            (next.keys[node.id().index()], next.shapes[node.id().index()]) = (node.key(), shape_of(node, &next.shapes));
        }
        rate_children(tree, &next.redone, main, &next.shapes, &mut next.likelihoods, earlier);
        next
    }

    /// Whether a node counts as a level of records for the texts inside it.
    pub(crate) fn nests(&self, index: usize) -> bool {
        self.likelihoods[index] >= RowLikelihood::Record && self.shapes[index].controls > 0
    }

    /// Whether the kept rows can stay: none has another likelihood, and each is as deep among records as it was.
    fn fits(&self, tree: &Tree, last: &Self) -> bool {
        if self.runs.is_empty() {
            return true;
        }
        let is_rated_alike = |run: &Carried| self.likelihoods[run.now.clone()] == last.likelihoods[run.earlier()];
        let nested: foldhash::HashSet<_> =
            last.redone_indexes(&self.runs).filter(|at| last.nests(*at)).map(|at| last.keys[at]).collect();
        let holds_a_run = |id: NodeId| {
            let next = self.runs.get(self.runs.partition_point(|run| run.now.start <= id.index()));
            next.is_some_and(|run| run.now.start <= id.index() + tree.descendants(id).len())
        };
        let mut holders = tree.ids_outside(&self.runs).filter(|id| holds_a_run(*id));
        self.runs.iter().all(is_rated_alike)
            && holders.all(|id| self.nests(id.index()) == nested.contains(&self.keys[id.index()]))
    }

    /// The indexes of this survey's nodes that are in none of the runs that the next tree has carried from it.
    pub(crate) fn redone_indexes(&self, runs: &[Carried]) -> impl Iterator<Item = usize> + use<> {
        let mut is_carried = vec![false; self.keys.len()];
        runs.iter().for_each(|run| is_carried[run.earlier()].fill(true));
        is_carried.into_iter().enumerate().filter_map(|(index, is_carried)| (!is_carried).then_some(index))
    }
}

fn only(ids: &[NodeId]) -> Option<NodeId> {
    if let [only] = ids { Some(*only) } else { None }
}

/// A table for the next tree, with the entries of the carried nodes and the default for the others.
pub(crate) fn carry<T: Copy + Default>(
    last: &[T],
    runs: &[Carried],
    count: usize,
    follow: impl Fn(T, &Carried) -> T,
) -> Vec<T> {
    let mut next = Vec::with_capacity(count);
    for run in runs {
        next.resize(run.now.start, T::default());
        next.extend(last[run.earlier()].iter().map(|entry| follow(*entry, run)));
    }
    next.resize(count, T::default());
    next
}

/// A few keys, for which every node of a page is tested. Most nodes are ruled out without a hash.
struct Touched {
    keys: foldhash::HashSet<NodeKey>,
    last_bytes: [bool; 256],
}

impl Touched {
    fn new(keys: impl Iterator<Item = NodeKey>) -> Self {
        let mut touched = Self { keys: keys.collect(), last_bytes: [false; 256] };
        touched.keys.iter().for_each(|key| touched.last_bytes[usize::from(key.node as u8)] = true);
        touched
    }

    fn contains(&self, key: NodeKey) -> bool {
        self.last_bytes[usize::from(key.node as u8)] && self.keys.contains(&key)
    }
}
