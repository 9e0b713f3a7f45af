//! Firefox's `cookies.sqlite`, and the session cookies in its crash-recovery file.

use std::{fs, path::Path};

use rusqlite::Connection;
use serde::Deserialize;

use super::{Contents, copy::is_blank, number, text};
use crate::{Cookie, Domains, Jar, Partition, SameSite, Skip, cookie::site_of};

const FIRST_SCHEMA_IN_MILLISECONDS: i64 = 16;
/// It exists while Firefox runs, which is as long as session cookies are meant to last.
const RECOVERY_FILE: &str = "sessionstore-backups/recovery.jsonlz4";
const RECOVERY_MAGIC: &[u8] = b"mozLz40\0";
const MAX_RECOVERY_BYTES: usize = 256 << 20;

/// What keeps a cookie apart from the ordinary jar.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OriginAttributes {
    user_context_id: u32,
    private_browsing_id: u32,
    first_party_domain: String,
    partition_key: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Recovery {
    cookies: Vec<SessionCookie>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SessionCookie {
    host: String,
    name: String,
    value: String,
    path: Option<String>,
    secure: bool,
    httponly: bool,
    /// Left out when it is 0.
    same_site: i64,
    origin_attributes: OriginAttributes,
}

pub(super) fn read(database: &Connection, path: &Path, domains: &Domains) -> rusqlite::Result<Contents> {
    let mut jar = Jar::default();
    // Read these first: they are written less often than the database, so its duplicates should replace them.
    match fs::read(path.with_file_name(RECOVERY_FILE)).map(|file| recovery(&file)) {
        Ok(Some(recovery)) => add_session_cookies(recovery, domains, &mut jar),
        Ok(None) => jar.note("Firefox's session cookies could not be read"),
        Err(_) => {}
    }
    if !is_blank(database)? {
        add_stored_cookies(database, domains, &mut jar)?;
    }
    Ok(Contents { jar: jar.without_duplicates(), sealed: Vec::new() })
}

fn add_stored_cookies(database: &Connection, domains: &Domains, jar: &mut Jar) -> rusqlite::Result<()> {
    let schema: i64 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let ticks_a_second = if schema >= FIRST_SCHEMA_IN_MILLISECONDS { 1000.0 } else { 1.0 };
    let mut statement = database.prepare("SELECT * FROM moz_cookies ORDER BY rowid")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let Some(scope) = scope(text(row, "host")?.unwrap_or_default(), domains) else { continue };
        let (Some(name), Some(value), Some(path)) = (text(row, "name")?, text(row, "value")?, text(row, "path")?)
        else {
            jar.skip(Skip::Malformed);
            continue;
        };
        let cookie = Cookie {
            name: name.to_owned(),
            value: value.into(),
            path: path.to_owned(),
            expires: number(row, "expiry").map(|time| time as f64 / ticks_a_second),
            secure: number(row, "isSecure") == Some(1),
            http_only: number(row, "isHttpOnly") == Some(1),
            same_site: same_site(number(row, "sameSite")),
            ..scope
        };
        OriginAttributes::from_suffix(text(row, "originAttributes").ok().flatten().unwrap_or_default())
            .file(cookie, jar);
    }
    Ok(())
}

fn recovery(file: &[u8]) -> Option<Recovery> {
    let (size, block) = file.strip_prefix(RECOVERY_MAGIC)?.split_first_chunk()?;
    let size = usize::try_from(u32::from_le_bytes(*size)).ok().filter(|size| *size <= MAX_RECOVERY_BYTES)?;
    serde_json::from_slice(&lz4_flex::block::decompress(block, size).ok()?).ok()
}

fn add_session_cookies(recovery: Recovery, domains: &Domains, jar: &mut Jar) {
    for saved in recovery.cookies {
        let Some(scope) = scope(&saved.host, domains) else { continue };
        let cookie = Cookie {
            name: saved.name,
            value: saved.value.into(),
            path: saved.path.unwrap_or_else(|| "/".to_owned()),
            secure: saved.secure,
            http_only: saved.httponly,
            same_site: same_site(Some(saved.same_site)),
            ..scope
        };
        saved.origin_attributes.file(cookie, jar);
    }
}

fn scope(host: &str, domains: &Domains) -> Option<Cookie> {
    // Firefox writes IPv6 addresses without their brackets.
    Cookie::new(host, "", "").or_else(|| Cookie::new(&format!("[{host}]"), "", "")).filter(|it| domains.cover(it))
}

fn same_site(code: Option<i64>) -> SameSite {
    match code {
        Some(0) => SameSite::None,
        Some(1) => SameSite::Lax,
        Some(2) => SameSite::Strict,
        _ => SameSite::Unspecified,
    }
}

impl OriginAttributes {
    /// Reads the like of `^userContextId=2&partitionKey=%28https%2Cexample.com%29`.
    fn from_suffix(suffix: &str) -> Self {
        let mut attributes = Self::default();
        for (key, value) in url::form_urlencoded::parse(suffix.trim_start_matches('^').as_bytes()) {
            match &*key {
                "partitionKey" => attributes.partition_key = value.into(),
                "firstPartyDomain" => attributes.first_party_domain = value.into(),
                // Whatever else Firefox separates by must not be merged into the ordinary jar either.
                _ => attributes.user_context_id = u32::MAX,
            }
        }
        attributes
    }

    /// Puts the cookie into the jar, in its partition, unless it belongs to another jar.
    fn file(self, mut cookie: Cookie, jar: &mut Jar) {
        let site = site_of(&cookie.host);
        let is_under_other_site = !self.first_party_domain.is_empty() && self.first_party_domain != site;
        if self.user_context_id != 0 || self.private_browsing_id != 0 || is_under_other_site {
            return jar.skip(Skip::Container);
        }
        if !self.partition_key.is_empty() {
            // `(scheme,site)`, perhaps with a port, and with `f` if a foreign frame is in between.
            let parts: Vec<_> = self.partition_key.trim_matches(['(', ')']).split(',').collect();
            let [scheme, top, rest @ ..] = &parts[..] else { return jar.skip(Skip::Malformed) };
            cookie.partition = Partition::new(&format!("{scheme}://{top}"), *top != site || rest.contains(&"f"));
            if cookie.partition.is_none() {
                return jar.skip(Skip::Malformed);
            }
        }
        jar.add(cookie, None);
    }
}
