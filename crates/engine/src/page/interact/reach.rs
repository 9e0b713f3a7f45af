//! Waits until an element is the one that would receive input, in its own frame and in every frame around it.

use serde::{Deserialize, Serialize};
use tabwire_snapshot::{
    NodeId, NodeKey, Role,
    query::{Selector, Step},
};

use super::{
    delivery::{Device, has_only_own_frames},
    interactor::Interactor,
};
use crate::{
    driver::script::{Argument, Handle},
    input::{Input, Point},
    page::{
        capture::{Area, Element, PageCapture},
        locate::{Names, Retry},
        tab::vanished,
        wait::MAX_TIMER_MS,
    },
    types::{Code, Error, Locator, Result},
};

/// The scroll alignments that are tried in turn to bring an element out from under a sticky header or footer.
const ALIGNMENTS: [&str; 3] = ["center", "end", "start"];
const MAX_INNER_CONTROLS: usize = 30;
const MAX_COVER_CONTROLS: usize = 6;

/// What will be sent to an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Press,
    /// A disabled element may be hovered, for its tooltip.
    Hover,
    Keys,
    /// Keys that replace what the element holds. The caller must pass the target to `type_over` next.
    Overtyping,
}

impl Need {
    fn is_for_keys(self) -> bool {
        matches!(self, Self::Keys | Self::Overtyping)
    }
}

/// An element that is ready.
pub(crate) struct Target {
    pub element: Element,
    /// A point of the element that nothing covers, in the tab's viewport.
    pub point: Point,
    /// The document is already armed and its hit-target check is active, so the caller must send the input next.
    pub is_hit_checked: bool,
}

#[derive(Deserialize)]
#[serde(tag = "state", rename_all = "camelCase")]
enum Aim {
    Ready {
        points: Vec<Point>,
        leaving: Option<Point>,
        #[serde(default)]
        guarded: bool,
    },
    Transparent {
        points: Vec<Point>,
    },
    Covered {
        by: Handle,
    },
    Detached,
    Hidden,
    Disabled,
    Moving,
    OutOfView,
    Inert,
    /// The words that name a part of a canvas are not in exactly one place on it.
    Unplaced,
    Unfocusable,
}

#[derive(Serialize)]
struct AimOptions {
    enabled: bool,
    keyboard: bool,
    spread: bool,
    words: Option<String>,
    avoid: Vec<Area>,
    /// If set, the page arms itself and starts the hit-target check as soon as the element is ready. That saves a round
    /// trip.
    brace: Option<BraceOptions>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BraceOptions {
    /// `None` if the document is armed already.
    longest_timer_ms: Option<u64>,
}

/// The boxes of the controls inside an element, which a click on the element should avoid. A plain wrapper around a
/// single control has none, because a click on it is meant for that control.
fn inner_controls(element: &Element) -> Vec<Area> {
    let node = element.node();
    let has_own_purpose = node.is_operable() || node.listens() || node.tag() == "label";
    let mut controls = element.capture.controls_in(element.id);
    let text_of = |id| element.capture.tree.visible_text(id, 200);
    let wraps_one =
        controls.next().is_some_and(|only| controls.next().is_none() && text_of(only) == text_of(element.id));
    let Some(outer) = node.bounds().filter(|_| has_own_purpose || !wraps_one) else { return Vec::new() };
    let boxes = element.capture.controls_in(element.id).filter_map(|inner| element.capture.tree.node(inner).bounds());
    let areas = boxes.map(|inner| Area {
        x: inner.x - outer.x,
        y: inner.y - outer.y,
        width: inner.width,
        height: inner.height,
    });
    areas.take(MAX_INNER_CONTROLS).collect()
}

impl Interactor<'_> {
    pub(crate) async fn reach(&self, locator: &Locator, need: Need, retry: &mut Retry) -> Result<Target> {
        let mut alignments = ALIGNMENTS.into_iter();
        let (mut has_left, mut has_hovered) = (false, false);
        loop {
            // The locator is resolved again in each round, because a scroll or a wait may have put another record in
            // the row.
            let element = match need {
                Need::Hover => self.finder.locate(locator, retry).await?,
                Need::Press | Need::Keys | Need::Overtyping => {
                    self.finder.locate_by(Names::Whole, locator, retry).await?
                }
            };
            let (aim, seen_in) = self.aim_and_brace(&element, need, words_of(locator)).await?;
            match &aim {
                Aim::Ready { leaving: Some(start), .. } if !std::mem::replace(&mut has_left, true) => {
                    let nudge: Vec<_> = self
                        .captures
                        .on_screen(&element, vec![*start])
                        .await?
                        .into_iter()
                        .map(Input::move_to)
                        .collect();
                    self.tab.driver.input(self.tab.id, &nudge).await?;
                    continue;
                }
                Aim::Ready { points, guarded, .. } => {
                    if let Some(&point) = points.first() {
                        if *guarded {
                            self.waiter.count_as_armed(Some(&element))?;
                        }
                        return Ok(Target { element, point, is_hit_checked: *guarded });
                    }
                }
                Aim::Transparent { points } => match points.first() {
                    Some(&point) if need == Need::Hover => return Ok(Target { element, point, is_hit_checked: false }),
                    // The buttons of a row often appear only on hover. Hovering may also shift the row, so the loop
                    // aims again.
                    Some(&point) => {
                        self.tab.driver.input(self.tab.id, &[Input::move_to(point)]).await?;
                    }
                    None => {}
                },
                // The actions of a row are often hidden, or parked off the page, until the pointer is on the row.
                Aim::Hidden | Aim::OutOfView | Aim::Inert | Aim::Covered { .. }
                    if !element.node().is_visible()
                        && element.node().tag() != "option"
                        && !need.is_for_keys()
                        && !std::mem::replace(&mut has_hovered, true) =>
                {
                    self.hover_around(&element).await?;
                    continue;
                }
                Aim::OutOfView | Aim::Covered { .. } | Aim::Inert if !is_behind_modal(&element) => {
                    if let Some(alignment) = alignments.next() {
                        self.reveal(&element, alignment).await?;
                        continue;
                    }
                }
                Aim::Unfocusable => {
                    self.waiter.count_as_armed(Some(&element))?;
                    return Err(self.obstacle(&element, &aim, seen_in));
                }
                Aim::Hidden if element.node().tag() == "option" => {
                    return Err(self.obstacle(&element, &aim, seen_in).hint("use select on its list"));
                }
                Aim::Moving | Aim::Detached | Aim::Hidden => alignments = ALIGNMENTS.into_iter(),
                _ => {}
            }
            self.finder.back_off(retry, self.obstacle(&element, &aim, seen_in)).await?;
        }
    }

    async fn hover_around(&self, element: &Element) -> Result<()> {
        let point: Option<Point> = self.tab.call_on(element.key(), "hoverPoint", Vec::new()).await?.flatten();
        let points = self.captures.on_screen(element, point.into_iter().collect()).await?;
        let moves: Vec<_> = points.into_iter().map(Input::move_to).collect();
        if !moves.is_empty() {
            self.tab.driver.input(self.tab.id, &moves).await?;
            self.captures.cache().outdate();
        }
        Ok(())
    }

    /// Aims, and has the page prepare for the input by itself if the element is ready. That needs an element of the top
    /// document, and frames that answer whenever that does.
    async fn aim_and_brace(&self, element: &Element, need: Need, words: Option<String>) -> Result<(Aim, NodeKey)> {
        let is_on_top = element.key().document == element.capture.document();
        if !matches!(need, Need::Press | Need::Overtyping) || !is_on_top || !has_only_own_frames(&element.capture) {
            return self.aim_at(element, need, words, None).await;
        }
        let is_armed = self.waiter.is_armed(element.key().document);
        let brace = BraceOptions { longest_timer_ms: (!is_armed).then_some(MAX_TIMER_MS) };
        let device = if need.is_for_keys() { Device::Keys } else { Device::Pointer };
        let ((mut aim, seen_in), are_guarded) =
            futures::try_join!(self.aim_at(element, need, words, Some(brace)), self.guard_frames(element, device))?;
        if !are_guarded && matches!(aim, Aim::Ready { guarded: true, .. }) {
            aim = Aim::Detached;
        }
        if element.capture.tree.documents().len() > 1 && !matches!(aim, Aim::Ready { guarded: true, .. }) {
            self.drop_guards(element).await?;
        }
        Ok((aim, seen_in))
    }

    pub(crate) async fn is_reachable_now(&self, element: &Element) -> Result<bool> {
        Ok(matches!(self.aim(element, Need::Press).await?, (Aim::Ready { .. }, _)))
    }

    /// Whether a press could not reach the element even after a scroll, so that another part of its control must get it.
    pub(crate) async fn is_obstructed(&self, element: &Element) -> Result<bool> {
        let mut aim = self.aim(element, Need::Press).await?.0;
        if matches!(aim, Aim::OutOfView) {
            self.reveal(element, "center").await?;
            aim = self.aim(element, Need::Press).await?.0;
        }
        Ok(matches!(aim, Aim::Covered { .. } | Aim::Hidden | Aim::Inert | Aim::OutOfView))
    }

    /// Fails if a drop on the element would land on something else, or if it is not drawn. Out of view is no obstacle.
    pub(crate) async fn check_droppable(&self, element: &Element) -> Result<()> {
        match self.aim(element, Need::Hover).await? {
            (aim @ (Aim::Hidden | Aim::Detached), seen_in) => Err(self.obstacle(element, &aim, seen_in)),
            (aim @ Aim::Covered { .. }, seen_in) if is_behind_modal(element) => {
                Err(self.obstacle(element, &aim, seen_in))
            }
            _ => Ok(()),
        }
    }

    /// Hit-tests the element in its own frame and then in each ancestor frame. Also returns the last node that was
    /// tested, which is the element or one of its `iframe` ancestors.
    async fn aim(&self, element: &Element, need: Need) -> Result<(Aim, NodeKey)> {
        self.aim_at(element, need, None, None).await
    }

    async fn aim_at(
        &self,
        element: &Element,
        need: Need,
        words: Option<String>,
        brace: Option<BraceOptions>,
    ) -> Result<(Aim, NodeKey)> {
        let frames = element.capture.frames_around(element.id);
        let options = AimOptions {
            enabled: need != Need::Hover,
            keyboard: need.is_for_keys(),
            spread: !frames.is_empty(),
            words: words.filter(|_| !need.is_for_keys()),
            avoid: inner_controls(element),
            brace,
        };
        let mut asked = element.key();
        let mut aim = self.tab.call_on(asked, "aim", vec![Argument::value(options)]).await?.unwrap_or(Aim::Detached);
        for frame in frames {
            let (Aim::Ready { points, .. } | Aim::Transparent { points }) = &mut aim else { break };
            asked = frame;
            match self.tab.call_on(frame, "aimThrough", vec![Argument::value(&points)]).await?.unwrap_or(Aim::Detached)
            {
                Aim::Ready { points: outer, .. } => *points = outer,
                blocked => aim = blocked,
            }
        }
        Ok((aim, asked))
    }

    pub(crate) async fn reveal(&self, element: &Element, alignment: &str) -> Result<()> {
        self.tab.call_on::<()>(element.key(), "reveal", vec![Argument::value(alignment)]).await?;
        // Wait two frames in each ancestor. Other renderer processes follow a scroll a little later, and the browser
        // routes input by the last frame that they drew.
        for frame in element.capture.frames_around(element.id) {
            for _ in 0..2 {
                self.tab.call_script::<serde::de::IgnoredAny>(frame.document, "nextFrame", Vec::new()).await?;
            }
        }
        self.captures.cache().doubt_after_wait();
        Ok(())
    }

    fn obstacle(&self, element: &Element, aim: &Aim, seen_in: NodeKey) -> Error {
        let line = self.captures.line_for(&element.capture, element.id);
        let not_visible = |why: &str| Error::new(Code::ElementNotVisible, format!("{line} {why}"));
        match aim {
            Aim::Covered { by } => self.covered(element, Some(by.key(seen_in.document))),
            Aim::Inert if is_behind_modal(element) => self.covered(element, None),
            Aim::Inert => Error::new(Code::ElementDisabled, format!("{line} lets the pointer pass through it")),
            Aim::Disabled => Error::new(Code::ElementDisabled, format!("{line} is disabled")),
            Aim::Detached => vanished(),
            Aim::Unfocusable => self.unfocusable(element),
            Aim::Unplaced => {
                Error::new(Code::AmbiguousSelector, format!("{line} does not show these words in one place"))
                    .hint("snapshot it with boxes, and give x and y")
            }
            Aim::Moving => not_visible("does not hold still").hint("try again with a longer timeoutMs"),
            Aim::OutOfView => not_visible("cannot be scrolled into view"),
            Aim::Transparent { .. } => not_visible("is transparent"),
            Aim::Hidden | Aim::Ready { .. } => not_visible("is hidden"),
        }
    }

    pub(crate) fn covered(&self, element: &Element, hit: Option<NodeKey>) -> Error {
        let capture = &element.capture;
        let line = self.captures.line_for(capture, element.id);
        let hit = hit.and_then(|hit| capture.tree.find(hit)).map(|hit| whole_cover(capture, hit, element.id));
        // If the hit is a backdrop without text, the error names the modal instead, which is more useful.
        let is_bare = |cover: &NodeId| capture.words_of(*cover).is_empty() && is_behind_modal(element);
        let Some(cover) = hit.filter(|cover| !is_bare(cover)).or(capture.tree.modal()) else {
            return Error::new(Code::ElementCovered, format!("{line} is behind an element that has just appeared"));
        };
        let controls = self.captures.offer(capture, capture.controls_in(cover).take(MAX_COVER_CONTROLS));
        Error::new(Code::ElementCovered, format!("{line} is behind {}", self.captures.line_for(capture, cover)))
            .matches(controls)
    }
}

/// The words of a selector that ends with `text=`.
fn words_of(locator: &Locator) -> Option<String> {
    let Locator::Selector(selector) = locator else { return None };
    match Selector::parse(selector).ok()?.steps().last()? {
        Step::Text(words) => Some(words.clone()),
        _ => None,
    }
}

fn is_behind_modal(element: &Element) -> bool {
    let tree = &element.capture.tree;
    // A pop-up that a modal opens often follows the modal in the DOM, so only elements before the modal count as behind
    // it.
    tree.modal().is_some_and(|modal| {
        !tree.contains(modal, element.id) && element.id < modal && !element.capture.tree.contains(element.id, modal)
    })
}

/// The banner, dialog or menu that the element under the pointer is a part of.
fn whole_cover(capture: &PageCapture, hit: NodeId, covered: NodeId) -> NodeId {
    let tree = &capture.tree;
    let line: Vec<_> =
        std::iter::once(hit).chain(tree.ancestors(hit)).take_while(|at| !tree.contains(*at, covered)).collect();
    let is_whole = |at: &&NodeId| {
        use Role::{Alert, AlertDialog, Banner, Dialog, Listbox, Menu, Navigation, Region, Tooltip};
        matches!(
            tree.node(**at).role(),
            Alert | AlertDialog | Banner | Dialog | Listbox | Menu | Navigation | Region | Tooltip
        )
    };
    line.iter().find(is_whole).or(line.last()).copied().unwrap_or(hit)
}
