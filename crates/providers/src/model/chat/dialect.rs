//! Restates a JSON Schema in the subset that a service can enforce while it writes.
//!
//! What is dropped here is still checked afterwards, against the original.

use serde_json::{Map, Value};

use super::{ChatReply, ChatRequest};
use crate::model::error::ModelError;

const STRUCTURE: [&str; 6] = ["type", "enum", "const", "description", "required", "$ref"];

/// Keywords that constrain a value in ways that the subset cannot express.
const INEXPRESSIBLE: [&str; 7] =
    ["allOf", "not", "if", "patternProperties", "prefixItems", "dependentSchemas", "$dynamicRef"];

pub(crate) struct Dialect {
    /// How many properties the whole schema may have that their objects do not require.
    pub(crate) max_optional_properties: usize,
    /// Whether a definition may refer to itself, directly or through others.
    pub(crate) recursion: bool,
    /// The limits that it enforces, beside the structure.
    pub(crate) limits: &'static [&'static str],
}

impl Dialect {
    /// Posts with the request's schema restated. If the service refuses that, as it may for a limit that we do not know
    /// of, it is asked once more without enforcing any.
    pub(crate) async fn enforcing<Reply: Future<Output = Result<ChatReply, ModelError>>>(
        &self,
        request: &ChatRequest,
        post: impl Fn(Option<Value>) -> Reply,
    ) -> Result<ChatReply, ModelError> {
        let restated = request.schema.as_ref().and_then(|schema| self.restate(schema));
        let is_enforced = restated.is_some();
        match post(restated).await {
            Err(error) if is_enforced && error.status == Some(400) && !error.needs_user() => post(None).await,
            result => result,
        }
    }

    /// Restates the schema with no additional properties on any object. Returns `None` if enforcing the result could
    /// reject a value that the caller wants.
    pub(crate) fn restate(&self, schema: &Value) -> Option<Value> {
        let is_union = schema.get("anyOf").or(schema.get("oneOf")).is_some();
        let mut optional = 0;
        let restated = self.part(schema, &mut optional)?;
        let is_refused = optional > self.max_optional_properties || (!self.recursion && is_recursive(&restated));
        (!is_union && !is_refused).then_some(restated)
    }

    fn part(&self, schema: &Value, optional: &mut usize) -> Option<Value> {
        let mut restated = Map::new();
        for (keyword, value) in schema.as_object()? {
            let keyword = if keyword == "oneOf" { "anyOf" } else { keyword };
            let value = match keyword {
                "properties" | "$defs" | "definitions" => {
                    let parts =
                        value.as_object()?.iter().map(|(name, part)| Some((name.clone(), self.part(part, optional)?)));
                    Value::Object(parts.collect::<Option<_>>()?)
                }
                "anyOf" => value.as_array()?.iter().map(|part| self.part(part, optional)).collect::<Option<_>>()?,
                "items" => self.part(value, optional)?,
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
            let names = schema.get("properties")?.as_object()?.keys();
            *optional += names.filter(|name| !lists(&schema["required"], name)).count();
            restated.insert("additionalProperties".to_owned(), false.into());
        }
        // OpenAI refuses a description beside a reference, which Pydantic writes for a described nested model.
        if restated.contains_key("$ref") {
            restated.remove("description");
        }
        let is_typed = ["type", "anyOf", "$ref"].iter().any(|keyword| restated.contains_key(*keyword));
        let lacks_items = lists(&schema["type"], "array") && !restated.contains_key("items");
        (is_typed && !lacks_items).then(|| restated.into())
    }
}

/// Whether some definition leads back to itself. Those that refer to no remaining one are peeled off until none can be.
fn is_recursive(schema: &Value) -> bool {
    let definitions = schema["$defs"].as_object().into_iter().flatten();
    let mut left: Vec<_> = definitions.map(|(name, part)| (format!("\"#/$defs/{name}\""), part.to_string())).collect();
    while let Some(leaf) = left.iter().position(|(_, text)| left.iter().all(|(link, _)| !text.contains(link))) {
        left.swap_remove(leaf);
    }
    !left.is_empty()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const STRICT: Dialect = Dialect { max_optional_properties: 0, recursion: true, limits: &["maxItems"] };
    const LENIENT: Dialect = Dialect { max_optional_properties: 2, recursion: false, limits: &[] };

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
    fn what_a_service_is_known_to_refuse_is_not_sent() {
        let mut nested = with(json!({"$ref": "#/$defs/Part", "description": "As Pydantic writes it"}));
        nested["$defs"] = json!({"Part": with(json!({"$ref": "#/$defs/Leaf"})), "Leaf": {"type": "string"}});
        assert_eq!(LENIENT.restate(&nested).unwrap()["properties"]["not"], json!({"$ref": "#/$defs/Part"}));
        nested["$defs"]["Leaf"] = json!({"type": "array", "items": {"$ref": "#/$defs/Part"}});
        assert!(STRICT.restate(&nested).is_some() && LENIENT.restate(&nested).is_none());
        let text = json!({"type": "string"});
        assert_eq!(LENIENT.restate(&json!({"type": "object", "properties": {"a": text, "b": text, "c": text}})), None);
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
