//! Masks and cuts the bodies that `requests` shows.

use tabwire_policy::{Redactor, is_secret, is_secret_name};

use super::credentials::{self, MASK};

/// What stands between a name and its value, both in quotes: in JSON, in a script, and in the tags of HTML.
const JOINTS: [&str; 3] = [":", "value=", "content="];
/// Under a name with one of these, even a plain word is a secret.
const SURE_STEMS: [&str; 5] = ["passw", "passphrase", "passcode", "secret", "pwd"];

/// The body with its credentials masked and at most `room` characters, and a note if it was cut.
pub(crate) fn shown(body: &str, mime_type: &str, redactor: &Redactor, room: usize) -> (String, Option<String>) {
    let body = redactor.redact(body);
    let mut masked = match mime_type.split(';').next().unwrap_or_default().trim() {
        "application/x-www-form-urlencoded" => credentials::address(&body),
        "multipart/form-data" => masked_parts(&body),
        _ => masked_pairs(&body),
    };
    let Some((end, _)) = masked.char_indices().nth(room) else { return (masked, None) };
    let left_out = masked.split_off(end).chars().count();
    (masked, Some(format!("cut: {left_out} more characters")))
}

fn is_credential(name: &str, value: &str) -> bool {
    let is_sure = || SURE_STEMS.iter().any(|stem| name.to_lowercase().contains(stem));
    name.len() <= 80
        && !name.contains(' ')
        && !value.is_empty()
        && is_secret_name(name)
        && (is_sure() || is_secret(name, value))
}

/// Masks each quoted value that follows the quoted name of a credential. The text is not parsed, so it keeps its form
/// and may be broken.
fn masked_pairs(text: &str) -> String {
    let (mut masked, mut pieces, mut is_escaped) = (String::with_capacity(text.len()), Vec::new(), false);
    pieces.extend(text.split(|sign| {
        let is_quote = sign == '"' && !is_escaped;
        is_escaped = sign == '\\' && !is_escaped;
        is_quote
    }));
    for (at, piece) in pieces.iter().enumerate() {
        let is_value = at >= 2 && JOINTS.contains(&pieces[at - 1].trim()) && is_credential(pieces[at - 2], piece);
        masked.extend([if at == 0 { "" } else { "\"" }, if is_value { MASK } else { piece }]);
    }
    masked
}

fn masked_parts(text: &str) -> String {
    let mask = |part: &str| match part.split_once("\r\n\r\n") {
        Some((head, value))
            if head
                .split("name=\"")
                .nth(1)
                .and_then(|rest| rest.split('"').next())
                .is_some_and(|name| is_credential(name, value)) =>
        {
            format!("{head}\r\n\r\n{MASK}")
        }
        _ => masked_pairs(part),
    };
    text.split("\r\n--").map(mask).collect::<Vec<_>>().join("\r\n--")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked_by_their_names_and_other_data_stays() {
        let part = |value| format!("--x\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n{value}\r\n--x--");
        for (kind, body, masked) in [
            (
                "application/json",
                r#"{"access_token": "a1b2c3d4", "password":"a\"b"}"#,
                r#"{"access_token": "***", "password":"***"}"#,
            ),
            (
                "application/json",
                r#"{"key":"title","sha":"9f8e7d6c5b4a3f2e"}"#,
                r#"{"key":"title","sha":"9f8e7d6c5b4a3f2e"}"#,
            ),
            ("text/html", r#"<input name="csrf" value="k3j4h5">"#, r#"<input name="csrf" value="***">"#),
            ("application/x-www-form-urlencoded", "user=ada&password=plum", "user=ada&password=***"),
            ("multipart/form-data; boundary=x", &part("plum"), &part("***")),
        ] {
            assert_eq!(shown(body, kind, &Redactor::default(), 200), (masked.to_owned(), None));
        }
    }
}
