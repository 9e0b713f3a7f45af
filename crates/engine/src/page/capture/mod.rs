//! Captures a page, and decides when the last capture will do.

mod capturer;
mod cover;
mod page_capture;
pub(crate) mod paging;

pub(crate) use cover::Masking;
pub(crate) use page_capture::{Element, PageCapture};
pub(crate) use paging::{Content, Cursor};
