//! Work that ending a browser would destroy or cut short.

use tabwire_providers::Tenancy;

use super::{
    browser::has_any,
    lifecycle::{Session, into_notes},
};

impl Session {
    /// Whether the browser should outlast an idle limit: it costs nothing to keep, and has a recording, a download
    /// that is under way, or input that a page has not sent.
    pub async fn has_unsaved_work(&self) -> bool {
        let Some(browser) = self.running() else { return false };
        let is_attached = browser.driver.capabilities().tenancy == Tenancy::Guest;
        if browser.is_lost() || !(browser.lease.provider.is_free() || is_attached) {
            return false;
        }
        self.live_view.is_taken() || has_any(&browser) || browser.is_downloading() || browser.has_unsent_input().await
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
