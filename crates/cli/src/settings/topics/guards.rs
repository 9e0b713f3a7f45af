//! The settings of the guards other than the domain fence.

use tabwire_engine::{Code, Error, Result};
use tabwire_policy::Tier;

use crate::settings::{
    Settings,
    setting::{Binding, Files, Setting, Shape, name_of, one_of, refuse_if_looser, text, texts},
};

const ALLOWED_URLS: &str = "allowedUrls";
const DENIES_PRIVATE_NETWORK: [(&str, bool); 2] = [("allow", false), ("deny", true)];

pub(super) static SETTINGS: &[Setting] = &[
    Setting::new(ALLOWED_URLS, "allowed-urls", "LIST", Shape::Names, |settings, values| {
        let fence = settings.config.fence.clone().allowing_urls(&texts(values));
        settings.config.fence = fence.map_err(|error| error.to_string())?;
        Ok(())
    })
    .help("The only URL patterns that the browser may reach")
    .binding(Binding::Guard)
    .project_may_tighten(among_users_patterns),
    Setting::new("blockedUrls", "blocked-urls", "LIST", Shape::Names, |settings, values| {
        let fence = settings.config.fence.clone().blocking_urls(&texts(values));
        settings.config.fence = fence.map_err(|error| error.to_string())?;
        Ok(())
    })
    .help("URL patterns that the browser may not reach")
    .files(Files::Any)
    .binding(Binding::Guard)
    .cumulative(),
    Setting::new("privateNetwork", "private-network", "POLICY", Shape::Word, |settings, values| {
        settings.config.guards.deny_private_network = one_of(values, &DENIES_PRIVATE_NETWORK)?;
        Ok(())
    })
    .help("Whether the browser may reach this machine and private ranges: allow or deny")
    .library_default(|config| name_of(&config.guards.deny_private_network, &DENIES_PRIVATE_NETWORK))
    .binding(Binding::Guard)
    .project_may_tighten(|project, user| {
        refuse_if_looser(user.config.guards.deny_private_network && !project.config.guards.deny_private_network)
    }),
    Setting::new("allowLinkLocal", "allow-link-local", "BOOL", Shape::Switch, |settings, values| {
        settings.config.guards.allow_link_local = text(values) == "true";
        Ok(())
    })
    .help("Let the browser reach link-local and cloud-metadata addresses")
    .library_default(|config| config.guards.allow_link_local.to_string()),
    Setting::new("allow", "allow", "TIER", Shape::Word, |settings, values| {
        let tiers = [("read", Tier::Read), ("write", Tier::Write), ("exec", Tier::Exec)];
        settings.config.guards.allow = one_of(values, &tiers)?;
        Ok(())
    })
    .help("The highest tier of action that runs: read, write or exec")
    .library_default(|config| config.guards.allow.to_string())
    .binding(Binding::Guard)
    .project_may_tighten(|project, user| refuse_if_looser(project.config.guards.allow > user.config.guards.allow)),
    Setting::new("restrictEvaluate", "restrict-evaluate", "BOOL", Shape::Switch, |settings, values| {
        settings.config.guards.restrict_evaluate = text(values) == "true";
        Ok(())
    })
    .help("Refuse scripts that name cookies, storage or network primitives")
    .library_default(|config| config.guards.restrict_evaluate.to_string())
    .binding(Binding::Guard)
    .project_may_tighten(|project, user| {
        refuse_if_looser(user.config.guards.restrict_evaluate && !project.config.guards.restrict_evaluate)
    }),
];

fn among_users_patterns(project: &Settings, user: &Settings) -> Result<()> {
    let Some((wanted, limit)) = project.choices.get(ALLOWED_URLS).zip(user.choices.get(ALLOWED_URLS)) else {
        return Ok(());
    };
    match wanted.values.iter().find(|pattern| !limit.values.contains(pattern)) {
        Some(pattern) => {
            Err(Error::new(Code::DomainPolicyWidened, format!("{} is none of the user's patterns", pattern.display())))
        }
        None => Ok(()),
    }
}
