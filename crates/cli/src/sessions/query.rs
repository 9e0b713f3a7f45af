//! What a running call can ask of its front end: the user's consent, or a reply from the MCP host's own model.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tabwire_engine::{ChatModel, Consent, ConsentQuestion};
use tabwire_providers::{ChatReply, ChatRequest, ModelError, Phase};

use super::call::CallHandle;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Query {
    Consent(ConsentQuestion),
    Sample { system: String, prompt: String },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Answer {
    Consent(Consent),
    Sample { text: String, is_cut_off: bool },
}

impl Answer {
    pub(super) fn consent(self) -> Option<Consent> {
        if let Self::Consent(consent) = self { Some(consent) } else { None }
    }
}

/// The model of the MCP host, reached through sampling. MCP does not say whether it takes images, or what it cost.
pub(super) struct HostModel(pub(super) CallHandle);

#[async_trait]
impl ChatModel for HostModel {
    fn name(&self) -> &str {
        "host"
    }

    async fn complete(&self, request: &ChatRequest) -> Result<ChatReply, ModelError> {
        let query = Query::Sample { system: request.system.clone(), prompt: request.prompt.clone() };
        match self.0.clone().ask(query).await {
            Some(Answer::Sample { text, is_cut_off: false }) => Ok(ChatReply::new(text, 0, 0)),
            Some(Answer::Sample { .. }) => {
                Err(ModelError::new(Phase::Reply, "host: it was cut off at the length limit"))
            }
            _ => Err(ModelError::new(Phase::Request, "host: the host or its user declined to run its model")),
        }
    }
}
