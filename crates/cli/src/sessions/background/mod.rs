//! The background process that keeps a browser between commands.
//!
//! A client connects to the session's socket, writes one [`Request`] and reads [`Response`]s, each a line of JSON.
//! It answers a question with a line of its own. Closing the connection cancels the call.

mod binding_flags;
mod client;
mod connection;
mod ending;
mod eviction;
mod files;
mod probe;
mod server;
mod status;

use serde::{Deserialize, Serialize};
use tabwire_engine::{Code, Error};

use super::{call::HostTraits, query::Query};
use crate::{
    output::{Format, Printed},
    settings::Choices,
};

pub(crate) use client::{EndedSession, send};
pub(crate) use probe::running;
pub(crate) use server::serve;
pub(crate) use status::ProcessStatus;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// How often the process sends a heartbeat while it works on a call.
const HEARTBEAT: std::time::Duration = std::time::Duration::from_secs(1);
/// Hands a new background process the settings of the command that started it.
const SETTINGS_VARIABLE: &str = "TABWIRE_BACKGROUND_SETTINGS";

/// A client's request. These outer fields must stay readable by every version, so that `close` always works.
#[derive(Serialize, Deserialize)]
struct Request<Caller> {
    version: String,
    action: serde_json::Value,
    format: Format,
    caller: Caller,
    /// If set, the probe is answered instead of the action, and the session's idle timer is not reset.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    probe: Option<Probe>,
}

/// A question or order to a session from a command that is not running an action in it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Probe {
    Idleness,
    /// Asks the session to end if it is idle.
    Evict,
    ProcessStatus,
}

#[derive(Serialize, Deserialize)]
struct Caller {
    working_dir: std::ffi::OsString,
    choices: Choices,
    client: Client,
    /// The highest tier that the action may have.
    allow: String,
    #[serde(default)]
    host: HostTraits,
}

/// One process that sends actions.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Client {
    pub(crate) id: String,
    /// The id of the background process that served this client before, and so issued its refs and tab ids.
    pub(crate) used_process: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Response {
    /// The action is about to run. Until this arrives, sending it again is safe.
    Accepted {
        process: u32,
    },
    Progress {
        done: u64,
        total: Option<u64>,
        counts_rows: bool,
    },
    Notice(String),
    /// The client answers with a line of its own, which is `null` if nobody can be asked.
    Question(Query),
    /// A heartbeat, by which a client tells a long call from a frozen process.
    Alive,
    Done(Printed),
    /// The answer to a probe: for how long the session has been idle, unless it must not be evicted.
    Idle(Option<std::time::Duration>),
    ProcessStatus(ProcessStatus),
}

fn line(message: &impl Serialize) -> Vec<u8> {
    // These types have no map with keys that are not strings, so they always serialize.
    let mut line = serde_json::to_vec(message).unwrap_or_default();
    line.push(b'\n');
    line
}

/// The error for a client whose background process has ended. Each process numbers refs from the start, so an old ref
/// could name the wrong element in a new process.
fn used_process_ended(session: &str) -> Error {
    Error::new(Code::SessionLost, format!("the browser of session {session:?} has ended since the last call"))
}

/// The hidden subcommand that a background process runs.
pub(crate) const BACKGROUND: &str = "background-process";
