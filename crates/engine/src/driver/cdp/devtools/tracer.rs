//! Records a performance trace of one tab. A separate task streams the trace to disk, so that a `trace_stop` that times
//! out can be repeated.

use std::{
    fs::File,
    io::{self, Seek, Write},
    sync::Arc,
    time::Duration,
};

use async_trait::async_trait;
use tabwire_cdp_wire::{
    client::{CallError, SessionId},
    protocol::tracing::{End, Start, StartTransferMode, TraceConfig},
};
use tabwire_policy::Folders;
use tabwire_providers::Tenancy;
use tokio::{sync::oneshot, task::JoinHandle};

use crate::{
    artifacts::trace::summarise,
    driver::{
        capabilities::{Tracer, no_trace, trace_lost},
        cdp::{
            client::Cdp,
            failures::failure,
            state::{Arrived, Stage, Trace},
            streams::Stream,
        },
        state::BrowserState,
        traits::{Body, Driver, Link},
    },
    files::Destination,
    types::{Call, Code, Error, Result, SaveAs, TabId, TraceSaved},
};

/// The trace categories that the Performance panel of DevTools needs.
const CATEGORIES: [&str; 11] = [
    "blink.console",
    "blink.user_timing",
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-devtools.timeline.stack",
    "disabled-by-default-v8.cpu_profiler",
    "latencyInfo",
    "loading",
    "v8",
    "v8.execute",
];

const PAINT_TIMEOUT: Duration = Duration::from_secs(1);
/// How many animation frames to wait before ending a trace. An interaction or a paint is traced only once its frame has
/// been shown.
const FRAMES_UNTIL_SHOWN: usize = 3;
/// How long the closing of a tab is delayed while its trace is fetched.
const HAND_OVER_TIMEOUT: Duration = Duration::from_secs(20);

fn unwritable(error: io::Error) -> Error {
    Error::new(Code::FileError, format!("cannot write the trace: {error}")).hint("ask the user to check the disk")
}

impl Cdp {
    /// Ends and fetches the trace of a tab that is about to close, and keeps it for `trace_stop`. The browser would
    /// discard the trace with the tab.
    pub(crate) async fn secure_trace(&self, tab: TabId) {
        let secured = async {
            let mut slot = self.shared.tracer.trace.lock().await;
            let trace = slot.as_mut().filter(|trace| trace.tab == tab)?;
            self.bring_to_disk(trace).await.ok()
        };
        let _ = tokio::time::timeout(HAND_OVER_TIMEOUT, secured).await;
    }

    fn has_lost(&self, trace: &Trace) -> bool {
        let is_attached =
            self.session(trace.tab).is_ok_and(|session| session == trace.session) && !self.is_disconnected();
        matches!(trace.stage, Stage::Running) && !is_attached
    }

    async fn bring_to_disk(&self, trace: &mut Trace) -> Result<Arc<Arrived>> {
        loop {
            trace.stage = match &mut trace.stage {
                Stage::Running => {
                    let _ = tokio::time::timeout(PAINT_TIMEOUT, self.await_paint(trace.tab)).await;
                    Stage::Arriving(self.end_trace(trace.tab, trace.session.clone())?)
                }
                Stage::Arriving(task) => {
                    task.await.map_err(|_| trace_lost()).flatten().map_or_else(Stage::Failed, Stage::Arrived)
                }
                Stage::Failed(error) => return Err(error.clone()),
                Stage::Arrived(arrived) => return Ok(Arc::clone(arrived)),
            };
        }
    }

    async fn await_paint(&self, tab: TabId) -> Option<()> {
        let document = self.state().tab(tab, |tab| tab.main.document)?;
        for _ in 0..FRAMES_UNTIL_SHOWN {
            self.call_helper(tab, document, "nextFrame", Vec::new()).await.ok()?;
        }
        Some(())
    }

    fn end_trace(&self, tab: TabId, session: SessionId) -> Result<JoinHandle<Result<Arc<Arrived>>>> {
        let (main_frame, (sender, completed)) = (self.target(tab)?, oneshot::channel());
        *self.shared.tracer.on_complete.lock() = Some(sender);
        let ended = self.connection.send(Some(&session), &End::new());
        let (shared, connection) = (Arc::clone(&self.shared), self.connection.clone());
        Ok(tokio::spawn(async move {
            ended.await.map_err(failure::<End>)?;
            let is_gone = |state: &BrowserState| (state.ended || !state.tabs.contains_key(&tab)).then_some(());
            let completed = tokio::select! {
                completed = completed => completed.map_err(|_| trace_lost())?,
                () = shared.state.until(is_gone) => return Err(trace_lost()),
            };
            let mut stream = Stream::new(&connection, session, completed.stream.ok_or_else(trace_lost)?);
            let mut file = tempfile::Builder::new()
                .prefix("tabwire-trace-")
                .make(tabwire_private::create_new)
                .map_err(unwritable)?;
            while let Some(chunk) = stream.chunk().await? {
                file.write_all(&chunk).map_err(unwritable)?;
            }
            let read = tokio::task::spawn_blocking(move || {
                let mut trace: &File = file.as_file();
                let summary = trace.rewind().ok().and_then(|()| summarise(trace, &main_frame));
                Arc::new(Arrived { file, summary, is_truncated: completed.data_loss_occurred })
            });
            read.await.map_err(|error| Error::new(Code::Internal, error.to_string()))
        }))
    }
}

#[async_trait]
impl Tracer for Cdp {
    async fn start_trace(&self, tab: TabId, save: SaveAs, folders: Folders) -> Result<()> {
        if self.shared.capabilities.tenancy != Tenancy::Whole {
            return Err(Error::new(Code::Unsupported, "a trace covers the whole browser, and others use this one")
                .hint("use a browser that tabwire launches for this session, without a profile"));
        }
        let mut trace = self.shared.tracer.trace.lock().await;
        if trace.as_ref().is_some_and(|trace| !self.has_lost(trace)) {
            return Err(Error::new(Code::InvalidArguments, "a trace has been started and not saved")
                .hint("trace_stop saves it"));
        }
        let session = self.session(tab)?;
        let config = TraceConfig::new()
            .included_categories(CATEGORIES.map(str::to_owned).into())
            .excluded_categories(vec!["*".to_owned()]);
        let start = Start::new().transfer_mode(StartTransferMode::ReturnAsStream).trace_config(config);
        let started = self.connection.send(Some(&session), &start);
        // The trace is recorded before the reply is awaited, because tracing starts even if this call is cancelled.
        *trace = Some(Trace { tab, session, save, folders, stage: Stage::Running });
        started.await.map(drop).map_err(|error| {
            *trace = None;
            match error {
                CallError::Remote { message, .. } => {
                    Error::new(Code::Unsupported, format!("the browser does not trace: {message}"))
                }
                error => failure::<Start>(error),
            }
        })
    }

    async fn save_trace(&self, save: &SaveAs, call: &Call) -> Result<TraceSaved> {
        let mut slot = self.shared.tracer.trace.lock().await;
        if slot.take_if(|trace| self.has_lost(trace)).is_some() {
            return Err(trace_lost());
        }
        let trace = slot.as_mut().ok_or_else(no_trace)?;
        let mut part = Destination::check(&call.folders, &save.or(&trace.save))?.begin_private()?;
        call.waiting_for("the browser to hand over the trace");
        let arrived = match self.bring_to_disk(trace).await {
            Ok(arrived) => arrived,
            Err(error) => {
                *slot = None;
                return Err(error);
            }
        };
        let source = Arc::clone(&arrived);
        let copied =
            tokio::task::spawn_blocking(move || io::copy(&mut source.file.reopen()?, part.file()).map(|_| part));
        let part = copied.await.unwrap_or_else(|error| Err(error.into())).map_err(unwritable)?;
        let file = part.save("trace.json")?;
        *slot = None;
        Ok(TraceSaved { file, summary: arrived.summary.clone(), truncated: arrived.is_truncated })
    }

    fn has_trace(&self) -> bool {
        self.shared.tracer.trace.try_lock().map_or(true, |trace| trace.is_some())
    }

    async fn trace_folders(&self) -> Option<Folders> {
        self.shared.tracer.trace.lock().await.as_ref().map(|trace| trace.folders.clone())
    }

    fn forget_lost_trace(&self) -> bool {
        self.shared.tracer.trace.try_lock().is_ok_and(|mut trace| trace.take_if(|trace| self.has_lost(trace)).is_some())
    }
}
