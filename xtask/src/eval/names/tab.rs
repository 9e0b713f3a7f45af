//! One tab of a browser that reaches nothing but loopback.

use std::time::Duration;

use anyhow::Context;
use tabwire_cdp_wire::client::{Connection, Incoming, Pending};
use tabwire_cdp_wire::protocol::{Event, emulation, page, target};
use tabwire_cdp_wire::{Command, SessionId};
use tabwire_providers::{BrowserProcess, LaunchOptions, Launched, launch};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

const TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) struct Tab {
    connection: Connection,
    session: SessionId,
    events: UnboundedReceiver<Event>,
    process: BrowserProcess,
}

impl Tab {
    pub(crate) async fn launch() -> anyhow::Result<Self> {
        Self::launch_with(LaunchOptions::default()).await
    }

    pub(crate) async fn launch_with(mut options: LaunchOptions) -> anyhow::Result<Self> {
        options.args.push(tabwire_testkit::OFFLINE_ARG.into());
        let Launched { transport, process, .. } = launch(&options).await?;
        let (sender, mut events) = unbounded_channel();
        let connection = Connection::start(transport, move |_, incoming| {
            if let Incoming::Event { event, .. } = incoming {
                let _ = sender.send(event);
            }
        });
        connection.set_timeout(TIMEOUT);
        connection.send(None, &target::SetAutoAttach::new(true, false).flatten(true)).await?;
        let session = next(&mut events, |event| match event {
            Event::TargetAttachedToTarget(it) if it.target_info.kind == "page" => Some(it.session_id.into()),
            _ => None,
        })
        .await?;
        let tab = Self { connection, session, events, process };
        tab.send(&page::Enable::new()).await?;
        tab.send(&page::SetLifecycleEventsEnabled::new(true)).await?;
        tab.send(&emulation::SetDeviceMetricsOverride::new(1280, 800, 1.0, false)).await?;
        Ok(tab)
    }

    pub(crate) fn send<C: Command>(&self, command: &C) -> Pending<C::Reply> {
        self.connection.send(Some(&self.session), command)
    }

    /// Loads a page, and gives the id of its frame.
    pub(crate) async fn open(&mut self, url: &str) -> anyhow::Result<String> {
        let navigation = self.send(&page::Navigate::new(url)).await?;
        let loader = navigation.loader_id.context("the page did not load")?;
        let is_load =
            |event| matches!(event, Event::PageLifecycleEvent(it) if it.name == "load" && it.loader_id == loader);
        next(&mut self.events, |event| is_load(event).then_some(())).await?;
        Ok(navigation.frame_id)
    }

    pub(crate) async fn close(self) {
        self.process.shutdown().await;
    }
}

async fn next<T>(events: &mut UnboundedReceiver<Event>, pick: impl Fn(Event) -> Option<T>) -> anyhow::Result<T> {
    loop {
        let event = tokio::time::timeout(TIMEOUT, events.recv()).await?.context("the browser closed")?;
        if let Some(picked) = pick(event) {
            return Ok(picked);
        }
    }
}
