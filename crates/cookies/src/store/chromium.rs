//! The `Cookies` database of Chromium and the browsers built on it.

use rusqlite::{Connection, Row};

use super::{Contents, Sealed, bytes, copy::is_blank, number, text};
use crate::{Cookie, Domains, Partition, Priority, SameSite, Skip};

const FIRST_SCHEMA_WITH_HOST_HASH: i64 = 24;

pub(super) fn read(database: &Connection, domains: &Domains) -> rusqlite::Result<Contents> {
    let mut contents = Contents::default();
    if is_blank(database)? {
        return Ok(contents);
    }
    let schema: i64 =
        database.query_row("SELECT CAST(value AS INTEGER) FROM meta WHERE key = 'version'", [], |row| row.get(0))?;
    // Setting a cookie inserts a new row, so among duplicates the later row is the newer.
    let mut statement = database.prepare("SELECT * FROM cookies ORDER BY rowid")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let host = text(row, "host_key")?.unwrap_or_default();
        let Some(scope) = Cookie::new(host, "", "").filter(|scope| domains.cover(scope)) else { continue };
        let blob = bytes(row, "encrypted_value")?;
        match cookie(row, scope)? {
            None => contents.jar.skip(Skip::Malformed),
            Some(cookie) if blob.is_empty() || !cookie.is_live() => contents.jar.add(cookie, None),
            Some(cookie) => {
                let bound_host = (schema >= FIRST_SCHEMA_WITH_HOST_HASH).then(|| host.to_owned());
                contents.sealed.push(Sealed { cookie, blob: blob.to_vec(), bound_host });
            }
        }
    }
    Ok(contents)
}

fn cookie(row: &Row<'_>, scope: Cookie) -> rusqlite::Result<Option<Cookie>> {
    let (Some(name), Some(value), Some(path)) = (text(row, "name")?, text(row, "value")?, text(row, "path")?) else {
        return Ok(None);
    };
    let partition = match text(row, "top_frame_site_key").ok().flatten().filter(|site| !site.is_empty()) {
        Some(site) => match Partition::new(site, number(row, "has_cross_site_ancestor") != Some(0)) {
            None => return Ok(None),
            partition => partition,
        },
        None => None,
    };
    let expires = number(row, "expires_utc").filter(|time| *time != 0 && number(row, "has_expires") != Some(0));
    Ok(Some(Cookie {
        name: name.to_owned(),
        value: value.into(),
        path: path.to_owned(),
        expires: expires.map(|time| crate::cookie::unix_seconds(time as f64)),
        secure: row.get("is_secure")?,
        http_only: row.get("is_httponly")?,
        same_site: match number(row, "samesite") {
            Some(0) => SameSite::None,
            Some(1) => SameSite::Lax,
            Some(2) => SameSite::Strict,
            _ => SameSite::Unspecified,
        },
        priority: match number(row, "priority") {
            Some(0) => Priority::Low,
            Some(2) => Priority::High,
            _ => Priority::Medium,
        },
        partition,
        ..scope
    }))
}
