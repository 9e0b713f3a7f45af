//! Guarded input: the page stops it if it would land on another element, and says what became of it.

use std::pin::pin;

use futures::future::{Either, select, try_join_all};
use serde::Deserialize;
use tabwire_snapshot::{DocumentId, NodeKey, Role};

use crate::{
    driver::script::{Argument, Handle},
    input::Input,
    page::{Page, capture::Element},
    types::Result,
};

#[derive(Clone, Copy)]
pub(crate) enum Device {
    Pointer,
    Keys,
}

/// What became of guarded input.
pub(crate) enum Delivery {
    Delivered,
    /// The press arrived, and by the release another element was there.
    ReleasedOn(NodeKey),
    /// It would have landed elsewhere, and the page got none of it.
    Stopped(Option<NodeKey>),
    /// It reached no frame that was guarded.
    Lost,
}

#[derive(Deserialize)]
struct GuardReport {
    verdict: Verdict,
    other: Option<Handle>,
    attached: bool,
    /// The press and the release made no click.
    unclicked: bool,
}

#[derive(Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
enum Verdict {
    Unseen,
    Delivered,
    Stopped,
}

/// The documents that guard an input, innermost first. In those around the element's own, none of it should land.
fn guards(element: &Element) -> Vec<(DocumentId, Option<NodeKey>)> {
    let frames = element.look.frames_around(element.id).into_iter().map(|frame| (frame.document, None));
    std::iter::once((element.key().document, Some(element.key()))).chain(frames).collect()
}

impl Page<'_> {
    /// Sends input that is stopped if it would start on any other element.
    pub(crate) async fn send_to(&self, element: &Element, device: Device, events: &[Input]) -> Result<Delivery> {
        let device = if matches!(device, Device::Pointer) { "pointer" } else { "keys" };
        let raise = guards(element).into_iter().map(|(document, node)| {
            self.ask::<()>(document, "expectHit", vec![Argument::node_or_null(node), Argument::value(device)])
        });
        let ((), raised) = futures::try_join!(self.arm(Some(element)), try_join_all(raise))?;
        if raised.iter().all(Option::is_some) {
            return self.send_guarded(element, events).await;
        }
        self.lower_guards(element).await?;
        Ok(Delivery::Stopped(None))
    }

    /// As `send_to`, where the documents are armed and the guards are up.
    pub(crate) async fn send_guarded(&self, element: &Element, events: &[Input]) -> Result<Delivery> {
        let was_sent = self.call.input_sent();
        self.send(events).await?;
        let (ends_with_input, sent) = {
            let trace = self.trace.lock();
            (trace.ends_with_input, trace.unsettled)
        };
        let delivery = pin!(self.delivery(element, was_sent));
        if !ends_with_input {
            return delivery.await;
        }
        match select(delivery, pin!(self.settle())).await {
            Either::Left((Ok(Delivery::Delivered), settled)) => settled.await.map(|()| Delivery::Delivered),
            Either::Left((mishap, _)) => {
                self.trace.lock().unsettled = sent;
                mishap
            }
            Either::Right((settled, delivery)) => {
                let delivery = delivery.await?;
                settled.map(|()| delivery)
            }
        }
    }

    async fn lower_guards(&self, element: &Element) -> Result<Vec<(DocumentId, Option<GuardReport>)>> {
        let lower = guards(element).into_iter().map(async |(document, _)| {
            Ok((document, self.ask_unless_leaving(document, "checkHit", Vec::new()).await?))
        });
        try_join_all(lower).await
    }

    /// `was_sent` is whether the call had sent input before this.
    async fn delivery(&self, element: &Element, was_sent: bool) -> Result<Delivery> {
        let reports = self.lower_guards(element).await?;
        let stopped = reports.iter().find_map(|(document, report)| {
            let report = report.as_ref().filter(|report| report.verdict == Verdict::Stopped)?;
            Some(Delivery::Stopped(report.other.map(|other| other.key(*document))))
        });
        Ok(match (reports.first().and_then(|(_, own)| own.as_ref()), stopped) {
            (Some(GuardReport { verdict: Verdict::Delivered, other: Some(other), attached: true, .. }), _) => {
                Delivery::ReleasedOn(other.key(element.key().document))
            }
            (Some(GuardReport { verdict: Verdict::Delivered, unclicked, .. }), _) => {
                if *unclicked && matches!(element.node().role(), Role::Button | Role::Link) {
                    self.note("the page redrew or disabled the element as it was pressed, so it got no click event");
                }
                Delivery::Delivered
            }
            (_, Some(stopped)) => {
                self.call.set_input_sent(was_sent);
                stopped
            }
            // The document is being left, which is the input's doing.
            (None, None) => Delivery::Delivered,
            (Some(_), None) => Delivery::Lost,
        })
    }
}
