//! Reads one source of settings: the flags, the environment or a file.

use std::{
    ffi::{OsStr, OsString},
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use tabwire_engine::{Code, Error, Result};

use super::choices::{Choice, Choices, Rank};
use crate::settings::{
    Flags, Settings,
    setting::{Files, Setting, Shape},
    topics::SETTINGS,
};

const FORMAT_VERSION: i64 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

pub(crate) fn flags(flags: &Flags, working_dir: &Path) -> Result<Choices> {
    let mut layer = Choices::default();
    for (setting, values) in flags {
        let origin = format!("--{}", setting.flag);
        let values = match setting.shape {
            Shape::Names => values.iter().map(|value| split(setting, value)).collect::<Result<Vec<_>, _>>(),
            _ => Ok(vec![values.clone()]),
        };
        layer.set(setting, choice(setting, values.map(|lists| lists.concat()), Rank::Flag, origin, working_dir)?);
    }
    Ok(layer)
}

/// An empty variable counts as unset.
pub(crate) fn variables(lookup: &dyn Fn(&str) -> Option<OsString>, working_dir: &Path) -> Result<Choices> {
    let mut layer = Choices::default();
    for setting in SETTINGS.iter().copied() {
        let customary = (setting.key == "browserPath").then(|| "CHROME_PATH".to_owned());
        let mut names = [setting.variable()].into_iter().chain(customary);
        let found = names.find_map(|name| Some((lookup(&name).filter(|value| !value.is_empty())?, name)));
        if let Some((value, name)) = found {
            layer.set(setting, choice(setting, split(setting, &value), Rank::Variable, name, working_dir)?);
        }
    }
    Ok(layer)
}

pub(crate) fn file(path: &Path, rank: Rank) -> Result<Choices> {
    let broken = |problem: String| fault(&path.display().to_string(), &problem);
    let text = read(path).map_err(|error| broken(format!("it cannot be read: {error}")))?;
    // Only the line's number is given: a project's file may be a link to something private.
    let mut table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(0, |span| text.bytes().take(span.start).filter(|byte| *byte == b'\n').count());
        broken(format!("line {}: {}", line + 1, error.message()))
    })?;
    if table.remove("version").is_some_and(|version| version.as_integer() != Some(FORMAT_VERSION)) {
        return Err(broken(format!("version: this tabwire reads only version = {FORMAT_VERSION}")));
    }
    // Files of the first release may name the folder of a model that is no longer needed.
    table.remove("modelFolder");
    let mut layer = Choices::default();
    for (key, value) in table {
        let setting =
            SETTINGS.iter().copied().find(|setting| setting.key == key).ok_or_else(|| broken(unknown_key(&key)))?;
        layer.set(setting, entry(setting, value, rank, path)?);
    }
    Ok(layer)
}

/// Reads and checks one key of the settings file at `path`.
pub(crate) fn entry(setting: &Setting, value: toml::Value, rank: Rank, path: &Path) -> Result<Choice> {
    let values = match (setting.files, rank) {
        (Files::None, _) => Err(format!("no file can set it; use --{}", setting.flag)),
        (Files::Users, Rank::ProjectFile) => Err("a project's file cannot set it; use your own settings".into()),
        _ => from_toml(setting.shape, value),
    };
    choice(setting, values, rank, format!("{}: {}", path.display(), setting.key), path.parent().unwrap_or(path))
}

fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        Err(io::Error::other("it is larger than 1 MiB"))
    } else {
        crate::platform::decode(&bytes)
    }
}

/// Normalises a name for comparison, by dropping dashes and underscores and lowering its case.
pub(crate) fn fold(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

pub(crate) fn unknown_key(key: &str) -> String {
    if fold(key) == "headed" {
        return format!("there is no setting {key:?}; set headless to false");
    }
    let nearest = SETTINGS
        .iter()
        .copied()
        .map(|setting| (strsim::osa_distance(&fold(key), &fold(setting.key)), setting.key))
        .min();
    match nearest {
        Some((..=2, meant)) => format!("there is no setting {key:?}; use {meant}"),
        _ => format!("there is no setting {key:?}"),
    }
}

pub(crate) fn fault(origin: &str, problem: &str) -> Error {
    Error::new(Code::InvalidArguments, format!("{origin}: {problem}"))
        .hint("correct that setting; tabwire --help lists them")
}

fn from_toml(shape: Shape, value: toml::Value) -> Result<Vec<OsString>, String> {
    use toml::Value::{Array, Boolean, Float, Integer, String};

    let one = match (shape, value) {
        (Shape::Secrets, table) => return crate::settings::topics::secrets::from_toml(table),
        (Shape::Table, toml::Value::Table(table)) => {
            serde_json::to_string(&table).map_err(|error| error.to_string())?
        }
        (Shape::Table, _) => return Err("it must be a table".into()),
        (Shape::Switch, Boolean(flag)) => flag.to_string(),
        (Shape::Switch, _) => return Err("it must be true or false, without quotes".into()),
        (Shape::Number, Integer(number)) => number.to_string(),
        (Shape::Number, Float(number)) => number.to_string(),
        (Shape::Number, _) => return Err("it must be a number, without quotes or a unit".into()),
        (Shape::Word | Shape::Path | Shape::Program, String(text)) => text,
        (Shape::Word | Shape::Path | Shape::Program, _) => return Err("it must be a string".into()),
        (_, Array(items)) if items.iter().all(toml::Value::is_str) => {
            return Ok(items.iter().filter_map(toml::Value::as_str).map(OsString::from).collect());
        }
        _ => return Err("it must be a list of strings".into()),
    };
    Ok(vec![one.into()])
}

pub(crate) fn split_names(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// The items of a list that is written as one string.
pub(crate) fn split(setting: &Setting, value: &OsStr) -> Result<Vec<OsString>, String> {
    let text = || value.to_str().map(str::trim).ok_or("it is not UTF-8");
    let items = match setting.shape {
        Shape::Folders => {
            return Ok(std::env::split_paths(value)
                .map(PathBuf::into_os_string)
                .filter(|dir| !dir.is_empty())
                .collect());
        }
        Shape::Names | Shape::Arguments if text()?.starts_with("[\"") || text()? == "[]" => {
            serde_json::from_str(text()?).map_err(|error| format!("it is not a JSON list of strings: {error}"))?
        }
        Shape::Names => split_names(text()?),
        Shape::Secrets => text()?.split([' ', ';']).filter(|entry| !entry.is_empty()).map(str::to_owned).collect(),
        // An argument may hold spaces and commas, so only the next `--` ends it.
        Shape::Arguments if text()?.starts_with("--") => {
            text()?[2..].split(" --").map(|argument| format!("--{}", argument.trim_end())).collect()
        }
        Shape::Arguments => serde_json::from_str(text()?).map_err(|_| "it must start with --, or be a JSON list")?,
        _ => return Ok(vec![value.to_owned()]),
    };
    Ok(items.into_iter().map(OsString::from).collect())
}

/// Normalises and validates a value. It is validated even if another source will override it.
pub(crate) fn choice(
    setting: &Setting,
    values: Result<Vec<OsString>, String>,
    rank: Rank,
    origin: String,
    base: &Path,
) -> Result<Choice> {
    let checked = values.and_then(|values| {
        let values = values.into_iter().map(|value| normalise(setting.shape, value, base));
        let mut values = values.collect::<Result<Vec<_>, _>>()?;
        if setting.shape == Shape::Names {
            values.sort();
            values.dedup();
        }
        (setting.apply)(&mut Settings::blank(PathBuf::new()), &values).map(|()| values)
    });
    match checked {
        Ok(values) => Ok(Choice { values, rank, origin }),
        Err(problem) => Err(fault(&origin, &problem)),
    }
}

fn normalise(shape: Shape, value: OsString, base: &Path) -> Result<OsString, String> {
    let path = Path::new(&value);
    match shape {
        _ if value.is_empty() => Err("it is empty".into()),
        Shape::Program if path.file_name() == Some(&value) => Ok(value),
        Shape::Program | Shape::Path | Shape::Folders => {
            Ok(base.join(crate::platform::expand_home(path)).components().collect::<PathBuf>().into())
        }
        Shape::Switch => match value.to_string_lossy().trim().to_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok("true".into()),
            "false" | "0" | "no" | "off" => Ok("false".into()),
            _ => Err("it must be true or false".into()),
        },
        Shape::Arguments | Shape::Secrets | Shape::Table => {
            Ok(value.into_string().map_err(|_| "it is not UTF-8")?.into())
        }
        Shape::Number | Shape::Word | Shape::Names => Ok(value.to_str().ok_or("it is not UTF-8")?.trim().into()),
    }
}
