//! The client's side: finds or starts the background process, and waits for its answer.

use std::{
    io::{self, ErrorKind},
    time::Duration,
};

use futures::future::{BoxFuture, FutureExt, OptionFuture};
use tabwire_engine::{Code, Error, MAX_TIMEOUT, Progress, Result, Session};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    time::Instant,
};

use super::{
    BACKGROUND, Caller, Client, HEARTBEAT, Request, Response, SETTINGS_VARIABLE, VERSION, binding_flags,
    ending::Ending, eviction, files::SessionFiles, line, used_process_ended,
};
use crate::sessions::query::Answer;
use crate::{
    output::Printed,
    platform::daemon::{self, Dialed},
    sessions::call::{ActionRequest, CallHandle},
    settings::Settings,
};

/// How often to send a request. A process that is shutting down does not answer, and the next attempt starts a new one.
const ATTEMPTS: usize = 5;
/// Longer than any call may take, with its waits for a person's answers.
const TIMEOUT: Duration = MAX_TIMEOUT.saturating_mul(3);
/// Once a call's time is up, a process that has been silent for this long is taken to be frozen.
const MAX_SILENCE: Duration = HEARTBEAT.saturating_mul(5);

/// The records of a session that has no process.
pub(crate) struct EndedSession(SessionFiles);

impl EndedSession {
    pub(crate) fn of(settings: &Settings) -> Option<Self> {
        SessionFiles::of(settings).ok().map(Self)
    }

    /// Prepares a stand-in session, which has no browser, to answer `action` with what is known of the ended session.
    pub(crate) fn brief(&self, session: &Session, action: &mut ActionRequest) {
        if let Some(ending) = Ending::read(&self.0.ending()) {
            session.follow_lost_session(ending.message(&self.0.name), ending.notes);
        }
        action.success_note = binding_flags::lifted(&self.0.flags()).filter(|_| action.ends_session());
    }

    pub(crate) fn forget(&self) -> Result<()> {
        self.0.forget().map_err(|error| self.0.unusable(&error))
    }
}

/// Runs an action in the session's background process, and returns the result with that process's id. Returns `None` if
/// no process is running and the action needs no browser.
pub(crate) async fn send(
    action: &ActionRequest,
    settings: &Settings,
    client: Client,
    call: &CallHandle,
) -> Result<Option<(Printed, Option<u32>)>> {
    let files = SessionFiles::of(settings)?;
    let expects_process = client.used_process.is_some() && action.needs_earlier_pages();
    let (working_dir, choices) = (settings.working_dir.clone().into(), settings.choices.clone());
    let caller = Caller { working_dir, choices, client, allow: action.allow.to_string(), host: action.host };
    let (version, json) = (VERSION.to_owned(), action.action.clone());
    let request = line(&Request { version, action: json, format: action.format, caller, probe: None });
    let lost = |what: &str| {
        Error::new(
            Code::SessionLost,
            format!("the background process {what}; its log is {}", files.daemon.log().display()),
        )
    };
    let deadline = Instant::now() + action.timeout(settings.config.timeout);
    for _ in 0..ATTEMPTS {
        let (stream, is_new) = match files.daemon.connect().map_err(|error| files.unusable(&error))? {
            Some(stream) => (stream, false),
            None if !action.needs_browser() => return Ok(None),
            None => {
                tabwire_tools::check(action.action.clone())?;
                match start_and_connect(&files, settings, action, expects_process)? {
                    Start::Connected { stream, is_new } => (stream, is_new),
                    Start::Refused(printed) => return Ok(Some((printed, None))),
                }
            }
        };
        binding_flags::note(&files.flags(), &action.action).map_err(|error| files.unusable(&error))?;
        let mut accepted_by = None;
        let exchange = tokio::time::timeout(TIMEOUT, exchange(stream, &request, deadline, call, &mut accepted_by));
        let answer = call.cancel.run_until_cancelled(exchange).await;
        match answer.map(|answer| answer.unwrap_or_else(|elapsed| Err(elapsed.into()))) {
            Some(Ok(printed)) => {
                if is_new {
                    // The action has run, so a failed eviction must not hide its result. The next new session evicts
                    // again.
                    let _ = eviction::make_room(&files, settings.sessions.max_sessions, !printed.is_ok());
                }
                return Ok(Some((printed, accepted_by.flatten())));
            }
            Some(Err(error)) if error.kind() == ErrorKind::TimedOut => {
                let fate = if accepted_by.is_some() { "may have run" } else { "has not begun" };
                let mut error = lost(&format!("does not answer, and the action {fate}"));
                error.code = Code::Timeout;
                return Err(error.hint("try again; if it stays silent, end the process that the log names"));
            }
            Some(Err(_)) if accepted_by.is_none() => {}
            Some(Err(_)) => return Err(lost("ended during the call, which may have run")),
            None => return Err(Error::new(Code::Cancelled, "the call was cancelled")),
        }
    }
    Err(lost("ends as soon as it starts"))
}

enum Start {
    Connected {
        stream: Dialed,
        is_new: bool,
    },
    /// The action was meant for the pages of a session that has ended.
    Refused(Printed),
}

fn start_and_connect(
    files: &SessionFiles,
    settings: &Settings,
    action: &ActionRequest,
    expects_process: bool,
) -> Result<Start> {
    let unusable = |error: io::Error| files.unusable(&error);
    let lock = files.daemon.lock().map_err(unusable)?;
    if let Some(stream) = files.daemon.connect().map_err(unusable)? {
        return Ok(Start::Connected { stream, is_new: false });
    }
    // Check the settings and the files that they name here, because the new process could report errors only to its
    // log.
    settings.tools()?;
    let ending = Ending::read(&files.ending());
    let mut refusal = binding_flags::check(&files.flags(), action.name(), |flag| settings.choices.sets(flag)).err();
    // If a browser was retained, start the process anyway: it can use the retention record to give a better answer.
    if refusal.is_none() && action.needs_earlier_pages() && !settings.retention_record()?.exists() {
        let ended = ending.as_ref().map(|ending| Error::new(Code::SessionLost, ending.message(&files.name)));
        refusal = ended.or_else(|| expects_process.then(|| used_process_ended(&files.name)));
    }
    if let Some(error) = refusal {
        let notes = ending.map(|ending| ending.notes).unwrap_or_default();
        return Ok(Start::Refused(Printed::refusal_with_notes(error, &notes, action.format)));
    }
    eviction::check_room(files, settings.sessions.max_sessions)?;
    let start = || {
        binding_flags::write(&files.flags(), settings.choices.binding_flags())?;
        let choices = serde_json::to_string(&settings.choices)?;
        let stream = files.daemon.start(&lock, BACKGROUND, &[(SETTINGS_VARIABLE, &choices)])?;
        Ok(Start::Connected { stream, is_new: true })
    };
    start().map_err(unusable)
}

/// Sends the request and reads responses until the result arrives. `accepted_by` becomes `Some` as soon as the action
/// may have run, and holds the process's id if that is known.
async fn exchange(
    stream: Dialed,
    request: &[u8],
    deadline: Instant,
    call: &CallHandle,
    accepted_by: &mut Option<Option<u32>>,
) -> io::Result<Printed> {
    let (reader, mut writer) = daemon::into_async(stream)?.into_split();
    let give_up = || deadline.max(Instant::now() + MAX_SILENCE);
    tokio::time::timeout_at(give_up(), writer.write_all(request)).await??;
    let mut lines = BufReader::with_capacity(1 << 16, reader).lines();
    let mut asking: Option<BoxFuture<'_, Option<Answer>>> = None;
    loop {
        // While a person is asked, the process waits for the answer and sends no heartbeat.
        let silence_ends = if asking.is_some() { give_up() + MAX_TIMEOUT } else { give_up() };
        let response = tokio::select! {
            response = tokio::time::timeout_at(silence_ends, lines.next_line()) => response??.ok_or(ErrorKind::UnexpectedEof)?,
            Some(answer) = OptionFuture::from(asking.as_mut()) => {
                asking = None;
                // If the call has given up meanwhile, its result is still to be read.
                let _ = writer.write_all(&line(&answer)).await;
                continue;
            }
        };
        match serde_json::from_str(&response) {
            Ok(Response::Done(printed)) => return Ok(printed),
            Ok(Response::Accepted { process }) => *accepted_by = Some(Some(process)),
            Ok(Response::Progress { done, total, counts_rows }) => {
                call.report(if counts_rows { Progress::of_rows } else { Progress::new }(done, total));
            }
            Ok(Response::Notice(notice)) => call.notify(notice),
            Ok(Response::Question(query)) => asking = Some(call.clone().ask(query).boxed()),
            Ok(Response::Alive) => {}
            // A process of another version may send unknown responses. Assume that the action may have run.
            Ok(Response::Idle(_) | Response::ProcessStatus(_)) | Err(_) => _ = accepted_by.get_or_insert(None),
        }
    }
}
