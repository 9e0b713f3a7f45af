//! One element's line: role, name, ref, states and value.

use std::fmt::Write;

use super::hints;
use super::quote::push_quoted;
use crate::outline::{FOCUSED, Line};
use crate::text::{collapse, shorten};
use crate::{Node, Rect, Role, Sort, Toggle};

const MAX_OPTIONS: usize = 20;
const MAX_OPTION_CHARS: usize = 60;
const MAX_URL_CHARS: usize = 2000;

/// What the line shows besides the element itself.
#[derive(Clone, Copy, Default)]
pub(super) struct Extras {
    pub reference: Option<u64>,
    pub url: bool,
    pub has_box: bool,
    /// The name is left out, as it is the text of a line close by.
    pub nameless: bool,
}

pub(super) fn line(node: Node<'_>, extras: Extras) -> Line {
    let modal = node.tree.modal() == Some(node.id);
    let role = if modal && !node.role().is_dialog() && !has_word(node.role()) { Role::Dialog } else { node.role() };
    let is_pane = node.states().scrollable && !has_word(role);
    let name = if extras.nameless { "" } else { node.name() };
    let mut text = String::with_capacity(name.len() + 24);
    text.push_str(if is_pane { "scrollable" } else { role.as_str() });
    if !name.is_empty() {
        text.push(' ');
        push_quoted(&mut text, name);
    }
    let label_end = text.len();
    if let Some(reference) = extras.reference {
        let _ = write!(text, " @e{reference}");
    }
    let details_start = text.len();
    if name.is_empty() && node.is_operable() && !is_pane && !modal {
        hints::push(&mut text, node);
    } else if matches!(role, Role::Button | Role::Link | Role::Clickable) && !name.contains(char::is_alphabetic) {
        // A count beside an icon does not say what is counted.
        hints::push_icon(&mut text, node);
    } else if node.filled("placeholder") == Some(name) && hints::push_loose_label(&mut text, node) {
        // Beside its real label, a name made of a placeholder looks like a value.
        let is_empty = node.value().is_none_or(str::is_empty) && !node.states().filled;
        text.push_str(if is_empty { " empty" } else { "" });
    }
    push_states(&mut text, node);
    if node.is_operable() {
        hints::push_state_class(&mut text, node);
    }
    if node.states().scrollable && !is_pane {
        text.push_str(" scrollable");
    }
    push_partial(&mut text, node);
    if modal {
        text.push_str(" modal");
    }
    push_value(&mut text, node);
    if extras.url {
        push_url(&mut text, node);
    }
    push_box(&mut text, extras.has_box.then(|| node.tree.viewport_bounds(node.id)).flatten());
    let focused = node.states().focused;
    if focused {
        text.push_str(FOCUSED);
    }
    Line {
        details: details_start..text.len(),
        text: text.into(),
        depth: 0,
        key: node.key(),
        role,
        reference: extras.reference,
        label_end,
        named: !name.is_empty(),
        operable: node.is_operable(),
        focused,
        modal,
        footer: role == Role::ContentInfo || node.tag() == "footer",
    }
}

/// Whether the role is worth printing. The others only mark up text.
pub(super) fn has_word(role: Role) -> bool {
    use Role::*;
    !matches!(
        role,
        Generic
            | Blockquote
            | Caption
            | Code
            | Definition
            | Deletion
            | Document
            | Emphasis
            | Insertion
            | ListItem
            | Mark
            | Paragraph
            | RowGroup
            | Strong
            | Subscript
            | Superscript
            | Term
            | Text
            | Time
    )
}

fn push_states(text: &mut String, node: Node<'_>) {
    let states = node.states();
    if let Some(level) = states.level {
        let _ = write!(text, " h{level}");
    }
    let kind = if node.is_password() { "password" } else { node.input_type() };
    if matches!(kind, "color" | "date" | "datetime-local" | "file" | "month" | "password" | "time" | "week") {
        let _ = write!(text, " type={kind}");
    }
    let flags = [
        (states.filled, " filled"),
        (states.checked == Some(Toggle::On), " checked"),
        (states.pressed == Some(Toggle::On), " pressed"),
        (states.checked == Some(Toggle::Mixed) || states.pressed == Some(Toggle::Mixed), " mixed"),
        (states.expanded == Some(true), " expanded"),
        (states.expanded == Some(false), " collapsed"),
        (states.expanded.is_none() && opens_submenu(node), " submenu"),
        (states.selected, " selected"),
        (states.current, " current"),
        (states.disabled && node.is_operable(), " disabled"),
        (states.required, " required"),
        (states.readonly, " readonly"),
        (states.invalid, " invalid"),
        (states.multiple, " multiple"),
        (states.sort == Some(Sort::Ascending), " ascending"),
        (states.sort == Some(Sort::Descending), " descending"),
        (node.says("draggable", "true"), " draggable"),
        (node.data.undrawn && matches!(node.role(), Role::Button | Role::Link | Role::Clickable), " transparent"),
    ];
    text.extend(flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, word)| word));
}

fn push_partial(text: &mut String, node: Node<'_>) {
    if !node.states().partial {
        return;
    }
    text.push_str(" partial");
    let around = node.tree.ancestors(node.id).take(6).map(|id| node.tree.node(id));
    let mut near = std::iter::once(node).chain(around).chain(node.descendants().take(12));
    let stated = |node: Node<'_>| node.filled("aria-rowcount").or(node.filled("aria-setsize"))?.parse::<u32>().ok();
    // `aria-rowcount` counts the rows of headers too.
    let is_header =
        |row: &Node<'_>| row.role() == Role::Row && row.children().any(|cell| cell.role() == Role::ColumnHeader);
    let headers = node.descendants().take(200).filter(is_header).count() as u32;
    if let Some(total) = near.find_map(stated).map(|total| total.saturating_sub(headers)) {
        let _ = write!(text, " total={total}");
    }
}

fn opens_submenu(node: Node<'_>) -> bool {
    node.role() == Role::MenuItem && (node.says("aria-haspopup", "true") || node.says("aria-haspopup", "menu"))
}

pub(super) fn push_pair(text: &mut String, key: &str, value: &str) {
    let _ = write!(text, " {key}=");
    push_quoted(text, value);
}

fn push_value(text: &mut String, node: Node<'_>) {
    let value = node.value().filter(|value| !value.is_empty());
    if let Some(value) = value {
        push_pair(text, "value", value);
    } else if node.role().is_field() && !node.states().filled {
        let placeholder =
            ["placeholder", "aria-placeholder", "data-placeholder"].into_iter().find_map(|name| node.filled(name));
        let placeholder = placeholder.or(node.data.placeholder.map(|drawn| node.tree.node(drawn).text()));
        if let Some(placeholder) = placeholder.map(|text| collapse(text, 200)).filter(|text| text != node.name()) {
            push_pair(text, "placeholder", &placeholder);
        }
    }
    if matches!(node.role(), Role::Slider | Role::SpinButton | Role::ProgressBar | Role::Meter) {
        let is_range = node.input_type() == "range";
        for (key, aria, default) in [("min", "aria-valuemin", "0"), ("max", "aria-valuemax", "100")] {
            let limit = node.filled(aria).or_else(|| node.filled(key)).or(is_range.then_some(default));
            if let Some(limit) = limit.filter(|limit| limit.len() < 24 && limit.parse::<f64>().is_ok()) {
                let _ = write!(text, " {key}={limit}");
            }
        }
    }
}

pub(super) fn push_box(text: &mut String, area: Option<Rect>) {
    if let Some(area) = area {
        let [x, y, width, height] = [area.x, area.y, area.width, area.height].map(|length| length.round() as i64);
        let _ = write!(text, " box={x},{y},{width},{height}");
    }
}

fn push_url(text: &mut String, node: Node<'_>) {
    let shown = || node.filled("src").or(node.filled("data")).filter(|_| node.role() == Role::Iframe);
    let Some(href) = node.href().or_else(shown) else { return };
    let base = url::Url::parse(&node.tree.document(node.id).base_url);
    let absolute = base.and_then(|base| base.join(href)).map_or_else(|_| href.to_owned(), String::from);
    push_pair(text, "url", &shorten(&absolute, MAX_URL_CHARS));
}

/// The line that lists a closed select's options, if it has any: the first few, or `all`.
pub(super) fn options(select: Node<'_>, all: bool) -> Option<Line> {
    let mut options =
        select.descendants().filter(|node| node.tag() == "option" && node.is_visible() && !node.name().is_empty());
    let mut text = String::from("options");
    let mut key = None;
    for option in options.by_ref().take(if all { usize::MAX } else { MAX_OPTIONS }) {
        text.push(' ');
        push_quoted(&mut text, &shorten(option.name(), MAX_OPTION_CHARS));
        if option.states().disabled && !select.states().disabled {
            text.push_str("(disabled)");
        }
        key = key.or(Some(option.key()));
    }
    let more = options.count();
    if more > 0 {
        let _ = write!(text, " and {more} more");
    }
    Some(Line { text: text.into(), key: key?, role: Role::Text, ..Line::default() })
}
