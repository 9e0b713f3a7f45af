//! The WebDriver back ends. The address and the capabilities may hold keys, so no error quotes them.

use std::{ffi::OsString, path::PathBuf, sync::Arc};

use async_trait::async_trait;
use serde_json::{Map, Value};
use tabwire_engine::{Config, Result};
use tabwire_providers::{
    BrowserProvider, Firefox, FirefoxOptions, Lease, Order, ProviderError, ProviderErrorKind, RemoteWebDriver,
    WebDriverOptions,
};

use super::backends::expand;
use crate::settings::{
    Settings,
    setting::{Setting, Shape, text},
};

const URL: &str = "webdriverUrl";
const CAPABILITIES: &str = "webdriverCapabilities";

pub(super) static SETTINGS: &[Setting] = &[
    Setting::new(URL, "webdriver-url", "URL", Shape::Word, |_, _| Ok(()))
        .help("The WebDriver server or Selenium Grid of the back end webdriver"),
    Setting::new(CAPABILITIES, "webdriver-capabilities", "JSON", Shape::Table, |_, values| table(values).map(drop))
        .help("The capabilities to ask that server for, such as browserName"),
    Setting::new("webdriverCdp", "webdriver-cdp", "BOOL", Shape::Switch, |settings, values| {
        settings.webdriver.stays_on_webdriver = text(values) != "true";
        Ok(())
    })
    .help("Switch to the DevTools protocol when a WebDriver session offers it")
    .default("true"),
    Setting::new("geckodriverPath", "geckodriver-path", "FILE", Shape::Program, |settings, values| {
        settings.webdriver.firefox.geckodriver = values.first().map(PathBuf::from);
        Ok(())
    })
    .help("The geckodriver of the back end firefox, in place of the one that is found"),
    Setting::new("firefoxPath", "firefox-path", "FILE", Shape::Program, |settings, values| {
        settings.webdriver.firefox.binary = values.first().map(PathBuf::from);
        Ok(())
    })
    .help("The Firefox to launch, in place of the one that is found"),
    Setting::new("firefoxPrefs", "firefox-prefs", "JSON", Shape::Table, |settings, values| {
        let preferences = table(values)?;
        let is_plain = |value: &Value| value.is_string() || value.is_boolean() || value.is_i64();
        if let Some((name, _)) = preferences.iter().find(|(_, value)| !is_plain(value)) {
            return Err(format!("{name} must be a text, a whole number or a boolean; quote a name that has dots"));
        }
        settings.webdriver.firefox.preferences = preferences;
        Ok(())
    })
    .help("More preferences for that Firefox, by their names in about:config"),
];

/// The WebDriver settings, except for the URL and the capabilities. Those may hold API keys, so `remote` reads them
/// straight from the choices.
#[derive(Clone, Debug, Default)]
pub(crate) struct WebDriver {
    stays_on_webdriver: bool,
    firefox: FirefoxOptions,
}

fn table(values: &[OsString]) -> Result<Map<String, Value>, String> {
    serde_json::from_str(&text(values)).map_err(|_| "it must be a JSON object".to_owned())
}

fn expand_within(value: &mut Value) -> Result<(), String> {
    match value {
        Value::String(text) => *text = expand(text)?,
        Value::Array(items) => items.iter_mut().try_for_each(expand_within)?,
        Value::Object(fields) => fields.values_mut().try_for_each(expand_within)?,
        _ => {}
    }
    Ok(())
}

/// Runs in the process that owns the browser.
pub(crate) fn install(settings: &Settings, config: &mut Config) -> Result<()> {
    config.backends.add(Arc::new(Firefox::new(settings.webdriver.firefox.clone())));
    config.backends.add(remote(settings).unwrap_or_else(|error| Arc::new(Unusable(error))));
    Ok(())
}

/// A Firefox provider with DNS and proxies switched off, for `doctor`.
pub(crate) fn offline_firefox(settings: &Settings) -> Arc<dyn BrowserProvider> {
    let mut options = settings.webdriver.firefox.clone();
    options.preferences.insert("network.dns.disabled".to_owned(), true.into());
    options.preferences.insert("network.proxy.type".to_owned(), 0.into());
    Arc::new(Firefox::new(options))
}

pub(crate) fn remote(settings: &Settings) -> Result<Arc<dyn BrowserProvider>, ProviderError> {
    let invalid = |key| move |problem| ProviderError::new(ProviderErrorKind::Invalid, format!("{key}: {problem}"));
    let url = settings.choices.get(URL).ok_or_else(|| {
        ProviderError::new(ProviderErrorKind::Invalid, "the webdriver back end has no server")
            .hint("set webdriverUrl, as to http://localhost:4444")
    })?;
    let mut options = WebDriverOptions::default();
    options.stay_on_webdriver = settings.webdriver.stays_on_webdriver;
    if let Some(capabilities) = settings.choices.get(CAPABILITIES) {
        options.capabilities = table(&capabilities.values).map_err(invalid(CAPABILITIES))?;
        options.capabilities.values_mut().try_for_each(expand_within).map_err(invalid(CAPABILITIES))?;
    }
    Ok(Arc::new(RemoteWebDriver::new(&expand(&text(&url.values)).map_err(invalid(URL))?, options)?))
}

/// Stands in for a misconfigured WebDriver back end. It fails only when used, so the other back ends keep working.
#[derive(Debug)]
struct Unusable(ProviderError);

#[async_trait]
impl BrowserProvider for Unusable {
    fn name(&self) -> &str {
        "webdriver"
    }

    async fn acquire(&self, _order: &Order) -> Result<Lease, ProviderError> {
        Err(self.0.clone())
    }

    async fn release(&self, _lease: &str) -> Result<(), ProviderError> {
        Err(self.0.clone())
    }
}
