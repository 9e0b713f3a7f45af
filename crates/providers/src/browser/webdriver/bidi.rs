//! A session's WebDriver BiDi socket, as two queues of text.

use std::{sync::Arc, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use futures::{SinkExt, StreamExt};
use percent_encoding::percent_decode_str;
use tokio::sync::mpsc::unbounded_channel;
use tokio_tungstenite::{
    Connector, connect_async_tls_with_config,
    tungstenite::{Message, client::IntoClientRequest, http::header::AUTHORIZATION, protocol::WebSocketConfig},
};
use url::Url;

use crate::browser::webdriver_session::BidiLink;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);
/// A screenshot comes as one frame.
const MAX_MESSAGE_BYTES: usize = 64 << 20;

impl BidiLink {
    /// `None` if the socket cannot be opened. A user and password in `url` are sent as basic authentication.
    pub(super) async fn open(mut url: Url) -> Option<Self> {
        let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        url.set_password(None).and(url.set_username("")).ok()?;
        let mut request = url.as_str().into_client_request().ok()?;
        if login != ":" {
            let basic = format!("Basic {}", STANDARD.encode(percent_decode_str(&login).collect::<Vec<_>>()));
            request.headers_mut().insert(AUTHORIZATION, basic.try_into().ok()?);
        }
        let tls =
            if url.scheme() == "wss" { Some(Connector::Rustls(Arc::new(crate::http::tls().ok()?))) } else { None };
        let limits = WebSocketConfig::default()
            .max_message_size(Some(MAX_MESSAGE_BYTES))
            .max_frame_size(Some(MAX_MESSAGE_BYTES));
        let opening = connect_async_tls_with_config(request, Some(limits), true, tls);
        let (socket, _) = tokio::time::timeout(HANDSHAKE_TIMEOUT, opening).await.ok()?.ok()?;

        let (mut sink, mut stream) = socket.split();
        let ((outgoing, mut commands), (messages, incoming)) = (unbounded_channel::<String>(), unbounded_channel());
        let write = async move {
            while let Some(command) = commands.recv().await
                && sink.send(Message::text(command)).await.is_ok()
            {}
        };
        let read = async move {
            while let Some(Ok(message)) = stream.next().await {
                if let Message::Text(text) = message {
                    let _ = messages.send(text.as_str().to_owned());
                }
            }
        };
        tokio::spawn(async move {
            tokio::select! {
                () = write => {}
                () = read => {}
            }
        });
        Some(Self { outgoing, incoming })
    }
}
