//! Sets and unsets one key in a settings file, which is written only if the loader accepts the result.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use tabwire_engine::{Code, Error, Result};
use toml::Value;

use super::{
    Flags, PROJECT_FILE,
    load::{
        choices::{Choices, Rank},
        layer::{self, split_names},
        sources::Places,
    },
    only_narrows,
    setting::{Setting, Shape, text, texts},
    topics::{SETTINGS, backends},
};
use crate::{
    edit::{self, Readers},
    platform::working_dir,
};

/// Tables that never nest, so that a dot after the setting's name is part of the field's name.
const FLAT_TABLES: [&str; 2] = ["headers", "firefoxPrefs"];

/// A setting, or a field of one that is a table.
pub(crate) struct Key {
    pub(crate) setting: &'static Setting,
    pub(crate) fields: Vec<String>,
}

impl Key {
    /// Parses a setting's key or flag name, ignoring case, dashes and underscores. Fields follow after dots.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let (name, fields) = text.split_once('.').map_or((text, None), |(name, fields)| (name, Some(fields)));
        let is_named = |setting: &&Setting| [setting.key, setting.flag].map(layer::fold).contains(&layer::fold(name));
        let invalid = |problem| Error::new(Code::InvalidArguments, problem).hint("tabwire config lists the settings");
        let setting = SETTINGS.iter().copied().find(is_named).ok_or_else(|| invalid(layer::unknown_key(name)))?;
        let fields: Vec<String> = match fields {
            None => Vec::new(),
            Some(_) if !matches!(setting.shape, Shape::Table | Shape::Secrets) => {
                return Err(invalid(format!("{} has no fields", setting.key)));
            }
            Some(field) if FLAT_TABLES.contains(&setting.key) => vec![field.to_owned()],
            Some(fields) => fields.split('.').map(str::to_owned).collect(),
        };
        if fields.iter().any(String::is_empty) {
            return Err(invalid(format!("the name of a field of {} is empty", setting.key)));
        }
        Ok(Self { setting, fields })
    }

    pub(crate) fn path(&self) -> Vec<&str> {
        [self.setting.key].into_iter().chain(self.fields.iter().map(String::as_str)).collect()
    }
}

/// The file that a change goes to.
pub(crate) struct SettingsFile {
    pub(crate) path: PathBuf,
    /// Set for a project's file only. It holds the user's settings, which the project may tighten but not loosen.
    limit: Option<Choices>,
}

impl SettingsFile {
    pub(crate) fn of(flags: &Flags, is_projects: bool) -> Result<Self> {
        let places = Places::of(flags)?;
        if !is_projects {
            let homeless = || Error::new(Code::FileError, "there is no home folder").hint("set TABWIRE_HOME");
            return Ok(Self { path: places.user.ok_or_else(homeless)?, limit: None });
        }
        if places.is_named {
            return Err(Error::new(Code::InvalidArguments, "--project and --config name different files")
                .hint("leave one of them out"));
        }
        let limit = Some(places.users_choices().unwrap_or_default());
        Ok(Self { path: places.project.unwrap_or(working_dir()?.join(PROJECT_FILE)), limit })
    }

    /// Writes a value, and returns whether the file changed.
    pub(crate) fn set(&self, key: &Key, words: &[String]) -> Result<bool> {
        let readings = readings(key, words)?;
        self.update(|old| {
            let attempt = |value: &Value| {
                let change = |root: &mut toml_edit::Item| match value {
                    // A secret's domains can change without its value being given again.
                    Value::Table(secrets) if key.setting.shape == Shape::Secrets && key.fields.is_empty() => {
                        let mut each = secrets.iter();
                        each.try_for_each(|(name, it)| edit::toml::put(root, &[key.setting.key, name, "domains"], it))
                    }
                    _ => edit::toml::put(root, &key.path(), value),
                };
                let new = edit::toml::edit(old, change).map_err(|problem| edit::left_alone(&self.path, &problem))?;
                self.check(&new, key.setting).map(|()| new)
            };
            let first = attempt(&readings.0);
            first.or_else(|error| readings.1.iter().find_map(|other| attempt(other).ok()).ok_or(error))
        })
    }

    /// Removes a key, and returns whether the file changed. An unknown key is removed too, if spelt as in the file.
    pub(crate) fn unset(&self, name: &str) -> Result<bool> {
        let key = Key::parse(name);
        self.update(|old| {
            let mut is_stray = false;
            let new = edit::toml::edit(old, |root| {
                is_stray = root.get(name).is_some() && SETTINGS.iter().all(|setting| setting.key != name);
                match &key {
                    Ok(key) if !is_stray => edit::toml::remove(root, &key.path()),
                    _ => edit::toml::remove(root, &[name]),
                }
                Ok(())
            });
            let new = new.map_err(|problem| edit::left_alone(&self.path, &problem))?;
            match &key {
                _ if is_stray => Ok(new),
                Ok(key) => self.check(&new, key.setting).map(|()| new),
                Err(unknown) => Err(unknown.clone()),
            }
        })
    }

    fn update(&self, change: impl FnMut(&str) -> Result<String>) -> Result<bool> {
        edit::update(&self.path, if self.limit.is_some() { Readers::Usual } else { Readers::Owner }, change)
    }

    /// Validates only this setting, so that a file with several errors can be fixed one setting at a time.
    fn check(&self, text: &str, setting: &Setting) -> Result<()> {
        let mut table: toml::Table = text.parse().map_err(|_| edit::left_alone(&self.path, "it is not TOML"))?;
        let Some(value) = table.remove(setting.key) else { return Ok(()) };
        let rank = if self.limit.is_some() { Rank::ProjectFile } else { Rank::UserFile };
        let choice = layer::entry(setting, value, rank, &self.path).map_err(unwritten)?;
        let problem = backends::objection(setting.key, &choice.values, &|other| table.contains_key(other));
        problem.map_or(Ok(()), |problem| Err(unwritten(layer::fault(&choice.origin, &problem))))?;
        let mut alone = Choices::default();
        alone.set(setting, choice);
        self.limit.as_ref().map_or(Ok(()), |limit| only_narrows(&alone, limit).map_err(unwritten))
    }
}

fn unwritten(error: Error) -> Error {
    error.hint("nothing was written; tabwire --help describes each setting")
}

/// Converts command-line words to a TOML value. Returns the most likely reading, and alternatives to try if it fails.
fn readings(key: &Key, words: &[String]) -> Result<(Value, Vec<Value>)> {
    let Key { setting, fields } = key;
    let fault = |problem: &str| unwritten(layer::fault(&key.path().join("."), problem));
    let is_list = matches!(setting.shape, Shape::Names | Shape::Folders | Shape::Arguments | Shape::Secrets);
    match words {
        _ if words.iter().any(|word| word.trim().is_empty()) => Err(fault("it is empty; unset removes a setting")),
        [word] if !fields.is_empty() => {
            // Only the setting's own parser knows a field's type, so offer JSON first, then a string, then a list.
            let (typed, text) = (serde_json::from_str::<Value>(word).ok(), Value::from(word.as_str()));
            Ok((typed.unwrap_or_else(|| text.clone()), vec![text, split_names(word).into()]))
        }
        [_, _, ..] if !is_list || !fields.is_empty() => Err(fault("it takes one value; quote one that has spaces")),
        _ => Ok((whole(setting, words, &working_dir()?).map_err(unwritten)?, Vec::new())),
    }
}

/// Takes the words as the setting's flag would, so a relative path starts at the working directory.
fn whole(setting: &Setting, words: &[String], working_dir: &Path) -> Result<Value> {
    let items = |word: &String| match setting.shape {
        Shape::Names => layer::split(setting, word.as_ref()),
        Shape::Arguments | Shape::Folders if word.starts_with('[') => serde_json::from_str::<Vec<String>>(word)
            .map(|items| items.into_iter().map(OsString::from).collect())
            .map_err(|_| "it is not a JSON list of strings".to_owned()),
        _ => Ok(vec![word.into()]),
    };
    let values = words.iter().map(items).collect::<Result<Vec<_>, _>>().map(|lists| lists.concat());
    let values = layer::choice(setting, values, Rank::Flag, setting.key.to_owned(), working_dir)?.values;
    if values.iter().any(|value| value.to_str().is_none()) {
        return Err(layer::fault(setting.key, "its path is not UTF-8"));
    }
    let one = text(&values);
    let value = match setting.shape {
        Shape::Switch => Some((one == "true").into()),
        Shape::Number => one.parse().map(Value::Integer).ok().or_else(|| one.parse().map(Value::Float).ok()),
        Shape::Word | Shape::Path | Shape::Program => Some(one.into()),
        Shape::Names | Shape::Folders | Shape::Arguments => Some(texts(&values).into()),
        Shape::Table => serde_json::from_str(&one).ok(),
        Shape::Secrets => {
            let domains =
                |entry: &String| entry.split_once('=').map(|(name, it)| (name.into(), split_names(it).into()));
            texts(&values).iter().map(domains).collect::<Option<toml::Table>>().map(Value::Table)
        }
    };
    value.ok_or_else(|| layer::fault(setting.key, "a file cannot hold that value; TOML has no null"))
}
