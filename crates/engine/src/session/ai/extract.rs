//! Reads a page into the caller's own schema.

use jsonschema::Validator;
use serde_json::{Value, json};
use tabwire_policy::untrusted;
use tabwire_providers::{ChatReply, ChatRequest};
use tabwire_targeting::hosted::fit_tokens;

use super::{
    consultation::Consultation,
    observe::{AiAnswer, Finding},
};
use crate::{
    session::lifecycle::Session,
    types::{Call, Code, Error, Locator, Result},
};

const SYSTEM: &str = "You extract data from a web page. Reply with only JSON that matches the schema. Copy values from \
    the page and never invent one: where the page does not say, use null or leave the property out, as the schema allows.";

const MAX_SCHEMA_BYTES: usize = 32 << 10;
const MAX_FAULTS: usize = 5;
/// How much of a wrong reply the model is shown again.
const ECHO_TOKENS: usize = 800;
/// Model APIs take only an object at the root, so any other value is asked for under this key.
const WRAPPER: &str = "value";

/// A caller's JSON Schema that is known to be usable.
#[derive(Debug)]
pub struct ReplySchema {
    validator: Validator,
    /// The schema as the model gets it.
    asked: Value,
    is_wrapped: bool,
}

/// What is wrong with a reply: in full for the model, and without the page's words for the caller.
struct Mismatch {
    for_model: String,
    for_caller: String,
}

impl ReplySchema {
    /// Checks a schema. A `$ref` may point only into the schema itself: no file or address is ever read.
    pub fn new(schema: &Value) -> Result<Self> {
        let invalid = |message: String| {
            Error::new(Code::InvalidArguments, message).hint("give a JSON Schema whose every $ref starts with #")
        };
        if !schema.is_object() || schema.to_string().len() > MAX_SCHEMA_BYTES {
            return Err(invalid(format!("schema must be an object of {MAX_SCHEMA_BYTES} bytes at most")));
        }
        let validator = jsonschema::options().offline().should_validate_formats(true).build(schema);
        let validator = validator.map_err(|error| invalid(format!("schema is not usable: {error}")))?;
        // `{"price": "number"}` is a valid schema of unknown keywords, which would let any reply through.
        let keywords = ["type", "properties", "items", "enum", "const", "anyOf", "oneOf", "allOf", "$ref"];
        if keywords.iter().all(|keyword| schema.get(keyword).is_none()) {
            return Err(invalid("schema has no type".to_owned())
                .hint(r#"give a JSON Schema, such as {"type":"object","properties":{"price":{"type":"number"}}}"#));
        }
        let is_wrapped = schema["type"] != "object";
        Ok(Self { validator, asked: if is_wrapped { wrapped(schema) } else { schema.clone() }, is_wrapped })
    }

    fn read(&self, reply: &ChatReply) -> Result<Value, Mismatch> {
        let not_json = || Mismatch { for_model: "it is not JSON".to_owned(), for_caller: "is not JSON".to_owned() };
        let mut data: Value = reply.json().map_err(|_| not_json())?;
        if let Some(inner) = data.get_mut(WRAPPER).filter(|_| self.is_wrapped) {
            data = inner.take();
        }
        let faults: Vec<_> = self.validator.iter_errors(&data).take(MAX_FAULTS).collect();
        let Some(first) = faults.first() else { return Ok(data) };
        let each = faults.iter().map(|fault| format!("at {:?}: {}", fault.instance_path().as_str(), fault.masked()));
        Err(Mismatch {
            for_model: each.collect::<Vec<_>>().join("\n"),
            for_caller: format!("breaks the schema's rule {}", first.schema_path()),
        })
    }
}

fn wrapped(schema: &Value) -> Value {
    let mut inner = schema.clone();
    repoint(&mut inner);
    let mut outer = json!({"type": "object", "required": [WRAPPER]});
    for key in ["$schema", "$defs", "definitions"] {
        if let Some(value) = inner.as_object_mut().and_then(|inner| inner.shift_remove(key)) {
            outer[key] = value;
        }
    }
    outer["properties"] = json!({WRAPPER: inner});
    outer
}

/// Rewrites each `$ref` into the root schema to point to its new place in the wrapper. Definitions stay at the top
/// level, where model APIs look for them.
fn repoint(schema: &mut Value) {
    if let Some(Value::String(target)) = schema.get_mut("$ref")
        && (target == "#" || target.starts_with("#/"))
        && !(target.starts_with("#/$defs/") || target.starts_with("#/definitions/"))
    {
        target.insert_str(1, &format!("/properties/{WRAPPER}"));
    }
    match schema {
        Value::Object(parts) => parts.values_mut().for_each(repoint),
        Value::Array(parts) => parts.iter_mut().for_each(repoint),
        _ => {}
    }
}

impl Session {
    /// Data from the page that matches `schema`. A reply that does not match gets one attempt at repair.
    pub async fn ai_extract(
        &self,
        instruction: &str,
        schema: &ReplySchema,
        scope: Option<&Locator>,
        call: &Call,
    ) -> Result<AiAnswer> {
        let mut model = Consultation::begin(self, call)?;
        let model_view = self.model_view(scope, true, call).await?;
        // The schema is also put in the prompt, because local servers enforce it without showing it to the model.
        let mut request = ChatRequest::new(SYSTEM, format!("Schema: {}\n\nInstruction: {instruction}", schema.asked));
        request.schema = Some(schema.asked.clone());
        let (reply, _) = model.ask_about(&model_view, request.clone(), call).await?;
        let data = match schema.read(&reply) {
            Ok(data) => data,
            Err(Mismatch { for_model, .. }) => {
                let (said, faults) = (fit_tokens(&reply.text, ECHO_TOKENS), fit_tokens(&for_model, ECHO_TOKENS));
                let last_time = untrusted(&format!("{said}\nFaults:\n{faults}"));
                request.prompt += &format!("\n\nYour last reply did not match the schema. Correct it.\n{last_time}");
                let (reply, _) = model.ask_about(&model_view, request, call).await?;
                let still =
                    |it: Mismatch| model.unusable(format!("after one repair, the reply still {}", it.for_caller));
                schema.read(&reply).map_err(still)?
            }
        };
        Ok(model.answer(Finding::Data { data }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapped_schema_accepts_what_the_original_does() {
        let leaf = json!({"$ref": "#/$defs/leaf"});
        let tree =
            json!({"type": "array", "items": {"anyOf": [leaf, {"$ref": "#"}]}, "$defs": {"leaf": {"type": "number"}}});
        let asked = jsonschema::validator_for(&ReplySchema::new(&tree).unwrap().asked).unwrap();
        assert!(asked.is_valid(&json!({"value": [1, [2, [3]]]})));
        assert!(!asked.is_valid(&json!({"value": [1, ["2"]]})));
    }

    #[test]
    fn a_schema_that_only_refers_to_itself_ends() {
        let circle = json!({"type": "string", "allOf": [{"$ref": "#"}]});
        let reply = ChatReply::new("1", 0, 0);
        assert!(ReplySchema::new(&circle).ok().is_none_or(|schema| schema.read(&reply).is_err()));
    }
}
