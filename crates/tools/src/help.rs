//! The text of the `help` action.

use tabwire_engine::Result;

use crate::{
    arguments::{Argument, invalid, schema, suggest},
    catalog::{self, ActionInfo},
};

pub(crate) const SELECTORS: &str = r#"A selector must come down to one element. Open shadow roots are pierced.
@e12: a ref from any result. It means one node, in its own tab, until that node is gone (stale_ref).
button "Save": a role and name, as the snapshot prints them. A bare role matches that role or tag.
text=Sign in: visible text.
#id, .class, input[name=q]: CSS.
//a: XPath, which may also start with xpath=.
dialog >> textbox "Name": >> narrows to what is inside, and steps into an iframe.
In place of a selector, target describes the element: "Delete in the row for Ada". Unless the classifier is sure, nothing is touched."#;

pub(crate) fn about(topic: Option<&str>) -> Result<String> {
    let given = topic.unwrap_or_default().trim();
    let topic = given.replace('-', "_");
    if let Some(action) = catalog::named(&topic) {
        return Ok(explain(&[action]));
    }
    if let Some(group) = groups().find(|group| group[0].group == topic) {
        return Ok(explain(group));
    }
    match topic.as_str() {
        "" => Ok(overview()),
        "selectors" | "selector" | "refs" => Ok(SELECTORS.to_owned()),
        _ => {
            let meant = suggest::action(&topic).map(|action| format!("; use {}", action.name)).unwrap_or_default();
            let groups: Vec<_> = groups().map(|group| group[0].group).collect();
            Err(invalid(format!("there is no topic {}{meant}", suggest::quote(given)))
                .hint(format!("topics are any action, selectors, and the groups {}", groups.join(", "))))
        }
    }
}

/// The actions, group by group.
pub(crate) fn groups() -> impl Iterator<Item = &'static [&'static ActionInfo]> {
    catalog::actions().chunk_by(|a, b| a.group == b.group)
}

/// The hint of an error in an action's arguments.
pub(crate) fn usage_hint(action: &ActionInfo) -> String {
    let names: Vec<_> = action.arguments().map(|argument| argument.name).collect();
    let names = if names.is_empty() { "no arguments".to_owned() } else { names.join(", ") };
    format!("{} takes {names}", action.name)
}

fn overview() -> String {
    let mut lines = Vec::new();
    for group in groups() {
        lines.push(group[0].group.to_owned());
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_action_and_argument_is_explained() {
        let overview = about(None).unwrap();
        for action in catalog::actions() {
            assert!(overview.contains(&format!("\n {}: ", action.name)));
            assert!(catalog::named(action.group).is_none(), "an action hides the group {}", action.group);
            let help = about(Some(action.name)).unwrap();
            assert!(action.description().ends_with('.'), "{}", action.name);
            for argument in action.arguments() {
                assert!(argument.description.ends_with('.') && help.contains(argument.description), "{argument:?}");
            }
            for positional in action.positionals {
                assert!(action.arguments().any(|argument| argument.name == *positional), "{positional}");
            }
        }
    }

    #[test]
    fn a_group_explains_a_shared_argument_once() {
        let help = about(Some("navigation")).unwrap();
        assert_eq!(help.matches("timeoutMs (").count(), 1);
        assert!(help.contains("reload: Load the page again.\n also tabId, timeoutMs, changes"), "{help}");
        assert_eq!(about(Some("goto")).unwrap_err().message, r#"there is no topic "goto"; use open"#);
    }
}
