//! Browserbase.

mod contexts;

use async_trait::async_trait;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use super::{
    api::{Api, Repeat, under},
    fault::Fault,
    moment::Moment,
    service::{self, Found, Id, LABEL_KEY, Plan, Service, Session},
    vendors::{Cloud, CloudOptions},
};
use crate::browser::{error::ProviderError, lease::Order};
use contexts::Contexts;

const KEEP_ALIVE: &str = "keepAlive";
const BROWSER_SETTINGS: &str = "browserSettings";

pub(super) struct Browserbase {
    api: Api,
    base: Url,
    create: Map<String, Value>,
    contexts: Contexts,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SessionReply {
    id: Id,
    status: Option<String>,
    connect_url: Option<String>,
    expires_at: Option<String>,
    keep_alive: Option<bool>,
    user_metadata: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DebugReply {
    debugger_fullscreen_url: Option<String>,
    debugger_url: Option<String>,
}

#[derive(Deserialize)]
struct ContextReply {
    id: Id,
}

impl From<SessionReply> for Session {
    fn from(reply: SessionReply) -> Self {
        Self {
            has_ended: matches!(reply.status.as_deref(), Some("ERROR" | "TIMED_OUT" | "COMPLETED")),
            address: reply.connect_url,
            expires_at: reply.expires_at.as_deref().and_then(Moment::parse),
            ends_with_link: reply.keep_alive != Some(true),
            ..Self::new(reply.id)
        }
    }
}

impl Browserbase {
    pub(super) fn new(api: Api, base: Url, options: CloudOptions) -> Self {
        let contexts = Contexts::new(&options.state_dir, &base, options.known_context);
        Self { api, base: under(&base, &["v1"]), create: options.create, contexts }
    }
}

#[async_trait]
impl Service for Browserbase {
    fn name(&self) -> &'static str {
        Cloud::Browserbase.name()
    }

    fn api(&self) -> &Api {
        &self.api
    }

    fn plan(&self, order: &Order, label: &str) -> Result<Plan, ProviderError> {
        let (mut body, mut notes) = (self.create.clone(), Vec::new());
        body.entry(KEEP_ALIVE).or_insert(true.into());
        service::leave_captchas(service::table(&mut body, BROWSER_SETTINGS)?);
        service::table(&mut body, "userMetadata")?.insert(LABEL_KEY.to_owned(), label.into());
        if let Some(country) = service::country(order)? {
            if body.get("proxies").is_some_and(Value::is_array) {
                return Err(service::own_proxy("proxies"));
            }
            body.insert("proxies".to_owned(), json!([{"type": "browserbase", "geolocation": {"country": country}}]));
        }
        // To the service, an empty list allows everything.
        if let Some(domains) = order.allowed_domains.as_ref().filter(|domains| !domains.is_empty()) {
            service::table(&mut body, BROWSER_SETTINGS)?.entry("allowedDomains").or_insert_with(|| json!(domains));
        }
        let named = order.context_id.as_deref().map(|context| self.contexts.find(context, order.profile.as_deref()));
        let context = named.transpose()?;
        match &context {
            Some(id) => {
                let context = service::table(service::table(&mut body, BROWSER_SETTINGS)?, "context")?;
                context.insert("id".to_owned(), id.as_str().into());
                context.entry("persist").or_insert(true.into());
            }
            None if order.profile.is_some() => {
                notes.push("Here a profile keeps logins only in a context: use context_create and contextId.".into());
            }
            None => {}
        }
        Ok(Plan { body: body.into(), context, notes })
    }

    async fn create(&self, plan: &Plan, _label: &str) -> Result<Session, Fault> {
        let url = under(&self.base, &["sessions"]);
        let reply = match self.api.create::<SessionReply>(url.clone(), &plan.body).await {
            // Only paid plans have `keepAlive`, and the status with which others refuse it is undocumented. Retry
            // without it.
            Err(Fault::Refused { status: 400 | 402 | 403, .. }) if plan.body[KEEP_ALIVE] == true => {
                let mut body = plan.body.clone();
                body[KEEP_ALIVE] = false.into();
                self.api.create(url, &body).await
            }
            other => other,
        };
        reply.map(Session::from)
    }

    async fn find(&self, label: &str) -> Result<Found, Fault> {
        let mut url = under(&self.base, &["sessions"]);
        url.query_pairs_mut().append_pair("q", &format!("user_metadata['{LABEL_KEY}']:'{label}'"));
        let listed: Vec<SessionReply> = self.api.get(url).await?;
        // Check the label again: if the service ignored the query, the list would include other people's browsers.
        let is_ours = |reply: &SessionReply| {
            reply.user_metadata.as_ref().and_then(|metadata| metadata.get(LABEL_KEY)).is_some_and(|it| it == label)
        };
        Ok(listed.into_iter().find(is_ours).map(Session::from).into())
    }

    async fn read(&self, id: &Id) -> Result<Option<Session>, Fault> {
        Ok(Some(self.api.get::<SessionReply>(under(&self.base, &["sessions", id.as_str()])).await?.into()))
    }

    async fn release(&self, id: &Id) -> Result<(), Fault> {
        let (url, body) = (under(&self.base, &["sessions", id.as_str()]), json!({"status": "REQUEST_RELEASE"}));
        self.api.send(Method::POST, url, Some(&body), Repeat::Harmless).await.map(drop)
    }

    async fn keep(&self, session: &Session, _until: Moment) -> Result<Option<Moment>, ProviderError> {
        if session.ends_with_link {
            let error = ProviderError::unsupported(self.name(), "retain a browser that has no keepAlive");
            return Err(error.hint("keepAlive needs a paid plan"));
        }
        Ok(session.expires_at)
    }

    async fn live_view(&self, session: &Session) -> Result<Option<String>, Fault> {
        let reply: DebugReply = self.api.get(under(&self.base, &["sessions", session.id.as_str(), "debug"])).await?;
        Ok(reply.debugger_fullscreen_url.or(reply.debugger_url))
    }

    async fn create_context(&self, name: Option<&str>, order: &Order) -> Result<String, ProviderError> {
        let (name, profile) = (name.map(str::trim), order.profile.as_deref());
        self.contexts.prepare(name, profile)?;
        let mut body = Map::new();
        if let Some(name) = name {
            // The service needs names that are unique in the project, so prefix the profile, within which ours are
            // unique.
            body.insert("name".to_owned(), profile.map_or_else(|| name.to_owned(), |it| format!("{it}/{name}")).into());
        }
        body.extend(self.create.get_key_value("projectId").map(|(key, value)| (key.clone(), value.clone())));
        let reply = self.api.create::<ContextReply>(under(&self.base, &["contexts"]), &body.into()).await;
        let id = reply.map_err(|fault| fault.explain(self.name(), "create a context"))?.id;
        self.contexts.add(&id, name, profile)?;
        Ok(id.to_string())
    }
}
