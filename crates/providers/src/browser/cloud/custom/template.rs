//! A request with `{sessionId}` and `{expiresAt}` in its URL and body.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::{browser::cloud::moment::Moment, http::HttpError};

const SESSION_ID: &str = "{sessionId}";
const EXPIRES_AT: &str = "{expiresAt}";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Template {
    method: Option<String>,
    url: String,
    pub(super) body: Option<Value>,
}

#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    pub(super) session_id: &'a str,
    pub(super) expires_at: Option<Moment>,
}

impl<'a> Values<'a> {
    pub(super) fn of(session_id: &'a str) -> Self {
        Self { session_id, expires_at: None }
    }

    /// Fills in the placeholders. The id goes in last, so that no part of it is mistaken for a placeholder.
    fn put_in(self, text: &str, escape: impl Fn(&str) -> String) -> String {
        let expires_at = self.expires_at.map(|time| time.to_string()).unwrap_or_default();
        text.replace(EXPIRES_AT, &escape(&expires_at)).replace(SESSION_ID, &escape(self.session_id))
    }

    fn put_within(self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.put_in(text, str::to_owned),
            Value::Array(items) => items.iter_mut().for_each(|item| self.put_within(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.put_within(field)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

impl Template {
    pub(super) fn check(&self, has_expiry: bool) -> Result<(), &'static str> {
        let origin = |id| self.sample_url(id).map(|url| url.origin());
        if origin("a").is_none() {
            Err("its url must start with http:// or https://")
        } else if origin("a") != origin("b") {
            // The id comes from a reply, which could then choose the host that receives our credentials.
            Err("{sessionId} cannot be a part of the host")
        } else if self.method(Method::GET).is_none() {
            Err("its method must be GET, POST, PUT, PATCH or DELETE")
        } else if !has_expiry && self.has(EXPIRES_AT) {
            Err("only retain has {expiresAt}")
        } else {
            Ok(())
        }
    }

    pub(super) fn has_session_id(&self) -> bool {
        self.has(SESSION_ID)
    }

    pub(super) fn sample_url(&self, session_id: &str) -> Option<Url> {
        self.url(Values::of(session_id))
    }

    pub(super) fn fill(&self, usual: Method, values: Values<'_>) -> Result<(Method, Url, Option<Value>), HttpError> {
        let (method, url) = self.method(usual).zip(self.url(values)).ok_or(HttpError::Setup)?;
        let mut body = self.body.clone();
        body.iter_mut().for_each(|body| values.put_within(body));
        Ok((method, url, body))
    }

    fn has(&self, placeholder: &str) -> bool {
        self.url.contains(placeholder) || self.body.as_ref().is_some_and(|body| body.to_string().contains(placeholder))
    }

    fn url(&self, values: Values<'_>) -> Option<Url> {
        let url = values.put_in(&self.url, |text| utf8_percent_encode(text, RESERVED).to_string());
        Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
    }

    fn method(&self, usual: Method) -> Option<Method> {
        let Some(name) = &self.method else { return Some(usual) };
        let known = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
        known.into_iter().find(|method| method.as_str().eq_ignore_ascii_case(name))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_id_stays_text_in_the_url_and_in_the_body() {
        let template = json!({"url": "http://a.test/b/{sessionId}?t={expiresAt}", "body": {"ids": ["<{sessionId}>"]}});
        let values = Values { session_id: "../\"?{expiresAt}", expires_at: Moment::from_epoch(0) };
        let (_, url, body) = Template::deserialize(template).unwrap().fill(Method::GET, values).unwrap();
        assert_eq!(url.as_str(), "http://a.test/b/..%2F%22%3F%7BexpiresAt%7D?t=1970-01-01T00%3A00%3A00Z");
        assert_eq!(body.unwrap(), json!({"ids": ["<../\"?{expiresAt}>"]}));
    }
}
