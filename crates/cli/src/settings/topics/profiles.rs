//! Persistent profiles.

use tabwire_engine::{Config, Result};
use tabwire_providers::NamedProfile;

use crate::{
    profiles::SharedProfiles,
    settings::{
        Settings,
        setting::{Setting, Shape, text},
    },
};

pub(crate) static SETTINGS: [Setting; 1] =
    [Setting::new("profile", "profile", "NAME", Shape::Word, |settings, values| {
        let name = text(values);
        NamedProfile::check_name(&name).map_err(|error| error.to_string())?;
        settings.config.backends.profile = Some(name);
        Ok(())
    })
    .help("A persistent profile, which keeps logins and extensions between runs")];

/// Runs in the process that owns the browser. Without Unix sockets, a profile has one session at a time.
#[cfg_attr(not(unix), allow(unused_variables))]
pub(crate) fn install(_settings: &Settings, config: &mut Config) -> Result<()> {
    #[cfg(unix)]
    config.backends.add(std::sync::Arc::new(SharedProfiles::default()));
    Ok(())
}
