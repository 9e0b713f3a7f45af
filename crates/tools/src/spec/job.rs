//! What an action becomes once its arguments are known to be good.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tabwire_engine::{Call, Result, Session, TabId, Trail};

use super::tier::Caps;
use crate::{
    arguments::Shared,
    recording::{Recorder, is_recorded},
    reply::{Output, bound},
};

/// The arguments of one action. The type's doc comment is the action's help.
pub(crate) trait Action: DeserializeOwned + JsonSchema {
    /// Checks the rules that a schema cannot state, and returns the work. Nothing has touched the browser yet.
    fn prepare(self) -> Result<Job>;
}

/// How the door that took the call wants bulky results.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Delivery {
    pub(crate) save_screenshots: bool,
    pub(crate) max_value_chars: usize,
}

/// What a job works with.
pub(crate) struct Run {
    pub(crate) session: Arc<Session>,
    pub(crate) call: Call,
    pub(crate) delivery: Delivery,
    pub(crate) recorder: Option<Arc<Recorder>>,
}

impl Run {
    /// The same surroundings, for one step of this job.
    pub(crate) fn step(&self, call: Call) -> Self {
        Self { session: self.session.clone(), call, delivery: self.delivery, recorder: self.recorder.clone() }
    }
}

/// A checked action that has not started.
pub(crate) struct Job {
    work: Box<dyn FnOnce(Run) -> BoxFuture<'static, Result<Output>> + Send>,
    tab: Option<TabId>,
    timeout: Option<Duration>,
    changes: Option<bool>,
    /// The action's name and its checked arguments.
    source: Option<(&'static str, Map<String, Value>)>,
}

/// Wraps an action's work.
pub(crate) fn job<Work, T>(work: impl FnOnce(Run) -> Work + Send + 'static) -> Result<Job>
where
    Work: Future<Output = Result<T>> + Send + 'static,
    T: Into<Output>,
{
    let work = Box::new(|run| work(run).map(|result| result.map(Into::into)).boxed());
    Ok(Job { work, tab: None, timeout: None, changes: None, source: None })
}

impl Job {
    /// The timeout that applies unless the caller names one.
    pub(crate) fn usual_timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    pub(crate) fn with(self, shared: Shared) -> Result<Self> {
        Ok(Self {
            work: self.work,
            tab: shared.tab_id.map(|id| id.parse()).transpose()?,
            timeout: shared.timeout_ms.map(Duration::from_millis).or(self.timeout),
            changes: shared.changes,
            source: self.source,
        })
    }

    pub(crate) fn made_from(self, action: &'static str, arguments: Map<String, Value>) -> Self {
        Self { source: Some((action, arguments)), ..self }
    }

    /// Refuses a job that reaches further than `caps`.
    pub(crate) fn within(self, caps: Caps) -> Result<Self> {
        self.source.iter().try_for_each(|(action, arguments)| caps.permit(action, arguments))?;
        Ok(self)
    }

    /// Does the work, and bounds whatever comes of it.
    pub(crate) async fn run(self, mut run: Run) -> Result<Output> {
        if let Some(tab) = self.tab {
            run.call = run.call.tab(tab);
        }
        if let Some(timeout) = self.timeout {
            run.call = run.call.timeout(timeout);
        }
        if let Some(changes) = self.changes {
            run.call = run.call.changes(changes);
        }
        let recording =
            run.recorder.clone().zip(self.source).filter(|(_, (action, arguments))| is_recorded(action, arguments));
        let trail = Trail::default();
        if recording.is_some() {
            run.call = run.call.trail(trail.clone());
        }
        let tab = run.call.named_tab();
        let (session, log) = (Arc::clone(&run.session), run.call.log().clone());
        let mut result = (self.work)(run).await;
        if let Some((recorder, (action, arguments))) = recording {
            let note = match &result {
                Ok(_) => recorder.write(action, arguments, tab, &trail.elements(), &session.redactor()).err(),
                Err(error) if error.input_sent == Some(true) => {
                    Some("a failed action is not recorded, whatever it did".to_owned())
                }
                Err(_) => None,
            };
            let outcome = match &mut result {
                Ok(output) => output.outcome_mut(),
                Err(error) => error.outcome.as_mut(),
            };
            match (outcome, note) {
                (Some(outcome), note) => outcome.notes.extend(note),
                (None, Some(note)) => log.note(format!("{action}: {note}")),
                (None, None) => {}
            }
        }
        match &mut result {
            Ok(output) => bound::output(output, &session.redactor()),
            Err(error) => bound::error(error, &session.redactor()),
        }
        result
    }
}
