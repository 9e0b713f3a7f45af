//! The sessions of an HTTP server, each under a handle, with a browser context and a folder of its own.

use std::{
    collections::{HashMap, VecDeque},
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use serde_json::Value;
use tabwire_engine::{Code, Config, Error, Result};
use tabwire_providers::SharedBrowser;
use tabwire_tools::{Folders, Tools};
use tokio_util::sync::CancellationToken;

use crate::{
    activity::{Activity, Busy},
    call::{Dispatch, Errand, Running},
    mcp::toolbox::HANDLE,
    output::Printed,
    own_session::{OwnSession, all_sessions_busy},
    random,
    settings::{PROJECT_FILE, Settings},
};

/// Of so many handles, it is remembered why they ended.
const MAX_ENDED: usize = 4096;

pub(super) struct Handles {
    config: Config,
    /// Each session's folder is made in here.
    output_dir: PathBuf,
    shared_folders: Vec<PathBuf>,
    own_files: Vec<PathBuf>,
    allowed_hidden: Vec<String>,
    idle_timeout: Duration,
    max_sessions: usize,
    table: Mutex<Table>,
    /// In use for as long as any session has not closed.
    open: Activity,
    ending: CancellationToken,
}

#[derive(Default)]
struct Table {
    live: HashMap<String, Seat>,
    ended: VecDeque<(String, End)>,
}

#[derive(Clone)]
struct Seat {
    session: Arc<OwnSession>,
    /// Its browser has been given back.
    closed: CancellationToken,
}

#[derive(Clone, Copy)]
enum End {
    Closed,
    Idle,
    Evicted,
}

impl Table {
    fn end(&mut self, handle: &str, why: End) -> Option<Seat> {
        let seat = self.live.remove(handle)?;
        seat.session.ending.cancel();
        if self.ended.len() == MAX_ENDED {
            self.ended.pop_front();
        }
        self.ended.push_back((handle.to_owned(), why));
        Some(seat)
    }
}

impl Handles {
    pub(super) fn new(settings: &Settings, ending: CancellationToken) -> Result<Self> {
        let mut config = settings.complete_config()?;
        let (output_dir, shared_folders) = settings.folders_for_many(&config)?;
        config.backends.add(Arc::new(SharedBrowser::default()));
        config.hand_off.outlasts_clients = true;
        let (idle_timeout, max_sessions) = (settings.idle_timeout, settings.sessions.max_sessions);
        let (table, open) = (Mutex::default(), Activity::new());
        Ok(Self {
            config,
            output_dir,
            shared_folders,
            own_files: settings.own_files(),
            allowed_hidden: settings.allowed_hidden.clone(),
            idle_timeout,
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

    fn route(self: Arc<Self>, mut errand: Errand) -> Result<Running> {
        let handle = errand.action.as_object_mut().and_then(|arguments| arguments.shift_remove(HANDLE));
        let names = |argument: &str| errand.name() == "start" && !errand.action[argument].is_null();
        if errand.name() == "context_create" || names("contextId") || names("profile") {
            return Err(Error::new(Code::Unsupported, "stored logins would be open to every client of this server")
                .hint("sign in within your own session"));
        }
        match handle.filter(|handle| !handle.is_null() && handle != "") {
            _ if errand.name() == "help" => {
                let (tools, folders) = (Tools::new(self.config.clone()), self.folders(self.output_dir.clone()));
                Ok(OwnSession::new(tools, folders.clone(), self.ending.clone()).start_in(folders, errand))
            }
            Some(Value::String(handle)) => self.resume(handle, errand),
            Some(_) => {
                Err(Error::new(Code::InvalidArguments, "handle must be a string").hint("pass it as start gave it"))
            }
            None => {
                tabwire_tools::check(errand.action.clone())?;
                if errand.name() != "start" {
                    return Err(Error::new(Code::InvalidArguments, "handle is missing")
                        .hint("call start, and pass the handle that it returns in every later call"));
                }
                self.begin(errand)
            }
        }
    }

    fn resume(self: Arc<Self>, handle: String, errand: Errand) -> Result<Running> {
        let (seat, busy) = self.occupy(&handle)?;
        Ok(Running::spawn(errand.format, &seat.session.ending.clone(), |attendant| async move {
            let closes = errand.ends_session();
            let printed = errand.run(&seat.session.tools, seat.session.folders.clone(), &attendant).await;
            if closes && printed.is_ok() {
                self.table.lock().end(&handle, End::Closed);
            }
            drop(busy);
            printed
        }))
    }

    /// Finding a session and making it busy are one step, so that it cannot be evicted in between.
    fn occupy(&self, handle: &str) -> Result<(Seat, Busy)> {
        let table = self.table.lock();
        if let Some(seat) = table.live.get(handle) {
            return Ok((seat.clone(), seat.session.activity.begin()));
        }
        let message = match table.ended.iter().find(|(ended, _)| ended == handle).map(|(_, why)| why) {
            Some(End::Closed) => "that handle's session was closed".to_owned(),
            Some(End::Idle) => {
                format!("that handle's session ended after {} s without a call", self.idle_timeout.as_secs_f64())
            }
            Some(End::Evicted) => "that handle's session was the longest idle, and made way for another".to_owned(),
            None => "this server has no session with that handle".to_owned(),
        };
        Err(Error::new(Code::SessionLost, message).hint("start without a handle gets a new session"))
    }

    fn begin(self: Arc<Self>, errand: Errand) -> Result<Running> {
        // The folder's name shows in results and listings, so it must not give the handle away.
        let (handle, name) = (random::hex::<16>()?, format!("tabwire-{}", random::hex::<8>()?));
        let folder = self.output_dir.join(&name);
        let mut config = self.config.clone();
        config.hand_off.session_key = Some(name);
        let session = OwnSession::new(Tools::new(config), self.folders(folder.clone()), self.ending.child_token());
        let seat = Seat { session: Arc::new(session), closed: CancellationToken::new() };
        let busy = seat.session.activity.begin();
        let evicted = self.admit(&handle, &seat)?;
        tokio::spawn(self.clone().keep(handle.clone(), seat.clone(), self.open.begin()));
        Ok(Running::spawn(errand.format, &seat.session.ending.clone(), |attendant| async move {
            if let Some(evicted) = evicted {
                evicted.closed.cancelled().await;
            }
            let printed = match create_private(&folder) {
                Ok(()) => errand.run(&seat.session.tools, seat.session.folders.clone(), &attendant).await,
                Err(error) => Printed::refusal(error, errand.format),
            };
            // Nobody has the handle of a start that failed.
            let has_failed = !printed.is_ok() || attendant.cancel.is_cancelled();
            if has_failed {
                self.table.lock().end(&handle, End::Closed);
            }
            drop(busy);
            if has_failed { printed } else { with_handle(printed, handle) }
        }))
    }

    /// Gives the session that had to make way, if any did.
    fn admit(&self, handle: &str, seat: &Seat) -> Result<Option<Seat>> {
        let mut table = self.table.lock();
        let mut evicted = None;
        if table.live.len() >= self.max_sessions {
            let idle = table.live.iter().filter_map(|(handle, seat)| Some((seat.session.idle_time()?, handle.clone())));
            let (_, longest_idle) = idle.max().ok_or_else(|| all_sessions_busy(self.max_sessions))?;
            evicted = table.end(&longest_idle, End::Evicted);
        }
        table.live.insert(handle.to_owned(), seat.clone());
        Ok(evicted)
    }

    /// Watches a session's time limits, and closes it however it ends.
    async fn keep(self: Arc<Self>, handle: String, Seat { session, closed }: Seat, _open: Busy) {
        loop {
            tokio::select! {
                biased;
                () = session.ending.cancelled() => break,
                () = session.expiry() => session.tools.close().await,
                () = session.idle_for(self.idle_timeout) => {
                    let mut table = self.table.lock();
                    if session.idle_time().is_some() {
                        table.end(&handle, End::Idle);
                    }
                }
            }
        }
        session.activity.quiet().await;
        session.tools.close().await;
        // It stays if it has files.
        let _ = fs::remove_dir(session.folders.output_dir());
        closed.cancel();
    }

    fn folders(&self, own: PathBuf) -> Folders {
        Folders::new(own, None, self.shared_folders.clone())
            .allowing_names(&self.allowed_hidden)
            .reserving(&self.own_files, &[PROJECT_FILE])
    }
}

impl Dispatch for Handles {
    fn start(self: Arc<Self>, errand: Errand) -> Running {
        let format = errand.format;
        self.route(errand).unwrap_or_else(|error| Running::refused(error, format))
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
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(|error| {
        Error::new(Code::FileError, format!("cannot make the session's folder {}: {error}", folder.display()))
            .hint("ask the server's operator to give it a writable --output-dir")
    })
}
