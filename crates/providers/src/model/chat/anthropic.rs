//! Chat models behind the Anthropic Messages API.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tabwire_targeting::async_trait;

use super::{ChatModel, ChatReply, ChatRequest, dialect::Dialect};
use crate::model::{
    client::{Access, Flaw, Key, Post, Resend, Service, Vendor, base64_of},
    error::ModelError,
};

const VENDOR: Vendor = Vendor {
    base_url: Some("https://api.anthropic.com"),
    url_variable: Some("ANTHROPIC_BASE_URL"),
    key: Key::Required("ANTHROPIC_API_KEY"),
};

const HEADERS: &[(&str, &str)] = &[("anthropic-version", "2026-10-21")];
const DIALECT: Dialect = Dialect { max_optional_properties: 24, recursion: false, limits: &[] };
const INPUT_TOKENS: usize = 64_000;
const OUTPUT_TOKENS: usize = 8192;
const TIMEOUT: Duration = Duration::from_secs(120);

/// A chat model at Anthropic.
#[derive(Debug)]
pub struct Anthropic {
    service: Service,
    model: String,
    input_tokens: usize,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
    stop_reason: Option<String>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Block {
    Text {
        text: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Anthropic {
    /// Nothing is sent yet, and a missing key is reported by the first call.
    pub fn new(model: &str, access: &Access) -> Self {
        let service = Service::new(format!("anthropic:{model}"), &VENDOR, access);
        Self { service, model: model.to_owned(), input_tokens: access.input_tokens.unwrap_or(INPUT_TOKENS) }
    }
}

#[async_trait]
impl ChatModel for Anthropic {
    fn name(&self) -> &str {
        self.service.name()
    }

    fn sees_images(&self) -> bool {
        true
    }

    fn input_tokens(&self) -> usize {
        self.input_tokens
    }

    async fn complete(&self, request: &ChatRequest) -> Result<ChatReply, ModelError> {
        let image = request.image.as_deref().map(|jpeg| {
            json!({"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": base64_of(jpeg)}})
        });
        let content: Vec<_> = image.into_iter().chain([json!({"type": "text", "text": request.prompt})]).collect();
        let body = json!({
            "model": self.model,
            "max_tokens": OUTPUT_TOKENS,
            "system": request.system,
            "messages": [{"role": "user", "content": content}],
        });
        let post = |schema: Option<serde_json::Value>| {
            let mut body = body.clone();
            // This API has no lenient mode, so a schema that it cannot enforce is left to the prompt.
            if let Some(schema) = schema {
                body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
            }
            let post = Post { path: "/v1/messages", headers: HEADERS, body, timeout: TIMEOUT, resend: Resend::Once };
            self.service.post(post, read)
        };
        DIALECT.enforcing(request, post).await
    }
}

fn read(message: Message) -> Result<ChatReply, Flaw> {
    match message.stop_reason.as_deref() {
        Some("max_tokens" | "model_context_window_exceeded") => {
            return Err("it was cut off at the model's length limit");
        }
        Some("refusal") => return Err("the model declined to answer"),
        Some("schema_enforcement_failed") => return Err("the model could not keep to the schema"),
        _ => {}
    }
    let texts = message
        .content
        .into_iter()
        .filter_map(|block| if let Block::Text { text } = block { Some(text) } else { None });
    let text = Some(texts.collect::<String>()).filter(|text| !text.trim().is_empty()).ok_or("it has no text")?;
    let tokens = message.usage.unwrap_or_default();
    Ok(ChatReply::new(text, tokens.input_tokens.unwrap_or(0), tokens.output_tokens.unwrap_or(0)))
}
