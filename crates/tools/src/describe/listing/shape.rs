//! Schemas in the plain form that every model's API takes.

use serde_json::{Map, Value, json};

use crate::arguments::Kind;

pub(super) fn object(properties: Map<String, Value>, required: &[&str]) -> Map<String, Value> {
    let root = [("type", json!("object")), ("properties", properties.into()), ("required", json!(required))];
    root.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// The argument that takes any others as JSON text. Some hosts let a model write no key that a schema lacks, and some
/// APIs refuse an object without properties.
pub(super) const MORE: &str = "arguments";

/// The schema of any action: the commonest arguments, and the rest in `MORE`.
pub(super) fn any_action() -> Map<String, Value> {
    let names = ["action", "url", "selector", "value", MORE];
    object(names.into_iter().map(|name| (name.to_owned(), json!({"type": "string"}))).collect(), &["action"])
}

/// Reduces a schema to a single type, without descriptions or limits, because some model APIs accept nothing more.
pub(super) fn shape(schema: &Value) -> Value {
    // Those APIs also need every key to be declared, so a map becomes a list of objects with a `name` field.
    if schema["additionalProperties"].get("properties").is_some() {
        let mut items = shape(&schema["additionalProperties"]);
        items["properties"]["name"] = json!({"type": "string"});
        return json!({"type": "array", "items": items});
    }
    let mut shape = json!({"type": schema["type"].get(0).unwrap_or(&schema["type"])});
    if shape["type"] == "object" && schema.get("properties").is_none() {
        // Any argument can be sent as JSON text.
        return json!({"type": "string"});
    }
    if let Some(choices) = schema.get("enum") {
        shape["enum"] = choices.clone();
    }
    if Kind::of(schema) == Kind::List {
        shape["items"] = self::shape(&schema["items"]);
    }
    if let Some(properties) = schema["properties"].as_object() {
        shape["properties"] = properties.iter().map(|(name, schema)| (name, self::shape(schema))).collect();
    }
    shape
}

/// Widens `listed` so that it also accepts what `other` accepts, for when two actions have an argument of the same
/// name.
pub(super) fn widen(listed: &mut Value, other: &Value) {
    if listed["type"] != other["type"] {
        // Any argument can be sent as a string.
        *listed = json!({"type": "string"});
    }
    let Value::Object(listed) = listed else { return };
    match (listed.get_mut("enum"), other.get("enum")) {
        (Some(Value::Array(choices)), Some(Value::Array(others))) => {
            let more: Vec<_> = others.iter().filter(|choice| !choices.contains(choice)).cloned().collect();
            choices.extend(more);
        }
        _ => drop(listed.shift_remove("enum")),
    }
    if let Some(items) = listed.get_mut("items") {
        widen(items, &other["items"]);
    }
    for (name, inner) in other["properties"].as_object().into_iter().flatten() {
        if let Value::Object(properties) = listed.entry("properties").or_insert_with(|| json!({})) {
            widen(properties.entry(name).or_insert_with(|| inner.clone()), inner);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_widened_shape_takes_both() {
        let choice = |choices: &[&str]| json!({"type": "string", "enum": choices});
        for (mut listed, other, both) in [
            (choice(&["a", "b"]), choice(&["b", "c"]), choice(&["a", "b", "c"])),
            (choice(&["a"]), json!({"type": "string"}), json!({"type": "string"})),
            (json!({"type": "integer"}), choice(&["a"]), json!({"type": "string"})),
        ] {
            widen(&mut listed, &other);
            assert_eq!(listed, both);
        }
    }
}
