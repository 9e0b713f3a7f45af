//! The actions on a page. Each is built from the steps in the folders beside this one.

pub(crate) mod ask;
pub(crate) mod audit;
pub(crate) mod collect;
pub(crate) mod download;
pub(crate) mod drag;
pub(crate) mod emulate;
pub(crate) mod expect;
pub(crate) mod form;
pub(crate) mod keyboard;
mod login;
#[cfg(feature = "ai")]
pub(crate) mod model_view;
pub(crate) mod navigate;
pub(crate) mod page_tools;
pub(crate) mod pdf;
mod pdf_text;
pub(crate) mod pointer;
pub(crate) mod profiling;
pub(crate) mod read;
mod reveal;
pub(crate) mod screenshot;
pub(crate) mod scroll;
pub(crate) mod storage;
pub(crate) mod thumbnail;
pub(crate) mod upload;
pub(crate) mod wait;
mod windowed;
