//! Work that ending a browser would destroy or cut short.

use std::time::Duration;

use futures::future::join_all;
use tabwire_providers::Tenancy;

use super::{Browser, Session, recordings};
use crate::{Outcome, driver::news::TransferState};

/// How long the pages get to say whether they hold input.
const INPUT_CHECK_TIMEOUT: Duration = Duration::from_secs(2);

impl Browser {
    /// A page that cannot be asked, such as one that is busy or shows a dialog, counts as holding some.
    pub(super) async fn has_unsent_input(&self) -> bool {
        let documents: Vec<_> = {
            let facts = self.driver.board().facts();
            let ours = facts.tabs.iter().filter(|(_, tab)| !facts.ended && !tab.foreign && !tab.crashed);
            ours.flat_map(|(id, tab)| tab.all_frames().map(|frame| (*id, frame.document))).collect()
        };
        let ask = |(tab, document)| self.driver.call(tab, document, "hasUnsentInput", Vec::new());
        let answers = tokio::time::timeout(INPUT_CHECK_TIMEOUT, join_all(documents.into_iter().map(ask))).await;
        let is_clean = |answer: &Option<serde_json::Value>| answer.as_ref().is_none_or(|answer| *answer == false);
        !answers.is_ok_and(|answers| answers.iter().all(|answer| answer.as_ref().is_ok_and(is_clean)))
    }

    fn is_downloading(&self) -> bool {
        self.driver.board().facts().transfers.iter().any(|transfer| transfer.state == TransferState::Arriving)
    }
}

impl Session {
    /// Whether the browser should outlast an idle limit: it costs nothing to keep, and has a recording, a download
    /// that is under way, or input that a page has not sent.
    pub async fn has_unsaved_work(&self) -> bool {
        let Some(browser) = self.running() else { return false };
        let is_attached = browser.driver.devtools().is_ok_and(|cdp| cdp.seat().tenancy == Tenancy::Guest);
        if browser.is_lost() || !(browser.held.provider.is_free() || is_attached) {
            return false;
        }
        recordings::has_any(&browser) || browser.is_downloading() || browser.has_unsent_input().await
    }

    /// Closes the browser although no caller has asked for it. The next result tells what became of its work.
    pub(super) async fn close_unasked(&self) {
        if let Some(browser) = self.running()
            && browser.has_unsent_input().await
        {
            self.add_notes(["input that a page had not sent may have been lost with the browser".to_owned()]);
        }
        self.life.lock().has_lost_browser = true;
        self.add_notes(into_notes(self.give_back().await.outcome));
    }
}

/// What a close did, for a later result. A download's name is left out, since a site chose it.
pub(super) fn into_notes(closed: Outcome) -> Vec<String> {
    let downloads =
        closed.downloads.iter().map(|download| match download.path.as_ref().and_then(|path| path.parent()) {
            Some(folder) => format!("a download was saved in {}", folder.display()),
            None => "a download was lost with the browser".to_owned(),
        });
    closed.notes.into_iter().chain(downloads).collect()
}
