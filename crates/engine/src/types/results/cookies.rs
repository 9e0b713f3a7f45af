//! What the actions on cookies and saved state return.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Serialize;
use tabwire_cookies::{Browser as BrowserKind, Skip};

/// A profile of an installed browser.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CookieProfile {
    /// Whose it is.
    pub browser: BrowserKind,
    /// The id that picks it.
    pub profile: String,
    /// What the browser calls it.
    pub name: String,
    /// Its live cookies for the domains that were asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cookies: Option<usize>,
    /// Why they could not be counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// What an import did.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CookiesImported {
    /// The cookies that the browser has now.
    pub imported: usize,
    /// The others, by reason.
    pub skipped: BTreeMap<Skip, usize>,
    /// The browser that they came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser: Option<BrowserKind>,
    /// The id of the profile that they came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// What became of a file's local storage, if it had any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local_storage: Option<StorageImported>,
    /// Remarks on the import that the counts do not convey.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// Counts of local-storage items.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct StorageImported {
    /// Those that the browser has now.
    pub imported: usize,
    /// Those of origins that the guards refuse, and those that the browser did not keep.
    pub skipped: usize,
}

/// A saved `storageState` file.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StateSaved {
    /// Where it is.
    pub path: PathBuf,
    /// How many cookies it holds.
    pub cookies: usize,
    /// How many origins have local storage in it.
    pub origins: usize,
    /// How many items those have in all.
    pub items: usize,
    /// How many IndexedDB records.
    #[serde(skip_serializing_if = "super::page::is_zero")]
    pub records: usize,
    /// How many IndexedDB records were left out: the format cannot hold them, or their database is too large.
    #[serde(skip_serializing_if = "super::page::is_zero")]
    pub records_skipped: usize,
    /// Origins whose storage could not be read, such as those outside a fence that has narrowed.
    pub origins_skipped: usize,
    /// The session has been to more origins than it remembers, and the storage of the later ones is missing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl CookiesImported {
    /// Such as "2 expired, 1 malformed".
    pub fn skipped_in_words(&self) -> String {
        self.skipped.iter().map(|(reason, count)| format!("{count} {}", reason.words())).collect::<Vec<_>>().join(", ")
    }
}
