#![doc = include_str!("../README.md")]

mod cards;
mod cell;
mod census;
mod columns;
mod fields;
mod finder;
mod list;
mod pager;
mod rank;
mod sketch;
mod stitch;
mod table;

pub use cell::Cell;
pub use columns::Columns;
pub use finder::Finder;
pub use list::{List, Row, Signature};
pub use pager::{Pager, Turn, is_disabled};
pub use sketch::Sketch;
pub use stitch::{Seam, Stitcher};
