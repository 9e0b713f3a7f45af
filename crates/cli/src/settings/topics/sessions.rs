//! How long sessions last, how many there are, and how MCP serves them.

use std::{path::PathBuf, time::Duration};

use tabwire_engine::{Code, Config, Error, Result};
use tabwire_policy::{Folders, PathError};
use tabwire_tools::ToolSet;
use url::{Origin, Url};

use crate::settings::setting::refuse_if_looser;
use crate::settings::{
    Settings,
    setting::{Files, Setting, Shape, one_of, seconds, text, texts},
};

pub(super) static SETTINGS: &[Setting] = &[
    Setting::new("report", "report", "FILE", Shape::Path, |settings, values| {
        settings.sessions.report = values.first().map(PathBuf::from);
        Ok(())
    })
    .help("Write an HTML page of the session, with each action, its result and a thumbnail")
    .files(Files::None),
    Setting::new("retainTimeout", "retain-timeout", "SECONDS", Shape::Number, |settings, values| {
        settings.sessions.retain_timeout = seconds(values)?;
        Ok(())
    })
    .help("How long a retained browser lasts")
    .default("1800"),
    Setting::new("unsavedTimeout", "unsaved-timeout", "SECONDS", Shape::Number, |settings, values| {
        settings.sessions.unsaved_timeout = seconds(values)?;
        Ok(())
    })
    .help("How long a local browser with unsent input or a recording lasts without a call")
    .default("86400"),
    Setting::new("maxSessions", "max-sessions", "COUNT", Shape::Number, |settings, values| {
        let count = text(values).parse().ok().filter(|count| *count > 0);
        settings.sessions.max_sessions = count.ok_or("it must be a whole number, 1 or more")?;
        Ok(())
    })
    .help("The most background processes, or sessions of an HTTP server; the longest idle makes way")
    .default("32")
    .per_command(),
    Setting::new("tools", "tools", "SET", Shape::Word, |settings, values| {
        use ToolSet::{Core, Full, Lazy, Split, Tiers};
        let sets = [("core", Core), ("full", Full), ("lazy", Lazy), ("split", Split), ("tiers", Tiers)];
        settings.sessions.tool_set = one_of(values, &sets)?;
        Ok(())
    })
    .help("The tools that MCP lists: core, full, lazy, split or tiers")
    .default("core")
    .per_command(),
    Setting::new("enabled", "enabled", "BOOL", Shape::Switch, |settings, values| {
        settings.sessions.is_enabled = text(values) == "true";
        Ok(())
    })
    .help("With false, MCP lists no tool and no action reaches a browser")
    .default("true")
    .project_may_tighten(|project, user| refuse_if_looser(project.sessions.is_enabled && !user.sessions.is_enabled))
    .per_command(),
    Setting::new("httpTokenFile", "http-token-file", "FILE", Shape::Path, |settings, values| {
        settings.sessions.http_token_file = values.first().map(PathBuf::from);
        Ok(())
    })
    .help("A file with the HTTP server's bearer token, in place of TABWIRE_HTTP_TOKEN or a generated one")
    .per_command(),
    Setting::new("httpHosts", "http-hosts", "LIST", Shape::Names, |settings, values| {
        settings.sessions.http_hosts = texts(values).into_iter().map(host).collect::<Result<_, _>>()?;
        Ok(())
    })
    .help("More names that clients may reach the HTTP server by")
    .per_command(),
    Setting::new("httpOrigins", "http-origins", "LIST", Shape::Names, |settings, values| {
        settings.sessions.http_origins = texts(values).iter().map(|text| origin(text)).collect::<Result<_, _>>()?;
        Ok(())
    })
    .help("The Origin headers that the HTTP server accepts")
    .per_command(),
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Sessions {
    pub(crate) retain_timeout: Duration,
    pub(crate) unsaved_timeout: Duration,
    pub(crate) max_sessions: usize,
    pub(crate) tool_set: ToolSet,
    pub(crate) is_enabled: bool,
    pub(crate) report: Option<PathBuf>,
    pub(crate) http_token_file: Option<PathBuf>,
    pub(crate) http_hosts: Vec<String>,
    pub(crate) http_origins: Vec<Origin>,
    /// Whether this process serves a named session. The name is then the key under which a browser is retained.
    pub(crate) is_keyed: bool,
}

/// Runs in the process that owns the browser.
pub(crate) fn install(settings: &Settings, config: &mut Config) -> Result<()> {
    config.hand_off.retain_for = settings.sessions.retain_timeout;
    if settings.sessions.is_keyed {
        config.hand_off.session_key = Some(settings.session.clone());
        config.hand_off.outlasts_clients = true;
        config.hand_off.record = Some(settings.retention_record()?);
    }
    Ok(())
}

impl Settings {
    pub(crate) fn idle_limits(&self) -> IdleLimits {
        IdleLimits { usual: self.idle_timeout, with_unsaved_work: self.sessions.unsaved_timeout }
    }

    /// Fails if the settings have switched tabwire off.
    pub(crate) fn check_enabled(&self) -> Result<()> {
        match self.choices.get("enabled").filter(|_| !self.sessions.is_enabled) {
            Some(choice) => {
                Err(Error::new(Code::NotPermitted, format!("tabwire is switched off by {}", choice.origin))
                    .hint("go on without a browser, or ask the user to set enabled"))
            }
            None => Ok(()),
        }
    }

    /// Whether the user has chosen the size of a result, so that no host's usual size applies.
    pub(crate) fn names_result_bytes(&self) -> bool {
        self.choices.get(super::general::RESULT_BYTES).is_some()
    }

    /// Whether the user named a session, rather than leaving it at the default.
    pub(crate) fn names_session(&self) -> bool {
        self.choices.get("session").is_some()
    }

    /// Which browser a page action would start, for the description of the tools.
    pub(crate) fn browser_in_words(&self) -> String {
        let (backends, rank) = (&self.config.backends, |key| self.choices.get(key).map(|choice| choice.rank));
        let window = if self.config.launch.headless { "headless" } else { "visible" };
        match (backends.default.as_str(), &backends.profile) {
            _ if self.auto_connects() => "the user's own, with their logins".to_owned(),
            _ if rank("cdpUrl") > rank("backend") => "attached to a running Chromium, with its logins".to_owned(),
            ("local", Some(profile)) => format!("{window} Chromium, profile {profile}, which keeps logins"),
            ("local", None) if self.config.launch.user_data_dir.is_some() => {
                format!("{window} Chromium, which keeps logins")
            }
            ("local", None) => format!("{window} Chromium, not the user's own"),
            ("firefox", _) => format!("{window} Firefox, not the user's own"),
            (backend, _) => format!("remote, from {backend}"),
        }
    }

    pub(crate) fn sessions_dir(&self) -> Result<PathBuf> {
        Ok(self.state_dir()?.join("sessions"))
    }

    pub(crate) fn retention_record(&self) -> Result<PathBuf> {
        Ok(self.sessions_dir()?.join(format!("{}.retained", self.session)))
    }

    /// The folders of a server with many clients: the parent of each client's own folder, and the folders that all
    /// share. It fails for settings that would let one client see another's work.
    pub(crate) fn folders_for_many(&self, config: &Config) -> Result<(PathBuf, Vec<PathBuf>)> {
        let output_dir = self.folders().output_dir().to_owned();
        let holds_output = |folder: &PathBuf| {
            let shared = Folders::new(folder.clone(), Some(folder.clone()), vec![]);
            !matches!(shared.writable(&output_dir.join("session/file")), Err(PathError::Outside { .. }))
        };
        let shared = [
            (self.names_session(), "session"),
            (self.record.is_some(), "record"),
            (self.sessions.report.is_some(), "report"),
            (config.backends.profile.is_some(), "profile"),
            (config.launch.user_data_dir.is_some(), "userDataDir"),
            (self.auto_connects(), "autoConnect"),
            (config.backends.context_id.is_some(), "contextId"),
            (config.backends.attach.is_some(), "cdpUrl"),
            (super::backends::adopts(self), "httpBackend.adopt"),
            (self.allowed_folders.iter().any(holds_output), "allowedFolders that hold the output folder"),
        ];
        match shared.iter().find(|(is_set, _)| *is_set) {
            Some((_, setting)) => {
                let message = format!("--http keeps its clients apart, so it cannot run with {setting}");
                Err(Error::new(Code::InvalidArguments, message).hint("leave that setting out"))
            }
            None => Ok((output_dir, self.allowed_folders.clone())),
        }
    }
}

fn host(text: String) -> Result<String, String> {
    let is_plain = !text.contains(['/', '*', '@', '?', '#']) && Url::parse(&format!("http://{text}")).is_ok();
    if is_plain { Ok(text) } else { Err(format!("{text:?} is not a host, such as browser.example.com")) }
}

fn origin(text: &str) -> Result<Origin, String> {
    let url = Url::parse(text).ok().filter(|url| url.path() == "/" && !text.contains('*'));
    let origin = url.map(|url| url.origin()).filter(Origin::is_tuple);
    origin.ok_or_else(|| format!("{text:?} is not an origin, such as https://app.example.com"))
}

/// How long a session lasts without a call.
#[derive(Clone, Copy)]
pub(crate) struct IdleLimits {
    pub(crate) usual: Duration,
    pub(crate) with_unsaved_work: Duration,
}
