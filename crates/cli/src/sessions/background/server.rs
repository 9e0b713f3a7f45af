//! The background process: serves clients until `close`, or until it has been idle or retained for long enough.

use std::{io, process::ExitCode, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tabwire_engine::{Call, Code, Error, HandOffState, Result};
use tabwire_tools::{Context, Folders, Reply};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::{
    Caller, Probe, Request, Response, SETTINGS_VARIABLE, VERSION, binding_flags, connection::Connection,
    ending::Ending, files::SessionFiles, status::ProcessStatus, used_process_ended,
};
use crate::{
    output::Printed,
    platform::{
        daemon::{Listener, OwnSocket, Stream, inherited_listener},
        files::remove_if_present,
        internal, working_dir,
    },
    sessions::{call::ActionRequest, own::OwnSession, process},
    settings::Settings,
};

struct Server {
    session: Arc<OwnSession>,
    settings: Settings,
    exit: Arc<Exit>,
    /// How the session before this process ended, unless it was closed.
    earlier: Option<Ending>,
    /// Once this is cancelled, no new calls are accepted, and the process exits when the running calls finish.
    retired: CancellationToken,
    last_client: Mutex<String>,
}

/// Updates the session's records and removes its socket when the process ends.
struct Exit {
    files: SessionFiles,
    /// The first call of `finish` takes this, because afterwards the files may belong to a new process.
    socket: Mutex<Option<OwnSocket>>,
}

impl Exit {
    /// The socket is removed last, because its removal lets the next command start a process and read the records.
    fn finish(&self, update_records: impl FnOnce(&SessionFiles) -> io::Result<()>) {
        let Some(socket) = self.socket.lock().take().filter(OwnSocket::is_in_place) else { return };
        if let Err(error) = update_records(&self.files) {
            eprintln!("cannot update the session's records: {error}");
        }
        socket.remove();
    }

    fn finish_with(&self, mut ending: Ending, notes: Vec<String>) {
        process::print_notes(&notes);
        ending.notes = notes;
        self.finish(|files| ending.write(&files.ending()));
    }
}

pub(crate) fn serve() -> Result<ExitCode> {
    let by_hand =
        |_| Error::new(Code::InvalidArguments, "tabwire starts this process itself").hint("run tabwire open URL");
    let choices = serde_json::from_str(&std::env::var(SETTINGS_VARIABLE).unwrap_or_default()).map_err(by_hand)?;
    let mut settings = Settings::from_choices(choices, working_dir()?)?;
    settings.sessions.is_keyed = true;
    // Standard error is the session's log.
    eprintln!("tabwire {VERSION}, process {}", std::process::id());
    let files = SessionFiles::of(&settings)?;
    let earlier = Ending::read(&files.ending());
    let exit = Arc::new(Exit { socket: Mutex::new(Some(OwnSocket::of(&files.daemon))), files });
    let work = async |session: Arc<OwnSession>| {
        let listener = inherited_listener().map_err(|error| internal("cannot take over the socket", &error))?;
        Ending::unexpected().write(&exit.files.ending()).map_err(|error| exit.files.unusable(&error))?;
        if let Some(earlier) = &earlier {
            session.tools.session().follow_lost_session(earlier.message(&settings.session), earlier.notes.clone());
        }
        let (retired, last_client) = (CancellationToken::new(), Mutex::default());
        let server = Server { session, settings: settings.clone(), exit: exit.clone(), earlier, retired, last_client };
        let _retires_on_a_signal_too = server.retired.clone().drop_guard();
        Arc::new(server).listen(listener).await
    };
    let report = |notes| exit.finish_with(Ending::new("its background process was told to end"), notes);
    process::with_own_session(&settings, work, report)
}

impl Server {
    async fn listen(self: Arc<Self>, listener: Listener) -> Result<()> {
        let mut connections = JoinSet::new();
        // The command that started this process is already connected. Accept it before any idle timeout can fire.
        let (first, _) = listener.accept().await.map_err(|error| internal("cannot accept a command", &error))?;
        connections.spawn(self.clone().converse(first));
        loop {
            tokio::select! {
                biased;
                () = self.retired.cancelled() => break,
                () = self.session.expiry() => {
                    self.retired.cancel();
                    self.session.tools.session().hand_off_status().await;
                    self.end(Ending::new("it was retained, and that time is up")).await;
                }
                Some(_) = connections.join_next() => {}
                accepted = listener.accept() => match accepted {
                    Ok((stream, _)) => _ = connections.spawn(self.clone().converse(stream)),
                    // The likely cause is a lack of file descriptors, so wait for a call to end and free one.
                    Err(_) if connections.join_next().await.is_some() => {}
                    Err(error) => return Err(internal("cannot accept a command", &error)),
                },
                limit = self.session.idle_for(self.settings.idle_limits()), if connections.is_empty() => {
                    let reason = format!("it was closed after {} s without a call", limit.as_secs_f64());
                    self.end_idle(limit, reason).await;
                }
            }
        }
        while connections.join_next().await.is_some() {}
        Ok(())
    }

    /// Serves one connection. Returning without an answer makes the client retry with a new process.
    async fn converse(self: Arc<Self>, stream: Stream) {
        let mut client = Connection::new(stream);
        let Some(Request { version, action, format, caller, probe }) = client.request().await else { return };
        if self.retired.is_cancelled() {
            return;
        }
        if let Some(probe) = probe {
            return client.send(self.answer(probe).await).await;
        }
        let mut request = ActionRequest::new(action, format);
        let ends_session = request.ends_session();
        request.success_note = ends_session.then(|| binding_flags::lifted(&self.exit.files.flags())).flatten();
        if request.name() == "close" && tabwire_tools::check(request.action.clone()).is_ok() {
            if client.accept().await {
                let mut reply = client.keep_alive(self.close()).await;
                request.success_note.into_iter().for_each(|note| reply.note(note));
                client.send(Response::Done(Printed::new(&reply, format))).await;
            }
            return;
        }
        let folders = match self.admit(&version, &mut request, caller).await {
            Ok(_) | Err(_) if self.retired.is_cancelled() => return,
            Ok(folders) => folders,
            Err(error) => return client.send(Response::Done(Printed::refusal(error, format))).await,
        };

        let busy = self.session.activity.begin();
        if !client.accept().await {
            return;
        }
        let printed = client.attend(self.session.start_in(folders, request)).await;
        drop(busy);
        if ends_session && printed.is_ok() {
            self.retired.cancel();
            self.exit.finish(SessionFiles::forget);
        } else if matches!(printed.error_code, Some(Code::BrowserNotFound | Code::LaunchFailed)) {
            // The user may fix the problem in the next command's environment, which only a new process would inherit.
            client.keep_alive(self.retire_if_browserless()).await;
        }
        client.send(Response::Done(printed)).await;
    }

    /// Checks that this process can serve the caller, sets the request's tier limit, and returns the caller's folders.
    async fn admit(&self, version: &str, request: &mut ActionRequest, caller: Value) -> Result<Folders> {
        let caller = match self.understand(version, request, caller) {
            Ok(caller) => caller,
            Err(problem) => {
                self.retire_if_browserless().await;
                let message = format!("session {:?} {problem}", self.settings.session);
                return Err(Error::new(Code::InvalidArguments, message)
                    .hint("end it with tabwire close, or start another with --session NAME"));
            }
        };
        let session = self.session.tools.session();
        let is_from_earlier_process = caller.client.used_process.is_some_and(|process| process != std::process::id());
        // If the retention has expired, let the session refuse the call, because its error is more specific.
        if is_from_earlier_process
            && request.needs_earlier_pages()
            && session.hand_off_status().await.state != HandOffState::Expired
        {
            return Err(used_process_ended(&self.settings.session));
        }
        if std::mem::replace(&mut *self.last_client.lock(), caller.client.id.clone()) != caller.client.id {
            session.client_changed();
        }
        request.host = caller.host;
        request.allow = caller.allow.parse().map_err(|error| internal("the client's tier is unknown", &error))?;
        let choices = self.settings.choices.clone().overlaid(caller.choices);
        let settings = Settings::from_choices(choices, caller.working_dir.into())?;
        request.usual_timeout = Some(settings.config.timeout);
        Ok(settings.folders())
    }

    fn understand(&self, version: &str, request: &ActionRequest, caller: Value) -> Result<Caller, String> {
        let caller = Caller::deserialize(caller).ok().filter(|_| version == VERSION);
        let caller = caller.ok_or_else(|| format!("runs tabwire {VERSION}, and this command is {version}"))?;
        // An argument of `start` is not a conflict, because `start` may narrow the fence of a running browser.
        let is_argument = |key: &str| request.name() == "start" && request.action.get(key).is_some();
        self.settings.choices.conflict(&caller.choices, is_argument).map_or(Ok(caller), Err)
    }

    async fn answer(&self, probe: Probe) -> Response {
        if probe == Probe::ProcessStatus {
            let (idle, retained_until) = (self.session.idle_time(), self.session.tools.session().retained_until());
            return Response::ProcessStatus(ProcessStatus { process: std::process::id(), idle, retained_until });
        }
        let idle = self.session.evictable_time().await;
        if let Some(idle) = idle.filter(|_| probe == Probe::Evict) {
            self.end_idle(idle, "it was the longest idle, and made way for another session".to_owned()).await;
        }
        Response::Idle(idle)
    }

    async fn close(&self) -> Reply {
        self.retired.cancel();
        self.exit.finish(SessionFiles::forget);
        self.session.ending.cancel();
        let (tools, folders) = (&self.session.tools, &self.session.folders);
        let reply = tools.call(json!({"action": "close"}), &Context::new(folders.clone())).await;
        // Also release any browser that an earlier process left retained at a back end.
        tools.session().release(&Call::new(folders.clone())).await.map_or_else(Reply::refusal, |_| reply)
    }

    /// Ends this process if it has no browser, so that the next command can start a process with its own settings.
    async fn retire_if_browserless(&self) {
        let state = self.session.tools.session().hand_off_status().await.state;
        let has_browser = state == HandOffState::Active || self.session.tools.session().retained_until().is_some();
        // A running call may be launching a browser, so the session must also be idle.
        if !has_browser && self.session.idle_time().is_some() {
            self.end(self.earlier.clone().unwrap_or_else(|| Ending::new("it crashed, or could not be reached"))).await;
        }
    }

    async fn end_idle(&self, idle: Duration, reason: String) {
        self.retired.cancel();
        self.session.tools.session().close_idle(idle).await;
        self.end(Ending::new(reason)).await;
    }

    /// Ends the session without a `close`, and records the reason for later commands.
    async fn end(&self, ending: Ending) {
        self.retired.cancel();
        if self.session.tools.session().hand_off_status().await.state == HandOffState::NotStarted {
            // No browser ever started, so later commands need no warning about lost pages.
            return self.exit.finish(|files| remove_if_present(&files.ending()));
        }
        self.exit.finish_with(ending, self.session.leave().await);
    }
}
