//! Writes tables of data. Tables that only lay a page out are left to be read as blocks.

use super::content::Content;
use super::convert::convert_cell;
use crate::{Node, Role};

/// Spans reach no further than this column, so that a few cells cannot ask for a huge grid.
const MAX_SPAN_COLUMN: usize = 48;
/// A longer cell is written once and not in every row that it spans.
const MAX_REPEATED_BYTES: usize = 80;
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
    let span = |cell: Node<'_>, name: &str| {
        let value = cell.filled(name).or_else(|| cell.filled(&format!("aria-{name}")));
        value.and_then(|value| value.parse::<usize>().ok()).unwrap_or(1)
    };
    // For each column, how many more rows a cell from above fills, and with what.
    let mut carried = vec![(0, String::new()); MAX_SPAN_COLUMN];
    let lay_out_row = |row: &Vec<Node<'a>>| {
        let mut line: Vec<String> = Vec::new();
        let mut cells = row.iter();
        loop {
            if let Some((left, text)) = carried.get_mut(line.len()).filter(|(left, _)| *left > 0) {
                *left -= 1;
                line.push(text.clone());
            } else if let Some(&cell) = cells.next() {
                let below = span(cell, "rowspan").checked_sub(1).unwrap_or(usize::MAX);
                let columns = span(cell, "colspan").min(MAX_SPAN_COLUMN.saturating_sub(line.len())).max(1);
                for text in std::iter::once(text(cell)).chain(std::iter::repeat(String::new())).take(columns) {
                    if let Some(slot) = carried.get_mut(line.len()) {
                        *slot = (below, if text.len() <= MAX_REPEATED_BYTES { text.clone() } else { String::new() });
                    }
                    line.push(text);
                }
            } else if carried.iter().skip(line.len()).any(|(left, _)| *left > 0) {
                line.push(String::new());
            } else {
                line.truncate(line.iter().rposition(|text| !text.is_empty()).map_or(0, |last| last + 1));
                return line;
            }
        }
    };
    rows.iter().map(lay_out_row).collect()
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
