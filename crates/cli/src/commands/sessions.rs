//! `tabwire sessions`: the background processes that are running.

use serde::Serialize;
use tabwire_engine::Result;

use super::report::Report;
use crate::{
    sessions::background::{self, ProcessStatus},
    settings::{Flags, Settings},
};

#[derive(Serialize)]
struct Fields {
    sessions: Vec<Row>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    name: String,
    state: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pid: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    idle_seconds: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<String>,
}

pub(super) fn list(flags: &Flags) -> Result<Report> {
    let mut sessions: Vec<_> = background::running(&Settings::salvage(flags)?)?.into_iter().map(row).collect();
    sessions.sort_by(|one, other| one.name.cmp(&other.name));
    let width = sessions.iter().map(|row| row.name.len()).max().unwrap_or_default();
    let line = |Row { name, state, pid, idle_seconds, expires_at }: &Row| {
        let time =
            idle_seconds.map(|it| format!(" for {it} s")).or(expires_at.as_ref().map(|it| format!(" until {it}")));
        let process = pid.map(|pid| format!(", process {pid}"));
        format!("{name:width$}  {state}{}{}", time.unwrap_or_default(), process.unwrap_or_default())
    };
    let text = sessions.iter().map(line).reduce(|lines, line| format!("{lines}\n{line}"));
    Ok(Report::new(&Fields { sessions }, text.unwrap_or_else(|| "no session is running".to_owned())))
}

fn row((name, status): (String, Option<ProcessStatus>)) -> Row {
    let Some(ProcessStatus { process, idle, retained_until }) = status else {
        return Row { name, state: "unknown", pid: None, idle_seconds: None, expires_at: None };
    };
    let state = match (retained_until, idle) {
        (Some(_), _) => "retained",
        (None, Some(_)) => "idle",
        (None, None) => "busy",
    };
    let expires_at = retained_until.and_then(|at| jiff::Timestamp::try_from(at).ok()).map(|at| format!("{at:.3}"));
    Row { name, state, pid: Some(process), idle_seconds: idle.map(|idle| idle.as_secs()), expires_at }
}
