//! Every route against a loopback stand-in.

mod asking;
mod chatting;
mod classifying;
mod faults;
mod official_sdk;

use std::sync::Arc;

use tabwire_snapshot::{DocumentId, Tree, TreeBuilder};
use tabwire_targeting::{Classifier, Purpose, Query};
use tabwire_testkit::Models;

use super::ModelName;
use crate::model::client::Access;

const DECISION_MODELS: [&str; 7] =
    ["typesafe", "vercel", "workers-jev", "clef", "clef-flash", "clef-omni", "systemone:openjev"];

const CHAT_MODELS: [&str; 4] = ["openai:m", "anthropic:m", "llamacpp", "openai-compatible:m"];

const KEY_VARIABLES: [&str; 8] = [
    "TYPESAFE_API_KEY",
    "AI_GATEWAY_API_KEY",
    "CLOUDFLARE_API_TOKEN",
    "SYSTEMONE_API_KEY",
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "LLAMA_API_KEY",
    "OPENAI_COMPATIBLE_API_KEY",
];

/// The start of a JPEG, which is as far as the stand-in looks.
const JPEG: &[u8] = b"\xff\xd8\xff\xe0";

fn access(models: &Models) -> Access {
    let mut access = Access::default().variables(KEY_VARIABLES.map(|name| (name, Models::KEY)));
    access.url = Some(models.url());
    access
}

fn named(name: &str) -> ModelName {
    name.parse().unwrap()
}

fn classifier(name: &str, access: &Access) -> Arc<dyn Classifier> {
    named(name).classifier(access).unwrap().0
}

/// A page with one `tag` for each text.
fn page(tag: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Tree {
    let mut page = TreeBuilder::new(DocumentId(1), "http://shop.test/?session=private");
    page.title("Shop").open(1, "body", &[]);
    for (node, text) in (1..).zip(texts) {
        page.open(node * 2, tag, &[]).text(node * 2 + 1, text.as_ref()).close();
    }
    page.close();
    page.finish()
}

fn shop() -> Query {
    Query::new(&page("button", ["Search", "Cart", "Help"]), "open the basket", Purpose::Click)
}
