//! The kinds of text that their form gives away: addresses, codes, versions and phone numbers.

use std::ops::Range;

use super::lexicon::{self, Class};

/// What a single token is, where its form tells.
pub(super) fn form(token: &str) -> Option<&'static Class> {
    let is_host = |host: &str| {
        host.rsplit_once('.').is_some_and(|(name, ending)| {
            name.len() > 1 && (2..=8).contains(&ending.len()) && ending.chars().all(|it| it.is_ascii_lowercase())
        })
    };
    let numbers = token.trim_start_matches('v');
    match token.split_once('@') {
        _ if token.contains(' ') => None,
        _ if token.starts_with('#') && token.len() > 2 && !token.contains(char::is_numeric) => Some(&lexicon::HASHTAG),
        _ if token.split('.').count() == 4 && token.split('.').all(|it| it.parse::<u8>().is_ok()) => Some(&lexicon::IP),
        Some(("", handle)) if handle.len() > 1 => Some(&lexicon::HANDLE),
        Some((user, host)) if !user.is_empty() && is_host(host) => Some(&lexicon::EMAIL),
        _ if token.contains("://") || token.split('/').next().is_some_and(is_host) => Some(&lexicon::WEB_ADDRESS),
        _ if phone_number(token) == Some(0..token.len()) => Some(&lexicon::PHONE),
        _ if numbers.contains('.') && numbers.split('.').all(|part| part.parse::<u16>().is_ok()) => {
            Some(&lexicon::VERSION).filter(|_| numbers.len() < token.len() || numbers.matches('.').count() == 2)
        }
        _ if token.len() > 2 && token.contains(|it: char| it.is_ascii_digit()) => {
            let is_code = token.starts_with('#')
                || (token.len() > 4 && token.chars().all(|it| it.is_ascii_digit() || it.is_uppercase() || it == '-'));
            is_code.then_some(&lexicon::CODE)
        }
        _ => None,
    }
}

pub(super) fn phone_number(text: &str) -> Option<Range<usize>> {
    let mut start = 0;
    for part in text.split_inclusive(|it: char| !it.is_ascii_digit() && !"+-(). \u{a0}".contains(it)) {
        let number = part.trim_start_matches(|it: char| !it.is_ascii_digit() && !"+(".contains(it));
        let (offset, number) = (part.len() - number.len(), number.trim_end_matches(|it: char| !it.is_ascii_digit()));
        let digits = number.chars().filter(char::is_ascii_digit).count();
        let is_in_code = text[..start + offset].ends_with(char::is_alphabetic) && !number.starts_with(['+', '(']);
        if !is_in_code
            && (9..=15).contains(&digits)
            && digits < number.len()
            && !number.get(4..5).is_some_and(|it| it == "-" && !number.starts_with(['0', '+', '(']))
        {
            return Some(start + offset..start + offset + number.len());
        }
        start += part.len();
    }
    None
}
