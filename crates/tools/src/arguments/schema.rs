//! Derives plain, self-contained schemas, and reads arguments back out of them.

use std::sync::LazyLock;

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

use super::shared::Shared;

/// One argument of an action.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Argument<'a> {
    /// Its camelCase name.
    pub name: &'a str,
    /// What it means.
    pub description: &'a str,
    /// What it holds.
    pub kind: Kind,
    /// Whether every call must give it.
    pub required: bool,
    /// The values that it can have, if they are few.
    pub choices: Vec<&'a str>,
    pub(crate) schema: &'a Value,
}

/// What an argument holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A string.
    Text,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// `true` or `false`.
    Boolean,
    /// A list.
    List,
    /// An object.
    Object,
}

impl Kind {
    /// The first type that a schema names.
    pub(crate) fn of(schema: &Value) -> Self {
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("integer") => Self::Integer,
            Some("number") => Self::Number,
            Some("boolean") => Self::Boolean,
            Some("array") => Self::List,
            Some("object") => Self::Object,
            _ => Self::Text,
        }
    }
}

pub(crate) fn derive<T: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(simplify));
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// Nulls are dropped before validation, so no schema need mention them.
fn simplify(schema: &mut Schema) {
    for noise in ["title", "format", "default"] {
        schema.remove(noise);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(types) = schema.get_mut("type")
        && types[1] == "null"
    {
        *types = types[0].clone();
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".into(), false.into());
    }
}

/// Adds the named ones of the shared arguments to an action's schema.
pub(crate) fn with_shared(mut schema: Value, names: &[&str]) -> Value {
    static SHARED: LazyLock<Value> = LazyLock::new(derive::<Shared>);
    if schema.get("properties").is_none() {
        schema["properties"] = json!({});
        schema["additionalProperties"] = false.into();
    }
    for name in names {
        schema["properties"][name] = SHARED["properties"][name].clone();
    }
    schema
}

pub(crate) fn arguments(object: &Value) -> impl Iterator<Item = Argument<'_>> {
    object["properties"].as_object().into_iter().flatten().map(|(name, schema)| Argument {
        name,
        description: schema["description"].as_str().unwrap_or_default(),
        kind: Kind::of(schema),
        required: strings(&object["required"]).any(|required| required == name),
        choices: strings(&schema["enum"]).collect(),
        schema,
    })
}

pub(crate) fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// What a schema accepts, in a few words.
pub(crate) fn describe(schema: &Value) -> String {
    if schema.get("enum").is_some() {
        return strings(&schema["enum"]).collect::<Vec<_>>().join(" | ");
    }
    let range = |min: &str, max: &str| match (schema[min].as_u64(), schema[max].as_u64()) {
        (min, Some(max)) => format!(" {} to {max}", min.unwrap_or(0)),
        (Some(min), None) => format!(" from {min}"),
        (None, None) => String::new(),
    };
    match Kind::of(schema) {
        Kind::Text if schema["type"].is_array() => strings(&schema["type"]).collect::<Vec<_>>().join(" | "),
        Kind::Text => "string".to_owned(),
        Kind::Integer => format!("integer{}", range("minimum", "maximum")),
        Kind::Number => "number".to_owned(),
        Kind::Boolean => "true | false".to_owned(),
        Kind::Object => "object".to_owned(),
        Kind::List => format!("list of{} {}s", range("minItems", "maxItems"), describe(&schema["items"])),
    }
}
