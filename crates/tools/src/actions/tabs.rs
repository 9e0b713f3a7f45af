//! Actions on the set of tabs.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::Result;
use tabwire_policy::Tier;

use crate::spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, entry, job};

pub(super) const ACTIONS: &[Entry] = &[entry::<Tabs>(), entry::<TabNew>(), entry::<TabSelect>(), entry::<TabClose>()];

/// List the open tabs.
#[derive(Deserialize, JsonSchema)]
struct Tabs {}

impl Action for Tabs {
    const SPEC: Spec = Spec::new("tabs", Group::Tab, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::Timeout)
        .aliases(&["listtabs", "tablist", "listpages"]);

    fn prepare(self) -> Result<Job> {
        job(|run| async move { run.session.tabs(&run.call).await })
    }
}

/// Open a tab and select it.
#[derive(Deserialize, JsonSchema)]
struct TabNew {
    /// A page to load in it.
    url: Option<String>,
}

impl Action for TabNew {
    const SPEC: Spec = Spec::new("tab_new", Group::Tab, Tier::Read, Needs::Browser, Replay::Recorded)
        .shared(SharedArguments::TimeoutAndChanges)
        .positionals(&["url"])
        .aliases(&["newtab", "newpage"]);

    fn prepare(self) -> Result<Job> {
        job(|run| async move { run.session.tab_new(self.url.as_deref(), &run.call).await })
    }
}

/// Send later actions to this tab.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TabSelect {
    /// The tab, such as t2.
    tab_id: String,
}

impl Action for TabSelect {
    const SPEC: Spec = Spec::new("tab_select", Group::Tab, Tier::Read, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::TimeoutAndChanges)
        .positionals(&["tabId"])
        .aliases(&["selecttab", "switchtab", "selectpage"]);

    fn prepare(self) -> Result<Job> {
        let tab = self.tab_id.parse()?;
        job(move |run| async move { run.session.tab_select(tab, &run.call).await })
    }
}

/// Close a tab.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TabClose {
    /// The tab, such as t2. By default the selected one.
    tab_id: Option<String>,
}

impl Action for TabClose {
    const SPEC: Spec = Spec::new("tab_close", Group::Tab, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::Timeout)
        .positionals(&["tabId"])
        .aliases(&["closetab", "closepage"]);

    fn prepare(self) -> Result<Job> {
        let tab = self.tab_id.map(|id| id.parse()).transpose()?;
        job(move |run| async move { run.session.tab_close(tab, &run.call).await })
    }
}
