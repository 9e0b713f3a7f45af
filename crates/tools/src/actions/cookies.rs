//! Actions that bring logins in, and save them.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tabwire_engine::{
    CookieProfile, CookieSource, CookiesImported, LONG_TIMEOUT, Result, StateSaved,
    logins::{self, Domains},
};
use tabwire_policy::Tier;

use super::files::Destination;
use crate::{
    arguments::invalid,
    reply::Report,
    spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<CookieProfiles>(), entry::<CookieImport>(), entry::<StateSave>()];

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Browser {
    Chrome,
    Chromium,
    Brave,
    Edge,
    Arc,
    Vivaldi,
    Opera,
    Helium,
    Firefox,
}

impl From<Browser> for logins::Browser {
    fn from(browser: Browser) -> Self {
        match browser {
            Browser::Chrome => Self::Chrome,
            Browser::Chromium => Self::Chromium,
            Browser::Brave => Self::Brave,
            Browser::Edge => Self::Edge,
            Browser::Arc => Self::Arc,
            Browser::Vivaldi => Self::Vivaldi,
            Browser::Opera => Self::Opera,
            Browser::Helium => Self::Helium,
            Browser::Firefox => Self::Firefox,
        }
    }
}

/// Parses the domains. An item may hold several, separated by commas, as on a command line.
fn domains(names: Option<Vec<String>>) -> Result<Option<Domains>> {
    let parse = |names: Vec<String>| Domains::new(&names.iter().flat_map(|it| it.split(',')).collect::<Vec<_>>());
    names.map(parse).transpose().map_err(|error| invalid(error.to_string()))
}

/// List the profiles of the user's browsers. Nothing is decrypted.
#[derive(Deserialize, JsonSchema)]
struct CookieProfiles {
    /// Count each profile's live cookies for these bare domains.
    #[schemars(length(min = 1, max = 50))]
    domains: Option<Vec<String>>,
    /// Only this browser.
    browser: Option<Browser>,
}

impl Action for CookieProfiles {
    const SPEC: Spec = Spec::new("cookie_profiles", Group::Logins, Tier::Read, Needs::Session, Replay::Skipped)
        .shared(SharedArguments::Timeout)
        .positionals(&["domains"]);

    fn prepare(self) -> Result<Job> {
        let (domains, browser) = (domains(self.domains)?, self.browser.map(Into::into));
        job(move |run| async move { Ok(listed(&run.session.cookie_profiles(domains, browser, &run.call).await?)) })
    }
}

fn listed(profiles: &[CookieProfile]) -> Report {
    let mut report = Report::of(&json!({"profiles": profiles}));
    report.lead.push(count(profiles.len(), "profile"));
    for CookieProfile { browser, profile, name, cookies, error, .. } in profiles {
        let mut line = format!("{browser} {profile:?}");
        line.extend((name != profile).then(|| format!(" (named {name:?})")));
        line.extend(cookies.map(|cookies| count(cookies, "cookie")).or(error.clone()).map(|it| format!(": {it}")));
        report.page.push(line);
    }
    report
}

/// Sign in with the user's cookies, from one of their browsers or from a file. The user must consent.
#[derive(Deserialize, JsonSchema)]
struct CookieImport {
    /// Bare domains such as example.com, each with its subdomains. With file it may be left out.
    #[schemars(length(min = 1, max = 50))]
    domains: Option<Vec<String>>,
    /// By default the one that has cookies for the domains.
    browser: Option<Browser>,
    /// That browser's profile, as cookie_profiles lists it.
    #[schemars(length(min = 1, max = 200))]
    profile: Option<String>,
    /// In place of a browser: a cookies.txt, a storageState or a Cookie-Editor export.
    #[schemars(length(min = 1))]
    file: Option<PathBuf>,
}

impl Action for CookieImport {
    const SPEC: Spec = Spec::new("cookie_import", Group::Logins, Tier::Exec, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::Timeout)
        .positionals(&["domains"]);

    fn prepare(self) -> Result<Job> {
        let source = match (self.file, domains(self.domains)?) {
            (Some(_), _) if self.browser.is_some() || self.profile.is_some() => {
                return Err(invalid("give file, or browser and profile, but not both"));
            }
            (Some(path), domains) => CookieSource::File { path, domains },
            (None, Some(domains)) => {
                CookieSource::Profile { domains, browser: self.browser.map(Into::into), profile: self.profile }
            }
            (None, None) => return Err(invalid("give domains, or a file")),
        };
        let work = job(|run| async move { Ok(imported(&run.session.cookie_import(&source, &run.call).await?)) });
        // Allow time for the user to answer the consent question, and then a prompt from their keyring.
        Ok(work?.usual_timeout(LONG_TIMEOUT))
    }
}

fn imported(result: &CookiesImported) -> Report {
    let mut report = Report::of(result);
    let source = result.browser.zip(result.profile.as_ref()).map(|(browser, id)| format!(" from {browser} {id:?}"));
    report.lead.push(format!("imported {}{}", count(result.imported, "cookie"), source.unwrap_or_default()));
    if !result.skipped.is_empty() {
        report.lead.push(format!("skipped: {}", result.skipped_in_words()));
    }
    if let Some(storage) = result.local_storage {
        report.lead.push(format!(
            "local storage: {} imported, {} skipped",
            count(storage.imported, "item"),
            storage.skipped
        ));
    }
    report.notes.clone_from(&result.notes);
    report
}

/// Save the cookies and local storage as a storageState file, which cookie_import reads.
#[derive(Deserialize, JsonSchema)]
struct StateSave {
    #[serde(flatten)]
    destination: Destination,
}

impl Action for StateSave {
    const SPEC: Spec = Spec::new("state_save", Group::Logins, Tier::Exec, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::Timeout)
        .positionals(&["path"]);

    fn prepare(self) -> Result<Job> {
        let save = self.destination.into();
        job(|run| async move { Ok(saved(&run.session.state_save(&save, &run.call).await?)) })
    }
}

fn saved(state: &StateSaved) -> Report {
    let mut report = Report::of(state);
    let (cookies, items) = (count(state.cookies, "cookie"), count(state.items, "local-storage item"));
    let records =
        if state.records > 0 { format!(", {}", count(state.records, "IndexedDB record")) } else { String::new() };
    report.lead.push(format!("saved {cookies}{records} and {items} to {}", state.path.display()));
    if state.records_skipped > 0 {
        let records = count(state.records_skipped, "IndexedDB record");
        report.notes.push(format!("left out {records}: blobs, keys that cannot be exported, or a database over 4 MiB"));
    }
    if state.origins_skipped > 0 {
        report.notes.push(format!("the local storage of {} could not be read", count(state.origins_skipped, "origin")));
    }
    if state.truncated {
        report.notes.push("cut: past the limit on origins, the local storage of the later ones is missing".to_owned());
    }
    report.notes.push("the file holds logins, unmasked".to_owned());
    report
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
