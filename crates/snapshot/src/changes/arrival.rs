//! Renders the page that a navigation led to.

use super::repeats::folds;
use super::report::{Entry, Region, fit, regions};
use crate::Outline;

/// The page that a navigation led to, in at most `max_chars`.
///
/// A modal, alerts and the main content come first. Headers, menus and footers that `previous` had too are folded to a
/// line that names their controls. If that is still too long, controls and headings are kept before prose and long runs
/// of links, `…` marks each gap, and the last line says how much was left out.
pub fn arrival(previous: Option<&Outline>, now: &Outline, max_chars: Option<usize>) -> String {
    let parents = now.parents();
    let regions = regions(now, &parents);
    let mut folds = previous.map(|previous| folds(previous, now, &regions)).unwrap_or_default().into_iter().peekable();
    // Each entry with the line that it stands for, and the line that it is nested in.
    let mut listed: Vec<(usize, Option<usize>, Entry<'_>)> = Vec::new();
    let mut at = 0;
    while let Some(line) = now.lines.get(at) {
        let Some(fold) = folds.next_if(|fold| fold.lines.start == at) else {
            listed.push((at, parents[at], Entry::of(line, regions[at])));
            at += 1;
            continue;
        };
        let is_block = fold.is_block;
        let stands_for = if is_block { at } else { now.lines.len() };
        listed.push((stands_for, parents[at], Entry::summary(fold.text, 0, regions[at])));
        for index in fold.kept {
            listed.push((
                index,
                if is_block { Some(at) } else { parents[at] },
                Entry::of(&now.lines[index], regions[at]),
            ));
        }
        at = fold.lines.end;
    }
    // Everything after the main content stays in document order, including headers, menus and footers.
    let part = |region: Region| region.min(Region::Other);
    listed.sort_by_key(|(_, _, entry)| part(entry.region));

    let mut entry_of: Vec<Option<usize>> = vec![None; now.lines.len() + 1];
    let mut entries: Vec<Entry<'_>> = Vec::with_capacity(listed.len());
    for (index, parent, mut entry) in listed {
        let parent = parent.and_then(|parent| entry_of[parent]);
        entry.needs = parent.filter(|parent| part(entries[*parent].region) == part(entry.region));
        entry.depth = entry.needs.map_or(0, |parent| entries[parent].depth + 1);
        entry_of[index] = Some(entries.len());
        entries.push(entry);
    }
    fit(&entries, max_chars)
}
