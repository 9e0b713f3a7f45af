//! The `help` action, and its text.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::Result;
use tabwire_policy::Tier;

use crate::{
    arguments::{Argument, invalid, schema, suggest},
    reply::Output,
    spec::{ActionInfo, Catalog, Entry, Group, Job, MetaAction, Needs, Replay, SharedArguments, Spec, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<Help>()];

pub(crate) const SELECTORS: &str = r#"A selector must come down to one element. Open shadow roots are pierced.
@e12: a ref from any result. It means one node, in its own tab, until that node is gone (stale_ref).
button "Save": a role and name, as the snapshot prints them. A bare role matches that role or tag.
text=Sign in: visible text.
#id, .class, input[name=q]: CSS.
//a: XPath, which may also start with xpath=.
dialog >> textbox "Name": >> narrows to what is inside, and steps into an iframe.
In place of a selector, target describes the element: "Delete in the row for Ada". Unless the classifier is sure, nothing is touched."#;

/// List the actions, or explain one action or group.
#[derive(Deserialize, JsonSchema)]
struct Help {
    /// An action, a group, or selectors.
    topic: Option<String>,
}

impl MetaAction for Help {
    const SPEC: Spec = Spec::new("help", Group::Browser, Tier::Read, Needs::Nothing, Replay::Skipped)
        .shared(SharedArguments::None)
        .positionals(&["topic"])
        .remark("rarer arguments of an action");

    fn prepare(self, catalog: Catalog) -> Result<Job> {
        let text = about(self.topic.as_deref(), catalog)?;
        job(|_| async move { Ok(Output::Help { text }) })
    }
}

pub(crate) fn about(topic: Option<&str>, catalog: Catalog) -> Result<String> {
    let given = topic.unwrap_or_default().trim();
    let topic = given.replace('-', "_");
    if let Some(action) = catalog.named(&topic) {
        return Ok(explain(&[action]));
    }
    if let Some(group) = catalog.groups().find(|group| group[0].spec().group.name() == topic) {
        return Ok(explain(group));
    }
    match topic.as_str() {
        "" => Ok(overview(catalog)),
        "selectors" | "selector" | "refs" => Ok(SELECTORS.to_owned()),
        _ => {
            let meant = catalog.suggest(&topic).map(|action| format!("; use {}", action.name)).unwrap_or_default();
            let groups: Vec<_> = catalog.groups().map(|group| group[0].spec().group.name()).collect();
            Err(invalid(format!("there is no topic {}{meant}", suggest::quote(given)))
                .hint(format!("topics are any action, selectors, and the groups {}", groups.join(", "))))
        }
    }
}

fn overview(catalog: Catalog) -> String {
    let mut lines = Vec::new();
    for group in catalog.groups() {
        lines.push(group[0].spec().group.name().to_owned());
        for action in group {
            let first_sentence = action.description().split(". ").next().unwrap_or_default();
            lines.push(format!(" {}: {}", action.name, first_sentence.trim_end_matches('.')));
        }
    }
    lines.push("For arguments, give an action or a group as the topic. The topic selectors explains those.".to_owned());
    lines.join("\n")
}

fn explain(actions: &[&ActionInfo]) -> String {
    let mut lines = Vec::new();
    let mut explained = Vec::new();
    for action in actions {
        lines.push(format!("{}: {}", action.name, action.description()));
        // Within a group, an argument that means the same again is only named.
        let (again, new): (Vec<_>, Vec<_>) = action.arguments().partition(|next| explained.contains(&line(next)));
        explained.extend(new.iter().map(line));
        lines.extend(new.iter().map(line));
        if !again.is_empty() {
            lines.push(format!(" also {}", again.iter().map(|argument| argument.name).collect::<Vec<_>>().join(", ")));
        }
    }
    lines.join("\n")
}

fn line(argument: &Argument<'_>) -> String {
    let required = if argument.required { ", required" } else { "" };
    format!(" {} ({}{required}) {}", argument.name, schema::describe(argument.schema), argument.description)
}
