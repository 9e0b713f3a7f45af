//! Reads the values of fields, and removes passwords from the tree.

use super::Hints;
use crate::text::{Collapser, collapse, is_unreadable};
use crate::{Node, NodeId, Role, Tree};

const MAX_OPTION_CHARS: usize = 200;
/// Only a malformed capture nests options or holds more nodes in one.
const MAX_OPTION_NODES: usize = 64;

pub(super) fn assign(tree: &mut Tree, scope: &[NodeId], hints: &Hints) {
    // Editors and selects are read whole, so those nested in them must not be read again.
    let mut read_until = 0;
    for &id in scope {
        let node = tree.node(id);
        if !node.is_element() {
            continue;
        }
        if node.data.password || is_password(node) {
            drop_secret(tree, id);
            continue;
        }
        let value = match (node.tag(), node.role()) {
            ("input", _) if node.input_type() == "file" => node.value().and_then(file_name).map(str::to_owned),
            ("input", role) if role.is_field() => continue,
            ("input", _) => None,
            ("textarea", _) => continue,
            ("select", _) if id.0 >= read_until => {
                read_until = node.data.end;
                Some(chosen_options(node))
            }
            (_, _) if node.states().editable && id.0 >= read_until => {
                read_until = node.data.end;
                // Whether the white space of a hidden editor has boxes depends on what scripts have measured.
                Some(if node.data.shows_content { editor_text(node) } else { String::new() })
            }
            (_, Role::Slider | Role::SpinButton | Role::ProgressBar | Role::Meter | Role::Scrollbar) => {
                let written =
                    ["aria-valuetext", "aria-valuenow", "value"].into_iter().find_map(|name| node.filled(name));
                written.map(str::to_owned).or_else(|| hints.overriding(tree, id)?.value.clone())
            }
            _ => continue,
        };
        let value = value.map(|value| tree.strings.add(value));
        tree.update(id, |data| data.value = value);
    }
}

/// A field that asks for a password still holds one while a toggle shows it.
fn is_password(node: Node<'_>) -> bool {
    let asks_for_one = |tokens: &str| tokens.contains("current-password") || tokens.contains("new-password");
    match node.input_type() {
        "password" => true,
        // Sites put `new-password` on other fields too, to keep autofill away: ask for a second sign.
        "text" => {
            let named = ["name", "id"].into_iter().filter_map(|name| node.attribute(name));
            node.attribute("autocomplete").is_some_and(asks_for_one)
                && named.map(str::to_ascii_lowercase).any(|name| name.contains("pass") || name.contains("pw"))
        }
        _ => false,
    }
}

fn drop_secret(tree: &mut Tree, id: NodeId) {
    let filled = tree.node(id).value().is_some_and(|value| !value.is_empty());
    tree.passwords.extend(tree.node(id).data.value.map(|value| (id, value)));
    let (start, end) = tree.node(id).data.attributes;
    let secret = tree.node(id).value().filter(|_| filled).map(str::to_owned);
    for (name, value) in tree.attributes.get_mut(start as usize..end as usize).unwrap_or_default() {
        let name = tree.strings.get(*name);
        // Frameworks mirror the value into attributes of their own.
        let mirrors = (name.starts_with("data-") || name.contains("value") || name.contains("model"))
            && secret.as_deref() == Some(tree.strings.get(*value));
        if name == "value" || mirrors {
            *value = Default::default();
        }
    }
    tree.update(id, |data| {
        (data.password, data.value, data.states.filled, data.is_entangled) = (true, None, filled, true)
    });
}

fn file_name(path: &str) -> Option<&str> {
    path.rsplit('\\').next().filter(|name| !name.is_empty())
}

fn chosen_options(select: Node<'_>) -> String {
    let chosen = select.descendants().filter(|node| node.data.chosen && node.tag() == "option");
    chosen.map(option_label).collect::<Vec<_>>().join(", ")
}

pub(super) fn option_label(option: Node<'_>) -> String {
    if let Some(label) = option.filled("label") {
        return collapse(label, MAX_OPTION_CHARS);
    }
    let mut label = Collapser::with_limit(MAX_OPTION_CHARS);
    option.descendants().take(MAX_OPTION_NODES).for_each(|node| label.push(node.text()));
    label.finish()
}

/// An editor's content as `innerText` would give it, with one line break for each block or `br`.
fn editor_text(editor: Node<'_>) -> String {
    let mut text = String::new();
    let mut block_ends: Vec<u32> = Vec::new();
    // The last `br` of a block only keeps the block from collapsing, and adds no line.
    let (mut break_due, mut line_started) = (false, false);
    // Editors write a run of spaces as plain and no-break ones in turn, and only plain neighbours collapse.
    let mut after_soft_space = false;
    for node in editor.descendants().filter(|node| node.data.rendered && !node.is_generated()) {
        while block_ends.pop_if(|end| *end <= node.id.0).is_some() {
            break_due |= line_started;
        }
        if node.is_block() {
            break_due |= line_started;
            block_ends.push(node.data.end);
        }
        let is_break = node.tag() == "br";
        let blank = node.text().trim_ascii().is_empty();
        let shown = node.is_text() && (node.is_visible() || blank && node.keeps_white_space());
        if !is_break && !shown {
            continue;
        }
        if std::mem::take(&mut break_due) {
            text.push('\n');
        }
        (break_due, line_started) = (is_break, true);
        for character in node.text().chars().filter(|character| !is_unreadable(*character)) {
            match character {
                '\u{a0}' => text.push(' '),
                _ if !character.is_ascii_whitespace() || node.keeps_white_space() => text.push(character),
                _ if text.is_empty() || text.ends_with('\n') || after_soft_space => {}
                _ => text.push(' '),
            }
            after_soft_space = character.is_ascii_whitespace();
        }
    }
    text
}
