//! `tabwire config`: shows and changes settings.

use serde::Serialize;
use serde_json::Value;
use tabwire_engine::Result;
use tabwire_providers::find_browser;

use super::{hosts::Scope, report::Report};
use crate::settings::{self, Flags, Key, Listed, Settings, SettingsFile};

pub(crate) enum ConfigOp {
    Show,
    Get { key: String },
    Set { key: String, values: Vec<String>, scope: Scope },
    Unset { key: String, scope: Scope },
}

#[derive(Serialize)]
struct All {
    settings: Vec<Listed>,
}

#[derive(Serialize)]
struct Change {
    key: String,
    path: String,
    changed: bool,
}

pub(super) fn run(op: ConfigOp, flags: &Flags) -> Result<Report> {
    let (name, values, scope) = match op {
        ConfigOp::Show => return show(flags),
        ConfigOp::Get { key } => return get(&Key::parse(&key)?, flags),
        ConfigOp::Set { key, values, scope } => (key, Some(values), scope),
        ConfigOp::Unset { key, scope } => (key, None, scope),
    };
    let (file, key) = (SettingsFile::of(flags, scope == Scope::Project)?, Key::parse(&name));
    let changed = match &values {
        Some(values) => file.set(key.as_ref().map_err(Clone::clone)?, values)?,
        None => file.unset(&name)?,
    };
    let (name, path) = (key.as_ref().map_or(name, |key| key.path().join(".")), file.path.display().to_string());
    let text = match (values.is_some(), changed) {
        (true, true) => format!("set {name} in {path}"),
        (true, false) => format!("{name} has that value already in {path}"),
        (false, true) => format!("removed {name} from {path}"),
        (false, false) => format!("{name} is not in {path}"),
    };
    let note = match settings::list(flags) {
        Err(fault) => Some(format!("the settings have a fault: {}", fault.message)),
        Ok(all) => all.into_iter().find(|it| key.as_ref().is_ok_and(|key| key.setting.key == it.key)).and_then(|it| {
            let is_from_elsewhere = !it.origins.is_empty() && !it.origins.contains(&path);
            is_from_elsewhere.then(|| format!("the value in effect is from {}", origins(&it)))
        }),
    };
    // A missing browser gets a note rather than an error, because the user may be about to install it.
    let chooses_browser = values.is_some() && matches!(name.as_str(), "browserPath" | "channel");
    let missing = chooses_browser.then(|| find_browser(&Settings::load(flags).ok()?.config.launch).err()).flatten();
    Ok(Report::new(&Change { key: name, path, changed }, text).notes(note).notes(missing.map(|it| it.to_string())))
}

fn show(flags: &Flags) -> Result<Report> {
    let settings = settings::list(flags)?;
    let width = settings.iter().map(|it| it.key.len()).max().unwrap_or_default();
    let line = |it: &Listed| match &it.value {
        Value::Null => format!("{:width$}  not set", it.key),
        value => format!("{:width$}  {value}  ({})", it.key, origins(it)),
    };
    let text = settings.iter().map(line).collect::<Vec<_>>().join("\n");
    Ok(Report::new(&All { settings }, text))
}

/// Only the value goes to standard output, for scripts.
fn get(key: &Key, flags: &Flags) -> Result<Report> {
    let found = settings::list(flags)?.into_iter().find(|it| it.key == key.setting.key);
    let mut listed = found.ok_or_else(|| crate::platform::internal("a setting is not listed", &key.setting.key))?;
    listed.key = key.path().join(".");
    listed.value = key.fields.iter().fold(&listed.value, |value, field| &value[field]).clone();
    let (text, note) = match &listed.value {
        Value::Null => (String::new(), format!("{} is not set", listed.key)),
        Value::String(text) => (text.clone(), format!("({})", origins(&listed))),
        value => (value.to_string(), format!("({})", origins(&listed))),
    };
    Ok(Report::new(&listed, text).aside(note))
}

fn origins(listed: &Listed) -> String {
    if listed.origins.is_empty() { "default".to_owned() } else { listed.origins.join(", ") }
}
