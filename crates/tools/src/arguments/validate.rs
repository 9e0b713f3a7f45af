//! Checks arguments against their schema, and explains the errors in terms that the caller can act on.

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind as Fault};
use serde_json::Value;
use tabwire_engine::{Code, Error, Result};

use super::{
    schema::{self, Kind},
    shared::invalid,
    suggest,
};

/// More faults than this would bury the first.
const MAX_FAULTS: usize = 3;

pub(crate) fn compile(schema: &Value) -> Result<Validator> {
    jsonschema::draft7::new(schema).map_err(|error| Error::new(Code::Internal, format!("a schema is wrong: {error}")))
}

pub(crate) fn arguments(action: &str, schema: &Value, validator: &Validator, arguments: &Value) -> Result<()> {
    if validator.is_valid(arguments) {
        return Ok(());
    }
    if let Some(error) = validator.iter_errors(arguments).find_map(|error| too_long(schema, &error)) {
        return Err(error);
    }
    // A wrong name usually explains a missing argument too.
    let (unknown, other): (Vec<_>, Vec<_>) =
        validator.iter_errors(arguments).partition(|error| matches!(error.kind(), Fault::AdditionalProperties { .. }));
    let errors = if unknown.is_empty() { other } else { unknown };
    let mut faults: Vec<_> = errors.iter().flat_map(|error| explain(action, schema, error)).take(MAX_FAULTS).collect();
    faults.dedup();
    Err(invalid(faults.join("; ")))
}

fn too_long(schema: &Value, error: &ValidationError<'_>) -> Option<Error> {
    let Fault::MaxItems { limit } = error.kind() else { return None };
    let (place, schema) = locate(schema, error.instance_path().as_str());
    let message = format!("{place} has {} items, and the limit is {limit}", error.instance().as_array()?.len());
    // A list of fixed length cannot be split over several calls, so it gets the ordinary error instead.
    (schema["minItems"] != *limit).then(|| Error::new(Code::LimitExceeded, message).hint("split it over several calls"))
}

fn explain(action: &str, schema: &Value, error: &ValidationError<'_>) -> Vec<String> {
    let (place, schema) = locate(schema, error.instance_path().as_str());
    let fault = match (error.kind(), &**error.instance()) {
        (Fault::AdditionalProperties { unexpected }, _) => {
            let owner = if place.is_empty() { action } else { &place };
            let known: Vec<_> = schema::arguments(schema).map(|argument| argument.name).collect();
            let unknown = |name: &String| match suggest::argument(name, &known) {
                Some(meant) => format!("{owner} has no argument {}; use {meant}", suggest::quote(name)),
                None => format!("{owner} has no argument {}", suggest::quote(name)),
            };
            return unexpected.iter().take(MAX_FAULTS).map(unknown).collect();
        }
        (Fault::Required { property }, _) => {
            let dot = if place.is_empty() { "" } else { "." };
            format!("{place}{dot}{} is missing", property.as_str().unwrap_or_default())
        }
        (Fault::MinLength { .. }, _) => format!("{place} is empty"),
        (Fault::MaxLength { limit }, _) => format!("{place} is longer than {limit} characters"),
        (_, Value::String(text)) if Kind::of(schema) == Kind::List => match super::json_text::parse::<Value>(text) {
            Err(error) => format!("{place} is not valid JSON: {error}"),
            Ok(_) => format!("{place} must be: {}", schema::describe(schema)),
        },
        // The value is not quoted back, since it may be a password.
        _ => format!("{place} must be: {}", schema::describe(schema)),
    };
    vec![fault]
}

/// Spells a JSON pointer as `fields[0].value`, and finds the schema there.
fn locate<'a>(mut schema: &'a Value, pointer: &str) -> (String, &'a Value) {
    let mut place = String::new();
    for step in pointer.split('/').skip(1) {
        if let Some(items) = schema.get("items") {
            place.extend(["[", step, "]"]);
            schema = items;
        } else {
            place.extend([if place.is_empty() { "" } else { "." }, step]);
            schema = schema["properties"].get(step).unwrap_or(&schema["additionalProperties"]);
        }
    }
    (place, schema)
}
