//! The selector grammar, and everything that can be looked for in a [`Tree`](crate::Tree) without the browser.
//!
//! CSS and XPath steps are parsed here and run by the browser.

mod busy;
mod context;
mod durable;
mod flat;
#[cfg(test)]
pub(crate) mod markup;
mod matching;
mod search;
mod selector;
mod similar;
#[cfg(test)]
mod tests;
mod unshown;
mod words;

pub use busy::{BusySign, busy_signs, busy_signs_after};
pub use context::context;
pub use durable::{description, durable_selectors, is_positional};
pub use matching::{matches, matches_in, prefer};
pub use search::{alerts, find, has_text};
pub use selector::{Selector, SelectorError, Step};
pub use similar::{near_misses, nearest_text};
pub use unshown::{closed_sections_with, may_fade_in};
pub use words::{bare_name, extends_a_word, is_partly_named};
