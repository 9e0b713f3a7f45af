//! The lists of a page, as the row finder sees them, in terms of lines.

use std::{
    cell::RefCell,
    collections::HashMap,
    ops::{Range, RangeInclusive},
};

use tabwire_rows::Finder;
use tabwire_snapshot::{NodeId, Tree};

use super::{
    lexicon,
    lines::Line,
    series::Origin,
    tables::{Place, cells, lines_in},
};
use crate::paging::{self, Rest};

const MAX_LISTS: usize = 300;
/// How many lists around a line are remembered.
const MAX_NESTING: usize = 4;
/// How many lines above a table its headers are looked for.
const HEADER_REACH: usize = 80;
/// A lesser list is a menu or a part of a row, and the pager beside it is another's.
const MIN_PAGED_STANDING: f32 = 0.4;

#[derive(Clone)]
pub(super) struct Row {
    pub node: NodeId,
    /// A grid may draw a row in parts that are far from each other in the document.
    pub parts: Vec<Range<usize>>,
}

impl Row {
    pub(super) fn lines(&self) -> impl Iterator<Item = usize> + '_ {
        self.parts.iter().cloned().flatten()
    }

    pub(super) fn size(&self) -> usize {
        self.parts.iter().map(Range::len).sum()
    }
}

pub(super) struct List {
    pub id: NodeId,
    pub rows: Vec<Row>,
    /// The first line of its rows.
    pub start: usize,
    /// How likely it is the page's main list, from 0 to 1.
    pub standing: f32,
    pub is_table: bool,
    pub origin: Origin,
}

impl List {
    /// From its first line to its last.
    pub(super) fn extent(&self) -> RangeInclusive<usize> {
        self.start..=self.rows.last().and_then(|row| row.lines().next()).unwrap_or(self.start)
    }
}

pub(super) struct Records<'a> {
    finder: Finder<'a>,
    /// The rest of each list that has been asked about.
    rests: RefCell<HashMap<NodeId, Option<Rest>>>,
    pub lists: Vec<List>,
    /// For each line, the indexes of the lists that it is in, each with that of its row.
    homes: Vec<Vec<(usize, usize)>>,
}

impl<'a> Records<'a> {
    /// Also gives a column to each place whose header only the row finder sees, as in a grid that draws them apart.
    pub(super) fn new(tree: &'a Tree, lines: &[Line], places: &mut [Place]) -> Self {
        let finder = Finder::new(tree);
        let sketches: Vec<_> = finder.sketches().take(MAX_LISTS).collect();
        let mut records =
            Self { finder, rests: RefCell::default(), lists: Vec::new(), homes: vec![Vec::new(); lines.len()] };
        let mut best = None;
        for sketch in sketches {
            let row = |nodes: &Vec<NodeId>| {
                let parts = nodes.iter().map(|id| lines_in(tree, lines, *id)).filter(|it| !it.is_empty()).collect();
                Some(Row { node: *nodes.first()?, parts }).filter(|row| row.size() > 0)
            };
            let mut rows: Vec<Row> = sketch.rows.iter().filter_map(row).collect();
            if sketch.headers.is_empty() && rows.iter().all(|row| tree.node(row.node).tag() == "tr") {
                rows = paired(tree, rows);
            }
            // A table without headers may have them in its first row of plain cells.
            rows.retain(|row| !sketch.is_table || !row.lines().all(|at| places[at].is_header));
            // A table's total is none of its records, and would win any comparison.
            let is_total = |row: &mut Row| {
                let label = row.lines().next().map(|at| &lines[at].words[..]).unwrap_or_default();
                sketch.is_table && label.len() <= 2 && label.iter().any(|it| lexicon::SUMMARY.has(it.stem))
            };
            while rows.pop_if(is_total).is_some() {}
            let Some(start) = rows.iter().filter_map(|row| row.lines().next()).min() else { continue };
            for (index, row) in rows.iter().enumerate() {
                for at in row.lines() {
                    if records.homes[at].len() < MAX_NESTING {
                        records.homes[at].push((records.lists.len(), index));
                    }
                }
            }
            let above: HashMap<&str, usize> =
                (start.saturating_sub(HEADER_REACH)..start).map(|at| (lines[at].text.as_str(), at)).collect();
            for (cell, header) in &sketch.headers {
                let Some(header) = above.get(header.as_str()).copied() else { continue };
                places[header].is_header = true;
                for at in lines_in(tree, lines, *cell) {
                    places[at].column = header..header + 1;
                }
            }
            let standing = (sketch.score / best.get_or_insert(sketch.score).max(1e-6)).sqrt() as f32;
            let standing = if standing.is_finite() { standing } else { 0.0 };
            records.lists.push(List {
                id: sketch.id,
                rows,
                start,
                standing,
                is_table: sketch.is_table,
                origin: Origin::RowFinder,
            });
        }
        records
    }

    /// `None` if all the rows of the list are drawn.
    pub(super) fn rest(&self, list: &List) -> Option<Rest> {
        let find_out = || (list.standing >= MIN_PAGED_STANDING).then(|| paging::rest(&self.finder, list.id))?;
        *self.rests.borrow_mut().entry(list.id).or_insert_with(find_out)
    }

    /// The lists that a line is in, the likeliest main list first, each with the line's row.
    pub(super) fn around(&self, line: usize) -> impl Iterator<Item = (&List, &Row)> {
        self.homes[line].iter().map(|(list, row)| (&self.lists[*list], &self.lists[*list].rows[*row]))
    }

    /// The lists that both lines are in, each with the row of either.
    pub(super) fn shared(&self, a: usize, b: usize) -> impl Iterator<Item = (&List, &Row, &Row)> {
        self.around(a).filter_map(move |(list, ours)| {
            self.around(b).find(|(other, _)| other.id == list.id).map(|(_, theirs)| (list, ours, theirs))
        })
    }
}

/// A table whose rows take turns in their number of cells has a record in each two of them.
fn paired(tree: &Tree, rows: Vec<Row>) -> Vec<Row> {
    let widths: Vec<usize> = rows.iter().map(|row| cells(tree, row.node).len()).collect();
    let (pairs, _) = widths.as_chunks::<2>();
    if pairs.len() < 3 || pairs.iter().any(|pair| *pair != pairs[0] || pair[0] == pair[1]) {
        return rows;
    }
    let join = |[first, second]: &[Row; 2]| Row { node: first.node, parts: [&first.parts[..], &second.parts].concat() };
    rows.as_chunks().0.iter().map(join).collect()
}
