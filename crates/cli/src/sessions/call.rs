//! The types through which a front end starts an action and receives its events, whichever process holds the browser.

use std::{sync::Arc, time::Duration};

use futures::FutureExt;
use serde_json::Value;
use tabwire_engine::{Code, Error, MAX_TIMEOUT};
use tabwire_tools::{Demands, Folders, Needs, Progress, Tier, Tools};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::query::{Answer, HostModel, Query};
use crate::output::{Format, Printed, progress};
use serde::{Deserialize, Serialize};

/// The destination of a front end's actions, such as a session in this process or in a background process.
pub(crate) trait Dispatch: Send + Sync {
    fn start(self: Arc<Self>, request: ActionRequest) -> Running;
}

/// An action, with the format of its reply and the highest permission tier that it may use.
pub(crate) struct ActionRequest {
    pub(crate) action: Value,
    pub(crate) format: Format,
    pub(crate) allow: Tier,
    /// Added to the result if the action succeeds.
    pub(crate) success_note: Option<String>,
    pub(crate) host: HostTraits,
    /// The caller's setting `timeout`, if the session is another process's.
    pub(crate) usual_timeout: Option<Duration>,
}

/// What an MCP host can do and take.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct HostTraits {
    /// The size of a page of results that it passes on whole, if that is less than usual.
    pub(crate) result_bytes: Option<usize>,
    pub(crate) lends_model: bool,
}

impl ActionRequest {
    /// Creates a request whose tier is limited only by the session's settings.
    pub(crate) fn new(action: Value, format: Format) -> Self {
        Self { action, format, allow: Tier::Exec, success_note: None, host: HostTraits::default(), usual_timeout: None }
    }

    pub(crate) fn name(&self) -> &str {
        self.action["action"].as_str().unwrap_or_default()
    }

    pub(crate) fn demands(&self) -> Demands {
        Demands::of(&self.action)
    }

    pub(crate) fn needs_session(&self) -> bool {
        self.demands().needs >= Needs::Session
    }

    pub(crate) fn needs_browser(&self) -> bool {
        self.demands().needs >= Needs::Browser
    }

    /// Whether the action works on pages that are already open, and so must not run in a new browser.
    pub(crate) fn needs_earlier_pages(&self) -> bool {
        self.demands().needs == Needs::OpenPage
    }

    /// The timeout that the action names, or else the usual one.
    pub(crate) fn timeout(&self, usual: Duration) -> Duration {
        let given = &self.action["timeoutMs"];
        let milliseconds = given.as_u64().or_else(|| given.as_str()?.trim().parse().ok());
        milliseconds.map_or(usual, Duration::from_millis).min(MAX_TIMEOUT)
    }

    /// Whether the session ends when this action succeeds.
    pub(crate) fn ends_session(&self) -> bool {
        self.demands().ends_session
    }

    /// Runs the action in this process.
    pub(crate) async fn run(self, tools: &Tools, folders: Folders, handle: &CallHandle) -> Printed {
        let (asker, teller) = (handle.clone(), handle.clone());
        let context = self.format.context(folders).allow(self.allow).cancellation(handle.cancel.clone());
        let ask = move |question| asker.clone().ask(Query::Consent(question)).map(|answer| answer?.consent()).boxed();
        let mut context = context.ask_consent(Arc::new(ask)).on_notice(Arc::new(move |notice| teller.notify(notice)));
        if let Some(bytes) = self.host.result_bytes {
            context = context.result_bytes(bytes);
        }
        context = self.usual_timeout.into_iter().fold(context, tabwire_tools::Context::usual_timeout);
        if self.host.lends_model {
            context = context.chat_model(Arc::new(HostModel(handle.clone())));
        }
        let name = self.action["action"].as_str().unwrap_or_default().to_owned();
        let work = async {
            let mut reply = progress::call(tools, self.action, context, |progress| handle.report(progress)).await;
            if let Some(code) = reply.error_code() {
                tracing::info!(%code, cause = %reply.to_json()["error"]["message"].as_str().unwrap_or_default(), "failed");
            } else if let Some(note) = self.success_note {
                reply.note(note);
            }
            Printed::new(&reply, self.format)
        };
        crate::log::call(&name, Box::pin(work)).await
    }
}

pub(crate) enum Event {
    Progress(Progress),
    /// What the call is waiting for the user to do.
    Notice(String),
    Question(Question),
    Done(Printed),
}

/// A question for the user or the host's model. Dropping it unanswered tells the call that nobody can be asked.
pub(crate) struct Question {
    pub(crate) query: Query,
    answer: oneshot::Sender<Option<Answer>>,
}

impl Question {
    /// Passes on the answer, unless the call gives up first.
    pub(crate) async fn settle(mut self, answer: impl Future<Output = Option<Answer>>) {
        let answer = tokio::select! {
            answer = answer => answer,
            () = self.answer.closed() => return,
        };
        let _ = self.answer.send(answer);
    }
}

/// Lets a running call send progress and questions to its front end, and notice cancellation.
#[derive(Clone)]
pub(crate) struct CallHandle {
    events: mpsc::UnboundedSender<Event>,
    pub(crate) cancel: CancellationToken,
}

impl CallHandle {
    pub(crate) fn report(&self, progress: Progress) {
        let _ = self.events.send(Event::Progress(progress));
    }

    pub(crate) fn notify(&self, notice: String) {
        let _ = self.events.send(Event::Notice(notice));
    }

    pub(crate) async fn ask(self, query: Query) -> Option<Answer> {
        let (answer, answered) = oneshot::channel();
        self.events.send(Event::Question(Question { query, answer })).ok()?;
        answered.await.ok().flatten()
    }
}

/// The front end's handle on a call that runs in its own task. Dropping the handle cancels the call.
pub(crate) struct Running {
    events: mpsc::UnboundedReceiver<Event>,
    format: Format,
    pub(crate) cancel: CancellationToken,
}

impl Running {
    /// Starts `work`, which is also cancelled with `ending`.
    pub(crate) fn spawn<Work>(format: Format, ending: &CancellationToken, work: impl FnOnce(CallHandle) -> Work) -> Self
    where
        Work: Future<Output = Printed> + Send + 'static,
    {
        let ((sender, events), cancel) = (mpsc::unbounded_channel(), ending.child_token());
        let work = work(CallHandle { events: sender.clone(), cancel: cancel.clone() });
        tokio::spawn(async move { _ = sender.send(Event::Done(work.await)) });
        Self { events, format, cancel }
    }

    pub(crate) fn refused(error: Error, format: Format) -> Self {
        Self::spawn(format, &CancellationToken::new(), |_| async move { Printed::refusal(error, format) })
    }

    pub(crate) async fn next(&mut self) -> Event {
        let panicked = || Error::new(Code::Internal, "the call panicked, and may have run");
        self.events.recv().await.unwrap_or_else(|| Event::Done(Printed::refusal(panicked(), self.format)))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
