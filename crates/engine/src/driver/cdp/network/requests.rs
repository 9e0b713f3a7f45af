//! Updates the browser state from network and download events.

use std::path::PathBuf;

use tabwire_cdp_wire::{
    client::Connection,
    protocol::{
        Event, browser,
        network::{self, ResourceType},
    },
};
use tabwire_providers::Tenancy;
use tokio::time::Instant;

use crate::{
    driver::{
        cdp::client::{Cdp, Shared},
        state::{
            NavigationFailure, PendingNavigation, Prompt, Request, RequestKind, Response, Tab, Transfer, TransferState,
            opens_app,
        },
    },
    text::shortened,
    types::TabId,
};
use tabwire_cdp_wire::protocol::page;

/// Chromium's error for a response with an error status and an empty body. The server did respond, so this counts as a
/// loaded page, like any other 404.
pub(crate) const EMPTY_ERROR_PAGE: &str = "net::ERR_HTTP_RESPONSE_CODE_FAILURE";
const ABORTED: &str = "net::ERR_ABORTED";
const MAX_URL_CHARS: usize = 2000;

pub(crate) fn fold(tab: &mut Tab, event: Event) {
    let now = Instant::now();
    match event {
        Event::NetworkRequestWillBeSent(sent) => note_sent(tab, sent),
        Event::NetworkResponseReceived(received) => {
            let Some(request) = tab.request_mut(&received.request_id) else { return };
            let network::Response { status, mime_type, headers, .. } = received.response;
            if mime_type == "text/event-stream" && request.kind == RequestKind::Fetch {
                request.kind = RequestKind::Stream;
            }
            let has_length = headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-length"));
            request.response =
                Some(Response { status: u16::try_from(status).unwrap_or_default(), mime_type, has_length });
            request.heard = now;
        }
        Event::NetworkDataReceived(data) => {
            if let Some(request) = tab.request_mut(&data.request_id) {
                request.heard = now;
            }
        }
        Event::NetworkLoadingFinished(finished) => {
            if let Some(request) = tab.request_mut(&finished.request_id) {
                request.ended.get_or_insert(now);
            }
        }
        Event::NetworkLoadingFailed(failed) => note_failed(tab, failed),
        _ => {}
    }
}

fn note_sent(tab: &mut Tab, sent: network::RequestWillBeSent) {
    let (url, is_get) = (shortened(&sent.request.url, MAX_URL_CHARS), sent.request.method == "GET");
    if sent.kind == Some(ResourceType::Document) && opens_app(&url) {
        tab.note_prompt(Prompt::AppUnstopped);
    }
    if let Some(redirected) = sent.redirect_response.and_then(|_| tab.request_mut(&sent.request_id)) {
        (redirected.url, redirected.is_get) = (url, is_get);
        return;
    }
    let kind = match sent.kind {
        // The request for a worker's script has no loader id. Its end is reported on the worker's session, so we must
        // not wait for it here.
        _ if sent.loader_id.is_empty() => RequestKind::Aside,
        Some(ResourceType::Document) => RequestKind::Document,
        Some(ResourceType::Fetch) => RequestKind::Fetch,
        Some(ResourceType::Xhr | ResourceType::Script | ResourceType::Stylesheet) => RequestKind::Needed,
        Some(ResourceType::Image | ResourceType::Font) => RequestKind::Decoration,
        Some(ResourceType::EventSource) => RequestKind::Stream,
        _ => RequestKind::Aside,
    };
    if kind == RequestKind::Document
        && !tab.hears_navigation_starts
        && let Some(frame) = sent.frame_id.as_deref().and_then(|frame| tab.frame_mut(frame))
        && frame.loader != sent.loader_id
    {
        let (url, loader) = (url.clone(), Some(sent.loader_id));
        frame.leaving = Some(PendingNavigation { url, since: Instant::now(), loader, same_document: false });
    }
    if kind == RequestKind::Document || !url.starts_with("data:") {
        let (id, frame, now) = (sent.request_id, sent.frame_id.unwrap_or_default(), Instant::now());
        tab.add_request(Request { id, frame, url, is_get, kind, began: now, response: None, heard: now, ended: None });
    }
}

fn note_failed(tab: &mut Tab, failed: network::LoadingFailed) {
    let Some(request) = tab.request_mut(&failed.request_id) else { return };
    request.ended.get_or_insert_with(Instant::now);
    let (frame, url) = (request.frame.clone(), request.url.clone());
    let Some(frame) = tab.frame_mut(&frame).filter(|_| failed.kind == ResourceType::Document) else { return };
    if failed.error_text == ABORTED {
        // An aborted navigation (a 204, a download or a stop) commits no error page, so the navigation ends here.
        frame.leaving.take_if(|leaving| leaving.loader.as_ref() == Some(&failed.request_id));
    } else if failed.error_text != EMPTY_ERROR_PAGE {
        frame.failed_navigation = Some((Instant::now(), NavigationFailure::Failed { url, reason: failed.error_text }));
    }
}

impl Shared {
    pub(crate) fn begin_download(&self, id: String, name: String, url: &str, frame: &str) {
        let mut routes = self.routes.lock();
        self.state.update(|state| {
            let source = state.tab_with_frame(frame);
            // A shared browser reports every download to every client, so one from an unknown frame is not ours.
            if source.is_none() && self.capabilities.tenancy != Tenancy::Whole {
                return;
            }
            if let Some(frame) = source.and_then(|tab| state.tabs.get_mut(&tab)?.frame_mut(frame)) {
                frame.leaving.take_if(|leaving| leaving.loader.is_none());
            }
            if state.transfers.iter().all(|known| known.id != id) {
                let file = self.download_file(&id);
                let stage = if file.is_some() { TransferState::Arriving } else { TransferState::Elsewhere };
                let mut transfer = Transfer::new(id.clone(), name, shortened(url, MAX_URL_CHARS), stage);
                transfer.file = file.unwrap_or_default();
                if !state.add_transfer(source, transfer) && stage == TransferState::Arriving {
                    routes.surplus_downloads.insert(id);
                }
            }
        });
    }

    fn download_file(&self, id: &str) -> Option<PathBuf> {
        self.download_dir.as_ref().map(|dir| dir.join(tabwire_policy::safe_file_name(id)))
    }

    pub(crate) fn advance_download(&self, connection: &Connection, progress: &browser::DownloadProgress) {
        let has_ended = progress.state != browser::DownloadProgressState::InProgress;
        if has_ended && self.routes.lock().surplus_downloads.remove(&progress.guid) {
            // A small file can finish before the cancellation takes effect, so it is deleted here.
            return drop(self.download_file(&progress.guid).map(std::fs::remove_file));
        }
        let is_surplus = self.routes.lock().surplus_downloads.contains(&progress.guid);
        let is_wanted = self.state.update(|state| {
            let Some(transfer) = state.transfers.iter_mut().find(|transfer| transfer.id == progress.guid) else {
                // An unknown download in a shared browser may be another client's, and must not be cancelled.
                return !is_surplus && self.capabilities.tenancy != Tenancy::Whole;
            };
            transfer.received = progress.received_bytes as u64;
            transfer.total = Some(progress.total_bytes as u64).filter(|total| *total > 0);
            let size = transfer.received.max(transfer.total.unwrap_or_default());
            transfer.state = match progress.state {
                _ if size > self.config.max_download_bytes || transfer.state == TransferState::TooLarge => {
                    TransferState::TooLarge
                }
                browser::DownloadProgressState::Completed => TransferState::Complete,
                browser::DownloadProgressState::Canceled => TransferState::Failed,
                _ => TransferState::Arriving,
            };
            transfer.state != TransferState::TooLarge
        });
        if !is_wanted {
            self.cancel_download(connection, &progress.guid);
        }
    }

    pub(crate) fn cancel_download(&self, connection: &Connection, id: &str) {
        let mut command = browser::CancelDownload::new(id);
        command.browser_context_id = self.context.get().cloned();
        drop(connection.send(None, &command));
    }
}

impl Cdp {
    /// For an older browser, which does not say so: a navigation that was aborted although content came is a download.
    pub(crate) fn was_downloaded(&self, tab: TabId, reply: &page::NavigateReply) -> bool {
        let status = |tab: &mut Tab| Some(tab.request_mut(reply.loader_id.as_ref()?)?.response.as_ref()?.status);
        reply.error_text.as_deref() == Some(ABORTED) && self.shared.state.tab(tab, status) == Some(Some(200))
    }
}
