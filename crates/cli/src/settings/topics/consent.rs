//! Consent by site.

use tabwire_engine::{Config, Fence};

use crate::settings::{
    Settings,
    load::choices::Rank,
    setting::{Binding, Setting, Shape, refuse_if_looser, text, texts},
};

pub(super) static SETTINGS: &[Setting] = &[
    Setting::new("siteConsent", "site-consent", "BOOL", Shape::Switch, |settings, values| {
        settings.config.guards.site_consent.is_required = Some(text(values) == "true");
        Ok(())
    })
    .help("Ask you before the first input on each site; by default only in your everyday browser")
    .binding(Binding::Guard)
    .project_may_tighten(|project, _| refuse_if_looser(project.config.guards.site_consent.is_required == Some(false))),
    Setting::new("consentedSites", "consented-sites", "LIST", Shape::Names, |settings, values| {
        let sites = Fence::new(Some(&texts(values)), &[]).map_err(|error| error.to_string())?;
        settings.config.guards.site_consent.granted = Some(sites);
        Ok(())
    })
    .help("Domains, with their subdomains, that siteConsent does not ask about"),
];

pub(crate) fn install(settings: &Settings, config: &mut Config) {
    // A project's file may narrow the fence, but whoever wrote it cannot consent for the user.
    let is_users = settings.choices.get("allowedDomains").is_some_and(|choice| choice.rank != Rank::ProjectFile);
    config.guards.site_consent.granted_unattended = is_users.then(|| config.fence.clone());
    config.guards.site_consent.file = settings.state_dir().ok().map(|dir| dir.join("consent/sites.txt"));
}
