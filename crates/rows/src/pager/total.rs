//! Reads how many rows a page says that its list has.

use crate::census::is_among;

const RANGE_WORDS: &str = "- – — ~ to bis à a al tot";
const OF_WORDS: &str = "of von de sur di van av af из";

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Number(usize),
    Word(&'a str),
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = if first.is_ascii_digit() {
            number_length(rest)
        } else if first.is_alphabetic() {
            rest.find(|letter: char| !letter.is_alphabetic()).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let (token, after) = rest.split_at(length);
        let digits: String = token.chars().filter(char::is_ascii_digit).collect();
        tokens.push(digits.parse().map_or(Token::Word(token), Token::Number));
        rest = after.trim_start();
    }
    tokens
}

/// The length of the number that `text` starts with, including its groups of thousands.
fn number_length(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut length = digits(text);
    while let Some(group) =
        text[length..].strip_prefix([',', '.', '\'', '\u{a0}', '\u{202f}']).filter(|it| digits(it) == 3)
    {
        length = text.len() - group.len() + 3;
    }
    length
}

/// The total in "11–20 of 137" or "Showing 10 of 137", if the other numbers fit a list that draws `drawn` rows.
pub(super) fn of_range(text: &str, drawn: usize, is_partial: bool) -> Option<usize> {
    use Token::{Number, Word};
    let text = text.to_lowercase();
    let tokens = tokens(&text);
    (0..tokens.len()).find_map(|at| match tokens[at..] {
        [Number(first), Word(to), Number(last), Word(_), Number(total), ..]
        | [Number(first), Word(to), Number(last), Word(_), Word(_), Number(total), ..]
            if is_among(RANGE_WORDS, to) && first <= last && last <= total =>
        {
            (is_partial || last - first == drawn.wrapping_sub(1)).then_some(total)
        }
        [Word(before), Number(shown), Word(of), Number(total), ..]
            if is_among("showing viewing displaying", before) =>
        {
            (is_among(OF_WORDS, of) && shown == drawn && shown <= total).then_some(total)
        }
        _ => None,
    })
}

/// The total in a text such as "137 books" or "Total 137", which stands in a pager.
pub(super) fn of_count(text: &str, drawn: usize) -> Option<usize> {
    use Token::{Number, Word};
    let is_noun = |word: &str| word.chars().count() > 2 && !is_among("page pages per selected seiten", word);
    match tokens(&text.to_lowercase())[..] {
        [Number(total), Word(noun)] | [Word("total"), Number(total), Word(noun)] if is_noun(noun) => Some(total),
        [Word("total"), Number(total)] => Some(total),
        _ => None,
    }
    .filter(|total| *total >= drawn)
}
