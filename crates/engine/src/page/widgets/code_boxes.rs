//! One-time codes, which have a box for each character.

use async_trait::async_trait;
use tabwire_snapshot::{NodeId, Tree};

use super::{
    field::{Field, held_by, is_text_field},
    moves::{self, subtree},
    secrets::conceal,
    widget::{Change, Wanted, Widget},
};
use crate::{
    page::{interact::Need, run::Page},
    types::{Code, Error, Result},
};

const MIN_BOXES: usize = 4;
const MAX_BOXES: usize = 16;
const MAX_BOX_WIDTH: f64 = 80.0;
/// An ancestor with more nodes than this is a part of the page, and not the group around a row of boxes.
const MAX_GROUP_NODES: usize = 1000;

pub(super) struct CodeBoxes;

/// The boxes in a group, if it holds nothing but a row of like boxes for one character each.
fn boxes_in(tree: &Tree, group: NodeId) -> Option<Vec<NodeId>> {
    let is_field = |id: &NodeId| is_text_field(tree.node(*id)) && tree.node(*id).is_visible();
    let boxes: Vec<_> = subtree(tree, group).filter(is_field).take(MAX_BOXES + 1).collect();
    let first = tree.node(*boxes.first()?).bounds()?;
    let is_box = |id: &NodeId| {
        let node = tree.node(*id);
        let says_so = node.attribute("maxlength") == Some("1") || node.attribute("size") == Some("1");
        let is_in_row =
            node.bounds().is_some_and(|own| (own.y - first.y).abs() < 4.0 && (own.width - first.width).abs() < 4.0);
        is_in_row
            && (says_so || first.width <= MAX_BOX_WIDTH.min(first.height * 2.0))
            && node.value().is_none_or(|it| it.chars().count() <= 1)
    };
    let is_code = boxes.iter().any(|id| tree.node(*id).attribute("autocomplete") == Some("one-time-code"));
    let is_row = |id: &NodeId| tree.node(*id).bounds().is_some_and(|own| (own.y - first.y).abs() < 4.0);
    let fits = boxes.iter().all(is_box) || is_code && boxes.iter().all(is_row);
    (fits && (MIN_BOXES..=MAX_BOXES).contains(&boxes.len())).then_some(boxes)
}

/// A code as people write it may have spaces or dashes between its groups.
pub(super) fn characters(code: &str) -> Vec<char> {
    code.chars().filter(|it| !it.is_whitespace() && *it != '-').collect()
}

/// Whether the control at `id` has exactly one box for each character of `code`.
pub(super) fn has_box_for_each(tree: &Tree, id: NodeId, code: &str) -> bool {
    CodeBoxes
        .recognise(tree, id)
        .and_then(|group| boxes_in(tree, group))
        .is_some_and(|boxes| boxes.len() == characters(code).len())
}

#[async_trait]
impl Widget for CodeBoxes {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        let levels = if is_text_field(tree.node(id)) { 7 } else { 0 };
        let groups = std::iter::once(id).chain(
            tree.ancestors(id).take(levels).take_while(|group| tree.descendants(*group).len() <= MAX_GROUP_NODES),
        );
        let groups = groups.take_while(|group| tree.node(*group).role() != tabwire_snapshot::Role::Row);
        groups
            .into_iter()
            .find(|group| boxes_in(tree, *group).is_some_and(|boxes| levels == 0 || boxes.first() == Some(&id)))
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let group = page.input.reach(&field.locator, Need::Keys, &mut page.finder.retry()).await?.element;
        let boxes: Vec<_> =
            boxes_in(&group.capture.tree, group.id).into_iter().flatten().map(|id| group.other(id)).collect();
        let text = wanted.text(page, field)?;
        for (cell, character) in boxes.iter().zip(characters(text)) {
            conceal(page, field, cell, wanted.given(), text).await?;
            moves::retype(page, cell, &character.to_string()).await?;
        }
        // A whole code is often sent at once, and its boxes then go or are emptied.
        let mut held = Vec::new();
        for cell in &boxes {
            held.push(held_by(page, cell).await?);
        }
        let is_sent = held.iter().all(|it| it.as_ref().is_none_or(String::is_empty)) && page.waiter.has_reacted();
        let held: String = held.into_iter().flatten().collect();
        if is_sent || held.to_lowercase() == characters(&text.to_lowercase()).into_iter().collect::<String>() {
            return Ok(Change::Confirmed);
        }
        let line = page.captures.line_for(&group.capture, group.id);
        Err(Error::new(Code::ChangeRefused, format!("{line} kept only {} of the characters", held.chars().count())))
    }
}
