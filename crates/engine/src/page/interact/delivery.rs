//! Guarded input: the page stops it if it would land on another element, and says what became of it.

use futures::future::try_join_all;
use serde::Deserialize;
use tabwire_snapshot::{DocumentId, NodeKey, Role};

use super::interactor::Interactor;
use crate::{
    driver::script::{Argument, Handle},
    input::Input,
    page::capture::Element,
    types::Result,
};

#[derive(Clone, Copy)]
pub(crate) enum Device {
    Pointer,
    Keys,
}

/// What follows an input.
#[derive(Clone, Copy)]
pub(crate) enum Then {
    /// Wait for its effects. That wait begins while the page is still being asked where the input landed.
    Settle,
    /// The action has more to do first.
    Continue,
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
    let frames = element.capture.frames_around(element.id).into_iter().map(|frame| (frame.document, None));
    std::iter::once((element.key().document, Some(element.key()))).chain(frames).collect()
}

impl Interactor<'_> {
    /// Sends input that is stopped if it would start on any other element.
    pub(crate) async fn send_to(
        &self,
        element: &Element,
        device: Device,
        events: &[Input],
        then: Then,
    ) -> Result<Delivery> {
        let device = if matches!(device, Device::Pointer) { "pointer" } else { "keys" };
        let raise = guards(element).into_iter().map(|(document, node)| {
            self.tab.call_script::<()>(
                document,
                "expectHit",
                vec![Argument::node_or_null(node), Argument::value(device)],
            )
        });
        let ((), raised) = futures::try_join!(self.waiter.arm(Some(element)), try_join_all(raise))?;
        if raised.iter().all(Option::is_some) {
            return self.send_guarded(element, events, then).await;
        }
        self.lower_guards(element).await?;
        Ok(Delivery::Stopped(None))
    }

    /// As `send_to`, where the documents are armed and the guards are up.
    pub(crate) async fn send_guarded(&self, element: &Element, events: &[Input], then: Then) -> Result<Delivery> {
        let was_sent = self.tab.call.input_sent();
        self.send(events).await?;
        let delivery = self.delivery(element, was_sent);
        match then {
            Then::Settle => {
                self.waiter.settle_beside(delivery, |delivery| matches!(delivery, Delivery::Delivered)).await
            }
            Then::Continue => delivery.await,
        }
    }

    async fn lower_guards(&self, element: &Element) -> Result<Vec<(DocumentId, Option<GuardReport>)>> {
        let lower = guards(element).into_iter().map(async |(document, _)| {
            Ok((document, self.tab.call_unless_leaving(document, "checkHit", Vec::new()).await?))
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
                    self.tab
                        .note("the page redrew or disabled the element as it was pressed, so it got no click event");
                }
                Delivery::Delivered
            }
            (_, Some(stopped)) => {
                self.tab.call.set_input_sent(was_sent);
                stopped
            }
            // The document is being left, which is the input's doing.
            (None, None) => Delivery::Delivered,
            (Some(_), None) => Delivery::Lost,
        })
    }
}
