//! Checkboxes, radio buttons, switches and toggle buttons.

use async_trait::async_trait;
use tabwire_snapshot::{Node, NodeId, Role, Toggle, Tree};

use super::{
    field::{Field, not_editable},
    widget::{Change, Reading, Wanted, Widget},
};
use crate::{
    page::{
        capture::Element,
        interact::{Gesture, Then},
        run::Page,
    },
    types::{Code, Error, Result},
};

/// A control with a checked or pressed state, or its label or wrapper.
pub(super) struct Checkbox;

#[async_trait]
impl Widget for Checkbox {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        let node = tree.node(id);
        if matches!(node.role(), Role::TreeItem | Role::Option) && node.states().checked.is_none() {
            // Its own box comes before those of the items in it.
            let own = tree.descendants(id).take_while(|inner| tree.node(*inner).role() != Role::TreeItem);
            let checkbox = own.into_iter().find(|inner| tree.node(*inner).role().is_checkable());
            return checkbox.or(node.attribute("aria-selected").map(|_| id));
        }
        if state_of(node).is_some() {
            return Some(id);
        }
        let mut around = std::iter::once(id).chain(tree.ancestors(id).take(3));
        let labelled = around.find_map(|at| tree.control_of(at).or(tree.node(at).role().is_checkable().then_some(at)));
        let mut inside = tree.descendants(id).filter(|id| tree.node(*id).role().is_checkable());
        let only_inside = inside.next().filter(|_| inside.next().is_none());
        labelled.or(only_inside).filter(|id| state_of(tree.node(*id)).is_some())
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let (was, wanted) = (state_of(field.element.node()), as_toggle(wanted));
        if was == Some(wanted) {
            return Ok(Change::None);
        }
        if wanted == Toggle::Off && matches!(field.element.node().role(), Role::Radio | Role::MenuItemRadio) {
            return Err(not_editable(page, field, "cannot be unchecked").hint("check another button of its group"));
        }
        let mut clicked = toggle(page, field).await?;
        // An indeterminate checkbox may need a second click, because the first can lead to either state.
        if was == Some(Toggle::Mixed) {
            let now = as_drawn_now(page, field, &clicked).await?.and_then(|now| state_of(now.node()));
            if now.is_some_and(|now| now != wanted && now != Toggle::Mixed) {
                clicked = toggle(page, field).await?;
            }
        }
        Ok(Change::Sent(clicked))
    }

    async fn read_back(
        &self,
        page: &Page<'_>,
        field: &Field,
        element: &Element,
        wanted: Wanted<'_>,
    ) -> Result<Reading> {
        match as_drawn_now(page, field, element).await? {
            Some(now) if state_of(now.node()) != Some(as_toggle(wanted)) => {
                let line = page.captures.line_for(&now.capture, now.id);
                Err(Error::new(Code::ChangeRefused, format!("{line} did not keep the change")))
            }
            _ => Ok(Reading::Wanted),
        }
    }
}

/// Clicks the control, or what is drawn for it where it takes no pointer itself. Returns the control.
async fn toggle(page: &Page<'_>, field: &Field) -> Result<Element> {
    let (own, tree) = (&field.element, &field.element.capture.tree);
    let is_item = |id: &NodeId| matches!(tree.node(*id).role(), Role::TreeItem | Role::Option);
    let item = std::iter::once(own.id).chain(tree.ancestors(own.id).take(10)).find(is_item);
    let Some(item) = item else { return page.input.click(&field.locator, &Gesture::plain(), Then::Settle).await };
    let mut parts = tree.descendants(item).take_while(|inner| tree.node(*inner).role() != Role::TreeItem);
    let checkbox = parts.clone().find(|inner| tree.node(*inner).role().is_checkable()).map(|id| own.other(id));
    let words = parts.find(|id| tree.node(*id).is_visible() && !tree.node(*id).text().trim().is_empty());
    let words = words.and_then(|text| tree.ancestors(text).find(|id| tree.node(*id).bounds().is_some()));
    let target = match checkbox {
        Some(checkbox) if !page.input.is_obstructed(&checkbox).await? => checkbox,
        _ => own.other(words.unwrap_or(item)),
    };
    super::moves::click(page, &target).await.map(|_| own.clone())
}

fn as_toggle(wanted: Wanted<'_>) -> Toggle {
    if matches!(wanted, Wanted::Checked(true)) { Toggle::On } else { Toggle::Off }
}

fn state_of(node: Node<'_>) -> Option<Toggle> {
    let states = node.states();
    let is_item = matches!(node.role(), Role::TreeItem | Role::Option) && node.attribute("aria-selected").is_some();
    let selected = is_item.then_some(if states.selected { Toggle::On } else { Toggle::Off });
    states.checked.or(states.pressed).or(selected).or(node.role().is_checkable().then_some(Toggle::Off))
}

/// The clicked control after the page has settled, or its replacement if it was re-rendered. Returns `None` if the
/// control has gone or its row shows another record, in which case the click counts as accepted.
async fn as_drawn_now(page: &Page<'_>, field: &Field, clicked: &Element) -> Result<Option<Element>> {
    page.waiter.settle().await?;
    let capture = page.captures.current().await?;
    if let Some(id) = capture.tree.find(clicked.key()) {
        let is_same_record = capture.ref_of(id) == clicked.capture.ref_of(clicked.id);
        return Ok(is_same_record.then_some(Element { capture, id }));
    }
    match page.finder.matches(&capture, &field.locator).await.as_deref() {
        Ok(&[id]) if capture.document() == clicked.capture.document() => Ok(Some(Element { capture, id })),
        _ => page.finder.redrawn(clicked).await,
    }
}
