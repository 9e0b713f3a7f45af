//! Adds up a V8 heap snapshot by class. Neither its nodes nor its strings are held in memory.

use std::{collections::HashMap, fmt, io};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use tabwire_policy::Redactor;

use crate::{
    text::shortened,
    types::{HeapClass, HeapSummary, Result},
};

const MAX_CLASSES: usize = 10;
const MAX_NAME_CHARS: usize = 80;
/// The value of a node's `detachedness` when it is in no document.
const DETACHED: u64 = 2;

#[derive(Deserialize)]
struct Header {
    meta: Meta,
}

#[derive(Default, Deserialize)]
struct Meta {
    node_fields: Vec<String>,
    /// The type of each node field. The first field is the node's own type, and its entry lists the type names.
    node_types: Vec<FieldType>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum FieldType {
    OneOf(Vec<String>),
    Other(IgnoredAny),
}

#[derive(Clone, Copy, Default)]
struct Amount {
    count: u64,
    bytes: u64,
}

impl Amount {
    fn add(&mut self, more: Self) {
        (self.count, self.bytes) = (self.count + more.count, self.bytes.saturating_add(more.bytes));
    }
}

#[derive(Default)]
struct Tally {
    meta: Meta,
    detached: u64,
    /// The totals for objects, keyed by the string index of their constructor's name. The names are resolved later,
    /// because the string table comes last in the file.
    unnamed: HashMap<u64, Amount>,
    classes: HashMap<String, Amount>,
}

impl Tally {
    fn read_nodes<'de, A: SeqAccess<'de>>(&mut self, mut numbers: A) -> Result<(), A::Error> {
        let place = |field: &str| self.meta.node_fields.iter().position(|name| name == field);
        let (Some(0), Some(name), Some(size), Some(FieldType::OneOf(types))) =
            (place("type"), place("name"), place("self_size"), self.meta.node_types.first())
        else {
            return Err(de::Error::custom("the nodes have an unknown layout"));
        };
        let detachedness = place("detachedness");
        let (mut node, mut by_type) = (Vec::new(), HashMap::<&str, Amount>::new());
        while let Some(number) = numbers.next_element::<u64>()? {
            node.push(number);
            if node.len() < self.meta.node_fields.len() {
                continue;
            }
            let field = |place: usize| node.get(place).copied().unwrap_or_default();
            // Only objects are grouped by name. For other nodes the name is their content, such as a string's text.
            let amount = match types.get(field(0) as usize).map_or("unknown", String::as_str) {
                "object" | "native" => self.unnamed.entry(field(name)).or_default(),
                "concatenated string" | "sliced string" => by_type.entry("string").or_default(),
                other => by_type.entry(other).or_default(),
            };
            amount.add(Amount { count: 1, bytes: field(size) });
            self.detached += u64::from(detachedness.map(field) == Some(DETACHED));
            node.clear();
        }
        self.classes.extend(by_type.into_iter().map(|(kind, amount)| (format!("({kind})"), amount)));
        Ok(())
    }

    fn read_strings<'de, A: SeqAccess<'de>>(&mut self, mut strings: A) -> Result<(), A::Error> {
        for index in 0.. {
            let is_read = match self.unnamed.remove(&index) {
                None => strings.next_element::<IgnoredAny>()?.is_some(),
                Some(amount) => {
                    let name = strings.next_element_seed(ClassName)?;
                    name.map(|name| self.classes.entry(name).or_default().add(amount)).is_some()
                }
            };
            if !is_read {
                break;
            }
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for &mut Tally {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a heap snapshot")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut parts: A) -> Result<(), A::Error> {
        while let Some(key) = parts.next_key::<String>()? {
            match &*key {
                "snapshot" => self.meta = parts.next_value::<Header>()?.meta,
                "nodes" => parts.next_value_seed(List::Nodes(self))?,
                "strings" => parts.next_value_seed(List::Strings(self))?,
                _ => drop(parts.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

enum List<'a> {
    Nodes(&'a mut Tally),
    Strings(&'a mut Tally),
}

impl<'de> DeserializeSeed<'de> for List<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for List<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        match self {
            Self::Nodes(tally) => tally.read_nodes(items),
            Self::Strings(tally) => tally.read_strings(items),
        }
    }
}

/// Deserializes a class name as bytes, because a script can put an unpaired surrogate into a name.
struct ClassName;

impl<'de> DeserializeSeed<'de> for ClassName {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_bytes(self)
    }
}

impl Visitor<'_> for ClassName {
    type Value = String;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a name")
    }

    /// A DOM element's name is its whole start tag. The attributes are dropped, so that elements are grouped by tag.
    fn visit_bytes<E>(self, name: &[u8]) -> Result<String, E> {
        let name = String::from_utf8_lossy(name);
        let tag = name.trim_start_matches("Detached ").strip_prefix('<').and_then(|tag| tag.split([' ', '>']).next());
        Ok(tag.map_or_else(|| name.to_string(), |tag| format!("<{tag}>")))
    }
}

pub(crate) fn summarise(snapshot: impl io::Read, masks: &Redactor) -> Option<HeapSummary> {
    let mut tally = Tally::default();
    serde_json::Deserializer::from_reader(io::BufReader::new(snapshot)).deserialize_map(&mut tally).ok()?;
    let mut all = Amount::default();
    tally.classes.values().for_each(|amount| all.add(*amount));
    let mut classes: Vec<_> = tally.classes.into_iter().collect();
    classes.sort_by(|a, b| b.1.bytes.cmp(&a.1.bytes).then_with(|| a.0.cmp(&b.0)));
    let shown = |(name, Amount { count, bytes }): (String, Amount)| HeapClass {
        name: shortened(&masks.redact(&name), MAX_NAME_CHARS),
        count,
        bytes,
    };
    Some(HeapSummary {
        nodes: all.count,
        heap_bytes: all.bytes,
        detached_nodes: tally.detached,
        largest: classes.into_iter().take(MAX_CLASSES).map(shown).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SNAPSHOT: &str = r#"{"snapshot":{"meta":{"node_fields":["type","name","self_size","detachedness"],
        "node_types":[["object","string","native","sliced string"],"string","number","number"]}},
        "nodes":[0,0,40,0, 0,0,40,0, 1,1,30,0, 3,1,20,0, 2,2,10,1, 2,3,10,2, 0,4,1,0],
        "edges":[1,2,3],
        "strings":["Cart","a text \ud800","<input value=\"typed\">","Detached <input>","hunter2\ud800"]}"#;

    #[test]
    fn classes_are_added_up_and_no_content_is_shown() {
        let mut masks = Redactor::default();
        masks.add("hunter2", "[password]");
        let summary = summarise(SNAPSHOT.as_bytes(), &masks).unwrap();
        assert_eq!((summary.nodes, summary.heap_bytes, summary.detached_nodes), (7, 151, 1));
        let classes: Vec<_> =
            summary.largest.iter().map(|it| (it.name.trim_end_matches('\u{fffd}'), it.count, it.bytes)).collect();
        assert_eq!(classes, [("Cart", 2, 80), ("(string)", 2, 50), ("<input>", 2, 20), ("[password]", 1, 1)]);
    }

    #[test]
    fn a_cut_or_foreign_file_has_no_summary() {
        for file in [&SNAPSHOT[..SNAPSHOT.len() - 1], r#"{"nodes":[1]}"#, "[]"] {
            assert_eq!(summarise(file.as_bytes(), &Redactor::default()), None, "{file}");
        }
    }
}
