//! What a setting declares about itself, and how its values are read.

use std::{ffi::OsString, sync::LazyLock, time::Duration};

use tabwire_engine::{Code, Config, Error, Result};
use tabwire_policy::is_secret_name;

use super::Settings;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    /// Its key in a file. In upper snake case after `TABWIRE_`, it is the variable's name.
    pub(crate) key: &'static str,
    pub(crate) flag: &'static str,
    pub(crate) placeholder: &'static str,
    pub(crate) help: &'static str,
    pub(crate) shape: Shape,
    pub(crate) files: Files,
    /// Whether the value is fixed when the session starts, so that a later command cannot change it.
    pub(crate) fixed_at_launch: bool,
    /// Whether the lists from all sources are joined, so that no source can remove another's blocked domain or secret.
    pub(crate) is_cumulative: bool,
    pub(crate) binding: Option<Binding>,
    pub(crate) project_limit: Option<ProjectLimit>,
    is_plain_url: bool,
    default: Option<DefaultValue>,
    pub(crate) apply: Apply,
}

type Apply = fn(&mut Settings, &[OsString]) -> Result<(), String>;

/// Refuses a project's value that is looser than the user's. It is given the project's settings, then the user's.
type ProjectLimit = fn(&Settings, &Settings) -> Result<()>;

#[derive(Clone, Copy, Debug)]
enum DefaultValue {
    Text(&'static str),
    OfLibrary(fn(&Config) -> String),
}

/// Why a session that has ended must not come back without a flag that it ran with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    /// The setting restricts what the session may do, or names a file that does.
    Guard,
    /// The setting chooses which browser the session drives.
    Browser,
}

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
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
    /// Only the user's own file. A project's file may have been written by someone whom the user does not trust.
    Users,
    Any,
}

impl Setting {
    /// Creates a setting with the safe defaults: a project's file cannot set it, and it is fixed at launch.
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
            is_cumulative: false,
            binding: None,
            project_limit: None,
            is_plain_url: false,
            default: None,
            apply,
        }
    }

    pub(crate) const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub(crate) const fn default(self, default: &'static str) -> Self {
        Self { default: Some(DefaultValue::Text(default)), ..self }
    }

    /// Takes the default from `Config::default()`, so that the value is defined in one place. `spell` formats it.
    pub(crate) const fn library_default(self, spell: fn(&Config) -> String) -> Self {
        Self { default: Some(DefaultValue::OfLibrary(spell)), ..self }
    }

    pub(crate) const fn cumulative(self) -> Self {
        Self { is_cumulative: true, ..self }
    }

    pub(crate) const fn binding(self, binding: Binding) -> Self {
        Self { binding: Some(binding), ..self }
    }

    /// A project's file may hold it too, with a value that `limit` accepts.
    pub(crate) const fn project_may_tighten(self, limit: ProjectLimit) -> Self {
        Self { files: Files::Any, project_limit: Some(limit), ..self }
    }

    /// Marks a URL setting that rejects user information and queries, and so can be shown without masking.
    pub(crate) const fn plain_url(self) -> Self {
        Self { is_plain_url: true, ..self }
    }

    pub(crate) const fn files(self, files: Files) -> Self {
        Self { files, ..self }
    }

    pub(crate) const fn per_command(self) -> Self {
        Self { fixed_at_launch: false, ..self }
    }

    pub(crate) fn default_text(&self) -> Option<String> {
        static LIBRARY: LazyLock<Config> = LazyLock::new(Config::default);
        self.default.map(|default| match default {
            DefaultValue::Text(text) => text.to_owned(),
            DefaultValue::OfLibrary(spell) => spell(&LIBRARY),
        })
    }

    /// A table may hold headers, and an address or an argument may hold a password or a token.
    pub(crate) fn may_hold_credential(&self) -> bool {
        match self.shape {
            Shape::Table | Shape::Arguments => true,
            Shape::Word => (self.key.ends_with("Url") && !self.is_plain_url) || is_secret_name(self.key),
            _ => false,
        }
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

/// The name under which `one_of` finds `value`.
pub(crate) fn name_of<T: PartialEq>(value: &T, choices: &[(&str, T)]) -> String {
    choices.iter().filter(|(_, choice)| choice == value).map(|(name, _)| *name).collect()
}

/// The usual rule for a guard that a project may set.
pub(crate) fn refuse_if_looser(is_looser: bool) -> Result<()> {
    if is_looser { Err(project_fault("a project can only tighten the user's guard")) } else { Ok(()) }
}

pub(crate) fn project_fault(problem: &str) -> Error {
    Error::new(Code::InvalidArguments, problem).hint("correct that setting; tabwire --help lists them")
}

pub(crate) fn seconds(values: &[OsString]) -> Result<Duration, String> {
    let seconds = text(values).parse().ok().filter(|seconds| (0.001..=1e7).contains(seconds));
    Ok(Duration::from_secs_f64(seconds.ok_or("it must be a number of seconds from 0.001 to 10000000")?))
}
