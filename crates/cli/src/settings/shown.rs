//! A setting's value as it may be printed.

use std::ffi::OsString;

use serde_json::{Map, Value, json};
use tabwire_policy::{Redactor, Secrets, is_secret_name};
use url::Url;

use super::{
    load::layer::split_names,
    setting::{Setting, Shape, text, texts},
};

const MASK: &str = "***";

/// Whether a part of the value is withheld when it is shown.
pub(crate) fn holds_credential(setting: &Setting, values: &[OsString]) -> bool {
    value(setting, values).to_string().contains(MASK)
}

pub(crate) fn value(setting: &Setting, values: &[OsString]) -> Value {
    let redactor = Redactor::with_credential_shapes();
    let plain = |text: &str| Value::from(redactor.redact(text).into_owned());
    match setting.shape {
        Shape::Switch => (text(values) == "true").into(),
        Shape::Number => text(values).parse().map_or_else(|_| plain(&text(values)), Value::Number),
        Shape::Names | Shape::Folders => texts(values).iter().map(|item| plain(item)).collect(),
        Shape::Arguments => texts(values).iter().map(|item| plain(&argument(item))).collect(),
        Shape::Secrets => secrets(&texts(values)),
        Shape::Table => field("", serde_json::from_str(&text(values)).unwrap_or_default()),
        _ if setting.may_hold_credential() => address(&text(values)).into(),
        Shape::Word | Shape::Path | Shape::Program => plain(&text(values)),
    }
}

/// Masks the strings in a table, because any of them may be an API key, whatever the field is called.
fn field(name: &str, value: Value) -> Value {
    match value {
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (name.clone(), field(&name, value))).collect(),
        Value::Array(items) => items.into_iter().map(|item| field(name, item)).collect(),
        Value::String(text) if name == "url" || Secrets::placeholder(&text).is_some() => address(&text).into(),
        Value::String(_) => MASK.into(),
        other => other,
    }
}

/// Shows only the scheme, host and port of a URL. A placeholder that stands for the whole URL is shown as it is.
fn address(text: &str) -> String {
    match Url::parse(text).ok().filter(Url::has_host) {
        Some(url) => {
            let has_user = !url[url::Position::BeforeUsername..url::Position::BeforeHost].is_empty();
            let user = if has_user { format!("{MASK}@") } else { String::new() };
            let rest = match &url[url::Position::BeforePath..] {
                "" | "/" => String::new(),
                _ => format!("/{MASK}"),
            };
            format!("{}://{user}{}{rest}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPort])
        }
        None if Secrets::placeholder(text).is_some() => text.to_owned(),
        None => MASK.to_owned(),
    }
}

fn argument(text: &str) -> String {
    match text.split_once('=') {
        // Any header may be a credential.
        Some((name, _)) if is_secret_name(name) || name.to_lowercase().contains("header") => {
            format!("{name}={MASK}")
        }
        Some((name, value)) if name.starts_with('-') && (value.contains('@') || value.contains("://")) => {
            format!("{name}={}", address(value))
        }
        _ if text.contains("://") => address(text),
        _ => text.to_owned(),
    }
}

fn secrets(entries: &[String]) -> Value {
    let mut secrets = Map::new();
    for (name, rest) in entries.iter().filter_map(|entry| entry.split_once('=')) {
        let secret = match rest.split_once('\n') {
            Some((domains, _)) => json!({"domains": split_names(domains), "value": MASK}),
            None => json!({"domains": split_names(rest)}),
        };
        // Keep the first entry for a name, which comes from the source with the highest priority.
        secrets.entry(name).or_insert(secret);
    }
    secrets.into()
}
