//! Parses named secrets. Every source is converted to the form `NAME=domain,domain`. A value from a file follows on a
//! second line; without one, the value comes from the environment variable `NAME`.

use std::ffi::OsString;

use serde::Deserialize;
use tabwire_engine::Result;

use crate::settings::{Settings, load::layer::split_names};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InFile {
    domains: Vec<String>,
    value: Option<String>,
}

pub(crate) fn from_toml(table: toml::Value) -> Result<Vec<OsString>, String> {
    // A parser's message could quote the value.
    let malformed =
        || "each secret is a table [secrets.NAME], with a list domains and perhaps a string value".to_owned();
    let entry = |(name, secret): (String, toml::Value)| {
        let InFile { domains, value } = secret.try_into().map_err(|_| malformed())?;
        let value = value.map(|value| format!("\n{value}")).unwrap_or_default();
        Ok(format!("{name}={}{value}", domains.join(",")).into())
    };
    let toml::Value::Table(table) = table else { return Err(malformed()) };
    table.into_iter().map(entry).collect()
}

pub(crate) fn apply(settings: &mut Settings, entries: &[OsString]) -> Result<(), String> {
    // The source with the highest priority is listed first, so apply it last.
    for entry in entries.iter().rev() {
        let entry = entry.to_string_lossy();
        let (head, value) =
            entry.split_once('\n').map_or((&*entry, None), |(head, value)| (head, Some(value.to_owned())));
        let (name, domains) =
            head.split_once('=').ok_or("it must be NAME=DOMAIN, with the value in the variable NAME")?;
        let value = value.or_else(|| std::env::var(name).ok());
        settings.config.secrets.declare(name, value, &split_names(domains)).map_err(|error| error.to_string())?;
    }
    Ok(())
}
