//! The one settings loader: flags, then `TABWIRE_*` variables, then the project's file, then the user's.

mod change;
mod checkup;
mod load;
#[cfg(test)]
mod manual;
mod setting;
mod shown;
#[cfg(test)]
mod tests;
mod topics;
mod variables;

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    time::Duration,
};

use etcetera::BaseStrategy;
use tabwire_engine::{Code, Config, Error, Result};
use tabwire_policy::Folders;
use tabwire_tools::Tools;

use crate::platform::working_dir;
use load::{choices::Rank, layer};
use topics::{
    backends,
    general::{CONFIG, HOME},
    hosted, profiles, sessions, webdriver,
};

pub(crate) use change::{Key, SettingsFile};
pub(crate) use load::{
    choices::Choices,
    layer::split_names,
    sources::{Listed, Places, list, portable},
};
pub(crate) use setting::{Binding, Setting, Shape};
pub(crate) use shown::holds_credential;
pub(crate) use topics::{SETTINGS, profiles::RIVALS, sessions::IdleLimits};
pub(crate) use variables::variables_read;

pub(crate) const PROJECT_FILE: &str = "tabwire.toml";
const USER_FILE: &str = "config.toml";
/// The folder for the copy of this program that `setup` may make.
pub(crate) const PROGRAM_FOLDER: &str = "bin";
const STATE_FOLDERS: [&str; 8] =
    [PROGRAM_FOLDER, "consent", "everyday", "sessions", "profiles", "saved-profiles", "clouds", "browsers"];

/// The settings given on the command line, each with its values.
pub(crate) type Flags = Vec<(&'static Setting, Vec<OsString>)>;

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) config: Config,
    pub(crate) working_dir: PathBuf,
    pub(crate) idle_timeout: Duration,
    pub(crate) session: String,
    /// The raw values, with their origins, from which the other fields were built.
    pub(crate) choices: Choices,
    record: Option<PathBuf>,
    hosted: hosted::Hosted,
    lexical_only: bool,
    pub(crate) webdriver: webdriver::WebDriver,
    pub(crate) sessions: sessions::Sessions,
    output_dir: Option<PathBuf>,
    allowed_folders: Vec<PathBuf>,
    pub(crate) allowed_hidden: Vec<String>,
}

impl Settings {
    pub(crate) fn load(flags: &Flags) -> Result<Self> {
        Self::load_in(working_dir()?, flags, &|name| env::var_os(name))
    }

    pub(crate) fn load_without_files(flags: &Flags) -> Result<Self> {
        let working_dir = working_dir()?;
        Self::from_choices(given(&working_dir, flags, &|name| env::var_os(name))?, working_dir)
    }

    fn load_in(working_dir: PathBuf, flags: &Flags, variables: &dyn Fn(&str) -> Option<OsString>) -> Result<Self> {
        let given = given(&working_dir, flags, variables)?;
        let path = |key| given.get(key).and_then(|choice| choice.values.first()).map(PathBuf::from);
        let files = match path(CONFIG) {
            Some(file) => layer::file(&file, Rank::UserFile)?,
            None => usual_files(path(HOME), &working_dir)?,
        };
        Self::from_choices(files.overlaid(given), working_dir)
    }

    pub(crate) fn from_choices(choices: Choices, working_dir: PathBuf) -> Result<Self> {
        let mut settings = Self::blank(working_dir);
        for setting in SETTINGS.iter().copied() {
            if let Some(choice) = choices.or_default(setting) {
                (setting.apply)(&mut settings, &choice.values).map_err(|why| layer::fault(&choice.origin, &why))?;
            }
        }
        Ok(Self { choices, ..settings })
    }

    /// The settings before any default or chosen value is applied.
    fn blank(working_dir: PathBuf) -> Self {
        Self {
            config: Config::default(),
            working_dir,
            idle_timeout: Duration::ZERO,
            session: String::new(),
            choices: Choices::default(),
            record: None,
            hosted: hosted::Hosted::default(),
            lexical_only: false,
            webdriver: webdriver::WebDriver::default(),
            sessions: sessions::Sessions::default(),
            output_dir: None,
            allowed_folders: Vec::new(),
            allowed_hidden: Vec::new(),
        }
    }

    /// Creates the `Tools` that run actions in a process that owns a browser.
    pub(crate) fn tools(&self) -> Result<Tools> {
        let mut tools = Tools::new(self.complete_config()?);
        if let Some(file) = &self.sessions.report {
            tools = tools.report(file)?;
        }
        match &self.record {
            Some(file) => tools.record(file),
            None => Ok(tools),
        }
    }

    /// The session's settings, with its models and its back ends.
    pub(crate) fn complete_config(&self) -> Result<Config> {
        let mut config = self.config.clone();
        if self.lexical_only {
            config.classifier = std::sync::Arc::new(tabwire_targeting::Local::lexical());
        }
        // Last, since a cascade wraps the local classifier.
        self.hosted.install(&mut config).map_err(|error| Error::new(Code::InvalidArguments, error.to_string()))?;
        backends::install(self, &mut config)?;
        profiles::install(self, &mut config)?;
        topics::consent::install(self, &mut config);
        webdriver::install(self, &mut config)?;
        sessions::install(self, &mut config)?;
        Ok(config)
    }

    pub(crate) fn has_chat_model(&self) -> bool {
        self.hosted.chat.name.is_some()
    }

    pub(crate) fn folders(&self) -> Folders {
        let folders = Folders::new(self.working_dir.clone(), self.output_dir.clone(), self.allowed_folders.clone());
        let folders = folders.with_fallback(|| self.state_dir().ok().map(|dir| tabwire_engine::fallback_dir(&dir)));
        folders.allowing_names(&self.allowed_hidden).reserving(&self.own_files(), &[PROJECT_FILE])
    }

    /// The paths that hold tabwire's own settings, keys, logins and browsers. A call may neither upload nor replace
    /// them.
    pub(crate) fn own_files(&self) -> Vec<PathBuf> {
        let state = self.state_dir().into_iter().flat_map(|dir| STATE_FOLDERS.map(|name| dir.join(name)));
        let users = [self.config.launch.home.clone(), None].into_iter().filter_map(user_file);
        let named = self.choices.get(CONFIG).and_then(|choice| choice.values.first()).map(PathBuf::from);
        state
            .chain(self.config.launch.user_data_dir.clone())
            .chain(users)
            .chain(named)
            .chain(self.sessions.http_token_file.clone())
            .chain(crate::log::file())
            .collect()
    }

    /// Where state is kept between commands.
    pub(crate) fn state_dir(&self) -> Result<PathBuf> {
        let dir = self.config.launch.home.clone().or_else(tabwire_providers::state_dir);
        dir.ok_or_else(|| Error::new(Code::FileError, "there is no home folder").hint("set TABWIRE_HOME"))
    }
}

fn given(working_dir: &Path, flags: &Flags, variables: &dyn Fn(&str) -> Option<OsString>) -> Result<Choices> {
    Ok(layer::variables(variables, working_dir)?.overlaid(layer::flags(flags, working_dir)?))
}

fn user_file(home: Option<PathBuf>) -> Option<PathBuf> {
    let folder = home.or_else(|| Some(etcetera::choose_base_strategy().ok()?.config_dir().join("tabwire")))?;
    Some(folder.join(USER_FILE))
}

fn project_file(working_dir: &Path) -> Option<PathBuf> {
    working_dir.ancestors().map(|dir| dir.join(PROJECT_FILE)).find(|file| file.is_file())
}

fn usual_files(home: Option<PathBuf>, working_dir: &Path) -> Result<Choices> {
    let user_file = user_file(home).filter(|file| file.symlink_metadata().is_ok());
    let user = user_file.map(|file| layer::file(&file, Rank::UserFile)).transpose()?.unwrap_or_default();
    let Some(project_file) = project_file(working_dir) else { return Ok(user) };
    let project = layer::file(&project_file, Rank::ProjectFile)?;
    only_narrows(&project, &user)?;
    Ok(user.overlaid(project))
}

fn only_narrows(project: &Choices, user: &Choices) -> Result<()> {
    let settings = |choices: &Choices| Settings::from_choices(choices.clone(), PathBuf::new());
    let (wanted, limit) = (settings(project)?, settings(user)?);
    for setting in SETTINGS.iter() {
        if let Some((check, choice)) = setting.project_limit.zip(project.get(setting.key)) {
            check(&wanted, &limit).map_err(|mut error| {
                error.message = format!("{}: {}", choice.origin, error.message);
                error
            })?;
        }
    }
    Ok(())
}
