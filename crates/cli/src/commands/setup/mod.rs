//! `tabwire setup`: tabwire's entry in an MCP host's file.

mod entry;
mod program;

use std::path::Path;

use serde::Serialize;
use serde_json::json;
use tabwire_engine::Result;

use super::{
    hosts::{Host, Scope, Syntax},
    report::Report,
};
use crate::{
    edit::{self, Document, Readers},
    settings::{Flags, Settings},
};
use entry::{Entry, Existing};
use program::Program;
pub(super) use program::is_on_path;

const NAME: &str = "tabwire";

#[derive(Serialize)]
struct Fields {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changed: Option<bool>,
}

pub(super) fn run(host: &Host, file: &Path, scope: Scope, write: bool, approve: bool, flags: &Flags) -> Result<Report> {
    let program = Program::locate(|| Settings::salvage(flags)?.state_dir())?;
    let entry = Entry::new(&program.path, host, flags, scope, approve)?;
    let warning = check_settings(flags)?;
    let copied = program.put_in_place()?;
    let path = std::path::absolute(file).unwrap_or_else(|_| file.to_owned()).display().to_string();
    let mut replaced = None;
    let mut merge = |text: &str| {
        let merged = match host.syntax {
            Syntax::Json => merge_json(text, host, &entry)
                .and_then(|(text, command)| Ok((add_json_fields(text, host, &entry)?, command))),
            Syntax::Toml => merge_toml(text, host, &entry),
        };
        let (text, command) = merged.map_err(|problem| edit::left_alone(file, &problem))?;
        replaced = command.filter(|command| *command != entry.command);
        Ok(text)
    };
    if !write {
        let (text, note) = (merge("")?, format!("this belongs in {path}; --write puts it there"));
        return Ok(Report::new(&Fields { path, text: Some(text.clone()), changed: None }, text.trim_end())
            .notes(copied)
            .notes(warning)
            .aside(note));
    }
    let changed = edit::update(file, if scope == Scope::User { Readers::Owner } else { Readers::Usual }, merge)?;
    let text = match changed {
        true => format!("wrote the entry {NAME} to {path}; restart {} to use it", host.name),
        false => format!("{path} has the entry already"),
    };
    let note = replaced.map(|command| format!("the entry ran {command} before"));
    Ok(Report::new(&Fields { path, text: None, changed: Some(changed) }, text).notes(note).notes(copied).notes(warning))
}

/// Refuses an entry that names a settings file which cannot be loaded. Any other reason why the server would not start
/// is a warning, since the host has its own working directory and variables.
fn check_settings(flags: &Flags) -> Result<Option<String>> {
    match Settings::load(flags) {
        Err(error) if flags.iter().any(|(setting, _)| setting.key == "config") => Err(error),
        loaded => {
            let fault = loaded.and_then(|settings| settings.complete_config()).err();
            Ok(fault.map(|error| format!("with the settings here, the server would not start: {}", error.message)))
        }
    }
}

/// The new text, and the command that the entry had.
type Merged = Result<(String, Option<String>), String>;

fn merge_json(text: &str, host: &Host, entry: &Entry) -> Merged {
    let field = |name| [host.servers, NAME, name];
    let document = Document::parse(text)?;
    let args = document.get(&field("args"));
    let items = |list: &jsonc_parser::ast::Array<'_>| {
        list.elements.iter().map(|item| Some(item.as_string_lit()?.value.to_string())).collect()
    };
    let existing = Existing {
        command: document.get(&field("command")).and_then(|it| it.as_string_lit()).map(|it| it.value.to_string()),
        args: args.map_or(Some(Vec::new()), |args| args.as_array().and_then(items)),
        is_foreign: document.get(&field("url")).is_some()
            || document.get(&field("command")).is_some_and(|it| it.as_string_lit().is_none()),
    };
    let missing = entry.missing_from(&existing)?;
    if document.get(&[host.servers, NAME]).is_none() {
        let transport = host.names_transport.then(|| ("type", json!("stdio")));
        let fields = transport.into_iter().chain([("command", json!(entry.command)), ("args", json!(missing))]);
        return Ok((document.put(&[host.servers, NAME], fields.collect())?, None));
    }
    let mut text = match args.and_then(|args| args.as_array()) {
        Some(list) => document.append(list, &missing),
        None => document.put(&field("args"), json!(missing))?,
    };
    if existing.command.as_ref() != Some(&entry.command) {
        let with_command = Document::parse(&text)?.put(&field("command"), json!(entry.command))?;
        text = with_command;
    }
    Ok((text, existing.command))
}

fn path_of<'a>(host: &Host, field: &'a [String]) -> Vec<&'a str> {
    [host.servers, NAME].into_iter().chain(field.iter().map(String::as_str)).collect()
}

fn add_json_fields(text: String, host: &Host, entry: &Entry) -> Result<String, String> {
    entry.fields.iter().try_fold(text, |text, (field, value)| {
        let (document, path) = (Document::parse(&text)?, path_of(host, field));
        if document.get(&path).is_some() { Ok(text.clone()) } else { document.put(&path, value.clone()) }
    })
}

/// Adds those of `items` to a list of the entry that it lacks.
fn extend_toml(root: &mut toml_edit::Item, host: &Host, name: &str, items: &[String]) -> Result<(), String> {
    let Some(list) = root.get(host.servers).and_then(|it| it.get(NAME)?.get(name)) else {
        return edit::toml::put(root, &[host.servers, NAME, name], &items.to_vec().into());
    };
    let list = list.as_array().ok_or(format!("the {name} of its entry {NAME} are not a list"))?;
    let is_new = |item: &&String| name == "args" || list.iter().all(|old| old.as_str() != Some(item));
    let new: Vec<_> = items.iter().filter(is_new).collect();
    let list = root.get_mut(host.servers).and_then(|it| it.get_mut(NAME)?.get_mut(name)?.as_array_mut());
    list.into_iter().for_each(|list| new.iter().for_each(|item| list.push(item.as_str())));
    Ok(())
}

fn merge_toml(text: &str, host: &Host, entry: &Entry) -> Merged {
    let mut command = None;
    let text = edit::toml::edit(text, |root| {
        let field = |name: &str| root.get(host.servers)?.get(NAME)?.get(name);
        let items = |list: &toml_edit::Array| list.iter().map(|item| item.as_str().map(str::to_owned)).collect();

        let existing = Existing {
            command: field("command").and_then(|it| it.as_str()).map(str::to_owned),
            args: field("args").map_or(Some(Vec::new()), |args| args.as_array().and_then(items)),
            is_foreign: field("url").is_some() || field("command").is_some_and(|it| !it.is_str()),
        };
        let missing = entry.missing_from(&existing)?;
        if existing.command.as_ref() != Some(&entry.command) {
            edit::toml::put(root, &[host.servers, NAME, "command"], &entry.command.as_str().into())?;
        }
        command = existing.command;
        extend_toml(root, host, "args", &missing)?;
        for (field, value) in &entry.fields {
            let path = path_of(host, field);
            if path.iter().try_fold(&*root, |item, name| item.get(name)).is_none() {
                edit::toml::put(root, &path, &toml::Value::try_from(value).map_err(|error| error.to_string())?)?;
            }
        }
        if entry.listed_variables.is_empty() {
            Ok(())
        } else {
            extend_toml(root, host, "env_vars", &entry.listed_variables)
        }
    })?;
    Ok((text, command))
}
