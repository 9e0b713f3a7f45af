//! Sends a text to a browser on this machine, with as few calls in turn as a fill allows.

use std::pin::pin;

use futures::future::{Either, select};

use super::{delivery::Delivery, interactor::Interactor};
use crate::{input::Input, page::capture::Element, types::Result};

impl Interactor<'_> {
    /// Whether the wait for this input will also say where it landed.
    pub(super) fn is_plain_text(&self, element: &Element, events: &[Input]) -> bool {
        matches!(events, [Input::Text(_)])
            && self.tab.driver.keeps_mirrors()
            && element.capture.tree.documents().len() == 1
    }

    /// Like `send_hit_checked` with `Then::Settle`. A small page is captured during the wait, because typed text seldom
    /// changes anything later.
    pub(super) async fn send_text(&self, element: &Element, events: &[Input]) -> Result<Delivery> {
        let was_sent = self.tab.call.input_sent();
        self.send(events).await?;
        let early = match select(pin!(self.waiter.settle()), pin!(self.captures.capture_early())).await {
            // A page that is leaving would not answer.
            Either::Left((Ok(()), early)) if self.waiter.effects().settled_at_once => early.await,
            Either::Left((settled, _)) => settled.map(|()| None)?,
            Either::Right((early, settled)) => settled.await.map(|()| early)?,
        };
        if !self.waiter.has_typed_into(element.key()) {
            return self.delivery(element, was_sent, None).await;
        }
        if let Some((early, fingerprint)) = early.zip(self.waiter.final_fingerprint(element.key().document)) {
            self.captures.keep_if_current(early, fingerprint).await?;
        }
        Ok(Delivery::Delivered)
    }
}
