//! Looks actions up by name.

use serde_json::{Map, Value};
use tabwire_engine::Result;

use super::ActionInfo;
use crate::arguments::{invalid, suggest};

/// Every action, ordered by group.
#[derive(Clone, Copy)]
pub(crate) struct Catalog(pub(crate) &'static [&'static ActionInfo]);

impl Catalog {
    /// Checks an action that is to run as a step of another.
    pub(crate) fn prepare_step(self, mut arguments: Map<String, Value>) -> Result<(&'static str, super::Job)> {
        let action = self.take_action(&mut arguments)?;
        if !action.spec().can_be_step {
            return Err(invalid(format!("{} cannot be a step", action.name)).hint("send it as a call of its own"));
        }
        Ok((action.name, action.prepare(arguments, self)?))
    }

    pub(crate) fn named(self, name: &str) -> Option<&'static ActionInfo> {
        self.0.iter().copied().find(|action| action.name == name)
    }

    pub(crate) fn groups(self) -> impl Iterator<Item = &'static [&'static ActionInfo]> {
        self.0.chunk_by(|a, b| a.spec().group == b.spec().group)
    }

    /// The action that a wrong name probably meant.
    pub(crate) fn suggest(self, wrong: &str) -> Option<&'static ActionInfo> {
        let wrong = wrong.strip_prefix("browser_").unwrap_or(wrong);
        let folded = suggest::fold(wrong);
        let by_alias = self.0.iter().copied().find(|action| action.spec().aliases.contains(&folded.as_str()));
        by_alias.or_else(|| self.named(suggest::nearest(wrong, self.0.iter().map(|action| action.name))?))
    }

    /// Removes `action` from a call, and looks it up.
    pub(crate) fn take_action(self, call: &mut Map<String, Value>) -> Result<&'static ActionInfo> {
        let message = match call.shift_remove("action") {
            Some(Value::String(name)) => {
                if let Some(action) = self.named(&name) {
                    return Ok(action);
                }
                let message = format!("there is no action {}", suggest::quote(&name));
                if let Some(meant) = self.suggest(&name) {
                    return Err(invalid(format!("{message}; use {}", meant.name)).hint(meant.usage_hint()));
                }
                message
            }
            None | Some(Value::Null) => "action is missing".to_owned(),
            Some(_) => "action must be a string".to_owned(),
        };
        let names: Vec<_> = self.0.iter().map(|action| action.name).collect();
        Err(invalid(message).hint(format!("the actions are {}", names.join(", "))))
    }
}
