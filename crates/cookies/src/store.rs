//! Reads one profile's cookie store, without decrypting it.

pub(crate) mod chromium;
mod copy;
mod firefox;

use rusqlite::{Row, types::ValueRef};

use crate::{Browser, Cookie, Domains, Error, Jar, Profile};

/// A live cookie whose value is still encrypted.
pub(crate) struct Sealed {
    pub(crate) cookie: Cookie,
    pub(crate) blob: Vec<u8>,
    /// From schema 24 on, the hash of this text comes before the value.
    pub(crate) bound_host: Option<String>,
}

impl Sealed {
    /// Such as `v10`, which names the way it is encrypted.
    pub(crate) fn prefix(&self) -> [u8; 3] {
        self.blob.first_chunk().copied().unwrap_or_default()
    }
}

/// What a store has for some domains.
#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) jar: Jar,
    pub(crate) sealed: Vec<Sealed>,
}

impl Contents {
    pub(crate) fn count(&self) -> usize {
        self.jar.cookies.len() + self.sealed.len()
    }
}

pub(crate) fn read(profile: &Profile, domains: &Domains) -> Result<Contents, Error> {
    let read = copy::read_copy(&profile.database, |database| match profile.browser {
        Browser::Firefox => firefox::read(database, &profile.database, domains),
        _ => chromium::read(database, domains),
    });
    read.map_err(|problem| Error::Unreadable { profile: profile.to_string(), problem: problem.to_string() })
}

/// Reads a column as bytes, whether it is text or a blob, because browsers do not use these types consistently.
fn bytes<'r>(row: &'r Row<'_>, column: &str) -> rusqlite::Result<&'r [u8]> {
    Ok(match row.get_ref(column)? {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes,
        _ => &[],
    })
}

/// Reads a column as text, or returns `None` if it is not UTF-8.
fn text<'r>(row: &'r Row<'_>, column: &str) -> rusqlite::Result<Option<&'r str>> {
    Ok(str::from_utf8(bytes(row, column)?).ok())
}

/// Reads a column as an integer, or returns `None` if it is not one or this schema lacks it.
fn number(row: &Row<'_>, column: &str) -> Option<i64> {
    row.get(column).ok()
}
