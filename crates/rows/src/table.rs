//! Reads tables and ARIA grids.

use std::collections::HashMap;

use tabwire_snapshot::spans::{self, Slot};
use tabwire_snapshot::{Node, NodeId, Role, control::words};

use crate::cell::{Cell, link_in, text_of};
use crate::census::{Census, hash_of, is_among};
use crate::list::Row;
use crate::pager;

/// How far above a table the table with its headers is looked for. Libraries split them to keep the headers in view.
const HEADER_REACH: usize = 3;
const MAX_HEADER_NODES: usize = 5000;
const MAX_HEADER_CHARS: usize = 80;
const SORT_SIGNS: &str = "▲▼△▽▴▾▵▿↑↓↕⇅⇵⬆⬇⬍🔼🔽\u{fe0e}\u{fe0f}";
/// What the classes of a row call it if it sums up others.
const TOTAL_WORDS: &str = "calcs footer subtotal subtotals total totals";
/// A cell that spans rows is repeated in each, unless it is so large that this would take too much memory.
const MAX_REPEATED_CHARS: usize = 1000;

pub(crate) fn is_table(node: Node<'_>) -> bool {
    matches!(node.role(), Role::Table | Role::Grid | Role::TreeGrid)
}

/// A row element with its cells.
struct Line<'a> {
    node: Node<'a>,
    cells: Vec<Node<'a>>,
}

impl Line<'_> {
    fn is_header(&self, census: &Census<'_>) -> bool {
        let is_head = |cell: &Node<'_>| cell.role() == Role::ColumnHeader || cell.tag() == "th";
        let are_heads = self.cells.iter().any(is_head)
            && self.cells.iter().all(|cell| is_head(cell) || census.content(*cell).texts == 0);
        are_heads || self.node.parent().is_some_and(|group| group.tag() == "thead")
    }
}

pub(crate) struct Table<'a> {
    pub node: Node<'a>,
    /// Its own, or those of a table just before it that has nothing else.
    headers: Vec<Line<'a>>,
    body: Vec<Line<'a>>,
}

impl<'a> Table<'a> {
    pub(crate) fn of(census: &Census<'a>, node: Node<'a>) -> Self {
        let mut table = Self::alone(census, node);
        // A library may keep a hidden copy of the headers with the rows, to size the columns.
        if table.headers.iter().all(|line| census.content(line.node).texts == 0)
            && let Some(apart) = table.headers_apart(census)
        {
            table.headers = apart.headers;
        }
        table
    }

    fn alone(census: &Census<'a>, node: Node<'a>) -> Self {
        let (mut headers, mut body) = (Vec::new(), Vec::new());
        for line in lines(node) {
            // Long tables repeat their headers, and a grid with pinned columns draws them in parts.
            let is_repeated = !body.is_empty() && line.cells.len() > 1 && index_of(line.node).is_none();
            match line.is_header(census) {
                true if is_repeated && !headers.is_empty() => {}
                true if body.is_empty() || index_of(line.node).is_some() => headers.push(line),
                _ => body.push(line),
            }
        }
        // One cell across all the columns is the table's title.
        if body.iter().any(|line| line.cells.len() > 1) {
            headers.retain(|line| line.cells.len() > 1 || index_of(line.node).is_some());
            body.retain(|line| line.cells.len() > 1 || !pager::is_only_a_pager(census, line.node));
        }
        Self { node, headers, body }
    }

    /// Whether it holds records, and does not merely lay out a page.
    pub(crate) fn holds_data(&self) -> bool {
        let width = self.body.iter().map(|line| line.cells.len()).max().unwrap_or(0);
        let full = self.body.iter().filter(|line| line.cells.len() == width).count();
        let is_regular = width > 1 && self.body.len() > 1 && full * 5 >= self.body.len() * 4;
        self.has_headers() || (self.node.tag() != "table" && width > 0) || is_regular
    }

    pub(crate) fn has_headers(&self) -> bool {
        !self.headers.is_empty()
    }

    pub(crate) fn row_nodes(&self) -> impl Iterator<Item = Node<'a>> {
        self.body.iter().map(|line| line.node)
    }

    /// Each cell of the body that has a header, with the header's name.
    pub(crate) fn headed_cells(&self, census: &Census<'a>) -> Vec<(NodeId, String)> {
        let heads = heads(census, &self.headers);
        let headed = |(place, slot): (usize, Slot<'_>)| {
            let Slot::Own(cell) = slot else { return None };
            let head = heads.get(&column_index(cell).unwrap_or(place)).filter(|head| !head.name.is_empty())?;
            Some((cell.id(), head.name.chars().take(MAX_HEADER_CHARS).collect()))
        };
        let body = if heads.is_empty() { Vec::new() } else { lay_out(&self.body) };
        body.into_iter().flat_map(|slots| slots.into_iter().enumerate().filter_map(headed)).collect()
    }

    /// The rows of data that `aria-rowcount` announces.
    pub(crate) fn stated_rows(&self) -> Option<usize> {
        let mut indexes: Vec<_> = self.headers.iter().filter_map(|line| index_of(line.node)).collect();
        indexes.sort_unstable();
        indexes.dedup();
        self.node.filled("aria-rowcount")?.parse::<usize>().ok()?.checked_sub(indexes.len())
    }

    /// The rows that have content, and whether there are others, which may be waiting for theirs.
    pub(crate) fn read(&self, census: &Census<'a>) -> (Vec<Row>, bool) {
        let heads = heads(census, &self.headers);
        let mut rows: Vec<Row> = Vec::new();
        let mut by_index: HashMap<usize, usize> = HashMap::new();
        for (line, slots) in self.body.iter().zip(lay_out(&self.body)) {
            let cell = |(place, slot): (usize, Slot<'_>)| {
                let node = match slot {
                    Slot::Own(node) => node,
                    Slot::Above(node) if census.content(node).chars <= MAX_REPEATED_CHARS => node,
                    _ => return None,
                };
                let stated = column_index(node);
                let head = heads.get(&stated.unwrap_or(place)).cloned().unwrap_or_default();
                let column = stated.map_or(head.key.unwrap_or(place as u64), |index| index as u64);
                let (text, link) = (text_of(node, |_| false), link_in(node).map(str::to_owned));
                (!head.selects_rows).then_some(Cell { column, name: head.name, text, link })
            };
            let cells: Vec<_> = slots.into_iter().enumerate().filter_map(cell).collect();
            let index = index_of(line.node);
            match index.and_then(|index| rows.get_mut(*by_index.entry(index).or_insert(usize::MAX))) {
                Some(row) => row.join(line.node, cells),
                None => {
                    by_index.extend(index.map(|index| (index, rows.len())));
                    rows.push(Row::new(line.node, index, cells));
                }
            }
        }
        rows.iter_mut().for_each(|row| separate(&mut row.cells));
        let drawn = rows.len();
        // An empty table says so in one cell across all its columns.
        let is_notice = matches!(&self.body[..], [only] if only.cells.len() == 1) && heads.len() > 1;
        rows.retain(|row| !is_notice && row.cells.iter().any(|cell| !cell.text.is_empty()));
        let has_blanks = !is_notice && rows.len() < drawn && self.body.iter().any(|line| index_of(line.node).is_some());
        (rows, has_blanks)
    }

    /// A table just before this one that has only headers.
    fn headers_apart(&self, census: &Census<'a>) -> Option<Self> {
        let tree = census.tree;
        let scope = tree.ancestors(self.node.id()).take(HEADER_REACH).last()?;
        let earlier = tree.ids().take(self.node.id().index()).rev().take_while(|id| *id > scope);
        let other = earlier.take(MAX_HEADER_NODES).map(|id| tree.node(id)).find(|node| is_table(*node))?;
        if tree.contains(other.id(), self.node.id()) || census.chars_between(other.id(), self.node.id()) > 0 {
            return None;
        }
        Some(Self::alone(census, other)).filter(|other| other.body.is_empty())
    }
}

/// Where cells claim the same column, a copy is dropped and any other gets a column of its own.
fn separate(cells: &mut Vec<Cell>) {
    let mut seen: HashMap<u64, u64> = HashMap::new();
    cells.retain_mut(|cell| {
        let content = hash_of((&cell.text, &cell.link));
        while let Some(known) = seen.get(&cell.column) {
            if *known == content {
                return false;
            }
            cell.column = hash_of((cell.column, seen.len()));
        }
        seen.insert(cell.column, content);
        true
    });
}

/// The table's own rows, without its footer and its totals.
fn lines(table: Node<'_>) -> Vec<Line<'_>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    let mut open: Vec<_> = table.children().collect();
    open.reverse();
    while let Some(node) = open.pop() {
        if node.role().is_cell() {
            let line = lines.last_mut().filter(|line| table.tree().contains(line.node.id(), node.id()));
            line.filter(|_| node.is_rendered()).into_iter().for_each(|line| line.cells.push(node));
        } else if node.is_element() && !is_table(node) && node.tag() != "tfoot" {
            if node.role() == Role::Row {
                lines.push(Line { node, cells: Vec::new() });
            }
            let first = open.len();
            open.extend(node.children());
            open[first..].reverse();
        }
    }
    lines.retain(|line| !line.cells.is_empty() && !is_total(line.node));
    lines
}

/// Only classes count, since a record's own name may be in a row's id or label.
fn is_total(row: Node<'_>) -> bool {
    let mut classes = row.attribute("class").unwrap_or_default().split_ascii_whitespace().map(words);
    classes.any(|words| {
        words.last().is_some_and(|last| is_among(TOTAL_WORDS, last))
            && !words.iter().any(|word| is_among("has no with", word))
    })
}

fn lay_out<'a>(lines: &[Line<'a>]) -> Vec<Vec<Slot<'a>>> {
    spans::lay_out(&lines.iter().map(|line| line.cells.clone()).collect::<Vec<_>>())
}

fn index_of(row: Node<'_>) -> Option<usize> {
    row.filled("aria-rowindex")?.parse().ok()
}

/// The cell's place from 0, if it states one.
fn column_index(cell: Node<'_>) -> Option<usize> {
    cell.filled("aria-colindex")?.parse::<usize>().ok()?.checked_sub(1)
}

#[derive(Clone, Default)]
struct Head {
    name: String,
    /// Stands for the column wherever it is drawn, which changes in a table that draws only some of its columns.
    key: Option<u64>,
    /// The header is a checkbox that selects all rows, so the column has no data.
    selects_rows: bool,
}

/// The headers by the place of their column. Those of several levels are joined.
fn heads(census: &Census<'_>, lines: &[Line<'_>]) -> HashMap<usize, Head> {
    let mut heads: HashMap<usize, Head> = HashMap::new();
    let is_filter = |part: Node<'_>| part.role().is_field() || part.role().is_checkable();
    for slots in lay_out(lines) {
        let mut name = String::new();
        for (mut place, slot) in slots.into_iter().enumerate() {
            let mut selects_rows = false;
            match slot {
                Slot::Own(cell) => {
                    place = column_index(cell).unwrap_or(place);
                    let has_text = census.content(cell).texts > 0;
                    let has_filter = cell.descendants().any(is_filter);
                    name = if has_text || !has_filter { text_of(cell, is_filter) } else { String::new() };
                    name = name.trim_matches(|sign: char| sign.is_whitespace() || SORT_SIGNS.contains(sign)).to_owned();
                    selects_rows = !has_text && cell.descendants().any(|part| part.role() == Role::Checkbox);
                }
                Slot::Above(_) => name.clear(),
                Slot::Empty => {}
            }
            let head = heads.entry(place).or_default();
            let joint = if head.name.is_empty() || name.is_empty() { "" } else { " / " };
            head.name.extend([joint, &name]);
            head.selects_rows = head.name.is_empty() && (head.selects_rows || selects_rows);
        }
    }
    let mut counts: HashMap<u64, usize> = HashMap::new();
    heads.values().for_each(|head| *counts.entry(hash_of(&head.name)).or_default() += 1);
    for head in heads.values_mut().filter(|head| !head.name.is_empty()) {
        head.key = Some(hash_of(&head.name)).filter(|key| counts.get(key) == Some(&1));
    }
    heads
}
