//! Captures of a page in, one neutral tree out: roles, names, states and visibility; then its rendering, paging and diffs.
//!
//! The crate does no I/O, is deterministic, does not recurse on the depth of a page and does not panic on any capture.

mod analysis;
mod arena;
mod builder;
pub mod capture;
mod changes;
pub mod control;
mod cursor;
mod geometry;
mod invisible;
mod layouts;
mod lineage;
pub mod markdown;
mod mask;
mod node;
mod outline;
pub mod query;
mod render;
mod role;
pub mod spans;
mod states;
mod strings;
mod style;
mod text;
mod tree;

pub use builder::TreeBuilder;
pub use changes::{arrival, diff, looks_different};
pub use cursor::{Cursor, ParseCursorError};
pub use geometry::Rect;
pub use invisible::{without_invisible, without_tag_characters};
pub use lineage::{Carried, Edition};
pub use mask::{FindSecrets, SecretPlace};
pub use node::Node;
pub use outline::{Line, Outline, Page};
pub use render::{RenderOptions, describe, icon_name, quote, render, render_again};
pub use role::Role;
pub use states::{Sort, States, Toggle};
pub use tree::{Document, DocumentId, NodeId, NodeKey, Tree};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
