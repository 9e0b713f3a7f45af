//! Reads a control's options and its selection from a capture.

use std::collections::HashSet;

use tabwire_snapshot::{
    Node, NodeId, NodeKey, Role, Toggle, Tree,
    control::{self, Item},
};

use super::recognise::{is_list, is_option, is_toggle, is_tree_item, takes_typing};
use crate::page::{
    capture::{Element, PageCapture},
    widgets::{
        moves::{subtree, visible_nodes},
        options::{ListOption, folded},
    },
};

const BRANCH_WORDS: [&str; 7] = ["arrow", "chevron", "right", "expand", "submenu", "caret", "toggle"];
const MAX_OPTION_NODES: usize = 60;

/// One control, followed from capture to capture.
pub(super) struct List {
    pub field: NodeKey,
    pub face: NodeKey,
    /// The height of the closed control. What lies within it is a chip, and what lies below it an option.
    closed_height: f64,
    /// The options are always there, as those of a listbox or a radio group are.
    pub is_inline: bool,
    /// The nodes that were visible before the control was opened. Nodes that appear later may be its options.
    pub seen: HashSet<NodeKey>,
}

impl List {
    pub(super) fn of(field: &Element) -> Self {
        let (tree, node) = (&field.capture.tree, field.node());
        let opens =
            node.role() == Role::Combobox || node.states().editable || node.attribute("aria-haspopup").is_some();
        let is_choice = |id: &NodeId| is_offered(tree.node(*id)) || is_toggle(tree.node(*id));
        let is_inline = is_list(node) || !opens && tree.descendants(field.id).filter(is_choice).nth(1).is_some();
        let face = tree.node(if is_inline { field.id } else { control::face(tree, field.id) });
        let height = |node: Node<'_>| node.bounds().map_or(0.0, |bounds| bounds.height);
        // A control that is open already may hold its list, and is then taller than when it is closed.
        let closed_height = height(if node.states().expanded == Some(true) { node } else { face });
        Self { field: node.key(), face: face.key(), closed_height, is_inline, seen: visible_nodes(tree) }
    }

    /// The control and the elements that it says it controls.
    fn roots(&self, capture: &PageCapture) -> Vec<NodeId> {
        let tree = &capture.tree;
        let Some(own) = tree.find(self.face).or(tree.find(self.field)) else { return Vec::new() };
        let parts = subtree(tree, own).map(|id| tree.node(id));
        let lists = parts.flat_map(|part| [part.attribute("aria-controls"), part.attribute("aria-owns")]).flatten();
        let names: Vec<_> = lists.flat_map(str::split_whitespace).collect();
        let name_of = |id: &NodeId| tree.node(*id).attribute("id");
        let is_named = |id: &NodeId| {
            capture.key(*id).document == self.field.document && name_of(id).is_some_and(|name| names.contains(&name))
        };
        let mut named: Vec<_> = tree.ids().filter(|id| !names.is_empty() && is_named(id)).collect();
        named.sort_by_key(name_of);
        // Each instance of a component repeats the ids of its shadow tree, and the nearest relatives are its own.
        let nearest = named.chunk_by(|one, other| name_of(one) == name_of(other)).flat_map(|namesakes| {
            let mut scopes = std::iter::once(own).chain(tree.ancestors(own));
            let scope = scopes.find(|scope| namesakes.iter().any(|id| tree.contains(*scope, *id)));
            namesakes.iter().copied().filter(move |id| scope.is_some_and(|scope| tree.contains(scope, *id)))
        });
        std::iter::once(own).chain(nearest).collect()
    }

    /// Its visible options: those that it owns or that have appeared since it was touched.
    pub(super) fn options(&self, capture: &PageCapture) -> Vec<NodeId> {
        let tree = &capture.tree;
        let (roots, face, items) = (self.roots(capture), tree.find(self.face), self.items(capture));
        let is_in_face = |node: Node<'_>| {
            let Some(face) = face.filter(|face| !self.is_inline && tree.contains(*face, node.id())) else {
                return false;
            };
            let offset =
                node.bounds().zip(tree.node(face).bounds()).map(|(own, face)| own.y + own.height / 2.0 - face.y);
            items.iter().any(|item| item.is_chip && tree.contains(item.element, node.id()))
                || offset.is_some_and(|offset| (0.0..self.closed_height).contains(&offset))
        };
        let is_owned = |node: Node<'_>| roots.iter().any(|root| tree.contains(*root, node.id()));
        let is_new = |node: Node<'_>| node.is_visible() && !self.seen.contains(&node.key());
        let all = |test: &dyn Fn(Node<'_>) -> bool| -> Vec<NodeId> {
            tree.ids().filter(|id| test(tree.node(*id)) && !is_in_face(tree.node(*id))).collect()
        };
        let is_row = |node: Node<'_>| {
            let mut inner = capture.controls_in(node.id()).map(|id| tree.node(id));
            let is_leaf = inner.all(|part| part.role().is_checkable() || !has_words(part));
            node.is_operable() && !node.states().editable && !node.states().scrollable && is_leaf && has_words(node)
        };
        let is_bare_text = |node: Node<'_>| {
            tree.children(node.id())
                .any(|id| is_new(tree.node(id)) && has_words(tree.node(id)) && tree.node(id).is_text())
        };
        let searches: [&dyn Fn(Node<'_>) -> bool; 4] = [
            &|node| is_offered(node) && (is_owned(node) || is_new(node)),
            &|node| self.is_inline && is_toggle(node) && is_owned(node),
            &|node| is_new(node) && is_row(node) && !has_rows(tree, node.id()),
            // Rows that share one delegated listener have neither a role nor a ref.
            &|node| is_new(node) && is_bare_text(node) && !is_message(node),
        ];
        searches.into_iter().map(all).find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub(super) fn search_box(&self, capture: &PageCapture) -> Option<NodeId> {
        let tree = &capture.tree;
        let is_new = |id: &NodeId| !self.seen.contains(&capture.key(*id));
        let face = tree.find(self.face).and_then(|face| tree.node(face).bounds());
        let lies_on_face =
            |id| tree.node(id).bounds().zip(face).is_some_and(|(own, face)| own.intersection(face).area() > 0.0);
        let focused = capture.focus.and_then(|focus| tree.find(focus)).filter(|id| is_new(id) || lies_on_face(*id));
        let own = self.roots(capture).into_iter().flat_map(|root| subtree(tree, root));
        focused.into_iter().chain(own).chain(tree.ids().filter(is_new)).find(|id| takes_typing(tree.node(*id)))
    }

    /// Whether a pop-up of the control can be seen.
    pub(super) fn is_open(&self, capture: &PageCapture) -> bool {
        let expanded = capture.tree.find(self.field).map(|id| capture.tree.node(id).states().expanded);
        let has_list = || {
            let options = self.options(capture);
            options.len() > 1 || options.iter().any(|id| is_option(capture.tree.node(*id)))
        };
        !self.is_inline && expanded.is_some_and(|expanded| expanded.unwrap_or_else(has_list))
    }

    /// The values that the control draws, apart from the text in its input.
    pub(super) fn items(&self, capture: &PageCapture) -> Vec<Item> {
        let tree = &capture.tree;
        // Some controls swap their input for another while they are open.
        let anchor = tree.find(self.field).or(tree.find(self.face)).filter(|_| !self.is_inline);
        let mut items = anchor.map(|id| control::shown(tree, id)).unwrap_or_default();
        items.retain(|item| !item.is_placeholder);
        items
    }

    /// The text in the control's input, if that is not empty.
    pub(super) fn typed<'c>(&self, capture: &'c PageCapture) -> Option<&'c str> {
        let field = capture.tree.node(capture.tree.find(self.field)?);
        // The tree gives a combobox the values that are drawn beside it as its own.
        let drawn: Vec<_> = self.items(capture).into_iter().map(|item| item.text).collect();
        field.value().filter(|value| field.states().editable && !value.trim().is_empty() && *value != drawn.join(", "))
    }

    /// Whether the markup says that several options can be chosen at once.
    pub(super) fn says_multiple(&self, capture: &PageCapture) -> bool {
        let (tree, options) = (&capture.tree, self.options(capture));
        let has_box = |id: &NodeId| {
            let is_box = |id| matches!(tree.node(id).role(), Role::Checkbox | Role::MenuItemCheckbox);
            !is_branch(tree, *id) && own_parts(tree, *id).any(is_box)
        };
        let lists = options.first().into_iter().flat_map(|id| tree.ancestors(*id)).chain(self.roots(capture));
        lists.into_iter().any(|id| tree.node(id).states().multiple)
            || options.iter().any(has_box)
            || self.items(capture).iter().any(|item| item.is_chip)
    }
}

fn is_offered(node: Node<'_>) -> bool {
    is_option(node) && (node.is_visible() || node.is_operable())
}

fn has_words(node: Node<'_>) -> bool {
    node.tree().visible_text(node.id(), 20).contains(char::is_alphanumeric)
}

/// Whether it is the "No results" or "Loading" of a list.
fn is_message(node: Node<'_>) -> bool {
    let tree = node.tree();
    std::iter::once(node.id()).chain(tree.ancestors(node.id()).take(3)).map(|id| tree.node(id)).any(|outer| {
        matches!(outer.role(), Role::Alert | Role::Status | Role::Log)
            || control::is_described_as(outer, &["empty", "notice", "message", "loading", "no"])
    })
}

fn has_rows(tree: &Tree, id: NodeId) -> bool {
    let rows = tree.children(id).map(|id| tree.node(id)).filter(|child| child.is_block() && has_words(*child));
    let tops: Vec<_> = rows.filter_map(|row| Some(row.bounds()?.y)).collect();
    tops.windows(2).filter(|pair| matches!(pair, [above, below] if below - above > 8.0)).count() > 1
}

/// An option and its visible parts, without the options that are nested in it.
pub(super) fn own_parts(tree: &Tree, option: NodeId) -> impl Iterator<Item = NodeId> + '_ {
    let is_nested =
        move |id: &NodeId| *id != option && is_option(tree.node(*id)) && tree.node(*id).role() != Role::Radio;
    let parts = subtree(tree, option).take_while(move |id| !is_nested(id)).take(MAX_OPTION_NODES);
    parts.filter(|id| tree.node(*id).is_visible() || tree.node(*id).is_operable())
}

pub(super) fn own_texts(tree: &Tree, option: NodeId) -> impl Iterator<Item = NodeId> + '_ {
    own_parts(tree, option).filter(|id| tree.node(*id).is_text() && !tree.node(*id).text().trim().is_empty())
}

/// Whether an option leads to further options.
pub(super) fn is_branch(tree: &Tree, option: NodeId) -> bool {
    let node = tree.node(option);
    let opens = node.attribute("aria-haspopup").is_some_and(|popup| popup != "false");
    // Some trees call their leaves collapsed.
    let folds = node.states().expanded.is_some_and(|is_open| is_open || !is_tree_item(node));
    opens || folds || expander(tree, option).is_some()
}

/// Whether an icon follows the option's words, as the arrow of a cascade does.
pub(super) fn has_trailing_icon(tree: &Tree, option: NodeId) -> bool {
    let words = own_texts(tree, option).last();
    own_parts(tree, option).any(|id| Some(id) > words && matches!(tree.node(id).tag(), "svg" | "i"))
}

/// The arrow that unfolds an option.
pub(super) fn expander(tree: &Tree, option: NodeId) -> Option<NodeId> {
    let is_icon = |node: Node<'_>| {
        let is_small = node.bounds().is_some_and(|bounds| (4.0..=48.0).contains(&bounds.width));
        node.is_element() && is_small && !node.role().is_checkable() && !has_words(node)
    };
    let parts = || own_parts(tree, option).skip(1).map(|id| tree.node(id)).filter(|part| is_icon(*part));
    let is_drawn =
        |part: &Node<'_>| part.is_operable() || subtree(tree, part.id()).any(|id| tree.node(id).tag() == "svg");
    let described = parts().find(|part| control::is_described_as(*part, &BRANCH_WORDS));
    let folds = tree.node(option).states().expanded.is_some();
    let button = || parts().find(|part| part.role() == Role::Button && is_tree_item(tree.node(option)));
    described
        .or_else(|| parts().find(is_drawn).filter(|_| folds))
        .or_else(button)
        .map(Node::id)
        .or_else(|| arrow_before(tree, option))
}

/// In a tree without roles, the arrow that stands just before an item's words.
pub(super) fn arrow_before(tree: &Tree, option: NodeId) -> Option<NodeId> {
    let siblings = tree.children(tree.parent(option).filter(|_| !is_option(tree.node(option)))?);
    let is_arrow = |node: &Node<'_>| {
        let is_icon = node.role() == Role::Clickable && node.bounds().is_some_and(|bounds| bounds.width <= 48.0);
        is_icon
            && node.is_visible()
            && !has_words(*node)
            && !control::is_described_as(*node, &["checkbox", "check", "radio"])
    };
    siblings.take_while(|id| *id < option).map(|id| tree.node(id)).find(is_arrow).map(Node::id)
}

/// Whether it is an item of a tree, with or without a role.
pub(super) fn is_in_tree(tree: &Tree, option: NodeId) -> bool {
    is_tree_item(tree.node(option)) || arrow_before(tree, option).is_some()
}

/// Whether an option marks itself as chosen.
pub(super) fn is_marked(tree: &Tree, option: NodeId) -> bool {
    let node = tree.node(option);
    let toggle = |id: NodeId| tree.node(id).states().checked.or(tree.node(id).states().pressed);
    let by_class = || {
        let classes = node.attribute("class").unwrap_or_default().split_whitespace();
        classes
            .filter(|class| !class.contains([':', '[']))
            .any(|class| class.ends_with("selected") && !class.ends_with("unselected"))
    };
    let by_data = node.attribute("data-state") == Some("checked") || node.attribute("data-checked") == Some("true");
    match own_parts(tree, option).find_map(toggle) {
        Some(state) => state == Toggle::On || node.states().selected && node.role() == Role::Option,
        None => by_data || node.states().selected || node.attribute("aria-selected").is_none() && by_class(),
    }
}

pub(super) fn describe(capture: &PageCapture, option: NodeId) -> ListOption {
    let (tree, node) = (&capture.tree, capture.tree.node(option));
    let mut lines: Vec<(Option<NodeId>, String)> = Vec::new();
    for text in own_parts(tree, option).filter(|id| tree.node(*id).is_text()) {
        let block = tree.ancestors(text).find(|outer| tree.node(*outer).is_block());
        match lines.last_mut() {
            Some((last, line)) if *last == block => line.push_str(tree.node(text).text()),
            _ => lines.push((block, tree.node(text).text().to_owned())),
        }
    }
    let lines: Vec<_> =
        lines.iter().map(|(_, line)| folded(line)).filter(|it| it.contains(char::is_alphanumeric)).collect();
    let has_nested = tree.descendants(option).any(|id| is_option(tree.node(id)));
    let label = match has_nested {
        _ if lines.is_empty() => capture.words_of(option),
        true => lines.join(" "),
        false => tree.visible_text(option, 300),
    };
    // A style sheet may add a hint to the highlighted option, such as "Press enter to select".
    let written = own_texts(tree, option).map(|id| tree.node(id)).filter(|text| !text.is_generated());
    let written: String = written.map(Node::text).collect();
    let others = [Some(node.name()), node.attribute("title"), Some(&written)].into_iter().flatten().map(folded);
    ListOption {
        value: node.attribute("data-value").or(node.attribute("value")).map(str::to_owned),
        aliases: lines.into_iter().take(2).chain(others).filter(|alias| !alias.is_empty()).collect(),
        label,
        disabled: node.states().disabled,
        selected: is_marked(tree, option),
    }
}
