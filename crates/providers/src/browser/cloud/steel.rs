//! Steel.

use std::time::Duration;

use async_trait::async_trait;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use super::{
    api::{Api, Repeat, under},
    fault::Fault,
    moment::Moment,
    service::{self, Found, Id, Plan, Service, Session},
    vendors::{Cloud, CloudOptions},
};
use crate::{
    browser::{
        endpoint::{Endpoint, discovery},
        error::{ProviderError, ProviderErrorKind},
        lease::Order,
    },
    http,
};

/// Steel's default lifetime of five minutes would end a browser in the middle of most tasks.
const DEFAULT_LIFETIME_MS: u64 = 15 * 60 * 1000;

pub(super) struct Steel {
    api: Api,
    sessions: Url,
    key: Option<String>,
    create: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SessionReply {
    id: Id,
    status: Option<String>,
    websocket_url: Option<String>,
    debug_url: Option<String>,
    session_viewer_url: Option<String>,
    created_at: Option<String>,
    timeout: Option<f64>,
}

#[derive(Deserialize)]
struct SessionList {
    sessions: Vec<SessionReply>,
}

impl From<SessionReply> for Session {
    fn from(reply: SessionReply) -> Self {
        // A self-hosted server reports 0 for no limit.
        let lifetime =
            reply.timeout.filter(|ms| *ms > 0.0).and_then(|ms| Duration::try_from_secs_f64(ms / 1000.0).ok());
        let created_at = reply.created_at.as_deref().and_then(Moment::parse);
        Self {
            has_ended: matches!(reply.status.as_deref(), Some("released" | "failed")),
            address: reply.websocket_url,
            live_url: reply.debug_url.or(reply.session_viewer_url),
            expires_at: created_at.zip(lifetime).map(|(start, lifetime)| start.after(lifetime)),
            ..Self::new(reply.id)
        }
    }
}

impl Steel {
    pub(super) fn new(api: Api, base: Url, options: CloudOptions) -> Self {
        Self { api, sessions: under(&base, &["v1", "sessions"]), key: options.key, create: options.create }
    }

    async fn get(&self, id: &str) -> Result<Session, Fault> {
        self.api.get::<SessionReply>(under(&self.sessions, &[id])).await.map(Session::from)
    }
}

#[async_trait]
impl Service for Steel {
    fn name(&self) -> &'static str {
        Cloud::Steel.name()
    }

    fn api(&self) -> &Api {
        &self.api
    }

    fn plan(&self, order: &Order, label: &str) -> Result<Plan, ProviderError> {
        order.check_fields(self.name(), &["proxyCountry"])?;
        let mut body = self.create.clone();
        if body.insert("sessionId".to_owned(), label.into()).is_some() {
            let problem = "create.sessionId cannot be set: each browser gets a new one";
            return Err(ProviderError::new(ProviderErrorKind::Invalid, problem));
        }
        body.entry("timeout").or_insert(DEFAULT_LIFETIME_MS.into());
        if let Some(country) = service::country(order)? {
            if body.contains_key("proxyUrl") {
                return Err(service::own_proxy("proxyUrl"));
            }
            body.insert("useProxy".to_owned(), json!({"geolocation": {"country": country}}));
        }
        Ok(Plan { body: body.into(), ..Plan::default() })
    }

    /// A server of one's own, which takes no key, has one browser, and a create replaces the session in it.
    async fn check_room(&self) -> Result<(), ProviderError> {
        if self.key.is_some() {
            return Ok(());
        }
        // A server that cannot list its sessions is left to answer the create itself.
        let listed = self.api.get::<SessionList>(self.sessions.clone()).await.map(|list| list.sessions);
        if listed.unwrap_or_default().iter().all(|session| session.status.as_deref() != Some("live")) {
            return Ok(());
        }
        Err(ProviderError::new(ProviderErrorKind::LaunchFailed, "the Steel server has one browser, and it is in use")
            .hint("close the other session first, or release it in Steel"))
    }

    async fn create(&self, plan: &Plan, _label: &str) -> Result<Session, Fault> {
        self.api.create::<SessionReply>(self.sessions.clone(), &plan.body).await.map(Session::from)
    }

    async fn find(&self, label: &str) -> Result<Found, Fault> {
        match self.get(label).await {
            Err(fault) if fault.is_not_found() => Ok(Found::Nothing),
            other => other.map(Found::Session),
        }
    }

    async fn read(&self, id: &Id) -> Result<Option<Session>, Fault> {
        self.get(id.as_str()).await.map(Some)
    }

    async fn release(&self, id: &Id) -> Result<(), Fault> {
        // A server of one's own releases its current session whatever the id, and that may be another's by now.
        if self.key.is_none() && self.get(id.as_str()).await?.has_ended {
            return Ok(());
        }
        let url = under(&self.sessions, &[id.as_str(), "release"]);
        self.api.send(Method::POST, url, Some(&json!({})), Repeat::Harmless).await.map(drop)
    }

    /// Adds the API key, which Steel's address lacks, and the session id, without which connecting starts another
    /// browser.
    fn endpoint(&self, id: &Id, address: &str) -> Result<Endpoint, ProviderError> {
        let Ok(mut url) = Url::parse(address) else { return Endpoint::new(address, Vec::new()) };
        // A self-hosted server advertises its own listening address, which may not be reachable from here.
        if discovery::is_only_local(&url) && !(http::is_loopback(&url) && http::is_loopback(&self.sessions)) {
            url = discovery::reachable(&self.sessions, url).0;
        }
        for (name, value) in [("sessionId", Some(id.as_str())), ("apiKey", self.key.as_deref())] {
            if let Some(value) = value.filter(|_| !url.query_pairs().any(|(other, _)| other == name)) {
                url.query_pairs_mut().append_pair(name, value);
            }
        }
        Ok(Endpoint::new(url.as_str(), Vec::new())?.of_one_session())
    }
}
