//! Finds the lists of a page.

use std::cell::OnceCell;

use tabwire_snapshot::{Node, NodeId, Role, Tree};

use crate::cards::{self, Pattern};
use crate::census::{Census, hash_of, lasting_class};
use crate::list::{List, Row, Signature};
use crate::pager::{self, Pager};
use crate::sketch::{Sketch, in_reading_order};
use crate::table::{Table, is_table};
use crate::{fields, rank};

/// A list that scores less is a menu, or a few odd elements.
const MIN_SCORE: f64 = 4.0;
/// How far from a list the element may be that marks it as partial.
const PARTIAL_REACH: usize = 4;
const MAX_SAMPLED: usize = 12;
/// How many other lists are read in the search for one that has moved.
const MAX_REREAD: usize = 4;

/// A list whose cells have not been read.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub id: NodeId,
    pattern: Option<Pattern>,
    pub rows: usize,
    pub score: f64,
}

impl Candidate {
    pub(crate) fn is_table(&self) -> bool {
        self.pattern.is_none()
    }
}

/// Finds the lists in one tree, in any of its frames. It takes time in proportion to the size of the tree.
pub struct Finder<'a> {
    census: Census<'a>,
    candidates: OnceCell<Vec<Candidate>>,
    paths: Vec<u64>,
}

impl<'a> Finder<'a> {
    /// Measures the tree.
    pub fn new(tree: &'a Tree) -> Self {
        let mut paths = vec![0; tree.node_count()];
        for node in tree.ids().map(|id| tree.node(id)).filter(|node| !node.is_text()) {
            let outer = node.parent().map_or(0, |parent| paths[parent.id().index()]);
            // The classes of the body often name the page.
            let class = if matches!(node.tag(), "html" | "body") { "" } else { lasting_class(node) };
            paths[node.id().index()] = hash_of((outer, node.tag(), class));
        }
        Self { census: Census::of(tree), candidates: OnceCell::new(), paths }
    }

    /// The list that the page is about, if it has any besides its menus.
    pub fn main(&self) -> Option<List> {
        let best = self.candidates().first().filter(|best| best.score >= MIN_SCORE)?;
        Some(self.read(best.id, best.pattern))
    }

    /// The other lists that could have been the main one, best first, each with its number of rows.
    pub fn rivals(&self, list: &List) -> impl Iterator<Item = (NodeId, usize)> {
        let (tree, own) = (self.census.tree, list.id);
        let least = self.candidates().first().map_or(0.0, |best| best.score / 4.0).max(MIN_SCORE);
        // A short list that is built like this one is another section of the same content.
        let is_rival =
            move |other: &&Candidate| other.score >= least || self.paths[other.id.index()] == self.paths[own.index()];
        self.candidates()
            .iter()
            .filter(is_rival)
            .filter(move |other| !tree.contains(own, other.id) && !tree.contains(other.id, own))
            .map(|other| (other.id, other.rows))
    }

    /// The list that an element is, holds, or is a row or a part of.
    pub fn at(&self, id: NodeId) -> Option<List> {
        let (tree, node) = (self.census.tree, self.census.tree.node(id));
        let is_item =
            matches!(node.role(), Role::Row | Role::RowGroup | Role::ListItem | Role::Article) || node.role().is_cell();
        let inside = self.candidates().iter().find(|list| tree.contains(id, list.id));
        let around = self.candidates().iter().find(|list| list.id != id && tree.contains(list.id, id));
        // A card may hold a small list of its own, and a wrapper of a list may look like its siblings.
        let best = match (inside, around) {
            (Some(inside), Some(around))
                if inside.id != id && (is_item || self.is_row_of(around, node) && around.score > inside.score) =>
            {
                Some(around)
            }
            (Some(inside), _) => Some(inside),
            (None, _) => None,
        };
        if let Some(best) = best {
            return Some(self.read(best.id, best.pattern));
        }
        // A list without rows is no candidate.
        if is_table(node) || matches!(node.role(), Role::List | Role::Listbox | Role::Feed | Role::Tree) {
            return Some(self.read(id, None));
        }
        around.map(|list| self.read(list.id, list.pattern))
    }

    fn is_row_of(&self, list: &Candidate, node: Node<'a>) -> bool {
        let rows = list.pattern.map(|pattern| pattern.rows_in(&self.census, self.census.tree.node(list.id)));
        rows.is_none_or(|rows| rows.iter().flatten().any(|row| row.id() == node.id()))
    }

    /// The same list in a later capture, or on its next page.
    pub fn again(&self, known: &Signature) -> Option<List> {
        let tree = self.census.tree;
        let mut namesakes = tree.ids().filter(|id| self.paths[id.index()] == known.path);
        let places = [tree.find(known.key), namesakes.nth(known.namesakes)];
        let mut lists: Vec<_> = places.into_iter().flatten().take(1).map(|id| self.read(id, known.pattern)).collect();
        if lists.iter().all(|list| list.rows.is_empty()) {
            let others = self.candidates().iter().filter(|other| other.is_table() == known.pattern.is_none());
            let others = others.take(MAX_REREAD).map(|other| self.read(other.id, known.pattern));
            lists.extend(
                others.filter(|other| !other.rows.is_empty() && other.signature.columns == known.columns).take(1),
            );
        }
        lists.pop()
    }

    /// Every list of the page, menus and the lists inside rows too, best first.
    pub fn sketches(&self) -> impl Iterator<Item = Sketch> {
        self.candidates().iter().map(|list| {
            let (census, node) = (&self.census, self.census.tree.node(list.id));
            let (rows, headers) = match list.pattern {
                Some(pattern) => (pattern.rows_in(census, node), Vec::new()),
                None => {
                    let table = Table::of(census, node);
                    (table.row_nodes().map(|row| vec![row]).collect(), table.headed_cells(census))
                }
            };
            Sketch { id: list.id, rows: in_reading_order(rows), headers, is_table: list.is_table(), score: list.score }
        })
    }

    /// The controls that give the list's other rows.
    pub fn pager(&self, list: &List) -> Pager {
        pager::find(&self.census, list, self.candidates())
    }

    /// Every list, best first.
    fn candidates(&self) -> &[Candidate] {
        self.candidates.get_or_init(|| {
            let (census, tree) = (&self.census, self.census.tree);
            let weights = rank::place_weights(census);
            let (mut found, mut table_end) = (Vec::new(), 0);
            for node in
                tree.ids().map(|id| tree.node(id)).filter(|node| node.is_element() && census.content(*node).texts > 0)
            {
                let is_part_of_table =
                    node.id().index() < table_end && matches!(node.role(), Role::Row | Role::RowGroup | Role::Generic);
                let table = is_table(node).then(|| Table::of(census, node)).filter(Table::holds_data);
                let (pattern, rows, score) = if let Some(table) = table {
                    table_end = table_end.max(node.id().index() + tree.descendants(node.id()).len());
                    (None, table.row_nodes().count(), rank::table_score(census, table.row_nodes(), table.has_headers()))
                } else if let Some(pattern) = (!is_part_of_table).then(|| cards::pattern_in(census, node)).flatten() {
                    let cards = pattern.rows_in(census, node);
                    (Some(pattern), cards.len(), rank::cards_score(census, &cards))
                } else {
                    continue;
                };
                let unseen_rows = if self.is_partial(node) { 4.0 } else { 1.0 };
                found.push(Candidate {
                    id: node.id(),
                    pattern,
                    rows,
                    score: score * unseen_rows * weights[node.id().index()],
                });
            }
            found.sort_by(|a, b| b.score.total_cmp(&a.score));
            // Reading cells is the surest test, and too slow for more than the best few.
            for (place, list) in found.iter_mut().enumerate() {
                let Some(pattern) = list.pattern else { continue };
                let sample = || pattern.rows_in(census, tree.node(list.id));
                list.score *= if place < MAX_SAMPLED {
                    rank::regularity(census, &sample(), &pattern)
                } else {
                    rank::USUAL_REGULARITY
                };
            }
            found.sort_by(|a, b| b.score.total_cmp(&a.score));
            found
        })
    }

    fn is_partial(&self, list: Node<'_>) -> bool {
        let own_content = |outer: &Node<'_>| self.census.content(*outer).texts <= self.census.content(list).texts * 2;
        let wrappers = std::iter::successors(Some(list), |node| node.parent()).take(PARTIAL_REACH);
        wrappers.take_while(own_content).any(|node| node.states().partial)
    }

    fn read(&self, id: NodeId, pattern: Option<Pattern>) -> List {
        let (census, tree) = (&self.census, self.census.tree);
        let node = tree.node(id);
        let number = |node: Node<'_>, name| node.filled(name).and_then(|value| value.parse::<usize>().ok());
        let ((mut rows, has_blank_rows), stated_rows) = match pattern {
            None => {
                let table = Table::of(census, node);
                (table.read(census), table.stated_rows())
            }
            Some(pattern) => {
                let cards = pattern.all_rows_in(census, node);
                // In a tree these count within each level.
                let is_flat = node.role() != Role::Tree;
                let stated = cards.first().and_then(|card| number(*card.first()?, "aria-setsize")).filter(|_| is_flat);
                let row = |card: &Vec<Node<'a>>| {
                    let (first, cells) = (*card.first()?, fields::cells_of(census, card, &pattern));
                    (!cells.is_empty())
                        .then(|| Row::new(first, number(first, "aria-posinset").filter(|_| is_flat), cells))
                };
                ((cards.iter().filter_map(row).collect(), false), stated)
            }
        };
        let first_row = rows.first().and_then(|row| tree.find(row.key));
        let mut panes = first_row.into_iter().flat_map(|row| tree.ancestors(row)).take_while(|outer| *outer != id);
        let is_partial = self.is_partial(node) || panes.any(|pane| tree.node(pane).states().partial);
        sort(&mut rows, is_partial || first_row.is_some_and(|row| tree.node(row).is_out_of_flow()));
        let path = self.paths[id.index()];
        let signature = Signature {
            key: node.key(),
            path,
            namesakes: self.paths[..id.index()].iter().filter(|other| **other == path).count(),
            pattern,
            columns: hash_of(rows.first().map(|row| row.cells.iter().map(|cell| cell.column).collect::<Vec<_>>())),
        };
        List { id, rows, stated_rows, is_partial, has_blank_rows, signature }
    }
}

/// A list that places its rows itself reuses their elements in any order.
fn sort(rows: &mut [Row], places_rows: bool) {
    let mut indexes: Vec<_> = rows.iter().filter_map(|row| row.index).collect();
    indexes.sort_unstable();
    indexes.dedup();
    if indexes.len() == rows.len() {
        return rows.sort_by_key(|row| row.index);
    }
    rows.iter_mut().for_each(|row| row.index = None);
    if places_rows {
        rows.sort_by(|a, b| a.bounds.y.total_cmp(&b.bounds.y).then(a.bounds.x.total_cmp(&b.bounds.x)));
    }
}
