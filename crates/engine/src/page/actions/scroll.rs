//! `scroll`: moves one pane with the wheel, and no pane around it.

use serde::Deserialize;
use tabwire_snapshot::{DocumentId, NodeKey, Role};

use crate::{
    driver::script::{Argument, Handle},
    input::{Input, Point},
    page::{capture::Element, interact::Need, run::Page, tab::vanished},
    types::{Offset, Outcome, Result, Scroll, Scrolled, Spot},
};

/// The fraction of the pane's height that a scroll without deltas moves, so that some of the old view stays visible.
const SCREEN_SHARE: f64 = 0.85;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PaneState {
    offset: Offset,
    at_bottom: bool,
    room_right: f64,
    height: f64,
}

/// A scroll container in a document. `element` is `None` if the document has nothing that scrolls natively.
struct Pane {
    document: DocumentId,
    element: Option<Element>,
}

impl Pane {
    fn key(&self) -> Option<NodeKey> {
        self.element.as_ref().map(Element::key)
    }
}

pub(crate) async fn scroll(page: Page<'_>, scroll: &Scroll) -> Result<Outcome> {
    let page = &page;
    page.act(async {
        let has_deltas = scroll.delta_x.is_some() || scroll.delta_y.is_some();
        let sideways = scroll.delta_x.unwrap_or_default().abs() > scroll.delta_y.unwrap_or_default().abs();
        let (anchor, point) = match &scroll.at {
            Some(Spot::Element(locator)) => {
                let element = page.finder.locate(locator, &mut page.finder.retry()).await?;
                page.input.check_droppable(&element).await?;
                page.finder.mention(locator, &element);
                (Some(element), None)
            }
            Some(Spot::Point(x, y)) => {
                page.input.element_at(*x, *y).await.map(|(point, element)| (element, Some(point)))?
            }
            None => (None, None),
        };
        let into_view = anchor.as_ref().filter(|_| !has_deltas && point.is_none());
        let pane = match into_view {
            Some(element) => {
                pane(page, element.capture.tree.parent(element.id).map(|id| element.other(id)), sideways, false).await?
            }
            None => pane(page, anchor.clone(), sideways, point.is_none()).await?,
        };
        let before = pane_state(page, &pane).await?;
        page.waiter.arm(pane.element.as_ref().or(anchor.as_ref())).await?;
        // `arm` marked the element as touched, which lets its row change without its refs going stale. A scroll can
        // recycle a row for another record, so that mark is removed.
        page.captures.cache().touched.clear();
        match into_view {
            Some(element) => {
                page.waiter.commit_to_input();
                page.input.reveal(element, "center").await?;
            }
            None => {
                let down = if has_deltas {
                    scroll.delta_y.unwrap_or_default()
                } else {
                    (before.height * SCREEN_SHARE).round()
                };
                let by = Point { x: scroll.delta_x.unwrap_or_default(), y: down };
                turn_wheel(page, &pane, anchor.as_ref(), point, by, &before).await?;
            }
        }
        page.waiter.settle().await?;
        let after = pane_state(page, &pane).await?;
        page.waiter.expect_reaction(after.offset == before.offset && into_view.is_none());
        page.tab.outcome().scroll =
            Some(Scrolled { before: before.offset, after: after.offset, at_bottom: after.at_bottom });
        Ok(())
    })
    .await
}

/// Finds the pane to scroll for `anchor`. Without an anchor it tries the open modal, then the page, then the largest
/// frame.
async fn pane(page: &Page<'_>, anchor: Option<Element>, sideways: bool, look_inside: bool) -> Result<Pane> {
    let capture = page.captures.current().await?;
    let tree = &capture.tree;
    let area = |id: &_| tree.node(*id).bounds().map_or(0, |bounds| bounds.area() as u64);
    let frame =
        tree.ids().filter(|id| tree.node(*id).role() == Role::Iframe && tree.node(*id).is_visible()).max_by_key(area);
    let starts = match anchor.and_then(|anchor| tree.find(anchor.key())) {
        Some(id) => vec![id],
        None => tree.modal().into_iter().chain([tree.root()]).chain(frame).collect(),
    };
    let mut document = capture.document();
    for start in starts.into_iter().map(|id| capture.content_of(id).unwrap_or(id)) {
        let key = capture.key(start);
        let from = Argument::node_or_null(tree.node(start).is_element().then_some(key));
        let found = page.tab.call_script::<Option<Handle>>(
            key.document,
            "paneFor",
            vec![from, Argument::value(sideways), Argument::value(look_inside)],
        );
        document = key.document;
        if let Some(id) = found.await?.flatten().and_then(|pane| tree.find(pane.key(document))) {
            return Ok(Pane { document, element: Some(Element { capture: capture.clone(), id }) });
        }
    }
    Ok(Pane { document, element: None })
}

async fn pane_state(page: &Page<'_>, pane: &Pane) -> Result<PaneState> {
    page.tab
        .call_script(pane.document, "paneState", vec![Argument::node_or_null(pane.key())])
        .await?
        .ok_or_else(vanished)
}

async fn turn_wheel(
    page: &Page<'_>,
    pane: &Pane,
    anchor: Option<&Element>,
    point: Option<Point>,
    by: Point,
    before: &PaneState,
) -> Result<()> {
    let at = match (&pane.element, point, anchor) {
        (Some(element), None, _) => {
            let has_room = (by.y > 0.0 && !before.at_bottom)
                || (by.x > 0.0 && before.room_right >= 1.0)
                || (by.y < 0.0 && before.offset.y != 0)
                || (by.x < 0.0 && before.offset.x != 0);
            // The pane is scrolled by script when the wheel is unsafe. At its end a pane passes the wheel on to its
            // parent, and a pane in a frame may be out of view or covered.
            let is_free = has_room && element.capture.frames_around(element.id).is_empty();
            let arguments = vec![Argument::value(by.x.abs() > by.y.abs())];
            if is_free { page.tab.call_on(element.key(), "wheelPoint", arguments).await?.flatten() } else { None }
        }
        (_, Some(point), _) => Some(point),
        // Nothing scrolls natively, so the wheel goes to the element itself. It may be a map or a list that moves its
        // own content.
        (None, None, Some(anchor)) => {
            Some(page.input.reach(&page.finder.locator_for(anchor), Need::Hover, &mut page.finder.retry()).await?.point)
        }
        (None, None, None) => {
            let view = page.captures.visible_area(&*page.captures.current().await?).await?;
            Some(Point { x: view.x + view.width / 2.0, y: view.y + view.height / 2.0 })
        }
    };
    match (at, pane.key()) {
        (Some(at), _) => page.input.send(&[Input::move_to(at), Input::Wheel { at, by }]).await?,
        (None, key) => {
            page.waiter.commit_to_input();
            let arguments = vec![Argument::node_or_null(key), Argument::value(by.x), Argument::value(by.y)];
            page.tab.call_script::<()>(pane.document, "scrollPane", arguments).await?;
        }
    }
    let arguments = vec![Argument::node_or_null(pane.key()), Argument::value(before.offset)];
    page.tab.call_script::<()>(pane.document, "paneAtRest", arguments).await.map(drop)
}
