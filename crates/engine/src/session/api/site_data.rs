//! Lists, sets and clears the cookies and the storage of one site. Values are masked as imported ones are.

use std::sync::Arc;

use tabwire_cookies::{Cookie, Jar, LocalStorage, SameSite, Secret};
use url::Url;

use super::cookies::own_jar;
use crate::{
    page::actions::storage::{self, Change},
    secrets::keys,
    session::{browser::Browser, lifecycle::Session, run::Route},
    text::shortened,
    types::{Call, Code, Error, Result, SiteItem, StorageArea},
};

const MAX_VALUE_CHARS: usize = 2000;
const MAX_NAME_CHARS: usize = 200;

impl Session {
    /// The cookies that the host of `url` gets, or else that of the call's tab.
    pub async fn cookies(&self, url: Option<&str>, with_values: bool, call: &Call) -> Result<Vec<SiteItem>> {
        self.check_values(with_values)?;
        let (browser, site) = self.site(url, call).await?;
        let mut jar = Jar::default();
        jar.cookies = self.cookies_of(&browser, &site, call).await?;
        self.hide_secrets_of(&jar, with_values);
        let item = |cookie: &Cookie| SiteItem {
            attributes: Some(attributes(cookie)),
            ..self.item(&cookie.name, &cookie.value, with_values)
        };
        Ok(jar.cookies.iter().map(item).collect())
    }

    /// Stores a cookie for the host of `url`, or else for that of the call's tab. `describe` may set its attributes.
    pub async fn set_cookie(
        &self,
        url: Option<&str>,
        name: &str,
        value: &str,
        describe: impl FnOnce(&mut Cookie),
        call: &Call,
    ) -> Result<()> {
        let (browser, site) = self.site(url, call).await?;
        let cookie = Cookie::new(site.host_str().unwrap_or_default(), name, value);
        let mut cookie = cookie.ok_or_else(|| Error::new(Code::InvalidArguments, "this host cannot have cookies"))?;
        describe(&mut cookie);
        self.check_stored(value)?;
        let mut jar = Jar::default();
        jar.cookies.push(cookie);
        self.hide_secrets_of(&jar, true);
        if self.on_browser(&browser, call, own_jar(&browser, "cookies")?.set_cookies(&jar.cookies)).await?.is_empty() {
            return Err(Error::new(Code::ChangeRefused, "the browser did not keep the cookie")
                .hint("check its name, size and expiry; SameSite=None and the __Secure- prefix need secure"));
        }
        Ok(())
    }

    /// Removes the site's cookies of this name, or else all of them. Returns how many went.
    pub async fn clear_cookies(&self, url: Option<&str>, name: Option<&str>, call: &Call) -> Result<usize> {
        let (browser, site) = self.site(url, call).await?;
        let mut cookies = self.cookies_of(&browser, &site, call).await?;
        let before = cookies.len();
        cookies.retain(|cookie| name.is_none_or(|name| cookie.name == name));
        // A cookie that has expired takes the place of the live one.
        cookies.iter_mut().for_each(|cookie| cookie.expires = Some(1.0));
        self.on_browser(&browser, call, own_jar(&browser, "cookies")?.set_cookies(&cookies)).await?;
        Ok(before.saturating_sub(self.cookies_of(&browser, &site, call).await?.len()))
    }

    /// The items that the origin of the call's tab has stored.
    pub async fn storage(&self, area: StorageArea, with_values: bool, call: &Call) -> Result<Vec<SiteItem>> {
        self.check_values(with_values)?;
        let items = self.on_page(Route::default().acting(), call, |page| storage::storage(page, area, None)).await?;
        let items: Vec<(String, Secret)> = items.into_iter().map(|(key, value)| (key, value.into())).collect();
        self.hide_secrets_of(&jar_of(items.clone()), with_values);
        Ok(items.iter().map(|(key, value)| self.item(key, value, with_values)).collect())
    }

    /// Stores an item for the origin of the call's tab.
    pub async fn set_storage(&self, area: StorageArea, key: &str, value: &str, call: &Call) -> Result<()> {
        self.check_stored(value)?;
        self.hide_secrets_of(&jar_of(vec![(key.to_owned(), value.into())]), true);
        let change = Some(Change { key: Some(key), value: Some(value) });
        self.on_page(Route::default().acting(), call, |page| storage::storage(page, area, change)).await.map(drop)
    }

    /// Removes one item, or else all. Returns how many went.
    pub async fn clear_storage(&self, area: StorageArea, key: Option<&str>, call: &Call) -> Result<usize> {
        let before = self.on_page(Route::default().acting(), call, |page| storage::storage(page, area, None)).await?;
        let change = Some(Change { key, value: None });
        let after = self.on_page(Route::default().acting(), call, |page| storage::storage(page, area, change)).await?;
        Ok(before.len().saturating_sub(after.len()))
    }

    async fn site(&self, url: Option<&str>, call: &Call) -> Result<(Arc<Browser>, Url)> {
        let visit = self.visit(&[], call).await?;
        let shown = || visit.browser.driver.state().tab(visit.tab, |tab| tab.main.url.clone()).unwrap_or_default();
        let site = self.address(&url.map_or_else(shown, str::to_owned))?;
        if !matches!(site.scheme(), "http" | "https") {
            return Err(Error::new(Code::InvalidArguments, "this address has no cookies")
                .hint("give the site's url, or open it first"));
        }
        Ok((visit.browser, site))
    }

    async fn cookies_of(&self, browser: &Browser, site: &Url, call: &Call) -> Result<Vec<Cookie>> {
        let mut cookies = self.on_browser(browser, call, own_jar(browser, "cookies")?.cookies()).await?;
        let host = site.host_str().unwrap_or_default();
        cookies.retain(|cookie| {
            cookie.host == host || (cookie.subdomains && host.ends_with(&format!(".{}", cookie.host)))
        });
        cookies.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(cookies)
    }

    fn check_values(&self, with_values: bool) -> Result<()> {
        if with_values && self.config().guards.restrict_evaluate {
            return Err(Error::new(
                Code::EvaluateRefused,
                "restrictEvaluate keeps the values of cookies and storage from callers",
            ));
        }
        Ok(())
    }

    fn check_stored(&self, value: &str) -> Result<()> {
        keys::check_text(&self.common.masks.lock().keys, value)?;
        match self.redactor().used_mask_in(value) {
            Some(mask) => {
                Err(Error::new(Code::SecretRefused, format!("{mask} stands for a secret, and is not its value"))
                    .hint("use state_save and cookie_import to carry a login"))
            }
            None => Ok(()),
        }
    }

    fn hide_secrets_of(&self, jar: &Jar, is_needed: bool) {
        if is_needed {
            self.common.masks.lock().hide(jar.secrets().iter().map(Secret::expose), "[cookie]");
        }
    }

    fn item(&self, name: &str, value: &Secret, with_value: bool) -> SiteItem {
        let shown = |text: &str, most| shortened(&self.redactor().redact(text), most);
        let chars = value.expose().chars().count();
        SiteItem {
            name: shown(name, MAX_NAME_CHARS),
            value: with_value.then(|| shown(value.expose(), MAX_VALUE_CHARS)),
            chars,
            attributes: None,
        }
    }
}

fn jar_of(items: Vec<(String, Secret)>) -> Jar {
    let mut jar = Jar::default();
    jar.local_storage.push(LocalStorage::new("", items));
    jar
}

fn attributes(cookie: &Cookie) -> String {
    let expires = cookie.expires.and_then(|seconds| jiff::Timestamp::from_second(seconds as i64).ok());
    let parts = [
        cookie.subdomains.then(|| format!("Domain={}", cookie.host)),
        Some(format!("Path={}", shortened(&cookie.path, MAX_NAME_CHARS))),
        expires.map(|time| format!("Expires={time}")),
        cookie.secure.then(|| "Secure".to_owned()),
        cookie.http_only.then(|| "HttpOnly".to_owned()),
        (cookie.same_site != SameSite::Unspecified).then(|| format!("SameSite={:?}", cookie.same_site)),
        cookie.partition.as_ref().map(|_| "Partitioned".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
