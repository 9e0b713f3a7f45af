//! Actions that move a tab on, or wait until it has.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{self as engine, Result};
use tabwire_policy::Tier;

use super::{choices, chosen};
use crate::{
    arguments::invalid,
    spec::{Action, Entry, Group, Job, Needs, OwnTool, Replay, Spec, When, entry, job},
};

pub(super) const ACTIONS: &[Entry] =
    &[entry::<Open>(), entry::<Back>(), entry::<Forward>(), entry::<Reload>(), entry::<Wait>(), entry::<Dialog>()];

choices!(LoadState {
    Settled "settled", Commit "commit", DomContentLoaded "domcontentloaded", Load "load", NetworkIdle "networkidle"
});

choices!(ElementState { Visible "visible", Hidden "hidden", Attached "attached", Detached "detached", Enabled "enabled" });

/// Load a page, and show it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Open {
    /// The address. A bare host works.
    #[schemars(length(min = 1))]
    url: String,
    /// How far the page must have loaded: settled by default.
    wait_until: Option<LoadState>,
}

impl Action for Open {
    const SPEC: Spec = Spec::new("open", Group::Navigation, Tier::Read, Needs::Browser, Replay::Recorded)
        .positionals(&["url"])
        .aliases(&["navigate", "navigatepage", "goto", "go", "visit"])
        .own_tool(OwnTool::new("browse_open", &["url"], &[]));

    fn prepare(self) -> Result<Job> {
        job(move |run| async move { run.session.open(&self.url, chosen(self.wait_until), &run.call).await })
    }
}

/// Go to the previous page.
#[derive(Deserialize, JsonSchema)]
struct Back {}

impl Action for Back {
    const SPEC: Spec = Spec::new("back", Group::Navigation, Tier::Read, Needs::OpenPage, Replay::Recorded)
        .aliases(&["goback", "navigateback"])
        .own_tool(OwnTool::new("browse_back", &[], &[]));

    fn prepare(self) -> Result<Job> {
        job(move |run| async move { run.session.back(&run.call).await })
    }
}

/// Go to the next page.
#[derive(Deserialize, JsonSchema)]
struct Forward {}

impl Action for Forward {
    const SPEC: Spec = Spec::new("forward", Group::Navigation, Tier::Read, Needs::OpenPage, Replay::Recorded)
        .aliases(&["goforward", "navigateforward"]);

    fn prepare(self) -> Result<Job> {
        job(move |run| async move { run.session.forward(&run.call).await })
    }
}

/// Load the page again.
#[derive(Deserialize, JsonSchema)]
struct Reload {}

impl Action for Reload {
    // A reload can submit a form again, so it needs the `write` tier.
    const SPEC: Spec =
        Spec::new("reload", Group::Navigation, Tier::Write, Needs::OpenPage, Replay::Recorded).aliases(&["refresh"]);

    fn prepare(self) -> Result<Job> {
        job(move |run| async move { run.session.reload(&run.call).await })
    }
}

/// Wait for one condition. Rarely needed: actions wait for their element and for what they cause.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Wait {
    /// An element: a ref, a role and name, text=, CSS or XPath.
    #[schemars(length(min = 1))]
    selector: Option<String>,
    /// An element in plain words.
    #[schemars(length(min = 1, max = 400))]
    target: Option<String>,
    /// With selector or target: the state to reach, visible by default.
    state: Option<ElementState>,
    /// Text that must be visible.
    #[schemars(length(min = 1))]
    text: Option<String>,
    /// Text that must no longer be visible.
    #[schemars(length(min = 1))]
    text_gone: Option<String>,
    /// A part of the address, or a pattern with `*`.
    #[schemars(length(min = 1))]
    url: Option<String>,
    /// How far the page must have loaded.
    load_state: Option<LoadState>,
    /// Until no busy sign shows, no request is under way and the page has stopped changing.
    #[serde(default)]
    idle: bool,
    /// A selector: until that element differs from the last result.
    #[schemars(length(min = 1))]
    changed: Option<String>,
    /// JavaScript: until it is truthy.
    #[schemars(length(min = 1))]
    script: Option<String>,
    /// A fixed time.
    #[schemars(range(max = 115_000))]
    duration_ms: Option<u64>,
}

impl Action for Wait {
    const SPEC: Spec = Spec::new("wait", Group::Flow, Tier::Read, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector"])
        .aliases(&["waitfor", "sleep"])
        .raises(&[(When::Given("script"), Tier::Exec)])
        .remark("one condition");

    fn prepare(self) -> Result<Job> {
        let element = self.selector.map(engine::Locator::from);
        let target = self.target.map(|description| engine::Locator::target(description, false));
        if element.is_none() && target.is_none() && self.state.is_some() {
            return Err(invalid("state goes with selector or target"));
        }
        let duration = self.duration_ms.map(Duration::from_millis);
        let conditions = [
            element.map(|element| engine::Wait::Element(element, chosen(self.state))),
            target.map(|target| engine::Wait::Element(target, chosen(self.state))),
            self.text.map(engine::Wait::Text),
            self.idle.then_some(engine::Wait::Idle),
            self.changed.map(|selector| engine::Wait::Changed(selector.into())),
            self.script.map(engine::Wait::Script),
            self.text_gone.map(engine::Wait::TextGone),
            self.url.map(engine::Wait::Url),
            self.load_state.map(|state| engine::Wait::Load(state.into())),
            duration.map(engine::Wait::Duration),
        ];
        let mut given = conditions.into_iter().flatten();
        let (Some(condition), None) = (given.next(), given.next()) else {
            return Err(invalid(
                "give exactly one of selector, target, text, textGone, url, loadState, idle, changed, script and durationMs",
            ));
        };
        let job = job(move |run| async move { run.session.wait(&condition, &run.call).await })?;
        Ok(match duration {
            Some(duration) => job.usual_timeout(duration + engine::DEFAULT_TIMEOUT),
            None => job,
        })
    }
}

/// Answer the confirm or prompt dialog that blocks the tab.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Dialog {
    /// true for OK, false for Cancel.
    accept: Option<bool>,
    /// The answer to a prompt. It implies accept.
    prompt_text: Option<String>,
}

impl Action for Dialog {
    const SPEC: Spec = Spec::new("dialog", Group::Flow, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["accept", "promptText"])
        .aliases(&["handledialog"])
        .remark("confirm/prompt")
        .own_tool(OwnTool::new("browse_dialog", &["accept"], &["promptText"]));

    fn prepare(self) -> Result<Job> {
        let accept = self.accept.or(self.prompt_text.is_some().then_some(true));
        let accept = accept.ok_or_else(|| invalid("accept is missing: true for OK, false for Cancel"))?;
        job(move |run| async move { run.session.dialog(accept, self.prompt_text.as_deref(), &run.call).await })
    }
}
