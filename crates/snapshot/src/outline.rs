//! A rendered snapshot, and its pages.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::render::Trail;
use crate::text::cut_outside_refs;
use crate::{NodeKey, Role};

/// Nesting deeper than this is drawn flat, so that output stays linear in the size of the page.
const MAX_INDENT: usize = 24;

/// One line of an [`Outline`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    /// Shared, because the outline of an updated tree takes over most lines of the one before.
    pub(crate) text: Arc<str>,
    pub(crate) depth: usize,
    pub(crate) key: NodeKey,
    pub(crate) role: Role,
    pub(crate) reference: Option<u64>,
    /// Where the role and the quoted name end.
    pub(crate) label_end: usize,
    /// Where the states and values stand: after the ref, and before any text.
    pub(crate) details: Range<usize>,
    pub(crate) named: bool,
    pub(crate) operable: bool,
    pub(crate) focused: bool,
    pub(crate) modal: bool,
    pub(crate) footer: bool,
}

/// Ends a focused element's details.
pub(crate) const FOCUSED: &str = " focused";

impl Line {
    /// The line without its indentation.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// How deep it is nested.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The element that it stands for, or its first text node.
    pub fn key(&self) -> NodeKey {
        self.key
    }

    /// The number of the ref that it shows.
    pub fn reference(&self) -> Option<u64> {
        self.reference
    }

    pub(crate) fn append(&mut self, more: &str) {
        self.text = [self.text(), more].concat().into();
    }

    /// The role and quoted name of an element, or the whole of a text line.
    pub(crate) fn label(&self) -> &str {
        self.text.get(..self.label_end).filter(|_| self.role != Role::Text).unwrap_or(&self.text)
    }

    /// The line without its focus marker.
    pub(crate) fn without_focus(&self) -> Cow<'_, str> {
        match self.text.split_at_checked(self.details.end).filter(|_| self.focused) {
            Some((head, tail)) => format!("{}{tail}", head.strip_suffix(FOCUSED).unwrap_or(head)).into(),
            None => self.text().into(),
        }
    }

    /// The line without its ref and focus marker, so that it compares equal across renderings of the same content.
    pub(crate) fn content(&self) -> Cow<'_, str> {
        let text = self.without_focus();
        match text.get(self.details.start..).filter(|_| self.reference.is_some()) {
            Some(rest) => format!("{}{rest}", self.label()).into(),
            None => text,
        }
    }
}

pub(crate) fn indent(depth: usize) -> impl Iterator<Item = char> {
    std::iter::repeat_n(' ', depth.min(MAX_INDENT))
}

/// A rendered snapshot. It does not borrow its tree, and its `Display` is the whole text.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub(crate) lines: Vec<Line>,
    /// Only a rendering of a whole tree with the default options has one.
    pub(crate) trail: Option<Trail>,
}

impl PartialEq for Outline {
    fn eq(&self, other: &Self) -> bool {
        self.lines == other.lines
    }
}

impl Eq for Outline {}

/// A part of an [`Outline`]'s text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// The text, without a line break at its end.
    pub text: String,
    /// Where the next page starts, unless this is the last.
    pub next: Option<usize>,
}

impl Outline {
    /// Its lines.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// Whether the page shows nothing.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// As many whole lines as fit in `max_bytes`, starting at `from`: 0, or the `next` of an earlier page.
    ///
    /// A line that fits no page is split over several. A page always holds at least one character.
    pub fn page(&self, from: usize, max_bytes: usize) -> Page {
        let mut text = String::new();
        let (mut start, mut room) = (0, max_bytes.max(1));
        for line in &self.lines {
            // Positions count the bytes of each line and one for its end. Indentation is not counted.
            let line_start = start;
            start += line.text.len() + 1;
            if start <= from {
                continue;
            }
            let skip = line.text.ceil_char_boundary(from.saturating_sub(line_start));
            let rest = line.text.get(skip..).unwrap_or_default();
            let depth = if skip == 0 { line.depth.min(MAX_INDENT) } else { 0 };
            let needed = usize::from(!text.is_empty()) + depth + rest.len();
            if needed > room && !text.is_empty() {
                return Page { text, next: Some(line_start) };
            }
            if !text.is_empty() {
                text.push('\n');
            }
            text.extend(indent(depth));
            let cut = if needed > room { split_point(rest, room.saturating_sub(depth).max(1)) } else { rest.len() };
            text.push_str(rest.get(..cut).unwrap_or(rest));
            if cut < rest.len() {
                return Page { text, next: Some(line_start + skip + cut) };
            }
            room = room.saturating_sub(needed);
        }
        Page { text, next: None }
    }

    /// One past the last line that is nested in each line.
    pub(crate) fn ends(&self) -> Vec<usize> {
        let mut ends = vec![self.lines.len(); self.lines.len()];
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            while let Some((closed, _)) = open.pop_if(|(_, depth)| *depth >= line.depth) {
                ends[closed] = index;
            }
            open.push((index, line.depth));
        }
        ends
    }

    /// The line that each line is nested in.
    pub(crate) fn parents(&self) -> Vec<Option<usize>> {
        let mut open: Vec<(usize, usize)> = Vec::new();
        let parent_of = |(index, line): (usize, &Line)| {
            while open.pop_if(|(_, depth)| *depth >= line.depth).is_some() {}
            let parent = open.last().map(|(parent, _)| *parent);
            open.push((index, line.depth));
            parent
        };
        self.lines.iter().enumerate().map(parent_of).collect()
    }
}

/// Where to cut `text` so that at most `max_bytes` come first: after a space if there is one, to keep refs whole.
fn split_point(text: &str, max_bytes: usize) -> usize {
    let limit = text.floor_char_boundary(max_bytes).max(text.ceil_char_boundary(1));
    if limit == text.len() {
        return limit;
    }
    let after_space = text[..limit].rfind(' ').filter(|at| *at > limit / 2).map(|at| at + 1);
    after_space.unwrap_or_else(|| {
        let cut = cut_outside_refs(text, limit);
        // Do not start a page with the `@` of an email address, which would look like a ref.
        let is_in_address = text[cut..].starts_with('@') && text[..cut].ends_with(char::is_alphanumeric);
        let cut = if is_in_address { text.floor_char_boundary(cut - 1) } else { cut };
        if cut == 0 { limit } else { cut }
    })
}

impl fmt::Display for Outline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, line) in self.lines.iter().enumerate() {
            let separator = if index == 0 { "" } else { "\n" };
            write!(formatter, "{separator}{:width$}{}", "", line.text, width = line.depth.min(MAX_INDENT))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_line_makes_no_ref() {
        let split = |text: &'static str, max_bytes| text.split_at(split_point(text, max_bytes));
        for max_bytes in [6, 9, 10] {
            assert_eq!(split("robert@e2.example", max_bytes), ("rober", "t@e2.example"), "{max_bytes}");
        }
        assert_eq!(split("tab @e12345", 8), ("tab ", "@e12345"));
        assert_eq!(split("@e12345", 4), ("@e12", "345"), "a page is never empty");
    }
}
