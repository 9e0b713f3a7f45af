//! Records the flags that restricted a session or chose its browser. After the session's process has timed out or died,
//! the record stops a command from restarting the session without them.

use std::{fs, io, path::Path};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabwire_engine::{Code, Error, Result};

use crate::{
    platform::files::remove_if_present,
    settings::{Binding, SETTINGS},
};

const VERSION: u32 = 1;

/// The arguments of `start` that choose a browser or narrow the fence.
const BINDING_ARGUMENTS: [&str; 8] =
    ["backend", "endpoint", "cdpUrl", "profile", "contextId", "proxyCountry", "allowedDomains", "blockedDomains"];

/// The record on disk. It holds only the flags' names, because a value may be a credential.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    flags: Vec<String>,
    /// Whether a `start` action had any of `BINDING_ARGUMENTS`.
    #[serde(default)]
    start: bool,
    /// Whether a `start` action narrowed the domain fence.
    #[serde(default)]
    fence: bool,
}

fn read(record: &Path) -> Option<Record> {
    let unknown = Record { version: VERSION, flags: vec!["(unreadable)".to_owned()], start: false, fence: false };
    let read = serde_json::from_slice::<Record>(&fs::read(record).ok()?).ok();
    Some(read.filter(|read| read.version == VERSION).unwrap_or(unknown))
}

/// Refuses to start a new process unless the command repeats the binding flags, or the `start`, of the previous one.
pub(super) fn check(record: &Path, action: &str, is_set: impl Fn(&str) -> bool) -> Result<()> {
    let Some(Record { flags, start, .. }) = read(record) else { return Ok(()) };
    let mut missing: Vec<_> = flags.iter().filter(|flag| !is_set(flag)).map(|flag| format!("--{flag}")).collect();
    missing.extend((start && action != "start").then(|| "a start that chose its browser or fence".to_owned()));
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::new(Code::SessionLost, format!("the session has ended, and it ran with {}", missing.join(", ")))
        .hint("begin it in the same way again, or forget it with close"))
}

pub(super) fn write(record: &Path, flags: Vec<String>) -> io::Result<()> {
    if flags.is_empty() {
        return remove_if_present(record);
    }
    fs::write(record, serde_json::to_vec(&Record { version: VERSION, flags, start: false, fence: false })?)
}

/// Updates the record if `action`, which is about to be sent, is a `start` with binding arguments.
pub(super) fn note(record: &Path, action: &Value) -> io::Result<()> {
    let is_binding = action["action"] == "start" && BINDING_ARGUMENTS.iter().any(|name| !action[name].is_null());
    if !is_binding || tabwire_tools::check(action.clone()).is_err() {
        return Ok(());
    }
    let (flags, had_fence) = read(record).map(|earlier| (earlier.flags, earlier.fence)).unwrap_or_default();
    let fence = had_fence || !action["allowedDomains"].is_null() || !action["blockedDomains"].is_null();
    fs::write(record, serde_json::to_vec(&Record { version: VERSION, flags, start: true, fence })?)
}

/// The note that tells the user which guards stop applying when the session is closed, if there are any.
pub(super) fn lifted(record: &Path) -> Option<String> {
    let Record { flags, fence, .. } = read(record)?;
    let chooses_browser =
        |flag: &str| SETTINGS.iter().any(|it| it.flag == flag && it.binding == Some(Binding::Browser));
    let guards = flags.iter().filter(|flag| !chooses_browser(flag)).map(|flag| format!("--{flag}"));
    let guards: Vec<_> = guards.chain(fence.then(|| "the domain fence of start".to_owned())).collect();
    let note = "a later command is not held to that unless it is given again";
    (!guards.is_empty()).then(|| format!("this lifts {}: {note}", guards.join(", ")))
}
