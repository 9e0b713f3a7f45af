//! The action that reads a whole list.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{self as engine, LONG_TIMEOUT, More, Result};
use tabwire_policy::Tier;

use super::{Element, files::Destination};
use crate::spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, When, entry, job};

pub(super) const ACTIONS: &[Entry] = &[entry::<Collect>()];

/// Turn a table, grid, list or set of cards into rows, over all its pages. Without an element it takes the page's main
/// list, and timeoutMs is 120000 by default.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Collect {
    #[serde(flatten)]
    list: Element,
    /// Only these columns.
    #[schemars(length(min = 1, max = 500))]
    columns: Option<Vec<String>>,
    /// auto (the default) pages and scrolls, none takes what is there; or the selector of the control for more rows.
    #[schemars(length(min = 1))]
    more: Option<String>,
    /// 1000 by default, or with path 100000.
    #[schemars(range(min = 1, max = 100_000))]
    max_rows: Option<usize>,
    /// Add each cell's link, as a column of its own.
    #[serde(default)]
    urls: bool,
    #[serde(flatten)]
    destination: Destination,
    /// The size of one page of rows, in bytes: by default 20000 in text, 1000000 with run, --json and script.
    #[schemars(range(min = 1, max = 5_000_000))]
    max_chars: Option<usize>,
    /// The nextCursor of an earlier result, for its next page.
    cursor: Option<String>,
}

impl Action for Collect {
    const SPEC: Spec =
        Spec::new("collect", Group::Reading, Tier::Read, Needs::OpenPage, Replay::RecordedWhen(When::Absent("cursor")))
            .shared(SharedArguments::TabAndTimeout)
            .positionals(&["selector"])
            .aliases(&["scrape", "rows", "table"])
            .raises(&[(When::Given("path"), Tier::Write), (When::IsNoneOf("more", &["auto", "none"]), Tier::Write)])
            .remark("all rows of a table, list or cards, paging and scrolling; path saves .csv/.json");

    fn prepare(self) -> Result<Job> {
        let mut collect = engine::Collect::default();
        (collect.list, collect.save) = (self.list.optional()?, self.destination.if_given()?);
        (collect.columns, collect.urls) = (self.columns.unwrap_or_default(), self.urls);
        (collect.max_rows, collect.cursor) = (self.max_rows, self.cursor);
        let work = job(move |run| async move {
            collect.more = match self.more.as_deref() {
                None | Some("auto") if run.caps.allows(Tier::Write) => More::Auto,
                None | Some("auto") => More::Scroll,
                Some("none") => More::None,
                Some(selector) => More::Control(selector.into()),
            };
            collect.max_chars =
                self.max_chars.or(run.delivery.is_for_program.then_some(crate::reply::bound::PROGRAM_CHARS));
            run.session.collect(&collect, &run.call).await
        });
        Ok(work?.usual_timeout(LONG_TIMEOUT))
    }
}
