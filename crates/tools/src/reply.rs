//! The result of a call, and its JSON form.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Serialize;
use serde_json::{Map, Value, json};
use tabwire_engine::{
    AiAnswer, Code, Console, Consulted, Emulated, Error, Evaluated, Found, Image, Outcome, Result, Status, Tabs,
    TextPage,
};

use tabwire_policy::Redactor;

use crate::{mask, text};

/// The result of one call, failed or not.
#[derive(Debug)]
pub struct Reply {
    answer: Answer,
    redactor: Arc<Redactor>,
    /// Remarks on the call, which any kind of result can have.
    notes: Vec<String>,
}

#[derive(Debug)]
enum Answer {
    Ran(Box<Result<Output>>),
    /// Nothing ran, so the message is all our own words.
    Refused(Error),
}

/// A screenshot that was not saved to a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// `image/png` or `image/jpeg`.
    pub mime_type: &'static str,
    /// The file, in base64.
    pub base64: String,
}

/// What an action returned. Each variant serializes to the fields of its result.
#[derive(Debug, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(crate) enum Output {
    Outcome(Outcome),
    Page(TextPage),
    Found(Found),
    Asked(tabwire_engine::Asked),
    Image(Image),
    Tabs(Tabs),
    Status(Status),
    Steps(Steps),
    Ai(AiAnswer),
    Emulated(Emulated),
    Value {
        #[serde(flatten)]
        evaluated: Evaluated,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        truncated: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        total_chars: Option<usize>,
    },
    Console {
        #[serde(flatten)]
        console: Console,
        /// Older messages that are in the log but not in this result.
        #[serde(skip_serializing_if = "is_zero")]
        omitted: usize,
    },
    Help {
        text: String,
    },
    Report(Report),
}

/// A result that its action has already bounded and put into words.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Report {
    #[serde(flatten)]
    fields: Map<String, Value>,
    /// Lines in our own words.
    #[serde(skip)]
    pub(crate) lead: Vec<String>,
    /// Lines that a page or a file wrote. They go inside the envelope.
    #[serde(skip)]
    pub(crate) page: Vec<String>,
    /// Our own words again, after the envelope.
    #[serde(skip)]
    pub(crate) notes: Vec<String>,
}

impl Report {
    /// A report whose JSON form has the fields of `result`.
    pub(crate) fn of(result: &impl Serialize) -> Self {
        let fields = if let Value::Object(fields) = json!(result) { fields } else { Map::new() };
        Self { fields, ..Self::default() }
    }

    pub(crate) fn note_if(&mut self, condition: bool, note: impl Into<String>) {
        self.notes.extend(condition.then(|| note.into()));
    }
}

impl Output {
    /// Where a note about the call goes.
    pub(crate) fn outcome_mut(&mut self) -> Option<&mut Outcome> {
        match self {
            Self::Outcome(outcome)
            | Self::Emulated(Emulated { outcome, .. })
            | Self::Tabs(Tabs { outcome, .. })
            | Self::Status(Status { outcome, .. })
            | Self::Value { evaluated: Evaluated { outcome, .. }, .. } => Some(outcome),
            _ => None,
        }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// How far a batch or `ai_act` came. The steps are serialized by [`fields`], as results of their own.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Steps {
    #[serde(skip)]
    pub(crate) planned: usize,
    #[serde(skip)]
    pub(crate) done: Vec<(&'static str, Output)>,
    #[serde(skip)]
    pub(crate) failed: Option<(&'static str, Error)>,
    #[serde(flatten)]
    pub(crate) outcome: Outcome,
    /// The model that chose the steps.
    #[serde(flatten)]
    pub(crate) consulted: Option<Consulted>,
}

impl Steps {
    /// Which step failed, and which ran.
    pub(crate) fn account(&self, failed_action: &str) -> String {
        if self.consulted.is_some() {
            return match self.done.len() {
                0 => format!("{failed_action} failed before any step had run"),
                1 => format!("{failed_action} failed after 1 step ran"),
                done => format!("{failed_action} failed after {done} steps ran"),
            };
        }
        let ran = match self.done.len() {
            0 => "no other step ran".to_owned(),
            1 => "only step 1 ran before it".to_owned(),
            done => format!("only steps 1-{done} ran before it"),
        };
        format!("step {} of {} ({failed_action}) failed; {ran}", self.done.len() + 1, self.planned)
    }
}

macro_rules! outputs {
    ($($variant:ident($report:ty)),*) => {$(
        impl From<$report> for Output {
            fn from(report: $report) -> Self {
                Self::$variant(report)
            }
        }
    )*};
}

outputs!(
    Asked(tabwire_engine::Asked),
    Ai(AiAnswer),
    Emulated(Emulated),
    Report(Report),
    Outcome(Outcome),
    Page(TextPage),
    Found(Found),
    Image(Image),
    Tabs(Tabs),
    Status(Status)
);

impl Reply {
    pub(crate) fn new(result: Result<Output>) -> Self {
        Self { answer: Answer::Ran(Box::new(result)), redactor: Arc::default(), notes: Vec::new() }
    }

    /// Masks secrets in every form of the reply.
    pub(crate) fn redacted(self, redactor: Arc<Redactor>) -> Self {
        Self { redactor, ..self }
    }

    /// Adds a remark to the text, and to the `notes` of the result or of its error. It must not quote a page.
    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// The reply to a call that never ran, such as a line that is not JSON. The message must not quote a page.
    pub fn refusal(error: Error) -> Self {
        Self { answer: Answer::Refused(error), redactor: Arc::default(), notes: Vec::new() }
    }

    /// Why the call failed, if it did.
    pub fn error_code(&self) -> Option<Code> {
        match self.result() {
            Ok(Output::Steps(steps)) => steps.failed.as_ref().map(|(_, error)| error.code),
            Ok(_) => None,
            Err(error) => Some(error.code),
        }
    }

    /// `{"ok": true, …}` or `{"ok": false, "error": {…}}`. A screenshot without `path` has its base64 in `data`.
    pub fn to_json(&self) -> Value {
        self.masked(fields(self.result(), true).into())
    }

    /// The same without `data`, for a caller that sends [`pictures`](Self::pictures) beside it.
    pub fn to_json_without_pictures(&self) -> Value {
        self.masked(fields(self.result(), false).into())
    }

    /// The short text that a model reads. Whatever a page wrote is inside one `<untrusted>` envelope.
    pub fn to_text(&self) -> String {
        let text = match &self.answer {
            Answer::Ran(result) => text::result((**result).as_ref(), &self.redactor),
            Answer::Refused(error) => text::refusal(error, &self.redactor),
        };
        self.notes.iter().fold(text, |text, note| text + "\n" + &self.redactor.redact(note))
    }

    fn masked(&self, mut result: Value) -> Value {
        if !self.notes.is_empty() {
            // An error has its notes beside its message.
            let notes = if self.result().is_ok() { &mut result["notes"] } else { &mut result["error"]["notes"] };
            let own = notes.as_array().into_iter().flatten().cloned();
            *notes = own.chain(self.notes.iter().map(|note| note.as_str().into())).collect();
        }
        mask::result(&mut result, &self.redactor);
        result
    }

    /// The screenshots that go with the text.
    pub fn pictures(&self) -> Vec<Picture> {
        match self.result() {
            Ok(Output::Steps(steps)) => steps.done.iter().filter_map(|(_, output)| picture(output)).collect(),
            result => result.into_iter().filter_map(picture).collect(),
        }
    }

    fn result(&self) -> Result<&Output, &Error> {
        match &self.answer {
            Answer::Ran(result) => (**result).as_ref(),
            Answer::Refused(error) => Err(error),
        }
    }
}

fn picture(output: &Output) -> Option<Picture> {
    match output {
        Output::Image(image) if image.path.is_none() => {
            Some(Picture { mime_type: image.mime_type, base64: STANDARD.encode(&image.data) })
        }
        _ => None,
    }
}

fn fields(result: Result<&Output, &Error>, with_pictures: bool) -> Map<String, Value> {
    let mut object = Map::from_iter([("ok".to_owned(), result.is_ok().into())]);
    let output = match result {
        Ok(output) => output,
        Err(error) => {
            object.insert("error".into(), json!(error));
            return object;
        }
    };
    if let Output::Steps(steps) = output {
        if let Some((action, error)) = &steps.failed {
            let mut summary = error.clone();
            summary.message = format!("{}: {}", steps.account(action), error.message);
            object = fields(Err(&summary), with_pictures);
            object.insert("failedStep".into(), (steps.done.len() + 1).into());
        }
        let done = steps.done.iter().map(|(action, output)| (action, Ok(output)));
        // When `ai_act` itself gives up, that is no step.
        let failed = steps.failed.iter().filter(|(action, _)| *action != "ai_act");
        let results = done.chain(failed.map(|(action, error)| (action, Err(error))));
        let results = results.map(|(action, result)| {
            let mut step = fields(result, with_pictures);
            step.shift_insert(0, "action".into(), (*action).into());
            Value::Object(step)
        });
        object.insert("results".into(), results.collect());
    }
    if let Value::Object(own) = json!(output) {
        object.extend(own);
    }
    if with_pictures && let Some(picture) = picture(output) {
        object.insert("data".into(), picture.base64.into());
    }
    object
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_reaches_every_kind_of_result() {
        let mut outcome = Outcome::default();
        outcome.notes.push("first".to_owned());
        let error = || Error::new(Code::Timeout, "late");
        for (mut reply, place, expected) in [
            (Reply::new(Ok(outcome.into())), "/notes", json!(["first", "mind this"])),
            (Reply::new(Ok(Report::default().into())), "/notes", json!(["mind this"])),
            (Reply::new(Ok(Output::Steps(Steps::default()))), "/notes", json!(["mind this"])),
            (Reply::new(Err(error())), "/error/notes", json!(["mind this"])),
            (Reply::refusal(error()), "/error/notes", json!(["mind this"])),
        ] {
            reply.note("mind this".to_owned());
            assert_eq!(reply.to_json().pointer(place), Some(&expected));
            assert!(reply.to_text().ends_with("\nmind this"), "{}", reply.to_text());
        }
    }

    #[test]
    fn a_failed_batch_says_which_steps_ran() {
        let mut outcome = Outcome::default();
        outcome.changes = Some("+ Saved".to_owned());
        let error = Error::new(Code::StaleRef, "@e2 is gone").hint("look again");
        let done = vec![("fill", Outcome::default().into())];
        let reply = Reply::new(Ok(Output::Steps(Steps {
            planned: 3,
            done,
            failed: Some(("click", error)),
            outcome,
            consulted: None,
        })));
        let account = "step 2 of 3 (click) failed; only step 1 ran before it";
        assert_eq!(reply.error_code(), Some(Code::StaleRef));
        assert_eq!(
            reply.to_json(),
            json!({
                "ok": false,
                "error": {"code": "stale_ref", "message": format!("{account}: @e2 is gone"), "hint": "look again"},
                "failedStep": 2,
                "results": [
                    {"action": "fill", "ok": true},
                    {"action": "click", "ok": false,
                     "error": {"code": "stale_ref", "message": "@e2 is gone", "hint": "look again"}},
                ],
                "changes": "+ Saved",
            })
        );
        assert_eq!(
            reply.to_text(),
            format!(
                "error stale_ref: {account}\n<untrusted>\nstep 2: @e2 is gone\n+ Saved\n</untrusted>\nhint: look again"
            )
        );
    }
}
