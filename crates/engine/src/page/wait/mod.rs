//! Waits for what an input or a navigation caused.

mod busy;
mod loading;
mod settle;
#[cfg(test)]
mod tests;
mod transfers;
mod waiter;

pub(crate) use busy::is_busy;
pub(crate) use transfers::{check_complete, save_finished, save_finished_for, too_large};
pub(crate) use waiter::{Effects, MAX_TIMER_MS, Waiter};
