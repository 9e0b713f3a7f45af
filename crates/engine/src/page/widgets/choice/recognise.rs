//! Finds the control that offers a choice, from any of its parts.

use tabwire_snapshot::{Node, NodeId, Role, Tree, control};

use crate::page::widgets::{field::is_text_field, moves::subtree};

const CLASS_WORDS: [&str; 5] = ["dropdown", "select", "combo", "picker", "cascad"];
/// On a button, the class word "select" may just as well mean "Select all" or "Select this plan". It indicates a
/// dropdown only together with one of these words.
const BUTTON_CLASS_WORDS: [&str; 4] = ["trigger", "toggle", "control", "box"];
const CARETS: [char; 5] = ['▾', '▼', '⌄', '˅', '⏷'];
const TAG_WORDS: [&str; 9] = ["tag", "tags", "chip", "chips", "pill", "pills", "token", "tokens", "multiple"];
const MAX_LEVELS: usize = 6;

pub(super) fn is_option(node: Node<'_>) -> bool {
    use Role::{MenuItem, MenuItemCheckbox, MenuItemRadio, Option, Radio, TreeItem};
    matches!(node.role(), Option | MenuItem | MenuItemCheckbox | MenuItemRadio | Radio | TreeItem) || is_tree_item(node)
}

/// A tree may be a grid, whose rows say how deep they are.
pub(super) fn is_tree_item(node: Node<'_>) -> bool {
    node.role() == Role::TreeItem || node.role() == Role::Row && node.attribute("aria-level").is_some()
}

/// Whether the element is a list of options that is there without being opened.
pub(super) fn is_list(node: Node<'_>) -> bool {
    let is_list = matches!(
        node.role(),
        Role::Listbox | Role::Menu | Role::Menubar | Role::RadioGroup | Role::Tree | Role::TreeGrid | Role::TabList
    );
    is_list && !control::is_dropdown(node)
}

/// One of a row of buttons, boxes or tabs that shows whether it is on.
pub(super) fn is_toggle(node: Node<'_>) -> bool {
    node.is_operable() && (node.states().pressed.is_some() || matches!(node.role(), Role::Checkbox | Role::Tab))
}

pub(super) fn takes_typing(node: Node<'_>) -> bool {
    node.states().editable
        && !node.states().readonly
        && node.is_operable()
        && node.attribute("inputmode") != Some("none")
}

/// Whether the control's author describes it as a field for several values.
pub(super) fn is_described_as_tags(tree: &Tree, face: NodeId) -> bool {
    let says_so = |text: &str| control::words(text).iter().any(|word| TAG_WORDS.contains(&word.as_str()));
    subtree(tree, face)
        .take(12)
        .map(|id| tree.node(id))
        .any(|part| part.attribute("class").is_some_and(says_so) || says_so(part.tag()) || part.states().multiple)
}

/// The field of the control that `id` is, labels, wraps or is a part of.
pub(crate) fn choice_field(tree: &Tree, id: NodeId) -> Option<NodeId> {
    let id = tree.control_of(id).unwrap_or(id);
    let node = tree.node(id);
    let is_combobox = |id: &NodeId| control::is_dropdown(tree.node(*id)) && tree.node(*id).is_operable();
    let is_input = |id: &NodeId| tree.node(*id).states().editable && tree.node(*id).is_operable();
    let opens = |id: &NodeId| tree.node(*id).is_operable() && has_popup(tree.node(*id));
    if is_combobox(&id) || is_list(node) && !tree.descendants(id).any(|inner| is_combobox(&inner)) {
        return Some(id);
    }
    let only = |scope: NodeId, test: &dyn Fn(&NodeId) -> bool| {
        let mut found = subtree(tree, scope).filter(test);
        found.next().filter(|first| found.all(|other| tree.contains(*first, other)))
    };
    let around = || {
        let holds_part = |field: &NodeId| tree.contains(control::face(tree, *field), id);
        tree.ancestors(id).take(MAX_LEVELS).find_map(|outer| only(outer, &is_combobox)).filter(holds_part)
    };
    let inside = || only(id, &is_combobox).filter(|field| fills_most_of(tree, *field, id));
    let typed_in = || {
        let field = only(id, &is_input).filter(|field| fills_most_of(tree, *field, id))?;
        let face = control::face(tree, field);
        let has_chips = control::shown(tree, field).iter().any(|item| item.is_chip);
        let is_offered = subtree(tree, face).take(12).any(|part| is_dropdown(tree, part));
        // A click on a read-only field can only open something.
        (is_offered || has_chips || tree.node(field).states().readonly || is_described_as_tags(tree, face))
            .then_some(field)
    };
    let is_part = !node.is_operable() || node.role() == Role::Clickable || is_text_field(node);
    let has_choices =
        || tree.descendants(id).filter(|id| is_option(tree.node(*id)) || is_toggle(tree.node(*id))).nth(1);
    let list_inside = || only(id, &|id| is_list(tree.node(*id)) && tree.node(*id).is_visible());
    inside()
        .or_else(|| around().filter(|_| is_part))
        .or_else(|| only(id, &opens).filter(|field| fills_most_of(tree, *field, id)))
        .or_else(typed_in)
        .or_else(|| is_dropdown(tree, id).then_some(id))
        .or_else(list_inside)
        .or_else(|| has_choices().filter(|_| !is_section(node)).map(|_| id))
}

fn is_section(node: Node<'_>) -> bool {
    matches!(node.tag(), "body" | "html" | "form") || node.role().is_landmark() || node.role().is_dialog()
}

/// Whether `wrapper` holds no control but that of `field`.
fn fills_most_of(tree: &Tree, field: NodeId, wrapper: NodeId) -> bool {
    let face = control::face(tree, field);
    let is_other =
        |id: NodeId| tree.node(id).is_operable() && tree.node(id).role().is_field() && !tree.contains(face, id);
    !is_section(tree.node(wrapper)) && !tree.descendants(wrapper).any(|id| is_other(id) && !is_list(tree.node(id)))
}

fn has_popup(node: Node<'_>) -> bool {
    node.attribute("aria-haspopup").is_some_and(|popup| !matches!(popup, "false" | "dialog"))
}

/// Whether the element looks like a dropdown, so that a click would only open a list. This is judged from the markup,
/// because clicking an ordinary button to find out could trigger its action.
fn is_dropdown(tree: &Tree, id: NodeId) -> bool {
    let node = tree.node(id);
    let has_telling_class = |id: NodeId| {
        let class = tree.node(id).attribute("class").unwrap_or_default().to_lowercase();
        let mut class = class.replace("selected", "").replace("select-none", "");
        let is_button = matches!(tree.node(id).role(), Role::Link | Role::Button);
        let is_its_name =
            class.split(' ').any(|name| name == "select" || name.ends_with("-select") && !name.starts_with("btn"));
        if is_button && !is_its_name && !BUTTON_CLASS_WORDS.iter().any(|word| class.contains(word)) {
            class = class.replace("select", "");
        }
        CLASS_WORDS.iter().any(|word| class.contains(word)) || class.contains("autocomplete")
    };
    let is_plain = !matches!(node.role(), Role::Link | Role::Button) && !is_option(node);
    node.role() == Role::Combobox
        || is_list(node)
        || has_popup(node)
        || (node.role() == Role::Button && node.name().ends_with(CARETS))
        || node.states().expanded.is_some()
        || node.attribute("aria-autocomplete").is_some()
        || (has_telling_class(id) && !is_option(node))
        || (is_plain && tree.parent(id).is_some_and(has_telling_class))
        || (is_plain && node.is_operable() && tree.descendants(id).any(|id| is_option(tree.node(id))))
}
