//! Keeps secrets out of a recorded action, and keeps a replay from running an action that lacks one.

use serde_json::{Map, Value};
use tabwire_engine::{Named, Result};
use tabwire_policy::{Redactor, Secrets};

use crate::arguments::invalid;

const LEFT_OUT: &str = "[secret not recorded]";
const TYPED: [&str; 3] = ["value", "values", "promptText"];
/// A shorter secret, such as the user name `admin`, is likely to appear in a URL or a selector by coincidence.
const MIN_UNTYPED_BYTES: usize = 8;

/// Replaces the secrets that cannot be written as `${NAME}` with a marker. Returns false if it replaced any.
pub(super) fn leave_out(action: &mut Map<String, Value>, elements: &[Named], redactor: &Redactor) -> bool {
    let mut is_whole = true;
    if elements.first().is_some_and(|field| field.is_password)
        && let Some(Value::String(key)) = action.get_mut("key")
        && key.strip_prefix("Shift+").unwrap_or(key).chars().count() == 1
    {
        (*key, is_whole) = (LEFT_OUT.to_owned(), false);
    }
    let arguments = action.iter_mut().filter(|(name, _)| *name != "action");
    let mut open: Vec<_> = arguments.map(|(name, value)| (name.as_str(), value)).collect();
    while let Some((name, value)) = open.pop() {
        match value {
            Value::Array(items) => open.extend(items.iter_mut().map(|item| (name, item))),
            Value::Object(fields) => open.extend(fields.iter_mut().map(|(name, field)| (name.as_str(), field))),
            Value::String(text) if Secrets::placeholder(text).is_none() => {
                for (place, _) in redactor.find(text).into_iter().rev() {
                    let is_parameter = text[..place.start].ends_with('=');
                    if TYPED.contains(&name) || is_parameter || place.len() >= MIN_UNTYPED_BYTES {
                        text.replace_range(place, LEFT_OUT);
                        is_whole = false;
                    }
                }
            }
            _ => {}
        }
    }
    is_whole
}

/// Refuses an action from a script in which a secret was left out.
pub(crate) fn check_whole(arguments: &Map<String, Value>) -> Result<()> {
    let mut open: Vec<_> = arguments.values().collect();
    while let Some(value) = open.pop() {
        match value {
            Value::Array(items) => open.extend(items),
            Value::Object(fields) => open.extend(fields.values()),
            Value::String(text) if text.contains(LEFT_OUT) => {
                return Err(invalid("a secret was left out when this action was recorded")
                    .hint(format!("edit the script where it says {LEFT_OUT}")));
            }
            _ => {}
        }
    }
    Ok(())
}
