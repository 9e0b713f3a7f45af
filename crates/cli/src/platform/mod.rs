//! What differs between operating systems. No other module names a system call.

pub(crate) mod daemon;
pub(crate) mod files;
mod paths;
pub(crate) mod random;
mod runtime;
mod signals;
mod start;
pub(crate) mod stdio;
pub(crate) mod terminal;

pub(crate) use paths::{decode, enter_workspace, expand_home, working_dir};
pub(crate) use runtime::{block_on, block_on_all_cores, internal, until_signal};
pub(crate) use signals::end_signal;
pub(crate) use start::start;
pub(crate) use stdio::{Input, Output};
