//! Tells the credentials in local storage from the settings and drafts beside them.

use serde_json::Value;
use tabwire_policy::{is_secret, is_secret_name};

use crate::Secret;

const MIN_UNNAMED_CHARS: usize = 20;

/// Adds the tokens in one item. Sign-in libraries keep theirs inside JSON, which is sometimes inside JSON.
pub(crate) fn collect(key: &str, value: &str, tokens: &mut Vec<Secret>) {
    match serde_json::from_str(value) {
        Ok(json @ (Value::String(_) | Value::Array(_) | Value::Object(_))) => collect_json(key, &json, tokens),
        _ => {
            let value = value.strip_prefix("Bearer ").unwrap_or(value);
            let is_word = !value.contains(char::is_whitespace) && !value.starts_with("http");
            let is_named_secret = is_secret_name(key) && is_secret(key, value);
            if is_word && (is_named_secret || looks_random(value)) {
                tokens.push(value.into());
            }
        }
    }
}

fn collect_json(key: &str, json: &Value, tokens: &mut Vec<Secret>) {
    match json {
        Value::String(text) => collect(key, text, tokens),
        Value::Array(items) => items.iter().for_each(|item| collect_json(key, item, tokens)),
        Value::Object(fields) => {
            // An IndexedDB record, and a member of an encoded object, has its name beside its value.
            let beside = fields.get("key").or(fields.get("k")).and_then(Value::as_str).unwrap_or(key);
            for (name, field) in fields.iter().filter(|(name, _)| *name != "k" && !is_record_key(name, fields)) {
                collect_json(if matches!(name.as_str(), "value" | "v") { beside } else { name }, field, tokens);
            }
        }
        _ => {}
    }
}

fn is_record_key(name: &str, fields: &serde_json::Map<String, Value>) -> bool {
    name == "key" && (fields.contains_key("value") || fields.contains_key("valueEncoded"))
}

/// Whether the value has a long unbroken run of letters and digits. A UUID has none, which is intended: pages use UUIDs
/// in their addresses, where they must not be masked.
fn looks_random(value: &str) -> bool {
    let is_mixed = |run: &str| run.contains(|it: char| it.is_ascii_digit()) && run.contains(char::is_alphabetic);
    let is_token_text = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.+/=~%|:".contains(&byte);
    value.len() >= MIN_UNNAMED_CHARS
        && value.bytes().all(is_token_text)
        && value.split(|it: char| !it.is_ascii_alphanumeric()).any(|run| run.len() > 12 && is_mixed(run))
}
