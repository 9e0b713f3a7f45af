//! What has been entered in the page's fields. It tells records apart, and is never part of a label.

use std::ops::Range;

use tabwire_snapshot::{Role, Tree};

use super::{Passage, Scene, one_line};

/// A longer value is a text that is being written, and no name.
const MAX_ENTRY_CHARS: usize = 80;

pub(super) fn find(tree: &Tree) -> Vec<Passage> {
    let fields = tree.ids().map(|id| tree.node(id)).filter(|it| it.role().is_field() && it.role() != Role::Slider);
    let entries = fields.filter(|it| it.is_visible() && !it.is_password()).filter_map(|field| {
        let value = field.value().filter(|it| it.len() <= MAX_ENTRY_CHARS && it.contains(char::is_alphanumeric))?;
        let at = field.id().index();
        Some(Passage::new(at, one_line(value, MAX_ENTRY_CHARS), field.bounds(), Some(at)))
    });
    entries.collect()
}

impl Scene {
    /// The passages, and then the entries.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &Passage> {
        self.passages.iter().chain(&self.entries)
    }

    pub(crate) fn entries_in(&self, range: Range<usize>) -> &[Passage] {
        let index = |at: usize| self.entries.partition_point(|entry| entry.at < at);
        self.entries.get(index(range.start)..index(range.end)).unwrap_or_default()
    }
}
