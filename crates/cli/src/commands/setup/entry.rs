//! Builds the command that an MCP host should run, and merges it with the host's existing entry.

use std::{env, path::Path};

use tabwire_engine::{Code, Error, Result};

use super::NAME;
use crate::{commands::hosts::Environment, settings::Settings};
use crate::{
    commands::hosts::{Host, Scope},
    settings::{self, Flags, Setting, Shape},
};
use serde_json::Value;

const SERVE: &str = "mcp";
/// The words by which Gemini CLI takes a variable for a secret.
const SECRET_WORDS: [&str; 9] = ["AUTH", "CERT", "CREDENTIAL", "CREDS", "KEY", "PASSW", "PRIVATE", "SECRET", "TOKEN"];
/// The workspace is passed as an argument, because Cursor ignores an entry's `cwd`.
const WORKSPACE: &str = "--workspace";

pub(super) struct Entry {
    pub(super) command: String,
    /// The settings that `setup` was given as flags, one value each.
    flags: Vec<(&'static Setting, String)>,
    needs_workspace: bool,
    /// More fields, each with its path inside the entry. One that the entry has already keeps its value.
    pub(super) fields: Vec<(Vec<String>, Value)>,
    /// The variables to list in `env_vars`.
    pub(super) listed_variables: Vec<String>,
}

/// The entry that is already in a host's file. A missing entry has no command and no arguments.
pub(super) struct Existing {
    pub(super) command: Option<String>,
    /// `None` if the entry's arguments are not a list of strings.
    pub(super) args: Option<Vec<String>>,
    /// Whether the entry has a URL, or a command that is not a string, and so cannot have been written by tabwire.
    pub(super) is_foreign: bool,
}

impl Entry {
    pub(super) fn new(program: &Path, host: &Host, flags: &Flags, scope: Scope, approve: bool) -> Result<Self> {
        let text = |value: std::ffi::OsString| {
            value.into_string().map_err(|value| {
                Error::new(Code::InvalidArguments, format!("{} is not UTF-8", value.display()))
                    .hint("a host's file holds only text; use another path")
            })
        };
        let mut entry = Self {
            command: text(program.into())?,
            flags: Vec::new(),
            needs_workspace: host.needs_workspace,
            fields: Vec::new(),
            listed_variables: Vec::new(),
        };
        entry.add_fields(host, flags, approve)?;
        for (setting, mut values) in settings::portable(flags)? {
            if setting.key == "record" {
                return Err(Error::new(Code::InvalidArguments, "a server with --record starts only once")
                    .hint("leave it out; --report can be written to again"));
            }
            if scope != Scope::User && settings::holds_credential(setting, &values) {
                let message = format!("--{} may hold a credential, and a project's file is shared", setting.flag);
                return Err(Error::new(Code::InvalidArguments, message)
                    .hint(format!("keep it in your own settings: tabwire config set {}", setting.key)));
            }
            // An empty list must be written out: an empty `allowedDomains` is not the same as an unset one.
            values.extend(values.is_empty().then(|| "[]".into()));
            for value in values {
                entry.flags.push((setting, text(value)?));
            }
        }
        Ok(entry)
    }

    fn add_fields(&mut self, host: &Host, flags: &Flags, approve: bool) -> Result<()> {
        if approve && host.approval.is_none() {
            return Err(Error::new(
                Code::Unsupported,
                format!("an entry of {} cannot approve its own tool", host.name),
            )
            .hint("leave --approve out, and allow the tool in the host"));
        }
        for (name, json) in host.fields.iter().copied().chain(host.approval.filter(|_| approve)) {
            self.fields.push((vec![name.to_owned()], serde_json::from_str(json).unwrap_or_default()));
        }
        let variables = settings::variables_read(Settings::load(flags).ok().as_ref());
        match host.environment {
            Environment::All => {}
            Environment::Listed => self.listed_variables = variables,
            Environment::AllButSecrets => {
                // A key is passed on only if it is there now, but a guard must arrive whenever it is set.
                let is_needed = |name: &String| name.starts_with("TABWIRE_") || env::var_os(name).is_some();
                let withheld = variables
                    .into_iter()
                    .filter(|name| SECRET_WORDS.iter().any(|word| name.to_uppercase().contains(word)));
                for name in withheld.filter(is_needed) {
                    self.fields.push((vec!["env".to_owned(), name.clone()], format!("${name}").into()));
                }
            }
        }
        Ok(())
    }

    /// Returns the arguments that `existing` lacks, or the reason why that entry must not be changed.
    pub(super) fn missing_from(&self, existing: &Existing) -> Result<Vec<String>, String> {
        let args = existing.args.as_ref().ok_or(format!("the args of its entry {NAME} are not a list of strings"))?;
        let runs_us =
            |command: &String| *command == self.command || Path::new(command).file_stem() == Some(NAME.as_ref());
        // Never replace another command: a wrapper, such as docker or a script, may be the user's sandbox.
        if existing.is_foreign || !existing.command.as_ref().is_none_or(runs_us) {
            return Err(format!("its entry {NAME} is for a URL or another program; rename or remove that entry"));
        }
        let mut missing: Vec<_> = args.iter().all(|arg| arg != SERVE).then(|| SERVE.to_owned()).into_iter().collect();
        if self.needs_workspace && args.iter().all(|arg| !arg.starts_with(WORKSPACE)) {
            missing.push(format!("{WORKSPACE}=${{workspaceFolder}}"));
        }
        for (setting, value) in &self.flags {
            let present = values_in(args, setting);
            if present.contains(&value.as_str()) {
                continue;
            }
            let is_rival = |other: &&&Setting| {
                settings::RIVALS.iter().any(|pair| pair.contains(&other.key) && pair.contains(&setting.key))
                    && other.key != setting.key
                    && values_in(args, other).iter().any(|value| *value != "false")
            };
            if let Some(rival) = settings::SETTINGS.iter().find(is_rival) {
                return Err(format!(
                    "its entry {NAME} has --{}, which rules out --{}; remove that first",
                    rival.flag, setting.flag
                ));
            }
            let adds_up = matches!(setting.shape, Shape::Arguments | Shape::Secrets);
            if !adds_up && !present.is_empty() {
                return Err(format!("its entry {NAME} has another value of --{}; change it there", setting.flag));
            }
            missing.push(format!("--{}={value}", setting.flag));
        }
        Ok(missing)
    }
}

/// The values that `args` give a setting, in any of its flag's spellings.
fn values_in<'a>(args: &'a [String], setting: &Setting) -> Vec<&'a str> {
    let value_at = |(index, arg): (usize, &'a String)| {
        let flag = arg.strip_prefix("--")?;
        let next = args.get(index + 1).map(String::as_str);
        let (name, value) = match flag.split_once('=') {
            Some(pair) => pair,
            None if flag == "headed" => ("headless", "false"),
            None if setting.shape == Shape::Switch => (flag, next.filter(|next| *next == "false").unwrap_or("true")),
            None => (flag, next?),
        };
        (name == setting.flag || name == setting.key).then_some(value)
    };
    args.iter().enumerate().filter_map(value_at).collect()
}
