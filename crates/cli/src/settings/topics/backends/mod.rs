//! Where browsers come from: endpoints, clouds and the HTTP back end.
//!
//! Any of these values may hold a key, so no error quotes one.

mod endpoints;
mod services;
mod variables;

use std::{ffi::OsString, fmt, path::PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;
use tabwire_engine::{Config, Result};
use tabwire_providers::HttpBackend;

use crate::settings::{
    Settings,
    load::layer::{self, variables},
    setting::{Binding, Setting, Shape, text},
};

const BACKEND: &str = "backend";
const CDP_URL: &str = "cdpUrl";
const HEADERS: &str = "headers";
const ENDPOINTS: &str = "endpoints";
const BROWSERBASE: &str = "browserbase";
const STEEL: &str = "steel";
const BROWSER_USE: &str = "browserUse";
const BROWSERLESS: &str = "browserless";
const HTTP_BACKEND: &str = "httpBackend";

pub(super) static SETTINGS: &[Setting] = &[
    Setting::new(BACKEND, "backend", "NAME", Shape::Word, |settings, values| {
        settings.config.backends.default = text(values);
        Ok(())
    })
    .help("Where browsers come from: local, browserbase, steel, browser-use, browserless, http, firefox or webdriver")
    .binding(Binding::Browser)
    .library_default(|config| config.backends.default.clone()),
    Setting::new(CDP_URL, "cdp-url", "URL", Shape::Word, |_, values| endpoints::check_url(&text(values)))
        .help("A running browser to attach to: an http, https, ws or wss address")
        .binding(Binding::Browser),
    Setting::new(HEADERS, "headers", "JSON", Shape::Table, check::<endpoints::Headers>)
        .help("Headers for the host of cdpUrl"),
    Setting::new(ENDPOINTS, "endpoints", "JSON", Shape::Table, check::<endpoints::Named>)
        .help("Running browsers that start can attach to by name, each with a url and perhaps headers"),
    Setting::new("allowAttach", "allow-attach", "BOOL", Shape::Switch, |settings, values| {
        settings.config.backends.allow_attach = text(values) == "true";
        Ok(())
    })
    .help("Let start attach to an address that the caller chooses")
    .library_default(|config| config.backends.allow_attach.to_string()),
    Setting::new("contextId", "context-id", "ID", Shape::Word, |settings, values| {
        settings.config.backends.context_id = Some(text(values));
        Ok(())
    })
    .help("The Browserbase context, by id or name, whose logins the browser starts with")
    .binding(Binding::Browser),
    Setting::new("proxyCountry", "proxy-country", "CODE", Shape::Word, |settings, values| {
        let code = Some(text(values)).filter(|code| code.len() == 2 && code.bytes().all(|it| it.is_ascii_alphabetic()));
        settings.config.backends.proxy_country = Some(code.ok_or("it must be two letters, such as DE")?);
        Ok(())
    })
    .help("The country that a cloud browser's traffic comes from, as two letters")
    .binding(Binding::Browser),
    Setting::new("viewer", "viewer", "FILE", Shape::Program, |settings, values| {
        settings.config.backends.viewer = values.first().map(PathBuf::from);
        Ok(())
    })
    .help("The program that is given a live view's address, in place of the desktop's browser"),
    Setting::new(BROWSERBASE, "browserbase", "JSON", Shape::Table, check::<services::CloudTable>)
        .help("Browserbase's key, url and create parameters"),
    Setting::new(STEEL, "steel", "JSON", Shape::Table, check::<services::CloudTable>)
        .help("Steel's key, url and create parameters"),
    Setting::new(BROWSER_USE, "browser-use", "JSON", Shape::Table, check::<services::CloudTable>)
        .help("Browser Use Cloud's key, url and create parameters"),
    Setting::new(BROWSERLESS, "browserless", "JSON", Shape::Table, check::<services::CloudTable>)
        .help("Browserless's key, url and launch parameters"),
    Setting::new(HTTP_BACKEND, "http-backend", "JSON", Shape::Table, check::<HttpBackend>)
        .help("The requests of a service of your own, for the back end http"),
];

/// Adds the configured back ends to `config`. It runs in the process that owns the browser.
pub(crate) fn install(settings: &Settings, config: &mut Config) -> Result<()> {
    install_with(settings, &variables::from_environment, config)
}

fn install_with(settings: &Settings, lookup: variables::Lookup<'_>, config: &mut Config) -> Result<()> {
    let source = Lookups { settings, lookup };
    endpoints::install(&source, &mut config.backends)?;
    services::install(&source, &mut config.backends);
    services::guard_keys(&source, &mut config.guards);
    Ok(())
}

pub(crate) fn names() -> String {
    all_names().collect::<Vec<_>>().join(", ")
}

fn all_names() -> impl Iterator<Item = &'static str> {
    ["local"].into_iter().chain(services::names()).chain(["firefox", "webdriver"])
}

/// Finds a problem with a value that would otherwise show only when a browser starts. `is_in_file` tells which other
/// keys the same file has.
pub(crate) fn objection(key: &str, values: &[OsString], is_in_file: &dyn Fn(&str) -> bool) -> Option<String> {
    match key {
        BACKEND if all_names().all(|name| name != text(values)) => Some(format!("it must be one of {}", names())),
        BACKEND if is_in_file(CDP_URL) => Some(format!("set either it or {CDP_URL}, not both")),
        CDP_URL if is_in_file(BACKEND) => Some(format!("set either it or {BACKEND}, not both")),
        _ => None,
    }
}

/// Whether the cloud or HTTP back end of this name has its key and settings. `None` if there is no such one.
pub(crate) fn check_service(settings: &Settings, name: &str) -> Option<Result<()>> {
    let made = services::make(&Lookups { settings, lookup: &variables::from_environment }).find(|(it, _)| *it == name);
    made.map(|(_, made)| made.map(drop).map_err(Into::into))
}

pub(crate) fn key_origins(settings: &Settings) -> Vec<String> {
    services::key_origins(&Lookups { settings, lookup: &variables::from_environment })
}

/// Whether the HTTP back end is set to adopt an existing browser instead of creating one.
pub(crate) fn adopts(settings: &Settings) -> bool {
    let table = settings.choices.get(HTTP_BACKEND).and_then(|choice| object(&text(&choice.values)).ok());
    table.is_some_and(|table| table.get("adopt").is_some())
}

/// Fills in `${NAME}` from the environment.
pub(crate) fn expand(text: &str) -> Result<String, String> {
    variables::expand(text, &variables::from_environment)
}

/// The chosen values, and the variables that are filled into them.
struct Lookups<'a> {
    settings: &'a Settings,
    lookup: variables::Lookup<'a>,
}

impl Lookups<'_> {
    fn text(&self, key: &str) -> Option<String> {
        self.settings.choices.get(key).map(|choice| text(&choice.values))
    }

    fn table<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let read = |text: String| {
            let mut table = object(&text)?;
            variables::expand_within(&mut table, self.lookup)?;
            typed(table)
        };
        self.text(key).map(read).transpose().map_err(|problem| self.fault(key, &problem))
    }

    fn fault(&self, key: &str, problem: &dyn fmt::Display) -> tabwire_engine::Error {
        layer::fault(self.settings.choices.get(key).map_or(key, |choice| &choice.origin), &problem.to_string())
    }
}

fn check<T: DeserializeOwned>(_settings: &mut Settings, values: &[OsString]) -> Result<(), String> {
    typed::<T>(object(&text(values))?).map(drop)
}

fn object(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).ok().filter(Value::is_object).ok_or_else(|| "it must be a JSON object".to_owned())
}

fn typed<T: DeserializeOwned>(table: Value) -> Result<T, String> {
    serde_json::from_value(table).map_err(|error| match error.to_string() {
        // serde's `invalid ...` messages quote the value, which may be an API key.
        message if message.starts_with("invalid ") => {
            let wanted = message.rsplit_once(", expected ").map_or("another kind of value", |(_, wanted)| wanted);
            format!("one of its fields must be {}", if wanted.starts_with("struct ") { "a table" } else { wanted })
        }
        message => message,
    })
}
