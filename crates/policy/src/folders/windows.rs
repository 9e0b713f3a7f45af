//! The ways in which Windows lets a path mean something other than a file of that name.

use std::{
    ffi::OsStr,
    path::{PathBuf, Prefix, PrefixComponent},
};

use crate::file_name::is_device;

pub(super) fn is_drive(prefix: PrefixComponent<'_>) -> bool {
    matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_))
}

/// One spelling for each drive and share, so that paths on it can be compared.
pub(super) fn volume(prefix: PrefixComponent<'_>) -> PathBuf {
    match prefix.kind() {
        Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => format!("{}:", char::from(letter)).into(),
        Prefix::UNC(host, share) | Prefix::VerbatimUNC(host, share) => {
            [r"\\".as_ref(), host, r"\".as_ref(), share].join(OsStr::new("")).to_ascii_lowercase().into()
        }
        _ => prefix.as_os_str().into(),
    }
}

/// False for a name that means a device, a hidden stream of another file (`a.txt:x`), or another file (`a.txt.`).
pub(super) fn is_plain(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    !name.contains([':', '*', '?', '"', '<', '>', '|']) && !name.ends_with(['.', ' ']) && !is_device(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_means_something_else_is_not_plain() {
        for name in ["tabwire.toml::$DATA", "a.txt:x", "tabwire.toml.", "tabwire.toml ", "nul", "COM1.txt", "??"] {
            assert!(!is_plain(name.as_ref()), "{name}");
        }
        for name in ["report (2).pdf", ".env", "null.txt", "Übersicht"] {
            assert!(is_plain(name.as_ref()), "{name}");
        }
    }
}
