//! The tier of each call.

use serde_json::{Map, Value};
use tabwire_engine::{Code, Error, Result};
use tabwire_policy::Tier::{self, Exec, Read, Write};

/// The least that each action needs.
const ACTIONS: [(Tier, &str); 3] = [
    (
        Read,
        "open back forward snapshot read find ask screenshot scroll batch wait console tabs tab_new tab_select \
         ai_observe ai_extract ai_analyze_screenshot requests cookie_profiles start status close help session audit",
    ),
    (
        // A reload can send a form again.
        Write,
        "reload click hover fill type select check fill_form press drag upload download dialog tab_close ai_act \
         har_start har_stop context_create live_view emulate pdf trace_start trace_stop heap_snapshot \
         record_start record_stop",
    ),
    (Exec, "evaluate cookie_import state_save extensions"),
];

/// An argument that raises the tier of its action, unless it has the harmless value.
struct Raise {
    action: &'static str,
    argument: &'static str,
    harmless: Option<&'static str>,
    to: Tier,
}

const fn raise(action: &'static str, argument: &'static str, to: Tier) -> Raise {
    Raise { action, argument, harmless: None, to }
}

const RAISES: [Raise; 12] = [
    raise("screenshot", "path", Write),
    raise("screenshot", "overwrite", Write),
    raise("audit", "path", Write),
    raise("audit", "overwrite", Write),
    raise("start", "profile", Write),
    raise("start", "contextId", Write),
    raise("start", "proxyCountry", Write),
    raise("start", "cdpUrl", Exec),
    raise("start", "endpoint", Exec),
    raise("start", "headers", Exec),
    // Any other back end attaches to a browser or rents one.
    Raise { harmless: Some("local"), ..raise("start", "backend", Exec) },
    Raise { harmless: Some("status"), ..raise("session", "op", Write) },
];

fn listed(action: &str) -> Option<Tier> {
    ACTIONS.iter().find(|(_, names)| names.split_whitespace().any(|name| name == action)).map(|(tier, _)| *tier)
}

/// The least that an action needs.
pub(crate) fn of_action(action: &str) -> Tier {
    listed(action).unwrap_or(Exec)
}

/// Whether some call of `action` has exactly this tier.
pub(crate) fn reaches(action: &str, tier: Tier) -> bool {
    action == "batch" || of_action(action) == tier || RAISES.iter().any(|it| it.action == action && it.to == tier)
}

/// The least that a call with this argument needs.
pub(crate) fn of_argument(action: &str, argument: &str) -> Tier {
    let raise = RAISES.iter().find(|it| it.action == action && it.argument == argument && it.harmless.is_none());
    raise.map_or_else(|| of_action(action), |raise| raise.to)
}

/// The tier of a call, and the words for what in it needs that tier.
fn of_call(action: &str, arguments: &Map<String, Value>, saves_screenshots: bool) -> (Tier, String) {
    let is_raised = |raise: &&Raise| {
        let given = arguments.get(raise.argument).filter(|value| raise.action == action && !value.is_null());
        given.is_some_and(|value| raise.harmless.is_none_or(|harmless| value != harmless))
    };
    let mut needs = vec![(of_action(action), action.to_owned())];
    needs.extend(RAISES.iter().filter(is_raised).map(|it| (it.to, format!("{action} with {}", it.argument))));
    if action == "screenshot" && saves_screenshots {
        needs.push((Write, "saving a screenshot".to_owned()));
    }
    let steps = arguments.get("actions").and_then(Value::as_array).filter(|_| action == "batch");
    for (number, step) in (1..).zip(steps.into_iter().flatten().filter_map(Value::as_object)) {
        let name = step.get("action").and_then(Value::as_str).unwrap_or_default();
        let (tier, what) = of_call(name, step, saves_screenshots);
        needs.push((tier, format!("step {number} ({what})")));
    }
    needs.into_iter().rev().max_by_key(|(tier, _)| *tier).unwrap_or_default()
}

/// What a call may do at most.
#[derive(Clone, Copy)]
pub(crate) struct Caps {
    /// The user's cap on the whole session.
    pub(crate) session: Tier,
    /// The cap of the door or tool that took the call.
    pub(crate) caller: Tier,
    pub(crate) saves_screenshots: bool,
}

impl Caps {
    pub(crate) fn permit(self, action: &str, arguments: &Map<String, Value>) -> Result<()> {
        let (tier, what) = of_call(action, arguments, self.saves_screenshots);
        let cap = self.session.min(self.caller);
        if tier <= cap {
            return Ok(());
        }
        let hint = if tier > self.session {
            format!("nothing ran; only the user can permit it, with --allow {tier}")
        } else {
            format!(
                "nothing ran; use the tool browse_{tier} or browse if it is listed, or ask the user for --allow {tier}"
            )
        };
        Err(Error::new(Code::NotPermitted, format!("{what} needs the tier {tier}, and this call may only {cap}"))
            .hint(hint))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::catalog;

    #[test]
    fn every_action_has_a_tier_and_none_that_takes_a_path_is_a_read() {
        for action in catalog::actions() {
            assert!(listed(action.name).is_some(), "{} has no tier", action.name);
            if action.arguments().any(|argument| argument.name == "path") {
                assert!(of_argument(action.name, "path") > Read, "{}", action.name);
            }
        }
    }

    #[test]
    fn arguments_and_steps_raise_a_call() {
        let steps = json!([{"action": "open"}, {"action": "click"}, {"action": "evaluate"}, {"action": "evaluate"}]);
        for (action, arguments, tier, what) in [
            ("screenshot", json!({"path": null}), Read, "screenshot"),
            ("screenshot", json!({"path": "a.png"}), Write, "screenshot with path"),
            ("start", json!({"backend": "local"}), Read, "start"),
            ("start", json!({"profile": "a", "cdpUrl": "9222"}), Exec, "start with cdpUrl"),
            ("session", json!({"op": "status"}), Read, "session"),
            ("session", json!({"op": "retain"}), Write, "session with op"),
            ("batch", json!({"actions": [{"action": "read"}]}), Read, "batch"),
            ("batch", json!({"actions": steps}), Exec, "step 3 (evaluate)"),
        ] {
            assert_eq!(of_call(action, arguments.as_object().unwrap(), false), (tier, what.to_owned()));
        }
        assert_eq!(of_call("screenshot", &Map::new(), true).0, Write);
    }
}
