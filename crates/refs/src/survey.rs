//! What is known of each node of a tab's last tree. For an updated tree, only what has changed is worked out again.

use tabwire_snapshot::{Carried, Edition, NodeId, NodeKey, Tree};

use crate::likelihood::{RowLikelihood, Shape, only_main, rate_children, shape_of};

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
    main: Option<NodeKey>,
}

impl Survey {
    /// Surveys the next tree. The nodes in `touched` are redone even if they have not changed.
    pub(crate) fn next(
        &self,
        tree: &Tree,
        touched: impl Iterator<Item = NodeKey>,
        earlier: impl Fn(NodeKey) -> RowLikelihood,
    ) -> Self {
        let main = only_main(tree).map(|id| tree.node(id).key());
        let runs = self.edition.filter(|_| main == self.main).map_or(&[][..], |edition| tree.carried_from(edition));
        let touched: foldhash::HashSet<_> = touched.collect();
        let partly = self.with_runs(tree, runs, &touched, &earlier);
        let survey = if partly.fits(tree, self) { partly } else { self.with_runs(tree, &[], &touched, &earlier) };
        Self { main, ..survey }
    }

    fn with_runs(
        &self,
        tree: &Tree,
        runs: &[Carried],
        touched: &foldhash::HashSet<NodeKey>,
        earlier: impl Fn(NodeKey) -> RowLikelihood,
    ) -> Self {
        let count = tree.node_count();
        let mut next = Self {
            edition: Some(tree.edition()),
            keys: vec![NodeKey::default(); count],
            shapes: vec![Shape::default(); count],
            likelihoods: vec![RowLikelihood::Alone; count],
            has_text: vec![false; count],
            is_kept: vec![false; count],
            runs: runs.to_vec(),
            ..Self::default()
        };
        for run in runs {
            next.keys[run.now.clone()].copy_from_slice(&self.keys[run.earlier()]);
            next.likelihoods[run.now.clone()].copy_from_slice(&self.likelihoods[run.earlier()]);
            next.has_text[run.now.clone()].copy_from_slice(&self.has_text[run.earlier()]);
            next.is_kept[run.now.clone()].fill(true);
            for (shape, old) in next.shapes[run.now.clone()].iter_mut().zip(&self.shapes[run.earlier()]) {
                *shape = old.carried(run);
            }
        }
        for id in tree.ids().filter(|id| !runs.is_empty() && touched.contains(&next.keys[id.index()])) {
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
        rate_children(tree, &next.redone, &next.shapes, &mut next.likelihoods, earlier);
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
