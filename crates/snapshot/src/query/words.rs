//! Whether a control's name says more than a caller asked for, as "Cancel subscription" does for "Cancel".

use super::Step;
use super::flat::fold;
use super::selector::unquote;
use crate::{Node, NodeId, Role, Tree};

/// A name this long that ends in an ellipsis was cut by a snapshot or a list of matches.
const MIN_CUT_CHARS: usize = 30;
const MAX_TEXT_CHARS: usize = 1000;
const MAX_PARTS: usize = 200;
/// How far above a text its control is looked for.
const REACH: usize = 12;
/// Modifier keys. Those in the second list are ordinary words too, and count only with a `+`.
const MODIFIERS: [&str; 2] = ["ctrl cmd strg ⌘ ⌥ ⇧ ⌃", "alt shift control command option opt meta win maj umschalt"];
const NAMED_KEYS: &str = "enter return tab space del delete backspace esc escape home end up down left right";

/// A name without its counts and keyboard shortcuts, such as "Inbox" for "Inbox (3) Ctrl+I".
pub fn bare_name(name: &str) -> String {
    let tokens = tokens(name);
    let at = |index: usize| tokens.get(index).map_or(String::new(), |token| token.to_lowercase());
    let is_in = |list: &str, token: &str| list.split(' ').any(|listed| listed == token);
    let is_letter = |token: &str| token.len() == 1 && token.starts_with(|it: char| it.is_ascii_alphabetic());
    let is_function_key =
        |token: &str| token.strip_prefix('f').and_then(|it| it.parse::<u8>().ok()).is_some_and(|it| it <= 12);
    let (mut words, mut awaits_key) = (Vec::new(), false);
    for (index, written) in tokens.iter().enumerate() {
        let (token, before, after) = (at(index), at(index.wrapping_sub(1)), at(index + 1));
        let is_modifier = is_in(MODIFIERS[0], &token) || (is_in(MODIFIERS[1], &token) && (awaits_key || after == "+"));
        let is_key = (awaits_key && (is_letter(&token) || is_in(NAMED_KEYS, &token)))
            || (is_letter(&token)
                && matches!(before.as_str(), "(" | "[" | "（" | "&")
                && matches!(after.as_str(), ")" | "]" | "）"))
            || (index > 0 && (is_function_key(&token) || token == "esc"));
        awaits_key = is_modifier || (awaits_key && matches!(token.as_str(), "+" | "-"));
        // A count may have a scale or a counter word, as in "1.2k" and "3件".
        let is_count =
            token.starts_with(char::is_numeric) && token.chars().filter(|it| it.is_alphabetic()).count() <= 1;
        if token.contains(char::is_alphabetic) && !is_modifier && !is_key && !is_count {
            words.push(*written);
        }
    }
    words.join(" ")
}

/// Whether `name` has a word of `given` only with marks that make it another name, as `_json`, `.env`, `C++` and
/// `sqlite3` have.
pub fn extends_a_word(name: &str, given: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        let text = fold(text);
        let words = text.split(|sign: char| !sign.is_alphanumeric() && !"_.+#".contains(sign));
        words.map(|word| word.trim_end_matches('.').to_owned()).collect()
    };
    let given = words(given);
    words(name).iter().filter(|word| !given.contains(word)).any(|word| {
        let stem = word.strip_prefix('.').unwrap_or(word).trim_start_matches('_');
        let stem = stem.trim_end_matches(|sign: char| sign.is_ascii_digit() || "_+#".contains(sign));
        stem.starts_with(|first: char| first.is_ascii_alphabetic()) && given.iter().any(|word| word == stem)
    })
}

/// Words and single signs. In a script without spaces a whole phrase is one word, so it matches only as a whole.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        // The digits of "F2" belong to it, and those of "Inbox3" do not.
        let takes_digits = first.is_numeric() || (first.is_ascii() && rest[1..].starts_with(char::is_numeric));
        let is_inside = |it: char| it.is_alphabetic() || (takes_digits && it.is_numeric());
        let end = if first.is_alphanumeric() {
            rest.find(|it| !is_inside(it)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        tokens.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
    tokens
}

/// Whether a step matched a control by only a part of its name. Such a control is suggested, but never clicked.
///
/// This is false for fields, and for a card or option that was matched by one whole line of its text.
pub fn is_partly_named(tree: &Tree, step: &Step, id: NodeId) -> bool {
    let (given, is_by_text) = match step {
        Step::Role { name: Some(name), .. } => (fold(name), false),
        Step::Text(text) => (fold(text), true),
        Step::Css(css) => (fold(&has_text_words(css)), true),
        _ => return false,
    };
    let Some(node) = pressed_control(tree.node(id), is_by_text).filter(|_| !given.is_empty()) else { return false };
    let id = node.id();
    let picks_value = node.role().is_field() || node.says("aria-haspopup", "listbox");
    let is_cut = given.chars().count() >= MIN_CUT_CHARS && (given.ends_with('…') || given.ends_with("..."));
    if picks_value || is_cut {
        return false;
    }
    // Each text is judged alone, since a count in an element of its own may follow a word without a space.
    let mut texts = node.descendants().take(MAX_PARTS).map(Node::text).chain(node.filled("aria-label"));
    if fold(node.name()) != given && texts.any(|text| extends_a_word(text, &given)) {
        return true;
    }
    let keys = node.descendants().take(MAX_PARTS).filter(|part| part.tag() == "kbd");
    let keys: String = keys.map(|key| format!(" {}", fold(&tree.visible_text(key.id(), MAX_TEXT_CHARS)))).collect();
    let known = format!("{given}{keys}");
    let known = tokens(&known);
    let is_given = |text: &str| bare_name(&fold(text)).split_whitespace().all(|word| known.contains(&word));
    let is_shown = |part: Node<'_>| {
        let text = tree.visible_text(part.id(), MAX_TEXT_CHARS);
        fold(&text).contains(&given) && is_given(&text)
    };
    let text = || tree.visible_text(id, MAX_TEXT_CHARS);
    let is_whole = if node.name().is_empty() { is_given(&text()) } else { is_given(node.name()) };
    let has_lines =
        matches!(node.role(), Role::Clickable | Role::Option | Role::TreeItem) || node.role().is_checkable();
    let label = tree.label_of(id).map_or(node, |label| tree.node(label));
    let mut lines = label.descendants().take(MAX_PARTS).filter(|part| part.is_block());
    !(is_whole || (is_by_text && is_shown(label)) || (has_lines && lines.any(is_shown)))
}

/// The control that a click on the node would activate: the node itself, a control that fills it, or a control whose
/// text includes it.
fn pressed_control(node: Node<'_>, is_by_text: bool) -> Option<Node<'_>> {
    let text = |node: Node<'_>| node.tree.visible_text(node.id(), MAX_TEXT_CHARS);
    let is_button = |node: Node<'_>| matches!(node.role(), Role::Button | Role::Link | Role::MenuItem);
    let inner =
        || node.descendants().take(MAX_PARTS).find(|part| is_button(*part)).filter(|part| text(*part) == text(node));
    let outer = || node.tree.closest(node.id(), REACH, is_button).filter(|_| is_by_text);
    Some(node).filter(|node| node.role().is_control()).or_else(outer).or_else(inner)
}

/// What `:has-text()` asks of the selected element itself, rather than of one around it.
fn has_text_words(css: &str) -> String {
    let own = css.split(":has-text(").skip(1).filter_map(|part| {
        let (words, rest) = unquote(part.trim_start())?;
        let compound = rest.trim_start().strip_prefix(')')?.split([',', '[', '(']).next()?.trim_end();
        (!compound.contains([' ', '>', '+', '~'])).then_some(words)
    });
    own.collect::<Vec<_>>().join(" ")
}
