//! Commands to one page.

mod accessibility;
pub(crate) mod calls;
mod capture;
pub(crate) mod console;
mod emulation;
mod evaluate;
mod front;
mod input;
mod mirror;
mod printing;
mod screenshot;
mod upload;
pub(crate) mod web_mcp;
