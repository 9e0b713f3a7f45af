//! The words for what `collect` found.

use tabwire_engine::{Collected, Stop};
use tabwire_snapshot::quote;

pub(super) fn summary(collected: &Collected) -> String {
    let plural = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let saved = collected.path.as_ref().map(|path| format!(", saved to {}", path.display())).unwrap_or_default();
    let verdict = if collected.complete { "complete" } else { "NOT complete" };
    format!("{} from {}, {verdict}{saved}", plural(collected.count, "row"), plural(collected.pages, "page"))
}

/// The names of the columns, and then a line for each row.
pub(super) fn lines(collected: &Collected) -> impl Iterator<Item = String> {
    let line = |cells: &Vec<String>| {
        let line = cells.iter().map(|text| text.replace('|', "\\|")).collect::<Vec<_>>().join(" | ");
        quote::quote_imitations(line.trim()).into_owned()
    };
    std::iter::once(&collected.table.columns).chain(&collected.table.rows).map(line)
}

/// Why the rows are not all, and what to do about it.
pub(super) fn advice(collected: &Collected) -> Option<String> {
    let words = match collected.stopped_by {
        Stop::End => return None,
        Stop::MaxRows => "there are more rows: raise maxRows",
        Stop::MoreNone => "there may be more rows: leave out more",
        Stop::UnsurePager => "a control may give more rows, and was not pressed: if it does, pass its selector as more",
        Stop::NotPermitted => "the list has other pages, and pressing its pager needs the tier write",
        Stop::NoProgress => "the pager gave no new rows, or a request for more failed",
        Stop::RowsMissed => "some rows could not be reached",
        Stop::TotalDiffers => "the page states another number of rows",
        Stop::Busy => "the list was still loading: wait with idle, then collect again",
        Stop::Timeout => "the time ran out: narrow the list with the page's own filters",
        _ => "a step failed",
    };
    Some(format!("{words}{}", collected.total.map(|total| format!(" (the page says {total})")).unwrap_or_default()))
}
