//! Actions on the set of tabs.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::Result;

use crate::spec::{Action, Job, job};

/// List the open tabs.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Tabs {}

impl Action for Tabs {
    fn prepare(self) -> Result<Job> {
        job(|run| async move { run.session.tabs(&run.call).await })
    }
}

/// Open a tab and select it.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct TabNew {
    /// A page to load in it.
    url: Option<String>,
}

impl Action for TabNew {
    fn prepare(self) -> Result<Job> {
        job(|run| async move { run.session.tab_new(self.url.as_deref(), &run.call).await })
    }
}

/// Send later actions to this tab.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TabSelect {
    /// The tab, such as t2.
    tab_id: String,
}

impl Action for TabSelect {
    fn prepare(self) -> Result<Job> {
        let tab = self.tab_id.parse()?;
        job(move |run| async move { run.session.tab_select(tab, &run.call).await })
    }
}

/// Close a tab.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TabClose {
    /// The tab, such as t2. By default the selected one.
    tab_id: Option<String>,
}

impl Action for TabClose {
    fn prepare(self) -> Result<Job> {
        let tab = self.tab_id.map(|id| id.parse()).transpose()?;
        job(move |run| async move { run.session.tab_close(tab, &run.call).await })
    }
}
