//! A list as one capture shows it.

use tabwire_snapshot::{Node, NodeId, NodeKey, Rect};

use crate::cards::Pattern;
use crate::cell::Cell;

/// A table, grid, list or set of cards.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct List {
    /// The element that holds the rows.
    pub id: NodeId,
    /// The rows that are drawn, in the order in which a person reads them.
    pub rows: Vec<Row>,
    /// How many rows its ARIA attributes say that it has.
    pub stated_rows: Option<usize>,
    /// It draws only the rows near its window.
    pub is_partial: bool,
    /// Some rows are drawn without content, and may be waiting for it.
    pub has_blank_rows: bool,
    /// What [`Finder::again`](crate::Finder::again) knows it by.
    pub signature: Signature,
}

/// One record.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// Its element. Of a row that is drawn in parts, it is the widest part.
    pub key: NodeKey,
    /// Its box in its document.
    pub bounds: Rect,
    /// Its place in the whole list, if an ARIA attribute states it.
    pub index: Option<usize>,
    /// Its values. A card has none for the parts that it lacks.
    pub cells: Vec<Cell>,
}

impl Row {
    pub(crate) fn new(node: Node<'_>, index: Option<usize>, cells: Vec<Cell>) -> Self {
        // An element with `display: contents` has no box of its own.
        let bounds = node.bounds().or_else(|| node.descendants().find_map(Node::bounds));
        Self { key: node.key(), bounds: bounds.unwrap_or_default(), index, cells }
    }

    /// Adds another part of the row, as a grid draws its pinned columns apart.
    pub(crate) fn join(&mut self, node: Node<'_>, cells: Vec<Cell>) {
        if cells.len() > self.cells.len() {
            self.key = node.key();
        }
        self.cells.extend(cells);
    }

    /// Adds the columns that the same row shows once it is scrolled sideways. Returns whether there were any.
    pub fn widen(&mut self, other: Row) -> bool {
        let known = self.cells.len();
        for cell in other.cells {
            match self.cells.iter_mut().take(known).find(|own| own.column == cell.column) {
                Some(own) if own.text.is_empty() || own.name.is_empty() => *own = cell,
                Some(_) => {}
                None => self.cells.push(cell),
            }
        }
        self.cells.len() > known
    }

    /// Whether both are drawn for the same place in the list, in two captures that were not scrolled up or down.
    pub fn is_in_place_of(&self, other: &Row) -> bool {
        self.index.zip(other.index).map_or((self.bounds.y - other.bounds.y).abs() < 2.0, |(own, other)| own == other)
    }

    pub(crate) fn text_in(&self, column: u64) -> Option<&String> {
        self.cells.iter().find(|cell| cell.column == column).map(|cell| &cell.text)
    }

    /// For each column that both have, whether they agree in it.
    fn agreement<'a>(&'a self, other: &'a Row) -> impl Iterator<Item = bool> + 'a {
        let agrees = |own: &Cell| Some(*other.text_in(own.column)? == own.text);
        self.cells.iter().filter_map(agrees)
    }

    /// Whether both show the same in all the columns that they share.
    pub fn shows_same(&self, other: &Row) -> bool {
        self.agreement(other).next().is_some() && self.agreement(other).all(|agrees| agrees)
    }
}

/// What tells a list from the others in a later capture, or on the next page.
#[derive(Clone, Debug)]
pub struct Signature {
    pub(crate) key: NodeKey,
    /// A digest of the tags and classes from the top of the page down to the list.
    pub(crate) path: u64,
    /// How many elements with that path come before it.
    pub(crate) namesakes: usize,
    /// `None` for a table.
    pub(crate) pattern: Option<Pattern>,
    /// A digest of the first row's columns.
    pub(crate) columns: u64,
}
