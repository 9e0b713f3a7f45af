//! What was read, and what was left out.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use crate::{Cookie, Domains, SameSite, Secret, tokens};

/// Why a cookie was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Skip {
    /// Its time has passed.
    Expired,
    /// A file has it for a domain that was not named.
    OtherDomain,
    /// Its line or entry cannot be read.
    Malformed,
    /// A later one has the same name, scope, path and partition.
    Duplicate,
    /// It belongs to a Firefox container.
    Container,
    /// The keyring did not give the key.
    KeyUnavailable,
    /// No key that was found decrypts it.
    Undecryptable,
    /// It is encrypted so that only its own browser can read it.
    AppBound,
    /// The browser that it was given to did not keep it.
    Rejected,
}

impl Skip {
    /// A few words that can follow a count.
    pub fn words(self) -> &'static str {
        match self {
            Self::Expired => "expired",
            Self::OtherDomain => "for other domains",
            Self::Malformed => "malformed",
            Self::Duplicate => "repeated",
            Self::Container => "in a Firefox container",
            Self::KeyUnavailable => "without a key",
            Self::Undecryptable => "undecryptable",
            Self::AppBound => "readable only by their own browser",
            Self::Rejected => "rejected by the browser",
        }
    }
}

/// The local storage of one origin, and its IndexedDB.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LocalStorage {
    /// Such as `https://example.com`.
    pub origin: String,
    /// Keys with their values.
    pub items: Vec<(String, Secret)>,
    /// Its databases: the JSON of the list `indexedDB` in a `storageState`. Only a browser can decode their values.
    pub indexed_db: Option<Secret>,
}

impl LocalStorage {
    /// These items of this origin.
    pub fn new(origin: impl Into<String>, items: Vec<(String, Secret)>) -> Self {
        Self { origin: origin.into(), items, indexed_db: None }
    }

    /// Whether it has neither items nor databases.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.indexed_db.is_none()
    }
}

/// Live cookies and local storage, with an account of what was left out.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Jar {
    /// No two have the same name, scope, path and partition.
    pub cookies: Vec<Cookie>,
    /// Only a `storageState` file has any.
    pub local_storage: Vec<LocalStorage>,
    /// How many cookies were left out, by reason.
    pub skipped: BTreeMap<Skip, usize>,
    /// What the counts do not say, such as the line that is malformed. They quote nothing from a file or a store.
    pub notes: Vec<String>,
}

const MAX_NOTES: usize = 10;
/// A shorter value is more often a setting than a secret, and masking it would garble pages.
const MIN_SECRET_CHARS: usize = 8;
const MIN_SESSION_ID_CHARS: usize = 16;

impl Jar {
    /// What to mask in output: the cookie values that are credentials, and the tokens inside cookies and local storage.
    /// Names, words and dates are not among them, since pages show those too.
    pub fn secrets(&self) -> Vec<Secret> {
        let credentials = self.cookies.iter().filter_map(|cookie| {
            let value = cookie.value.expose().trim_matches('"');
            // Treat a long `HttpOnly` cookie as a session id, whatever its name.
            let is_kept_from_scripts = cookie.http_only && value.len() >= MIN_SESSION_ID_CHARS;
            let name = if is_kept_from_scripts { "session" } else { &cookie.name };
            tabwire_policy::is_secret(name, value).then(|| value.into())
        });
        let mut secrets: Vec<Secret> = credentials.collect();
        for cookie in &self.cookies {
            let decoded = percent_encoding::percent_decode_str(cookie.value.expose()).decode_utf8_lossy();
            if decoded.starts_with(['{', '[']) {
                tokens::collect(&cookie.name, &decoded, &mut secrets);
            }
        }
        for (key, value) in self.local_storage.iter().flat_map(|storage| &storage.items) {
            tokens::collect(key, value.expose(), &mut secrets);
        }
        for databases in self.local_storage.iter().filter_map(|storage| storage.indexed_db.as_ref()) {
            tokens::collect("", databases.expose(), &mut secrets);
        }
        secrets.retain(|secret| secret.expose().chars().count() >= MIN_SECRET_CHARS);
        secrets
    }

    pub(crate) fn skip(&mut self, reason: Skip) {
        *self.skipped.entry(reason).or_default() += 1;
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if self.notes.len() < MAX_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(crate) fn add(&mut self, mut cookie: Cookie, domains: Option<&Domains>) {
        if domains.is_some_and(|domains| !domains.cover(&cookie)) {
            return self.skip(Skip::OtherDomain);
        }
        if !cookie.is_live() {
            return self.skip(Skip::Expired);
        }
        // Firefox writes None where a site said nothing, and Chromium refuses None without Secure.
        if cookie.same_site == SameSite::None && !cookie.secure {
            cookie.same_site = SameSite::Unspecified;
        }
        self.cookies.push(cookie);
    }

    /// Keeps the last of each set of cookies that would replace one another.
    pub(crate) fn without_duplicates(mut self) -> Self {
        let mut seen = HashSet::new();
        for cookie in std::mem::take(&mut self.cookies).into_iter().rev() {
            if seen.insert((cookie.domain(), cookie.name.clone(), cookie.path.clone(), cookie.partition.clone())) {
                self.cookies.push(cookie);
            } else {
                self.skip(Skip::Duplicate);
            }
        }
        self.cookies.reverse();
        self
    }
}
