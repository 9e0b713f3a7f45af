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

use crate::{
    output::{Format, Printed},
    settings::Choices,
};

pub(crate) use client::{EndedSession, send};
pub(crate) use probe::running;
pub(crate) use server::serve;
pub(crate) use status::ProcessStatus;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// How often a process that is working on a call says so.
const HEARTBEAT: std::time::Duration = std::time::Duration::from_secs(1);
/// Hands a new background process the settings of the command that started it.
const SETTINGS_VARIABLE: &str = "TABWIRE_BACKGROUND_SETTINGS";

/// Every version reads this much of another's request, so that `close` always works.
#[derive(Serialize, Deserialize)]
struct Request<Caller> {
    version: String,
    action: serde_json::Value,
    format: Format,
    caller: Caller,
    /// In place of the action. It does not count as use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    probe: Option<Probe>,
}

/// What a command asks of a session that it does not use.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Probe {
    Idleness,
    /// End, if idle.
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
}

/// One process that sends actions.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Client {
    pub(crate) id: String,
    /// The background process that its refs and tabs are from.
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
    },
    /// For the person. The answer is `true`, `false`, or `null` if nobody can be asked.
    Question(String),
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

/// Refs are counted anew in each process, so an old one must never reach the next.
fn used_process_ended(session: &str) -> Error {
    Error::new(Code::SessionLost, format!("the browser of session {session:?} has ended since the last call"))
}

/// The hidden subcommand that a background process runs.
pub(crate) const BACKGROUND: &str = "background-process";
