//! A browser with one attached tab.

use std::time::Duration;

use serde_json::Value;
use tabwire_cdp_wire::client::{Connection, Incoming, Pending, Transport};
use tabwire_cdp_wire::protocol::{Event, page, runtime, target};
use tabwire_cdp_wire::{Command, SessionId};
use tabwire_providers::LaunchOptions;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::timeout;

pub(crate) const TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) fn offline() -> LaunchOptions {
    let mut options = LaunchOptions::default();
    options.args = vec![tabwire_testkit::OFFLINE_ARG.into()];
    options
}

/// Polls for something that no event announces.
pub(crate) async fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let mut ticks = tokio::time::interval(Duration::from_millis(10));
    let poll = async {
        loop {
            ticks.tick().await;
            if let Some(found) = probe() {
                break found;
            }
        }
    };
    timeout(TIMEOUT, poll).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

pub(crate) struct Tab {
    pub(crate) connection: Connection,
    pub(crate) session: SessionId,
    pub(crate) target: String,
    events: UnboundedReceiver<Event>,
}

impl Tab {
    /// The browser's first tab.
    pub(crate) async fn attach(transport: Transport) -> Self {
        Self::reach(transport, None).await
    }

    /// A new tab, in a new browser context if `is_apart`.
    pub(crate) async fn create(transport: Transport, is_apart: bool) -> Self {
        Self::reach(transport, Some(is_apart)).await
    }

    async fn reach(transport: Transport, new_tab_is_apart: Option<bool>) -> Self {
        let (sender, mut events) = unbounded_channel();
        let connection = Connection::start(transport, move |_, incoming| {
            if let Incoming::Event { event, .. } = incoming {
                let _ = sender.send(event);
            }
        });
        connection.set_timeout(TIMEOUT);
        connection.send(None, &target::SetAutoAttach::new(true, false).flatten(true)).await.unwrap();
        let mut wanted = None;
        if let Some(is_apart) = new_tab_is_apart {
            let mut create = target::CreateTarget::new("about:blank");
            if is_apart {
                let context = connection.send(None, &target::CreateBrowserContext::new().dispose_on_detach(true));
                create.browser_context_id = Some(context.await.unwrap().browser_context_id);
            }
            wanted = Some(connection.send(None, &create).await.unwrap().target_id);
        }
        let is_wanted =
            |info: &target::TargetInfo| wanted.as_ref().map_or(info.kind == "page", |id| *id == info.target_id);
        let attached = next(&mut events, |event| match event {
            Event::TargetAttachedToTarget(attached) if is_wanted(&attached.target_info) => Some(attached),
            _ => None,
        })
        .await;
        Self { connection, session: attached.session_id.into(), target: attached.target_info.target_id, events }
    }

    pub(crate) fn send<C: Command>(&self, command: &C) -> Pending<C::Reply> {
        self.connection.send(Some(&self.session), command)
    }

    pub(crate) async fn event<T>(&mut self, pick: impl Fn(Event) -> Option<T>) -> T {
        next(&mut self.events, pick).await
    }

    pub(crate) async fn evaluate(&self, script: &str) -> Value {
        let reply = self.send(&runtime::Evaluate::new(script).return_by_value(true).await_promise(true)).await.unwrap();
        assert_eq!(reply.exception_details, None);
        reply.result.value.unwrap_or_default()
    }

    /// The ids of all the browser's tabs, whoever made them.
    pub(crate) async fn all_tabs(&self) -> Vec<String> {
        let targets = self.connection.send(None, &target::GetTargets::new()).await.unwrap().target_infos;
        targets.into_iter().filter(|info| info.kind == "page").map(|info| info.target_id).collect()
    }

    pub(crate) async fn open(&mut self, url: &str) {
        self.send(&page::Enable::new());
        self.send(&page::SetLifecycleEventsEnabled::new(true));
        let loader = self.send(&page::Navigate::new(url)).await.unwrap().loader_id.unwrap();
        self.event(|event| match event {
            Event::PageLifecycleEvent(it) if it.name == "load" && it.loader_id == loader => Some(()),
            _ => None,
        })
        .await;
    }
}

async fn next<T>(events: &mut UnboundedReceiver<Event>, pick: impl Fn(Event) -> Option<T>) -> T {
    loop {
        let event = timeout(TIMEOUT, events.recv()).await.expect("an event in time").expect("an open connection");
        if let Some(picked) = pick(event) {
            return picked;
        }
    }
}

#[cfg(unix)]
pub(crate) fn kill(pid: u32) {
    let pid = rustix::process::Pid::from_raw(pid.try_into().unwrap()).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
}
