//! Persistent profiles.

use tabwire_engine::Config;
use tabwire_providers::NamedProfile;

use crate::{
    platform::daemon,
    profiles::SharedProfiles,
    settings::setting::{Binding, Setting, Shape, text},
};

pub(super) static SETTINGS: &[Setting] =
    &[Setting::new("profile", "profile", "NAME", Shape::Word, |settings, values| {
        let name = text(values);
        NamedProfile::check_name(&name).map_err(|error| error.to_string())?;
        settings.config.backends.profile = Some(name);
        Ok(())
    })
    .help("A persistent profile, which keeps logins and extensions between runs")
    .binding(Binding::Browser)];

/// Lets several processes share a profile. On a system without daemons, a profile serves one session at a time.
pub(crate) fn install(config: &mut Config) {
    if daemon::IS_SUPPORTED {
        config.backends.add(std::sync::Arc::new(SharedProfiles::default()));
    }
}
