//! A client of a named session, whose browser is held by a background process.

use std::{sync::Arc, time::SystemTime};

use parking_lot::Mutex;
use tabwire_engine::{Call, Result};
use tabwire_tools::Tools;
use tokio_util::sync::CancellationToken;

use super::{
    background::{self, Client, EndedSession},
    call::{ActionRequest, CallHandle, Dispatch, Running},
};
use crate::{output::Printed, settings::Settings};

pub(crate) struct JoinedSession {
    settings: Settings,
    client: Mutex<Client>,
    ending: CancellationToken,
}

impl JoinedSession {
    pub(crate) fn new(settings: Settings, ending: CancellationToken) -> Self {
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let client = Client { id: format!("{}-{started}", std::process::id()), used_process: None };
        Self { settings, client: Mutex::new(client), ending }
    }

    async fn call(&self, request: ActionRequest, handle: &CallHandle) -> Result<Printed> {
        let (client, ends_session) = (self.client.lock().clone(), request.ends_session());
        let answer = if request.needs_session() {
            background::send(&request, &self.settings, client, handle).await?
        } else {
            None
        };
        let (printed, process) = match answer {
            Some((printed, process)) => (printed, process.filter(|_| request.needs_browser())),
            None => (self.without_process(request, handle).await?, None),
        };
        if printed.is_ok() && (ends_session || process.is_some()) {
            self.client.lock().used_process = process;
        }
        Ok(printed)
    }

    /// Runs an action that needs no browser in this process, using the records that the last background process left.
    async fn without_process(&self, mut request: ActionRequest, handle: &CallHandle) -> Result<Printed> {
        let mut settings = self.settings.clone();
        settings.sessions.is_keyed = true;
        let was_retained = settings.retention_record().is_ok_and(|record| record.exists());
        let tools = Tools::new(match request.name() {
            "session" | "cookie_profiles" => settings.complete_config()?,
            "close" if was_retained => settings.complete_config()?,
            _ => settings.config.clone(),
        });
        let _masking = crate::log::mask_secrets_of(&tools);
        let (closes, ends_session) = (request.name() == "close", request.ends_session());
        let ended = EndedSession::of(&settings).filter(|_| request.needs_session());
        ended.iter().for_each(|ended| ended.brief(tools.session(), &mut request));
        let printed = request.run(&tools, settings.folders(), handle).await;
        if let Some(ended) = ended.filter(|_| ends_session && printed.is_ok()) {
            ended.forget()?;
        }
        if closes && printed.is_ok() {
            tools.session().release(&Call::new(settings.folders())).await?;
        }
        Ok(printed)
    }
}

impl Dispatch for JoinedSession {
    fn start(self: Arc<Self>, request: ActionRequest) -> Running {
        let format = request.format;
        Running::spawn(format, &self.ending.clone(), |handle| async move {
            let name = request.name().to_owned();
            let work =
                async { self.call(request, &handle).await.unwrap_or_else(|error| Printed::refusal(error, format)) };
            crate::log::call(&name, Box::pin(work)).await
        })
    }
}
