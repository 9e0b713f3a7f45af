//! Actions that consult a chat model.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tabwire_engine::{Acting, Error, LONG_TIMEOUT, Locator, ReplySchema, Result};
use tabwire_policy::Tier;

use crate::{
    reply::{Output, Steps},
    spec::{Action, Catalog, Entry, Group, Job, MetaAction, Needs, Replay, Run, SharedArguments, Spec, entry, job},
};

pub(super) const ACTIONS: &[Entry] =
    &[entry::<Act>(), entry::<Observe>(), entry::<Extract>(), entry::<AnalyzeScreenshot>()];

const ACT: &str = "ai_act";
const USUAL_STEPS: usize = 5;

#[derive(Deserialize, JsonSchema)]
struct Instruction {
    /// What is wanted, in plain words.
    #[schemars(length(min = 1, max = 10_000))]
    instruction: String,
}

#[derive(Deserialize, JsonSchema)]
struct Scope {
    /// Show the model only this element and what is inside it.
    #[schemars(length(min = 1))]
    selector: Option<String>,
}

/// Carry out a short instruction with a chat model. It can click, hover, fill, select, check, press and scroll; the
/// first failure stops it, and timeoutMs is 120000 by default.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Act {
    #[serde(flatten)]
    task: Instruction,
    /// The most actions that it may run: 5 by default.
    #[schemars(range(min = 1, max = 20))]
    max_steps: Option<usize>,
}

impl MetaAction for Act {
    const SPEC: Spec = Spec::new(ACT, Group::Ai, Tier::Write, Needs::OpenPage, Replay::Skipped)
        .positionals(&["instruction"])
        .never_a_step();

    fn prepare(self, catalog: Catalog) -> Result<Job> {
        Ok(job(move |run| act(self, catalog, run))?.usual_timeout(LONG_TIMEOUT))
    }
}

async fn act(arguments: Act, catalog: Catalog, run: Run) -> Result<Output> {
    let mut acting =
        run.session.ai_act(&arguments.task.instruction, arguments.max_steps.unwrap_or(USUAL_STEPS), &run.call)?;
    let mark = run.session.mark(&run.call).await?;
    let mut report = Steps::default();
    report.failed = follow(&mut acting, catalog, &run, &mut report.done).await.err();
    report.planned = report.done.len();
    report.consulted = Some(acting.finish());
    if report.done.is_empty() && matches!(report.failed, Some((ACT, _))) {
        return Ok(Output::Steps(report));
    }
    Ok(super::batch::conclude(report, mark, &run).await)
}

/// Runs the steps that the model chooses until it is finished. On failure, returns the action's name with its error.
async fn follow(
    acting: &mut Acting<'_>,
    catalog: Catalog,
    run: &Run,
    done: &mut Vec<(&'static str, Output)>,
) -> Result<(), (&'static str, Error)> {
    while let Some((step, call)) = acting.next(&run.call).await.map_err(|error| (ACT, error))? {
        let (name, step) = prepare(json!(step), catalog).map_err(|error| (ACT, error))?;
        let mut output = step.run(run.step(call)).await.map_err(|error| (name, error))?;
        if let Output::Outcome(outcome) = &mut output {
            acting.record(outcome);
        }
        done.push((name, output));
    }
    Ok(())
}

/// Validates a step that the model chose, in the same way as an action from a caller.
fn prepare(step: Value, catalog: Catalog) -> Result<(&'static str, Job)> {
    let mut arguments = if let Value::Object(arguments) = step { arguments } else { Map::new() };
    let action = catalog.take_action(&mut arguments)?;
    Ok((action.name, action.prepare(arguments, catalog)?))
}

/// List the actions that fit an instruction, ready to run, with a chat model. Nothing is run.
#[derive(Deserialize, JsonSchema)]
struct Observe {
    #[serde(flatten)]
    task: Instruction,
    #[serde(flatten)]
    scope: Scope,
}

impl Action for Observe {
    const SPEC: Spec = Spec::new("ai_observe", Group::Ai, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["instruction"]);

    fn prepare(self) -> Result<Job> {
        let (instruction, scope) = (self.task.instruction, self.scope.selector.map(Locator::from));
        let work = |run: Run| async move { run.session.ai_observe(&instruction, scope.as_ref(), &run.call).await };
        Ok(job(work)?.usual_timeout(LONG_TIMEOUT))
    }
}

/// Read the page into a JSON Schema with a chat model. The result is checked against the schema.
#[derive(Deserialize, JsonSchema)]
struct Extract {
    #[serde(flatten)]
    task: Instruction,
    /// The JSON Schema of the data. Allow null for whatever a page may not say.
    schema: Map<String, Value>,
    #[serde(flatten)]
    scope: Scope,
}

impl Action for Extract {
    const SPEC: Spec = Spec::new("ai_extract", Group::Ai, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["instruction", "schema"]);

    fn prepare(self) -> Result<Job> {
        let (instruction, scope) = (self.task.instruction, self.scope.selector.map(Locator::from));
        let schema = ReplySchema::new(&self.schema.into())?;
        let work =
            |run: Run| async move { run.session.ai_extract(&instruction, &schema, scope.as_ref(), &run.call).await };
        Ok(job(work)?.usual_timeout(LONG_TIMEOUT))
    }
}

/// Ask a chat model about a screenshot of the viewport.
#[derive(Deserialize, JsonSchema)]
struct AnalyzeScreenshot {
    #[serde(flatten)]
    task: Instruction,
}

impl Action for AnalyzeScreenshot {
    const SPEC: Spec = Spec::new("ai_analyze_screenshot", Group::Ai, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["instruction"]);

    fn prepare(self) -> Result<Job> {
        let work = |run: Run| async move { run.session.ai_analyze_screenshot(&self.task.instruction, &run.call).await };
        Ok(job(work)?.usual_timeout(LONG_TIMEOUT))
    }
}
