//! Keeps the latest collections whose rows did not fit in one result. They outlast their pages.

use std::collections::VecDeque;

use parking_lot::Mutex;

use crate::{
    files::rows::{Column, RowSpool},
    page::capture::Cursor,
    types::{Code, Collected, Error, Outcome, Result, TabId, Table},
};

const MAX_KEPT: usize = 4;

pub(crate) struct Collection {
    number: u64,
    spool: RowSpool,
    columns: Vec<Column>,
    /// The first result, without what only that one needs to say.
    summary: Collected,
    /// Where the pages start for which a cursor was given out.
    starts: Vec<u64>,
}

impl Collection {
    pub(crate) fn new(spool: RowSpool, columns: Vec<Column>, first: &Collected) -> Self {
        let (table, candidates, other_lists, outcome) = (Table::default(), Vec::new(), Vec::new(), Outcome::default());
        let summary = Collected {
            table,
            candidates,
            other_lists,
            outcome,
            failure: None,
            next_cursor: None,
            path: None,
            ..*first
        };
        Self { number: 0, spool, columns, summary, starts: Vec::new() }
    }

    fn cursor(&mut self, tab: TabId, from: u64) -> String {
        self.starts.push(from);
        Cursor::new(tab, self.number, self.starts.len()).to_string()
    }
}

#[derive(Default)]
pub(crate) struct Collections(Mutex<VecDeque<Collection>>);

impl Collections {
    /// Returns the cursor for the rows from byte `from` on.
    pub(crate) fn keep(&self, mut collection: Collection, tab: TabId, from: u64) -> String {
        let mut kept = self.0.lock();
        collection.number = kept.front().map_or(0, |latest| latest.number) + 1;
        let cursor = collection.cursor(tab, from);
        kept.truncate(MAX_KEPT - 1);
        kept.push_front(collection);
        cursor
    }

    pub(crate) fn page(&self, cursor: Cursor, max_chars: usize) -> Result<Collected> {
        let stale = || Error::new(Code::StaleCursor, "the cursor is stale: its rows are no longer stored");
        let mut kept = self.0.lock();
        let collection = kept.iter_mut().find(|it| it.number == cursor.text).ok_or_else(stale)?;
        let from = *cursor.from.checked_sub(1).and_then(|at| collection.starts.get(at)).ok_or_else(stale)?;
        let (table, next) = collection.spool.page(from, &collection.columns, usize::MAX, max_chars)?;
        let next_cursor = next.map(|from| collection.cursor(cursor.owner, from));
        Ok(Collected { table, next_cursor, ..collection.summary.clone() })
    }
}
