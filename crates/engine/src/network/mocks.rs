//! Decides which mock answers a request, and with which headers.

use crate::{text::url_matches, types::Mock};

/// A request, as far as a mock depends on it.
pub(crate) struct Asked<'a> {
    pub url: &'a str,
    pub method: &'a str,
    pub is_document: bool,
    pub header: &'a dyn Fn(&str) -> Option<&'a str>,
}

pub(crate) enum Answer {
    Abort,
    Give { status: u16, headers: Vec<(String, String)>, body: String },
}

/// The answer of the newest mock that matches.
pub(crate) fn answer(mocks: &mut [Mock], asked: &Asked<'_>) -> Option<Answer> {
    let preflight = (asked.header)("access-control-request-method").filter(|_| asked.method == "OPTIONS");
    let method = preflight.unwrap_or(asked.method);
    let bare_url = asked.url.split(['?', '#']).next().unwrap_or_default();
    let mock = mocks.iter_mut().rev().find(|mock| {
        mock.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
            && (url_matches(asked.url, &mock.url) || url_matches(bare_url, &mock.url))
    })?;
    // The mock stands for a server that lets the page in, whatever the page's origin.
    let mut headers: Vec<_> = [
        ("Access-Control-Allow-Origin", (asked.header)("origin")),
        ("Access-Control-Allow-Credentials", (asked.header)("origin").map(|_| "true")),
        ("Access-Control-Allow-Methods", preflight),
        ("Access-Control-Allow-Headers", (asked.header)("access-control-request-headers")),
        // The real server must be asked again once the mock is cleared.
        ("Access-Control-Max-Age", preflight.map(|_| "0")),
        ("Cache-Control", Some("no-store")),
    ]
    .into_iter()
    .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())))
    .collect();
    if preflight.is_some() {
        return Some(Answer::Give { status: 204, headers, body: String::new() });
    }
    mock.hits += 1;
    if mock.abort {
        return Some(Answer::Abort);
    }
    headers.push((
        "Content-Type".to_owned(),
        format!("{}; charset=utf-8", content_type(mock, bare_url, asked.is_document)),
    ));
    headers.retain(|(name, _)| mock.headers.keys().all(|given| !given.eq_ignore_ascii_case(name)));
    headers.extend(mock.headers.clone());
    Some(Answer::Give { status: mock.status, headers, body: mock.body.clone() })
}

fn content_type(mock: &Mock, url: &str, is_document: bool) -> &'static str {
    let is_json = mock.body.trim_start().starts_with(['{', '['])
        && serde_json::from_str::<serde::de::IgnoredAny>(&mock.body).is_ok();
    let path = url.splitn(4, '/').nth(3).unwrap_or_default();
    match mime_guess::from_path(path).first_raw() {
        _ if is_json => "application/json",
        _ if is_document => "text/html",
        by_name => by_name.unwrap_or("text/plain"),
    }
}
