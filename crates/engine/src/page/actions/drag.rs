//! `drag`: presses, moves in steps and releases, which serves both pointer drags and HTML5 drags.

use std::time::Duration;

use crate::{
    driver::script::Argument,
    input::{Input, Modifiers, Point},
    page::{
        capture::Element,
        interact::{HeldDrag, Then},
        run::Page,
        tab::vanished,
    },
    types::{Button, Code, DragTo, Error, Locator, Outcome, Place, Result},
};

/// Libraries start a drag only after a few pixels, and look for its target only on later moves.
const START_DISTANCE: f64 = 12.0;
const STEPS: u8 = 6;
/// How many times the drop point is measured again, because a sortable list moves its rows as the pointer passes.
const CORRECTIONS: usize = 2;
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(2);
/// How long releasing the button may take after the call has ended. If the page is slower, the next call releases it.
const LET_GO_TIMEOUT: Duration = Duration::from_millis(500);

fn between(from: Point, to: Point, share: f64) -> Point {
    Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}

fn distance(from: Point, to: Point) -> f64 {
    (to.x - from.x).hypot(to.y - from.y)
}

pub(crate) async fn drag(page: Page<'_>, source: &Locator, to: &DragTo) -> Result<Outcome> {
    let page = &page;
    let outcome = page
        .act(async {
            let dragged = press_and_carry(page, source, to).await;
            page.input.let_go().await?;
            dragged
        })
        .await;
    // A timeout, a cancel or a dialog ends the call wherever it is, perhaps with the button down.
    let _ = tokio::time::timeout(LET_GO_TIMEOUT, page.input.let_go()).await;
    if page.input.held_drag().is_none() {
        page.tab.driver.carry_drags(page.tab.id, false);
    }
    outcome
}

async fn press_and_carry(page: &Page<'_>, source: &Locator, to: &DragTo) -> Result<()> {
    page.waiter.expect_reaction(true);
    let destination = match to {
        DragTo::Element(locator, place) => {
            let element = page.finder.locate(locator, &mut page.finder.retry()).await?;
            page.input.check_droppable(&element).await?;
            Some((element, *place))
        }
        DragTo::Delta(..) => None,
    };
    page.tab.driver.carry_drags(page.tab.id, true);
    let (button, modifiers) = (Button::Left, Modifiers::NONE);
    let document = page.tab.state(|tab| tab.main.document)?;
    let press = |at| {
        *page.input.held_drag() = Some(HeldDrag { document, source: document, grip: Some(at), scrolled: None });
        vec![Input::move_to(at), Input::Press { at, button, count: 1, modifiers }]
    };
    let (grip, _) = page.input.press_on(source, press, Then::Continue).await?;
    page.input.set_more_follows(true);
    page.report.follow(grip.element.key());
    page.input.held_drag().iter_mut().for_each(|held| held.source = grip.element.key().document);

    let end = match (&destination, to) {
        (Some((element, place)), _) => carry_to(page, &grip.element, grip.point, element, *place).await?,
        (None, DragTo::Delta(x, y)) => {
            let end = Point { x: grip.point.x + x, y: grip.point.y + y };
            let started = start_drag(page, &grip.element, grip.point, end).await?;
            glide(page, started, end).await.map(|()| end)?
        }
        (None, _) => grip.point,
    };
    page.input.set_more_follows(false);
    *page.input.held_drag() = None;
    page.input.send(&[Input::Release { at: end, button, count: 1, modifiers }]).await
}

async fn hold_and_move(page: &Page<'_>, to: Point) -> Result<()> {
    page.input.send(&[Input::Move { to, held: Some(Button::Left), modifiers: Modifiers::NONE }]).await
}

async fn start_drag(page: &Page<'_>, source: &Element, from: Point, towards: Point) -> Result<Point> {
    let share = (START_DISTANCE / distance(from, towards)).min(1.0);
    let at = between(from, towards, share);
    for point in [between(from, at, 0.5), at] {
        hold_and_move(page, point).await?;
        if page.tab.call_script(source.key().document, "isDragging", Vec::new()).await?.unwrap_or(false) {
            page.tab.holds_by(page.tab.call.within(HANDOVER_TIMEOUT), |tab| tab.dragging).await;
            break;
        }
    }
    Ok(at)
}

async fn glide(page: &Page<'_>, from: Point, to: Point) -> Result<()> {
    for step in 1..=STEPS {
        hold_and_move(page, between(from, to, f64::from(step) / f64::from(STEPS))).await?;
    }
    // The last move is repeated, because a drop zone accepts a drop only in response to a move inside it.
    hold_and_move(page, to).await
}

async fn carry_to(
    page: &Page<'_>,
    source: &Element,
    grip: Point,
    destination: &Element,
    place: Place,
) -> Result<Point> {
    let below = Point { y: grip.y + START_DISTANCE, ..grip };
    let first_aim = drop_point(page, destination, place).await?;
    let mut at = start_drag(page, source, grip, first_aim.unwrap_or(below)).await?;
    for round in 0..=if place == Place::On { 0 } else { CORRECTIONS } {
        let mut aim = drop_point(page, destination, place).await?;
        if aim.is_none() {
            note_scroll(page, destination).await?;
            page.input.reveal(destination, "center").await?;
            aim = drop_point(page, destination, place).await?;
        }
        let aim =
            aim.ok_or_else(|| Error::new(Code::ElementNotVisible, "the place to drop cannot be scrolled into view"))?;
        if round > 0 && distance(at, aim) < 2.0 {
            break;
        }
        glide(page, at, aim).await?;
        at = aim;
        page.tab.call_on::<bool>(destination.key(), "comesToRest", Vec::new()).await?;
    }
    Ok(at)
}

/// Saves the scroll offsets before the drag scrolls. An abandoned drag restores them, so that it can release the button
/// where it was pressed.
async fn note_scroll(page: &Page<'_>, destination: &Element) -> Result<()> {
    let before = page.input.held_drag().as_mut().and_then(|held| held.scrolled.replace(destination.key().document));
    if before.is_none() {
        page.tab.call_on::<()>(destination.key(), "noteScroll", Vec::new()).await?;
    }
    Ok(())
}

/// The point at which to drop, in the tab's viewport. It is `None` while the point is out of view.
async fn drop_point(page: &Page<'_>, destination: &Element, place: Place) -> Result<Option<Point>> {
    let place = match place {
        Place::On => "on",
        Place::Before => "before",
        Place::After => "after",
    };
    let point: Option<Point> =
        page.tab.call_on(destination.key(), "dropPoint", vec![Argument::value(place)]).await?.ok_or_else(vanished)?;
    let view = page.captures.visible_area(&destination.capture).await?;
    let on_screen = page.captures.on_screen(destination, point.into_iter().collect()).await?;
    Ok(on_screen
        .into_iter()
        .find(|point| (view.x..view.right()).contains(&point.x) && (view.y..view.bottom()).contains(&point.y)))
}
