//! Work in a browser that ending it would destroy or cut short.

use std::time::Duration;

use futures::future::join_all;

use super::handle::Browser;
use crate::driver::state::TransferState;

/// How long the pages get to say whether they hold input.
const INPUT_CHECK_TIMEOUT: Duration = Duration::from_secs(2);

impl Browser {
    /// Whether any page has input that was not submitted. A page that cannot answer, because it is busy or shows a
    /// dialog, is assumed to have some.
    pub(crate) async fn has_unsent_input(&self) -> bool {
        let documents: Vec<_> = {
            let state = self.driver.state().lock();
            let ours = state.tabs.iter().filter(|(_, tab)| !state.ended && !tab.is_user_tab && !tab.crashed);
            ours.flat_map(|(id, tab)| tab.all_frames().map(|frame| (*id, frame.document))).collect()
        };
        let ask = |(tab, document)| self.driver.call(tab, document, "hasUnsentInput", Vec::new());
        let answers = tokio::time::timeout(INPUT_CHECK_TIMEOUT, join_all(documents.into_iter().map(ask))).await;
        let is_clean = |answer: &Option<serde_json::Value>| answer.as_ref().is_none_or(|answer| *answer == false);
        !answers.is_ok_and(|answers| answers.iter().all(|answer| answer.as_ref().is_ok_and(is_clean)))
    }

    pub(crate) fn is_downloading(&self) -> bool {
        self.driver.state().lock().transfers.iter().any(|transfer| transfer.state == TransferState::Arriving)
    }
}
