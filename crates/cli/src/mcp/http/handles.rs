//! The sessions of an HTTP server, each under a handle, with a browser context and a folder of its own.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::Duration,
};

use futures::future::join_all;
use parking_lot::Mutex;
use serde_json::Value;
use tabwire_engine::{Code, Config, Error, Result};
use tabwire_providers::SharedBrowser;
use tabwire_tools::{Folders, Tools};
use tokio_util::sync::CancellationToken;

use crate::{
    mcp::toolbox::HANDLE,
    output::{Format, Printed},
    platform::random,
    sessions::{
        activity::{Activity, Busy},
        call::{ActionRequest, Dispatch, Running},
        own::{OwnSession, all_sessions_busy},
        process,
    },
    settings::{IdleLimits, PROJECT_FILE, Settings},
};

/// How many ended handles are remembered, so that a late call can be told why its session ended.
const MAX_ENDED: usize = 4096;
/// How long a call with an ended handle waits to hear where the recordings went.
const MAX_CLOSING_WAIT: Duration = Duration::from_secs(10);

pub(super) struct Handles {
    config: Config,
    /// Each session's folder is made in here.
    output_dir: PathBuf,
    shared_folders: Vec<PathBuf>,
    own_files: Vec<PathBuf>,
    allowed_hidden: Vec<String>,
    idle_limits: IdleLimits,
    max_sessions: usize,
    table: Mutex<Table>,
    /// Counts the sessions that have not finished closing, so that shutdown can wait for them.
    open: Activity,
    ending: CancellationToken,
}

#[derive(Default)]
struct Table {
    live: HashMap<String, HandleEntry>,
    /// The live handles whose `start` is still running.
    starting: HashSet<String>,
    ended: VecDeque<(String, End, Arc<Closing>)>,
}

#[derive(Clone)]
struct HandleEntry {
    session: Arc<OwnSession>,
    closing: Arc<Closing>,
}

#[derive(Default)]
struct Closing {
    /// Cancelled once the session's browser has been released.
    done: CancellationToken,
    /// Notes on what was saved and what was lost when the session closed.
    notes: OnceLock<Vec<String>>,
}

#[derive(Clone, Copy)]
enum End {
    Closed,
    Idle(Duration),
    Evicted,
}

impl Table {
    fn end(&mut self, handle: &str, why: End) -> Option<HandleEntry> {
        let entry = self.live.remove(handle)?;
        self.starting.remove(handle);
        entry.session.ending.cancel();
        if self.ended.len() == MAX_ENDED {
            self.ended.pop_front();
        }
        self.ended.push_back((handle.to_owned(), why, entry.closing.clone()));
        Some(entry)
    }
}

impl Handles {
    pub(super) fn new(settings: &Settings, ending: CancellationToken) -> Result<Self> {
        let mut config = settings.complete_config()?;
        let (output_dir, shared_folders) = settings.folders_for_many(&config)?;
        config.backends.add(Arc::new(SharedBrowser::default()));
        config.hand_off.outlasts_clients = true;
        let (idle_limits, max_sessions) = (settings.idle_limits(), settings.sessions.max_sessions);
        let (table, open) = (Mutex::default(), Activity::new());
        Ok(Self {
            config,
            output_dir,
            shared_folders,
            own_files: settings.own_files(),
            allowed_hidden: settings.allowed_hidden.clone(),
            idle_limits,
            max_sessions,
            table,
            open,
            ending,
        })
    }

    /// Resolves once every session has given its browser back.
    pub(super) async fn all_closed(&self) {
        self.open.quiet().await;
    }

    fn route(self: Arc<Self>, mut action: ActionRequest) -> Result<Running> {
        let handle = action.action.as_object_mut().and_then(|arguments| arguments.shift_remove(HANDLE));
        if action.demands().uses_stored_logins {
            return Err(Error::new(Code::Unsupported, "stored logins would be open to every client of this server")
                .hint("sign in within your own session"));
        }
        match handle.filter(|handle| !handle.is_null() && handle != "") {
            _ if !action.needs_session() => {
                let (tools, folders) = (Tools::new(self.config.clone()), self.folders(self.output_dir.clone()));
                Ok(OwnSession::new(tools, folders.clone(), self.ending.clone()).start_in(folders, action))
            }
            Some(Value::String(handle)) => Ok(self.resume(handle, action)),
            Some(_) => {
                Err(Error::new(Code::InvalidArguments, "handle must be a string").hint("pass it as start gave it"))
            }
            None => {
                tabwire_tools::check(action.action.clone())?;
                if action.name() != "start" {
                    return Err(Error::new(Code::InvalidArguments, "handle is missing")
                        .hint("call start, and pass the handle that it returns in every later call"));
                }
                self.begin(action)
            }
        }
    }

    fn resume(self: Arc<Self>, handle: String, action: ActionRequest) -> Running {
        let Some((entry, busy)) = self.occupy(&handle) else { return self.refuse(&handle, action.format) };
        Running::spawn(action.format, &entry.session.ending.clone(), |call| async move {
            let closes = action.ends_session();
            let printed = action.run(&entry.session.tools, entry.session.folders.clone(), &call).await;
            if closes && printed.is_ok() {
                self.table.lock().end(&handle, End::Closed);
            }
            drop(busy);
            printed
        })
    }

    /// Finding a session and making it busy are one step, so that it cannot be evicted in between.
    fn occupy(&self, handle: &str) -> Option<(HandleEntry, Busy)> {
        self.table.lock().live.get(handle).map(|entry| (entry.clone(), entry.session.activity.begin()))
    }

    /// Answers a call whose handle has no session.
    fn refuse(&self, handle: &str, format: Format) -> Running {
        let ended = self.table.lock().ended.iter().find(|(ended, ..)| ended == handle).cloned();
        let message = match ended.as_ref().map(|(_, why, _)| why) {
            Some(End::Closed) => "that handle's session was closed".to_owned(),
            Some(End::Idle(limit)) => {
                format!("that handle's session ended after {} s without a call", limit.as_secs_f64())
            }
            Some(End::Evicted) => "that handle's session was the longest idle, and made way for another".to_owned(),
            None => "this server has no session with that handle".to_owned(),
        };
        let error = Error::new(Code::SessionLost, message).hint("start without a handle gets a new session");
        let Some((.., closing)) = ended else { return Running::refused(error, format) };
        Running::spawn(format, &self.ending, |_| async move {
            let _ = tokio::time::timeout(MAX_CLOSING_WAIT, closing.done.cancelled()).await;
            let unfinished = ["the session is still closing; call again to learn where its recordings went".to_owned()];
            let notes = closing.notes.get().map_or(&unfinished[..], Vec::as_slice);
            Printed::refusal_with_notes(error, notes, format)
        })
    }

    fn begin(self: Arc<Self>, action: ActionRequest) -> Result<Running> {
        // The folder's name shows in results and listings, so it must not give the handle away.
        let (handle, name) = (random::hex::<16>()?, format!("tabwire-{}", random::hex::<8>()?));
        let folder = self.output_dir.join(&name);
        let mut config = self.config.clone();
        config.hand_off.session_key = Some(name);
        let session = OwnSession::new(Tools::new(config), self.folders(folder.clone()), self.ending.child_token());
        let entry = HandleEntry { session: Arc::new(session), closing: Arc::default() };
        let busy = entry.session.activity.begin();
        let excess = {
            let mut table = self.table.lock();
            table.live.insert(handle.clone(), entry.clone());
            table.starting.insert(handle.clone());
            table.live.len().saturating_sub(self.max_sessions)
        };
        tokio::spawn(self.clone().keep(handle.clone(), entry.clone(), self.open.begin()));
        Ok(Running::spawn(action.format, &entry.session.ending.clone(), |call| async move {
            let format = action.format;
            let started = async {
                if excess > 0 && self.evictable().await.len() < excess {
                    return Err(all_sessions_busy(self.max_sessions));
                }
                create_private(&folder)?;
                let printed = action.run(&entry.session.tools, entry.session.folders.clone(), &call).await;
                // Evict only after the start has succeeded, so that a failed start never ends another client's session.
                if printed.is_ok() && !call.cancel.is_cancelled() {
                    self.make_room(&handle).await?;
                }
                Ok(printed)
            };
            let printed = started.await.unwrap_or_else(|error| Printed::refusal(error, format));
            // The client never learns the handle of a failed start, so it could not close the session itself.
            let has_failed = !printed.is_ok() || call.cancel.is_cancelled();
            if has_failed {
                self.table.lock().end(&handle, End::Closed);
            }
            drop(busy);
            if has_failed { printed } else { with_handle(printed, handle) }
        }))
    }

    /// The sessions that may be evicted, with their idle times, longest idle first.
    async fn evictable(&self) -> Vec<(Duration, String)> {
        let live = self.table.lock().live.clone();
        let ask = |(handle, entry): (String, HandleEntry)| async move {
            Some((entry.session.evictable_time().await?, entry, handle))
        };
        // The browsers answer at different times, so the idle times are taken again, all at once.
        let again = |(idle, entry, handle): (Duration, HandleEntry, String)| {
            Some((entry.session.idle_time().filter(|now| *now >= idle)?, handle))
        };
        let mut evictable: Vec<_> =
            join_all(live.into_iter().map(ask)).await.into_iter().flatten().filter_map(again).collect();
        evictable.sort_by(|one, other| other.cmp(one));
        evictable
    }

    /// Counts a newly started session against `max_sessions`, and evicts the longest idle session if the table is full.
    async fn make_room(&self, handle: &str) -> Result<()> {
        let is_full = |table: &Table| table.live.len() - table.starting.len() >= self.max_sessions;
        let was_full = {
            let mut table = self.table.lock();
            is_full(&table) || !table.starting.remove(handle)
        };
        if !was_full {
            return Ok(());
        }
        let evictable = self.evictable().await;
        let evicted = {
            let mut table = self.table.lock();
            let mut evicted = None;
            if is_full(&table) {
                // A candidate may have received a call since its idle time was measured.
                let is_still_idle = |(idle, other): &&(Duration, String)| {
                    table.live.get(other).is_some_and(|entry| entry.session.idle_time() >= Some(*idle))
                };
                let longest =
                    evictable.iter().find(is_still_idle).ok_or_else(|| all_sessions_busy(self.max_sessions))?;
                evicted = table.end(&longest.1, End::Evicted);
            }
            table.starting.remove(handle);
            evicted
        };
        if let Some(evicted) = evicted {
            let _ = tokio::time::timeout(MAX_CLOSING_WAIT, evicted.closing.done.cancelled()).await;
        }
        Ok(())
    }

    /// Enforces a session's idle and retention limits, and cleans up after the session however it ends.
    async fn keep(self: Arc<Self>, handle: String, HandleEntry { session, closing }: HandleEntry, _open: Busy) {
        loop {
            tokio::select! {
                biased;
                () = session.ending.cancelled() => break,
                () = session.expiry() => drop(session.tools.session().hand_off_status().await),
                limit = session.idle_for(self.idle_limits) => {
                    let mut table = self.table.lock();
                    if session.idle_time() >= Some(limit) {
                        table.end(&handle, End::Idle(limit));
                    }
                }
            }
        }
        session.activity.quiet().await;
        // Unlike `leave`, this also releases a retained browser, because no later process could find that browser.
        session.tools.session().close_idle(session.activity.idle_time().unwrap_or_default()).await;
        let notes = session.leave().await;
        process::print_notes(&notes);
        // This fails, as intended, if the folder holds files.
        let _ = fs::remove_dir(session.folders.output_dir());
        let _ = closing.notes.set(notes);
        closing.done.cancel();
    }

    fn folders(&self, own: PathBuf) -> Folders {
        Folders::new(own, None, self.shared_folders.clone())
            .allowing_names(&self.allowed_hidden)
            .reserving(&self.own_files, &[PROJECT_FILE])
    }
}

impl Dispatch for Handles {
    fn start(self: Arc<Self>, action: ActionRequest) -> Running {
        let format = action.format;
        self.route(action).unwrap_or_else(|error| Running::refused(error, format))
    }
}

fn with_handle(mut printed: Printed, handle: String) -> Printed {
    printed.output = format!("{HANDLE}: {handle}\n{}", printed.output);
    if let Some(Value::Object(result)) = &mut printed.structured {
        result.insert(HANDLE.to_owned(), handle.into());
    }
    printed
}

fn create_private(folder: &Path) -> Result<()> {
    tabwire_private::create_dir_all(folder).map_err(|error| {
        Error::new(Code::FileError, format!("cannot make the session's folder {}: {error}", folder.display()))
            .hint("ask the server's operator to give it a writable --output-dir")
    })
}
