//! Work that ending a browser would destroy or cut short.

use tabwire_providers::Tenancy;

use super::{browser::has_any, lifecycle::Session};
use crate::types::Outcome;

impl Session {
    /// Whether the browser should outlast an idle limit: it costs nothing to keep, and has a recording, a download
    /// that is under way, or input that a page has not sent.
    pub async fn has_unsaved_work(&self) -> bool {
        let Some(browser) = self.running() else { return false };
        let is_attached = browser.driver.capabilities().tenancy == Tenancy::Guest;
        if browser.is_lost() || !(browser.lease.provider.is_free() || is_attached) {
            return false;
        }
        has_any(&browser) || browser.is_downloading() || browser.has_unsent_input().await
    }

    /// Closes the browser although no caller has asked for it. The next result tells what became of its work.
    pub(crate) async fn close_unasked(&self) {
        if let Some(browser) = self.running()
            && browser.has_unsent_input().await
        {
            self.add_notes(["input that a page had not sent may have been lost with the browser".to_owned()]);
        }
        self.lifecycle.lock().has_lost_browser = true;
        self.add_notes(into_notes(self.give_back().await.outcome));
    }
}

/// What a close did, for a later result. A download's name is left out, since a site chose it.
pub(crate) fn into_notes(closed: Outcome) -> Vec<String> {
    let downloads =
        closed.downloads.iter().map(|download| match download.path.as_ref().and_then(|path| path.parent()) {
            Some(folder) => format!("a download was saved in {}", folder.display()),
            None => "a download was lost with the browser".to_owned(),
        });
    closed.notes.into_iter().chain(downloads).collect()
}
