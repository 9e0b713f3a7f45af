//! Waits for what an input or a navigation caused.

mod settle;
mod transfers;

pub(crate) use settle::SettleReport;
pub(crate) use transfers::{check_complete, save_finished, save_finished_for, too_large};
