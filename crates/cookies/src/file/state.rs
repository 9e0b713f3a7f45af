//! Writes Playwright's `storageState`.

use serde_json::{Value, json};

use crate::{Cookie, LocalStorage, SameSite, Secret};

/// The newest format, which adds `indexedDB` to the first. Playwright ignores the version.
pub(super) const VERSION: u64 = 2;

/// The text of a `storageState` file, which [`read_file`](crate::read_file) and Playwright read.
pub fn storage_state(cookies: &[Cookie], local_storage: &[LocalStorage]) -> Secret {
    // A file without databases keeps version 1, so that an older tabwire can still import it.
    let version = if local_storage.iter().any(|storage| storage.indexed_db.is_some()) { VERSION } else { 1 };
    let state = json!({
        "cookies": cookies.iter().map(cookie).collect::<Value>(),
        "origins": local_storage.iter().map(origin).collect::<Value>(),
        "tabwireVersion": version,
    });
    format!("{state:#}\n").into()
}

fn cookie(cookie: &Cookie) -> Value {
    let mut entry = json!({
        "name": cookie.name,
        "value": cookie.value.expose(),
        "domain": cookie.domain(),
        "path": cookie.path,
        "expires": cookie.expires.map_or(json!(-1), Value::from),
        "httpOnly": cookie.http_only,
        "secure": cookie.secure,
        "sameSite": match cookie.same_site {
            SameSite::Strict => "Strict",
            SameSite::None => "None",
            // The format has no word for unspecified, which Chromium treats as Lax.
            SameSite::Lax | SameSite::Unspecified => "Lax",
        },
    });
    if let Some(partition) = &cookie.partition {
        entry["partitionKey"] = json!(partition.top_level_site);
        entry["_crHasCrossSiteAncestor"] = json!(partition.has_cross_site_ancestor);
    }
    entry
}

fn origin(storage: &LocalStorage) -> Value {
    let items = storage.items.iter().map(|(name, value)| json!({"name": name, "value": value.expose()}));
    let mut origin = json!({"origin": storage.origin, "localStorage": items.collect::<Value>()});
    if let Some(databases) = storage.indexed_db.as_ref().and_then(|json| serde_json::from_str(json.expose()).ok()) {
        origin["indexedDB"] = databases;
    }
    origin
}
