//! Serves the view on loopback, to nobody but the holder of its address.

use std::{
    hash::{BuildHasher, RandomState},
    io,
    net::Ipv4Addr,
    sync::Arc,
    time::Duration,
};

use axum::{
    Router,
    body::Bytes,
    extract::{RawQuery, Request, State},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{Html, IntoResponse, Response},
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::Serialize;
use tokio::time::{Instant, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    gesture::Gesture,
    stage::{Scene, Stage},
};
use crate::types::{Code, Error, LIVE_VIEW_PATH, Result};

const PAGE: &str = include_str!("../../../js/viewer/viewer.html");
const SCRIPT: &str = include_str!("../../../js/viewer/viewer.js");
/// The longest that a request for a scene is held while nothing changes.
const MAX_HOLD: Duration = Duration::from_secs(2);
/// The pause between two pictures of a page that stands still.
const STILL_PAUSE: Duration = Duration::from_millis(120);
const HEADERS: [(header::HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'",
    ),
];

/// What a request must show to be served.
struct Gate {
    host: String,
    path: String,
    /// Paths are compared by a keyed hash, so that the time which that takes tells nothing of the token.
    hasher: RandomState,
}

/// Starts the server. Returns the view's address, and what ends the server when it is dropped.
pub(super) fn start(stage: Stage) -> Result<(String, DropGuard)> {
    let failed = |error: io::Error| Error::new(Code::LiveViewNeedsUser, format!("cannot serve the live view: {error}"));
    let mut token = [0; 24];
    getrandom::fill(&mut token).map_err(|error| failed(io::Error::other(error.to_string())))?;
    let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(failed)?;
    let host = listener.local_addr().map_err(failed)?.to_string();
    let listener = listener.set_nonblocking(true).and_then(|()| tokio::net::TcpListener::from_std(listener));
    let path = format!("{LIVE_VIEW_PATH}{}/", BASE64_URL_SAFE_NO_PAD.encode(token));
    let (address, stage) = (format!("http://{host}{path}"), Arc::new(stage));
    let routes = Router::new()
        .route(&path, get(Html(PAGE)))
        .route(&format!("{path}viewer.js"), get(([(header::CONTENT_TYPE, "text/javascript")], SCRIPT)))
        .route(&format!("{path}scene"), get(scene))
        .route(&format!("{path}gestures"), post(gestures))
        .with_state(Arc::clone(&stage));
    let gate = Arc::new(Gate { host, path, hasher: RandomState::new() });
    let guarded = Router::new().fallback_service(routes).layer(middleware::from_fn_with_state(gate, admit));
    let ended = CancellationToken::new();
    let serving =
        axum::serve(listener.map_err(failed)?, guarded).with_graceful_shutdown(ended.clone().cancelled_owned());
    tokio::spawn(serving.into_future());
    tokio::spawn(ended.clone().run_until_cancelled_owned(async move {
        loop {
            tokio::time::sleep(MAX_HOLD / 2).await;
            stage.hand_back_if_unwatched();
        }
    }));
    Ok((address, ended.drop_guard()))
}

async fn admit(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let is_admitted = {
        let header = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let path = request.uri().path();
        let has_token = gate.hasher.hash_one(path.get(..gate.path.len())) == gate.hasher.hash_one(Some(&*gate.path));
        // A link in another page may open the view, but no page may fetch from it or frame it.
        let is_opened = header("sec-fetch-dest") == Some("document") && path.len() == gate.path.len();
        let is_own = header("sec-fetch-site").is_none_or(|site| matches!(site, "same-origin" | "none")) || is_opened;
        let has_own_origin = header("origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(&gate.host));
        // A name that a site has pointed at this machine shows in `Host`.
        has_token && is_own && has_own_origin && header("host") == Some(&gate.host)
    };
    if is_admitted { (HEADERS, next.run(request).await).into_response() } else { StatusCode::FORBIDDEN.into_response() }
}

/// Answers with the scene once it differs from the version that the view has seen, or after `MAX_HOLD`.
async fn scene(State(stage): State<Arc<Stage>>, RawQuery(query): RawQuery) -> Response {
    #[derive(Serialize)]
    struct Update {
        version: String,
        scene: Option<Scene>,
    }
    /// The server drops a request whose client has gone.
    struct Held<'a>(Option<&'a Stage>);
    impl Drop for Held<'_> {
        fn drop(&mut self) {
            self.0.inspect(|stage| stage.note_hang_up());
        }
    }
    let mut held = Held(Some(&stage));
    let query = query.unwrap_or_default();
    let given = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let (mut changes, give_up) = (stage.control.subscribe(), Instant::now() + MAX_HOLD);
    let update = loop {
        let scene = stage.scene(given("hidden") != Some("true")).await;
        let version = scene.version();
        let is_new = given("seen") != Some(&version);
        if is_new || Instant::now() >= give_up {
            break Update { version, scene: is_new.then_some(scene) };
        }
        let _ = timeout(STILL_PAUSE, changes.changed()).await;
    };
    held.0.take();
    ([(header::CONTENT_TYPE, "application/json")], serde_json::to_vec(&update).unwrap_or_default()).into_response()
}

async fn gestures(State(stage): State<Arc<Stage>>, body: Bytes) -> StatusCode {
    let Ok(gestures) = serde_json::from_slice::<Vec<Gesture>>(&body) else { return StatusCode::BAD_REQUEST };
    for gesture in gestures {
        stage.perform(gesture).await;
    }
    StatusCode::NO_CONTENT
}
