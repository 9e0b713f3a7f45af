//! Fetches a file through a helper tab, so that the browser's cookies, proxy and fence apply. The response is
//! intercepted before the tab can render it.

use std::{
    hash::{BuildHasher, RandomState},
    sync::LazyLock,
};

use async_trait::async_trait;
use base64::{Engine, engine::general_purpose::STANDARD};
use tabwire_cdp_wire::{
    client::{CallError, Connection, SessionId},
    protocol::{fetch, io, page, target},
};
use tokio::sync::{mpsc, oneshot};
use url::Url;

use crate::{
    driver::{
        cdp::{client::Cdp, failures::failure},
        traits::{Body, Fetched},
    },
    types::{Code, Error, Result, session_lost},
};

const CHUNK_BYTES: i64 = 1 << 20;

/// The initial URL that marks a tab as a helper tab. The browser announces a tab before it replies to
/// `Target.createTarget`, so the tab cannot be recognised by its id.
pub(crate) static HELPER_TAB_URL: LazyLock<String> =
    LazyLock::new(|| format!("about:blank#{:x}", RandomState::new().hash_one(0)));

/// A helper tab, which is closed when this value is dropped.
pub(crate) struct ScopedHelperTab {
    connection: Connection,
    pub target: String,
}

impl Drop for ScopedHelperTab {
    fn drop(&mut self) {
        drop(self.connection.send(None, &target::CloseTarget::new(&self.target)));
    }
}

struct Stream {
    tab: ScopedHelperTab,
    session: SessionId,
    handle: Option<String>,
}

fn failed(why: impl std::fmt::Display) -> Error {
    Error::new(Code::DownloadFailed, format!("the download failed: {why}"))
}

impl Cdp {
    pub(crate) async fn fetch_in_own_tab(&self, url: &Url) -> Result<Fetched> {
        let tab = self.open_own_tab().await?;
        let (sender, mut responses) = mpsc::unbounded_channel();
        let session = self.shared.routes.lock().helper_tabs.get_mut(&tab.target).map(|helper_tab| {
            helper_tab.responses = Some(sender);
            helper_tab.session.clone()
        });
        let session = session.ok_or_else(|| failed("its tab did not open"))?;
        let at_response = fetch::RequestPattern::new().request_stage(fetch::RequestStage::Response);
        let patterns = [self.shared.guard_helper_tab(&session), vec![at_response]].concat();
        let enable = self.connection.send(Some(&session), &self.shared.intercept(patterns));
        enable.await.map_err(failure::<fetch::Enable>)?;

        let mut navigation = self.connection.send(Some(&session), &page::Navigate::new(url.as_str()));
        let response = loop {
            let paused = tokio::select! {
                Some(paused) = responses.recv() => paused,
                ended = &mut navigation => return Err(self.why_no_response(&tab, ended)),
            };
            let is_location = |header: &fetch::HeaderEntry| header.name.eq_ignore_ascii_case("location");
            let redirects = matches!(paused.response_status_code, Some(300..=399))
                && paused.response_headers.iter().flatten().any(is_location);
            if !redirects && paused.response_error_reason.is_none() {
                break paused;
            }
            drop(self.connection.send(Some(&session), &fetch::ContinueRequest::new(paused.request_id)));
        };
        let body = self.connection.send(Some(&session), &fetch::TakeResponseBodyAsStream::new(response.request_id));
        let handle = Some(body.await.map_err(failed)?.stream);
        Ok(Fetched {
            url: response.request.url,
            status: response.response_status_code.and_then(|status| u16::try_from(status).ok()).unwrap_or_default(),
            headers: response
                .response_headers
                .into_iter()
                .flatten()
                .map(|header| (header.name, header.value))
                .collect(),
            body: Box::new(Stream { tab, session, handle }),
        })
    }

    pub(crate) async fn open_own_tab(&self) -> Result<ScopedHelperTab> {
        let created = self.connection.send(None, &self.create_target(&HELPER_TAB_URL).background(true));
        let (connection, (sender, receiver)) = (self.connection.clone(), oneshot::channel());
        // A separate task awaits the reply, so that the tab is closed even if it opens after the caller was cancelled.
        tokio::spawn(async move {
            let _ = sender.send(created.await.map(|created| ScopedHelperTab { connection, target: created.target_id }));
        });
        receiver.await.map_err(|_| session_lost())?.map_err(failure::<target::CreateTarget>)
    }

    fn why_no_response(&self, tab: &ScopedHelperTab, ended: Result<page::NavigateReply, CallError>) -> Error {
        let blocked = self
            .shared
            .routes
            .lock()
            .helper_tabs
            .get_mut(&tab.target)
            .and_then(|helper_tab| helper_tab.blocked_host.take());
        match (blocked, ended) {
            (Some(host), _) => self.refusal(&host),
            (None, Ok(reply)) => failed(reply.error_text.as_deref().unwrap_or("the answer did not come from a server")),
            (None, Err(error)) => failure::<page::Navigate>(error),
        }
    }
}

#[async_trait]
impl Body for Stream {
    async fn chunk(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(handle) = &self.handle else { return Ok(None) };
        let read = self.tab.connection.send(Some(&self.session), &io::Read::new(handle).size(CHUNK_BYTES));
        let read = read.await.map_err(|_| failed("the connection broke before the end"))?;
        if read.eof {
            self.handle = None;
        }
        match read.base64_encoded {
            Some(true) => STANDARD.decode(read.data).map(Some).map_err(failed),
            _ => Ok(Some(read.data.into_bytes())),
        }
    }
}
