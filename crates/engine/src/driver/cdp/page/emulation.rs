//! Applies a tab's emulation to each of its targets. The browser state keeps the settings, so that they can be applied
//! again after a reconnect.

use std::{sync::atomic::Ordering, time::Duration};

use async_trait::async_trait;
use futures::future::{join_all, try_join_all};
use tabwire_cdp_wire::{
    Command,
    client::{CallError, Connection, Pending, SessionId},
    protocol::{Empty, browser, emulation, network, page, security},
};
use tabwire_providers::Tenancy;

use crate::{
    driver::{
        capabilities::Emulator,
        cdp::{
            client::{Cdp, Shared},
            failures::failure,
            state::TargetKind,
        },
        traits::Driver,
    },
    types::{Code, Conditions, Device, Emulation, Error, Result, TabId, tab_gone, unknown_timezone},
};

/// How long we wait for frames and workers to confirm a change. A busy one applies the change later, when it is free.
const TARGET_TIMEOUT: Duration = Duration::from_secs(2);
const TOUCH_POINTS: i64 = 5;
const ANDROID_VERSION: &str = "14.0.0";

/// Sends emulation commands to one target, and collects their pending replies.
struct EmulationCommands<'a> {
    connection: &'a Connection,
    session: &'a SessionId,
    replies: Vec<Pending<Empty>>,
}

impl EmulationCommands<'_> {
    fn send(&mut self, command: &impl Command<Reply = Empty>) {
        self.replies.push(self.connection.send(Some(self.session), command));
    }

    /// The locale and the time zone are per renderer process. The first target that overrides one controls it for the
    /// whole process, until that target clears the override or closes.
    fn set_locale_and_timezone(&mut self, old: &Emulation, new: &Emulation) {
        if old.locale != new.locale {
            let mut command = emulation::SetLocaleOverride::new();
            command.locale.clone_from(&new.locale);
            self.send(&command);
        }
        if old.timezone != new.timezone {
            // Chromium validates a time zone only if no override is active, so the old override is cleared first.
            let names = old.timezone.iter().map(|_| "").chain(new.timezone.as_deref());
            names.for_each(|name| self.send(&emulation::SetTimezoneOverride::new(name)));
        }
    }
}

fn position(emulation: &Emulation) -> emulation::SetGeolocationOverride {
    let command = emulation::SetGeolocationOverride::new();
    let Some(at) = emulation.geolocation else { return command };
    command.latitude(at.latitude).longitude(at.longitude).accuracy(at.accuracy)
}

fn refusal(error: CallError) -> Error {
    match error {
        CallError::Remote { message, .. } if message.contains("Invalid timezone") => unknown_timezone(),
        CallError::Remote { message, .. } if message.contains("already in effect") => {
            Error::new(Code::Unsupported, "the tab shares its process with one that has set a locale or time zone")
                .hint("change it in the tab that opened this one, or use tab_new")
        }
        CallError::Remote { message, .. } => {
            Error::new(Code::Unsupported, format!("the browser cannot emulate that: {message}"))
        }
        error => failure::<emulation::SetDeviceMetricsOverride>(error),
    }
}

impl Shared {
    /// Gives a new tab of ours the emulation of its opener, or else the emulation from the settings.
    pub(crate) fn inherit_emulation(&self, tab: TabId, opener: Option<&str>) {
        if self.emulator.is_used.load(Ordering::Relaxed) {
            let state = &mut *self.state.lock();
            let opener = state.tabs.values().find(|tab| Some(&*tab.main.id) == opener);
            let inherited = opener.map_or(&self.config.emulation, |opener| &opener.emulation).clone();
            state.tabs.entry(tab).and_modify(|tab| tab.emulation = inherited);
        }
    }

    /// Applies emulation and extra headers to a new target of ours while the target is still paused.
    pub(crate) fn emulate_in_target(
        &self,
        connection: &Connection,
        session: &SessionId,
        kind: TargetKind,
        tab: Option<TabId>,
    ) {
        if !self.emulator.is_used.load(Ordering::Relaxed) {
            return;
        }
        let emulation = match tab.and_then(|tab| self.state.tab(tab, |tab| (tab.is_user_tab, tab.emulation.clone()))) {
            Some((true, _)) => return,
            Some((false, emulation)) => emulation,
            None => self.config.emulation.clone(),
        };
        let (mut orders, outbound) =
            (EmulationCommands { connection, session, replies: Vec::new() }, &self.config.outbound);
        if !outbound.headers.is_empty() {
            orders.send(&network::SetExtraHttpHeaders::new(outbound.headers.clone()));
        }
        if outbound.ignore_certificate_errors && matches!(kind, TargetKind::Page | TargetKind::HelperTab) {
            orders.send(&security::SetIgnoreCertificateErrors::new(true));
        }
        let hides_position = emulation.geolocation.is_none() && self.emulator.grants_location.load(Ordering::Relaxed);
        if kind == TargetKind::Page && hides_position {
            orders.send(&position(&emulation));
        }
        self.order_changes(&mut orders, kind, &Emulation::default(), &emulation);
        let conditions =
            if kind == TargetKind::SharedWorker { self.shared_conditions() } else { emulation.conditions() };
        drop(self.throttle(connection, session, conditions));
    }

    fn order_changes(&self, orders: &mut EmulationCommands<'_>, kind: TargetKind, old: &Emulation, new: &Emulation) {
        if let Some(identity) = Some(self.identity(new)).filter(|identity| *identity != self.identity(old)) {
            orders.send(&identity);
        }
        if !matches!(kind, TargetKind::Page | TargetKind::Frame) {
            return;
        }
        orders.set_locale_and_timezone(old, new);
        if old.device.is_some() != new.device.is_some() {
            orders.send(&emulation::SetTouchEmulationEnabled::new(new.device.is_some()).max_touch_points(TOUCH_POINTS));
        }
        if old.color_scheme != new.color_scheme {
            let scheme = emulation::MediaFeature::new("prefers-color-scheme", new.color_scheme.unwrap_or_default());
            orders.send(&emulation::SetEmulatedMedia::new().features(vec![scheme]));
        }
        if old.cpu_slowdown != new.cpu_slowdown {
            orders.send(&emulation::SetCpuThrottlingRate::new(new.cpu_slowdown.unwrap_or(1.0)));
        }
        if kind == TargetKind::Page && self.metrics(old) != self.metrics(new) {
            orders.send(&self.metrics(new));
        }
        if kind == TargetKind::Page && old.geolocation != new.geolocation {
            orders.send(&position(new));
        }
    }

    fn metrics(&self, emulation: &Emulation) -> emulation::SetDeviceMetricsOverride {
        use emulation::ScreenOrientationKind::{LandscapePrimary, PortraitPrimary};
        let (width, height) = emulation.size(self.config.viewport);
        let Some(device) = emulation.device else {
            return emulation::SetDeviceMetricsOverride::new(width.into(), height.into(), 1.0, false);
        };
        let (orientation, angle) = if width > height { (LandscapePrimary, 90) } else { (PortraitPrimary, 0) };
        emulation::SetDeviceMetricsOverride::new(width.into(), height.into(), device.pixel_ratio(), true)
            .screen_orientation(emulation::ScreenOrientation::new(orientation, angle))
    }

    /// Builds the user agent override. An empty user agent string makes the browser use its own.
    fn identity(&self, emulation: &Emulation) -> network::SetUserAgentOverride {
        let mut command = network::SetUserAgentOverride::new(emulation.user_agent.clone().unwrap_or_default());
        command.accept_language.clone_from(&emulation.locale);
        if let Some(device) = emulation.device.filter(|_| emulation.user_agent.is_none()) {
            command.user_agent = device.user_agent(self.emulator.version.load(Ordering::Relaxed));
            command.platform = Some(device.platform().to_owned());
            let hints =
                |model| emulation::UserAgentMetadata::new("Android", ANDROID_VERSION, "", model, device.is_phone());
            command.user_agent_metadata = device.android_model().map(hints);
        }
        command
    }

    /// The network conditions for service workers and shared workers. They fetch on behalf of every tab, so they are
    /// throttled if any tab is. Otherwise an offline tab could reach the network through them.
    fn shared_conditions(&self) -> Conditions {
        let state = self.state.lock();
        let slowed = state.tabs.values().map(|tab| tab.emulation.conditions()).filter(|it| !it.are_real());
        let fallback = if state.tabs.is_empty() { self.config.emulation.conditions() } else { Conditions::default() };
        slowed.max_by_key(|conditions| conditions.offline).unwrap_or(fallback)
    }

    /// The targets of a tab. If `tab` is `None`, returns the workers that belong to no tab.
    fn targets_of(&self, tab: Option<TabId>) -> Vec<(SessionId, TargetKind)> {
        let routes = self.routes.lock();
        let own = tab.and_then(|tab| routes.tabs.get(&tab)).map(|route| &route.session);
        let documents = routes.sessions.iter().filter(|(_, route)| Some(route.tab) == tab).map(|(session, _)| {
            (session.clone(), if Some(session) == own { TargetKind::Page } else { TargetKind::Frame })
        });
        let kind = if tab.is_some() { TargetKind::Worker } else { TargetKind::SharedWorker };
        let workers = routes.workers.iter().filter(|(_, of)| **of == tab).map(|(session, _)| (session.clone(), kind));
        documents.chain(workers).collect()
    }

    /// Applies emulation again after a target has detached. That target may have held the locale and time zone override
    /// of its process, or been the reason that service workers were offline.
    pub(crate) fn emulate_after_loss(&self, connection: &Connection) {
        if !self.emulator.is_used.load(Ordering::Relaxed) {
            return;
        }
        let tabs: Vec<_> = self.state.lock().tabs.iter().map(|(id, tab)| (*id, tab.emulation.clone())).collect();
        for (tab, emulation) in tabs.iter().filter(|(_, it)| it.locale.is_some() || it.timezone.is_some()) {
            for (session, _) in self.targets_of(Some(*tab)).iter().filter(|(_, kind)| *kind != TargetKind::Worker) {
                let mut orders = EmulationCommands { connection, session, replies: Vec::new() };
                orders.set_locale_and_timezone(&Emulation::default(), emulation);
            }
        }
        for (session, _) in self.targets_of(None) {
            drop(self.throttle(connection, &session, self.shared_conditions()));
        }
    }
}

impl Cdp {
    /// Applies the settings that concern the whole browser. It runs on each connection, before any target is attached.
    pub(crate) async fn prepare_emulation(&self) -> Result<(), CallError> {
        let Shared { config, emulator, capabilities, .. } = &*self.shared;
        let outbound = &config.outbound;
        if !config.emulation.is_off() || !outbound.headers.is_empty() || outbound.ignore_certificate_errors {
            emulator.is_used.store(true, Ordering::Relaxed);
        }
        if config.emulation.device.is_some() {
            emulator.note_product(&self.connection.send(None, &browser::GetVersion::new()).await?.product);
        }
        // A service worker's requests belong to no tab, so certificate errors must also be ignored browser-wide.
        if outbound.ignore_certificate_errors && capabilities.tenancy == Tenancy::Whole {
            self.connection.send(None, &security::SetIgnoreCertificateErrors::new(true)).await?;
        }
        // The browser revokes a permission when the connection that granted it drops, so it is granted again.
        if emulator.grants_location.load(Ordering::Relaxed) {
            self.connection.send(None, &self.location_permission()).await?;
        }
        Ok(())
    }

    pub(crate) fn device_of(&self, tab: TabId) -> Option<Device> {
        self.state().tab(tab, |tab| tab.emulation.device).flatten()
    }

    /// The visual viewport of a tab that emulates a device. For any other tab it returns `None` without a round trip.
    pub(crate) async fn device_view(&self, tab: TabId) -> Result<Option<page::VisualViewport>> {
        if self.device_of(tab).is_none() {
            return Ok(None);
        }
        Ok(Some(self.ask_tab(tab, &page::GetLayoutMetrics::new()).await?.css_visual_viewport))
    }

    fn location_permission(&self) -> browser::SetPermission {
        let permission = browser::PermissionDescriptor::new("geolocation");
        let mut command = browser::SetPermission::new(permission, browser::PermissionSetting::Granted);
        command.browser_context_id = self.shared.context.get().cloned();
        command
    }

    async fn grant_location(&self) -> Result<()> {
        if !matches!(self.shared.capabilities.tenancy, Tenancy::Whole | Tenancy::Context) {
            let why = "geolocation needs a permission that would also let other people's tabs learn the real position";
            return Err(
                Error::new(Code::Unsupported, why).hint("use a browser that tabwire launches, without a profile")
            );
        }
        if !self.shared.emulator.grants_location.swap(true, Ordering::Relaxed) {
            let tabs: Vec<_> =
                self.state().lock().tabs.iter().map(|(id, tab)| (*id, position(&tab.emulation))).collect();
            tabs.iter().for_each(|(tab, position)| self.tell_tab(*tab, position));
        }
        self.connection.send(None, &self.location_permission()).await.map(drop).map_err(refusal)
    }

    async fn change_emulation(&self, tab: TabId, new: &Emulation) -> Result<()> {
        let (shared, connection) = (&self.shared, &self.connection);
        let old = self.state().tab(tab, |tab| std::mem::replace(&mut tab.emulation, new.clone()));
        let old = old.ok_or_else(|| tab_gone(tab))?;
        let (mut own, mut others, mut throttled) = (Vec::new(), Vec::new(), Vec::new());
        for (session, kind) in shared.targets_of(Some(tab)) {
            let mut orders = EmulationCommands { connection, session: &session, replies: Vec::new() };
            shared.order_changes(&mut orders, kind, &old, new);
            if kind == TargetKind::Page { &mut own } else { &mut others }.extend(orders.replies);
            throttled.extend(shared.throttle(connection, &session, new.conditions()));
        }
        for (session, _) in shared.targets_of(None) {
            throttled.extend(shared.throttle(connection, &session, shared.shared_conditions()));
        }
        try_join_all(own).await.map_err(refusal)?;
        let rest =
            tokio::time::timeout(TARGET_TIMEOUT, async { futures::join!(join_all(throttled), join_all(others)).0 });
        match rest.await.into_iter().flatten().flatten().next() {
            Some(why) => Err(Error::new(Code::Unsupported, format!("the browser cannot slow its network: {why}"))),
            None => Ok(()),
        }
    }
}

#[async_trait]
impl Emulator for Cdp {
    async fn emulate(&self, tab: TabId, wanted: &Emulation) -> Result<()> {
        self.shared.emulator.is_used.store(true, Ordering::Relaxed);
        self.shared.emulator.note_product(&self.product);
        let old = self.state().tab(tab, |tab| tab.emulation.clone()).ok_or_else(|| tab_gone(tab))?;
        if wanted.geolocation.is_some() && old.geolocation.is_none() {
            self.grant_location().await?;
        }
        // The time zone is the setting most often refused, so it is applied first. A refusal then does not resize the
        // page and resize it back.
        let mut first = old.clone();
        first.timezone.clone_from(&wanted.timezone);
        for step in [&first, wanted] {
            if let Err(error) = self.change_emulation(tab, step).await {
                let _ = self.change_emulation(tab, &old).await;
                return Err(error);
            }
        }
        Ok(())
    }

    async fn confirm_emulation(&self, tab: TabId) -> Result<()> {
        let wanted = &self.shared.config.emulation;
        if wanted.geolocation.is_some() {
            self.grant_location().await?;
        }
        let Some(name) = &wanted.timezone else { return Ok(()) };
        let reply = self.connection.send(Some(&self.session(tab)?), &emulation::SetTimezoneOverride::new(name));
        reply.await.map(drop).map_err(|error| refusal(error).hint("ask the user to correct the setting timezone"))
    }
}
