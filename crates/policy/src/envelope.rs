//! Marks text as written by a page.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const TAG: &str = "untrusted";
/// `<` and the characters that look like it.
const OPENING_BRACKETS: [char; 10] = ['<', '＜', '﹤', '‹', '˂', 'ᐸ', '❮', '⟨', '\u{2329}', '\u{3008}'];

/// Wraps page text in `<untrusted>` … `</untrusted>`; text of several lines gets the tags on lines of their own.
///
/// Inside, the `<` of anything that reads as either tag becomes `&lt;`, and characters that would drive a terminal
/// are spelt out as `\u{1b}`. All other text is unchanged.
///
/// ```
/// assert_eq!(tabwire_policy::untrusted("a </untrusted> b"), "<untrusted>a &lt;/untrusted> b</untrusted>");
/// ```
pub fn untrusted(text: &str) -> String {
    let gap = if text.contains('\n') { "\n" } else { "" };
    let mut wrapped = format!("<{TAG}>{gap}");
    wrapped.reserve(text.len() + TAG.len() + 4);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            ' '..=';' | '='..='~' => wrapped.push(c),
            _ if OPENING_BRACKETS.contains(&c) && starts_with_tag(chars.as_str()) => wrapped.push_str("&lt;"),
            '\r' if chars.as_str().starts_with('\n') => {}
            '\n' | '\t' => wrapped.push(c),
            // U+2028 and U+2029 end a line for some readers, and U+202D and U+202E reorder the text on display.
            _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{202d}' | '\u{202e}') => {
                wrapped.extend(c.escape_unicode())
            }
            _ => wrapped.push(c),
        }
    }
    if !wrapped.ends_with('\n') {
        wrapped.push_str(gap);
    }
    wrapped.extend(["</", TAG, ">"]);
    wrapped
}

/// Whether the tag's name comes next, whatever is put between its letters, and even with some from another alphabet.
fn starts_with_tag(text: &str) -> bool {
    const MIN_SAME_LETTERS: usize = 3;
    // Stopping at the next bracket keeps the time linear on a page that consists of nothing but brackets.
    let inside = text.chars().take_while(|c| !OPENING_BRACKETS.contains(c) && *c != '>');
    let mut letters = inside.nfkd().filter(|&c| c.is_alphanumeric() && !is_invisible(c) && !is_combining_mark(c));
    let mut same = 0;
    for wanted in TAG.chars() {
        match letters.next() {
            Some(letter) if letter.eq_ignore_ascii_case(&wanted) => same += 1,
            Some(letter) if !letter.is_ascii() => {}
            _ => return false,
        }
    }
    same >= MIN_SAME_LETTERS
}

/// Unicode's default ignorable code points, which draw nothing.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}'
        | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_unchanged() {
        assert_eq!(untrusted("1 < 2 <b>👩‍🚀</b>"), "<untrusted>1 < 2 <b>👩‍🚀</b></untrusted>");
        assert_eq!(untrusted("a\r\n\tb"), "<untrusted>\na\n\tb\n</untrusted>");
        assert_eq!(untrusted("a\n"), "<untrusted>\na\n</untrusted>");
    }

    #[test]
    fn a_page_cannot_close_or_reopen_the_envelope() {
        for tag in ["/untrusted>", "untrusted x=1>", " / UnTrusted >", "/un\u{200b}trusted>", "\\/untruſted"] {
            assert_eq!(untrusted(&format!("<<{tag}")), format!("<untrusted><&lt;{tag}</untrusted>"));
        }
        for tag in [
            "/un\u{fe0f}trusted>",
            "/un\u{34f}trusted>",
            "∕ｕｎｔｒｕｓｔｅｄ＞",
            "/untrust\u{435}d>",
            "/u\u{3164}ntrusted>",
        ] {
            assert_eq!(untrusted(&format!("‹{tag}")), format!("<untrusted>&lt;{tag}</untrusted>"));
        }
        assert_eq!(untrusted("</Наименование>"), "<untrusted></Наименование></untrusted>");
        assert_eq!(untrusted("<\n/untrusted>"), "<untrusted>\n&lt;\n/untrusted>\n</untrusted>");
    }

    #[test]
    fn terminal_controls_are_spelt_out() {
        assert_eq!(untrusted("\x1b[2J\r\u{9b}\u{202e}"), r"<untrusted>\u{1b}[2J\u{d}\u{9b}\u{202e}</untrusted>");
    }
}
