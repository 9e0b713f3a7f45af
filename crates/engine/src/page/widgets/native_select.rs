//! The options that the browser itself lists: those of a `select`, and the suggestions of a text field.

use async_trait::async_trait;
use tabwire_snapshot::{NodeId, Tree, control};

use super::{
    choice::{choice_field, choose},
    field::{Field, is_text_field, not_editable, refused},
    options::{ListOption, position_of, positions_of, takes_one},
    text::TextField,
    widget::{Change, Reading, Wanted, Widget},
};
use crate::{
    driver::script::Argument,
    page::{capture::Element, interact::Need, run::Page, tab::vanished},
    types::Result,
};

/// A `select` element, also one that the page hides behind a dropdown of its own.
pub(super) struct NativeSelect;

#[async_trait]
impl Widget for NativeSelect {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        (tree.node(id).tag() == "select").then_some(id)
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        if let Some(face) = drawn_face(&field.element) {
            return select_through(page, &face, field, wanted.options()).await;
        }
        let element = page.input.reach(&field.locator, Need::Keys, &mut page.finder.retry()).await?.element;
        let (before, positions) = native_options(page, &element, field.multiple, wanted.options()).await?;
        if has_selected(&before, &positions) {
            return Ok(Change::None);
        }
        let key = element.key();
        page.waiter.arm(Some(&element)).await?;
        page.waiter.commit_to_input();
        let arguments = vec![Argument::Node(key), Argument::value(&positions)];
        page.tab.call_unless_leaving::<()>(key.document, "setOptions", arguments).await?;
        Ok(Change::Sent(element))
    }

    async fn read_back(
        &self,
        page: &Page<'_>,
        field: &Field,
        element: &Element,
        wanted: Wanted<'_>,
    ) -> Result<Reading> {
        page.waiter.settle().await?;
        let Some(now) = options_of(page, &page.finder.as_drawn_now(element).await?).await? else {
            return Ok(Reading::Wanted);
        };
        let positions: Option<Vec<_>> = wanted.options().iter().map(|value| position_of(&now, value)).collect();
        let chosen: Vec<_> = now.iter().filter(|option| option.selected).collect();
        let labels = chosen.iter().map(|option| option.label.as_str()).collect::<Vec<_>>().join(", ");
        let was = field.value.as_deref();
        let is_as_before = element.node().value() == Some(&labels)
            || !field.multiple && chosen.first().and_then(|option| option.value.as_deref()) == was;
        Ok(match positions {
            Some(positions) if has_selected(&now, &positions) => Reading::Wanted,
            _ if is_as_before => Reading::Refused,
            _ => Reading::Other(labels),
        })
    }
}

/// A text field with a `datalist`.
pub(super) struct Suggestions;

#[async_trait]
impl Widget for Suggestions {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        (is_text_field(tree.node(id)) && tree.node(id).attribute("list").is_some()).then_some(id)
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        if field.readonly && !field.disabled {
            return Err(not_editable(page, field, "is read-only").hint("if a picker sets it, click it"));
        }
        let given = &suggested(page, field, wanted).await?;
        TextField.set(page, field, Wanted::Text { given, will_submit: false }).await
    }

    async fn read_back(
        &self,
        page: &Page<'_>,
        field: &Field,
        element: &Element,
        wanted: Wanted<'_>,
    ) -> Result<Reading> {
        let Ok(given) = &suggested(page, field, wanted).await else { return Ok(Reading::Wanted) };
        TextField.read_back(page, field, element, Wanted::Text { given, will_submit: false }).await
    }
}

/// The text of the suggestion that is wanted.
async fn suggested(page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<String> {
    let (options, positions) = native_options(page, &field.element, field.multiple, wanted.options()).await?;
    positions.first().and_then(|at| options.get(*at)?.value.clone()).ok_or_else(vanished)
}

fn has_selected(options: &[ListOption], positions: &[usize]) -> bool {
    options.iter().enumerate().all(|(at, option)| option.selected == positions.contains(&at))
}

/// The field of the dropdown that a page draws in place of a hidden `select`: just after it, or around it.
fn drawn_face(select: &Element) -> Option<Element> {
    let tree = &select.capture.tree;
    if select.node().is_visible() || select.node().is_operable() {
        return None;
    }
    let next = tree.children(tree.parent(select.id)?).find(|id| *id > select.id && tree.node(*id).is_element());
    let has_no_select = |id: &NodeId| super::moves::subtree(tree, *id).all(|id| tree.node(id).tag() != "select");
    let beside =
        next.filter(|id| tree.node(*id).is_visible() && has_no_select(id)).and_then(|id| choice_field(tree, id));
    let is_its_face =
        |id: &NodeId| control::is_dropdown(tree.node(*id)) && control::backing_select(tree, *id) == Some(select.id);
    let around = || tree.ancestors(select.id).take(3).find_map(|outer| choice_field(tree, outer).filter(is_its_face));
    around().or(beside).map(|id| select.other(id))
}

/// Operates a hidden select through the dropdown that the page draws for it.
async fn select_through(page: &Page<'_>, face: &Element, field: &Field, values: &[String]) -> Result<Change> {
    let before = options_of(page, &field.element).await?.unwrap_or_default();
    let label = |value: &String| {
        position_of(&before, value).and_then(|at| before.get(at)).map_or(value, |it| &it.label).clone()
    };
    let labels: Vec<_> = values.iter().map(label).collect();
    let holds_them = |options: &[ListOption]| {
        let positions: Option<Vec<_>> = labels.iter().map(|label| position_of(options, label)).collect();
        positions.is_some_and(|positions| has_selected(options, &positions))
    };
    if holds_them(&before) {
        return Ok(Change::None);
    }
    choose(page, face, &labels).await?;
    let is_kept = options_of(page, &field.element).await?.is_none_or(|now| holds_them(&now));
    if is_kept { Ok(Change::Confirmed) } else { Err(refused(page, field)) }
}

pub(super) async fn options_of(page: &Page<'_>, select: &Element) -> Result<Option<Vec<ListOption>>> {
    Ok(page.tab.call_on(select.key(), "optionsOf", Vec::new()).await?.flatten())
}

/// A native select's options, and the positions of the wanted ones.
pub(crate) async fn native_options(
    page: &Page<'_>,
    select: &Element,
    is_multiple: bool,
    values: &[String],
) -> Result<(Vec<ListOption>, Vec<usize>)> {
    let line = page.captures.line_for(&select.capture, select.id);
    if values.len() != 1 && !is_multiple {
        return Err(takes_one(&line));
    }
    let options = options_of(page, select).await?.ok_or_else(vanished)?;
    let positions = positions_of(&options, values, &line)?;
    Ok((options, positions))
}
