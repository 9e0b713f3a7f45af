//! The list of all actions, and what a front end asks of it before it runs one.

use std::sync::LazyLock;

use serde_json::Value;

use crate::{
    actions::TOPICS,
    spec::{ActionInfo, Catalog, Needs},
};

/// Every action, in the order of the manual.
pub fn actions() -> &'static [&'static ActionInfo] {
    static ALL: LazyLock<Vec<ActionInfo>> = LazyLock::new(|| {
        let mut all: Vec<_> = TOPICS.iter().copied().flatten().copied().map(ActionInfo::new).collect();
        all.sort_by_key(|action| action.spec().group);
        all
    });
    static REFERENCES: LazyLock<Vec<&ActionInfo>> = LazyLock::new(|| ALL.iter().collect());
    &REFERENCES
}

pub(crate) fn catalog() -> Catalog {
    Catalog(actions())
}

/// What a call requires of its session. A program that manages sessions uses this to route the call before it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Demands {
    /// What must exist before the call runs.
    pub needs: Needs,
    /// Whether the session ends when the call succeeds.
    pub ends_session: bool,
    /// Whether the call uses logins that outlast the session, such as those of a persistent profile.
    pub uses_stored_logins: bool,
}

impl Demands {
    /// Reads the demands of a call that has not been validated. An unknown action is assumed to need an open page.
    pub fn of(call: &Value) -> Self {
        let spec_of = |call: &Value| catalog().named(call["action"].as_str()?).map(ActionInfo::spec);
        let Some((spec, arguments)) = spec_of(call).zip(call.as_object()) else {
            return Self { needs: Needs::OpenPage, ends_session: false, uses_stored_logins: false };
        };
        // Steps that begin by opening a page can run in a new browser.
        let first_step = spec_of(&call["actions"][0]).filter(|_| spec.has_steps);
        Self {
            needs: first_step.map(|step| step.needs).filter(|needs| *needs == Needs::Browser).unwrap_or(spec.needs),
            ends_session: spec.ends_session.is_some_and(|when| when.holds(arguments)),
            uses_stored_logins: spec.stored_logins.iter().any(|when| when.holds(arguments)),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tabwire_policy::Tier;

    use super::*;
    use crate::{
        actions::help,
        arguments::{coerce, suggest},
        spec::Replay,
    };

    #[test]
    fn a_spec_names_only_arguments_that_its_action_has() {
        for action in actions() {
            let spec = action.spec();
            let recorded = if let Replay::RecordedWhen(when) = spec.replay { Some(when) } else { None };
            let conditions = spec.raises.iter().map(|(when, _)| when).chain(spec.stored_logins);
            let conditions = conditions.chain(&spec.ends_session).chain(&recorded).filter_map(|when| when.argument());
            let of_tool = spec.own_tool.iter().flat_map(|tool| [tool.required, tool.optional]);
            let lists = [spec.positionals, spec.unrecorded_arguments, spec.listed_arguments.unwrap_or_default()];
            for name in conditions.chain(of_tool.chain(lists).flatten().copied()) {
                assert!(action.takes(name), "{} has no argument {name}", action.name);
            }
        }
        for (name, _) in suggest::OTHER_ARGUMENT_NAMES {
            assert!(actions().iter().any(|action| action.takes(name)), "no action has {name}");
        }
    }

    #[test]
    fn each_name_and_alias_leads_to_its_own_action() {
        for action in actions() {
            assert!(std::ptr::eq(catalog().named(action.name).unwrap(), *action), "{} is there twice", action.name);
            for alias in action.spec().aliases {
                assert_eq!(catalog().suggest(alias).map(|meant| meant.name), Some(action.name));
            }
        }
    }

    #[test]
    fn no_call_that_writes_to_a_path_is_a_read() {
        for action in actions().iter().filter(|action| action.takes("path")) {
            assert!(action.spec().tier_with("path") > Tier::Read, "{}", action.name);
        }
    }

    #[test]
    fn demands_follow_the_arguments_and_the_first_step() {
        let batch = |first: &str| json!({"action": "batch", "actions": [{"action": first}, {"action": "click"}]});
        for (call, needs, ends_session, uses_stored_logins) in [
            (json!({"action": "help"}), Needs::Nothing, false, false),
            (json!({"action": "close"}), Needs::Session, true, false),
            (json!({"action": "session", "op": "retain"}), Needs::Session, false, false),
            (json!({"action": "session", "op": "release"}), Needs::Session, true, false),
            (json!({"action": "start", "profile": null}), Needs::Browser, false, false),
            (json!({"action": "start", "profile": "work"}), Needs::Browser, false, true),
            (batch("open"), Needs::Browser, false, false),
            (batch("status"), Needs::OpenPage, false, false),
            (json!({"action": "clcik"}), Needs::OpenPage, false, false),
        ] {
            assert_eq!(Demands::of(&call), Demands { needs, ends_session, uses_stored_logins }, "{call}");
        }
    }

    #[test]
    fn every_action_and_argument_is_explained() {
        let overview = help::about(None, catalog()).unwrap();
        for action in actions() {
            assert!(overview.contains(&format!("\n {}: ", action.name)));
            let group = action.spec().group.name();
            assert!(catalog().named(group).is_none(), "an action hides the group {group}");
            let help = help::about(Some(action.name), catalog()).unwrap();
            assert!(action.description().ends_with('.'), "{}", action.name);
            for argument in action.arguments() {
                assert!(argument.description.ends_with('.') && help.contains(argument.description), "{argument:?}");
            }
        }
    }

    #[test]
    fn a_group_explains_a_shared_argument_once() {
        let help = help::about(Some("navigation"), catalog()).unwrap();
        assert_eq!(help.matches("timeoutMs (").count(), 1);
        assert!(help.contains("reload: Load the page again.\n also tabId, timeoutMs, changes"), "{help}");
        assert_eq!(help::about(Some("goto"), catalog()).unwrap_err().message, r#"there is no topic "goto"; use open"#);
    }

    fn coerced(action: &str, mut arguments: Value) -> Value {
        coerce::to_schema(&mut arguments, catalog().named(action).unwrap().schema());
        arguments
    }

    #[test]
    fn strings_become_what_the_schema_wants() {
        let sent = json!({"x": " 1.5", "repeat": "3.0", "changes": "False", "button": "RIGHT", "url": null});
        assert_eq!(coerced("click", sent), json!({"x": 1.5, "repeat": 3, "changes": false, "button": "right"}));
    }

    #[test]
    fn a_list_can_be_one_item_or_json_text() {
        for (sent, meant) in [
            (json!("a, b"), json!(["a, b"])),
            (json!("[draft]"), json!(["[draft]"])),
            (json!("1.50"), json!(["1.50"])),
            (json!(r#"["a", 2]"#), json!(["a", "2"])),
            (json!(7), json!(["7"])),
        ] {
            assert_eq!(coerced("select", json!({"values": sent})), json!({"values": meant}));
        }
    }

    #[test]
    fn the_fields_of_a_form_keep_their_types() {
        let sent = r#"[{"value": 7, "x": null}, {"value": true}, {"value": [1]}, {"value": "[1]"}]"#;
        let meant = json!([{"value": "7"}, {"value": true}, {"value": ["1"]}, {"value": "[1]"}]);
        assert_eq!(coerced("fill_form", json!({"fields": sent}))["fields"], meant);
    }

    #[test]
    fn a_number_becomes_text_only_if_no_digit_was_lost() {
        let value = |number: &str| {
            coerced("fill", json!({"value": number.parse::<serde_json::Number>().unwrap()}))["value"].take()
        };
        assert_eq!(value("4111111111111111111"), "4111111111111111111");
        assert_eq!(value("-12.5"), "-12.5");
        assert!(value("1234567890123456789012").is_number());
        assert!(value("0.12345678901234567891").is_number());
    }
}
