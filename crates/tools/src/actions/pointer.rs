//! Clicking and hovering.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{self as engine, Result};
use tabwire_policy::Tier;

use super::{ElementOrPoint, choices, chosen};
use crate::spec::{Action, Entry, Group, Job, Needs, OwnTool, Replay, Spec, entry, job};

pub(super) const ACTIONS: &[Entry] = &[entry::<Click>(), entry::<Hover>()];

choices!(Button { Left "left", Right "right", Middle "middle" });

/// Click an element or a point.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Click {
    #[serde(flatten)]
    spot: ElementOrPoint,
    /// The mouse button: left by default.
    button: Option<Button>,
    /// 2 for a double click.
    #[schemars(range(min = 1, max = 3))]
    click_count: Option<u8>,
    /// Keys to hold: Shift, Control, Alt, Meta or ControlOrMeta.
    #[serde(default)]
    modifiers: Vec<String>,
    /// How many separate clicks.
    #[schemars(range(min = 1, max = 1000))]
    repeat: Option<u32>,
}

impl Action for Click {
    const SPEC: Spec = Spec::new("click", Group::Input, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector"])
        .aliases(&["tap", "dblclick", "doubleclick"])
        .own_tool(OwnTool::new("browse_click", &["selector"], &[]));

    fn prepare(self) -> Result<Job> {
        let spot = self.spot.required()?;
        let mut click = engine::Click::default();
        click.button = chosen(self.button);
        click.click_count = self.click_count;
        click.modifiers = self.modifiers;
        click.repeat = self.repeat;
        job(|run| async move { run.session.click(&spot, &click, &run.call).await })
    }
}

/// Move the pointer onto an element or a point.
#[derive(Deserialize, JsonSchema)]
struct Hover {
    #[serde(flatten)]
    spot: ElementOrPoint,
}

impl Action for Hover {
    const SPEC: Spec =
        Spec::new("hover", Group::Input, Tier::Write, Needs::OpenPage, Replay::Recorded).positionals(&["selector"]);

    fn prepare(self) -> Result<Job> {
        let spot = self.spot.required()?;
        job(|run| async move { run.session.hover(&spot, &run.call).await })
    }
}
