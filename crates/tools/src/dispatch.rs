//! The one path from a JSON action to its reply.

use std::{panic::AssertUnwindSafe, path::Path, sync::Arc, time::Instant};

use futures::FutureExt;
use serde_json::Value;
use tabwire_engine::{Call, Code, Config, Error, Result, Session, TabId};
use tabwire_policy::Tier;

use crate::{
    arguments::invalid,
    catalog::catalog,
    context::Context,
    recording::{Entry, Recorder, ReportWriter, SCRIPT_VERSION},
    reply::Reply,
    spec::{Caps, Job, Run},
};

/// A browser session that takes actions as JSON. Clones share the session, and calls may overlap.
#[derive(Clone)]
pub struct Tools {
    session: Arc<Session>,
    recorder: Option<Arc<Recorder>>,
    report: Option<Arc<ReportWriter>>,
}

impl Tools {
    /// Creates a session without starting a browser. The first action that needs a page launches one.
    pub fn new(config: Config) -> Self {
        Self { session: Arc::new(Session::new(config)), recorder: None, report: None }
    }

    /// Writes each action that succeeds to `file`, as a script that another session can replay.
    pub fn record(self, file: &Path) -> Result<Self> {
        let recorder = Recorder::create(file, &self.session.config().secrets)?;
        Ok(Self { recorder: Some(Arc::new(recorder)), ..self })
    }

    /// Adds each call to `file`, an HTML page, with its result, its time and a thumbnail. That slows every call.
    pub fn report(self, file: &Path) -> Result<Self> {
        Ok(Self { report: Some(Arc::new(ReportWriter::open(file)?)), ..self })
    }

    /// Runs one action, such as `{"action": "click", "selector": "@e4"}`. A failure is a reply too.
    pub async fn call(&self, action: Value, context: &Context) -> Reply {
        let Some(report) = &self.report else { return self.answer(action, context).await.0 };
        let (began, clock) = (jiff::Timestamp::now(), Instant::now());
        let (mut reply, tab) = self.answer(action.clone(), context).await;
        let entry = Entry { action, reply: &reply, tab, began, took: clock.elapsed() };
        if let Err(error) = Box::pin(report.write(entry, &self.session, Call::new(context.folders.clone()))).await {
            reply.note(format!("this action is missing from the report: {error}"));
        }
        reply
    }

    /// The reply, and the tab that the action used last.
    async fn answer(&self, action: Value, context: &Context) -> (Reply, Option<TabId>) {
        let named = action["action"].as_str().and_then(|name| catalog().named(name));
        let is_script = named.is_some_and(|action| action.spec().returns_script_values);
        let caps = Caps {
            session: self.session.config().guards.allow,
            caller: context.allow,
            saves_screenshots: context.delivery.save_screenshots,
        };
        let job = match prepare(action).and_then(|job| job.within(caps)) {
            Ok(job) => job,
            Err(error) => return (Reply::refusal(error).redacted(self.session.redactor()), None),
        };
        // Make the folders read-only at the `read` tier, because merely opening a page can start a download.
        let folders = context.folders.clone();
        let folders = if caps.session == Tier::Read { folders.read_only() } else { folders };
        let call = context.call(folders, self.session.config());
        let log = call.log().clone();
        let work = job.run(Run {
            session: self.session.clone(),
            call,
            delivery: context.delivery,
            recorder: self.recorder.clone(),
            report: self.report.clone(),
            caps,
        });
        // Catch panics, so that a bug fails one call instead of leaving its caller waiting for ever.
        let result = AssertUnwindSafe(work).catch_unwind().await;
        let result =
            result.unwrap_or_else(|_| Err(Error::new(Code::Internal, "the action panicked, and may have run")));
        let mut reply = Reply::new(result);
        log.take_notes().into_iter().chain(self.session.take_notes()).for_each(|note| reply.note(note));
        (reply.redacted(if is_script { self.session.script_redactor() } else { self.session.redactor() }), log.tab())
    }

    /// The engine's session that the actions run on.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Closes the browser, if one runs, after saving its recordings, and removes its temporary profile.
    pub async fn close(&self) {
        self.session.close().await;
    }
}

/// Checks an action as [`Tools::call`] would, without running it.
pub fn check(action: Value) -> Result<(), Error> {
    prepare(action).map(drop)
}

fn prepare(action: Value) -> Result<Job> {
    let Value::Object(mut arguments) = action else {
        return Err(invalid("an action is a JSON object").hint(r#"such as {"action":"open","url":"example.com"}"#));
    };
    if let Some(version) = arguments.shift_remove("scriptVersion").filter(|version| *version != SCRIPT_VERSION) {
        return Err(Error::new(
            Code::Unsupported,
            format!("this script has version {version}, and only {SCRIPT_VERSION} is known"),
        )
        .hint("replay it with a newer tabwire"));
    }
    crate::recording::check_whole(&arguments)?;
    catalog().take_action(&mut arguments)?.prepare(arguments, catalog())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn refused(action: Value, message: &str) {
        let error = check(action).unwrap_err();
        assert_eq!((error.code, error.message.as_str()), (Code::InvalidArguments, message));
        assert!(!error.hint.is_empty());
    }

    #[test]
    fn a_wrong_name_is_answered_with_the_right_one() {
        for (action, wrong, right) in [
            ("click", "ref", "selector"),
            ("click", "selecter", "selector"),
            ("click", "timeout", "timeoutMs"),
            ("click", "click_count", "clickCount"),
            ("fill", "text", "value"),
            ("select", "value", "values"),
            ("evaluate", "expression", "script"),
            ("tab_select", "id", "tabId"),
        ] {
            refused(json!({"action": action, wrong: "1"}), &format!("{action} has no argument {wrong:?}; use {right}"));
        }
        refused(json!({"action": "browser_navigate"}), r#"there is no action "browser_navigate"; use open"#);
        refused(json!({"action": "snapshto"}), r#"there is no action "snapshto"; use snapshot"#);
        refused(
            json!({"action": "fill_form", "fields": [{"ref": "e1", "value": ""}]}),
            r#"fields[0] has no argument "ref"; use selector"#,
        );
    }

    #[test]
    fn an_irrelevant_argument_is_refused_unless_it_is_null() {
        refused(json!({"action": "status", "url": "a"}), r#"status has no argument "url""#);
        refused(json!({"action": "snapshot", "changes": false}), r#"snapshot has no argument "changes""#);
        check(json!({"action": "status", "url": null, "nonsense": null})).unwrap();
    }

    #[test]
    fn a_bad_value_is_answered_with_what_would_do() {
        refused(json!([1]), "an action is a JSON object");
        refused(json!({}), "action is missing");
        refused(json!({"action": "open"}), "url is missing");
        refused(json!({"action": "click", "selector": ""}), "selector is empty");
        refused(json!({"action": "back", "timeoutMs": 300_001}), "timeoutMs must be: integer 1 to 300000");
        refused(json!({"action": "back", "tabId": "first"}), r#""first" is not a tab id"#);
        refused(json!({"action": "click", "x": "NaN", "y": 1}), "x must be: number");
        refused(json!({"action": "screenshot", "format": "gif"}), "format must be: png | jpeg");
        refused(json!({"action": "fill_form", "fields": [{"selector": "a"}]}), "fields[0].value is missing");
        refused(json!({"action": "batch", "actions": []}), "actions must be: list of 1 to 100 objects");
        refused(
            json!({"action": "batch", "actions": "[{"}),
            "actions is not valid JSON: EOF while parsing an object at line 1 column 2",
        );
    }

    #[test]
    fn a_list_that_is_too_long_is_over_a_limit() {
        let batch = |steps: usize| check(json!({"action": "batch", "actions": vec![json!({"action": "back"}); steps]}));
        batch(100).unwrap();
        let error = batch(101).unwrap_err();
        assert_eq!((error.code, &*error.message), (Code::LimitExceeded, "actions has 101 items, and the limit is 100"));
    }

    #[test]
    fn arguments_that_exclude_each_other_are_refused() {
        refused(json!({"action": "click", "selector": "a", "x": 1, "y": 1}), "give selector, or x and y, but not both");
        refused(json!({"action": "click", "x": 1}), "x and y go together");
        refused(json!({"action": "drag", "selector": "a", "deltaX": 1, "place": "on"}), "place goes with to");
        refused(json!({"action": "wait", "text": "a", "state": "hidden"}), "state goes with selector or target");
        refused(json!({"action": "download", "selector": "a", "url": "b"}), "give either selector or url");
        assert!(check(json!({"action": "wait", "text": "a", "url": "b"})).is_err());
    }

    #[test]
    fn no_value_of_any_argument_panics() {
        let odd = json!([-1, 1e308, u64::MAX, 0.5, "", "é\u{0}", "[[", true, [], [[]], [null], {}, {"a": {}}]);
        for action in catalog().0 {
            for argument in action.arguments() {
                for value in odd.as_array().unwrap() {
                    if let Err(error) = check(json!({"action": action.name, argument.name: value})) {
                        assert_eq!(error.code, Code::InvalidArguments, "{} {}: {error}", action.name, argument.name);
                    }
                }
            }
        }
    }

    #[test]
    fn arguments_and_steps_raise_the_tier_of_a_call() {
        let refusal = |action: Value, saves_screenshots| {
            let caps = Caps { session: Tier::Exec, caller: Tier::Read, saves_screenshots };
            let error = prepare(action).unwrap().within(caps).err()?;
            Some(error.message.trim_end_matches(", and this call may only read").to_owned())
        };
        let script = json!({"action": "evaluate", "script": "1"});
        let steps = json!([{"action": "back"}, {"action": "reload"}, script, script]);
        for (action, message) in [
            (json!({"action": "screenshot", "path": null}), None),
            (json!({"action": "screenshot", "path": "a.png"}), Some("screenshot with path needs the tier write")),
            (json!({"action": "start", "backend": "local"}), None),
            (
                json!({"action": "start", "profile": "a", "cdpUrl": "ws://a.test"}),
                Some("start with cdpUrl needs the tier exec"),
            ),
            (json!({"action": "session", "op": "status"}), None),
            (json!({"action": "session", "op": "retain"}), Some("session with op needs the tier write")),
            (json!({"action": "batch", "actions": [{"action": "read"}]}), None),
            (json!({"action": "batch", "actions": steps}), Some("step 3 (evaluate) needs the tier exec")),
        ] {
            assert_eq!(refusal(action, false).as_deref(), message);
        }
        assert_eq!(refusal(json!({"action": "screenshot"}), true).unwrap(), "saving a screenshot needs the tier write");
    }

    #[tokio::test]
    async fn a_batch_with_one_bad_step_starts_nothing() {
        let (tools, context) =
            (Tools::new(Config::default()), Context::new(tabwire_engine::Folders::new(".".into(), None, vec![])));
        for (step, message) in [
            (json!({"action": "fill", "value": "a"}), "step 2: selector is missing; no step ran"),
            (json!({"action": "close"}), "step 2: close cannot be a step; no step ran"),
        ] {
            let reply =
                tools.call(json!({"action": "batch", "actions": [{"action": "tab_new"}, step]}), &context).await;
            assert_eq!(reply.to_json()["error"]["message"], message);
        }
        assert_eq!(tools.call(json!({"action": "status"}), &context).await.to_json()["state"], "not_started");
    }
}
