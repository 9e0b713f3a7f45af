//! Many actions as one tool, with one flat schema.

use serde_json::{Map, Value, json};
use tabwire_policy::Tier;

use super::shape::{self, shape};
use crate::spec::ActionInfo;

/// Arguments that are accepted as usual, but are left out of the tool's schema and explained only by `help`.
const RARE: &[&str] = &[
    "allowedDomains",
    "blockedDomains",
    "clear",
    "columns",
    "depth",
    "for",
    "format",
    "headless",
    "loadState",
    "mkdir",
    "modifiers",
    "show",
    "toX",
    "toY",
    "visual",
    "fallback",
    "waitUntil",
];

/// Whether the schema of a tool for `tier` has this argument.
pub(super) fn is_in_schema(action: &ActionInfo, argument: &str, tier: Tier) -> bool {
    action.spec().is_everyday
        && !RARE.contains(&argument)
        && action.spec().listed_arguments.is_none_or(|listed| listed.contains(&argument))
        && action.spec().tier_with(argument) <= tier
}

pub(super) fn schema(
    actions: &[&ActionInfo],
    name_of: fn(&ActionInfo) -> &'static str,
    is_listed: impl Fn(&ActionInfo, &str) -> bool,
) -> Map<String, Value> {
    let names: Vec<_> = actions.iter().copied().map(name_of).collect();
    let mut properties = Map::from_iter([("action".to_owned(), json!({"type": "string", "enum": names}))]);
    for action in actions {
        for argument in action.arguments().filter(|argument| is_listed(action, argument.name)) {
            let shape = shape(argument.schema);
            shape::widen(properties.entry(argument.name).or_insert_with(|| shape.clone()), &shape);
        }
    }
    if let Some(steps) = properties.get_mut("actions") {
        steps["items"] = shape::any_action().into();
    }
    if actions.iter().any(|action| action.arguments().any(|argument| !is_listed(action, argument.name))) {
        properties.insert(shape::MORE.to_owned(), json!({"type": "string"}));
    }
    shape::object(properties, &["action"])
}

/// Lists every action with its argument names and nothing more, because some hosts cut a description at 4,096
/// characters.
pub(super) fn whole_signatures(actions: &[&ActionInfo]) -> String {
    let signature = |action: &&ActionInfo| {
        let names: Vec<_> = action.own_arguments().map(|argument| argument.name).collect();
        format!("\n{}({})", action.name, names.join(","))
    };
    actions.iter().map(signature).collect()
}

/// Explains each argument that means the same in all of its actions.
pub(super) fn explain(schema: &mut Map<String, Value>, actions: &[&ActionInfo]) {
    for (name, listed) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        let mut uses = actions.iter().flat_map(|action| action.arguments()).filter(|argument| argument.name == name);
        if let Some(first) = uses.next()
            && uses.all(|other| other.description == first.description)
        {
            listed["description"] = first.description.into();
        }
    }
}

/// One line of signatures for each group of everyday actions, then a line with just the names of the other actions.
pub(super) fn signatures(actions: &[&ActionInfo], tier: Tier) -> String {
    let (everyday, named): (Vec<&ActionInfo>, Vec<_>) = actions.iter().partition(|action| action.spec().is_everyday);
    let mut lines = String::new();
    for group in everyday.chunk_by(|a, b| a.spec().group == b.spec().group) {
        lines.push('\n');
        lines.push_str(&group.iter().map(|action| signature(action, tier)).collect::<Vec<_>>().join("; "));
    }
    if !named.is_empty() {
        lines.push_str("\nSee help first; unlisted keys go as JSON in arguments:  ");
        lines.push_str(&named.iter().map(|action| action.name).collect::<Vec<_>>().join(", "));
    }
    lines
}

pub(super) fn signature(action: &ActionInfo, tier: Tier) -> String {
    // The introduction says that target goes wherever selector does.
    let has_selector = action.own_arguments().any(|own| own.name == "selector");
    let is_listed = |name: &&str| is_in_schema(action, name, tier) && !(*name == "target" && has_selector);
    let names: Vec<_> = action.own_arguments().map(|own| own.name).filter(is_listed).collect();
    let arguments = if names.is_empty() { String::new() } else { format!("({})", names.join(",")) };
    match action.spec().remark {
        Some(remark) => format!("{}{arguments} {remark}", action.name),
        None => format!("{}{arguments}", action.name),
    }
}
