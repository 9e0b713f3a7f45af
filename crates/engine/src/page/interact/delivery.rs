//! Sends input under a hit-target check. A listener in the page blocks the input if it would land on another element,
//! and afterwards reports where the input landed.

use std::time::Duration;

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use tabwire_snapshot::{DocumentId, NodeKey, Role};

use super::{interactor::Interactor, pipeline::LastEvent};
use crate::{
    driver::script::{Argument, Handle},
    input::Input,
    page::capture::{Element, PageCapture},
    types::{Code, Error, Result},
};
use tabwire_snapshot::Document;
use tokio::time::Instant;

const MAX_GUARDED_DOCUMENTS: usize = 16;
const FRAME_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Device {
    Pointer,
    Keys,
}

/// What follows an input.
#[derive(Clone, Copy)]
pub(crate) enum Then {
    /// Wait for the input's effects. The wait starts concurrently with reading the result of the hit-target check.
    Settle,
    /// The action has more to do first.
    Continue,
}

/// The result of the hit-target check for one input.
pub(crate) enum Delivery {
    Delivered,
    /// The press arrived, and by the release another element was there.
    ReleasedOn(NodeKey),
    /// The input would have landed on another element, so it was blocked before the page's listeners saw it.
    Stopped(Option<NodeKey>),
    /// No document with a hit-target check saw the input, so it went to some other frame.
    Lost,
}

impl Delivery {
    pub(super) fn is_plain(&self) -> bool {
        matches!(self, Self::Delivered)
    }
}

#[derive(Deserialize)]
struct HitTargetReport {
    verdict: Verdict,
    other: Option<Handle>,
    attached: bool,
    /// The press and the release arrived, but no `click` event followed.
    unclicked: bool,
}

#[derive(Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
enum Verdict {
    Unseen,
    Delivered,
    Stopped,
}

/// Whether every frame has the top page's origin. Such frames run with the page, so none can be stuck by itself.
pub(super) fn has_only_own_frames(capture: &PageCapture) -> bool {
    let origin = |url: &str| url::Url::parse(url).ok().map(|url| url.origin());
    let (top, tree) = (origin(capture.tree.url()), &capture.tree);
    let is_own = |document: &Document| {
        let is_sandboxed =
            tree.parent(document.node()).is_some_and(|frame| tree.node(frame).attribute("sandbox").is_some());
        !is_sandboxed && (document.url.starts_with("about:") || origin(&document.url) == top)
    };
    tree.documents().len() <= MAX_GUARDED_DOCUMENTS && tree.documents().iter().skip(1).all(is_own)
}

/// The documents that run the hit-target check, the element's first, each with the element that should get the input.
/// The others have `None`, because no input should land in them.
fn guards(element: &Element) -> Vec<(DocumentId, Option<NodeKey>)> {
    let (capture, own) = (&element.capture, element.key().document);
    let others: Vec<_> = if has_only_own_frames(capture) {
        capture.tree.documents().iter().map(|document| document.id).filter(|other| *other != own).collect()
    } else {
        capture.frames_around(element.id).into_iter().map(|frame| frame.document).collect()
    };
    std::iter::once((own, Some(element.key()))).chain(others.into_iter().map(|other| (other, None))).collect()
}

/// The error for input that no listener in the page heard.
pub(super) fn swallowed() -> Error {
    Error::new(Code::ElementCovered, "the page did not receive the input: a prompt of the browser's own is in the way")
        .hint("ask the user to answer it, or open the page in a new tab")
}

impl Interactor<'_> {
    /// Fails if the call sent keys or pointer events, and no document of the tab got any. Call it after `settle`.
    pub(crate) async fn check_arrival(&self) -> Result<()> {
        let Some(sent) = self.first_event.get() else { return Ok(()) };
        let is_known = {
            let reports = &self.waiter.effects().reports;
            reports.is_empty() || reports.iter().any(|(_, report)| report.heard)
        };
        if is_known || !self.is_unheard_since(*sent).await? { Ok(()) } else { Err(swallowed()) }
    }

    pub(super) async fn is_unheard_since(&self, sent: Instant) -> Result<bool> {
        let documents: Vec<_> = self.tab.state(|tab| {
            tab.all_frames().map(|frame| (frame.document, frame.committed.is_some_and(|at| at >= sent))).collect()
        })?;
        let ask = documents.iter().map(async |(document, is_new)| {
            let age = self.tab.call_unless_leaving::<f64>(*document, "msSinceInput", Vec::new());
            let age = tokio::time::timeout(FRAME_TIMEOUT, age).await.unwrap_or(Ok(None))?;
            // The clock is read after the answer has come, so a slow question cannot make heard input look too old.
            let waited = sent.elapsed().as_secs_f64() * 1000.0;
            Ok::<_, Error>(!is_new && age.is_some_and(|age| age > waited))
        });
        Ok(try_join_all(ask).await?.into_iter().all(|is_unheard| is_unheard))
    }

    /// Arms the page, starts the hit-target check and sends the input. The input is blocked if it would start on
    /// another element.
    pub(crate) async fn send_to(
        &self,
        element: &Element,
        device: Device,
        events: &[Input],
        then: Then,
    ) -> Result<Delivery> {
        self.send_after(std::future::ready(Ok(true)), element, device, events, then).await
    }

    /// Like `send_to`, with a call to the page that goes out with the check and so costs no round trip of its own. The
    /// input counts as stopped if that call gives false.
    pub(super) async fn send_after(
        &self,
        prepare: impl Future<Output = Result<bool>>,
        element: &Element,
        device: Device,
        events: &[Input],
        then: Then,
    ) -> Result<Delivery> {
        let ((), is_prepared, are_guarded) =
            futures::try_join!(self.waiter.arm(Some(element)), prepare, self.raise(guards(element), device))?;
        if is_prepared && are_guarded {
            return self.send_hit_checked(element, events, then).await;
        }
        self.drop_guards(element).await?;
        Ok(Delivery::Stopped(None))
    }

    /// Starts the hit-target check in every document but the element's own. False if one of them has gone.
    pub(super) async fn guard_frames(&self, element: &Element, device: Device) -> Result<bool> {
        self.raise(guards(element).split_off(1), device).await
    }

    async fn raise(&self, guards: Vec<(DocumentId, Option<NodeKey>)>, device: Device) -> Result<bool> {
        let raise = guards.into_iter().map(|(document, node)| {
            let arguments = vec![Argument::node_or_null(node), Argument::value(device)];
            self.tab.call_script::<()>(document, "expectHit", arguments)
        });
        Ok(try_join_all(raise).await?.iter().all(Option::is_some))
    }

    /// Ends the hit-target check for an input that will not be sent.
    pub(super) async fn drop_guards(&self, element: &Element) -> Result<()> {
        self.end_hit_checks(element, None).await.map(drop)
    }

    /// Like `send_to`, for when the documents are already armed and the hit-target check is already active.
    pub(crate) async fn send_hit_checked(&self, element: &Element, events: &[Input], then: Then) -> Result<Delivery> {
        if let (Then::Settle, Some(last)) = (then, self.last_event(element, events)) {
            return self.send_pipelined(element, events, last).await;
        }
        if matches!(then, Then::Settle) && self.is_plain_text(element, events) {
            return self.send_text(element, events).await;
        }
        let was_sent = self.tab.call.input_sent();
        self.send(events).await?;
        let delivery = self.delivery(element, was_sent, None);
        match then {
            Then::Settle => self.waiter.settle_beside(delivery, Delivery::is_plain).await,
            Then::Continue => delivery.await,
        }
    }

    async fn end_hit_checks(
        &self,
        element: &Element,
        last: Option<LastEvent>,
    ) -> Result<Vec<(DocumentId, Option<HitTargetReport>)>> {
        let lower = guards(element).into_iter().map(async |(document, _)| {
            let (function, arguments) = match last {
                Some(last) => ("checkHitOnceHandled", vec![Argument::value(last)]),
                None => ("checkHit", Vec::new()),
            };
            Ok((document, self.tab.call_unless_leaving(document, function, arguments).await?))
        });
        try_join_all(lower).await
    }

    /// Ends the hit-target check and interprets its reports. `was_sent` is whether the call had sent other input
    /// before. With `last`, the page first waits for that event.
    pub(super) async fn delivery(
        &self,
        element: &Element,
        was_sent: bool,
        last: Option<LastEvent>,
    ) -> Result<Delivery> {
        let reports = self.end_hit_checks(element, last).await?;
        let stopped = reports.iter().find_map(|(document, report)| {
            let report = report.as_ref().filter(|report| report.verdict == Verdict::Stopped)?;
            Some(Delivery::Stopped(report.other.map(|other| other.key(*document))))
        });
        Ok(match (reports.first().and_then(|(_, own)| own.as_ref()), stopped) {
            (Some(HitTargetReport { verdict: Verdict::Delivered, other: Some(other), attached: true, .. }), _) => {
                Delivery::ReleasedOn(other.key(element.key().document))
            }
            (Some(HitTargetReport { verdict: Verdict::Delivered, unclicked, .. }), _) => {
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
            // The document did not answer because it is navigating away, which we take to be the effect of the input.
            (None, None) => Delivery::Delivered,
            (Some(_), None) => Delivery::Lost,
        })
    }
}
