//! Sends the calls that follow an input along with it, so that the input and all that is learnt of it take one round
//! trip.

use std::pin::pin;

use futures::future::{Either, select};
use serde::Serialize;

use super::{delivery::Delivery, interactor::Interactor};
use crate::{input::Input, page::capture::Element, types::Result};

/// The event by which the page knows that it has had all of an input.
#[derive(Clone, Copy, Serialize)]
pub(super) struct LastEvent {
    #[serde(rename = "type")]
    kind: &'static str,
    count: usize,
}

impl Interactor<'_> {
    /// `None` if this input is not to be pipelined. A frame cannot tell when another document has had its input.
    pub(super) fn last_event(&self, element: &Element, events: &[Input]) -> Option<LastEvent> {
        if !self.tab.driver.pipelines() || element.capture.tree.documents().len() > 1 {
            return None;
        }
        let releases = events.iter().filter(|event| matches!(event, Input::Release { .. })).count();
        match events {
            [.., Input::Release { .. }] => Some(LastEvent { kind: "pointerup", count: releases }),
            [Input::Text(_)] => Some(LastEvent { kind: "beforeinput", count: 1 }),
            _ => None,
        }
    }

    /// Like `send_hit_checked` with `Then::Settle`.
    pub(super) async fn send_pipelined(
        &self,
        element: &Element,
        events: &[Input],
        last: LastEvent,
    ) -> Result<Delivery> {
        let was_sent = self.tab.call.input_sent();
        let sent = async {
            self.send(events).await?;
            self.tab.driver.confirm_input(self.tab.id, element.key().document);
            Ok(())
        };
        let settled = async {
            self.waiter.follow_input();
            self.waiter.settle_beside(self.delivery(element, was_sent, Some(last)), Delivery::is_plain).await
        };
        let ahead = pin!(self.captures.update_ahead());
        let (delivery, has_update) = match select(pin!(async { futures::try_join!(sent, settled) }), ahead).await {
            Either::Left((delivery, ahead)) if delivery.is_ok() && self.waiter.effects().settled_at_once => {
                (delivery, ahead.await)
            }
            Either::Left((delivery, _)) => (delivery, false),
            Either::Right((has_update, delivery)) => (delivery.await, has_update),
        };
        if self.waiter.effects().settled_at_once {
            self.captures.cache().set_ahead_final(has_update);
        }
        delivery.map(|((), delivery)| delivery)
    }
}
