//! Clicks, and finding what is at a point.

use tabwire_snapshot::{NodeKey, Rect, Role};

use super::{
    delivery::{Delivery, Device, Then},
    interactor::Interactor,
    reach::{Need, Target},
};
use crate::{
    driver::script::{Argument, Handle},
    input::{HeldKeys, Input, Point},
    page::{capture::Element, tab::vanished},
    types::{Button, Code, Error, Locator, Result},
};

/// The button, click count and modifier keys of a click. `at` turns them into the events for a given point.
pub(crate) struct Gesture {
    pub button: Button,
    pub count: u8,
    pub held: HeldKeys,
}

impl Gesture {
    pub(crate) fn plain() -> Self {
        Self { button: Button::Left, count: 1, held: HeldKeys::default() }
    }

    pub(crate) fn at(&self, at: Point) -> Vec<Input> {
        let (button, modifiers) = (self.button, self.held.modifiers);
        let presses = (1..=self.count).flat_map(|count| {
            [Input::Press { at, button, count, modifiers }, Input::Release { at, button, count, modifiers }]
        });
        self.held.around(std::iter::once(Input::Move { to: at, held: None, modifiers }).chain(presses))
    }
}

impl Interactor<'_> {
    pub(crate) async fn click(&self, locator: &Locator, gesture: &Gesture, then: Then) -> Result<Element> {
        let (target, released_on) = self.press_on(locator, |point| gesture.at(point), then).await?;
        let node = target.element.node();
        // A menu button may open its menu on the press, so that the release lands on the menu. That is not a failure.
        let opens_on_press = node.attribute("aria-haspopup").is_some() || node.states().expanded.is_some();
        let needs_release =
            matches!(node.role(), Role::Button | Role::Link) && gesture.count == 1 && gesture.button == Button::Left;
        if let Some(other) = released_on.filter(|_| needs_release && !opens_on_press) {
            let mut error = self.covered_now(target.element.key(), Some(other)).await?;
            error.message.push_str(", which came between the press and the release, so there was no click");
            return Err(error);
        }
        if released_on.is_some() && node.role() == Role::Clickable && !opens_on_press && gesture.button == Button::Left
        {
            self.tab.note("the element got the press, and another was in its place by the release");
        }
        Ok(target.element)
    }

    /// Waits until the element is ready, and sends `events`, which start with a press on it. Also returns the element
    /// that received the release, if that was a different one.
    pub(crate) async fn press_on(
        &self,
        locator: &Locator,
        events: impl Fn(Point) -> Vec<Input>,
        then: Then,
    ) -> Result<(Target, Option<NodeKey>)> {
        let mut retry = self.finder.retry();
        let mut pointer = None;
        loop {
            let target = self.reach(locator, Need::Press, &mut retry).await?;
            // On a page with frames of other origins, the pointer is moved first and the element is then aimed at again. The move can
            // bring another frame under the pointer, and that frame would have no hit-target check to block the press.
            if !super::delivery::has_only_own_frames(&target.element.capture) && pointer.replace(target.point).is_none()
            {
                self.waiter.arm(Some(&target.element)).await?;
                self.tab.driver.input(self.tab.id, &[Input::move_to(target.point)]).await?;
                continue;
            }
            self.finder.mention(locator, &target.element);
            if let Some(link) = target.element.link() {
                self.tab.state(|tab| tab.pressed_links.add(link))?;
            }
            let delivery = if target.is_hit_checked {
                self.send_hit_checked(&target.element, &events(target.point), then).await?
            } else {
                self.send_to(&target.element, Device::Pointer, &events(target.point), then).await?
            };
            match delivery {
                Delivery::Delivered => return Ok((target, None)),
                Delivery::ReleasedOn(other) => return Ok((target, Some(other))),
                Delivery::Stopped(by) => {
                    let obstacle = self.covered_now(target.element.key(), by).await?;
                    self.finder.back_off(&mut retry, obstacle).await?;
                    // The pointer's arrival may have started something, such as the load of a hover image.
                    self.waiter.settle().await?;
                }
                Delivery::Lost if target.element.capture.tree.documents().len() == 1 => {
                    return Err(super::delivery::swallowed());
                }
                Delivery::Lost => {
                    let message = format!("the press did not arrive at {locator}: another frame came in between");
                    return Err(Error::new(Code::ElementCovered, message));
                }
            }
        }
    }

    async fn covered_now(&self, covered: NodeKey, by: Option<NodeKey>) -> Result<Error> {
        let capture = self.captures.current().await?;
        Ok(capture
            .tree
            .find(covered)
            .map_or_else(vanished, |id| self.covered(&Element { capture: capture.clone(), id }, by)))
    }

    /// Prepares for input at a point: validates the point, reports the element there, and arms the page.
    pub(crate) async fn aim_at_point(&self, x: f64, y: f64) -> Result<Point> {
        let (point, element) = self.element_at(x, y).await?;
        if let Some(element) = &element {
            let line = self.captures.line_for(&element.capture, element.id);
            self.tab.outcome().element.get_or_insert(line);
        }
        self.waiter.arm(element.as_ref()).await?;
        Ok(point)
    }

    /// The control at a point of the viewport, or else the element there.
    pub(crate) async fn element_at(&self, x: f64, y: f64) -> Result<(Point, Option<Element>)> {
        let capture = self.captures.current().await?;
        let Rect { x: left, y: top, width, height } = self.captures.visible_area(&capture).await?;
        if !(0.0..width).contains(&x) || !(0.0..height).contains(&y) {
            return Err(Error::new(
                Code::InvalidArguments,
                format!("{x},{y} is outside the {width}x{height} viewport"),
            )
            .hint("x and y count from the viewport's top left corner; scroll first"));
        }
        let point = Point { x: left + x, y: top + y };
        let hit = self
            .tab
            .call_script::<Option<Handle>>(capture.document(), "hitAt", vec![Argument::value(point)])
            .await?
            .flatten();
        let hit = hit.and_then(|hit| capture.tree.find(hit.key(capture.document())));
        let control = |hit| {
            std::iter::once(hit).chain(capture.tree.ancestors(hit)).find(|at| capture.tree.node(*at).is_operable())
        };
        let id = hit.map(|hit| control(hit).unwrap_or(hit));
        Ok((point, id.map(|id| Element { capture: capture.clone(), id })))
    }
}
