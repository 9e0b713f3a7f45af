//! The small moves from which every widget is operated. Each waits for the page, and most return its new capture.

use std::{collections::HashSet, sync::Arc, time::Duration};

use tabwire_snapshot::{NodeId, NodeKey, Tree};
use tokio::time::Instant;

use crate::{
    driver::script::Argument,
    input::{Input, Point, keys},
    page::{
        capture::{Element, PageCapture},
        interact::{Caret, Gesture, Then},
        run::Page,
    },
    types::Result,
};

const FADE_TIMEOUT: Duration = Duration::from_millis(1200);
const FADE_POLL_MS: u64 = 50;

pub(super) type Capture = Arc<PageCapture>;

pub(super) fn element(capture: &Capture, id: NodeId) -> Element {
    Element { capture: Arc::clone(capture), id }
}

pub(super) fn element_of(capture: &Capture, key: NodeKey) -> Option<Element> {
    capture.tree.find(key).map(|id| element(capture, id))
}

/// A node and everything in it.
pub(super) fn subtree(tree: &Tree, id: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
    std::iter::once(id).chain(tree.descendants(id))
}

/// What can be seen now, so that what appears later can be told from it.
pub(super) fn visible_nodes(tree: &Tree) -> HashSet<NodeKey> {
    let nodes = tree.ids().map(|id| tree.node(id));
    nodes.filter(|node| node.is_visible() || node.is_operable()).map(|node| node.key()).collect()
}

pub(super) async fn settled(page: &Page<'_>) -> Result<Capture> {
    page.waiter.settle().await?;
    page.captures.current().await
}

/// Waits a moment for what `settle` cannot see, such as a list that fades in or out inside a shadow root.
pub(super) async fn until(page: &Page<'_>, holds: impl Fn(&PageCapture) -> bool) -> Result<Capture> {
    let (deadline, mut capture) = (page.tab.call.within(FADE_TIMEOUT), page.captures.current().await?);
    while !holds(&capture) && Instant::now() < deadline {
        page.tab
            .call_unless_leaving::<bool>(capture.document(), "nextChange", vec![Argument::value(FADE_POLL_MS)])
            .await?;
        capture = page.captures.fresh().await?;
    }
    Ok(capture)
}

pub(super) async fn click(page: &Page<'_>, target: &Element) -> Result<Capture> {
    click_with(page, target, &Gesture::plain()).await
}

pub(super) async fn click_with(page: &Page<'_>, target: &Element, gesture: &Gesture) -> Result<Capture> {
    // A list often closes or redraws on the press, so it does not matter what gets the release.
    page.input.press_on(&page.finder.locator_for(target), |point| gesture.at(point), Then::Settle).await?;
    settled(page).await
}

/// Clicks a control on its field, or on its face where the field is hidden or lies under what the control draws.
pub(super) async fn click_control(page: &Page<'_>, field: &Element, face: NodeId) -> Result<Capture> {
    if face == field.id || !page.input.is_obstructed(field).await? {
        return click(page, field).await;
    }
    click(page, &field.other(face)).await
}

pub(super) async fn hover(page: &Page<'_>, target: &Element) -> Result<Capture> {
    let locator = page.finder.locator_for(target);
    let target = page.input.reach(&locator, crate::page::interact::Need::Hover, &mut page.finder.retry()).await?;
    page.waiter.arm(Some(&target.element)).await?;
    page.input.send(&[Input::move_to(target.point)]).await?;
    settled(page).await
}

pub(super) async fn press(page: &Page<'_>, field: &Element, key: &str) -> Result<Capture> {
    page.input.focus_part(field, Caret::End).await?;
    page.input.send_keys(field, &keys::fixed_chord(key)?, Then::Settle).await?;
    settled(page).await
}

/// Replaces a field's text key by key, since many widgets only listen for keys.
pub(super) async fn retype(page: &Page<'_>, field: &Element, text: &str) -> Result<Capture> {
    page.input.focus_part(field, Caret::All).await?;
    let events = match text {
        // Backspace in an empty field would remove the chip before it.
        "" if super::field::held_by(page, field).await?.is_none_or(|held| held.is_empty()) => Vec::new(),
        "" => keys::fixed_chord("Backspace")?,
        _ => keys::typing(text).flatten().collect(),
    };
    if !events.is_empty() {
        page.input.send_keys(field, &events, Then::Settle).await?;
    }
    settled(page).await
}

/// Presses Enter to commit one widget. The form around it is kept from being sent.
pub(super) async fn enter(page: &Page<'_>, field: &Element) -> Result<Capture> {
    page.tab.call_on::<()>(field.key(), "watchSubmit", vec![Argument::value(true)]).await?;
    let pressed = press(page, field, "Enter").await;
    page.tab.call_unless_leaving::<serde::de::IgnoredAny>(field.key().document, "endSubmitWatch", Vec::new()).await?;
    pressed
}

/// Takes the focus out of a control.
pub(super) async fn leave(page: &Page<'_>, field: &Element) -> Result<Capture> {
    page.waiter.arm(Some(field)).await?;
    page.tab.call_on::<()>(field.key(), "leave", Vec::new()).await?;
    settled(page).await
}

/// Closes a control's pop-up, so that it does not cover what comes next. The gentlest way is tried first, because
/// Escape may also close the dialog that the control is in.
pub(super) async fn close_popup(
    page: &Page<'_>,
    (field, face): (NodeKey, NodeKey),
    is_open: impl Fn(&PageCapture) -> bool,
) -> Result<Capture> {
    #[derive(Clone, Copy)]
    enum Way {
        Leave,
        Toggle,
        ClickBeside,
        Escape,
    }

    let mut capture = settled(page).await?;
    let tree = &capture.tree;
    let is_in_dialog = tree.find(field).is_some_and(|id| {
        tree.ancestors(id).any(|outer| tree.node(outer).role().is_dialog() || tree.modal() == Some(outer))
    });
    let ways = match is_in_dialog {
        true => [Way::Leave, Way::Toggle, Way::ClickBeside, Way::Escape],
        false => [Way::Leave, Way::Toggle, Way::Escape, Way::ClickBeside],
    };
    let mut has_left = false;
    for way in ways {
        let Some(own) = element_of(&capture, field).filter(|_| is_open(&capture)) else { break };
        let (is_input, face) = (own.node().tag() == "input", element_of(&capture, face).unwrap_or(own.clone()));
        capture = match way {
            Way::Leave if is_input && capture.focus == Some(field) => {
                has_left = true;
                leave(page, &own).await?
            }
            Way::Toggle if !is_input && page.input.is_reachable_now(&own).await? => click(page, &own).await?,
            Way::Escape if is_in_dialog && page.input.is_reachable_now(&face).await? && !has_left => break,
            Way::Escape if has_left => press(page, &own, "Escape").await?,
            Way::Escape => {
                page.waiter.arm(Some(&own)).await?;
                page.input.send(&keys::fixed_chord("Escape")?).await?;
                settled(page).await?
            }
            Way::ClickBeside => {
                let spot: Option<Point> = page.tab.call_on(face.key(), "blankSpot", Vec::new()).await?.flatten();
                for spot in page.captures.on_screen(&face, spot.into_iter().collect()).await? {
                    page.waiter.arm(Some(&face)).await?;
                    page.input.send(&Gesture::plain().at(spot)).await?;
                }
                settled(page).await?
            }
            Way::Leave | Way::Toggle => continue,
        };
    }
    Ok(capture)
}
