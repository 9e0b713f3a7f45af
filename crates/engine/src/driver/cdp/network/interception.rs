//! Enforces the fence and the address rules on every request.
//!
//! Request interception sees whole URLs and lets us report what was blocked. Our proxy, where there is one, blocks the
//! traffic that interception cannot see. Without the proxy, network condition rules block WebSockets, and the remaining
//! APIs that bypass interception, such as WebRTC, are removed from pages.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use tabwire_cdp_wire::{
    client::{CallError, Connection, SessionId},
    protocol::{
        fetch,
        network::{self, ErrorReason, ResourceType},
        page, runtime,
    },
};
use tabwire_policy::Fence;
use tabwire_providers::Tenancy;
use tokio::{task::JoinHandle, time::Instant};
use url::Url;

use crate::{
    driver::{
        cdp::{
            client::{Cdp, Shared},
            failures::{failure, is_gone},
            state::{FilterSettings, GuardedTarget, TargetKind},
        },
        state::NavigationFailure,
    },
    network::{
        gate::{ConnectionFailure, host_of},
        proxy::proxy_unusable,
    },
    types::{Code, Conditions, Error, Result, TabId, domain_blocked},
};

const WITHHOLD: &str = include_str!("../../../../js/page/withhold.js");
/// The first Chromium version whose network condition rules are known to block WebSockets. An older version may
/// silently ignore the rules.
const SOCKET_RULES_SINCE: u32 = 156;
/// How long we wait for a target to confirm its guards. A busy renderer does not reply, even though the browser process
/// has applied them.
const TARGET_TIMEOUT: Duration = Duration::from_secs(2);

fn unenforceable(why: impl std::fmt::Display) -> Error {
    Error::new(Code::Unsupported, format!("the guards cannot be enforced in this browser: {why}"))
        .hint("use a browser that tabwire launches, or ask the user to change the guards")
}

impl Cdp {
    /// Applies the fence and the other guards to the browser and all its targets. It runs after connecting, when
    /// `start` narrows the fence, and after a reconnect.
    pub(crate) async fn enforce_guards(&self, fence: Fence) -> Result<()> {
        let Shared { interception, guard, capabilities, config, .. } = &*self.shared;
        if guard.gate.guards.deny_private_network && !self.shared.has_proxy() {
            return Err(unenforceable(
                "privateNetwork = deny needs tabwire's proxy, which cannot go under a browser that others started or \
                 share, nor beside a proxy script, --no-proxy-server, or an https or SOCKS4 proxy",
            ));
        }
        if config.outbound.proxy.is_some() && !self.shared.has_proxy() {
            return Err(proxy_unusable());
        }
        if !fence.is_open() && interception.has_extension.load(Ordering::SeqCst) {
            return Err(unenforceable("an extension is loaded").hint("remove it first, with extensions"));
        }
        guard.gate.fence.send_replace(fence);
        let version = crate::driver::cdp::state::major_version(&self.product);
        interception
            .lacks_socket_rules
            .store(version.is_none_or(|major: u32| major < SOCKET_RULES_SINCE), Ordering::Relaxed);

        let mut patterns = if self.shared.relies_on_resolver() { Vec::new() } else { self.shared.patterns() };
        let enable = if capabilities.tenancy == Tenancy::Whole {
            self.shared.intercept([patterns, self.shared.other_patterns()].concat())
        } else {
            // In a shared browser, the browser session intercepts only navigations. That is needed because a tab
            // without an opener requests its first page before its own session can intercept anything.
            patterns.iter_mut().for_each(|pattern| pattern.resource_type = Some(ResourceType::Document));
            fetch::Enable::new().patterns(patterns)
        };
        if enable.patterns.as_ref().is_some_and(|patterns| !patterns.is_empty()) {
            // Sent on the browser session, this intercepts every tab, frame and worker from its first request on.
            match self.connection.send(None, &enable).await {
                Err(CallError::Remote { message, .. }) => return Err(unenforceable(message)),
                reply => reply.map_err(failure::<fetch::Enable>)?,
            };
        }
        let verdicts: Vec<_> = {
            let targets = &mut *interception.targets.lock();
            let tell = |(session, target): (&SessionId, _)| {
                let replies = self.shared.bring_up_to_date(&self.connection, session, target);
                self.shared.cut_off_if_refused(&self.connection, session, replies)
            };
            targets.iter_mut().map(tell).collect()
        };
        // Each target has its own timeout, so that a busy target cannot hide the refusal of another.
        let verdicts = verdicts.into_iter().map(|verdict| tokio::time::timeout(TARGET_TIMEOUT, verdict));
        match futures::future::join_all(verdicts).await.into_iter().flatten().flatten().flatten().next() {
            Some(refusal) => Err(unenforceable(refusal)),
            None => Ok(()),
        }
    }

    /// Why a request to `host` was stopped.
    pub(crate) fn refusal(&self, host: &str) -> Error {
        self.shared.guard.gate.refusal(host).unwrap_or_else(|| domain_blocked(host))
    }

    /// The real cause of a failed request, if our proxy or resolver rules ended it. The browser's `reason` is then only
    /// a generic network error.
    pub(crate) fn failure_behind(&self, url: &str, reason: &str) -> Option<ConnectionFailure> {
        if self.shared.relies_on_resolver() {
            return self.shared.guard.gate.check(&Url::parse(url).ok()?).err().map(ConnectionFailure::Refused);
        }
        let hang_ups = ["EMPTY_RESPONSE", "CONNECTION_CLOSED", "CONNECTION_RESET", "TUNNEL_CONNECTION_FAILED"];
        let url = Url::parse(url)
            .ok()
            .filter(|_| self.shared.has_proxy() && hang_ups.iter().any(|it| reason.ends_with(it)))?;
        self.shared.guard.gate.trouble(&url)
    }
}

/// Resolves to the browser's error message if it refuses a command. A target that has gone needs no guard, so that is
/// not a refusal.
fn refusal_in<T>(
    reply: impl Future<Output = Result<T, CallError>> + Send + 'static,
) -> BoxFuture<'static, Option<String>> {
    let is_refusal = |error: &CallError| matches!(error, CallError::Remote { .. }) && !is_gone(error);
    reply.map(move |reply| reply.err().filter(is_refusal).map(|error| error.to_string())).boxed()
}

impl Shared {
    fn patterns(&self) -> Vec<fetch::RequestPattern> {
        self.guard.paused_urls().into_iter().map(|url| fetch::RequestPattern::new().url_pattern(url)).collect()
    }

    fn has_proxy(&self) -> bool {
        self.guard.proxy.is_some() && self.capabilities.takes_proxy
    }

    fn relies_on_resolver(&self) -> bool {
        let is_launched_for_us = self.capabilities.takes_proxy && self.capabilities.tenancy == Tenancy::Whole;
        is_launched_for_us && self.guard.resolver_rules.is_some() && !self.guard.gate.is_guarded()
    }

    fn measures(&self) -> FilterSettings {
        let (guard, interception, tenancy) = (&self.guard, &self.interception, self.capabilities.tenancy);
        // A cache or a service worker would answer before a mock could.
        let has_mocks = self.has_mocks();
        let mut measures =
            FilterSettings { skips_cache: has_mocks, bypasses_service_workers: has_mocks, ..FilterSettings::default() };
        // A shared browser is intercepted per target. Intercepting on the browser session would also pause every
        // request of other people's tabs.
        if tenancy != Tenancy::Whole {
            measures.intercepted = [self.patterns(), self.other_patterns()].concat();
        }
        if !guard.gate.is_guarded() {
            return measures;
        }
        let (fence, has_proxy) = (guard.fence(), self.has_proxy());
        // The proxy sees the host of a WebSocket but not its path, so it cannot enforce URL patterns.
        let needs_socket_rules = !has_proxy || fence.has_url_patterns();
        let lacks_socket_rules = interception.lacks_socket_rules.load(Ordering::Relaxed);
        if needs_socket_rules && !lacks_socket_rules {
            measures.socket_rules = [vec![("http{s}?://*:*".to_owned(), true)], fence.as_patterns()].concat();
        }
        // Without a browser context of our own, service workers are shared with other people's tabs. We cannot guard
        // them, so our pages bypass them.
        let shares_service_workers = matches!(tenancy, Tenancy::Tabs | Tenancy::Guest);
        measures.bypasses_service_workers |= shares_service_workers;
        let withheld: [(bool, &[&str]); 5] = [
            // Only a launch flag can force WebRTC through the proxy, so WebRTC stays only in a browser that we
            // launched.
            (!has_proxy || tenancy != Tenancy::Whole, &["RTCPeerConnection", "webkitRTCPeerConnection"]),
            (!has_proxy, &["WebTransport"]),
            // Network condition rules do not apply to the WebSockets of a shared worker.
            (needs_socket_rules, &["SharedWorker"]),
            (needs_socket_rules && lacks_socket_rules, &["WebSocket", "WebSocketStream"]),
            (shares_service_workers, &["serviceWorker"]),
        ];
        measures.withheld = withheld.iter().filter(|(applies, _)| *applies).flat_map(|(_, it)| *it).copied().collect();
        measures
    }

    /// Sends a target the commands for those measures that have changed. The commands go out even if the returned
    /// futures are dropped.
    fn bring_up_to_date(
        &self,
        connection: &Connection,
        session: &SessionId,
        target: &mut GuardedTarget,
    ) -> Vec<BoxFuture<'static, Option<String>>> {
        let (session, kind) = (Some(session), target.kind);
        let mut replies = Vec::new();
        if kind == TargetKind::HelperTab {
            return replies;
        }
        let told = std::mem::replace(
            &mut target.measures,
            FilterSettings { conditions: target.conditions, ..self.measures() },
        );
        let FilterSettings { intercepted, socket_rules, conditions, withheld, bypasses_service_workers, skips_cache } =
            &target.measures;
        let is_document = matches!(kind, TargetKind::Page | TargetKind::Frame);
        // A dedicated worker's requests are paused on the session of its page.
        if *intercepted != told.intercepted && kind != TargetKind::Worker {
            replies.push(refusal_in(connection.send(session, &self.intercept(intercepted.clone()))));
        }
        let (latency, down, up) = conditions.figures();
        let lacks_rules = self.interception.lacks_socket_rules.load(Ordering::Relaxed);
        if *conditions != told.conditions && lacks_rules {
            let for_all = network::EmulateNetworkConditions::new(conditions.offline, latency, down, up);
            replies.extend(Some(refusal_in(connection.send(session, &for_all))).filter(|_| is_document));
        } else if *conditions != told.conditions {
            drop(connection.send(session, &network::OverrideNetworkState::new(conditions.offline, latency, down, up)));
        }
        if !lacks_rules && (*socket_rules != told.socket_rules || *conditions != told.conditions) {
            let rule = |(pattern, passes): &(String, bool)| {
                network::NetworkConditions::new(pattern, latency, down, up).offline(!passes || conditions.offline)
            };
            let the_rest = (!conditions.are_real()).then(|| (String::new(), true));
            let rules = socket_rules.iter().chain(&the_rest).map(rule).collect();
            let mut rules = network::EmulateNetworkConditionsByRule::new(rules);
            rules.emulate_offline_service_worker = conditions.offline.then_some(true);
            // Only a document's refusal counts. A worklet refuses because it has no `Network` domain, but it has no
            // WebSockets either.
            replies.extend(Some(refusal_in(connection.send(session, &rules))).filter(|_| is_document));
        }
        if *bypasses_service_workers != told.bypasses_service_workers && is_document {
            replies.push(refusal_in(
                connection.send(session, &network::SetBypassServiceWorker::new(*bypasses_service_workers)),
            ));
        }
        if *skips_cache != told.skips_cache && is_document {
            replies.push(refusal_in(connection.send(session, &network::SetCacheDisabled::new(*skips_cache))));
        }
        if *withheld != told.withheld {
            let script = format!("({WITHHOLD})({})", serde_json::json!(withheld));
            if is_document {
                let everywhere = page::AddScriptToEvaluateOnNewDocument::new(script).run_immediately(true);
                replies.push(refusal_in(connection.send(session, &everywhere)));
            } else {
                drop(connection.send(session, &runtime::Evaluate::new(script)));
            }
        }
        replies
    }

    /// Applies the guards to a new target of ours while the target is still paused.
    pub(crate) fn guard_target(self: &Arc<Self>, connection: &Connection, session: &SessionId, kind: TargetKind) {
        let mut targets = self.interception.targets.lock();
        let target = targets.entry(session.clone()).insert_entry(GuardedTarget {
            kind,
            conditions: Conditions::default(),
            measures: FilterSettings::default(),
        });
        let replies = self.bring_up_to_date(connection, session, target.into_mut());
        drop(self.cut_off_if_refused(connection, session, replies));
    }

    /// Marks a tab as unusable if the browser refuses one of its guards, however late the refusal arrives. The task
    /// returns the browser's error message.
    fn cut_off_if_refused(
        self: &Arc<Self>,
        connection: &Connection,
        session: &SessionId,
        replies: Vec<BoxFuture<'static, Option<String>>>,
    ) -> JoinHandle<Option<String>> {
        let (shared, connection, session) = (Arc::clone(self), connection.clone(), session.clone());
        tokio::spawn(async move {
            let replies = FuturesUnordered::from_iter(replies);
            let refusal = replies.filter_map(std::future::ready).next().await?;
            tracing::warn!(%refusal, "a target refused its guards");
            let tab = shared.routes.lock().tab_of(&session).filter(|_| shared.guard.is_guarded());
            if let Some(tab) = tab {
                let top = shared.routes.lock().tabs.get(&tab).map(|route| route.session.clone());
                shared.state.tab(tab, |tab| {
                    tab.unguarded = Some(unenforceable(&refusal));
                    // A user tab keeps its page, and only calls on it are refused. Our own tab is blanked so that it
                    // stops making requests.
                    if !tab.is_user_tab {
                        drop(connection.send(top.as_ref(), &page::Navigate::new("about:blank")));
                    }
                });
            }
            Some(refusal)
        })
    }

    /// Throttles a target's network or takes it offline. Each future yields the browser's error message if it refuses.
    pub(crate) fn throttle(
        &self,
        connection: &Connection,
        session: &SessionId,
        conditions: Conditions,
    ) -> Vec<BoxFuture<'static, Option<String>>> {
        let mut targets = self.interception.targets.lock();
        let Some(target) = targets.get_mut(session).filter(|it| it.conditions != conditions) else { return Vec::new() };
        target.conditions = conditions;
        self.bring_up_to_date(connection, session, target)
    }

    pub(crate) fn unguard_target(&self, session: &SessionId) {
        self.interception.targets.lock().remove(session);
    }

    /// Returns the patterns that a helper tab must intercept for the guards, in addition to its own patterns.
    pub(crate) fn guard_helper_tab(&self, session: &SessionId) -> Vec<fetch::RequestPattern> {
        let patterns = if self.relies_on_resolver() { self.patterns() } else { self.measures().intercepted };
        if let Some(helper_tab) = self.interception.targets.lock().get_mut(session) {
            helper_tab.measures.intercepted.clone_from(&patterns);
        }
        patterns
    }

    pub(crate) fn guard_request(
        self: &Arc<Self>,
        connection: &Connection,
        session: Option<&SessionId>,
        paused: fetch::RequestPaused,
    ) {
        let is_request = paused.response_status_code.is_none() && paused.response_error_reason.is_none();
        let is_helper = |session: &SessionId| {
            self.routes.lock().helper_tabs.values().any(|helper_tab| helper_tab.session == *session)
        };
        if !is_request && !session.is_some_and(is_helper) {
            return self.pass_answer(connection, session, paused);
        }
        if let Some(session) = session {
            let is_guarded = |target: &GuardedTarget| !target.measures.intercepted.is_empty();
            if !(is_request && self.interception.targets.lock().get(session).is_some_and(is_guarded)) {
                let routes = self.routes.lock();
                let helper_tab = routes.helper_tabs.values().find(|helper_tab| helper_tab.session == *session);
                if let Some(responses) = helper_tab.and_then(|helper_tab| helper_tab.responses.as_ref()) {
                    let _ = responses.send(paused);
                }
                return;
            }
        }
        let is_ours = || self.state.lock().tabs.values().any(|tab| tab.main.id == paused.frame_id);
        if session.is_none() && self.capabilities.tenancy != Tenancy::Whole && !is_ours() {
            return drop(connection.send(None, &fetch::ContinueRequest::new(paused.request_id)));
        }
        let (connection, session) = (connection.clone(), session.cloned());
        self.judge(&paused.request.url.clone(), move |shared, stopped_host| match stopped_host {
            None => shared.pass_request(&connection, session.as_ref(), paused),
            Some(host) => shared.stop(&connection, session.as_ref(), paused, host),
        });
    }

    /// Reports a WebSocket as blocked if its URL is refused. The proxy or the network rules do the actual blocking.
    pub(crate) fn guard_socket(self: &Arc<Self>, tab: Option<TabId>, url: &str) {
        if self.guard.gate.is_guarded() {
            self.judge(url, move |shared, stopped_host| {
                if let Some(host) = stopped_host {
                    shared.state.update(|state| state.note_blocked(tab, &host));
                }
            });
        }
    }

    /// Checks `url` and calls `then` with the host if the URL is refused, or with `None` if it is allowed. The callback
    /// runs at once, unless the host name has to be resolved first.
    fn judge(self: &Arc<Self>, url: &str, then: impl FnOnce(&Self, Option<String>) + Send + 'static) {
        let Ok(url) = Url::parse(url) else { return then(self, Some("an address that cannot be read".to_owned())) };
        let conclude = |shared: &Self, url: &Url, refusal: Option<Error>| {
            let stopped_host = refusal.map(|error| {
                shared.guard.gate.note(url, Some(ConnectionFailure::Refused(error)));
                host_of(url)
            });
            then(shared, stopped_host);
        };
        match self.guard.gate.check(&url) {
            Ok(()) if self.guard.gate.guards.deny_private_network => {
                let shared = Arc::clone(self);
                tokio::spawn(async move { conclude(&shared, &url, shared.guard.gate.addresses(&url).await.err()) });
            }
            verdict => conclude(self, &url, verdict.err()),
        }
    }

    fn stop(&self, connection: &Connection, session: Option<&SessionId>, paused: fetch::RequestPaused, host: String) {
        // An aborted navigation leaves the tab on its page, where any other failure would show an error page.
        let is_document = paused.resource_type == ResourceType::Document;
        let reason = if is_document { ErrorReason::Aborted } else { ErrorReason::BlockedByClient };
        match self.routes.lock().helper_tabs.get_mut(&paused.frame_id) {
            Some(helper_tab) => helper_tab.blocked_host = Some(host),
            None => self.state.update(|state| {
                state.note_blocked(state.tab_with_frame(&paused.frame_id), &host);
                let frame = state.tabs.values_mut().find_map(|tab| tab.frame_mut(&paused.frame_id));
                if let Some(frame) = frame.filter(|_| is_document) {
                    frame.failed_navigation = Some((Instant::now(), NavigationFailure::Blocked { host }));
                }
            }),
        }
        drop(connection.send(session, &fetch::FailRequest::new(paused.request_id, reason)));
    }
}
