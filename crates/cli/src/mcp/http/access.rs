//! Who may talk to the HTTP server: the holder of the token, and no web page.

use std::{env, fs, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use ring::hmac;
use tabwire_engine::{Code, Error, Result};
use url::{Origin, Url};

use crate::{platform::random, settings::Settings};

/// No flag takes the token: other users can read a command line.
const TOKEN_VARIABLE: &str = "TABWIRE_HTTP_TOKEN";
const MIN_TOKEN_CHARS: usize = 16;

pub(super) struct Access {
    /// Tokens are compared by their HMAC tags, so that timing reveals neither the token's text nor its length.
    key: hmac::Key,
    token_tag: hmac::Tag,
    origins: Vec<Origin>,
    /// The random token that was generated because the user gave none. It must be shown at startup.
    pub(super) generated_token: Option<String>,
}

impl Access {
    pub(super) fn new(settings: &Settings) -> Result<Self> {
        let given = given_token(settings)?;
        let token = given.clone().map_or_else(random::hex::<24>, Ok)?;
        let key = hmac::Key::new(hmac::HMAC_SHA256, random::hex::<32>()?.as_bytes());
        Ok(Self {
            token_tag: hmac::sign(&key, token.as_bytes()),
            key,
            origins: settings.sessions.http_origins.clone(),
            generated_token: given.is_none().then_some(token),
        })
    }

    fn has_token(&self, headers: &HeaderMap) -> bool {
        let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        credentials.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && hmac::verify(&self.key, token.trim().as_bytes(), self.token_tag.as_ref()).is_ok()
        })
    }

    fn allows_origin(&self, origin: &HeaderValue) -> bool {
        let url = origin.to_str().ok().and_then(|origin| Url::parse(origin).ok());
        url.is_some_and(|url| self.origins.contains(&url.origin()))
    }
}

fn given_token(settings: &Settings) -> Result<Option<String>> {
    let (token, source) = match (&settings.sessions.http_token_file, env::var_os(TOKEN_VARIABLE)) {
        (Some(file), _) => {
            let unreadable = |error| Error::new(Code::FileError, format!("cannot read {}: {error}", file.display()));
            let token = fs::read(file)
                .and_then(|bytes| crate::platform::decode(&bytes))
                .map_err(|error| unreadable(error).hint("check --http-token-file"))?;
            (token, file.display().to_string())
        }
        (None, Some(token)) if !token.is_empty() => (token.to_string_lossy().into_owned(), TOKEN_VARIABLE.to_owned()),
        (None, _) => return Ok(None),
    };
    let token = token.trim();
    if token.len() < MIN_TOKEN_CHARS || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        let rule = format!("must be {MIN_TOKEN_CHARS} or more ASCII characters, without spaces");
        return Err(Error::new(Code::InvalidArguments, format!("the token in {source} {rule}"))
            .hint("set a longer one, or none to have one generated"));
    }
    Ok(Some(token.to_owned()))
}

/// Middleware that checks the `Origin` header and the bearer token. rmcp checks the `Host` header afterwards.
pub(super) async fn check(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    if !request.headers().get_all(header::ORIGIN).iter().all(|origin| access.allows_origin(origin)) {
        return (StatusCode::FORBIDDEN, "this Origin is not among --http-origins\n").into_response();
    }
    if !access.has_token(request.headers()) {
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
        return (StatusCode::UNAUTHORIZED, challenge, "send Authorization: Bearer TOKEN\n").into_response();
    }
    next.run(request).await
}
