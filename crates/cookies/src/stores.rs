//! One user's cookie stores: listing them, choosing one, and decrypting it.

use std::{collections::HashMap, fmt, sync::Arc};
use std::{fs, io::ErrorKind, path::PathBuf};

use parking_lot::Mutex;

use crate::{
    Browser, Computer, Domains, Error, Jar, Profile, Skip,
    cipher::Key,
    keyring::{self, Source},
    profile,
    store::{self, Contents, Sealed},
};

/// The cookie stores of one user. Keys that have worked are kept for each browser, and zeroed when this is dropped.
pub struct Stores {
    pub(crate) computer: Computer,
    pub(crate) keys: Mutex<HashMap<(Browser, Source), Keys>>,
}

type Keys = Arc<Vec<Key>>;

impl Default for Stores {
    fn default() -> Self {
        Self::new(Computer::current())
    }
}

impl fmt::Debug for Stores {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Stores").field("computer", &self.computer).finish_non_exhaustive()
    }
}

impl Stores {
    /// Reads nothing yet.
    pub fn new(computer: Computer) -> Self {
        Self { computer, keys: Mutex::default() }
    }

    /// The profiles that have a cookie store: all, or those of one browser, or those with this id or name. It blocks.
    ///
    /// # Errors
    /// If there are none.
    pub fn profiles(&self, browser: Option<Browser>, profile: Option<&str>) -> Result<Vec<Profile>, Error> {
        let browsers = Browser::ALL.into_iter().filter(|it| browser.is_none_or(|browser| browser == *it));
        let known: Vec<_> = browsers.flat_map(|browser| profile::find(&self.computer, browser)).collect();
        if known.is_empty() {
            return Err(self.forbidden(browser).next().unwrap_or(Error::NotInstalled(browser)));
        }
        let Some(name) = profile else { return Ok(known) };
        let is_alike = |text: &str| text.to_lowercase() == name.trim().to_lowercase();
        // An id always picks its profile, even if another is named the same.
        let is_id = known.iter().any(|it| it.id == name);
        let is_meant = |it: &&Profile| if is_id { it.id == name } else { is_alike(&it.id) || is_alike(&it.name) };
        let meant: Vec<_> = known.iter().filter(is_meant).cloned().collect();
        if meant.is_empty() {
            return Err(self
                .forbidden(browser)
                .next()
                .unwrap_or(Error::UnknownProfile { name: name.to_owned(), known }));
        }
        Ok(meant)
    }

    /// An [`Error::Forbidden`] for each folder whose profiles cannot be listed, of one browser or of all. It blocks.
    pub fn forbidden(&self, browser: Option<Browser>) -> impl Iterator<Item = Error> {
        let is_refused =
            |folder: &PathBuf| fs::read_dir(folder).is_err_and(|it| it.kind() == ErrorKind::PermissionDenied);
        let browsers = Browser::ALL.into_iter().filter(move |it| browser.is_none_or(|browser| browser == *it));
        browsers.flat_map(move |browser| {
            let folders = self.computer.roots(browser).into_iter().filter(is_refused);
            folders.map(move |folder| Error::Forbidden { browser, folder })
        })
    }

    /// The one of those [`profiles`](Self::profiles) that has live cookies for `domains`. Nothing is decrypted, and no
    /// keyring is opened. It blocks.
    ///
    /// # Errors
    /// If none has, or several have.
    pub fn choose(&self, domains: &Domains, browser: Option<Browser>, profile: Option<&str>) -> Result<Profile, Error> {
        let candidates = self.profiles(browser, profile)?;
        let (mut signed_in, mut unreadable) = (Vec::new(), None);
        for candidate in &candidates {
            match candidate.live_cookies(domains) {
                Ok(0) => {}
                Ok(_) => signed_in.push(candidate.clone()),
                Err(error) => unreadable = unreadable.or(Some(error)),
            }
        }
        if signed_in.len() > 1 {
            return Err(Error::Ambiguous(signed_in));
        }
        let hidden = || self.forbidden(browser).next().filter(|_| profile.is_none());
        signed_in.pop().ok_or_else(|| unreadable.or_else(hidden).unwrap_or(Error::NotFound(candidates)))
    }

    /// The profile's live cookies for `domains`, decrypted in memory. A keyring is opened only if one of them needs it,
    /// and may then ask the user. It runs on tokio.
    ///
    /// # Errors
    /// If the store cannot be read. Cookies that cannot be decrypted are counted and noted instead.
    pub async fn read(&self, profile: &Profile, domains: &Domains) -> Result<Jar, Error> {
        let (own_profile, domains) = (profile.clone(), domains.clone());
        let contents = tokio::task::spawn_blocking(move || store::read(&own_profile, &domains)).await;
        let interrupted = |_| Error::Unreadable { profile: profile.to_string(), problem: "it was interrupted".into() };
        let Contents { mut jar, mut sealed } = contents.map_err(interrupted)??;
        // One store can mix schemes.
        while let Some(first) = sealed.first() {
            let prefix = first.prefix();
            let alike: Vec<_> = sealed.extract_if(.., |it| it.prefix() == prefix).collect();
            match keyring::sources(&self.computer, profile, &prefix) {
                Ok(sources) => self.decrypt(profile.browser, sources, alike, &mut jar).await,
                Err((reason, note)) => {
                    alike.iter().for_each(|_| jar.skip(reason));
                    jar.note(note);
                }
            }
        }
        Ok(jar.without_duplicates())
    }

    /// Decrypts cookies with each source in turn, and stops once none is left, because each source may prompt the user.
    async fn decrypt(&self, browser: Browser, sources: Vec<Source>, mut sealed: Vec<Sealed>, jar: &mut Jar) {
        let (mut refusals, mut had_key) = (Vec::new(), false);
        for source in sources {
            let slot = (browser, source);
            let cached = self.keys.lock().get(&slot).cloned();
            let mut has_worked = cached.is_some_and(|keys| open_with(&keys, &mut sealed, jar));
            had_key |= has_worked;
            if !has_worked {
                match slot.1.fetch(&self.computer).await {
                    Ok(keys) => {
                        has_worked = open_with(&keys, &mut sealed, jar);
                        // The empty password is a guess, and says nothing about the keyring.
                        had_key |= has_worked || slot.1 != Source::Fixed("");
                        if has_worked {
                            self.keys.lock().insert(slot, Arc::new(keys));
                        }
                    }
                    Err(refusal) => refusals.push(refusal.to_string()),
                }
            }
            if sealed.is_empty() {
                return;
            }
        }
        sealed.iter().for_each(|_| jar.skip(if had_key { Skip::Undecryptable } else { Skip::KeyUnavailable }));
        if !had_key {
            refusals.into_iter().for_each(|refusal| jar.note(refusal));
        }
    }
}

/// Moves the cookies that these keys open into the jar, and says whether there were any.
fn open_with(keys: &[Key], sealed: &mut Vec<Sealed>, jar: &mut Jar) -> bool {
    let before = sealed.len();
    sealed.retain(|it| {
        let value = keys.iter().find_map(|key| key.open(&it.blob, it.bound_host.as_deref()));
        value.map(|value| jar.add(crate::Cookie { value, ..it.cookie.clone() }, None)).is_none()
    });
    sealed.len() < before
}
