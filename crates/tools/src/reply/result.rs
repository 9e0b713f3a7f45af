//! The result of a call, and its JSON form.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Map, Value, json};
use tabwire_engine::{Code, Error, Result};
use tabwire_policy::Redactor;

use super::{
    mask,
    output::{Output, Scripted},
    text,
};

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
    /// The call never ran, so the message contains no text from a page.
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
            Ok(Output::Script(script)) => script.error.as_ref().map(|error| error.code),
            Ok(_) => None,
            Err(error) => Some(error.code),
        }
    }

    /// `{"ok": true, …}` or `{"ok": false, "error": {…}}`. A screenshot without `path` has its base64 in `data`.
    pub fn to_json(&self) -> Value {
        self.masked(fields(self.result(), true).into())
    }

    /// Like `to_json`, but without a screenshot's `data`, for a caller that sends [`pictures`](Self::pictures)
    /// separately.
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
        Output::Image { image, is_shown: true } => {
            Some(Picture { mime_type: image.mime_type, base64: STANDARD.encode(&image.data) })
        }
        _ => None,
    }
}

pub(super) fn fields(result: Result<&Output, &Error>, with_pictures: bool) -> Map<String, Value> {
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
        // A failure of `ai_act` itself is not listed among the results of its steps.
        let failed = steps.failed.iter().filter(|(action, _)| *action != "ai_act");
        let results = done.chain(failed.map(|(action, error)| (action, Err(error))));
        let results = results.map(|(action, result)| {
            let mut step = fields(result, with_pictures);
            step.shift_insert(0, "action".into(), (*action).into());
            Value::Object(step)
        });
        object.insert("results".into(), results.collect());
    }
    if let Output::Script(Scripted { error: Some(error), .. }) = output {
        object = fields(Err(error), with_pictures);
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
    use tabwire_engine::Outcome;

    use super::*;
    use crate::reply::{Report, Steps};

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
