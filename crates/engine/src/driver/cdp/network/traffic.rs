//! Feeds network events to the request log and the recording.

use std::{any::Any, collections::HashSet, io, sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::future::join_all;
use tabwire_cdp_wire::{
    client::{Connection, SessionId},
    protocol::{Event, runtime},
};
use tabwire_har::{Exchange, Spool, Step};
use tabwire_policy::Folders;
use tabwire_providers::Tenancy;
use tokio::time::timeout_at;

use crate::{
    driver::{
        capabilities::{Network, no_har},
        cdp::{
            client::{Cdp, Shared},
            state::{Recording, TargetKind, enable},
        },
        traits::Driver,
    },
    files::Destination,
    types::{Call, Code, Error, HarSaved, HarStatus, Result, TabId},
};

/// How long starting or stopping a recording waits for pages. A page that is busy or shows a dialog does not reply.
const PAGE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a stop waits for the bodies that are on their way.
const BODY_TIMEOUT: Duration = Duration::from_secs(15);
const CREATOR: (&str, &str) = ("tabwire", env!("CARGO_PKG_VERSION"));

impl Shared {
    /// Enables network events for a new target of ours while it is still paused. Settling and the guards depend on
    /// these events too.
    pub(crate) fn watch_traffic(
        &self,
        connection: &Connection,
        session: &SessionId,
        _kind: TargetKind,
        tab: Option<TabId>,
    ) {
        // The user may take their tab to any site, and the log would show it without their consent.
        let is_private = self.config.guards.site_consent.is_required == Some(true)
            && tab.and_then(|tab| self.state.tab(tab, |tab| tab.is_user_tab)) == Some(true);
        let mut state = self.traffic.0.lock();
        if !is_private {
            state.watched.insert(session.clone(), tab.map(|tab| tab.to_string()));
        }
        drop(enable(connection, session, state.recording.is_some()));
    }

    pub(crate) fn unwatch_traffic(&self, session: &SessionId) {
        let mut state = self.traffic.0.lock();
        if state.watched.remove(session).is_some() {
            state.fold.abandon(session);
        }
    }

    /// Feeds an event to the request log and the HAR recording. It runs before the other handlers, and never waits.
    pub(crate) fn observe_traffic(&self, connection: &Connection, session: &SessionId, event: &Event) {
        let state = &mut *self.traffic.0.lock();
        let Some(tab) = state.watched.get(session) else { return };
        for step in state.fold.observe(session, tab.as_deref(), event) {
            match (step, &state.recording) {
                (Step::Ended(exchange), _) => state.keep(connection, *exchange),
                (Step::AskForPostData { number, session, command }, Some(recording)) if recording.covers(number) => {
                    recording.expect_post_data(number, connection.send(Some(&session), &command));
                }
                _ => {}
            }
        }
    }
}

impl Cdp {
    /// Lets events and bodies arrive that are already on their way. It does not wait for a server.
    async fn catch_up_with_pages(&self, recording: &Recording, call: &Call) {
        let traffic = &self.shared.traffic.0;
        let busy: HashSet<_> = traffic.lock().fold.busy_sessions().cloned().collect();
        // A session delivers its events before the reply to any later command, so a trivial command flushes them.
        let echoes = busy.iter().map(|session| self.connection.send(Some(session), &runtime::Evaluate::new("0")));
        let headers = recording.until(|| !traffic.lock().fold.awaits_headers());
        let _ = timeout_at(call.within(PAGE_TIMEOUT), async { (join_all(echoes).await, headers.await) }).await;
        let latest = {
            let mut state = traffic.lock();
            for exchange in state.fold.flush() {
                state.keep(&self.connection, exchange);
            }
            state.fold.begun()
        };
        let _ = timeout_at(call.within(BODY_TIMEOUT), recording.until(|| !recording.is_fetching_up_to(latest))).await;
    }
}

#[async_trait]
impl Network for Cdp {
    fn logged_requests(&self) -> (Vec<Arc<Exchange>>, usize) {
        let state = self.shared.traffic.0.lock();
        let mut all: Vec<_> = state.log.exchanges().chain(state.fold.unreleased().into_iter().map(Arc::new)).collect();
        all.sort_by_key(|exchange| exchange.number);
        (all, state.log.dropped())
    }

    async fn response_body(&self, exchange: &Exchange) -> Option<(String, bool)> {
        let (session, command) = exchange.ask_for_body.as_ref()?;
        let reply = self.connection.send(Some(session), command).await.ok()?;
        // For a body that it did not keep, Chromium can answer with an empty one.
        (!reply.body.is_empty() || exchange.entry.response.content.size == 0)
            .then_some((reply.body, !reply.base64_encoded))
    }

    async fn start_har(&self, call: &Call) -> Result<HarStatus> {
        let spool = Spool::new().map_err(|error| {
            Error::new(Code::FileError, format!("cannot make a file in {}: {error}", std::env::temp_dir().display()))
                .hint("ask the user to check the temporary folder")
        })?;
        let replies = {
            let mut state = self.shared.traffic.0.lock();
            if state.recording.is_some() {
                return Err(Error::new(Code::InvalidArguments, "a recording is already running, and goes on")
                    .hint("har_stop saves it"));
            }
            state.recording = Some(Recording::new(spool, state.fold.begun(), call.folders.clone()));
            state.set_buffers(&self.connection, true)
        };
        let _ = timeout_at(call.within(PAGE_TIMEOUT), join_all(replies)).await;
        Ok(self.har_status().unwrap_or(HarStatus { entries: 0 }))
    }

    async fn save_har(&self, destination: Destination, call: &Call) -> Result<HarSaved> {
        let recording = self.shared.traffic.0.lock().recording.clone().ok_or_else(no_har)?;
        let mut part = destination.begin_private()?;
        call.waiting_for("the bodies of the recording");
        self.catch_up_with_pages(&recording, call).await;

        call.waiting_for("the recording to be written");
        let mut spool = recording.spool().await;
        let others = {
            let state = self.shared.traffic.0.lock();
            let under_way = state.fold.unreleased().into_iter().filter(|exchange| recording.covers(exchange.number));
            under_way.chain(recording.held()).collect::<Vec<_>>()
        };
        let written = tokio::task::spawn_blocking(move || {
            let summary = spool.write_har(CREATOR, &others, part.file())?;
            let bytes = part.file().metadata()?.len();
            io::Result::Ok((part, summary, bytes))
        });
        let (part, summary, bytes) = written
            .await
            .unwrap_or_else(|error| Err(error.into()))
            .map_err(|error| Error::new(Code::FileError, format!("cannot write the recording: {error}")))?;
        let path = part.finish("recording.har")?;

        let mut state = self.shared.traffic.0.lock();
        if state.recording.take_if(|current| Arc::ptr_eq(current, &recording)).is_some() {
            recording.end();
            state.set_buffers(&self.connection, false);
        }
        Ok(HarSaved::new(path, bytes, summary))
    }

    fn har_status(&self) -> Option<HarStatus> {
        let state = self.shared.traffic.0.lock();
        state.recording.as_ref().map(|recording| HarStatus { entries: recording.entries_up_to(state.fold.begun()) })
    }

    fn has_har(&self) -> bool {
        self.shared.traffic.0.lock().recording.is_some()
    }

    fn har_folders(&self) -> Option<Folders> {
        self.shared.traffic.0.lock().recording.as_ref().map(|recording| recording.folders.clone())
    }

    fn continue_har_of(&self, ended: &dyn Network) -> bool {
        let Some(ended) = (ended as &dyn Any).downcast_ref::<Self>() else { return false };
        let (earlier, state) = (&mut *ended.shared.traffic.0.lock(), &mut *self.shared.traffic.0.lock());
        let can_record = self.capabilities().tenancy != Tenancy::Guest && state.recording.is_none();
        let Some(recording) = earlier.recording.take_if(|_| can_record) else { return false };
        state.recording = Some(recording.continued(&earlier.fold, state.fold.begun()));
        state.set_buffers(&self.connection, true);
        true
    }
}
