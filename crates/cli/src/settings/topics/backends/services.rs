//! The clouds and the HTTP back end. A configuration error is reported only when that back end is used.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Map, Value};
use tabwire_engine::{Backends, Guards, Result};
use tabwire_providers::{
    BrowserProvider, Cloud, CloudOptions, HttpBackend, Lease, Order, ProviderError, ProviderErrorKind,
};

use super::{BROWSER_USE, BROWSERBASE, BROWSERLESS, HTTP_BACKEND, Lookups, STEEL};

type Made = Result<Arc<dyn BrowserProvider>, ProviderError>;

/// Each cloud, with its setting and the variable that overrides the base URL in the vendor's own SDK.
const CLOUDS: [(Cloud, &str, Option<&str>); 4] = [
    (Cloud::Browserbase, BROWSERBASE, Some("BROWSERBASE_BASE_URL")),
    (Cloud::Steel, STEEL, Some("STEEL_BASE_URL")),
    (Cloud::BrowserUse, BROWSER_USE, None),
    (Cloud::Browserless, BROWSERLESS, None),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct CloudTable {
    key: Option<String>,
    url: Option<String>,
    create: Map<String, Value>,
    request_timeout: Option<f64>,
}

pub(crate) fn install(source: &Lookups<'_>, backends: &mut Backends) {
    for (name, made) in make(source) {
        backends.add(made.unwrap_or_else(|error| Arc::new(Unusable { name, error })));
    }
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    CLOUDS.into_iter().map(|(kind, ..)| kind.name()).chain([HttpBackend::NAME])
}

pub(crate) fn make(source: &Lookups<'_>) -> impl Iterator<Item = (&'static str, Made)> + use<> {
    let clouds = CLOUDS.map(|(kind, key, url_variable)| (kind.name(), cloud(source, kind, key, url_variable)));
    clouds.into_iter().chain([(HttpBackend::NAME, http_backend(source))])
}

/// For each cloud that has a key, the setting or the variable that holds it.
pub(crate) fn key_origins(source: &Lookups<'_>) -> Vec<String> {
    let origin = |(kind, setting, _): (Cloud, &str, _)| match source.table(setting).ok()? {
        Some(CloudTable { key: Some(_), .. }) => Some(format!("{setting}.key")),
        _ => (source.lookup)(kind.key_variable()).map(|_| kind.key_variable().to_owned()),
    };
    CLOUDS.into_iter().filter_map(origin).collect()
}

/// The keys and header values in the settings are masked whichever back end runs.
pub(crate) fn guard_keys(source: &Lookups<'_>, guards: &mut Guards) {
    for (_, setting, _) in CLOUDS {
        if let Ok(Some(CloudTable { key: Some(key), .. })) = source.table(setting) {
            guards.add_key(&format!("{setting}.key"), &key);
        }
    }
    if let Ok(Some(Headers { headers })) = source.table(HTTP_BACKEND) {
        let credentials = headers.values().filter_map(|value| value.split_whitespace().next_back());
        for value in credentials.filter(|value| value.len() >= 8 && value.contains(|it: char| it.is_ascii_digit())) {
            guards.add_key("httpBackend.headers", value);
        }
    }
}

#[derive(Deserialize)]
struct Headers {
    headers: BTreeMap<String, String>,
}

fn cloud(source: &Lookups<'_>, cloud: Cloud, key: &str, url_variable: Option<&str>) -> Made {
    let table: CloudTable = source.table(key).map_err(invalid)?.unwrap_or_default();
    let mut options = CloudOptions::new(state_dir(source)?);
    options.key = table.key.or_else(|| (source.lookup)(cloud.key_variable()));
    options.url = table.url.or_else(|| (source.lookup)(url_variable?));
    options.create = table.create;
    options.known_context = source.settings.config.backends.context_id.clone();
    if let Some(seconds) = table.request_timeout {
        options.timeout = Duration::try_from_secs_f64(seconds).unwrap_or_default();
    }
    if let Some(project) = (source.lookup)("BROWSERBASE_PROJECT_ID").filter(|_| cloud == Cloud::Browserbase) {
        options.create.entry("projectId").or_insert(project.into());
    }
    cloud.provider(options)
}

fn http_backend(source: &Lookups<'_>) -> Made {
    let unset = || {
        ProviderError::new(ProviderErrorKind::Invalid, "the http back end is not set up")
            .hint("describe its requests in the setting httpBackend")
    };
    source.table::<HttpBackend>(HTTP_BACKEND).map_err(invalid)?.ok_or_else(unset)?.provider(&state_dir(source)?)
}

fn state_dir(source: &Lookups<'_>) -> Result<PathBuf, ProviderError> {
    source
        .settings
        .state_dir()
        .map_err(|error| ProviderError::new(ProviderErrorKind::Invalid, &error.message).hint("set TABWIRE_HOME"))
}

fn invalid(error: tabwire_engine::Error) -> ProviderError {
    ProviderError::new(ProviderErrorKind::Invalid, &error.message).hint("correct that setting")
}

/// Stands in for a back end that lacks a key or a setting, and returns that error from every operation.
#[derive(Debug)]
struct Unusable {
    name: &'static str,
    error: ProviderError,
}

#[async_trait]
impl BrowserProvider for Unusable {
    fn name(&self) -> &str {
        self.name
    }

    async fn acquire(&self, _order: &Order) -> Result<Lease, ProviderError> {
        Err(self.error.clone())
    }

    async fn release(&self, _lease: &str) -> Result<(), ProviderError> {
        Err(self.error.clone())
    }

    async fn release_retained(&self, _order: &Order) -> Result<(), ProviderError> {
        Err(self.error.clone())
    }

    async fn create_context(&self, _name: Option<&str>, _order: &Order) -> Result<String, ProviderError> {
        Err(self.error.clone())
    }
}
