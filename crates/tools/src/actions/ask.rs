//! Typed questions about the page.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tabwire_engine::{
    self as engine, Result,
    ask::{Field, Kind},
};
use tabwire_policy::Tier;

use crate::{
    arguments::invalid,
    spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<Ask>()];

/// Get typed answers about the page without reading it. A value is null when the page does not say.
#[derive(Deserialize, JsonSchema)]
struct Ask {
    /// 1 to 20 questions by name: {"total":{"type":"number","instructions":"Order total"}}. The types are bool,
    /// choice (with options), text, number, date, datetime and duration; a number or a duration may have a unit.
    #[schemars(with = "BTreeMap<String, Question>")]
    fields: Map<String, Value>,
    /// Also show the viewport to the model, if it sees images.
    visual: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Question {
    r#type: Type,
    /// What is asked. By default the name.
    instructions: Option<String>,
    /// What a choice chooses from.
    options: Option<Vec<String>>,
    /// What a number or a duration is counted in. A duration is in seconds by default.
    unit: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Type {
    Bool,
    Choice,
    Text,
    Number,
    Date,
    Datetime,
    Duration,
}

impl Question {
    fn into_field(self, name: String) -> Field {
        let kind = match self.r#type {
            Type::Bool => Kind::Bool,
            Type::Choice => Kind::Choice,
            Type::Text => Kind::Text,
            Type::Number => Kind::Number,
            Type::Date => Kind::Date,
            Type::Datetime => Kind::Datetime,
            Type::Duration => Kind::Duration,
        };
        let mut field = Field::new(name, kind, self.instructions.unwrap_or_default());
        field.options = self.options.unwrap_or_default();
        field.unit = self.unit.filter(|unit| !unit.is_empty());
        field
    }
}

impl Action for Ask {
    const SPEC: Spec = Spec::new("ask", Group::Reading, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["fields"])
        .remark("typed answers");

    fn prepare(self) -> Result<Job> {
        let mut ask = engine::Ask::default();
        // The questions are parsed only here, because a JSON map keeps the caller's order and a typed map would not.
        for (name, question) in self.fields {
            let question = Question::deserialize(question).map_err(|error| invalid(error.to_string()))?;
            ask.fields.push(question.into_field(name));
        }
        ask.visual = self.visual.unwrap_or_default();
        ask.check().map_err(|error| invalid(&error.message))?;
        job(move |run| async move { run.session.ask(&ask, &run.call).await })
    }
}
