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

/// The index of the first string that the analysis made.
const FIRST_MADE: usize = 1 << 31;
/// How many bytes a table may gain beyond the size that it began with, before it is begun again.
const SPARE_BYTES: usize = 1 << 18;

#[derive(Clone)]
pub(crate) struct Strings {
    /// The strings of the whole capture.
    shared: Arc<Packed>,
    /// The text that updates have brought.
    later: Packed,
    /// The names and values that the analysis has made.
    made: Packed,
    /// If `made` was taken over from an earlier tree, its size in the tree that began it.
    inherited_bytes: Option<usize>,
    is_captured: bool,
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
        let (later, made) = Default::default();
        Self { shared: Arc::new(shared), later, made, inherited_bytes: None, is_captured: false }
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: Str) -> &str {
        match index.index() {
            at if at < self.shared.len() => self.shared.get(at),
            at if at < FIRST_MADE => self.later.get(at - self.shared.len()),
            at => self.made.get(at - FIRST_MADE),
        }
    }

    pub(crate) fn add(&mut self, text: impl AsRef<str>) -> Str {
        if text.as_ref().is_empty() {
            return Str::default();
        }
        let (table, first) =
            if self.is_captured { (&mut self.made, FIRST_MADE) } else { (&mut self.later, self.shared.len()) };
        table.push(text.as_ref());
        Str::at((first + table.len()) as u32 - 1)
    }

    /// The index here of a string of the table that this one was made from.
    pub(crate) fn carry(&mut self, earlier: &Self, index: Str) -> Str {
        if index.index() < FIRST_MADE || self.has_earlier_names() { index } else { self.add(earlier.get(index)) }
    }

    /// Records that all strings so far came from the page.
    pub(crate) fn end_capture(&mut self) {
        self.is_captured = true;
    }

    /// The table for an update of the tree. Each update leaves some names unused, so now and then it starts without any.
    pub(crate) fn next(&self) -> Self {
        let bytes = self.made.text.len();
        let inherited_bytes = self.inherited_bytes.or(Some(bytes)).filter(|first| bytes <= 2 * first + SPARE_BYTES);
        let made = if inherited_bytes.is_some() { self.made.clone() } else { Packed::default() };
        Self { shared: Arc::clone(&self.shared), later: self.later.clone(), made, inherited_bytes, is_captured: false }
    }

    /// Whether the names and values of the tree before have the same indexes here.
    pub(crate) fn has_earlier_names(&self) -> bool {
        self.inherited_bytes.is_some()
    }

    pub(crate) fn forget_names(&mut self) {
        (self.made, self.inherited_bytes) = Default::default();
    }

    /// Whether updates have brought more text than a new capture would have.
    pub(crate) fn is_bloated(&self) -> bool {
        self.later.text.len() > self.shared.text.len() + SPARE_BYTES
    }
}

/// Omits the strings, because the table also holds some that no node refers to, such as passwords.
impl std::fmt::Debug for Strings {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Strings({})", self.shared.len() + self.later.len() + self.made.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_outlive_many_updates_in_a_table_that_stays_small() {
        let mut table = Strings::default();
        table.end_capture();
        let (mut name, mut restarts) = (table.add("Save"), 0);
        for round in 0..100 {
            let mut next = table.next();
            let text = next.add(format!("text {round}"));
            next.end_capture();
            name = next.carry(&table, name);
            next.add("x".repeat(SPARE_BYTES / 10));
            assert_eq!((next.get(name), next.get(text)), ("Save", &*format!("text {round}")));
            assert!(next.made.text.len() < 2 * SPARE_BYTES);
            restarts += usize::from(!next.has_earlier_names());
            table = next;
        }
        assert!((1..20).contains(&restarts), "{restarts}");
    }
}
