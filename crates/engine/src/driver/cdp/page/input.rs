//! Sends trusted mouse and keyboard input. All events are sent before any reply is awaited, which is much faster than a
//! round trip for each.

use futures::future::try_join_all;
use tabwire_cdp_wire::{
    client::{CallError, Pending, SessionId},
    protocol::{
        Empty,
        input::{
            DispatchDragEvent, DispatchDragEventKind as DragKind, DispatchKeyEvent, DispatchKeyEventKind as KeyKind,
            DispatchMouseEvent, DispatchMouseEventKind as MouseKind, InsertText, MouseButton, SetInterceptDrags,
        },
        page::VisualViewport,
    },
};

use crate::{
    driver::{
        cdp::{
            client::Cdp,
            failures::{failure, unless_gone},
        },
        traits::Driver,
    },
    input::{Input, Modifiers, Platform, Point, Stroke},
    types::{Button, Result, TabId},
};

fn mouse(
    kind: MouseKind,
    at: Point,
    modifiers: Modifiers,
    button: Option<Button>,
    is_down: bool,
) -> DispatchMouseEvent {
    let (button, mask) = match button {
        None => (MouseButton::None, 0),
        Some(Button::Left) => (MouseButton::Left, 1),
        Some(Button::Right) => (MouseButton::Right, 2),
        Some(Button::Middle) => (MouseButton::Middle, 4),
    };
    let (buttons, force) = if is_down { (mask, 0.5) } else { (0, 0.0) };
    DispatchMouseEvent::new(kind, at.x, at.y).modifiers(modifiers.bits()).button(button).buttons(buttons).force(force)
}

fn key(kind: KeyKind, stroke: &Stroke) -> DispatchKeyEvent {
    DispatchKeyEvent::new(kind)
        .modifiers(stroke.modifiers.bits())
        .key(&stroke.key)
        .code(&stroke.code)
        .windows_virtual_key_code(stroke.key_code.into())
        .location(stroke.location.into())
        .is_keypad(stroke.location == 3)
}

fn key_down(stroke: &Stroke, platform: Platform) -> DispatchKeyEvent {
    let mut event = match &stroke.text {
        Some(text) => key(KeyKind::KeyDown, stroke).text(text).unmodified_text(text),
        None => key(KeyKind::RawKeyDown, stroke),
    };
    event.commands = stroke.command(platform).map(|command| vec![command.to_owned()]);
    event
}

/// Converts an event from layout viewport coordinates to those of an emulated device's screen. The browser measures
/// points from the corner of the visual viewport, and wheel deltas in its scaled pixels.
fn on_screen(event: &Input, view: &VisualViewport) -> Input {
    let mut event = event.clone();
    if let Input::Move { to: at, .. } | Input::Press { at, .. } | Input::Release { at, .. } | Input::Wheel { at, .. } =
        &mut event
    {
        *at = Point { x: at.x - view.offset_x, y: at.y - view.offset_y };
    }
    if let Input::Wheel { by, .. } = &mut event {
        *by = Point { x: by.x * view.scale, y: by.y * view.scale };
    }
    event
}

impl Cdp {
    pub(crate) async fn send_input(&self, tab: TabId, events: &[Input]) -> Result<()> {
        let session = self.session(tab)?;
        self.shared.routes.lock().may_have_signed_in = true;
        if events.iter().any(|event| matches!(event, Input::Press { .. } | Input::KeyDown(_))) {
            self.note_front_tabs();
        }
        let is_key = |event: &Input| matches!(event, Input::KeyDown(_) | Input::KeyUp(_) | Input::Text(_));
        let view = if events.iter().all(is_key) { None } else { self.device_view(tab).await? };
        let moved = view.map(|view| events.iter().map(|event| on_screen(event, &view)).collect::<Vec<_>>());
        let mut pending = Vec::new();
        for event in moved.as_deref().unwrap_or(events) {
            pending.extend(
                self.continue_drag(tab, &session, event).unwrap_or_else(|| vec![self.send_event(&session, event)]),
            );
        }
        match try_join_all(pending).await {
            // The input may have closed its own tab.
            Ok(_) | Err(CallError::Detached) => Ok(()),
            Err(error) => Err(failure::<DispatchMouseEvent>(error)),
        }
    }

    fn send_event(&self, session: &SessionId, event: &Input) -> Pending<Empty> {
        let session = Some(session);
        let event = match *event {
            Input::Move { to, held, modifiers } => mouse(MouseKind::MouseMoved, to, modifiers, held, held.is_some()),
            Input::Press { at, button, count, modifiers } => {
                mouse(MouseKind::MousePressed, at, modifiers, Some(button), true).click_count(count.into())
            }
            Input::Release { at, button, count, modifiers } => {
                let release = mouse(MouseKind::MouseReleased, at, modifiers, Some(button), false);
                // Chromium fires a click even if the click count is 0. Such a release is therefore marked with a
                // `twist`, and `hit_target.js` swallows the click that follows it.
                if count == 0 { release.twist(1) } else { release.click_count(count.into()) }
            }
            Input::Wheel { at, by } => {
                mouse(MouseKind::MouseWheel, at, Modifiers::NONE, None, false).delta_x(by.x).delta_y(by.y)
            }
            Input::KeyDown(ref stroke) => {
                let platform = self.state().lock().platform();
                return self.connection.send(session, &key_down(stroke, platform));
            }
            Input::KeyUp(ref stroke) => return self.connection.send(session, &key(KeyKind::KeyUp, stroke)),
            Input::Text(ref text) => return self.connection.send(session, &InsertText::new(text)),
        };
        self.connection.send(session, &event)
    }

    /// During an HTML5 drag the page gets drag events in place of mouse events.
    fn continue_drag(&self, tab: TabId, session: &SessionId, event: &Input) -> Option<Vec<Pending<Empty>>> {
        let mut routes = self.shared.routes.lock();
        let route = routes.tabs.get_mut(&tab)?;
        let drag = route.drag.as_mut()?;
        let (at, kind) = match *event {
            Input::Move { to, .. } => (to, DragKind::DragOver),
            Input::Release { at, .. } => (at, DragKind::Drop),
            _ => return None,
        };
        let enter = (!std::mem::replace(&mut drag.entered, true)).then_some(DragKind::DragEnter);
        let send =
            |kind| self.connection.send(Some(session), &DispatchDragEvent::new(kind, at.x, at.y, drag.data.clone()));
        let pending = enter.into_iter().chain([kind]).map(send).collect();
        if matches!(event, Input::Release { .. }) {
            route.drag = None;
        }
        Some(pending)
    }

    /// Ends an HTML5 drag with a drop that allows no operation, so that the page gets `dragend` and no `drop`.
    pub(crate) async fn abandon_html_drag(&self, tab: TabId) -> Result<()> {
        let drag = self.shared.routes.lock().tabs.get_mut(&tab).and_then(|route| route.drag.take());
        let Some(mut drag) = drag else { return Ok(()) };
        drag.data.drag_operations_mask = 0;
        let session = self.session(tab)?;
        let send =
            |kind| self.connection.send(Some(&session), &DispatchDragEvent::new(kind, -1.0, -1.0, drag.data.clone()));
        let kinds = (!drag.entered).then_some(DragKind::DragEnter).into_iter().chain([DragKind::Drop]);
        unless_gone::<DispatchDragEvent>(try_join_all(kinds.map(send)).await.map(|_| Empty::default())).map(drop)
    }

    pub(crate) fn intercept_drags(&self, tab: TabId, on: bool) {
        self.state().tab(tab, |tab| tab.dragging = false);
        self.tell_tab(tab, &SetInterceptDrags::new(on));
    }
}
