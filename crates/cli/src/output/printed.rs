//! Formats a reply for a front end, and chooses the command's exit status.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use serde::{Deserialize, Serialize};
use tabwire_engine::{Code, Error};
use tabwire_tools::{Context, Folders, Picture, Reply};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Text,
    Json,
    /// Indented JSON.
    Pretty,
    /// One line of JSON, as `tabwire run` prints it.
    Line,
    /// Text and images for a model.
    Mcp,
    /// Like `Mcp`, with the JSON result added as structured content.
    McpStructured,
}

impl Format {
    pub(crate) fn json(self, value: &impl Serialize) -> String {
        let text =
            if self == Self::Pretty { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) };
        crate::json::printable(text.unwrap_or_default())
    }

    /// The context of a call whose result is given in this format.
    pub(crate) fn context(self, folders: Folders) -> Context {
        let context = Context::new(folders);
        match self {
            Self::Text => context.save_screenshots(),
            Self::Json | Self::Pretty => context.save_screenshots().for_program(),
            Self::Line => context.for_program(),
            Self::Mcp | Self::McpStructured => context,
        }
    }
}

/// A reply that has been formatted for a front end.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Printed {
    pub(crate) output: String,
    pub(crate) status: u8,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) images: Vec<Image>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) structured: Option<serde_json::Value>,
    /// Known only in the process that ran the action.
    #[serde(skip)]
    pub(crate) error_code: Option<Code>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Image {
    pub(crate) mime_type: String,
    pub(crate) base64: String,
}

impl Printed {
    pub(crate) fn new(reply: &Reply, format: Format) -> Self {
        let output = match format {
            Format::Text | Format::Mcp | Format::McpStructured => reply.to_text(),
            Format::Json | Format::Pretty | Format::Line => format.json(&reply.to_json()),
        };
        let pictures = if matches!(format, Format::Mcp | Format::McpStructured) { reply.pictures() } else { vec![] };
        let image = |picture: Picture| Image { mime_type: picture.mime_type.to_owned(), base64: picture.base64 };
        Self {
            output,
            status: reply.error_code().map_or(0, Code::exit_status),
            images: pictures.into_iter().map(image).collect(),
            structured: (format == Format::McpStructured).then(|| reply.to_json_without_pictures()),
            error_code: reply.error_code(),
        }
    }

    pub(crate) fn is_ok(&self) -> bool {
        self.status == 0
    }

    pub(crate) fn refusal(error: Error, format: Format) -> Self {
        Self::refusal_with_notes(error, &[], format)
    }

    pub(crate) fn refusal_with_notes(error: Error, notes: &[String], format: Format) -> Self {
        let mut reply = Reply::refusal(error);
        notes.iter().for_each(|note| reply.note(note.clone()));
        Self::new(&reply, format)
    }

    /// Prints the reply and returns the exit status. An error in text format goes to standard error.
    pub(crate) fn print(mut self, format: Format) -> ExitCode {
        self.output.push('\n');
        let written = match (format, self.status) {
            (Format::Text, 1..) => io::stderr().write_all(self.output.as_bytes()),
            _ => io::stdout().write_all(self.output.as_bytes()),
        };
        match written {
            // A broken pipe only means that a reader such as `head` stopped early. Other errors, such as a full disk,
            // count.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe && self.status == 0 => {
                Code::FileError.exit_status().into()
            }
            _ => self.status.into(),
        }
    }
}
