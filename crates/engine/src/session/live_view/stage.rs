//! The browser as the view shows it, and what the person's gestures do to it.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use serde::Serialize;
use tokio::{
    sync::watch,
    time::{Instant, timeout},
};

use super::{Control, gesture::Gesture};
use crate::{
    driver::{state::Tab, traits::Shot},
    input::Input,
    session::browser::{Browser, Lifecycle},
    types::{Dialog, ImageFormat, TabId},
};

/// How long a page has to draw itself or to take an input. A stuck one must not freeze the view's own controls.
const PAGE_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct Stage {
    lifecycle: Arc<Mutex<Lifecycle>>,
    pub(super) control: Arc<watch::Sender<Control>>,
    visit: Mutex<Visit>,
}

/// What the person has done since they took over.
#[derive(Default)]
struct Visit {
    clicks: usize,
    has_typed: bool,
    /// How many of the tab's answered dialogs came before the person's latest click or key.
    earlier_dialogs: usize,
    /// The tabs that the view has shown or could have. A later one is a pop-up that the person has just opened.
    newest_tab: Option<TabId>,
}

#[derive(Default, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Scene {
    is_taken: bool,
    tabs: Vec<ShownTab>,
    actions: Vec<String>,
    dialog: Option<ShownDialog>,
    /// The alerts that the person's latest click or key raised. They have been answered, and the picture never has them.
    alerts: Vec<String>,
    /// A JPEG in base64.
    picture: Option<String>,
}

#[derive(Hash, Serialize)]
#[serde(rename_all = "camelCase")]
struct ShownTab {
    id: String,
    url: String,
    is_shown: bool,
}

#[derive(Hash, Serialize)]
#[serde(rename_all = "camelCase")]
struct ShownDialog {
    message: String,
    /// What the field of a prompt starts with.
    text: Option<String>,
}

impl Scene {
    /// Differs between scenes that look different.
    pub(super) fn version(&self) -> String {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish().to_string()
    }
}

impl Stage {
    pub(super) fn new(lifecycle: Arc<Mutex<Lifecycle>>, control: Arc<watch::Sender<Control>>) -> Self {
        Self { lifecycle, control, visit: Mutex::default() }
    }

    /// The browser and the tab to show: a pop-up that the person opened, the pinned tab, or the agent's.
    fn shown(&self) -> Option<(Arc<Browser>, TabId)> {
        let browser = self.lifecycle.lock().browser.running().filter(|browser| !browser.has_ended()).cloned()?;
        let (is_taken, pinned) = (self.control.borrow().is_taken, self.control.borrow().pinned);
        let newest = browser.driver.state().lock().tabs.iter().next_back().map(|(id, tab)| (*id, tab.opener));
        let known = std::mem::replace(&mut self.visit.lock().newest_tab, newest.map(|(id, _)| id));
        let pop_up = newest.filter(|(id, opener)| is_taken && Some(*id) > known && opener.is_some()).map(|(id, _)| id);
        pop_up.inspect(|pop_up| self.control.send_modify(|control| control.pinned = Some(*pop_up)));
        let agents = browser.latest.lock().as_ref().map(|(tab, _)| *tab);
        let wanted = [pop_up, pinned, agents, browser.selected()].into_iter().flatten();
        wanted.into_iter().find(|tab| browser.check_open(*tab).is_ok()).map(|tab| (browser, tab))
    }

    pub(super) async fn scene(&self, with_picture: bool) -> Scene {
        self.control.send_if_modified(|control| {
            control.last_look = Some(Instant::now());
            false
        });
        let mut scene = {
            let control = self.control.borrow();
            Scene { is_taken: control.is_taken, actions: control.actions.clone().into(), ..Scene::default() }
        };
        let Some((browser, shown)) = self.shown() else { return scene };
        let earlier_dialogs = self.visit.lock().earlier_dialogs;
        {
            let state = browser.driver.state().lock();
            let describe = |(id, tab): (&TabId, &Tab)| ShownTab {
                id: id.to_string(),
                url: tab.url().to_owned(),
                is_shown: *id == shown,
            };
            scene.tabs = state.tabs.iter().map(describe).collect();
            let dialog = state.tabs.get(&shown).and_then(|tab| tab.pending_dialog.clone());
            scene.dialog = dialog.map(|Dialog { kind, message, default_value, .. }| ShownDialog {
                message,
                text: (kind == "prompt").then_some(default_value),
            });
            let answered = state.tabs.get(&shown).filter(|_| scene.is_taken).into_iter().flat_map(|tab| &tab.answered);
            scene.alerts = answered.skip(earlier_dialogs).map(|alert| alert.message.clone()).collect();
        }
        if with_picture && scene.dialog.is_none() {
            browser.driver.screencast().iter().for_each(|screencast| screencast.keep_drawing(shown));
            let shot = Shot { area: None, beyond_viewport: false, format: ImageFormat::Jpeg };
            let picture = timeout(PAGE_TIMEOUT, browser.driver.screenshot(shown, &shot)).await;
            scene.picture = picture.ok().and_then(Result::ok).map(|jpeg| BASE64_STANDARD.encode(jpeg));
        }
        scene
    }

    /// Carries out a gesture. One that the page does not take is dropped, as it would be in a window.
    pub(super) async fn perform(&self, gesture: Gesture) {
        let (shown, is_taken) = (self.shown(), self.control.borrow().is_taken);
        match (gesture, shown) {
            (Gesture::TakeOver, Some((_, tab))) => {
                self.control.send_modify(|control| (control.is_taken, control.pinned) = (true, Some(tab)));
            }
            (Gesture::HandBack, _) => self.hand_back("handed it back"),
            (Gesture::ShowTab { tab }, _) => self.control.send_modify(|control| control.pinned = tab.parse().ok()),
            (Gesture::AnswerDialog { accept, text }, Some((browser, tab))) if is_taken => {
                let _ = timeout(PAGE_TIMEOUT, browser.driver.answer_dialog(tab, accept, Some(&text))).await;
            }
            (Gesture::Device(event), Some((browser, tab))) if is_taken => {
                // A page that shows a dialog takes no input, and the answer would queue behind the attempt.
                if browser.driver.state().tab(tab, |tab| tab.pending_dialog.is_some()) == Some(true) {
                    return;
                }
                let input = event.into_input(browser.driver.state().lock().platform());
                if matches!(input, Input::Press { .. } | Input::KeyDown(_) | Input::Text(_)) {
                    let answered = browser.driver.state().tab(tab, |tab| tab.answered.len());
                    let mut visit = self.visit.lock();
                    visit.earlier_dialogs = answered.unwrap_or_default();
                    visit.clicks += usize::from(matches!(input, Input::Press { .. }));
                    visit.has_typed |= matches!(input, Input::KeyDown(_) | Input::Text(_));
                }
                let _ = timeout(PAGE_TIMEOUT, browser.driver.input(tab, &[input])).await;
            }
            _ => {}
        }
    }

    /// Notes that a view has hung up. One that is merely reloaded asks again before the next check.
    pub(super) fn note_hang_up(&self) {
        self.control.send_modify(|control| control.last_look = None);
    }

    /// Lets the agent go on if the person has closed the view without handing back.
    pub(super) fn hand_back_if_unwatched(&self) {
        if !self.control.borrow().is_watched() {
            self.hand_back("closed the view");
        }
    }

    fn hand_back(&self, how: &str) {
        if !self.control.borrow().is_taken {
            return;
        }
        let tab = self.shown().map_or(TabId(0), |(_, tab)| tab);
        let Visit { clicks, has_typed, .. } = std::mem::take(&mut *self.visit.lock());
        let typed = if has_typed { ", typed" } else { "" };
        let clicked = match clicks {
            0 => String::new(),
            1 => ", clicked 1 time".to_owned(),
            _ => format!(", clicked {clicks} times"),
        };
        let note = format!("the user took the browser over{clicked}{typed} and {how} in tab {tab}");
        // The note goes first, so that the call which has waited finds it.
        self.lifecycle.lock().notes.push(note);
        self.control
            .send_modify(|control| (control.is_taken, control.pinned, control.handed_back) = (false, None, Some(tab)));
    }
}
