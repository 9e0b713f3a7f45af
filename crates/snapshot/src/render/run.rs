//! Joins text nodes into the runs that become lines.

use crate::text::is_unreadable;
use crate::{Node, NodeKey, Rect};

/// Blocks on one line of the screen that are at most this far apart read as one run.
const MAX_GAP: f64 = 24.0;
const MAX_LINE_HEIGHT: f64 = 48.0;

/// The text gathered since the last line.
#[derive(Clone, Debug, Default)]
pub(super) struct Run {
    text: String,
    key: Option<NodeKey>,
    /// White space that is written only if more text follows.
    pending: String,
    /// Cell borders that have been crossed since the last text.
    borders: usize,
    /// A block has started or ended since the last text.
    broken: bool,
    last_bounds: Option<Rect>,
    struck: bool,
}

/// How a piece of text is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Manner {
    pub keeps_spaces: bool,
    /// No-break spaces are kept, as code editors indent with them.
    pub is_code: bool,
    pub struck: bool,
    pub raised: bool,
    /// In a table row, where a bar would pass for a cell border.
    pub in_row: bool,
}

impl Run {
    /// The run as it would be if its text had been this much further on the screen.
    pub(super) fn shifted(&self, (x, y): (f64, f64)) -> Self {
        Self { last_bounds: self.last_bounds.map(|it| Rect { x: it.x + x, y: it.y + y, ..it }), ..self.clone() }
    }

    /// Whether the two would go on alike.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let edges = |it: Rect| [it.x, it.y, it.width, it.height].map(|length| (length * 8.0).round() as i64);
        let state = |it: &Self| (it.key, it.borders, it.broken, it.struck, it.last_bounds.map(edges));
        state(self) == state(other) && (&self.text, &self.pending) == (&other.text, &other.pending)
    }

    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    pub(super) fn space(&mut self) {
        if self.pending.is_empty() && !self.text.is_empty() {
            self.pending.push(' ');
        }
    }

    pub(super) fn block_edge(&mut self) {
        self.broken = true;
        self.space();
    }

    /// Crosses into another cell. Empty cells are counted only where columns matter.
    pub(super) fn cell_border(&mut self, counts_empty: bool) {
        if counts_empty || !self.text.is_empty() {
            self.borders = if counts_empty { self.borders + 1 } else { 1 };
        }
        self.broken = false;
    }

    /// Whether `next` belongs on a line of its own.
    pub(super) fn ends_before(&self, next: Node<'_>) -> bool {
        let side_by_side = self.last_bounds.zip(next.bounds()).is_some_and(|(last, next)| {
            let shared = last.bottom().min(next.bottom()) - last.y.max(next.y);
            let is_one_line =
                last.height.max(next.height) <= MAX_LINE_HEIGHT && shared > last.height.max(next.height) / 2.0;
            is_one_line && (-1.0..=MAX_GAP).contains(&(next.x - last.right()))
        });
        self.broken && !self.text.is_empty() && !side_by_side
    }

    /// Adds text that holds no line break to keep.
    pub(super) fn push(&mut self, source: Node<'_>, piece: &str, manner: Manner) {
        let mut started = false;
        for character in piece.chars() {
            if character.is_whitespace() {
                match character {
                    '\t' if manner.keeps_spaces => self.pending.push('\t'),
                    '\u{a0}' if manner.is_code => self.pending.push(' '),
                    _ if manner.keeps_spaces => self.pending.push(' '),
                    _ => self.space(),
                }
            } else if !is_unreadable(character) {
                if !std::mem::replace(&mut started, true) {
                    self.start_piece(source, character, manner);
                }
                if !self.pending.is_empty() {
                    self.text.push_str(&self.pending);
                    self.pending.clear();
                }
                if character == '|' && manner.in_row {
                    self.text.push('\\');
                }
                self.text.push(character);
            }
        }
    }

    fn start_piece(&mut self, source: Node<'_>, first: char, manner: Manner) {
        if self.struck && (!manner.struck || self.borders > 0) {
            self.text.push_str("~~");
            self.struck = false;
        }
        if self.borders > 0 {
            self.pending.clear();
            self.space();
            self.pending.extend(std::iter::repeat_n("| ", std::mem::take(&mut self.borders)));
        }
        if manner.struck && !self.struck {
            self.pending.push_str("~~");
            self.struck = true;
        }
        // Ten to the power of two must not read as a hundred and two.
        let joins_digits = first.is_ascii_digit() && self.text.ends_with(|last: char| last.is_ascii_digit());
        if manner.raised && joins_digits && self.pending.is_empty() {
            self.pending.push('^');
        }
        self.key = self.key.or(Some(source.key()));
        (self.broken, self.last_bounds) = (false, source.bounds());
    }

    /// Ends the run, and gives its text and first node unless it says nothing.
    pub(super) fn take(&mut self) -> Option<(String, NodeKey)> {
        let Self { mut text, key, struck, .. } = std::mem::take(self);
        if struck {
            text.push_str("~~");
        }
        let only_separates = text.chars().all(|character| matches!(character, '|' | '·' | '•' | ' ' | '\\'));
        Some((text, key?)).filter(|_| !only_separates)
    }
}
