//! The rows that a collection has so far. It outlives the action, so that a failure or a timeout loses none.

use tabwire_rows::{Columns, Row};
use url::Url;

use crate::{
    files::rows::{Column, RowSpool},
    types::{Code, Collect, Error, Match, Result},
};

/// Rows that go to a file cost a model nothing, so this limit is only for those that are returned.
const USUAL_ROWS: usize = 1000;
const MAX_ROWS: usize = 100_000;

pub(crate) struct Harvest {
    pub spool: RowSpool,
    columns: Columns,
    max_rows: usize,
    pub count: usize,
    pub pages: usize,
    pub total: Option<usize>,
    pub candidates: Vec<Match>,
    pub other_lists: Vec<Match>,
}

impl Harvest {
    pub(crate) fn new(request: &Collect) -> Result<Self> {
        let max_rows = request.max_rows.unwrap_or(if request.save.is_some() { MAX_ROWS } else { USUAL_ROWS });
        if max_rows > MAX_ROWS {
            return Err(Error::new(Code::LimitExceeded, "maxRows is 100,000 at most"));
        }
        let (columns, candidates, other_lists) = Default::default();
        Ok(Self {
            spool: RowSpool::new()?,
            columns,
            max_rows,
            count: 0,
            pages: 0,
            total: None,
            candidates,
            other_lists,
        })
    }

    pub(super) fn room(&self) -> usize {
        self.max_rows - self.count
    }

    /// Adds the rows for which there is room. Returns false if some are left.
    pub(super) fn add(&mut self, rows: &[Row], base_url: &str) -> Result<bool> {
        let (base, room) = (Url::parse(base_url).ok(), self.room());
        let absolute = |href: &String| Some(Url::options().base_url(base.as_ref()).parse(href).ok()?.into());
        for row in rows.iter().take(room) {
            self.columns.add(row);
            let cells =
                row.cells.iter().map(|cell| (cell.column, cell.text.clone(), cell.link.as_ref().and_then(absolute)));
            self.spool.push(&cells.collect::<Vec<_>>())?;
            self.count += 1;
        }
        Ok(rows.len() <= room)
    }

    /// The columns that were asked for.
    pub(crate) fn columns(&self, request: &Collect) -> Result<Vec<Column>> {
        let all = self.columns.names();
        let named = |wanted: &String| {
            let caseless = || all.iter().find(|(_, name)| name.to_lowercase() == wanted.trim().to_lowercase());
            all.iter().find(|(_, name)| name == wanted).or_else(caseless).ok_or_else(|| {
                let mut error = Error::new(Code::InvalidArguments, format!("the list has no column {wanted:?}"));
                error.options = all.iter().map(|(_, name)| name.clone()).collect();
                error.hint("use the listed columns")
            })
        };
        let is_all = request.columns.is_empty() || all.is_empty();
        let chosen = if is_all {
            all.iter().collect()
        } else {
            request.columns.iter().map(named).collect::<Result<Vec<_>>>()?
        };
        let mut columns: Vec<Column> = Vec::new();
        for (key, name) in chosen {
            if columns.iter().any(|column| column.key == *key) {
                continue;
            }
            columns.push(Column { key: *key, name: name.clone(), is_link: false });
            if request.urls && self.columns.has_links(*key) {
                let mut name = format!("{name} url");
                while all.iter().any(|(_, taken)| *taken == name) {
                    name.push('_');
                }
                columns.push(Column { key: *key, name, is_link: true });
            }
        }
        Ok(columns)
    }
}
