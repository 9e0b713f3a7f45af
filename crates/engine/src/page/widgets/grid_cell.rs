//! A cell of a grid, which shows a field only while it is being edited.

use async_trait::async_trait;
use tabwire_snapshot::{NodeId, Role, Tree, control};

use super::{
    choose::Control,
    field::{Field, is_same_but_for_format, locate_field, not_editable, report_value},
    moves::{self, Capture, element, element_of, subtree},
    widget::{Change, Wanted, Widget},
};
use crate::{
    input::keys,
    page::{capture::Element, interact::Gesture, run::Page},
    types::{Code, Error, Result},
};

pub(super) struct GridCell;

#[async_trait]
impl Widget for GridCell {
    fn commits_itself(&self) -> bool {
        true
    }

    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        let around = std::iter::once(id).chain(tree.ancestors(id).take(3));
        let cell = around.into_iter().find(|id| matches!(tree.node(*id).role(), Role::GridCell | Role::Cell))?;
        let node = tree.node(cell);
        // A cell of a plain table is clicked only if it says that it can be edited.
        let is_editable = node.role() == Role::GridCell
            || node.attribute("tabindex").is_some()
            || node.attributes().any(|(name, value)| name.contains("editable") && value != "false")
            || control::is_described_as(node, &["editable"]);
        let is_control = |id: NodeId| tree.node(id).is_operable() && tree.node(id).role() != Role::Clickable;
        (is_editable && !node.states().readonly && !tree.descendants(cell).any(is_control)).then_some(cell)
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let (cell, given) = (&field.element, wanted.given());
        let before = cell.capture.tree.visible_text(cell.id, 1000);
        if before == given && wanted.options().len() <= 1 {
            return Ok(Change::None);
        }
        let editor = open_editor(page, cell).await?.ok_or_else(|| not_editable(page, field, "opens no editor"))?;
        let edited = edit(page, &editor, wanted).await;
        let mut now = moves::settled(page).await?;
        if let Some(open) = element_of(&now, editor.key()).filter(|it| it.node().is_operable()) {
            now = match edited.is_ok() {
                true if open.node().tag() == "textarea" || open.node().role() == Role::Combobox => {
                    moves::press(page, &open, "Tab").await?
                }
                true => moves::enter(page, &open).await?,
                false => moves::press(page, &open, "Escape").await?,
            };
        }
        // Tab may have opened the next cell's editor, and a grid that rejects the value keeps this one open.
        let is_open = element_of(&now, editor.key()).is_some_and(|it| it.node().is_operable());
        if let Some(open) = editor_in(&now, cell) {
            now = moves::press(page, &open, "Escape").await?;
        }
        edited?;
        let Some(held) = as_drawn_now(&now, cell).map(|id| now.tree.visible_text(id, 1000)) else {
            return Ok(Change::Confirmed);
        };
        if held == before && (is_open || !is_same_but_for_format(&held, given)) {
            let line = page.captures.line_for(&cell.capture, cell.id);
            return Err(Error::new(Code::ChangeRefused, format!("{line} did not keep the value")));
        }
        if held != given && wanted.options().is_empty() {
            report_value(page, field, Some(held));
        }
        Ok(Change::Confirmed)
    }
}

/// Grids differ in what opens a cell, so the gentlest ways are tried first.
async fn open_editor(page: &Page<'_>, cell: &Element) -> Result<Option<Element>> {
    let mut capture = moves::click(page, cell).await?;
    for is_by_key in [true, false] {
        let Some(id) = as_drawn_now(&capture, cell).filter(|_| editor_in(&capture, cell).is_none()) else { break };
        capture = if is_by_key {
            page.waiter.arm(Some(&element(&capture, id))).await?;
            page.input.send(&keys::fixed_chord("F2")?).await?;
            moves::settled(page).await?
        } else {
            moves::click_with(page, &element(&capture, id), &Gesture { count: 2, ..Gesture::plain() }).await?
        };
    }
    Ok(editor_in(&capture, cell))
}

/// The field that has appeared in the cell, or over it with the focus.
fn editor_in(capture: &Capture, cell: &Element) -> Option<Element> {
    let (tree, old) = (&capture.tree, &cell.capture.tree);
    let is_new_field = |id: &NodeId| {
        let node = tree.node(*id);
        let was_there = old.find(node.key()).is_some_and(|id| old.node(id).is_visible());
        node.is_operable() && node.is_visible() && node.role().is_field() && node.role() != Role::Listbox && !was_there
    };
    let inside = as_drawn_now(capture, cell).and_then(|id| subtree(tree, id).find(is_new_field));
    inside.or_else(|| tree.find(capture.focus?).filter(is_new_field)).map(|id| element(capture, id))
}

/// The cell, or the one that the grid has drawn in its place.
fn as_drawn_now(capture: &Capture, cell: &Element) -> Option<NodeId> {
    let tree = &capture.tree;
    let is_in_place =
        |id: &NodeId| tree.node(*id).role() == cell.node().role() && tree.node(*id).bounds() == cell.node().bounds();
    tree.find(cell.key()).or_else(|| tree.ids().find(is_in_place))
}

async fn edit(page: &Page<'_>, editor: &Element, wanted: Wanted<'_>) -> Result<()> {
    let field = locate_field(page, &page.finder.locator_for(editor)).await?;
    let (node, option) = (editor.node(), [wanted.given().to_owned()]);
    let takes_text = node.states().editable && !node.states().readonly;
    let options = if wanted.options().is_empty() { &option[..] } else { wanted.options() };
    let earlier = page.waiter.effects().before.clone();
    let is_offered = |earlier: &Capture| {
        let mut texts = editor.capture.tree.ids().map(|id| editor.capture.tree.node(id));
        texts.any(|text| {
            text.is_visible()
                && text.text().trim() == wanted.given()
                && earlier.tree.find(text.key()).is_none()
                && !wanted.given().is_empty()
        })
    };
    let is_typed = wanted.options().is_empty() && (takes_text || node.role() == Role::Slider);
    if !is_typed
        || node.role() != Role::SpinButton
            && earlier.as_ref().is_some_and(is_offered)
            && wanted.given().contains(char::is_alphabetic)
    {
        // The editor may have opened its list already, and what is in the cell's capture is what was there before.
        return match node.tag() {
            "select" => Control::of(page, &field, Wanted::Options(options))?.set(page).await.map(drop),
            _ => super::choice::choose_since(page, editor, options, earlier).await.map(drop),
        };
    }
    // Enter follows, so the field must not be left first.
    Control::of(page, &field, Wanted::Text { given: wanted.given(), will_submit: true })?.set(page).await.map(drop)
}
