//! Whether a file's format fits its extension.

use std::path::Path;

use crate::types::{Code, Error, Result};

/// Formats with a signature, and the extension of each.
const SIGNATURES: [(&[u8], &str); 6] = [
    (b"%PDF-", "pdf"),
    (b"\x89PNG\r\n", "png"),
    (b"\xff\xd8\xff", "jpg"),
    (b"GIF8", "gif"),
    (b"PK\x03\x04", "zip"),
    (b"\x1f\x8b\x08", "gz"),
];

/// Extensions that name exactly one format. Only these are corrected, because many other formats are really a ZIP
/// archive or a PDF.
const DEFINITE: &str = "pdf png jpg jpeg gif webp svg zip gz csv tsv txt md json jsonl xml html htm";

/// The path's extension in lower case.
pub(super) fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}

/// Refuses `path` if its extension names a different format than that of `usual_name`. It is for files that we
/// generate.
pub(super) fn check(path: &Path, usual_name: &str) -> Result<()> {
    let (Some(given), Some(usual)) = (extension(path), extension(Path::new(usual_name))) else { return Ok(()) };
    let fits = given == usual || matches!((&*usual, &*given), ("jpg", "jpeg") | ("har" | "heapsnapshot", "json"));
    // An ending such as `.bak` or `.2031` claims no format.
    let names_a_format = mime_guess::from_ext(&given).first_raw().is_some_and(|it| it != "application/octet-stream")
        || matches!(&*given, "har" | "heapsnapshot" | "jsonl");
    if fits || !names_a_format {
        return Ok(());
    }
    Err(Error::new(Code::InvalidArguments, format!("{} ends in .{given}, and the file is a .{usual}", path.display()))
        .hint(format!("give a path that ends in .{usual}")))
}

/// The right extension for a download that begins with `start`, if that of `path` is surely wrong.
pub(super) fn correction(path: &Path, start: &[u8]) -> Option<&'static str> {
    let (given, (_, actual)) = (extension(path)?, SIGNATURES.iter().find(|(mark, _)| start.starts_with(mark))?);
    let given = if given == "jpeg" { "jpg" } else { &given };
    let is_office = matches!(given, "docx" | "xlsx" | "pptx") && *actual != "zip";
    (is_office || (given != *actual && DEFINITE.split(' ').any(|it| it == given))).then_some(actual)
}
