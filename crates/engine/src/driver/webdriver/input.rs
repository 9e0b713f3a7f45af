//! Sends trusted input as WebDriver actions. Actions cannot insert text or carry an HTML5 drag, so the page-side script
//! simulates those.

use std::time::Duration;

use fantoccini::actions::{
    ActionSequence, Actions, InputSource, KeyAction, KeyActions, MouseActions, PointerAction, WheelAction, WheelActions,
};

use super::{Shared, keys::value_of, queue::Fault, routes::Site};
use crate::{
    driver::script::{Argument, Handle},
    input::{Input, Point},
    types::{Button, Code, Error, Result, TabId},
};

const MAX_FOCUS_DEPTH: usize = 32;

fn number_of(button: Button) -> u64 {
    match button {
        Button::Left => 0,
        Button::Middle => 1,
        Button::Right => 2,
    }
}

fn is_key(event: &Input) -> bool {
    matches!(event, Input::KeyDown(_) | Input::KeyUp(_))
}

fn is_mouse(event: &Input) -> bool {
    matches!(event, Input::Move { .. } | Input::Press { .. } | Input::Release { .. })
}

impl Shared {
    pub(super) async fn input(&self, tab: TabId, events: &[Input]) -> Result<()> {
        let site = self.top_for_action(tab)?;
        // All keys are validated first, so that an unsupported key cannot fail half way and leave its modifiers
        // pressed.
        for event in events {
            if let Input::KeyDown(stroke) = event {
                value_of(stroke)?;
            }
        }
        if events.iter().any(|event| matches!(event, Input::Press { .. })) || self.is_interrupted() {
            // This releases any stuck keys. It also keeps the server from counting two quick clicks as a double click.
            let _ = self.queue.at(&site.place, |client| async move { client.release_actions().await }).await;
        }
        let mut unsent = Unsent(self, true);
        for run in events.chunk_by(|a, b| (is_key(a) && is_key(b)) || (is_mouse(a) && is_mouse(b))) {
            match run {
                [Input::Text(text)] => self.insert_text(site.clone(), text).await?,
                run if self.continue_drag(tab, run).await? => {}
                run => {
                    if !self.perform(&site, self.sequence(tab, run)?).await? {
                        return Ok(());
                    }
                }
            }
        }
        unsent.1 = false;
        Ok(())
    }

    /// Whether the last input stopped half way, so that a key may still be down.
    fn is_interrupted(&self) -> bool {
        self.has_unsent_input.swap(false, std::sync::atomic::Ordering::Relaxed)
    }

    /// The actions of events that are all of one device.
    fn sequence(&self, tab: TabId, run: &[Input]) -> Result<ActionSequence> {
        let (mut keys, mut mouse) = (KeyActions::new("keys".to_owned()), MouseActions::new("mouse".to_owned()));
        let duration = Some(Duration::ZERO);
        for event in run {
            match *event {
                Input::KeyDown(ref stroke) => keys = keys.then(KeyAction::Down { value: value_of(stroke)? }),
                Input::KeyUp(ref stroke) => keys = keys.then(KeyAction::Up { value: value_of(stroke)? }),
                Input::Move { to, .. } => {
                    self.route(tab, |route| route.pointer = to);
                    // A drag may be asked to go past the edge, where WebDriver refuses to follow.
                    let (width, height) = self.config.viewport;
                    let within = |at: f64, side: u32| at.min(f64::from(side) - 1.0).max(0.0);
                    mouse =
                        mouse.then(PointerAction::MoveTo { duration, x: within(to.x, width), y: within(to.y, height) });
                }
                Input::Press { button, .. } => mouse = mouse.then(PointerAction::Down { button: number_of(button) }),
                Input::Release { button, .. } => mouse = mouse.then(PointerAction::Up { button: number_of(button) }),
                Input::Wheel { at, by } => {
                    let (x, y, delta_x, delta_y) = (at.x as i64, at.y as i64, by.x.round() as i64, by.y.round() as i64);
                    let turn = WheelAction::Scroll { duration, x, y, delta_x, delta_y };
                    return Ok(WheelActions::new("wheel".to_owned()).then(turn).into());
                }
                Input::Text(_) => {}
            }
        }
        Ok(if run.iter().any(is_key) { keys.into() } else { mouse.into() })
    }

    /// False if a dialog opened or the tab closed, either of which the input itself may have caused.
    async fn perform(&self, site: &Site, sequence: ActionSequence) -> Result<bool> {
        let actions = Actions::default().and(sequence);
        match self.queue.at(&site.place, |client| async move { client.perform_actions(actions).await }).await {
            Ok(()) => return Ok(true),
            Err(Fault::Dialog) => self.handle_dialog(site.tab).await,
            Err(Fault::Gone) => self.list_windows().await?,
            Err(fault) => return Err(self.failure(fault)),
        }
        Ok(false)
    }

    async fn insert_text(&self, mut site: Site, text: &str) -> Result<()> {
        for _ in 0..MAX_FOCUS_DEPTH {
            let frame = match self.ask::<Option<Handle>>(&site, "insertText", vec![Argument::value(text)]).await? {
                Some(Some(frame)) => frame.key(site.document),
                Some(None) => return Ok(()),
                None => break,
            };
            let Some(inner) = self.enter(&site, frame).await? else { break };
            site = inner;
        }
        Err(Error::new(Code::FrameUnavailable, "the document that has the focus went away as the text was sent"))
    }

    /// During an HTML5 drag the page gets drag events in place of mouse events. True if that was all to send.
    async fn continue_drag(&self, tab: TabId, run: &[Input]) -> Result<bool> {
        let Some((document, from)) = self.route(tab, |route| route.drag).flatten() else { return Ok(false) };
        let Some(site) = self.site(tab, document) else { return Ok(false) };
        for event in run {
            match event {
                Input::Move { to, .. } => {
                    let by = Argument::value(Point { x: to.x - from.x, y: to.y - from.y });
                    let is_inside = self.ask(&site, "dragBy", vec![by]).await?.unwrap_or(false);
                    self.route(tab, |route| route.is_drag_outside = !is_inside);
                }
                Input::Release { .. } => {
                    let is_outside = self.route(tab, |route| route.is_drag_outside).unwrap_or_default();
                    self.route(tab, |route| (route.drag, route.carries_drags) = (None, !is_outside));
                    self.call(&site, "drop", Vec::new()).await?;
                    self.perform(&self.top(tab)?, self.sequence(tab, std::slice::from_ref(event))?).await?;
                    if is_outside {
                        return Err(Error::new(
                            Code::Unsupported,
                            "WebDriver cannot carry an HTML5 drag into another frame",
                        )
                        .hint("use a Chromium back end"));
                    }
                }
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

/// A drop guard that records whether the input stopped before its last event, by an error or by cancellation.
struct Unsent<'a>(&'a Shared, bool);

impl Drop for Unsent<'_> {
    fn drop(&mut self) {
        self.0.has_unsent_input.store(self.1, std::sync::atomic::Ordering::Relaxed);
    }
}
