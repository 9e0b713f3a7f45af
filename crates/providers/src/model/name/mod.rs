//! Models by the names that settings give them. Only a name chooses a model; a key alone never does.

#[cfg(test)]
mod tests;

use std::{str::FromStr, sync::Arc};

use tabwire_targeting::{Classifier, ask::Answerer, hosted::Rounds};

use super::{
    chat::{Anthropic, ChatAnswerer, ChatChooser, ChatModel, ChatServer, OpenAi},
    client::Access,
    decision::{Clairic, Route, SystemOne},
};

/// A service, and after a colon its model: `clef`, `typesafe:jev-1.14.0`, `ollama:qwen3:8b`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelName(Named);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Named {
    Decision(Route, Option<String>),
    Clairic,
    OpenAi(ChatServer, String),
    Anthropic(String),
}

/// The error for a name that is not a known model, or that names the wrong kind of model for its use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ModelNameError(&'static str);

impl FromStr for ModelName {
    type Err = ModelNameError;

    fn from_str(text: &str) -> Result<Self, ModelNameError> {
        let (service, model) = text.split_once(':').map_or((text, None), |(service, model)| (service, Some(model)));
        if model.is_some_and(|model| model.is_empty() || !model.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(ModelNameError("after the colon comes a model's name, without spaces"));
        }
        let needed =
            || model.map(str::to_owned).ok_or(ModelNameError("add the model after a colon, as in openai:MODEL"));
        let route = Route::ALL.into_iter().find(|route| route.name() == service);
        let server = ChatServer::ALL.into_iter().find(|server| server.name() == service);
        let is_one_model =
            service == "clairic" || matches!(route, Some(Route::Clef | Route::ClefFlash | Route::ClefOmni));
        Ok(Self(match (service, route, server) {
            _ if is_one_model && model.is_some() => {
                return Err(ModelNameError("that one takes no model after a colon"));
            }
            ("clairic", ..) => Named::Clairic,
            ("anthropic", ..) => Named::Anthropic(needed()?),
            (_, Some(route), _) => Named::Decision(route, model.map(str::to_owned)),
            // It usually serves one model, whatever a request calls it.
            (.., Some(server @ ChatServer::LlamaCpp)) => Named::OpenAi(server, model.unwrap_or("default").to_owned()),
            (.., Some(server)) => Named::OpenAi(server, needed()?),
            _ => {
                return Err(ModelNameError(
                    "the services are typesafe, vercel, workers-jev, clef, clef-flash, clef-omni, systemone, clairic, \
                     openai, anthropic, llamacpp, ollama and openai-compatible",
                ));
            }
        }))
    }
}

impl ModelName {
    /// The model as a chat model.
    pub fn chat(&self, access: &Access) -> Result<Arc<dyn ChatModel>, ModelNameError> {
        match &self.0 {
            Named::OpenAi(server, model) => Ok(Arc::new(OpenAi::new(*server, model, access))),
            Named::Anthropic(model) => Ok(Arc::new(Anthropic::new(model, access))),
            _ => {
                Err(ModelNameError("it must be a chat model: openai, anthropic, llamacpp, ollama or openai-compatible"))
            }
        }
    }

    /// The model as a classifier. If it is a decision model, that comes too, for [`answerer`](Self::answerer).
    pub fn classifier(&self, access: &Access) -> Result<(Arc<dyn Classifier>, Option<SystemOne>), ModelNameError> {
        match &self.0 {
            Named::Decision(route, model) => {
                let model = SystemOne::new(*route, model.as_deref(), access);
                Ok((Arc::new(Rounds::new(model.clone())), Some(model)))
            }
            Named::Clairic => Err(ModelNameError("clairic answers questions and picks no elements")),
            _ => Ok((Arc::new(Rounds::new(ChatChooser::new(self.chat(access)?))), None)),
        }
    }

    /// The model as an answerer. Clairic leaves `bool` and `choice` fields to `judge`, if there is one.
    pub fn answerer(&self, judge: Option<SystemOne>, access: &Access) -> Result<Arc<dyn Answerer>, ModelNameError> {
        match &self.0 {
            Named::Clairic => Ok(Arc::new(Clairic::new(judge, access))),
            Named::Decision(..) => Err(ModelNameError("a decision model reads no values; use clairic or a chat model")),
            _ => Ok(Arc::new(ChatAnswerer::new(self.chat(access)?))),
        }
    }
}

#[cfg(test)]
mod name_tests {
    use super::*;

    #[test]
    fn a_name_is_a_service_and_maybe_a_model() {
        let named = |text: &str| text.parse::<ModelName>().map(|name| name.0);
        assert_eq!(named("ollama:qwen3:8b"), Ok(Named::OpenAi(ChatServer::Ollama, "qwen3:8b".into())));
        assert_eq!(named("clef-flash"), Ok(Named::Decision(Route::ClefFlash, None)));
        for wrong in ["", "gpt", "openai", "anthropic:", "vercel:a b", "clef:other", "clairic:2"] {
            assert!(named(wrong).is_err(), "{wrong}");
        }
    }
}
