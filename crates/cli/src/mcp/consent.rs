//! Asks the person for consent through the MCP client.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use rmcp::{
    RoleServer,
    model::{
        ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema, InputRequest,
        InputRequiredResult, InputResponses,
    },
    service::RequestContext,
};
use serde::Deserialize;
use tabwire_engine::{Code, Error, MAX_TIMEOUT, Result};

use crate::{
    platform::random,
    sessions::call::{Question, Running},
};

/// The key of the one request in an `input_required` result.
const CONSENT: &str = "consent";

/// How the server can ask the user a question through this client.
pub(super) enum Elicitation {
    /// The server sends a request of its own, up to revision 2025-11-25.
    ByRequest,
    /// The server ends the request with `input_required`, and the client repeats it with the answer.
    ByResult,
}

impl Elicitation {
    pub(super) fn offered_by(request: &RequestContext<RoleServer>) -> Option<Self> {
        request.client_capabilities()?.elicitation.filter(|offer| offer.supports_form())?;
        Some(if request.protocol_version()?.has_initialize() { Self::ByRequest } else { Self::ByResult })
    }
}

pub(super) async fn ask(question: Question, request: &RequestContext<RoleServer>) {
    let reply = request.peer.create_elicitation(form(&question));
    question.settle(async { reply.await.ok().as_ref().map(is_yes) }).await;
}

/// Builds a form without fields. The user answers yes by accepting it.
fn form(question: &Question) -> ElicitRequestParams {
    let requested_schema = ElicitationSchema::new(std::collections::BTreeMap::new());
    ElicitRequestParams::FormElicitationParams { meta: None, message: question.text.clone(), requested_schema }
}

fn is_yes(reply: &ElicitResult) -> bool {
    reply.action == ElicitationAction::Accept
}

/// The calls that wait for their client to return with the user's answer, keyed by request state. They keep running
/// meanwhile, so that no step of a batch is repeated.
#[derive(Clone, Default)]
pub(super) struct Waiting(Arc<Mutex<HashMap<String, (Running, Question)>>>);

impl Waiting {
    pub(super) fn put_aside(&self, call: Running, question: Question) -> Result<InputRequiredResult> {
        let state = random::hex::<16>()?;
        let request = InputRequest::Elicitation(ElicitRequest::new(form(&question)));
        self.0.lock().insert(state.clone(), (call, question));
        let (waiting, abandoned) = (self.clone(), state.clone());
        tokio::spawn(async move {
            tokio::time::sleep(2 * MAX_TIMEOUT).await;
            waiting.0.lock().remove(&abandoned);
        });
        Ok(InputRequiredResult::new(Some([(CONSENT.to_owned(), request)].into()), Some(state)))
    }

    pub(super) async fn take_up(&self, state: &str, responses: Option<InputResponses>) -> Result<Running> {
        let (call, question) = self.0.lock().remove(state).ok_or_else(|| {
            Error::new(Code::InvalidArguments, "no call is waiting under that requestState")
                .hint("it was answered already, or too late; check the page, then send a new call")
        })?;
        let reply = responses.and_then(|responses| ElicitResult::deserialize(responses.get(CONSENT)?).ok());
        question.settle(std::future::ready(reply.as_ref().map(is_yes))).await;
        Ok(call)
    }
}
