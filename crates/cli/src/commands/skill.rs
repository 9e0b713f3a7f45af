//! `tabwire skill`: a page that teaches an agent the command line.

use serde::Serialize;
use tabwire_engine::{Code, Error, Result};

use super::{
    hosts::{self, Host, Scope},
    report::Report,
};
use crate::edit::{self, Readers};

pub(super) const TEXT: &str = include_str!("SKILL.md");

#[derive(Serialize)]
struct Fields {
    path: String,
    changed: bool,
}

pub(super) fn install(host: Option<&Host>, scope: Scope, overwrite: bool) -> Result<Report> {
    let file = hosts::skills_folder(host, scope)?.join("tabwire").join("SKILL.md");
    let path = file.display().to_string();
    let changed = edit::update(&file, Readers::Usual, |old| match old {
        // Git may have changed the line ends.
        _ if old.lines().eq(TEXT.lines()) => Ok(old.to_owned()),
        _ if overwrite || old.is_empty() => Ok(TEXT.to_owned()),
        _ => Err(Error::new(Code::FileExists, format!("{path} was edited, or is from another version"))
            .hint("add --overwrite to replace it")),
    })?;
    let text = if changed { format!("wrote {path}") } else { format!("{path} is up to date") };
    let report = Report::new(&Fields { path, changed }, text);
    if super::setup::is_on_path() {
        return Ok(report);
    }
    Ok(report.aside(
        "the skill runs tabwire, which the agent's shell will not find: install it, or add it to PATH".to_owned(),
    ))
}
