//! Reads what one cell holds.

use tabwire_snapshot::{Node, Role, Toggle, icon_name};

const MAX_PEEKED: usize = 20;

/// One value of a row.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cell {
    /// The same for the cells of one column, in every row and on every page.
    pub column: u64,
    /// The column's header, or a name that is derived from the markup. It may be empty, and need not be unique.
    pub name: String,
    /// Its text, a field's value, a checkbox's state or an icon's name.
    pub text: String,
    /// The `href` of its link, as the page wrote it.
    pub link: Option<String>,
}

/// What the node shows, on one line. `skips` names the parts that belong to another cell.
pub(crate) fn text_of(cell: Node<'_>, skips: impl Fn(Node<'_>) -> bool) -> String {
    let (mut text, mut icons) = (String::new(), Vec::new());
    let (mut skipped_until, mut ends) = (0, Vec::new());
    for node in std::iter::once(cell).chain(cell.descendants()) {
        let at = node.id().index();
        if at < skipped_until {
            continue;
        }
        while let Some((_, closing)) = ends.pop_if(|(end, _)| *end <= at) {
            text.push_str(closing);
        }
        if node.is_text() {
            let is_space = node.text().starts_with(char::is_whitespace);
            text.push_str(if node.is_visible() {
                node.text()
            } else if is_space {
                " "
            } else {
                ""
            });
            continue;
        }
        let end = at + 1 + node.tree().descendants(node.id()).len();
        if node.id() != cell.id() && skips(node) {
            text.push(' ');
            skipped_until = end;
        } else if let Some(value) = value_of(node) {
            text.extend([" ", value, " "]);
            skipped_until = end;
        } else if matches!(node.tag(), "del" | "s" | "strike") && shown(node).is_some() {
            text.push_str(" ~~");
            ends.push((end, "~~ "));
        } else if node.tag() == "sup"
            && text.ends_with(char::is_numeric)
            && shown(node).is_some_and(|sign| sign.is_numeric() || "-−".contains(sign))
        {
            text.push('^');
        } else if node.separates_words() {
            text.push(' ');
            ends.push((end, " "));
        }
        if node.is_visible() && !node.name().is_empty() && matches!(node.role(), Role::Img | Role::Button | Role::Link)
        {
            icons.push(node.name());
        }
    }
    text.extend(ends.into_iter().rev().map(|(_, closing)| closing));
    // An icon font draws its pictures as private characters.
    text.retain(|sign| !('\u{e000}'..='\u{f8ff}').contains(&sign));
    let text = tabwire_snapshot::without_invisible(&text).split_whitespace().collect::<Vec<_>>().join(" ");
    let icon_of_control = || icon_name(cell.descendants().find(|part| part.is_operable())?);
    icons.dedup();
    match (&*text, icons.is_empty()) {
        ("", true) => icon_name(cell).or_else(icon_of_control).unwrap_or_default(),
        ("", false) => icons.join(", "),
        _ => text,
    }
}

/// The first character that the node shows.
fn shown(node: Node<'_>) -> Option<char> {
    let texts = node.descendants().take(MAX_PEEKED).filter(|part| part.is_text() && part.is_visible());
    texts.filter_map(|part| part.text().trim().chars().next()).next()
}

/// What a field or checkbox holds. A password has no value in the tree.
fn value_of(node: Node<'_>) -> Option<&str> {
    if !node.is_visible() && !node.is_operable() {
        return None;
    }
    match node.states().checked {
        Some(Toggle::On) => Some("checked"),
        Some(Toggle::Off) => Some("unchecked"),
        Some(Toggle::Mixed) => Some("mixed"),
        None if matches!(node.tag(), "input" | "select" | "textarea" | "progress" | "meter") => {
            Some(if node.role() == Role::Button { node.name() } else { node.value().unwrap_or_default() })
        }
        None => None,
    }
    .filter(|_| {
        node.tag() == "input" || node.states().checked.is_none() || node.tree().visible_text(node.id(), 1).is_empty()
    })
}

/// The first link in the node that leads somewhere.
pub(crate) fn link_in(cell: Node<'_>) -> Option<&str> {
    let parts = std::iter::once(cell).chain(cell.descendants()).filter(|part| part.is_visible());
    parts
        .filter_map(Node::href)
        .map(str::trim)
        .find(|href| !matches!(*href, "" | "#") && !href.starts_with("javascript:"))
}
