//! Roles, by ARIA and HTML-AAM.

use super::{Hints, Inherited};
use crate::{Node, NodeId, Role, Tree};

#[derive(Clone, Copy, Default)]
struct Context {
    /// Inside sectioning content, where a header or footer is not the page's.
    in_section: bool,
    /// The role of the nearest table.
    table: Role,
    in_editor: bool,
}

pub(super) fn assign(tree: &mut Tree, scope: &[NodeId], hints: &Hints) {
    let mut inherited = Inherited::new(Context::default());
    for &id in scope {
        let node = tree.node(id);
        if node.is_text() {
            tree.update(id, |data| data.role = Role::Text);
            continue;
        }
        let outer = inherited.at(id);
        let mut context = if node.is_document() { Context::default() } else { outer };
        let edits = starts_editor(node);
        let is_editor = edits == Some(true) && !context.in_editor;
        let mut role = if node.is_document() { Role::Document } else { role_of(node, context) };
        role = hints.overriding(tree, id).and_then(|reported| reported.role).unwrap_or(role);
        if is_editor && !role.is_field() {
            role = Role::Textbox;
        }
        context.in_editor = edits.unwrap_or(context.in_editor);
        context.in_section |= matches!(role, Role::Article | Role::Complementary | Role::Main | Role::Navigation)
            || node.tag() == "section";
        if node.tag() == "table" {
            context.table = role;
        }
        inherited.hand_down(node.data.end, context);
        tree.update(id, |data| (data.role, data.states.editable) = (role, is_editor));
    }
}

/// Whether the element turns editing on or off for what is inside it.
fn starts_editor(node: Node<'_>) -> Option<bool> {
    if node.tag() == "body" && node.parent().is_some_and(in_design_mode) {
        return Some(true);
    }
    match node.attribute("contenteditable")?.to_ascii_lowercase().as_str() {
        "" | "true" | "plaintext-only" => Some(true),
        "false" => Some(false),
        _ => None,
    }
}

/// Whether the document is in `designMode`. That has no attribute, but it makes everything clickable, even the head.
fn in_design_mode(html: Node<'_>) -> bool {
    html.data.listens && html.children().take(4).any(|child| child.tag() == "head" && child.data.listens)
}

fn role_of(node: Node<'_>, context: Context) -> Role {
    let Some(tokens) = node.attribute("role") else { return implicit_role(node, context) };
    for token in tokens.split_ascii_whitespace().map(str::to_ascii_lowercase) {
        match token.as_str() {
            // ARIA ignores a presentational role on what can be focused or is labelled.
            "none" | "presentation" if is_focusable(node) || has_aria_name(node) => break,
            "none" | "presentation" if matches!(node.tag(), "iframe" | "frame") => break,
            "clickable" | "iframe" | "text" | "video" | "audio" | "canvas" => {}
            "graphics-symbol" if has_name(node) => return Role::Img,
            "doc-backlink" | "doc-biblioref" | "doc-glossref" | "doc-noteref" => return Role::Link,
            token => match Role::parse(token) {
                Some(Role::Region) if !has_name(node) => {}
                Some(role) => return role,
                None => {}
            },
        }
    }
    implicit_role(node, context)
}

fn implicit_role(node: Node<'_>, context: Context) -> Role {
    let in_table = context.table != Role::Generic;
    match node.tag() {
        "div" | "span" => Role::Generic,
        "a" if node.href().is_some() || node.data.listens && !context.in_editor => Role::Link,
        "area" if node.href().is_some() => Role::Link,
        "article" => Role::Article,
        "aside" => Role::Complementary,
        "audio" => Role::Audio,
        "blockquote" => Role::Blockquote,
        "button" => Role::Button,
        "canvas" => Role::Canvas,
        "caption" | "figcaption" => Role::Caption,
        "code" => Role::Code,
        "dd" => Role::Definition,
        "del" | "s" | "strike" => Role::Deletion,
        "details" | "fieldset" | "optgroup" | "hgroup" | "address" => Role::Group,
        "dfn" | "dt" => Role::Term,
        "dialog" => Role::Dialog,
        "em" => Role::Emphasis,
        "figure" => Role::Figure,
        "footer" if !context.in_section => Role::ContentInfo,
        "form" => Role::Form,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Role::Heading,
        "header" if !context.in_section => Role::Banner,
        "hr" => Role::Separator,
        "iframe" | "frame" => Role::Iframe,
        "embed" | "object" if node.has("src") || node.has("data") => Role::Iframe,
        "img" if node.attribute("alt") != Some("") || has_name(node) => Role::Img,
        "input" => input_role(node),
        "ins" => Role::Insertion,
        "li" if node.has("aria-haspopup") && node.parent().is_some_and(|menu| menu.role() == Role::Menu) => {
            Role::MenuItem
        }
        "li" if node.parent().is_none_or(|list| !list.has("role") || list.role() == Role::List) => Role::ListItem,
        "main" => Role::Main,
        "mark" => Role::Mark,
        "math" => Role::Math,
        "menu" | "ol" | "ul" => Role::List,
        "meter" => Role::Meter,
        "nav" => Role::Navigation,
        "option" => Role::Option,
        "output" => Role::Status,
        "p" => Role::Paragraph,
        "progress" => Role::ProgressBar,
        "search" => Role::Search,
        "section" if has_name(node) => Role::Region,
        "select" if shows_rows(node) => Role::Listbox,
        "select" => Role::Combobox,
        "strong" => Role::Strong,
        "sub" => Role::Subscript,
        "summary" if node.parent().is_some_and(|parent| parent.tag() == "details") => Role::Button,
        "sup" => Role::Superscript,
        "svg" if has_name(node) || node.children().any(|child| child.tag() == "title") => Role::Img,
        "table" => Role::Table,
        "tbody" | "tfoot" | "thead" if in_table => Role::RowGroup,
        "td" if matches!(context.table, Role::Grid | Role::TreeGrid) => Role::GridCell,
        "td" if in_table => Role::Cell,
        "textarea" => Role::Textbox,
        "th" if in_table => header_role(node),
        "time" => Role::Time,
        "tr" if in_table => Role::Row,
        "video" => Role::Video,
        _ => Role::Generic,
    }
}

fn input_role(node: Node<'_>) -> Role {
    match node.input_type() {
        "hidden" => Role::Generic,
        "button" | "file" | "image" | "reset" | "submit" => Role::Button,
        "checkbox" => Role::Checkbox,
        "radio" => Role::Radio,
        "range" => Role::Slider,
        "email" | "number" | "search" | "tel" | "text" | "url" if node.has("list") => Role::Combobox,
        "number" => Role::SpinButton,
        "search" => Role::Searchbox,
        _ => Role::Textbox,
    }
}

fn shows_rows(select: Node<'_>) -> bool {
    let size = select.filled("size").and_then(|size| size.parse::<u32>().ok());
    size.map_or(select.has("multiple"), |size| size > 1)
}

fn header_role(cell: Node<'_>) -> Role {
    if cell.says("scope", "row") || cell.says("scope", "rowgroup") {
        return Role::RowHeader;
    }
    let beside_data = || cell.parent().is_some_and(|row| row.children().take(8).any(|other| other.tag() == "td"));
    if !cell.has("scope") && beside_data() { Role::RowHeader } else { Role::ColumnHeader }
}

fn has_aria_name(node: Node<'_>) -> bool {
    node.filled("aria-label").is_some() || node.filled("aria-labelledby").is_some()
}

fn has_name(node: Node<'_>) -> bool {
    has_aria_name(node) || node.filled("title").is_some()
}

fn is_focusable(node: Node<'_>) -> bool {
    let native = matches!(node.tag(), "button" | "input" | "select" | "textarea") && !node.has("disabled");
    native || node.href().is_some() || node.has("tabindex")
}
