//! Follows requests through the events of all sessions.

use std::collections::HashMap;

use tabwire_cdp_wire::{
    SessionId,
    protocol::{
        Event,
        network::{self, Headers, ResourceType},
        page::FrameDetachedReason,
    },
};

use crate::{
    Exchange, Step,
    flight::Flight,
    hop::{End, Hop, Post},
};

/// How long, on the browser's clock, a request waits for events that may never come.
const TIMEOUT_SECONDS: f64 = 5.0;
const SWEEP_SECONDS: f64 = 1.0;
/// Beyond this many requests at once, the older half is given up.
const MAX_FLIGHTS: usize = 10_000;

/// Turns the events of one browser into exchanges. Only `http`, `https`, `ws` and `wss` addresses count.
#[derive(Debug, Default)]
pub struct Fold {
    /// By request id alone: the events of one request can come from several sessions.
    flights: HashMap<String, Flight>,
    begun: u64,
    /// The latest timestamp of any event.
    clock: f64,
    swept: f64,
    /// Seconds since 1970, less the browser's clock.
    clock_offset: f64,
}

/// Where an event came from.
#[derive(Clone, Copy)]
struct Source<'a> {
    session: &'a SessionId,
    tab: Option<&'a str>,
}

impl Fold {
    /// Takes one event, of any domain. `tab` names the session's tab in entries.
    pub fn observe(&mut self, session: &SessionId, tab: Option<&str>, event: &Event) -> Vec<Step> {
        let Some(id) = self.note(Source { session, tab }, event) else { return Vec::new() };
        let (mut steps, mut ended) = (Vec::new(), Vec::new());
        if let Some(flight) = self.flights.get_mut(id) {
            flight.waiting_since = None;
            steps.extend(flight.ask_for_post_data(id));
            ended.extend(std::iter::from_fn(|| flight.release(id, false)));
            if flight.is_spent() {
                self.flights.remove(id);
            }
        }
        ended.extend(self.sweep());
        steps.extend(ended.into_iter().map(|exchange| Step::Ended(Box::new(exchange))));
        steps
    }

    /// Says that a session has gone. Its requests end as unfinished, unless another session takes them over.
    pub fn abandon(&mut self, session: &SessionId) {
        self.abandon_where(|hop| hop.session == *session);
    }

    /// The number of the latest exchange, or 0.
    pub fn begun(&self) -> u64 {
        self.begun
    }

    /// Whether a request has ended but still waits for the ExtraInfo events that carry its real headers.
    pub fn awaits_headers(&self) -> bool {
        self.flights
            .values()
            .filter_map(|flight| flight.hops.front())
            .any(|hop| hop.end.is_some() && hop.has_extra_info)
    }

    /// The sessions whose requests are under way.
    pub fn busy_sessions(&self) -> impl Iterator<Item = &SessionId> {
        let hops = self.flights.values().filter(|flight| !flight.is_abandoned).filter_map(|flight| flight.hops.back());
        hops.filter(|hop| hop.end.is_none()).map(|hop| &hop.session)
    }

    /// Stops waiting: gives the exchanges that have ended or were abandoned, with what is known of them.
    pub fn flush(&mut self) -> Vec<Exchange> {
        self.release_where(|flight| !flight.hops.is_empty())
    }

    /// A copy of each exchange that has not been given yet, as it stands, in the order of their numbers.
    pub fn unreleased(&self) -> Vec<Exchange> {
        let mut exchanges: Vec<_> = self.flights.iter().flat_map(|(id, flight)| flight.exchanges(id)).collect();
        exchanges.sort_by_key(|exchange| exchange.number);
        exchanges
    }

    /// Records an event, and returns the id of the request that it is about.
    fn note<'e>(&mut self, source: Source, event: &'e Event) -> Option<&'e str> {
        match event {
            Event::NetworkRequestWillBeSent(sent) => self.note_sent(source, sent),
            Event::NetworkResponseReceived(received) => self.note_response(source, received),
            Event::NetworkRequestWillBeSentExtraInfo(extra) => {
                self.flight(&extra.request_id).request_extras.push(extra.headers.clone());
                Some(&extra.request_id)
            }
            Event::NetworkResponseReceivedExtraInfo(extra) if extra.status_code >= 200 => {
                self.flight(&extra.request_id).response_extras.push(extra.clone());
                Some(&extra.request_id)
            }
            Event::NetworkRequestServedFromCache(served) => {
                self.flights.get_mut(&served.request_id)?.open_hop()?.from_memory_cache = true;
                Some(&served.request_id)
            }
            Event::NetworkDataReceived(data) => {
                let hop = self.hear(source, &data.request_id, data.timestamp)?;
                hop.decoded_bytes = hop.decoded_bytes.saturating_add(data.data_length.max(0));
                Some(&data.request_id)
            }
            Event::NetworkLoadingFinished(done) => {
                let end = End::Finished { all_bytes: done.encoded_data_length, body_bytes: done.encoded_body_length };
                self.end(source, &done.request_id, done.timestamp, end)
            }
            Event::NetworkLoadingFailed(failed) => {
                self.end(source, &failed.request_id, failed.timestamp, End::Failed(failure(failed)))
            }
            // Requests that go with their document are not always reported as failed.
            Event::PageFrameNavigated(navigated) => {
                let frame = &navigated.frame;
                self.abandon_where(|hop| {
                    let is_in_frame = hop.frame.as_ref() == Some(&frame.id);
                    let is_below = !is_in_frame && frame.parent_id.is_none() && hop.session == *source.session;
                    let is_of_old_document = !hop.loader.is_empty() && hop.loader != frame.loader_id;
                    is_of_old_document && (is_below || (is_in_frame && hop.kind != ResourceType::Document))
                });
                None
            }
            Event::PageFrameDetached(detached) if detached.reason == FrameDetachedReason::Remove => {
                self.abandon_where(|hop| hop.frame.as_ref() == Some(&detached.frame_id));
                None
            }
            event => self.note_socket(source, event),
        }
    }

    fn note_sent<'e>(&mut self, source: Source, sent: &'e network::RequestWillBeSent) -> Option<&'e str> {
        let (id, request) = (&sent.request_id, &sent.request);
        self.clock_offset = sent.wall_time - sent.timestamp;
        let mut tab = source.tab.map(str::to_owned);
        if let Some(earlier) = self.hear(source, id, sent.timestamp) {
            // Without a redirect, it is the same request as another session sees it.
            earlier.response = Some(sent.redirect_response.clone()?);
            (earlier.has_extra_info, earlier.end) = (sent.redirect_has_extra_info, Some(End::WithoutBody));
            tab = earlier.tab.clone();
        }
        if let Some(hop) = self.begin(source, id, &request.url, sent.timestamp) {
            (hop.tab, hop.frame, hop.loader) = (tab, sent.frame_id.clone(), sent.loader_id.clone());
            (hop.method, hop.headers, hop.post) = (request.method.clone(), request.headers.clone(), Post::of(request));
            hop.kind = sent.kind.unwrap_or_default();
        }
        Some(id)
    }

    fn note_response<'e>(&mut self, source: Source, received: &'e network::ResponseReceived) -> Option<&'e str> {
        let (id, response) = (&received.request_id, &received.response);
        // A service worker's script is requested before the worker has a session, so no event reports the request.
        let is_worker_script = received.kind == ResourceType::Script && received.loader_id.is_empty();
        if is_worker_script && self.flights.get(id).is_none_or(|flight| flight.hops.is_empty()) {
            let began = response.timing.as_ref().map_or(received.timestamp, |timing| timing.request_time);
            self.begin(source, id, &response.url, began);
        }
        let hop = self.hear(source, id, received.timestamp)?;
        (hop.kind, hop.has_extra_info, hop.response) = (received.kind, received.has_extra_info, Some(response.clone()));
        Some(id)
    }

    /// A WebSocket's entry is its handshake.
    fn note_socket<'e>(&mut self, source: Source, event: &'e Event) -> Option<&'e str> {
        match event {
            Event::NetworkWebSocketCreated(created) => {
                self.begin(source, &created.request_id, &created.url, self.clock)?.kind = ResourceType::WebSocket;
                Some(&created.request_id)
            }
            Event::NetworkWebSocketWillSendHandshakeRequest(sent) => {
                let hop = self.hear(source, &sent.request_id, sent.timestamp)?;
                (hop.began, hop.wall_time, hop.headers) =
                    (sent.timestamp, sent.wall_time, sent.request.headers.clone());
                Some(&sent.request_id)
            }
            Event::NetworkWebSocketHandshakeResponseReceived(received) => {
                let (mut response, handshake) = (network::Response::default(), received.response.clone());
                (response.status, response.status_text) = (handshake.status, handshake.status_text);
                (response.headers, response.headers_text) = (handshake.headers, handshake.headers_text);
                response.protocol =
                    response.headers_text.as_deref().and_then(|head| Some(head.split_once(' ')?.0.into()));
                response.request_headers = handshake.request_headers;
                self.hear(source, &received.request_id, received.timestamp)?.response = Some(response);
                self.end(source, &received.request_id, received.timestamp, End::WithoutBody)
            }
            Event::NetworkWebSocketFrameError(error) => {
                self.fail_socket(source, &error.request_id, error.timestamp, &error.error_message)
            }
            Event::NetworkWebSocketClosed(closed) => {
                self.fail_socket(source, &closed.request_id, closed.timestamp, "closed before the handshake")
            }
            _ => None,
        }
    }

    fn fail_socket<'e>(&mut self, source: Source, id: &'e str, now: f64, why: &str) -> Option<&'e str> {
        let clock_offset = self.clock_offset;
        let hop = self.hear(source, id, now)?;
        // Its creation has no timestamp, and it never came to a handshake.
        if hop.headers.is_empty() {
            (hop.began, hop.wall_time) = (now, now + clock_offset);
        }
        self.end(source, id, now, End::Failed(why.to_owned()))
    }

    fn flight(&mut self, id: &str) -> &mut Flight {
        self.flights.entry(id.to_owned()).or_default()
    }

    fn begin(&mut self, source: Source, id: &str, url: &str, now: f64) -> Option<&mut Hop> {
        url.split_once(':').filter(|(scheme, _)| matches!(*scheme, "http" | "https" | "ws" | "wss"))?;
        self.begun += 1;
        self.clock = self.clock.max(now);
        let hop = Hop {
            number: self.begun,
            tab: source.tab.map(str::to_owned),
            session: source.session.clone(),
            frame: None,
            loader: String::new(),
            kind: ResourceType::Other,
            method: "GET".to_owned(),
            url: url.split('#').next().unwrap_or(url).to_owned(),
            headers: Headers::new(),
            post: Post::None,
            wall_time: now + self.clock_offset,
            began: now,
            heard: now,
            response: None,
            has_extra_info: false,
            from_memory_cache: false,
            decoded_bytes: 0,
            end: None,
        };
        let flight = self.flight(id);
        flight.hops.push_back(hop);
        flight.hops.back_mut()
    }

    /// Records that `source` sent an event for this request id, and returns the hop that is in progress.
    fn hear(&mut self, source: Source, id: &str, now: f64) -> Option<&mut Hop> {
        self.clock = self.clock.max(now);
        let flight = self.flights.get_mut(id)?;
        if flight.open_hop()?.session != *source.session {
            flight.is_abandoned = false;
        }
        let hop = flight.open_hop()?;
        (hop.session, hop.heard) = (source.session.clone(), now);
        Some(hop)
    }

    fn end<'e>(&mut self, source: Source, id: &'e str, now: f64, end: End) -> Option<&'e str> {
        self.hear(source, id, now)?.end = Some(end);
        Some(id)
    }

    fn abandon_where(&mut self, is_gone: impl Fn(&Hop) -> bool) {
        for flight in self.flights.values_mut() {
            flight.is_abandoned |= flight.hops.back().is_some_and(&is_gone);
        }
    }

    fn sweep(&mut self) -> Vec<Exchange> {
        if self.flights.len() > MAX_FLIGHTS {
            let oldest_kept = self.begun.saturating_sub(MAX_FLIGHTS as u64 / 2);
            self.abandon_where(|hop| hop.number < oldest_kept);
            return self.release_where(|flight| flight.is_waiting());
        }
        let now = self.clock;
        if now - self.swept < SWEEP_SECONDS {
            return Vec::new();
        }
        self.swept = now;
        // Time the wait from a sweep rather than from the last event, because the clock advances only with events.
        self.release_where(|flight| {
            flight.is_waiting() && now - *flight.waiting_since.get_or_insert(now) > TIMEOUT_SECONDS
        })
    }

    fn release_where(&mut self, mut is_overdue: impl FnMut(&mut Flight) -> bool) -> Vec<Exchange> {
        let mut released = Vec::new();
        self.flights.retain(|id, flight| {
            if !is_overdue(flight) {
                return true;
            }
            released.extend(std::iter::from_fn(|| flight.release(id, true)));
            !flight.hops.is_empty()
        });
        released.sort_by_key(|exchange| exchange.number);
        released
    }
}

fn failure(failed: &network::LoadingFailed) -> String {
    let cors = failed.cors_error_status.as_ref().map(|status| format!("CORS: {}", status.cors_error.as_str()));
    match cors.or(failed.blocked_reason.map(|reason| format!("blocked: {}", reason.as_str()))) {
        Some(cause) if failed.error_text.is_empty() => cause,
        Some(cause) => format!("{} ({cause})", failed.error_text),
        None => failed.error_text.clone(),
    }
}
