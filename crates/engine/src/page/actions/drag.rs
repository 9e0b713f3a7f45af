//! `drag`: presses, moves in steps and releases, which serves both pointer drags and HTML5 drags.

use std::time::Duration;

use tabwire_snapshot::DocumentId;

use crate::{
    driver::script::Argument,
    input::{Input, Modifiers, Point},
    page::{Page, capture::Element, tab::vanished},
    types::{Button, Code, DragTo, Error, Locator, Outcome, Place, Result},
};

/// Libraries start a drag only after a few pixels, and look for its target only on later moves.
const START_DISTANCE: f64 = 12.0;
const STEPS: u8 = 6;
/// A sortable list moves its rows as the pointer passes, so the aim is taken again.
const CORRECTIONS: usize = 2;
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(2);
/// How long past the end of its call a drag may take to let go. A page that is slower is left to the next call.
const LET_GO_TIMEOUT: Duration = Duration::from_millis(500);

/// A drag that has pressed the button, and has not been seen to end.
#[derive(Clone, Copy)]
pub(crate) struct Held {
    /// The top document.
    document: DocumentId,
    /// The document of what is dragged.
    source: DocumentId,
    /// Where the button went down. `None` once its release has been sent.
    grip: Option<Point>,
    /// The document of the place to drop, if the drag scrolled to it.
    scrolled: Option<DocumentId>,
}

fn between(from: Point, to: Point, share: f64) -> Point {
    Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}

fn distance(from: Point, to: Point) -> f64 {
    (to.x - from.x).hypot(to.y - from.y)
}

impl Page<'_> {
    pub(crate) async fn drag(&self, source: &Locator, to: &DragTo) -> Result<Outcome> {
        let outcome = self
            .act(async {
                let dragged = self.press_and_carry(source, to).await;
                self.let_go().await?;
                dragged
            })
            .await;
        // A timeout, a cancel or a dialog ends the call wherever it is, perhaps with the button down.
        let _ = tokio::time::timeout(LET_GO_TIMEOUT, self.let_go()).await;
        if self.memory.lock().drag.is_none() {
            self.driver.carry_drags(self.tab, false);
        }
        outcome
    }

    async fn press_and_carry(&self, source: &Locator, to: &DragTo) -> Result<()> {
        self.trace.lock().needs_reaction = true;
        let destination = match to {
            DragTo::Element(locator, place) => {
                let element = self.locate(locator, &mut self.patience()).await?;
                self.check_droppable(&element).await?;
                Some((element, *place))
            }
            DragTo::Delta(..) => None,
        };
        self.driver.carry_drags(self.tab, true);
        let (button, modifiers) = (Button::Left, Modifiers::NONE);
        let document = self.with_state(|tab| tab.main.document)?;
        let press = |at| {
            self.memory.lock().drag = Some(Held { document, source: document, grip: Some(at), scrolled: None });
            vec![Input::move_to(at), Input::Press { at, button, count: 1, modifiers }]
        };
        let (grip, _) = self.press_on(source, press).await?;
        self.trace.lock().has_more_input = true;
        self.trace.lock().dragged = Some(grip.element.key());
        self.memory.lock().drag.iter_mut().for_each(|held| held.source = grip.element.key().document);

        let end = match (&destination, to) {
            (Some((element, place)), _) => self.carry_to(&grip.element, grip.point, element, *place).await?,
            (None, DragTo::Delta(x, y)) => {
                let end = Point { x: grip.point.x + x, y: grip.point.y + y };
                let started = self.start_drag(&grip.element, grip.point, end).await?;
                self.glide(started, end).await.map(|()| end)?
            }
            (None, _) => grip.point,
        };
        self.trace.lock().has_more_input = false;
        self.memory.lock().drag = None;
        self.send(&[Input::Release { at: end, button, count: 1, modifiers }]).await
    }

    /// Ends a drag that still holds the button: puts the element back where it was taken, and makes no click.
    pub(crate) async fn let_go(&self) -> Result<()> {
        let Some(held) = self.memory.lock().drag else { return Ok(()) };
        if let Some(at) =
            held.grip.filter(|_| self.with_state(|tab| tab.main.document == held.document).unwrap_or(false))
        {
            if let Some(document) = held.scrolled {
                self.ask::<()>(document, "scrollBack", Vec::new()).await?;
            }
            self.memory.lock().drag = Some(Held { grip: None, ..held });
            let (button, modifiers) = (Button::Left, Modifiers::NONE);
            let back = Input::Move { to: at, held: Some(button), modifiers };
            let events = [back.clone(), back, Input::Release { at, button, count: 0, modifiers }];
            // WebDriver cannot mark a release, so the page is also told by a call.
            let swallow = self.ask::<()>(held.source, "swallowClick", Vec::new());
            futures::try_join!(self.driver.abandon_drag(self.tab), swallow, self.driver.input(self.tab, &events))?;
        } else {
            // The page has to work off the release before HTML5 drags go back to the system.
            self.ask::<serde::de::IgnoredAny>(held.document, "nextFrame", Vec::new()).await?;
        }
        // A slow page may have begun an HTML5 drag only now.
        self.driver.abandon_drag(self.tab).await?;
        self.driver.carry_drags(self.tab, false);
        self.memory.lock().drag = None;
        Ok(())
    }

    async fn hold_and_move(&self, to: Point) -> Result<()> {
        self.send(&[Input::Move { to, held: Some(Button::Left), modifiers: Modifiers::NONE }]).await
    }

    async fn start_drag(&self, source: &Element, from: Point, towards: Point) -> Result<Point> {
        let share = (START_DISTANCE / distance(from, towards)).min(1.0);
        let at = between(from, towards, share);
        for point in [between(from, at, 0.5), at] {
            self.hold_and_move(point).await?;
            if self.ask(source.key().document, "isDragging", Vec::new()).await?.unwrap_or(false) {
                self.holds_by(self.call.within(HANDOVER_TIMEOUT), |tab| tab.dragging).await;
                break;
            }
        }
        Ok(at)
    }

    async fn glide(&self, from: Point, to: Point) -> Result<()> {
        for step in 1..=STEPS {
            self.hold_and_move(between(from, to, f64::from(step) / f64::from(STEPS))).await?;
        }
        // A drop zone says that it accepts only in answer to a move within it.
        self.hold_and_move(to).await
    }

    async fn carry_to(&self, source: &Element, grip: Point, destination: &Element, place: Place) -> Result<Point> {
        let below = Point { y: grip.y + START_DISTANCE, ..grip };
        let first_aim = self.drop_point(destination, place).await?;
        let mut at = self.start_drag(source, grip, first_aim.unwrap_or(below)).await?;
        for round in 0..=if place == Place::On { 0 } else { CORRECTIONS } {
            let mut aim = self.drop_point(destination, place).await?;
            if aim.is_none() {
                self.note_scroll(destination).await?;
                self.reveal(destination, "center").await?;
                aim = self.drop_point(destination, place).await?;
            }
            let aim = aim
                .ok_or_else(|| Error::new(Code::ElementNotVisible, "the place to drop cannot be scrolled into view"))?;
            if round > 0 && distance(at, aim) < 2.0 {
                break;
            }
            self.glide(at, aim).await?;
            at = aim;
            self.ask_about::<bool>(destination.key(), "comesToRest", Vec::new()).await?;
        }
        Ok(at)
    }

    /// Remembers how the page is scrolled, since the point of the press means the same place only then.
    async fn note_scroll(&self, destination: &Element) -> Result<()> {
        let before =
            self.memory.lock().drag.as_mut().and_then(|held| held.scrolled.replace(destination.key().document));
        if before.is_none() {
            self.ask_about::<()>(destination.key(), "noteScroll", Vec::new()).await?;
        }
        Ok(())
    }

    /// `None` while it is out of view.
    async fn drop_point(&self, destination: &Element, place: Place) -> Result<Option<Point>> {
        let place = match place {
            Place::On => "on",
            Place::Before => "before",
            Place::After => "after",
        };
        let point: Option<Point> =
            self.ask_about(destination.key(), "dropPoint", vec![Argument::value(place)]).await?.ok_or_else(vanished)?;
        let view = self.view(&destination.look).await?;
        let on_screen = self.on_screen(destination, point.into_iter().collect()).await?;
        Ok(on_screen
            .into_iter()
            .find(|point| (view.x..view.right()).contains(&point.x) && (view.y..view.bottom()).contains(&point.y)))
    }
}
