//! Text cut into runs of digits, runs of letters and single marks.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    Digits,
    Letters,
    Mark,
}

#[derive(Clone, Copy, Debug)]
struct Token {
    start: usize,
    end: usize,
    class: Class,
}

/// The tokens of a text. Every method accepts any index, and finds nothing if the index is out of range.
pub(super) struct Tokens<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut tokens: Vec<Token> = Vec::new();
        for (start, character) in text.char_indices().filter(|(_, it)| !it.is_whitespace()) {
            let class = match character {
                '0'..='9' => Class::Digits,
                // Scripts without spaces put a unit straight before the next word.
                '\u{2e80}'..='\u{d7af}' => Class::Mark,
                _ if character.is_alphabetic() => Class::Letters,
                _ => Class::Mark,
            };
            let end = start + character.len_utf8();
            match tokens.last_mut() {
                Some(last) if last.end == start && last.class == class && class != Class::Mark => last.end = end,
                _ => tokens.push(Token { start, end, class }),
            }
        }
        Self { text, tokens }
    }

    pub(super) fn len(&self) -> usize {
        self.tokens.len()
    }

    pub(super) fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).and_then(|token| self.text.get(token.start..token.end)).unwrap_or_default()
    }

    pub(super) fn lower(&self, at: usize) -> String {
        self.text(at).to_lowercase()
    }

    /// Whether the token is one of these words or marks, which are separated by spaces.
    pub(super) fn is(&self, at: usize, any_of: &str) -> bool {
        let text = self.text(at);
        !text.is_empty() && any_of.split(' ').any(|word| word.eq_ignore_ascii_case(text))
    }

    pub(super) fn is_digits(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.class == Class::Digits)
    }

    pub(super) fn is_letters(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.class == Class::Letters)
    }

    /// The token's value, if it is a run of so many digits.
    pub(super) fn integer(&self, at: usize, digits: std::ops::RangeInclusive<usize>) -> Option<u32> {
        Some(self.text(at)).filter(|text| self.is_digits(at) && digits.contains(&text.len()))?.parse().ok()
    }

    /// The white space before the token, if it has a token before it.
    pub(super) fn gap(&self, at: usize) -> Option<&'a str> {
        self.text.get(self.tokens.get(at.checked_sub(1)?)?.end..self.tokens.get(at)?.start)
    }

    /// Whether the token touches the one before it.
    pub(super) fn is_glued(&self, at: usize) -> bool {
        self.gap(at) == Some("")
    }

    /// The bytes that the tokens `from..to` cover.
    pub(super) fn span(&self, from: usize, to: usize) -> std::ops::Range<usize> {
        let start = self.tokens.get(from).map_or(self.text.len(), |token| token.start);
        start..self.tokens.get(to.wrapping_sub(1)).map_or(start, |token| token.end.max(start))
    }
}
