//! The actions and settings, as the program describes them.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Map, Value, json};

#[derive(Deserialize)]
pub(super) struct Description {
    pub(super) actions: Vec<Action>,
    pub(super) settings: Vec<Setting>,
}

#[derive(Deserialize)]
pub(super) struct Action {
    pub(super) name: String,
    pub(super) positionals: Vec<String>,
    pub(super) schema: Schema,
}

/// The part of JSON Schema that the actions use.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Schema {
    pub(super) description: String,
    #[serde(rename = "type", deserialize_with = "one_or_more")]
    pub(super) kinds: Vec<Kind>,
    #[serde(rename = "enum")]
    pub(super) choices: Vec<String>,
    pub(super) items: Option<Box<Schema>>,
    #[serde(deserialize_with = "in_order")]
    pub(super) properties: Vec<(String, Schema)>,
    required: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
}

#[derive(Deserialize)]
pub(super) struct Setting {
    pub(super) key: String,
    pub(super) flag: String,
    pub(super) variable: String,
    pub(super) shape: Shape,
    pub(super) help: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Shape {
    Switch,
    Number,
    Word,
    Path,
    Program,
    Names,
    Folders,
    Arguments,
    Secrets,
    Table,
}

impl Description {
    pub(super) fn of(binary: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Reply {
            result: Description,
        }

        let mut server = Command::new(binary).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
        let client = json!({"name": "xtask", "version": "1"});
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}))?;
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 2, "method": "tabwire/describe"}))?;
        let reply = BufReader::new(output).lines().nth(1);
        drop(input);
        server.wait()?;
        let Reply { result: mut description } = serde_json::from_str(&reply.context("tabwire did not answer")??)?;
        // A client's own `close` ends the program, and with it the browser.
        description.actions.retain(|action| action.name != "close");
        Ok(description)
    }
}

impl Schema {
    pub(super) fn requires(&self, name: &str) -> bool {
        self.required.iter().any(|required| required == name)
    }

    pub(super) fn property(&self, name: &str) -> Option<&Self> {
        self.properties.iter().find(|(own, _)| own == name).map(|(_, schema)| schema)
    }
}

impl Shape {
    /// For a list, whether it takes one flag for each item. Lists go as flags, so that those which add up keep the items
    /// that the environment has.
    pub(super) fn repeats_flag(self) -> Option<bool> {
        match self {
            Self::Names => Some(false),
            Self::Folders | Self::Arguments | Self::Secrets => Some(true),
            Self::Switch | Self::Number | Self::Word | Self::Path | Self::Program | Self::Table => None,
        }
    }
}

fn one_or_more<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<Kind>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Kinds {
        One(Kind),
        More(Vec<Kind>),
    }
    Ok(match Kinds::deserialize(source)? {
        Kinds::One(kind) => vec![kind],
        Kinds::More(kinds) => kinds,
    })
}

fn in_order<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<(String, Schema)>, D::Error> {
    let read = |(name, schema): (String, Value)| Ok((name, Schema::deserialize(schema).map_err(D::Error::custom)?));
    Map::deserialize(source)?.into_iter().map(read).collect()
}
