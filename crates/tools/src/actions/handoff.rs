//! Keeping a live page for a later process.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{HandOffState, HandOffStatus, Result};
use tabwire_policy::Tier;

use crate::{
    reply::Report,
    spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, When, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<Session>()];

/// Keep the live page for a later process, such as while a person signs in. It needs --session NAME.
#[derive(Deserialize, JsonSchema)]
struct Session {
    /// retain keeps the browser until expiresAt and never extends that; reclaim ends the retention and keeps the
    /// browser; release closes it. status by default.
    op: Option<Op>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Op {
    Retain,
    Reclaim,
    Status,
    Release,
}

impl Action for Session {
    const SPEC: Spec = Spec::new("session", Group::Browser, Tier::Read, Needs::Session, Replay::Skipped)
        .shared(SharedArguments::Timeout)
        .positionals(&["op"])
        .raises(&[(When::IsNot("op", "status"), Tier::Write)])
        .ends_session(When::Is("op", "release"))
        .rarely_used()
        .never_a_step();

    fn prepare(self) -> Result<Job> {
        job(|run| async move {
            let status = match self.op.unwrap_or(Op::Status) {
                Op::Retain => run.session.retain(&run.call).await?,
                Op::Reclaim => run.session.reclaim(&run.call).await?,
                Op::Status => run.session.hand_off_status().await,
                Op::Release => run.session.release(&run.call).await?,
            };
            Ok(report(&status))
        })
    }
}

fn report(status: &HandOffStatus) -> Report {
    let mut line = serde_json::json!(status.state).as_str().unwrap_or_default().to_owned();
    if let Some(time) = &status.expires_at {
        let link = if status.state == HandOffState::Expired { "at" } else { "until" };
        line += &format!(" {link} {time}");
    }
    if status.resumed {
        line += ", resumed";
    }
    let mut report = Report::of(status);
    report.lead.push(line);
    report.notes.clone_from(&status.notes);
    report
}
