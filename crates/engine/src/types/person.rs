//! How a call reaches the person behind the agent. Nothing here goes through the model.

use std::{sync::Arc, time::Duration};

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

/// Puts a yes-or-no question to the person, never to the model. `None` if nobody could be asked.
pub type AskUser = Arc<dyn Fn(String) -> BoxFuture<'static, Option<bool>> + Send + Sync>;

/// As [`AskUser`], for a front end that can also offer to remember the answer.
pub type AskConsent = Arc<dyn Fn(ConsentQuestion) -> BoxFuture<'static, Option<Consent>> + Send + Sync>;

/// Tells the person what a call is waiting for them to do.
pub type Notify = Arc<dyn Fn(String) + Send + Sync>;

/// A yes-or-no question for the person.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ConsentQuestion {
    /// The question.
    pub text: String,
    /// Whether [`Consent::Always`] should be offered.
    pub may_remember: bool,
}

/// The person's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Consent {
    /// They decline.
    No,
    /// They closed the question without an answer, so it may be put again.
    Dismissed,
    /// They agree, for this session.
    Yes,
    /// They agree, and do not want to be asked again.
    Always,
}

/// The time that a call and its steps have waited for a person's answer, which does not count against their deadlines.
#[derive(Default)]
pub(super) struct Patience {
    spent: Duration,
    since: Option<Instant>,
}

impl Patience {
    pub(super) fn total(&self) -> Duration {
        self.spent + self.since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub(super) fn set_waiting(&mut self, is_waiting: bool) {
        (self.spent, self.since) = (self.total(), is_waiting.then(Instant::now));
    }
}

/// How the path of every live view starts.
pub(crate) const LIVE_VIEW_PATH: &str = "/tabwire-live-view/";
