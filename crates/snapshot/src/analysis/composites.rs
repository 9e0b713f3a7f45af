//! Gives a control that is drawn from several elements one line, with its label and value, and drops its trimmings.

use crate::node::Data;
use crate::{Node, NodeId, Role, Tree, control};

const MAX_PARTS: usize = 2000;
/// How many nodes may lie between a label and its control.
const LABEL_REACH: u32 = 80;
const MAX_HANDLE_WIDTH: f64 = 12.0;

pub(super) fn assign(tree: &mut Tree, scope: &[NodeId]) {
    for &id in scope {
        let node = tree.node(id);
        if !node.is_operable() {
            continue;
        }
        let (role, is_editor) = (node.role(), node.states().editable && node.tag() != "input");
        let is_composite = match role {
            Role::Combobox | Role::Listbox => node.tag() != "select",
            Role::SpinButton | Role::Slider => node.tag() != "input",
            _ => is_editor,
        };
        if is_composite {
            rewrite(tree, id, |_| {});
        }
        let node = tree.node(id);
        match role {
            Role::Combobox | Role::Listbox if node.tag() != "select" && control::is_dropdown(node) => unite(tree, id),
            Role::SpinButton if node.tag() != "input" => drop_separator_after(tree, id),
            Role::Slider if node.data.holds_controls => drop_nameless_parts(tree, id),
            Role::Textbox if is_editor => drop_line_numbers(tree, id),
            Role::Clickable if is_resize_handle(node) || is_menu_rule(node) => demote(tree, id),
            Role::Clickable if let Some(item) = item_with_same_words(node) => {
                let texts: Vec<_> =
                    node.descendants().filter(|part| part.data.lent_to == Some(id)).map(Node::id).collect();
                demote(tree, id);
                texts.into_iter().for_each(|text| rewrite(tree, text, |data| data.lent_to = Some(item)));
            }
            Role::Clickable => {
                if let Some(control) = labelled_by_this(node) {
                    demote(tree, id);
                    lend_content(tree, id, control);
                }
            }
            _ => {}
        }
    }
}

/// Changes a node on behalf of its control, which ties the two together.
fn rewrite(tree: &mut Tree, id: NodeId, change: impl FnOnce(&mut Data)) {
    tree.update(id, |data| {
        change(data);
        data.is_entangled = true;
    });
}

/// Moves the value that is drawn around a combobox onto its line.
fn unite(tree: &mut Tree, field: NodeId) {
    let (face, items) = (tree.node(control::face(tree, field)), control::shown(tree, field));
    let own = tree.node(field);
    let is_wrapper = |part: &Node<'_>| {
        let shows_item = items.iter().any(|item| item.texts.first().is_some_and(|text| tree.contains(part.id, *text)));
        let is_wrapper = match part.role() {
            Role::Textbox => !part.states().editable,
            Role::Clickable => shows_item || tree.contains(part.id, field),
            Role::Combobox => tree.contains(part.id, field),
            Role::Listbox | Role::Option => shows_item && own.states().expanded != Some(true),
            _ => false,
        };
        part.is_operable() && part.id != field && is_wrapper
    };
    let parts = || std::iter::once(face).chain(control::parts(face));
    let wrappers: Vec<_> = parts().filter(is_wrapper).map(Node::id).collect();
    let icons: Vec<_> = parts().filter(|part| part.role() == Role::Img && !part.is_operable()).map(Node::id).collect();

    let values: Vec<_> = items.iter().filter(|item| !item.is_placeholder).map(|item| item.text.as_str()).collect();
    let is_own_text = |text: &str| items.iter().any(|item| item.text == text);
    let label = control::backing_select(tree, field).map(|select| tree.node(select));
    let label = label.filter(|select| !select.name().is_empty() && (own.name().is_empty() || is_own_text(own.name())));
    let label = label.map(|select| (select.data.name, tree.label_of(select.id)));
    // Text that a person is typing outranks the drawn value, but the summary in a read-only input does not.
    let is_typed = own.value().is_some_and(|value| !value.is_empty()) && (!own.states().readonly || values.is_empty());
    let value = (!values.is_empty() && !is_typed).then(|| values.join(", "));
    let placeholder = items.iter().find(|item| item.is_placeholder).and_then(|item| item.texts.first().copied());

    for wrapper in wrappers {
        demote(tree, wrapper);
    }
    let texts =
        items.iter().filter(|item| !is_typed || item.is_placeholder).flat_map(|item| item.texts.iter().copied());
    for part in texts.chain(icons) {
        rewrite(tree, part, |data| data.lent_to = Some(field));
    }
    let value = value.map(|value| tree.strings.add(value));
    rewrite(tree, field, |data| (data.value, data.placeholder) = (value.or(data.value), placeholder));
    if let Some((name, label)) = label {
        rewrite(tree, field, |data| data.name = name);
        label.into_iter().for_each(|label| lend_content(tree, label, field));
    }
}

/// Takes away the line of an element that is only a part of another control.
fn demote(tree: &mut Tree, id: NodeId) {
    for part in tree.descendants(id).take(MAX_PARTS).collect::<Vec<_>>() {
        rewrite(tree, part, |data| data.lent_to = data.lent_to.filter(|owner| *owner != id));
    }
    rewrite(tree, id, |data| (data.operable, data.role, data.name) = (false, Role::Generic, Default::default()));
}

fn lend_content(tree: &mut Tree, id: NodeId, owner: NodeId) {
    for part in tree.descendants(id).take(MAX_PARTS).collect::<Vec<_>>() {
        rewrite(tree, part, |data| data.lent_to = Some(owner));
    }
}

/// The control whose name repeats this clickable label.
fn labelled_by_this(label: Node<'_>) -> Option<NodeId> {
    if label.tag() != "label" && !label.has("id") || label.data.holds_controls || label.name().is_empty() {
        return None;
    }
    let after = (label.data.end..label.data.end.saturating_add(LABEL_REACH)).map(|at| label.tree.node(NodeId(at)));
    let is_listed = |node: &Node<'_>| node.is_operable() && node.role().is_field() || node.role() == Role::Group;
    let is_named_by_it = |control: &Node<'_>| {
        let mut sources = control.attribute("aria-labelledby").unwrap_or_default().split_whitespace();
        label.tag() == "label" || sources.any(|id| Some(id) == label.attribute("id"))
    };
    after.filter(is_listed).find(|control| control.name() == label.name() && is_named_by_it(control)).map(Node::id)
}

/// The option or menu item that this element only wraps the words of.
fn item_with_same_words(part: Node<'_>) -> Option<NodeId> {
    let is_item = |outer: Node<'_>| matches!(outer.role(), Role::Option | Role::TreeItem | Role::MenuItem);
    let item = part.tree.closest(part.id, 4, is_item)?;
    (!part.name().is_empty() && item.name() == part.name()).then_some(item.id)
}

fn is_menu_rule(node: Node<'_>) -> bool {
    node.name().is_empty()
        && node.bounds().is_some_and(|bounds| bounds.height <= MAX_HANDLE_WIDTH)
        && node.parent().is_some_and(|menu| menu.role() == Role::Menu)
}

fn is_resize_handle(node: Node<'_>) -> bool {
    let is_header = |outer: Node<'_>| outer.role() == Role::ColumnHeader;
    node.name().is_empty()
        && node.bounds().is_some_and(|bounds| bounds.width <= MAX_HANDLE_WIDTH && bounds.height > 2.0 * bounds.width)
        && node.tree.closest(node.id, 3, is_header).is_some()
}

/// Drops the stars of a rating and the thumb of a slider.
fn drop_nameless_parts(tree: &mut Tree, slider: NodeId) {
    let is_nameless = |part: &Node<'_>| part.role() == Role::Clickable && part.name().is_empty();
    let parts: Vec<_> = tree.node(slider).descendants().take(MAX_PARTS).filter(is_nameless).map(Node::id).collect();
    parts.into_iter().for_each(|part| demote(tree, part));
}

/// Drops the slash or colon between two segments of a date or a time.
fn drop_separator_after(tree: &mut Tree, segment: NodeId) {
    let after = (tree.node(segment).data.end..).take(8).map(|at| tree.node(NodeId(at)));
    let is_content = |node: &Node<'_>| {
        node.is_operable() && node.role() != Role::Clickable || node.is_visible() && !node.text().trim().is_empty()
    };
    let mut content = after.filter(is_content);
    if let (Some(mark), Some(next)) = (content.next(), content.next())
        && matches!(mark.text().trim(), "/" | "-" | "." | ":" | ",")
        && next.role() == Role::SpinButton
    {
        let (mark, wrapper) =
            (mark.id, mark.parent().filter(|parent| parent.role() == Role::Clickable && parent.id > segment));
        if let Some(wrapper) = wrapper.map(Node::id) {
            demote(tree, wrapper);
        }
        rewrite(tree, mark, |data| data.lent_to = Some(segment));
    }
}

/// Drops the column of line numbers beside an editor, which the editor hides from screen readers too.
fn drop_line_numbers(tree: &mut Tree, editor: NodeId) {
    let is_gutter = |node: &Node<'_>| {
        let texts = || node.descendants().take(MAX_PARTS).filter(|part| part.is_visible() && part.is_text());
        node.says("aria-hidden", "true")
            && texts().any(|text| text.text().trim().parse::<u32>().is_ok())
            && texts().all(|text| !text.text().contains(char::is_alphabetic))
            && texts().nth(2).is_some()
    };
    let neighbours = tree.ancestors(editor).take(2).flat_map(|outer| tree.node(outer).children().take(8));
    let Some(gutter) = neighbours.filter(|node| !tree.contains(node.id, editor)).find(is_gutter) else { return };
    for part in (gutter.id.0..gutter.data.end).map(NodeId) {
        rewrite(tree, part, |data| (data.shows_content, data.operable, data.holds_controls) = (false, false, false));
    }
}
