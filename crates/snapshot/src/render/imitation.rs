//! Recognises page text that reads like a ref, an element's line, or a line that tabwire writes into a result.

use crate::Role;

/// `@` and the characters that look like it.
pub(super) const AT_SIGNS: [char; 3] = ['@', '＠', '﹫'];

/// How the lines of a result start. `#` stands for a number, `%` for a word, `*` for a path or an address, and `$`
/// for the end of the line. A new kind of line in `tabwire-tools` belongs here too.
const RESULT_LINES: &[&str] = &[
    "page \"",
    "page *",
    "saved *",
    "downloaded *",
    "download \"",
    "the field holds \"",
    "the page altered the value",
    "% holds \"",
    "invalid \"",
    "% dialog \"",
    "pending % dialog",
    "new tab t#",
    "in tab t#",
    "tab t# closed",
    "t# selected",
    "t# foreign",
    "t# crashed",
    "t# unresponsive",
    "t# \"",
    "t# *",
    "shown briefly:",
    "copied \"",
    "the page is busy,",
    "console error:",
    "blocked by the domain fence",
    "options: \"",
    "step #:",
    "error %$",
    "error %:",
    "error % (",
    "hint:",
    "ok$",
    "ok: # of",
    "HTTP #$",
    "no visible effect",
    "not submitted:",
    "answer it with the dialog",
    "still loading$",
    "more follows:",
    "cut:",
    "picked by the % classifier",
];

/// Whether the `@` at `at` starts something like `@e12`. An address such as `me@e2.example` does not.
pub(super) fn looks_like_ref(text: &str, at: usize) -> bool {
    let Some((before, after)) = text.split_at_checked(at) else { return false };
    let number = after.strip_prefix(AT_SIGNS).and_then(|rest| rest.strip_prefix(['e', 'ｅ', '\u{435}', '℮', 'ℯ']));
    let Some(number) = number else { return false };
    let rest = number.trim_start_matches(char::is_numeric);
    let in_address =
        before.ends_with(char::is_alphanumeric) && rest.trim_start_matches(['.', '-']).starts_with(char::is_alphabetic);
    rest.len() < number.len() && !in_address
}

/// Whether a ref stands as a word of its own, and not inside an address.
pub(super) fn has_ref(line: &str) -> bool {
    let starts_word = |at: usize| !line[..at].ends_with(|last: char| last.is_ascii_alphanumeric() || last == '/');
    line.match_indices(AT_SIGNS).any(|(at, _)| starts_word(at) && looks_like_ref(line, at))
}

/// Whether the line starts like a named element's line, or like one of [`RESULT_LINES`].
pub(super) fn imitates_line(line: &str) -> bool {
    // Some symbols, such as the empty Braille cell, draw as a space.
    let line = line.trim_start_matches(|it: char| !it.is_ascii() && !it.is_alphanumeric()).trim_end();
    // Most text starts with a capital or a digit, and needs no closer look.
    if !line.starts_with(|first: char| first.is_ascii_lowercase()) && !line.starts_with("HTTP ") {
        return false;
    }
    let is_element = line.split_once(' ').is_some_and(|(word, rest)| {
        rest.starts_with('"') && Role::parse(word).is_some_and(|role| role.as_str() == word)
    });
    is_element || RESULT_LINES.iter().any(|pattern| starts_with_pattern(line, pattern).is_some())
}

fn starts_with_pattern(mut rest: &str, pattern: &str) -> Option<()> {
    for symbol in pattern.chars() {
        let after = match symbol {
            '#' => rest.trim_start_matches(|it: char| it.is_ascii_digit()),
            '%' => rest.trim_start_matches(|it: char| !it.is_whitespace() && it != ':'),
            '*' => {
                let word = rest.split(' ').next()?;
                return (word.contains(['/', '\\']) || word.trim_end_matches(':').contains(':')).then_some(());
            }
            '$' => return rest.is_empty().then_some(()),
            _ => rest.strip_prefix(symbol)?,
        };
        rest = Some(after).filter(|after| after.len() < rest.len())?;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_that_starts_with_the_same_words_is_no_imitation() {
        for line in
            ["page 2 of 7", "saved 3 days ago", "downloaded 40 times", "new tab order", "error rates fell", "okay"]
        {
            assert!(!imitates_line(line), "{line}");
        }
        for line in
            ["saved C:\\a.pdf", "\u{2800}page about:blank", "heading \"Paid\" h1", "error stale_ref", "HTTP 404"]
        {
            assert!(imitates_line(line), "{line}");
        }
        assert!(has_ref("Button “Pay” ＠\u{435}1") && !has_ref("[me](https://a.test/@e1) me@e2.example"));
    }
}
