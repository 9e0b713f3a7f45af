//! Consent by site: what the person has agreed to, and asking them for the rest.

use std::{
    collections::HashMap,
    fs,
    io::{self, Write},
    path::Path,
};

use tabwire_policy::Fence;
use url::{Host, Url};

use crate::types::{Call, Code, Consent, ConsentQuestion, Error, Result, SiteConsent};

const HEADER: &str = "# tabwire sites 1";

/// What the agent wants to do on a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SiteUse {
    /// Read one of the user's own tabs.
    Read,
    /// Send input or run a script.
    Act,
}

/// The answers of one session.
pub(crate) struct Consents {
    settings: SiteConsent,
    /// Locked while the person is asked, so that calls which run at once put one question.
    answers: tokio::sync::Mutex<HashMap<(SiteUse, String), bool>>,
}

impl Consents {
    pub(crate) fn new(settings: SiteConsent) -> Self {
        Self { settings, answers: Default::default() }
    }

    /// These, if they apply in such a browser.
    pub(crate) fn in_browser(&self, is_everyday: bool) -> Option<&Self> {
        self.settings.is_required.unwrap_or(is_everyday).then_some(self)
    }

    pub(crate) async fn forget_answers(&self) {
        self.answers.lock().await.clear();
    }

    /// Fails unless the person agrees, or has agreed, to this use of the site of `address`.
    pub(crate) async fn obtain(&self, wish: SiteUse, address: &str, call: &Call) -> Result<()> {
        let origin = Url::parse(address).ok().and_then(|url| Url::parse(&url.origin().ascii_serialization()).ok());
        // A page without an origin, such as a blank one, has nobody's logins.
        let Some((site, origin)) = origin.and_then(|origin| Some((site_of(origin.host()?), origin))) else {
            return Ok(());
        };
        let covers = |fence: &Option<Fence>| fence.as_ref().is_some_and(|fence| fence.check_host(&origin).is_ok());
        let line = format!("{} {site}", if wish == SiteUse::Read { "read" } else { "act" });
        let file = self.settings.file.as_deref();
        if covers(&self.settings.granted) || file.is_some_and(|file| is_remembered(file, &line)) {
            return Ok(());
        }
        let what = match wish {
            SiteUse::Read => format!("read your open tabs on {site}"),
            SiteUse::Act => format!("click, type and run scripts on {site}"),
        };
        let mut answers = call.bound(async { Ok(self.answers.lock().await) }).await?;
        let key = (wish, site);
        if !answers.contains_key(&key) {
            let text = format!("Let the agent {what}, where you may be signed in?");
            let answer = match call.lasting_consent(ConsentQuestion { text, may_remember: file.is_some() }).await? {
                Some(Consent::Dismissed) => {
                    let message = format!("the user closed the question about {} without an answer", key.1);
                    return Err(Error::new(Code::SiteNeedsConsent, message));
                }
                Some(answer) => answer,
                None if covers(&self.settings.granted_unattended) => return Ok(()),
                None => return Err(unattended(&key.1)),
            };
            if let Some(Err(error)) = file.filter(|_| answer == Consent::Always).map(|file| remember(file, &line)) {
                call.log().note(format!("the user's consent could not be remembered: {error}"));
            }
            answers.insert(key.clone(), answer != Consent::No);
        }
        match answers.get(&key) {
            Some(true) => Ok(()),
            _ => Err(Error::new(Code::SiteNeedsConsent, format!("the user declined to let the agent use {}", key.1))),
        }
    }
}

fn unattended(site: &str) -> Error {
    Error::new(Code::SiteNeedsConsent, format!("using {site} needs the user's consent, and nobody could be asked"))
        .hint("ask the user to name the site in the setting allowedDomains or consentedSites; only they can grant it")
}

/// The registrable domain, such as `example.co.uk`, or the host if it has none.
fn site_of(host: Host<&str>) -> String {
    match host {
        Host::Domain(name) => psl::domain_str(name.trim_end_matches('.')).unwrap_or(name).to_owned(),
        address => address.to_string(),
    }
}

/// The file is read each time, so that an edit or another session's answer counts at once.
fn is_remembered(file: &Path, wanted: &str) -> bool {
    let text = fs::read_to_string(file).unwrap_or_default();
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    lines.next() == Some(HEADER) && lines.any(|line| line.split_whitespace().eq(wanted.split(' ')))
}

fn remember(file: &Path, line: &str) -> io::Result<()> {
    file.parent().map(fs::create_dir_all).transpose()?;
    let mut open = tabwire_private::open(fs::File::options().read(true).append(true), file)?;
    open.lock()?;
    let before = match io::read_to_string(&open)? {
        text if text.is_empty() => format!("{HEADER}\n"),
        text if !text.trim_start_matches('\u{feff}').starts_with(HEADER) => {
            return Err(io::Error::other(format!("{} is of another version", file.display())));
        }
        text => if text.ends_with('\n') { "" } else { "\n" }.to_owned(),
    };
    open.write_all(format!("{before}{line}\n").as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_ends_at_the_public_suffix() {
        let site = |address| site_of(Url::parse(address).unwrap().host().unwrap());
        assert_eq!(site("https://mail.example.co.uk/"), "example.co.uk");
        assert_eq!(site("https://one.github.io/"), "one.github.io");
        assert_eq!([site("http://localhost:80/"), site("http://10.0.0.7/")], ["localhost", "10.0.0.7"]);
    }

    #[test]
    fn version_1_is_read_and_added_to_as_an_editor_leaves_it() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("sites.txt");
        fs::write(&file, "\u{feff}# tabwire sites 1\r\nact  example.com").unwrap();
        remember(&file, "read example.org").unwrap();
        assert!(is_remembered(&file, "act example.com") && is_remembered(&file, "read example.org"));
        assert!(!is_remembered(&file, "read example.com"));
    }
}
