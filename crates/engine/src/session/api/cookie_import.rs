//! One import: find the source, get consent, decrypt, mask, and only then give it to the browser.

use std::{collections::BTreeSet, fs::File, io::Read, path::Path};

use tabwire_cookies::{Domains, Jar, LocalStorage, Secret, Skip, read_file};

use super::cookies::{blocking, own_jar};
use crate::{
    driver::capabilities::WebStorage,
    files,
    session::lifecycle::Session,
    types::{Call, Code, CookieSource, CookiesImported, Error, Result, StorageImported},
};

const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_HOSTS_SHOWN: usize = 12;

fn needs_user() -> Error {
    Error::new(Code::ImportNeedsUser, "importing cookies needs the user's consent, and nobody could be asked")
}

impl Session {
    /// Puts cookies, and a file's local storage, into the browser. Their values are masked in all later results.
    ///
    /// Unless [`CookieConfig::allow_import`](crate::CookieConfig::allow_import) is set, the user is asked first.
    pub async fn cookie_import(&self, source: &CookieSource, call: &Call) -> Result<CookiesImported> {
        let browser = call.bound(self.browser(call, true)).await?;
        own_jar(&browser, "cookie_import")?;
        let is_local = browser.driver.capabilities().is_local;
        if !self.config().cookies.allow_import && !call.can_ask_user() {
            return Err(needs_user());
        }
        let (jar, mut report) = self.fill_jar(source, is_local, call).await?;
        self.common.masks.lock().hide(jar.secrets().iter().map(Secret::expose), "[cookie]");

        // The browser is fetched again, because it may have been replaced while the user was being asked.
        let browser = call.bound(self.browser(call, false)).await?;
        let browsers_jar = own_jar(&browser, "cookie_import")?;
        if is_local && !browser.driver.capabilities().is_local {
            return Err(Error::new(Code::ImportNeedsUser, "the browser was replaced by a remote one").hint("try again"));
        }
        call.waiting_for("the browser to take the cookies");
        self.on_browser(&browser, call, async {
            report.imported = browsers_jar.set_cookies(&jar.cookies).await?.len();
            report.local_storage = self.import_storage(browser.driver.web_storage()?, &jar.local_storage).await?;
            Ok(())
        })
        .await?;
        (report.skipped, report.notes) = (jar.skipped, jar.notes);
        if report.imported < jar.cookies.len() {
            report.skipped.insert(Skip::Rejected, jar.cookies.len() - report.imported);
        }
        let has_storage = report.local_storage.is_some_and(|storage| storage.imported > 0);
        if report.imported == 0 && !has_storage { Err(nothing_imported(&report)) } else { Ok(report) }
    }

    /// The cookies that the user has agreed to, and a report that says where they are from.
    async fn fill_jar(&self, source: &CookieSource, is_local: bool, call: &Call) -> Result<(Jar, CookiesImported)> {
        call.waiting_for("the cookies to be read");
        match source.clone() {
            CookieSource::File { path, domains } => {
                let file = files::readable(&call.folders, &path)?;
                let jar = blocking(call, move || read_cookie_file(&file, domains.as_ref())).await?;
                if !jar.cookies.is_empty() || !jar.local_storage.is_empty() {
                    self.get_consent(&format!("{} from the file {path:?}", hosts_in(&jar)), is_local, call).await?;
                }
                Ok((jar, CookiesImported::default()))
            }
            #[cfg(feature = "cookie-stores")]
            CookieSource::Profile { domains, browser, profile } => {
                let stores = &self.config().cookies.stores;
                let (chooser, wanted) = (stores.clone(), domains.clone());
                let profile = blocking(call, move || Ok(chooser.choose(&wanted, browser, profile.as_deref())?)).await?;
                self.get_consent(&format!("{domains} from {profile}"), is_local, call).await?;
                call.waiting_for("the keyring, which may be asking the user");
                let jar = call.bound(async { Ok(stores.read(&profile, &domains).await?) }).await?;
                let (browser, profile) = (Some(profile.browser), Some(profile.id));
                Ok((jar, CookiesImported { browser, profile, ..CookiesImported::default() }))
            }
        }
    }

    async fn get_consent(&self, what: &str, is_local: bool, call: &Call) -> Result<()> {
        if self.config().cookies.allow_import {
            return Ok(());
        }
        let place = if is_local { "its browser" } else { "its browser, which is on another machine" };
        let question = format!("Let tabwire copy the cookies of {what} into {place}? It can then act as you there.");
        match call.consent(question).await? {
            Some(true) => Ok(()),
            Some(false) => Err(Error::new(Code::ImportNeedsUser, "the user declined the import")
                .hint("go on without it, or ask the user how they want to sign in")),
            None => Err(needs_user()),
        }
    }

    async fn import_storage(
        &self,
        web_storage: &dyn WebStorage,
        origins: &[LocalStorage],
    ) -> Result<Option<StorageImported>> {
        if origins.is_empty() {
            return Ok(None);
        }
        let (mut tab, mut counts) = (web_storage.open_storage_tab().await?, StorageImported::default());
        for storage in origins {
            let is_allowed = self.address(&storage.origin).is_ok();
            let kept = if is_allowed { tab.write(storage).await? } else { 0 };
            if let Some(json) = storage.indexed_db.as_ref().filter(|_| is_allowed) {
                let written = tab.write_databases(&storage.origin, json).await?;
                (counts.imported, counts.skipped) =
                    (counts.imported + written.records, counts.skipped + written.skipped);
            }
            counts.imported += kept;
            counts.skipped += storage.items.len() - kept;
        }
        Ok(Some(counts))
    }
}

fn read_cookie_file(path: &Path, domains: Option<&Domains>) -> Result<Jar> {
    let (mut bytes, shown) = (Vec::new(), path.display());
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let length = read.map_err(|error| Error::new(Code::FileError, format!("cannot read {shown}: {error}")))?;
    if length as u64 > MAX_FILE_BYTES {
        return Err(Error::new(Code::LimitExceeded, format!("{shown} is larger than {} MiB", MAX_FILE_BYTES >> 20))
            .hint("export only the sites that are needed"));
    }
    read_file(&bytes, domains).map_err(|error| {
        Error::new(Code::InvalidArguments, format!("{shown} is not a cookie file: {error}"))
            .hint("give a Netscape cookies.txt, a Playwright storageState or a Cookie-Editor JSON export")
    })
}

fn hosts_in(jar: &Jar) -> String {
    let origins = jar.local_storage.iter().filter_map(|storage| url::Url::parse(&storage.origin).ok());
    let storage_hosts = origins.filter_map(|origin| origin.host_str().map(str::to_owned));
    let hosts: BTreeSet<_> = jar.cookies.iter().map(|cookie| cookie.host.clone()).chain(storage_hosts).collect();
    let shown = hosts.iter().take(MAX_HOSTS_SHOWN).cloned().collect::<Vec<_>>().join(", ");
    match hosts.len().saturating_sub(MAX_HOSTS_SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more hosts"),
    }
}

fn nothing_imported(report: &CookiesImported) -> Error {
    let mut facts = vec!["nothing was imported".to_owned()];
    facts.extend((!report.skipped.is_empty()).then(|| format!("cookies skipped: {}", report.skipped_in_words())));
    facts.extend(report.local_storage.map(|storage| format!("local-storage items skipped: {}", storage.skipped)));
    let message = [facts, report.notes.clone()].concat().join("; ");
    let has = |reason| report.skipped.contains_key(&reason);
    if has(Skip::AppBound) {
        Error::new(Code::Unsupported, message)
            .hint("ask the user to export a cookie file from that browser, or to sign in in a persistent profile")
    } else if has(Skip::KeyUnavailable) || has(Skip::Undecryptable) {
        Error::new(Code::CookiesNotFound, message)
            .hint("ask the user to unlock the keyring and allow access to it, or to export a cookie file")
    } else {
        Error::new(Code::CookiesNotFound, message)
    }
}
