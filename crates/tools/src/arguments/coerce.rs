//! Turns what models send into what they mean, where there is only one reading. The rest is left for validation.

use serde_json::{Number, Value};

use super::schema::{Kind, strings};

/// A float keeps this many decimal digits for certain.
const EXACT_DIGITS: usize = 15;

/// Recurses no deeper than the schema goes.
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

/// Objects that each have a `name` of their own, as one object by those names.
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::catalog;

    fn coerced(action: &str, mut arguments: Value) -> Value {
        to_schema(&mut arguments, catalog::named(action).unwrap().schema());
        arguments
    }

    #[test]
    fn strings_become_what_the_schema_wants() {
        let sent = json!({"x": " 1.5", "repeat": "3.0", "changes": "False", "button": "RIGHT", "url": null});
        assert_eq!(coerced("click", sent), json!({"x": 1.5, "repeat": 3, "changes": false, "button": "right"}));
    }

    #[test]
    fn a_list_can_be_one_item_or_json_text() {
        for (sent, meant) in [
            (json!("a, b"), json!(["a, b"])),
            (json!("[draft]"), json!(["[draft]"])),
            (json!("1.50"), json!(["1.50"])),
            (json!(r#"["a", 2]"#), json!(["a", "2"])),
            (json!(7), json!(["7"])),
        ] {
            assert_eq!(coerced("select", json!({"values": sent})), json!({"values": meant}));
        }
    }

    #[test]
    fn the_fields_of_a_form_keep_their_types() {
        let sent = r#"[{"value": 7, "x": null}, {"value": true}, {"value": [1]}, {"value": "[1]"}]"#;
        let meant = json!([{"value": "7"}, {"value": true}, {"value": ["1"]}, {"value": "[1]"}]);
        assert_eq!(coerced("fill_form", json!({"fields": sent}))["fields"], meant);
    }

    #[test]
    fn a_number_becomes_text_only_if_no_digit_was_lost() {
        let value = |number: &str| coerced("fill", json!({"value": number.parse::<Number>().unwrap()}))["value"].take();
        assert_eq!(value("4111111111111111111"), "4111111111111111111");
        assert_eq!(value("-12.5"), "-12.5");
        assert!(value("1234567890123456789012").is_number());
        assert!(value("0.12345678901234567891").is_number());
    }
}
