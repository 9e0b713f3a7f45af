//! `click` and `hover`.

use tabwire_snapshot::{NodeKey, Rect, Role};

use crate::{
    driver::script::{Argument, Handle},
    input::{HeldKeys, Input, Platform, Point},
    page::{
        Page,
        capture::{Element, PageCapture},
        interact::{Delivery, Device, Need, Target},
        tab::vanished,
    },
    types::{Button, Click, Code, Error, Locator, Outcome, Result, Spot},
};

/// A click's events, for any point.
pub(crate) struct Gesture {
    button: Button,
    count: u8,
    held: HeldKeys,
}

impl Gesture {
    pub(crate) fn plain() -> Self {
        Self { button: Button::Left, count: 1, held: HeldKeys::default() }
    }

    fn at(&self, at: Point) -> Vec<Input> {
        let (button, modifiers) = (self.button, self.held.modifiers);
        let presses = (1..=self.count).flat_map(|count| {
            [Input::Press { at, button, count, modifiers }, Input::Release { at, button, count, modifiers }]
        });
        self.held.around(std::iter::once(Input::Move { to: at, held: None, modifiers }).chain(presses))
    }
}

impl Page<'_> {
    pub(crate) async fn click(&self, spot: &Spot, click: &Click) -> Result<Outcome> {
        let held = HeldKeys::parse(click.modifiers.iter().map(String::as_str), Platform::LOCAL)?;
        let gesture = Gesture { button: click.button, count: click.click_count.unwrap_or(1).max(1), held };
        let repeat = click.repeat.unwrap_or(1);
        self.act(async {
            self.expect_reaction();
            self.trace.lock().ends_with_input = repeat == 1;
            for done in 0..repeat {
                self.trace.lock().has_more_input = done + 1 < repeat;
                let clicked = async {
                    self.settle().await?;
                    match spot {
                        Spot::Element(locator) => self.click_element(locator, &gesture).await.map(drop),
                        Spot::Point(x, y) => self.send(&gesture.at(self.aim_at_point(*x, *y).await?)).await,
                    }
                };
                clicked.await.inspect_err(|_| {
                    if done > 0 {
                        self.note(format!("{done} of {repeat} clicks were made"));
                    }
                })?;
            }
            Ok(())
        })
        .await
    }

    pub(crate) fn expect_reaction(&self) {
        let mut trace = self.trace.lock();
        (trace.needs_reaction, trace.may_submit) = (true, true);
    }

    pub(crate) async fn click_element(&self, locator: &Locator, gesture: &Gesture) -> Result<Element> {
        let (target, released_on) = self.press_on(locator, |point| gesture.at(point)).await?;
        let node = target.element.node();
        // A menu button may open on the press, and lie under its menu by the release.
        let opens_on_press = node.attribute("aria-haspopup").is_some() || node.states().expanded.is_some();
        let needs_release =
            matches!(node.role(), Role::Button | Role::Link) && gesture.count == 1 && gesture.button == Button::Left;
        if let Some(other) = released_on.filter(|_| needs_release && !opens_on_press) {
            let mut error = self.covered_now(target.element.key(), Some(other)).await?;
            error.message.push_str(", which came between the press and the release, so there was no click");
            return Err(error);
        }
        if released_on.is_some() && node.role() == Role::Clickable && !opens_on_press {
            self.note("the element got the press, and another was in its place by the release");
        }
        Ok(target.element)
    }

    /// Sends events that start with a press on the element. Also gives what else got the release, if anything did.
    pub(crate) async fn press_on(
        &self,
        locator: &Locator,
        events: impl Fn(Point) -> Vec<Input>,
    ) -> Result<(Target, Option<NodeKey>)> {
        let mut patience = self.patience();
        let mut pointer = None;
        loop {
            let target = self.reach(locator, Need::Press, &mut patience).await?;
            // No guard stands in a frame that moves under the pointer as it arrives, so with frames it goes first.
            if target.element.look.tree.documents().len() > 1 && pointer.replace(target.point).is_none() {
                self.arm(Some(&target.element)).await?;
                self.driver.input(self.tab, &[Input::move_to(target.point)]).await?;
                continue;
            }
            self.mention(locator, &target.element);
            if let Some(link) = target.element.link() {
                self.with_state(|tab| tab.pressed_links.add(link))?;
            }
            let delivery = if target.is_guarded {
                self.send_guarded(&target.element, &events(target.point)).await?
            } else {
                self.send_to(&target.element, Device::Pointer, &events(target.point)).await?
            };
            match delivery {
                Delivery::Delivered => return Ok((target, None)),
                Delivery::ReleasedOn(other) => return Ok((target, Some(other))),
                Delivery::Stopped(by) => {
                    let obstacle = self.covered_now(target.element.key(), by).await?;
                    self.back_off(&mut patience, obstacle).await?;
                    // The pointer's arrival may have started something, such as the load of a hover image.
                    self.settle().await?;
                }
                Delivery::Lost => {
                    let message = format!("the press did not arrive at {locator}: another frame came in between");
                    return Err(Error::new(Code::ElementCovered, message));
                }
            }
        }
    }

    async fn covered_now(&self, covered: NodeKey, by: Option<NodeKey>) -> Result<Error> {
        let look = self.look().await?;
        Ok(look.tree.find(covered).map_or_else(vanished, |id| self.covered(&Element { look: look.clone(), id }, by)))
    }

    /// Checks a point, names what is there, and gets ready for input at it.
    pub(crate) async fn aim_at_point(&self, x: f64, y: f64) -> Result<Point> {
        let (point, element) = self.element_at(x, y).await?;
        if let Some(element) = &element {
            let line = self.line_for(&element.look, element.id);
            self.trace.lock().outcome.element.get_or_insert(line);
        }
        self.arm(element.as_ref()).await?;
        Ok(point)
    }

    /// The part of the layout viewport that a person sees.
    pub(crate) async fn view(&self, look: &PageCapture) -> Result<Rect> {
        let (width, height) = look.tree.viewport();
        Ok(self.driver.visual_viewport(self.tab).await?.unwrap_or(Rect::new(0.0, 0.0, width, height)))
    }

    /// The control at a point of the viewport, or else the element there.
    pub(crate) async fn element_at(&self, x: f64, y: f64) -> Result<(Point, Option<Element>)> {
        let look = self.look().await?;
        let Rect { x: left, y: top, width, height } = self.view(&look).await?;
        if !(0.0..width).contains(&x) || !(0.0..height).contains(&y) {
            return Err(Error::new(
                Code::InvalidArguments,
                format!("{x},{y} is outside the {width}x{height} viewport"),
            )
            .hint("x and y count from the viewport's top left corner; scroll first"));
        }
        let point = Point { x: left + x, y: top + y };
        let hit = self.ask::<Option<Handle>>(look.document(), "hitAt", vec![Argument::value(point)]).await?.flatten();
        let hit = hit.and_then(|hit| look.tree.find(hit.key(look.document())));
        let control =
            |hit| std::iter::once(hit).chain(look.tree.ancestors(hit)).find(|at| look.tree.node(*at).is_operable());
        let id = hit.map(|hit| control(hit).unwrap_or(hit));
        Ok((point, id.map(|id| Element { look: look.clone(), id })))
    }

    pub(crate) async fn hover(&self, spot: &Spot) -> Result<Outcome> {
        self.act(async {
            self.trace.lock().needs_reaction = true;
            let point = match spot {
                Spot::Point(x, y) => self.aim_at_point(*x, *y).await?,
                Spot::Element(locator) => {
                    let target = self.reach(locator, Need::Hover, &mut self.patience()).await?;
                    self.mention(locator, &target.element);
                    self.arm(Some(&target.element)).await?;
                    target.point
                }
            };
            self.send(&[Input::move_to(point)]).await
        })
        .await
    }
}
