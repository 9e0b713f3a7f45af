//! Plain text fields.

use async_trait::async_trait;
use tabwire_snapshot::{Node, NodeId, Role, Tree, control, query::has_text};

use super::{
    choice::{choose, take_suggestion},
    field::{Field, held_by, is_text_field, read_value},
    moves,
    picker::{as_number, check_format},
    secrets::conceal,
    widget::{Change, Wanted, Widget},
};
use crate::{
    input::{Input, keys},
    page::{
        capture::{Element, PageCapture},
        interact::{Caret, Need, Then},
        run::Page,
    },
    types::Result,
};

const MAX_RETYPED_CHARS: usize = 64;

/// An `input` or `textarea` that takes typed text.
pub(super) struct TextField;

#[async_trait]
impl Widget for TextField {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        is_text_field(tree.node(id)).then_some(id)
    }

    async fn check(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<()> {
        if field.input_type == "number" { check_format(page, field, wanted).await } else { Ok(()) }
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let text = wanted.text(page, field)?;
        // A named secret may still be refused, so its field must not be readied for keys yet.
        let need = if text == wanted.given() { Need::Overtyping } else { Need::Keys };
        let target = page.input.reach(&field.locator, need, &mut page.finder.retry()).await?;
        conceal(page, field, &target.element, wanted.given(), text).await?;
        let then = if matches!(wanted, Wanted::Text { will_submit: true, .. }) { Then::Continue } else { Then::Settle };
        page.input.type_over(&target, &replacement(text)?, then).await?;
        let element = target.element;
        if matches!(then, Then::Settle) && !field.secret && text == wanted.given() {
            return commit(page, field, element, text).await;
        }
        Ok(Change::Sent(element))
    }
}

/// Does what else a person would do before the application has the text.
async fn commit(page: &Page<'_>, field: &Field, element: Element, text: &str) -> Result<Change> {
    let node = element.node();
    if node.tag() != "input" || text.is_empty() || text.chars().count() > MAX_RETYPED_CHARS {
        return Ok(Change::Sent(element));
    }
    // A mask may drop or garble text that arrives all at once.
    let essence =
        |text: &str| text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
    let is_cut = |held: &str| node.attribute("maxlength").is_some() && !held.is_empty() && text.starts_with(held);
    let Some(held) = read_value(page, &element, false).await? else { return Ok(Change::Sent(element)) };
    let is_lost = !essence(&held).contains(&essence(text)) && !is_cut(&held) && !text.contains('\n');
    // A field for tags empties itself, and shows the text beside it.
    let can_retry =
        |now: &PageCapture| now.focus == Some(element.key()) && !(held.is_empty() && has_text(&now.tree, text));
    if is_lost && can_retry(&*page.captures.current().await?) {
        moves::retype(page, &element, "").await?;
        page.input.send_in_turn(Some(&element), keys::typing(text).collect()).await?;
    }
    if as_number(text).is_some() && holds_numbers(node, field.value.as_deref()) {
        // A field for numbers rounds, clamps and applies its value when it is left. The focus goes back, for a key that follows.
        let now = moves::leave(page, &element).await?;
        if let Some(stepper) = moves::element_of(&now, element.key()).filter(|it| it.node().is_visible()) {
            page.input.focus_part(&stepper, Caret::End).await?;
        }
    } else if offers_values(node) && take_suggestion(page, &field.element, text).await? {
        return Ok(Change::Confirmed);
    } else if held == text && !offers_values(node) {
        return Ok(Change::Kept(element));
    }
    Ok(Change::Sent(element))
}

/// Leaves a combobox in which no option matched the text. If that clears the text, the field takes only its options.
pub(crate) async fn keep_typed_text(page: &Page<'_>, field: &Field) -> Result<()> {
    let typed = held_by(page, &field.element).await?.unwrap_or_default();
    moves::leave(page, &field.element).await?;
    if held_by(page, &field.element).await?.is_none_or(|held| held == typed) {
        return Ok(());
    }
    // The option may be one that typing alone did not bring up, and the error lists those that there are.
    let now = page.captures.current().await?;
    let Some(combobox) = moves::element_of(&now, field.element.key()) else { return Ok(()) };
    choose(page, &combobox, &[typed]).await.map(drop)
}

fn holds_numbers(node: Node<'_>, before: Option<&str>) -> bool {
    let is_amount = |text: &str| text.contains(|it: char| it.is_ascii_digit()) && !text.contains(char::is_alphabetic);
    node.role() == Role::SpinButton
        || matches!(node.attribute("inputmode"), Some("decimal" | "numeric"))
        || before.is_some_and(is_amount)
}

/// Whether it is a combobox whose options are values. Those of a site's search would start a search.
pub(crate) fn offers_values(node: Node<'_>) -> bool {
    let tree = node.tree();
    let is_in_search = tree.ancestors(node.id()).any(|id| tree.node(id).role() == Role::Search);
    let is_named_search =
        control::words(node.name()).iter().any(|word| word == "search") || node.attribute("name") == Some("q");
    let is_in_combobox = tree.ancestors(node.id()).take(4).any(|id| tree.node(id).role() == Role::Combobox);
    let has_list =
        is_in_combobox || node.role() == Role::Combobox || node.attribute("aria-haspopup") == Some("listbox");
    has_list && node.attribute("list").is_none() && !is_in_search && !is_named_search
}

/// The input that replaces a selection with `value`.
pub(crate) fn replacement(value: &str) -> Result<Vec<Input>> {
    if value.is_empty() { keys::fixed_chord("Backspace") } else { Ok(vec![Input::Text(value.to_owned())]) }
}
