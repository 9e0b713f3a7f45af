//! Follows an instruction one step at a time. The caller runs each step, so its own checks apply to every one.

use serde::Deserialize;
use serde_json::json;
use tabwire_policy::untrusted;
use tabwire_providers::ChatRequest;
use tabwire_targeting::hosted::fit_tokens;

use super::{
    consultation::{Consultation, Consulted},
    step::{self, Proposal, Step},
};
use crate::{
    session::lifecycle::Session,
    types::{Call, Code, Error, Outcome, Result, TabId},
};

const SYSTEM: &str = r#"You carry out the user's instruction on a web page, one action at a time, and do nothing else.
Reply with JSON: {"thought", "status", "action", "ref", "value"}. `thought` is one short sentence. `status` is:
"step": do this action, and more will follow.
"last_step": do this action, which completes the instruction.
"done": the instruction has been carried out. No action is run.
"impossible": it cannot be done here, or it is unclear which element is meant. No action is run."#;

/// What the model is told of each earlier step.
const HISTORY_TOKENS: usize = 200;

/// An instruction that is being followed. Call [`next`](Self::next), run the step, [`record`](Self::record) what came
/// of it, and go on until there is no step.
pub struct Acting<'a> {
    session: &'a Session,
    model: Consultation<'a>,
    instruction: &'a str,
    max_steps: usize,
    /// The tab of the first capture. All steps stay in this tab, even if another is selected later.
    tab: Option<TabId>,
    taken: Vec<Taken>,
    is_complete: bool,
}

struct Taken {
    step: Step,
    element: String,
    outcome: Outcome,
}

#[derive(Deserialize)]
struct TabLock {
    status: Status,
    #[serde(flatten)]
    proposal: Proposal,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Step,
    LastStep,
    Done,
    Impossible,
}

impl Session {
    /// Begins to follow an instruction in `max_steps` actions at most. Nothing is touched yet.
    pub fn ai_act<'a>(&'a self, instruction: &'a str, max_steps: usize, call: &Call) -> Result<Acting<'a>> {
        let model = Consultation::begin(self, call)?;
        Ok(Acting { session: self, model, instruction, max_steps, tab: None, taken: Vec::new(), is_complete: false })
    }
}

impl Acting<'_> {
    /// The next step and the call to run it with, or `None` once the instruction has been carried out.
    pub async fn next(&mut self, call: &Call) -> Result<Option<(Step, Call)>> {
        if self.is_complete {
            return Ok(None);
        }
        let capture = self.tab.into_iter().fold(call.step(), Call::tab);
        let model_view = self.session.model_view(None, false, &capture).await?;
        self.tab = Some(model_view.tab);
        let (reply, shown) = self.model.ask_about(&model_view, self.request(), call).await?;
        let TabLock { status, proposal } = reply.json().map_err(|error| self.model.failed(error))?;
        let failed = |why: &str| Error::new(Code::ActFailed, why);
        match status {
            Status::Done if !self.taken.is_empty() => return Ok(None),
            Status::Done => return Err(failed("the model found nothing to do")),
            Status::Impossible => return Err(failed("the model found no way to do it on this page")),
            _ if self.taken.len() >= self.max_steps => {
                return Err(failed("the instruction needs more steps than maxSteps allows")
                    .hint("give what remains as another instruction; the steps so far have run"));
            }
            Status::Step | Status::LastStep => {}
        }
        let (step, element) = proposal.check(shown).map_err(failed)?;
        // A step without a visible effect may still have had one, such as placing an order, so it must not be repeated.
        if self.taken.last().is_some_and(|last| last.step == step && last.outcome.no_effect) {
            return Err(failed("the model wanted to repeat a step that had no visible effect"));
        }
        self.is_complete = status == Status::LastStep;
        self.taken.push(Taken { step: step.clone(), element, outcome: Outcome::default() });
        Ok(Some((step, call.step().tab(model_view.tab))))
    }

    /// Takes note of the last step's outcome, and names the step's element in it.
    pub fn record(&mut self, outcome: &mut Outcome) {
        let Some(last) = self.taken.last_mut() else { return };
        last.outcome = outcome.clone();
        outcome.element = Some(last.element.clone()).filter(|line| !line.is_empty());
        // If form validation failed, the instruction is not complete, even if the model called this its last step.
        self.is_complete &= outcome.invalid.is_empty();
    }

    /// The model, and what it has cost.
    pub fn finish(self) -> Consulted {
        self.model.consulted
    }

    fn request(&self) -> ChatRequest {
        let tell = |Taken { step, element, outcome }: &Taken| {
            let told = format!("{} on {element} gave {}", json!(step), json!(outcome));
            format!("{}\n", fit_tokens(&self.session.redactor().redact(&told), HISTORY_TOKENS))
        };
        let history = match self.taken.iter().map(tell).collect::<String>().as_str() {
            "" => "No step has run yet.".to_owned(),
            steps => format!("These steps have run, and the page above is their result:\n{}", untrusted(steps)),
        };
        let prompt = format!("{history}\n\nInstruction: {}", self.instruction);
        let mut request = ChatRequest::new(format!("{SYSTEM}\n{}", step::GUIDE), prompt);
        let status = json!({"type": "string", "enum": ["step", "last_step", "done", "impossible"]});
        request.schema = Some(step::schema(json!({"thought": {"type": "string"}, "status": status})));
        request
    }
}
