//! Downloads that a page starts: waiting for them, and moving them into the output folder.

use tabwire_policy::Folders;
use tokio::time::Instant;

use super::waiter::Waiter;
use crate::{
    driver::{
        state::{Transfer, TransferState},
        traits::Driver,
    },
    files::Destination,
    types::{Code, Download, Error, Progress, Result, TabId},
};

pub(crate) fn too_large() -> Error {
    Error::new(Code::LimitExceeded, "the file is larger than the download limit")
        .hint("the setting maxDownloadBytes raises the limit")
}

/// Fails, leaving nothing behind, unless the browser has the whole file.
pub(crate) fn check_complete(transfer: &Transfer) -> Result<()> {
    if transfer.state == TransferState::Complete {
        return Ok(());
    }
    if transfer.state == TransferState::Elsewhere {
        return Err(Error::new(Code::Unsupported, "this browser keeps what a page downloads in its own folder")
            .hint("download it by url"));
    }
    let _ = std::fs::remove_file(&transfer.file);
    match transfer.state {
        TransferState::TooLarge => Err(too_large()),
        _ => Err(Error::new(Code::DownloadFailed, "the download broke off")),
    }
}

/// Saves the downloads that have ended. The returned list also includes those still in progress.
pub(crate) async fn save_finished(driver: &dyn Driver, folders: &Folders) -> Vec<Download> {
    save_finished_for(None, driver, folders).await
}

/// Like `save_finished`, for the result of a call on `tab`. The downloads of another tab are skipped if a call is
/// running there, since that call will report them.
pub(crate) async fn save_finished_for(tab: Option<TabId>, driver: &dyn Driver, folders: &Folders) -> Vec<Download> {
    let describe = |transfer: &Transfer| Download {
        name: transfer.name.clone(),
        path: None,
        tab_id: transfer.owner.filter(|owner| tab.is_some_and(|tab| tab != *owner)),
        error: None,
    };
    let (mut downloads, mut ended) = (Vec::new(), Vec::new());
    {
        let state = &mut *driver.state().lock();
        for transfer in std::mem::take(&mut state.transfers) {
            let is_left = tab.is_some() && state.is_left_to(transfer.owner, tab);
            if transfer.state != TransferState::Arriving && !is_left {
                ended.push(transfer);
                continue;
            }
            downloads.extend(Some(describe(&transfer)).filter(|download| download.tab_id.is_none()));
            state.transfers.push(transfer);
        }
    }
    for transfer in ended {
        let saved = async {
            check_complete(&transfer)?;
            let destination = Destination::unasked(transfer.folders.as_ref().unwrap_or(folders))?;
            destination.adopt(transfer.file.clone(), transfer.name.clone()).await
        };
        let saved = saved.await.map_err(|error| error.message.clone());
        downloads.push(Download { path: saved.clone().ok(), error: saved.err(), ..describe(&transfer) });
    }
    downloads
}

impl Waiter<'_> {
    /// Waits until the downloads that are `awaited` have ended. False if one has not by `deadline`.
    pub(crate) async fn await_transfers(&self, awaited: impl Fn(&Transfer) -> bool, deadline: Instant) -> bool {
        let mut reported = None;
        loop {
            let progress = |transfers: &[Transfer]| {
                let arriving =
                    transfers.iter().find(|transfer| awaited(transfer) && transfer.state == TransferState::Arriving);
                arriving.map(|transfer| (transfer.received, transfer.total))
            };
            let state = self.tab.driver.state();
            let Some((received, total)) = progress(&state.lock().transfers) else { return true };
            if reported.replace(received) != Some(received) {
                self.tab.call.report_progress(Progress::new(received, total));
            }
            if !state.holds_by(deadline, |state| progress(&state.transfers) != Some((received, total))).await {
                return false;
            }
        }
    }
}
