//! Parses selectors.

use crate::Role;

/// A way to name an element: steps joined by `>>`, each of which looks inside what the last one found.
///
/// ```
/// use tabwire_snapshot::Role;
/// use tabwire_snapshot::query::{Selector, Step};
///
/// let selector = Selector::parse(r#"#basket >> button "Pay""#).unwrap();
/// let pay = Step::Role { role: Role::Button, name: Some("Pay".into()) };
/// assert_eq!(selector.steps(), [Step::Css("#basket".into()), pay]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    steps: Vec<Step>,
}

/// One step of a [`Selector`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// `@e12`, `e12`, or a snapshot line that holds a ref.
    Ref(u64),
    /// `button "Save"`, or a bare `button`.
    Role {
        /// The role. Without a name, a tag of the same spelling matches too.
        role: Role,
        /// The name, unescaped.
        name: Option<String>,
    },
    /// `text=Save` or `text="Save"`.
    Text(String),
    /// `css=…`, and whatever is no other kind of step.
    Css(String),
    /// `xpath=…`, `//…` or `(//…`.
    XPath(String),
}

/// Why a selector cannot be parsed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SelectorError {
    /// The selector, or one of its steps, has nothing in it.
    #[error("the selector or one of its steps is empty; put text that holds >> in double quotes")]
    Empty,
    /// A quote or bracket is left open.
    #[error("a {0} in the selector is never closed")]
    Unclosed(char),
    /// A quoted name follows a word that is no role.
    #[error("{0:?} is not a role; use the role that the snapshot prints, such as button, link or textbox")]
    UnknownRole(String),
    /// A step starts with `@` and is no ref.
    #[error("{0:?} is not a ref; refs are spelt like @e12")]
    BadRef(String),
    /// Something follows a quoted name that a snapshot would not print there.
    #[error("{0:?} cannot follow a quoted name; join steps with >>, and write a quote inside a name as \\\"")]
    Trailing(String),
}

impl Selector {
    /// Parses a selector. CSS and XPath are checked only for open quotes and brackets.
    pub fn parse(input: &str) -> Result<Selector, SelectorError> {
        let mut steps = Vec::new();
        let mut rest = Some(input);
        while let Some(text) = rest {
            let (step, after) = split_step(text.trim_start())?;
            steps.push(parse_step(step.trim_end())?);
            rest = after;
        }
        Ok(Selector { steps })
    }

    /// The steps, outermost first. There is at least one.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }
}

/// Cuts at the first `>>` outside quotes and brackets.
fn split_step(text: &str) -> Result<(&str, Option<&str>), SelectorError> {
    let cut = |at: usize| (&text[..at], Some(text[at..].trim_start_matches('>')));
    // In unquoted text an apostrophe or a bracket is just text.
    if let Some(words) = text.strip_prefix("text=").filter(|words| !is_quoted_step(words.trim_start())) {
        return Ok(words.find(">>").map_or((text, None), |at| cut(at + "text=".len())));
    }
    // XPath has no escapes.
    let has_escapes = xpath_of(text).is_none();
    let (mut quote, mut brackets, mut may_be_line) = (None, Vec::new(), true);
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' if has_escapes => _ = chars.next(),
            _ if quote.is_some() => quote = quote.filter(|open| *open != c),
            '"' | '\'' => quote = Some(c),
            '(' | '[' => brackets.push(c),
            ')' | ']' => _ = brackets.pop(),
            '>' if brackets.is_empty() && text[at..].starts_with(">>") => return Ok(cut(at)),
            '@' if brackets.is_empty() && std::mem::take(&mut may_be_line) => {
                if let Some((head, tail)) = split_after_ref(text, at) {
                    return Ok((head, steps_after_line(tail)?));
                }
            }
            _ => {}
        }
    }
    quote.or(brackets.pop()).map_or(Ok((text, None)), |open| Err(SelectorError::Unclosed(open)))
}

/// Cuts after the ref that starts at `at`, if `text` is a snapshot line with that ref.
fn split_after_ref(text: &str, at: usize) -> Option<(&str, &str)> {
    let tail = text[at..].strip_prefix("@e")?.trim_start_matches(|c: char| c.is_ascii_digit());
    let head = &text[..text.len() - tail.len()];
    let ends_word = tail.starts_with(' ') || tail.starts_with(": ") || tail.trim_end() == ":";
    (ends_word && matches!(parse_line(head), Ok(Some(Step::Ref(_))))).then_some((head, tail))
}

/// What follows a line's ref may be the page's own text, whose quotes and brackets need not close.
fn steps_after_line(tail: &str) -> Result<Option<&str>, SelectorError> {
    let mut rest = tail;
    while let Some(at) = rest.find(['"', '>']) {
        rest = &rest[at..];
        if rest.starts_with(">>") {
            return Ok(Some(rest.trim_start_matches('>')));
        }
        match rest.strip_prefix('>').or_else(|| Some(unquote(rest)?.1)) {
            Some(after) => rest = after,
            None if rest.contains(">>") => return Err(SelectorError::Unclosed('"')),
            None => break,
        }
    }
    Ok(None)
}

fn is_quoted_step(text: &str) -> bool {
    unquote(text).is_some_and(|(_, rest)| rest.trim().is_empty() || rest.trim_start().starts_with(">>"))
}

fn xpath_of(step: &str) -> Option<&str> {
    let is_path = ["//", "./", "../"].iter().any(|start| step.trim_start_matches('(').starts_with(start));
    step.strip_prefix("xpath=").or((is_path || step == ".." || step.starts_with("/html")).then_some(step))
}

fn parse_step(step: &str) -> Result<Step, SelectorError> {
    let filled = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or(SelectorError::Empty);
    if let Some(number) = ref_of(step.strip_prefix('@').unwrap_or(step)) {
        return Ok(Step::Ref(number));
    }
    if step.starts_with('@') {
        return Err(SelectorError::BadRef(step.into()));
    }
    if let Some(css) = step.strip_prefix("css=") {
        return filled(css).map(Step::Css);
    }
    if let Some(path) = xpath_of(step) {
        return filled(path).map(Step::XPath);
    }
    let words = step.strip_prefix("text=").map(str::trim);
    if let Some((text, "")) = unquote(words.unwrap_or(step)) {
        return filled(&text).map(Step::Text);
    }
    if let Some(words) = words {
        return filled(words).map(Step::Text);
    }
    parse_line(step)?.map_or_else(|| filled(step).map(Step::Css), Ok)
}

fn ref_of(text: &str) -> Option<u64> {
    text.strip_prefix('e').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?.parse().ok()
}

/// Reads a snapshot line, whole or in part. `None` means that it is not one.
fn parse_line(line: &str) -> Result<Option<Step>, SelectorError> {
    let line = line.strip_prefix(['+', '-', '~']).filter(|rest| rest.starts_with(' ')).map_or(line, str::trim_start);
    let (word, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(line.len()));
    let role = Role::parse(&word.to_ascii_lowercase());
    // Prefer the ref: it is more exact, and stops a line about a removed node from matching a look-alike.
    let is_line = rest.starts_with(' ') && !rest.trim_start().starts_with(['\'', '[']);
    if let Some(number) = split_words(rest).find_map(|word| ref_of(word.strip_prefix('@')?)).filter(|_| is_line) {
        return Ok(Some(Step::Ref(number)));
    }
    let Some((name, after)) = unquote(rest.trim_start()) else {
        let icon = rest.strip_prefix(" icon=").and_then(|rest| rest.split(' ').next()).map(str::to_owned);
        return Ok(role.filter(|_| rest.is_empty() || icon.is_some()).map(|role| Step::Role { role, name: icon }));
    };
    let role = role.ok_or_else(|| SelectorError::UnknownRole(word.into()))?;
    let is_state = |word: &str| {
        let key = word.split('=').next().unwrap_or(word).trim_end_matches(':');
        key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') && Role::parse(key).is_none()
    };
    if !(after.is_empty() || after.starts_with([' ', ':'])) || !split_words(after).all(is_state) {
        return Err(SelectorError::Trailing(after.trim().into()));
    }
    Ok(Some(if role == Role::Text { Step::Text(name) } else { Step::Role { role, name: Some(name) } }))
}

/// Splits at spaces outside double quotes, so that a field's value cannot pass for a ref.
fn split_words(text: &str) -> impl Iterator<Item = &str> {
    let (mut quoted, mut escaped) = (false, false);
    let is_gap = move |c: char| {
        quoted ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        c.is_whitespace() && !quoted
    };
    text.split(is_gap).filter(|word| !word.is_empty())
}

/// The quoted string at the start of `text`, unescaped, and what follows it.
pub(super) fn unquote(text: &str) -> Option<(String, &str)> {
    let mut chars = text.chars();
    let quote = chars.next().filter(|c| matches!(c, '"' | '\''))?;
    let mut unescaped = String::new();
    loop {
        match chars.next()? {
            '\\' => match chars.next()? {
                'n' => unescaped.push('\n'),
                't' => unescaped.push('\t'),
                'u' => match chars.as_str().get(..4).and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?))
                {
                    Some(c) => {
                        unescaped.push(c);
                        chars.nth(3);
                    }
                    None => unescaped.push_str("\\u"),
                },
                c @ ('"' | '\'' | '\\') => unescaped.push(c),
                c => unescaped.extend(['\\', c]),
            },
            c if c == quote => return Some((unescaped, chars.as_str())),
            c => unescaped.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(role: Role, name: &str) -> Step {
        Step::Role { role, name: Some(name.into()) }
    }

    #[test]
    fn parses_each_kind_of_step() {
        for (selector, step) in [
            (" @e12 ", Step::Ref(12)),
            ("e12", Step::Ref(12)),
            (r#"  textbox "Email" @e3 required value="a @e9""#, Step::Ref(3)),
            ("+ clickable icon=trash @e6", Step::Ref(6)),
            (r#"textbox "Email" value="see @e9 >> there""#, named(Role::Textbox, "Email")),
            (r#"heading "Checkout" h1"#, named(Role::Heading, "Checkout")),
            (r#"button "Say \"hi\" \\ >> (""#, named(Role::Button, r#"Say "hi" \ >> ("#)),
            (r#"scrollable "Log" @e7"#, Step::Ref(7)),
            (r#"link "\u0040e5 \users""#, named(Role::Link, r"@e5 \users")),
            ("button icon=trash", named(Role::Button, "trash")),
            ("//a[@e1 and @e2 ]", Step::XPath("//a[@e1 and @e2 ]".into())),
            ("Clickable 'x'", named(Role::Clickable, "x")),
            ("heading", Step::Role { role: Role::Heading, name: None }),
            ("text=Don't (ever", Step::Text("Don't (ever".into())),
            (r#"text="Next >>""#, Step::Text("Next >>".into())),
            (r#"text="Hi" she said"#, Step::Text(r#""Hi" she said"#.into())),
            (r#""Save""#, Step::Text("Save".into())),
            ("css=button", Step::Css("button".into())),
            ("main button", Step::Css("main button".into())),
            ("button.primary", Step::Css("button.primary".into())),
            (r#"a[title=">> @e1"] > b"#, Step::Css(r#"a[title=">> @e1"] > b"#.into())),
            (r"#a\[1", Step::Css(r"#a\[1".into())),
            ("xpath=id('a')", Step::XPath("id('a')".into())),
            (r"(//a[.='\'])[2]", Step::XPath(r"(//a[.='\'])[2]".into())),
        ] {
            assert_eq!(Selector::parse(selector).map(|it| it.steps), Ok(vec![step]), "{selector}");
        }
    }

    #[test]
    fn splits_steps() {
        let steps = Selector::parse(r#"dialog>>text=Ada's >> link "a""#).unwrap().steps;
        let dialog = Step::Role { role: Role::Dialog, name: None };
        assert_eq!(steps, [dialog, Step::Text("Ada's".into()), named(Role::Link, "a")]);
    }

    #[test]
    fn a_line_selects_its_ref_whatever_text_follows() {
        for line in [
            r#"button "Close" @e6: Esc"#,
            "clickable @e6: Don't (ever",
            "clickable @e6:",
            r#"link "Disk" @e6 current: 3.5" [old\"#,
            r#"textbox "A @ B" @e6 value="Next >>""#,
            r#"~ link "A" @e6 (moved, now after link "A long na…)"#,
        ] {
            assert_eq!(Selector::parse(line).map(|it| it.steps), Ok(vec![Step::Ref(6)]), "{line}");
        }
        let steps = Selector::parse(r#"clickable @e6 title=">>": Ada's >> link "a""#).unwrap().steps;
        assert_eq!(steps, [Step::Ref(6), named(Role::Link, "a")]);
        assert_eq!(Selector::parse(r#"clickable @e6: 3.5" >> link"#), Err(SelectorError::Unclosed('"')));
    }

    #[test]
    fn says_what_is_wrong() {
        for (selector, error) in [
            ("", SelectorError::Empty),
            ("text=Next >>", SelectorError::Empty),
            ("text=", SelectorError::Empty),
            (r#"button "Save"#, SelectorError::Unclosed('"')),
            ("a[href", SelectorError::Unclosed('[')),
            (r#"buton "Save""#, SelectorError::UnknownRole("buton".into())),
            ("@12", SelectorError::BadRef("@12".into())),
            (r#"dialog "A" button"#, SelectorError::Trailing("button".into())),
            (r#"link "A":nth-child(2)"#, SelectorError::Trailing(":nth-child(2)".into())),
        ] {
            assert_eq!(Selector::parse(selector), Err(error), "{selector}");
        }
    }
}
