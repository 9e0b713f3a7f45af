//! Chat models behind the OpenAI chat completions API.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tabwire_targeting::async_trait;

use super::{ChatModel, ChatReply, ChatRequest, dialect::Dialect};
use crate::model::{
    client::{Access, Flaw, Key, Post, Resend, Service, Vendor, jpeg_data_url},
    error::ModelError,
};

const TIMEOUT: Duration = Duration::from_secs(120);
const STRICT: Dialect =
    Dialect { max_optional_properties: 0, recursion: true, limits: &["minimum", "maximum", "minItems", "maxItems"] };

/// Who serves the chat completions API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChatServer {
    /// OpenAI.
    OpenAi,
    /// `llama-server`, by default on its usual port of this machine.
    LlamaCpp,
    /// Ollama, by default on its usual port of this machine.
    Ollama,
    /// Any other server. It never gets `OPENAI_API_KEY`.
    Compatible,
}

impl ChatServer {
    #[cfg(feature = "hosted")]
    pub(crate) const ALL: [Self; 4] = [Self::OpenAi, Self::LlamaCpp, Self::Ollama, Self::Compatible];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::LlamaCpp => "llamacpp",
            Self::Ollama => "ollama",
            Self::Compatible => "openai-compatible",
        }
    }

    fn vendor(self) -> Vendor {
        let (base_url, key) = match self {
            Self::OpenAi => (Some("https://api.openai.com/v1"), Key::Required("OPENAI_API_KEY")),
            Self::LlamaCpp => (Some("http://127.0.0.1:8080/v1"), Key::Optional("LLAMA_API_KEY")),
            Self::Ollama => (Some("http://localhost:11434/v1"), Key::None),
            Self::Compatible => (None, Key::Optional("OPENAI_COMPATIBLE_API_KEY")),
        };
        Vendor { base_url, url_variable: (self == Self::OpenAi).then_some("OPENAI_BASE_URL"), key }
    }

    fn input_tokens(self) -> usize {
        match self {
            Self::OpenAi => 64_000,
            // Their context is often 4,096 tokens, and Ollama cuts what does not fit without saying so.
            Self::LlamaCpp | Self::Ollama => 4_000,
            Self::Compatible => 16_000,
        }
    }
}

/// A chat model at OpenAI, or on a server that speaks its API.
#[derive(Debug)]
pub struct OpenAi {
    service: Service,
    server: ChatServer,
    model: String,
    input_tokens: usize,
    sees_images: bool,
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Choice {
    finish_reason: Option<String>,
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Default, Deserialize)]
struct Tokens {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

impl OpenAi {
    /// Nothing is sent yet, and a missing key is reported by the first call.
    pub fn new(server: ChatServer, model: &str, access: &Access) -> Self {
        Self {
            service: Service::new(format!("{}:{model}", server.name()), &server.vendor(), access),
            server,
            model: model.to_owned(),
            input_tokens: access.input_tokens.unwrap_or(server.input_tokens()),
            sees_images: server == ChatServer::OpenAi || access.images,
        }
    }

    fn body(&self, request: &ChatRequest, strict: Option<Value>) -> Value {
        let content = match &request.image {
            None => json!(request.prompt),
            Some(jpeg) => json!([
                {"type": "image_url", "image_url": {"url": jpeg_data_url(jpeg)}},
                {"type": "text", "text": request.prompt},
            ]),
        };
        let messages = json!([{"role": "system", "content": request.system}, {"role": "user", "content": content}]);
        let mut body = json!({"model": self.model, "messages": messages});
        if self.server == ChatServer::OpenAi {
            // Reasoning models refuse `max_tokens` and a temperature, and their thinking counts as output.
            body["max_completion_tokens"] = 16_384.into();
        } else {
            body["max_tokens"] = 4096.into();
            body["temperature"] = 0.into();
        }
        if let Some(schema) = &request.schema {
            let format =
                json!({"name": "reply", "strict": strict.is_some(), "schema": strict.as_ref().unwrap_or(schema)});
            body["response_format"] = json!({"type": "json_schema", "json_schema": format});
        }
        body
    }
}

#[async_trait]
impl ChatModel for OpenAi {
    fn name(&self) -> &str {
        self.service.name()
    }

    fn sees_images(&self) -> bool {
        self.sees_images
    }

    fn input_tokens(&self) -> usize {
        self.input_tokens
    }

    async fn complete(&self, request: &ChatRequest) -> Result<ChatReply, ModelError> {
        let post = |strict| {
            let (path, body) = ("/chat/completions", self.body(request, strict));
            self.service.post(Post { path, headers: &[], body, timeout: TIMEOUT, resend: Resend::Once }, read)
        };
        STRICT.enforcing(request, post).await
    }
}

fn read(completion: Completion) -> Result<ChatReply, Flaw> {
    let Choice { finish_reason, message } = completion.choices.into_iter().next().ok_or("it has no message")?;
    let is_refusal = message.refusal.is_some_and(|refusal| !refusal.is_empty());
    let text = match finish_reason.as_deref() {
        Some("length") => return Err("it was cut off at the model's length limit"),
        reason if is_refusal || reason == Some("content_filter") => return Err("the model declined to answer"),
        _ => message.content.filter(|text| !text.trim().is_empty()).ok_or("it has no text")?,
    };
    let tokens = completion.usage.unwrap_or_default();
    Ok(ChatReply::new(text, tokens.prompt_tokens.unwrap_or(0), tokens.completion_tokens.unwrap_or(0)))
}
