//! Accessible names, by accname and HTML-AAM, and which text they stand in for.

mod content;

use self::content::Reader;
use super::ids::Ids;
use super::{Hints, values};
use crate::text::{collapse, is_readable};
use crate::{Node, NodeId, Role, Tree};

/// Text beyond this is not lost: it is rendered under the element.
const MAX_NAME_CHARS: usize = 1000;
const MAX_CLICKABLE_NAME_CHARS: usize = 120;
/// How many nodes one name may look at, which keeps deeply nested named elements from costing quadratic time.
const MAX_NODES: usize = 600;

pub(super) fn assign(tree: &mut Tree, scope: &[NodeId], ids: &Ids, hints: &Hints) {
    let mut used = Vec::new();
    for &id in scope {
        let node = tree.node(id);
        if !node.is_element() || !may_have_name(node) {
            continue;
        }
        used.clear();
        let mut reader = Reader::new(node, ids, &mut used);
        let mut name = name_of(node, &mut reader);
        // Keep our own name near a password field, because the browser would put a revealed password into the name.
        let near_secret = reader.met_secret();
        if let Some(reported) = hints.overriding(tree, id).and_then(|reported| reported.name.as_deref())
            && !near_secret
            && (!reported.is_empty() || node.role() != Role::Clickable)
            && !is_named_by_sight(node)
        {
            let reported = collapse(reported, MAX_NAME_CHARS);
            if reported != name {
                used.clear();
            }
            name = reported;
        }
        if is_listed(node) {
            lend_repeated_text(node, &name, &mut used);
        } else {
            used.clear();
        }
        let name = tree.strings.add(name);
        tree.update(id, |data| data.name = name);
        for &source in &used {
            let inside = tree.contains(id, source);
            tree.update(source, |data| data.lent_to = if inside { Some(id) } else { data.lent_to.or(Some(id)) });
        }
    }
}

fn may_have_name(node: Node<'_>) -> bool {
    use Role::*;
    match node.role() {
        Generic => node.has("aria-label") || node.has("aria-labelledby"),
        Caption | Code | Deletion | Emphasis | Insertion | Paragraph | Strong | Subscript | Superscript => false,
        _ => true,
    }
}

/// Whether a snapshot will print the element's name, so that the text it came from need not be printed again.
fn is_listed(node: Node<'_>) -> bool {
    use Role::*;
    let is_marked_cell = node.role().is_cell() && (node.states().sort.is_some() || node.states().selected);
    node.is_operable()
        || node.is_visible() && is_marked_cell
        || node.is_visible() && matches!(node.role(), Heading | Img | Group | RadioGroup | ProgressBar | Meter | Table)
}

/// Whether the element's name must leave out invisible text. Only controls, dialogs and composite widgets may use it.
fn takes_only_seen_text(node: Node<'_>) -> bool {
    use Role::*;
    let is_structure =
        node.role().is_landmark() || matches!(node.role(), Article | Figure | Generic | Group | List | Table);
    node.is_visible() && (node.role() == Heading || is_structure && !node.is_operable())
}

fn is_named_by_sight(node: Node<'_>) -> bool {
    node.role() == Role::Heading && node.is_visible() && node.descendants().take(MAX_NODES).any(is_unseen_text)
}

fn is_unseen_text(node: Node<'_>) -> bool {
    node.data.layout.is_some() && !node.is_visible() && is_readable(node.text())
}

fn name_of(node: Node<'_>, reader: &mut Reader<'_, '_>) -> String {
    let attribute =
        |name| node.filled(name).map(|value| collapse(value, MAX_NAME_CHARS)).filter(|text| !text.is_empty());
    let from_content = |reader: &mut Reader<'_, '_>| match node.role() {
        _ if node.tag() == "option" => Some(values::option_label(node)),
        role if is_named_by_content(role) => reader.own_content(),
        Role::Clickable => reader.leading_text(MAX_CLICKABLE_NAME_CHARS),
        role if role.is_cell() && is_listed(node) => reader.leading_text(MAX_CLICKABLE_NAME_CHARS),
        _ => None,
    };
    let is_typed_in = node.states().editable || node.role().is_field();
    reader
        .labelled_by()
        .or_else(|| attribute("aria-label"))
        .or_else(|| reader.labels())
        .or_else(|| reader.caption())
        .or_else(|| native_text(node).map(|text| collapse(text, MAX_NAME_CHARS)))
        .or_else(|| from_content(reader))
        .or_else(|| attribute("title"))
        .or_else(|| attribute("placeholder").or_else(|| attribute("aria-placeholder")).filter(|_| is_typed_in))
        .unwrap_or_default()
}

fn is_named_by_content(role: Role) -> bool {
    use Role::*;
    role.is_checkable() || matches!(role, Button | Heading | Link | MenuItem | Option | Tab | TreeItem)
}

/// The text that HTML itself gives an element in place of content.
fn native_text<'a>(node: Node<'a>) -> Option<&'a str> {
    match node.tag() {
        "img" | "area" => node.filled("alt"),
        "optgroup" => node.filled("label"),
        "input" => match node.input_type() {
            "button" => node.filled("value"),
            "submit" => node.attribute("value").or(Some("Submit")).filter(|value| !value.is_empty()),
            "reset" => node.attribute("value").or(Some("Reset")).filter(|value| !value.is_empty()),
            "image" => ["alt", "value", "title"].into_iter().find_map(|name| node.filled(name)).or(Some("Submit")),
            "file" => node.filled("title").or(Some(if node.has("multiple") { "Choose Files" } else { "Choose File" })),
            _ => None,
        },
        "head" | "html" => None,
        _ => {
            let title = node.children().take(4).find(|child| child.tag() == "title")?;
            title.children().next().map(Node::text).filter(|text| is_readable(text))
        }
    }
}

/// Adds the element's own visible text to `used` where the name, from wherever it came, already says it.
fn lend_repeated_text(node: Node<'_>, name: &str, used: &mut Vec<NodeId>) {
    if name.is_empty() || !(node.is_operable() || node.role() == Role::Heading) || node.states().scrollable {
        return;
    }
    // This name is just the start of the element's text, so the same words further down, as in a log, must still show.
    if node.role() == Role::Clickable && used.iter().any(|source| node.tree.contains(node.id, *source)) {
        return;
    }
    let labels = node.tree.labels.get(&node.id).into_iter().flatten().take(4);
    let in_labels = labels.flat_map(|label| node.tree.node(*label).descendants().take(MAX_NODES));
    // Text inside nested controls belongs to those controls, unless the name was made from it.
    let own = node.descendants().take(MAX_NODES).take_while(|inner| !inner.is_operable());
    used.sort_unstable();
    let known = used.len();
    let mut said = None;
    for inner in own.chain(in_labels).filter(|inner| inner.is_visible()) {
        if used[..known].binary_search(&inner.id).is_ok() {
            continue;
        }
        let is_repeated = match inner.role() {
            Role::Img => node.role() != Role::Clickable,
            Role::Text if is_readable(inner.text()) => {
                let said = said.get_or_insert_with(|| {
                    let value = node.value().filter(|_| !node.states().editable);
                    format!("{name} {}", value.unwrap_or("")).to_lowercase()
                });
                holds_words(said, &collapse(inner.text(), MAX_NAME_CHARS + 1).to_lowercase())
            }
            _ => false,
        };
        if is_repeated {
            used.push(inner.id);
        }
    }
}

/// Whether `words` stand in `name` whole, so that a badge's "1" is not taken for part of "12 items".
fn holds_words(name: &str, words: &str) -> bool {
    let is_edge = |character: Option<char>| character.is_none_or(|character| !character.is_alphanumeric());
    name.match_indices(words).any(|(at, _)| {
        let (before, rest) = name.split_at(at);
        is_edge(before.chars().next_back()) && is_edge(rest.get(words.len()..).and_then(|after| after.chars().next()))
    })
}
