//! Finds the lines that say how long a list is and how to get its other pages.

use super::report::Entry;
use crate::Role;

/// How many lines to either side of a pager's control may hold the current page and the count.
const REACH: usize = 3;
const MAX_LINES: usize = 32;
const MAX_TEXT_BYTES: usize = 80;
const STEPS: [&str; 14] = [
    "next",
    "previous",
    "prev",
    "next page",
    "previous page",
    "last page",
    "show all",
    "show more",
    "load more",
    "older",
    "›",
    "»",
    "‹",
    "«",
];

fn name<'a>(entry: &'a Entry<'_>) -> Option<&'a str> {
    let is_control = matches!(entry.role, Role::Link | Role::Button | Role::Clickable);
    entry.text.split('"').nth(1).filter(|_| is_control)
}

fn page_number(entry: &Entry<'_>) -> Option<u16> {
    let words = if entry.role == Role::Text { entry.text.split(' ').next() } else { name(entry) };
    let (label, number) = words?.rsplit_once(' ').unwrap_or(("", words?));
    let is_page = label.is_empty() || label.to_lowercase().ends_with("page");
    number.parse().ok().filter(|number| is_page && *number < 1000)
}

/// The indexes of the pagers' controls, and of the short texts with a number beside them.
pub(super) fn pager_lines(entries: &[Entry<'_>]) -> Vec<usize> {
    let around = |index: usize| index.saturating_sub(REACH)..entries.len().min(index + REACH + 1);
    let is_control = |index: &usize| {
        let entry = &entries[*index];
        let Some(words) = name(entry).filter(|words| words.len() <= 24) else { return false };
        let follows = |own: u16| {
            let neighbours = [index.checked_sub(1), Some(index + 1)].into_iter().flatten();
            neighbours.filter_map(|at| page_number(entries.get(at)?)).any(|other| other.abs_diff(own) == 1)
        };
        let bare = words.trim_matches(|letter: char| !letter.is_alphanumeric());
        page_number(entry).is_some_and(follows)
            || STEPS.iter().any(|step| step.eq_ignore_ascii_case(bare) || *step == words)
    };
    let is_count = |index: &usize| {
        let Entry { role, text, .. } = &entries[*index];
        *role == Role::Text && text.len() <= MAX_TEXT_BYTES && text.contains(|letter: char| letter.is_ascii_digit())
    };
    let controls = (0..entries.len()).filter(is_control);
    let mut lines: Vec<usize> = controls.flat_map(|at| around(at).filter(is_count).chain([at])).collect();
    lines.sort_unstable();
    lines.dedup();
    // A pager follows its list, so of too many such lines the last are kept.
    lines.split_off(lines.len().saturating_sub(MAX_LINES))
}
