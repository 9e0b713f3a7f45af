//! Selectors and words that name an element on a later load of the same page, when its ref means nothing.

use super::flat::collapse;
use crate::{Node, NodeId, Role, Tree};

const MAX_NAME_CHARS: usize = 80;
/// How far up a row, card or region is looked for.
const REACH: usize = 12;
const MAX_ANCHORS: usize = 3;
const TELLING_ATTRIBUTES: [&str; 6] = ["data-testid", "data-test", "id", "name", "placeholder", "href"];

/// Selectors that may match this element alone, the most lasting first. The caller tries them, since only the
/// browser can run CSS and XPath. Only the last depends on positions alone.
pub fn durable_selectors(tree: &Tree, id: NodeId) -> Vec<String> {
    let node = tree.node(id);
    let own = by_name(node).or_else(|| by_text(node));
    let role = (!matches!(node.role(), Role::Generic | Role::Text)).then(|| node.role().as_str().to_owned());
    let inner = own.clone().or(role).unwrap_or_else(|| format!("css={}", plain_tag(node.tag())));
    let wrappers = || tree.ancestors(id).take(REACH).map(|id| tree.node(id)).take_while(|outer| outer.is_element());
    let inside = |outer: String| format!("{outer} >> {inner}");

    let mut selectors: Vec<String> =
        record_of(tree, id).into_iter().flat_map(|row| by_anchor(row, id)).map(inside).collect();
    selectors.extend(own);
    selectors.extend(tree.modal().filter(|modal| tree.contains(*modal, id)).map(|_| inside("dialog".to_owned())));
    let places = tree.ancestors(id).map(|id| tree.node(id)).filter(|outer| is_place(*outer));
    selectors.extend(places.map(|place| inside(by_name(place).unwrap_or_else(|| place.role().as_str().to_owned()))));
    // Identify a row by its record's text first, because an id or a test id in a row often just encodes its position.
    let (rows, others): (Vec<_>, Vec<_>) =
        wrappers().partition(|outer| matches!(outer.role(), Role::Row | Role::ListItem));
    selectors.extend(rows.into_iter().flat_map(|row| by_anchor(row, id)).map(inside));
    selectors.extend(by_attributes(node));
    selectors.extend(others.into_iter().flat_map(|card| by_anchor(card, id)).map(inside));
    selectors.extend(wrappers().flat_map(by_attributes).map(inside));
    selectors.extend(wrappers().take(3).map(|outer| inside(by_position(outer))));
    selectors.push(format!("{}{}", by_position(node), by_look(node)));
    selectors
}

/// Whether a selector from [`durable_selectors`] counts siblings, and so may come to match a neighbour.
pub fn is_positional(selector: &str) -> bool {
    selector.starts_with("css=html:nth-of-type(1)")
}

/// The element in plain words, such as `Delete button in the row for Ada`, for a classifier to find it by.
pub fn description(tree: &Tree, id: NodeId) -> String {
    let node = tree.node(id);
    let hint = || ["placeholder", "title", "name", "id"].into_iter().find_map(|name| node.attribute(name));
    let words = match node.name() {
        "" if node.states().editable => hint().unwrap_or_default().to_owned(),
        "" => Some(tree.visible_text(id, MAX_NAME_CHARS))
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| hint().unwrap_or_default().to_owned()),
        name => name.chars().take(MAX_NAME_CHARS).collect(),
    };
    let kind = match node.role() {
        Role::Generic | Role::Clickable => "",
        role => role.as_str(),
    };
    let is_namesake = |other: NodeId| {
        other != id
            && tree.node(other).is_operable()
            && tree.node(other).role() == node.role()
            && tree.node(other).name() == node.name()
    };
    // A card is a wrapper whose neighbour holds a control like this one.
    let is_card = |outer: &NodeId| {
        let mut neighbours = tree.parent(*outer).into_iter().flat_map(|parent| tree.children(parent));
        let is_alike = |other: NodeId| other != *outer && tree.node(other).tag() == tree.node(*outer).tag();
        neighbours.any(|other| is_alike(other) && tree.descendants(other).take(200).any(is_namesake))
    };
    let record = tree.ancestors(id).take(REACH).filter(is_card).find_map(|card| anchors(tree.node(card), id).next());
    let record =
        record.or_else(|| anchors(record_of(tree, id)?, id).next()).map(|text| format!("in the row for {text}"));
    collapse(&format!("{words} {kind} {}", record.unwrap_or_default()))
}

/// The row that a button or checkbox acts on. The control's name alone stops being unique once a second row appears.
fn record_of(tree: &Tree, id: NodeId) -> Option<Node<'_>> {
    let reach = if matches!(tree.node(id).role(), Role::Button | Role::Checkbox) { REACH } else { 0 };
    let wrappers = tree.ancestors(id).take(reach).map(|id| tree.node(id));
    let mut wrappers = wrappers.take_while(|outer| outer.is_element() && !outer.role().is_dialog());
    wrappers.find(|outer| matches!(outer.role(), Role::Row | Role::ListItem))
}

fn is_place(node: Node<'_>) -> bool {
    let is_named_group = !node.name().is_empty()
        && node.name().len() <= MAX_NAME_CHARS
        && !node.is_operable()
        && node.role() != Role::Row;
    node.is_element() && node.role() != Role::Generic && (node.role().is_landmark() || is_named_group)
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn by_name(node: Node<'_>) -> Option<String> {
    let is_usable = !node.name().is_empty() && node.role() != Role::Generic;
    is_usable.then(|| format!("{} {}", node.role().as_str(), quoted(node.name())))
}

/// A `text=` selector for the node. Editable fields get none, because their text is a value that a later run may lack.
fn by_text(node: Node<'_>) -> Option<String> {
    let text = node.tree.visible_text(node.id(), MAX_NAME_CHARS + 1);
    let is_usable = !text.is_empty() && text.chars().count() <= MAX_NAME_CHARS && !node.states().editable;
    is_usable.then(|| format!("text={}", quoted(&text)))
}

/// Short texts of a row or card that lie outside the element.
fn anchors<'a>(wrapper: Node<'a>, id: NodeId) -> impl Iterator<Item = String> + 'a {
    let tree = wrapper.tree;
    let is_button = |outer: Node<'_>| outer.role() == Role::Button;
    let is_outside =
        move |text: &Node<'_>| !tree.contains(id, text.id()) && tree.closest(text.id(), 4, is_button).is_none();
    let texts =
        wrapper.descendants().take(200).filter(|part| part.is_text() && part.is_visible() && !part.is_generated());
    let is_telling = |text: &String| {
        text.chars().filter(|letter| letter.is_alphanumeric()).count() >= 2 && text.len() <= MAX_NAME_CHARS
    };
    texts.filter(is_outside).map(|text| collapse(text.text())).filter(is_telling).take(MAX_ANCHORS)
}

/// The nearest element of the wrapper's tag around each of its texts.
fn by_anchor(wrapper: Node<'_>, id: NodeId) -> Vec<String> {
    let tree = wrapper.tree;
    let path = |text: String| {
        let holder = wrapper.descendants().find(|part| part.is_text() && collapse(part.text()) == text)?;
        let between = tree.ancestors(holder.id()).take_while(|outer| *outer != wrapper.id());
        let level = 1 + between.filter(|outer| tree.node(*outer).tag() == wrapper.tag()).count();
        let literal =
            ['"', '\''].into_iter().find(|mark| !text.contains(*mark)).map(|mark| format!("{mark}{text}{mark}"))?;
        Some(format!("//text()[normalize-space()={literal}]/ancestor::{}[{level}]", plain_tag(wrapper.tag())))
    };
    anchors(wrapper, id).filter_map(path).collect()
}

/// Selectors by attribute. Values with three digits in a row or a colon are skipped, as they are probably generated.
fn by_attributes(node: Node<'_>) -> Vec<String> {
    let is_lasting = |value: &&str| {
        let has_serial = value.as_bytes().windows(3).any(|run| run.iter().all(u8::is_ascii_digit));
        (1..=MAX_NAME_CHARS).contains(&value.len())
            && !has_serial
            && !value.contains(':')
            && !value.contains(char::is_control)
    };
    let selector = |name: &str| {
        node.attribute(name)
            .filter(is_lasting)
            .map(|value| format!("css={}[{name}={}]", plain_tag(node.tag()), quoted(value)))
    };
    TELLING_ATTRIBUTES.into_iter().filter_map(selector).collect()
}

/// A tag that needs no escaping, in CSS or in XPath.
fn plain_tag(tag: &str) -> String {
    let is_plain = tag.starts_with(|first: char| first.is_ascii_alphabetic())
        && tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if is_plain { tag } else { "*" }.to_owned()
}

/// CSS that tells a control without words from its neighbours: its own class or picture, and that of its icon.
fn by_look(node: Node<'_>) -> String {
    let marks = |part: Node<'_>| -> String {
        let is_plain = |value: &&str| value.len() <= 2 * MAX_NAME_CHARS && !value.contains(char::is_control);
        let mark = |name: &str| {
            Some(format!("[{name}={}]", quoted(part.filled(name).and(part.attribute(name)).filter(is_plain)?)))
        };
        ["class", "src", "href", "d"].into_iter().filter_map(mark).collect()
    };
    if !node.name().is_empty() || !node.tree.visible_text(node.id(), 1).is_empty() {
        return String::new();
    }
    let parts = node.descendants().take(4).filter(|part| part.data.in_shadow == node.data.in_shadow);
    let icon = parts.map(marks).filter(|marks| !marks.is_empty()).map(|marks| format!(":has({marks})"));
    std::iter::once(marks(node)).chain(icon).collect()
}

/// The path from the top document down, with a step into each frame on the way.
fn by_position(node: Node<'_>) -> String {
    let tree = node.tree;
    let mut line: Vec<_> =
        std::iter::once(node.id()).chain(tree.ancestors(node.id())).map(|id| tree.node(id)).collect();
    line.reverse();
    let step = |element: &Node<'_>| {
        let siblings = tree.parent(element.id()).into_iter().flat_map(|parent| tree.children(parent));
        let earlier = siblings
            .take_while(|sibling| *sibling != element.id())
            .filter(|sibling| tree.node(*sibling).tag() == element.tag());
        format!("{}:nth-of-type({})", plain_tag(element.tag()), earlier.count() + 1)
    };
    let documents = line.split(|part| part.is_document()).filter(|elements| !elements.is_empty());
    documents
        .map(|elements| format!("css={}", elements.iter().map(step).collect::<Vec<_>>().join(" > ")))
        .collect::<Vec<_>>()
        .join(" >> ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tag_that_is_no_identifier_stands_as_any_element() {
        assert_eq!(["my-list2", "", "1st", "-", "a:b"].map(super::plain_tag), ["my-list2", "*", "*", "*", "*"]);
    }
}
