//! Writes tables of data. Tables that only lay a page out are left to be read as blocks.

use std::collections::HashMap;

use super::content::Content;
use super::convert::convert_cell;
use crate::spans::{self, Slot};
use crate::{Node, Role};

/// A table without headers that has a cell this long is a layout.
const MAX_CELL_BYTES: usize = 600;

/// The table as Markdown, or `None` if it is a layout.
pub(super) fn convert(table: Node<'_>, content: &Content) -> Option<String> {
    let Parts { caption, rows } = parts(table, content)?;
    let has_headers = rows.iter().flatten().any(|cell| is_header(*cell));
    let text = |cell: Node<'_>| convert_cell(cell.tree, cell.id(), content).replace('|', "\\|");
    let mut grid = lay_out(&rows, text);
    let starts_with_header =
        rows.first().is_some_and(|row| row.iter().skip(usize::from(row.len() > 1)).all(|it| is_header(*it)))
            && grid.first().is_some_and(|row| !row.is_empty());
    grid.retain(|row| !row.is_empty());
    drop_empty_columns(&mut grid);

    let width = grid.iter().map(Vec::len).max()?;
    let is_layout = grid.len() < 2 || grid.iter().flatten().any(|cell| cell.len() > MAX_CELL_BYTES) || is_ragged(&rows);
    if width < 2 || (is_layout && !has_headers) {
        return None;
    }
    let mut header = if starts_with_header { grid.remove(0) } else { Vec::new() };
    header.resize(width, String::new());
    let line = |cells: &Vec<String>| format!("| {} |\n", cells.join(" | "));
    let caption = caption.map(text).filter(|text| !text.is_empty()).map(|text| format!("{text}\n\n"));
    let head = [caption.unwrap_or_default(), line(&header), format!("|{}\n", "---|".repeat(width))];
    Some(head.into_iter().chain(grid.iter().map(line)).collect())
}

fn is_header(cell: Node<'_>) -> bool {
    cell.tag() == "th" || matches!(cell.role(), Role::ColumnHeader | Role::RowHeader)
}

/// Whether the rows differ too much in their number of cells to be a table of data.
fn is_ragged(rows: &[Vec<Node<'_>>]) -> bool {
    let widest = rows.iter().map(Vec::len).max().unwrap_or(0);
    rows.iter().filter(|row| row.len() == widest).count() * 2 <= rows.len()
}

struct Parts<'a> {
    caption: Option<Node<'a>>,
    rows: Vec<Vec<Node<'a>>>,
}

/// The rendered rows and cells. `None` if there is something that no line of a Markdown table can hold.
fn parts<'a>(table: Node<'a>, content: &Content) -> Option<Parts<'a>> {
    let mut parts = Parts { caption: None, rows: Vec::new() };
    let mut holder = None;
    // An empty cell shows nothing, and still takes up its column.
    for node in table.descendants().filter(|node| node.data.rendered || node.is_visible()) {
        if matches!(node.tag(), "table" | "pre") || matches!(node.role(), Role::Table | Role::Grid | Role::TreeGrid) {
            return None;
        }
        if holder.is_some_and(|holder| table.tree.contains(holder, node.id())) {
            continue;
        }
        if node.role() == Role::Row || node.tag() == "tr" {
            parts.rows.push(Vec::new());
        } else if node.role().is_cell() || matches!(node.tag(), "td" | "th") {
            parts.rows.last_mut()?.push(node);
            holder = Some(node.id());
        } else if node.role() == Role::Caption && parts.caption.is_none() {
            (parts.caption, holder) = (Some(node), Some(node.id()));
        } else if node.is_visible() && !node.text().trim().is_empty() && !content.skips(node.id()) {
            return None;
        }
    }
    Some(parts)
}

/// Places each cell's text in its column. Rows have no empty cells at their end.
fn lay_out<'a>(rows: &[Vec<Node<'a>>], text: impl Fn(Node<'a>) -> String) -> Vec<Vec<String>> {
    let mut spanning = HashMap::new();
    let mut write = |slot: Slot<'a>| match slot {
        Slot::Own(cell) => {
            let own = text(cell);
            if spans::span(cell, spans::ROW_SPAN) != 1 && own.len() <= spans::MAX_REPEATED_BYTES {
                spanning.insert(cell.id(), own.clone());
            }
            own
        }
        Slot::Above(cell) => spanning.get(&cell.id()).cloned().unwrap_or_default(),
        Slot::Empty => String::new(),
    };
    let write_row = |slots: Vec<Slot<'a>>| {
        let mut line: Vec<String> = slots.into_iter().map(&mut write).collect();
        line.truncate(line.iter().rposition(|text| !text.is_empty()).map_or(0, |last| last + 1));
        line
    };
    spans::lay_out(rows).into_iter().map(write_row).collect()
}

fn drop_empty_columns(grid: &mut [Vec<String>]) {
    let mut used = vec![false; grid.iter().map(Vec::len).max().unwrap_or(0)];
    for row in grid.iter() {
        row.iter().zip(&mut used).for_each(|(text, used)| *used |= !text.is_empty());
    }
    for row in grid {
        let mut used = used.iter();
        row.retain(|_| used.next() == Some(&true));
    }
}
