//! `tabwire mcp --http`: one server for many clients, over Streamable HTTP.

mod access;
mod body;
mod handles;

use std::{net::SocketAddr, process::ExitCode, sync::Arc, time::Duration};

use axum::{Router, middleware, routing::get};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use tabwire_engine::{Code, Error, Result};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::{Server, toolbox::Toolbox};
use crate::{
    json::MAX_MESSAGE_BYTES,
    platform::{block_on_all_cores, internal, until_signal},
    settings::Settings,
};
use access::Access;
use handles::Handles;

pub(crate) const DEFAULT_ADDRESS: &str = "127.0.0.1:8765";
/// How long clients get to take their last answers, once the browsers are closed.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) fn serve_http(settings: &Settings, address: &str, structured: bool) -> Result<ExitCode> {
    block_on_all_cores(async {
        let ending = CancellationToken::new();
        let handles = Arc::new(Handles::new(settings, ending.clone())?);
        let access = Access::new(settings)?;
        let listener = listen(address).await?;
        let bound = listener.local_addr().map_err(|error| internal("cannot read the server's address", &error))?;
        let mut server = Server::new(handles.clone(), Toolbox::with_handles(settings), structured);
        // The cookies belong to this machine's user, so a remote client's user must not be asked to consent for them.
        server.may_elicit = bound.ip().is_loopback() && settings.sessions.http_hosts.is_empty();

        let (closed, greeting) = (CancellationToken::new(), greeting(bound, &access, settings));
        let routes = routes(server, access, bound, settings, closed.clone());
        let serving = axum::serve(listener, routes).with_graceful_shutdown(ending.clone().cancelled_owned());
        let serving = tokio::spawn(serving.into_future());
        // Print the greeting only after the signal handlers are installed, because its reader may send a signal at
        // once.
        let until_ended = async {
            eprintln!("{greeting}");
            std::future::pending().await
        };
        let status = until_signal(until_ended, &ending).await;
        handles.all_closed().await;
        closed.cancel();
        let _ = tokio::time::timeout(DRAIN_TIMEOUT, serving).await;
        status
    })?
}

/// Binds the server's address. A bare port number is bound on the loopback interface.
async fn listen(address: &str) -> Result<TcpListener> {
    let port = address.strip_prefix(':').unwrap_or(address).parse::<u16>();
    let address = port.map_or_else(|_| address.to_owned(), |port| format!("127.0.0.1:{port}"));
    TcpListener::bind(&address).await.map_err(|error| {
        Error::new(Code::InvalidArguments, format!("cannot listen on {address}: {error}"))
            .hint(format!("give --http a free port, or an address such as {DEFAULT_ADDRESS}"))
    })
}

fn routes(server: Server, access: Access, bound: SocketAddr, settings: &Settings, closed: CancellationToken) -> Router {
    let mut config = StreamableHttpServerConfig::default().with_cancellation_token(closed);
    config.max_request_body_bytes = MAX_MESSAGE_BYTES;
    config.allowed_hosts.extend(settings.sessions.http_hosts.iter().cloned());
    config.allowed_hosts.extend(Some(bound.ip()).filter(|ip| !ip.is_unspecified()).map(|ip| ip.to_string()));
    let mut conversations = LocalSessionManager::default();
    // An MCP session must not time out before the browser sessions that were started in it.
    let keep_alive = &mut conversations.session_config.keep_alive;
    *keep_alive = (*keep_alive)
        .max(Some(settings.idle_timeout.max(settings.sessions.retain_timeout).max(settings.sessions.unsaved_timeout)));
    Router::new()
        .route_service("/mcp", StreamableHttpService::new(move || Ok(server.clone()), Arc::new(conversations), config))
        .route_layer(middleware::from_fn(body::check))
        .route_layer(middleware::from_fn_with_state(Arc::new(access), access::check))
        .route("/health", get(|| async { "ok\n" }))
}

fn greeting(bound: SocketAddr, access: &Access, settings: &Settings) -> String {
    let mut lines = vec![format!("tabwire serves MCP at http://{bound}/mcp")];
    lines.extend(access.generated_token.as_ref().map(|token| format!("Authorization: Bearer {token}")));
    if !bound.ip().is_loopback() {
        lines.push("Other machines can connect, and the traffic is not encrypted: put TLS in front.".to_owned());
    }
    if bound.ip().is_unspecified() && settings.sessions.http_hosts.is_empty() {
        lines.push("Only requests for localhost are answered; name this server with --http-hosts.".to_owned());
    }
    lines.join("\n")
}
