//! Whether a list has more rows than the page draws.

use tabwire_rows::Finder;
use tabwire_snapshot::NodeId;

/// The rows that a list has on other pages, or draws only when they are scrolled to.
#[derive(Clone, Copy)]
pub(crate) struct Rest {
    /// How many rows the whole list has, if the page says.
    #[cfg_attr(not(feature = "local-ask"), expect(dead_code))]
    pub total: Option<usize>,
}

/// `None` if all the rows of the list are drawn.
pub(crate) fn rest(finder: &Finder<'_>, list: NodeId) -> Option<Rest> {
    let read = finder.at(list)?;
    let pager = finder.pager(&read);
    let total = pager.total.filter(|total| *total > read.rows.len());
    let is_paged = pager.total.is_none() && (pager.next.is_some() || pager.back.is_some());
    (read.is_partial || total.is_some() || is_paged).then_some(Rest { total })
}
