//! Any service that hands out browsers over HTTP, described by its requests.

mod fields;
mod template;

use std::{collections::BTreeMap, fmt, path::Path, sync::Arc, time::Duration};

use async_trait::async_trait;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use super::{
    api::{Api, Repeat, Reply},
    fault::Fault,
    moment::Moment,
    rental::Rental,
    service::{Found, Id, Plan, Service, Session},
    vendors::{DEFAULT_TIMEOUT, check_timeout},
};
use crate::{
    browser::{
        endpoint::{Endpoint, credentials},
        error::{ProviderError, ProviderErrorKind},
        lease::Order,
        provider::BrowserProvider,
    },
    http::HttpError,
};
use fields::Fields;
use template::{Template, Values};

const MAX_REPLY: usize = 64 << 10;

/// The description of a service of your own. It is read from the table that `docs/clouds.md` describes.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct HttpBackend {
    create: Option<Template>,
    status: Option<Template>,
    retain: Option<Template>,
    release: Option<Template>,
    adopt: Option<Adopt>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    #[serde(default)]
    cdp_headers: BTreeMap<String, String>,
    #[serde(default)]
    fields: Fields,
    /// Whether a second connection to the address reaches the same browser, where its form does not show that.
    #[serde(default)]
    reconnect: bool,
    request_timeout: Option<f64>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Adopt {
    session_id: Id,
    cdp_url: Option<String>,
}

struct Custom {
    api: Api,
    described: HttpBackend,
}

impl HttpBackend {
    /// The name of its provider.
    pub const NAME: &str = "http";

    /// Its provider, which keeps its records under `state_dir`. Nothing is sent or written until that is used.
    ///
    /// # Errors
    /// If a request is missing or malformed.
    pub fn provider(self, state_dir: &Path) -> Result<Arc<dyn BrowserProvider>, ProviderError> {
        self.check().map_err(|problem| {
            ProviderError::new(ProviderErrorKind::Invalid, format!("in the http back end's settings, {problem}"))
        })?;
        let timeout = self.request_timeout.map_or(Ok(DEFAULT_TIMEOUT), Duration::try_from_secs_f64).unwrap_or_default();
        check_timeout(timeout)?;
        let headers = self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let mut api = Api::new(headers, timeout, MAX_REPLY)?;
        for template in self.requests().filter_map(|(_, template)| template) {
            api.secrets.extend(template.sample_url("").iter().flat_map(credentials::in_url));
            template.body.iter().for_each(|body| api.never_quote(body));
        }
        // Identify the account without headers or query, because a host may issue a new token to each process.
        let account = self.release.as_ref().and_then(|release| release.sample_url("id"));
        let account = account.map(|url| url.origin().ascii_serialization() + url.path()).unwrap_or_default();
        Ok(Arc::new(Rental::new(Custom { api, described: self }, state_dir, &[&account])))
    }

    fn requests(&self) -> impl Iterator<Item = (&'static str, Option<&Template>)> {
        [("create", &self.create), ("status", &self.status), ("retain", &self.retain), ("release", &self.release)]
            .into_iter()
            .map(|(name, template)| (name, template.as_ref()))
    }

    fn check(&self) -> Result<(), String> {
        for (name, template) in self.requests() {
            template.map_or(Ok(()), |it| it.check(name == "retain")).map_err(|problem| format!("{name}: {problem}"))?;
        }
        self.endpoint("ws://localhost").map_err(|error| format!("cdpHeaders: {error}"))?;
        let can_find_address = self.status.is_some() || self.adopt.as_ref().is_some_and(|it| it.cdp_url.is_some());
        Err(match (&self.adopt, &self.create, &self.release) {
            (None, None, _) => "create or adopt is needed",
            (None, _, None) => "release is needed with create",
            (Some(_), ..) if !can_find_address => "adopt needs its cdpUrl, or the status request",
            _ if self.retain.is_some() && !can_find_address => "retain needs status, to find the browser again",
            _ => return Ok(()),
        }
        .to_owned())
    }

    fn endpoint(&self, address: &str) -> Result<Endpoint, ProviderError> {
        let endpoint = Endpoint::new(address, self.cdp_headers.clone().into_iter().collect())?;
        Ok(if self.reconnect { endpoint.of_one_session() } else { endpoint })
    }
}

impl fmt::Debug for HttpBackend {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("HttpBackend").finish_non_exhaustive()
    }
}

impl Custom {
    async fn send(
        &self,
        template: &Template,
        usual: Method,
        values: Values<'_>,
        repeat: Repeat,
    ) -> Result<Reply, Fault> {
        let (method, url, body) = template.fill(usual, values)?;
        self.api.send(method, url, body.as_ref(), repeat).await
    }

    /// The id that a new browser will have, if the create request supplies the id instead of the service.
    fn chosen_id(&self, label: &str) -> Option<Id> {
        self.described.create.as_ref().filter(|it| it.has_session_id()).and_then(|_| label.to_owned().try_into().ok())
    }
}

#[async_trait]
impl Service for Custom {
    fn name(&self) -> &'static str {
        HttpBackend::NAME
    }

    fn api(&self) -> &Api {
        &self.api
    }

    fn plan(&self, order: &Order, _label: &str) -> Result<Plan, ProviderError> {
        order.check_fields(self.name(), &[]).map(|()| Plan::default())
    }

    async fn create(&self, _plan: &Plan, label: &str) -> Result<Session, Fault> {
        let create = self.described.create.as_ref().ok_or(HttpError::Setup)?;
        let reply: Value = self.send(create, Method::POST, Values::of(label), Repeat::Costly).await?.parse()?;
        let id = self.described.fields.id(&reply).or_else(|fault| self.chosen_id(label).ok_or(fault))?;
        Ok(self.described.fields.session(id, &reply))
    }

    async fn find(&self, label: &str) -> Result<Found, Fault> {
        let Some(id) = self.chosen_id(label) else { return Ok(Found::CannotLook) };
        match self.read(&id).await {
            Err(fault) if fault.is_not_found() => Ok(Found::Nothing),
            other => Ok(other?.map_or(Found::CannotLook, Found::Session)),
        }
    }

    async fn read(&self, id: &Id) -> Result<Option<Session>, Fault> {
        let Some(status) = &self.described.status else { return Ok(None) };
        let reply = self.send(status, Method::GET, Values::of(id.as_str()), Repeat::Harmless).await?.parse()?;
        Ok(Some(self.described.fields.session(id.clone(), &reply)))
    }

    /// Without a `release` request in the settings, the browser was adopted, and its host is responsible for ending it.
    async fn release(&self, id: &Id) -> Result<(), Fault> {
        let Some(release) = &self.described.release else { return Ok(()) };
        self.send(release, Method::DELETE, Values::of(id.as_str()), Repeat::Harmless).await.map(drop)
    }

    async fn keep(&self, session: &Session, until: Moment) -> Result<Option<Moment>, ProviderError> {
        let unsupported = || ProviderError::unsupported(self.name(), "retain a browser without a retain request");
        let retain = self.described.retain.as_ref().ok_or_else(unsupported)?;
        let values = Values { expires_at: Some(until), ..Values::of(session.id.as_str()) };
        let reply = self.send(retain, Method::POST, values, Repeat::Harmless).await;
        let reply = reply.map_err(|fault| fault.explain(self.name(), "retain the browser"))?;
        // If the reply gives no expiry time, assume that the requested time was granted.
        Ok(reply.parse().ok().and_then(|reply| self.described.fields.expires_at(&reply)).or(Some(until)))
    }

    fn endpoint(&self, _id: &Id, address: &str) -> Result<Endpoint, ProviderError> {
        self.described.endpoint(address)
    }

    fn adopted(&self) -> Option<Session> {
        let Adopt { session_id, cdp_url } = self.described.adopt.clone()?;
        Some(Session { address: cdp_url, ..Session::new(session_id) })
    }
}
