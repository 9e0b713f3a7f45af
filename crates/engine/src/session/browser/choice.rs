//! Which provider a session gets its browser from.

use std::{collections::BTreeMap, sync::Arc};

use tabwire_providers::{BrowserProvider, Endpoint, Order};

use crate::types::{Backends, Code, Config, Error, Result, Start};

/// Which browser a session wants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BrowserChoice {
    source: BrowserSource,
    profile: Option<String>,
    context_id: Option<String>,
    proxy_country: Option<String>,
    pub headless: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum BrowserSource {
    Provider(String),
    Running(Endpoint),
}

fn unknown<T>(what: &str, name: &str, known: &BTreeMap<String, T>) -> Error {
    let names: Vec<_> = known.keys().map(String::as_str).collect();
    let hint = if names.is_empty() {
        format!("the settings name no {what}; ask the user to add one")
    } else {
        format!("use one of {}", names.join(", "))
    };
    Error::new(Code::InvalidArguments, format!("there is no {what} {name:?}")).hint(hint)
}

impl BrowserChoice {
    pub(crate) fn usual(backends: &Backends, headless: bool) -> Self {
        Self {
            source: backends
                .attach
                .clone()
                .map_or_else(|| BrowserSource::Provider(backends.default.clone()), BrowserSource::Running),
            profile: backends.profile.clone(),
            context_id: backends.context_id.clone(),
            proxy_country: backends.proxy_country.as_deref().map(str::to_uppercase),
            headless,
        }
    }

    /// Applies the options of `start` to this choice. If no browser is running and `start` names any part of a choice,
    /// the other parts come from the settings, so that an option which made an earlier start fail is not inherited.
    pub(crate) fn amended(&self, start: &Start, backends: &Backends, is_running: bool) -> Result<Self> {
        let usual = Self::usual(backends, self.headless);
        let source = match (&start.backend, &start.attach, &start.endpoint) {
            (None, None, None) => self.source.clone(),
            (Some(name), None, None) => BrowserSource::Provider(name.clone()),
            (None, None, Some(name)) => {
                let endpoint =
                    backends.endpoints.get(name).ok_or_else(|| unknown("endpoint", name, &backends.endpoints));
                BrowserSource::Running(endpoint?.clone())
            }
            (None, Some(endpoint), None) if backends.allow_attach || backends.attach.as_ref() == Some(endpoint) => {
                BrowserSource::Running(endpoint.clone())
            }
            (None, Some(_), None) => {
                return Err(Error::new(Code::AttachNeedsConsent, "the settings do not let a call choose the address"));
            }
            _ => return Err(Error::new(Code::InvalidArguments, "give only one of backend, cdpUrl and endpoint")),
        };
        let parts = [&start.backend, &start.endpoint, &start.profile, &start.context_id, &start.proxy_country];
        let is_bare = start.attach.is_none() && parts.iter().all(|part| part.is_none());
        let base = match source {
            _ if source == self.source && (is_running || is_bare) => self.clone(),
            _ if source == usual.source => usual,
            source => Self { source, profile: None, context_id: None, proxy_country: None, ..usual },
        };
        let choice = Self {
            profile: start.profile.clone().or(base.profile),
            context_id: start.context_id.clone().or(base.context_id),
            proxy_country: start.proxy_country.as_deref().map(str::to_uppercase).or(base.proxy_country),
            headless: start.headless.unwrap_or(base.headless),
            source: base.source,
        };
        if start.headless.is_some() && matches!(choice.source, BrowserSource::Running(_)) {
            return Err(Error::new(Code::InvalidArguments, "headless does not apply to an attached browser"));
        }
        choice.provider(backends).map(|_| choice)
    }

    /// Whether logins outlast the browser.
    pub(crate) fn keeps_logins(&self) -> bool {
        self.profile.is_some() || self.context_id.is_some()
    }

    pub(crate) fn provider(&self, backends: &Backends) -> Result<Arc<dyn BrowserProvider>> {
        match &self.source {
            #[cfg(feature = "attach")]
            BrowserSource::Running(endpoint) => {
                Ok(Arc::new(tabwire_providers::Attach::new(endpoint.clone()).sharing(backends.approvals.clone())))
            }
            #[cfg(not(feature = "attach"))]
            BrowserSource::Running(_) => Err(Error::new(Code::Unsupported, "this build cannot attach to a browser")
                .hint("build with the feature attach")),
            BrowserSource::Provider(name) => {
                backends.providers.get(name).cloned().ok_or_else(|| unknown("back end", name, &backends.providers))
            }
        }
    }

    pub(crate) fn order(&self, config: &Config) -> Order {
        let mut order = Order::default();
        order.launch = config.launch.clone();
        (order.launch.headless, order.launch.window) = (self.headless, config.viewport);
        order.profile = self.profile.clone();
        order.must_be_alone = config.guards.deny_private_network || config.outbound.proxy.is_some();
        order.context_id = self.context_id.clone();
        order.proxy_country = self.proxy_country.clone();
        order.session_key = config.hand_off.session_key.clone();
        order.allowed_domains = config.fence.allowed().map(<[String]>::to_vec);
        order
    }

    /// Fails if the running browser, which `self` describes, differs from the `wanted` one.
    pub(crate) fn check_serves(&self, wanted: &Self) -> Result<()> {
        let (code, difference) = match () {
            () if self.source != wanted.source => (Code::InvalidArguments, "from another back end or address"),
            () if self.profile != wanted.profile => (Code::InvalidArguments, "with another profile"),
            () if self.context_id != wanted.context_id => (Code::InvalidArguments, "with another context"),
            () if self.proxy_country != wanted.proxy_country => (Code::ProxyChange, "with another proxy country"),
            () if self.headless != wanted.headless => (Code::InvalidArguments, "with the other choice of headless"),
            () => return Ok(()),
        };
        Err(Error::new(code, format!("a browser is running {difference}")).hint("close it first"))
    }
}
