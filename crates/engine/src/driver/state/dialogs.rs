//! Which dialogs wait for the caller, and what becomes of one that nobody answers.

use std::time::Duration;

use super::{browser::SharedState, tab::Tab};
use crate::{
    text::shortened,
    types::{Dialog, DialogPolicy, TabId},
};

const MAX_MESSAGE_CHARS: usize = 2000;

impl Tab {
    /// Records a dialog that has just opened. Returns whether the driver must accept or dismiss it at once, or `None`
    /// if the dialog waits for the `dialog` action.
    pub(crate) fn open_dialog(
        &mut self,
        kind: &'static str,
        message: &str,
        default_value: String,
        policy: DialogPolicy,
    ) -> Option<bool> {
        let is_question = !matches!(kind, "alert" | "beforeunload");
        let dialog = Dialog { kind, message: shortened(message, MAX_MESSAGE_CHARS), default_value, accepted: None };
        self.dialog_serial += 1;
        if is_question && policy == DialogPolicy::MustRespond {
            self.pending_dialog = Some(dialog);
            return None;
        }
        let accept = !is_question || policy == DialogPolicy::AutoAccept;
        self.note_answered(Dialog { accepted: is_question.then_some(accept), ..dialog });
        Some(accept)
    }
}

impl SharedState {
    /// Waits for the caller to answer the dialog with this serial number. True if `timeout` passed first: the dialog
    /// then counts as dismissed, and the driver must tell the browser so.
    pub(crate) async fn dialog_expires(&self, id: TabId, serial: u64, timeout: Duration) -> bool {
        let is_open = |tab: &Tab| tab.dialog_serial == serial && tab.pending_dialog.is_some();
        let answered = self.until(|state| (state.ended || !state.tabs.get(&id).is_some_and(is_open)).then_some(()));
        if tokio::time::timeout(timeout, answered).await.is_ok() {
            return false;
        }
        self.update(|state| {
            let tab = state.tabs.get_mut(&id).filter(|tab| is_open(tab))?;
            let dialog = tab.pending_dialog.take()?;
            tab.note_answered(Dialog { accepted: Some(false), ..dialog });
            Some(())
        })
        .is_some()
    }
}
