//! Listing the browser's latest requests, with their credentials masked.

use std::sync::Arc;

use tabwire_har::{Exchange, Pair, Progress};
use tabwire_policy::Redactor;

use super::credentials;
use crate::{
    text::shortened,
    types::{LoggedRequest, Outbound, RequestId, StatusFilter, TabId, Wanted},
};

pub(crate) const MAX_LISTED_URL_CHARS: usize = 200;
pub(crate) const MAX_URL_CHARS: usize = 4000;
const MAX_WORD_CHARS: usize = 60;
const MAX_VALUE_CHARS: usize = 300;
pub(crate) const MAX_HEADERS: usize = 50;

/// Masks `text` and then truncates it. In the other order, a secret that was cut in two would not be recognised.
fn shown(text: &str, redactor: &Redactor, longest: usize) -> String {
    shortened(&redactor.redact(text), longest)
}

/// The request's URL with its secrets masked. Known values are masked first, because masking by parameter name could
/// split a value that contains a separator.
pub(crate) fn masked_url(exchange: &Exchange, redactor: &Redactor) -> String {
    credentials::address(&redactor.redact(&exchange.entry.request.url))
}

pub(crate) fn logged(exchange: &Exchange, redactor: &Redactor, longest_url: usize) -> LoggedRequest {
    let (entry, response) = (&exchange.entry, &exchange.entry.response);
    LoggedRequest {
        id: RequestId(exchange.number),
        tab_id: entry.tab_id.clone(),
        method: shown(&entry.request.method, redactor, MAX_WORD_CHARS),
        url: shortened(&masked_url(exchange, redactor), longest_url),
        kind: entry.resource_type.clone(),
        state: match exchange.progress {
            Progress::Open => "pending",
            Progress::Abandoned => "unfinished",
            _ => "done",
        },
        status: Some(response.status).filter(|status| *status != 0),
        error: response.error.as_ref().map(|error| shown(error, redactor, MAX_VALUE_CHARS)),
        bytes: response.content.size,
        duration_ms: entry.time.round() as u64,
        cached: entry.from_cache.is_some(),
        bodies: Default::default(),
    }
}

/// A line for each request of a tab that has failed since the one for `document_url`.
pub(crate) fn failed_requests(
    mut log: Vec<Arc<Exchange>>,
    tab: TabId,
    document_url: Option<&str>,
    redactor: &Redactor,
) -> Vec<String> {
    let tab = Some(tab.to_string());
    log.retain(|exchange| exchange.entry.tab_id == tab);
    let is_document = |exchange: &Exchange, url: &str| {
        let own = exchange.entry.request.url.split('#').next().unwrap_or_default();
        exchange.entry.resource_type == "document"
            && url.strip_suffix('…').map_or(own == url, |start| own.starts_with(start))
    };
    let first = document_url.and_then(|url| log.iter().rposition(|exchange| is_document(exchange, url)));
    // Cancelled requests and the favicon are not failures: pages cancel on purpose, and the browser requests the icon
    // itself.
    let is_no_fault = |exchange: &Exchange| {
        let response = &exchange.entry.response;
        (response.status < 400 && response.error.as_deref() == Some("net::ERR_ABORTED"))
            || exchange.entry.request.url.ends_with("/favicon.ico")
    };
    let failed =
        log.iter().skip(first.unwrap_or(0)).filter(|it| StatusFilter(Wanted::Failed).admits(it) && !is_no_fault(it));
    let line = |LoggedRequest { id, method, status, error, url, .. }| {
        let outcome = status.filter(|status| *status >= 400).map(|status| status.to_string()).or(error);
        format!("{id} {method} {} {url}", outcome.unwrap_or_default())
    };
    failed.map(|exchange| line(logged(exchange, redactor, MAX_LISTED_URL_CHARS))).collect()
}

pub(crate) fn headers(headers: &[Pair], redactor: &Redactor, outbound: &Outbound) -> Vec<(String, String)> {
    let masked = headers.iter().take(MAX_HEADERS).map(|Pair { name, value, .. }| {
        let value = if outbound.adds_header(name) {
            credentials::MASK.to_owned()
        } else {
            credentials::header(name, &redactor.redact(value))
        };
        (shown(name, redactor, MAX_WORD_CHARS), shortened(&value, MAX_VALUE_CHARS))
    });
    masked.collect()
}
