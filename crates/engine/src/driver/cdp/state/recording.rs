//! Fetches the bodies of exchanges that have ended and spools them, away from the task that reads the connection.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tabwire_cdp_wire::{
    client::{Connection, Pending},
    protocol::network::GetRequestPostDataReply,
};
use tabwire_har::{Exchange, Fold, Spool};
use tabwire_policy::Folders;
use tokio::{
    sync::{Notify, OwnedMutexGuard, Semaphore},
    time::timeout,
};
use tokio_util::sync::CancellationToken;

/// Limits the total size of the bodies that are being fetched or written at one time.
const ROOM_BYTES: u32 = 16 << 20;
/// The smallest size that a body is charged against that limit, since the size of some bodies is unknown.
const MIN_BYTES: u32 = 64 << 10;
/// Limits the wait for a body, so that a stuck page cannot hold semaphore permits for ever.
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Recording {
    /// The number of the last exchange that began before this recording. Only later exchanges are recorded.
    before: u64,
    /// The folders of the call that started it.
    pub(crate) folders: Folders,
    earlier: Option<Earlier>,
    spool: Arc<tokio::sync::Mutex<Spool>>,
    /// Exchanges that have ended and are not in the spool yet. An exchange moves to the spool only while the spool's
    /// mutex is held, so a writer that holds the mutex sees it exactly once.
    held: Mutex<BTreeMap<u64, Unspooled>>,
    post_data: Mutex<HashMap<u64, Pending<GetRequestPostDataReply>>>,
    room: Semaphore,
    changed: Notify,
    ended: CancellationToken,
}

/// The part of a recording that was made in a browser that has ended. It shares the spool.
struct Earlier {
    recording: Arc<Recording>,
    unfinished: Vec<Exchange>,
    entries: usize,
}

struct Unspooled {
    /// The exchange without the bodies that have to be fetched from the browser.
    exchange: Exchange,
    /// Writing the exchange to the spool failed, so it stays in memory until the HAR file is written.
    is_refused: bool,
}

impl Recording {
    pub(crate) fn new(spool: Spool, before: u64, folders: Folders) -> Arc<Self> {
        Self::in_spool(Arc::new(spool.into()), before, folders, None)
    }

    /// Continues this recording in a new browser, which numbers its exchanges from the start. `fold` is that of the
    /// browser that has ended.
    pub(crate) fn continued(self: Arc<Self>, fold: &Fold, before: u64) -> Arc<Self> {
        let unfinished = fold.unreleased().into_iter().filter(|exchange| self.covers(exchange.number)).collect();
        let (spool, folders, entries) =
            (Arc::clone(&self.spool), self.folders.clone(), self.entries_up_to(fold.begun()));
        Self::in_spool(spool, before, folders, Some(Earlier { recording: self, unfinished, entries }))
    }

    fn in_spool(
        spool: Arc<tokio::sync::Mutex<Spool>>,
        before: u64,
        folders: Folders,
        earlier: Option<Earlier>,
    ) -> Arc<Self> {
        Arc::new(Self {
            before,
            folders,
            earlier,
            spool,
            held: Mutex::default(),
            post_data: Mutex::default(),
            room: Semaphore::new(ROOM_BYTES as usize),
            changed: Notify::new(),
            ended: CancellationToken::new(),
        })
    }

    pub(crate) fn covers(&self, number: u64) -> bool {
        number > self.before
    }

    pub(crate) fn entries_up_to(&self, number: u64) -> usize {
        number.saturating_sub(self.before) as usize + self.earlier.as_ref().map_or(0, |earlier| earlier.entries)
    }

    pub(crate) fn expect_post_data(&self, number: u64, reply: Pending<GetRequestPostDataReply>) {
        self.post_data.lock().insert(number, reply);
    }

    pub(crate) fn add(self: &Arc<Self>, connection: &Connection, exchange: &Exchange) {
        if self.covers(exchange.number) {
            self.held.lock().insert(exchange.number, Unspooled { exchange: exchange.clone(), is_refused: false });
            let work = Arc::clone(self).complete(connection.clone(), exchange.number);
            tokio::spawn(self.ended.clone().run_until_cancelled_owned(work));
        }
        self.changed.notify_waiters();
    }

    async fn complete(self: Arc<Self>, connection: Connection, number: u64) -> Option<()> {
        let size = self.held.lock().get(&number).map(|held| {
            let response = &held.exchange.entry.response;
            response.content.size.max(response.body_size)
        })?;
        let _room = self.room.acquire_many(size.clamp(MIN_BYTES.into(), ROOM_BYTES.into()) as u32).await.ok()?;
        let mut exchange = self.held.lock().get(&number)?.exchange.clone();
        let body = exchange.ask_for_body.take().map(|(session, command)| connection.send(Some(&session), &command));
        let post_data = self.post_data.lock().remove(&number);
        if let Some(reply) = answer(post_data).await {
            exchange.add_post_data(reply);
        }
        if let Some(reply) = answer(body).await {
            exchange.add_body(reply);
        }

        let (mut spool, recording) = (self.spool().await, Arc::clone(&self));
        let stored = tokio::task::spawn_blocking(move || {
            let added = spool.add(&exchange);
            let mut held = recording.held.lock();
            match added {
                Ok(()) => drop(held.remove(&number)),
                Err(error) => {
                    tracing::warn!(%error, "cannot spool a request; it is kept without its bodies");
                    held.entry(number).and_modify(|held| held.is_refused = true);
                }
            }
            recording.changed.notify_waiters();
        });
        stored.await.ok()
    }

    pub(crate) async fn spool(&self) -> OwnedMutexGuard<Spool> {
        Arc::clone(&self.spool).lock_owned().await
    }

    pub(crate) fn held(&self) -> Vec<Exchange> {
        let mut held: Vec<_> = self.held.lock().values().map(|held| held.exchange.clone()).collect();
        if let Some(Earlier { recording, unfinished, .. }) = &self.earlier {
            held.extend(recording.held().into_iter().chain(unfinished.iter().cloned()));
        }
        held
    }

    pub(crate) fn is_fetching_up_to(&self, number: u64) -> bool {
        self.held.lock().range(..=number).any(|(_, held)| !held.is_refused)
    }

    /// Resolves once `is_so` returns true. The condition is checked again whenever an exchange ends or is spooled.
    pub(crate) async fn until(&self, is_so: impl Fn() -> bool) {
        loop {
            let changed = self.changed.notified();
            if is_so() {
                return;
            }
            changed.await;
        }
    }

    pub(crate) fn end(&self) {
        self.ended.cancel();
    }
}

async fn answer<R: serde::de::DeserializeOwned>(reply: Option<Pending<R>>) -> Option<R> {
    timeout(REPLY_TIMEOUT, reply?).await.ok()?.ok()
}
