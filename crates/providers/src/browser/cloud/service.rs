//! What differs between the services that rent browsers out. [`Rental`](super::rental::Rental) does the rest.

use std::fmt;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{api::Api, fault::Fault, moment::Moment};
use crate::browser::{
    endpoint::Endpoint,
    error::{ProviderError, ProviderErrorKind},
    lease::Order,
};

/// The key of our label in a service's metadata.
pub(super) const LABEL_KEY: &str = "tabwire";

#[async_trait]
pub(super) trait Service: Send + Sync {
    fn name(&self) -> &'static str;

    fn api(&self) -> &Api;

    /// Checks the order and sends nothing. `label` is a new UUID, by which [`find`](Self::find) knows the browser.
    fn plan(&self, order: &Order, label: &str) -> Result<Plan, ProviderError>;

    /// Fails if a new browser would end one that is in use.
    async fn check_room(&self) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn create(&self, plan: &Plan, label: &str) -> Result<Session, Fault>;

    /// Looks a browser up by its label, after the reply to its create request was lost.
    async fn find(&self, label: &str) -> Result<Found, Fault>;

    /// Reads a browser's current state, or returns `None` if the service has no request for that.
    async fn read(&self, id: &Id) -> Result<Option<Session>, Fault>;

    async fn release(&self, id: &Id) -> Result<(), Fault>;

    /// Makes the browser keep running after the connection closes, and returns the time at which the service ends it.
    async fn keep(&self, session: &Session, _until: Moment) -> Result<Option<Moment>, ProviderError> {
        Ok(session.expires_at)
    }

    fn endpoint(&self, _id: &Id, address: &str) -> Result<Endpoint, ProviderError> {
        Ok(Endpoint::new(address, Vec::new())?.of_one_session())
    }

    /// A browser that exists already, to be taken over in place of creating one.
    fn adopted(&self) -> Option<Session> {
        None
    }

    async fn live_view(&self, session: &Session) -> Result<Option<String>, Fault> {
        Ok(self.read(&session.id).await?.and_then(|now| now.live_url).or_else(|| session.live_url.clone()))
    }

    async fn create_context(&self, _name: Option<&str>, _order: &Order) -> Result<String, ProviderError> {
        Err(ProviderError::unsupported(self.name(), "store contexts"))
    }
}

/// A create request that is ready to be sent.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) body: Value,
    pub(super) context: Option<Id>,
    pub(super) notes: Vec<String>,
}

pub(super) enum Found {
    Session(Session),
    Nothing,
    CannotLook,
}

impl From<Option<Session>> for Found {
    fn from(session: Option<Session>) -> Self {
        session.map_or(Self::Nothing, Self::Session)
    }
}

/// What a service says of one browser. It has no `Debug`, because both addresses are credentials.
#[derive(Clone)]
pub(super) struct Session {
    pub(super) id: Id,
    pub(super) has_ended: bool,
    pub(super) address: Option<String>,
    pub(super) live_url: Option<String>,
    pub(super) expires_at: Option<Moment>,
    pub(super) ends_with_link: bool,
}

impl Session {
    pub(super) fn new(id: Id) -> Self {
        Self { id, has_ended: false, address: None, live_url: None, expires_at: None, ends_with_link: false }
    }
}

/// A service's id for a browser or a context. It is never empty or only dots, because such a path segment would vanish,
/// and a release request without an id may end all of the account's browsers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Id(String);

impl Id {
    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_usable = text.len() <= 256 && text.chars().any(|c| c != '.') && !text.contains(char::is_control);
        if is_usable { Ok(Self(text)) } else { Err("an id is 1 to 256 printable characters, and not only dots") }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// The order's proxy country in capitals, with Britain as `GB`.
pub(super) fn country(order: &Order) -> Result<Option<String>, ProviderError> {
    match order.proxy_country.as_deref().map(str::to_ascii_uppercase) {
        Some(code) if code == "UK" => Ok(Some("GB".to_owned())),
        Some(code) if code.len() != 2 || !code.bytes().all(|byte| byte.is_ascii_uppercase()) => {
            Err(ProviderError::new(ProviderErrorKind::Invalid, "proxyCountry must be two letters, such as DE"))
        }
        code => Ok(code),
    }
}

/// The table under `key` among the create parameters, which is made if it is missing.
pub(super) fn table<'a>(
    body: &'a mut Map<String, Value>,
    key: &str,
) -> Result<&'a mut Map<String, Value>, ProviderError> {
    let malformed = || ProviderError::new(ProviderErrorKind::Invalid, format!("create.{key} must be a table"));
    body.entry(key).or_insert_with(|| Map::new().into()).as_object_mut().ok_or_else(malformed)
}

/// Keeps a service from solving CAPTCHAs, as it does by default, unless the user's own parameters say otherwise.
pub(super) fn leave_captchas(parameters: &mut Map<String, Value>) {
    parameters.entry("solveCaptchas").or_insert(false.into());
}

/// Refuses `proxyCountry` where it would take traffic off a proxy that the settings chose.
pub(super) fn own_proxy(parameter: &str) -> ProviderError {
    let message = format!("proxyCountry cannot be combined with the proxy in the setting create.{parameter}");
    ProviderError::new(ProviderErrorKind::Invalid, message).hint("leave proxyCountry out")
}
