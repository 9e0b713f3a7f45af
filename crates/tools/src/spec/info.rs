//! The trait that an action implements, and what is derived from it.

use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use tabwire_engine::Result;

use super::{Catalog, Job, Spec};
use crate::arguments::{Argument, Shared, coerce, invalid, schema, validate};

/// The arguments of one action. The type's doc comment is the action's help.
pub(crate) trait Action: DeserializeOwned + JsonSchema {
    const SPEC: Spec;

    /// Checks the rules that a schema cannot state, and returns the work. Nothing has touched the browser yet.
    fn prepare(self) -> Result<Job>;
}

/// An action that runs or explains other actions, and so is given the catalog.
pub(crate) trait MetaAction: DeserializeOwned + JsonSchema {
    const SPEC: Spec;

    fn prepare(self, catalog: Catalog) -> Result<Job>;
}

impl<A: Action> MetaAction for A {
    const SPEC: Spec = <A as Action>::SPEC;

    fn prepare(self, _: Catalog) -> Result<Job> {
        Action::prepare(self)
    }
}

/// An action with its type erased, so that actions of different types fit in one list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    spec: Spec,
    derive_schema: fn() -> Value,
    prepare: fn(Value, Catalog) -> Result<Job>,
}

pub(crate) const fn entry<A: MetaAction>() -> Entry {
    Entry { spec: A::SPEC, derive_schema: schema::derive::<A>, prepare: prepare_typed::<A> }
}

fn prepare_typed<A: MetaAction>(arguments: Value, catalog: Catalog) -> Result<Job> {
    let unreadable = |error: serde_json::Error| invalid(error.to_string());
    let shared = Shared::deserialize(&arguments).map_err(unreadable)?;
    A::deserialize(arguments).map_err(unreadable)?.prepare(catalog)?.with(shared)
}

/// The description of one action: its name, its schema and its arguments. Front ends build their interfaces from it.
#[derive(Debug)]
pub struct ActionInfo {
    /// The value of `action` that picks it.
    pub name: &'static str,
    /// The arguments that a command line takes without their names, in order.
    pub positionals: &'static [&'static str],
    entry: Entry,
    schema: OnceLock<Value>,
    validator: OnceLock<Result<jsonschema::Validator>>,
}

impl ActionInfo {
    pub(crate) fn new(entry: Entry) -> Self {
        let Spec { name, positionals, .. } = entry.spec;
        Self { name, positionals, entry, schema: OnceLock::new(), validator: OnceLock::new() }
    }

    pub(crate) fn spec(&self) -> &Spec {
        &self.entry.spec
    }

    /// The JSON Schema of its arguments, which leaves out `action`.
    pub fn schema(&self) -> &Value {
        self.schema.get_or_init(|| schema::with_shared((self.entry.derive_schema)(), self.spec().shared.names()))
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
        self.arguments().filter(|argument| !self.spec().shared.names().contains(&argument.name))
    }

    pub(crate) fn takes(&self, name: &str) -> bool {
        self.arguments().any(|argument| argument.name == name)
    }

    /// The hint of an error in its arguments.
    pub(super) fn usage_hint(&self) -> String {
        let names: Vec<_> = self.arguments().map(|argument| argument.name).collect();
        let names = if names.is_empty() { "no arguments".to_owned() } else { names.join(", ") };
        format!("{} takes {names}", self.name)
    }

    /// Coerces and validates the arguments.
    pub(crate) fn prepare(&'static self, arguments: Map<String, Value>, catalog: Catalog) -> Result<Job> {
        let mut arguments = Value::Object(arguments);
        coerce::to_schema(&mut arguments, self.schema());
        let validator =
            self.validator.get_or_init(|| validate::compile(self.schema())).as_ref().map_err(Clone::clone)?;
        validate::arguments(self.name, self.schema(), validator, &arguments)
            .and_then(|()| {
                let checked = arguments.as_object().cloned().unwrap_or_default();
                Ok((self.entry.prepare)(arguments, catalog)?.made_from(self, checked))
            })
            .map_err(|error| if error.hint.is_empty() { error.hint(self.usage_hint()) } else { error })
    }
}
