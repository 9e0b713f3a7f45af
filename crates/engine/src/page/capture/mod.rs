//! Captures a page, and decides when the last capture will do.

mod cache;
mod capturer;
mod cover;
mod page_capture;
mod paging;
mod update;
mod viewport;

pub(crate) use cache::CaptureCache;
pub(crate) use capturer::Capturer;
pub(crate) use cover::covered_shot;
pub use page_capture::PageTree;
pub(crate) use page_capture::{Element, PageCapture};
pub(crate) use paging::{Content, Cursor, Shown, parse_cursor};
pub(crate) use viewport::{Area, Label, draw_marks, frame_shot, relative_to, viewport_jpeg};
