//! The HTTP client of one hosted model: sends its requests, and decides which failures are worth a retry.

mod access;
mod resend;

use std::{sync::OnceLock, time::Duration};

use reqwest::{
    Client, StatusCode,
    header::{CONTENT_TYPE, HeaderMap},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::error::{ModelError, Phase};
use crate::http::{self, HttpError};
use resend::AttemptError;

pub use access::Access;
pub(crate) use access::{Key, Vendor};
pub(crate) use resend::Resend;

const MAX_REPLY_BYTES: usize = 2 << 20;

/// A model's address and API key. It does not connect, or report a missing key, until the first request.
pub(crate) struct Service {
    name: String,
    target: Result<Target, ModelError>,
    client: OnceLock<Result<Client, HttpError>>,
    /// Set once the service has refused the API key, so that later calls fail without sending a request.
    locked_out: OnceLock<ModelError>,
}

struct Target {
    base: Url,
    headers: HeaderMap,
}

/// One request.
pub(crate) struct Post<'a> {
    /// Follows the base URL's own path.
    pub(crate) path: &'a str,
    pub(crate) headers: &'a [(&'static str, &'a str)],
    pub(crate) body: Value,
    /// The timeout of each attempt.
    pub(crate) timeout: Duration,
    pub(crate) resend: Resend,
}

/// What is wrong with a reply, in words that do not quote it.
pub(crate) type Flaw = &'static str;

impl Service {
    pub(crate) fn new(name: String, vendor: &Vendor, access: &Access) -> Self {
        let target = access.open(vendor).map(|(base, headers)| Target { base, headers });
        let target = target.map_err(|problem| ModelError::new(Phase::Setup, format!("{name}: {problem}")));
        Self { name, target, client: OnceLock::new(), locked_out: OnceLock::new() }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn error(&self, phase: Phase, problem: impl std::fmt::Display) -> ModelError {
        ModelError::new(phase, format!("{}: {problem}", self.name))
    }

    /// Posts, and gives what `read` makes of the first reply that it accepts.
    pub(crate) async fn post<Wire: DeserializeOwned, T>(
        &self,
        post: Post<'_>,
        read: impl Fn(Wire) -> Result<T, Flaw> + Sync,
    ) -> Result<T, ModelError> {
        let target = self.target.as_ref().map_err(Clone::clone)?;
        let client = self.client.get_or_init(|| Ok(http::client_builder(&target.base)?.build()?));
        let client = client.as_ref().map_err(|error| self.error(Phase::Setup, error))?;
        let mut url = target.base.clone();
        url.set_path(&format!("{}{}", target.base.path().trim_end_matches('/'), post.path));
        let body = bytes::Bytes::from(post.body.to_string());
        let attempt = || async {
            if let Some(refusal) = self.locked_out.get() {
                return Err(AttemptError::Final(refusal.clone()));
            }
            let mut request = client.post(url.clone()).timeout(post.timeout).headers(target.headers.clone());
            for (name, value) in post.headers {
                request = request.header(*name, *value);
            }
            let sent = request.header(CONTENT_TYPE, "application/json").body(body.clone()).send().await;
            let response = sent.map_err(|error| self.broken(error.into(), None))?;
            let status = response.status();
            if !status.is_success() {
                let wait = retry_after(response.headers());
                let body = http::read_bounded(response, MAX_REPLY_BYTES).await.unwrap_or_default();
                return Err(self.refused(status, wait, &body));
            }
            let reply = http::read_bounded(response, MAX_REPLY_BYTES).await;
            let reply = reply.map_err(|error| self.broken(error, Some(status)))?;
            // serde's error is dropped too, because it quotes the text that it could not parse.
            let wire = serde_json::from_slice(&reply).map_err(|_| "it is not the JSON that this API sends");
            wire.and_then(&read)
                .map_err(|flaw| AttemptError::Invalid(self.error(Phase::Reply, flaw).with_status(status.into())))
        };
        post.resend.run(attempt).await
    }

    fn broken(&self, error: HttpError, status: Option<StatusCode>) -> AttemptError {
        let mut failure = self.error(if status.is_some() { Phase::Reply } else { Phase::Request }, error);
        failure.status = status.map(u16::from);
        match error {
            HttpError::Setup => AttemptError::Final(failure),
            HttpError::TooLarge(_) => AttemptError::Invalid(failure),
            HttpError::Connect | HttpError::Timeout | HttpError::Broken => AttemptError::Passing(failure, None),
        }
    }

    /// The `body` is never quoted: services echo the request in it, page text included.
    fn refused(&self, status: StatusCode, wait: Option<Duration>, body: &[u8]) -> AttemptError {
        let error = |problem| self.error(Phase::Request, problem).with_status(status.into());
        match status.as_u16() {
            _ if says_unpaid(body) => {
                let problem = "the account has no credit left; ask the user to check its billing";
                AttemptError::Final(self.error(Phase::Setup, problem).with_status(status.into()))
            }
            401..=403 => {
                let refusal = error("the key or the account was refused, so this session sends it no more requests");
                AttemptError::Final(self.locked_out.get_or_init(|| refusal).clone())
            }
            300..=399 => AttemptError::Final(error("it redirects, and requests go only to the address that was set")),
            404 => AttemptError::Final(error("there is no such model or address")),
            413 => AttemptError::Final(error("the input is too large for it")),
            // llama.cpp's answer when the model is of the wrong kind, which no retry changes.
            501 => AttemptError::Final(error("the model cannot take this kind of question, or an image")),
            429 => AttemptError::Passing(error("it gets too many requests"), wait),
            408 | 500..=599 => AttemptError::Passing(error("the service has a fault"), wait),
            _ => AttemptError::Final(error("it refused the request; check the model's name and its input limit")),
        }
    }
}

impl std::fmt::Debug for Service {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Service").field(&self.name).finish()
    }
}

/// Whether an error's body says that the account is out of money, which OpenAI sends as 429 and Anthropic as 400.
fn says_unpaid(body: &[u8]) -> bool {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let word = |field: &str| body["error"][field].as_str().unwrap_or_default();
    [word("type"), word("code")].iter().any(|word| matches!(*word, "insufficient_quota" | "billing_error"))
        || word("message").starts_with("Your credit balance is too low")
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.trim().parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|millis| millis / 1000.0).or_else(|| number("retry-after"))?;
    Duration::try_from_secs_f64(seconds).ok()
}

/// A JPEG as most APIs take it.
#[cfg(any(feature = "openai", feature = "system-one"))]
pub(crate) fn jpeg_data_url(jpeg: &[u8]) -> String {
    format!("data:image/jpeg;base64,{}", base64_of(jpeg))
}

pub(crate) fn base64_of(bytes: &[u8]) -> String {
    base64::Engine::encode(&base64::engine::general_purpose::STANDARD, bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_in_either_unit_and_never_panics() {
        let wait = |name, value: &str| {
            retry_after(&HeaderMap::from_iter([(
                reqwest::header::HeaderName::from_static(name),
                value.parse().unwrap(),
            )]))
        };
        assert_eq!(wait("retry-after", "2"), Some(Duration::from_secs(2)));
        assert_eq!(wait("retry-after-ms", "250"), Some(Duration::from_millis(250)));
        assert_eq!(["-1", "NaN", "1e400", "soon"].map(|value| wait("retry-after", value)), [None; 4]);
    }
}
