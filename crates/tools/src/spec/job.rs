//! A job is the runnable form of an action whose arguments have been validated.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use serde_json::{Map, Value};
use tabwire_engine::{Call, Result, Session, TabId, Trail};

use super::{ActionInfo, Caps, caps::Requirement};
use crate::{
    arguments::Shared,
    recording::{Recordable, Recorder, ReportWriter},
    reply::{Output, bound, bound::Size},
};

/// How the front end wants large results, such as screenshots and script values, to be delivered.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Delivery {
    pub(crate) save_screenshots: bool,
    /// A program reads the results, so values are cut much later than for a model.
    pub(crate) is_for_program: bool,
}

/// The session, call and options that a job runs with.
pub(crate) struct Run {
    pub(crate) session: Arc<Session>,
    pub(crate) call: Call,
    pub(crate) delivery: Delivery,
    pub(crate) recorder: Option<Arc<Recorder>>,
    pub(crate) report: Option<Arc<ReportWriter>>,
    pub(crate) caps: Caps,
}

impl Run {
    /// Where a value is cut: at the `maxChars` that the call gives, or else at what suits its reader.
    pub(crate) fn value_size(&self, max_chars: Option<usize>) -> Size {
        let for_program = self.delivery.is_for_program.then_some(bound::PROGRAM_CHARS);
        max_chars.or(for_program).map_or(Size::Bytes(self.call.page_bytes()), Size::Chars)
    }

    /// A copy of this context with another `call`, for running one step of a job.
    pub(crate) fn step(&self, call: Call) -> Self {
        Self {
            session: self.session.clone(),
            call,
            delivery: self.delivery,
            recorder: self.recorder.clone(),
            report: self.report.clone(),
            caps: self.caps,
        }
    }
}

/// A checked action that has not started.
pub(crate) struct Job {
    work: Box<dyn FnOnce(Run) -> BoxFuture<'static, Result<Output>> + Send>,
    tab: Option<TabId>,
    timeout: Option<Duration>,
    /// The timeout that applies unless the caller names one, or the settings name a longer one.
    usual_timeout: Option<Duration>,
    changes: Option<bool>,
    /// The action and its checked arguments.
    source: Option<(&'static ActionInfo, Map<String, Value>)>,
    requirements: Vec<Requirement>,
}

/// Wraps an action's work.
pub(crate) fn job<Work, T>(work: impl FnOnce(Run) -> Work + Send + 'static) -> Result<Job>
where
    Work: Future<Output = Result<T>> + Send + 'static,
    T: Into<Output>,
{
    let work = Box::new(|run| work(run).map(|result| result.map(Into::into)).boxed());
    Ok(Job {
        work,
        tab: None,
        timeout: None,
        usual_timeout: None,
        changes: None,
        source: None,
        requirements: Vec::new(),
    })
}

impl Job {
    /// Work that runs other jobs, and so needs the highest of their tiers.
    pub(crate) fn of_steps<Work>(
        steps: Vec<(&'static str, Self)>,
        work: fn(Vec<(&'static str, Self)>, Run) -> Work,
    ) -> Result<Self>
    where
        Work: Future<Output = Result<Output>> + Send + 'static,
    {
        let numbered = (1..).zip(&steps);
        let requirements =
            numbered.flat_map(|(number, (_, step))| step.requirements.iter().map(move |it| it.in_step(number)));
        let requirements = requirements.collect();
        Ok(Self { requirements, ..job(move |run| work(steps, run))? })
    }

    /// The timeout that applies unless the caller names one.
    pub(crate) fn usual_timeout(self, timeout: Duration) -> Self {
        Self { usual_timeout: Some(timeout), ..self }
    }

    pub(super) fn with(self, shared: Shared) -> Result<Self> {
        Ok(Self {
            work: self.work,
            tab: shared.tab_id.map(|id| id.parse()).transpose()?,
            timeout: shared.timeout_ms.map(Duration::from_millis),
            usual_timeout: self.usual_timeout,
            changes: shared.changes,
            source: self.source,
            requirements: self.requirements,
        })
    }

    pub(super) fn made_from(mut self, action: &'static ActionInfo, arguments: Map<String, Value>) -> Self {
        self.requirements.splice(..0, Requirement::of_call(action.spec(), &arguments));
        Self { source: Some((action, arguments)), ..self }
    }

    /// Refuses a job that needs a higher tier than `caps` allow.
    pub(crate) fn within(self, caps: Caps) -> Result<Self> {
        caps.permit(&self.requirements)?;
        Ok(self)
    }

    /// Runs the job, records it if a script is being recorded, and truncates its result.
    pub(crate) async fn run(self, mut run: Run) -> Result<Output> {
        if let Some(tab) = self.tab {
            run.call = run.call.tab(tab);
        }
        if let Some(timeout) = self.timeout.or(self.usual_timeout.map(|usual| usual.max(run.call.unnamed_timeout()))) {
            run.call = run.call.timeout(timeout);
        }
        if let Some(changes) = self.changes {
            run.call = run.call.changes(changes);
        }
        let summary = self.source.as_ref().map(|(action, arguments)| summary(action, arguments));
        let recording = run
            .recorder
            .clone()
            .zip(self.source)
            .filter(|(_, (action, arguments))| action.spec().is_recorded(arguments));
        let trail = Trail::default();
        if recording.is_some() {
            run.call = run.call.trail(trail.clone());
        }
        let tab = run.call.named_tab();
        let (session, log) = (Arc::clone(&run.session), run.call.log().clone());
        let mut result = (self.work)(run).await;
        if let Some(summary) = summary {
            session.note_action(&match &mut result {
                Ok(output) => output
                    .outcome_mut()
                    .and_then(|it| it.element.as_ref())
                    .map_or(summary.clone(), |it| format!("{summary}: {it}")),
                Err(error) => format!("{summary}: {}", error.code),
            });
        }
        if let Some((recorder, (action, arguments))) = recording {
            let note = match &result {
                Ok(_) => {
                    recorder.write(recordable(action, arguments, tab), &trail.elements(), &session.redactor()).err()
                }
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
                (None, Some(note)) => log.note(format!("{}: {note}", action.name)),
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

/// The action and what it is aimed at, for a person who watches. What is typed is left out.
fn summary(action: &ActionInfo, arguments: &Map<String, Value>) -> String {
    let aim = ["selector", "target", "url"].into_iter().find_map(|name| arguments.get(name)?.as_str());
    format!("{} {}", action.name, aim.unwrap_or_default()).trim_end().to_owned()
}

fn recordable(action: &ActionInfo, mut arguments: Map<String, Value>, tab: Option<TabId>) -> Recordable {
    let spec = action.spec();
    arguments.retain(|name, _| name != "changes" && !spec.unrecorded_arguments.contains(&name.as_str()));
    // `tab_close` has its own `tabId` argument, which must not be filled in with the tab of its batch.
    let tab = tab.filter(|_| spec.shared.names().contains(&"tabId"));
    Recordable { name: spec.name, arguments, tab, takes_fallback: action.takes("fallback") }
}
