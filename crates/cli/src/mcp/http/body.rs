//! Checks a request's body before rmcp parses it, which it does with no bound on memory.

use axum::{
    body::{Body, to_bytes},
    extract::Request,
    http::{Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use crate::{
    json::{self, MAX_MESSAGE_BYTES, too_long},
    mcp::{
        message::{self, Refusal},
        skim::Skim,
    },
};

pub(super) async fn check(request: Request, next: Next) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    let (head, body) = request.into_parts();
    // The only other failure is a client that has hung up.
    let Ok(bytes) = to_bytes(body, MAX_MESSAGE_BYTES).await else {
        return respond(Refusal::over_limit(&too_long("the message"), &Skim::default()));
    };
    match message::parse(&bytes).map(drop) {
        Ok(()) => next.run(Request::from_parts(head, Body::from(bytes))).await,
        Err(refusal) => respond(refusal),
    }
}

fn respond(refusal: Refusal) -> Response {
    let status = if refusal.is_over_limit { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::BAD_REQUEST };
    let body = match refusal.answers().collect::<Vec<_>>().as_slice() {
        [] => return status.into_response(),
        [answer] => serde_json::to_string(answer),
        answers => serde_json::to_string(answers),
    };
    (status, [(header::CONTENT_TYPE, "application/json")], json::printable(body.unwrap_or_default())).into_response()
}
