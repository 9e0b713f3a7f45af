//! `drag`: presses, moves in steps and releases, which serves both pointer drags and HTML5 drags.

use std::time::Duration;

use serde::Deserialize;

use crate::{
    driver::script::Argument,
    input::{Input, Modifiers, Point},
    page::{
        capture::Element,
        interact::{HeldDrag, Then},
        run::Page,
        tab::vanished,
    },
    types::{Button, Code, DragTo, Error, Outcome, Place, Result, Spot},
};

/// Libraries start a drag only after a few pixels, and look for its target only on later moves.
const START_DISTANCE: f64 = 12.0;
const STEPS: u8 = 6;
/// How many times the drop point is measured again, because a sortable list moves its rows as the pointer passes.
const CORRECTIONS: usize = 3;
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(2);
/// How long releasing the button may take after the call has ended. If the page is slower, the next call releases it.
const LET_GO_TIMEOUT: Duration = Duration::from_millis(500);

/// Where the button went down.
struct Grip {
    element: Element,
    point: Point,
}

fn between(from: Point, to: Point, share: f64) -> Point {
    Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}

fn distance(from: Point, to: Point) -> f64 {
    (to.x - from.x).hypot(to.y - from.y)
}

pub(crate) async fn drag(page: Page<'_>, source: &Spot, to: &DragTo) -> Result<Outcome> {
    let page = &page;
    let outcome = page
        .act(async {
            let dragged = drag_until_placed(page, source, to).await;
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

/// Where a dragged element stands in the list of its destination.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Placement {
    is_placed: bool,
    /// Where the pointer should go if it is not placed.
    next: Point,
    /// The list only shifts its items aside until the drop.
    by_shifting: bool,
    rank: usize,
    /// The list's order in the DOM is its order on the screen.
    is_in_flow: bool,
}

async fn placement(
    page: &Page<'_>,
    source: &Element,
    destination: &Element,
    place: Place,
) -> Result<Option<Placement>> {
    if place == Place::On || source.key().document != destination.key().document {
        return Ok(None);
    }
    let arguments =
        vec![Argument::Node(source.key()), Argument::Node(destination.key()), Argument::value(name_of(place))];
    let found: Option<Placement> =
        page.tab.call_unless_leaving(source.key().document, "placement", arguments).await?.flatten();
    Ok(found.filter(|it| it.is_in_flow))
}

fn name_of(place: Place) -> &'static str {
    match place {
        Place::On => "on",
        Place::Before => "before",
        Place::After => "after",
    }
}

/// A list decides by itself where a dropped item goes, so the item is moved once more if it went somewhere else.
async fn drag_until_placed(page: &Page<'_>, source: &Spot, to: &DragTo) -> Result<()> {
    let mut from = source.clone();
    for is_last in [false, true] {
        let Some(Dropped { source, destination, place, rank_before }) = press_and_carry(page, &from, to).await? else {
            break;
        };
        page.input.let_go().await?;
        page.waiter.settle().await?;
        // A list that has not moved the item at all may not be one that sorts.
        let is_misplaced =
            |now: &Placement| !now.is_placed && !now.by_shifting && (is_last || Some(now.rank) != rank_before);
        if !placement(page, &source, &destination, place).await?.is_some_and(|now| is_misplaced(&now)) {
            break;
        }
        let now = page.captures.current().await?;
        let Some(id) = now.tree.find(source.key()) else { break };
        if is_last {
            let line = page.captures.line_for(&now, id);
            return Err(Error::new(
                Code::ChangeRefused,
                format!("{line} moved, but not to the place that was asked for"),
            ));
        }
        from = Spot::Element(page.finder.locator_for(&Element { capture: now, id }));
    }
    Ok(())
}

struct Dropped {
    source: Element,
    destination: Element,
    place: Place,
    rank_before: Option<usize>,
}

async fn press_and_carry(page: &Page<'_>, source: &Spot, to: &DragTo) -> Result<Option<Dropped>> {
    page.waiter.expect_reaction(true);
    let destination = match to {
        DragTo::Element(locator, place) => {
            let element = page.finder.locate(locator, &mut page.finder.retry()).await?;
            page.input.check_droppable(&element).await?;
            Some((element, *place))
        }
        DragTo::Delta(..) => None,
        DragTo::Point(x, y) => page.input.element_at(*x, *y).await.map(|_| None)?,
    };
    page.tab.driver.carry_drags(page.tab.id, true);
    let (button, modifiers) = (Button::Left, Modifiers::NONE);
    let document = page.tab.state(|tab| tab.main.document)?;
    let press = |at| {
        *page.input.held_drag() = Some(HeldDrag { document, source: document, grip: Some(at), scrolled: None });
        vec![Input::move_to(at), Input::Press { at, button, count: 1, modifiers }]
    };
    let grip = match source {
        Spot::Element(locator) => {
            let (target, _) = page.input.press_on(locator, press, Then::Continue).await?;
            Grip { element: target.element, point: target.point }
        }
        Spot::Point(x, y) => {
            let element = page.input.element_at(*x, *y).await?.1.ok_or_else(vanished)?;
            let point = page.input.aim_at_point(*x, *y).await?;
            page.input.send(&press(point)).await?;
            Grip { element, point }
        }
    };
    page.input.set_more_follows(true);
    page.report.follow(grip.element.key());
    page.input.held_drag().iter_mut().for_each(|held| held.source = grip.element.key().document);

    let before = match &destination {
        Some((element, place)) => placement(page, &grip.element, element, *place).await?,
        None => None,
    };
    let end = match (&destination, to) {
        (Some((element, place)), _) => carry_to(page, &grip.element, grip.point, element, *place).await?,
        (None, DragTo::Delta(x, y)) => {
            let end = Point { x: grip.point.x + x, y: grip.point.y + y };
            let started = start_drag(page, &grip.element, grip.point, end).await?;
            glide(page, started, end).await.map(|()| end)?
        }
        (None, DragTo::Point(x, y)) => {
            let view = page.captures.visible_area(&grip.element.capture).await?;
            let end = Point { x: view.x + x, y: view.y + y };
            let started = start_drag(page, &grip.element, grip.point, end).await?;
            glide(page, started, end).await.map(|()| end)?
        }
        (None, DragTo::Element(..)) => grip.point,
    };
    page.input.set_more_follows(false);
    *page.input.held_drag() = None;
    page.input.send(&[Input::Release { at: end, button, count: 1, modifiers }]).await?;
    let rank_before = before.map(|it| it.rank);
    Ok(destination.map(|(destination, place)| Dropped { source: grip.element, destination, place, rank_before }))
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
        if round > 0 {
            match placement(page, source, destination, place).await? {
                Some(Placement { is_placed: true, .. }) => break,
                Some(Placement { next, by_shifting: true, .. }) => {
                    let slot = page.captures.on_screen(source, vec![next]).await?.pop().unwrap_or(at);
                    glide(page, std::mem::replace(&mut at, slot), slot).await?;
                    page.tab.call_on::<bool>(destination.key(), "comesToRest", Vec::new()).await?;
                    continue;
                }
                // A list that moves its items during the drag swaps two of them as the pointer crosses between them.
                Some(Placement { next, .. }) if distance(at, aim) < 2.0 => {
                    let own = page.captures.on_screen(source, vec![next]).await?.pop().unwrap_or(at);
                    glide(page, at, own).await?;
                    at = own;
                }
                _ if distance(at, aim) < 2.0 => break,
                _ => {}
            }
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
    let point: Option<Point> = page
        .tab
        .call_on(destination.key(), "dropPoint", vec![Argument::value(name_of(place))])
        .await?
        .ok_or_else(vanished)?;
    let view = page.captures.visible_area(&destination.capture).await?;
    let on_screen = page.captures.on_screen(destination, point.into_iter().collect()).await?;
    Ok(on_screen
        .into_iter()
        .find(|point| (view.x..view.right()).contains(&point.x) && (view.y..view.bottom()).contains(&point.y)))
}
