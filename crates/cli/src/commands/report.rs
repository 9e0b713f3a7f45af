//! The output of a utility command, such as `setup` or `doctor`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use serde::Serialize;
use serde_json::Value;
use tabwire_engine::Error;

use crate::output::{Format, Printed};

/// A command's result, printable as JSON or as text. In text form, notes go to standard error, so that the result can
/// be piped.
#[derive(Serialize)]
pub(super) struct Report {
    ok: bool,
    #[serde(flatten)]
    fields: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    #[serde(skip)]
    text: String,
    /// A remark that appears only in the text form, because the JSON fields already hold the same information.
    #[serde(skip)]
    aside: Option<String>,
}

#[derive(Serialize)]
struct Text<'a> {
    text: &'a str,
}

impl Report {
    /// `fields` are the result as JSON, and `text` the same for a person.
    pub(super) fn new(fields: &impl Serialize, text: impl Into<String>) -> Self {
        // These types have only strings for keys and no raw paths, so they always serialize.
        let fields = serde_json::to_value(fields).unwrap_or_default();
        Self { ok: true, fields, notes: Vec::new(), error: None, text: text.into(), aside: None }
    }

    /// For a result that is a file's content.
    pub(super) fn of_text(text: &str) -> Self {
        Self::new(&Text { text }, text.trim_end())
    }

    pub(super) fn notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    pub(super) fn aside(self, aside: String) -> Self {
        Self { aside: Some(aside), ..self }
    }

    pub(super) fn failing(self, error: Option<Error>) -> Self {
        Self { ok: error.is_none(), error, ..self }
    }

    pub(super) fn print(self, format: Format) -> ExitCode {
        let printed = |output, status| Printed { output, status, images: vec![], structured: None, error_code: None };
        if format != Format::Text {
            let status = self.error.as_ref().map_or(0, |error| error.code.exit_status());
            return printed(format.json(&self), status).print(format);
        }
        let status = printed(self.text, 0).print(format);
        self.notes.iter().chain(&self.aside).for_each(|note| _ = writeln!(io::stderr(), "{note}"));
        self.error.map_or(status, |error| Printed::refusal(error, format).print(format))
    }
}
