//! What a setting declares about itself, and how its values are read.

use std::{ffi::OsString, time::Duration};

use tabwire_engine::Result;

use super::Settings;

#[derive(Debug)]
pub(crate) struct Setting {
    /// Its key in a file. In upper snake case after `TABWIRE_`, it is the variable's name.
    pub(crate) key: &'static str,
    pub(crate) flag: &'static str,
    pub(crate) placeholder: &'static str,
    pub(crate) help: &'static str,
    pub(crate) shape: Shape,
    pub(crate) files: Files,
    /// Whether a running session is stuck with the value that it began with.
    pub(crate) fixed_at_launch: bool,
    pub(crate) default: Option<&'static str>,
    pub(crate) apply: Apply,
}

type Apply = fn(&mut Settings, &[OsString]) -> Result<(), String>;

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Switch,
    Number,
    Word,
    Path,
    /// A path, or a bare name to look up on `PATH`.
    Program,
    /// A list whose items have no commas.
    Names,
    Folders,
    /// A list of command-line arguments.
    Arguments,
    /// A list of `NAME=domain,domain`; in a file, a table of tables.
    Secrets,
    /// A table in a file, and a JSON object elsewhere. Its one value is JSON text.
    Table,
}

/// Which files may hold a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Files {
    None,
    /// Not a project's, which may come from a stranger.
    Users,
    Any,
}

impl Setting {
    /// The safe choices are the defaults: no project may set it, and a session notices when it differs.
    pub(crate) const fn new(
        key: &'static str,
        flag: &'static str,
        placeholder: &'static str,
        shape: Shape,
        apply: Apply,
    ) -> Self {
        Self {
            key,
            flag,
            placeholder,
            help: "",
            shape,
            files: Files::Users,
            fixed_at_launch: true,
            default: None,
            apply,
        }
    }

    pub(crate) const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub(crate) const fn default(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    pub(crate) const fn files(self, files: Files) -> Self {
        Self { files, ..self }
    }

    pub(crate) const fn per_command(self) -> Self {
        Self { fixed_at_launch: false, ..self }
    }

    pub(crate) fn variable(&self) -> String {
        let snake = self.key.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]));
        format!("TABWIRE_{}", snake.collect::<String>().to_uppercase())
    }
}

pub(crate) fn texts(values: &[OsString]) -> Vec<String> {
    values.iter().map(|value| value.to_string_lossy().into_owned()).collect()
}

pub(crate) fn text(values: &[OsString]) -> String {
    texts(values).concat()
}

pub(crate) fn one_of<T: Copy>(values: &[OsString], choices: &[(&str, T)]) -> Result<T, String> {
    let given = text(values).replace('-', "_");
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given)).map(|(_, choice)| *choice);
    found.ok_or_else(|| {
        format!("it must be one of {}", choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", "))
    })
}

pub(crate) fn seconds(values: &[OsString]) -> Result<Duration, String> {
    let seconds = text(values).parse().ok().filter(|seconds| (0.001..=1e7).contains(seconds));
    Ok(Duration::from_secs_f64(seconds.ok_or("it must be a number of seconds from 0.001 to 10000000")?))
}
