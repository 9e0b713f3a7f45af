//! What the isolated world tells of prompts and the clipboard, without being asked.

use serde::Deserialize;

use crate::{
    driver::state::{BrowserState, Prompt},
    types::TabId,
};

/// The function by which the isolated world sends a message. The page's own world does not have it.
pub(super) const BINDING: &str = "tabwireTell";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Message {
    Prompt(Prompt),
    Copied(String),
}

pub(super) fn note_message(state: &mut BrowserState, tab: TabId, payload: &str) {
    let Some(tab) = state.tabs.get_mut(&tab) else { return };
    match serde_json::from_str(payload) {
        Ok(Message::Prompt(prompt)) => tab.note_prompt(prompt),
        Ok(Message::Copied(text)) => (tab.copied, state.clipboard) = (Some(text.clone()), text),
        Err(_) => {}
    }
}
