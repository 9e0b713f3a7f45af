//! Places the cells of a table in its columns, allowing for row and column spans.

use crate::Node;

/// Spans reach no further than this column, so that a few cells cannot ask for a huge grid.
const MAX_SPAN_COLUMN: usize = 48;
/// A longer cell is written once and not in every row that it spans.
pub(crate) const MAX_REPEATED_BYTES: usize = 80;

/// What fills one column of one row.
#[derive(Clone, Copy, Debug)]
pub enum Slot<'a> {
    /// A cell that begins here.
    Own(Node<'a>),
    /// A cell of an earlier row reaches down to here.
    Above(Node<'a>),
    /// The cell to the left reaches to here, or there is no cell.
    Empty,
}

pub(crate) fn span(cell: Node<'_>, [native, aria]: [&str; 2]) -> usize {
    cell.filled(native).or_else(|| cell.filled(aria)).and_then(|value| value.parse().ok()).unwrap_or(1)
}

pub(crate) const ROW_SPAN: [&str; 2] = ["rowspan", "aria-rowspan"];
pub(crate) const COLUMN_SPAN: [&str; 2] = ["colspan", "aria-colspan"];

/// For each row of cells, what fills each of its columns.
pub fn lay_out<'a>(rows: &[Vec<Node<'a>>]) -> Vec<Vec<Slot<'a>>> {
    // For each column, how many more rows a cell from above fills, and with what.
    let mut carried = [(0, Slot::Empty); MAX_SPAN_COLUMN];
    let mut group = None;
    let lay_out_row = |row: &Vec<Node<'a>>| {
        // A span ends with its row group.
        if let Some(own) = row.first().and_then(|cell| cell.parent()?.parent()).filter(|own| own.tag().starts_with('t'))
            && group.replace(own.id) != Some(own.id)
        {
            carried.fill((0, Slot::Empty));
        }
        let (mut line, mut cells) = (Vec::new(), row.iter());
        loop {
            if let Some((left, slot)) = carried.get_mut(line.len()).filter(|(left, _)| *left > 0) {
                *left -= 1;
                line.push(*slot);
            } else if let Some(&cell) = cells.next() {
                let below = span(cell, ROW_SPAN).checked_sub(1).unwrap_or(usize::MAX);
                let columns = span(cell, COLUMN_SPAN).min(MAX_SPAN_COLUMN.saturating_sub(line.len())).max(1);
                for column in 0..columns {
                    if let Some(slot) = carried.get_mut(line.len()) {
                        *slot = (below, if column == 0 { Slot::Above(cell) } else { Slot::Empty });
                    }
                    line.push(if column == 0 { Slot::Own(cell) } else { Slot::Empty });
                }
            } else if carried.iter().skip(line.len()).any(|(left, _)| *left > 0) {
                line.push(Slot::Empty);
            } else {
                return line;
            }
        }
    };
    rows.iter().map(lay_out_row).collect()
}
