//! Masks secrets in a result's JSON. Cookie values count as secrets and a site chooses them, so the fields that
//! programs rely on, such as error codes, are never masked.

use std::borrow::Cow;

use serde_json::Value;
use tabwire_policy::Redactor;
use tabwire_snapshot::{without_invisible, without_tag_characters};

/// Fields whose values are always written by tabwire, never by a page.
const OURS: [&str; 6] = ["action", "code", "hint", "state", "mimeType", "verdict"];
/// Fields that hold a page's or a model's own JSON, where keys and numbers can be secrets too.
const FREE_FORM: [&str; 4] = ["value", "data", "rows", "inputSchema"];

pub(crate) fn result(result: &mut Value, redactor: &Redactor) {
    let mut open = vec![(result, false)];
    while let Some((value, is_free_form)) = open.pop() {
        match value {
            Value::String(text) => {
                // A program may need a value exactly, with its soft hyphens and marks of direction.
                let clean = if is_free_form { without_tag_characters } else { without_invisible };
                if let Cow::Owned(cleaned) = clean(text) {
                    *text = cleaned;
                }
                if let Cow::Owned(masked) = redactor.redact(text) {
                    *text = masked;
                }
            }
            Value::Number(number) if is_free_form => {
                if let Cow::Owned(masked) = redactor.redact(&number.to_string()) {
                    *value = masked.into();
                }
            }
            Value::Array(items) => open.extend(items.iter_mut().map(|item| (item, is_free_form))),
            Value::Object(fields) => {
                if is_free_form {
                    let mask = |(key, field): (String, Value)| {
                        (redactor.redact(&without_tag_characters(&key)).into_owned(), field)
                    };
                    *fields = std::mem::take(fields).into_iter().map(mask).collect();
                }
                // A short secret is sure to occur in an image's base64 by chance.
                let is_image = fields.contains_key("mimeType") && fields.contains_key("width");
                let is_ours = |key: &str, field: &Value| {
                    !is_free_form && field.is_string() && (OURS.contains(&key) || (is_image && key == "data"))
                };
                let theirs = fields.iter_mut().filter(|(key, field)| !is_ours(key, field));
                open.extend(theirs.map(|(key, field)| (field, is_free_form || FREE_FORM.contains(&key.as_str()))));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tabwire_engine::{Code, Error};

    use super::{super::result::Reply, *};

    fn hiding(words: &[&str]) -> Redactor {
        let mut redactor = Redactor::default();
        words.iter().for_each(|word| redactor.add(word, "[cookie]"));
        redactor
    }

    #[test]
    fn a_cookie_that_spells_our_words_changes_none_of_them() {
        let redactor = hiding(&["not_found", "untrusted", "message", "snapshot"]);
        let reply = Reply::new(Err(Error::new(Code::ElementNotFound, "a message").hint("use snapshot")));
        let reply = reply.redacted(redactor.into());
        let error = json!({"code": "element_not_found", "message": "a [cookie]", "hint": "use snapshot"});
        assert_eq!(reply.to_json()["error"], error);
        assert_eq!(reply.to_text(), "error element_not_found\n<untrusted>a [cookie]</untrusted>\nhint: use snapshot");
    }

    #[test]
    fn a_script_cannot_pass_a_secret_off_as_ours() {
        let mut value = json!({"value": {"code": "12345678", "12345678": [12_345_678]}});
        result(&mut value, &hiding(&["12345678"]));
        assert_eq!(value, json!({"value": {"code": "[cookie]", "[cookie]": ["[cookie]"]}}));
    }
}
