//! JavaScript dialogs. BiDi announces them; without BiDi they are discovered when one makes a command fail.

use std::sync::Arc;

use super::{Shared, queue::Fault};
use crate::types::{Code, Error, Result, TabId};

/// Classic WebDriver reports a dialog's text but not its kind, so every dialog is treated like a `confirm`.
const UNKNOWN_KIND: &str = "modal";

impl Shared {
    pub(super) async fn handle_dialog(&self, tab: TabId) {
        if self.has_bidi() {
            return;
        }
        let Ok(site) = self.top(tab) else { return };
        let _meeting = self.meeting_dialog.lock().await;
        if self.route(tab, |route| route.has_met_dialog).unwrap_or(true) {
            return;
        }
        let Ok(text) = self.queue.at(&site.place, |client| async move { client.get_alert_text().await }).await else {
            return;
        };
        self.route(tab, |route| route.has_met_dialog = true);
        if let Some(accept) = self.note_dialog(tab, UNKNOWN_KIND, &text, String::new()) {
            let _ = self.close_dialog(tab, accept, None).await;
        }
    }

    /// Records a dialog in the browser state. Returns the automatic answer, or `None` if the dialog waits for the
    /// caller.
    pub(super) fn note_dialog(&self, id: TabId, kind: &'static str, text: &str, default_value: String) -> Option<bool> {
        self.state.update(|state| {
            let tab = state.tabs.get_mut(&id)?;
            let answer = tab.open_dialog(kind, text, default_value, self.config.dialog_policy);
            if answer.is_none() {
                tokio::spawn(self.this.upgrade()?.dismiss_later(id, tab.dialog_serial));
            }
            answer
        })
    }

    async fn dismiss_later(self: Arc<Self>, id: TabId, serial: u64) {
        if self.state.dialog_expires(id, serial, self.config.dialog_timeout).await {
            let _ = self.answer_dialog(id, false, None).await;
        }
    }

    /// Answers the dialog that was pending.
    pub(super) async fn answer_dialog(&self, tab: TabId, accept: bool, text: Option<&str>) -> Result<()> {
        let _meeting = self.meeting_dialog.lock().await;
        self.close_dialog(tab, accept, text).await
    }

    async fn close_dialog(&self, tab: TabId, accept: bool, text: Option<&str>) -> Result<()> {
        let site = self.top(tab)?;
        self.route(tab, |route| route.has_met_dialog = false);
        // Empty text clears a prompt, but other dialogs reject any text. Only BiDi tells us which kind is open, so
        // without BiDi empty text is not sent.
        let text = text.filter(|text| accept && (self.has_bidi() || !text.is_empty()));
        let closed = self.queue.at(&site.place, |client| async move {
            if let Some(text) = text {
                match client.send_alert_text(text).await {
                    Err(error) if error.is_element_not_interactable() || error.is_unsupported_operation() => {}
                    sent => sent?,
                }
            }
            if accept { client.accept_alert().await } else { client.dismiss_alert().await }
        });
        closed.await.map_err(|fault| match fault {
            Fault::Gone => Error::new(Code::NoDialog, "the dialog had closed already"),
            fault => self.failure(fault),
        })
    }
}
