//! Keys, and the focus that they need.

use super::{
    delivery::{Delivery, Device, Then},
    interactor::Interactor,
    reach::{Need, Target},
};
use crate::{
    driver::script::Argument,
    input::Input,
    page::capture::Element,
    types::{Code, Error, Locator, Result},
};

/// What is selected once a field has the focus.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Caret {
    All,
    /// The caret goes to the end, unless the field had the focus already.
    End,
    Keep,
}

impl Interactor<'_> {
    /// Waits until the element is ready, and gives it the focus.
    pub(crate) async fn focus(&self, locator: &Locator, caret: Caret) -> Result<Element> {
        let element = self.reach(locator, Need::Keys, &mut self.finder.retry()).await?.element;
        self.focus_part(&element, caret).await.map(|()| element)
    }

    /// Gives the focus to a part of a control that has been reached already, and may itself be too small to aim at.
    pub(crate) async fn focus_part(&self, element: &Element, caret: Caret) -> Result<()> {
        let focus = self.tab.call_on::<bool>(element.key(), "focusOn", vec![Argument::value(caret)]);
        match futures::try_join!(self.waiter.arm(Some(element)), focus)? {
            ((), Some(true)) => Ok(()),
            _ => Err(self.unfocusable(element)),
        }
    }

    pub(super) fn unfocusable(&self, element: &Element) -> Error {
        Error::new(
            Code::NotEditable,
            format!("{} does not keep the keyboard focus", self.captures.line_for(&element.capture, element.id)),
        )
        .hint("click it, then send the keys without a selector")
    }

    /// Sends keys to an element. They are blocked, and this fails, if another element has taken the focus.
    pub(crate) async fn send_keys(&self, element: &Element, events: &[Input], then: Then) -> Result<()> {
        match self.send_to(element, Device::Keys, events, then).await? {
            Delivery::Stopped(_) => Err(self.unfocusable(element)),
            // Text that a field rejects fires no event, so `Lost` is not an error here. The caller reads the field back
            // to find out.
            _ => Ok(()),
        }
    }

    /// Focuses an element that has been reached, selects what it holds, and sends keys as `send_keys` does.
    pub(crate) async fn type_over(&self, target: &Target, events: &[Input], then: Then) -> Result<()> {
        let element = &target.element;
        let focus = async {
            Ok(self.tab.call_on(element.key(), "focusOn", vec![Argument::value(Caret::All)]).await? == Some(true))
        };
        let delivery = if target.is_hit_checked {
            self.send_hit_checked(element, events, then).await?
        } else {
            self.send_after(focus, element, Device::Keys, events, then).await?
        };
        match delivery {
            Delivery::Stopped(_) => Err(self.unfocusable(element)),
            _ => Ok(()),
        }
    }

    /// The element that has the focus, if any has.
    pub(crate) async fn focused(&self) -> Result<Option<Element>> {
        let capture = self.captures.current().await?;
        Ok(capture.focus.and_then(|focus| capture.tree.find(focus)).map(|id| Element { capture, id }))
    }

    /// Sends key strokes one after another. Only the first is checked against `element`, because the page may then move
    /// the focus on purpose, as a row of one-digit fields does.
    pub(crate) async fn send_in_turn(&self, element: Option<&Element>, strokes: Vec<Vec<Input>>) -> Result<()> {
        let document = self.tab.state(|tab| tab.main.document)?;
        for (index, events) in strokes.iter().enumerate() {
            if index > 0 && self.tab.state(|tab| tab.main.document != document || tab.main.is_navigating())? {
                let message =
                    format!("the page navigated after {index} of {} keys, and the rest were not sent", strokes.len());
                return Err(Error::new(Code::ChangeRefused, message));
            }
            self.set_more_follows(index + 1 < strokes.len());
            match element.filter(|_| index == 0) {
                Some(element) => self.send_keys(element, events, Then::Continue).await?,
                None => self.send(events).await?,
            }
        }
        Ok(())
    }
}
