//! The page's lists and their rows, as the row finder sees them.

use std::ops::Range;

use tabwire_rows::{Finder, Sketch};
use tabwire_snapshot::{NodeId, Tree};

use super::{Passage, Scene};
use crate::paging;

/// How many nested rows around a node are looked at.
const MAX_NESTING: usize = 8;
/// A row with more texts than this is a section of the page, and no record.
const MAX_RECORD_TEXTS: usize = 40;
/// How far around and inside a list the element may be that is marked as partial.
const PARTIAL_REACH: usize = 4;
/// A pager is looked for only beside so many of the chief lists, and not beside a longer list than one page has.
const MAX_PAGED_LISTS: usize = 3;
const MIN_PAGED_PROMINENCE: f32 = 0.55;
const MAX_PAGE_ROWS: usize = 200;

pub(crate) struct List {
    pub range: Range<usize>,
    pub rows: usize,
    pub is_table: bool,
    /// From 0 to 1, which the page's main list has.
    pub prominence: f32,
    pub drawn: Drawn,
}

/// Which of its rows a list draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Drawn {
    All,
    /// Only the first ones, until it is scrolled.
    Start,
    /// Only those that it has been scrolled to.
    Middle,
    /// Only those of one page of several.
    Page,
}

/// A row, by its list and its place there from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct RowId {
    pub list: usize,
    pub index: usize,
}

/// One of the elements that make up a row.
pub(crate) struct RowPart {
    pub row: RowId,
    pub range: Range<usize>,
    outer: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Lists {
    pub all: Vec<List>,
    /// By where they start, outer ones first.
    parts: Vec<RowPart>,
    /// For each node, the innermost part around it.
    innermost: Vec<Option<u32>>,
}

impl Scene {
    fn is_record(&self, part: &RowPart) -> bool {
        self.passages_in(part.range.clone()).len() <= MAX_RECORD_TEXTS
    }

    /// The records that a node is in, from the inside out.
    pub(crate) fn records_around(&self, at: usize) -> impl Iterator<Item = RowId> + Clone {
        self.lists.around(at).take_while(|(part, _)| self.is_record(part)).map(|(part, _)| part.row)
    }

    /// The parts of a list's records in document order, each with the place of its row.
    pub(crate) fn records_of(&self, list: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
        let parts = self.lists.parts.iter().filter(move |part| part.row.list == list && self.is_record(part));
        parts.map(|part| (part.range.clone(), part.row.index))
    }

    /// The outermost record around a node that lies inside a scope.
    pub(super) fn record_within(&self, at: usize, scope: &Range<usize>) -> Option<RowId> {
        let rows = self.lists.around(at).map(|(part, _)| part);
        let inside = rows
            .take_while(|part| scope.start <= part.range.start && part.range.end <= scope.end && self.is_record(part));
        inside.last().map(|part| part.row)
    }
}

impl Lists {
    pub(super) fn new(tree: &Tree, scene: &Scene, finder: &Finder<'_>, sketches: &[Sketch]) -> Self {
        let best = sketches.first().map_or(1.0, |it| it.score.max(1.0));
        let mut lists = Self::default();
        for (list, sketch) in sketches.iter().enumerate() {
            let (range, prominence) = (scene.span(sketch.id.index()), (sketch.score / best).cbrt() as f32);
            let rows = records(scene, sketch);
            let may_be_paged =
                list < MAX_PAGED_LISTS && prominence >= MIN_PAGED_PROMINENCE && rows.len() <= MAX_PAGE_ROWS;
            let drawn = match drawn(tree, scene, sketch) {
                Drawn::All if may_be_paged && paging::rest(finder, sketch.id).is_some() => Drawn::Page,
                drawn => drawn,
            };
            lists.all.push(List { range, rows: rows.len(), is_table: sketch.is_table, prominence, drawn });
            for (index, elements) in rows.iter().enumerate() {
                let part = |range| RowPart { row: RowId { list, index }, range, outer: None };
                lists.parts.extend(elements.iter().map(|id| part(scene.span(id.index()))));
            }
        }
        lists.parts.sort_by_key(|part| part.range.start);
        let (mut open, mut next): (Vec<(usize, usize)>, usize) = (Vec::new(), 0);
        for at in 0..scene.nodes.len() {
            while open.pop_if(|(_, end)| *end <= at).is_some() {}
            while let Some(part) = lists.parts.get_mut(next).filter(|part| part.range.start == at) {
                part.outer = open.last().map(|(outer, _)| *outer);
                open.push((next, part.range.end));
                next += 1;
            }
            lists.innermost.push(open.last().map(|(part, _)| *part as u32));
        }
        lists
    }

    /// The rows that a node is in, from the inside out, each with its list.
    pub(crate) fn around(&self, at: usize) -> impl Iterator<Item = (&RowPart, &List)> + Clone {
        let first = self.innermost.get(at).copied().flatten().and_then(|part| self.parts.get(part as usize));
        let parts = std::iter::successors(first, |part| self.parts.get(part.outer?)).take(MAX_NESTING);
        parts.filter_map(|part| Some((part, self.all.get(part.row.list)?)))
    }

    /// The row of a table that a node is in.
    pub(crate) fn table_row(&self, at: usize) -> Option<(&RowPart, &List)> {
        self.around(at).find(|(_, list)| list.is_table)
    }
}

/// The rows that are records. A grid may start with a row that holds only a filter for each column.
fn records<'a>(scene: &Scene, sketch: &'a Sketch) -> &'a [Vec<NodeId>] {
    let texts = |row: &'a Vec<NodeId>| row.iter().flat_map(|id| scene.passages_in(scene.span(id.index())));
    let is_filter = |it: &Passage| it.control.is_some() && it.text.to_lowercase().contains("filter");
    match sketch.rows.split_first() {
        Some((first, rest)) if sketch.is_table && texts(first).count() > 1 && texts(first).all(is_filter) => rest,
        _ => &sketch.rows,
    }
}

/// A list that draws only the rows near its window keeps blank space for those above them.
fn drawn(tree: &Tree, scene: &Scene, sketch: &Sketch) -> Drawn {
    let Some(first) = sketch.rows.first().and_then(|row| row.first()) else { return Drawn::All };
    let around = [*first, sketch.id].into_iter().flat_map(|id| tree.ancestors(id).take(PARTIAL_REACH));
    let Some(pane) = around.map(|id| tree.node(id)).find(|it| it.states().partial) else { return Drawn::All };
    let top = |boxes: &mut dyn Iterator<Item = f64>| boxes.fold(f64::INFINITY, f64::min);
    let space = top(&mut pane.descendants().filter_map(|it| Some(it.bounds()?.y)));
    let text = top(&mut scene.passages_in(scene.span(pane.id().index())).iter().filter_map(|it| Some(it.bounds?.y)));
    let row_height = tree.node(*first).bounds().map_or(0.0, |it| it.height);
    if text - space > row_height { Drawn::Middle } else { Drawn::Start }
}
