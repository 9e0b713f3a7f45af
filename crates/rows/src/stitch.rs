//! Joins the overlapping views of a list that is scrolled or grows, so that each row is taken once.

use std::collections::HashSet;

use crate::{cell::Cell, list::Row};

/// Where a view of a list continues the last one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seam {
    /// The rows from this place on are new.
    At(usize),
    /// The same, but the row before that place shows something else now. It may be a placeholder.
    Changed(usize),
    /// The last row that was taken is not in the view, so rows may have been passed over.
    Lost,
}

/// Remembers the last view of one page of a list.
///
/// Equal rows are told apart by where they stand, so each view comes with its `origin`: where the top of the scrolled
/// content is in the coordinates of the rows' boxes.
#[derive(Debug, Default)]
pub struct Stitcher {
    rows: Vec<Row>,
    origin: f64,
}

impl Stitcher {
    /// Finds the last row that was taken among `rows`.
    pub fn seam(&self, rows: &[Row], origin: f64) -> Seam {
        let Some(last) = self.rows.last() else { return Seam::At(0) };
        let after = |at: usize| if rows[at].shows_same(last) { Seam::At(at + 1) } else { Seam::Changed(at + 1) };
        if let Some(index) = last.index.filter(|_| rows.iter().all(|row| row.index.is_some())) {
            return rows.iter().position(|row| row.index == Some(index)).map_or(Seam::Lost, after);
        }
        let is_in_place = |row: &Row| {
            let down = (row.bounds.y - origin) - (last.bounds.y - self.origin);
            down.abs() <= last.bounds.height / 2.0 && (row.bounds.x - last.bounds.x).abs() <= last.bounds.width / 2.0
        };
        let telling = self.telling_columns();
        let is_same_record = |old: &Row, new: &Row| {
            let tells = |cell: &Cell| telling.contains(&cell.column) && new.text_in(cell.column) == Some(&cell.text);
            old.shows_same(new) || old.cells.iter().any(tells)
        };
        let has_only_grown = rows.len() > self.rows.len()
            && self.rows.iter().zip(rows).all(|(old, new)| old.key == new.key && is_same_record(old, new));
        let is_alone = |rows: &[Row]| rows.iter().filter(|row| row.shows_same(last)).count() == 1;
        // A place proves nothing by itself, since a list that guesses its heights may put another row there.
        let follows_the_same = |at: usize| match (self.rows.iter().nth_back(1), at.checked_sub(1)) {
            (Some(old), Some(before)) => old.shows_same(&rows[before]),
            (old, _) => old.is_none() && rows[at].key == last.key,
        };
        let is_changed =
            |at: &usize| is_in_place(&rows[*at]) && (is_same_record(last, &rows[*at]) || follows_the_same(*at));
        (has_only_grown.then(|| self.rows.len() - 1))
            .or_else(|| rows.iter().position(|row| is_in_place(row) && row.shows_same(last)))
            // Rows shift when a list corrects its guess of their heights.
            .or_else(|| {
                rows.iter().position(|row| row.shows_same(last)).filter(|_| is_alone(rows) && is_alone(&self.rows))
            })
            .or_else(|| (0..rows.len()).find(is_changed))
            .map_or(Seam::Lost, after)
    }

    /// The columns in which each row of the last view has a text of its own.
    fn telling_columns(&self) -> Vec<u64> {
        let tells = |column: &u64| {
            let mut seen = HashSet::new();
            self.rows.iter().filter_map(|row| row.text_in(*column)).all(|text| !text.is_empty() && seen.insert(text))
        };
        self.rows.last().into_iter().flat_map(|row| &row.cells).map(|cell| cell.column).filter(tells).collect()
    }

    /// Makes this view the last one.
    pub fn remember(&mut self, rows: &[Row], origin: f64) {
        (self.rows, self.origin) = (rows.to_vec(), origin);
    }
}
