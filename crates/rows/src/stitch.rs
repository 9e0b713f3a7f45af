//! Joins the overlapping views of a list that is scrolled or grows, so that each row is taken once.

use crate::list::Row;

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
        let has_only_grown = rows.len() > self.rows.len()
            && self
                .rows
                .iter()
                .zip(rows)
                .all(|(old, new)| old.key == new.key && old.agreement(new).any(|agrees| agrees));
        let is_alone = |rows: &[Row]| rows.iter().filter(|row| row.shows_same(last)).count() == 1;
        let is_akin = |row: &Row| row.key == last.key || row.agreement(last).any(|agrees| agrees);
        (has_only_grown.then(|| self.rows.len() - 1))
            .or_else(|| rows.iter().position(|row| is_in_place(row) && row.shows_same(last)))
            // Rows shift when a list corrects its guess of their heights.
            .or_else(|| {
                rows.iter().position(|row| row.shows_same(last)).filter(|_| is_alone(rows) && is_alone(&self.rows))
            })
            .or_else(|| rows.iter().position(|row| is_in_place(row) && is_akin(row)))
            .map_or(Seam::Lost, after)
    }

    /// Makes this view the last one.
    pub fn remember(&mut self, rows: &[Row], origin: f64) {
        (self.rows, self.origin) = (rows.to_vec(), origin);
    }
}
