//! What is known of one hop of a request, and the entry that it makes.

use std::net::IpAddr;

use tabwire_cdp_wire::{
    SessionId,
    protocol::network::{self, GetResponseBody, Headers, ResourceType, ResponseReceivedExtraInfo},
};
use url::form_urlencoded;

use crate::{
    Cache, Content, Entry, Exchange, MAX_BODY_BYTES, Pair, PostData, Progress, Request, Response, Timings,
    exchange::{NOT_GIVEN, TOO_LONG, fill_post_data},
    headers,
};

const UNKNOWN: i64 = -1;
const ABORTED: &str = "net::ERR_ABORTED";
const NO_PAGE: &str = "the response did not become a page, as with a download";
pub(crate) const NOT_MODIFIED: i64 = 304;

#[derive(Debug)]
pub(crate) struct Hop {
    pub number: u64,
    pub tab: Option<String>,
    /// The session that last sent an event for this hop. A frame's document or a worker's script can begin in one
    /// session and end in another.
    pub session: SessionId,
    pub frame: Option<String>,
    pub loader: String,
    pub kind: ResourceType,
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub post: Post,
    /// Seconds since 1970.
    pub wall_time: f64,
    /// Seconds on the browser's own clock, as is `heard`.
    pub began: f64,
    pub heard: f64,
    pub response: Option<network::Response>,
    pub has_extra_info: bool,
    pub from_memory_cache: bool,
    pub decoded_bytes: i64,
    pub end: Option<End>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Post {
    None,
    Given(Vec<u8>),
    LeftOut { is_asked_for: bool },
}

#[derive(Debug, PartialEq)]
pub(crate) enum End {
    /// A redirect, or a WebSocket's handshake.
    WithoutBody,
    Finished {
        all_bytes: f64,
        body_bytes: Option<f64>,
    },
    Failed(String),
}

/// The headers as they were on the wire.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wire<'a> {
    pub request: Option<&'a Headers>,
    pub response: Option<&'a ResponseReceivedExtraInfo>,
}

impl Post {
    pub(crate) fn of(request: &network::Request) -> Self {
        match (&request.post_data_entries, &request.post_data) {
            (Some(parts), _) if parts.iter().any(|part| part.bytes.is_some()) => {
                Self::Given(parts.iter().flat_map(|part| part.bytes.as_deref()).collect::<Vec<_>>().concat())
            }
            (_, Some(text)) => Self::Given(text.clone().into_bytes()),
            _ if request.has_post_data == Some(true) => Self::LeftOut { is_asked_for: false },
            _ => Self::None,
        }
    }
}

impl Hop {
    /// Whether ExtraInfo events belong to this hop. Without a response that is unknown, so the hop takes any that
    /// exist.
    pub(crate) fn takes_extra_info(&self) -> bool {
        // The memory cache repeats the flag of the response that it stored.
        !self.from_memory_cache
            && self.kind != ResourceType::WebSocket
            && (self.has_extra_info || self.response.is_none())
    }

    pub(crate) fn exchange(&self, id: &str, wire: Wire, is_abandoned: bool) -> Exchange {
        let (request, response) = (self.request(wire), self.response(wire));
        let from_disk_cache = self.response.as_ref().is_some_and(|response| response.from_disk_cache == Some(true));
        let from_cache = if self.from_memory_cache { Some("memory") } else { from_disk_cache.then_some("disk") };
        // A cached response has the timing of the request that first got it.
        let live = self.response.as_ref().filter(|_| from_cache.is_none());
        let timings = Timings::new(self.began, live.and_then(|response| response.timing.as_ref()), self.heard);
        let address = live.and_then(|response| response.remote_ip_address.as_deref());
        let address = address.and_then(|address| address.trim_matches(['[', ']']).parse::<IpAddr>().ok());
        let ask =
            (response.content.omission == Some(NOT_GIVEN)).then(|| (self.session.clone(), GetResponseBody::new(id)));
        let entry = Entry {
            started_date_time: headers::date_time(self.wall_time),
            time: timings.total(),
            request,
            response,
            cache: Cache {},
            timings,
            server_ip_address: address.map(|address| address.to_string()),
            connection: live.map(|response| response.connection_id).filter(|id| *id > 0.0).map(|id| id.to_string()),
            tab_id: self.tab.clone(),
            resource_type: match self.kind {
                ResourceType::Unknown => "other".to_owned(),
                kind => kind.as_str().to_ascii_lowercase(),
            },
            from_cache,
            unfinished: self.end.is_none(),
        };
        let progress = match self.end {
            Some(_) => Progress::Ended,
            None if is_abandoned => Progress::Abandoned,
            None => Progress::Open,
        };
        Exchange { number: self.number, progress, entry, ask_for_body: ask }
    }

    fn request(&self, wire: Wire) -> Request {
        let reported = self.response.as_ref().and_then(|response| response.request_headers.as_ref());
        let sent = wire.request.or(reported).filter(|headers| !headers.is_empty()).unwrap_or(&self.headers);
        let pairs = headers::pairs(sent);
        let query = form_urlencoded::parse(self.url.split_once('?').unwrap_or_default().1.as_bytes());
        let body_size = if self.post == Post::None { 0 } else { headers::content_length(sent).unwrap_or(UNKNOWN) };
        let mut request = Request {
            method: self.method.clone(),
            url: self.url.clone(),
            http_version: self.http_version(),
            cookies: headers::cookies_sent(&pairs),
            headers: pairs,
            query_string: query.map(|(name, value)| Pair { name: name.into(), value: value.into() }).collect(),
            post_data: (self.post != Post::None).then(|| PostData {
                mime_type: headers::find(sent, "content-type").unwrap_or_default().to_owned(),
                text: String::new(),
                encoding: None,
                omission: Some(if body_size > MAX_BODY_BYTES { TOO_LONG } else { NOT_GIVEN }),
            }),
            headers_size: UNKNOWN,
            body_size,
        };
        if let Post::Given(bytes) = &self.post {
            fill_post_data(&mut request, bytes.clone());
        }
        request
    }

    fn response(&self, wire: Wire) -> Response {
        let (nothing, extra) = (network::Response::default(), wire.response);
        let seen = self.response.as_ref().unwrap_or(&nothing);
        let received = extra.map_or(&seen.headers, |extra| &extra.headers);
        let head = extra.map_or(&seen.headers_text, |extra| &extra.headers_text).as_deref();
        // The page sees a revalidated response as a 200, and nothing of one that CORS refuses.
        let true_status = extra.map(|extra| extra.status_code);
        let true_status = true_status.filter(|status| *status == NOT_MODIFIED || self.response.is_none());
        let status_text = match true_status {
            Some(_) => head.and_then(|head| head.lines().next()?.splitn(3, ' ').nth(2)).unwrap_or_default(),
            None => &seen.status_text,
        };
        let status = true_status.unwrap_or(seen.status);
        let headers_size = head.map_or(UNKNOWN, |head| head.len() as i64);
        let is_stored = self.from_memory_cache || seen.from_disk_cache == Some(true) || status == NOT_MODIFIED;
        let (error, omission) = self.outcome(status, if self.response.is_some() { &seen.headers } else { received });
        let body_size = match self.end {
            _ if is_stored => 0,
            Some(End::WithoutBody) => 0,
            Some(End::Finished { .. }) if omission.is_none() => 0,
            Some(End::Finished { all_bytes, body_bytes }) => {
                let rest = head.map(|_| (all_bytes as i64).saturating_sub(headers_size));
                body_bytes.map(|bytes| bytes as i64).or(headers::content_length(received)).or(rest).unwrap_or(UNKNOWN)
            }
            _ => UNKNOWN,
        };
        let mime_type = headers::find(received, "content-type").or(Some(&*seen.mime_type).filter(|it| !it.is_empty()));
        let pairs = headers::pairs(received);
        Response {
            status,
            status_text: status_text.to_owned(),
            http_version: self.http_version(),
            cookies: headers::cookies_set(&pairs, self.wall_time),
            headers: pairs,
            content: Content {
                size: self.decoded_bytes,
                mime_type: mime_type.unwrap_or("x-unknown").to_owned(),
                text: None,
                encoding: None,
                omission,
            },
            redirect_url: headers::find(received, "location").unwrap_or_default().to_owned(),
            headers_size,
            body_size: body_size.max(UNKNOWN),
            error,
            from_service_worker: seen.from_service_worker == Some(true),
        }
    }

    /// Returns the request's error, if any, and the reason why its response body is missing from the entry, if it is.
    fn outcome(&self, status: i64, seen: &Headers) -> (Option<String>, Option<&'static str>) {
        let is_empty = self.method == "HEAD"
            || self.kind == ResourceType::Preflight
            || matches!(status, 0 | 204 | 205)
            || headers::content_length(seen) == Some(0);
        // The browser reports a request as aborted when the page gets no body, because it is empty or is a download.
        let is_aborted = matches!(&self.end, Some(End::Failed(why)) if why == ABORTED) && (200..300).contains(&status);
        let is_no_page = self.kind == ResourceType::Document && self.decoded_bytes == 0;
        match &self.end {
            _ if is_aborted && is_empty => (None, None),
            _ if is_aborted && is_no_page => (None, Some(NO_PAGE)),
            Some(End::Failed(why)) => (Some(why.clone()), None),
            Some(End::Finished { .. }) if self.decoded_bytes > MAX_BODY_BYTES => (None, Some(TOO_LONG)),
            // Not every body's bytes are counted, so only the headers can say that there was none.
            Some(End::Finished { .. }) if self.decoded_bytes > 0 || !is_empty => (None, Some(NOT_GIVEN)),
            _ => (None, None),
        }
    }

    fn http_version(&self) -> String {
        match self.response.as_ref().and_then(|response| response.protocol.as_deref()).unwrap_or_default() {
            "h2" => "HTTP/2".to_owned(),
            "h3" => "HTTP/3".to_owned(),
            other => other.to_ascii_uppercase(),
        }
    }
}
