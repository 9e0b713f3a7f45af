//! The guards beside the domain fence.

use tabwire_engine::Guards;
use tabwire_policy::Tier;

use crate::settings::setting::{Files, Setting, Shape, one_of, text, texts};

const ALLOW: &str = "allow";
const PRIVATE_NETWORK: &str = "privateNetwork";
const RESTRICT_EVALUATE: &str = "restrictEvaluate";
pub(crate) const ALLOWED_URLS: &str = "allowedUrls";
pub(crate) const BLOCKED_URLS: &str = "blockedUrls";

pub(crate) static SETTINGS: [Setting; 6] = [
    Setting::new(ALLOWED_URLS, "allowed-urls", "LIST", Shape::Names, |settings, values| {
        let fence = settings.config.fence.clone().allowing_urls(&texts(values));
        settings.config.fence = fence.map_err(|error| error.to_string())?;
        Ok(())
    })
    .help("The only URL patterns that the browser may reach")
    .files(Files::Any),
    Setting::new(BLOCKED_URLS, "blocked-urls", "LIST", Shape::Names, |settings, values| {
        let fence = settings.config.fence.clone().blocking_urls(&texts(values));
        settings.config.fence = fence.map_err(|error| error.to_string())?;
        Ok(())
    })
    .help("URL patterns that the browser may not reach")
    .files(Files::Any),
    Setting::new(PRIVATE_NETWORK, "private-network", "POLICY", Shape::Word, |settings, values| {
        settings.config.guards.deny_private_network = one_of(values, &[("allow", false), ("deny", true)])?;
        Ok(())
    })
    .help("Whether the browser may reach this machine and private ranges: allow or deny")
    .default("allow")
    .files(Files::Any),
    Setting::new("allowLinkLocal", "allow-link-local", "BOOL", Shape::Switch, |settings, values| {
        settings.config.guards.allow_link_local = text(values) == "true";
        Ok(())
    })
    .help("Let the browser reach link-local and cloud-metadata addresses")
    .default("false"),
    Setting::new(ALLOW, "allow", "TIER", Shape::Word, |settings, values| {
        let tiers = [("read", Tier::Read), ("write", Tier::Write), ("exec", Tier::Exec)];
        settings.config.guards.allow = one_of(values, &tiers)?;
        Ok(())
    })
    .help("The highest tier of action that runs: read, write or exec")
    .default("exec")
    .files(Files::Any),
    Setting::new(RESTRICT_EVALUATE, "restrict-evaluate", "BOOL", Shape::Switch, |settings, values| {
        settings.config.guards.restrict_evaluate = text(values) == "true";
        Ok(())
    })
    .help("Refuse scripts that name cookies, storage or network primitives")
    .default("false")
    .files(Files::Any),
];

/// The keys of the guards that are looser in `wanted` than in `limit`.
pub(crate) fn loosened(wanted: &Guards, limit: &Guards) -> impl Iterator<Item = &'static str> {
    let guards = [
        (ALLOW, wanted.allow > limit.allow),
        (PRIVATE_NETWORK, limit.deny_private_network && !wanted.deny_private_network),
        (RESTRICT_EVALUATE, limit.restrict_evaluate && !wanted.restrict_evaluate),
    ];
    guards.into_iter().filter_map(|(key, is_looser)| is_looser.then_some(key))
}
