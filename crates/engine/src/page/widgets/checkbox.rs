//! `check`: brings a checkbox, radio button, switch or toggle button into a state.

use tabwire_snapshot::{Node, Role, Toggle};

use crate::{
    page::{Page, actions::pointer::Gesture, capture::Element},
    types::{Code, Error, Locator, Outcome, Result},
};

fn state_of(node: Node<'_>) -> Option<Toggle> {
    let states = node.states();
    states.checked.or(states.pressed).or(node.role().is_checkable().then_some(Toggle::Off))
}

/// The toggle that the element is, labels or wraps.
pub(crate) fn toggle_for(element: &Element) -> Option<Element> {
    let tree = &element.look.tree;
    if state_of(element.node()).is_some() {
        return Some(element.clone());
    }
    let around = std::iter::once(element.id).chain(tree.ancestors(element.id).take(3));
    let labelled =
        around.filter_map(|at| tree.control_of(at).or(tree.node(at).role().is_checkable().then_some(at))).next();
    let mut inside = tree.descendants(element.id).filter(|id| tree.node(*id).role().is_checkable());
    let only_inside = inside.next().filter(|_| inside.next().is_none());
    labelled.or(only_inside).filter(|id| state_of(tree.node(*id)).is_some()).map(|id| element.other(id))
}

impl Page<'_> {
    pub(crate) async fn check(&self, locator: &Locator, checked: bool) -> Result<Outcome> {
        self.act(async {
            if !self.set_checked(locator, checked).await? {
                self.note(if checked { "it was checked already" } else { "it was not checked" });
            }
            Ok(())
        })
        .await
    }

    /// False if there was nothing to do.
    pub(crate) async fn set_checked(&self, locator: &Locator, checked: bool) -> Result<bool> {
        let named = self.locate(locator, &mut self.patience()).await?;
        let not_editable = |element: &Element, why| {
            Error::new(Code::NotEditable, format!("{} {why}", self.line_for(&element.look, element.id)))
        };
        let toggle =
            toggle_for(&named).ok_or_else(|| not_editable(&named, "has no checked state").hint("use click"))?;
        let wanted = Some(if checked { Toggle::On } else { Toggle::Off });
        let mut state = state_of(toggle.node());
        if state == wanted {
            return Ok(false);
        }
        if !checked && matches!(toggle.node().role(), Role::Radio | Role::MenuItemRadio) {
            return Err(not_editable(&toggle, "cannot be unchecked").hint("check another button of its group"));
        }
        let locator = if toggle.id == named.id { locator.clone() } else { self.locator_for(&toggle) };
        loop {
            let clicked = self.click_element(&locator, &Gesture::plain()).await?;
            self.settle().await?;
            let look = self.look().await?;
            // A page that draws the control anew is asked for it again; one that has moved on has taken the click.
            let redrawn = self
                .matches(&look, &locator)
                .await
                .ok()
                .filter(|ids| ids.len() == 1 && look.document() == clicked.look.document());
            let copy = self.redrawn(&clicked).await?.and_then(|copy| look.tree.find(copy.key()));
            let Some(id) = look.tree.find(clicked.key()).or(redrawn.and_then(|ids| ids.first().copied())).or(copy)
            else {
                return Ok(true);
            };
            let was = std::mem::replace(&mut state, state_of(look.tree.node(id)));
            let is_same_record = look.ref_of(id) == clicked.look.ref_of(clicked.id) || look.key(id) != clicked.key();
            if state == wanted || !is_same_record {
                return Ok(true);
            }
            // A mixed box may have to pass through the other state.
            if was != Some(Toggle::Mixed) || state == was {
                return Err(Error::new(
                    Code::ChangeRefused,
                    format!("{} did not keep the change", self.line_for(&look, id)),
                ));
            }
        }
    }
}
