//! Masks known values in text, in the spellings that pages and results give them.

use std::{
    borrow::Cow,
    cmp::Reverse,
    collections::{BTreeSet, HashSet},
    fmt,
    ops::Range,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use aho_corasick::AhoCorasick;
use percent_encoding::percent_decode_str;

use crate::{
    credentials,
    spelling::{folded, in_base64, last_plain_byte, sources},
};

const CREDENTIAL: &str = "[credential]";
/// A shorter value would be found all over a page, which would both garble the page and give the value away.
const MIN_CHARS: usize = 4;
/// A shorter value, or a shorter number, can be a part of another word or number by chance.
const MIN_UNIQUE_CHARS: usize = 8;
const MIN_UNIQUE_DIGITS: usize = 12;
/// Browsers truncate what they log, so the start of a value is masked if it has this many characters before an
/// ellipsis.
const MIN_ELIDED_CHARS: usize = 8;
/// The same minimum where a text or quotation ends without an ellipsis. It is higher, because an ordinary word such as
/// "Password" may also be the start of a secret.
const MIN_CUT_CHARS: usize = 20;

/// Replaces each of some values with its mask: as it is, escaped in a quoted string or in HTML, encoded in a URL, in
/// capitals, or with spaces inside, in any mix; and in base64.
#[derive(Clone, Default)]
pub struct Redactor {
    values: Vec<Value>,
    known: HashSet<Arc<[u8]>>,
    masks: BTreeSet<Arc<str>>,
    parameters: Vec<Parameter>,
    /// Finds the start and the end of each pattern. It is built on first use, so that adding many values is cheap.
    searcher: OnceLock<Option<AhoCorasick>>,
    masks_shapes: bool,
    /// The masks that this redactor or a clone of it has put into a text.
    used: Arc<Mutex<BTreeSet<Box<str>>>>,
}

#[derive(Clone)]
struct Value {
    pattern: Arc<[u8]>,
    mask: Arc<str>,
    /// The value as it was given, if it counts only where it stands as a whole word.
    word: Option<Arc<str>>,
}

/// A query parameter that is secret at one address.
#[derive(Clone)]
struct Parameter {
    /// The host and path, with the `?` after them.
    address: String,
    name: String,
    mask: Arc<str>,
}

impl Value {
    /// Whether a match of the pattern at `place` is the value, and not other text that folds to the same.
    fn stands_at(&self, text: &str, place: &Range<usize>) -> bool {
        let Some(word) = &self.word else { return true };
        let (before, found, after) = (&text[..place.start], &text[place.clone()], &text[place.end..]);
        let joins = |one: Option<u8>, other: Option<u8>| {
            let pair = [one, other].map(Option::unwrap_or_default);
            pair.iter().all(u8::is_ascii_alphabetic) || pair.iter().all(u8::is_ascii_digit)
        };
        let is_other_case = word.chars().all(char::is_alphabetic)
            && found.chars().all(char::is_alphabetic)
            && ![word.to_string(), word.to_uppercase(), word.to_lowercase()].iter().any(|form| form == found);
        let is_split = found.contains(char::is_whitespace) && !word.contains(char::is_whitespace);
        !(is_other_case
            || is_split
            || joins(last_plain_byte(before), word.bytes().next())
            || joins(word.bytes().next_back(), after.bytes().next()))
    }
}

impl Parameter {
    fn places(&self, text: &str) -> Vec<Range<usize>> {
        let (mut places, mut at) = (Vec::new(), 0);
        while let Some(found) = text[at..].find(&self.address) {
            at += found + self.address.len();
            let query = text[at..].split(|it: char| it.is_whitespace() || "#\"<>)\\".contains(it)).next();
            for piece in query.unwrap_or_default().split_inclusive('&') {
                let pair = piece.trim_end_matches('&');
                if let Some((name, value)) = pair.split_once('=')
                    && !value.is_empty()
                    && percent_decode_str(&name.replace('+', " ")).decode_utf8_lossy() == self.name
                {
                    places.push(at + name.len() + 1..at + pair.len());
                }
                at += piece.len();
            }
        }
        places
    }
}

/// How many bytes of `pattern` start `text`, if that is the whole pattern or what is left of it after truncation.
fn shown_length(pattern: &[u8], text: &[u8]) -> Option<usize> {
    let length = pattern.iter().zip(text).take_while(|(own, seen)| own == seen).count();
    let rest = text.get(length..)?;
    let is_cut = rest.starts_with("…".as_bytes()) || (length >= MIN_CUT_CHARS && matches!(rest, [] | [b'"', ..]));
    (length == pattern.len() || is_cut).then_some(length)
}

/// How much of the end of `pattern` ends `text`, if an ellipsis stands for the rest. Consoles cut in the middle.
fn shown_end_length(pattern: &[u8], text: &[u8]) -> Option<usize> {
    let length = pattern.iter().rev().zip(text.iter().rev()).take_while(|(own, seen)| own == seen).count();
    text.get(..text.len() - length)?.ends_with("…".as_bytes()).then_some(length)
}

impl Redactor {
    /// A redactor that also masks whatever has the shape of a credential, as `[credential]`.
    pub fn with_credential_shapes() -> Self {
        Self::default().and_credential_shapes()
    }

    /// The same redactor, which now masks the shapes of credentials too.
    #[must_use]
    pub fn and_credential_shapes(mut self) -> Self {
        self.masks.insert(CREDENTIAL.into());
        Self { masks_shapes: true, ..self }
    }

    /// Masks `value` from now on, unless it has fewer than 4 characters or has a mask already.
    ///
    /// A value under 8 characters, or a number under 12 digits, is masked only as a [whole word](Self::add_word).
    pub fn add(&mut self, value: &str, mask: &str) {
        let length = value.chars().count();
        let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
        if length >= MIN_CHARS {
            self.insert(value, mask, length < if is_number { MIN_UNIQUE_DIGITS } else { MIN_UNIQUE_CHARS });
        }
        if length >= MIN_UNIQUE_CHARS {
            in_base64(value).for_each(|encoded| self.insert(&encoded, mask, false));
        }
    }

    /// Masks `value`, however short, where it is not a part of a longer word or number.
    pub fn add_word(&mut self, value: &str, mask: &str) {
        self.insert(value, mask, true);
    }

    fn insert(&mut self, value: &str, mask: &str, is_word: bool) {
        // Add two patterns, because a value that contains an escape sequence is decoded when it appears verbatim, but
        // keeps that sequence when a page has escaped it again.
        for pattern in [folded(value, true), folded(value, false)].map(Arc::<[u8]>::from) {
            // Two words that fold alike may differ in case, and then each needs its own entry.
            let identity = if is_word { [&*pattern, b"\0", value.as_bytes()].concat().into() } else { pattern.clone() };
            if !pattern.is_empty() && self.known.insert(identity) {
                let is_word = is_word || pattern.len() < MIN_CHARS;
                self.masks.insert(mask.into());
                self.values.push(Value { pattern, mask: mask.into(), word: is_word.then(|| value.into()) });
                self.searcher = OnceLock::new();
            }
        }
    }

    /// Masks whatever the query parameter `name` holds in addresses with the host and path of `url`.
    pub fn add_parameter(&mut self, url: &url::Url, name: &str, mask: &str) {
        // Without the scheme, since a browser drops it when it uses an address as a page's title.
        let address = format!("{}?", &url[url::Position::BeforeHost..url::Position::AfterPath]);
        self.masks.insert(mask.into());
        self.parameters.push(Parameter { address, name: name.to_owned(), mask: mask.into() });
    }

    /// Whether there is nothing to mask.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.parameters.is_empty() && !self.masks_shapes
    }

    /// Whether any value has been added.
    pub fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    /// The text with every value masked, longest first.
    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let found = self.find(text);
        if found.is_empty() {
            return text.into();
        }
        let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
        for (place, mask) in found {
            masked.extend([&text[copied..place.start], mask]);
            copied = place.end;
        }
        (masked + &text[copied..]).into()
    }

    /// Where the secrets are, in order and without overlap, each with its mask.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let mut found = self.values_in(text);
        for parameter in &self.parameters {
            found.extend(parameter.places(text).into_iter().map(|place| (place, &*parameter.mask)));
        }
        if self.masks_shapes {
            found.extend(credentials::find(text).map(|place| (place, CREDENTIAL)));
        }
        if found.is_empty() {
            return found;
        }
        // The sort is stable, so a known value keeps its own mask when it also has a credential's shape.
        found.sort_by_key(|(place, _)| (place.start, Reverse(place.end)));
        let mut covered = 0;
        found.retain_mut(|(place, _)| {
            if place.end <= covered || self.is_in_mask(text, place) {
                return false;
            }
            // Of two values that overlap, the second still has a part to hide.
            (place.start, covered) = (place.start.max(covered), place.end);
            true
        });
        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        used.extend(found.iter().map(|(_, mask)| Box::from(*mask)));
        found
    }

    /// Finds a mask in `text` that this redactor or a clone has put in place of a secret. Such a text was copied from a
    /// result, and typing it would overwrite the real value with the mask.
    pub fn used_mask_in(&self, text: &str) -> Option<Box<str>> {
        let plain = percent_decode_str(text).decode_utf8_lossy().replace('\\', "");
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        used.iter().find(|mask| plain.contains(&***mask)).cloned()
    }

    /// Whether `place` lies inside an existing mask. A text is masked several times, and a value such as "password"
    /// must not match within its own mask.
    fn is_in_mask(&self, text: &str, place: &Range<usize>) -> bool {
        self.masks.iter().any(|mask| {
            let start = mask.find(&text[place.clone()]).and_then(|offset| place.start.checked_sub(offset));
            start.and_then(|start| text.get(start..)).is_some_and(|rest| rest.starts_with(&**mask))
        })
    }

    fn searcher(&self) -> Option<&AhoCorasick> {
        let build = || {
            let ends = self.values.iter().flat_map(|Value { pattern, .. }| {
                let length = pattern.len().min(MIN_ELIDED_CHARS);
                [&pattern[..length], &pattern[pattern.len() - length..]]
            });
            AhoCorasick::new(ends).ok()
        };
        self.searcher.get_or_init(build).as_ref()
    }

    fn values_in(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        if self.values.is_empty() {
            return Vec::new();
        }
        // The searcher fails to build only with gigabytes of patterns. In that case, mask the whole text.
        let Some(searcher) = self.searcher() else { return vec![(0..text.len(), CREDENTIAL)] };
        let haystack = folded(text, true);
        let shown = |hit: aho_corasick::Match| {
            let (value, is_end) = (self.values.get(hit.pattern().as_usize() / 2)?, hit.pattern().as_usize() % 2 == 1);
            if is_end {
                let length = shown_end_length(&value.pattern, haystack.get(..hit.end())?)?;
                return Some((hit.end() - length, hit.end() - 1, value));
            }
            Some((hit.start(), hit.start() + shown_length(&value.pattern, haystack.get(hit.start()..)?)? - 1, value))
        };
        let found: Vec<_> = searcher.find_overlapping_iter(&haystack).filter_map(shown).collect();
        if found.is_empty() {
            return Vec::new();
        }
        let mut edges: Vec<_> = found.iter().flat_map(|(first, last, _)| [*first, *last]).collect();
        edges.sort_unstable();
        edges.dedup();
        let sources = sources(text, &edges);
        let source = |position| sources.get(edges.binary_search(&position).ok()?);
        let in_text = found.into_iter().filter_map(|(first, last, value)| {
            let place = source(first)?.start..source(last)?.end;
            value.stands_at(text, &place).then_some((place, &*value.mask))
        });
        in_text.collect()
    }
}

impl fmt::Debug for Redactor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Redactor").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::Redactor;

    #[test]
    fn a_value_is_masked_in_base64_wherever_it_starts() {
        let mut redactor = Redactor::default();
        redactor.add("correct-horse", "<1>");
        // The value alone, and after "a:" and "ada:".
        let text = "Y29ycmVjdC1ob3JzZQ== YTpjb3JyZWN0LWhvcnNl YWRhOmNvcnJlY3QtaG9yc2U=";
        assert_eq!(redactor.redact(text), "<1>Q== YTp<1> YWRhOm<1>U=");
    }

    #[test]
    fn every_spelling_is_masked_and_the_longest_value_wins() {
        let mut redactor = Redactor::default();
        redactor.add("a \"b\"!", "<1>");
        redactor.add("pass", "<2>");
        redactor.add("pass-word", "<3>");
        redactor.add("abc", "<4>");
        let text = r#"a "b"! "a \"b\"!" ?p=a+%22b%22%21 /a%20%22b%22! pass-word pass abc a+"b%22!"#;
        assert_eq!(redactor.redact(text), r#"<1> "<1>" ?p=<1> /<1> <3> <2> abc <1>"#);
        assert_eq!(redactor.redact(r"a &quot;b\u0022! a%2520%2522b%2522%2521"), "<1> <1>");
        redactor.add("é%41z", "<5>");
        assert_eq!(redactor.redact(r"ü é%41z %c3%a9%2541z \u00e9%41z \u{e9}%41z ü"), "ü <5> <5> <5> <5> ü");
    }

    #[test]
    fn what_a_cut_leaves_of_a_value_is_masked_and_a_word_that_starts_one_is_not() {
        let mut redactor = Redactor::default();
        redactor.add("key-0123456789abcdefghijklmnop", "<1>");
        redactor.add("Password-77", "<2>");
        let text = r#"near="key-01234…" "key-0123456789abcdefg" textbox "Password" key-0123456789abcdefgh"#;
        assert_eq!(redactor.redact(text), r#"near="<1>…" "<1>" textbox "Password" <1>"#);
        assert_eq!(redactor.redact("{a: key-01234…ghijklmnop} ghijklmnop"), "{a: <1>…<1>} ghijklmnop");
    }

    #[test]
    fn thousands_of_values_overlaps_and_shapes_are_masked() {
        let mut redactor = Redactor::with_credential_shapes();
        (0..5000).for_each(|number| redactor.add(&format!("session-{number:05}"), "<1>"));
        redactor.add("04999-and-more", "<2>");
        let text = format!("session-00007 session-04999-and-more session-05000 ghp_{}", "a1".repeat(18));
        assert_eq!(redactor.redact(&text), "<1> <1><2> session-05000 [credential]");
    }

    #[test]
    fn a_restyled_value_is_masked_and_a_short_one_only_as_a_word() {
        let mut redactor = Redactor::default();
        for (value, mask) in [("Straße-77x", "<1>"), ("4711", "<2>"), ("admin", "<3>"), ("4242424242424242", "<4>")] {
            redactor.add(value, mask);
        }
        assert_eq!(redactor.redact("STRASSE-77X Stra\u{ad}ße-\n77x 4242 4242 4242 4242."), "<1> <1> <4>.");
        assert_eq!(redactor.redact(r"pin4711 %204711 ADMIN \nadmin"), r"pin<2> %20<2> <3> \n<3>");
        let data = "order 147112, 47 11, administrator, Admin, bad mind";
        assert_eq!(redactor.redact(data), data);
    }

    #[test]
    fn a_mask_is_not_masked_again_and_is_known_once_it_was_used() {
        let mut redactor = Redactor::with_credential_shapes();
        redactor.add("password", "${PASSWORD}");
        let clone = redactor.clone();
        assert_eq!(clone.used_mask_in("my ${PASSWORD}"), None);
        assert_eq!(redactor.redact(&redactor.redact("a password")), "a ${PASSWORD}");
        assert_eq!(clone.used_mask_in("/?a=$%7BPASSWORD%7D").as_deref(), Some("${PASSWORD}"));
        assert_eq!(clone.used_mask_in("[credential]"), None);
    }

    #[test]
    fn a_parameter_is_masked_only_at_its_address() {
        let mut redactor = Redactor::default();
        redactor.add_parameter(&"http://a.test/in?old=1".parse().unwrap(), "u[p]", "<1>");
        let text = "http://a.test/in?a=1&u%5Bp%5D=x&b=2#c a.test/in?u[p]=é a.test/list?u[p]=2";
        assert_eq!(
            redactor.redact(text),
            "http://a.test/in?a=1&u%5Bp%5D=<1>&b=2#c a.test/in?u[p]=<1> a.test/list?u[p]=2"
        );
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(5),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn a_value_is_gone_from_any_text_in_each_spelling(
            value in "[A-Z]{4}[ -~é]{0,12}[A-Z]{4}",
            around in "(sk-|eyJ|://|-----BEGIN |[a-z :@é…\\n])*",
        ) {
            let mut redactor = Redactor::with_credential_shapes();
            redactor.add(&value, "<1>");
            let encoded: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            for spelling in [value.clone(), format!("{value:?}"), encoded] {
                let masked = redactor.redact(&format!("{around}{spelling}{around}")).into_owned();
                proptest::prop_assert!(!masked.contains(&value[..4]) || around.contains(&value[..4]), "{}", masked);
            }
        }
    }
}
