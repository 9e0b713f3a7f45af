//! Writes a session down, as a script or as a report.

mod report;
mod script;
mod secrets;

pub(crate) use report::{Entry, ReportWriter};
pub(crate) use script::{Recorder, SCRIPT_VERSION, is_recorded};
pub(crate) use secrets::check_whole;
