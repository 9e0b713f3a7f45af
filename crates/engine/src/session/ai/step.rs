//! The few actions that a model may choose. It cannot run a script, open an address or name a file.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabwire_snapshot::Line;

use crate::types::Result;

pub(crate) const GUIDE: &str = "`ref` is an element's ref as the page shows it, such as @e4. `action` is one of:
click, hover, check, uncheck: `value` is null.
fill: replaces a field's content with `value`.
select: chooses the option `value` of a dropdown.
press: presses the key `value`, such as Enter. `ref` may be null.
scroll: brings `ref` into view, or with a null `ref` moves down the page.";

const ACTIONS: [&str; 8] = ["click", "hover", "check", "uncheck", "fill", "select", "press", "scroll"];

/// One action that a model chose. It serializes to the JSON of that action, and names its element by ref.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    action: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<String>,
    #[serde(flatten)]
    argument: Option<Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Argument {
    Value(String),
    Values([String; 1]),
    Checked(bool),
    Key(String),
}

/// A step as the model wrote it.
#[derive(Deserialize)]
pub(crate) struct Proposal {
    action: Option<String>,
    #[serde(rename = "ref")]
    reference: Option<String>,
    value: Option<String>,
}

/// The JSON Schema of a [`Proposal`], with the given `properties` placed before its own.
pub(crate) fn schema(mut properties: Value) -> Value {
    properties["action"] = json!({"type": "string", "enum": ACTIONS});
    properties["ref"] = json!({"type": ["string", "null"]});
    properties["value"] = json!({"type": ["string", "null"]});
    let required: Vec<_> = properties.as_object().into_iter().flatten().map(|(name, _)| name).collect();
    json!({"type": "object", "properties": properties, "required": required})
}

impl Proposal {
    /// Validates the proposal, and returns the step with its element's snapshot line. The ref must belong to one of the
    /// `shown` lines, because a page can put any ref in its text.
    pub(crate) fn check(self, shown: &[Line]) -> Result<(Step, String), &'static str> {
        let find = |reference: String| {
            let number = reference.trim().trim_start_matches('@').strip_prefix('e')?.parse().ok()?;
            shown.iter().find(|line| line.reference() == Some(number)).map(|line| (number, line.text()))
        };
        let reference = self.reference.filter(|reference| !reference.is_empty());
        let element =
            reference.map(|it| find(it).ok_or("the model named an element that it was not shown")).transpose()?;
        let value = self.value.ok_or("the model gave no value for an action that needs one");
        let (action, argument) = match self.action.as_deref() {
            Some("click") => ("click", None),
            Some("hover") => ("hover", None),
            Some("scroll") => ("scroll", None),
            Some("check") => ("check", Some(Argument::Checked(true))),
            Some("uncheck") => ("check", Some(Argument::Checked(false))),
            Some("fill") => ("fill", Some(Argument::Value(value?))),
            Some("select") => ("select", Some(Argument::Values([value?]))),
            Some("press") => ("press", Some(Argument::Key(value?))),
            _ => return Err("the model chose an action that is not open to it"),
        };
        if element.is_none() && !matches!(action, "press" | "scroll") {
            return Err("the model named no element");
        }
        let selector = element.map(|(number, _)| format!("@e{number}"));
        Ok((Step { action, selector, argument }, element.map_or("", |(_, line)| line).to_owned()))
    }
}
