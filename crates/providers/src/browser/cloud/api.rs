//! Requests to a service that hands out browsers.

use std::{sync::OnceLock, time::Duration};

use reqwest::{
    Client, Method,
    header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, RETRY_AFTER},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::fault::Fault;
use crate::{
    browser::{
        endpoint::credentials,
        error::{ProviderError, ProviderErrorKind},
    },
    http::{self, HttpError},
};

const RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// The longest wait before a retry. If the service asks for more, the request is not retried.
const MAX_PAUSE: Duration = Duration::from_secs(5);
const MAX_MESSAGE_CHARS: usize = 200;

/// Whether a request may be sent again when it is not known what became of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Repeat {
    Harmless,
    /// A repeat could create a second browser, so the request is retried only after a 429.
    Costly,
}

pub(super) struct Api {
    headers: HeaderMap,
    pub(super) timeout: Duration,
    max_reply: usize,
    /// The credentials that must be masked in every result.
    pub(super) secrets: Vec<String>,
    /// Other strings that were sent to the service, which are removed from its error messages.
    private: Vec<String>,
    /// One client for loopback and one for other hosts. Each is built on first use, since that reads the system's
    /// certificates.
    clients: [OnceLock<Result<Client, HttpError>>; 2],
}

pub(super) struct Reply(Vec<u8>);

impl Reply {
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        // The parser's message could quote an address.
        serde_json::from_slice(&self.0).map_err(|_| Fault::Malformed("it is not the expected JSON".to_owned()))
    }
}

impl Api {
    pub(super) fn new<'a>(
        headers: impl IntoIterator<Item = (&'a str, &'a str)>,
        timeout: Duration,
        max_reply: usize,
    ) -> Result<Self, ProviderError> {
        let mut map = HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static("application/json"))]);
        let mut secrets = Vec::new();
        for (name, text) in headers {
            let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(text)) else {
                let problem = "a key or a header has a character that cannot be sent";
                return Err(ProviderError::new(ProviderErrorKind::Invalid, problem));
            };
            value.set_sensitive(true);
            map.insert(name, value);
            secrets.extend(credentials::in_header(text));
        }
        Ok(Self { headers: map, timeout, max_reply, secrets, private: Vec::new(), clients: Default::default() })
    }

    /// Keeps the strings of `body` out of errors. A proxy's password may be among them.
    pub(super) fn never_quote(&mut self, body: &Value) {
        match body {
            Value::String(text) => {
                self.private.extend(Url::parse(text).iter().flat_map(credentials::in_url).chain([text.clone()]));
            }
            Value::Array(items) => items.iter().for_each(|item| self.never_quote(item)),
            Value::Object(fields) => fields.values().for_each(|field| self.never_quote(field)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, url: Url) -> Result<T, Fault> {
        self.send(Method::GET, url, None, Repeat::Harmless).await?.parse()
    }

    pub(super) async fn create<T: DeserializeOwned>(&self, url: Url, body: &Value) -> Result<T, Fault> {
        self.send(Method::POST, url, Some(body), Repeat::Costly).await?.parse()
    }

    pub(super) async fn send(
        &self,
        method: Method,
        url: Url,
        body: Option<&Value>,
        repeat: Repeat,
    ) -> Result<Reply, Fault> {
        for retry in 0..RETRIES {
            let result = self.send_once(&method, &url, body).await;
            let asked_wait = match &result {
                Err(Fault::Refused { status: 429, wait, .. }) => *wait,
                Err(Fault::Refused { status: 500.., wait, .. }) if repeat == Repeat::Harmless => *wait,
                Err(Fault::Unanswered(HttpError::Broken)) if repeat == Repeat::Harmless => None,
                _ => return result,
            };
            match asked_wait.unwrap_or(FIRST_PAUSE * 2_u32.pow(retry)) {
                pause if pause <= MAX_PAUSE => tokio::time::sleep(pause).await,
                _ => return result,
            }
        }
        self.send_once(&method, &url, body).await
    }

    async fn send_once(&self, method: &Method, url: &Url, body: Option<&Value>) -> Result<Reply, Fault> {
        let [local, distant] = &self.clients;
        let client = if http::is_loopback(url) { local } else { distant };
        let client = client.get_or_init(|| Ok(http::client_builder(url)?.build()?)).clone()?;
        let mut request = client.request(method.clone(), url.clone()).timeout(self.timeout);
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, "application/json").body(body.to_string());
        }
        let response = request.headers(self.headers.clone()).send().await.map_err(HttpError::from)?;
        let (status, wait) = (response.status(), asked_wait(response.headers()));
        let body = http::read_bounded(response, self.max_reply).await;
        if status.is_success() {
            return Ok(Reply(body?));
        }
        // Services quote parts of a key that they refuse.
        let message = body.ok().filter(|_| status != 401).and_then(|body| self.message_in(&body));
        Err(Fault::Refused { status: status.as_u16(), message, wait })
    }

    /// Extracts the service's error message, with URLs, credentials and private strings removed.
    fn message_in(&self, body: &[u8]) -> Option<String> {
        let body: Value = serde_json::from_slice(body).ok()?;
        let places = ["/message", "/detail", "/detail/0/msg", "/error/message", "/error"];
        let message = places.iter().find_map(|place| body.pointer(place)?.as_str())?.to_owned();
        let hidden = credentials::worth_masking(self.secrets.iter().chain(&self.private).cloned());
        let message = hidden.iter().fold(message, |message, secret| message.replace(secret, "…"));
        let words: Vec<_> =
            message.split_whitespace().map(|word| if word.contains("://") { "…" } else { word }).collect();
        Some(words.join(" ").chars().take(MAX_MESSAGE_CHARS).collect())
    }
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.trim().parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|count| count / 1000.0).or_else(|| number(RETRY_AFTER.as_str()))?;
    Duration::try_from_secs_f64(seconds).ok()
}

/// Appends path segments to `base`, escaping each so that it stays a single segment.
pub(super) fn under(base: &Url, segments: &[&str]) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}
