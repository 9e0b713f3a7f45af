//! A scratch user who has a home folder of their own, with no host, key, model or session bus in it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

use crate::support::User;

const MOVED_FOLDERS: &str = "XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_DATA_HOME CLAUDE_CONFIG_DIR CODEX_HOME \
    PI_CODING_AGENT_DIR ";

/// The user, and their `HOME`.
pub(crate) fn newcomer() -> (User, PathBuf) {
    let mut user = User::new();
    let home = user.home.with_file_name("person");
    fs::create_dir(&home).unwrap();
    // An empty variable counts as unset.
    let keys = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let keys = keys.filter(|name| name.ends_with("_KEY") || name.ends_with("_TOKEN")).map(|name| &*name.leak());
    user.variables.extend(MOVED_FOLDERS.split(' ').chain(keys).map(|name| (name, String::new())));
    for (name, folder) in [("APPDATA", ".config"), ("LOCALAPPDATA", ".local/state")] {
        user.variables.push((name, home.join(folder).display().to_string()));
    }
    user.variables.extend(["HOME", "USERPROFILE"].map(|name| (name, home.display().to_string())));
    user.variables.push(("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", home.display())));
    (user, home)
}

/// The exit status and the result, failed or not.
#[track_caller]
pub(crate) fn result(command: &mut Command) -> (i32, Value) {
    let output = command.arg("--json").output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}")))
}

pub(crate) fn write(file: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, content).unwrap();
}

#[track_caller]
pub(crate) fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}

/// The sorted names of the files in `folder`, or an empty list if it is missing.
pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// A `PATH` on which the built program comes first.
pub(crate) fn path_with_tabwire() -> String {
    let folder = Path::new(env!("CARGO_BIN_EXE_tabwire")).parent().unwrap();
    format!("{}{}{}", folder.display(), if cfg!(windows) { ';' } else { ':' }, std::env::var("PATH").unwrap())
}
