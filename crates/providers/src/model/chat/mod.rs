//! Chat models: the trait that a host can implement, and what is built on it.

mod answerer;
#[cfg(feature = "anthropic")]
mod anthropic;
mod chooser;
#[cfg(any(feature = "anthropic", feature = "openai"))]
mod dialect;
#[cfg(feature = "openai")]
mod openai;

use serde::{Serialize, de::DeserializeOwned};
use tabwire_targeting::{async_trait, hosted::estimate_tokens};

use super::error::{ModelError, Phase};

pub use answerer::ChatAnswerer;
#[cfg(feature = "anthropic")]
pub use anthropic::Anthropic;
pub use chooser::ChatChooser;
#[cfg(feature = "openai")]
pub use openai::{ChatServer, OpenAi};

/// What one image is allowed to take of the input limit.
const IMAGE_TOKENS: usize = 2000;

/// A model that answers one prompt. Implement it with `#[async_trait]` to bring your own.
#[async_trait]
pub trait ChatModel: Send + Sync {
    /// What results call it.
    fn name(&self) -> &str;

    /// Whether a request may carry an image.
    fn sees_images(&self) -> bool {
        false
    }

    /// The most input tokens in one request. Pages are cut to fit.
    fn input_tokens(&self) -> usize {
        32_000
    }

    /// The model's whole reply. One that was cut off or refused is an error.
    async fn complete(&self, request: &ChatRequest) -> Result<ChatReply, ModelError>;
}

impl std::fmt::Debug for dyn ChatModel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("ChatModel").field(&self.name()).finish()
    }
}

/// One prompt. It has no `Debug`, so that pages stay out of logs.
#[derive(Clone)]
#[non_exhaustive]
pub struct ChatRequest {
    /// The system prompt. It never contains text from a page.
    pub system: String,
    /// The task and the page.
    pub prompt: String,
    /// A JPEG, only ever given to a model that [sees images](ChatModel::sees_images).
    pub image: Option<Vec<u8>>,
    /// The JSON Schema, with an object at its root, of the reply that is wanted. The prompts describe it too, and the
    /// reply is checked afterwards, so a model that cannot enforce it may ignore it.
    pub schema: Option<serde_json::Value>,
}

impl ChatRequest {
    /// A request for free text, without an image.
    pub fn new(system: impl Into<String>, prompt: impl Into<String>) -> Self {
        Self { system: system.into(), prompt: prompt.into(), image: None, schema: None }
    }

    /// An estimate, on the high side, of the request's input tokens.
    pub fn tokens(&self) -> usize {
        estimate_tokens(&self.system) + estimate_tokens(&self.prompt) + self.image.as_ref().map_or(0, |_| IMAGE_TOKENS)
    }
}

/// What a model said.
#[derive(Clone)]
#[non_exhaustive]
pub struct ChatReply {
    /// Its words, which are JSON if the request had a schema.
    pub text: String,
    /// What they cost.
    pub usage: Usage,
}

impl ChatReply {
    /// The reply to one request that took so many tokens.
    pub fn new(text: impl Into<String>, input_tokens: u64, output_tokens: u64) -> Self {
        Self { text: text.into(), usage: Usage { requests: 1, input_tokens, output_tokens } }
    }

    /// The text as JSON, with or without the code fence that models like to put around it.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, ModelError> {
        let text = self.text.trim();
        let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
        let json = fenced.map_or(text, |inside| inside.strip_prefix("json").unwrap_or(inside));
        serde_json::from_str(json)
            .map_err(|_| ModelError::new(Phase::Reply, "the model's reply is not the JSON that was asked for"))
    }
}

/// What calls to a model cost, as the service counts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Usage {
    /// How many requests were answered.
    pub requests: u64,
    /// Tokens read.
    pub input_tokens: u64,
    /// Tokens written.
    pub output_tokens: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.requests = self.requests.saturating_add(other.requests);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
    }
}
