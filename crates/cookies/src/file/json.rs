//! Playwright's `storageState` and the export of Cookie-Editor, which differ in little but their names for things.

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Problem, Reading, cookie, expiry, flag};
use crate::{Cookie, Error, LocalStorage, Partition, SameSite};

/// Files that scripts made have numbers and booleans as strings, and the other way round.
#[derive(Deserialize)]
#[serde(untagged)]
enum Scalar {
    Text(String),
    Flag(bool),
    Number(serde_json::Number),
}

#[derive(Deserialize)]
struct State {
    cookies: Option<Vec<Value>>,
    origins: Option<Vec<Value>>,
}

#[derive(Deserialize)]
struct Entry {
    name: Option<Scalar>,
    value: Option<Scalar>,
    domain: Option<String>,
    url: Option<String>,
    path: Option<String>,
    #[serde(rename = "hostonly")]
    host_only: Option<Scalar>,
    expires: Option<Scalar>,
    #[serde(rename = "expirationdate", alias = "expiry")]
    expiration_date: Option<Scalar>,
    session: Option<Scalar>,
    secure: Option<Scalar>,
    #[serde(rename = "httponly")]
    http_only: Option<Scalar>,
    #[serde(rename = "samesite")]
    same_site: Option<String>,
    #[serde(rename = "partitionkey")]
    partition_key: Option<PartitionKey>,
    #[serde(rename = "crhascrosssiteancestor")]
    has_cross_site_ancestor: Option<Scalar>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum PartitionKey {
    Site(String),
    Parts {
        #[serde(rename = "toplevelsite")]
        site: Option<String>,
        #[serde(rename = "hascrosssiteancestor")]
        has_cross_site_ancestor: Option<Scalar>,
    },
}

#[derive(Deserialize)]
struct Origin {
    origin: String,
    #[serde(rename = "localstorage")]
    local_storage: Option<Vec<Item>>,
    #[serde(rename = "indexeddb")]
    indexed_db: Option<Vec<Value>>,
}

#[derive(Deserialize)]
struct Item {
    name: Scalar,
    value: Scalar,
}

impl Scalar {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Flag(flag) => flag.to_string(),
            Self::Number(number) => number.to_string(),
        }
    }

    /// The value as text, or `None` for a floating-point number, whose original digits may have been lost in parsing.
    fn into_exact_text(self) -> Option<String> {
        if matches!(&self, Self::Number(number) if number.is_f64()) { None } else { Some(self.into_text()) }
    }
}

fn switch(field: Option<Scalar>) -> Result<Option<bool>, Problem> {
    field.map(|field| flag(&field.into_text()).ok_or("has a flag that is neither true nor false")).transpose()
}

/// Makes `HttpOnly` and `http_only` one name, so that no spelling loses an attribute unnoticed.
fn with_plain_keys(json: Value) -> Value {
    let plain = |key: &str| key.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase();
    match json {
        Value::Array(items) => items.into_iter().map(with_plain_keys).collect(),
        Value::Object(fields) => {
            // The keys inside a database are the site's own data.
            let rename = |(key, field): (String, Value)| match plain(&key) {
                key if key == "indexeddb" => (key, field),
                key => (key, with_plain_keys(field)),
            };
            fields.into_iter().map(rename).collect()
        }
        scalar => scalar,
    }
}

// The messages of serde quote what they could not read, so none is passed on.
pub(super) fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Error> {
    let json = serde_json::from_str(text).map_err(|error| {
        Error::BadFile(format!("it is not valid JSON at line {}, column {}", error.line(), error.column()))
    })?;
    let (cookies, origins) = match with_plain_keys(json) {
        Value::Array(cookies) => (cookies, Vec::new()),
        cookie if cookie.get("name").is_some() && cookie.get("value").is_some() => (vec![cookie], Vec::new()),
        state
            if state
                .get("tabwireversion")
                .is_some_and(|version| !(1..=super::state::VERSION).any(|known| *version == known)) =>
        {
            return Err(Error::BadFile("it is from a newer tabwire".to_owned()));
        }
        state => match State::deserialize(state) {
            Ok(State { cookies, origins }) if cookies.is_some() || origins.is_some() => {
                (cookies.unwrap_or_default(), origins.unwrap_or_default())
            }
            _ => {
                let message = "it is neither a list of cookies nor an object with the lists cookies and origins";
                return Err(Error::BadFile(message.to_owned()));
            }
        },
    };
    for (index, entry) in cookies.into_iter().enumerate() {
        let entry = entry.is_object().then(|| Entry::deserialize(entry).ok()).flatten();
        let cookie = entry.ok_or("is not a cookie, or has a field of the wrong type").and_then(Entry::into_cookie);
        reading.take(format_args!("cookie {}", index + 1), cookie);
    }
    for (index, origin) in origins.into_iter().enumerate() {
        let origin = Origin::deserialize(origin).ok();
        let storage = origin.and_then(Origin::into_storage).ok_or_else(|| {
            let wanted = "an http or https origin, and localStorage items with a name and a value";
            Error::BadFile(format!("entry {} of origins needs {wanted}", index + 1))
        })?;
        if !storage.is_empty() && reading.domains.is_none_or(|domains| domains.cover_origin(&storage.origin)) {
            reading.understood_any = true;
            reading.jar.local_storage.push(storage);
        }
    }
    Ok(())
}

impl Entry {
    fn into_cookie(self) -> Result<Cookie, Problem> {
        let text =
            |field: Option<Scalar>| field.and_then(Scalar::into_exact_text).ok_or("lacks a name or value as text");
        let url = self.url.and_then(|url| Url::parse(&url).ok());
        let domain = self.domain.as_deref().or(url.as_ref().and_then(Url::host_str)).unwrap_or_default();
        let mut cookie = cookie(domain, &self.path.unwrap_or_default(), &text(self.name)?, &text(self.value)?)?;
        if let Some(host_only) = switch(self.host_only)? {
            cookie.set_subdomains(!host_only);
        }
        if switch(self.session)? != Some(true) {
            cookie.expires = expiry(&self.expires.or(self.expiration_date).map(Scalar::into_text).unwrap_or_default())?;
        }
        cookie.secure = switch(self.secure)?.unwrap_or(url.is_some_and(|url| url.scheme() == "https"));
        cookie.http_only = switch(self.http_only)?.unwrap_or_default();
        cookie.same_site = match self.same_site.unwrap_or_default().trim().to_ascii_lowercase().as_str() {
            "" | "unspecified" => SameSite::Unspecified,
            "none" | "no_restriction" => SameSite::None,
            "lax" => SameSite::Lax,
            "strict" => SameSite::Strict,
            _ => return Err("has a sameSite that is not Strict, Lax or None"),
        };
        let (site, is_cross_site) = match self.partition_key {
            Some(PartitionKey::Site(site)) => (Some(site), self.has_cross_site_ancestor),
            Some(PartitionKey::Parts { site, has_cross_site_ancestor }) => (site, has_cross_site_ancestor),
            None => (None, None),
        };
        if let Some(site) = site.filter(|site| !site.is_empty()) {
            let partition = Partition::new(&site, switch(is_cross_site)?.unwrap_or(true));
            cookie.partition = Some(partition.ok_or("has a partitionKey that is not a site")?);
        }
        Ok(cookie)
    }
}

impl Origin {
    fn into_storage(self) -> Option<LocalStorage> {
        let url = Url::parse(&self.origin).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let item = |item: Item| Some((item.name.into_exact_text()?, item.value.into_exact_text()?.into()));
        let items = self.local_storage.into_iter().flatten().map(item).collect::<Option<_>>()?;
        let indexed_db =
            self.indexed_db.filter(|list| !list.is_empty()).map(|list| Value::from(list).to_string().into());
        Some(LocalStorage { indexed_db, ..LocalStorage::new(url.origin().ascii_serialization(), items) })
    }
}
