//! File names for what a site sends.

use crate::envelope::is_invisible;

/// Under the usual limit of 255 bytes, with room for a " (2)" or a temporary suffix.
const MAX_BYTES: usize = 200;
const MAX_EXTENSION_BYTES: usize = 16;
/// Agents and test runners load a file of such a name from any folder of a project, `downloads` included.
const AUTOLOADED: [&str; 6] =
    ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", "conftest.py"];

/// Makes the name that a site suggests safe to create on any system.
///
/// The result is one path component that is not empty, hidden, over 200 bytes long, a Windows device, or a name that
/// tools load by themselves, such as `AGENTS.md`.
///
/// ```
/// assert_eq!(tabwire_policy::safe_file_name("../../.bashrc"), "bashrc");
/// ```
pub fn safe_file_name(suggested: &str) -> String {
    let last = suggested.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default();
    let visible = last.chars().filter(|&c| !is_invisible(c));
    let plain: String = visible.map(|c| if c.is_control() || "<>:\"|?*".contains(c) { '_' } else { c }).collect();
    // A leading dash would read as an option in a shell.
    let name = plain.trim_start_matches(|c| c == '-' || is_padding(c)).trim_end_matches(is_padding);
    let name = shorten(name, MAX_BYTES - 1);
    match name {
        _ if name.is_empty() => "download".to_owned(),
        _ if is_device(&name) || AUTOLOADED.iter().any(|it| it.eq_ignore_ascii_case(&name)) => format!("_{name}"),
        _ => name,
    }
}

/// Windows drops these from the end of a name.
fn is_padding(c: char) -> bool {
    c == '.' || c.is_whitespace()
}

fn shorten(name: &str, max_bytes: usize) -> String {
    if name.len() <= max_bytes {
        return name.to_owned();
    }
    let extension = name.rfind('.').map(|dot| &name[dot..]).filter(|it| it.len() <= MAX_EXTENSION_BYTES).unwrap_or("");
    let stem = &name[..name.floor_char_boundary(max_bytes - extension.len())];
    format!("{}{extension}", stem.trim_end_matches(is_padding))
}

pub(crate) fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_plain_files() {
        for (suggested, name) in [
            ("März 2031.tar.gz", "März 2031.tar.gz"),
            ("../../etc/passwd", "passwd"),
            (r"C:\Windows\a.exe", "a.exe"),
            ("a.txt:stream", "a.txt_stream"),
            (" .hidden. ", "hidden"),
            ("-rf", "rf"),
            ("..", "download"),
            ("", "download"),
            ("a\0b\n.txt", "a_b_.txt"),
            ("photo\u{202e}gpj.exe", "photogpj.exe"),
            ("nul", "_nul"),
            (".agents.md", "_agents.md"),
            ("Com1 .txt", "_Com1 .txt"),
            ("com10.txt", "com10.txt"),
        ] {
            assert_eq!(safe_file_name(suggested), name);
        }
    }

    #[test]
    fn long_names_keep_their_extension() {
        assert_eq!(safe_file_name(&format!("{}.pdf", "é".repeat(400))), format!("{}.pdf", "é".repeat(97)));
        assert_eq!(safe_file_name(&format!("aux{}x", " ".repeat(400))), "_aux");
    }
}
