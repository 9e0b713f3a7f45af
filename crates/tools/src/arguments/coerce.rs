//! Converts loosely typed arguments, such as a number sent as a string, when they have only one possible meaning.
//! Anything else is left for validation to reject.

use serde_json::{Number, Value};

use super::schema::{Kind, strings};

/// A float keeps this many decimal digits for certain.
const EXACT_DIGITS: usize = 15;

/// Coerces `value` towards `schema` in place. The recursion is bounded by the depth of the schema, not of the value.
pub(crate) fn to_schema(value: &mut Value, schema: &Value) {
    let kind = Kind::of(schema);
    let takes_several_types = schema["type"].is_array();
    if (!takes_several_types || value.is_number())
        && let Some(converted) = convert(value, kind, schema)
    {
        *value = converted;
    }
    match value {
        Value::Object(fields) if kind == Kind::Object || schema.get("properties").is_some() => {
            fields.retain(|_, field| !field.is_null());
            for (name, field) in fields {
                let by_any_name = Some(&schema["additionalProperties"]).filter(|schema| schema.is_object());
                if let Some(schema) = schema["properties"].get(name).or(by_any_name) {
                    to_schema(field, schema);
                }
            }
        }
        Value::Array(items) => {
            if let Some(schema) = schema.get("items") {
                items.iter_mut().for_each(|item| to_schema(item, schema));
            }
        }
        _ => {}
    }
}

fn convert(value: &Value, kind: Kind, schema: &Value) -> Option<Value> {
    match (kind, value) {
        (Kind::Text, Value::String(text)) => {
            strings(&schema["enum"]).find(|choice| choice.eq_ignore_ascii_case(text)).map(Value::from)
        }
        (Kind::Text, Value::Number(number)) => spell(number).map(Value::from),
        (Kind::Text, Value::Bool(flag)) => Some(flag.to_string().into()),
        (Kind::Integer, Value::String(text)) => whole(&text.trim().parse().ok()?),
        (Kind::Integer, Value::Number(number)) => whole(number),
        (Kind::Number, Value::String(text)) => text.trim().parse().ok().map(Value::Number),
        (Kind::Boolean, Value::String(text)) => text.trim().to_ascii_lowercase().parse().ok().map(Value::Bool),
        (Kind::Object, Value::String(text)) => match super::json_text::parse(text).ok()? {
            list @ Value::Array(_) => convert(&list, kind, schema),
            other => Some(other).filter(Value::is_object),
        },
        (Kind::Object, Value::Array(items)) if schema["additionalProperties"].is_object() => by_name(items),
        (Kind::List, Value::String(text)) => match super::json_text::parse(text) {
            Ok(list @ Value::Array(_)) => Some(list),
            Err(_) if Kind::of(&schema["items"]) == Kind::Object => None,
            _ => Some(vec![value.clone()].into()),
        },
        (Kind::List, Value::Number(_) | Value::Object(_)) => Some(vec![value.clone()].into()),
        _ => None,
    }
}

/// Turns a list of objects with unique `name` fields into one object that is keyed by those names.
fn by_name(items: &[Value]) -> Option<Value> {
    let entry = |item: &Value| {
        let mut item = item.as_object()?.clone();
        Some((item.shift_remove("name")?.as_str()?.to_owned(), item.into()))
    };
    let object: serde_json::Map<_, _> = items.iter().map(entry).collect::<Option<_>>()?;
    (object.len() == items.len()).then(|| object.into())
}

/// The number as text, unless parsing may have rounded it: a long account number must not be typed wrong.
fn spell(number: &Number) -> Option<String> {
    let text = number.to_string();
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    (!number.is_f64() || (digits <= EXACT_DIGITS && !text.contains('e'))).then_some(text)
}

fn whole(number: &Number) -> Option<Value> {
    let float = number.as_f64()?;
    (float.fract() == 0.0 && float.abs() < 1e15).then(|| Value::from(float as i64))
}
