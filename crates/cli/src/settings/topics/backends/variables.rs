//! `${NAME}` in the user's settings.

use serde_json::Value;
use tabwire_engine::Result;

pub(crate) type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// An empty variable counts as unset.
pub(crate) fn from_environment(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// `$${` stands for `${`. A variable's value is not searched again, and no error quotes `text`.
pub(crate) fn expand(text: &str, lookup: Lookup<'_>) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        filled.push_str(before);
        if before.ends_with('$') {
            filled.push('{');
            rest = after;
            continue;
        }
        let is_name = |name: &str| !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        let (name, after) = (after.split_once('}').filter(|(name, _)| is_name(name)))
            .ok_or("${ must be followed by a variable's name and }; write $${ for the two characters")?;
        filled.push_str(&lookup(name).ok_or_else(|| format!("the variable {name} is not set"))?);
        rest = after;
    }
    Ok(filled + rest)
}

/// Expands every string in `value`.
pub(crate) fn expand_within(value: &mut Value, lookup: Lookup<'_>) -> Result<(), String> {
    match value {
        Value::String(text) => *text = expand(text, lookup)?,
        Value::Array(items) => items.iter_mut().try_for_each(|item| expand_within(item, lookup))?,
        Value::Object(fields) => fields.values_mut().try_for_each(|field| expand_within(field, lookup))?,
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_filled_in_once_and_a_missing_one_is_named() {
        let expand = |text| expand(text, &|name| (name == "A_1").then(|| "${B}".to_owned()));
        assert_eq!(expand("é${A_1}${A_1} $5 $${A_1} {x}").unwrap(), "é${B}${B} $5 ${A_1} {x}");
        assert_eq!(expand("hunter2 ${B}").unwrap_err(), "the variable B is not set");
        for malformed in ["${hunter2", "${}", "${hunter2 x}"] {
            assert!(expand(malformed).unwrap_err().starts_with("${ must be followed"));
        }
    }
}
