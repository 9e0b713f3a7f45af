//! `tabwire export`: writes a recorded script as a Playwright test.

use std::{fs, io, path::Path};

use tabwire_engine::{Code, Error, Result};

use super::{report::Report, run};

pub(super) fn run(script: &Path, output: Option<&Path>, overwrite: bool) -> Result<Report> {
    let title = script.file_stem().unwrap_or_default().to_string_lossy();
    let test = tabwire_tools::playwright_test(&title, &run::read_whole(script)?)?;
    let Some(output) = output else { return Ok(Report::of_text(&test)) };
    let file = if overwrite { fs::File::create(output) } else { fs::File::create_new(output) };
    file.and_then(|mut file| io::Write::write_all(&mut file, test.as_bytes())).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Error::new(Code::FileExists, format!("{} exists", output.display())),
        _ => Error::new(Code::FileError, format!("cannot write {}: {error}", output.display()))
            .hint("name a file in a folder that exists"),
    })?;
    Ok(Report::new(&serde_json::json!({"path": output.to_string_lossy()}), format!("wrote {}", output.display())))
}
