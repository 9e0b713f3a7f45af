//! `tabwire doctor`: checks what tabwire needs, without contacting another machine.

mod browser;
mod models;

use std::{collections::BTreeMap, path::Path};

use serde::Serialize;
use tabwire_cookies::{Computer, KeyringState};
use tabwire_engine::{Code, Error, Result};
use tabwire_policy::Redactor;

use super::report::Report;
use crate::{
    platform::block_on,
    settings::{self, Flags, Places, Settings},
};

#[derive(Serialize)]
struct Fields {
    version: &'static str,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: &'static str,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<String>,
}

/// The result of a check that did not fail. A failed check is an `Err` instead.
enum Finding {
    Fine(String),
    /// Only some features are affected. The second text is the remedy.
    Warning(String, &'static str),
    Skipped(&'static str),
}

pub(super) fn run(flags: &Flags) -> Result<Report> {
    let settings = Settings::salvage(flags)?;
    let mut findings = vec![("settings", sources(flags)), ("state", state_folder(&settings))];
    findings.extend(block_on(browser::check(&settings))?);
    findings.extend(models::check(&settings));
    findings.extend([("keys", Ok(keys(&settings))), ("keyring", block_on(keyring()))]);

    let failed: Vec<_> = findings.iter().filter_map(|(name, found)| Some((*name, found.as_ref().err()?))).collect();
    let error = failed.first().map(|(_, first)| {
        let names: Vec<_> = failed.iter().map(|(name, _)| *name).collect();
        Error::new(first.code, format!("these checks failed: {}", names.join(", "))).hint(first.hint.clone())
    });
    let fields = Fields { version: env!("CARGO_PKG_VERSION"), checks: findings.into_iter().map(Check::new).collect() };
    let lines: Vec<_> = fields.checks.iter().map(Check::lines).collect();
    Ok(Report::new(&fields, format!("tabwire {}\n{}", fields.version, lines.join("\n"))).failing(error))
}

impl Check {
    fn new((name, found): (&'static str, Result<Finding>)) -> Self {
        let (status, detail, remedy) = match found {
            Ok(Finding::Fine(detail)) => ("ok", detail, None),
            Ok(Finding::Warning(detail, remedy)) => ("warning", detail, Some(remedy.to_owned())),
            Ok(Finding::Skipped(why)) => ("skipped", why.to_owned(), None),
            Err(error) => ("failed", error.message.clone(), Some(error.hint.clone())),
        };
        Self { name, status, detail: Redactor::with_credential_shapes().redact(&detail).into_owned(), remedy }
    }

    fn lines(&self) -> String {
        let remedy = self.remedy.iter().map(|remedy| format!("remedy: {remedy}"));
        let lines: Vec<_> = self.detail.lines().map(str::to_owned).chain(remedy).collect();
        format!("{:8} {:11} {}", self.status, self.name, lines.join(&format!("\n{:21}", "")))
    }
}

fn sources(flags: &Flags) -> Result<Finding> {
    let with_remedy = |error: Error| {
        error.hint("correct it, by hand or with tabwire config set or unset; the other checks left its source out")
    };
    let (listed, places) = (settings::list(flags).map_err(with_remedy)?, Places::of(flags)?);
    let loaded = Settings::load(flags)?;
    if let Err(off) = loaded.check_enabled() {
        return Ok(Finding::Warning(off.message.clone(), "set enabled to true there, or no host is offered a tool"));
    }
    loaded.complete_config()?;
    let mut keys: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for setting in &listed {
        setting.origins.iter().for_each(|origin| keys.entry(origin.clone()).or_default().push(&setting.key));
    }
    let mut lines = Vec::new();
    for file in places.user.iter().chain(&places.project) {
        let nothing = if file.exists() { "nothing in effect" } else { "no such file" };
        let keys = keys.remove(&file.display().to_string()).map_or_else(|| nothing.to_owned(), |keys| keys.join(", "));
        lines.push(format!("{}: {keys}", file.display()));
    }
    lines.extend(keys.iter().map(|(origin, keys)| format!("{origin}: {}", keys.join(", "))));
    Ok(Finding::Fine(lines.join("\n")))
}

/// Checks that the state folder is writable. A missing folder is not created; its nearest existing ancestor is tested.
fn state_folder(settings: &Settings) -> Result<Finding> {
    let sessions = settings.sessions_dir()?;
    let nearest = sessions.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(nearest).map_err(|error| {
        Error::new(Code::FileError, format!("cannot write in {}: {}", nearest.display(), error.kind()))
            .hint("make it yours again, as after a run under sudo, or set TABWIRE_HOME to a folder of your own")
    })?;
    Ok(Finding::Fine(settings.state_dir()?.display().to_string()))
}

fn keys(settings: &Settings) -> Finding {
    let (secrets, models) = (|| settings.config.secrets.values(), models::keys_that_are_set().into_iter());
    let found = models.map(str::to_owned).chain(settings.cloud_keys());
    let found: Vec<_> =
        found.chain(secrets().filter_map(|(name, value)| value.map(|_| format!("secret {name}")))).collect();
    let found = if found.is_empty() { "none found".to_owned() } else { format!("found {}", found.join(", ")) };
    let unset: Vec<_> = secrets().filter(|(_, value)| value.is_none()).map(|(name, _)| name).collect();
    if unset.is_empty() {
        return Finding::Fine(found);
    }
    Finding::Warning(
        format!("{found}\nsecrets without a value: {}", unset.join(", ")),
        "set the variables of those names",
    )
}

async fn keyring() -> Finding {
    match KeyringState::of(&Computer::current()).await {
        Some(KeyringState { name, is_locked: Some(false), .. }) => Finding::Fine(format!("{name}, unlocked")),
        Some(KeyringState { name, is_locked: None, .. }) => {
            Finding::Fine(format!("{name}, which may ask on first use"))
        }
        Some(KeyringState { name, .. }) => {
            Finding::Warning(format!("{name}, locked"), "unlock it, or cookie-import will ask you to")
        }
        None => Finding::Warning(
            "none answers, so cookie-import cannot read cookies whose key is kept in one".to_owned(),
            "run tabwire in your desktop session, or import from Firefox or from a file",
        ),
    }
}
