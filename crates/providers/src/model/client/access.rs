//! A hosted model's address and API key.

use std::collections::HashMap;

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use url::Url;

use crate::http;

/// Stands for the Cloudflare account in a base URL.
const ACCOUNT: &str = "{account}";
const ACCOUNT_VARIABLE: &str = "CLOUDFLARE_ACCOUNT_ID";

/// Overrides for how a hosted model is reached. By default, the vendor's URL and usual environment variables are used.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Access {
    /// The base URL, in place of the vendor's.
    pub url: Option<String>,
    /// The most input tokens in one request, in place of the model's usual limit.
    pub input_tokens: Option<usize>,
    /// Whether a model on a server of your own takes images. Vendors' models are known.
    pub images: bool,
    variables: Option<HashMap<String, String>>,
}

/// The default URL and the environment variables of one service.
pub(crate) struct Vendor {
    pub(crate) base_url: Option<&'static str>,
    /// The variable that overrides the base URL in the vendor's own SDK. The API key is then meant for that URL too.
    pub(crate) url_variable: Option<&'static str>,
    pub(crate) key: Key,
}

/// Which variable holds the key.
#[allow(dead_code, reason = "each feature uses some of them")]
pub(crate) enum Key {
    Required(&'static str),
    Optional(&'static str),
    None,
}

impl Access {
    /// Reads keys from these variables, such as `OPENAI_API_KEY`, and none from the environment.
    #[must_use]
    pub fn variables<'a>(mut self, variables: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        self.variables = Some(variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect());
        self
    }

    fn variable(&self, name: &str) -> Option<String> {
        let value = self.variables.as_ref().map_or_else(|| std::env::var(name).ok(), |own| own.get(name).cloned());
        value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// The base URL and the headers of every request, or what the user has to set.
    pub(crate) fn open(&self, vendor: &Vendor) -> Result<(Url, HeaderMap), String> {
        let base = self.base(vendor)?;
        let (name, key) = match vendor.key {
            Key::Required(_) if base.scheme() == "http" && !http::is_loopback(&base) => {
                return Err("its key is sent only over https, or to this machine".to_owned());
            }
            Key::Required(name) => (name, Some(self.variable(name).ok_or_else(|| format!("{name} is not set"))?)),
            Key::Optional(name) => (name, self.variable(name)),
            Key::None => ("", None),
        };
        let mut headers = HeaderMap::new();
        if let Some(key) = key {
            let mut bearer =
                HeaderValue::try_from(format!("Bearer {key}")).map_err(|_| format!("{name} does not hold a key"))?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        Ok((base, headers))
    }

    fn base(&self, vendor: &Vendor) -> Result<Url, String> {
        let chosen = self.url.clone().or_else(|| self.variable(vendor.url_variable?));
        let mut base = chosen.or(vendor.base_url.map(str::to_owned)).ok_or("it needs the URL of its server")?;
        if base.contains(ACCOUNT) {
            let account = self.variable(ACCOUNT_VARIABLE).ok_or_else(|| format!("{ACCOUNT_VARIABLE} is not set"))?;
            if !account.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                return Err(format!("{ACCOUNT_VARIABLE} holds more than letters and digits"));
            }
            base = base.replace(ACCOUNT, &account);
        }
        let url = Url::parse(&base).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.ok_or_else(|| "its URL must start with http:// or https://".to_owned())
    }
}

/// Leaves out the variables, and the URL, which may hold a token.
impl std::fmt::Debug for Access {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Access");
        fields.field("input_tokens", &self.input_tokens).field("images", &self.images).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VENDOR: Vendor =
        Vendor { base_url: Some("https://api.test/{account}"), url_variable: Some("BASE"), key: Key::Required("KEY") };

    fn open(variables: &[(&str, &str)]) -> Result<String, String> {
        Access::default().variables(variables.iter().copied()).open(&VENDOR).map(|(url, _)| url.into())
    }

    #[test]
    fn what_is_missing_or_unsafe_is_named_without_its_value() {
        let (key, account) = (("KEY", "secret"), (ACCOUNT_VARIABLE, "a1"));
        assert_eq!(open(&[key, account]).unwrap(), "https://api.test/a1");
        assert_eq!(open(&[key, ("BASE", "http://localhost:1/v1")]).unwrap(), "http://localhost:1/v1");
        for (variables, problem) in [
            ([("KEY", " "), account], "KEY is not set"),
            ([("KEY", "sec\nret"), account], "KEY does not hold a key"),
            ([key, (ACCOUNT_VARIABLE, "../b")], "CLOUDFLARE_ACCOUNT_ID holds more than letters and digits"),
            ([key, ("BASE", "http://api.test")], "its key is sent only over https, or to this machine"),
            ([key, ("BASE", "localhost:8080")], "its URL must start with http:// or https://"),
        ] {
            assert_eq!(open(&variables).unwrap_err(), problem);
        }
    }
}
