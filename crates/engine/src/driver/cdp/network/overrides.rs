//! Answers requests with mocks, and gives documents the callers' scripts.

use async_trait::async_trait;
use futures::{FutureExt, future::join_all};
use tabwire_cdp_wire::{
    client::{Connection, SessionId},
    protocol::{
        fetch,
        network::{ErrorReason, ResourceType},
        page,
    },
};

use crate::{
    driver::{
        capabilities::Overrides,
        cdp::client::{Cdp, Shared},
    },
    network::mocks::{self, Answer, Asked},
    types::{Code, Error, Mock, Result},
};

const MAX_INIT_SCRIPTS: usize = 100;

impl Shared {
    pub(super) fn has_mocks(&self) -> bool {
        self.overrides.mocks.lock().as_ref().is_some_and(|mocks| !mocks.is_empty())
    }

    /// The requests that are paused for another reason than the guards.
    pub(super) fn other_patterns(&self) -> Vec<fetch::RequestPattern> {
        let mut patterns = self.login_patterns();
        patterns.extend(self.overrides.mocks.lock().as_ref().map(|_| fetch::RequestPattern::new()));
        patterns
    }

    /// Lets a request go on that the guards have passed, or answers it with a mock.
    pub(super) fn pass_request(
        &self,
        connection: &Connection,
        session: Option<&SessionId>,
        paused: fetch::RequestPaused,
    ) {
        let request = &paused.request;
        let header = |name: &str| {
            request.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
        };
        let is_document = paused.resource_type == ResourceType::Document;
        let asked = Asked { url: &request.url, method: &request.method, is_document, header: &header };
        let answer = self.overrides.mocks.lock().as_mut().and_then(|mocks| mocks::answer(mocks, &asked));
        match answer {
            None => drop(connection.send(session, &fetch::ContinueRequest::new(paused.request_id))),
            Some(Answer::Abort) => {
                drop(connection.send(session, &fetch::FailRequest::new(paused.request_id, ErrorReason::Failed)))
            }
            Some(Answer::Give { status, headers, body }) => {
                let headers: Vec<_> =
                    headers.into_iter().map(|(name, value)| fetch::HeaderEntry::new(name, value)).collect();
                let answer = fetch::FulfillRequest::new(paused.request_id, status.into()).response_headers(headers);
                // The browser refuses a status that it has no phrase for.
                drop(connection.send(session, &answer.response_phrase("Mocked").body(body.as_bytes())));
            }
        }
    }

    /// Gives a new page or frame the scripts. Call it after the guards, whose own script must run first.
    pub(crate) fn add_init_scripts(&self, connection: &Connection, session: &SessionId) {
        let scripts = &mut *self.overrides.scripts.lock();
        scripts.copies.insert(
            session.clone(),
            scripts.sources.iter().map(|source| copy(connection, session, source).shared()).collect(),
        );
    }
}

fn copy(
    connection: &Connection,
    session: &SessionId,
    source: &str,
) -> futures::future::BoxFuture<'static, Option<String>> {
    let added = connection.send(Some(session), &page::AddScriptToEvaluateOnNewDocument::new(source));
    added.map(|reply| Some(reply.ok()?.identifier)).boxed()
}

#[async_trait]
impl Overrides for Cdp {
    fn mocks(&self) -> Vec<Mock> {
        self.shared.overrides.mocks.lock().clone().unwrap_or_default()
    }

    async fn change_mocks(&self, change: &(dyn for<'m> Fn(&'m mut Vec<Mock>) + Sync)) -> Result<()> {
        change(self.shared.overrides.mocks.lock().get_or_insert_default());
        self.enforce_guards(self.shared.guard.fence()).await
    }

    async fn add_init_script(&self, source: &str) -> Result<usize> {
        let scripts = &mut *self.shared.overrides.scripts.lock();
        if scripts.sources.len() >= MAX_INIT_SCRIPTS {
            return Err(Error::new(Code::LimitExceeded, "100 scripts are in force already").hint("clear them first"));
        }
        scripts.sources.push(source.to_owned());
        // A session takes its commands in order, so a later navigation need not wait for the replies.
        scripts.copies.iter_mut().for_each(|(session, own)| own.push(copy(&self.connection, session, source).shared()));
        Ok(scripts.sources.len())
    }

    async fn clear_init_scripts(&self) {
        let copies: Vec<_> = {
            let scripts = &mut *self.shared.overrides.scripts.lock();
            scripts.sources.clear();
            scripts.copies.iter_mut().flat_map(|(session, own)| own.drain(..).map(|id| (session.clone(), id))).collect()
        };
        let (sessions, ids): (Vec<_>, Vec<_>) = copies.into_iter().unzip();
        for (session, id) in sessions.iter().zip(join_all(ids).await) {
            drop(id.map(|id| self.connection.send(Some(session), &page::RemoveScriptToEvaluateOnNewDocument::new(id))));
        }
    }
}
