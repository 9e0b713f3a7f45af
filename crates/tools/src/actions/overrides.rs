//! Actions that change what pages get.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tabwire_engine::{self as engine, Result};
use tabwire_policy::Tier;

use crate::{
    arguments::invalid,
    reply::Report,
    spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, When, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<Mock>(), entry::<InitScript>()];

/// Answer matching requests of every tab in place of the server. Without arguments it lists the mocks in force.
#[derive(Deserialize, JsonSchema)]
struct Mock {
    /// A part of the address, or all of it with * for any text. The newest match answers.
    #[schemars(length(min = 1, max = 2000))]
    url: Option<String>,
    /// Only requests with this method.
    #[schemars(length(min = 1, max = 20))]
    method: Option<String>,
    /// 200 by default.
    #[schemars(range(min = 200, max = 599))]
    status: Option<u16>,
    /// The answer's text. JSON is recognised.
    body: Option<String>,
    /// The answer's headers.
    headers: Option<BTreeMap<String, String>>,
    /// In place of an answer: fail as if the network were down.
    #[serde(default)]
    abort: bool,
    /// Remove the mock with this url, or else all.
    #[serde(default)]
    clear: bool,
}

impl Action for Mock {
    // A page runs the scripts that it is answered with.
    const SPEC: Spec = Spec::new("mock", Group::Network, Tier::Write, Needs::Browser, Replay::Recorded)
        .shared(SharedArguments::Timeout)
        .positionals(&["url", "body"])
        .aliases(&["route", "intercept", "stub"])
        .raises(&[(When::Given("body"), Tier::Exec), (When::Given("headers"), Tier::Exec)]);

    fn prepare(self) -> Result<Job> {
        let has_answer = self.status.is_some() || self.body.is_some() || self.headers.is_some();
        let describes = has_answer || self.abort || self.method.is_some();
        match self.url {
            _ if self.clear && describes => Err(invalid("clear takes only url")),
            _ if self.abort && has_answer => Err(invalid("give abort, or status, body and headers, but not both")),
            None if describes => Err(invalid("url is missing")),
            url if self.clear => {
                job(move |run| async move { Ok(listed(&run.session.clear_mocks(url.as_deref(), &run.call).await?)) })
            }
            None => job(|run| async move { Ok(listed(&run.session.mocks()?)) }),
            Some(url) => {
                let mut mock = engine::Mock::new(url);
                (mock.method, mock.abort) = (self.method.map(|method| method.to_uppercase()), self.abort);
                mock.status = self.status.unwrap_or(mock.status);
                (mock.body, mock.headers) = (self.body.unwrap_or_default(), self.headers.unwrap_or_default());
                job(move |run| async move { Ok(listed(&run.session.mock(&mock, &run.call).await?)) })
            }
        }
    }
}

fn listed(mocks: &[engine::Mock]) -> Report {
    let mut report = Report::of(&json!({"mocks": mocks}));
    report.lead.push(format!("mocks in force: {}", mocks.len()));
    report.lead.extend(mocks.iter().map(|mock| {
        let answer = if mock.abort { "abort".to_owned() } else { mock.status.to_string() };
        format!("{} {:?}: {answer}, used {} times", mock.method.as_deref().unwrap_or("any"), mock.url, mock.hits)
    }));
    report
}

/// Run JavaScript in every page and frame that loads from now on, before the page's own.
#[derive(Deserialize, JsonSchema)]
struct InitScript {
    /// Statements, which run in the page's own world.
    #[schemars(length(min = 1))]
    script: Option<String>,
    /// In place of script: remove all such scripts.
    #[serde(default)]
    clear: bool,
}

impl Action for InitScript {
    const SPEC: Spec = Spec::new("init_script", Group::Network, Tier::Exec, Needs::Browser, Replay::Recorded)
        .shared(SharedArguments::Timeout)
        .positionals(&["script"])
        .aliases(&["addinitscript", "preload"]);

    fn prepare(self) -> Result<Job> {
        if self.script.is_some() == self.clear {
            return Err(invalid("give script or clear"));
        }
        job(|run| async move {
            let count = match &self.script {
                Some(script) => run.session.add_init_script(script, &run.call).await?,
                None => run.session.clear_init_scripts(&run.call).await.map(|()| 0)?,
            };
            let mut report = Report::of(&json!({"scripts": count}));
            report.lead.push(format!("scripts in force: {count}; open pages change only when they are reloaded"));
            Ok(report)
        })
    }
}
