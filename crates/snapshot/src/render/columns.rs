//! Keeps the cells of a row under their headers, where other cells span rows or columns.

use foldhash::HashMap;

use crate::spans::{self, Slot};
use crate::{Node, NodeId, Role};

/// The columns that other cells fill before a cell, or at the end of a row, each with the text to repeat there.
pub(super) type Spanned = HashMap<NodeId, Vec<String>>;

pub(super) fn spanned_columns(table: Node<'_>) -> Spanned {
    let (row_ids, rows) = rows_of(table);
    let spans = |cell: &Node<'_>| [spans::ROW_SPAN, spans::COLUMN_SPAN].iter().any(|it| spans::span(*cell, *it) != 1);
    let mut spanned = Spanned::default();
    if !rows.iter().flatten().any(spans) {
        return spanned;
    }
    let mut texts = HashMap::default();
    for (row, slots) in row_ids.into_iter().zip(spans::lay_out(&rows)) {
        let mut passed = Vec::new();
        for slot in slots {
            match slot {
                Slot::Own(cell) => _ = spanned.insert(cell.id, std::mem::take(&mut passed)),
                Slot::Above(cell) => passed.push(texts.entry(cell.id).or_insert_with(|| repeated_text(cell)).clone()),
                Slot::Empty => passed.push(String::new()),
            }
        }
        spanned.insert(row, passed);
    }
    spanned
}

fn repeated_text(cell: Node<'_>) -> String {
    let text = cell.tree.visible_text(cell.id, spans::MAX_REPEATED_BYTES + 2);
    if text.len() <= spans::MAX_REPEATED_BYTES { text } else { String::new() }
}

/// The table's own rows, and the cells of each.
fn rows_of(table: Node<'_>) -> (Vec<NodeId>, Vec<Vec<Node<'_>>>) {
    let (mut ids, mut rows) = (Vec::new(), Vec::<Vec<_>>::new());
    let mut at = table.id.0 + 1;
    while at < table.data.end {
        let node = table.tree.node(NodeId(at));
        let is_nested = matches!(node.role(), Role::Table | Role::Grid | Role::TreeGrid);
        if node.data.rendered && node.role() == Role::Row {
            ids.push(node.id);
            rows.push(Vec::new());
        } else if node.data.rendered && node.role().is_cell() {
            rows.last_mut().into_iter().for_each(|row| row.push(node));
        }
        at = if node.role().is_cell() || is_nested { node.data.end } else { at + 1 };
    }
    (ids, rows)
}
