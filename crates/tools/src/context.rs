//! What a front end gives each call.

use std::{sync::Arc, time::Duration};

use tabwire_engine::{AskConsent, AskUser, Call, ChatModel, Config, Folders, Notify, Progress, Tier};
use tokio_util::sync::CancellationToken;

use crate::spec::Delivery;

/// The context of a call: the folders that it may use, its tier limit, and its hooks for cancellation, progress and
/// consent.
#[derive(Clone)]
pub struct Context {
    pub(crate) folders: Folders,
    cancellation: CancellationToken,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    ask_user: Option<AskUser>,
    ask_consent: Option<AskConsent>,
    notify: Option<Notify>,
    chat: Option<Arc<dyn ChatModel>>,
    result_bytes: Option<usize>,
    usual_timeout: Option<Duration>,
    pub(crate) delivery: Delivery,
    pub(crate) allow: Tier,
}

impl Context {
    /// Creates a context whose calls read and write files only in `folders`.
    pub fn new(folders: Folders) -> Self {
        let delivery = Delivery { save_screenshots: false, is_for_program: false };
        Self {
            folders,
            cancellation: CancellationToken::new(),
            progress: None,
            ask_user: None,
            ask_consent: None,
            notify: None,
            chat: None,
            result_bytes: None,
            usual_timeout: None,
            delivery,
            allow: Tier::Exec,
        }
    }

    /// Refuses any action above `tier` with `not_permitted`. This can only lower the limit: it never raises an earlier
    /// limit or the session's.
    #[must_use]
    pub fn allow(mut self, tier: Tier) -> Self {
        self.allow = self.allow.min(tier);
        self
    }

    /// Ends the call, with the code `cancelled`, when `token` is cancelled.
    #[must_use]
    pub fn cancellation(mut self, token: CancellationToken) -> Self {
        self.cancellation = token;
        self
    }

    /// Receives the progress of downloads and of `collect`.
    #[must_use]
    pub fn on_progress(mut self, sink: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(sink));
        self
    }

    /// How to reach the person when an action needs their consent.
    #[must_use]
    pub fn ask_user(mut self, ask: AskUser) -> Self {
        self.ask_user = Some(ask);
        self
    }

    /// As [`ask_user`](Self::ask_user), for a front end that can also offer to remember the answer.
    #[must_use]
    pub fn ask_consent(mut self, ask: AskConsent) -> Self {
        self.ask_consent = Some(ask);
        self
    }

    /// How to tell the person that a call is waiting for them.
    #[must_use]
    pub fn on_notice(mut self, notify: Notify) -> Self {
        self.notify = Some(notify);
        self
    }

    /// Lends the `ai_*` actions a model, which they use if the session has none of its own.
    #[must_use]
    pub fn chat_model(mut self, model: Arc<dyn ChatModel>) -> Self {
        self.chat = Some(model);
        self
    }

    /// Sets the size of one page of a long result, in place of the session's.
    #[must_use]
    pub fn result_bytes(mut self, bytes: usize) -> Self {
        self.result_bytes = Some(bytes);
        self
    }

    /// Sets the timeout of a call that names none, in place of the session's.
    #[must_use]
    pub fn usual_timeout(mut self, timeout: Duration) -> Self {
        self.usual_timeout = Some(timeout);
        self
    }

    pub(crate) fn call(&self, folders: Folders, config: &Config) -> Call {
        let mut call = Call::new(folders).cancellation(self.cancellation.clone());
        call = call.usual_timeout(self.usual_timeout.unwrap_or(config.timeout));
        call = call.result_bytes(self.result_bytes.unwrap_or(config.result_bytes));
        if let Some(sink) = self.progress.clone() {
            call = call.on_progress(move |progress| sink(progress));
        }
        call = self.ask_user.iter().cloned().fold(call, Call::ask_user);
        call = self.ask_consent.iter().cloned().fold(call, Call::ask_consent);
        call = self.notify.iter().cloned().fold(call, Call::on_notice);
        self.chat.iter().cloned().fold(call, Call::chat_model)
    }

    /// Saves a screenshot without `path` under a free name, for a caller that cannot take an image.
    #[must_use]
    pub fn save_screenshots(mut self) -> Self {
        self.delivery.save_screenshots = true;
        self
    }

    /// Declares that a program reads the results, not a model. `evaluate` and `collect` then cut at 1,000,000 characters
    /// instead of the usual 20,000 bytes.
    #[must_use]
    pub fn for_program(mut self) -> Self {
        self.delivery.is_for_program = true;
        self
    }
}
