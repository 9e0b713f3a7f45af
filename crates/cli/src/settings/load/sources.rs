//! Which sources a command reads, and what each of them says.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use serde::Serialize;
use serde_json::Value;
use tabwire_engine::Result;

use super::{
    choices::{Choices, Rank},
    layer,
};
use crate::{
    platform::working_dir,
    settings::{
        Flags, Settings, given, project_file, shown,
        topics::{
            SETTINGS,
            general::{CONFIG, HOME},
        },
        user_file,
    },
};

/// The settings files of a command.
pub(crate) struct Places {
    /// The user's file, or the file named by `--config`. It may not exist.
    pub(crate) user: Option<PathBuf>,
    pub(crate) project: Option<PathBuf>,
    pub(crate) is_named: bool,
}

/// A setting as it is shown: without its secrets, and with where it comes from.
#[derive(Serialize)]
pub(crate) struct Listed {
    pub(crate) key: String,
    pub(crate) value: Value,
    source: &'static str,
    /// The flag, variable or file that sets it. A cumulative list has several origins, highest priority first.
    pub(crate) origins: Vec<String>,
}

impl Places {
    /// Finds the settings files. This works even if a file or a variable is invalid.
    pub(crate) fn of(flags: &Flags) -> Result<Self> {
        let working_dir = working_dir()?;
        let given = given(&working_dir, flags, &|name| sound_variable(name, &working_dir))?;
        let path = |key| given.get(key).and_then(|choice| choice.values.first()).map(PathBuf::from);
        Ok(match path(CONFIG) {
            Some(file) => Self { user: Some(file), project: None, is_named: true },
            None => Self { user: user_file(path(HOME)), project: project_file(&working_dir), is_named: false },
        })
    }

    pub(crate) fn users_choices(&self) -> Result<Choices> {
        read(self.user.as_deref(), Rank::UserFile)
    }
}

impl Settings {
    /// Loads the settings without the files and variables that are invalid, for commands such as `doctor` that must
    /// work while the settings are broken.
    pub(crate) fn salvage(flags: &Flags) -> Result<Self> {
        let working_dir = working_dir()?;
        let variables = |name: &str| sound_variable(name, &working_dir);
        Self::load_in(working_dir.clone(), flags, &variables).or_else(|_| {
            let users = Places::of(flags)?.users_choices().unwrap_or_default();
            Self::from_choices(users.overlaid(given(&working_dir, flags, &variables)?), working_dir.clone())
        })
    }

    /// The text of a setting with one value, if some source sets it.
    pub(crate) fn chosen(&self, key: &str) -> Option<String> {
        Some(self.choices.get(key)?.values.first()?.to_string_lossy().into_owned())
    }
}

/// Every setting, in the order of the manual.
pub(crate) fn list(flags: &Flags) -> Result<Vec<Listed>> {
    let (Settings { choices, working_dir, .. }, places) = (Settings::load(flags)?, Places::of(flags)?);
    let strongest_first = [
        ("flag", layer::flags(flags, &working_dir)?),
        ("variable", layer::variables(&|name| env::var_os(name), &working_dir)?),
        ("project", read(places.project.as_deref(), Rank::ProjectFile)?),
        ("user", places.users_choices()?),
    ];
    let listed = SETTINGS.iter().map(|setting| {
        let key = setting.key;
        let setters = || strongest_first.iter().filter_map(|(source, layer)| Some((*source, layer.get(key)?)));
        let counted = setters().take(if setting.is_cumulative { strongest_first.len() } else { 1 });
        let without_key = |origin: &str| origin.strip_suffix(&format!(": {key}")).unwrap_or(origin).to_owned();
        Listed {
            key: key.to_owned(),
            value: choices.or_default(setting).map_or(Value::Null, |choice| shown::value(setting, &choice.values)),
            source: setters().next().map_or("default", |(source, _)| source),
            origins: counted.map(|(_, choice)| without_key(&choice.origin)).collect(),
        }
    });
    Ok(listed.collect())
}

/// Validates the flags and makes their paths absolute, so that they work from any working directory.
pub(crate) fn portable(flags: &Flags) -> Result<Flags> {
    let checked = layer::flags(flags, &working_dir()?)?;
    Ok(flags.iter().filter_map(|(setting, _)| Some((*setting, checked.get(setting.key)?.values.clone()))).collect())
}

fn read(file: Option<&Path>, rank: Rank) -> Result<Choices> {
    file.filter(|file| file.exists()).map_or_else(|| Ok(Choices::default()), |file| layer::file(file, rank))
}

fn sound_variable(name: &str, working_dir: &Path) -> Option<OsString> {
    let value = env::var_os(name)?;
    layer::variables(&|asked| (asked == name).then(|| value.clone()), working_dir).is_ok().then_some(value)
}
