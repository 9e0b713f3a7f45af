//! Browsers whose logins last: persistent profiles, a folder of the user's own, and their everyday browser.

use std::{path::PathBuf, sync::Arc};

use tabwire_engine::{Config, Result};
use tabwire_providers::NamedProfile;

use crate::{
    profiles::{Everyday, SharedProfiles},
    settings::{
        Settings,
        load::layer,
        setting::{Binding, Setting, Shape, text},
    },
};

const AUTO_CONNECT: &str = "autoConnect";
const USER_DATA_DIR: &str = "userDataDir";

/// The pairs of settings that choose different browsers, and so cannot come from one source.
pub(crate) const RIVALS: [[&str; 2]; 5] = [
    [AUTO_CONNECT, "backend"],
    [AUTO_CONNECT, "cdpUrl"],
    [AUTO_CONNECT, "profile"],
    [USER_DATA_DIR, "profile"],
    ["backend", "cdpUrl"],
];

pub(super) static SETTINGS: &[Setting] = &[
    Setting::new("profile", "profile", "NAME", Shape::Word, |settings, values| {
        let name = text(values);
        NamedProfile::check_name(&name).map_err(|error| error.to_string())?;
        settings.config.backends.profile = Some(name);
        Ok(())
    })
    .help("A persistent profile, which keeps logins and extensions between runs")
    .binding(Binding::Browser),
    Setting::new(USER_DATA_DIR, "user-data-dir", "DIR", Shape::Path, |settings, values| {
        settings.config.launch.user_data_dir = values.first().map(PathBuf::from);
        Ok(())
    })
    .help("A browser folder of your own, in place of a profile")
    .binding(Binding::Browser),
    Setting::new(AUTO_CONNECT, "auto-connect", "BOOL", Shape::Switch, |_, _| Ok(()))
        .help("Work in your running Chrome, Edge or Brave, once it has remote debugging on")
        .default("false")
        .binding(Binding::Browser),
];

impl Settings {
    /// Whether the everyday browser is chosen, and no source of higher priority names another.
    pub(crate) fn auto_connects(&self) -> bool {
        let wish = self.choices.get(AUTO_CONNECT).filter(|choice| text(&choice.values) == "true");
        let rivals = ["backend", "cdpUrl", "profile"].into_iter().filter_map(|key| self.choices.get(key));
        wish.is_some_and(|wish| rivals.map(|rival| rival.rank).max() <= Some(wish.rank))
    }
}

/// Lets several processes share a profile, or the everyday browser.
pub(crate) fn install(settings: &Settings, config: &mut Config) -> Result<()> {
    let choice = |key| settings.choices.get(key);
    config.backends.add(Arc::new(SharedProfiles::default()));
    for [key, rival] in RIVALS {
        let given = choice(key).filter(|given| text(&given.values) != "false");
        if let Some((given, _)) = given.zip(choice(rival)).filter(|(given, other)| given.rank == other.rank) {
            return Err(layer::fault(&given.origin, &format!("set either it or {rival}, not both")));
        }
    }
    if settings.auto_connects() {
        config.backends.add(Arc::new(Everyday::new(settings.state_dir()?.join("everyday"))));
        (config.backends.default, config.backends.attach) = (Everyday::NAME.to_owned(), None);
        config.backends.profile = None;
    } else if let Some(folder) = choice(USER_DATA_DIR)
        && (config.backends.default != "local" || config.backends.attach.is_some())
        && ["backend", "cdpUrl"].into_iter().filter_map(choice).all(|rival| rival.rank <= folder.rank)
    {
        return Err(layer::fault(&folder.origin, "it applies only to the back end local, and to autoConnect"));
    } else if let Some((folder, profile)) = choice(USER_DATA_DIR).zip(choice("profile")) {
        match folder.rank > profile.rank {
            true => config.backends.profile = None,
            false => config.launch.user_data_dir = None,
        }
    }
    Ok(())
}
