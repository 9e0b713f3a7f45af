//! Several actions in one call.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tabwire_engine::{LONG_TIMEOUT, Mark, Outcome, Result};
use tabwire_policy::Tier;

use crate::{
    reply::{Output, Steps},
    spec::{Catalog, Entry, Group, Job, MetaAction, Needs, Replay, Run, Spec, entry},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<Batch>()];

/// Run actions in order, and report their changes once. All are checked before any runs, the first failure stops the
/// rest, and timeoutMs is 120000 by default.
#[derive(Deserialize, JsonSchema)]
struct Batch {
    /// The actions, each an object with action and its arguments.
    #[schemars(length(min = 1, max = 100))]
    actions: Vec<Map<String, Value>>,
}

impl MetaAction for Batch {
    const SPEC: Spec = Spec::new("batch", Group::Flow, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .positionals(&["actions"])
        .has_steps()
        .never_a_step();

    fn prepare(self, catalog: Catalog) -> Result<Job> {
        let mut steps = Vec::new();
        for (number, action) in (1..).zip(self.actions) {
            steps.push(catalog.prepare_step(action).map_err(|mut error| {
                error.message = format!("step {number}: {}; no step ran", error.message);
                error
            })?);
        }
        Ok(Job::of_steps(steps, run_steps)?.usual_timeout(LONG_TIMEOUT))
    }
}

async fn run_steps(steps: Vec<(&'static str, Job)>, run: Run) -> Result<Output> {
    let mark = run.session.mark(&run.call).await?;
    let mut report = Steps { planned: steps.len(), ..Steps::default() };
    for (name, step) in steps {
        match step.run(run.step(run.call.step())).await {
            Ok(output) => report.done.push((name, output)),
            Err(error) => {
                report.failed = Some((name, error));
                break;
            }
        }
    }
    Ok(conclude(report, mark, &run).await)
}

/// Adds the page's changes since `mark` to the report.
pub(super) async fn conclude(report: Steps, mark: Mark, run: &Run) -> Output {
    Output::Steps(Steps { outcome: changes_since(mark, run).await, ..report })
}

/// The steps have already run, so a failure to capture the page becomes a note rather than an error.
pub(super) async fn changes_since(mark: Mark, run: &Run) -> Outcome {
    run.session.changes_since(mark, &run.call).await.unwrap_or_else(|error| {
        let mut outcome = Outcome::default();
        outcome.notes.push(format!("changes are unknown ({}); {}", error.code, error.hint));
        outcome
    })
}
