//! Which elements a person could operate, with or without a role.

use super::Inherited;
use super::roving::TabStops;
use super::visibility::Exposure;
use crate::text::is_readable;
use crate::{Node, NodeId, Role, Tree};

/// An element with more controls than this, or a larger share of the viewport, is not a clickable card. Its listener is
/// there for event delegation.
const MAX_CARD_CONTROLS: u32 = 6;
const MAX_CARD_SHARE: f64 = 0.3;
const MAX_CARD_TEXTS: u32 = 12;
/// A taller element around a hidden input is a part of the page, and not the box that is drawn for that input.
const MAX_BOX_HEIGHT: f64 = 120.0;

#[derive(Clone, Copy, Default)]
struct Context {
    pointer_cursor: bool,
    /// Inside a link or button, or the label of a control: a click anywhere in it works that control.
    in_control: bool,
    in_editor: bool,
}

/// Why an element may be operable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Sign {
    #[default]
    None,
    Focusable,
    Listener,
    Pointer,
    Certain,
}

/// What an element holds, outside and inside the controls within it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Content {
    controls: u32,
    own_texts: u32,
}

pub(super) fn assign(tree: &mut Tree, scope: &[NodeId]) {
    let signs = read_signs(tree, scope);
    let viewport_area = tree.viewport.0 * tree.viewport.1;
    for &id in scope.iter().rev() {
        let (node, sign) = (tree.node(id), signs.get(id.index()).copied().unwrap_or_default());
        let mut content = node.children().fold(Content::default(), |sum, child| Content {
            controls: sum.controls + child.data.content.controls,
            own_texts: sum.own_texts + child.data.content.own_texts,
        });
        let holds_controls = content.controls > 0;
        let is_control = is_worked_itself(node, sign, content, viewport_area);
        if node.is_text() && node.is_visible() && is_readable(node.text()) {
            content.own_texts = 1;
        } else if is_control {
            content = Content { controls: content.controls + 1, own_texts: 0 };
        } else if node.tag() == "label" && tree.controls.contains_key(&id) {
            content.own_texts = 0;
        }
        let undrawn = is_control && !node.is_visible() && node.data.exposure == Exposure::Transparent;
        tree.update(id, |data| {
            data.states.scrollable &= data.visible;
            data.operable = is_control || data.states.scrollable;
            (data.holds_controls, data.undrawn, data.content) = (holds_controls, undrawn, content);
            if is_control && says_nothing(data.role) {
                data.role = Role::Clickable;
            }
        });
    }
}

fn read_signs(tree: &mut Tree, scope: &[NodeId]) -> Vec<Sign> {
    let mut delegating = Vec::new();
    let mut signs = vec![Sign::None; tree.node_count()];
    let tab_stops = TabStops::collect(tree, scope);
    let mut inherited = Inherited::new(Context::default());
    for node in scope.iter().map(|id| tree.node(*id)).filter(|node| !node.is_text()) {
        let outer = inherited.at(node.id);
        if node.is_document() {
            inherited.hand_down(node.data.end, Context::default());
            continue;
        }
        let listed = |control: Node<'_>| is_control(control) && is_within_reach(control, control.data.exposure);
        let stands_for_control =
            node.tag() == "label" && tree.control_of(node.id).is_some_and(|id| listed(tree.node(id)));
        let given = signs.get(node.id.index()).copied().unwrap_or_default();
        let sign = if outer.in_editor && !node.states().editable && node.tag() != "input" && node.tag() != "button" {
            Sign::None
        } else if is_control(node) {
            if listed(node) { Sign::Certain } else { Sign::None }
        } else if stands_for_control || outer.in_control || matches!(node.tag(), "html" | "body" | "iframe" | "frame") {
            Sign::None
        } else if node.is_visible() || node.data.exposure == Exposure::Transparent && node.data.listens {
            Some(sign_of(node, outer, &tab_stops)).filter(|sign| *sign != Sign::None).unwrap_or(given)
        } else {
            Sign::None
        };
        let is_stack = sign == Sign::Listener && is_stack(node);
        let delegates = is_stack || matches!(sign, Sign::Listener | Sign::Pointer) && is_list(node);
        if delegates {
            delegating.push((node.id, sign));
            let is_item =
                |child: &Node<'_>| is_stack && child.is_element() || matches!(child.tag(), "li" | "tr" | "tbody");
            for item in node.children().filter(is_item) {
                signs.get_mut(item.id.index()).into_iter().for_each(|slot| *slot = sign);
            }
        }
        signs.get_mut(node.id.index()).into_iter().for_each(|slot| *slot = if delegates { Sign::None } else { sign });
        let is_whole = matches!(node.role(), Role::Link | Role::Button) || node.role().is_checkable();
        let context = Context {
            // An element without a box passes its parent's cursor on.
            pointer_cursor: node.layout().map_or(outer.pointer_cursor, |layout| layout.style.pointer_cursor),
            in_control: outer.in_control || stands_for_control || is_whole,
            in_editor: outer.in_editor || node.states().editable,
        };
        inherited.hand_down(node.data.end, context);
    }
    delegating.into_iter().for_each(|(id, sign)| tree.update(id, |data| data.delegates = sign));
    signs
}

fn is_control(node: Node<'_>) -> bool {
    match node.role() {
        Role::Video | Role::Audio => node.has("controls"),
        Role::Separator => node.has("tabindex") && node.has("aria-valuenow"),
        role => role.is_control() || matches!(node.tag(), "button" | "select" | "textarea") || node.href().is_some(),
    }
}

/// Whether a person can reach a control, even if the control itself is not drawn.
fn is_within_reach(control: Node<'_>, exposure: Exposure) -> bool {
    let tree = control.tree;
    let shown_parent = || control.parent().is_some_and(|parent| parent.is_visible());
    match control.tag() {
        "option" if control.data.layout.is_none() => false,
        "area" => control.parent().is_some_and(|map| map.layout().is_some_and(|layout| !layout.style.hidden)),
        _ if crate::control::is_value_carrier(control) => false,
        _ if control.is_visible() || matches!(exposure, Exposure::Transparent | Exposure::BeyondPane) => true,
        _ if matches!(control.input_type(), "checkbox" | "radio" | "file") => tree.label_of(control.id).is_some(),
        // A drawn slider or dropdown hides the input that takes its keys.
        "input" if control.input_type() == "range" || control.says("role", "combobox") => is_in_drawn_box(control),
        // Code editors and terminals take their input through a field that is too small to see.
        _ if matches!(control.role(), Role::Textbox | Role::Combobox | Role::Searchbox) => {
            control.states().focused && control.data.rendered || exposure == Exposure::Speck && shown_parent()
        }
        _ => false,
    }
}

fn is_in_drawn_box(input: Node<'_>) -> bool {
    let is_drawn_box =
        |outer: Node<'_>| outer.data.visible && outer.bounds().is_some_and(|it| it.height <= MAX_BOX_HEIGHT);
    input.layout().is_some_and(|layout| !layout.style.hidden) && input.tree.closest(input.id, 4, is_drawn_box).is_some()
}

fn sign_of(node: Node<'_>, outer: Context, tab_stops: &TabStops<'_>) -> Sign {
    let style = node.style();
    let in_tab_order = node.filled("tabindex").is_some_and(|index| !index.starts_with('-'));
    let points = style.pointer_cursor && !outer.pointer_cursor && !style.ignores_pointer;
    let listens = node.data.listens && !style.ignores_pointer;
    if node.says("draggable", "true") || in_tab_order && (points || listens && style.pointer_cursor) {
        Sign::Certain
    } else if points || listens && style.pointer_cursor {
        Sign::Pointer
    } else if listens {
        Sign::Listener
    } else if in_tab_order && (says_nothing(node.role()) || matches!(node.role(), Role::GridCell | Role::Row)) {
        Sign::Focusable
    } else if node.role() == Role::GridCell && node.has("tabindex") && node.has("aria-label") {
        // Only one day of a calendar is in the tab order, and each can be chosen.
        Sign::Focusable
    } else if says_nothing(node.role()) && tab_stops.has_sibling_of(node) {
        Sign::Focusable
    } else {
        Sign::None
    }
}

/// Whether a click on the element is a click on one of its items.
fn is_list(node: Node<'_>) -> bool {
    match node.tag() {
        "ul" | "ol" | "tbody" => node.children().filter(|child| child.is_element()).nth(1).is_some(),
        "table" => node.children().any(|body| body.tag() == "tbody" && is_list(body)),
        _ => false,
    }
}

/// A list without list markup: three or more boxes of one tag and class, and nothing else.
fn is_stack(node: Node<'_>) -> bool {
    let mut children = node.children().filter(|child| child.is_element() || is_readable(child.text()));
    let kind = |child: Node<'_>| {
        let class = child.filled("class")?.split_whitespace().next()?;
        (child.is_element() && child.is_block()).then(|| (child.tag().to_owned(), class.to_owned()))
    };
    let Some(first) = children.next().and_then(kind) else { return false };
    children.try_fold(1, |count, child| (kind(child)? == first).then_some(count + 1)).is_some_and(|count| count >= 3)
}

/// Whether the element itself is what a person operates, rather than a wrapper that passes clicks to its content.
fn is_worked_itself(node: Node<'_>, sign: Sign, content: Content, viewport_area: f64) -> bool {
    let is_small = || node.bounds().is_none_or(|bounds| bounds.area() <= viewport_area * MAX_CARD_SHARE);
    let is_region = || node.role().is_landmark() || node.role().is_dialog() || node.role() == Role::Table;
    match sign {
        Sign::None => false,
        Sign::Certain => true,
        Sign::Pointer => {
            content.controls == 0 || content.own_texts > 0 && (is_small() || content.controls <= MAX_CARD_CONTROLS)
        }
        Sign::Listener if is_region() => false,
        Sign::Listener if content.controls == 0 => {
            content.own_texts <= 1 || is_small() && content.own_texts <= MAX_CARD_TEXTS
        }
        Sign::Listener => {
            (1..=MAX_CARD_TEXTS).contains(&content.own_texts)
                && content.controls <= MAX_CARD_CONTROLS
                && is_small()
                && !is_more_than_a_card(node)
        }
        Sign::Focusable => content.controls == 0 && content.own_texts <= 2 && is_small() && !node.states().scrollable,
    }
}

/// A box with a listener around a text field or a landmark is a form or an application's root, not a card.
fn is_more_than_a_card(node: Node<'_>) -> bool {
    node.descendants()
        .take(200)
        .any(|inner| inner.is_operable() && inner.states().editable || inner.role().is_landmark() && inner.is_visible())
}

/// Whether the role tells a reader nothing about what a click would do.
fn says_nothing(role: Role) -> bool {
    use Role::*;
    matches!(
        role,
        Generic
            | Paragraph
            | ListItem
            | List
            | Strong
            | Emphasis
            | Code
            | Time
            | Mark
            | Term
            | Definition
            | Caption
            | Blockquote
            | Superscript
            | Subscript
            | Insertion
            | Deletion
            | RowGroup
            | Figure
            | Article
    )
}
