//! Actions on the session as a whole.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{self as engine, Endpoint, Result};
use tabwire_policy::Tier;

use crate::{
    arguments::invalid,
    reply::Report,
    spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, When, entry, job},
};

pub(super) const ACTIONS: &[Entry] =
    &[entry::<ContextCreate>(), entry::<LiveView>(), entry::<Start>(), entry::<Status>(), entry::<Close>()];

/// Start the browser. Optional: any page action starts it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Start {
    /// A page to open.
    url: Option<String>,
    /// false shows the browser's window.
    headless: Option<bool>,
    /// Reach only these domains and their subdomains. The configured fence can be narrowed, never widened.
    allowed_domains: Option<Vec<String>>,
    /// Never reach these domains and their subdomains.
    #[serde(default)]
    blocked_domains: Vec<String>,
    /// Where the browser comes from: local, firefox, webdriver, or a cloud that the settings name.
    backend: Option<String>,
    /// Attach to the running browser that the settings have under this name.
    endpoint: Option<String>,
    /// Attach to the running browser at this DevTools address. The settings must allow it.
    cdp_url: Option<String>,
    /// With cdpUrl: headers for that host.
    headers: Option<BTreeMap<String, String>>,
    /// A persistent profile, whose logins outlast the browser.
    profile: Option<String>,
    /// A context that the cloud stores, from context_create.
    context_id: Option<String>,
    /// The country of the cloud's proxy, such as DE.
    #[schemars(length(min = 2, max = 2))]
    proxy_country: Option<String>,
}

impl Action for Start {
    const SPEC: Spec = Spec::new("start", Group::Browser, Tier::Read, Needs::Browser, Replay::Recorded)
        .shared(SharedArguments::TimeoutAndChanges)
        .positionals(&["url"])
        .raises(&[
            (When::Given("profile"), Tier::Write),
            (When::Given("contextId"), Tier::Write),
            (When::Given("proxyCountry"), Tier::Write),
            (When::Given("cdpUrl"), Tier::Exec),
            (When::Given("endpoint"), Tier::Exec),
            (When::Given("headers"), Tier::Exec),
            // Any other back end attaches to a browser or rents one.
            (When::IsNot("backend", "local"), Tier::Exec),
        ])
        .lists_only(&["url"])
        .unrecorded(&["headers"])
        .stored_logins(&[When::Given("profile"), When::Given("contextId")])
        .never_a_step();

    fn prepare(self) -> Result<Job> {
        let mut start = engine::Start::default();
        start.url = self.url;
        start.headless = self.headless;
        start.allowed_domains = self.allowed_domains;
        start.blocked_domains = self.blocked_domains;
        (start.backend, start.endpoint, start.profile) = (self.backend, self.endpoint, self.profile);
        (start.context_id, start.proxy_country) = (self.context_id, self.proxy_country);
        start.attach = match (self.cdp_url, self.headers) {
            (Some(url), headers) => {
                let endpoint = Endpoint::new(&url, headers.unwrap_or_default().into_iter().collect());
                Some(endpoint.map_err(|error| invalid(format!("cdpUrl: {error}")))?)
            }
            (None, Some(_)) => return Err(invalid("headers goes with cdpUrl")),
            (None, None) => None,
        };
        job(|run| async move { run.session.start(&start, &run.call).await })
    }
}

/// Say whether the browser runs and answers. Starts nothing.
#[derive(Deserialize, JsonSchema)]
struct Status {}

impl Action for Status {
    const SPEC: Spec =
        Spec::new("status", Group::Browser, Tier::Read, Needs::Session, Replay::Skipped).shared(SharedArguments::None);

    fn prepare(self) -> Result<Job> {
        job(|run| async move {
            let mut status = run.session.status().await;
            status.outcome.notes.extend(run.call.folder_note());
            Ok(status)
        })
    }
}

/// Close the browser. In an attached one, close only our tabs.
#[derive(Deserialize, JsonSchema)]
struct Close {}

impl Action for Close {
    const SPEC: Spec = Spec::new("close", Group::Browser, Tier::Read, Needs::Session, Replay::Recorded)
        .shared(SharedArguments::None)
        .aliases(&["quit", "exit", "stop"])
        .ends_session(When::Always)
        .never_a_step();

    fn prepare(self) -> Result<Job> {
        job(|run| async move { Ok(run.session.close().await) })
    }
}

/// Have the cloud store a new context, which keeps logins from one browser to the next.
#[derive(Deserialize, JsonSchema)]
struct ContextCreate {
    /// A name that start takes in place of the id.
    #[schemars(length(min = 1, max = 128))]
    name: Option<String>,
}

impl Action for ContextCreate {
    const SPEC: Spec = Spec::new("context_create", Group::Cloud, Tier::Write, Needs::Browser, Replay::Skipped)
        .shared(SharedArguments::Timeout)
        .positionals(&["name"])
        .stored_logins(&[When::Always]);

    fn prepare(self) -> Result<Job> {
        job(|run| async move {
            let context = run.session.context_create(self.name.as_deref(), &run.call).await?;
            let mut report = Report::of(&context);
            report.lead.push(format!("contextId {}", context.context_id));
            Ok(report)
        })
    }
}

/// Show the browser to the user, who can take it over to sign in or solve a CAPTCHA. Input waits until they hand it back.
#[derive(Deserialize, JsonSchema)]
struct LiveView {
    /// Wait until the user has taken over and handed back, and say what changed. timeoutMs is then 120000 by default.
    #[serde(default)]
    wait: bool,
}

impl Action for LiveView {
    const SPEC: Spec = Spec::new("live_view", Group::Browser, Tier::Write, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::TabAndTimeout)
        .rarely_used();

    fn prepare(self) -> Result<Job> {
        if self.wait {
            let work = job(|run| async move { run.session.await_user(&run.call).await });
            return Ok(work?.usual_timeout(engine::LONG_TIMEOUT));
        }
        job(|run| async move {
            run.session.live_view(&run.call).await?;
            let mut report = Report::default();
            report.lead.push("the live view is open in the user's browser".to_owned());
            report
                .notes
                .push("tell the user what to do there; live_view with wait returns when they hand back".to_owned());
            Ok(report)
        })
    }
}
