//! Lists the profiles of installed browsers.

use std::sync::Arc;

use tabwire_cookies::{Browser as BrowserKind, Domains, Error as CookieError};

use super::cookies::blocking;
use crate::{
    session::lifecycle::Session,
    types::{Call, CookieProfile, Error, Result},
};

impl Session {
    /// The profiles of the installed browsers, with their counts of live cookies if `domains` are given.
    /// It decrypts nothing and starts no browser.
    pub async fn cookie_profiles(
        &self,
        domains: Option<Domains>,
        browser: Option<BrowserKind>,
        call: &Call,
    ) -> Result<Vec<CookieProfile>> {
        let stores = Arc::clone(&self.config().cookies.stores);
        call.waiting_for("the browsers' profiles to be read");
        blocking(call, move || {
            let profiles = match stores.profiles(browser, None) {
                Err(CookieError::NotInstalled(None)) => Vec::new(),
                found => found?,
            };
            let describe = |profile: tabwire_cookies::Profile| {
                let counted = domains.as_ref().map(|domains| profile.live_cookies(domains)).transpose();
                CookieProfile {
                    browser: profile.browser,
                    profile: profile.id,
                    name: profile.name,
                    error: counted.as_ref().err().map(ToString::to_string),
                    cookies: counted.ok().flatten(),
                }
            };
            let hidden = stores.forbidden(browser).filter_map(|refusal| {
                let CookieError::Forbidden { browser, .. } = refusal else { return None };
                let refusal = Error::from(refusal);
                let error = Some(format!("{}; {}", refusal.message, refusal.hint));
                Some(CookieProfile { browser, profile: String::new(), name: String::new(), error, cookies: None })
            });
            Ok(profiles.into_iter().map(describe).chain(hidden).collect())
        })
        .await
    }
}
