//! The control that a locator stands for, with what only the live page can say about it.

use serde::Deserialize;
use tabwire_snapshot::{Node, NodeId, Role};

use crate::{
    driver::script::{Argument, Handle},
    page::{capture::Element, run::Page, tab::vanished},
    text::shortened,
    types::{Code, Error, Locator, Result},
};

pub(crate) const MAX_VALUE_CHARS: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Inspected {
    field: Handle,
    #[serde(rename = "type")]
    input_type: String,
    value: Option<String>,
    is_editor_proxy: bool,
    readonly: bool,
    disabled: bool,
    secret: bool,
    multiple: bool,
}

/// The field that a selector names, or that the named label or wrapper stands for.
#[derive(Clone)]
pub(crate) struct Field {
    pub locator: Locator,
    pub element: Element,
    /// The element that the caller named, and the caller's locator for it.
    pub(super) named: (Element, Locator),
    /// The `type` of an `input`, as the browser understands it. Empty for other elements.
    pub(super) input_type: String,
    /// The field's value before the action. It is `None` if the value cannot be read, as in a code editor.
    pub value: Option<String>,
    /// It is the hidden field through which a code editor takes keys.
    pub(super) is_editor_proxy: bool,
    pub readonly: bool,
    pub disabled: bool,
    pub secret: bool,
    pub multiple: bool,
}

impl Field {
    /// The field, if it is an ordinary one-line text box. The capture knows all about those, which saves a round trip.
    fn plain(element: &Element, locator: &Locator) -> Option<Self> {
        let node = element.node();
        let input_type = input_type(node).map(|kind| if kind.is_empty() { "text".to_owned() } else { kind })?;
        let is_plain = matches!(&*input_type, "text" | "search" | "url" | "tel" | "email")
            && matches!(node.role(), Role::Textbox | Role::Searchbox)
            && !(node.is_password() || node.states().disabled || node.states().readonly);
        let value = node.value().filter(|_| is_plain)?;
        Some(Self {
            locator: locator.clone(),
            element: element.clone(),
            named: (element.clone(), locator.clone()),
            input_type,
            value: Some(value.to_owned()),
            is_editor_proxy: false,
            readonly: false,
            disabled: false,
            secret: false,
            multiple: node.attribute("multiple").is_some(),
        })
    }

    pub(crate) fn is_file_input(&self) -> bool {
        self.input_type == "file"
    }

    /// Whether it is a field of any kind, and not a button, a toggle or a plain element.
    pub(crate) fn holds_value(&self) -> bool {
        self.value.is_some() || self.is_editor_proxy
    }

    /// Whether text that is typed into it can be read back from it.
    pub(crate) fn shows_typed_text(&self) -> bool {
        let node = self.element.node();
        !self.is_editor_proxy && (is_text_field(node) || is_editing_host(node))
    }

    /// A copy of this field that refers to the node `id`, which a widget has recognised as the whole control.
    pub(super) fn widened_to(&self, page: &Page<'_>, id: NodeId) -> Self {
        let (element, (named, given)) = (self.element.other(id), &self.named);
        let locator = if id == named.id { given.clone() } else { page.finder.locator_for(&element) };
        Self { locator, element, ..self.clone() }
    }
}

/// The `type` of an `input` element, in lower case. `None` for any other element.
pub(super) fn input_type(node: Node<'_>) -> Option<String> {
    (node.tag() == "input").then(|| node.attribute("type").unwrap_or_default().to_ascii_lowercase())
}

/// Whether the browser itself draws a picker for it, outside the page.
pub(super) fn has_native_picker(node: Node<'_>) -> bool {
    let types = ["date", "time", "datetime-local", "month", "week", "color", "range"];
    input_type(node).is_some_and(|kind| types.contains(&&*kind))
}

pub(super) fn is_text_field(node: Node<'_>) -> bool {
    matches!(node.tag(), "input" | "textarea") && node.states().editable && !has_native_picker(node)
}

/// Whether it is the outermost element of a `contenteditable` region.
pub(super) fn is_editing_host(node: Node<'_>) -> bool {
    node.states().editable && !matches!(node.tag(), "input" | "textarea")
}

/// Whether two values differ only in case, spacing and punctuation. An input mask may reformat new text into exactly
/// the value that the field had before, which is not a refusal.
pub(crate) fn is_same_but_for_format(one: &str, other: &str) -> bool {
    let essence = |text: &str| {
        text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>()
    };
    !one.is_empty() && essence(one) == essence(other)
}

/// The editable `body` or `html` element of an `iframe` whose whole document is a rich-text editor.
fn editor_in_frame(frame: &Element) -> Option<Element> {
    let tree = &frame.capture.tree;
    let is_editor = |id: &_| matches!(tree.node(*id).tag(), "html" | "body") && tree.node(*id).states().editable;
    let html = tree.children(frame.capture.content_of(frame.id)?).find(|id| tree.node(*id).is_element())?;
    tree.children(html).chain([html]).find(is_editor).map(|id| frame.other(id))
}

pub(crate) async fn locate_field(page: &Page<'_>, locator: &Locator) -> Result<Field> {
    let mut retry = page.finder.retry();
    loop {
        let given = page.finder.locate(locator, &mut retry).await?;
        if let Some(field) = Field::plain(&given, locator) {
            return Ok(field);
        }
        let named = editor_in_frame(&given).unwrap_or_else(|| given.clone());
        let inspected = page.tab.call_on::<Inspected>(named.key(), "inspect", Vec::new()).await?;
        let found =
            inspected.and_then(|found| Some((named.capture.tree.find(found.field.key(named.key().document))?, found)));
        let Some((id, found)) = found else {
            page.finder.back_off(&mut retry, vanished()).await?;
            continue;
        };
        let element = named.other(id);
        let own = if id == given.id { locator.clone() } else { page.finder.locator_for(&element) };
        let Inspected { input_type, value, is_editor_proxy, readonly, disabled, secret, multiple, .. } = found;
        let named = (given, locator.clone());
        return Ok(Field {
            locator: own,
            element,
            named,
            input_type,
            value,
            is_editor_proxy,
            readonly,
            disabled,
            secret,
            multiple,
        });
    }
}

/// What the field holds once the page has reacted. With `will_submit` it is read at once, since a person who
/// presses Enter does not wait for suggestions first.
pub(crate) async fn read_value(page: &Page<'_>, field: &Element, will_submit: bool) -> Result<Option<String>> {
    if will_submit {
        return held_by(page, field).await;
    }
    page.waiter.settle().await?;
    if let Some(held) = page.waiter.take_read_ahead(field.key()) {
        return Ok(Some(held));
    }
    let capture_ahead = async {
        // `changes` will need a capture, so it is taken concurrently. An error is ignored, because the later capture
        // reports it.
        if page.tab.call.wants_changes {
            drop(page.captures.current().await);
        }
    };
    match futures::join!(held_by(page, field), capture_ahead).0? {
        None => held_by(page, &page.finder.as_drawn_now(field).await?).await,
        held => Ok(held),
    }
}

pub(crate) async fn held_by(page: &Page<'_>, field: &Element) -> Result<Option<String>> {
    let key = field.key();
    Ok(page.tab.call_unless_leaving(key.document, "readBack", vec![Argument::Node(key)]).await?.flatten())
}

/// Says that a field holds something other than what was given; `value` is `None` if that was a secret.
pub(crate) fn report_value(page: &Page<'_>, field: &Field, value: Option<String>) {
    match value.filter(|_| !field.secret) {
        Some(value) => page.tab.outcome().value = Some(shortened(&value, MAX_VALUE_CHARS)),
        None => page.tab.note("the field holds something other than the secret that was given"),
    }
}

pub(crate) fn not_editable(page: &Page<'_>, field: &Field, why: &str) -> Error {
    Error::new(Code::NotEditable, format!("{} {why}", page.captures.line_for(&field.element.capture, field.element.id)))
}

pub(crate) fn refused(page: &Page<'_>, field: &Field) -> Error {
    let line = page.captures.line_for(&field.element.capture, field.element.id);
    Error::new(Code::ChangeRefused, format!("{line} did not keep the value"))
}
