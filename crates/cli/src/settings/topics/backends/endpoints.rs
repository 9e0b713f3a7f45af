//! The running browsers that the settings name.

use std::collections::BTreeMap;

use serde::Deserialize;
use tabwire_engine::{Backends, Result};
use tabwire_providers::Endpoint;

use super::{BACKEND, CDP_URL, ENDPOINTS, HEADERS, Lookups, variables};
use crate::settings::load::choices::Rank;

pub(crate) type Headers = BTreeMap<String, String>;

pub(crate) type Named = BTreeMap<String, Described>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Described {
    url: String,
    #[serde(default)]
    headers: Headers,
}

/// Validates an endpoint's URL. A URL that contains a variable is validated later, when the variable is expanded.
pub(crate) fn check_url(url: &str) -> Result<(), String> {
    if url.contains("${") { Ok(()) } else { Endpoint::new(url, Vec::new()).map(drop).map_err(|error| error.message) }
}

pub(crate) fn install(source: &Lookups<'_>, backends: &mut Backends) -> Result<()> {
    for (name, Described { url, headers }) in source.table::<Named>(ENDPOINTS)?.unwrap_or_default() {
        let endpoint = Endpoint::new(&url, headers.into_iter().collect());
        let endpoint = endpoint.map_err(|error| source.fault(ENDPOINTS, &format_args!("{name}: {error}")))?;
        backends.endpoints.insert(name, endpoint);
    }

    let rank = |key| source.settings.choices.get(key).map(|choice| choice.rank);
    // Headers from a source of lower priority than the URL's were meant for another address, so they are not sent.
    let has_address = rank(CDP_URL).is_some() && rank(CDP_URL) >= rank(BACKEND);
    let sends_headers = has_address && rank(HEADERS) >= rank(CDP_URL);
    if let Some(headers) = source.settings.choices.get(HEADERS).filter(|_| !sends_headers) {
        let for_pages =
            "headers go only to the host of cdpUrl, and no browser is attached by it; extraHeaders go to pages";
        if has_address {
            let (origin, cure) = (&headers.origin, "give them beside it if they are meant for that host");
            backends.notes.push(format!("the headers of {origin} are not sent, since cdpUrl is set elsewhere; {cure}"));
        } else if headers.rank == Rank::Flag {
            return Err(source.fault(HEADERS, &for_pages));
        } else if rank(CDP_URL).is_none() {
            backends.notes.push(format!("{}: {for_pages}", headers.origin));
        }
    }
    let Some(url) = source.text(CDP_URL).filter(|_| has_address) else { return Ok(()) };
    if rank(CDP_URL) == rank(BACKEND) {
        return Err(source.fault(CDP_URL, &"set either it or backend, not both"));
    }
    let url = variables::expand(&url, source.lookup).map_err(|problem| source.fault(CDP_URL, &problem))?;
    let headers = if sends_headers { source.table::<Headers>(HEADERS)? } else { None };
    let endpoint = Endpoint::new(&url, headers.into_iter().flatten().collect());
    backends.attach = Some(endpoint.map_err(|error| source.fault(CDP_URL, &error))?);
    Ok(())
}
