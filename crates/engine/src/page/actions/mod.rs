//! The actions on a page. Each is built from the steps in the folders beside this one.

mod ask;
mod audit;
mod download;
pub(crate) mod drag;
mod emulate;
mod form;
pub(crate) mod keyboard;
mod login;
pub(crate) mod model_view;
mod navigate;
mod pdf;
pub(crate) mod pointer;
mod profiling;
mod read;
mod screenshot;
mod scroll;
mod thumbnail;
mod upload;
mod wait;
