//! Removes characters that draw nothing. A model reads them and a person does not, so they can carry hidden text.

use std::borrow::Cow;

const BLACK_FLAG: char = '🏴';
/// The flags that are written with tag characters: those of England, Scotland and Wales.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// The text without the characters that draw nothing, except where they shape an emoji or a letter.
///
/// ```
/// assert_eq!(tabwire_snapshot::without_invisible("a\u{200d}b\u{e0063} 👩\u{200d}🚀"), "ab 👩\u{200d}🚀");
/// ```
pub fn without_invisible(text: &str) -> Cow<'_, str> {
    without(text, is_invisible)
}

/// The text without Unicode's tag characters, which spell ASCII unseen, except in a flag.
pub fn without_tag_characters(text: &str) -> Cow<'_, str> {
    without(text, |character| matches!(character, '\u{e0000}'..='\u{e007f}'))
}

fn without(text: &str, is_unwanted: impl Fn(char) -> bool) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(&is_unwanted) {
        return text.into();
    }
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text.chars());
    while let Some(character) = rest.next() {
        let after = rest.as_str();
        if !is_unwanted(character) || kept.chars().next_back().is_some_and(|last| shapes(character, last, after)) {
            kept.push(character);
        }
        if let Some(tags) = FLAG_TAGS.iter().find(|tags| character == BLACK_FLAG && after.starts_with(**tags)) {
            kept.push_str(tags);
            rest = after[tags.len()..].chars();
        }
    }
    if kept.len() == text.len() { text.into() } else { kept.into() }
}

/// Unicode's default ignorable code points.
fn is_invisible(character: char) -> bool {
    !character.is_ascii()
        && matches!(character,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}'
        | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Whether `character` changes how `last` is drawn. A single such character is kept, but a run could hide a message.
fn shapes(character: char, last: char, after: &str) -> bool {
    let is_symbol = |it: char| matches!(it, '©' | '®' | '\u{203c}'..='\u{2bff}' | '〰' | '〽' | '㊗' | '㊙' | '\u{1f000}'..='\u{1faff}');
    // Arabic, the scripts of India and their relatives, whose letters join.
    let joins = matches!(last, '\u{600}'..='\u{109f}' | '\u{1700}'..='\u{1cff}' | '\u{a800}'..='\u{abff}'
        | '\u{fb50}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{10a00}'..='\u{11fff}' | '\u{1e900}'..='\u{1e95f}');
    let is_ideograph = matches!(last, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}');
    match character {
        '\u{200d}' if last == '\u{fe0f}' => after.starts_with(is_symbol),
        _ if is_invisible(last) => false,
        '\u{200d}' => joins || (is_symbol(last) && after.starts_with(is_symbol)),
        '\u{200c}' | '\u{180b}'..='\u{180f}' => joins,
        '\u{fe0e}' | '\u{fe0f}' => is_symbol(last) || after.starts_with('\u{20e3}'),
        '\u{fe00}'..='\u{fe02}' | '\u{e0100}'..='\u{e011f}' => is_ideograph,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emoji_and_joining_scripts_stay_whole() {
        let scotland = format!("{BLACK_FLAG}{}", FLAG_TAGS[1]);
        for text in [
            &scotland,
            "🏳\u{fe0f}\u{200d}🌈",
            "👩🏽\u{200d}🚀",
            "1\u{fe0f}\u{20e3}",
            "می\u{200c}خواهم",
            "क्\u{200d}ष",
            "葛\u{e0100}",
        ] {
            assert_eq!(without_invisible(text), text);
        }
    }

    #[test]
    fn what_could_carry_a_message_goes() {
        for (text, shown) in [
            ("\u{200d}a\u{200c}b\u{fe0f}\u{34f}\u{3164}", "ab"),
            ("🏴\u{e0070}\u{e0061}\u{e0079}\u{e007f}", "🏴"),
            ("😀\u{e0150}\u{e0151}\u{fe01}", "😀"),
            ("ی\u{200c}\u{200d}\u{200c}", "ی\u{200c}"),
        ] {
            assert_eq!(without_invisible(text), shown);
        }
    }
}
