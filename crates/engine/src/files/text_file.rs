//! Saves the text of a result, in place of returning it.

use super::Destination;
use crate::types::{Call, Code, Error, Result, SaveAs, SavedFile};

/// A file for a text. Its path is checked first, so that a bad one is refused before any work is done.
#[derive(Debug)]
pub struct TextFile {
    destination: Destination,
    extension: Option<String>,
}

impl TextFile {
    /// Checks the path against the call's folders. Its extension, if it has one, must be among `extensions`.
    pub fn check(save: &SaveAs, extensions: &[&str], call: &Call) -> Result<Self> {
        let destination = Destination::check(&call.folders, save)?;
        let extension = destination.extension();
        if extension.as_deref().is_some_and(|own| !extensions.contains(&own)) {
            return Err(Error::new(Code::InvalidArguments, "the path's extension does not fit the content")
                .hint(format!("use a path that ends in .{}", extensions.join(", ."))));
        }
        Ok(Self { destination, extension })
    }

    /// The path's extension in lower case.
    pub fn extension(&self) -> Option<&str> {
        self.extension.as_deref()
    }

    /// Writes the file. If the path is a folder, the file gets `usual_name` or a free name like it.
    pub fn write(self, text: &str, usual_name: &str) -> Result<SavedFile> {
        self.write_with(usual_name, |part| part.write(text.as_bytes()))
    }

    pub(super) fn write_with(
        self,
        usual_name: &str,
        write: impl FnOnce(&mut super::Part) -> Result<()>,
    ) -> Result<SavedFile> {
        let name = self.extension.map_or_else(|| usual_name.to_owned(), |extension| format!("text.{extension}"));
        let mut part = self.destination.begin()?;
        write(&mut part)?;
        part.save(&name)
    }
}
