//! Collects the rows of a list, and hands them out page by page.

use parking_lot::Mutex;

use crate::{
    files::{TextFile, rows},
    page::{
        actions::collect::{self, Harvest},
        capture::parse_cursor,
    },
    session::{collections::Collection, lifecycle::Session, run::Route},
    types::{Call, Code, Collect, Collected, Error, Outcome, Result, Stop, TabId},
};

/// How many rows a result shows of those that went to a file.
const PREVIEW_ROWS: usize = 3;

impl Session {
    /// Turns a table, grid, list or set of cards into rows, over all its pages.
    ///
    /// After a failure or at the deadline, the rows so far are returned, and `complete` is false.
    pub async fn collect(&self, request: &Collect, call: &Call) -> Result<Collected> {
        let max_chars = request.max_chars.unwrap_or(call.page_bytes());
        if let Some(cursor) = &request.cursor {
            return self.collections.page(parse_cursor(cursor)?, max_chars);
        }
        let file = request.save.as_ref().map(|save| TextFile::check(save, &rows::EXTENSIONS, call)).transpose()?;
        let harvest = Mutex::new(Harvest::new(request)?);
        let ended = self
            .on_page(Route::to(&request.list).acting(), call, |page| collect::collect(page, request, &harvest))
            .await;
        let mut harvest = harvest.into_inner();
        let columns = harvest.columns(request)?;
        let (stopped_by, outcome, failure) = match ended {
            Ok((stop, outcome)) => (stop, outcome, None),
            // Rows from a page that the guards refuse must not come back.
            Err(error) if harvest.count == 0 || is_final(&error) => return Err(error),
            Err(error) if error.code == Code::Timeout => (Stop::Timeout, Outcome::default(), None),
            Err(error) => (Stop::Error, Outcome::default(), Some(error)),
        };
        let path = file.map(|file| harvest.spool.save(file, &columns)).transpose()?;
        let (table, next) =
            harvest.spool.page(0, &columns, if path.is_some() { PREVIEW_ROWS } else { usize::MAX }, max_chars)?;
        let Harvest { spool, count, pages, total, candidates, other_lists, .. } = harvest;
        let complete = stopped_by == Stop::End;
        let mut collected = Collected {
            count,
            pages,
            complete,
            stopped_by,
            total,
            table,
            next_cursor: None,
            path,
            candidates,
            other_lists,
            failure,
            outcome,
        };
        if let Some(from) = next.filter(|_| collected.path.is_none()) {
            let tab = call.log().tab().unwrap_or(TabId(0));
            collected.next_cursor = Some(self.collections.keep(Collection::new(spool, columns, &collected), tab, from));
        }
        Ok(collected)
    }
}

fn is_final(error: &Error) -> bool {
    matches!(
        error.code,
        Code::DomainBlocked | Code::SiteNeedsConsent | Code::UrlRefused | Code::Cancelled | Code::InvalidArguments
    )
}
