//! Updates the browser state from BiDi network events, and checks each intercepted request against the guards.

use serde::Deserialize;
use tokio::time::Instant;
use url::Url;

use super::{
    Shared,
    bidi::{Command, Credentials},
    navigation::UNANNOUNCED,
};
use crate::{
    driver::state::{NavigationFailure, Request, RequestKind, Response, Tab},
    network::{gate::host_of, logins::Answer},
    text::shortened,
    types::{Level, TabId},
};

const MAX_URL_CHARS: usize = 2000;
const PROXY_CHALLENGE: u16 = 407;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct NetworkEvent {
    context: Option<String>,
    is_blocked: bool,
    request: Sent,
    response: Option<Received>,
    error_text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sent {
    request: String,
    url: String,
    method: String,
    destination: Option<String>,
    initiator_type: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Received {
    status: u16,
    mime_type: String,
    headers: Vec<Header>,
}

#[derive(Deserialize)]
struct Header {
    name: String,
}

impl Sent {
    fn kind(&self) -> RequestKind {
        match (self.destination.as_deref().unwrap_or_default(), self.initiator_type.as_deref()) {
            _ if self.url.ends_with("/favicon.ico") => RequestKind::Aside,
            ("document" | "iframe" | "frame", _) => RequestKind::Document,
            (_, Some("fetch")) => RequestKind::Fetch,
            ("script" | "style", _) | (_, Some("xmlhttprequest")) => RequestKind::Needed,
            ("image" | "font", _) => RequestKind::Decoration,
            _ => RequestKind::Aside,
        }
    }
}

impl Shared {
    pub(super) fn fold_network(&self, name: &str, event: NetworkEvent) -> Option<()> {
        let tab = event.context.as_deref().and_then(|context| self.tab_of(context));
        if name == "beforeRequestSent" && event.is_blocked && !self.guard_request(tab, &event) {
            return None;
        }
        if name == "authRequired" && event.is_blocked {
            self.answer_challenge(&event);
        }
        self.state.update(|state| fold(state.tabs.get_mut(&tab?)?, name, event))
    }

    /// Turns on the interception of HTTP authentication challenges. Returns false if the session does not support it.
    pub(super) async fn hold_challenges(&self) -> bool {
        let hold = async || self.bidi.send(Command::Intercept { phases: ["authRequired"] }).await.is_ok();
        // chromedriver forwards no BiDi command while a page loads, so our answer to a challenge would never arrive.
        self.is_firefox && *self.holds_challenges.get_or_init(hold).await
    }

    fn answer_challenge(&self, event: &NetworkEvent) {
        let Sent { request, url, .. } = &event.request;
        let is_proxys = event.response.as_ref().is_some_and(|response| response.status == PROXY_CHALLENGE);
        let (action, credentials) =
            match if is_proxys { Answer::LeaveToBrowser } else { self.logins.answer(request, url) } {
                Answer::Give(login) => {
                    ("provideCredentials", Some(Credentials { username: login.name, password: login.password }))
                }
                Answer::Cancel => ("cancel", None),
                Answer::LeaveToBrowser => ("default", None),
            };
        drop(self.bidi.send(Command::AnswerChallenge { request, action, credentials }));
    }

    /// Continues or fails an intercepted request according to its URL, and returns true if it continues. The proxy
    /// checks the resolved addresses afterwards.
    fn guard_request(&self, tab: Option<TabId>, event: &NetworkEvent) -> bool {
        let request = &event.request.request;
        let host = match Url::parse(&event.request.url) {
            Ok(url) if self.gate.check(&url).is_ok() => {
                drop(self.bidi.send(Command::Pass { request }));
                return true;
            }
            Ok(url) => host_of(&url),
            Err(_) => "an address that cannot be read".to_owned(),
        };
        drop(self.bidi.send(Command::Refuse { request }));
        self.state.update(|state| {
            state.note_blocked(tab, &host);
            let main = tab.and_then(|tab| state.tabs.get_mut(&tab)).map(|tab| &mut tab.main);
            let is_page = event.request.kind() == RequestKind::Document;
            if let Some(main) = main.filter(|main| is_page && event.context.as_ref() == Some(&main.id)) {
                main.failed_navigation = Some((Instant::now(), NavigationFailure::Blocked { host }));
            }
        });
        false
    }
}

fn fold(tab: &mut Tab, name: &str, event: NetworkEvent) -> Option<()> {
    let NetworkEvent { context, request: sent, response, error_text, .. } = event;
    let (now, kind, frame) = (Instant::now(), sent.kind(), context?);
    let (url, is_get) = (shortened(&sent.url, MAX_URL_CHARS), sent.method == "GET");
    let is_top_page = kind == RequestKind::Document && frame == tab.main.id;
    match name {
        "beforeRequestSent" => match tab.request_mut(&sent.request) {
            Some(redirected) => (redirected.url, redirected.is_get, redirected.ended) = (url, is_get, None),
            None if url.starts_with("http") => {
                let id = sent.request;
                tab.add_request(Request {
                    id,
                    frame,
                    url,
                    is_get,
                    kind,
                    began: now,
                    response: None,
                    heard: now,
                    ended: None,
                });
            }
            None => {}
        },
        "responseStarted" => {
            let Received { status, mime_type, headers } = response?;
            if status >= 400 && kind != RequestKind::Aside {
                tab.console.add(Level::Error, &format!("HTTP {status} for {url}"), "");
            }
            let request = tab.request_mut(&sent.request)?;
            if mime_type.starts_with("text/event-stream") && kind != RequestKind::Aside {
                request.kind = RequestKind::Stream;
            }
            let has_length = headers.iter().any(|header| header.name.eq_ignore_ascii_case("content-length"));
            (request.response, request.heard) = (Some(Response { status, mime_type, has_length }), now);
        }
        "responseCompleted" => drop(tab.request_mut(&sent.request)?.ended.get_or_insert(now)),
        "fetchError" => {
            let began = tab.request_mut(&sent.request).map(|request| {
                request.ended.get_or_insert(now);
                request.began
            });
            let is_aborted = error_text.contains("ABORT");
            if is_top_page && is_aborted {
                // An aborted navigation (a 204, a blocked request or a stop) commits no error page, so it ends here.
                tab.main
                    .leaving
                    .take_if(|leaving| leaving.url == sent.url || began.is_none_or(|at| at >= leaving.since));
            } else if let Some(leaving) = tab.main.leaving.as_mut().filter(|_| is_top_page) {
                // Chromium announces no navigation to its error page, so no event will end this one.
                leaving.loader = Some(UNANNOUNCED.to_owned());
            } else if !is_aborted && !is_top_page && kind != RequestKind::Aside {
                tab.console.add(Level::Error, &format!("{error_text} for {url}"), "");
            }
        }
        _ => {}
    }
    Some(())
}
