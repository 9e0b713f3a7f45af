//! The action that makes a recorded session a test.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{self as engine, Result};
use tabwire_policy::Tier;

use super::{Element, choices};
use crate::{
    arguments::invalid,
    spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<Expect>()];

choices!(ExpectedState {
    Visible "visible",
    Hidden "hidden",
    Enabled "enabled",
    Disabled "disabled",
    Checked "checked",
    Unchecked "unchecked",
    Focused "focused",
});

/// Check the page, and fail if it does not come to be so within 5 s or timeoutMs. It is recorded, so it checks a
/// replay too.
#[derive(Deserialize, JsonSchema)]
struct Expect {
    #[serde(flatten)]
    element: Element,
    /// Words that the element shows, or without one the page.
    #[schemars(length(min = 1))]
    text: Option<String>,
    /// All that the field holds.
    value: Option<String>,
    /// The element's state: visible by default.
    state: Option<ExpectedState>,
    /// How many visible elements match the selector.
    count: Option<usize>,
    /// A part of the address, or all of it with * for any text.
    #[schemars(length(min = 1))]
    url: Option<String>,
}

impl Action for Expect {
    const SPEC: Spec = Spec::new("expect", Group::Flow, Tier::Read, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["selector"])
        .aliases(&["assert", "verify"])
        .rarely_used();

    fn prepare(self) -> Result<Job> {
        let mut expect = engine::Expect::default();
        (expect.element, expect.state) = (self.element.optional()?, self.state.map(Into::into));
        (expect.text, expect.value, expect.count, expect.url) = (self.text, self.value, self.count, self.url);
        expect.check().map_err(|error| invalid(error.message.clone()))?;
        job(move |run| async move { run.session.expect(&expect, &run.call).await })
    }
}
