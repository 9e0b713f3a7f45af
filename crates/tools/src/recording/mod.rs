//! Writes a session down, as a script or as a report.

mod playwright;
mod report;
mod script;
mod secrets;

pub use playwright::playwright_test;
pub(crate) use report::{Entry, ReportWriter};
pub(crate) use script::{Recordable, Recorder, SCRIPT_VERSION};
pub(crate) use secrets::check_whole;
