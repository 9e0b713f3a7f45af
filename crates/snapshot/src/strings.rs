//! The table that holds a tree's text, so that nodes stay small and an updated tree shares the text of its capture.

use std::num::NonZeroU32;
use std::sync::Arc;

use crate::without_invisible;

/// An index into [`Strings`]. It is stored plus one, so that an optional one takes no more room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Str(NonZeroU32);

impl Str {
    #[inline]
    pub(crate) fn at(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index))
    }

    #[inline(always)]
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// The empty string.
impl Default for Str {
    #[inline]
    fn default() -> Self {
        Self::at(0)
    }
}

/// Strings end to end in one buffer.
#[derive(Clone)]
struct Packed {
    text: String,
    /// Where each string starts, and where the last one ends.
    edges: Vec<usize>,
}

impl Default for Packed {
    fn default() -> Self {
        Self { text: String::new(), edges: vec![0] }
    }
}

impl Packed {
    #[inline]
    fn len(&self) -> usize {
        self.edges.len() - 1
    }

    #[inline(always)]
    fn get(&self, index: usize) -> &str {
        match self.edges.get(index..index + 2) {
            Some(&[start, end]) => self.text.get(start..end).unwrap_or_default(),
            _ => "",
        }
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(&without_invisible(text));
        self.edges.push(self.text.len());
    }
}

#[derive(Clone)]
pub(crate) struct Strings {
    /// The strings of the whole capture.
    shared: Arc<Packed>,
    /// Those that came after: first the text that updates brought, then what the analysis made.
    own: Packed,
    /// How many of `own` came from the page.
    captured: usize,
}

impl Default for Strings {
    fn default() -> Self {
        Self::of_capture(Vec::new())
    }
}

impl Strings {
    /// Takes over the tables of a capture. Their strings are numbered in order, from 1.
    pub(crate) fn of_capture(tables: Vec<Vec<String>>) -> Self {
        let mut shared = Packed::default();
        shared.text.reserve_exact(tables.iter().flatten().map(String::len).sum());
        shared.push("");
        tables.into_iter().flatten().for_each(|text| shared.push(&text));
        Self { shared: Arc::new(shared), own: Packed::default(), captured: 0 }
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: Str) -> &str {
        match index.index().checked_sub(self.shared.len()) {
            None => self.shared.get(index.index()),
            Some(own) => self.own.get(own),
        }
    }

    pub(crate) fn add(&mut self, text: impl AsRef<str>) -> Str {
        if text.as_ref().is_empty() {
            return Str::default();
        }
        self.own.push(text.as_ref());
        Str::at((self.shared.len() + self.own.len()) as u32 - 1)
    }

    /// The index here of a string of the table that this one was made from.
    pub(crate) fn carry(&mut self, earlier: &Self, index: Str) -> Str {
        if index.index() < earlier.shared.len() + earlier.captured {
            return index;
        }
        self.own.text.push_str(earlier.get(index));
        self.own.edges.push(self.own.text.len());
        Str::at((self.shared.len() + self.own.len()) as u32 - 1)
    }

    /// Records that all strings so far came from the page.
    pub(crate) fn end_capture(&mut self) {
        self.captured = self.own.len();
    }

    /// A copy without the strings that the analysis made.
    pub(crate) fn as_captured(&self) -> Self {
        let edges = self.own.edges.get(..=self.captured).unwrap_or(&[0]);
        let text = self.own.text.get(..edges.last().copied().unwrap_or(0)).unwrap_or_default();
        let mut own = Packed { text: String::with_capacity(self.own.text.len()), edges: edges.to_vec() };
        own.text.push_str(text);
        Self { shared: Arc::clone(&self.shared), own, captured: self.captured }
    }

    /// Whether updates have brought more text than a new capture would have.
    pub(crate) fn is_bloated(&self) -> bool {
        self.own.edges.get(self.captured).is_some_and(|bytes| *bytes > self.shared.text.len() + (1 << 18))
    }
}

/// Omits the strings, because the table also holds some that no node refers to, such as passwords.
impl std::fmt::Debug for Strings {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Strings({})", self.shared.len() + self.own.len())
    }
}
