//! The options and the result of `collect`.

use std::path::PathBuf;

use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{Error, Locator, Match, Outcome, SaveAs};

/// Options of `collect`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Collect {
    /// The list, or one of its rows. By default it is the page's main list.
    pub list: Option<Locator>,
    /// Only these columns, in this order. Empty for all.
    pub columns: Vec<String>,
    /// How the rows that are not drawn are reached.
    pub more: More,
    /// 100,000 at most. By default it is that with `save`, and else 1,000.
    pub max_rows: Option<usize>,
    /// Add a column with the absolute address for each column that has links.
    pub urls: bool,
    /// Write a `.csv`, `.json` or `.jsonl` file, and return only the first rows.
    pub save: Option<SaveAs>,
    /// The size of one page of rows; 20,000 by default.
    pub max_chars: Option<usize>,
    /// Continues the rows of an earlier result.
    pub cursor: Option<String>,
}

/// How `collect` reaches the rows that are not drawn.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum More {
    /// Scroll, and press what is surely the list's pager.
    #[default]
    Auto,
    /// Scroll, and press nothing.
    Scroll,
    /// Take what is there.
    None,
    /// Scroll, and press this control until it is gone or disabled.
    Control(Locator),
}

/// Why a collection ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Stop {
    /// The end of the list was seen.
    End,
    /// The list has more rows than were asked for.
    MaxRows,
    /// No more rows were asked for than those that are drawn.
    MoreNone,
    /// A control may give more rows, but is not surely the list's pager.
    UnsurePager,
    /// The pager was not pressed, since the call may not send input.
    NotPermitted,
    /// The pager gave no new rows, or a request for more failed.
    NoProgress,
    /// Some rows could not be reached.
    RowsMissed,
    /// The page states another number of rows.
    TotalDiffers,
    /// The list was still loading.
    Busy,
    /// The call ran out of time.
    Timeout,
    /// A step failed.
    Error,
}

/// The rows of a list.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Collected {
    /// How many rows were collected, whether or not this result has them all.
    pub count: usize,
    /// How many pages of the list were read.
    pub pages: usize,
    /// The rows are all that the list has.
    pub complete: bool,
    /// Why it ended.
    pub stopped_by: Stop,
    /// How many rows the page says that the list has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<usize>,
    /// The columns and a page of the rows.
    #[serde(flatten)]
    pub table: Table,
    /// Gives the next page of the rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// The file that has all the rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// The controls that may give more rows, and were not pressed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Match>,
    /// Other lists that could have been meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_lists: Vec<Match>,
    /// The failure that ended it early.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Error>,
    /// What else happened, such as the address at which the tab is now.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// Rows of text. In JSON each row is an object, keyed by the names of the columns.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Table {
    /// The names of the columns, which are unique.
    pub columns: Vec<String>,
    /// Each row has a text for every column.
    pub rows: Vec<Vec<String>>,
}

/// One row with the names of its columns.
pub(crate) struct Record<'a>(pub &'a [String], pub &'a [String]);

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(Some(2))?;
        fields.serialize_entry("columns", &self.columns)?;
        fields.serialize_entry("rows", &self.rows.iter().map(|row| Record(&self.columns, row)).collect::<Vec<_>>())?;
        fields.end()
    }
}
