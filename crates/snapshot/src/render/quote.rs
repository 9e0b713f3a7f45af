//! Writes page text so that it cannot pass for a line, an element or a ref.

use std::borrow::Cow;
use std::fmt::Write;

use super::imitation::{AT_SIGNS, has_ref, imitates_line, looks_like_ref};
use crate::{Role, without_invisible};

/// Words other than roles that start the lines of a snapshot.
const KEYWORDS: [&str; 2] = ["options", "scrollable"];

/// The text in double quotes, with the escapes of a JSON string. It stays on one line and holds no ref.
pub fn quoted(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + 2);
    push_quoted(&mut line, &without_invisible(text));
    line
}

/// The text with each line quoted that could pass for an element's line or for a line of a result.
///
/// ```
/// use tabwire_snapshot::quote::quote_imitations;
/// assert_eq!(quote_imitations("page 2 of 7\n- saved /tmp/a.pdf"), "page 2 of 7\n- \"saved /tmp/a.pdf\"");
/// ```
pub fn quote_imitations(text: &str) -> Cow<'_, str> {
    // Indentation, Markdown's marks and the marks of a diff stay in front of the quotation.
    let content = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '-', '+', '~', '>', '#', '\\']).len();
    let imitates = |line: &str| has_ref(line) || imitates_line(&line[content(line)..]);
    let text = without_invisible(text);
    if !text.split('\n').any(imitates) {
        return text;
    }
    let safe = text.split('\n').map(|line| match line.split_at(content(line)) {
        (marks, rest) if imitates(line) => format!("{marks}{}", quoted(rest)),
        _ => line.to_owned(),
    });
    safe.collect::<Vec<_>>().join("\n").into()
}

/// JSON with the `@` of each apparent ref escaped, which leaves its value the same.
pub fn escape_refs(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for (at, character) in json.char_indices() {
        if AT_SIGNS.contains(&character) && looks_like_ref(json, at) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Appends `text` in double quotes, with the escapes of a JSON string.
pub(super) fn push_quoted(line: &mut String, text: &str) {
    line.push('"');
    for (at, character) in text.char_indices() {
        match character {
            '"' => line.push_str("\\\""),
            '\\' => line.push_str("\\\\"),
            '\n' => line.push_str("\\n"),
            '\t' => line.push_str("\\t"),
            '@' | '＠' | '﹫' if !looks_like_ref(text, at) => line.push(character),
            '@' | '＠' | '﹫' | '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' => {
                let _ = write!(line, "\\u{:04x}", u32::from(character));
            }
            _ => line.push(character),
        }
    }
    line.push('"');
}

/// Appends a run of text: bare where that is safe, which costs the fewest tokens, and otherwise quoted.
pub(super) fn push_text(line: &mut String, text: &str) {
    let unsafe_inside = text.contains('\t') || text.match_indices(AT_SIGNS).any(|(at, _)| looks_like_ref(text, at));
    if unsafe_inside || starts_like_ours(text) || imitates_line(text) {
        push_quoted(line, text)
    } else {
        line.push_str(text)
    }
}

fn starts_like_ours(text: &str) -> bool {
    let is_marker =
        |marker| text.strip_prefix(marker).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with(' '));
    if text.starts_with([' ', '…']) || text.starts_with("(as before)") || ['+', '-', '~'].into_iter().any(is_marker) {
        return true;
    }
    if text.len() > 1 && text.starts_with('"') && text.ends_with('"') {
        return true;
    }
    let word = text.split([' ', ':', '"']).next().unwrap_or(text);
    word.starts_with(|character: char| character.is_ascii_lowercase())
        && (Role::parse(word).is_some_and(|role| role.as_str() == word) || KEYWORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(raw: &str) -> String {
        let mut line = String::new();
        push_text(&mut line, raw);
        line
    }

    #[test]
    fn ordinary_text_is_bare() {
        for raw in ["Whisk two eggs.", "me@e2.example", "-5 degrees", "say \"hi\"", "Button up", "@example"] {
            assert_eq!(text(raw), raw);
        }
    }

    #[test]
    fn text_cannot_pass_for_an_element_a_ref_or_a_change() {
        assert_eq!(text(r#"button "Pay" @e5"#), r#""button \"Pay\" \u0040e5""#);
        assert_eq!(text("click x@e5 now"), r#""click x\u0040e5 now""#);
        assert_eq!(text("alert: Paid"), r#""alert: Paid""#);
        assert_eq!(text("+ Saved"), r#""+ Saved""#);
        assert_eq!(text("  indented"), r#""  indented""#);
    }

    #[test]
    fn a_quoted_value_stays_on_its_line() {
        let mut line = String::new();
        push_quoted(&mut line, "a\"\nb\\\r\u{2028}");
        assert_eq!(line, r#""a\"\nb\\\u000d\u2028""#);
    }
}
