//! Gives the columns of a list their order and their names, as its rows come in.

use std::collections::{HashMap, HashSet};

use crate::list::Row;

#[derive(Debug)]
struct Column {
    key: u64,
    name: String,
    has_text: bool,
    has_link: bool,
}

/// The columns of all the rows so far.
#[derive(Debug, Default)]
pub struct Columns {
    columns: Vec<Column>,
    places: HashMap<u64, usize>,
}

impl Columns {
    /// Notes a row's columns. A new one comes after those that are known, so that no column's name changes later.
    pub fn add(&mut self, row: &Row) {
        for cell in &row.cells {
            let at = *self.places.entry(cell.column).or_insert(self.columns.len());
            if at == self.columns.len() {
                self.columns.push(Column {
                    key: cell.column,
                    name: cell.name.clone(),
                    has_text: false,
                    has_link: false,
                });
            }
            self.columns[at].has_text |= !cell.text.is_empty();
            self.columns[at].has_link |= cell.link.is_some();
        }
    }

    /// Each column's [`Cell::column`](crate::Cell::column) and unique name. One without a header or a value is left out.
    pub fn names(&self) -> Vec<(u64, String)> {
        let shown = self.columns.iter().filter(|column| column.has_text || !column.name.is_empty());
        let (mut taken, mut repeats) = (HashSet::new(), HashMap::new());
        let name = |(place, column): (usize, &Column)| {
            let stem = if column.name.is_empty() { format!("column {}", place + 1) } else { column.name.clone() };
            let mut name = stem.clone();
            while !taken.insert(name.clone()) {
                name = format!(
                    "{stem} {}",
                    repeats.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(2_usize)
                );
            }
            (column.key, name)
        };
        shown.enumerate().map(name).collect()
    }

    /// Whether any cell of the column had a link.
    pub fn has_links(&self, column: u64) -> bool {
        self.places.get(&column).is_some_and(|at| self.columns[*at].has_link)
    }
}
