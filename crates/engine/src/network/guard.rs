//! Enforces the security guards outside the browser, with a filtering proxy or with launch flags.

use std::sync::Arc;

use tabwire_policy::{Fence, Network};

use super::{
    gate::{Gate, link_local_rules},
    proxy::Proxy,
};
use crate::types::{Config, Result};

/// The bypass list that sends every request to the proxy. By default Chromium bypasses it for loopback and link-local
/// addresses.
const BYPASS_NOTHING: &str = "<-loopback>";

/// The guards of one browser. It is made before the browser, and outlasts a dropped link.
pub(crate) struct RequestGuard {
    pub(crate) gate: Arc<Gate>,
    pub(crate) proxy: Option<Proxy>,
    /// Host resolver rules that block link-local addresses when no other guard is set. They replace interception, which
    /// slows even the requests that it does not pause.
    pub(crate) resolver_rules: Option<String>,
}

impl RequestGuard {
    pub(crate) async fn new(config: &Config) -> Result<Self> {
        let gate = Arc::new(Gate::new(config));
        let needs_proxy = gate.is_guarded() || config.outbound.proxy.is_some();
        let proxy = if needs_proxy { Proxy::start(config, Arc::clone(&gate)).await? } else { None };
        // The rules are used only in headless mode, because a visible window would show a warning about the flag.
        let needs_rules = config.launch.headless && !needs_proxy && !config.guards.allow_link_local;
        let resolver_rules = link_local_rules(config, &|name| std::env::var(name).ok()).filter(|_| needs_rules);

        Ok(Self { gate, proxy, resolver_rules })
    }

    /// For a browser that another program drives. `None` if its launch flags alone cannot enforce the guards.
    pub(crate) async fn without_interception(config: &Config) -> Result<Option<Self>> {
        let mut guard = Self::new(config).await?;
        if !guard.is_guarded() && (guard.resolver_rules.is_some() || config.guards.allow_link_local) {
            return Ok(Some(guard));
        }
        if guard.proxy.is_none() {
            guard.proxy = Proxy::start(config, Arc::clone(&guard.gate)).await?;
        }
        Ok((guard.proxy.is_some() && !config.fence.has_url_patterns()).then_some(guard))
    }

    pub(crate) fn is_guarded(&self) -> bool {
        self.gate.is_guarded()
    }

    /// The launch flags that enforce the guards in a browser that only this session uses. They go after the user's
    /// flags, and so override them.
    pub(crate) fn launch_args(&self) -> Vec<String> {
        let Some(proxy) = &self.proxy else {
            return self.resolver_rules.iter().map(|rules| format!("--host-resolver-rules={rules}")).collect();
        };
        vec![
            format!("--proxy-server=http://{}", proxy.address),
            format!("--proxy-bypass-list={BYPASS_NOTHING}"),
            // The browser must not resolve names itself, because a DNS query could leak data past the fence. The proxy
            // does it.
            format!("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {}", proxy.address.ip()),
            // Both flags keep WebRTC from bypassing the proxy. Chromium reads the first, and its headless shell reads
            // the second.
            "--webrtc-ip-handling-policy=disable_non_proxied_udp".to_owned(),
            "--force-webrtc-ip-handling-policy=disable_non_proxied_udp".to_owned(),
        ]
    }

    /// The proxy's address and bypass list, for a browser context that is about to be made.
    pub(crate) fn context_proxy(&self) -> Option<(String, String)> {
        self.proxy.as_ref().map(|proxy| (format!("http://{}", proxy.address), BYPASS_NOTHING.to_owned()))
    }

    /// For a driver that intercepts by itself.
    #[cfg(feature = "webdriver")]
    pub(crate) fn into_parts(self) -> (Arc<Gate>, Option<Proxy>) {
        (self.gate, self.proxy)
    }

    /// The fence in force.
    pub(crate) fn fence(&self) -> Fence {
        self.gate.fence.borrow().clone()
    }

    /// The URL patterns of the requests to pause. With no guard set, that is only what may be link-local.
    pub(crate) fn paused_urls(&self) -> Vec<String> {
        match (self.gate.is_guarded(), self.gate.guards.allow_link_local) {
            (true, _) => vec!["*".to_owned()],
            (false, false) => Network::link_local_patterns(),
            (false, true) => Vec::new(),
        }
    }
}
