//! Finds the id of a JSON-RPC request that is too long to keep, or too broken to parse.

use serde::Deserializer;
use std::fmt;

use rmcp::model::RequestId;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use tabwire_engine::Result;

use crate::json::Scanner;

const MAX_KEPT_BYTES: usize = 64 << 10;
const MAX_STRING_BYTES: usize = 4096;

/// A message's outermost object, with the objects, lists and long strings in it emptied.
#[derive(Default)]
pub(super) struct Skim {
    kept: Vec<u8>,
    scanner: Scanner,
    /// Where the latest string's content begins in `kept`, and how long it has become.
    string_start: usize,
    string_bytes: usize,
}

/// The fields that tell what kind of message it is, as far as they could be read.
#[derive(Default)]
struct Envelope {
    id: Option<RequestId>,
    has_id: bool,
    has_method: bool,
    is_response: bool,
}

impl Skim {
    pub(super) fn of(bytes: &[u8]) -> Self {
        let mut skim = Self::default();
        skim.feed(bytes);
        skim
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let (depth_before, was_in_string) = (self.scanner.depth, self.scanner.is_in_string);
            self.scanner.step(byte);
            if (depth_before > 1 && self.scanner.depth > 1) || self.kept.len() >= MAX_KEPT_BYTES {
                continue;
            }
            self.kept.push(byte);
            if was_in_string && self.scanner.is_in_string {
                self.string_bytes += 1;
                if self.string_bytes > MAX_STRING_BYTES {
                    self.kept.truncate(self.string_start);
                }
            } else {
                (self.string_start, self.string_bytes) = (self.kept.len(), 0);
            }
        }
    }

    /// `None` for a response or a notification, which get no answer. The inner `None` is an id that cannot be read.
    pub(super) fn id_to_answer(&self) -> Option<Option<RequestId>> {
        let mut envelope = Envelope::default();
        let is_whole = serde_json::Deserializer::from_slice(&self.kept).deserialize_map(&mut envelope).is_ok();
        // A response also has an id, but that id refers to one of the server's requests and must not be answered.
        let is_request = if envelope.has_method { envelope.has_id || !is_whole } else { !envelope.is_response };
        is_request.then_some(envelope.id)
    }
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON-RPC message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            self.has_method |= name == "method";
            self.is_response |= name == "result" || name == "error";
            if name == "id" {
                self.has_id = true;
                self.id = Some(fields.next_value()?);
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn only_a_requests_own_id_is_found_wherever_it_stands() {
        for (message, id) in [
            (r#"{"id":7,"method":"m","params":{"id":1}}"#, Some(json!(7))),
            (r#"{"method":"m","params":{"id":1,"a":["}]\"\\",{}]},"id":"x{"}"#, Some(json!("x{"))),
            (&format!(r#"{{"method":"m","params":"{}","id":7}}"#, r#"a\""#.repeat(40_000)), Some(json!(7))),
            (r#"{"id":7,"method":"m","params":{"a":"#, Some(json!(7))),
            (r#"{"id":true,"method":"m"}"#, Some(Value::Null)),
            (r#"]]}"\"#, Some(Value::Null)),
            (r#"{"method":"m","params":{"id":1}}"#, None),
            (r#"{"id":7,"result":{"method":"m"}}"#, None),
        ] {
            let mut skim = Skim::default();
            message.as_bytes().chunks(3).for_each(|piece| skim.feed(piece));
            assert_eq!(skim.id_to_answer().map(|id| json!(id)), id, "{message}");
        }
    }
}
