//! The table of actions.

use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;
use serde_json::{Map, Value};
use tabwire_engine::Result;

use crate::{
    actions::{
        ai, ask, batch, cookies, debugging, files, forms, handoff, inspect, navigate, pointer, session, tabs, traffic,
    },
    arguments::{Argument, Shared, coerce, invalid, schema, suggest, validate},
    help,
    spec::{Action, Job},
};

// Which of the shared arguments an action takes.
pub(crate) const NONE: &[&str] = &[];
pub(crate) const TIMED: &[&str] = &["timeoutMs"];
pub(crate) const SHOWS: &[&str] = &["timeoutMs", "changes"];
pub(crate) const LOOKS: &[&str] = &["tabId", "timeoutMs"];
pub(crate) const ACTS: &[&str] = &["tabId", "timeoutMs", "changes"];
/// The group of the actions that need a chat model. Over MCP they are a tool of their own.
pub(crate) const AI: &str = "ai";

pub(crate) static PAGE_ACTIONS: [ActionInfo; 34] = [
    entry::<navigate::Open>("open", "navigation", ACTS, &["url"]),
    entry::<navigate::Back>("back", "navigation", ACTS, &[]),
    entry::<navigate::Forward>("forward", "navigation", ACTS, &[]),
    entry::<navigate::Reload>("reload", "navigation", ACTS, &[]),
    entry::<inspect::Snapshot>("snapshot", "reading", LOOKS, &["selector"]),
    entry::<inspect::Read>("read", "reading", LOOKS, &["selector"]),
    entry::<inspect::Find>("find", "reading", LOOKS, &["text"]),
    entry::<ask::Ask>("ask", "reading", LOOKS, &["fields"]),
    entry::<files::Screenshot>("screenshot", "reading", LOOKS, &["path"]),
    entry::<pointer::Click>("click", "input", ACTS, &["selector"]),
    entry::<pointer::Hover>("hover", "input", ACTS, &["selector"]),
    entry::<forms::Fill>("fill", "input", ACTS, &["selector", "value"]),
    entry::<forms::Type>("type", "input", ACTS, &["selector", "value"]),
    entry::<forms::Select>("select", "input", ACTS, &["selector", "values"]),
    entry::<forms::Check>("check", "input", ACTS, &["selector", "checked"]),
    entry::<forms::FillForm>("fill_form", "input", ACTS, &["fields"]),
    entry::<forms::Press>("press", "input", ACTS, &["selector", "key"]),
    entry::<pointer::Scroll>("scroll", "input", ACTS, &["selector"]),
    entry::<pointer::Drag>("drag", "input", ACTS, &["selector", "to"]),
    entry::<files::Upload>("upload", "files", ACTS, &["selector", "paths"]),
    entry::<files::Download>("download", "files", ACTS, &["selector", "path"]),
    entry::<batch::Batch>("batch", "flow", ACTS, &["actions"]),
    entry::<navigate::Wait>("wait", "flow", ACTS, &["selector"]),
    entry::<navigate::Dialog>("dialog", "flow", ACTS, &["accept", "promptText"]),
    entry::<inspect::Evaluate>("evaluate", "scripts", ACTS, &["script", "selector"]),
    entry::<inspect::Console>("console", "scripts", LOOKS, &["level"]),
    entry::<tabs::Tabs>("tabs", "tab", TIMED, &[]),
    entry::<tabs::TabNew>("tab_new", "tab", SHOWS, &["url"]),
    entry::<tabs::TabSelect>("tab_select", "tab", SHOWS, &["tabId"]),
    entry::<tabs::TabClose>("tab_close", "tab", TIMED, &["tabId"]),
    entry::<ai::Act>("ai_act", AI, ACTS, &["instruction"]),
    entry::<ai::Observe>("ai_observe", AI, LOOKS, &["instruction"]),
    entry::<ai::Extract>("ai_extract", AI, LOOKS, &["instruction", "schema"]),
    entry::<ai::AnalyzeScreenshot>("ai_analyze_screenshot", AI, LOOKS, &["instruction"]),
];

/// Every action, in the order of the manual.
pub fn actions() -> &'static [&'static ActionInfo] {
    static ALL: LazyLock<Vec<&ActionInfo>> = LazyLock::new(|| {
        let topics: [&[ActionInfo]; 6] = [
            &PAGE_ACTIONS,
            &traffic::ACTIONS,
            &debugging::ACTIONS,
            &cookies::ACTIONS,
            &session::ACTIONS,
            &handoff::ACTIONS,
        ];
        topics.into_iter().flatten().collect()
    });
    &ALL
}

/// What there is to know about one action.
#[derive(Debug)]
pub struct ActionInfo {
    /// The value of `action` that picks it.
    pub name: &'static str,
    /// The arguments that a command line takes without their names, in order.
    pub positionals: &'static [&'static str],
    pub(crate) group: &'static str,
    pub(crate) shared: &'static [&'static str],
    derive_schema: fn() -> Value,
    prepare_typed: fn(Value) -> Result<Job>,
    schema: OnceLock<Value>,
    validator: OnceLock<Result<jsonschema::Validator>>,
}

pub(crate) const fn entry<A: Action>(
    name: &'static str,
    group: &'static str,
    shared: &'static [&'static str],
    positionals: &'static [&'static str],
) -> ActionInfo {
    ActionInfo {
        name,
        positionals,
        group,
        shared,
        derive_schema: schema::derive::<A>,
        prepare_typed: prepare_typed::<A>,
        schema: OnceLock::new(),
        validator: OnceLock::new(),
    }
}

fn prepare_typed<A: Action>(arguments: Value) -> Result<Job> {
    let unreadable = |error: serde_json::Error| invalid(error.to_string());
    let shared = Shared::deserialize(&arguments).map_err(unreadable)?;
    A::deserialize(arguments).map_err(unreadable)?.prepare()?.with(shared)
}

impl ActionInfo {
    /// The JSON Schema of its arguments, which leaves out `action`.
    pub fn schema(&self) -> &Value {
        self.schema.get_or_init(|| schema::with_shared((self.derive_schema)(), self.shared))
    }

    /// What it does, in a sentence or two.
    pub fn description(&self) -> &str {
        self.schema()["description"].as_str().unwrap_or_default()
    }

    /// Its arguments: its own, then those that it shares with other actions.
    pub fn arguments(&self) -> impl Iterator<Item = Argument<'_>> {
        schema::arguments(self.schema())
    }

    pub(crate) fn own_arguments(&self) -> impl Iterator<Item = Argument<'_>> {
        self.arguments().filter(|argument| !self.shared.contains(&argument.name))
    }

    /// Coerces and validates the arguments.
    pub(crate) fn prepare(&self, arguments: Map<String, Value>) -> Result<Job> {
        let mut arguments = Value::Object(arguments);
        coerce::to_schema(&mut arguments, self.schema());
        let validator =
            self.validator.get_or_init(|| validate::compile(self.schema())).as_ref().map_err(Clone::clone)?;
        validate::arguments(self, validator, &arguments)
            .and_then(|()| {
                let source = arguments.as_object().cloned().unwrap_or_default();
                Ok((self.prepare_typed)(arguments)?.made_from(self.name, source))
            })
            .map_err(|error| if error.hint.is_empty() { error.hint(help::usage_hint(self)) } else { error })
    }
}

pub(crate) fn named(name: &str) -> Option<&'static ActionInfo> {
    actions().iter().copied().find(|action| action.name == name)
}

/// Removes `action` from a call, and looks it up.
pub(crate) fn take_action(call: &mut Map<String, Value>) -> Result<&'static ActionInfo> {
    let message = match call.shift_remove("action") {
        Some(Value::String(name)) => match (named(&name), suggest::action(&name)) {
            (Some(action), _) => return Ok(action),
            (None, Some(meant)) => {
                let message = format!("there is no action {}; use {}", suggest::quote(&name), meant.name);
                return Err(invalid(message).hint(help::usage_hint(meant)));
            }
            (None, None) => format!("there is no action {}", suggest::quote(&name)),
        },
        None | Some(Value::Null) => "action is missing".to_owned(),
        Some(_) => "action must be a string".to_owned(),
    };
    let names: Vec<_> = actions().iter().map(|action| action.name).collect();
    Err(invalid(message).hint(format!("the actions are {}", names.join(", "))))
}
