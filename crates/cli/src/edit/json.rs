//! Edits JSON that may have comments and trailing commas, by splicing text in at the places that a parser found.

use jsonc_parser::{
    CollectOptions, ParseOptions,
    ast::{Array, Object, Value as Node},
    common::Ranged,
    parse_to_ast,
    tokens::{Token, TokenAndRange},
};
use serde_json::Value;
use tabwire_engine::Result;

use super::line_end;

/// What editors accept in their settings, and no more.
const WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A parsed text. Each edit gives a new text.
pub(crate) struct Document<'a> {
    text: &'a str,
    root: Option<Node<'a>>,
    tokens: Vec<TokenAndRange<'a>>,
}

impl<'a> Document<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, String> {
        let parsed = parse_to_ast(text, &CollectOptions { tokens: true, ..CollectOptions::default() }, &WITH_COMMENTS);
        let parsed = parsed.map_err(|error| format!("it is not JSON: {error}"))?;
        Ok(Self { text, root: parsed.value, tokens: parsed.tokens.unwrap_or_default() })
    }

    pub(crate) fn get(&self, path: &[&str]) -> Option<&Node<'a>> {
        path.iter().try_fold(self.root.as_ref()?, |node, name| member(node.as_object()?, name))
    }

    /// Replaces the value at `path`, or adds it with the objects that lead to it.
    pub(crate) fn put(&self, path: &[&str], value: Value) -> Result<String, String> {
        let nested =
            |names: &[&str]| names.iter().rev().fold(value.clone(), |inner, name| Value::from_iter([(*name, inner)]));
        let Some(mut node) = self.root.as_ref() else {
            let end = line_end(self.text);
            let gap = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { end };
            return Ok(format!("{}{gap}{}{end}", self.text, self.spread(&nested(path), "")));
        };
        let mut holder = "its top level";
        for (depth, name) in path.iter().enumerate() {
            let object = node.as_object().ok_or_else(|| format!("{holder} is not an object"))?;
            match member(object, name) {
                Some(inner) => (node, holder) = (inner, name),
                None => return Ok(self.add_member(object, name, &nested(&path[depth + 1..]))),
            }
        }
        Ok(format!("{}{value}{}", &self.text[..node.start()], &self.text[node.end()..]))
    }

    pub(crate) fn append(&self, list: &Array<'_>, items: &[String]) -> String {
        let items: Vec<_> = items.iter().map(|item| Value::from(item.as_str()).to_string()).collect();
        let (at, comma) = match list.elements.last() {
            Some(last) if !items.is_empty() => (last.end(), ", "),
            _ => (list.start() + 1, ""),
        };
        format!("{}{comma}{}{}", &self.text[..at], items.join(", "), &self.text[at..])
    }

    fn add_member(&self, object: &Object<'_>, name: &str, value: &Value) -> String {
        let (text, name, close) = (self.text, Value::from(name), object.end() - 1);
        let last = object.properties.last();
        let after_last = last.map_or(object.start() + 1, Ranged::end);
        if last.is_some() && !text[object.start()..close].contains('\n') {
            return format!("{}, {name}: {value}{}", &text[..after_last], &text[after_last..]);
        }
        let is_trailing =
            |token: &TokenAndRange<'_>| token.token == Token::Comma && (after_last..close).contains(&token.range.start);
        let (comma_before, comma_after) = match last {
            Some(_) if self.tokens.iter().any(is_trailing) => ("", ","),
            Some(_) => (",", ""),
            None => ("", ""),
        };
        // Insert after any trailing comment, because that comment describes the existing members.
        let at = text[..close].trim_end().len().max(after_last);
        let (end, outer) = (line_end(text), self.indent_at(object.start()));
        let indent = last.map_or_else(|| [outer, self.unit()].concat(), |last| self.indent_at(last.start()).to_owned());
        let closing = if text[at..close].contains('\n') { String::new() } else { [end, outer].concat() };
        let member = format!("{end}{indent}{name}: {}{comma_after}{closing}", self.spread(value, &indent));
        [&text[..after_last], comma_before, &text[after_last..at], &member, &text[at..]].concat()
    }

    /// Formats a value, with objects spread over several lines and everything else on one line.
    fn spread(&self, value: &Value, indent: &str) -> String {
        let (end, inner) = (line_end(self.text), [indent, self.unit()].concat());
        let member = |(name, value): (&String, _)| {
            format!("{end}{inner}{}: {}", Value::from(name.as_str()), self.spread(value, &inner))
        };
        match value {
            Value::Object(members) => {
                format!("{{{}{end}{indent}}}", members.iter().map(member).collect::<Vec<_>>().join(","))
            }
            Value::Array(items) => format!("[{}]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")),
            other => other.to_string(),
        }
    }

    /// One level of the file's indentation.
    fn unit(&self) -> &str {
        let first = self.root.as_ref().and_then(|root| root.as_object()?.properties.first());
        first.map(|first| self.indent_at(first.start())).filter(|indent| !indent.is_empty()).unwrap_or("  ")
    }

    fn indent_at(&self, position: usize) -> &str {
        let line = self.text[..position].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }
}

/// Finds a member by name. If the name is duplicated, the last member wins, as in JavaScript.
fn member<'n, 'a>(object: &'n Object<'a>, name: &str) -> Option<&'n Node<'a>> {
    object.properties.iter().rev().find(|member| member.name.as_str() == name).map(|member| &member.value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_is_added_in_the_manner_of_its_neighbours() {
        for (before, after) in [
            ("", "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n"),
            ("// é", "// é\n{\n  \"a\": {\n    \"b\": 1\n  }\n}\n"),
            ("{}", "{\n  \"a\": {\n    \"b\": 1\n  }\n}"),
            (r#"{"é":0,}"#, r#"{"é":0, "a": {"b":1},}"#),
            ("{\r\n\t\"a\": {}\r\n}", "{\r\n\t\"a\": {\r\n\t\t\"b\": 1\r\n\t}\r\n}"),
            ("{\"a\": { // none\n}}", "{\"a\": { // none\n  \"b\": 1\n}}"),
            ("{\"a\": {\n\n \"x\": 0 // x, y\n\n}}", "{\"a\": {\n\n \"x\": 0, // x, y\n \"b\": 1\n\n}}"),
            ("{\"a\": {\n \"x\": 0 /* } */,\n}}", "{\"a\": {\n \"x\": 0 /* } */,\n \"b\": 1,\n}}"),
            (r#"{"a": {"b": 2}, "a": {"b": /* c */ 3}}"#, r#"{"a": {"b": 2}, "a": {"b": /* c */ 1}}"#),
        ] {
            assert_eq!(Document::parse(before).unwrap().put(&["a", "b"], 1.into()).unwrap(), after);
        }
    }
}
