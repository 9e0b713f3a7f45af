//! Browserless. Opening the WebSocket creates the browser and closing it ends it, so there is nothing to record.

use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use serde_json::Value;
use tabwire_cdp_wire::client::ConnectError;
use url::Url;

use super::{
    fault::Fault,
    moment::Moment,
    private, service,
    vendors::{Cloud, CloudOptions},
};
use crate::browser::{
    endpoint::{Endpoint, credentials},
    error::{ProviderError, ProviderErrorKind},
    lease::{Lease, Link, Order, Tenancy},
    provider::BrowserProvider,
};

pub(super) struct Browserless {
    base: Url,
    options: CloudOptions,
}

impl Browserless {
    pub(super) fn new(mut base: Url, options: CloudOptions) -> Self {
        // It cannot fail between these schemes.
        let _ = base.set_scheme(if matches!(base.scheme(), "https" | "wss") { "wss" } else { "ws" });
        Self { base, options }
    }

    fn address(&self, order: &Order) -> Result<Url, ProviderError> {
        let mut parameters: serde_json::Map<_, _> =
            self.base.query_pairs().map(|(name, value)| (name.into_owned(), Value::from(value))).collect();
        parameters.extend(self.options.key.clone().map(|key| ("token".to_owned(), key.into())));
        parameters.extend(self.options.create.clone());
        if let Some(country) = service::country(order)? {
            if parameters.contains_key("externalProxyServer") {
                return Err(service::own_proxy("externalProxyServer"));
            }
            parameters.entry("proxy").or_insert("residential".into());
            parameters.insert("proxyCountry".to_owned(), country.to_ascii_lowercase().into());
        }
        let mut url = self.base.clone();
        url.set_query(None);
        for (name, value) in &parameters {
            url.query_pairs_mut().append_pair(name, &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        Ok(url)
    }
}

#[async_trait]
impl BrowserProvider for Browserless {
    fn name(&self) -> &str {
        Cloud::Browserless.name()
    }

    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError> {
        order.check_fields(self.name(), &["proxyCountry"])?;
        let (id, url) = (private::random_uuid()?, self.address(order)?);
        let endpoint = Endpoint::new(url.as_str(), Vec::new())?;
        let transport = endpoint.handshake(self.options.timeout).await.map_err(|error| match error {
            ConnectError::Refused(status) => {
                Fault::Refused { status, message: None, wait: None }.explain(self.name(), "create a browser")
            }
            other => ProviderError { kind: ProviderErrorKind::LaunchFailed, ..endpoint.failed(&other.to_string()) },
        })?;
        let lifetime = url.query_pairs().find(|(name, _)| name == "timeout").and_then(|(_, ms)| ms.parse().ok());
        let expires_at = lifetime.filter(|ms| *ms > 0).map(|ms| Moment::now().after(Duration::from_millis(ms)));
        Ok(Lease {
            expires_at: expires_at.map(SystemTime::from),
            secrets: credentials::worth_masking(endpoint.secrets().into_iter().chain(self.options.key.clone())),
            // Hand out the open channel rather than the address, because reconnecting would create another browser.
            ..Lease::new(id, Link::Channel(transport), Tenancy::Whole)
        })
    }

    async fn release(&self, _lease: &str) -> Result<(), ProviderError> {
        Ok(())
    }
}

impl std::fmt::Debug for Browserless {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Browserless").field("host", &self.base.host_str()).finish_non_exhaustive()
    }
}
