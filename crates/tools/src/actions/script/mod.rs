//! Loops and conditions over actions, in one call.

mod sandbox;

use std::{collections::HashMap, time::Instant};

use futures::{FutureExt, StreamExt};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tabwire_engine::{Code, Error, LONG_TIMEOUT, Outcome, Result};
use tabwire_policy::Tier;

use self::sandbox::{Ending, Event, Sandbox};
use crate::{
    arguments::invalid,
    recording,
    reply::{Output, Reply, Scripted, bound},
    spec::{Catalog, Delivery, Entry, Group, Job, MetaAction, Needs, Replay, Run, Spec, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<Script>()];

const MAX_STEPS: usize = 1000;
/// A step's result goes to the code and not to a model, so it is cut late.
const STEP_DELIVERY: Delivery = Delivery { save_screenshots: false, is_for_program: true };

/// Run JavaScript in a sandbox that can only `await browse({action, …})`, for loops and conditions over actions. It
/// returns what the code returns, and timeoutMs is 120000 by default.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Script {
    /// The body of an async function. browse gives an action's JSON result, or throws an error with its code.
    #[schemars(length(min = 1))]
    code: String,
    /// Where the value is cut: by default 20000 in text, 1000000 with run and --json.
    #[schemars(range(min = 1, max = 5_000_000))]
    max_chars: Option<usize>,
}

impl MetaAction for Script {
    const SPEC: Spec = Spec::new("script", Group::Flow, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .aliases(&["runcode", "code"])
        .remark("JS body for loops: r=await browse({action,…}); return x")
        .has_steps()
        .never_a_step();

    fn prepare(self, catalog: Catalog) -> Result<Job> {
        Ok(job(move |run| self.run(catalog, run))?.usual_timeout(LONG_TIMEOUT))
    }
}

impl Script {
    async fn run(self, catalog: Catalog, run: Run) -> Result<Scripted> {
        let lines = self.code.lines().count();
        let mark = run.session.mark(&run.call).await?;
        let mut sandbox = Sandbox::start(self.code)?;
        let mut stepper =
            Stepper { catalog, run: &run, steps: 0, failures: HashMap::new(), side_effects: Outcome::default() };
        let ended = stepper.serve(&mut sandbox).await;
        let mut result = Scripted { steps: stepper.steps, log: sandbox.into_log(), ..Scripted::default() };
        let masks = run.session.redactor();
        result.log.iter_mut().for_each(|line| bound::clip(line, run.call.page_bytes() / 4, &masks));
        match ended {
            Ok(Ending::Value(mut value)) => {
                result.total_chars = bound::cut_value(&mut value, run.value_size(self.max_chars), &masks);
                result.value = Some(value);
            }
            Ok(Ending::Step(step)) => (result.failed_step, result.error) = (Some(step), stepper.failures.remove(&step)),
            Ok(Ending::Thrown { message, stack }) => result.error = Some(sandbox::thrown(&message, &stack, lines)),
            Err(error) if error.code == Code::Timeout => {
                result.error = Some(error.hint("end the script's loop sooner, or split the job into several scripts"));
            }
            Err(error) => result.error = Some(error),
        }
        let is_out_of_time = result
            .error
            .as_ref()
            .is_some_and(|error| result.failed_step.is_none() && matches!(error.code, Code::Timeout | Code::Cancelled));
        if result.steps > 0 && !is_out_of_time {
            result.outcome = super::batch::changes_since(mark, &run).await;
        }
        result.outcome.add_side_effects(&stepper.side_effects);
        result.outcome.notes.append(&mut stepper.side_effects.notes);
        Ok(result)
    }
}

/// Runs the steps that the code asks for.
struct Stepper<'a> {
    catalog: Catalog,
    run: &'a Run,
    steps: usize,
    failures: HashMap<usize, Error>,
    /// What the steps did beside the page, which the caller must hear of even if the code ignores it.
    side_effects: Outcome,
}

impl Stepper<'_> {
    async fn serve(&mut self, sandbox: &mut Sandbox) -> Result<Ending> {
        let call = &self.run.call;
        loop {
            call.waiting_for("the script to end");
            let event = call.bound(async { Ok(sandbox.events.next().await) }).await?;
            match event.ok_or_else(|| Error::new(Code::Internal, "the script's engine has failed"))? {
                Event::Ended(ending) => return Ok(ending),
                Event::Step(..) if self.steps == MAX_STEPS => {
                    return Err(
                        Error::new(Code::LimitExceeded, "a script may take 1000 steps").hint("go on in another call")
                    );
                }
                Event::Step(action, answer) => {
                    // Code that catches every failure must not go on past the deadline.
                    call.bound(std::future::pending::<Result<()>>()).now_or_never().transpose()?;
                    self.steps += 1;
                    let result = self.step(crate::arguments::parse(&action).unwrap_or_default()).await;
                    let _ = answer.send(json!({"step": self.steps, "result": result}).to_string());
                }
            }
        }
    }

    async fn step(&mut self, action: Value) -> Value {
        let (run, began, clock) = (self.run, jiff::Timestamp::now(), Instant::now());
        let mut result = self.perform(action.clone()).await;
        if let Some(outcome) = result.as_mut().ok().and_then(Output::outcome_mut) {
            self.side_effects.add_side_effects(outcome);
        }
        let spec = action["action"].as_str().and_then(|name| self.catalog.named(name)).map(|action| action.spec());
        if let Err(error) = &result {
            let mut error = error.clone();
            let name = spec.map(|spec| format!(" ({})", spec.name)).unwrap_or_default();
            error.message = format!("step {}{name} failed: {}", self.steps, error.message);
            self.failures.insert(self.steps, error);
        }
        // Even what `evaluate` gives is masked in full, since code could scramble a password past the last mask.
        let mut reply = Reply::new(result).redacted(run.session.redactor());
        run.call.log().take_notes().into_iter().for_each(|note| {
            reply.note(note.clone());
            self.keep_note(note);
        });
        if let Some(report) = &run.report {
            let entry =
                recording::Entry { action, reply: &reply, tab: run.call.log().tab(), began, took: clock.elapsed() };
            if let Err(error) = Box::pin(report.write(entry, &run.session, run.call.step())).await {
                self.keep_note(format!("a step is missing from the report: {error}"));
            }
        }
        reply.to_json()
    }

    fn keep_note(&mut self, note: String) {
        if !self.side_effects.notes.contains(&note) {
            self.side_effects.notes.push(note);
        }
    }

    async fn perform(&self, action: Value) -> Result<Output> {
        let Value::Object(arguments) = action else {
            return Err(invalid("browse takes an object").hint("such as browse({action: 'click', selector: '@e4'})"));
        };
        let caps = crate::spec::Caps { saves_screenshots: false, ..self.run.caps };
        let step = self.catalog.prepare_step(arguments)?.1.within(caps)?;
        step.run(Run { delivery: STEP_DELIVERY, ..self.run.step(self.run.call.step()) }).await
    }
}
