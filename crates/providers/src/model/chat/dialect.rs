//! Restates a JSON Schema in the subset that a service can enforce while it writes.
//!
//! What is dropped here is still checked afterwards, against the original.

use serde_json::{Map, Value};

const STRUCTURE: [&str; 6] = ["type", "enum", "const", "description", "required", "$ref"];

/// Keywords that constrain a value in ways that the subset cannot express.
const INEXPRESSIBLE: [&str; 7] =
    ["allOf", "not", "if", "patternProperties", "prefixItems", "dependentSchemas", "$dynamicRef"];

pub(crate) struct Dialect {
    /// Whether an object may have properties that it does not require.
    pub(crate) optional_properties: bool,
    /// The limits that it enforces, beside the structure.
    pub(crate) limits: &'static [&'static str],
}

impl Dialect {
    /// Restates the schema with no additional properties on any object. Returns `None` if enforcing the result could
    /// reject a value that the caller wants.
    pub(crate) fn restate(&self, schema: &Value) -> Option<Value> {
        let is_union = schema.get("anyOf").or(schema.get("oneOf")).is_some();
        if is_union { None } else { self.part(schema) }
    }

    fn part(&self, schema: &Value) -> Option<Value> {
        let mut restated = Map::new();
        for (keyword, value) in schema.as_object()? {
            let keyword = if keyword == "oneOf" { "anyOf" } else { keyword };
            let value = match keyword {
                "properties" | "$defs" | "definitions" => {
                    let parts = value.as_object()?.iter().map(|(name, part)| Some((name.clone(), self.part(part)?)));
                    Value::Object(parts.collect::<Option<_>>()?)
                }
                "anyOf" => value.as_array()?.iter().map(|part| self.part(part)).collect::<Option<_>>()?,
                "items" => self.part(value)?,
                "additionalProperties" if value != false => return None,
                "$ref" if !value.as_str()?.starts_with("#/$defs/") => return None,
                _ if INEXPRESSIBLE.contains(&keyword) => return None,
                _ if STRUCTURE.contains(&keyword) || self.limits.contains(&keyword) => value.clone(),
                _ => continue,
            };
            restated.insert(keyword.to_owned(), value);
        }
        let lists = |list: &Value, word: &str| {
            list == word || list.as_array().is_some_and(|all| all.iter().any(|it| it == word))
        };
        if lists(&schema["type"], "object") {
            let mut names = schema.get("properties")?.as_object()?.keys();
            if !self.optional_properties && !names.all(|name| lists(&schema["required"], name)) {
                return None;
            }
            restated.insert("additionalProperties".to_owned(), false.into());
        }
        let is_typed = ["type", "anyOf", "$ref"].iter().any(|keyword| restated.contains_key(*keyword));
        let lacks_items = lists(&schema["type"], "array") && !restated.contains_key("items");
        (is_typed && !lacks_items).then(|| restated.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const STRICT: Dialect = Dialect { optional_properties: false, limits: &["maxItems"] };
    const LENIENT: Dialect = Dialect { optional_properties: true, limits: &[] };

    fn with(property: Value) -> Value {
        json!({"type": "object", "properties": {"not": property}, "required": ["not"]})
    }

    #[test]
    fn objects_are_closed_and_unknown_limits_dropped() {
        let list = json!({"type": "array", "maxItems": 3, "items": {"oneOf": [{"type": "string", "minLength": 1}]}});
        let mut restated = with(json!({"type": "array", "maxItems": 3, "items": {"anyOf": [{"type": "string"}]}}));
        restated["additionalProperties"] = false.into();
        assert_eq!(STRICT.restate(&with(list)), Some(restated));
    }

    #[test]
    fn what_closing_would_change_is_not_restated() {
        let optional = json!({"type": "object", "properties": {"a": {"type": "string"}}});
        assert!(STRICT.restate(&optional).is_none() && LENIENT.restate(&optional).is_some());
        let map = json!({"type": "object", "properties": {}, "additionalProperties": {"type": "number"}});
        for open in [json!({"type": "object"}), map, json!({}), json!(true), json!({"type": "string", "not": {}})] {
            assert_eq!(LENIENT.restate(&with(open)), None);
        }
    }
}
