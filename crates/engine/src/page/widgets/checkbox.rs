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
        if state_of(tree.node(id)).is_some() {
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
        let mut clicked = page.input.click(&field.locator, &Gesture::plain(), Then::Settle).await?;
        // An indeterminate checkbox may need a second click, because the first can lead to either state.
        if was == Some(Toggle::Mixed) {
            let now = as_drawn_now(page, field, &clicked).await?.and_then(|now| state_of(now.node()));
            if now.is_some_and(|now| now != wanted && now != Toggle::Mixed) {
                clicked = page.input.click(&field.locator, &Gesture::plain(), Then::Settle).await?;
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

fn as_toggle(wanted: Wanted<'_>) -> Toggle {
    if matches!(wanted, Wanted::Checked(true)) { Toggle::On } else { Toggle::Off }
}

fn state_of(node: Node<'_>) -> Option<Toggle> {
    let states = node.states();
    states.checked.or(states.pressed).or(node.role().is_checkable().then_some(Toggle::Off))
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
