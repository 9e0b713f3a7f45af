//! Browser Use Cloud.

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

const PROXY_COUNTRY: &str = "proxyCountryCode";
const PAGE_SIZE: usize = 100;
const MAX_PAGES: usize = 20;

pub(super) struct BrowserUse {
    api: Api,
    browsers: Url,
    create: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BrowserReply {
    id: Id,
    status: Option<String>,
    cdp_url: Option<String>,
    live_url: Option<String>,
    timeout_at: Option<String>,
    metadata: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
struct Page {
    items: Vec<BrowserReply>,
}

impl From<BrowserReply> for Session {
    fn from(reply: BrowserReply) -> Self {
        Self {
            has_ended: reply.status.as_deref() == Some("stopped"),
            address: reply.cdp_url,
            live_url: reply.live_url,
            expires_at: reply.timeout_at.as_deref().and_then(Moment::parse),
            ..Self::new(reply.id)
        }
    }
}

impl BrowserUse {
    pub(super) fn new(api: Api, base: Url, options: CloudOptions) -> Self {
        Self { api, browsers: under(&base, &["browsers"]), create: options.create }
    }
}

#[async_trait]
impl Service for BrowserUse {
    fn name(&self) -> &'static str {
        Cloud::BrowserUse.name()
    }

    fn api(&self) -> &Api {
        &self.api
    }

    fn plan(&self, order: &Order, label: &str) -> Result<Plan, ProviderError> {
        order.check_fields(self.name(), &["proxyCountry"])?;
        let mut body = self.create.clone();
        service::leave_captchas(&mut body);
        service::table(&mut body, "metadata")?.insert(LABEL_KEY.to_owned(), label.into());
        if let Some(country) = service::country(order)? {
            if body.contains_key("customProxy") {
                return Err(service::own_proxy("customProxy"));
            }
            let code = if country == "GB" { "uk".to_owned() } else { country.to_ascii_lowercase() };
            body.insert(PROXY_COUNTRY.to_owned(), code.into());
        }
        // Send an explicit null, because the service uses a metered proxy if the field is absent.
        body.entry(PROXY_COUNTRY).or_insert(Value::Null);
        Ok(Plan { body: body.into(), ..Plan::default() })
    }

    async fn create(&self, plan: &Plan, _label: &str) -> Result<Session, Fault> {
        self.api.create::<BrowserReply>(self.browsers.clone(), &plan.body).await.map(Session::from)
    }

    async fn find(&self, label: &str) -> Result<Found, Fault> {
        let is_ours = |reply: &BrowserReply| {
            reply.metadata.as_ref().and_then(|metadata| metadata.get(LABEL_KEY)).is_some_and(|it| it == label)
        };
        for number in 1..=MAX_PAGES {
            let mut url = self.browsers.clone();
            let (size, number) = (PAGE_SIZE.to_string(), number.to_string());
            url.query_pairs_mut().extend_pairs([("filterBy", "active"), ("pageSize", &size), ("pageNumber", &number)]);
            let Page { items } = self.api.get(url).await?;
            let is_last = items.len() < PAGE_SIZE;
            match items.into_iter().find(is_ours) {
                None if !is_last => {}
                found => return Ok(found.map(Session::from).into()),
            }
        }
        Ok(Found::CannotLook)
    }

    async fn read(&self, id: &Id) -> Result<Option<Session>, Fault> {
        Ok(Some(self.api.get::<BrowserReply>(under(&self.browsers, &[id.as_str()])).await?.into()))
    }

    async fn release(&self, id: &Id) -> Result<(), Fault> {
        let url = under(&self.browsers, &[id.as_str()]);
        self.api.send(Method::PATCH, url, Some(&json!({"action": "stop"})), Repeat::Harmless).await.map(drop)
    }
}
