//! The table that holds a tree's text, so that nodes stay small and a capture's strings are never copied.

use std::borrow::Cow;

use crate::without_invisible;

/// An index into [`Strings`]. The default is the empty string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Str(pub u32);

#[derive(Clone)]
pub(crate) struct Strings(Vec<String>);

impl Default for Strings {
    fn default() -> Self {
        Self(vec![String::new()])
    }
}

impl Strings {
    pub(crate) fn get(&self, index: Str) -> &str {
        self.0.get(index.0 as usize).map_or("", String::as_str)
    }

    pub(crate) fn add(&mut self, text: impl Into<String>) -> Str {
        let text = text.into();
        if text.is_empty() {
            return Str::default();
        }
        self.0.push(without_invisible_owned(text));
        Str(self.0.len() as u32 - 1)
    }

    /// Takes over a whole table, and returns the index of its first string.
    pub(crate) fn adopt(&mut self, table: Vec<String>) -> u32 {
        let first = self.0.len() as u32;
        self.0.extend(table.into_iter().map(without_invisible_owned));
        first
    }
}

fn without_invisible_owned(text: String) -> String {
    if let Cow::Owned(cleaned) = without_invisible(&text) { cleaned } else { text }
}

/// Omits the strings, because the table also holds some that no node refers to, such as passwords.
impl std::fmt::Debug for Strings {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Strings({})", self.0.len())
    }
}
