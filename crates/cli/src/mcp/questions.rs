//! Puts a call's questions to the MCP client: to its user through elicitation, and to its model through sampling.

#![allow(deprecated, reason = "MCP has deprecated sampling, but hosts offer it and have nothing in its place")]

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use rmcp::{
    RoleServer,
    model::{
        CreateMessageRequest, CreateMessageRequestParams, CreateMessageResult, ElicitRequest, ElicitRequestParams,
        ElicitResult, ElicitationAction, ElicitationSchema, InputRequest, InputRequiredResult, InputResponses,
        SamplingMessage, SamplingMessageContentBlock,
    },
    service::RequestContext,
};
use serde::Deserialize;
use serde_json::Value;
use tabwire_engine::{Code, Consent, ConsentQuestion, Error, MAX_TIMEOUT, Result};

use crate::{
    platform::random,
    sessions::{
        call::{Question, Running},
        query::{Answer, Query},
    },
};

/// The key of the one request in an `input_required` result.
const KEY: &str = "consent";
/// The one field of a form.
const REMEMBER: &str = "remember";
const MAX_SAMPLED_TOKENS: u32 = 8192;

/// How the server can put a question to this client.
pub(super) enum Channel {
    /// The server sends a request of its own, up to revision 2025-11-25.
    ByRequest,
    /// The server ends the request with `input_required`, and the client repeats it with the answer.
    ByResult,
}

pub(super) fn offers_sampling(request: &RequestContext<RoleServer>) -> bool {
    request.client_capabilities().is_some_and(|offers| offers.sampling.is_some())
}

impl Channel {
    /// `None` if the client takes no such question.
    pub(super) fn of(query: &Query, request: &RequestContext<RoleServer>, may_elicit: bool) -> Option<Self> {
        let is_offered = match query {
            Query::Consent(_) => may_elicit && request.client_capabilities()?.elicitation?.supports_form(),
            Query::Sample { .. } => offers_sampling(request),
        };
        is_offered.then_some(if request.protocol_version()?.has_initialize() {
            Self::ByRequest
        } else {
            Self::ByResult
        })
    }
}

pub(super) async fn ask(question: Question, request: &RequestContext<RoleServer>) {
    let query = question.query.clone();
    let answer = async {
        match &query {
            Query::Consent(asked) => request.peer.create_elicitation(form(asked)).await.ok().map(consent),
            Query::Sample { system, prompt } => {
                request.peer.create_message(sampling(system, prompt)).await.ok().map(sample)
            }
        }
    };
    question.settle(answer).await;
}

fn input_request(query: &Query) -> InputRequest {
    match query {
        Query::Consent(asked) => InputRequest::Elicitation(ElicitRequest::new(form(asked))),
        Query::Sample { system, prompt } => {
            InputRequest::CreateMessage(CreateMessageRequest::new(sampling(system, prompt)))
        }
    }
}

fn answer_in(response: &Value, query: &Query) -> Option<Answer> {
    match query {
        Query::Consent(_) => ElicitResult::deserialize(response).ok().map(consent),
        Query::Sample { .. } => CreateMessageResult::deserialize(response).ok().map(sample),
    }
}

/// The user answers yes by accepting the form.
fn form(question: &ConsentQuestion) -> ElicitRequestParams {
    let remember = ElicitationSchema::builder()
        .optional_bool_with(REMEMBER, |field| field.title("Remember this site").with_default(false));
    let requested_schema = remember.build().ok().filter(|_| question.may_remember);
    let requested_schema = requested_schema.unwrap_or_else(|| ElicitationSchema::new(Default::default()));
    ElicitRequestParams::FormElicitationParams { meta: None, message: question.text.clone(), requested_schema }
}

fn consent(reply: ElicitResult) -> Answer {
    Answer::Consent(match reply.action {
        ElicitationAction::Accept if reply.content.is_some_and(|form| form[REMEMBER] == true) => Consent::Always,
        ElicitationAction::Accept => Consent::Yes,
        ElicitationAction::Decline => Consent::No,
        _ => Consent::Dismissed,
    })
}

fn sampling(system: &str, prompt: &str) -> CreateMessageRequestParams {
    CreateMessageRequestParams::new(vec![SamplingMessage::user_text(prompt)], MAX_SAMPLED_TOKENS)
        .with_system_prompt(system)
}

fn sample(reply: CreateMessageResult) -> Answer {
    let words = |block| if let SamplingMessageContentBlock::Text(block) = block { Some(block.text) } else { None };
    Answer::Sample {
        text: reply.message.content.into_vec().into_iter().filter_map(words).collect(),
        is_cut_off: reply.stop_reason.as_deref() == Some(CreateMessageResult::STOP_REASON_END_MAX_TOKEN),
    }
}

/// The calls that wait for their client to return with the user's answer, keyed by request state. They keep running
/// meanwhile, so that no step of a batch is repeated.
#[derive(Clone, Default)]
pub(super) struct Waiting(Arc<Mutex<HashMap<String, (Running, Question)>>>);

impl Waiting {
    pub(super) fn put_aside(&self, call: Running, question: Question) -> Result<InputRequiredResult> {
        let state = random::hex::<16>()?;
        let request = input_request(&question.query);
        self.0.lock().insert(state.clone(), (call, question));
        let (waiting, abandoned) = (self.clone(), state.clone());
        tokio::spawn(async move {
            tokio::time::sleep(2 * MAX_TIMEOUT).await;
            waiting.0.lock().remove(&abandoned);
        });
        Ok(InputRequiredResult::new(Some([(KEY.to_owned(), request)].into()), Some(state)))
    }

    pub(super) async fn take_up(&self, state: &str, responses: Option<InputResponses>) -> Result<Running> {
        let (call, question) = self.0.lock().remove(state).ok_or_else(|| {
            Error::new(Code::InvalidArguments, "no call is waiting under that requestState")
                .hint("it was answered already, or too late; check the page, then send a new call")
        })?;
        let answer = responses.and_then(|responses| answer_in(responses.get(KEY)?, &question.query));
        question.settle(std::future::ready(answer)).await;
        Ok(call)
    }
}
