//! Prompts of the browser's own, which no action can answer, and what a result says of each.

use serde::Deserialize;

use super::{BrowserState, Tab};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Prompt {
    App,
    /// A frame or a redirect led to another app, which the page's script could not stop.
    #[serde(skip)]
    AppUnstopped,
    Passkey,
    Login,
    Screen,
    Payment,
    Share,
    Device,
    Print,
    Camera,
    Microphone,
    Geolocation,
    Notifications,
}

impl Prompt {
    /// `is_attended` is whether a person can see the window.
    pub(crate) fn note(self, is_attended: bool) -> String {
        let (request, remedy) = match self {
            Self::AppUnstopped if !is_attended => {
                return "the page asked to open another app, which was not opened".to_owned();
            }
            Self::App | Self::AppUnstopped => ("to open another app", ""),
            Self::Passkey => ("for a passkey", "; look for another way to sign in"),
            Self::Login => ("for an HTTP login", "; the setting httpLogins gives one"),
            Self::Screen => ("to share the screen", ""),
            Self::Payment => ("for a payment through the browser", ""),
            Self::Share => ("to share with another app", ""),
            Self::Device => ("for a device", ""),
            Self::Print => ("to print", "; pdf saves the page"),
            Self::Camera => ("for the camera", ""),
            Self::Microphone => ("for the microphone", ""),
            Self::Geolocation => ("for the location", "; emulate gives one"),
            Self::Notifications => ("to show notifications", ""),
        };
        if is_attended {
            format!("the page asked {request}: the browser's prompt is left to the person at its window")
        } else {
            format!("the page asked {request}: the browser's prompt was declined{remedy}")
        }
    }
}

impl BrowserState {
    pub(crate) fn note_prompt_in(&mut self, frame: &str, prompt: Prompt) {
        if let Some(tab) = self.tab_with_frame(frame).and_then(|tab| self.tabs.get_mut(&tab)) {
            tab.note_prompt(prompt);
        }
    }
}

impl Tab {
    pub(crate) fn note_prompt(&mut self, prompt: Prompt) {
        let is_told = prompt == Prompt::AppUnstopped && self.prompts.contains(&Prompt::App);
        if !is_told && !self.prompts.contains(&prompt) {
            self.prompts.push(prompt);
        }
    }
}

/// Whether an address leads out of the browser, to another program.
pub(crate) fn opens_app(url: &str) -> bool {
    const OWN: [&str; 9] =
        ["http", "https", "about", "blob", "data", "javascript", "file", "filesystem", "view-source"];
    url.split_once(':').is_some_and(|(scheme, _)| !OWN.contains(&scheme) && !scheme.starts_with("chrome"))
}
