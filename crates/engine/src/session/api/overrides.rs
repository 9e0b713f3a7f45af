//! Mocks, and scripts that run before each page. Both last until they are cleared or their browser ends.

use std::sync::Arc;

use futures::FutureExt;

use crate::{
    secrets::keys,
    session::{browser::Browser, lifecycle::Session},
    types::{Call, Code, Error, Mock, Result},
};

const MAX_MOCKS: usize = 100;

impl Session {
    /// The mocks in force, oldest first.
    pub fn mocks(&self) -> Result<Vec<Mock>> {
        self.running().map_or(Ok(Vec::new()), |browser| Ok(browser.driver.overrides()?.mocks()))
    }

    /// Answers matching requests of every tab in place of their server. It replaces a mock with the same pattern and
    /// method. A request that the guards refuse is refused first.
    pub async fn mock(&self, mock: &Mock, call: &Call) -> Result<Vec<Mock>> {
        self.check_injected(&mock.body)?;
        check_headers(mock)?;
        let is_replaced = |old: &Mock| old.url == mock.url && old.method == mock.method;
        if self.mocks()?.iter().filter(|old| !is_replaced(old)).count() >= MAX_MOCKS {
            return Err(Error::new(Code::LimitExceeded, "100 mocks are in force already").hint("clear some first"));
        }
        let change = |mocks: &mut Vec<Mock>| {
            mocks.retain(|old| !is_replaced(old));
            mocks.push(mock.clone());
        };
        let browser = self.browser_for_all_sites(call).await?;
        self.on_browser(&browser, call, browser.driver.overrides()?.change_mocks(&change)).await?;
        self.mocks()
    }

    /// Removes the mocks with this pattern, or else all.
    pub async fn clear_mocks(&self, url: Option<&str>, call: &Call) -> Result<Vec<Mock>> {
        let is_meant = |mock: &Mock| url.is_none_or(|url| mock.url == url);
        if let Some(browser) = self.running().filter(|_| self.mocks().is_ok_and(|mocks| mocks.iter().any(is_meant))) {
            let change = |mocks: &mut Vec<Mock>| mocks.retain(|mock| !is_meant(mock));
            self.on_browser(&browser, call, browser.driver.overrides()?.change_mocks(&change)).await?;
        } else if url.is_some() {
            return Err(Error::new(Code::InvalidArguments, "no mock has this pattern")
                .hint("mock without arguments lists them"));
        }
        self.mocks()
    }

    /// Runs a script in every later document of tabwire's tabs, before the page's own. Returns how many are in force.
    pub async fn add_init_script(&self, script: &str, call: &Call) -> Result<usize> {
        self.check_injected(script)?;
        let browser = self.browser_for_all_sites(call).await?;
        self.on_browser(&browser, call, browser.driver.overrides()?.add_init_script(script)).await
    }

    /// Removes all such scripts. What they did to an open page stays until that is left.
    pub async fn clear_init_scripts(&self, call: &Call) -> Result<()> {
        let Some(browser) = self.running() else { return Ok(()) };
        let overrides = browser.driver.overrides()?;
        self.on_browser(&browser, call, overrides.clear_init_scripts().map(Ok)).await
    }

    /// The browser, unless each site in it needs consent: a mock or a script would reach sites that have none.
    async fn browser_for_all_sites(&self, call: &Call) -> Result<Arc<Browser>> {
        let browser = call.bound(self.browser(call, false)).await?;
        match self.consents_in(&browser) {
            Some(_) => Err(Error::new(Code::SiteNeedsConsent, "this would reach every site, and each needs consent")
                .hint("use a browser that tabwire launches, or ask the user to set siteConsent to false")),
            None => Ok(browser),
        }
    }

    /// A page may run what it is given, so that passes the same checks as a script does.
    fn check_injected(&self, text: &str) -> Result<()> {
        keys::check_text(&self.common.masks.lock().keys, text)?;
        self.config().guards.check_script(text)
    }
}

fn check_headers(mock: &Mock) -> Result<()> {
    let is_token = |name: &str| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
    };
    match mock.headers.iter().find(|(name, value)| !is_token(name) || value.contains(char::is_control)) {
        Some((name, _)) => Err(Error::new(Code::InvalidArguments, format!("{name:?} is no valid header"))
            .hint("a name is one word, and a value is one line")),
        None => Ok(()),
    }
}
