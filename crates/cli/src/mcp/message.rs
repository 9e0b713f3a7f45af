//! Parses a client's message, or says which requests in it are to be answered with which error.

use rmcp::{
    ErrorData,
    model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage},
};
use serde_json::{error::Category, value::RawValue};
use tabwire_engine::{Error, Result};

use super::skim::Skim;
use crate::json;

/// Why a message is not served.
pub(super) struct Refusal {
    error: Box<ErrorData>,
    /// The id of each request that needs an error response, or `None` where the id cannot be read.
    ids: Vec<Option<RequestId>>,
    pub(super) is_over_limit: bool,
}

impl Refusal {
    fn new(error: ErrorData, ids: Vec<Option<RequestId>>) -> Self {
        tracing::warn!(reason = %error.message, "refused an MCP message");
        Self { error: Box::new(error), ids, is_over_limit: false }
    }

    pub(super) fn over_limit(error: &Error, skim: &Skim) -> Self {
        let error = ErrorData::invalid_request(format!("{}: {}; {}", error.code, error.message, error.hint), None);
        Self { is_over_limit: true, ..Self::new(error, skim.id_to_answer().into_iter().collect()) }
    }

    pub(super) fn answers(self) -> impl Iterator<Item = ServerJsonRpcMessage> {
        self.ids.into_iter().map(move |id| ServerJsonRpcMessage::error((*self.error).clone(), id))
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<ClientJsonRpcMessage, Refusal> {
    json::check_size("the message", bytes.len(), json::count_values(bytes))
        .map_err(|error| Refusal::over_limit(&error, &Skim::of(bytes)))?;
    let (text, is_malformed) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
    let refusal = |error| Refusal::new(error, Skim::of(text.as_bytes()).id_to_answer().into_iter().collect());
    if is_malformed {
        return Err(refusal(ErrorData::parse_error("the message is not UTF-8", None)));
    }
    serde_json::from_str(&text).map_err(|error| match serde_json::from_str::<Vec<&RawValue>>(&text) {
        Ok(batch) if !batch.is_empty() => Refusal::new(
            ErrorData::invalid_request("a JSON-RPC batch is not supported; send each message by itself", None),
            batch.iter().filter_map(|message| Skim::of(message.get().as_bytes()).id_to_answer()).collect(),
        ),
        _ if error.classify() == Category::Data => refusal(ErrorData::invalid_request(
            r#"a request has "jsonrpc": "2.0", a string or an integer as id, a method, and an object as params"#,
            None,
        )),
        _ => refusal(ErrorData::parse_error(format!("the message is not JSON: {}", json::fault(&error)), None)),
    })
}
