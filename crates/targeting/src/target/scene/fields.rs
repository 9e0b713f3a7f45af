//! What says what a field is for, besides its name.

use tabwire_snapshot::{Node, NodeId, Role, Tree};

use super::{PlaceKind, Scene, facts::MAX_HINT_CHARS, one_line};
use crate::{icons::icon, words::is_in};

/// A field and a button belong together if the element around both has no more controls than this.
const MAX_PAIR_CONTROLS: usize = 3;
const MAX_SIBLINGS: usize = 48;

/// The text that labels a field by position alone: after a checkbox, before anything else.
pub(super) fn text_beside<'a>(tree: &Tree, scene: &'a Scene, node: Node<'_>) -> Option<&'a str> {
    if tree.label_of(node.id()).is_some() {
        return None;
    }
    let span = scene.span(node.id().index());
    let before = scene.passages_in(0..span.start).last().filter(|it| scene.controls_in(it.at..span.start) == 0);
    let after =
        scene.passages_in(span.end..usize::MAX).first().filter(|it| scene.controls_in(span.end..it.at + 1) == 0);
    let is_label = |it: &&super::Passage| {
        // The text of a link or button is that control's own.
        let is_free = it.control.is_none_or(|control| scene.span(control).contains(&span.start));
        it.text.contains(char::is_alphabetic) && !scene.shape(it.at).in_field && is_free
    };
    let (before, after) = (before.filter(is_label), after.filter(is_label));
    let sides = if node.role().is_checkable() && !follows_its_text(tree, scene, node) {
        [after, before]
    } else {
        [before, after]
    };
    // Text in another cell says which row it is, not what the control does.
    let has_header = || scene.places_around(span.start).any(|it| it.kind == PlaceKind::Column);
    let is_cell = |id| (node.role().is_checkable() || has_header()) && tree.node(id).role().is_cell();
    // Nor does the text of another item say anything about it.
    let is_item = |id: NodeId| {
        tree.node(id).role() == Role::ListItem
            && scene.passages_in(scene.span(id.index())).iter().any(|it| it.at != span.start)
    };
    let limit = tree.ancestors(node.id()).take(4).position(|id| is_cell(id) || is_item(id)).map_or(4, |cell| cell + 1);
    let mut wrappers = scene.lineage(span.start).skip(1).take(limit).map(|at| scene.span(at));
    let found = wrappers.find_map(|wrapper| sides.into_iter().flatten().find(|it| wrapper.contains(&it.at)))?;
    let is_only_control = scene.controls_around(span.start, found.at) == 1;
    (found.text.len() <= 80 && (node.name().is_empty() || is_only_control)).then_some(found.text.as_str())
}

/// Whether the fields beside a checkbox each have a text before them and the last has none after it.
fn follows_its_text(tree: &Tree, scene: &Scene, node: Node<'_>) -> bool {
    let Some(parent) = tree.parent(node.id()) else { return false };
    let span = scene.span(parent.index());
    let children = tree.children(parent).take(MAX_SIBLINGS).map(|id| tree.node(id));
    let boxes: Vec<usize> = children.filter(|it| it.role().is_checkable()).map(|it| it.id().index()).collect();
    let is_loose = |it: Option<&super::Passage>| it.is_some_and(|it| it.control.is_none());
    let [first, .., last] = boxes[..] else { return false };
    is_loose(scene.passages_in(span.start..first).last()) && !is_loose(scene.passages_in(last + 1..span.end).first())
}

/// The first text of the box that holds a control and no other, as the title of a setting with its switch is.
pub(super) fn title_of_own_box<'a>(scene: &'a Scene, node: Node<'_>) -> Option<&'a str> {
    let spans = scene.lineage(node.id().index()).skip(1).take(4).map(|at| scene.span(at));
    let own =
        spans.take_while(|it| scene.controls_in(it.clone()) == 1 && scene.passages_in(it.clone()).len() <= 5).last()?;
    let first = scene.passages_in(own).first().filter(|it| !it.is_prose && !scene.shape(it.at).in_field)?;
    first.text.contains(char::is_alphabetic).then_some(&first.text)
}

/// A select's first option, which often says what it is for, as "All countries" does.
pub(super) fn prompt(node: Node<'_>) -> Option<&str> {
    let mut inside = node.descendants().take(if node.tag() == "select" { 6 } else { 0 });
    inside.find(|it| it.tag() == "option").map(Node::name)
}

pub(super) fn options(tree: &Tree, node: Node<'_>) -> String {
    let inside = tree.descendants(node.id()).take(if node.tag() == "select" { 40 } else { 0 }).map(|id| tree.node(id));
    let labels: Vec<_> = inside.filter(|it| it.tag() == "option").map(|it| it.name()).take(8).collect();
    one_line(&labels.join(" | "), MAX_HINT_CHARS)
}

/// The words of the button that sends a lone field, or of the field that a button sends. Each says what the other is for.
pub(super) fn companion(tree: &Tree, scene: &Scene, node: Node<'_>) -> Option<String> {
    let at = node.id().index();
    let is_button = |it: Node<'_>| matches!(it.role(), Role::Button | Role::Clickable);
    let other = match node.role().is_field() {
        true => scene.control_from(scene.span(at).end).map(|id| tree.node(id)).filter(|it| is_button(*it)),
        false => scene.control_before(at).map(|id| tree.node(id)).filter(|it| is_button(node) && it.role().is_field()),
    };
    let other = other.filter(|it| scene.controls_around(at, it.id().index()) <= MAX_PAIR_CONTROLS)?;
    let parts: Vec<_> = std::iter::once(other).chain(other.descendants().take(4)).collect();
    let words = if other.name().is_empty() { icon(&parts, &[]) } else { other.name().to_owned() };
    Some(one_line(&words, MAX_HINT_CHARS))
}

pub(super) fn is_multiline(node: Node<'_>) -> bool {
    node.tag() == "textarea" || node.states().editable && node.tag() != "input"
}

/// What people call a field that has this form.
pub(super) fn usual_name(tree: &Tree, node: Node<'_>) -> &'static str {
    let said = |it: Node<'_>, name| it.attribute(name).unwrap_or_default().to_ascii_lowercase();
    let is_search = |outer: Node<'_>| {
        outer.role() == Role::Search || outer.tag() == "form" && said(outer, "action").contains("search")
    };
    let is_year = |it: Node<'_>| {
        it.name().get(..4).and_then(|it| it.parse().ok()).is_some_and(|it: u32| (1900..2100).contains(&it))
    };
    let last_option = || node.descendants().take(40).filter(|it| it.tag() == "option").last();
    match node.tag() {
        _ if is_multiline(node) => "message body text",
        "select" if last_option().is_some_and(is_year) => "year",
        "select" => "",
        _ if node.role() == Role::Searchbox || is_in("q s query", &said(node, "name")) => "search",
        _ if tree.ancestors(node.id()).take(8).any(|id| is_search(tree.node(id))) => "search",
        _ if ["yy", "mm/dd", "dd/mm"].iter().any(|it| said(node, "placeholder").contains(it)) => "date",
        _ => "",
    }
}
