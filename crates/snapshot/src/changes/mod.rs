//! What an action changed and what a navigation led to, within a budget.

mod arrival;
mod diff;
mod look;
mod matching;
mod pager;
mod repeats;
mod report;

pub use arrival::arrival;
pub use diff::diff;
pub use look::looks_different;
