//! The lists that the row finder leaves out: any run of like siblings, and the part of a list under one heading.

use std::collections::BTreeMap;

use foldhash::HashSet;
use tabwire_snapshot::NodeId;

use super::{
    markup,
    reading::Reading,
    records::{List, Row},
};

const MAX_SERIES: usize = 1_000;

/// How a list was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    RowFinder,
    Siblings,
    Section,
}

pub(super) fn series(reading: &Reading<'_>) -> Vec<List> {
    let key = |list: &List| (list.start, list.rows.len(), list.rows.last().and_then(|row| row.lines().last()));
    let mut known: HashSet<_> = reading.records.lists.iter().map(key).collect();
    let siblings = reading.tree.ids().flat_map(|id| like_children(reading, id));
    let mut found: Vec<List> = siblings.filter(|list| known.insert(key(list))).take(MAX_SERIES).collect();
    let parts = reading.records.lists.iter().chain(&found).flat_map(|list| by_section(reading, list));
    let parts: Vec<List> = parts.filter(|list| known.insert(key(list))).take(MAX_SERIES).collect();
    found.extend(parts);
    found
}

fn like_children(reading: &Reading<'_>, id: NodeId) -> Vec<List> {
    let mut kinds: BTreeMap<_, Vec<Row>> = BTreeMap::new();
    for node in reading.tree.children(id).map(|id| reading.tree.node(id)).filter(|node| node.is_element()) {
        let lines = reading.lines_in(node.id());
        // Cells and paragraphs are parts of one thing, and not several things.
        if !lines.is_empty() && !matches!(node.tag(), "td" | "th" | "p") && !reading.places[lines.start].is_header {
            kinds
                .entry((node.tag(), markup::class(node)))
                .or_default()
                .push(Row { node: node.id(), parts: vec![lines] });
        }
    }
    let list = |rows: Vec<Row>| {
        let start = rows.first().filter(|_| rows.len() > 1)?.lines().next()?;
        Some(List { id, rows, start, standing: 0.0, is_table: false, origin: Origin::Siblings })
    };
    kinds.into_values().filter_map(list).collect()
}

fn by_section(reading: &Reading<'_>, list: &List) -> Vec<List> {
    // A heading inside a row is that row's title.
    let is_parted = |a: &Row, b: &Row| {
        let between = a.lines().last().map_or(0, |end| end + 1)..b.lines().next().unwrap_or(0);
        between.take(40).any(|at| reading.levels[at] > 0)
    };
    let part = |rows: &[Row]| {
        let first = rows.first().filter(|_| rows.len() < list.rows.len())?;
        let id = reading.tree.parent(first.node)?;
        Some(List { id, rows: rows.to_vec(), start: first.lines().next()?, origin: Origin::Section, ..*list })
    };
    list.rows.chunk_by(|a, b| !is_parted(a, b)).filter_map(part).collect()
}
