//! The tabwire under test, with a fault planted between it and the walk if one is asked for.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{finding::Kind, moves::Move};
use crate::eval::client::Client;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Reply {
    pub error: Option<Failure>,
    pub url: Option<String>,
    pub text: String,
    pub changes: String,
    pub no_effect: bool,
    pub still_loading: bool,
    pub new_tabs: Vec<NewTab>,
    pub pending_dialog: Option<serde::de::IgnoredAny>,
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Failure {
    pub code: String,
    pub message: String,
}

#[derive(Deserialize)]
pub(super) struct NewTab {
    pub id: String,
}

pub(super) struct Subject {
    client: Client,
    fault: Option<Kind>,
    /// An action that a planted fault has answered before sending it.
    delayed: Option<Move>,
    /// The result of the latest action that changes the page, as it came.
    pub last_result: String,
    /// How many of the walk's actions ended in each way.
    pub endings: BTreeMap<String, usize>,
}

impl Subject {
    pub(super) fn new(client: Client, fault: Option<Kind>) -> Self {
        Self { client, fault, delayed: None, last_result: String::new(), endings: BTreeMap::new() }
    }

    pub(super) fn call(&mut self, action: &impl Serialize) -> Result<Reply> {
        let result = self.client.send(action)?;
        let reply: Reply = serde_json::from_str(&result)?;
        if reply.text.is_empty() {
            self.last_result = result;
        }
        Ok(reply)
    }

    /// For the actions that the walk needs in order to go on.
    pub(super) fn require(&mut self, action: &impl Serialize) -> Result<Reply> {
        match self.call(action)? {
            Reply { error: Some(Failure { code, message }), .. } => bail!("{code}: {message}"),
            reply => Ok(reply),
        }
    }

    pub(super) fn snapshot(&mut self, boxes: bool) -> Result<Reply> {
        let mut reply = self.require(&json!({"action": "snapshot", "maxChars": 5_000_000, "boxes": boxes}))?;
        let dropped = match self.fault {
            Some(Kind::MissingText) => reply.text.lines().find(|line| line.contains(" are ")),
            Some(Kind::MissingControl) => reply.text.lines().find(|line| line.contains(" @e")),
            _ => None,
        };
        if let Some(dropped) = dropped {
            reply.text = reply.text.replace(dropped, "");
        }
        Ok(reply)
    }

    pub(super) fn act(&mut self, action: &Move) -> Result<Reply> {
        let refusal = |code: &str| {
            let error = Some(Failure { code: code.to_owned(), message: "planted".to_owned() });
            Ok(Reply { error, ..Reply::default() })
        };
        match self.fault {
            Some(Kind::LostInput) => Ok(Reply::default()),
            Some(Kind::UnsaidEffect | Kind::UnsaidPixels) => Ok(Reply { no_effect: true, ..self.call(action)? }),
            Some(Kind::LateChange) => {
                self.delayed = Some(action.clone());
                Ok(Reply::default())
            }
            Some(Kind::NeedlessStaleRef) => refusal("stale_ref"),
            Some(Kind::UnusableRef) => refusal("element_not_visible"),
            Some(Kind::UnreportedChange) => Ok(Reply { changes: String::new(), ..self.call(action)? }),
            Some(Kind::Internal) => refusal("internal"),
            Some(Kind::MissingText | Kind::MissingControl) | None => self.call(action),
        }
    }

    /// Lets a planted fault do what it has put off.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        self.delayed.take().map_or(Ok(()), |action| self.call(&action).map(drop))
    }
}
